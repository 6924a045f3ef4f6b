"""Where sentences end."""

import re
from collections.abc import Iterator

from loccit._sources.document import Span

_PINNED_END = re.compile(
    r"[.!?][\"”’)*]*\s+(?=[\"“(*\[#-]*\s?[^\W_a-z])|[。！？]|\n(?=\s*(?:[-*•|#]|\d+[.)]) )"
)
_PINNED_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|Inc|INC|Ltd|LTD|Corp|Co|No|Nos|Nr|Mr|Mrs|Ms|Dr|St|Sec|Art|Fig|vs|al|Jr|Ave)"
    r"|(?:^|\s\s|\n)\(?\d+(?:\.\d+)*)\.$"
)


def pinned_sentences_in(text: str, span: Span, *, by_line: bool = False) -> Iterator[Span]:
    """Sentences whose offsets go into orders, and so into their IDs. These ends must never move."""
    start = span.start
    for match in (re.compile("\n") if by_line else _PINNED_END).finditer(text, span.start, span.end):
        before = text[max(start, match.start() - 12) : match.start() + 1]
        if by_line or not _PINNED_ABBREVIATION.search(before):
            yield from _trimmed(text, start, match.end())
            start = match.end()
    yield from _trimmed(text, start, span.end)


def _trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    words = text[start:end]
    if words.strip():
        yield Span(end - len(words.lstrip()), start + len(words.rstrip()))
