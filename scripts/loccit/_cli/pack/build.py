"""`loccit build` and `loccit scan`, with the questions that come before a build."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from loccit._cli.output import finish, json_option, warn
from loccit._cli.pack.watch import Watch, watch_options
from loccit._cli.workers import WorkerChoice, print_finished, run_workflow, worker_options
from loccit._errors import InputError, RefusalError
from loccit._pack.build.plan import Plan, Request, checked_anchors, plan_build
from loccit._pack.folder.estimate import estimate
from loccit._pack.model.domains import FIELDS, domain_line
from loccit._pack.model.layout import require_writable
from loccit._pack.model.settings import MAX_ANCHORS
from loccit._pack.privacy.policy import parse_policy, policy_lines, policy_name
from loccit._sources.folder.activity import reported_to
from loccit._work.workflow import Finished

_ANSWERS = click.Choice(["yes", "no", "adjust-scope"], case_sensitive=False)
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
@click.option("--yes", is_flag=True, help="Accept the estimate.")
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
@click.option("--split", is_flag=True, help="Build a folder of over 200 files as sub-packs under one parent.")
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
    if plan := agreed_plan(request, yes=yes, with_model=worker.name != "extractive"):
        carry_out(plan, worker, as_json, allow_transcript=options["allow_transcript"])
        if options["watch"]:
            watch.until_interrupted(plan.root)
    else:
        finish(as_json, {"cancelled": True}, "Cancelled. Nothing was written.", 1)


def carry_out(
    plan: Plan, worker: WorkerChoice, as_json: bool, *, allow_transcript: bool = False
) -> Finished | None:
    """Build and print the result; for the `host` worker, print the first tickets instead."""
    with_model = worker.name != "extractive"
    for notice in plan.settle_leftovers():
        warn(notice)
    finished = plan.nothing_to_do(with_model=with_model)
    if not finished:
        from loccit._pack.build.workflow import PackWorkflow, build_without_model

        if plan.settings.medical and worker.name == "host" and not plan.resumes:
            _prefer_claude(allow_transcript)
        with reported_to(warn):
            if with_model:
                return run_workflow(PackWorkflow.start(plan), worker, as_json)
            finished = build_without_model(plan)
    print_finished(finished, as_json)
    return finished


def _prefer_claude(allow_transcript: bool) -> None:
    cause = "With --worker host, this conversation's transcript stores the medical files' text, unredacted."
    if shutil.which("claude") and not allow_transcript:
        raise RefusalError(f"{cause} Use --worker claude, which saves none, or add --allow-transcript.")
    warn(cause)


def _choose_policy(plan: Plan, *, given: bool, yes: bool) -> None:
    warn("\n".join(policy_lines(replaces_a_pack=bool(plan.earlier))))
    while not given and not yes:
        try:
            plan.settings.redaction = parse_policy(_ask("Policy, or Enter for default", default="default"))
            break
        except InputError as error:
            warn(str(error))
    chosen = "" if given or not yes else ", because --yes came without --redaction"
    warn(f"Applying the redaction policy: {policy_name(plan.settings)}{chosen}.")


def _anchors_given(options: dict[str, Any]) -> list[str] | None:
    anchors = list(options["anchor"])
    if options["anchors_file"]:
        from loccit._sources.text import read_text

        anchors += read_text(options["anchors_file"]).splitlines()
    if options["no_anchors"] and (anchors or options["anchors_file"]):
        raise InputError("--no-anchors contradicts --anchor and --anchors-file. Give one or the other.")
    return anchors if anchors or options["no_anchors"] or options["anchors_file"] else None


def agreed_plan(request: Request, *, yes: bool, with_model: bool) -> Plan | None:
    while True:
        plan = plan_build(request, with_model=with_model)
        if plan.is_full and yes and request.anchors is None and not plan.settings.anchors:
            raise InputError(
                "An unattended build cannot ask for anchor questions. "
                "Add --no-anchors, --anchors-file FILE or --anchor QUESTION to --yes."
            )
        paths = plan.paths_to_estimate(with_model=with_model)
        if paths is None:
            return plan
        require_writable(plan.root)
        files = [entry for entry in plan.inventory.files if entry.path in paths]
        warn("\n".join(estimate(plan.root, files).lines(with_model=with_model)))
        warn(domain_line(plan.settings.domain, is_inferred=request.domain is None and not plan.earlier))
        answer = "yes" if yes else _ask("Build?", _ANSWERS)
        if answer == "no":
            return None
        if answer == "yes":
            if plan.needs_policy:
                _choose_policy(plan, given=request.redaction is not None, yes=yes)
            if plan.is_full and request.anchors is None and not yes:
                plan.settings.anchors = _ask_for_anchors() or plan.settings.anchors
            return plan
        request.folder = plan.root / _ask(
            "A narrower folder inside this one, or Enter to keep it", default=""
        )
        while pattern := _ask("A pattern to exclude, or Enter to go on", default=""):
            request.exclude.append(pattern)


def _ask_for_anchors() -> list[str]:
    warn(f"Give up to {MAX_ANCHORS} questions that the pack must be able to answer.")
    anchors: list[str] = []
    while len(anchors) < MAX_ANCHORS and (question := _ask("Question, or Enter to go on", default="")):
        anchors.append(question)
    return checked_anchors(anchors)


def _ask(question: str, kind: Any = None, default: str | None = None) -> str:
    try:
        return str(click.prompt(question, type=kind, default=default, show_default=False, err=True)).strip()
    except click.Abort:
        raise RefusalError(
            "\nNo answer came, so nothing was written. To build unattended, pass --yes with --no-anchors."
        ) from None
