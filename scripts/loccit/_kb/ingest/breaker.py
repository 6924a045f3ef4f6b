"""The circuit breaker: whether a pass really produced or extended its page."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from loccit._errors import InputError
from loccit._kb.evidence.rows import EVIDENCE_ONLY, tags_of
from loccit._kb.files.pages import PLACEHOLDER, Page, index_path, load_pages
from loccit._kb.files.project import Project, require_text
from loccit._kb.files.shapes import EVIDENCE, id_ranges, ids_in, number_of
from loccit._kb.ledger.pass_record import Pass

RUBRIC = ("Concept clear?", "Why this kb cares clear?", "Canonical evidence reachable?", "Boundaries clear?")
RUBRIC_FAILED = "cold-reader orientation failed"
_SECTION_JUDGED = dict(
    zip(RUBRIC, ("What It Is", "Why This KB Cares", "Sources and Further Reading"), strict=False)
)
_ANSWER = re.compile(r"(?is)\s*(yes|no)\s*[:,;.-]\s*(\S.*)")


class Answer(NamedTuple):
    yes: bool
    note: str


def parse_rubric(answers: Mapping[str, str | None]) -> dict[str, Answer]:
    rubric = {}
    for item, text in answers.items():
        if text is None:
            continue
        match = _ANSWER.fullmatch(text)
        if not match:
            raise InputError(f"'{item}' is answered {text!r}. Write 'yes: why' or 'no: why'.")
        rubric[item] = Answer(match[1].lower() == "yes", require_text(match[2], "The note"))
    return rubric


@dataclass
class Verdict:
    slug: str
    is_new: bool
    changed: list[str]
    """The pages whose words changed in this pass, before code added its own pointers."""
    cited: list[str]
    causes: list[str] = field(default_factory=list)
    has_uncited: bool = False

    def __str__(self) -> str:
        if self.causes:
            return f"deferred ({'; '.join(self.causes)})"
        return f"{'produced' if self.is_new else 'extended'} [{self.slug}]"


def judge_pages(project: Project, record: Pass, slug: str) -> Verdict:
    """The conditions that the topic's own pages must meet."""
    pages = load_pages(project, slug)
    changed = [page.path for page in pages if record.pages_before.get(page.path) != page.fingerprint]
    rows = project.table(EVIDENCE).by_key
    cited = list(dict.fromkeys(row for page in pages for row in page.citations if row in rows))
    verdict = Verdict(slug, slug in record.unwritten_topics, changed, cited)
    if project.read_bytes(index_path(slug)) is None:
        verdict.causes.append(f"{slug} has no page")
        return verdict
    if not changed:
        verdict.causes.append(f"the page of {slug} did not change in this pass")
    if not cited:
        verdict.causes.append(f"{slug} has no citation that resolves")
    if unscaffolded := [path for path in changed if path not in record.pages_before]:
        verdict.causes.append(f"{', '.join(unscaffolded)} was not created by `kb topic`")
    if unquoted := set(cited) & set(hand_written_rows(project, record)):
        verdict.causes.append(f"{id_ranges(unquoted)} did not come from `kb evidence add`, and has no quote")
    seen = {*record.cited_before, *record.reread}
    unread = [row for row in cited if EVIDENCE_ONLY in tags_of(rows[row]) and row not in seen]
    if unread := [row for row in unread if not was_read(record, rows[row].word("Source"))]:
        verdict.causes.append(
            f"evidence-only {id_ranges(unread)} cited without re-reading (`kb evidence show`)"
        )
    return verdict


def was_read(record: Pass, name: str) -> bool:
    return any(
        s.name.casefold() == name.casefold() and s.parts and not s.unread_parts for s in record.sources
    )


def hand_written_rows(project: Project, record: Pass) -> list[str]:
    """Rows that appeared during the pass without being minted."""
    rows = (row for row in project.table(EVIDENCE).by_key if ids_in(row) and row not in record.minted)
    return [row for row in rows if number_of(row) > record.highest_evidence_before]


def overrule_rubric(project: Project, record: Pass, rubric: dict[str, Answer]) -> dict[str, Answer]:
    """A section that is still the scaffold's placeholder orients nobody, whatever was answered."""
    rubric = dict(rubric)
    for slug in record.topics:
        page = Page(index_path(slug), project.read(index_path(slug)) or "")
        if not page.text:
            continue
        for item, title in _SECTION_JUDGED.items():
            section = page.section(title)
            # An older layout may lack the heading; a page scaffolded for this pass may not.
            is_absent = not section and slug in record.unwritten_topics
            if item in rubric and rubric[item].yes and (is_absent or PLACEHOLDER.search(section or "")):
                rubric[item] = Answer(False, f"'{title}' in {slug} is not written yet")
        if RUBRIC[0] in rubric and PLACEHOLDER.search(page.prose.partition("\n## ")[0]):
            rubric[RUBRIC[0]] = Answer(False, f"the lede of {slug} is not written yet")
    return rubric


def rubric_cause(rubric: Mapping[str, Answer]) -> str | None:
    if failed := [item for item, answer in rubric.items() if not answer.yes]:
        return f"{RUBRIC_FAILED}: {' '.join(failed)}"
    return "the cold-reader rubric was not recorded in full" if len(rubric) < len(RUBRIC) else None
