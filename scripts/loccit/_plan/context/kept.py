"""The kept set: which decisions documents are in scope, and the gates that show none was missed."""

from collections import Counter
from typing import NamedTuple

from loccit._plan.inputs.decision import Decision
from loccit._plan.inputs.decisions_docs import DOC_NAME, DecisionsDoc, DecisionsLibrary
from loccit._plan.inputs.project import DECISIONS, WorkFolder
from loccit._plan.stops import AbortError
from loccit._store.markdown import table

INDEX_READER = "decisions-reader"
DETAIL_READER = "decisions-detail-reader"


class TraceRow(NamedTuple):
    file: str
    scope_type: str
    related_phases: list[int] | None
    decision: str
    reason: str


class Selection(NamedTuple):
    docs: list[DecisionsDoc]
    trace: list[TraceRow]


class KeptSet(NamedTuple):
    docs: list[DecisionsDoc]
    trace: list[TraceRow]
    decisions: list[Decision]
    details: dict[str, str]  # by ref


def select(library: DecisionsLibrary, folder: WorkFolder) -> Selection:
    """The folder's own document, then (for a phase) the ad-hoc documents that list it, by file name."""
    kept, trace = [], []
    for doc in library.docs():
        is_kept, reason = _judge(doc, folder)
        trace.append(
            TraceRow(doc.path, doc.scope_type, doc.related_phases, "kept" if is_kept else "dropped", reason)
        )
        if is_kept:
            kept.append(doc)
    return Selection(sorted(kept, key=lambda doc: doc.scope_type != "phase"), trace)


def _judge(doc: DecisionsDoc, folder: WorkFolder) -> tuple[bool, str]:
    if not doc.is_classified:
        return False, "frontmatter not understood"
    if doc.owns(folder):
        return True, "own doc"
    if folder.number is None:
        return False, "not this task's doc"
    if doc.scope_type == "phase":
        return False, "another slice of this phase" if doc.phase == folder.number else "another phase"
    if folder.number in (doc.related_phases or []):
        return True, f"ad-hoc doc lists phase {folder.number:02}"
    return False, f"ad-hoc doc does not list phase {folder.number:02}"


def read_kept_set(library: DecisionsLibrary, folder: WorkFolder) -> KeptSet:
    """Run both decisions readers, and abort unless they agree with each other and with the folder."""
    project = library.project
    index = select(library, folder)
    decisions = [decision for doc in index.docs for decision in doc.consume(project)]
    detail = select(library, folder)
    details = {td.ref: td.detail() for doc in detail.docs for td in doc.decisions if td.status == "decided"}
    kept = KeptSet(index.docs, index.trace, decisions, details)
    if not index.docs and folder.number is None:
        return kept
    listing = {f"{DECISIONS}/{name}" for name in project.names_in(DECISIONS) if DOC_NAME.fullmatch(name)}
    failures = [
        *_trace_failures(INDEX_READER, index, listing),
        *_trace_failures(DETAIL_READER, detail, listing),
        *_agreement_failures(index, detail),
        *_count_failures(kept),
    ]
    if failures:
        remedy = f"Mend these files, or let edits to them finish, then rerun /plan-context {folder.slug}."
        raise AbortError("\n".join([*failures, remedy]))
    return kept


def _trace_failures(reader: str, selection: Selection, listing: set[str]) -> list[str]:
    traced = {row.file for row in selection.trace}
    if traced == listing:
        return []
    return [
        f"{reader} Filter Trace incomplete: {len(traced)} traced, {len(listing)} listed; "
        f"unreadable, added or removed: {', '.join(sorted(traced ^ listing))}."
    ]


def _agreement_failures(index: Selection, detail: Selection) -> list[str]:
    differing = sorted({doc.path for doc in index.docs} ^ {doc.path for doc in detail.docs})
    message = f"{INDEX_READER} and {DETAIL_READER} disagree on which docs were kept: {', '.join(differing)}."
    return [message] if differing else []


def _count_failures(kept: KeptSet) -> list[str]:
    decided = [td for td in kept.decisions if td.decision]
    superseded = len([td for td in decided if td.superseded_by])
    if len(kept.details) == len(decided) - superseded:
        return []
    repeated = [ref for ref, count in Counter(td.ref for td in decided).items() if count > 1]
    message = (
        f"{DETAIL_READER} TD count mismatch: {len(kept.details)} details for {len(decided)} decided minus "
        f"{superseded} superseded"
    )
    if repeated:
        message += f"; defined twice: {', '.join(repeated)}"
    return [f"{message}."]


def render_trace(trace: list[TraceRow]) -> list[str]:
    rows = []
    for row in trace:
        phases = "?" if row.related_phases is None else str(row.related_phases)
        rows.append([row.file, row.scope_type or "?", phases, row.decision, row.reason])
    header = ["File", "scope_type", "related_phases", "Decision", "Reason"]
    return ["## Filter Trace", "", f"Globbed T={len(trace)} candidates", "", *table(header, rows)]
