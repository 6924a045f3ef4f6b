"""A cell's value in the one form of its type, and whether the cited text states it.

The forms: `yes` or `no`, `2025-03-01` or `2025-03`, `30 days`, `1200.50 USD`, and `12.5` or `12.5%`.
"""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from loccit._answers.table.model.records import Column, Value
from loccit._evidence.values import finder
from loccit._evidence.values.locale import Locale
from loccit._evidence.values.unstated import missing_values
from loccit._sources.document import Document, Unit
from loccit._store.markdown import one_line

FORMS = {
    "yes_no": "yes or no",
    "choice": "one of the choices",
    "text": "a text",
    "list": "a list",
    "date": "one date, such as 2025-03-01",
    "duration": "one period, such as 30 days",
    "money": "one amount with its currency, such as 1200.50 EUR",
    "number": "one number, such as 12.5 or 12.5%",
}
_DIGITS = r"-?\d{1,24}(?:\.\d{1,12})?"
_QUANTITY = re.compile(rf"({_DIGITS}) ?(%|[A-Za-z][A-Za-z ]*)?")
_NUMBER = re.compile(rf"{_DIGITS}%?")
_MONEY = re.compile(rf"{_DIGITS} [A-Z]{{3}}")
_ISO_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])")
_GROUPING_COMMA = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_ENGLISH = Locale("en", decimal_mark=".")


class Quantity(NamedTuple):
    amount: Decimal
    unit: str


def quantity_of(value: Value) -> Quantity | None:
    """The two halves of a duration, an amount or a number."""
    match = _QUANTITY.fullmatch(value) if isinstance(value, str) else None
    return Quantity(Decimal(match[1]), match[2] or "") if match else None


def shown(value: Value) -> str:
    return "; ".join(value) if isinstance(value, list) else value or ""


def normalised(column: Column, given: object) -> Value:
    """`given` as a value of the column's type, or None if it is not one."""
    if isinstance(given, bool):
        given = "yes" if given else "no"
    parts = given if isinstance(given, list) else [given]
    texts = list(dict.fromkeys(one_line(str(part)).strip() for part in parts if part is not None))
    texts = list(filter(None, texts))
    if column.type == "list":
        return texts or None
    text = "; ".join(texts)
    if column.type in ("yes_no", "choice"):
        options = column.choices or ("yes", "no")
        return next((option for option in options if option.casefold() == text.casefold()), None)
    if column.type == "text":
        return text or None
    return _measured(column.type, text)


def _measured(kind: str, text: str) -> str | None:
    plain = _GROUPING_COMMA.sub("", text)
    if kind == "number":
        plain = plain.replace(" %", "%")
        return plain if _NUMBER.fullmatch(plain) else None
    if (kind == "money" and _MONEY.fullmatch(plain)) or (kind == "date" and _ISO_DATE.fullmatch(text)):
        return plain
    found = finder.find_values(Document("text", [Unit("L1", text)], "value"), _ENGLISH)
    # Words beside the value, as in "up to 30 days", would be lost.
    if len(found) != 1 or found[0].kind != kind or found[0].text != text or not found[0].value:
        return None
    value, unit = found[0].value, found[0].unit
    if kind == "date":
        return value if _ISO_DATE.match(value) else None
    if kind == "duration" and unit and value != "1":
        unit += "s"
    return f"{value} {unit}" if unit else None


def doubt_about(column: Column, value: Value, cited: str, stated: Sequence[finder.Value]) -> str | None:
    """Why code cannot confirm `value`. `stated` are the values that code reads in the `cited` text."""
    if column.type in ("yes_no", "choice"):
        return None
    same_kind = [found for found in stated if found.kind == column.type]
    if column.type == "date":
        if any(found.value == value for found in same_kind):
            return None
        if either := next((found for found in same_kind if value in found.readings), None):
            return f"The date can be read as {' or '.join(either.readings)}."
        if rival := next((found for found in same_kind if _is_swapped(found.value, shown(value))), None):
            return f"By the document's own conventions the date is {rival.value}."
    elif column.type in ("money", "duration") and (quantity := quantity_of(value)):
        unit = quantity.unit if column.type == "money" else quantity.unit.removesuffix("s")
        same_size = [found for found in same_kind if abs(quantity.amount) in map(abs, _amounts(found))]
        for found in same_size:
            if found.unit in (unit, None) and quantity.amount in _amounts(found):
                return (
                    f"The figure can be read as {' or '.join(found.readings)}." if found.ambiguous else None
                )
        if same_size:
            return f"The cited text gives {same_size[0].value} {same_size[0].unit}: another unit or sign."
    if missing := missing_values(shown(value), cited):
        return f"The cited text does not state {', '.join(missing)}. It may have been worked out."
    return None


def _amounts(found: finder.Value) -> list[Decimal]:
    return [Decimal(reading) for reading in found.readings or [found.value or "0"]]


def _is_swapped(stated: str | None, given: str) -> bool:
    year, *month_and_day = given.split("-")
    return stated == "-".join([year, *reversed(month_and_day)])
