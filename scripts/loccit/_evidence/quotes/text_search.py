"""Searching one text for a quote: find its letters and digits, then check everything between them."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from loccit._evidence.quotes.boundaries import cuts, mend_end, mend_start
from loccit._evidence.quotes.folding import fold, skeleton
from loccit._evidence.quotes.layout import Leniency, essence, hide_markup, same_layout
from loccit._evidence.quotes.unit_case import changes_a_unit
from loccit._sources.document import Span

_BLOCK = 256
_MARKUP_REACH = 400
_PASSAGE_WORDS = 12
_EDGE_ELLIPSIS = re.compile(r"\A\s*(?:\[?(?:\.\.\.|…)\]?)|(?:\[?(?:\.\.\.|…)\]?)\s*\Z")
_SENTENCE_GOES_ON = re.compile(r"[\"'’”]?(?:[ \t]*[^\W_]|\s*[a-z])")
_QUESTION_MARK = re.compile(r"[\"'’”)*_\u2060]*\s?[?？؟]")
_MAY_BE_MARKUP = re.compile(r"[*_]|\n[ \t]*[>#/;-]")
_ATTACHED_SIGNS = ("-", "–", ".")


class Quote:
    """A quote as the punctuation before its first letter or digit, its body, and the punctuation after.

    An open edge may lie inside a word, as the bracket in "[t]he" leaves it.
    """

    def __init__(self, text: str, *, open_start: bool = False, open_end: bool = False) -> None:
        self.text = _EDGE_ELLIPSIS.sub("", text.strip()).strip()
        self.letters = skeleton(self.text)
        self.open_start, self.open_end = open_start, open_end
        self.start = next((at for at, one in enumerate(self.text) if skeleton(one)), 0)
        self.end = next((at for at in range(len(self.text), 0, -1) if skeleton(self.text[at - 1])), 0)


class SearchText:
    """A text with its skeleton, and the skeleton's length at the start of each block of the text."""

    def __init__(self, text: str, leniency: Leniency) -> None:
        blocks = [skeleton(text[start : start + _BLOCK]) for start in range(0, len(text), _BLOCK)]
        self.text = text
        self.leniency = leniency
        self.letters = b"".join(blocks)
        self.block_starts = array("q", accumulate(map(len, blocks), initial=0))

    def find_all(self, quote: Quote, start: int = 0, end: int | None = None) -> Iterator[Span]:
        """Each occurrence whose letters and digits lie between the offsets `start` and `end`."""
        if not quote.letters:
            return
        hit = self.letters_before(start) if start else 0
        limit = len(self.letters) if end is None else self.letters_before(end)
        while (hit := self.letters.find(quote.letters, hit, limit)) >= 0:
            if span := self._confirm(quote, hit, hit + len(quote.letters)):
                yield span
            hit += 1

    def letters_before(self, offset: int) -> int:
        block = offset // _BLOCK
        return self.block_starts[block] + len(skeleton(self.text[block * _BLOCK : offset]))

    def offset_of(self, letter: int) -> int:
        """The offset of the character that gave the skeleton its byte number `letter`."""
        block = bisect_right(self.block_starts, letter) - 1
        start, wanted = block * _BLOCK, letter - self.block_starts[block]
        ends = range(start + 1, start + _BLOCK + 1)
        return start + bisect_right(ends, wanted, key=lambda end: len(skeleton(self.text[start:end])))

    def _confirm(self, quote: Quote, first: int, last: int, skipped: Sequence[Span] = ()) -> Span | None:
        start, end = self.offset_of(first), self.offset_of(last - 1) + 1
        origin = max(0, start - _MARKUP_REACH)
        context = self.text[origin : end + _MARKUP_REACH]
        for skip in skipped:
            blank = "\n" * (skip.end - skip.start)
            context = context[: skip.start - origin] + blank + context[skip.end - origin :]
        body = Span(start - origin, end - origin)
        if skeleton(context[body.start : body.end]) != quote.letters:
            return None  # The hit begins or ends inside one character, such as a ligature.
        span = _compare(context, body, quote, quote.text, self.leniency)
        if span is None and _MAY_BE_MARKUP.search(
            context[max(0, body.start - 3) : body.end + 3] + quote.text
        ):
            span = _compare(hide_markup(context), body, quote, hide_markup(quote.text), self.leniency)
        return span and Span(span.start + origin, span.end + origin)


def _compare(source: str, body: Span, quote: Quote, wording: str, leniency: Leniency) -> Span | None:
    """The whole span of a quote whose letters and digits lie at `body`, if only its layout differs."""
    start = _match_opening(source, body.start, fold(wording[: quote.start]), leniency)
    end = _match_closing(source, body.end, fold(wording[quote.end :]), leniency)
    if start is None or end is None:
        return None
    if leniency.pdf and len(wording.split()) >= _PASSAGE_WORDS:
        start, end = mend_start(source, start), mend_end(source, end)
    if (not quote.open_start and cuts(source, start)) or (not quote.open_end and cuts(source, end)):
        return None
    ours, theirs = source[body.start : body.end], wording[quote.start : quote.end]
    same = same_layout(ours, theirs, leniency) and not changes_a_unit(ours, theirs)
    return Span(start, end) if same else None


def _match_opening(source: str, start: int, opening: str, leniency: Leniency) -> int | None:
    wanted = essence(opening, leniency)
    # "- 5" is an item in a list, and "-5" is below zero.
    same_sign = opening.endswith(_ATTACHED_SIGNS) == fold(source[:start][-3:]).endswith(_ATTACHED_SIGNS)
    if wanted and source[start].isdigit() and not same_sign:
        return None
    while wanted and start > 0:
        start -= 1
        mark = essence(fold(source[start]), leniency)
        if not wanted.endswith(mark):
            return None
        wanted = wanted.removesuffix(mark)
    return None if wanted else start


def _match_closing(source: str, end: int, closing: str, leniency: Leniency) -> int | None:
    wanted = essence(closing, leniency)
    position = end
    while wanted and position < len(source):
        mark = essence(fold(source[position]), leniency)
        if not wanted.startswith(mark):
            break
        position += 1
        if mark:
            wanted, end = wanted.removeprefix(mark), position
    # A full stop may round off a quote where the source also pauses, but not in mid-clause or a question.
    rounded_off = wanted in (".", ",", ";", ":") and not (
        _SENTENCE_GOES_ON.match(source, end) or _QUESTION_MARK.match(source, end)
    )
    return end if not wanted or rounded_off else None
