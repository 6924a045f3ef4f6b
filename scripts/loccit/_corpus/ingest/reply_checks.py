"""Checking a worker's quotations on submission, and keeping its prose from passing as a quotation."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from loccit._corpus.quotes.quotations import MARKER
from loccit._corpus.quotes.verbatim import quoted_passages
from loccit._evidence.quotes.layout import hide_links, hide_markup
from loccit._evidence.quotes.markdown_texts import QuotableText, Quotation
from loccit._evidence.quotes.nearest import find_nearest
from loccit._evidence.values.unstated import missing_values
from loccit._sources.document import Span
from loccit._store.markdown import escape, one_line, shorten
from loccit._work.workflow import ReplyRefusedError

_DOUBLE_MARKS = str.maketrans(dict.fromkeys('"“”„«»「」', "'"))
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])-\s+(?=[^\W\d_])")
_LINE_MARKS = re.compile(r"^[ \t]*(?:>[> ]*|#{1,6} )", re.MULTILINE)
_DUNDER = re.compile(r"__[a-z_]+__")
# How far outside a quotation the other end of its emphasis may lie.
_EMPHASIS_REACH = 400
_DIGIT = re.compile(r"\d")
_WORD_JOINER = "\u2060"


class ExactQuote(NamedTuple):
    wording: str
    span: Span


def inline(text: str) -> str:
    """A worker's text as Markdown without markers or quotations, since only checked ones may stand."""
    text = text.translate(_DOUBLE_MARKS).replace("`", "'")
    while MARKER.search(text):
        text = MARKER.sub("", text)
    return escape(text)


def find_exact(source: QuotableText, quote: str) -> ExactQuote | None:
    """One unbroken passage, in a spelling that is still found once it stands on one line of a reference."""
    plain = one_line(quote.translate(_DOUBLE_MARKS))
    for spelling in (_BROKEN_WORD.sub("", plain), plain):
        if first := next(places_of(source, spelling), None):
            for wording in (_without_markup(spelling, source.text, first), spelling):
                span = next(places_of(source, wording), None)
                if span and source.find(Quotation(inline(wording))):
                    return ExactQuote(wording, span)
    return None


def places_of(source: QuotableText, quote: str) -> Iterator[Span]:
    return source.find_all(Quotation(quote).unsplit)


def _without_markup(quote: str, text: str, span: Span) -> str:
    """`quote` without the Markdown that was copied with it. A mark that is text, as in `2 * 3`, stays."""
    start = max(0, span.start - _EMPHASIS_REACH)
    around = hide_markup(text[start : span.end + _EMPHASIS_REACH])
    shown = _LINE_MARKS.sub(lambda marks: " " * len(marks[0]), around)[span.start - start : span.end - start]
    marks = [mark for mark in "*_>#" if mark not in shown]
    quote = hide_links(quote)
    if _DUNDER.search(quote):
        marks = [mark for mark in marks if mark != "_"]
    else:
        quote = hide_markup(quote)
    return one_line(quote.translate(dict.fromkeys(map(ord, [*marks, _WORD_JOINER]))))


def not_found(source: QuotableText, place: str, quote: str) -> str:
    span = find_nearest(source, Quotation(quote).unsplit, None)
    nearest = f" Nearest: {shorten(source.text[span.start : span.end], 400)!r}." if span else ""
    return (
        f"{place}: {shorten(quote, 200)!r} is not in the source.{nearest} "
        "Copy one unbroken passage exactly, misprints included, or choose another."
    )


def prose_faults(source: QuotableText, place: str, text: str) -> list[str]:
    """Quoted passages in a paraphrase must be the source's too."""
    return [
        f"{place}: {shorten(passage, 120)!r} is quoted but is not the source's. Remove the quotation marks."
        for passage in quoted_passages(text)
        if not source.find(Quotation(passage))
    ]


def value_faults(texts: Mapping[str, str], backing: str, backing_name: str) -> list[str]:
    """Figures that are nowhere in `backing`, for text that no auditor will see. Counts in words may pass."""
    lacking = missing_values("\n\n".join(texts.values()), backing)
    return [
        f"{next((place for place, text in texts.items() if value in text), 'reply')}: {value!r} is not in "
        f"{backing_name}. Give the figure as it stands there, or leave it out."
        for value in lacking
        if _DIGIT.search(value)
    ]


def refuse(faults: list[str]) -> None:
    if faults:
        raise ReplyRefusedError(*faults)
