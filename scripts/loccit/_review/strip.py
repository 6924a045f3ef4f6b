"""A file's strip: how much of each stretch is quoted, was only read, or was never read."""

import math
import re

from loccit._review.records import Strip
from loccit._review.source import ShownSource
from loccit._sources.document import Document, Span

CELLS = 120
_CITED, _UNREAD = 1, 2
_UNREAD_CELL = "u"
_FULLY_CITED_CELL = 9
_SPACES = re.compile(r"\s+")
# The size of what could not be read is unknown. It is drawn as a page, or as this share of the text.
_HOLE_SHARE = 0.05


def strip_of(source: ShownSource, cited: list[Span], unread: list[Span]) -> Strip:
    """`unread` is text that is there and that nobody read; the source's holes count as unread too."""
    if not source.document:
        return unread_strip()
    marks = _marks(source, source.document, cited, unread)
    width = len(marks) / CELLS
    cells = [marks[int(n * width) : math.ceil((n + 1) * width)] for n in range(CELLS if marks else 0)]
    return {
        "strip": "".join(map(_character_for, cells)),
        "cited": _percent(marks.count(_CITED), len(marks)),
        "unread": _percent(marks.count(_UNREAD), len(marks)),
    }


def unread_strip() -> Strip:
    return {"strip": _UNREAD_CELL, "cited": 0, "unread": 100}


def empty_strip() -> Strip:
    return {"strip": "", "cited": 0, "unread": 0}


def _character_for(cell: bytearray) -> str:
    if _UNREAD in cell:
        return _UNREAD_CELL
    return str(math.ceil(_FULLY_CITED_CELL * cell.count(_CITED) / len(cell)))


def strip_units(source: ShownSource) -> list[int]:
    """The unit that each cell leads to."""
    document = source.document
    if not document or not document.units:
        return []
    size = _hole_size(document)
    holes = [_offset_of(document, unit) for unit, _, _ in source.holes]
    units = []
    for cell in range(CELLS):
        offset = cell * (len(document.text) + size * len(holes)) // CELLS
        for start in holes:
            if offset > start:
                offset = max(start, offset - size)
        offset = max(min(offset, len(document.text) - 1), 0)
        units.append(document.units_in(Span(offset, offset))[0])
    return units


def _marks(source: ShownSource, document: Document, cited: list[Span], unread: list[Span]) -> bytearray:
    """A byte for each character."""
    marks = bytearray(len(document.text))
    cited = [_with_spaces(document.text, span) for span in cited]
    for value, spans in ((_CITED, cited), (_UNREAD, unread)):
        for start, end in spans:
            marks[start:end] = bytes([value]) * (end - start)
    for unit, _, _ in reversed(source.holes):
        offset = _offset_of(document, unit)
        marks[offset:offset] = bytes([_UNREAD]) * _hole_size(document)
    return marks


def _with_spaces(text: str, span: Span) -> Span:
    """The blank space between two quotes is no omission."""
    spaces = _SPACES.match(text, span.end)
    return Span(span.start, spaces.end() if spaces else span.end)


def _offset_of(document: Document, unit: int) -> int:
    return document.span_of(unit, unit).start if unit < len(document.units) else len(document.text)


def _hole_size(document: Document) -> int:
    share = 1 / max(document.pages_read or 0, 1) if document.pages_total else _HOLE_SHARE
    return max(int(len(document.text) * share), 1)


def _percent(part: int, whole: int) -> int:
    """Rounded, but never to none or to all."""
    if not part:
        return 0
    if part == whole:
        return 100
    return min(max(round(100 * part / whole), 1), 99)
