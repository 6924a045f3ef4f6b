"""What a command is given as a file, or as `-` for standard input."""

import sys
from pathlib import Path

from loccit._errors import InputError
from loccit._store.files import parse_json


def read_bytes(name: str) -> bytes:
    from loccit._sources.limits import read_limited, read_stream

    return read_stream(sys.stdin.buffer, "standard input") if name == "-" else read_limited(Path(name))


def read_input(name: str) -> str:
    """Plain text. A file that is not text is refused."""
    from loccit._sources.text import decode_text, read_text

    return decode_text(read_bytes(name)).text if name == "-" else read_text(Path(name))


def read_batch(batch: str, noun: str) -> list[str]:
    """The input of `--batch`: one JSON string a line."""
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
