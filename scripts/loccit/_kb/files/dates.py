"""Dates in cells. A year or a month alone is a date too."""

import re
from datetime import date

from loccit._errors import InputError

_DATE = re.compile(r"([0-9]{4})(?:[-/.]([0-9]{1,2})(?:[-/.]([0-9]{1,2}))?)?(?:[T ][0-9].*)?")


def iso_date(text: str) -> str:
    """`text` as YYYY, YYYY-MM or YYYY-MM-DD, or empty if it is no date that starts with its year."""
    match = _DATE.fullmatch(text.strip())
    if not match:
        return ""
    numbers = [int(part) for part in match.groups() if part]
    try:
        year, month, day = (*numbers, 1, 1)[:3]
        parts = date(year, month, day).isoformat().split("-")
        return "-".join(parts[: len(numbers)])
    except ValueError:
        return ""


def parse_date(text: str) -> str:
    if found := iso_date(text):
        return found
    raise InputError(f"{text!r} is not a date that reads only one way. Write YYYY-MM-DD, YYYY-MM or YYYY.")
