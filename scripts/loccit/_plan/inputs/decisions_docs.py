"""Decisions documents: `docs/decisions/technical-decisions-{slug}.md`."""

import re
from functools import cached_property

from loccit._evidence.finding import Finding
from loccit._plan.inputs.decision import Decision, parse_decisions
from loccit._plan.inputs.findings import Findings
from loccit._plan.inputs.frontmatter import Frontmatter, read_frontmatter
from loccit._plan.inputs.project import DECISIONS, PlanningFile, PlanningProject, WorkFolder
from loccit._plan.inputs.words import fold

DOC_NAME = re.compile(r"technical-decisions-(.+)\.md", re.IGNORECASE)
_SCOPE_TYPES = {"phase": "phase", "fase": "phase", "ad hoc": "ad-hoc", "adhoc": "ad-hoc"}
_PHASE_NUMBER = re.compile(r"(?:(?:phase|fase)[ -]?)?([0-9]{1,6})", re.IGNORECASE)
_LIST_SEPARATOR = re.compile("[,;]")


def doc_path(slug: str) -> str:
    return f"{DECISIONS}/technical-decisions-{slug}.md"


def phase_number(text: str) -> int | None:
    """The number in `3`, `03`, `"03"` or `Phase 03`."""
    match = _PHASE_NUMBER.fullmatch(text.strip().strip("\"'“”"))
    return int(match[1]) if match else None


class DecisionsDoc:
    """The frontmatter is read at once; the body only if the document is used."""

    def __init__(self, slug: str, source: PlanningFile) -> None:
        self.slug = slug
        self.source = source
        self.path = source.path
        self.header_findings = Findings(source.path)
        self.body_findings = Findings(source.path)
        header = read_frontmatter(source.text, self.header_findings)
        self.has_header = header is not None or source.text.lstrip().startswith("---")
        self.header = header or Frontmatter({}, {})
        self.scope_type = _SCOPE_TYPES.get(fold(self.header.text("scope_type")), "")
        self.description = self.header.text("scope_description")
        self.related_phases = self._related_phases() if header else None
        self.covers = self._list("covers_capabilities")
        self.depends_on = [
            slug.strip() for item in self._list("depends_on_slices") for slug in item.split(",")
        ]
        if header is None:
            message = "no frontmatter between two `---` lines. Add one with scope_type and related_phases."
            self.header_findings.add(1, message, "error")
        elif not self.scope_type:
            self._fault("scope_type", "must be `phase` or `ad-hoc`.")
        elif self.scope_type == "phase" and self.related_phases == []:
            self._fault("related_phases", "must hold exactly one number for a `phase` doc, such as [3].")
        elif self.scope_type == "phase" and len(self.related_phases or []) > 1:
            message = "related_phases of a `phase` doc holds exactly one number; only the first counts."
            self.header_findings.add(self.header.line("related_phases"), message)

    def _fault(self, key: str, message: str) -> None:
        self.header_findings.add(self.header.line(key), f"{key} {message}", "error")

    def _list(self, key: str) -> list[str]:
        items = self.header.items(key)
        if items is None:
            self._fault(key, 'must be a list of quoted texts, such as ["one", "two"].')
        return items or []

    def _related_phases(self) -> list[int] | None:
        items = self.header.items("related_phases")
        numbers = [phase_number(part) for item in items or [] for part in _LIST_SEPARATOR.split(item)]
        if items is None or None in numbers:
            self._fault("related_phases", "must be a list of phase numbers, such as [3] or [].")
            return None
        return list(dict.fromkeys(number for number in numbers if number is not None))

    @property
    def is_classified(self) -> bool:
        """Whether the frontmatter says clearly where the document belongs."""
        return self.folder is not None and self.related_phases is not None

    @property
    def phase(self) -> int | None:
        """The phase that this document is a slice of."""
        return self.related_phases[0] if self.scope_type == "phase" and self.related_phases else None

    @property
    def folder(self) -> WorkFolder | None:
        if self.phase is not None:
            return WorkFolder.of_phase(self.phase, self.slug)
        return WorkFolder.of_task(self.slug) if self.scope_type == "ad-hoc" else None

    def owns(self, folder: WorkFolder) -> bool:
        return self.folder is not None and self.folder.name == folder.name

    @cached_property
    def decisions(self) -> list[Decision]:
        decisions = parse_decisions(self.slug, self.source.text, self.body_findings)
        self.body_findings.sort()
        return decisions

    def consume(self, project: PlanningProject) -> list[Decision]:
        """The decisions, with everything that was not understood reported."""
        decisions = self.decisions
        project.report([*self.header_findings, *self.body_findings])
        return decisions


class DecisionsLibrary:
    """The project's decisions documents. Each listing is fresh; each file is parsed once."""

    def __init__(self, project: PlanningProject) -> None:
        self.project = project
        self._parsed: dict[str, DecisionsDoc] = {}

    def docs(self) -> list[DecisionsDoc]:
        """By file name."""
        docs = []
        for name in self.project.names_in(DECISIONS):
            match = DOC_NAME.fullmatch(name)
            if match and name not in self._parsed and (source := self.project.read(f"{DECISIONS}/{name}")):
                self._parsed[name] = DecisionsDoc(match[1], source)
            if name in self._parsed:
                docs.append(self._parsed[name])
            elif not match and fold(name).startswith("technical decision") and name.lower().endswith(".md"):
                message = "not named technical-decisions-{slug}.md, so it is not read. Rename it."
                self.project.warn(f"{DECISIONS}/{name}", 1, message)
        return docs

    def find(self, slug: str) -> DecisionsDoc | None:
        """The document with this slug, in another case if none has it exactly."""
        in_any_case = [doc for doc in self.docs() if doc.slug.casefold() == slug.casefold()]
        exact = [doc for doc in in_any_case if doc.slug == slug]
        return next(iter(exact + in_any_case), None)

    def owner_of(self, folder: WorkFolder) -> DecisionsDoc | None:
        return next((doc for doc in self.docs() if doc.owns(folder)), None)

    def slices(self, number: int) -> list[DecisionsDoc]:
        return sorted((doc for doc in self.docs() if doc.phase == number), key=lambda doc: doc.slug)

    def report_unclassified(self, number: int | None) -> None:
        """Stop at a document that may belong to phase `number` but cannot say so. Warn of the others."""
        findings: list[Finding] = []
        for doc in self.docs():
            may_belong = number is not None and doc.has_header and number in (doc.related_phases or [number])
            if may_belong and not doc.is_classified:
                findings += doc.header_findings
            elif not doc.is_classified or number in (doc.related_phases or []):
                findings += [finding.as_warning() for finding in doc.header_findings]
        self.project.report(findings)
