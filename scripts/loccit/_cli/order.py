"""`loccit order …`."""

import sys
from collections import Counter
from pathlib import Path
from typing import BinaryIO

import click

from loccit._cli.output import finish, json_option, print_json, print_text
from loccit._cli.runs import open_workflow
from loccit._cli.workers import WorkerChoice, print_finished, print_ready, run_workflow, worker_options
from loccit._errors import InputError, LoccitError
from loccit._sources.text import decode_text
from loccit._work.host.dispatch import HeldResult, attempts_made
from loccit._work.host.tickets import find_run, next_round, ticket_lines
from loccit._work.order import STATES
from loccit._work.render import render
from loccit._work.submit import MAX_REPLY_CHARACTERS, Answer, submit
from loccit._work.workflow import Finished

_run_argument = click.argument("run", type=click.Path(path_type=Path))
_id_argument = click.argument("order_id", metavar="ID")


@click.group()
def order() -> None:
    """List, show and answer the orders of a run.

    RUN is a run's folder, or a source folder that has exactly one open run.
    """


@order.command("next")
@_run_argument
@json_option
def next_orders(run: Path, as_json: bool) -> None:
    """Advance RUN, and list the orders that are ready or give the result."""
    if held := HeldResult(run).take():
        print_finished(held, as_json, {"orders": []})
        return
    workflow = open_workflow(run)
    state = workflow.advance()
    if isinstance(state, Finished):
        print_finished(state, as_json, {"orders": []})
    else:
        print_ready(workflow, state, as_json)


@order.command()
@_run_argument
@click.option(
    "--until", type=click.IntRange(0), metavar="N", help="List none once the run has had N replies."
)
def dispatch(run: Path, until: int | None) -> None:
    """Advance RUN for a dispatcher: list tickets, but keep the result for `order next`."""
    workflow, held = open_workflow(run), HeldResult(run)
    held.prepare()
    try:
        state = workflow.advance()
    except LoccitError as error:
        # While the run is open, `order next` meets the same error.
        if workflow.run.ended:
            held.keep(workflow.run, Finished({"error": str(error)}, "", error.exit_code, [str(error)]))
        raise
    if isinstance(state, Finished):
        held.keep(workflow.run, state)
    elif until is None or attempts_made(workflow.run) < until:
        print_text(ticket_lines(workflow.run, next_round(workflow, state), len(state)))
        return
    # Name no command: the result is given once, and a dispatcher that fetched it would lose it.
    print_text("No tickets. Answer `done`.")


@order.command()
@_run_argument
@_id_argument
@json_option
def show(run: Path, order_id: str, as_json: bool) -> None:
    """Print the whole of an order, as a worker receives it."""
    workflow = open_workflow(run, order_id)
    shown = workflow.run.load(order_id)
    text = render(workflow, shown)
    if as_json:
        print_json({"id": shown.id, "stage": shown.stage, "state": shown.state, "text": text})
    else:
        # Piped, it stays exact. On a terminal, a document's escape codes are dropped.
        click.echo(text, nl=False, color=not sys.stdout.isatty())


@order.command("submit")
@_run_argument
@_id_argument
@click.argument("reply", metavar="[FILE]", type=click.File("rb"), default="-")
@click.option("--model", metavar="NAME", help="The model that wrote the reply, for the record.")
@json_option
def submit_reply(run: Path, order_id: str, reply: BinaryIO, model: str | None, as_json: bool) -> None:
    """Submit a reply from FILE or stdin. Its isolation is recorded as prompt_only."""
    workflow = open_workflow(run, order_id)
    data = reply.read(4 * MAX_REPLY_CHARACTERS + 4)
    if not data.strip():
        raise InputError("The reply is empty, so no attempt was used. Give it as FILE or on stdin.")
    verdict = submit(workflow, order_id, Answer(decode_text(data).text, "manual", "prompt_only", model))
    submitted = verdict.order
    left = workflow.stage_of(submitted).attempts - len(submitted.attempts) if submitted.state == "open" else 0
    headline = {
        "accepted": f"Accepted {order_id}.",
        "open": f"Refused {order_id}. Correct the reply and submit it again (attempts left: {left}).",
        "failed": f"Refused {order_id}, and no attempts are left.",
    }[submitted.state]
    result = {"id": order_id, "accepted": submitted.accepted, "state": submitted.state}
    result |= {"attempts_left": left, "messages": verdict.messages}
    finish(as_json, result, [headline, *verdict.messages], 0 if submitted.accepted else 1)


@order.command("run")
@_run_argument
@worker_options(default="claude")
@json_option
def run_orders(run: Path, worker: WorkerChoice, as_json: bool) -> None:
    """Continue RUN to its end with a worker."""
    run_workflow(open_workflow(run), worker, as_json)


@order.command()
@_run_argument
@json_option
def status(run: Path, as_json: bool) -> None:
    """Count RUN's orders, and the characters sent and received. Changes nothing."""
    found = find_run(run.absolute())
    counts: Counter[tuple[str, str]] = Counter((placed.stage, placed.state) for placed in found.orders())
    usage = found.usage()
    stages = {
        stage: {state: counts[stage, state] for state in STATES}
        | {key: usage.get(stage, {}).get(key, 0) for key in ("sent", "received")}
        | {"tokens": usage.get(stage, {}).get("tokens", {})}
        for stage, _ in counts
    }
    lines = [f"{found.workflow} run in {found.folder}, started {found.started_at}"]
    row = "{}: {open} open, {accepted} accepted, {failed} failed; {sent:,} characters sent, {received:,} back"
    lines += [row.format(stage, **numbers) for stage, numbers in stages.items()]
    result = {"run": str(found.folder), "workflow": found.workflow, "started_at": found.started_at}
    finish(as_json, {**result, "stages": stages}, lines)
