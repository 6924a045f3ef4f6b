"""The status of what is kept for a project: planning contexts, a knowledge base, skills and corpora."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from loccit._cli.status.kept import Kept, Verdict, examined, some_of
from loccit._plan.check import name_in_commands
from loccit._plan.context.staleness import check_context
from loccit._plan.inputs.decisions_docs import DecisionsLibrary
from loccit._plan.inputs.project import PlanningProject, WorkFolder
from loccit._program import command_in


def plan_contexts(folder: Path) -> Iterator[Kept]:
    project = PlanningProject(folder.resolve())
    for work in project.phase_folders() + project.task_folders():
        if project.exists(work.context):
            yield examined(
                "planning context", folder / work.context, partial(_context, folder, project, work)
            )


def _context(folder: Path, project: PlanningProject, work: WorkFolder) -> Verdict:
    library = DecisionsLibrary(project)
    name = name_in_commands(None, work, library.owner_of(work))
    freshness = check_context(library, work, name)
    if freshness.ok:
        return Verdict("current", "its sources are unchanged")
    if freshness.status == "partial":
        return Verdict("partial", "it awaits a screen inventory", command_in(folder, "plan", "check", name))
    changed = some_of([entry.source for entry in freshness.stale]) or "it records no sources"
    return Verdict("stale", f"changed: {changed}", command_in(folder, "plan", "context", name))
