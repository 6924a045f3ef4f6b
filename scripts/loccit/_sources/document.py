"""The one text that readers, checkers, search and the review page all see."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from loccit._errors import InputError
from loccit._sources import addresses
from loccit._sources.addresses import CELL_SEPARATOR, Area, Place
from loccit._sources.marks import KINDS, NOT_LIVE, Mark, MarkKind, blank_dead, with_labels

Kind = Literal["text", "pdf", "sheet", "document"]

SHORT_PAGE_LINES = 30
_LONGEST_ADDRESS = 1000
_TWO_SHEETS = re.compile(r"(.+?![A-Z]+\d+(?::[A-Z]+\d+)?) ?[-–] ?(.+!.+)")


class UnreadableError(InputError):
    """No part of a file can be read. `reason` gives the cause and the remedy, without the file's name."""

    def __init__(self, reason: str, name: str = "") -> None:
        super().__init__(reason, name)
        self.reason = reason
        self.name = name

    def __str__(self) -> str:
        return f"{self.name}: {self.reason}" if self.name else self.reason


class Unit(NamedTuple):
    """A line, paragraph or row, with an address that a person can find in the original.

    `section` is the document's own number for the clause that holds the unit, such as `4.2`.
    `running` marks a repeated page header, footer or page number, which a sentence may straddle.
    `marks` are the parts of `text` that are struck out, hidden and so on.
    """

    loc: str
    text: str
    page: int | None = None
    section: str | None = None
    heading: bool = False
    ocr: bool = False
    running: bool = False
    marks: tuple[Mark, ...] = ()

    @property
    def shown(self) -> str:
        """Its text with every marked part in a label."""
        return with_labels(self.text, self.marks, 0, len(self.text)) if self.marks else self.text


class Unread(NamedTuple):
    """Text that is, or may be, in the file and not in `units`. `page` is set if a page is incomplete."""

    loc: str
    reason: str
    page: int | None = None


class Span(NamedTuple):
    """Character offsets into `Document.text`; `end` is exclusive."""

    start: int
    end: int


def _blanked(unit: Unit) -> Unit:
    text = blank_dead(unit.text, unit.marks)
    marks = [mark for mark in unit.marks if mark.kind not in NOT_LIVE and text[mark.start : mark.end].strip()]
    return unit._replace(text=text, marks=tuple(marks), heading=unit.heading and bool(text.strip()))


@dataclass(eq=False)
class Document:
    kind: Kind
    units: list[Unit]
    extractor: str
    unread: list[Unread] = field(default_factory=list)
    pages_total: int | None = None
    end_marker: str | None = None
    #: What was left out or assumed without being a gap, such as a logo or a guessed encoding.
    remarks: list[str] = field(default_factory=list)
    #: The number of printed lines on each page of a PDF.
    page_lines: list[int] = field(default_factory=list)
    #: The separator that a CSV file uses between cells.
    separator: str | None = None

    @property
    def lines_total(self) -> int | None:
        """The number of lines of a text file; None for other kinds."""
        return len(self.units) if self.kind == "text" else None

    @property
    def pages_read(self) -> int | None:
        """The number of pages of a PDF with nothing unread on them; None for other kinds."""
        if self.pages_total is None:
            return None
        return self.pages_total - len({gap.page for gap in self.unread if gap.page})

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

    @cached_property
    def marks(self) -> list[Mark]:
        """Every unit's marks, in order, as offsets into `text`."""
        return [
            Mark(self._starts[index] + start, self._starts[index] + end, kind)
            for index, unit in enumerate(self.units)
            for start, end, kind in unit.marks
        ]

    @cached_property
    def _reach_of_marks(self) -> list[int]:
        """For each mark, the furthest end up to it: marks overlap, so their own ends are not in order."""
        return list(accumulate([mark.end for mark in self.marks], max))

    def marks_in(self, span: Span) -> list[Mark]:
        """The marks that share a character with `span`, whole."""
        first = bisect_right(self._reach_of_marks, span.start)
        last = bisect_left(self.marks, (span.end,))
        return [mark for mark in self.marks[first:last] if mark.end > span.start]

    def marked(self, span: Span) -> tuple[MarkKind, ...]:
        """The kinds of marked text that `span` touches."""
        if not self.marks:
            return ()
        touched = {mark.kind for mark in self.marks_in(span)}
        return tuple(kind for kind in KINDS if kind in touched)

    def is_live(self, span: Span) -> bool:
        """Whether all of `span` is what the document says."""
        return NOT_LIVE.isdisjoint(self.marked(span))

    @property
    def live(self) -> "Document":
        """This document with spaces in place of whatever is not live. Offsets and addresses are the same."""
        return self._without_dead_text or self

    @cached_property
    def _without_dead_text(self) -> "Document | None":
        if not any(mark.kind in NOT_LIVE for mark in self.marks):
            return None
        return replace(self, units=[_blanked(unit) if unit.marks else unit for unit in self.units])

    @property
    def live_text(self) -> str:
        return self.live.text

    def live_words(self, span: Span) -> str:
        """The words of `span` without those that are not live, which is how a claim quotes them."""
        live = self.live_text[span.start : span.end]
        return live if self.is_live(span) else " ".join(live.split())

    def shown(self, span: Span) -> str:
        """The text of `span` for a person or a model: every marked part is in its label."""
        return with_labels(self.text, self.marks_in(span), span.start, span.end)

    def cite(self, span: Span) -> str:
        """An address, without parentheses, that `locate` resolves to whole units around `span`."""
        indexes = self.units_in(span)
        first, last = indexes[0], indexes[-1]
        if span.end >= self._starts[last + 1] and last + 1 < len(self.units):
            last += 1  # The span ends with the line feed between two units.
        if self.kind == "sheet":
            return self._cite_rows(first, last)
        if self.kind == "pdf" and (anchor := self._cite_section(first, last)):
            return anchor
        start, end = self.units[first].loc, self.units[last].loc
        if first == last:
            return start
        part, _, paragraph = end.rpartition(" ")
        same_part = paragraph.startswith("¶") and start.rpartition(" ")[0] == part
        return f"{start}-{paragraph if same_part else end}"

    def locate(self, loc: str) -> Span | None:
        """The text at an address, or None if this document has no such place."""
        if len(loc) > _LONGEST_ADDRESS:
            return None
        loc = addresses.tidy(loc)
        if self.kind == "text":
            lines = addresses.parse_lines(loc)
            if lines and 1 <= lines[0] <= lines[1] <= len(self.units):
                return self.span_of(lines[0] - 1, lines[1] - 1)
            return None
        if self.kind == "sheet":
            return self._locate_cells(loc) or self._locate_across_sheets(loc)
        for start, end in addresses.parse_places(loc):
            first, last = self._units_at(start), self._units_at(end)
            if first and last and first[0] <= last[0]:
                return self.span_of(first[0], max(first[-1], last[-1]))
        return None

    # Pages, slides, notebook cells and flowing text

    @cached_property
    def _parts(self) -> dict[str, range]:
        """The units of each page, slide or cell. A flowing document is one part without a name."""
        parts: dict[str, range] = {}
        for index, unit in enumerate(self.units):
            name = unit.loc.partition("¶")[0].rstrip()
            parts[name] = range(parts[name].start if name in parts else index, index + 1)
        return parts

    def _units_at(self, place: Place) -> range:
        indexes = self._parts.get(addresses.part_of(place), range(0))
        if place.paragraph is not None:
            return indexes[place.paragraph - 1 : place.paragraph] if place.paragraph else range(0)
        if place.section:
            return self._section_in(indexes, place.section)
        if indexes and place.part == "p" and self._lines_on(indexes) > SHORT_PAGE_LINES:
            return range(0)
        return indexes

    def _lines_on(self, indexes: range) -> int:
        page = self.units[indexes[0]].page or 0
        return self.page_lines[page - 1] if 0 < page <= len(self.page_lines) else len(indexes)

    def _section_in(self, indexes: range, section: str) -> range:
        """The units of a section and its subsections; none if the number is used twice."""
        wanted = section.rstrip(".").replace("(", ".").replace(")", "").casefold() + "."
        body = [index for index in indexes if not self.units[index].running]
        hits = [
            position
            for position, index in enumerate(body)
            if f"{self.units[index].section or ''}.".casefold().startswith(wanted)
        ]
        if not hits or hits[-1] - hits[0] >= len(hits):
            return range(0)
        return range(body[hits[0]], body[hits[-1]] + 1)

    def _cite_section(self, first: int, last: int) -> str | None:
        """`p3 §4.2`, if that clause starts on the page and adds at most its heading to the units."""
        unit = self.units[first]
        if not unit.section:
            return None
        page = unit.loc.partition(" ")[0]
        found = self._section_in(self._parts[page], unit.section)
        if not found or found[-1] != last or found[0] not in (first, first - 1):
            return None
        if found[0] < first and not self.units[found[0]].heading:
            return None
        earlier = (self.units[index] for index in range(found[0] - 1, -1, -1))
        before = next((other.section for other in earlier if not other.running), None)
        return None if before == unit.section else f"{page} §{unit.section}"

    # Spreadsheets

    @cached_property
    def _sheets(self) -> dict[str, dict[int, Area]]:
        """For each sheet, the cells of each of its units."""
        sheets: dict[str, dict[int, Area]] = {}
        for index, unit in enumerate(self.units):
            label, _, cells = unit.loc.rpartition("!")
            if area := addresses.parse_area(cells):
                sheets.setdefault(label, {})[index] = area
        return sheets

    def _cite_rows(self, first: int, last: int) -> str:
        label = self.units[first].loc.rpartition("!")[0]
        rows = self._sheets[label]
        if last not in rows:
            return f"{self.units[first].loc}-{self.units[last].loc}"
        tops, lefts, bottoms, rights = zip(*(rows[index] for index in range(first, last + 1)), strict=True)
        return addresses.format_area(label, Area(min(tops), min(lefts), max(bottoms), max(rights)))

    def _sheet_named(self, label: str) -> dict[int, Area]:
        if label in self._sheets:
            return self._sheets[label]
        keys = addresses.sheet_keys(label)
        named = [rows for name, rows in self._sheets.items() if addresses.sheet_keys(name)[0] in keys]
        return named[0] if len(named) == 1 else {}

    def _locate_cells(self, loc: str) -> Span | None:
        label, _, cells = loc.rpartition("!")
        wanted = addresses.parse_area(cells)
        if not wanted or wanted.left > wanted.right:
            return None
        hits = [
            (index, area)
            for index, area in self._sheet_named(label).items()
            if wanted.top <= area.top <= wanted.bottom
            and wanted.left <= area.right
            and area.left <= wanted.right
        ]
        if not hits:
            return None
        (first, top), (last, bottom) = hits[0], hits[-1]
        start = self._cell(first, max(wanted.left - top.left, 0)).start
        end = self._cell(last, wanted.right - bottom.left).end
        if wanted.right >= bottom.right:
            end = self.span_of(last, last).end
        return Span(start, end) if start < end else None

    def _cell(self, index: int, column: int) -> Span:
        cells = self.units[index].text.split(CELL_SEPARATOR)[: column + 1]
        end = self._starts[index] + len(CELL_SEPARATOR.join(cells))
        return Span(end - len(cells[-1]), end)

    def _locate_across_sheets(self, loc: str) -> Span | None:
        match = _TWO_SHEETS.fullmatch(loc)
        first, last = (self._locate_cells(match[1]), self._locate_cells(match[2])) if match else (None, None)
        return Span(first.start, last.end) if first and last and first.start <= last.start else None
