"""Running headers, footers and page numbers: the lines that a quote may skip at a page break."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import partial
from itertools import groupby, takewhile

from loccit.sources._document import Document, Span

_EDGE_LINES = 5
_MAX_LINE = 300
_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?!\d)|^\W*\b([ivx]{1,6})\b\W*$")
_PAGE_NUMBER = re.compile(r"\W*(?:(?:page|p\.|seite) ?)?(\d{1,5})(?: ?(?:/|of|von) ?\d+)?\W*")
_ROMAN = [
    tens + ones
    for tens in ("", "x", "xx")
    for ones in ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
]


def find_furniture(document: Document) -> list[Span]:
    """Lines at a page's edge that recur on other pages, unchanged or counting up with the page."""
    text = document.text
    edges = {number: _edge_lines(text, page) for number, page in _pages(document)}
    pages_with = Counter(
        form
        for number, (top, bottom) in edges.items()
        for form in {form for line in top + bottom for form in _forms(_wording(text, line), number)}
    )
    # Two pages of a long document may end in the same words by chance.
    needed = 2 if len(edges) <= 4 else 3

    def is_furniture(number: int, line: Span) -> bool:
        wording = _wording(text, line)
        alone = _PAGE_NUMBER.fullmatch(wording)
        if alone:
            return int(alone[1]) == number or any(
                pages_with[form] >= 2 for form in _counting(wording, number)
            )
        return any(pages_with[form] >= needed for form in _forms(wording, number))

    furniture: set[Span] = set()
    for number, sides in edges.items():
        for side in sides:
            furniture.update(takewhile(partial(is_furniture, number), side))
    return sorted(furniture)


def _pages(document: Document) -> Iterator[tuple[int, Span]]:
    if document.kind == "text":
        if "\f" in document.text:
            yield from enumerate((Span(*page.span()) for page in re.finditer("[^\f]+", document.text)), 1)
        return
    for number, group in groupby(range(len(document.units)), lambda index: document.units[index].page):
        indexes = list(group)
        if number is not None:
            yield number, document.span_of(indexes[0], indexes[-1])


def _edge_lines(text: str, page: Span) -> tuple[list[Span], list[Span]]:
    """The first and the last lines of a page, each from the edge inwards."""
    lines = [Span(*line.span()) for line in _LINE.finditer(text, *page)]
    return lines[:_EDGE_LINES], lines[::-1][:_EDGE_LINES]


def _wording(text: str, line: Span) -> str:
    return " ".join(text[line.start : line.end].lower().split())


def _forms(wording: str, page: int) -> list[Hashable]:
    return [wording, *_counting(wording, page)] if len(wording) <= _MAX_LINE else []


def _counting(wording: str, page: int) -> Iterator[Hashable]:
    """The line with one of its numbers taken relative to the page, so that "Page 3" equals "Page 4"."""
    for number in _NUMBER.finditer(wording):
        if number[1] is None or number[1] in _ROMAN:
            value = _ROMAN.index(number[1]) if number[1] else int(number[0])
            yield wording[: number.start()], value - page, wording[number.end() :]
