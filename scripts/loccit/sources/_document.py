"""The one text that readers, checkers, search and the review page all see."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

Kind = Literal["text", "pdf", "sheet", "document"]


class Unit(NamedTuple):
    """A line, paragraph or row, with an address that a person can find in the original."""

    loc: str
    text: str
    page: int | None = None
    section: str | None = None
    heading: bool = False
    ocr: bool = False


class Unread(NamedTuple):
    loc: str
    reason: str


class Span(NamedTuple):
    """Character offsets into `Document.text`; `end` is exclusive."""

    start: int
    end: int


@dataclass(eq=False)
class Document:
    kind: Kind
    units: list[Unit]
    extractor: str
    unread: list[Unread] = field(default_factory=list)
    pages_total: int | None = None
    end_marker: str | None = None

    @cached_property
    def text(self) -> str:
        """Every unit's text, joined by line feeds."""
        return "\n".join([unit.text for unit in self.units])

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate([len(unit.text) + 1 for unit in self.units])]

    def span_of(self, first: int, last: int) -> Span:
        """The text of the units with indexes `first` to `last`, inclusive."""
        return Span(self._starts[first], self._starts[last + 1] - 1)

    def units_in(self, span: Span) -> range:
        """The indexes of the units that `span` touches."""
        first = bisect_right(self._starts, span.start) - 1
        last = bisect_right(self._starts, max(span.start, span.end - 1)) - 1
        return range(first, min(last + 1, len(self.units)))

    def cite(self, span: Span) -> str:
        """The address of `span`, such as `L3-L5`, without parentheses."""
        indexes = self.units_in(span)
        first, last = self.units[indexes[0]].loc, self.units[indexes[-1]].loc
        return first if first == last else f"{first}-{last}"

    def locate(self, loc: str) -> Span | None:
        """The text at an address, or None if this document has no such place."""
        ends = [self._indexes.get(end.strip()) for end in loc.strip("() ").split("-")]
        first, last = ends[0], ends[-1]
        if first is None or last is None or first > last:
            return None
        return self.span_of(first, last)

    @cached_property
    def _indexes(self) -> dict[str, int]:
        return {unit.loc: index for index, unit in enumerate(self.units)}
