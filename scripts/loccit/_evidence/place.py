"""Where some words stand in a source."""

from typing import NamedTuple

from loccit._sources.document import Span


class Place(NamedTuple):
    """A citation, the offsets of the words that it rests on, and a pin to find both again after a move."""

    loc: str
    start: int
    end: int
    pin: str

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)
