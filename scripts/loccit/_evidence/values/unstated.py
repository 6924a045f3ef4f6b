"""Numbers and dates that a claim states and its cited text does not."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from loccit._evidence.language import fold, language_of
from loccit._evidence.values.dates import MONTHS, Day, WrittenDate, find_dates
from loccit._evidence.values.east_asian_numerals import east_asian_numbers
from loccit._evidence.values.numerals import NUMERAL, readings, scale_after, scaled, spelled_numbers

_NUMERAL = re.compile(rf"(?!(?<=\d:)00\b|(?<=\d:0)0\b)(?:{NUMERAL})")  # 5:00 is 5.
_CURRENCY_BEFORE = re.compile(r"(?:[$€£¥₹]|\b(?:usd|eur|gbp|chf|inr|rs\.?)) ?$")
_LONE_MONTH = re.compile(r"\b(?:in|of|by|until|since|from|before|after) ([A-Z][a-z]{2,8})\b(?! [A-Z])")
_YEAR_RANGE = re.compile(r"\b((?:19|20))\d\d[-–/](\d\d)\b")
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth"
_ORDINALS += " fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
# Words that support a number in a claim, but are too loose to need support themselves.
_IMPLIED = {word: number for number, word in enumerate(_ORDINALS.split(), 1)} | {
    "thirtieth": 30,
    "single": 1,
    "once": 1,
    "both": 2,
    "twice": 2,
    "double": 2,
    "dozen": 12,
}
_WORD = re.compile("[a-z]+")
_DIGITS = re.compile(r"\d+")
_CURRENCY_REACH = 5


class _Number(NamedTuple):
    start: int
    end: int
    meanings: set[Decimal | str]
    """Its possible values, and its spelling."""
    pieces: list[Decimal]
    """The separate numbers that `1,2,3` or `2 100` may be instead."""


def missing_values(claim: str, cited_text: str) -> list[str]:
    """Each number or date of `claim`, as written there, that `cited_text` lacks in any spelling.

    A result is a reason to audit the claim, not proof that it is wrong: a true claim may count or add up.
    """
    folded = fold(claim)
    dates = [*find_dates(claim, folded)]
    taken = {index for date in dates for index in range(date.start, date.end)}
    numbers = [number for number in _numbers(folded, cited=False) if number.start not in taken]
    months = [
        match
        for match in _LONE_MONTH.finditer(claim)
        if match[1].lower() in MONTHS and match.start(1) not in taken
    ]
    if not (dates or numbers or months):
        return []
    source = _source_of(cited_text)
    spans = [(number.start, number.end) for number in numbers if not source.has_number(number)]
    spans += [(date.start, date.end) for date in dates if not source.has_date(date)]
    spans += [match.span(1) for match in months if MONTHS[match[1].lower()] not in source.months]
    return list(dict.fromkeys(claim[start:end] for start, end in sorted(spans)))


class _Source:
    def __init__(self, text: str) -> None:
        folded = fold(text)
        words = set(_WORD.findall(folded))
        self.days = [day for date in find_dates(text, folded) for day in date.readings.values()]
        self.months = {day.month for day in self.days} | {MONTHS[word] for word in words & MONTHS.keys()}
        self.values: set[Decimal | str] = {Decimal(_IMPLIED[word]) for word in words & _IMPLIED.keys()}
        self.values |= {Decimal(day.year) for day in self.days if day.year}
        for number in _numbers(folded, cited=True):
            self.values.update(number.meanings, number.pieces)

    def has_number(self, number: _Number) -> bool:
        in_pieces = bool(number.pieces) and self.values.issuperset(number.pieces)
        return in_pieces or not self.values.isdisjoint(number.meanings)

    def has_date(self, date: WrittenDate) -> bool:
        return any(self._agrees(claimed, day) for claimed in date.readings.values() for day in self.days)

    def _agrees(self, claimed: Day, stated: Day) -> bool:
        if claimed.month != stated.month or claimed.day not in (None, stated.day):
            return False
        if claimed.year is None or stated.year is not None:
            return claimed.year in (None, stated.year)
        return Decimal(claimed.year) in self.values  # "from 1 March to 30 June 2025"


@lru_cache(maxsize=256)
def _source_of(text: str) -> _Source:
    return _Source(text)


def _numbers(folded: str, *, cited: bool) -> Iterator[_Number]:
    language = language_of(folded)
    scale_ends, taken = set(), set[int]()
    for number in east_asian_numbers(folded):
        taken.update(range(number.start, number.end))
        if cited or number.is_figure:
            yield _Number(number.start, number.end, {number.value}, [])
    for match in _NUMERAL.finditer(folded):
        numeral, start = match[0], match.start()
        if start in taken:
            continue
        # Read as a decimal, 4,000 would support a claim of 4.
        grouping = "," if language in (None, "en") else "."
        values = readings(numeral, ".,".replace(grouping, "") if grouping in numeral else None)
        is_money = bool(_CURRENCY_BEFORE.search(folded, max(0, start - _CURRENCY_REACH), start))
        factor, end = scale_after(folded, match.end(), language, money=is_money)
        scale_ends.add(end)
        meanings: set[Decimal | str] = {f"{numeral}*{factor}", *(scaled(value, factor) for value in values)}
        is_list = " " in numeral or (not values and "," in numeral)
        pieces = [Decimal(piece) for piece in _DIGITS.findall(numeral)] if is_list else []
        if years := _YEAR_RANGE.fullmatch(folded, max(0, start - len("2024-")), end):
            meanings.add(Decimal(years[1] + years[2]))
        yield _Number(start, end, meanings, [] if "000" in numeral else pieces)
    tongues = [language or "en"]
    if cited and "en" not in tongues:
        tongues.append("en")
    for tongue in tongues:
        for start, end, value in spelled_numbers(folded, tongue, 0, len(folded)):
            # "One" is mostly a pronoun or an article, and "thousands" is no figure.
            is_figure = value > 1 and not folded.endswith(("ands", "ions"), start, end)
            if end not in scale_ends and (cited or is_figure):
                yield _Number(start, end, {Decimal(value)}, [])
