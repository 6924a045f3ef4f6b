"""The site-review pass: the doctor's findings, the one fix that is safe to make, and a closeout."""

from collections.abc import Iterator, Mapping
from typing import TypedDict

from loccit._evidence.finding import Finding
from loccit._kb.checking.results import Tally, meaning_line
from loccit._kb.files.bands import band_in, first_word
from loccit._kb.files.checks import finding_json, finding_line
from loccit._kb.files.pages import load_pages
from loccit._kb.files.project import Project, cell
from loccit._kb.files.shapes import EVIDENCE, GLOSSARY
from loccit._kb.ledger import moves
from loccit._kb.ledger.closeout import bullets, capped, close_sibling
from loccit._kb.review.doctor import UNGROUNDED, review

_MOST_ACTIONS = 5


class Fix(TypedDict):
    path: str
    line: int


class ReviewResult(TypedDict):
    ok: bool
    meaning: Tally
    fixed: list[Fix]
    findings: list[Mapping[str, object]]
    closeout: str
    next_recommended_action: str


def review_site(project: Project) -> tuple[ReviewResult, list[str]]:
    """Fix the capitalisation of bands, flag everything else, and write a closeout."""
    project.require_scope()
    with project.change():
        fixed = list(_recase(project))
        flags, meaning = review(project)
        fixes = [f"`{path}:{line}`: put the band in lower case." for path, line in fixed]
        sections = {
            "Inputs": [
                f"- {len(load_pages(project))} page(s), the tables, the closeouts and the log.",
                f"- {meaning_line(meaning)}.",
            ],
            "What changed": bullets(fixes, "Nothing."),
            "Flags": bullets(f"`{flag.path}:{flag.line}`: {cell(flag.message)}" for flag in flags),
        }
        findings = [
            f"Fixed: {len(fixes)}",
            f"Flags: {len(flags)}",
            meaning_line(meaning),
            *capped([finding_line(flag) for flag in flags]),
        ]
        action = _next_action(project, flags, meaning)
        name, summary = close_sibling(project, "site-review", sections, findings, action)
    result: ReviewResult = {
        "ok": not flags,
        "meaning": meaning,
        "fixed": [{"path": f".context/{path}", "line": line} for path, line in fixed],
        "findings": [finding_json(flag) for flag in flags],
        "closeout": name,
        "next_recommended_action": action,
    }
    return result, summary


def _recase(project: Project) -> Iterator[tuple[str, int]]:
    def is_miscased(written: str) -> bool:
        return bool(band_in(written)) and not first_word(written).islower()

    for page in load_pages(project):
        if is_miscased(written := page.field("Confidence")):
            word = first_word(written)
            project.write(page.path, page.with_status({"Confidence": written.replace(word, word.lower(), 1)}))
            yield page.path, page.line_of("Confidence")
    for table in map(project.table, (EVIDENCE, GLOSSARY)):
        for index in range(len(table.entries)):
            if is_miscased(table.entries[index].raw("Confidence")):
                table.recase(table.entries[index], "Confidence")
                yield table.shape.path, table.entries[index].line


def _next_action(project: Project, flags: list[Finding], meaning: Tally) -> str:
    if again := moves.ingest_again(project, (flag.source for flag in flags if flag.source)):
        return "; then ".join(again[:_MOST_ACTIONS])
    if any(flag.message.endswith(UNGROUNDED) for flag in flags):
        return "`/ctx-kb-ground --all`"
    if {flag.check for flag in flags} == {"topics-block"}:
        return "`loccit kb reindex`"
    if flags:
        return "mend the flags, then `/ctx-kb-site-review`"
    if meaning["unjudged"]:
        return "`loccit kb judge --worker claude`; then `loccit kb site build`"
    return "`loccit kb site build`"
