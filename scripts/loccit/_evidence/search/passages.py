"""Cutting a document into the paragraphs that search ranks and cites."""

import re
from collections.abc import Iterator

from loccit._evidence.search.ranking import Passage
from loccit._sources.document import Document, Span

# Text without blank lines (a log, a table, dense code) is cut into blocks that a citation can still point to.
_MOST_LINES = 25
_FULL_BLOCK = 1_500
_LONGEST_PASSAGE = 8_000
_PIECE = re.compile(rf"(?s).{{1,{_LONGEST_PASSAGE}}}(?:$|(?<=\s))|.{{1,{_LONGEST_PASSAGE}}}")
_MARKDOWN_HEADING = re.compile(r"#{1,6} +(\S.{0,200})")


def passages_of(document: Document) -> list[Passage]:
    """Every paragraph or row, with its citation, the heading above it and the labels of its marked text."""
    passages = []
    heading = ""
    for first, last in _paragraphs(document):
        unit, span = document.units[first], document.span_of(first, last)
        text = document.text[span.start : span.end]
        title = _MARKDOWN_HEADING.fullmatch(text)
        above = "" if title or unit.heading else unit.section or heading
        pieces = [span] if len(text) <= _LONGEST_PASSAGE else _pieces(document, span)
        passages += [Passage(document.cite(span), document.shown(piece), above) for piece in pieces]
        if title or unit.heading:
            heading = title[1] if title else text
    return passages


def _pieces(document: Document, span: Span) -> list[Span]:
    return [Span(*piece.span()) for piece in _PIECE.finditer(document.text, *span)]


def _paragraphs(document: Document) -> Iterator[tuple[int, int]]:
    """The indexes of the first and last unit of each paragraph."""
    first, size = None, 0
    for index, unit in enumerate(document.units):
        is_blank = not unit.text.strip()
        if first is not None and (
            is_blank or document.kind != "text" or index - first >= _MOST_LINES or size >= _FULL_BLOCK
        ):
            yield first, index - 1
            first, size = None, 0
        if not is_blank:
            first = index if first is None else first
            size += len(unit.text)
    if first is not None:
        yield first, len(document.units) - 1
