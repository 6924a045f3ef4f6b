"""Which subprojects the work touches or postpones, and their testing guides."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from loccit._plan.inputs.blocks import Block, read_blocks, sections
from loccit._plan.inputs.findings import Findings
from loccit._plan.inputs.frontmatter import split_body
from loccit._plan.inputs.phases import Phase
from loccit._plan.inputs.project import GUIDES, PlanningFile, PlanningProject
from loccit._plan.inputs.tables import read_rows
from loccit._plan.inputs.words import fold, names_directory
from loccit._store.markdown import table

NO_GUIDE = "_No testing guide available — layer requirements deferred to implementation._"
DEFERRED_SUBPROJECT = (
    "_Deferred subproject — testing requirements will be defined when the testing-guide skill is created._"
)

_GUIDE_PREFIX = "testing-guide-"
_MANIFESTS = ("package.json", "pyproject.toml", "go.mod", "Cargo.toml", "pom.xml", "build.gradle", "Gemfile")
_CHECKLIST = re.compile(r"(?=.*(?:checklist|lista de verifica))(?=.*(?:implementa|feature))", re.IGNORECASE)
_POSTPONED = re.compile(
    r"(?<!not )(?<!nao )\b(?:defer(?:red|s)?|postpone[ds]?|adiad[oa]s?|postergad[oa]s?|diferid[oa]s?"
    r"|(?:later|future|next) phases?|fases? (?:futuras?|posterior(?:es)?|seguintes?)|proxima fase"
    r"|(?:comes?|starts?|follows?) later|para depois|(?:fica|ficam|ficara) para|not in this phase)\b"
)
_NEW_STATEMENT = re.compile(r";\s|\s(?:but|while|mas|enquanto)\s")
# A comma or "and" inside brackets separates nothing.
_ITEM_BREAK = re.compile(r"(?:[,;+&]|\s(?:and|e)\s)(?![^()]*\))")
_DIRECTORY = re.compile(r"`([\w.-]+)/`")
_NAME_IN_CODE = re.compile(r"`([^`]+)`")
_FIRST_NAME = re.compile(r"[\s*]*(\w[\w./-]*)")
_GUIDE_COLUMNS = ("Artifact type", "Required layers")


class Subprojects(NamedTuple):
    affected: list[str]
    deferred: list[str]


class TestingSection(NamedTuple):
    body: str
    sources: list[PlanningFile]


def guide_names(project: PlanningProject) -> list[str]:
    names = (name for name in project.names_in(GUIDES) if name.startswith(_GUIDE_PREFIX))
    return [name.removeprefix(_GUIDE_PREFIX) for name in names if project.exists(f"{GUIDES}/{name}/SKILL.md")]


def _known(project: PlanningProject) -> list[str]:
    """Subprojects with a guide, and top-level directories with a package manifest."""
    folders = (
        name for name in project.names_in("") if not name.startswith(".") and (project.root / name).is_dir()
    )
    packages = [name for name in folders if any(project.exists(f"{name}/{file}") for file in _MANIFESTS)]
    return sorted({*guide_names(project), *packages} - {"docs"})


def _listed(line: str) -> dict[str, str]:
    """The names on a `Subprojects:` line, each with the item that gives it."""
    listed = {}
    for item in _ITEM_BREAK.split(line):
        name = _NAME_IN_CODE.search(item.partition("(")[0]) or _FIRST_NAME.match(item)
        if name and fold(name[1]) not in ("none", "nenhum", "n a"):
            listed[name[1].rstrip("/.")] = item
    return listed


def _postponed(texts: Iterable[str], names: list[str]) -> set[str]:
    """The names in the clause that postpones something, or else in the nearest clause before it."""
    # Its many patterns would slow the start of commands that write no context.
    from loccit._evidence.sentences import sentences_in

    found: set[str] = set()
    sentences = (text[start:end] for text in texts for start, end in sentences_in(text, any_case=True))
    for statement in (part for sentence in sentences for part in _NEW_STATEMENT.split(sentence)):
        subjects: list[str] = []
        for clause in statement.split(","):
            subjects = [name for name in names if names_directory(clause, name)] or subjects
            if _POSTPONED.search(fold(clause)):
                found.update(subjects)
    return found


def phase_subprojects(project: PlanningProject, phase: Phase) -> Subprojects:
    listed = _listed(phase.value("subprojects"))
    named = [name for name in _known(project) if names_directory(phase.text, name)]
    names = list(dict.fromkeys([*listed, *named, *_DIRECTORY.findall(phase.text)]))
    out_of_scope = phase.value("out_of_scope")
    # A capability or an exclusion may postpone one feature of a subproject that is still worked on.
    unlisted = [name for name in names if name not in listed]
    deferred = _postponed([*phase.prose, *listed.values()], names)
    deferred |= _postponed([*phase.bullets, out_of_scope], unlisted)
    deferred |= {
        name for name, item in _listed(out_of_scope).items() if name in unlisted and fold(item) == fold(name)
    }
    deferred |= set(_listed(phase.value("deferred")))
    return Subprojects(
        [name for name in dict.fromkeys([*listed, *named]) if name not in deferred], sorted(deferred)
    )


def testing_requirements(
    project: PlanningProject, subprojects: Subprojects, texts: list[str]
) -> TestingSection:
    """`texts` are the scope prose and the kept decisions documents."""
    guides = guide_names(project)
    # `apps/web` has the guide testing-guide-web.
    affected, deferred = ({name.rpartition("/")[2] for name in names} for names in subprojects)
    named = affected | {
        name for name in _known(project) if any(names_directory(text, name) for text in texts)
    }
    in_scope = (named - deferred) or set(guides) - deferred
    if not deferred and in_scope.isdisjoint(guides):
        return TestingSection(NO_GUIDE, [])
    parts, sources = [], []
    for name in [*sorted(in_scope), *sorted(deferred)]:
        body = DEFERRED_SUBPROJECT if name in deferred else NO_GUIDE
        if name in in_scope and name in guides and (source := project.read(guide_path(name))):
            sources.append(source)
            findings = Findings(source.path)
            rows = parse_guide(source, findings)
            project.report(finding.as_warning() for finding in findings)
            body = "\n".join(table(_GUIDE_COLUMNS, rows)) if rows else NO_GUIDE
        parts.append(f"### {name}\n\n{body}")
    return TestingSection("\n\n".join(parts), sources)


def guide_path(name: str) -> str:
    return f"{GUIDES}/{_GUIDE_PREFIX}{name}/SKILL.md"


def parse_guide(source: PlanningFile, findings: Findings) -> list[list[str]]:
    """The first two columns of the checklist table."""
    body, first_line = split_body(source.text)
    blocks = read_blocks(body, {}, findings, first_line)
    checklists = [section.content for section in sections(blocks, _CHECKLIST)]
    equivalents: list[list[Block]] = [
        [block]
        for block in blocks
        if block.kind == "table" and fold(block.text).startswith(("artifact", "artefato"))
    ]
    width = len(_GUIDE_COLUMNS)
    for candidate in checklists + equivalents:
        rows = list(read_rows(candidate))
        if rows and len(rows[0].header) >= width:
            for row in rows:
                if row.header != rows[0].header:
                    findings.add(row.line, "this row is in a table with other columns, and is not copied.")
                elif not all(row.cells[:width]):
                    findings.add(row.line, "this row lacks an artifact type or its required layers.")
            return [row.cells[:width] for row in rows if row.header == rows[0].header]
    findings.add(1, "no table under a `Feature Implementation Checklist` heading. Add one with two columns.")
    return []
