"""Argument types that the `loccit kb` commands share."""

from collections.abc import Iterable

import click

from loccit._cli.inputs import read_bytes
from loccit._errors import InputError

evidence_option = click.option(
    "--evidence",
    multiple=True,
    metavar="EV",
    help="Evidence rows, such as EV-003 or 'EV-003, EV-007..EV-009'.",
)


def read_words(name: str) -> str:
    from loccit._sources.text import decode_text

    return decode_text(read_bytes(name)).text


def text_or_stdin(text: str) -> str:
    return read_words(text) if text == "-" else text


def handed_over(name: str) -> tuple[bytes, str]:
    """The content of a file or of standard input, and a name that tells its format."""
    return read_bytes(name), "text.txt" if name == "-" else name


def pairs(values: Iterable[str], option: str) -> dict[str, str]:
    found = {}
    for value in values:
        # A URL on the left may hold "=" itself; a short name never does.
        name, sign, rest = value.rpartition("=") if "://" in value.partition("=")[0] else value.partition("=")
        if not (name.strip() and sign and rest.strip()):
            raise InputError(f"{option} {value!r}: write the source's short name, then '=', then the value.")
        found[name.strip()] = rest.strip()
    return found
