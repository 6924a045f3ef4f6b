"""`kb doctor`: every fault of a knowledge base that code can find."""

import os
import re
from collections.abc import Iterator
from datetime import datetime, timezone

from loccit._errors import LoccitError
from loccit._evidence.finding import Finding
from loccit._kb.checking.checks import Checks
from loccit._kb.checking.results import Result, Tally, tally
from loccit._kb.evidence.rows import is_reworded
from loccit._kb.files.bands import (
    BANDS,
    band_in,
    band_of,
    exceeds,
    first_word,
    floor_of,
    open_questions,
    overruled,
)
from loccit._kb.files.checks import build_faults, unresolved
from loccit._kb.files.dates import iso_date
from loccit._kb.files.pages import Page, index_path, load_pages
from loccit._kb.files.project import LANDING, Project
from loccit._kb.files.provenance import QUOTES, NamedSource, QuoteRecord, known_sources, load_quotes, stamps
from loccit._kb.files.shapes import (
    ADMISSIONS,
    CONTRADICTIONS,
    DECISIONS,
    EVIDENCE,
    GLOSSARY,
    LEDGER,
    QUESTIONS,
    RELATIONSHIP_KINDS,
    RELATIONSHIPS,
    SHAPES,
    SOURCE_KINDS,
    SOURCE_MAP,
    TIMELINE,
    Shape,
    id_ranges,
    ids_in,
)
from loccit._kb.files.tables import Entry
from loccit._kb.ledger import moves
from loccit._kb.ledger.topics import topics_block
from loccit._kb.review.audit_trail import check_closeouts, check_log, check_transitions
from loccit._kb.sources.freshness import check_sources

_UNPADDED = re.compile(r"EV-(?<![\w-]EV-)(?:[0-9]{1,2}|0[0-9]{3,})(?![^\W_])")
UNGROUNDED = "Ground it."
_LOST = "Restore it, correct its Locator in the source map, or supersede it."
_VOCABULARY: dict[Shape, dict[str, tuple[str, ...]]] = {
    SOURCE_MAP: {"Kind": SOURCE_KINDS, "Admission status": ADMISSIONS},
    CONTRADICTIONS: {"Status": ("open", "resolved")},
    RELATIONSHIPS: {"Kind": RELATIONSHIP_KINDS},
}
_EVIDENCE_NEEDED = {
    GLOSSARY: ("Evidence", 1),
    TIMELINE: ("Source EV", 1),
    DECISIONS: ("Supporting EV", 1),
    CONTRADICTIONS: ("Evidence", 2),
}
# How an error about a file begins: its path, and perhaps a line.
_PLACED_ERROR = re.compile(r"(?s)\.context/([^:]+)(?::(\d+))?: (.*)")


def review(project: Project) -> tuple[list[Finding], Tally]:
    """Every finding, by file and line. A file that cannot be read is a finding too."""
    checks = (_check_landing, _check_pages, _check_entries, _check_evidence, _check_ledger, _check_quotes)
    findings: set[Finding] = set()
    pages: list[Page] = []
    results: list[Result] = []

    def check_statements(project: Project, pages: list[Page]) -> list[Finding]:
        checker, settled = Checks(project), overruled(project)
        # A row that was contradicted stays on record, and matters only where a page still cites it.
        rows = [row for row in project.table(EVIDENCE).by_key if row not in settled]
        results.extend(checker.of_all(pages, rows))
        return [result.finding() for result in results if result.is_flagged]

    for check in (_load_into, *checks, check_statements, check_closeouts, check_transitions, check_log):
        try:
            findings.update(check(project, pages))
        except LoccitError as error:
            place = _PLACED_ERROR.match(str(error))
            path, line, message = (place[1], int(place[2] or 1), place[3]) if place else ("kb", 1, str(error))
            findings.add(Finding(path, line, "unreadable", message))
    return sorted(findings), tally(results)


def _load_into(project: Project, pages: list[Page]) -> Iterator[Finding]:
    pages += load_pages(project)
    return build_faults(project, pages)


def _check_landing(project: Project, pages: list[Page]) -> Iterator[Finding]:
    block, wanted = topics_block(project)
    if not block:
        yield Finding(
            LANDING, 1, "topics-block", "the managed topics block is missing. Restore its two markers."
        )
    elif block[1].split() != wanted.split():
        line = block.string.count("\n", 0, block.start()) + 1
        yield Finding(LANDING, line, "topics-block", "the topics block is stale. Run `loccit kb reindex`.")
    try:
        project.require_scope()
    except LoccitError:
        yield Finding(LANDING, 1, "scope", "kb scope is undeclared. Say under '## Scope' what is in and out.")


def _check_pages(project: Project, pages: list[Page]) -> Iterator[Finding]:
    questions, by_path = open_questions(project), {page.path: page for page in pages}
    for page in pages:
        if page.field("Author").lower() == "hand-authored":
            message = "Author is hand-authored. Use agent-ingested, or mixed if a person revised the prose."
            yield Finding(page.path, page.line_of("Author"), "author", message)
        claimed, line = page.field("Confidence"), page.line_of("Confidence")
        ceiling, why = page.ceiling(project, questions)
        if (band := band_in(claimed)) or claimed.startswith("TBD"):
            yield from _check_band(page.path, line, claimed)
        if band and exceeds(band, ceiling):
            yield Finding(
                page.path, line, "excessive-band", f"claims {band}, but {why}. Lower it to {ceiling}."
            )
        if _UNPADDED.search(page.prose):
            for each in page.lines:
                yield from _check_padding(page.path, each.number, each.text)
        index = by_path.get(index_path(page.slug))
        if not page.is_index and not (index and page.path in index.links):
            yield Finding(
                page.path, 1, "unlinked-page", "its topic's index.md does not link to it. Add a link."
            )


def _check_band(path: str, line: int, written: str) -> Iterator[Finding]:
    if not band_in(written):
        yield Finding(path, line, "unknown-band", f"unknown band {written!r}. Use one of {', '.join(BANDS)}.")
    elif not first_word(written).islower():
        yield Finding(path, line, "band-case", f"{written} is not in lower case. `kb site-review` fixes it.")


def _check_padding(path: str, line: int, text: str) -> Iterator[Finding]:
    for written in _UNPADDED.findall(text):
        yield Finding(
            path, line, "unpadded-id", f"{written} is not padded to three digits. Write {ids_in(written)[0]}."
        )


def _check_entries(project: Project, pages: list[Page]) -> Iterator[Finding]:
    for shape in SHAPES:
        table = project.table(shape)
        for entry in table.entries:
            if entry.width < len(entry.header):
                message = f"the row has {entry.width} of {len(entry.header)} cells. Add the missing ones."
                yield Finding(shape.path, entry.line, "short-row", message)
            elif entry.width > len(entry.header):
                yield Finding(
                    shape.path, entry.line, "long-row", "the row has too many cells. Write | as \\|."
                )
            if shape.prefix or shape in (SOURCE_MAP, GLOSSARY):
                yield from _check_key(project, shape, entry)
            if shape is not EVIDENCE:
                yield from _check_cells(shape, entry)
            if shape in (EVIDENCE, GLOSSARY) and entry.raw("Confidence") not in BANDS:
                yield from _check_band(shape.path, entry.line, entry.raw("Confidence"))


def _check_key(project: Project, shape: Shape, entry: Entry) -> Iterator[Finding]:
    table, written = project.table(shape), entry.word(shape.columns[0])
    key = table.key_of(entry)
    if (first := table.by_key[key]) is not entry:
        message = f"{written} is also on line {first.line}. Give the later entry a new name or ID."
        yield Finding(shape.path, entry.line, "duplicate-id", message)
    if shape.prefix and (written != key or not key.startswith(f"{shape.prefix}-")):
        message = f"{written!r} is not an ID padded to three digits. Write it like {shape.prefix}-007."
        yield Finding(shape.path, entry.line, "unpadded-id", message)


def _check_cells(shape: Shape, entry: Entry) -> Iterator[Finding]:
    yield from _check_padding(shape.path, entry.line, " ".join(entry.cells.values()))
    for column, allowed in _VOCABULARY.get(shape, {}).items():
        if first_word(entry.raw(column)).lower() not in allowed:
            message = f"{column} is {entry.word(column)!r}. Use one of {', '.join(allowed)}."
            yield Finding(shape.path, entry.line, "unknown-value", message)
    column, needed = _EVIDENCE_NEEDED.get(shape, ("", 0))
    if len(ids_in(entry.raw(column))) < needed:
        yield Finding(shape.path, entry.line, "no-evidence", f"{column} needs {needed} EV row(s). Cite them.")
    if shape is QUESTIONS and not entry.raw("What evidence would resolve"):
        yield Finding(
            shape.path, entry.line, "no-evidence", "no resolving evidence is named. Say what it would be."
        )


def _check_evidence(project: Project, pages: list[Page]) -> Iterator[Finding]:
    sources = known_sources(project)
    for identifier, row in project.table(EVIDENCE).by_key.items():
        source = sources.get(row.word("Source").casefold())
        if not source:
            message = (
                f"{identifier} cites {row.word('Source')!r}, which is not in the source map. Add it there."
            )
            yield Finding(EVIDENCE.path, row.line, "unknown-source", message)
        elif not row.word("Occurred") and _has_own_date(project, source, row):
            message = (
                f"{identifier} has no Occurred, though {source.name} is dated {source.dated}. Fill it in."
            )
            yield Finding(EVIDENCE.path, row.line, "no-occurred", message)


def _has_own_date(project: Project, source: NamedSource, row: Entry) -> bool:
    """A web page's Dated is often only the day of its retrieval, which says nothing about its facts."""
    retrieved = (row.word("Extracted")[:10], stamps(project).get(source.name, {}).get("retrieved"))
    return bool(iso_date(source.dated)) and (source.is_file or source.dated not in retrieved)


def _check_ledger(project: Project, pages: list[Page]) -> Iterator[Finding]:
    sources = known_sources(project)
    by_topic: dict[str, list[Page]] = {}
    for page in pages:
        by_topic.setdefault(page.slug, []).append(page)
    for row in project.table(LEDGER).entries:
        name, state = row.word("Source"), moves.state_of(row)
        if state not in moves.STATES:
            message = f"{name} has the illegal state {state!r}. Use one of {', '.join(moves.STATES)}."
            yield Finding(LEDGER.path, row.line, "illegal-state", message)
        yield from unresolved(project, LEDGER.path, row.line, ids_in(row.raw("EV coverage")))
        if state == "comprehensive":
            own = [page for slug in moves.topics_of(row) for page in by_topic.get(slug, [])]
            floor = floor_of(project, (cited for page in own for cited in page.citations))
            if exceeds("medium", floor) or any(page.has_unbacked_claims for page in own):
                message = (
                    f"{name} is comprehensive, but its page lacks medium evidence for a claim. Ingest again."
                )
                yield Finding(LEDGER.path, row.line, "overclaimed", message)
        if source := sources.get(name.casefold()):
            yield from _check_age(project, row, source)


def _check_age(project: Project, row: Entry, source: NamedSource) -> Iterator[Finding]:
    """Whether a source has changed since its ledger row was written, going by dates alone."""
    name, updated = row.word("Source"), iso_date(row.word("Updated"))
    # Where a hash was kept it decides, since a clone or a copy renews every file's time.
    if not updated or moves.state_of(row) not in moves.EARNED or stamps(project).get(name, {}).get("sha256"):
        return
    changed = _modified_on(project, source.locator) if source.is_file else iso_date(source.dated)
    if changed <= updated:
        return
    note = moves.GROUNDING_NOTE.search(row.raw("Residue"))
    message = f"the row of {name} ({updated}) is older than its source ({changed}). "
    if note and note[1] >= changed:
        yield Finding(LEDGER.path, row.line, "stale-row", message + "Ingest it again.", name)
    else:
        yield Finding(LEDGER.path, row.line, "stale-row", message + UNGROUNDED)


def _modified_on(project: Project, locator: str) -> str:
    try:
        seconds = os.stat(project.root / locator).st_mtime  # noqa: PTH116
    except (OSError, ValueError):
        return ""
    return datetime.fromtimestamp(seconds, timezone.utc).date().isoformat()


def _check_quotes(project: Project, pages: list[Page]) -> Iterator[Finding]:
    quotes, rows, settled = load_quotes(project), project.table(EVIDENCE).by_key, overruled(project)
    yield from _check_backing(project, quotes)
    ledger = project.table(LEDGER)
    for result in check_sources(project, quotes):
        row = ledger.get(result.name)
        if moves.state_of(row) in ("superseded", "skipped"):
            continue
        again = result.name if result.is_readable else ""
        if result.change:
            moved = f"; the quotes of {id_ranges(result.moved)} have moved" if result.moved else ""
            message = f"{result.name} {result.change}{moved}. {'Ingest it again.' if again else _LOST}"
            yield Finding(LEDGER.path, row.line if row else 1, "stale-row", message, again)
        for identifier in (each for each in result.broken if each in rows and each not in settled):
            citing = [page.path for page in pages if identifier in page.citations]
            message = f"the quote of {identifier} is no longer in {result.name}"
            if citing:
                message += f" (cited in {', '.join(citing)})"
            message += ". Quote it anew, or contradict it."
            yield Finding(EVIDENCE.path, rows[identifier].line, "broken-quote", message, again)


def _check_backing(project: Project, quotes: dict[str, QuoteRecord]) -> Iterator[Finding]:
    """Rows that were edited, added or deleted by hand after quotes began to be kept."""
    rows = project.table(EVIDENCE).by_key
    if deleted := quotes.keys() - rows.keys():
        yield Finding(
            QUOTES, 1, "deleted-row", f"{id_ranges(deleted)} has a quote but no row. Restore the row."
        )
    is_quoting = False
    for identifier, row in rows.items():
        found = quotes.get(identifier)
        is_quoting = is_quoting or bool(found and found.get("band"))
        if not found:
            if is_quoting:
                message = f"{identifier} has no checked quote. Add the same claim with `kb evidence add`."
                yield Finding(EVIDENCE.path, row.line, "no-quote", message)
        elif found["source"].casefold() != row.word("Source").casefold():
            message = f"the quote of {identifier} is from {found['source']}. Correct the row's Source."
            yield Finding(EVIDENCE.path, row.line, "broken-quote", message)
        elif found.get("band") in BANDS and _is_raised_by_hand(row, found["band"]):
            message = f"{identifier} has one source, which backs {found['band']}. Lower it, or reinforce it."
            yield Finding(EVIDENCE.path, row.line, "excessive-band", message)
        if is_reworded(row, found):
            message = f"{identifier} was reworded after its quote was checked. "
            message += "Restore it, or add the new wording with `kb evidence add`."
            yield Finding(EVIDENCE.path, row.line, "reworded-claim", message, row.word("Source"))


def _is_raised_by_hand(row: Entry, backed: str) -> bool:
    written = row.raw("Confidence")
    return written != backed and exceeds(band_of(row), backed) and "reinforced-by:" not in row.raw("Tags")
