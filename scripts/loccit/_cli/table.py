"""`loccit table`."""

import os
from datetime import date
from pathlib import Path
from typing import Any

import click

from loccit._answers.table.corrections import cell_place, correct
from loccit._answers.table.model import columns as wording
from loccit._answers.table.model.records import Column, Table
from loccit._answers.table.model.store import (
    DEFAULT_NAME,
    load_table,
    relative_to,
    run_folder,
    table_file,
    table_lock,
    table_names,
)
from loccit._answers.table.output.exports import WRITERS, check_outputs
from loccit._answers.table.plan import Plan, Request, is_medical
from loccit._answers.table.reading.estimate import estimate
from loccit._answers.table.workflow import TableWorkflow, cost_of, publish, table_without_model
from loccit._cli.days import as_of_option
from loccit._cli.estimates import estimate_option, print_estimate, require_acceptance, yes_option
from loccit._cli.output import finish, json_option, warn
from loccit._cli.workers import WorkerChoice, print_finished, run_workflow, worker_options
from loccit._errors import InputError
from loccit._store.files import CONTEXT
from loccit._work.run import RUN_FILE, Run
from loccit._work.workflow import Finished

_PRESETS = sorted(path.stem for path in wording.PRESETS.glob("*.yaml"))


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--ask", multiple=True, metavar="QUESTION", help="Add a column, or 'ID (TYPE): QUESTION'.")
@click.option(
    "--columns",
    "files",
    multiple=True,
    type=click.Path(path_type=Path, dir_okay=False),
    help="The table's columns: YAML, a sheet, or one question a line.",
)
@click.option("--preset", "presets", multiple=True, type=click.Choice(_PRESETS), help="Ready-made columns.")
@click.option("--drop", multiple=True, metavar="ID", help="Take a column out. Its cells are kept.")
@click.option("--trial", type=click.IntRange(1), metavar="N", help="Fill N varied rows, to try the wording.")
@click.option("--families/--no-families", default=None, help="Give an agreement and its amendments one row.")
@as_of_option
@click.option(
    "--name", default=DEFAULT_NAME, show_default=True, metavar="NAME", help="Which table of the folder."
)
@click.option(
    "--output",
    "outputs",
    multiple=True,
    type=click.Path(path_type=Path),
    help=f"Export it: {', '.join(WRITERS)}.",
)
@click.option("--workbook", is_flag=True, help="Export it as NAME.xlsx, beside the stored table.")
@click.option("--include", multiple=True, metavar="GLOB", help="Read this although it would be skipped.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave this out.")
@click.option(
    "--correct", nargs=3, metavar="FILE ID VALUE", help="Set a cell to VALUE, `absent` or `unclear`."
)
@click.option("--reason", default="", help="Why, for --correct.")
@click.option("--quote", default="", help="The source's words, for --correct.")
@click.option("--uncorrect", nargs=2, metavar="FILE ID", help="Take a correction back.")
@estimate_option
@yes_option
@click.option("--allow-transcript", is_flag=True, help="Use --worker host in a medical folder.")
@worker_options()
@json_option
def table(folder: Path, worker: WorkerChoice, as_json: bool, **options: Any) -> None:
    """Ask every document in FOLDER the same questions: one row each, every cell with its quotes.

    The table is kept in FOLDER/.context/tables, and a later run pays only for new files and columns.
    With no --worker, nothing is spent, and an open cell gets only the passage that a search finds.
    """
    root = root_of(folder)
    request = _request(root, options)
    with_model = worker.name != "extractive"
    is_correction = bool(options["correct"] or options["uncorrect"])
    if is_correction and with_model:
        raise click.UsageError("A correction needs no model. Leave out --worker.")
    if (options["reason"] or options["quote"]) and not options["correct"]:
        raise click.UsageError("--reason and --quote go with --correct.")
    if not with_model and not options["only_estimate"]:
        print_finished(_without_model(root, request, options), as_json)
    elif _is_agreed(root, request, worker, options, as_json):
        run_workflow(_started(root, request, worker, options), worker, as_json)


def _started(root: Path, request: Request, worker: WorkerChoice, options: dict[str, Any]) -> TableWorkflow:
    if not is_medical(root):
        return TableWorkflow.start(root, request)
    from loccit._cli.pack.building import prefer_claude
    from loccit._pack.use.medical_table import MedicalTableWorkflow

    if worker.name == "host":
        prefer_claude(options["allow_transcript"])
    return MedicalTableWorkflow.start(root, request)


def root_of(folder: Path) -> Path:
    root = Path(os.path.realpath(folder.expanduser()))
    if not root.is_dir():
        cause = "not a folder" if root.exists() else "no such folder"
        raise InputError(f"{folder}: {cause}. Name the folder that holds the documents.")
    return root.parent if root.name == CONTEXT else root


def _open_run(root: Path, name: str) -> Run | None:
    folder = run_folder(root, name)
    return Run(folder) if (folder / RUN_FILE).exists() else None


def _request(root: Path, options: dict[str, Any]) -> Request:
    name = options["name"]
    run = _open_run(root, name)
    earlier: Request | Table | None = Request.from_json(run.settings) if run else load_table(root, name)
    include, exclude = list(options["include"]), list(options["exclude"])
    if earlier and not include and not exclude:
        include, exclude = earlier.include, earlier.exclude
    outputs = list(options["outputs"])
    if options["workbook"]:
        outputs.append(table_file(root, name).with_name(f"{name}.xlsx"))
    return Request(
        _columns(root, earlier.columns if earlier else [], options),
        name,
        options["trial"],
        include,
        exclude,
        [relative_to(root, file) for file in options["files"]],
        list(dict.fromkeys(relative_to(root, output) for output in outputs)),
        _as_of(earlier.as_of if earlier else None, options),
    )


def _as_of(earlier: str | None, options: dict[str, Any]) -> str | None:
    """A table keeps its day until a flag changes it, so that exporting it tomorrow costs nothing."""
    if options["families"] is False:
        if options["as_of"]:
            raise click.UsageError("--as-of is the day for --families. Leave out --no-families.")
        return None
    day: str | None = options["as_of"]
    return day or (date.today().isoformat() if options["families"] else earlier)


def _columns(root: Path, earlier: list[Column], options: dict[str, Any]) -> list[Column]:
    """A file or a preset says what the columns are. A question alone adds one."""
    entries = [entry for name in options["presets"] for entry in wording.preset_entries(name)]
    entries += [entry for file in options["files"] for entry in wording.file_entries(file)]
    if ignored := wording.ignored_headings(entries):
        warn(f"Ignored: {', '.join(ignored)}. A column has an id, question, type, choices and notes.")
    kept = [] if entries else earlier
    columns = wording.columns_from([*entries, *map(wording.question_entry, options["ask"])], kept)
    ids = [column.id for column in columns]
    if unknown := [
        name for name in options["drop"] if name not in ids and name not in (c.id for c in earlier)
    ]:
        warn(f"There is no column {', '.join(unknown)} to drop. The columns are: {', '.join(ids) or 'none'}.")
    columns = [column for column in columns if column.id not in options["drop"]]
    if not columns:
        names = table_names(root)
        others = f" Or choose a table with --name: {', '.join(names)}." if names else ""
        raise InputError(
            f"The table has no columns. Give --ask QUESTION, --columns FILE or --preset NAME.{others}"
        )
    keys = {column.key for column in columns}
    if gone := [column.id for column in earlier if column.id not in ids and column.key not in keys]:
        warn(f"No longer in the table, with their cells kept: {', '.join(gone)}.")
    return columns


def checked_plan(root: Path, request: Request) -> Plan:
    if is_medical(root):
        from loccit._pack.use.medical_table import medical_plan

        plan = medical_plan(root, request)
    else:
        plan = Plan(root, request)
    check_outputs(root, request.outputs, plan.own_files)
    return plan


def _without_model(root: Path, request: Request, options: dict[str, Any]) -> Finished:
    with table_lock(root, request.name):
        plan = checked_plan(root, request)
        if not request.trial and not _gives_columns(options):
            plan.keep_to_the_trial()
        filled = table_without_model(plan)
        if options["uncorrect"]:
            row, column = cell_place(filled, *options["uncorrect"])
            row.cells[column.id] = row.cells[column.id].reading
        if options["correct"]:
            path, column_id, value = options["correct"]
            row, column = cell_place(filled, path, column_id)
            correct(plan.shelf, row, column, value, options["reason"], options["quote"])
        return publish(plan, filled, cost_of(None))


def _gives_columns(options: dict[str, Any]) -> bool:
    return bool(options["ask"] or options["files"] or options["presets"])


def _is_agreed(
    root: Path, request: Request, worker: WorkerChoice, options: dict[str, Any], as_json: bool
) -> bool:
    plan = checked_plan(root, request)
    table, open_rows = plan.draft()
    cost = estimate(open_rows, _open_run(root, request.name), table.unstudied)
    if options["only_estimate"]:
        result = {"estimate": cost and cost._asdict(), "columns": [c.to_json() for c in request.columns]}
        if cost:
            print_estimate(result, str(cost), worker, as_json)
        else:
            finish(as_json, result, "No cell is left to fill.")
        return False
    if cost:
        require_acceptance(str(cost), worker, as_json, yes=options["yes"])
    return True
