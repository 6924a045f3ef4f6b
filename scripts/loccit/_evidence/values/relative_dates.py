"""Dates that a text gives as a period before or after another date."""

import re
from calendar import monthrange
from datetime import date, timedelta

_LINK = re.compile(
    r"['s]{0,2}\s{1,3}(?:(?P<back>before|prior to|vor|avant|voor|antes)|after|from|following|of|nach|ab|apres"
    r"|a compter|a partir|suivant|na|vanaf|despues|desde|apos|depois)"
    r"(?:\s{1,3}(?:the|dem|le|du|de|del|el|da|do|o|a)\b){0,2}\s{1,3}"
)
_NAME = r"[a-z]+ date"
# "The effective date of termination" is another day than the Effective Date.
DATE_NAME = re.compile(rf"{_NAME}\b(?!\s+(?:of|for)\s(?!\s*th(?:is|e)\s+(?:agreement|contract|lease)\b))")
_NAME_BEFORE = re.compile(rf"({_NAME})[\"”*]*(?::|\s(?:is|means|shall be|shall mean))[\s*]{{1,4}}$")
_NAME_AFTER = re.compile(rf",?\s?\((?:the\s)?[\"“]({_NAME})[\"”]\)")
_DAYS = {"day": 1, "week": 7}
_MONTHS = {"month": 1, "year": 12}
_NAME_REACH = 40


def link_after(folded: str, end: int) -> tuple[int, int] | None:
    """For the "after" or "before" that follows a period: its direction, and where the date should start."""
    match = _LINK.match(folded, end)
    if not match:
        return None
    direction = -1 if match["back"] else 1
    return direction, match.end()


def name_of_date(folded: str, start: int, end: int) -> str | None:
    """The name that a text gives a date, as in `1 March 2025 (the "Effective Date")`."""
    match = _NAME_AFTER.match(folded, end) or _NAME_BEFORE.search(folded, max(0, start - _NAME_REACH), start)
    return match[1] if match else None


def shifted(iso_date: str, count: int, unit: str) -> str | None:
    """The date `count` days, weeks, months or years later; a shorter month ends on its last day.

    None for business days, since holidays are unknown, and for a date without its day or year.
    """
    try:
        start = date.fromisoformat(iso_date)
        if unit in _DAYS:
            return (start + timedelta(count * _DAYS[unit])).isoformat()
        if unit in _MONTHS:
            year, month = divmod(12 * start.year + start.month - 1 + count * _MONTHS[unit], 12)
            return date(year, month + 1, min(start.day, monthrange(year, month + 1)[1])).isoformat()
    except (ValueError, OverflowError):
        return None
    return None
