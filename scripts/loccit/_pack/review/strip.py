"""A file's strip: how much of each stretch is quoted, was only read, or was never read."""

import math
import re

from loccit._pack.review.source import Source
from loccit._sources.document import Document, Span
from loccit._store.files import Json

CELLS = 120
_CITED, _UNREAD = 1, 2
_SPACES = re.compile(r"\s+")
# The size of what could not be read is unknown. It is drawn as a page, or as this share of the text.
_HOLE_SHARE = 0.05


def strip_of(source: Source) -> Json:
    """`strip` has a character for each cell: the cited share from 0 to 9, or "u" if any of it is unread."""
    if not source.volume or not source.note:
        is_known = source.state != "gone"
        return {"strip": "u" * is_known, "cited": 0, "unread": 100 * is_known}
    document = source.volume.document
    marks = _marks(source, document)
    width = len(marks) / CELLS
    cells = [marks[int(n * width) : math.ceil((n + 1) * width)] for n in range(CELLS if marks else 0)]
    return {
        "strip": "".join(
            "u" if _UNREAD in cell else str(math.ceil(9 * cell.count(_CITED) / len(cell))) for cell in cells
        ),
        "cited": _percent(marks.count(_CITED), len(marks)),
        "unread": _percent(marks.count(_UNREAD), len(marks)),
    }


def strip_units(source: Source) -> list[int]:
    """The unit that each cell leads to."""
    if not source.volume or not source.volume.document.units:
        return []
    document = source.volume.document
    size = _hole_size(document)
    holes = [_offset_of(document, unit) for unit, _, _ in source.holes]
    units = []
    for cell in range(CELLS):
        offset = cell * (len(document.text) + size * len(holes)) // CELLS
        for start in holes:
            offset = max(start, offset - size) if offset > start else offset
        offset = max(min(offset, len(document.text) - 1), 0)
        units.append(document.units_in(Span(offset, offset))[0])
    return units


def _marks(source: Source, document: Document) -> bytearray:
    """A byte for each character."""
    marks = bytearray(len(document.text))
    cited = [_with_spaces(document.text, span) for spans in source.spans.values() for span in spans]
    for value, spans in ((_CITED, cited), (_UNREAD, source.unread_spans)):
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
    return 0 if not part else 100 if part == whole else min(max(round(100 * part / whole), 1), 99)
