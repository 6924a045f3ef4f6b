"""Durations that do not fit their own dates."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from loccit._evidence.values.finder import Value
from loccit._evidence.values.relative_dates import shifted
from loccit._pack.cues.events import Event, describe, is_day
from loccit._pack.cues.statements import Candidate, Reading, Spot, Statement
from loccit._sources.document import Span

# Days by which a period may miss its end: first and last days count or not, and a week may end on Friday.
_SLACK = {"day": 1, "week": 3, "month": 3, "year": 1}
_STARTS = re.compile(
    r"\b(?:from|between|start\w*|commenc\w+|beg[aiu]n\w*|effective|effect|opens?|opened|vom|von|ab|\w*beginn\w*|du"
    r"|debut\w*|van|vanaf|ingangs\w+|desde|del|inicio|check-in)\b"
)
_ENDS = re.compile(
    r"\b(?:until|till|through|end(?:s|ed|ing|et|e)?|expir\w+|terminat\w+|finish\w*|conclud\w+|complet\w+|clos\w+"
    r"|last day|bis|\w+ende|jusqu\w*|fin|tot|eind\w+|hasta|ate|check-out)\b"
)
_RANGE_LINK = re.compile(
    r"[\s,]*(?:\([^()]{0,40}\)[\s,]*)?(?:to|[-–—]|au|al?|t/m|and|up to|through|until"
    r"|till|bis|tot)(?: and including)?\s*"
)
_OTHER_BEFORE = re.compile(
    r"\b(?:within|every|each|per|first|the last|final|notice|renew\w*|exten\w+|additional|further|successive"
    r"|up to|least|than|about|around|roughly|approximately|nearly|almost|over|maximum"
    r"|minimum|probation\w*|grace"
    r"|warrant\w*|net|\w*frist|innerhalb|binnen|preavis)\b(?:\W+\w+){0,4}\W*$"
)
_OTHER_AFTER = re.compile(
    r"['’s ]*(?:\w+ ){0,2}?(?:notice|prior|before|after|following|in advance|thereafter"
    r"|renewal|extension|later"
    r"|earlier|ago|late|old|grace|probation\w*|warranty|per|a week|\w*frist|vor|nach)\b"
)
_FROM_START = re.compile(r"(?:after|following) (?:\w+ ){0,2}(?:start|commenc|beg[aiu]n|effect)")
_OWN_DATES = re.compile(r"[,( ]*(?:runs |running )?(?:from|start|commenc|begin)\w* (?:on )?(?:\w+ )?\d")
_IS_TERM = re.compile(r"\b(?:term|duration|lasts?|runs?|length|laufzeit|duree|looptijd|duracion)\b")
_PAYMENT_TERMS = re.compile(
    r"\b(?:net|terms?|pay\w*|due|zahl\w+|betal\w+|paiement|reglement|pago|pagamento)\b"
)


class Period(NamedTuple):
    length: int
    unit: str

    def __str__(self) -> str:
        return f"{self.length} {self.unit}{'' if self.length == 1 else 's'}"

    def fits(self, start: str, end: str) -> bool:
        expected = shifted(start, self.length, self.unit)
        return not expected or abs(_days(expected, end)) <= _SLACK[self.unit]


class _Dated(NamedTuple):
    day: str
    role: str
    spot: Spot


def period_of(value: Value) -> Period | None:
    is_whole = value.value and Decimal(value.value) % 1 == 0 and 0 < Decimal(value.value) < 10_000
    return Period(int(Decimal(value.value or 0)), value.unit) if is_whole and value.unit in _SLACK else None


def _days(start: str, end: str) -> int:
    return (date.fromisoformat(end) - date.fromisoformat(start)).days


def misfit(subject: str, period: Period, start: str, end: str, spots: list[Spot]) -> Candidate:
    explanation = (
        f"{period} from {start} would end about {shifted(start, period.length, period.unit)}, "
        f"but the stated end is {end}."
    )
    return Candidate("duration", subject, explanation, list(dict.fromkeys(spots)))


def duration_candidates(reading: Reading) -> Iterator[Candidate]:
    """A period against the start and end in its own sentence or row, or in those beside it."""
    for index, statement in enumerate(reading.statements):
        periods = _periods(reading, statement)
        if not periods or not (bounds := _bounds(reading, index, *periods[0])):
            continue
        start, end = bounds
        if any(period.fits(start.day, end.day) for period, _ in periods):
            continue
        if not _is_compound(periods, start.day, end.day):
            period, span = periods[0]
            own = reading.spot(statement.span, span)
            # Where one sentence holds all three, the period is one side and the sentence the other.
            own = reading.spot(span) if own == start.spot == end.spot else own
            subject = f"Period of {period} against its dates"
            yield misfit(subject, period, start.day, end.day, [own, start.spot, end.spot])


def _bounds(reading: Reading, index: int, period: Period, span: Span) -> tuple[_Dated, _Dated] | None:
    """The one start and the one end that are nearest to the period of a statement."""
    statement = reading.statements[index]
    own = _roles(reading, statement)
    for relative in statement.of_kind("date"):
        # "Two years from the Effective Date" has been worked out already; this finds that date again.
        if relative.role == "relative" and relative.span.start == span.start and is_day(relative):
            start = shifted(relative.value or "", -period.length, period.unit)
            if start and not any(day.role == "start" for day in own):
                own.append(_Dated(start, "start", reading.spot(statement.span, span)))
    is_whole_row = statement.headings and len(statement.cells) > 3
    near = [
        day
        for other in reading.statements[max(0, index - 2) : index + 3]
        if not is_whole_row
        and (other.paragraph == statement.paragraph or (_is_field(other) and _is_field(statement)))
        and not _periods(reading, other)
        for day in _roles(reading, other)
    ]
    above = [day for day in near if day.spot.start < span.start]
    for group in (own, own + above, own + near):
        starts, ends = ([day for day in group if day.role == role] for role in ("start", "end"))
        if len({day.day for day in starts}) == len({day.day for day in ends}) == 1:
            return starts[0], ends[0]
    return None


def _is_field(statement: Statement) -> bool:
    return statement.is_line and statement.span.end - statement.span.start < 100


def _is_compound(periods: list[tuple[Period, Span]], start: str, end: str) -> bool:
    """Whether they fit one after the other, as in two years and six months."""
    for period, _ in periods[:-1]:
        start = shifted(start, period.length, period.unit) or start
    return periods[-1][0].fits(start, end)


def _periods(reading: Reading, statement: Statement) -> list[tuple[Period, Span]]:
    """The periods that may be the length of something, unlike those of notices, renewals and limits."""
    periods = []
    for value in statement.of_kind("duration"):
        before = reading.words(max(statement.span.start, value.span.start - 60), value.span.start)
        before = f"{statement.heading_at(value.span.start)} {re.split('[,;|]', before)[-1]}"
        after = reading.words(value.span.end, min(statement.span.end, value.span.end + 40))
        is_other = (
            _OTHER_BEFORE.search(before) or _OTHER_AFTER.match(after) or value.text.lower().startswith("net")
        )
        counts_from_start = (
            _FROM_START.match(after)
            and _ENDS.search(reading.folded, statement.span.start, value.span.start)
            and not _OTHER_BEFORE.search(before)
        )
        # Even a warranty or a renewal is checked where its own dates follow it.
        has_own_dates = before.endswith(("period of", "term of")) and _OWN_DATES.match(after)
        if (period := period_of(value)) and (counts_from_start or has_own_dates or not is_other):
            periods.append((period, value.span))
    for cell, heading in zip(statement.cells, statement.headings, strict=False):
        unit = re.fullmatch(
            r"(?:(?:duration|term|length)\W+(?:in )?(day|week|month|year)|(week|month|year))s\)?", heading
        )
        if unit and re.fullmatch(r"[1-9]\d{0,3}", count := reading.text[cell.start : cell.end]):
            periods.append((Period(int(count), unit[1] or unit[2]), cell))
    return periods


def _roles(reading: Reading, statement: Statement) -> list[_Dated]:
    dates = [day for day in statement.of_kind("date") if day.role != "relative"]
    roles: list[str] = []
    start = statement.span.start
    for day in dates:
        gap = reading.folded[max(start, day.span.start - 70) : day.span.start]
        named = re.compile(r",?\s?\([^()]{0,30}date[\"”]?\)").match(reading.folded, day.span.end)
        label = statement.heading_at(day.span.start) or (named[0] if named else gap)
        cues = [
            (m.start(), role)
            for role, cue in (("start", _STARTS), ("end", _ENDS))
            for m in cue.finditer(label)
        ]
        if roles and _RANGE_LINK.fullmatch(gap) and (roles[-1] == "start" or gap.strip(", ") != "and"):
            roles[-1], cues = "start", [(0, "end")]
        if cues:
            roles.append(max(cues)[1])
        elif label == "to" or (roles and label.endswith(" to ")):
            roles.append("end")
        else:
            roles.append("")
        start = day.span.end
    return [
        _Dated(day.value or "", role, reading.spot(statement.span, day.span))
        for day, role in zip(dates, roles, strict=True)
        if role and is_day(day)
    ]


def term_lengths(reading: Reading) -> Iterator[Event]:
    """Statements of how long something runs, whose dates may stand anywhere."""
    for index, statement in enumerate(reading.statements):
        if statement.of_kind("duration"):
            for period, span in _periods(reading, statement)[:1]:
                before = reading.words(max(statement.span.start, span.start - 120), span.start)
                value = next((value for value in statement.values if value.span == span), None)
                is_term = _IS_TERM.search(before) and not re.search("pay|renew|exten", before)
                if value and is_term and not _bounds(reading, index, period, span):
                    event = describe(reading, statement, value, statement.span, None)
                    words = event.words - {
                        "durati",
                        "last",
                        "length",
                        "period",
                        "initia",
                        "total",
                        "laufze",
                        "betrag",
                    }
                    yield replace(
                        event, value=f"{period.length} {period.unit}", words=words, kinds=frozenset()
                    )


def payment_term_candidates(reading: Reading, events: list[Event]) -> Iterator[Candidate]:
    """An invoice's days to pay against its own date and due date."""
    issued, due = ([e for e in events if e.kinds == {kind}] for kind in ("issue", "due"))
    terms = [
        (period, reading.spot(statement.span, value.span))
        for statement in reading.statements
        for value in statement.of_kind("duration")
        if (period := period_of(value))
        and _PAYMENT_TERMS.search(words := reading.words(*statement.span))
        and not re.search(
            r"%|discount|skonto|end of|eom|fin de mois|receipt|deliver|late|overdue|erhalt", words
        )
    ]
    if terms and due and len({event.value for event in issued}) == 1:
        stated = [event for event in due if event.spot != terms[0][1]] or due
        start, end = issued[0], stated[0]
        if not any(period.fits(start.value, end.value) for period, _ in terms):
            period, spot = terms[0]
            yield misfit(
                "Payment terms against the due date",
                period,
                start.value,
                end.value,
                [spot, start.spot, end.spot],
            )
