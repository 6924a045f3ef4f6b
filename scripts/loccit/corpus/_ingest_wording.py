"""Checking a worker's quotations on submission, and keeping its prose from passing as a quotation."""

import re
from collections.abc import Mapping

from loccit.corpus._quotations import MARKER
from loccit.corpus._verbatim import quoted_passages
from loccit.evidence._numbers import missing_values
from loccit.evidence._quotations import QuotableText, Quotation
from loccit.evidence._quote_nearest import find_nearest
from loccit.sources._document import Span
from loccit.store._markdown import escape, one_line, shorten
from loccit.work._workflow import ReplyRefusedError

_DOUBLE_MARKS = str.maketrans(dict.fromkeys('"“”„«»「」', "'"))
_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])-\s+(?=[^\W\d_])")


def inline(text: str) -> str:
    """A worker's text as Markdown without markers or quotations, since only checked ones may stand."""
    text = text.translate(_DOUBLE_MARKS).replace("`", "'")
    while MARKER.search(text):
        text = MARKER.sub("", text)
    return escape(text)


def find_exact(source: QuotableText, quote: str) -> tuple[str, Span] | None:
    """One unbroken passage, in a spelling that is still found once it stands on one line of a reference."""
    plain = one_line(quote.translate(_DOUBLE_MARKS))
    for spelling in (_BROKEN_WORD.sub("", plain), plain):
        span = next(source.find_all(Quotation(spelling).unsplit), None)
        if span and source.find(Quotation(inline(spelling))):
            return spelling, span
    return None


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
        if re.search(r"\d", value)
    ]


def refuse(faults: list[str]) -> None:
    if faults:
        raise ReplyRefusedError(*faults)
