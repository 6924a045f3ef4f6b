"""Showing what a worker would cost, and asking before it is spent."""

import click

from loccit._cli.output import finish, warn
from loccit._cli.workers import WorkerChoice, say_who_pays
from loccit._errors import RefusalError
from loccit._store.files import Json

estimate_option = click.option(
    "--estimate", "only_estimate", is_flag=True, help="Print what a worker would cost, and stop."
)
yes_option = click.option("--yes", is_flag=True, help="Accept the estimate.")


def print_estimate(result: Json, estimate: str, worker: WorkerChoice, as_json: bool) -> None:
    finish(as_json, result, _with_repeats(estimate, worker))


def is_accepted(estimate: str, worker: WorkerChoice, *, yes: bool) -> bool:
    """Show the estimate and who pays, and ask unless `yes`."""
    warn(_with_repeats(estimate, worker))
    say_who_pays(worker)
    try:
        return yes or click.confirm("Go on?", err=True)
    except click.Abort:
        raise RefusalError(
            "\nNo answer came, so nothing was spent. To accept the estimate, pass --yes."
        ) from None


def require_acceptance(estimate: str, worker: WorkerChoice, as_json: bool, *, yes: bool) -> None:
    """Unless the estimate is accepted, the command ends here with status 1."""
    if not is_accepted(estimate, worker, yes=yes):
        finish(as_json, {"cancelled": True}, "Cancelled. Nothing was spent.", 1)


def _with_repeats(estimate: str, worker: WorkerChoice) -> str:
    """An estimate that counts each order once, and what `host` adds, if that worker is or may be meant."""
    if worker.name not in ("host", "extractive"):
        return estimate
    return f"{estimate} Inside a conversation each order is sent twice, which doubles the tokens."
