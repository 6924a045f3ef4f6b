"""Deriving each ledger row from what a pass did, and listing the sources that it left for later."""

from collections.abc import Mapping

from loccit._kb.files.bands import exceeds, floor_of, overruled
from loccit._kb.files.pages import load_pages
from loccit._kb.files.project import Project, cell, today
from loccit._kb.files.prose import add_bullet, find_section, prose_lines
from loccit._kb.files.provenance import load_quotes, stamps
from loccit._kb.files.shapes import id_ranges
from loccit._kb.ingest.breaker import Verdict
from loccit._kb.ledger import moves
from loccit._kb.ledger.pass_record import Pass, PassSource, move
from loccit._kb.sources.freshness import check_sources
from loccit._store.markdown import code_span

CANDIDATES = "ingest/candidate-sources.md"
_MOST_GAPS_SHOWN = 5


def update_row(
    project: Project,
    record: Pass,
    source: PassSource,
    verdict: Verdict | None,
    residue: str,
    *,
    complete: bool,
) -> None:
    """Give an admitted source the furthest state that the work supports. A row never moves back."""
    topic = record.topic_of(source)
    old = moves.state_of(moves.find_row(project, source.name, topic))
    rows = moves.evidence_by_source(project).get(source.name.casefold(), [])
    if record.mode == "triage":
        state, left = "admitted", ["Triaged, not yet extracted."]
    else:
        state, left = _earned(project, source, rows, verdict, complete=complete)
        stamps(project)[source.name]["parts_read"] = source.parts_read
    if moves.PROGRESS.index(state) < (*moves.PROGRESS, old).index(old):
        if not (set(rows) & set(record.minted) or residue):
            record.note_move(source.name, old, old, None)
            return  # Nothing was added, so the row still describes the earlier work.
        state = old
    if state == "topic-page-drafted" and not (left or residue):
        left = ["Not declared complete."]
    if residue:
        left.insert(0, residue.rstrip(".") + ".")
    if state == "comprehensive":
        next_action = f"`/ctx-kb-ground {source.name}`"
    else:
        next_action = moves.ingest_invocation([source.name], topic)
    cells = {
        "EV coverage": id_ranges(rows),
        "Residue": cell(" ".join(left)) or "none",
        "Next action": next_action,
    }
    move(project, record, source.name, topic, state, None, cells)


def _earned(
    project: Project, source: PassSource, rows: list[str], verdict: Verdict | None, *, complete: bool
) -> tuple[str, list[str]]:
    """The state, and what keeps the source from the next one."""
    unread = []
    if source.unread_parts:
        unread.append(f"Unread: part {', '.join(map(str, source.unread_parts))} of {source.parts}.")
    if source.unreadable:
        gaps = "; ".join(source.unreadable[:_MOST_GAPS_SHOWN])
        if len(source.unreadable) > _MOST_GAPS_SHOWN:
            gaps += f", and {len(source.unreadable) - _MOST_GAPS_SHOWN} more"
        unread.append(f"Unreadable: {gaps}.")
    has_prose = verdict and (set(rows) & set(verdict.cited) or (verdict.causes and verdict.changed))
    if not rows and not (has_prose and source.parts_read):
        return "admitted", [*unread, "No evidence was taken from it."]
    if not verdict or not has_prose:
        return "highlights-extracted", [*unread, "No page cites its evidence yet."]
    if not rows:
        state = "partially-ingested" if unread else "topic-page-drafted"
        return state, [*unread, "The page is deferred.", "No evidence was taken from it."]
    if unread:
        return "partially-ingested", unread
    shortfalls = _shortfalls(project, source, verdict)
    if complete and not shortfalls:
        return "comprehensive", []
    return "topic-page-drafted", shortfalls


def _shortfalls(project: Project, source: PassSource, verdict: Verdict) -> list[str]:
    found = ["The page is deferred."] if verdict.causes else []
    if verdict.cited and exceeds("medium", floor_of(project, verdict.cited)):
        found.append("The page cites evidence below medium.")
    if any(page.has_unbacked_claims for page in load_pages(project, verdict.slug)):
        found.append("The page has a TBD-cite.")
    if verdict.has_uncited:
        found.append("A sentence cites no evidence.")
    for result in check_sources(project, load_quotes(project), {source.name.casefold()}):
        if result.change:
            found.append(f"The source {result.change}.")
        if broken := set(result.broken) & set(verdict.cited) - overruled(project):
            found.append(f"The source no longer holds the quotes of {id_ranges(broken)}.")
    return found


def overflow_title(record: Pass) -> str:
    return f"Pending (overflow from ingest of {record.topics[0] if record.topics else record.mode})"


def leave_for_later(project: Project, record: Pass) -> None:
    """Sources that were not decided stay `discovered`, and overflow is listed where its rows say."""
    title = overflow_title(record)
    for source in record.decided("undecided", "overflow"):
        topic = record.topic_of(source)
        if moves.state_of(moves.find_row(project, source.name, None)) in (moves.ABSENT, "discovered"):
            listed = f"Listed in {CANDIDATES} under “{title}”."
            cells = {"Residue": listed if source.decision == "overflow" else "Not yet judged."}
            cells["Next action"] = moves.ingest_invocation([source.name], topic)
            move(project, record, source.name, topic, "discovered", None, cells)
    _list_candidates(
        project, title, {source.name: code_span(source.locator) for source in record.decided("overflow")}
    )
    if record.mode == "triage":
        decided = record.decided("admitted", "skipped", "unusable")
        _list_candidates(
            project, f"Triage of {today()}", {source.name: routing(record, source) for source in decided}
        )


def routing(record: Pass, source: PassSource) -> str:
    where = f"topic `{record.topic_of(source)}`" if source.decision == "admitted" else "skipped"
    return f"{code_span(source.locator)} → {where} ({cell(source.reason)})"


def _list_candidates(project: Project, title: str, descriptions: Mapping[str, str]) -> None:
    text = project.read(CANDIDATES) or "# Candidate Sources\n"
    section = find_section(prose_lines(text), title)
    present = {line.text for line in section.lines} if section else set()
    items = [f"`{name}`: {description}" for name, description in descriptions.items()]
    if items := [item for item in items if f"- {item}" not in present]:
        project.write(CANDIDATES, add_bullet(text, title, "\n- ".join(items)))
