"""`loccit ask`, `link` and `serve`."""

from pathlib import Path
from typing import Any

import click

from loccit._cli.days import as_of_option
from loccit._cli.output import json_option
from loccit._cli.workers import WorkerChoice, print_finished, run_workflow, worker_options
from loccit._pack.model.layout import context_of, require_writable, source_folder
from loccit._pack.stored.open import find_pack, open_pack
from loccit._work.workflow import Finished

_FOLDER = click.Path(path_type=Path)
partial_option = click.option(
    "--partial-ok", is_flag=True, help="Use a partial pack, with a warning, its gaps and LOW confidence."
)


@click.command()
@click.argument("folder", type=_FOLDER)
@click.argument("question")
@partial_option
@click.option("--reset-context", is_flag=True, help="Empty the history of questions first.")
@click.option("--no-context", is_flag=True, help="Use the history without adding to it.")
@click.option(
    "--from",
    "origin",
    type=click.Choice(["notes", "sources"]),
    help="Start from the pack's notes, or leave them aside.  [default: notes, if there is a pack]",
)
@as_of_option
@click.option("--yes", is_flag=True, help="Accept the estimate, if the question needs every file read.")
@worker_options()
@json_option
def ask(folder: Path, question: str, worker: WorkerChoice, as_json: bool, **options: Any) -> None:
    """Answer QUESTION (- for standard input) about FOLDER, with checked citations. It needs no pack.

    With no --worker, print the best cited passages in place of an answer.
    """
    from loccit._cli.inputs import read_input
    from loccit._pack.use.asking import workflow
    from loccit._pack.use.asking.records import Question

    if options["origin"] == "notes":
        open_pack(folder)
    asked = Question(
        read_input("-") if question == "-" else question,
        [],
        options["partial_ok"],
        remember=not options["no_context"],
        from_sources=options["origin"] == "sources",
        as_of=options["as_of"],
        accepts_estimate=options["yes"],
        masked_only=worker.name == "host",
    )
    with_model = worker.name != "extractive"
    outcome = workflow.ask(folder, asked, reset_context=options["reset_context"], with_model=with_model)
    if isinstance(outcome, Finished):
        print_finished(outcome, as_json)
    else:
        run_workflow(outcome, worker, as_json)


@click.command()
@click.argument("a", type=_FOLDER)
@click.argument("b", type=_FOLDER)
@partial_option
@json_option
def link(a: Path, b: Path, partial_ok: bool, as_json: bool) -> None:
    """Write what the packs of the folders A and B share, and where they differ, to LINKS.md in both.

    Links to other packs are kept, and no note is changed.
    """
    from loccit._pack.use.linking.link import link_packs

    print_finished(link_packs(open_pack(a), open_pack(b), partial_ok=partial_ok), as_json)


@click.command()
@click.argument("folder", type=_FOLDER)
@partial_option
@json_option
def serve(folder: Path, partial_ok: bool, as_json: bool) -> None:
    """Write an MCP server for FOLDER's pack and tables, and say how to register it."""
    from loccit._pack.use.serving.serve import write_server, write_table_server
    from loccit._pack.use.serving.served_tables import table_files

    root = source_folder(folder)
    if table_files(context_of(root)) and not find_pack(root):
        print_finished(write_table_server(root), as_json)
        return
    pack = open_pack(folder)
    require_writable(pack.root)
    print_finished(write_server(pack, partial_ok=partial_ok), as_json)
