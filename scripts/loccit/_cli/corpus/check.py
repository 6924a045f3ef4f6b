"""`loccit corpus check`."""

from pathlib import Path

import click

from loccit._cli.corpus.options import input_option, with_answer
from loccit._cli.inputs import read_input
from loccit._cli.output import json_option
from loccit._cli.workers import WorkerChoice, print_finished, run_workflow, worker_options
from loccit._corpus.answering.record import Answer
from loccit._corpus.library.corpus import Corpus


@click.command()
@click.argument("draft", metavar="DRAFT|-")
@input_option
@with_answer
@worker_options()
@json_option
def check(
    draft: str,
    inputs: tuple[Path, ...],
    corpus: Corpus,
    answer: Answer | None,
    worker: WorkerChoice,
    as_json: bool,
) -> None:
    """Check an answer's quotations, figures, locators and, with --worker, what each statement means.

    DRAFT is Markdown or text. It may also be the path of a light reference or a distillation, which is
    checked against its own source; the corpus then keeps a worker's judgement.
    """
    from loccit._corpus.answering.checking import CorpusCheck
    from loccit._corpus.answering.workflow import CorpusCheckWorkflow

    request = CorpusCheck(corpus, "draft", "", list(inputs), answer)
    if draft == "-":
        request.text = read_input(draft)
    else:
        file = corpus.root / draft if corpus.has(draft) and not Path(draft).exists() else Path(draft)
        request.name, request.text = file.name, read_input(str(file))
        if file.resolve().is_relative_to(corpus.root):
            request.path = file.resolve().relative_to(corpus.root).as_posix()
    by_code = request.by_code()
    if worker.name == "extractive":
        print_finished(by_code, as_json)
    else:
        run_workflow(CorpusCheckWorkflow.start(request), worker, as_json)
