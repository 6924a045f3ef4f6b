"""Checking the quotations in an answer against many Markdown texts.

source = QuotableText.of(markdown)        # or QuotableText.from_bytes(cached)
quotation = Quotation("the first piece … the second")
source.find(quotation)                    # a Span into the Markdown, or None
longest_opening(quotation, sources)       # how far a missing quotation does hold
"""

import re
import struct
from array import array
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from loccit._evidence.quotes.layout import Leniency, hide_links
from loccit._evidence.quotes.text_search import Quote, SearchText
from loccit._sources.document import Span

# Put this in a cache's key. It changes with the stored form, and with the rules that make a skeleton.
CACHE_VERSION = 2
MAX_GAP = 4000
MIN_OPENING_WORDS = 3

_MARKDOWN = Leniency(marks=Leniency().marks + "*_#>\\")
_HEADER = struct.Struct("<4Q")
OMISSION = re.compile(r"(\[[^\[\]]*\]|\. ?\. ?\.(?: ?\.)?|…)")
# A sign or a decimal point belongs to its number.
_EDGE_PUNCTUATION = re.compile(r"\A(?:[\s,;:!?()\"'“”‘’—]|[-–.](?![$€£]?\d))+|[-\s.,;:!?()\"'“”‘’–—]+\Z")
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\s\u3040-\u30ff\u3400-\u9fff]+")


class Quotation:
    """Ellipses and bracketed insertions split a quotation into pieces; a piece of one word is ignored."""

    def __init__(self, text: str) -> None:
        self.text = hide_links(text)
        parts = OMISSION.split(self.text)
        pieces = [
            _piece(
                parts[at],
                open_start=at > 0 and parts[at - 1].endswith("]") and parts[at][:1].isalpha(),
                open_end=at + 1 < len(parts) and parts[at + 1].startswith("[") and parts[at][-1:].isalpha(),
            )
            for at in range(0, len(parts), 2)
        ]
        self.pieces = [piece for piece in pieces if len(_word_ends(piece.text)) > 1]
        self.unsplit = _piece(self.text)


class QuotableText(SearchText):
    """Offsets and line numbers are those of the Markdown that it was made from."""

    @classmethod
    def of(cls, markdown: str) -> "QuotableText":
        return cls(hide_links(markdown), _MARKDOWN)

    def to_bytes(self) -> bytes:
        parts = (self.letters, self.block_starts.tobytes(), self.text.encode("utf-8", "surrogatepass"))
        return b"".join([_HEADER.pack(CACHE_VERSION, *map(len, parts)), *parts])

    @staticmethod
    def from_bytes(data: bytes) -> "QuotableText | None":
        """None if `data` is cut short or comes from another version."""
        if len(data) < _HEADER.size:
            return None
        version, *sizes = _HEADER.unpack_from(data)
        usable = version == CACHE_VERSION and len(data) == _HEADER.size + sum(sizes)
        return _StoredText(memoryview(data)[_HEADER.size :], *sizes[:2]) if usable else None

    def find(self, quotation: Quotation, max_gap: int = MAX_GAP) -> Span | None:
        """From the first piece to the last, if all occur in order, at most `max_gap` characters apart."""
        if not quotation.pieces:  # With nothing left to check, only the very words will do.
            return next(self.find_all(quotation.unsplit), None)
        if len(quotation.pieces) == 1:
            return next(self.find_all(quotation.pieces[0]), None)
        if not all(piece.letters in self.letters for piece in quotation.pieces):
            return None
        chains = list(self.find_all(quotation.pieces[0]))
        for piece in quotation.pieces[1:]:
            chains = _extend(chains, self.find_all(piece, chains[0].end), max_gap) if chains else []
        return chains[0] if chains else None

    def line_of(self, offset: int) -> int:
        return self.text.count("\n", 0, offset) + 1


class _StoredText(QuotableText):
    """Most texts hold no quotation's letters, so they are never decoded."""

    def __init__(self, data: memoryview, letters_size: int, blocks_size: int) -> None:
        self.leniency = _MARKDOWN
        self.letters = bytes(data[:letters_size])
        self.block_starts = array("q", bytes(data[letters_size : letters_size + blocks_size]))
        self._encoded = data[letters_size + blocks_size :]

    @cached_property
    def text(self) -> str:  # type: ignore[override]
        return str(self._encoded, "utf-8", "surrogatepass")


class Opening(NamedTuple):
    """The first `words` words of a quotation, which `sources[source]` holds at `span`."""

    text: str
    words: int
    source: int
    span: Span


def longest_opening(quotation: Quotation, sources: Iterable[QuotableText]) -> Opening | None:
    piece = quotation.pieces[0] if quotation.pieces else quotation.unsplit
    openings = [_piece(piece.text[:end], open_start=piece.open_start) for end in _word_ends(piece.text)]
    best, words = None, MIN_OPENING_WORDS
    for index, source in enumerate(sources):
        # A shorter opening can fail where a longer one holds, as "$5" does in "$5 million".
        for count in range(words, len(openings) + 1):
            opening = openings[count - 1]
            if opening.letters not in source.letters:
                break
            if span := next(source.find_all(opening), None):
                best, words = Opening(opening.text.replace("\u2060", ""), count, index, span), count + 1
    return best


def _piece(text: str, *, open_start: bool = False, open_end: bool = False) -> Quote:
    return Quote(_EDGE_PUNCTUATION.sub("", text), open_start=open_start, open_end=open_end)


def _word_ends(text: str) -> list[int]:
    return [word.end() for word in _WORD.finditer(text) if any(map(str.isalnum, word[0]))]


def _extend(chains: list[Span], occurrences: Iterable[Span], max_gap: int) -> list[Span]:
    """Join each occurrence to the last chain that ends before it, if that is near enough."""
    extended = []
    for span in occurrences:
        before = bisect_right(chains, span.start, key=lambda chain: chain.end)
        if before and span.start - chains[before - 1].end <= max_gap:
            extended.append(Span(chains[before - 1].start, span.end))
    return extended
