"""Finding a quote in a document, forgiving layout and nothing that changes the meaning."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from loccit._evidence.quotes.boundaries import cuts
from loccit._evidence.quotes.folding import fold
from loccit._evidence.quotes.layout import Leniency, hide_colours, hide_links
from loccit._evidence.quotes.nearest import find_nearest
from loccit._evidence.quotes.page_breaks import PagedText
from loccit._evidence.quotes.text_search import Quote, SearchText
from loccit._sources.document import Document, Span

MAX_QUOTE_CHARACTERS = 20_000
_PLACES_NAMED = 3
_FURNITURE_REACH = 1000
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class QuoteMatch(NamedTuple):
    """`span` indexes `Document.text`. `moved` means that the quote was found, but not where it was cited."""

    found: bool
    span: Span | None = None
    citation: str | None = None
    moved: bool = False
    reason: str | None = None
    nearest: str | None = None
    nearest_citation: str | None = None


def find_quote(document: Document, quote: str, at: str | None = None) -> QuoteMatch:
    """Find `quote` at the address `at`, or else at the only other place that holds it.

    Without `at`, any occurrence will do.
    """
    quote = quote.strip()
    if len(quote) > MAX_QUOTE_CHARACTERS:
        return QuoteMatch(
            False, reason=f"the quote is over {MAX_QUOTE_CHARACTERS:,} characters long; shorten it"
        )
    if not _LETTER_OR_DIGIT.search(quote):
        return QuoteMatch(False, reason="the quote holds no letter or digit; copy some of the source's words")
    place = document.locate(at) if at else Span(0, len(document.text))
    if place and (span := _find_verbatim(document, quote, place)):
        return QuoteMatch(True, span, document.cite(span))

    if document not in _PREPARED:
        _PREPARED[document] = _Prepared(document)
    prepared, wanted = _PREPARED[document], Quote(quote)
    if place and (span := next(prepared.find_all(wanted, place), None)):
        return QuoteMatch(True, span, document.cite(span))
    elsewhere = _find_elsewhere(prepared, wanted, place) if at else []
    if len(elsewhere) == 1:
        return QuoteMatch(True, elsewhere[0], document.cite(elsewhere[0]), moved=True)

    reason = _explain(document, wanted, at, place, elsewhere)
    cited = place if at else None
    nearest = elsewhere[0] if elsewhere else find_nearest(prepared.plain, wanted, cited)
    if nearest is None:
        return QuoteMatch(False, reason=reason)
    wording = " ".join(document.text[nearest.start : nearest.end].split())
    return QuoteMatch(False, reason=reason, nearest=wording, nearest_citation=document.cite(nearest))


def _find_verbatim(document: Document, quote: str, place: Span) -> Span | None:
    text, start = document.text, place.start - 1
    while (start := text.find(quote, start + 1, place.end)) >= 0:
        opens_line = document.kind == "pdf" and text[start - 1] == "\n" and text[start].islower()
        if opens_line and "-\n" in text[max(0, start - _FURNITURE_REACH) : start]:
            return None  # This may be half of a word that a page break divides.
        if not cuts(text, start) and not cuts(text, start + len(quote)):
            return Span(start, start + len(quote))
    return None


class _Prepared:
    """What searching a document needs, worked out once. It must not keep the document alive."""

    def __init__(self, document: Document) -> None:
        borders = (" ", ", ") if document.kind != "text" or document.separator else ()
        as_saved = (fold(document.separator),) if document.separator else ()
        leniency = Leniency(pdf=document.kind == "pdf", cell_borders=borders + as_saved)
        self.plain = PagedText(document, leniency)

    @cached_property
    def _rendered(self) -> SearchText | None:
        """The text as a Markdown viewer or a terminal shows it, if that differs."""
        text = hide_links(hide_colours(self.plain.text))
        return SearchText(text, self.plain.leniency) if text != self.plain.text else None

    def find_all(self, quote: Quote, place: Span) -> Iterator[Span]:
        """Each occurrence inside `place`, once."""
        ends = set()
        for span in chain(self.plain.find_all(quote, *place), self._find_interrupted(quote, place)):
            inside = place.start <= span.start and span.end <= place.end
            if inside and span.end not in ends and not self.plain.continues_word(span.start):
                ends.add(span.end)
                yield span

    def _find_interrupted(self, quote: Quote, place: Span) -> Iterator[Span]:
        yield from self.plain.find_across_pages(quote)
        if self._rendered:
            yield from self._rendered.find_all(quote, *place)


_PREPARED: "WeakKeyDictionary[Document, _Prepared]" = WeakKeyDictionary()


def _find_elsewhere(prepared: _Prepared, quote: Quote, place: Span | None) -> list[Span]:
    """The first few occurrences; or only those that run over an edge of `place`, if any do."""
    size = len(prepared.plain.text)
    if place:
        reach = 2 * len(quote.text) + _FURNITURE_REACH
        around = Span(max(0, place.start - reach), min(size, place.end + reach))
        nearby = prepared.find_all(quote, around)
        if touching := [span for span in nearby if span.start < place.end and place.start < span.end]:
            return touching
    return list(islice(prepared.find_all(quote, Span(0, size)), _PLACES_NAMED + 1))


def _explain(
    document: Document, quote: Quote, at: str | None, place: Span | None, elsewhere: list[Span]
) -> str:
    if elsewhere:
        places = ", ".join(document.cite(span) for span in elsewhere[:_PLACES_NAMED])
        more = " and elsewhere" if len(elsewhere) > _PLACES_NAMED else ""
        where = f"it is not at {at}" if place else f"there is no such location as {at}"
        return f"the quote is ambiguous: {where}, and it occurs at {places}{more}; cite the one you mean"
    if place is None:
        return f"there is no such location as {at}, and the quote is nowhere else in the file"
    if quote.text and quote.text in document.text:
        return "the quote begins or ends inside a word, number or operator; quote all of it"
    if "..." in quote.text or "…" in quote.text:
        return "the quote is not in the file; copy one unbroken passage, with nothing left out"
    return "the quote is not in the file; copy the source's wording"
