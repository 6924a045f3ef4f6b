"""The phases reader: what earlier phases and sibling slices hand down."""

import re
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from loccit._errors import InputError
from loccit._plan.context.carried import deferred_row
from loccit._plan.context.conventions import built_conventions, context_conventions, conventions_hash
from loccit._plan.context.staleness import changed_sources, check_context
from loccit._plan.inputs.artifacts import NON_UI, Artifact, is_completed, is_placeholder, split_sections
from loccit._plan.inputs.decision import Decision
from loccit._plan.inputs.decisions_docs import DecisionsDoc, DecisionsLibrary, doc_path
from loccit._plan.inputs.frontmatter import split_body
from loccit._plan.inputs.project import DECISIONS, PlanningFile, PlanningProject, WorkFolder
from loccit._plan.inputs.tables import read_rows
from loccit._plan.inputs.words import fold
from loccit._plan.stops import AbortError, by_hand
from loccit._store.markdown import Line, heading, scan_lines
from loccit._store.markdown.frontmatter_scanner import find_frontmatter

# A frontmatter line, looked for as text because parsing every earlier frontmatter is slow.
NAMES_DECISIONS = "names_decisions: true"
_RECORDED_DOC = re.compile(rf"{DECISIONS}/[^/\n]+?\.md")
_DECISION_REF = re.compile(r"[^\s`*]+/TD-[\w.]*\w")
# Inherited headings sink below the context's own, which later stages match literally.
_LEVELS_SUNK = 3
_DEEPEST_HEADING = 6


class DeferredCapability(NamedTuple):
    """A row of the table of inherited deferred capabilities."""

    capability: str
    status: str
    origin: str
    rationale: str


@dataclass
class Inheritance:
    folders: list[WorkFolder] = field(default_factory=list)
    details: dict[str, str] = field(default_factory=dict)  # by ref
    library_refs: list[str] = field(default_factory=list)
    conventions: dict[str, str] = field(default_factory=dict)  # tagged lines, by what they say
    deferred: list[DeferredCapability] = field(default_factory=list)
    sources: list[PlanningFile] = field(default_factory=list)
    convention_hashes: dict[str, str] = field(default_factory=dict)  # by built plan


def inherit(library: DecisionsLibrary, folder: WorkFolder, own: DecisionsDoc | None) -> Inheritance:
    project, inheritance = library.project, Inheritance()
    earlier = earlier_folders(project, folder)
    if folder.number is not None:
        _warn_of_unconsolidated(library, folder.number, earlier)
    for other in earlier:
        _take(library, inheritance, other, f"_(from phase {other.number:02})_")
    if folder.number is not None and own is not None:
        for sibling in _mature_siblings(library, own):
            tag = f"_(from slice {sibling.slug})_"
            _take(library, inheritance, sibling, tag, tag_details=True)
            _take_library_refs(project, inheritance, sibling, tag)
    return inheritance


def earlier_folders(project: PlanningProject, folder: WorkFolder) -> list[WorkFolder]:
    """For a phase, every lower one. For a task, the highest phase whose every slice is completed."""
    if folder.number is not None:
        return [other for other in project.phase_folders() if (other.number or 0) < folder.number]
    phases = [list(folders) for _, folders in groupby(project.phase_folders(), lambda folder: folder.number)]
    for slices in reversed(phases):
        if all(is_completed(project, one) for one in slices):
            return slices
    return []


def _warn_of_unconsolidated(library: DecisionsLibrary, number: int, earlier: list[WorkFolder]) -> None:
    names = {folder.name for folder in earlier}
    for doc in library.docs():
        if doc.phase is not None and doc.phase < number and doc.folder and doc.folder.name not in names:
            message = (
                f"phase {doc.phase:02} has no context to inherit from. Run /plan-context {doc.slug} first."
            )
            library.project.warn(doc.path, 1, message)


def dependency_cycle(library: DecisionsLibrary, own: DecisionsDoc) -> list[str]:
    """Slugs that lead from `own` back to it through depends_on_slices; empty if none do."""
    depends_on = {doc.slug: doc.depends_on for doc in library.docs() if doc.phase == own.phase}
    paths, seen = [[own.slug]], set()
    for path in paths:  # it grows as it is read, so the shortest cycle is found first
        for slug in depends_on.get(path[-1], []):
            if slug == own.slug:
                return [*path, slug]
            if slug not in seen:
                seen.add(slug)
                paths.append([*path, slug])
    return []


def is_mature(project: PlanningProject, sibling: DecisionsDoc) -> bool:
    has_plan = sibling.folder is not None and project.read(sibling.folder.built_plan) is not None
    return has_plan or all(td.status != "pending" for td in sibling.decisions)


def _mature_siblings(library: DecisionsLibrary, own: DecisionsDoc) -> list[WorkFolder]:
    project, line = library.project, own.header.line("depends_on_slices")
    mature = []
    for slug in dict.fromkeys(own.depends_on):
        sibling = library.find(slug)
        if sibling is None:
            raise AbortError(
                f"{own.path}:{line}: depends_on_slices names {slug}, which has no decisions doc. "
                f"Correct the slug, or run /research phase {own.phase:02} first.\n"
                f"{by_hand(doc_path(slug), 'decisions')}"
            )
        if sibling is own or sibling.phase != own.phase or sibling.folder is None:
            project.warn(
                own.path, line, f"{slug} is not another slice of phase {own.phase:02}, and is skipped."
            )
            continue
        pending = [td for td in sibling.consume(project) if td.status == "pending"]
        if not is_mature(project, sibling):
            project.warn(
                sibling.path,
                pending[0].line,
                f"sibling slice {slug} is skipped: it has no built plan, and pending TDs "
                f"({', '.join(td.ref for td in pending)}). Decide them, then run /plan-context {slug}.",
            )
            continue
        verdict = check_context(library, sibling.folder, sibling.slug)
        if not verdict.ok:
            message = f"Sibling slice {slug} needs a current context first.\n{verdict}"
            if cycle := dependency_cycle(library, own):
                message += f"\nThe slices depend on each other ({' → '.join(cycle)}). Remove one dependency."
            raise AbortError(message)
        mature.append(sibling.folder)
    return mature


def _take(
    library: DecisionsLibrary, into: Inheritance, folder: WorkFolder, tag: str, tag_details: bool = False
) -> None:
    project, own = library.project, library.owner_of(folder)
    slug = own.slug if own else folder.slug
    into.folders.append(folder)
    context = Artifact.at(project, folder.context)
    _take_conventions(project, into, folder, context, tag)
    if context is None:
        project.warn(folder.context, 1, f"missing, so no decisions are inherited. Run /plan-context {slug}.")
        return
    into.sources.append(context.source)
    _warn_if_outdated(context, slug)
    details = _details(context)
    if NAMES_DECISIONS not in context.source.text:
        # It may give a recommendation without saying that it was not taken.
        details |= {td.ref: td.detail() for td in _overruled(library, details) if td.status == "decided"}
    for ref, detail in details.items():
        into.details.setdefault(ref, f"{detail}\n\n{tag}" if tag_details else detail)
    _take_deferred(context, into, folder)


def _overruled(library: DecisionsLibrary, details: dict[str, str]) -> list[Decision]:
    silent = {ref for ref, detail in details.items() if "**Decision:**" not in detail}
    docs = filter(None, map(library.find, sorted({ref.partition("/")[0] for ref in silent})))
    return [td for doc in docs for td in doc.decisions if td.ref in silent and td.is_overruled]


def _warn_if_outdated(context: Artifact, slug: str) -> None:
    # Finding each document's current hash in the text spares parsing every earlier frontmatter.
    text = context.source.text
    block = find_frontmatter(text, dots_close=True)
    recorded = set(_RECORDED_DOC.findall(block.text)) if block else set()
    docs = map(context.project.read, recorded)
    if all(doc and doc.sha256 in text for doc in docs):
        return
    try:
        causes = [f"{stale.source} has changed" for stale in changed_sources(context, below=DECISIONS)]
    except InputError:
        causes = ["its sources_mtime cannot be read"]
    for cause in causes:
        message = f"inherited as it stands, though {cause}. Run /plan-context {slug} to refresh it."
        context.project.warn(context.path, 1, message)


def _take_conventions(
    project: PlanningProject, into: Inheritance, folder: WorkFolder, context: Artifact | None, tag: str
) -> None:
    built = built_conventions(project, folder.built_plan)
    listed = context_conventions(context) if context else []
    for convention in max(built, listed, key=len):
        into.conventions.setdefault(_gist(convention.text), f"{convention.text} {tag}")
    if project.read(folder.built_plan):
        into.convention_hashes[folder.built_plan] = conventions_hash(built)
    if passed_over := [convention for convention in built if _gist(convention.text) not in into.conventions]:
        project.warn(
            folder.built_plan,
            passed_over[0].line,
            f"{len(passed_over)} convention(s) here are not inherited, because the context's longer list "
            "takes the place of this one. Repeat the inherited conventions in this section.",
        )


def _gist(convention: str) -> str:
    # Punctuation stays: `*.spec.ts` and `*-spec.ts` are different conventions.
    return convention.casefold().rstrip(". ")


def _details(context: Artifact) -> dict[str, str]:
    section = context.section("Decisions Detail")
    if section is None:
        context.project.warn(
            context.path, 1, "no `## Decisions Detail` section, so no decisions are inherited."
        )
        return {}
    preamble, *entries = split_sections(section.body, level=3, first_line=section.line + 1)
    if not is_placeholder(preamble.body):
        message = "stray text before the first `### slug/TD-NN` is not inherited."
        context.project.warn(context.path, section.line, message, "cosmetic" if entries else "warning")
    details: dict[str, str] = {}
    ref = ""
    for entry in entries:
        text = f"### {entry.title}\n{entry.body}".rstrip()
        if named := _DECISION_REF.search(entry.title):
            ref = named[0]
        # A heading that names no decision is part of the one before it.
        ref = ref or f"{context.path}:{entry.line}"
        details[ref] = f"{details[ref]}\n\n{text}" if ref in details else text
    return details


def _take_deferred(context: Artifact, into: Inheritance, folder: WorkFolder) -> None:
    blocks = context.blocks(NON_UI)
    for block in blocks:
        if block.kind == "bullet":
            context.project.warn(context.path, block.line, "not inherited. Write it as a row of the table.")
    for row in read_rows(blocks):
        capability, status = row.cell("capab", "capac"), fold(row.cell("status"))
        if is_placeholder(capability) and not status:
            continue
        if deferred := deferred_row(row):
            into.deferred.append(DeferredCapability(capability, "deferred", folder.name, deferred.rationale))
            if row.overflows:
                context.project.warn(
                    context.path, row.line, "this row has too many cells. Write a pipe as `\\|`."
                )
        elif not status.startswith("non ui"):
            message = "not inherited: a row needs a Capability, and a Status of `deferred` or `non-ui`."
            context.project.warn(context.path, row.line, message)


def _sunk(line: Line) -> str:
    found = heading(line)
    if not found:
        return line.text
    level, title = found
    return f"{'#' * min(level + _LEVELS_SUNK, _DEEPEST_HEADING)} {title}"


def _take_library_refs(project: PlanningProject, into: Inheritance, folder: WorkFolder, tag: str) -> None:
    source = project.read(folder.file("library-refs.md"))
    if source is None:
        return
    into.sources.append(source)
    lines = [_sunk(line) for line in scan_lines(split_body(source.text).text.strip())]
    (body,) = split_sections("\n".join(lines), level=2)  # closes a fence that was left open
    into.library_refs.append(
        f"### Library references {tag}\n\n**Source:** `{source.path}`\n\n{body.body}".rstrip()
    )
