"""`plan check`: whether contexts still match their sources. It never writes."""

from loccit._errors import InputError
from loccit._plan.context.inherit import earlier_folders, is_mature
from loccit._plan.context.staleness import Freshness, changed_sources, check_context
from loccit._plan.context.target import clean_argument, existing_task, only_slice, several_slices
from loccit._plan.inputs.artifacts import Artifact
from loccit._plan.inputs.decisions_docs import DecisionsDoc, DecisionsLibrary, phase_number
from loccit._plan.inputs.project import PlanningProject, WorkFolder
from loccit._plan.inputs.words import derive_slug


def check(project: PlanningProject, argument: str | None) -> list[Freshness]:
    """The verdict on one context, or on all that exist."""
    library = DecisionsLibrary(project)
    if argument is None:
        folders = [f for f in project.phase_folders() + project.task_folders() if project.exists(f.context)]
    else:
        folders = [_folder_named(library, clean_argument(argument))]
    verdicts = []
    for folder in folders:
        library.report_unclassified(folder.number)
        own = library.owner_of(folder)
        name = name_in_commands(argument, folder, own)
        verdicts.append(check_context(library, folder, name))
        _warn_of_neighbouring_files(project, folder, name)
        if verdicts[-1].ok:
            _warn_of_new_inheritance(library, folder, own, name)
    return verdicts


def name_in_commands(argument: str | None, folder: WorkFolder, own: DecisionsDoc | None) -> str:
    """What to call the context in the commands that messages suggest."""
    if argument and argument.isdigit():
        return argument
    return own.slug if own else folder.slug


def _folder_named(library: DecisionsLibrary, argument: str) -> WorkFolder:
    """Folders count as well as documents: a context whose own document is gone is stale, not unknown."""
    folders = library.project.phase_folders()
    doc, number = library.find(argument), phase_number(argument)
    if number is not None and (doc is None or argument.isdigit()):
        orphans = [] if library.slices(number) else [folder for folder in folders if folder.number == number]
        if len(orphans) > 1:
            raise several_slices(number, [folder.slug for folder in orphans])
        return orphans[0] if orphans else WorkFolder.of_phase(number, only_slice(library, number).slug)
    if doc is not None:
        library.project.report(doc.header_findings)
        if doc.folder:
            return doc.folder
    if task := existing_task(library, argument):
        return task
    for folder in folders:
        if argument in (folder.name, folder.slug):
            return folder
    # Nothing has this name, so the verdict will be that such a task's context is missing.
    if " " in argument and (slug := derive_slug(argument)):
        return WorkFolder.of_task(slug)
    return WorkFolder.of_task(argument.replace("/", "-"))


def _warn_of_neighbouring_files(project: PlanningProject, folder: WorkFolder, name: str) -> None:
    validation = Artifact.at(project, folder.file("validation.md"))
    try:
        causes = list(map(str, changed_sources(validation))) if validation else []
    except InputError:
        causes = ["its sources_mtime cannot be read."]
    if causes:
        project.warn(folder.file("validation.md"), 1, f"{causes[0]} Run /plan-validate {name}.")
    context = Artifact.at(project, folder.context)
    ui = context.section("UI Inventory") if context else None
    if ui and "**Source:**" not in ui.body and project.exists(folder.inventory):
        project.warn(folder.inventory, 1, f"not in the context yet. Run /plan-context {name} to digest it.")


def _warn_of_new_inheritance(
    library: DecisionsLibrary, folder: WorkFolder, own: DecisionsDoc | None, name: str
) -> None:
    """Only recorded sources make a context stale, so one that was written too early would look complete."""
    project = library.project
    context = Artifact.at(project, folder.context)
    recorded = (context and context.header.fields.get("sources_mtime")) or {}
    depends_on = own.depends_on if own else []
    siblings = [doc for doc in map(library.find, depends_on) if doc and doc is not own]
    mature = [
        doc.folder for doc in siblings if doc.phase and doc.phase == folder.number and is_mature(project, doc)
    ]
    for other in [*earlier_folders(project, folder), *filter(None, mature)]:
        if other.context not in recorded and project.exists(other.context):
            project.warn(other.context, 1, f"not inherited by {folder.name} yet. Run /plan-context {name}.")
