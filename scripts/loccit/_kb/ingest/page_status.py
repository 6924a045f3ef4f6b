"""What code writes on a page when a pass finishes: its pointers, its open questions and its Status."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from loccit._kb.checking.checks import Checks
from loccit._kb.checking.results import meaning_of, tally
from loccit._kb.evidence.entries import raise_question
from loccit._kb.files.bands import exceeds, first_word, open_questions
from loccit._kb.files.pages import (
    LONGEST_SUBJECT,
    OPEN_QUESTIONS,
    RELATED,
    UNBACKED,
    Page,
    index_path,
    load_page,
    load_pages,
)
from loccit._kb.files.project import Project, cell, today
from loccit._kb.files.prose import add_bullet
from loccit._kb.files.provenance import known_sources, load_quotes, page_stamps
from loccit._kb.files.shapes import EVIDENCE, MENTION, QUESTIONS, id_ranges, ids_in
from loccit._kb.ingest.breaker import was_read
from loccit._kb.ledger.adjacency import Neighbour, link_from
from loccit._kb.ledger.pass_record import Pass
from loccit._store.markdown import shorten, unescape

_NONE_SURFACED = "none surfaced"
_MEANING, _AS_OF = "Meaning", ", as of "
_LONGEST_CLAIM = 200
# How `reconcile.contradict` opens its question.
_WHICH_HOLDS = re.compile(r"^Which holds, .*?\? ")


def add_pointers(project: Project, record: Pass, slug: str, neighbours: list[Neighbour]) -> None:
    page = load_page(project, index_path(slug))
    text = page.text
    for neighbour in neighbours:
        pointer = neighbour.pointer(link_from(project, page, neighbour.slug))
        # The pointer as an earlier pass wrote it, whatever state and count it gave.
        earlier = rf"(?m)^- \[?`{re.escape(neighbour.slug)}`\S*: `[a-z-]+`, \d+ EV row\(s\) in `[^`]+`"
        if found := re.search(earlier, text):
            text = f"{text[: found.start()]}- {pointer}{text[found.end() :]}"
        else:
            text = add_bullet(text.replace(f"- {_NONE_SURFACED}\n", ""), RELATED, pointer)
            record.note_added("pointers", f"{slug} → {neighbour.slug}")
    if not neighbours and not page.section(RELATED):
        text = add_bullet(text, RELATED, _NONE_SURFACED)
    for source in record.decided("unusable"):
        note = f"`{source.name}` could not be used: {cell(source.reason).rstrip('.')}."
        if note not in text:
            text = add_bullet(text, OPEN_QUESTIONS, note)
    project.write(page.path, text)


def list_questions(project: Project, record: Pass, slug: str) -> None:
    """Open a question for each TBD-cite that has none, and list new questions on their pages."""
    for page in load_pages(project, slug):
        wanted = [
            _question_for(project, record, page, claim)
            for paragraph in page.paragraphs()
            if not set(ids_in(paragraph.text, "Q")) & set(open_questions(project))
            for claim in UNBACKED.split(paragraph.text)[:-1]
        ]
        questions = open_questions(project)
        for identifier in (each for each in record.added.get(QUESTIONS.name, []) if each in questions):
            if set(ids_in(questions[identifier].raw("Related EV"))) & set(page.citations):
                wanted.append(identifier)
        text = page.text
        for identifier in dict.fromkeys(each for each in wanted if each not in ids_in(page.prose, "Q")):
            # Naming a row here would cite it.
            wording = _WHICH_HOLDS.sub("", questions[identifier].raw("Question"))
            text = add_bullet(text, OPEN_QUESTIONS, f"{identifier}: {MENTION.sub('a row', wording)}")
        project.write(page.path, text)


def _question_for(project: Project, record: Pass, page: Page, before: str) -> str:
    from loccit._evidence.sentences import sentence_starts

    words = unescape(MENTION.sub("", before)).replace("[]", "").strip(" [(`*-.,;:])")
    claim = shorten(words[max(sentence_starts(words), default=0) :], _LONGEST_CLAIM)
    why = f"It is unbacked in {page.path}, which caps that page at speculative."
    return raise_question(project, record, f"What backs “{claim}”?", why, "A source that states it.", [])[0]


class PageStanding(NamedTuple):
    path: str
    old_band: str
    band: str
    why: str
    unverified: Sequence[str] = ()
    broken: Sequence[str] = ()
    changed: Sequence[str] = ()


def was_revised(project: Project, record: Pass, page: Page) -> bool:
    """Whether a person changed the page between the last pass and this one."""
    left_as = page_stamps(project).get(page.path)
    return left_as is not None and left_as != record.pages_before.get(page.path)


def set_status(
    project: Project, record: Pass, slug: str, subject: str | None, *, revised: bool
) -> list[PageStanding]:
    standings = []
    for page in load_pages(project, slug):
        if not (page.status or page.is_index):
            continue
        checks = Checks(project, list(page.citations))
        band, why = checks.ceiling(page, open_questions(project))
        broken, changed, _ = checks.freshness
        unverified = _unverified(project, record, [row for row in page.citations if row not in broken])
        author = page.field("Author").lower()
        is_agents = author in ("", "agent-ingested") or author.startswith("tbd")
        is_mixed = not is_agents or was_revised(project, record, page) or (revised and page.is_index)
        kept = "" if page.field("Subject").startswith("TBD") else page.field("Subject")
        values = {
            "Subject": (page.is_index and subject) or kept or shorten(page.title, LONGEST_SUBJECT),
            "Last verified": page.field("Last verified") or "never",
            "Author": "mixed" if is_mixed else "agent-ingested",
            "Confidence": band,
            "sha": page.field("sha") or record.sha,
            "branch": page.field("branch") or record.branch,
            _MEANING: _meaning(checks, page),
        }
        if page.citations and not (unverified or broken or changed or checks.cap(page)):
            values |= {"Last verified": today(), "sha": record.sha, "branch": record.branch}
        project.write(page.path, page.with_status(values))
        old_band = first_word(page.field("Confidence"))
        standings.append(
            PageStanding(page.path, old_band, band, why, unverified, sorted(broken), sorted(changed))
        )
    return standings


def _meaning(checks: Checks, page: Page) -> str:
    """So that `Last verified` is not taken for more than it is. The date moves only with the counts."""
    counts, written = meaning_of(tally(checks.of_all([page]))), page.field(_MEANING)
    return written if written.partition(_AS_OF)[0] == counts else f"{counts}{_AS_OF}{today()}"


def renew_meaning(project: Project, checks: Checks, page: Page) -> None:
    if page.field(_MEANING):
        project.write(page.path, page.with_status({_MEANING: _meaning(checks, page)}))


def _unverified(project: Project, record: Pass, cited: list[str]) -> list[str]:
    """The cited rows that this pass could not hold against their source."""
    quotes, sources, rows = load_quotes(project), known_sources(project), project.table(EVIDENCE).by_key
    admitted = {source.name.casefold() for source in record.decided("admitted")}

    def is_verified(row: str) -> bool:
        name = rows[row].word("Source").casefold()
        if row not in quotes:
            return row in record.reread or was_read(record, name)
        return name in admitted or (name in sources and sources[name].is_file)

    return [row for row in cited if row not in rows or not is_verified(row)]


def lower_other_pages(project: Project, record: Pass) -> list[PageStanding]:
    """Pages of other topics that claim more than a row demoted in this pass still backs."""
    drifted = set(ids_in(" ".join(record.drift)))
    if not drifted:
        return []
    lowered = []
    for page in load_pages(project):
        band, why = page.ceiling(project, open_questions(project))
        claimed = page.field("Confidence").lower()
        if drifted & set(page.citations) and claimed in ("high", "medium", "low") and exceeds(claimed, band):
            if record.may_write("pages"):
                project.write(page.path, page.with_status({"Confidence": band}))
            lowered.append(PageStanding(page.path, claimed, band, why))
    return lowered


def stale_hints(standing: PageStanding) -> list[str]:
    causes = {
        "the source no longer holds the quote of {}": standing.broken,
        "the source of {} has changed since it was read": standing.changed,
        "this pass did not check {} against the source": standing.unverified,
    }
    return [
        f"`Last verified` stays as it was in `{standing.path}`: {cause.format(id_ranges(rows))}."
        for cause, rows in causes.items()
        if rows
    ]
