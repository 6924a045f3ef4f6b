"""`loccit corpus`."""

import click

from loccit._cli.corpus import answer, check, maintain


@click.group(commands=[*answer.COMMANDS, check.check, *maintain.COMMANDS])
def corpus() -> None:
    """Ingest, index, route and build a library of sources.

    \b
    To start:   init, add-task, ingest, build
    To answer:  begin, claims, topics, concepts, task, sources, search, read, check, trace
    """
