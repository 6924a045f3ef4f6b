"""`loccit corpus`."""

import click

from loccit.cli import _corpus_answer, _corpus_keep


@click.group(commands=[*_corpus_answer.COMMANDS, *_corpus_keep.COMMANDS])
def corpus() -> None:
    """Ingest, index, route and build a library of sources.

    \b
    To start:   init, add-task, ingest, build
    To answer:  begin, claims, topics, concepts, task, sources, search, read, trace
    """
