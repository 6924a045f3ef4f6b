"""A document's dates, amounts, durations, percentages, counts and keys, each with its place."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

from loccit._evidence.language import fold
from loccit._evidence.values.columns import numeric_cells
from loccit._evidence.values.dates import find_dates
from loccit._evidence.values.keys import find_keys
from loccit._evidence.values.locale import Locale, locale_of
from loccit._evidence.values.quantities import QuantityReader
from loccit._evidence.values.relative_dates import DATE_NAME, link_after, name_of_date, shifted
from loccit._sources.document import Document, Span
from loccit._sources.marks import NOT_LIVE, MarkKind
from loccit._store.files import Json

Kind = Literal["date", "money", "duration", "percentage", "count", "key", "number"]

# The label that ends just before a value. The first role that fits is taken.
_ROLES = {
    "money": {
        "subtotal": r"sub[ -]?tota+l|sous-total|zwischensumme|netto\w*|total (?:ht|net|excl\w*|before tax)"
        r"|(?:excl\w*\.?|ohne|zzgl\.?) (?:btw|vat|mwst)|net (?:amount|total)|base imponible",
        "total": r"(?:gesamt|rechnungs|end|brutto)(?:betrag|summe)|gesamt|summe|(?:totaal|factuur)bedrag"
        r"|tota+l(?! (?:vat|tax|tva|btw|iva))(?: [a-z.]+){0,3}"
        r"|(?:amount|balance) due|a payer|te betalen|a pagar",
        "tax": r"(?:vat|tax|gst|mwst|ust|umsatzsteuer|mehrwertsteuer|tva|btw|iva)\.?(?: ?\(?[\d.,]+ ?%\)?)?",
    },
    "date": {
        "due": r"due(?: date| on| by)?|payable (?:by|on)|fallig(?: am|keit\w*)|zahlbar bis|echeance"
        r"|vervaldatum|venci?mi?ento",
        "issued": r"invoice date|date of (?:issue|invoice)|issue date|issued(?: on)?|rechnungsdatum"
        r"|factuur ?datum|date de (?:la )?factur\w+|fecha de (?:factura|emision)|data de emissao",
    },
}
_ROLE_PATTERNS = {
    kind: re.compile(
        r"\b(?:" + "|".join(f"(?P<{role}>{words})" for role, words in roles.items()) + r")[\s:|*=.]{0,20}$"
    )
    for kind, roles in _ROLES.items()
}
_LABEL_REACH = 48
_ENDS_IN_NUMBER = re.compile(r"\d[.,]?\Z")
_STARTS_IN_NUMBER = re.compile(r"[.,]?\d")


class Value(NamedTuple):
    kind: Kind
    value: str | None
    """An ISO date, an exact decimal or a key. None when the text is ambiguous: see `readings`."""
    unit: str | None
    """A currency code, a period such as `day`, `%`, the counted noun, or a key's type."""
    loc: str
    text: str
    span: Span
    readings: tuple[str, ...] = ()
    role: str | None = None
    """What its label calls it: `total`, `subtotal`, `tax`, `issued` or `due`. `relative` if computed."""
    marked: tuple[MarkKind, ...] = ()
    """Such as `quoted`, for an amount in an earlier message."""

    @property
    def ambiguous(self) -> bool:
        return self.value is None

    def to_json(self) -> Json:
        fields = self._asdict() | {"ambiguous": self.ambiguous, "readings": list(self.readings)}
        fields["marked"] = list(self.marked)
        return {name: value for name, value in fields.items() if name != "span"} | self.span._asdict()


def find_values(document: Document, locale: Locale | None = None) -> list[Value]:
    """Every value in reading order. Without `locale`, the document's own conventions apply.

    Text that is not live holds no values, and a merged cell's value is given once.
    """
    text = document.live_text
    folded = fold(text)

    def value(kind: Kind, start: int, end: int, readings: Sequence[str], unit: str | None = None) -> Value:
        span, options = Span(start, end), tuple(dict.fromkeys(readings))
        label = kind in _ROLE_PATTERNS and _ROLE_PATTERNS[kind].search(
            folded, max(0, start - _LABEL_REACH), start
        )
        only, several = (options[0], ()) if len(options) == 1 else (None, options)
        role = label.lastgroup if label else None
        return Value(kind, only, unit, document.cite(span), text[start:end], span, several, role)

    dates = list(find_dates(text, folded))
    locale = locale_of(folded, dates, locale)
    values = []
    for date in dates:
        days = [date.readings[locale.date_order]] if locale.date_order in date.readings else None
        readings = [day.iso() for day in days or date.readings.values()]
        values.append(value("date", date.start, date.end, readings))
    undated = _blanked(folded, (date.span for date in values))
    keys = [
        value("key", key.start, key.end, [text[key.start : key.end]], key.type)
        for key in find_keys(text, folded)
        if undated[key.start] != "\0"
    ]
    rest = _blanked(undated, (key.span for key in keys))
    reader = QuantityReader(text, rest, locale, numeric_cells(text, folded))
    for start, end, kind, numbers, unit in reader.read():
        readings = [text[start:end]] if kind == "key" else [format(number, "f") for number in numbers]
        values.append(value(kind, start, end, readings, unit))
    for start, end, readings in list(_relative_dates(folded, values)):
        values.append(value("date", start, end, readings)._replace(role="relative"))
    found = sorted(values + keys, key=lambda found: found.span)
    if not document.marks:
        return found
    marked = [value._replace(marked=document.live.marked(value.span)) for value in found]
    return [value for value in marked if "repeated" not in value.marked and _is_whole(document, value.span)]


def _is_whole(document: Document, span: Span) -> bool:
    """Whether no digit of it may be missing, or lie beyond words that were taken out."""
    for start, end, kind in document.marks_in(Span(span.start - 2, span.end + 2)):
        before, after = document.text[max(0, start - 2) : start], document.text[end : end + 2]
        sides = [_ENDS_IN_NUMBER.search(before), _STARTS_IN_NUMBER.match(after)]
        if (kind == "undecodable" and any(sides)) or (kind in NOT_LIVE and all(sides)):
            return False
    return True


def _blanked(folded: str, spans: Iterable[Span]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        if start >= position:
            pieces += [folded[position:start], "\0" * (end - start)]
            position = end
    return "".join([*pieces, folded[position:]])


def _relative_dates(folded: str, values: list[Value]) -> Iterator[tuple[int, int, list[str]]]:
    dates = {date.span.start: date for date in values if date.kind == "date"}
    named: defaultdict[str | None, set[tuple[str, ...]]] = defaultdict(set)
    for date in dates.values():
        named[name_of_date(folded, *date.span)].add(_options(date))
    for period in values:
        link = link_after(folded, period.span.end) if period.kind == "duration" else None
        if (
            not link
            or not period.value
            or not period.unit
            or Decimal(period.value) != int(Decimal(period.value))
        ):
            continue
        direction, at = link
        if at in dates:
            end, bases = dates[at].span.end, _options(dates[at])
        elif (name := DATE_NAME.match(folded, at)) and len(named[name[0]]) == 1:
            end, (bases,) = name.end(), named[name[0]]
        else:
            continue
        days = [shifted(base, direction * int(Decimal(period.value)), period.unit) for base in bases]
        if all(days):
            yield period.span.start, end, [day for day in days if day]


def _options(value: Value) -> tuple[str, ...]:
    return (value.value,) if value.value else value.readings
