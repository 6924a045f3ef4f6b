"""`loccit code …`."""

import sys
from pathlib import Path

import click

from loccit._cli.output import finish, json_option, warn
from loccit._cli.workers import WorkerChoice, run_workflow, worker_options
from loccit._code_read.records.standing import project_status
from loccit._code_read.repo.project import Project
from loccit._code_read.repo.repository import Repository, RepositoryAddress
from loccit._code_read.repo.survey import Survey, opened
from loccit._code_read.run import report
from loccit._code_read.run.start import DEFAULT_ORDER_SIZE, ReadRequest, is_unfinished, latest_run, start_run
from loccit._code_read.run.workflow import CodeReadWorkflow
from loccit._code_read.stages.context import settings_of
from loccit._errors import InputError, RefusalError
from loccit._sources.text import read_text

_LONGEST_GUIDANCE = 60_000
_FOLDER = click.Path(path_type=Path)
_output_argument = click.argument("output", metavar="OUTPUT_DIR", type=_FOLDER)
_project_option = click.option(
    "--project",
    "name",
    metavar="NAME",
    help="The first part of each skill's name.  [default: the repository's]",
)


@click.group()
def code() -> None:
    """Turn a git repository into skills that pass a closed-book exam.

    SOURCE is a repository's folder or URL. Only committed files are read, and no checkout is touched.
    """


@code.command()
@click.argument("source")
@click.argument("output", metavar="[OUTPUT_DIR]", type=_FOLDER, required=False)
@click.option(
    "--ref", metavar="REF", help="The tag, branch or commit to scan.  [default: the recommended one]"
)
@_project_option
@json_option
def scan(source: str, output: Path | None, ref: str | None, name: str | None, as_json: bool) -> None:
    """List SOURCE's tags, branches, modules and dependencies.

    A URL is cloned into OUTPUT_DIR, or without one into a temporary folder.
    """
    origin = RepositoryAddress.parse(source)
    project = Project.for_source(origin, output, name) if output else None
    with opened(origin, project, warn) as repository:
        ref = repository.recommended_ref if ref is None else ref
        found = Survey(origin, repository, project.ledger if project else None, ref).as_json()
    refs = report.refs_report(found["tags"], found["branches"], found["recommended_ref"])
    finish(as_json, found, [*refs, *report.modules_report(found)])


@code.command()
@click.argument("source")
@_output_argument
@click.option(
    "--ref", metavar="REF", help="A tag, branch or commit.  [default: the last run's, or recommended]"
)
@click.option(
    "--modules",
    metavar="all|NAME,…",
    multiple=True,
    help="Modules by name, or folders by path.  [default: the last run's]",
)
@_project_option
@click.option("--redo", is_flag=True, help="Start a new cycle for these modules even if nothing has changed.")
@click.option("--allow-unverified", is_flag=True, help="Write the index whatever the modules' statuses are.")
@click.option("--control/--no-control", default=None, help="Also sit the final exam without the skill.")
@click.option(
    "--guidance",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Advice on writing skills, which the author follows in place of the built-in layout.",
)
@click.option(
    "--order-size",
    type=click.IntRange(4_000, 2_000_000),
    metavar="CHARACTERS",
    help=f"Source in one order; a larger module is read in parts.  [default: {DEFAULT_ORDER_SIZE}]",
)
@worker_options(default="claude")
@json_option
def read(
    source: str,
    output: Path,
    ref: str | None,
    modules: tuple[str, ...],
    name: str | None,
    redo: bool,
    allow_unverified: bool,
    control: bool | None,
    guidance: Path | None,
    order_size: int | None,
    worker: WorkerChoice,
    as_json: bool,
) -> None:
    """Write a skill for each module of SOURCE into OUTPUT_DIR, and examine it.

    Run it again to resume, or at a newer commit to redo only the modules that have changed.
    """
    if worker.name == "extractive":
        raise InputError("Writing and examining a skill needs a model. Use --worker claude, host or command.")
    advice = read_text(guidance) if guidance else None
    if advice and len(advice) > _LONGEST_GUIDANCE:
        raise InputError(f"{guidance} has over {_LONGEST_GUIDANCE:,} characters. Give a shorter file.")
    origin = RepositoryAddress.parse(source)
    project = Project.for_source(origin, output, name)
    survey = _survey(project, origin, project.open(origin, warn), ref)
    wanted = _module_names(modules or _default_modules(project, survey))
    request = ReadRequest(wanted, redo, allow_unverified, control, advice, order_size)
    run_workflow(CodeReadWorkflow(start_run(project, survey, request, warn), warn), worker, as_json)


def _survey(project: Project, origin: RepositoryAddress, repository: Repository, ref: str | None) -> Survey:
    if ref is None and (run := latest_run(project)):
        ref, commit = settings_of(run)["ref"], settings_of(run)["commit"]
        # An unfinished run goes on at its own commit, wherever its branch has moved to since.
        stays = is_unfinished(project, run) and repository.has_commit(commit)
        return Survey(origin, repository, project.ledger, ref, commit if stays else None)
    if ref is None:
        ref = repository.recommended_ref
        warn("\n".join(report.refs_report(repository.tags, repository.branches, ref)))
        if sys.stdin.isatty():
            ref = click.prompt("Ref to read", default=ref, err=True)
    return Survey(origin, repository, project.ledger, str(ref))


def _default_modules(project: Project, survey: Survey) -> tuple[str, ...]:
    if run := latest_run(project):
        present = tuple(
            module.name for module in survey.modules if module.name in settings_of(run)["modules"]
        )
        if settings_of(run)["all_modules"]:
            return ("all",)
        if present:
            return present
    warn("\n".join(report.modules_report(survey.as_json())))
    if not sys.stdin.isatty():
        raise InputError("Each module costs model calls, so choose: --modules all, or --modules NAME,NAME.")
    return (click.prompt("Modules to read (names with commas, or all)", err=True),)


def _module_names(values: tuple[str, ...]) -> list[str]:
    names = [part.strip().replace("\\", "/") for value in values for part in value.split(",") if part.strip()]
    if not names:
        raise InputError("--modules is empty. Give all, or names with commas between them.")
    return [name.removeprefix("./").rstrip("/") or "." for name in names]


@code.command()
@_output_argument
@click.option("--ref", metavar="REF", help="What to compare with.  [default: the tracked branch]")
@click.option("--source", help="The repository, if it has moved.")
@_project_option
@json_option
def status(output: Path, ref: str | None, source: str | None, name: str | None, as_json: bool) -> None:
    """Give each module's status, and say which ones a newer commit has made stale.

    Exits 1 unless every module is verified and current.
    """
    origin = RepositoryAddress.parse(source) if source else None
    found = [project_status(project, origin, ref, warn) for project in Project.all_in(output, name)]
    modules = [module for project in found for module in project["modules"]]
    ok = bool(modules) and all(module["status"] == "verified" and not module["stale"] for module in modules)
    ok = ok and not any(module["status_line_changed"] for module in modules)
    lines = [line for project in found for line in report.status_report(project, str(output))]
    finish(as_json, {"ok": ok, "projects": found}, lines, 0 if ok else 1)


@code.command()
@_output_argument
@click.option("--clone", "fate", type=click.Choice(["delete", "keep"]), required=True, help="What to do.")
@_project_option
@json_option
def cleanup(output: Path, fate: str, name: str | None, as_json: bool) -> None:
    """Delete or keep a clone that Loccit made. A local source, or a folder that was there, always stays."""
    projects = [project for project in Project.all_in(output, name) if project.new_clone]
    if len(projects) > 1:
        raise InputError(f"{output} has several new clones. Give --project {projects[0].name}, for example.")
    if not projects:
        finish(as_json, {"clone": None, "deleted": False}, "There is no new clone here. Nothing was deleted.")
        return
    project, delete = projects[0], fate == "delete"
    with project.lock():
        folder, run = project.new_clone, latest_run(project)
        if delete and run and is_unfinished(project, run):
            raise RefusalError(f"An unfinished run still reads {folder}. Finish it with `code read` first.")
        project.settle_clone(delete=delete)
    finish(as_json, {"clone": str(folder), "deleted": delete}, f"{'Deleted' if delete else 'Kept'} {folder}.")
