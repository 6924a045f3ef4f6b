"""The real text that a refused quote most resembles. Likeness only locates; it never accepts."""

import re
from collections import Counter

from loccit._evidence.quotes.boundaries import whole_span
from loccit._evidence.quotes.text_search import Quote, SearchText
from loccit._sources.document import Span

_MAX_COMPARED = 600
_SMALL_TEXT = 20_000
_SEED_LENGTHS = (12, 6, 3)
_SEEDS = 24
_HITS_PER_SEED = 40
_CANDIDATES = 4
_MARGIN = 12
_MAX_WIDENING = 40
# The cited place wins over a passage elsewhere that is only this much more alike, out of 100.
_CITED_ADVANTAGE = 5
_SPACE = re.compile(r"\s")
_NARROWEST_BUCKET = 32


def find_nearest(source: SearchText, quote: Quote, cited: Span | None) -> Span | None:
    from rapidfuzz.fuzz import partial_ratio_alignment

    text, wanted = source.text, _comparable(" ".join(quote.text.split()))
    windows = [(window, 0) for window in _likely_windows(source, quote)]
    if cited and cited.end - cited.start <= _SMALL_TEXT:
        windows.append((cited, _CITED_ADVANTAGE))
    best, best_score = None, 0.0
    for window, advantage in windows:
        match = partial_ratio_alignment(wanted[:_MAX_COMPARED], _comparable(text[window.start : window.end]))
        if match and match.score and match.score + advantage > best_score:
            end = window.start + match.dest_end + max(0, len(wanted) - _MAX_COMPARED)
            best, best_score = (
                Span(window.start + match.dest_start, min(end, len(text))),
                match.score + advantage,
            )
    return best and _with_margin(text, best)


def _comparable(text: str) -> str:
    """Lower case and plain spaces, at the same length."""
    return _SPACE.sub(" ", text.replace("İ", "i").lower())


def _likely_windows(source: SearchText, quote: Quote) -> list[Span]:
    """The places where most short stretches of the quote occur in step with each other."""
    if len(source.text) <= _SMALL_TEXT:
        return [Span(0, len(source.text))]
    letters, votes = quote.letters, Counter[int]()
    width = max(_NARROWEST_BUCKET, len(letters) // 2)
    for length in _SEED_LENGTHS:
        for offset in range(0, max(1, len(letters) - length + 1), max(1, len(letters) // _SEEDS)):
            hits, hit = list[int](), -1
            while len(hits) < _HITS_PER_SEED:
                if (hit := source.letters.find(letters[offset : offset + length], hit + 1)) < 0:
                    break
                hits.append(hit)
            for bucket in {max(0, hit - offset) // width for hit in hits}:
                votes[bucket] += _HITS_PER_SEED // len(hits)  # A rare stretch says more than a common one.
        if votes:
            break
    last = len(source.letters) - 1
    return [
        Span(
            source.offset_of(max(0, bucket - 1) * width),
            source.offset_of(min(last, (bucket + 2) * width + len(letters))) + 1,
        )
        for bucket, _ in votes.most_common(_CANDIDATES)
    ]


def _with_margin(text: str, span: Span) -> Span | None:
    """A little more on the same lines, to whole words, since the difference is often just outside."""
    found = text[span.start : span.end]
    if not found.strip():
        return None
    first, last = span.end - len(found.lstrip()), span.start + len(found.rstrip())
    start = max(first - _MARGIN, text.rfind("\n", max(0, first - _MARGIN), first) + 1)
    end = last + len(text[last : last + _MARGIN].partition("\n")[0])
    origin = max(0, start - _MAX_WIDENING)
    start, end = whole_span(text[origin : end + _MAX_WIDENING], Span(start - origin, end - origin))
    return Span(start + origin, end + origin)
