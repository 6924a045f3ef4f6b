"""Screen inventories."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from loccit._plan.inputs.blocks import Block, labels, read_blocks, sections
from loccit._plan.inputs.findings import Findings
from loccit._plan.inputs.frontmatter import split_body
from loccit._plan.inputs.project import PlanningFile
from loccit._plan.inputs.tables import TableRow, read_rows
from loccit._plan.inputs.words import fold, unemphasised
from loccit._store.markdown import one_line

_LABELS = labels(
    status="Status | Estado | Situação",
    screens="Screens in scope | Telas no escopo | Telas em escopo",
    route="Route | Routes | Rota | Rotas",
)
_STATUSES = {"pending": "Pending", "pendente": "Pending"}
_STATUSES |= dict.fromkeys(("validated", "validado", "validada"), "Validated")
_TYPES = ("server connected", "local interactive", "presentational")

_SCREEN = re.compile(r"[\W\d_]*(?:screen|tela)\s*\d*\s*(?::|[—–]|\s-)\s*(.*)", re.IGNORECASE)
_QUESTIONS = re.compile(r"[\W\d_]*(?:open questions|(?:perguntas|quest[õo]es) (?:em aberto|abertas))", re.I)
_COMPONENTS = re.compile(
    r"[\W\d_]*(?:component inventory|components\b|(?:invent[áa]rio de )?componentes)", re.I
)
_VERBS = re.compile(r"[\W\d_]*(?:verbs|verbos)\b", re.IGNORECASE)
# Design tools' node IDs after a name, such as `(node 12:34)`.
_NODE_IDS = re.compile(r"\s*\((?:(?:[a-zó]+[: ]+){0,2}`?I?\d+[:-]\d+[^()]*|[—–-])\)", re.IGNORECASE)
_NEW = re.compile(r"\((?:new|nov[oa])\)|^(?:new|nov[oa])(?![\w/.-])", re.IGNORECASE)
_FILE_PATH = re.compile(r"\w[/.]\w")
_NO_QUESTION = ("", "none", "nenhuma", "no open questions", "n a")


class Malformed(NamedTuple):
    line: int

    def __str__(self) -> str:
        return f"**Malformed row at line {self.line}**"


class Component(NamedTuple):
    name: str
    is_server_connected: bool
    reuse: str  # `new` for anything that does not exist yet

    @property
    def exists(self) -> bool:
        return bool(_FILE_PATH.search(self.reuse)) and fold(self.reuse) != "n a"


class Verb(NamedTuple):
    verb: str
    component: str
    capability: str
    line: int


@dataclass
class Screen:
    name: str
    route: str = "—"
    components: list[Component | Malformed] = field(default_factory=list)
    verbs: list[Verb | Malformed] = field(default_factory=list)


class Inventory(NamedTuple):
    source: PlanningFile
    status: str
    status_line: int
    screens_in_scope: str
    screens: list[Screen]
    questions: list[str]
    findings: Findings


def parse_inventory(source: PlanningFile, capabilities: Sequence[str] = ()) -> Inventory:
    """`capabilities` tell a pipe inside a known capability from a row with too many cells."""
    findings = Findings(source.path)
    body, first_line = split_body(source.text)
    blocks = read_blocks(body, _LABELS, findings, first_line)
    inside: set[int] = set()
    screens = []
    screen_sections = list(sections(blocks, _SCREEN))
    for match, heading, content in screen_sections:
        inside.update(block.line for block in content)
        screens.append(_screen(one_line(match[1]), heading, content, capabilities, findings))
    for block in blocks:
        if block.kind == "heading" and block.line not in inside and _VERBS.match(block.text):
            findings.add(block.line, "not under a screen, so it is not read. Add `## Screen: Name` above it.")
    if not screens:
        findings.add(1, "no screens found. Head each one `## Screen: Name`.")

    first_screen = screen_sections[0].heading.line if screen_sections else math.inf
    # Reversed, so that the first block with each label counts.
    preamble = {block.label: block for block in reversed(blocks) if block.line < first_screen}
    stated = preamble.get("status")
    status = _STATUSES.get(fold(stated.value).partition(" ")[0], "") if stated else ""
    status_line = stated.line if stated else 1
    if not status:
        findings.add(
            status_line, "the preamble needs `**Status:** Pending` or `**Status:** Validated`.", "error"
        )
    in_scope = unemphasised(one_line(preamble["screens"].value)) if "screens" in preamble else ""
    findings.sort()
    return Inventory(
        source, status, status_line, in_scope or str(len(screens)), screens, _questions(blocks), findings
    )


def _screen(
    name: str, heading: Block, blocks: list[Block], capabilities: Sequence[str], findings: Findings
) -> Screen:
    screen = Screen(name)
    route = next((block.value for block in blocks if block.label == "route"), "")
    if route:
        screen.route = unemphasised(one_line(route))
    else:
        findings.add(heading.line, f"screen {name} has no `**Route:**` line. Add one.")
    components = [section.content for section in sections(blocks, _COMPONENTS)]
    verbs = [section.content for section in sections(blocks, _VERBS)]
    for title, found in (("Component inventory", components), ("Verbs of intent", verbs)):
        if not found:
            findings.add(heading.line, f"screen {name} has no `### {title}` table. Add one.")
    for block in (block for content in components + verbs for block in content if block.kind == "bullet"):
        findings.add(
            block.line, "this bullet is not read. Write it as a table row, or under another heading."
        )
    screen.components = [_component(row, findings) for rows in components for row in read_rows(rows)]
    screen.verbs = [_verb(row, capabilities, findings) for rows in verbs for row in read_rows(rows)]
    return screen


def _name(cell: str) -> str:
    return unemphasised(_NODE_IDS.sub("", cell).replace("`", "").strip())


def _component(row: TableRow, findings: Findings) -> Component | Malformed:
    name, kind = _name(row.cell("component")), fold(row.cell("type", "tipo"))
    reuse = unemphasised(row.cell("reus", "reutil").replace("`", ""))
    # Spare cells do no harm where the last column is for notes.
    spills = row.overflows and not row.header[-1].startswith(("not", "obs"))
    if not name or not reuse or not kind.startswith(_TYPES) or spills:
        findings.add(
            row.line,
            "malformed row: it needs a Component, a Type (Server-connected, Local-interactive or "
            "Presentational) and a Reuse? value.",
        )
        return Malformed(row.line)
    return Component(name, kind.startswith("server"), "new" if _NEW.search(reuse) else reuse)


def _verb(row: TableRow, capabilities: Sequence[str], findings: Findings) -> Verb | Malformed:
    capability = row.cell("capab", "capac", "funcional", "scope", "escopo")
    verb = Verb(row.cell("verb"), _name(row.cell("component")), capability, row.line)
    if not all(verb) or (row.overflows and fold(capability) not in map(fold, capabilities)):
        findings.add(
            row.line,
            "malformed row: it needs a Verb, a Component and a Capability or Scope match. "
            "Write a pipe as `\\|`.",
        )
        return Malformed(row.line)
    return verb


def _questions(blocks: list[Block]) -> list[str]:
    """Bullets as written. A question given as a paragraph or a table row becomes a bullet."""
    questions = []
    for section in sections(blocks, _QUESTIONS):
        for block in section.content:
            marker = "  - " if block.is_nested_bullet else "- "
            questions += [marker + one_line(text) for text in block.texts if fold(text) not in _NO_QUESTION]
    return questions
