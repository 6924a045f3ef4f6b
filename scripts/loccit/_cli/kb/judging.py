"""`loccit kb judge` and `kb answer`."""

import click

from loccit._cli.estimates import estimate_option, is_accepted, print_estimate, yes_option
from loccit._cli.kb.arguments import text_or_stdin
from loccit._cli.output import finish, json_option
from loccit._cli.workers import WorkerChoice, print_finished, run_workflow, worker_options
from loccit._errors import RefusalError
from loccit._kb import ask as asking
from loccit._kb.files.project import Project
from loccit._kb.judge import JudgeWorkflow, docket_for, report_on, run_folder
from loccit._work.render import CHARACTERS_PER_TOKEN


@click.command()
@click.argument("topics", nargs=-1, metavar="[SLUG]...")
@estimate_option
@yes_option
@worker_options()
@json_option
def judge(
    topics: tuple[str, ...], only_estimate: bool, yes: bool, worker: WorkerChoice, as_json: bool
) -> None:
    """Check each claim against its quote, and each sentence against the rows that it cites.

    It covers the named topics, or else those of the open pass, or else everything. Code checks quotations,
    figures and citations. With --worker, a model judges the meaning of whatever has no verdict yet.
    """
    project, settings = Project(), {"topics": list(topics)}
    docket = docket_for(project, settings)
    if not only_estimate and (worker.name == "extractive" or not docket.due):
        print_finished(report_on(docket, docket.results), as_json)
        return
    orders, characters = docket.estimate()
    tokens = characters // CHARACTERS_PER_TOKEN
    estimate = (
        f"Estimate: {len(docket.due):,} statements, about {orders} orders and {tokens:,} tokens to read."
    )
    if only_estimate:
        figures = {"statements": len(docket.due), "orders": orders, "tokens": tokens}
        print_estimate({"estimate": figures}, estimate, worker, as_json)
        return
    if not is_accepted(estimate, worker, yes=yes or run_folder(project, settings).exists()):
        raise RefusalError("\nNothing was spent. To accept the estimate, pass --yes.")
    run_workflow(JudgeWorkflow.start(project, settings), worker, as_json)


@click.command()
@click.argument("question")
@click.argument("text", default="")
@click.option("--gap", metavar="QUESTION", help="What the knowledge base cannot answer; opens one question.")
@click.option("--why", help="Why the gap matters.")
@click.option("--resolved-by", help="The evidence that would close the gap.")
@worker_options()
@json_option
def answer(
    question: str,
    text: str,
    gap: str | None,
    why: str | None,
    resolved_by: str | None,
    worker: WorkerChoice,
    as_json: bool,
) -> None:
    """Check the cited answer TEXT (`-` for standard input), and write the closeout.

    With --worker, a model also judges each sentence against the rows that it cites.
    """
    project, text = Project(), text_or_stdin(text)
    opened = asking.Gap(gap, why or f"It was asked: {question}", resolved_by or "") if gap else None
    if worker.name == "extractive":
        result, summary = asking.answer(project, question, text, opened)
        finish(as_json, result, summary, 1 if result["meaning"]["failed"] else 0)
        return
    # Whatever would be refused is refused before anything is spent.
    result, _ = asking.answer(project, question, text, opened, rehearse=True)
    settings = {"question": result["question"], "answer": result["answer"], "gap": opened and opened.masked()}
    run_workflow(JudgeWorkflow.start(project, settings), worker, as_json)
