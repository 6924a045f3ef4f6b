"""The text of `context.md`. Later stages match its headings and placeholders literally."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from loccit._plan.context.carried import Carried
from loccit._plan.context.conventions import TO_MATCH
from loccit._plan.context.inherit import NAMES_DECISIONS, Inheritance
from loccit._plan.context.kept import KeptSet
from loccit._plan.context.staleness import SCHEMA_VERSION, record_sources
from loccit._plan.context.subprojects import Subprojects, TestingSection
from loccit._plan.context.target import Target
from loccit._plan.context.ui import UiSection
from loccit._plan.inputs.artifacts import NON_UI, PARTIAL
from loccit._plan.inputs.decision import Decision
from loccit._plan.inputs.phases import Phase, Plan
from loccit._plan.inputs.project import PLAN, PlanningFile
from loccit._plan.inputs.words import contains
from loccit._store.markdown import code_span, one_line, shorten, table, yaml_scalar

_NONE = "_None._"
_NOT_SPECIFIED = "_Not specified._"
_LONGEST_TOPIC = 60
_LONGEST_REVISION = 80


class ContextParts(NamedTuple):
    target: Target
    kept: KeptSet
    inheritance: Inheritance
    inherited_details: list[str]  # earlier phases and siblings, then correlated documents
    subprojects: Subprojects
    ui: UiSection
    testing: TestingSection
    sources: list[PlanningFile]
    carried: Carried


def render_partial(target: Target, carried: Carried) -> str:
    sections = {
        "Scope": _task_scope(target),
        TO_MATCH[0]: carried.conventions,
        NON_UI: _carried_rows(carried),
    }
    return _document(target, [f"state: {PARTIAL}", *record_sources([], {})], sections)


def render_context(context: ContextParts) -> str:
    target, kept, inheritance = context.target, context.kept, context.inheritance
    plan, phase = target.plan, target.phase
    no_details = "_No decided TDs yet._" if kept.decisions else "_No current-scope TDs._"
    deferred = table(["Capability", "Status", "Origin phase", "Rationale"], inheritance.deferred)
    sections = {
        "Scope": _phase_scope(plan, phase, context.subprojects) if plan and phase else _task_scope(target),
        "Decisions Index": _index(kept),
        "Capability Coverage": _coverage(phase, kept) if phase else "",
        "Decisions Detail": "\n\n".join(kept.details.values()) or no_details,
        "Inherited Decisions Detail": "\n\n".join(context.inherited_details) or "_No inherited TD details._",
        "Inherited Conventions": _bullets(inheritance.conventions.values()) or "_No inherited conventions._",
        TO_MATCH[0]: context.carried.conventions,
        "Inherited Deferred Capabilities": (
            "\n".join(deferred) if inheritance.deferred else "_No inherited deferred capabilities._"
        ),
        "UI Inventory": context.ui.body,
        NON_UI: _carried_rows(context.carried) or _NONE,
        "Testing Requirements": context.testing.body,
    }
    recorded = record_sources(context.sources, inheritance.convention_hashes)
    return _document(target, [*recorded, NAMES_DECISIONS], sections)


def _document(target: Target, fields: list[str], sections: dict[str, str]) -> str:
    folder = target.folder
    header = [f"kind: {folder.kind}", f"name: {yaml_scalar(folder.name)}", *fields]
    parts = [
        "\n".join(["---", *header, f"schema_version: {SCHEMA_VERSION}", "---"]),
        f"# {folder.name} — Context",
    ]
    parts += [f"## {title}\n\n{body}" for title, body in sections.items() if body]
    return "\n\n".join(parts) + "\n"


def _carried_rows(carried: Carried) -> str:
    header = ["Capability", "Status", "Rationale", "TD refs"]
    return _table(header, carried.deferred) if carried.deferred else ""


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(header: list[str], rows: Iterable[Iterable[str]]) -> str:
    # A pipe that the author has already escaped must not be escaped twice.
    return "\n".join(table(header, ([cell.replace("\\|", "|") for cell in row] for row in rows)))


def _task_scope(target: Target) -> str:
    return "\n".join(f"> {one_line(line)}".rstrip() for line in target.scope.splitlines())


def _phase_scope(plan: Plan, phase: Phase, subprojects: Subprojects) -> str:
    def names(subprojects: list[str]) -> str:
        return ", ".join(map(code_span, subprojects)) or _NONE

    capabilities = "\n".join(f"  - {text}" if nested else f"- {text}" for text, nested in phase.capabilities)
    neighbors = [plan.phases[n] for n in (phase.number - 1, phase.number + 1) if n in plan.phases]
    summaries = _bullets(
        f"**Phase {neighbor.number:02}:** {neighbor.summary or _NONE}" for neighbor in neighbors
    )
    after_neighbors_label = f"\n\n{summaries}" if summaries else f" {_NONE}"
    depends_on = phase.value("depends_on")
    sequencing = f"{phase.sequencing}: {depends_on}" if depends_on else _NONE
    return "\n\n".join(
        [
            f"**Phase name:** {phase.title or _NONE}",
            f"**Capabilities** (literal, `{PLAN}`):",
            capabilities or _NONE,
            f"**Out of scope:** {phase.value('out_of_scope') or _NOT_SPECIFIED}",
            f"**Deliverables:** {phase.value('deliverables') or _NOT_SPECIFIED}",
            f"**Affected subprojects:** {names(subprojects.affected)}",
            f"**Deferred subprojects:** {names(subprojects.deferred)}",
            f"**Sequencing notes:** {sequencing}",
            f"**Neighbors (for boundary detection only):**{after_neighbors_label}",
        ]
    )


def _index(kept: KeptSet) -> str:
    if not kept.decisions:
        return "_No TDs._"
    header = ["Ref", "Source", "Scope", "Topic", "Status", "Decision", "Libraries"]
    if any(td.renders_in for td in kept.decisions):
        header.append("Renders in")
    rows = [
        row
        for doc in kept.docs
        for td in doc.decisions
        for row in _index_rows(td, doc.scope_type, len(header))
    ]
    files = _bullets(
        f"{doc.slug} — {code_span(doc.path)} "
        f"(scope_type: {doc.scope_type}, related_phases: {doc.related_phases})"
        for doc in kept.docs
    )
    return "\n".join([_table(header, rows), "", "_Source files:_", "", files])


def _index_rows(td: Decision, scope_type: str, width: int) -> Iterator[list[str]]:
    """The decision's row, and below it one for its last revision."""
    topic = shorten(td.topic, _LONGEST_TOPIC)
    decision = td.decision if td.status == "decided" else ""
    cells = [td.ref, scope_type, td.scope, topic, td.status, decision, td.libraries, td.renders_in]
    yield [cell or "—" for cell in cells[:width]]
    if revision := td.last_revision:
        summary = shorten(revision.summary, _LONGEST_REVISION)
        blanks = [""] * (width - 1)
        yield [f"└─ Last revision: {revision.date or 'undated'} — {summary}", *blanks]


def _coverage(phase: Phase, kept: KeptSet) -> str:
    rows = [
        (bullet, ", ".join(td.ref for td in kept.decisions if contains(td.capability, bullet)) or "—")
        for bullet in phase.bullets
    ]
    return _table(["Capability (from project-plan.md)", "Covered by"], rows)
