"""`loccit sign-off`."""

from pathlib import Path

import click

from loccit._cli.output import finish, json_option, warn
from loccit._errors import InputError
from loccit._review.sign_offs import read_saved


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def sign_off(folder: Path, file: Path, as_json: bool) -> None:
    """Bring the ticks, corrections and comments of FILE into FOLDER's pack or table.

    The review page saves FILE, under Sign-off. The page and a table's exports are then written again.
    The exit status is 1 if an entry has lapsed, or a correction was refused; the others are kept.
    """
    saved = read_saved(file.expanduser())
    if saved["kind"] == "draft":
        raise InputError(
            f"{file} is about a checked draft, which is not stored. Open it in that draft's page, under "
            "Sign-off."
        )
    if saved["kind"] == "table":
        from loccit._answers.table.sign_off import sign_off_table
        from loccit._cli.table import checked_plan, root_of

        outcome = sign_off_table(root_of(folder), saved, checked_plan)
    else:
        from loccit._pack.review.sign_off import sign_off_pack

        outcome = sign_off_pack(folder, saved)
    for notice in outcome.notices:
        warn(notice)
    finish(as_json, outcome.to_json(), outcome.lines(), 1 if outcome.problems else 0)
