"""From the command's argument to a phase slice or a task, with its scope prose."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from loccit._errors import InputError
from loccit._plan.inputs.docs import DecisionsDoc, Library, doc_path, phase_number
from loccit._plan.inputs.findings import AbortError, Option, Question, UnansweredError, by_hand
from loccit._plan.inputs.phases import Phase, Plan, read_plan, undefined_phase
from loccit._plan.inputs.project import PLAN, Folder
from loccit._plan.inputs.stored import Artifact
from loccit._plan.inputs.words import LONGEST_SLUG, derive_slug, fold

_SLUG = re.compile(r"[a-z0-9-]+")
_LONGEST_GIVEN_SLUG = 120
_ANOTHER_SLUG = Option("Use another slug", "--slug SLUG")


@dataclass(frozen=True)
class Answers:
    """The user's answers, where they have given any."""

    yes: bool = False
    slug: str | None = None
    reuse: bool = False
    scope: str | None = None
    ui: str | None = None
    correlate: str | None = None


class Target(NamedTuple):
    folder: Folder
    argument: str  # names this target in the commands that messages suggest
    scope: str
    doc: DecisionsDoc | None
    plan: Plan | None = None
    phase: Phase | None = None


def clean_argument(argument: str) -> str:
    """Without the quotes that a slash command passes on."""
    argument = argument.strip()
    if quoted := re.fullmatch(r'"([^"]*)"|\'([^\']*)\'|“([^”]*)”', argument):
        argument = quoted[quoted.lastindex or 0].strip()
    if not argument:
        raise InputError('Name a phase number, a slug, or a task in "quotes".')
    return argument


def resolve(library: Library, argument: str, answers: Answers) -> Target:
    argument = clean_argument(argument)
    number = phase_number(argument)
    doc = _doc_named(library, argument)
    if number is not None and (doc is None or argument.isdigit()):
        doc = only_slice(library, number)
        return _phase(library, doc, argument if argument.isdigit() else f"{number:02}", answers)
    if doc is not None:
        library.project.report(doc.header_findings)
        if doc.phase is not None:
            return _phase(library, doc, doc.slug, answers)
    library.report_unclassified(None)
    if folder := doc.folder if doc else existing_task(library, argument):
        _refuse_flags(
            f"task {folder.slug} already has its slug", slug=answers.slug not in (None, folder.slug)
        )
        return _task(library, folder.slug, answers.scope)
    return _new_task(library, argument, answers)


def _doc_named(library: Library, name: str) -> DecisionsDoc | None:
    by_folder = (doc for doc in library.docs() if doc.folder and doc.folder.name == name)
    return library.find(name) or next(by_folder, None)


def existing_task(library: Library, name: str) -> Folder | None:
    folders = library.project.task_folders()
    return next((f for f in folders if f.slug == name), None) or next(
        (f for f in folders if f.name == name), None
    )


def only_slice(library: Library, number: int) -> DecisionsDoc:
    library.report_unclassified(number)
    slices = library.slices(number)
    if len(slices) > 1:
        raise several_slices(number, [doc.slug for doc in slices])
    if slices:
        return slices[0]
    lines = [
        f"No phase-scope decisions doc for phase {number:02}. Run /research phase {number:02} first.",
        by_hand(f"{doc_path('{slug}')} (scope_type: phase, related_phases: [{number}])", "decisions"),
    ]
    if not library.project.exists(PLAN):
        lines.append(f"{PLAN} is missing from {library.project.root} too; see `loccit plan template plan`.")
    elif number not in read_plan(library.project).phases:
        lines.insert(0, str(undefined_phase(number)))
    raise AbortError("\n".join(lines))


def several_slices(number: int, slugs: list[str]) -> AbortError:
    return AbortError(
        f"Phase {number:02} has multiple slices: {', '.join(slugs)}. Pass an explicit slice slug."
    )


def _refuse_flags(reason: str, **given: object) -> None:
    if flags := [f"--{name}" for name, value in given.items() if value]:
        raise InputError(f"{' and '.join(flags)} cannot be used here: {reason}. Run again without.")


def _phase(library: Library, doc: DecisionsDoc, argument: str, answers: Answers) -> Target:
    assert doc.phase is not None
    project, folder = library.project, Folder.of_phase(doc.phase, doc.slug)
    _refuse_flags(
        "a phase takes its name and scope from its documents", slug=answers.slug, scope=answers.scope
    )
    library.report_unclassified(doc.phase)
    if twins := [
        other.path for other in library.slices(doc.phase) if other.folder and other.folder.name == folder.name
    ][1:]:
        raise AbortError(f"Two decisions docs would share the folder {folder.name}. Rename {twins[0]}.")
    plan = read_plan(project)
    phase = plan.phases.get(doc.phase)
    if phase is None:
        raise undefined_phase(doc.phase)
    project.report(phase.findings)
    for capability in unknown_capabilities(doc, phase):
        project.warn(doc.path, doc.header.line("covers_capabilities"), capability)
    return Target(folder, argument, "; ".join(doc.covers or phase.bullets), doc, plan, phase)


def unknown_capabilities(doc: DecisionsDoc, phase: Phase) -> list[str]:
    bullets = set(map(fold, phase.bullets))
    return [
        f"{capability!r} is no bullet of phase {phase.number:02} in {PLAN}. Copy the bullet whole, in quotes."
        for capability in doc.covers
        if fold(capability) not in bullets
    ]


def _known_scopes(library: Library, slug: str) -> list[str]:
    """What the task's own document and its existing context say it is about."""
    doc = library.find(slug)
    context = Artifact.at(library.project, Folder.of_task(slug).context)
    return [scope for scope in (doc and doc.description, context and context.task_scope) if scope]


def _task(library: Library, slug: str, prose: str | None) -> Target:
    scope = (prose or "").strip() or next(iter(_known_scopes(library, slug)), "")
    if not scope:
        raise AbortError(
            f'Task {slug} has no scope. Describe it in prose: /plan-context "what the task should do". '
            f'To keep this slug, run /plan-context {slug} --scope "what the task should do".'
        )
    return Target(Folder.of_task(slug), slug, scope, library.find(slug))


def _new_task(library: Library, argument: str, answers: Answers) -> Target:
    is_slug = bool(_SLUG.fullmatch(argument))
    _refuse_flags("the argument is already the task's prose", scope=answers.scope and not is_slug)
    prose = answers.scope if is_slug else argument
    slug = answers.slug or (argument if is_slug else derive_slug(argument))
    if not _SLUG.fullmatch(slug) or not re.search("[a-z]", slug) or len(slug) > _LONGEST_GIVEN_SLUG:
        if answers.slug or is_slug:
            raise InputError(
                f"{slug[:LONGEST_SLUG]!r} is not a slug. Use lowercase letters, digits and hyphens, "
                f"with at least one letter and at most {_LONGEST_GIVEN_SLUG} characters."
            )
        raise UnansweredError(
            Question("slug", "No slug can be derived from this prose.", [_ANOTHER_SLUG], {})
        )
    doc, folder = library.find(slug), Folder.of_task(slug)
    if doc is not None:
        library.project.report(doc.header_findings)
    if doc is not None or library.project.exists(folder.file("")):
        can_reuse = doc is None or doc.phase is None
        is_same_task = fold(prose or "") in map(fold, _known_scopes(library, slug))
        if not (can_reuse and (answers.reuse or is_same_task)):
            owner = doc.path if doc else folder.file("")
            options = [Option(f"Reuse {slug} for this task", "--reuse")] if can_reuse else []
            text = f"The slug {slug} already belongs to {owner}."
            raise UnansweredError(Question("collision", text, [*options, _ANOTHER_SLUG], {"slug": slug}))
        return _task(library, doc.slug if doc else slug, prose)
    target = _task(library, slug, prose)
    if not (answers.yes or answers.slug):
        options = [Option(f"Use {slug}", f"--slug {slug}"), _ANOTHER_SLUG]
        raise UnansweredError(
            Question("slug", f"Create the new task {folder.file('')}?", options, {"slug": slug})
        )
    return target
