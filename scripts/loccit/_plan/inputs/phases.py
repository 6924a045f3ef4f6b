"""The plan reader: phases of `docs/project-plan.md`."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from loccit._errors import InputError
from loccit._plan.inputs.blocks import UNKNOWN_LABEL, Block, labels, read_blocks, sections
from loccit._plan.inputs.findings import Findings
from loccit._plan.inputs.frontmatter import split_body
from loccit._plan.inputs.project import PLAN, PlanningFile, PlanningProject
from loccit._plan.inputs.words import fold, unemphasised
from loccit._plan.stops import AbortError
from loccit._store.markdown import one_line, shorten

_LABELS = labels(
    deliverables="Deliverables | Deliverable | Entregáveis | Entregável | Entregas",
    out_of_scope="Out of scope | Not in scope | Non-goals | Fora do escopo | Fora de escopo",
    subprojects="Subprojects | Subproject | Affected subprojects | Subprojetos | Subprojeto",
    deferred="Deferred subprojects | Subprojetos adiados",
    depends_on="Depends on | Dependencies | Depende de | Dependências",
    capabilities="Capabilities | Features | Capacidades | Funcionalidades",
    intro="Goal | Objective | Description | Objetivo | Descrição",
)
_TITLE = re.compile(r"[\W\d_]*(?:fase|phase)\s*([0-9]{1,6})(?:\s*[—–:]+|\s*[-.]+(?!\d)|\s*$)\s*(.*)", re.I)
_NEARLY_A_TITLE = re.compile(r"[\W\d_]*(?:fase|phase)\s*(?:\d|[IVX]+\b)", re.IGNORECASE)
_NO_CAPABILITIES_FOLLOW = re.compile(
    r"\b(?:out of scope|not (?:in|part|included)|exclu\w+|postponed|deferred|fora d[eo]|nao inclui\w*"
    r"|adiad\w+)\b|^(?:notes?|notas?|observacoes|risks?|riscos?|open questions|acceptance criteria"
    r"|criterios de aceit\w+)$"
)
_LONGEST_SUMMARY = 120
_PHASE_HEADING_LEVELS = (2, 3)
# A bullet with one of these labels is a capability all the same.
_CAPABILITY_LABELS = ("", UNKNOWN_LABEL, "intro", "capabilities")


class Capability(NamedTuple):
    text: str
    nested: bool


@dataclass
class Phase:
    number: int
    title: str
    line: int
    findings: Findings
    capabilities: list[Capability] = field(default_factory=list)
    labelled: dict[str, list[str]] = field(default_factory=dict)
    prose: list[str] = field(default_factory=list)
    sequencing: str = ""  # the label of the depends-on line, as the plan spells it

    def value(self, name: str) -> str:
        return "; ".join(self.labelled.get(name, []))

    @property
    def bullets(self) -> list[str]:
        return [capability.text for capability in self.capabilities]

    @property
    def text(self) -> str:
        return "\n".join([self.title, *self.prose, *self.bullets, *map(self.value, self.labelled)])

    @property
    def summary(self) -> str:
        """The first sentence, or the title of a phase that has only bullets."""
        # Its many patterns would slow the start of commands that write no context.
        from loccit._evidence.sentences import first_sentence

        first = first_sentence(self.prose[0]) if self.prose else self.title
        return shorten(first, _LONGEST_SUMMARY)


class Plan(NamedTuple):
    source: PlanningFile
    phases: dict[int, Phase]
    findings: Findings  # about the file as a whole; each phase has its own


def read_plan(project: PlanningProject) -> Plan:
    source = project.read(PLAN)
    if source is None:
        raise InputError(
            f"ERROR: {PLAN} not found in {project.root}. Run this inside the project, or write that file; "
            "`loccit plan template plan` prints one to fill in."
        )
    plan = parse_plan(source)
    project.report(plan.findings)
    return plan


def undefined_phase(number: int) -> AbortError:
    return AbortError(
        f"Phase {number:02} is not defined in {PLAN}. Add its scope there, under the heading "
        f"`## Phase {number:02} — Title`, then rerun /plan-context {number:02}."
    )


def parse_plan(source: PlanningFile) -> Plan:
    findings = Findings(source.path)
    body, first_line = split_body(source.text)
    blocks = read_blocks(body, _LABELS, findings, first_line)
    phases: dict[int, Phase] = {}
    titles = set()
    for match, heading, content in sections(blocks, _TITLE):
        if heading.depth not in _PHASE_HEADING_LEVELS:
            continue
        titles.add(heading.line)
        phase = Phase(int(match[1]), one_line(match[2]), heading.line, Findings(source.path))
        if first := phases.get(phase.number):
            message = (
                f"phase {phase.number:02} is already defined on line {first.line}. Merge or renumber them."
            )
            first.findings.add(phase.line, message, "error")
            continue
        _fill(phase, content)
        phases[phase.number] = phase
    for block in blocks:
        if block.kind == "heading" and block.line not in titles and _NEARLY_A_TITLE.match(block.text):
            findings.add(block.line, "not read as a phase. Write a phase heading as `## Phase NN — Title`.")
    return Plan(source, phases, findings)


def _fill(phase: Phase, blocks: list[Block]) -> None:
    listing: Block | None = None  # a label that takes the blocks below it
    for block in blocks:
        is_item = listing is not None and listing.kind == "bullet" and block.depth > listing.depth
        if listing and listing.kind == "bullet" and not is_item:
            listing = None
        if block.kind == "bullet" and (block.label in _CAPABILITY_LABELS or is_item):
            if listing:
                phase.labelled[listing.label].append(one_line(block.text))
            elif block.text:
                phase.capabilities.append(Capability(one_line(block.text), block.is_nested_bullet))
        elif block.label:
            listing = _take_label(phase, block)
        elif block.kind == "text" and listing and not phase.labelled[listing.label]:
            phase.labelled[listing.label].append(one_line(block.text))
            listing = None
        else:
            listing = None
            if block.kind == "text":
                phase.prose.append(one_line(block.text))
            elif block.kind == "table":
                phase.findings.add(block.line, "this table is not copied. Write capabilities as bullets.")
    _doubt_lists(phase, blocks)
    if not phase.capabilities:
        phase.findings.add(phase.line, f"phase {phase.number:02} has no capabilities. List them as bullets.")


def _doubt_lists(phase: Phase, blocks: list[Block]) -> None:
    """Every bullet is a capability, so a list of risks or exclusions would become work to plan."""
    for lead, block in pairwise(blocks):
        opens_list = block.kind == "bullet" and (lead.kind == "heading" or lead.text.endswith((":", "**")))
        if opens_list and not lead.label and _NO_CAPABILITIES_FOLLOW.search(fold(lead.text)):
            phase.findings.add(
                lead.line,
                f"the bullets below {lead.excerpt!r} count as capabilities. If they are none, "
                "head them `Out of scope:`, or write them as prose.",
            )


def _take_label(phase: Phase, block: Block) -> Block | None:
    """Record a labelled line. It is returned if the blocks below it belong to its label too."""
    value = unemphasised(one_line(block.value))
    if block.label == UNKNOWN_LABEL:
        phase.findings.add(
            block.line,
            f"the label of {block.excerpt!r} is unknown: the line is not copied, and "
            "bullets below it count as capabilities. "
            "Use Deliverables, Out of scope, Subprojects or Depends on.",
        )
    elif block.label in ("intro", "capabilities"):
        if value:
            phase.prose.append(value)
    else:
        takes_list = not value or value.endswith(":")
        values = phase.labelled.setdefault(block.label, [])
        if value:
            values.append(value.removesuffix(":"))
        if block.label == "depends_on":
            phase.sequencing = block.text.partition(":")[0].strip("*_ ")
        if takes_list or block.kind == "bullet":
            return block
    return None
