"""Comparing file names. macOS may store "é" as two characters, where a keyboard types one."""

import unicodedata
from collections.abc import Collection


def composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def as_stored(typed: str, stored: Collection[str]) -> str:
    """A typed path of a file or folder, spelt as in the `stored` paths if it is among them."""
    depth = typed.count("/") + 1
    starts = {"/".join(path.split("/")[:depth]) for path in stored}
    if typed in starts:
        return typed
    return min((start for start in starts if composed(start) == composed(typed)), default=typed)
