"""The questions that come before a build, and carrying it out, for `build` and `watch` alike."""

import shutil
from typing import Any

import click

from loccit._cli.output import warn
from loccit._cli.workers import WorkerChoice, print_finished, run_workflow, say_who_pays
from loccit._errors import InputError, RefusalError
from loccit._pack.build.plan import Plan, Request, checked_anchors, plan_build
from loccit._pack.folder.estimate import estimate
from loccit._pack.model.domains import domain_line
from loccit._pack.model.layout import require_writable
from loccit._pack.model.settings import MAX_ANCHORS
from loccit._pack.privacy.policy import parse_policy, policy_lines, policy_name
from loccit._sources.folder.activity import reported_to
from loccit._work.workflow import Finished

_ANSWERS = click.Choice(["yes", "no", "adjust-scope"], case_sensitive=False)


def agreed_plan(request: Request, *, yes: bool, worker: WorkerChoice) -> Plan | None:
    with_model = worker.name != "extractive"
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
        warn("\n".join(estimate(plan.root, files).lines(worker.name)))
        say_who_pays(worker)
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
            prefer_claude(allow_transcript)
        with reported_to(warn):
            if with_model:
                return run_workflow(PackWorkflow.start(plan), worker, as_json)
            finished = build_without_model(plan)
    print_finished(finished, as_json)
    return finished


def prefer_claude(allow_transcript: bool) -> None:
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
