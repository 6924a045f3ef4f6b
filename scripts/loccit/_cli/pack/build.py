"""`loccit build` and `loccit scan`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from loccit._cli.estimates import yes_option
from loccit._cli.output import finish, json_option, warn
from loccit._cli.pack.building import agreed_plan, carry_out
from loccit._cli.pack.watch import Watch, watch_options
from loccit._cli.workers import WorkerChoice, worker_options
from loccit._errors import InputError
from loccit._pack.build.plan import Request
from loccit._pack.model.domains import FIELDS
from loccit._pack.privacy.policy import parse_policy

folder_argument = click.argument("folder", type=click.Path(path_type=Path))
_domain_option = click.option(
    "--domain", type=click.Choice([*FIELDS, "none"], case_sensitive=False), help="The template for notes."
)


def _scope_options(command: Callable[..., Any]) -> Callable[..., Any]:
    include = click.option(
        "--include", multiple=True, metavar="GLOB", help="Read this although it would be skipped."
    )
    exclude = click.option("--exclude", multiple=True, metavar="GLOB", help="Leave this out.")
    return include(exclude(command))


@click.command()
@folder_argument
@_scope_options
@_domain_option
@click.option("--estimate", "brief", is_flag=True, help="Give counts in place of the lists of files.")
@json_option
def scan(
    folder: Path,
    include: tuple[str, ...],
    exclude: tuple[str, ...],
    domain: str | None,
    brief: bool,
    as_json: bool,
) -> None:
    """List what a build of FOLDER would read and skip, with an estimate. Writes nothing."""
    from loccit._pack.build.scan import scan_folder

    result, lines, warnings = scan_folder(
        Request(folder, list(include), list(exclude), domain=domain), brief=brief
    )
    for warning in warnings:
        warn(warning)
    finish(as_json, result, lines)


@click.command()
@folder_argument
@yes_option
@click.option("--no-anchors", is_flag=True, help="Ask the pack no anchor questions.")
@click.option("--anchors-file", type=click.Path(path_type=Path), help="Anchor questions, one a line.")
@click.option("--anchor", multiple=True, metavar="QUESTION", help="A question that the pack must answer.")
@_domain_option
@_scope_options
@click.option("--reset-scope", is_flag=True, help="Forget the recorded --include and --exclude patterns.")
@click.option(
    "--acknowledge", multiple=True, metavar="PATH", help="Record your review of a symlink or hardlink."
)
@click.option(
    "--redaction",
    metavar="POLICY",
    help="For a medical pack: default, or any of keep-identifiers,keep-excerpts,no-scrub.",
)
@click.option(
    "--allow-transcript",
    is_flag=True,
    help="Build a medical pack with --worker host although `claude` is there.",
)
@click.option("--split", is_flag=True, help="Build a folder of over 200 files as parts under one parent.")
@click.option("--rebuild", is_flag=True, help="Have a model write every note again.")
@click.option("--watch", is_flag=True, help="Afterwards, run a diff whenever the sources change.")
@watch_options
@worker_options()
@json_option
def build(folder: Path, yes: bool, worker: WorkerChoice, as_json: bool, **options: Any) -> None:
    """Build FOLDER's context pack in FOLDER/.context, or bring it up to date.

    With no --worker, code picks the sources' own words: free, private, and always partial.
    """
    watch = Watch.chosen(worker, as_json, options)
    if options["watch"]:
        watch.require_terminal_worker()
    elif watch.interval or watch.serve or watch.partial_ok:
        raise click.UsageError("--interval, --serve and --partial-ok go with --watch.")
    request = Request(
        folder,
        list(options["include"]),
        list(options["exclude"]),
        list(options["acknowledge"]),
        _anchors_given(options),
        options["domain"],
        options["split"],
        options["rebuild"],
        options["reset_scope"],
        None if options["redaction"] is None else parse_policy(options["redaction"]),
    )
    if plan := agreed_plan(request, yes=yes, worker=worker):
        carry_out(plan, worker, as_json, allow_transcript=options["allow_transcript"])
        if options["watch"]:
            watch.until_interrupted(plan.root)
    else:
        finish(as_json, {"cancelled": True}, "Cancelled. Nothing was written.", 1)


def _anchors_given(options: dict[str, Any]) -> list[str] | None:
    anchors = list(options["anchor"])
    if options["anchors_file"]:
        from loccit._sources.text import read_text

        anchors += read_text(options["anchors_file"]).splitlines()
    if options["no_anchors"] and (anchors or options["anchors_file"]):
        raise InputError("--no-anchors contradicts --anchor and --anchors-file. Give one or the other.")
    return anchors if anchors or options["no_anchors"] or options["anchors_file"] else None
