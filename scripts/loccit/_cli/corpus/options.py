"""The options that say which corpus, and which answer, a command is for."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from loccit._corpus.answering.record import Answer
from loccit._corpus.library.corpus import Corpus, find_corpus
from loccit._errors import InputError

_Callback = Callable[..., Any]

corpus_choice = click.option(
    "--corpus",
    "--root",
    "choice",
    metavar="SLUG|DIR",
    help="The corpus or app.  [default: the one around here]",
)
answer_choice = click.option(
    "--answer",
    "answer_id",
    metavar="ID",
    help="Record this step for the trace of an answer from `corpus begin`.",
)
input_option = click.option(
    "--input",
    "inputs",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Your own material, in any readable format. It is searched first. May be repeated.",
)


def resolve(choice: str | None, answer_id: str | None) -> tuple[Corpus, Answer | None]:
    if not answer_id:
        return find_corpus(choice), None
    answer = Answer(answer_id)
    if choice and choice != answer.corpus.name and find_corpus(choice) != answer.corpus:
        raise InputError(f"Answer {answer_id} draws on {answer.corpus.root}. Drop --corpus.")
    return answer.corpus, answer


def with_corpus(callback: _Callback) -> _Callback:
    """The command receives `corpus`."""

    @functools.wraps(callback)
    def found(choice: str | None, **given: Any) -> Any:
        return callback(corpus=find_corpus(choice), **given)

    return corpus_choice(found)


def with_answer(callback: _Callback) -> _Callback:
    """The command receives `corpus`, and `answer` if it is part of one."""

    @functools.wraps(callback)
    def found(choice: str | None, answer_id: str | None, **given: Any) -> Any:
        corpus, answer = resolve(choice, answer_id)
        return callback(corpus=corpus, answer=answer, **given)

    return corpus_choice(answer_choice(found))
