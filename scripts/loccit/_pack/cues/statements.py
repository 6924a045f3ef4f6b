"""A document as sentences, labelled lines and table rows, each with the values that it states."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from loccit._evidence.language import fold
from loccit._evidence.pinned_sentences import pinned_sentences_in
from loccit._evidence.values.finder import Value, find_values
from loccit._sources.document import Document, Span

_LONGEST_QUOTE = 600
_LONGEST_CELL = 200
_WRAPPED_FROM = 55
_CELL_GAP = re.compile(r"\||\t")
_ALIGNED_GAP = re.compile(r" {2,}|(?<!\.)\.{4,}")
_ENDS_IN_FIGURE = re.compile(r"(?: {2}|\.{4})[^a-z]{0,6}\d[\d.,' ]{0,20}[^a-z]{0,5}$")
_ENUMERATOR = re.compile(r"\s*(?:\d+\.[\d.]*|\(?\w{1,3}\)|[-*•])?\s*\t")
_OPENS_LINE = re.compile(r"\s*(?:[-*•#>]+ |\(?\w{1,2}[.)] |[*_]*[^\W\d][\w .'/()-]{1,30}[*_]*:)")
_ABBREVIATION = re.compile(r"\b(?:nos?|nr|num|inv|ref|approx|ca|in[ck]l|excl|zzgl|i\.h\.v)\.$")
_FILLED = re.compile(r"[^\W_]")


class Spot(NamedTuple):
    """The words that a finding rests on."""

    source: str
    loc: str
    start: int
    end: int
    quote: str


class Candidate(NamedTuple):
    """Statements that cannot all be right, if they are about what code takes them to be about."""

    rule: str
    subject: str
    explanation: str
    spots: list[Spot]


@dataclass
class Statement:
    span: Span
    values: list[Value]
    # Whether it fills its lines alone, as an entry of a list or a form does.
    is_line: bool = True
    # For a table's row: its cells, and the folded headings above them, if there are any.
    cells: list[Span] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    is_header: bool = False

    def of_kind(self, kind: str) -> list[Value]:
        return [value for value in self.values if value.kind == kind]

    def heading_at(self, offset: int) -> str:
        pairs = zip(self.cells, self.headings, strict=False)
        return next((heading for cell, heading in pairs if cell.start <= offset <= cell.end), "")


class Reading:
    def __init__(self, path: str, document: Document) -> None:
        self.path = path
        self.document = document
        # Struck-out and hidden text is blank here, so it is never added or compared.
        self.text = document.live_text
        self.folded = fold(self.text)
        self.is_grid = document.kind == "sheet" or bool(document.separator)
        self._values = [v for v in find_values(document) if v.role != "relative" and document.is_live(v.span)]
        self._starts = [value.span.start for value in self._values]

    @cached_property
    def statements(self) -> list[Statement]:
        statements = list(self._cut())
        self._give_headings(statements)
        return statements

    def words(self, start: int, end: int) -> str:
        """Folded text with single spaces, for matching cues."""
        return " ".join(self.folded[start:end].split())

    def spot(self, span: Span, focus: Span | None = None) -> Spot:
        return spot_in(self.path, self.document, span, focus)

    def values_in(self, span: Span) -> list[Value]:
        return self._values[bisect_left(self._starts, span.start) : bisect_left(self._starts, span.end)]

    def _cut(self) -> Iterator[Statement]:
        position, last = 0, ""
        run: Span | None = None
        is_lined = self.document.kind in ("text", "sheet")
        for unit in self.document.units:
            span = Span(position, position + len(unit.text))
            position = span.end + 1
            if unit.running:
                continue
            line = self.text[span.start : span.end]
            is_filled = bool(_FILLED.search(line))
            cells = self._cells(span) if is_filled else []
            if run and is_filled and not cells and _goes_on(last, line, is_lined=is_lined):
                run = Span(run.start, span.end)
            else:
                yield from self._sentences(run) if run else ()
                run = span if is_filled and not cells else None
                if cells:
                    yield Statement(self._trimmed(*span), self.values_in(span), cells=cells)
            last = line
        yield from self._sentences(run) if run else ()

    def _sentences(self, run: Span) -> Iterator[Statement]:
        spans: list[Span] = []
        for span in pinned_sentences_in(self.text, run):
            # The full stops of "1. März" and "invoice no. 7" end no sentence.
            if spans and (
                _ABBREVIATION.search(self.folded, max(0, spans[-1].end - 9), spans[-1].end)
                or any(value.span.end > span.start for value in self.values_in(spans[-1])[-2:])
            ):
                spans[-1] = Span(spans[-1].start, span.end)
            else:
                spans.append(span)
        return (Statement(span, self._stated_in(span), len(spans) == 1) for span in spans)

    def _stated_in(self, sentence: Span) -> list[Value]:
        """The date in a page's footer is not part of the sentence that straddles it."""
        units, units_in = self.document.units, self.document.units_in
        return [value for value in self.values_in(sentence) if not units[units_in(value.span)[0]].running]

    def _cells(self, span: Span) -> list[Span]:
        line = self.text[span.start : span.end]
        lead = _ENUMERATOR.match(line)
        if "|" in line or "\t" in line[lead.end() if lead else 0 :].strip():
            gap = _CELL_GAP
        elif len(line) < 140 and (line.strip().count("   ") > 1 or _ENDS_IN_FIGURE.search(line)):
            gap, span = _ALIGNED_GAP, self._trimmed(*span)
            if re.search(r"[a-z]{3}[.,;]? [a-z]+ [a-z]+[.,;]?$", line):  # Justified prose.
                return []
        else:
            return []
        edges = [edge for match in gap.finditer(self.text, *span) for edge in match.span()]
        edges = [span.start, *edges, span.end]
        cells = [self._trimmed(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
        return cells if len(cells) > 1 and all(end - start <= _LONGEST_CELL for start, end in cells) else []

    def _trimmed(self, start: int, end: int) -> Span:
        words = self.text[start:end]
        first = end - len(words.lstrip())
        return Span(first, max(first, start + len(words.rstrip())))

    def _give_headings(self, statements: list[Statement]) -> None:
        headings: list[str] = []
        since_row = 1
        for statement in statements:
            if not statement.cells:
                since_row += 1
                headings = headings if since_row < 3 else []
                continue
            texts = [self.words(*cell).strip("*_ ").replace("_", " ") for cell in statement.cells]
            named = [text for text in texts if text]
            has_figure = any(re.fullmatch(r"[-(]?(?!(?:19|20)\d\d$)[\d.,' ]+\)?", text) for text in named)
            has_value = any(value.kind in ("money", "key", "date", "duration") for value in statement.values)
            is_new_table = since_row or not headings or len(texts) > len(headings)
            if not has_figure and not has_value and len(named) > 1 and (is_new_table or len(named) > 3):
                headings, statement.is_header = texts, True
            elif len(texts) == len(headings) or "|" in self.text[slice(*statement.span)]:
                statement.headings = headings
            since_row = 0


def spot_in(path: str, document: Document, span: Span, focus: Span | None = None) -> Spot:
    """`span`, or the part of it around `focus` where it is long or partly struck out."""
    text, (start, end) = document.text, span if document.is_live(span) else focus or span
    if end - start > _LONGEST_QUOTE:
        focus = focus or Span(start, start)
        if focus.start - start > _LONGEST_QUOTE // 2:
            start = text.find(" ", focus.start - _LONGEST_QUOTE // 2, focus.start) + 1 or focus.start
        reach = max(start + _LONGEST_QUOTE, focus.end + 40)
        end = end if end <= reach else max(text.rfind(" ", start, reach), focus.end, start + 1)
    return Spot(path, document.cite(Span(start, end)), start, end, document.live_words(Span(start, end)))


def _goes_on(last: str, line: str, *, is_lined: bool) -> bool:
    """Whether `line` continues the sentence of the line before it."""
    last = last.rstrip()
    if _OPENS_LINE.match(line) and not line[0].islower():
        return False
    if line.lstrip()[0].islower():
        return not last.endswith((":", ";"))
    is_label_alone = last.endswith(":") and len(last) < 30 and len(line) < 30
    is_wrapped = is_lined and len(last) >= _WRAPPED_FROM and not last.startswith("#")
    return is_label_alone or is_wrapped


def number_of(value: Value) -> Decimal | None:
    return None if value.value is None else Decimal(value.value)


def written(amount: Decimal, unit: str | None) -> str:
    """An amount for a reader. Whatever the source's locale, the point is the decimal mark."""
    return f"{amount:,f} {unit or ''}".strip()
