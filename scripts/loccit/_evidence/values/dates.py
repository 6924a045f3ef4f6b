"""Calendar dates as six languages write them."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

_MONTH_NAMES = (
    "january januar janner janvier januari enero janeiro",
    "february februar fevrier februari febrero fevereiro",
    "march marz maerz mars maart marzo marco",
    "april avril abril",
    "may mai mei mayo maio",
    "june juni juin junio junho",
    "july juli juillet julio julho",
    "august aout augustus agosto",
    "september septembre septiembre setiembre setembro",
    "october oktober octobre octubre outubro",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro",
)
_ABBREVIATIONS = "jan/janv/ene feb/febr/fev/fevr mar/mrz/mrt apr/avr/abr may jun jul/juil aug/ago "
_ABBREVIATIONS += "sep/sept/set oct/okt/out nov dec/dez/dic"
MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES, 1) for name in names.split()}
MONTHS |= {name: month for month, names in enumerate(_ABBREVIATIONS.split(), 1) for name in names.split("/")}
# These are ordinary words too, so without a year they need a capital, or do not count at all.
_NEEDS_CAPITAL = {"may", "march", "mar", "dec", "oct", "sep", "august"}
_NEEDS_YEAR = {"ago", "set", "out", "dez", "marco"}

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|ste|de|e|\.?[o°]|\.)?"
_UNTIL = r"(?:\s?[-–]\s?|\s(?:to|and|through|bis|und|au|et|tot|en|al|a|y|e)\s)"
_YEAR = r"(?P<year>[12]\d{3})(?![a-z\d]|[.,]\d{3})"
_NUMERIC = re.compile(r"(\d{1,4})([./-]|\. )(\d\d?)\2(\d{1,4})(?![\d%]|[./]\d|,\d\d\b(?![./-]))")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월](?: ?(\d\d?) ?[日일])?")
_DAY_FIRST = re.compile(
    rf"(?:(?P<other>\d\d?)(?:st|nd|rd|th|er|\.)?{_UNTIL})?{_DAY}"
    r"(?:\s{1,3}(?:day\s{1,3}of|of|de)\s{1,3}|\s{0,3}|[-/])(?P<month>[a-z]{3,10})(?![a-z])"
    rf"(?:\.?(?:\s?,\s{{0,3}}|\s(?:del?|of)\s|\s{{0,3}}|[-/]){_YEAR}"
    r"|(?:[-/]|\s?'|(?<=\d [a-z]{3}) (?=\d\d(?:[,.;)]?(?:\n|$))))(?P<short>\d\d)(?![\w-]))?"
)
_AFTER_MONTH = re.compile(
    rf"{_DAY}(?:{_UNTIL}(?P<other>\d\d?)(?:st|nd|rd|th)?(?=,? [12]\d{{3}}))?"
    rf"(?:(?:\s?,\s{{0,3}}|\s{{1,3}}(?:of\s)?|[-/]){_YEAR}|,?\s'(?P<short>\d\d)\b|(?<!\.)(?![\w%]|[.,:]\d))"
)
_MONTH_BEFORE = re.compile(r"\b([a-z]{3,10})(?:\.?,?\s{1,3}(?:(?:of|del?|the)\s)?|[-/.])$")
_ONLY_YEAR = re.compile(_YEAR)
_NUMBERED_THING = re.compile(r"\b(?:version|release|section|clause|article|tel|phone|fax)\W{0,3}$|§ ?$")
_START = re.compile(r"\d(?<![\w.]\d)(?<!\d[-/]\d)\d{0,3}(?!\d)|\d(?<=[a-z]\.\d)\d{0,3}(?!\d)")
_FIRST_SHORT_YEAR = 1969  # The POSIX rule: 69 is 1969, and 68 is 2068.
_LEAP_YEAR = 2000  # Without a year, 29 February exists.
_PLAUSIBLE_YEARS = range(1000, 2300)
_LABEL_REACH, _MONTH_REACH = 12, 18


class Day(NamedTuple):
    """A date, of which the year or the day may be unstated."""

    year: int | None
    month: int
    day: int | None

    def iso(self) -> str:
        year = f"{self.year:04}" if self.year else "-"
        return f"{year}-{self.month:02}" + (f"-{self.day:02}" if self.day else "")


class WrittenDate(NamedTuple):
    start: int
    end: int
    readings: dict[str, Day]
    """By the order of the fields, `dmy` or `mdy`; or under `fixed` when the spelling settles it."""


def find_dates(text: str, folded: str) -> Iterator[WrittenDate]:
    """Every date in order. Both ends of "1-3 March 2025" are given, with one span."""
    end = 0
    for digits in _START.finditer(folded):
        start = digits.start()
        if start >= end:
            for found in _in_digits(folded, start) or _with_month_name(text, folded, start, end):
                end = found.end
                yield found


def _in_digits(folded: str, start: int) -> list[WrittenDate]:
    if match := _NUMERIC.match(folded, start):
        first, separator, second, third = match.groups()
        if len(first) == 4 and len(third) <= 2:
            days = {"fixed": Day(int(first), int(second), int(third))}
        elif len(first) <= 2 and (len(third) == 4 or _is_short_date(match)):
            year = _full_year(third)
            days = {"dmy": Day(year, int(second), int(first)), "mdy": Day(year, int(first), int(second))}
        else:
            return []
        if separator != "/" and _NUMBERED_THING.search(folded, max(0, start - _LABEL_REACH), start):
            return []
    elif match := _EAST_ASIAN.match(folded, start):
        days = {"fixed": Day(int(match[1]), int(match[2]), int(match[3]) if match[3] else None)}
    else:
        return []
    days = {order: day for order, day in days.items() if _exists(day)}
    return [WrittenDate(start, match.end(), days)] if days else []


def _is_short_date(match: re.Match[str]) -> bool:
    # 1.2.10 is a version or a clause; 01.02.10 is a date.
    continues = match.string.startswith(match[2], match.end()) and match[2] == "-"
    return len(match[4]) == 2 and not continues and ("." not in match[2] or len(match[0]) == len("01.02.10"))


def _with_month_name(text: str, folded: str, start: int, floor: int) -> list[WrittenDate]:
    match = _DAY_FIRST.match(folded, start)
    if match and match["month"] in MONTHS:
        # In "clause 5 March 1, 2025" the 5 is not the day.
        rival = None if match["year"] else _AFTER_MONTH.match(folded, match.end() + 1)
        if not (rival and rival["year"]) and (found := _named(text, start, match, *match.span("month"))):
            return found
    before = _MONTH_BEFORE.search(folded, max(floor, start - _MONTH_REACH), start)
    if not before or before[1] not in MONTHS:
        return []
    if match := _AFTER_MONTH.match(folded, start):
        return _named(text, before.start(), match, *before.span(1))
    match = _ONLY_YEAR.match(folded, start)
    if match and before[1] not in _NEEDS_YEAR and not _is_plain_word(text, before[1], before.start()):
        day = Day(int(match["year"]), MONTHS[before[1]], None)
        return [WrittenDate(before.start(), match.end(), {"fixed": day})] if _exists(day) else []
    return []


def _named(text: str, start: int, match: re.Match[str], name_start: int, name_end: int) -> list[WrittenDate]:
    name, year = match.string[name_start:name_end], match["year"] or match["short"]
    if not year and (name in _NEEDS_YEAR or _is_plain_word(text, name, name_start)):
        return []
    numbers = [int(match[group]) for group in sorted(("day", "other"), key=match.start) if match[group]]
    if numbers != sorted(numbers):
        return []
    days = [Day(_full_year(year) if year else None, MONTHS[name], number) for number in numbers]
    return [WrittenDate(start, match.end(), {"fixed": day}) for day in days if _exists(day)]


def _is_plain_word(text: str, name: str, start: int) -> bool:
    return name in _NEEDS_CAPITAL and text[start].islower()


def _full_year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else _FIRST_SHORT_YEAR + (int(digits) - _FIRST_SHORT_YEAR) % 100


def _exists(day: Day) -> bool:
    try:
        year = date(
            _LEAP_YEAR if day.year is None else day.year, day.month, 1 if day.day is None else day.day
        ).year
    except ValueError:
        return False
    return year in _PLAUSIBLE_YEARS
