"""`loccit claims` and `loccit correct`."""

from pathlib import Path
from typing import Any

import click

from loccit._cli.output import finish, json_option
from loccit._cli.workers import print_finished
from loccit._pack.build.correct import correct_claim, list_claims
from loccit._pack.model.correction import Change
from loccit._pack.stored.open import open_pack


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--path", metavar="FILE", help="Only the claims on this source.")
@json_option
def claims(folder: Path, path: str | None, as_json: bool) -> None:
    """List the claims of FOLDER's pack, each with its ID and citation."""
    found = list_claims(open_pack(folder), path)
    finish(as_json, found, (f"{c['id']}  {c['path']} ({c['citation']})  {c['text']}" for c in found))


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("claim_id", metavar="CLAIM")
@click.option("--text", help="What the claim should say.")
@click.option("--name", help="Its new name.")
@click.option("--quote", help="The source's words that it rests on.  [default: the old quote]")
@click.option("--at", metavar="LOC", help="Where those words are, such as L12.")
@click.option("--strike", is_flag=True, help="Take the claim out.")
@click.option("--undo", is_flag=True, help="Take back its last correction, or its striking.")
@click.option("--reason", help="Why, for the log.")
@json_option
def correct(folder: Path, claim_id: str, as_json: bool, **change: Any) -> None:
    """Correct or strike one CLAIM of FOLDER's pack.

    The change is checked like any claim, logged, and kept through rebuilds.
    """
    rewords = any(change[key] for key in ("text", "name", "quote", "at"))
    if [change["strike"], change["undo"], rewords].count(True) != 1:
        raise click.UsageError(
            "Give either --strike, or --undo, or some of --text, --name, --quote and --at."
        )
    print_finished(correct_claim(folder, claim_id, Change(**change)), as_json)
