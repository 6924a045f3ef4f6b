"""A source as the page shows it: its text, and the places in it that the page can lead to."""

from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from loccit._review.records import Excerpt, Hole, Mark, PageImage, SourceText
from loccit._sources.document import Document, Span
from loccit._sources.folder.volume import Volume
from loccit._sources.marks import labels_open_after

# Of a longer text, the page carries only the marked units and their neighbours.
WHOLE_TEXT_CHARACTERS = 2_000_000
_NEIGHBOURS = 5
_CONTEXT_CHARACTERS = 220
_LONGEST_EXCERPT = 1_500

# How much a PDF's page needs its image, for when the budget does not hold them all.
USEFUL, IMPORTANT, ESSENTIAL = 1, 2, 3


@dataclass
class ShownSource:
    # None for a file that is gone or cannot be read.
    document: Document | None
    # Page images are drawn from this file, if it still has this hash.
    file: Path | None = None
    sha256: str = ""
    fixed_width: bool = False
    # Whether its words must stay off the page.
    private: bool = False
    # The spans that the page can lead to, and how much each needs its page's image.
    marked: dict[Span, int] = field(default_factory=dict)
    # Of a PDF: each page's image or the reason for none, and each span's boxes on those images.
    images: dict[int, PageImage] = field(default_factory=dict)
    no_image: dict[int, str] = field(default_factory=dict)
    boxes: dict[Span, list[list[float]]] = field(default_factory=dict)

    @classmethod
    def of(cls, volume: Volume, file: Path, *, private: bool = False) -> "ShownSource":
        return cls(volume.document, file, volume.sha256, volume.genre != "docs", private)

    def mark(self, span: Span, weight: int = USEFUL) -> Mark:
        """Make `span` a place that the page can lead to."""
        self.marked[span] = max(weight, self.marked.get(span, 0))
        return self.name_of(span)

    def name_of(self, span: Span) -> Mark:
        """The page's name for `span`: first unit, column, last unit, column, in UTF-16 as browsers count."""
        document = self.document
        assert document
        units = document.units_in(span)
        numbers = []
        for index, offset in ((units[0], span.start), (units[-1], span.end)):
            before = document.units[index].text[: offset - document.span_of(index, index).start]
            numbers += [index, _utf16(before)]
        return ".".join(map(str, numbers))

    def to_json(self) -> SourceText:
        """The text and images' places. Call it last, when every span has been marked."""
        document = self.document
        if not document or self.private:
            return {"rows": None}
        kept = self._kept_units(document)
        rows = [
            _row(document, index) if kept is None or index in kept else None
            for index in range(len(document.units))
        ]
        return {
            "rows": rows,
            "kind": document.kind,
            "fixedWidth": self.fixed_width,
            "isGrid": document.kind == "sheet" or bool(document.separator),
            "pages": document.pages_total,
            "noImage": self.no_image,
            "boxes": {self.mark(span): boxes for span, boxes in self.boxes.items()},
        }

    def _kept_units(self, document: Document) -> set[int] | None:
        if len(document.text) <= WHOLE_TEXT_CHARACTERS:
            return None
        runs = map(document.units_in, self.marked)
        return {index for run in runs for index in range(run.start - _NEIGHBOURS, run.stop + _NEIGHBOURS)}

    @cached_property
    def holes(self) -> list[Hole]:
        """What the reader could not take in, in the order of the text."""
        if not self.document:
            return []
        pages = [unit.page or 0 for unit in self.document.units]
        holes = [
            (bisect_left(pages, gap.page + 1) if gap.page else len(pages), gap.loc, gap.reason)
            for gap in self.document.unread
        ]
        return sorted(holes, key=lambda hole: hole[0])


def _row(document: Document, index: int) -> str | list[object]:
    unit = document.units[index]
    if document.kind == "text" and not unit.marks:
        return unit.text
    flags = {"h": unit.heading, "o": unit.ocr, "r": unit.running}
    row: list[object] = [unit.text, unit.loc, unit.page, "".join(flag for flag, on in flags.items() if on)]
    marks = [[_utf16(unit.text[:start]), _utf16(unit.text[:end]), kind] for start, end, kind in unit.marks]
    return [*row, marks] if marks else row


def _utf16(text: str) -> int:
    """Its length as browsers count."""
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def excerpt_at(document: Document, span: Span) -> Excerpt:
    """The words of `span`, and what stands around them in their own units."""
    units = document.units_in(span)
    start, end = document.span_of(units[0], units[-1])
    before, quote, after = map(document.shown, (Span(start, span.start), span, Span(span.end, end)))
    if len(before) > _CONTEXT_CHARACTERS:
        kept = before[-_CONTEXT_CHARACTERS:].split(" ", 1)[-1]
        before = "".join([*labels_open_after(before.removesuffix(kept)), "… ", kept])
    if len(quote) > _LONGEST_EXCERPT:
        quote, after = quote[:_LONGEST_EXCERPT], " …"
    elif len(after) > _CONTEXT_CHARACTERS:
        after = after[:_CONTEXT_CHARACTERS].rsplit(" ", 1)[0] + " …"
    return {"before": before, "quote": quote, "after": after}
