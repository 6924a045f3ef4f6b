"""The UI question, and the digest of an inventory."""

import re
import unicodedata
from typing import Literal, NamedTuple

from loccit._plan.context.target import Target
from loccit._plan.inputs.inventory import Component, Inventory, Malformed, Verb, parse_inventory
from loccit._plan.inputs.project import PlanningFile, PlanningProject, WorkFolder
from loccit._plan.inputs.words import contains, fold
from loccit._plan.stops import AbortError, Option, Question
from loccit._store.markdown import code_span, table

CANCELLED = "Cancelled by user. No files written."
DEFERRED = (
    "_No screen inventory — UI↔API sync deferred. Run /screen-inventory {0} and then rerun "
    "/plan-context {0} to activate UI checks._"
)
LOGIC_ONLY = (
    "_Frontend-runtime only — no screen inventory needed for this phase.\n"
    "Run /screen-inventory {0} if a UI surface is added in a future revision._"
)

_PHASE_SIGNAL = re.compile(r"\b_*((?:tela|p[áa]gina|área|login|ui|screen|page)s?)_*\b", re.IGNORECASE)
# A word for a screen, or a route such as /checkout.
_TASK_SIGNAL = re.compile(
    r"""\b_*((?:tela|page|screen|componente|ui)s?)_*\b|(?<![^\s`"'“(\[])(/[a-z][\w-]*)""", re.IGNORECASE
)


class UiSection(NamedTuple):
    state: Literal["omitted", "digest", "deferred", "logic-only"]
    body: str = ""
    sources: tuple[PlanningFile, ...] = ()


def ui_signal(target: Target) -> str | None:
    """What suggests that the work has a user interface."""
    is_task = target.folder.number is None
    pattern = _TASK_SIGNAL if is_task else _PHASE_SIGNAL
    if match := pattern.search(unicodedata.normalize("NFC", target.scope)):
        return f'the scope says "{match[match.lastindex or 0]}"'
    if not is_task or target.doc is None:
        return None
    for decision in target.doc.decisions:
        if fold(decision.scope).startswith(("frontend", "cross layer")):
            return f"{decision.ref} is scoped {decision.scope}"
    return None


def ui_question(target: Target, signal: str) -> Question:
    options = [
        Option("(a) Inventory first: stop, and list the screens before planning", "--ui inventory"),
        Option("(b) Defer: plan now, and add the inventory later", "--ui defer"),
        Option("(b') Logic-only: frontend code with no new screen", "--ui logic-only"),
        Option("(c) Cancel", "--ui cancel"),
    ]
    text = f"This looks like UI work ({signal}), but {target.folder.inventory} does not exist. How to go on?"
    return Question("ui", text, options, inventory=target.folder.inventory)


def placeholder(target: Target, *, logic_only: bool) -> UiSection:
    if logic_only:
        return UiSection("logic-only", LOGIC_ONLY.format(target.argument))
    return UiSection("deferred", DEFERRED.format(target.argument))


def read_inventory(project: PlanningProject, target: Target) -> Inventory | None:
    """The target's validated inventory, or None if it vanished after it was seen."""
    path, argument = target.folder.inventory, target.argument
    source = project.read(path)
    if source is None:
        project.warn(path, 1, "vanished before it could be read, so the UI inventory is deferred.")
        return None
    inventory = parse_inventory(source, target.phase.bullets if target.phase else ())
    if inventory.status == "Pending":
        raise AbortError(
            f"ERROR: {path}:{inventory.status_line}: the inventory's Status is Pending. "
            f"Run /screen-inventory {argument} to validate before running /plan-context {argument}.\n"
            f"Without that command, finish {path} by hand and set `**Status:** Validated`."
        )
    project.report(inventory.findings)
    return inventory


def digest(
    project: PlanningProject, target: Target, inventory: Inventory, inherited_from: list[WorkFolder]
) -> UiSection:
    lines = [
        f"**Source:** {code_span(inventory.source.path)}",
        f"**Screens in scope:** {inventory.screens_in_scope}",
        *_subsection("UI ↔ Capability Join", _join(project, target, inventory)),
        *_subsection("Server-connected Components", _server_connected(inventory) or ["_None._"]),
        *_subsection("Open Questions from Inventory", inventory.questions or ["_No open questions._"]),
    ]
    sources: list[PlanningFile] = []
    if target.phase is None:
        inherited, sources = _inherited_components(project, inherited_from)
        if inherited:
            lines += _subsection("Inherited UI Components", inherited)
    return UiSection("digest", "\n".join(lines), (inventory.source, *sources))


def _subsection(title: str, lines: list[str]) -> list[str]:
    return ["", f"### {title}", "", *lines]


def _component_line(component: Component, screen: str = "") -> str:
    return f"- {code_span(component.name)}{screen} — {code_span(f'Reuse?: {component.reuse}')}"


def _server_connected(inventory: Inventory) -> list[str]:
    lines = []
    for screen in inventory.screens:
        for row in screen.components:
            if isinstance(row, Malformed):
                lines.append(f"- {row}")
            elif row.is_server_connected:
                lines.append(_component_line(row, f" ({screen.name})"))
    return lines


def _join(project: PlanningProject, target: Target, inventory: Inventory) -> list[str]:
    rows = []
    for screen in inventory.screens:
        for verb in screen.verbs:
            if isinstance(verb, Malformed):
                rows.append([screen.name, screen.route, str(verb), "", ""])
            elif _is_covered(project, target, inventory, verb):
                rows.append([screen.name, screen.route, verb.verb, verb.capability, verb.component])
    if not rows:
        return ["_None._"]
    return table(["Screen", "Route", "Verb", "Capability", "Covering Component"], rows)


def _is_covered(project: PlanningProject, target: Target, inventory: Inventory, verb: Verb) -> bool:
    if target.phase is None or target.doc is None or not target.doc.covers:
        return True
    # "Login with a code" is another slice's capability, though it contains this slice's "Login".
    known = [*target.doc.covers, *target.phase.bullets]
    named = [text for text in known if fold(text) == fold(verb.capability)]
    named = named or [text for text in known if contains(verb.capability, text)]
    if not named:
        message = (
            "left out of the join: its Capability is no bullet of this phase. Copy the bullet from the plan."
        )
        project.warn(inventory.source.path, verb.line, message)
    return any(text in target.doc.covers for text in named)


def _inherited_components(
    project: PlanningProject, folders: list[WorkFolder]
) -> tuple[list[str], list[PlanningFile]]:
    lines: dict[str, str] = {}
    sources = []
    for folder in folders:
        source = project.read(folder.inventory)
        if source is None:
            continue
        inventory, before = parse_inventory(source), len(lines)
        project.report(finding.as_warning() for finding in inventory.findings)
        for screen in inventory.screens:
            for row in screen.components:
                if isinstance(row, Component) and row.exists:
                    lines.setdefault(row.name, f"{_component_line(row)} (from {folder.name})")
        if len(lines) > before:
            sources.append(source)
    return list(lines.values()), sources
