"""Whether a source states a statement's figures, with their unit, currency, sign and scale.

This finds faults, where `missing_values` only raises doubts. So it passes over what it cannot be sure of.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from loccit._evidence.language import fold
from loccit._evidence.values.finder import Value, find_values
from loccit._evidence.values.unstated import missing_values
from loccit._sources.document import Document, Span, Unit

# "Amendment 2" and "§4" are names.
_NAMING = re.compile(
    r"(?:[§¶#]|\b(?i:sections?|clauses?|articles?|chapters?|paragraphs?|pages?|lines?|steps?|passages?|items?"
    r"|exhibits?|schedules?|annex|appendix|amendment|part|phase|table|figure|version|rule|nos?\.|ch\.|pp?\.)"
    r"|\b(?:19|20)\d\d[-–/]|(?<=[\w,] )[A-Z][\w-]*) ?(?:\d[\d.]*(?:,| and| or| to| ?[-–]) ?)*$"
)
_NAME_REACH = 40
_TIME_OF_DAY = re.compile(r"(?i)\b\d{1,2}(?::\d\d)? ?(?:[ap]\.?m\b|o'clock)|\b\d{1,2}:\d\d?\b|\b24/7\b")
_ROUNDED = re.compile(r"(?i)(?:\b(?:about|around|roughly|approximately|approx\.|nearly|almost|some)|~) ?$")
# A source may bear out "over 60" with any larger figure. "No less than 60" is a term, and so is exact.
_BOUND = re.compile(r"(?i)\b(?:over|under|above|below|(?<!no )(?<!not )(?:more|less|fewer|greater) than) ?$")
_BOUND_IN_TIME = re.compile(r"(?i)(?<!on or )\b(?:before|after) $")
_ROUNDING = Decimal("0.15")
# With such a word a statement may give the sign of a figure, so code cannot tell.
_SIGN_IN_WORDS = re.compile(
    r"(?i)\b(?:loss|lost|credit|refund|defici|negative|minus|below|down|f[ae]ll|drop|decl|decre|discount|reduc)"
)
# Periods that convert exactly, as so many of a smaller one.
_IN_SMALLER_UNITS = {
    "minute": ("second", 60),
    "hour": ("second", 3_600),
    "day": ("second", 86_400),
    "week": ("second", 604_800),
    "year": ("month", 12),
}
_PHYSICAL = re.compile(r"[mkµμ]?g|mcg|[mcd]?l|[mck]?m|[mkg]?wh?|[kmgt]b|lbs?|oz|miles?|feet|inches|tons?")
_DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN")
_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = dict(enumerate(_SMALL.split())) | dict(zip(range(20, 100, 10), _TENS.split(), strict=True))
_YEAR_OR_DIGITS = re.compile(r"\d{4}|\d+")
_LONE_NUMBER = re.compile(r"(?<![\w.,/:-])\d+(?:[.,]\d+)*(?![\w/:-])")
# The number of a clause or page states no amount.
_LABEL = re.compile(
    r"(?m)\b(?i:section|article|clause|paragraph)s? \d[\d.]*|(?:^[ \t]*|(?<=\. ))\d{1,2}\.(?= +[A-Z])|-\d+-$"
)
_SPACES = re.compile(r"[ \xa0]{2,}")
_TEXTS_KEPT = 256
_WINDOWS_KEPT = 4096
_WINDOW = 60
_MOST_WINDOWS = 40
_UNIT_REACH = 30


class Figure(NamedTuple):
    """A figure or date of a statement. `readings` are decimals or ISO dates."""

    text: str
    kind: str
    readings: tuple[str, ...]
    unit: str | None
    is_rounded: bool
    is_bound: bool
    sign_in_words: bool


def figures_in(statement: str) -> list[Figure]:
    """The figures that a source should bear out. Names, times of day and small counts in words are none."""
    text = _TIME_OF_DAY.sub(lambda match: " " * len(match[0]), statement)
    values = [value for value in _values_in(text) if value.role != "relative"]
    signed = bool(_SIGN_IN_WORDS.search(text))
    found = [(value.span, value.kind, _readings(value), value.unit) for value in values]
    for match in _LONE_NUMBER.finditer(text):
        if not any(value.span.start < match.end() and match.start() < value.span.end for value in values):
            found.append((Span(*match.span()), "number", (match[0].replace(",", ""),), None))
    figures = []
    for (start, end), kind, readings, unit in sorted(found, key=lambda figure: figure[0]):
        words, before = text[start:end], max(0, start - _NAME_REACH)
        if kind in ("count", "number") and (_NAMING.search(text, before, start) or not words[0].isdigit()):
            continue
        if kind in ("date", "number") and _BOUND_IN_TIME.search(text, before, start):
            continue
        if kind != "key" and all(reading.count(".") < 2 for reading in readings):
            rounded, bound = (bool(hedge.search(text, before, start)) for hedge in (_ROUNDED, _BOUND))
            figures.append(Figure(words, kind, readings, unit, rounded, bound, signed))
    return figures


def states(text: str, figure: Figure) -> bool:
    """Whether `text` has the figure in any spelling, or may have it in a form that code cannot read."""
    if where_stated(text, figure):
        return True
    text, values = _parsed(text)
    if any(_agrees(figure, value) for value in values):
        return True
    if figure.is_rounded and figure.kind != "date" and _is_near_any(figure, text, values):
        return True
    if figure.is_bound and any(_may_satisfy(figure, value) for value in values):
        return True
    is_measure = figure.kind in ("money", "duration", "percentage")
    if missing_values(figure.text, _LABEL.sub(" ", text) if is_measure else text):
        return False
    # The number is there. That is enough unless it is only known there with another unit or sign.
    clashing = [value.span for value in values if _clashes(figure, value)]
    return not clashing or _has_loose_unit(text, figure, values)


def likeliest_first(texts: list[str], figure: Figure) -> list[str]:
    """Reading a text whole is slow, so those that have the figure's digits should be tried first."""
    return sorted(texts, key=lambda text: (not any(_likely_places(text, figure)), len(text)))


def where_stated(text: str, figure: Figure) -> Span | None:
    """A place that plainly has the figure. It reads only around the figure's digits, and so is quick."""
    for count, match in enumerate(_likely_places(text, figure)):
        if count == _MOST_WINDOWS:
            break
        start = text.rfind(" ", 0, max(0, match.start() - _WINDOW)) + 1
        end = text.find(" ", match.end() + _WINDOW)
        for value in _values_near(text[start : end if end > 0 else len(text)]):
            if _agrees(figure, value):
                return Span(start + value.span.start, start + value.span.end)
    return None


def _likely_places(text: str, figure: Figure) -> Iterator[re.Match[str]]:
    if figure.kind == "date":
        spelling = max(_YEAR_OR_DIGITS.findall(figure.text), key=len, default=re.escape(figure.text))
    else:
        whole = abs(int(Decimal(figure.readings[0])))
        spellings = [f"{whole:,}".replace(",", "[,. ]?"), _WORDS.get(whole)]
        spelling = "|".join(filter(None, spellings))
    return (
        match
        for match in re.finditer(rf"(?:{spelling})(?![\da-z]|,\d)", text)
        if not text[match.start() - 1 : match.start()].isdigit()
    )


def _values_in(text: str) -> list[Value]:
    return find_values(Document("text", [Unit("L1", text)], ""))


@lru_cache(maxsize=_WINDOWS_KEPT)
def _values_near(window: str) -> list[Value]:
    """A draft repeats its numbers, so the same windows come up again."""
    return _values_in(window)


@lru_cache(maxsize=_TEXTS_KEPT)
def _parsed(text: str) -> tuple[str, list[Value]]:
    """A whole source is slow to read, and many figures are looked for in it."""
    text = _SPACES.sub(" ", text)
    return text, _values_in(text)


def _readings(value: Value) -> tuple[str, ...]:
    return (value.value,) if value.value else value.readings


def _numbers(readings: tuple[str, ...]) -> set[Decimal]:
    return {Decimal(reading) for reading in readings}


def _measured(readings: tuple[str, ...], unit: str | None) -> set[tuple[Decimal, str | None]]:
    smaller, factor = _IN_SMALLER_UNITS.get(unit or "", (unit, 1))
    return {(number * factor, smaller) for number in _numbers(readings)}


def _agrees(figure: Figure, value: Value) -> bool:
    if "date" in (figure.kind, value.kind) or value.kind == "key":
        stated = _readings(value) if figure.kind == value.kind else ()
        # A source that leaves out the year leaves it to the reader.
        pairs = ((claimed, day) for claimed in figure.readings for day in stated)
        return any(claimed.lstrip("-") in day or claimed.endswith(day[1:]) for claimed, day in pairs)
    if figure.kind == value.kind == "duration":
        return not _measured(figure.readings, figure.unit).isdisjoint(_measured(_readings(value), value.unit))
    return _has_its_size(figure, value) and not _clashes(figure, value) and figure.kind == value.kind


def _may_satisfy(bound: Figure, value: Value) -> bool:
    is_plain = bound.kind in ("count", "number") and value.kind != "date"
    return is_plain or (value.kind == bound.kind and value.unit == bound.unit)


def _has_its_size(figure: Figure, value: Value) -> bool:
    if {figure.kind, value.kind} & {"date", "key"}:
        return False
    return not set(map(abs, _numbers(figure.readings))).isdisjoint(map(abs, _numbers(_readings(value))))


def _clashes(figure: Figure, value: Value) -> bool:
    """The same number with another unit, currency or sign."""
    if not _has_its_size(figure, value):
        return False
    if _numbers(figure.readings).isdisjoint(_numbers(_readings(value))) and not figure.sign_in_words:
        return figure.kind == value.kind and figure.kind in ("money", "percentage")
    if not figure.unit or not value.unit or figure.unit == value.unit:
        return False
    if "count" in (figure.kind, value.kind):
        return bool(_PHYSICAL.fullmatch(figure.unit) and _PHYSICAL.fullmatch(value.unit))
    # A bare dollar sign does not say whose dollars.
    is_bare = any("$" in text and "USD" not in text for text in (figure.text, value.text))
    return not (is_bare and "USD" in (figure.unit, value.unit) and {figure.unit, value.unit} <= {*_DOLLARS})


def _has_loose_unit(text: str, figure: Figure, values: list[Value]) -> bool:
    """Whether the number also stands where its unit is not read with it: "30 or 60 days", or in a table."""
    measured = [value.span for value in values if value.unit and value.kind != "count"]
    measured += [value.span for value in values if _clashes(figure, value)]
    unit = "percent" if figure.unit == "%" else (figure.unit or "").lower()
    for match in _likely_places(text, figure):
        if not any(start <= match.start() < end for start, end in measured):
            after = fold(text[match.end() : match.end() + _UNIT_REACH]).replace("%", "percent")
            if unit in after or after.lstrip().startswith("|") or text.endswith("| ", 0, match.start()):
                return True
    return False


def _is_near_any(figure: Figure, text: str, values: list[Value]) -> bool:
    alike = [value for value in values if value.kind == figure.kind]
    stated = {number for value in alike for number in _numbers(_readings(value))}
    if figure.kind in ("count", "number"):
        plain = (number.replace(",", "") for number in _LONE_NUMBER.findall(text))
        stated |= {Decimal(number) for number in plain if number.count(".") < 2}
    claimed = _numbers(figure.readings)
    return any(abs(number - mine) <= _ROUNDING * abs(number) for number in stated for mine in claimed)
