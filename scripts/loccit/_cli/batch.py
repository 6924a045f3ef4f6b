"""The `--batch` input that several commands share: one JSON string a line."""

import sys
from pathlib import Path

from loccit._errors import InputError
from loccit._sources.limits import read_stream
from loccit._sources.text import decode_text, read_text
from loccit._store.files import parse_json


def read_input(name: str) -> str:
    """The text of a file, or of standard input for `-`."""
    return decode_text(read_stream(sys.stdin.buffer, "-")).text if name == "-" else read_text(Path(name))


def read_batch(batch: str, noun: str) -> list[str]:
    strings = []
    for number, line in enumerate(read_input(batch).split("\n"), 1):
        if line.strip():
            try:
                value = parse_json(line, batch)
            except InputError:
                value = None
            if not isinstance(value, str):
                raise InputError(f'{batch}:{number}: not a JSON string. Write one "{noun}" on each line.')
            strings.append(value)
    return strings
