"""The lines of a file that mark unfinished work."""

import re

from loccit._sources.document import Document, Span

_MARKERS = ("TODO", "FIXME", "HACK", "XXX")
_TODO = re.compile(rf"\b(?:{'|'.join(_MARKERS)})\b")
_TODO_REACH = 400


def todo_lines(document: Document) -> list[list[str]]:
    """The address and text of each line that holds a TODO, FIXME, HACK or XXX."""
    # Looking for each marker by itself is many times quicker than the pattern, which then sees few lines.
    found = (match.span() for marker in _MARKERS for match in re.finditer(marker, document.text))
    units = [document.units[index] for index in sorted({document.units_in(Span(*span))[0] for span in found})]
    marked = [(unit, match.start()) for unit in units if (match := _TODO.search(unit.text))]
    return [[unit.loc, unit.text[max(0, at - _TODO_REACH) : at + _TODO_REACH].strip()] for unit, at in marked]
