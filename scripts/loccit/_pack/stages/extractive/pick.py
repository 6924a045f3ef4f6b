"""What the pickers of extractive notes have in common."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from loccit._evidence.passages import cut_to
from loccit._evidence.quotes.finder import find_quote
from loccit._pack.model.notes import Role
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json

_LONGEST_QUOTE = 420
LONGEST_QUOTED_LINE = 200
_WORD = re.compile(r"[^\W_]")


class Pick(NamedTuple):
    role: Role
    fields: Json
    words: Span
    cited: Span | None = None


def quotable(volume: Volume, span: Span, limit: int = _LONGEST_QUOTE) -> Span | None:
    """`span` or its opening, if the matcher would take it as a quote: a cut may split a number."""
    words = cut_to(volume.document.text, span, limit)
    if words == span and _WORD.search(volume.words(span)) and volume.genre != "docs":
        return span
    match = find_quote(volume.document, volume.words(words), volume.document.cite(words))
    return words if match.found else None


def marked_if_cut(text: str, words: Span, whole: Span) -> str:
    """`text`, which shows `words`, with an ellipsis if they stop short of the end of `whole`."""
    return f"{text} …" if words.end < whole.end else text


def verbatim(volume: Volume, words: Span, span: Span) -> str:
    return marked_if_cut(volume.words(words), words, span)


def line_span(volume: Volume, index: int) -> Span:
    """One unit without the white space around it."""
    text = volume.document.units[index].text
    start, end = volume.document.span_of(index, index)
    return Span(end - len(text.lstrip()), start + len(text.rstrip()))


def quotable_lines(volume: Volume, first: int = 0) -> Iterator[tuple[Span, Span]]:
    """From unit `first` on, each unit that holds a word: what to quote of it, and all of it."""
    for index in range(first, len(volume.document.units)):
        span = line_span(volume, index)
        if span.start < span.end and (words := quotable(volume, span, LONGEST_QUOTED_LINE)):
            yield words, span
