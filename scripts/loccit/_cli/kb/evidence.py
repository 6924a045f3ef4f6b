"""`loccit kb evidence`, `kb add` and `kb resolve`."""

from typing import Any

import click

from loccit._cli.kb.arguments import evidence_option, read_words
from loccit._cli.output import finish, json_option
from loccit._kb.files.bands import BANDS
from loccit._kb.files.project import Project
from loccit._kb.files.shapes import RELATIONSHIP_KINDS
from loccit._store.markdown import shorten

Names = tuple[str, ...]
resolved_by_option = click.option("--resolved-by", required=True, help="The evidence that would settle it.")
_LONGEST_CLAIM_SHOWN = 90


@click.group()
def evidence() -> None:
    """Mint, show and reconcile evidence rows."""


@evidence.command("add")
@click.argument("source", required=False)
@click.option("--claim", help="One fact, in your own words.")
@click.option("--quote", help="The source's exact words that state it.")
@click.option("--at", metavar="LOC", help="Where the quote is, such as L12 or 'p3 ¶2'.")
@click.option("--confidence", type=click.Choice(BANDS), help="A lower band than the source would give.")
@click.option("--tag", "tags", multiple=True)
@click.option("--occurred", metavar="DATE", help="When the fact arose, if not the source's date.")
@click.option("--replace", metavar="EV", help="Correct a row that this pass minted.")
@click.option(
    "--batch", metavar="FILE", help="One JSON object a line, with these options as fields; `-` is stdin."
)
@json_option
def evidence_add(source: str | None, batch: str | None, as_json: bool, **fields: Any) -> None:
    """Mint rows from the admitted SOURCE. Each needs a quote that is found in it."""
    from loccit._kb.evidence.minting import Claim, parse_batch
    from loccit._kb.ingest.extraction import mint

    is_batch = batch and not any(fields.values())
    is_single = not batch and source and fields["claim"] and fields["quote"]
    if not (is_batch or is_single):
        raise click.UsageError("Give SOURCE with --claim and --quote, or give --batch without them.")
    claims = parse_batch(read_words(batch), source) if batch else [Claim(source or "", **fields)]
    results = mint(Project(), claims)
    refused = [result for result in results if result["status"] == "refused"]
    lines = []
    # Refusals come first, where a cut in the output cannot hide them.
    for result in sorted(results, key=lambda result: result["status"] != "refused"):
        if result["status"] == "refused":
            head = "Refused"
        else:
            head = f"{result['id']} {result['status']} ({result['confidence']}, {result['locator']})"
            if result["verdict"] == "failed":
                head += ", but it fails its check"
        lines += [
            f"{head}: {shorten(result['claim'], _LONGEST_CLAIM_SHOWN)}",
            *(f"    {note}" for note in result["notes"]),
        ]
    if any(result.get("verdict") == "unjudged" for result in results):
        lines.append("A found quote need not support its claim. Meaning is not judged until `kb judge` runs.")
    finish(as_json, {"ok": not refused, "rows": results}, lines, 1 if refused else 0)


@evidence.command()
@click.argument("rows", nargs=-1, required=True, metavar="EV...")
@json_option
def show(rows: Names, as_json: bool) -> None:
    """Show rows, each with the source's text around its quote."""
    from loccit._kb.checking.row_views import add_standing
    from loccit._kb.evidence import rereading
    from loccit._kb.evidence.rows import row_lines

    found = rereading.show(Project(), rows)
    add_standing(Project(), found)
    finish(as_json, {"rows": found}, [line for row in found for line in row_lines(row)])


@evidence.command()
@click.argument("claim", metavar="EV")
@click.argument("support", metavar="BY_EV")
@click.option("--conclusion-only", is_flag=True, help="The two agree on the conclusion, not on the details.")
@json_option
def reinforce(claim: str, support: str, conclusion_only: bool, as_json: bool) -> None:
    """Link two rows that agree, and raise the first by one band if its backing allows."""
    from loccit._kb.evidence import reconcile

    result = reconcile.reinforce(Project(), claim, support, conclusion_only=conclusion_only)
    finish(as_json, result, result["message"])


@evidence.command()
@click.argument("first", metavar="EV")
@click.argument("second", metavar="OTHER_EV")
@click.option("--summary", required=True, help="How they disagree.")
@resolved_by_option
@json_option
def contradict(first: str, second: str, summary: str, resolved_by: str, as_json: bool) -> None:
    """File a contradiction, lower the older row by one band, and open a question."""
    from loccit._kb.evidence import reconcile

    result = reconcile.contradict(Project(), first, second, summary, resolved_by)
    finish(as_json, result, result["message"])


@click.group()
def add() -> None:
    """Add an entry to one of the tables, within the open pass."""


def _added(key: str, as_json: bool) -> None:
    finish(as_json, {"added": key}, f"Added {key}")


@add.command()
@click.argument("name", metavar="TERM")
@click.option("--definition", required=True)
@evidence_option
@click.option("--confidence", type=click.Choice(BANDS), help="By default, the lowest band of its evidence.")
@click.option("--related", multiple=True, metavar="TERM")
@json_option
def term(
    name: str, definition: str, evidence: Names, confidence: str | None, related: Names, as_json: bool
) -> None:
    """Define TERM in the glossary."""
    from loccit._kb.evidence.entries import add_term

    _added(add_term(Project(), name, definition, evidence, confidence, related), as_json)


@add.command()
@click.argument("text", metavar="QUESTION")
@click.option("--why", required=True, help="Why it matters.")
@resolved_by_option
@evidence_option
@json_option
def question(text: str, why: str, resolved_by: str, evidence: Names, as_json: bool) -> None:
    """Open QUESTION."""
    from loccit._kb.evidence.entries import add_question

    _added(add_question(Project(), text, why, resolved_by, evidence), as_json)


@add.command()
@click.argument("date")
@click.argument("text", metavar="EVENT")
@evidence_option
@click.option("--topic", "topics", multiple=True, metavar="SLUG", help="By default, the pass's topic.")
@json_option
def event(date: str, text: str, evidence: Names, topics: Names, as_json: bool) -> None:
    """Put EVENT on the timeline at the DATE it happened."""
    from loccit._kb.evidence.entries import add_event

    _added(add_event(Project(), date, text, evidence, topics), as_json)


@add.command()
@click.argument("decision")
@click.option("--context", required=True)
@click.option("--rationale", required=True)
@click.option("--consequence", required=True)
@evidence_option
@json_option
def decision(evidence: Names, as_json: bool, **texts: str) -> None:
    """Record DECISION, a position taken on the subject matter."""
    from loccit._kb.evidence.entries import add_decision

    _added(
        add_decision(Project(), {name.capitalize(): text for name, text in texts.items()}, evidence), as_json
    )


@add.command()
@click.argument("start", metavar="FROM")
@click.argument("kind", type=click.Choice(RELATIONSHIP_KINDS))
@click.argument("end", metavar="TO")
@click.option("--summary", required=True)
@json_option
def relationship(start: str, kind: str, end: str, summary: str, as_json: bool) -> None:
    """Relate two topics, rows, sources or terms."""
    from loccit._kb.evidence.entries import add_relationship

    _added(add_relationship(Project(), start, kind, end, summary), as_json)


@click.command()
@click.argument("name", metavar="ID")
@click.option("--how", required=True, help="The answer, in one sentence.")
@evidence_option
@json_option
def resolve(name: str, how: str, evidence: Names, as_json: bool) -> None:
    """Mark the question or contradiction ID as resolved. The entry stays."""
    from loccit._kb.evidence import entries

    identifier = entries.resolve(Project(), name, how, evidence)
    finish(as_json, {"resolved": identifier}, f"Resolved {identifier}")
