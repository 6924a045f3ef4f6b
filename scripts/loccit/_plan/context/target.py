"""From the command's argument to a phase slice or a task, with its scope prose."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from loccit._errors import InputError
from loccit._plan.inputs.artifacts import Artifact
from loccit._plan.inputs.decisions_docs import DecisionsDoc, DecisionsLibrary, doc_path, phase_number
from loccit._plan.inputs.phases import Phase, Plan, read_plan, undefined_phase
from loccit._plan.inputs.project import PLAN, WorkFolder
from loccit._plan.inputs.words import LONGEST_SLUG, derive_slug, fold
from loccit._plan.stops import AbortError, Option, Question, UnansweredError, by_hand

_SLUG = re.compile(r"[a-z0-9-]+")
_QUOTED = re.compile(r'"([^"]*)"|\'([^\']*)\'|“([^”]*)”')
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
    folder: WorkFolder
    argument: str  # names this target in the commands that messages suggest
    scope: str
    doc: DecisionsDoc | None
    plan: Plan | None = None
    phase: Phase | None = None


def clean_argument(argument: str) -> str:
    """Without the quotes that a slash command passes on."""
    argument = argument.strip()
    if quoted := _QUOTED.fullmatch(argument):
        argument = quoted[quoted.lastindex or 0].strip()
    if not argument:
        raise InputError('Name a phase number, a slug, or a task in "quotes".')
    return argument


def resolve(library: DecisionsLibrary, argument: str, answers: Answers) -> Target:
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
    folder = doc.folder if doc else existing_task(library, argument)
    if folder:
        is_another_slug = answers.slug not in (None, folder.slug)
        _refuse_flags(f"task {folder.slug} already has its slug", slug=is_another_slug)
        return _task(library, folder.slug, answers.scope)
    return _new_task(library, argument, answers)


def _doc_named(library: DecisionsLibrary, name: str) -> DecisionsDoc | None:
    by_folder = (doc for doc in library.docs() if doc.folder and doc.folder.name == name)
    return library.find(name) or next(by_folder, None)


def existing_task(library: DecisionsLibrary, name: str) -> WorkFolder | None:
    folders = library.project.task_folders()
    by_slug = [folder for folder in folders if folder.slug == name]
    by_name = [folder for folder in folders if folder.name == name]
    return next(iter(by_slug + by_name), None)


def only_slice(library: DecisionsLibrary, number: int) -> DecisionsDoc:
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


def _phase(library: DecisionsLibrary, doc: DecisionsDoc, argument: str, answers: Answers) -> Target:
    assert doc.phase is not None
    project, folder = library.project, WorkFolder.of_phase(doc.phase, doc.slug)
    _refuse_flags(
        "a phase takes its name and scope from its documents", slug=answers.slug, scope=answers.scope
    )
    library.report_unclassified(doc.phase)
    sharing = [other for other in library.slices(doc.phase) if other.owns(folder)]
    if len(sharing) > 1:
        raise AbortError(
            f"Two decisions docs would share the folder {folder.name}. Rename {sharing[1].path}."
        )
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


def _known_scopes(library: DecisionsLibrary, slug: str) -> list[str]:
    """What the task's own document and its existing context say it is about."""
    doc = library.find(slug)
    context = Artifact.at(library.project, WorkFolder.of_task(slug).context)
    return [scope for scope in (doc and doc.description, context and context.task_scope) if scope]


def _task(library: DecisionsLibrary, slug: str, prose: str | None) -> Target:
    scope = (prose or "").strip() or next(iter(_known_scopes(library, slug)), "")
    if not scope:
        raise AbortError(
            f'Task {slug} has no scope. Describe it in prose: /plan-context "what the task should do". '
            f'To keep this slug, run /plan-context {slug} --scope "what the task should do".'
        )
    return Target(WorkFolder.of_task(slug), slug, scope, library.find(slug))


def _is_usable_slug(slug: str) -> bool:
    # Without a letter it could be taken for a phase number.
    has_letter = any(character.isalpha() for character in slug)
    return bool(_SLUG.fullmatch(slug)) and has_letter and len(slug) <= _LONGEST_GIVEN_SLUG


def _new_task(library: DecisionsLibrary, argument: str, answers: Answers) -> Target:
    is_slug = bool(_SLUG.fullmatch(argument))
    _refuse_flags("the argument is already the task's prose", scope=answers.scope and not is_slug)
    prose = answers.scope if is_slug else argument
    slug = answers.slug or (argument if is_slug else derive_slug(argument))
    if not _is_usable_slug(slug):
        if answers.slug or is_slug:
            raise InputError(
                f"{slug[:LONGEST_SLUG]!r} is not a slug. Use lowercase letters, digits and hyphens, "
                f"with at least one letter and at most {_LONGEST_GIVEN_SLUG} characters."
            )
        raise UnansweredError(Question("slug", "No slug can be derived from this prose.", [_ANOTHER_SLUG]))
    doc, folder = library.find(slug), WorkFolder.of_task(slug)
    if doc is not None:
        library.project.report(doc.header_findings)
    if doc is not None or library.project.exists(folder.file("")):
        _ask_if_taken(library, slug, prose, answers)
        return _task(library, doc.slug if doc else slug, prose)
    target = _task(library, slug, prose)
    if not (answers.yes or answers.slug):
        options = [Option(f"Use {slug}", f"--slug {slug}"), _ANOTHER_SLUG]
        raise UnansweredError(Question("slug", f"Create the new task {folder.file('')}?", options, slug=slug))
    return target


def _ask_if_taken(library: DecisionsLibrary, slug: str, prose: str | None, answers: Answers) -> None:
    """A slug that is in use may serve again for the same task, or with --reuse. A phase's never does."""
    doc = library.find(slug)
    can_reuse = doc is None or doc.phase is None
    is_same_task = fold(prose or "") in map(fold, _known_scopes(library, slug))
    if can_reuse and (answers.reuse or is_same_task):
        return
    options = [_ANOTHER_SLUG]
    if can_reuse:
        options.insert(0, Option(f"Reuse {slug} for this task", "--reuse"))
    owner = doc.path if doc else WorkFolder.of_task(slug).file("")
    text = f"The slug {slug} already belongs to {owner}."
    raise UnansweredError(Question("collision", text, options, slug=slug))
