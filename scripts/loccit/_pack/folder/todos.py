"""The lines of a file that mark unfinished work."""

import re

from loccit._sources.document import Document

_MARKERS = ("TODO", "FIXME", "HACK", "XXX")
_TODO = re.compile(rf"\b(?:{'|'.join(_MARKERS)})\b")
_TODO_REACH = 400


def todo_lines(document: Document) -> list[list[str]]:
    """The address and text of each line that holds a TODO, FIXME, HACK or XXX."""
    if not any(marker in document.text for marker in _MARKERS):
        return []
    marked = [(unit, match.start()) for unit in document.units if (match := _TODO.search(unit.text))]
    return [[unit.loc, unit.text[max(0, at - _TODO_REACH) : at + _TODO_REACH].strip()] for unit, at in marked]
