"""Cutting a long text into pieces that a worker can read at once.

No cut here may ever move. A pack's and a corpus's go into the IDs by which an interrupted run finds its
answers, and a knowledge base stores the numbers of the parts that it has read.
"""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

from loccit._evidence.passages import cut_to
from loccit._sources.document import Document, Span

_PACK_CHARACTERS = 70_000
_CORPUS_CHARACTERS = 48_000
_PART_CHARACTERS = 24_000


class Part(NamedTuple):
    """Lines of the form `address| text`, with the first and the last address."""

    first: str
    last: str
    text: str


def pack_chunks(text: str, room: int | None = None) -> list[Span]:
    """Spans of about equal size that cover `text`, cut between paragraphs or lines if possible."""
    longest = min(room or _PACK_CHARACTERS, _PACK_CHARACTERS)

    def end_from(start: int) -> int:
        left = len(text) - start
        size = left // math.ceil(left / longest)
        last_quarter = Span(start + size * 3 // 4, start + size)
        end = _best_break(text, last_quarter, ("\n\n", "\n", ". "))
        return end or cut_to(text, Span(start, len(text)), size).end

    return _chunks(text, longest, end_from)


def corpus_chunks(markdown: str) -> list[Span]:
    """Spans of about equal size that cover `markdown`, cut before a heading or a paragraph if possible."""

    def end_from(start: int) -> int:
        left = len(markdown) - start
        even = start + left // (left // _CORPUS_CHARACTERS + 1)
        nearby = Span(even - _CORPUS_CHARACTERS // 10, even)
        return _best_break(markdown, nearby, ("\n#", "\n\n", "\n", ". ", " ")) or even

    return _chunks(markdown, _CORPUS_CHARACTERS, end_from)


def addressed_parts(document: Document) -> list[Part]:
    """Every unit with its address, in pieces that fit one command's output."""
    groups: list[list[tuple[str, str]]] = []
    room = 0
    for unit in document.units:
        text = unit.text.strip() if document.kind == "text" else " ".join(unit.text.split())
        for start in range(0, len(text), _PART_CHARACTERS):
            line = f"{unit.loc}| {text[start : start + _PART_CHARACTERS]}"
            if len(line) > room:
                groups.append([])
                room = _PART_CHARACTERS
            groups[-1].append((unit.loc, line))
            room -= len(line) + 1
    return [Part(group[0][0], group[-1][0], "\n".join(line for _, line in group)) for group in groups]


def _chunks(text: str, longest: int, end_from: Callable[[int], int]) -> list[Span]:
    chunks, start = [], 0
    while len(text) - start > longest:
        end = end_from(start)
        chunks.append(Span(start, end))
        start = end
    return [*chunks, Span(start, len(text))]


def _best_break(text: str, window: Span, marks: Iterable[str]) -> int | None:
    """One character into the last occurrence of the first of `marks` that `window` holds."""
    for mark in marks:
        if (at := text.rfind(mark, window.start, window.end)) >= 0:
            return at + 1
    return None
