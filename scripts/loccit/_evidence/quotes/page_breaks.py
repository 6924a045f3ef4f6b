"""Running headers, footers and page numbers: the lines that a quote may skip at a page break."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cached_property, partial
from itertools import groupby, takewhile

from loccit._evidence.quotes.boundaries import cuts
from loccit._evidence.quotes.layout import Leniency
from loccit._evidence.quotes.text_search import Quote, SearchText
from loccit._sources.document import Document, Span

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
_BETWEEN_FORM_FEEDS = re.compile("[^\f]+")
_FEW_PAGES = 4


class PagedText(SearchText):
    """A text in which a quote may leave out any of the running headers and footers that it crosses."""

    def __init__(self, document: Document, leniency: Leniency) -> None:
        super().__init__(document.text, leniency)
        pages = dict(_pages(document))
        self._furniture = sorted(_marked_lines(document) | _recurring_lines(self.text, pages))
        self._page_starts = [page.start for page in pages.values()]

    def continues_word(self, start: int) -> bool:
        """Whether the text at `start` finishes a word that the page before it broke off."""
        end = start
        for line in reversed(self._furniture[: bisect_left(self._furniture, (start,))]):
            if self.text[line.end : end].strip():
                break
            end = line.start
        before = self.text[max(0, end - _MAX_LINE) : end].rstrip() + "\n"
        return end < start and cuts(before + self.text[start : start + 2], len(before))

    @cached_property
    def _skips(self) -> list[tuple[int, int, Span]]:
        return [
            (self.letters_before(line.start), self.letters_before(line.end), line) for line in self._furniture
        ]

    def find_across_pages(self, quote: Quote) -> Iterator[Span]:
        letters, seen = quote.letters, set()
        for index, (skip_start, _, _) in enumerate(self._skips):
            first = max(0, skip_start - len(letters) + 1) - 1
            while (first := self.letters.find(letters[:1], first + 1, skip_start)) >= 0:
                if first in seen or not self.letters.startswith(letters[: skip_start - first], first):
                    continue
                for last, skipped in self._continue(letters[skip_start - first :], index):
                    span = self._confirm(quote, first, last, skipped)
                    if span and self._page_of(span.start) != self._page_of(span.end - 1):
                        seen.add(first)
                        yield span
                        break

    def _page_of(self, offset: int) -> int:
        return bisect_right(self._page_starts, offset)

    def _continue(self, rest: bytes, index: int) -> Iterator[tuple[int, list[Span]]]:
        """Each way for `rest` to follow furniture line `index`: where it ends, and the lines skipped."""
        pending, tried = [(rest, index, list[Span]())], set()
        while pending:
            rest, index, skipped = pending.pop()
            _, resume, line = self._skips[index]
            if self.letters.startswith(rest, resume):
                yield resume + len(rest), [*skipped, line]
            reach = bisect_left(self._skips, (resume + len(rest),))
            for later in range(index + 1, reach):
                taken = self._skips[later][0] - resume
                if (later, len(rest) - taken) not in tried and self.letters.startswith(rest[:taken], resume):
                    tried.add((later, len(rest) - taken))
                    pending.append((rest[taken:], later, [*skipped, line]))


def _marked_lines(document: Document) -> set[Span]:
    """The lines that the reader knew for headers or footers by their place on the page."""
    units = (document.span_of(index, index) for index, unit in enumerate(document.units) if unit.running)
    return {Span(*line.span()) for unit in units for line in _LINE.finditer(document.text, *unit)}


def _recurring_lines(text: str, pages: dict[int, Span]) -> set[Span]:
    """Lines at a page's edge that recur on other pages, unchanged or counting up with the page."""
    edges = {number: _edge_lines(text, page) for number, page in pages.items()}
    pages_with = Counter(
        form
        for number, (top, bottom) in edges.items()
        for form in {form for line in top + bottom for form in _forms(_wording(text, line), number)}
    )
    # Two pages of a long document may end in the same words by chance.
    needed = 2 if len(edges) <= _FEW_PAGES else 3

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
    return furniture


def _pages(document: Document) -> Iterator[tuple[int, Span]]:
    if document.kind == "text":
        if "\f" in document.text:
            yield from enumerate(
                (Span(*page.span()) for page in _BETWEEN_FORM_FEEDS.finditer(document.text)), 1
            )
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
