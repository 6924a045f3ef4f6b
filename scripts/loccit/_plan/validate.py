"""`plan validate` and `plan template`: help with writing the inputs by hand."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from loccit._bundle import SKILLS
from loccit._errors import InputError
from loccit._evidence.finding import Finding
from loccit._plan.context.inherit import dependency_cycle
from loccit._plan.context.subprojects import guide_names, guide_path, parse_guide
from loccit._plan.context.target import unknown_capabilities
from loccit._plan.inputs.decisions_docs import DOC_NAME, DecisionsDoc, DecisionsLibrary
from loccit._plan.inputs.findings import Findings
from loccit._plan.inputs.inventory import Verb, parse_inventory
from loccit._plan.inputs.phases import Phase, Plan, parse_plan
from loccit._plan.inputs.project import DECISIONS, INVENTORIES, PLAN, PlanningFile, PlanningProject
from loccit._plan.inputs.words import contains


class _Signs(NamedTuple):
    """Patterns that tell a kind of file: by its name, or else by its content."""

    name: str
    content: str


_KINDS = {
    "decisions": _Signs(r"decisions", r"^scope_type\s*:|^#+\s*\W*TD-?\d"),
    "inventory": _Signs(r"inventory", r"^#+\s*(?:Screen|Tela)\s*:"),
    "guide": _Signs(r"^SKILL\.md$|testing-guide", r"^#+.*Implementation Checklist"),
    "plan": _Signs(r"^(?:project-)?plan\b", r"^#+\s*\W*(?:Phase|Fase)\s*\d"),
}
_INVENTORY_NAME = re.compile(r"screen-inventory-.*(?<!\.progress)\.md")


def template(file_name: str) -> str:
    return (SKILLS / "plan-context" / "templates" / file_name).read_text(encoding="utf-8")


def validate(project: PlanningProject, files: Sequence[Path]) -> tuple[list[str], list[Finding]]:
    """The paths checked (by default every input of the project) and what is wrong in them."""
    validator = _Validator(project)
    paths = [_relative(project, file) for file in files] or validator.inputs()
    if not paths:
        raise InputError(
            f"No planning documents in {project.root / 'docs'}. Run this inside the project, or start one "
            "with `loccit plan template plan`."
        )
    findings = {finding for path in paths for finding in validator.check(path)}
    if not files:
        findings.update(project.findings)  # misnamed files and folders
    return paths, sorted(findings)


def _kind_of(source: PlanningFile) -> str | None:
    name = source.path.rpartition("/")[2]
    for kind, signs in _KINDS.items():
        if re.search(signs.name, name, re.IGNORECASE):
            return kind
    for kind, signs in _KINDS.items():
        if re.search(signs.content, source.text, re.IGNORECASE | re.MULTILINE):
            return kind
    return None


def _relative(project: PlanningProject, file: Path) -> str:
    path = file.parent.resolve() / file.name
    return (path.relative_to(project.root) if path.is_relative_to(project.root) else path).as_posix()


class _Validator:
    def __init__(self, project: PlanningProject) -> None:
        self.project = project
        self.library = DecisionsLibrary(project)
        source = project.read(PLAN)
        self.plan: Plan | None = parse_plan(source) if source else None

    def inputs(self) -> list[str]:
        project = self.project
        self.library.docs()  # names the files that are nearly called technical-decisions-{slug}.md
        paths = [PLAN] if self.plan else []
        paths += [f"{DECISIONS}/{name}" for name in project.names_in(DECISIONS) if DOC_NAME.fullmatch(name)]
        paths += [
            f"{INVENTORIES}/{name}"
            for name in project.names_in(INVENTORIES)
            if _INVENTORY_NAME.fullmatch(name)
        ]
        paths += [folder.inventory for folder in project.task_folders() if project.exists(folder.inventory)]
        paths += map(guide_path, guide_names(project))
        return paths

    def check(self, path: str) -> list[Finding]:
        source = self.project.read(path)
        if source is None:
            raise InputError(f"{path}: no such file. Check the path.")
        kind = _kind_of(source)
        if kind is None:
            raise InputError(
                f"{path} is not a plan, a decisions doc, an inventory or a testing guide. "
                "`loccit plan template --help` lists the formats."
            )
        findings = Findings(path)
        checks = {
            "decisions": self._decisions,
            "inventory": self._inventory,
            "guide": parse_guide,
            "plan": _plan,
        }
        checks[kind](source, findings)
        return findings

    def _phase(self, path: str, number: int | None) -> Phase | None:
        """The plan's phase, for a file that is in its place in this project."""
        if self.plan is None or number is None or not _in_docs(path):
            return None
        return self.plan.phases.get(number)

    def _decisions(self, source: PlanningFile, findings: Findings) -> None:
        named = DOC_NAME.fullmatch(source.path.rpartition("/")[2])
        doc = DecisionsDoc(named[1] if named else "doc", source)
        if not doc.decisions:
            findings.add(1, "no decisions found. Head each one `## TD-NN: Topic`.")
        findings += doc.header_findings + doc.body_findings
        for key in ("status", "date", "scope_description"):
            if doc.header.fields and not doc.header.text(key):
                findings.add(doc.header.line(key), f"the frontmatter has no {key}. Add it.")
        if _in_docs(source.path):
            for line, message in self._cross_references(doc):
                findings.add(line, message)

    def _cross_references(self, doc: DecisionsDoc) -> Iterator[tuple[int, str]]:
        for number in doc.related_phases or []:
            if self._phase(doc.path, number) is None:
                yield (
                    doc.header.line("related_phases"),
                    f"Phase {number:02} is not defined in {PLAN}. Add it.",
                )
        if phase := self._phase(doc.path, doc.phase):
            for message in unknown_capabilities(doc, phase):
                yield doc.header.line("covers_capabilities"), message
            for td in doc.decisions:
                if not any(contains(td.capability, bullet) for bullet in phase.bullets):
                    yield (
                        td.line,
                        f"the Capability of {td.ref} holds no bullet of its phase. Copy one from {PLAN}.",
                    )
        siblings = [other.slug for other in self.library.slices(doc.phase)] if doc.phase is not None else []
        line = doc.header.line("depends_on_slices")
        for slug in doc.depends_on:
            if slug not in siblings:
                yield line, f"{slug} is not another slice of this phase. Correct the slug."
        if doc.depends_on and (cycle := dependency_cycle(self.library, doc)):
            yield line, f"the slices depend on each other ({' → '.join(cycle)}). Remove one dependency."

    def _inventory(self, source: PlanningFile, findings: Findings) -> None:
        doc = next((d for d in self.library.docs() if d.folder and d.folder.inventory == source.path), None)
        phase = self._phase(source.path, doc.phase) if doc else None
        inventory = parse_inventory(source, phase.bullets if phase else ())
        findings += inventory.findings
        if doc is None and source.path.startswith(f"{INVENTORIES}/"):
            findings.add(1, "no phase doc matches this name. Name it screen-inventory-phase-NN-{slug}.md.")
        for verb in (verb for screen in inventory.screens for verb in screen.verbs if isinstance(verb, Verb)):
            if phase and not any(contains(verb.capability, bullet) for bullet in phase.bullets):
                findings.add(verb.line, f"this Capability is no bullet of its phase. Copy one from {PLAN}.")


def _in_docs(path: str) -> bool:
    return path.startswith((f"{DECISIONS}/", f"{INVENTORIES}/"))


def _plan(source: PlanningFile, findings: Findings) -> None:
    plan = parse_plan(source)
    findings += plan.findings
    findings += (finding for phase in plan.phases.values() for finding in phase.findings)
    if not plan.phases:
        findings.add(1, "no phases found. Head each one `## Phase NN — Title`.", "error")
