"""Cutting a long file into parts that fit an order."""

import math

from loccit._evidence.passages import cut_to
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume

_PART_CHARACTERS = 70_000


def parts_of(volume: Volume) -> list[Span]:
    """Spans of about equal size that cover all of the text, cut between paragraphs or lines if possible."""
    text, parts, start = volume.document.text, [], 0
    while len(text) - start > _PART_CHARACTERS:
        size = (len(text) - start) // math.ceil((len(text) - start) / _PART_CHARACTERS)
        breaks = (text.rfind(gap, start + size * 3 // 4, start + size) for gap in ("\n\n", "\n", ". "))
        end = next((at + 1 for at in breaks if at > 0), cut_to(text, Span(start, len(text)), size).end)
        parts.append(Span(start, end))
        start = end
    return [*parts, Span(start, len(text))]


def part_title(volume: Volume, span: Span) -> str:
    if span == Span(0, len(volume.document.text)):
        return f"{volume.path}, whole"
    return f"{volume.path}, only the part {volume.document.cite(span)}"
