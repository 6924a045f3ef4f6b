"""Finding a quote in a document."""

import re
from typing import NamedTuple

from loccit.sources._document import Document, Span


class QuoteMatch(NamedTuple):
    found: bool
    span: Span | None = None
    citation: str | None = None
    moved: bool = False
    reason: str | None = None
    nearest: str | None = None
    nearest_citation: str | None = None


def find_quote(document: Document, quote: str, at: str | None = None) -> QuoteMatch:
    """Find `quote` at the address `at`, or else at the only other place that holds it."""
    if not re.search(r"\w", quote):
        return QuoteMatch(False, reason="the quote holds no words")
    pattern = re.compile(r"(?<!\w)" + r"\s+".join(map(re.escape, quote.split())) + r"(?!\w)", re.IGNORECASE)
    place = document.locate(at) if at else None
    spans = [Span(*match.span()) for match in pattern.finditer(document.text)]
    for span in spans:
        if not at or (place and place.start <= span.start and span.end <= place.end):
            return QuoteMatch(True, span, document.cite(span))
    if len(spans) == 1:
        return QuoteMatch(True, spans[0], document.cite(spans[0]), moved=True)
    return QuoteMatch(
        False, reason="the quote occurs several times elsewhere" if spans else "quote not found"
    )
