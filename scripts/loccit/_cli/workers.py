"""The worker options that several commands share, and running a workflow with them."""

import functools
import re
import shlex
from collections.abc import Callable
from typing import Any, get_args

import click

from loccit._cli.output import finish, warn
from loccit._cli.progress import stderr_progress
from loccit._store.files import Json
from loccit._work.host.tickets import begin_hosting, next_round, short_name, ticket, ticket_lines
from loccit._work.order import Order
from loccit._work.run import RunEndedError
from loccit._work.workers.billing import who_pays
from loccit._work.workers.choice import DEFAULT_MAX_WAIT, MOST_JOBS, WorkerChoice, WorkerName
from loccit._work.workers.drive import drive, prepare
from loccit._work.workflow import Finished, Workflow

__all__ = [
    "WorkerChoice",
    "print_finished",
    "print_ready",
    "run_workflow",
    "say_who_pays",
    "worker_options",
]

_Callback = Callable[..., Any]
_A_DAY = 86_400
# What Claude Code accepts for a subagent.
_HOST_MODELS = ("haiku", "sonnet", "opus", "fable")
_USUAL_JOBS = {"host": MOST_JOBS, "local": 1}
_HTTP_URL = re.compile(r"https?://(?:[^/@\s]+@)?(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::[0-9]{1,5})?(?:/[^\s?#]*)?")


def worker_options(default: WorkerName = "extractive") -> Callable[[_Callback], _Callback]:
    """Add the worker options to a command, which receives them as one argument, `worker`."""
    options = [
        click.option(
            "--worker",
            type=click.Choice(get_args(WorkerName)),
            help="Who answers the orders: subagents of this conversation, `claude -p`, Anthropic's API now "
            f"or in batches, a server or a command of your own, or no model.  [default: {default}]",
        ),
        click.option(
            "--worker-command",
            metavar="COMMAND",
            help="A shell command that reads an order on stdin and prints the reply.",
        ),
        click.option(
            "--base-url", metavar="URL", help="For local: the address of an OpenAI-compatible server."
        ),
        click.option(
            "--context-tokens",
            type=click.IntRange(1),
            metavar="N",
            help="For local: the size of the model's context.  [default: what the server reports]",
        ),
        click.option(
            "--jobs",
            type=click.IntRange(1, MOST_JOBS),
            metavar="N",
            help=f"Orders answered at once.  [default: {WorkerChoice.jobs}; host {MOST_JOBS}; local 1]",
        ),
        click.option("--model", metavar="NAME", help="The model that the worker uses."),
        click.option(
            "--timeout",
            type=click.FloatRange(0, _A_DAY, min_open=True),
            metavar="SECONDS",
            help="Time for one reply.  [default: 120, plus 1 for every 100 characters of the order]",
        ),
        click.option(
            "--max-wait",
            type=click.FloatRange(0, _A_DAY),
            default=DEFAULT_MAX_WAIT,
            metavar="SECONDS",
            help=f"How long to wait out a rate limit.  [default: {DEFAULT_MAX_WAIT:g}]",
        ),
        click.option(
            "--max-tokens",
            type=click.IntRange(1),
            metavar="N",
            help="Stop, resumably, before the run reads and writes more than about N tokens.",
        ),
    ]

    def decorate(callback: _Callback) -> _Callback:
        @functools.wraps(callback)
        def with_worker(*arguments: Any, **given: Any) -> Any:
            worker = _take_choice(given, default)
            prepare(worker)
            return callback(*arguments, worker=worker, **given)

        decorated: _Callback = with_worker
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def _take_choice(given: dict[str, Any], default: WorkerName) -> WorkerChoice:
    """The choice that the worker options make. They are removed from `given`."""
    command = (given.pop("worker_command") or "").strip() or None
    name = given.pop("worker") or ("command" if command else default)
    if (name == "command") != bool(command):
        raise click.UsageError("--worker command and --worker-command COMMAND go together.")
    if (name == "local") != bool(given["base_url"]):
        raise click.UsageError("--worker local and --base-url URL go together.")
    if name == "local" and not _HTTP_URL.fullmatch(given["base_url"]):
        raise click.UsageError("--base-url takes a whole address, such as http://localhost:11434/v1.")
    if name != "local" and given["context_tokens"]:
        raise click.UsageError("--context-tokens goes with --worker local.")
    if name == "host" and given["model"] not in (None, *_HOST_MODELS):
        raise click.UsageError(f"With --worker host, --model is one of {', '.join(_HOST_MODELS)}.")
    jobs = given.pop("jobs") or _USUAL_JOBS.get(name, WorkerChoice.jobs)
    rest = ("model", "timeout", "max_tokens", "max_wait", "base_url", "context_tokens")
    return WorkerChoice(name, command, jobs, **{key: given.pop(key) for key in rest})


def say_who_pays(worker: WorkerChoice) -> None:
    """Once for each command. Call it with an estimate, before the user is asked to agree."""
    said = click.get_current_context().meta
    if "who pays" not in said and (line := who_pays(worker)):
        said["who pays"] = line
        warn(line)


def run_workflow(workflow: Workflow, worker: WorkerChoice, as_json: bool) -> Finished | None:
    """Drive a run and print its result. For `host`, print the ready orders instead and return None."""
    try:
        if worker.name == "host":
            workflow.run.require_open()
            begin_hosting(workflow.run, worker)
            state = workflow.advance()
        else:
            say_who_pays(worker)
            state = drive(workflow, worker, stderr_progress())
    except RunEndedError:
        if not (published := workflow.published_by_another()):
            raise
        state = published
    if isinstance(state, Finished):
        print_finished(state, as_json)
        return state
    print_ready(workflow, state, as_json)
    return None


def print_finished(finished: Finished, as_json: bool, extra: Json | None = None) -> None:
    for notice in finished.notices:
        warn(notice)
    summary = {**extra, **finished.summary} if extra else finished.summary
    finish(as_json, summary, finished.report, finished.exit_code)


def print_ready(workflow: Workflow, ready: list[Order], as_json: bool) -> None:
    place, allowed = short_name(workflow.run), next_round(workflow, ready)
    listed = [{"id": o.id, "stage": o.stage, "ticket": ticket(o, place)} for o in allowed.orders]
    lines = [*ticket_lines(workflow.run, allowed, len(ready)), f"Then: order next {shlex.quote(str(place))}"]
    finish(as_json, {"run": str(workflow.run.folder.absolute()), "orders": listed}, lines)
