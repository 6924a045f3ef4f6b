"""`loccit check-quotes`."""

from pathlib import Path

import click

from loccit._cli.corpus.options import answer_choice, corpus_choice, input_option, resolve
from loccit._cli.inputs import read_input
from loccit._cli.output import finish, json_option, warn
from loccit._corpus.library.corpus import NoCorpusError
from loccit._corpus.quotes.check import check_draft
from loccit._program import runnable


@click.command("check-quotes")
@click.argument("draft", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
@input_option
@corpus_choice
@click.option("--no-corpus", is_flag=True, help="Check against the inputs alone, even inside a corpus.")
@click.option("--all", "everything", is_flag=True, help="Also check quotations that name no source.")
@answer_choice
@json_option
def check_quotes(
    draft: str,
    inputs: tuple[Path, ...],
    choice: str | None,
    no_corpus: bool,
    everything: bool,
    answer_id: str | None,
    as_json: bool,
) -> None:
    """Check every quotation in DRAFT (a Markdown or text file, or -) against the corpus and the inputs.

    With no corpus, every quotation is checked against the inputs.
    """
    if no_corpus and (choice or answer_id or not inputs):
        raise click.UsageError("--no-corpus needs --input, and goes with neither --corpus nor --answer.")
    try:
        corpus, answer = (None, None) if no_corpus else resolve(choice, answer_id)
    except NoCorpusError as error:
        if not inputs:
            raise NoCorpusError(f"{error}\nTo check against files instead, name them with --input.") from None
        corpus, answer = None, None
    text = read_input(draft)
    report = check_draft(text, corpus, inputs, everything=everything)
    for warning in report.warnings:
        warn(warning)
    if not text.strip():
        warn("The draft is empty, so this counts as no check.")
    elif answer:
        answer.checked(report, text)
    fuller = "corpus check" if corpus else "check"
    limit = f"Meaning was not judged, only quotations. `loccit {fuller}` with --worker claude judges it."
    finish(as_json, report.to_json(), [*report.lines(), runnable(limit)], 1 if report.failed else 0)
