"""Choosing which occurrence of a quotation a claim cites, when the source repeats the words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from loccit._evidence.quotes.folding import skeleton
from loccit._sources.document import Span

_HEADING_MARKS = re.compile(r" {0,3}(#{1,6})\s")
# Below every Markdown heading: the level of a title that is only bold, or plain.
_UNMARKED = 7


class _Title(NamedTuple):
    first_line: int
    last_line: int
    fills_lines: bool


class Sections:
    """Where a named section lies, whether or not the text marks its headings."""

    def __init__(self, text: str) -> None:
        lines = text.split("\n")
        letters = list(map(skeleton, lines))
        self._letters = b"".join(letters)
        self._letter_starts = [0, *accumulate(map(len, letters))]
        self._starts = [0, *accumulate(len(line) + 1 for line in lines)]
        marked = ((number, _HEADING_MARKS.match(line)) for number, line in enumerate(lines))
        self._levels = {number: len(marks[1]) for number, marks in marked if marks}

    def mentions(self, name: str) -> bool:
        return skeleton(name) in self._letters

    def named(self, name: str) -> list[Span]:
        """From each heading of this name to the next marked heading that is not below it."""
        found = list(self._title_lines(skeleton(name)))
        sections = []
        for first, last, _ in [title for title in found if title.fills_lines] or found:
            level = self._levels.get(first, _UNMARKED)
            end = next((n for n, other in self._levels.items() if n > last and other <= level), -1)
            sections.append(Span(self._starts[first], self._starts[end]))
        return sections

    def _title_lines(self, letters: bytes) -> Iterator[_Title]:
        """Where these letters stand as a title. A mention in a sentence is none."""
        if not letters:
            return
        for match in re.finditer(re.escape(letters), self._letters):
            first = bisect_right(self._letter_starts, match.start()) - 1
            last = bisect_left(self._letter_starts, match.end()) - 1
            opens = self._letter_starts[first] == match.start()
            closes = self._letter_starts[last + 1] == match.end()
            if opens or (closes and first in self._levels):
                yield _Title(first, last, opens and closes)


@dataclass
class Citation:
    """A claim's quotation: the part and the section that its reader gave, and everywhere it occurs."""

    part: int
    section: str
    places: list[Span]


def settle(citations: Sequence[Citation], sections: Sections) -> None:
    """Leave each citation one place, and a section only if that place can lie in it."""
    for citation in citations:
        _keep_to_section(citation, sections)
    certain = [(number, c) for number, c in enumerate(citations) if len(c.places) == 1]
    previous = -1
    for number, citation in enumerate(citations):
        # Claims come in the passage's order, so the others of the same part show where this one belongs.
        places = citation.places
        peers = [(at, c.places[0].start) for at, c in certain if c.part == citation.part]
        if peers and peers[0][0] > number:
            place = next((p for p in reversed(places) if p.start <= peers[0][1]), places[0])
        else:
            place = next((p for p in places if p.start > previous), places[-1])
        citation.places, previous = [place], place.start


def _keep_to_section(citation: Citation, sections: Sections) -> None:
    places, named = citation.places, sections.named(citation.section)
    if len(places) == 1:
        # A converter may flatten heading levels, so only a heading that comes too late is surely wrong.
        fits = named[0].start <= places[0].start if named else sections.mentions(citation.section)
    else:
        # An unmarked section has no known end, so only the first place after its title is surely in it.
        firsts = (next((p for p in places if s.start <= p.start < s.end), None) for s in named)
        inside = sorted(set(filter(None, firsts)))
        citation.places, fits = inside or places, bool(inside)
    if not fits:
        citation.section = ""
