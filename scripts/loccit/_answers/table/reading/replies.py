"""One cell of a reader's reply, checked by code."""

from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

from loccit._answers.table.model.records import BORDERLINE, Cell, Column, Evidence
from loccit._answers.table.model.values import FORMS, doubt_about, normalised
from loccit._answers.table.reading.subjects import Piece
from loccit._evidence.passages import cut_to
from loccit._evidence.pins import place_at
from loccit._evidence.quotes.finder import QuoteMatch, find_quote
from loccit._evidence.values.finder import find_values
from loccit._evidence.values.unstated import missing_values
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten
from loccit._work.workflow import ReplyRefusedError

_MEASURED_TYPES = ("date", "duration", "money")
_SURROUNDINGS = 1_200
_LONGEST_REMARK = 400
_BIRTH_DATE = "[REDACTED:dob]"
_LONGEST_LEAD = 4_000


class Reading(NamedTuple):
    """What one sitting made of one question. `leads` is where to look again if no quote was found."""

    cell: Cell
    leads: list[Piece]

    def to_json(self) -> Json:
        return self.cell.to_json() | (
            {"leads": [lead.to_json() for lead in self.leads]} if self.leads else {}
        )

    @classmethod
    def from_json(cls, record: Json) -> "Reading":
        return cls(Cell.from_json(record), list(map(Piece.from_json, record.get("leads", []))))


def evidence_at(volume: Volume, span: Span) -> Evidence:
    place = place_at(volume, span)
    quote = None if volume.redactor.redacts else " ".join(volume.document.shown(span).split())
    return Evidence(volume.path, place.loc, quote, span.start, span.end, place.pin)


def around(volume: Volume, span: Span, reach: int = _SURROUNDINGS) -> Piece:
    end = min(span.end + reach, len(volume.document.text))
    return Piece(volume.path, volume.sha256, Span(max(span.start - reach, 0), end))


class CellChecker:
    """Checks the cells that a reader gave for these volumes."""

    def __init__(self, volumes: Sequence[Volume]) -> None:
        self._volumes = {volume.path: volume for volume in volumes}
        self._values_in = cache(find_values)

    def check(self, column: Column, given: Json) -> Reading:
        """The cell as it may be stored."""
        reading = self._checked(column, given)
        for evidence in reading.cell.evidence:
            volume, span = self._volumes[evidence.path], Span(evidence.start, evidence.end)
            # In another spelling than the source's, a birth date would pass for any date.
            if (
                column.type == "date"
                and reading.cell.value
                and volume.redactor.hides_birth_date(volume, span)
            ):
                reading.cell.value, reading.cell.reason = _BIRTH_DATE, None
            reading.cell.rewrite(partial(volume.redactor.retell_at, volume=volume, span=span, copied=False))
        return reading

    def _checked(self, column: Column, given: Json) -> Reading:
        cell = Cell(given["state"], note=_remark(given.get("note")), asked=column.key)
        leads = self._find_quotes(given.get("quotes") or [], cell)
        doubt = _remark(given.get("doubt"))
        if doubt or given.get("dissent"):
            cell.dissent = round(given.get("dissent") or BORDERLINE)
        if cell.state == "unclear":
            cell.doubt(cell.note or "The text leaves it open.")
        if cell.borderline:
            cell.doubt(f"Another reading: {doubt}" if doubt else "The reader calls it borderline.")
        if cell.state == "absent":
            return Reading(cell, [])
        if not cell.evidence:
            said = _remark(given.get("value")) or cell.note or "something"
            reason = f"The reader found an answer ({said}), but no quote of it is live text of the file."
            return Reading(Cell("unread", reason=reason), leads)
        if cell.state == "answered":
            self._take_value(column, given.get("value"), cell)
        return Reading(cell, [])

    def _find_quotes(self, quotes: list[Json], cell: Cell) -> list[Piece]:
        """Give the cell the quotes that are found, and return where the others were meant to be."""
        leads = []
        for quote in quotes:
            named = self._volumes.get(quote.get("file") or "")
            matches = [
                (volume, _match(volume, quote)) for volume in ([named] if named else self._volumes.values())
            ]
            volume, match = next((pair for pair in matches if pair[1].span), matches[0])
            # Struck or hidden words can show why a cell is unclear or absent, and never an answer.
            if match.span and (cell.state != "answered" or volume.document.is_live(match.span)):
                if (evidence := evidence_at(volume, match.span)) not in cell.evidence:
                    cell.evidence.append(evidence)
                continue
            for loc in filter(None, (quote.get("at"), match.citation, match.nearest_citation)):
                if place := volume.document.locate(loc):
                    leads.append(around(volume, cut_to(volume.document.text, place, _LONGEST_LEAD)))
        return leads

    def _take_value(self, column: Column, given: object, cell: Cell) -> None:
        cell.value = normalised(column, given)
        if cell.value is None and column.type in ("yes_no", "choice"):
            raise ReplyRefusedError(f"The value of {column.id} must be {FORMS[column.type]}, not {given!r}.")
        if cell.value is None:
            cell.state = "unclear"
            cell.doubt(f"The reader's answer ({_remark(given) or 'none'}) is not {FORMS[column.type]}.")
            return
        cited, nearby, stated = [], [], []
        for evidence in cell.evidence:
            volume = self._volumes[evidence.path]
            units = volume.document.units_in(Span(evidence.start, evidence.end))
            span = volume.document.span_of(units[0], units[-1])
            cited.append(volume.document.live_text[span.start : span.end])
            nearby.append(volume.words(around(volume, span).span))
            if column.type in _MEASURED_TYPES:
                values = self._values_in(volume.document)
                inside = [v for v in values if v.span.start < span.end and span.start < v.span.end]
                stated += [found for found in inside if volume.document.is_live(found.span)]
            if (
                "unticked" in volume.document.marked(Span(evidence.start, evidence.end))
                and cell.value != "no"
            ):
                cell.doubt("The quoted option is not ticked.")
            if any(volume.document.units[index].ocr for index in units):
                cell.doubt("The quote was read from a scan, so compare it with the page.")
        if doubt := doubt_about(column, cell.value, "\n".join(cited), stated):
            cell.doubt(doubt)
        if cell.note and (missing := missing_values(cell.note, "\n".join(nearby))):
            cell.doubt(
                f"The text around the quotes lacks {', '.join(missing)}, from the reader's note: {cell.note}"
            )


def _match(volume: Volume, quote: Json) -> QuoteMatch:
    match = find_quote(volume.document, quote["quote"], quote.get("at") or None)
    # Words that stand in several places, none of them the one cited, are still the source's words.
    anywhere = match if match.found else find_quote(volume.document, quote["quote"])
    return anywhere if anywhere.found else match


def _remark(text: object) -> str | None:
    return shorten(one_line(str(text or "")).strip(), _LONGEST_REMARK) or None
