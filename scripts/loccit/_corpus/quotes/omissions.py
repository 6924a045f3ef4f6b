"""What a found quotation's ellipses and insertions may hide."""

import re
from collections.abc import Iterator

from loccit._evidence.quotes.markdown_texts import MAX_GAP, OMISSION, QuotableText, Quotation
from loccit._evidence.quotes.text_search import Quote
from loccit._sources.document import Span
from loccit._store.markdown import shorten

_EDGES = re.compile(r"^[\W_]+|[\W_]+$")
_NEGATION = re.compile(r"\b(?:not|no|never|neither|nor|cannot|without)\b|n['’]t\b", re.IGNORECASE)
_SHORT_OMISSION = 40


def caution_about(wanted: Quotation, source: QuotableText, span: Span) -> str | None:
    """The verdict ignores lone words, and what is left out. Neither may change the sense unseen."""
    if not wanted.pieces or (len(wanted.pieces) == 1 and wanted.pieces[0].letters == wanted.unsplit.letters):
        return None
    parts = list(_parts(wanted))
    # The parts that the matcher itself found. The others are the lone words.
    anchors = [n for n, part in enumerate(parts) if any(part.letters == p.letters for p in wanted.pieces)]
    start, end = span
    # Words before the first anchor are sought backwards from it, so that the span grows outwards.
    order = [*reversed(range(anchors[0])), *range(anchors[0], len(parts))] if anchors else []
    for number in order:
        word = parts[number]
        if number in anchors:
            continue
        if number < anchors[0]:
            found = [*source.find_all(word, max(0, start - MAX_GAP), start)][-1:]
        elif number > anchors[-1]:
            found = [*source.find_all(word, end, min(end + MAX_GAP, len(source.text)))][:1]
        else:
            found = [*source.find_all(word, start, end)]
        if not found:
            return f'the lone word "{word.text}" is not in the source there. Drop it, or put it in brackets.'
        start, end = min(start, found[0].start), max(end, found[0].end)
    real = source.text[start:end]
    difference = len(_NEGATION.findall(wanted.text)) - len(_NEGATION.findall(real))
    if difference > 0 or (difference < 0 and len(real) - len(wanted.text) < _SHORT_OMISSION):
        return f'an omission or insertion changes a negation. The source has "{shorten(real, 300)}"'
    return None


def _parts(wanted: Quotation) -> Iterator[Quote]:
    """Every stretch between omissions. One that touches a bracket may be part of a word, as in "[t]he"."""
    parts = ["", *OMISSION.split(wanted.text), ""]
    for before, part, after in zip(parts[:-1:2], parts[1::2], parts[2::2], strict=True):
        if words := _EDGES.sub("", part):
            open_start = before.endswith("]") and part[0].isalpha()
            yield Quote(words, open_start=open_start, open_end=after.startswith("[") and part[-1].isalpha())
