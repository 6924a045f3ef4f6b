"""`loccit wilson`."""

import click

from loccit._audit.wilson import wilson as wilson_interval
from loccit._cli.output import finish, json_option


@click.command()
@click.argument("k", type=int)
@click.argument("n", type=int)
@json_option
def wilson(k: int, n: int, as_json: bool) -> None:
    """Give the rate of K successes in N trials with its 95% Wilson interval."""
    interval = wilson_interval(k, n)
    finish(as_json, interval._asdict(), str(interval))
