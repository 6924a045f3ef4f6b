"""`loccit values`."""

import click

from loccit._cli.file.read import open_document, warn_of_gaps
from loccit._cli.output import finish, json_option, warn
from loccit._evidence.values.finder import Value, find_values
from loccit._evidence.values.locale import parse_locale
from loccit._store.markdown import shorten


@click.command()
@click.argument("file")
@click.option("--locale", metavar="NAME", help="Such as de, en-GB or en-US. Default: the document's own.")
@json_option
def values(file: str, locale: str | None, as_json: bool) -> None:
    """List the dates, amounts, durations, percentages, counts and keys of FILE (- for standard input)."""
    given = None if locale is None else parse_locale(locale)
    document = open_document(file)
    found = find_values(document, given)
    warn_of_gaps(document, file)
    if doubtful := [value for value in found if value.ambiguous]:
        warn(
            f"{file}: {len(doubtful):,} ambiguous, "
            f"first {shorten(doubtful[0].text, 60)} at {doubtful[0].loc}. "
            "If the spelling is the cause, settle it with --locale, such as en-US, en-GB or de."
        )
    result = {
        "values": [value.to_json() for value in found] if as_json else [],
        "unread": [gap._asdict() for gap in document.unread],
    }
    finish(as_json, result, map(_line, found) if found else "No values found.")


def _line(value: Value) -> str:
    meaning = value.value or "ambiguous: " + " or ".join(value.readings)
    if value.unit:
        meaning += f" {value.unit}"
    if value.role:
        meaning += f" ({value.role})"
    return f"{value.loc:<10} {value.kind:<10} {meaning:<32} {shorten(value.text, 80)}"
