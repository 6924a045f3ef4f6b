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
from loccit._sources.marks import LABELS, NOT_LIVE, MarkKind, without_labels

MAX_QUOTE_CHARACTERS = 20_000
_PLACES_NAMED = 3
_FURNITURE_REACH = 1000
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class QuoteMatch(NamedTuple):
    """`span` indexes `Document.text`. `moved` means that the quote was found, but not where it was cited.

    `marked` holds the kinds of marked text among the words that were matched.
    """

    found: bool
    span: Span | None = None
    citation: str | None = None
    moved: bool = False
    reason: str | None = None
    nearest: str | None = None
    nearest_citation: str | None = None
    marked: tuple[MarkKind, ...] = ()

    @property
    def is_live(self) -> bool:
        return self.found and NOT_LIVE.isdisjoint(self.marked)


def find_quote(document: Document, quote: str, at: str | None = None) -> QuoteMatch:
    """Find `quote` at the address `at`, or else at the only other place that holds it.

    Without `at`, any occurrence will do. Live text comes first, and a quote may skip what is not live.
    """
    live = _find_as_written(document.live, quote, at)
    if document.live is document or (live.found and not live.moved):
        return live
    written = _find_as_written(document, quote, at)
    return live if live.found and (written.moved or not written.found) else written


def find_live_quote(document: Document, quote: str, at: str | None = None) -> QuoteMatch:
    """As `find_quote`, for a quote that a claim is to rest on: words that are not live are refused.

    The quote may hold the labels that an order shows. What they call not live is no part of it.
    """
    match = _find_as_written(document.live, quote, at)
    if match.found or not document.marks:
        return match
    if (bare := without_labels(quote)) != quote and (live := _find_as_written(document.live, bare, at)).found:
        return live
    written = _find_as_written(document, quote, at)
    if not written.found or written.is_live:
        return match
    kinds = " or ".join(LABELS[kind].lower() for kind in written.marked if kind in NOT_LIVE)
    reason = f"the quote holds words that the source marks as {kinds}; quote only what it says now"
    return QuoteMatch(False, reason=reason, nearest_citation=written.citation, marked=written.marked)


def _found(document: Document, span: Span, *, moved: bool = False) -> QuoteMatch:
    return QuoteMatch(True, span, document.cite(span), moved, marked=document.marked(span))


def _find_as_written(document: Document, quote: str, at: str | None) -> QuoteMatch:
    quote = quote.strip()
    if len(quote) > MAX_QUOTE_CHARACTERS:
        return QuoteMatch(
            False, reason=f"the quote is over {MAX_QUOTE_CHARACTERS:,} characters long; shorten it"
        )
    if not _LETTER_OR_DIGIT.search(quote):
        return QuoteMatch(False, reason="the quote holds no letter or digit; copy some of the source's words")
    place = document.locate(at) if at else Span(0, len(document.text))
    if place and (span := _find_verbatim(document, quote, place)):
        return _found(document, span)

    if document not in _PREPARED:
        _PREPARED[document] = _Prepared(document)
    prepared, wanted = _PREPARED[document], Quote(quote)
    if place and (span := next(prepared.find_all(wanted, place), None)):
        return _found(document, span)
    elsewhere = _find_elsewhere(prepared, wanted, place) if at else []
    if len(elsewhere) == 1:
        return _found(document, elsewhere[0], moved=True)

    reason = _explain(document, wanted, at, place, elsewhere)
    cited = place if at else None
    nearest = elsewhere[0] if elsewhere else find_nearest(prepared.plain, wanted, cited)
    if nearest is None:
        return QuoteMatch(False, reason=reason)
    wording = " ".join(document.shown(nearest).split())
    return QuoteMatch(False, reason=reason, nearest=wording, nearest_citation=document.cite(nearest))


def occurrences(document: Document, quote: str, place: Span | None = None) -> Iterator[Span]:
    """Every place that holds `quote`, with no search for the nearest wording where none does."""
    if document not in _PREPARED:
        _PREPARED[document] = _Prepared(document)
    return _PREPARED[document].find_all(Quote(quote), place or Span(0, len(document.text)))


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
        return "the quote begins or ends inside a word, number, unit or operator; quote all of it"
    if "..." in quote.text or "…" in quote.text:
        return "the quote is not in the file; copy one unbroken passage, with nothing left out"
    return "the quote is not in the file; copy the source's wording"
