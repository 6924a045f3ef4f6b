"""A cell's number as a spreadsheet shows it, given its format code.

Formats that follow the viewer's locale, such as the default short date, are written in ISO form.
"""

import calendar
import math
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

_ISO_DATE = "yyyy-mm-dd"
BUILT_IN = {
    1: "0",
    2: "0.00",
    3: "#,##0",
    4: "#,##0.00",
    9: "0%",
    10: "0.00%",
    11: "0.00E+00",
    12: "# ?/?",
    13: "# ??/??",
    15: "d-mmm-yy",
    16: "d-mmm",
    17: "mmm-yy",
    18: "h:mm AM/PM",
    19: "h:mm:ss AM/PM",
    20: "h:mm",
    21: "h:mm:ss",
    22: f"{_ISO_DATE} hh:mm",
    45: "mm:ss",
    46: "[h]:mm:ss",
    47: "mm:ss.0",
    32: "h:mm",
    33: "h:mm:ss",
    48: "##0.0E+0",
    **dict.fromkeys([5, 6, 37, 38, 41, 42], "#,##0;(#,##0)"),
    **dict.fromkeys([7, 8, 39, 40, 43, 44], "#,##0.00;(#,##0.00)"),
    **dict.fromkeys([14, 27, 28, 29, 30, 31, 34, 35, 36, *range(50, 59)], _ISO_DATE),
}

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[-+]|y+|m+|d+|h+|s+|.', re.I | re.S)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_TIME_FIELD = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]|am/pm|a/p", re.IGNORECASE)
_DIGITS = ("0", "#", "?")
_WIDE = Context(prec=400)
_LAST_DAY = 2_958_465 - 1462  # The end of the year 9999, counted from 1904.
_FALSE_LEAP_DAY = 60
_SECONDS_PER_DAY = 86_400
_LONGEST_CODE = 255
_NONZERO_DIGIT = re.compile("[1-9]")
_NEGATIVE_SIGN = re.compile(r"[-−(▲△]|CR|DR")
_FRACTION = re.compile(r"[0#?]/(\?+|#+|[1-9]\d*)")
_THOUSANDS_GAP = re.compile(r"(?<=\d)(?=(?:\d{3})+$)")


class _Section(NamedTuple):
    tokens: list[str]
    condition: tuple[str, float] | None
    is_time: bool


def show_number(value: float, code: str, *, from_1904: bool = False) -> str:
    """A value that its format would hide or cannot show is given plainly, so that it is not lost."""
    if not math.isfinite(value) or code == "General":
        return plain_number(value)
    section, sign = _choose(_sections(code), value)
    if section.is_time:
        shown = _time(value, section.tokens, from_1904) if 0 <= value <= _LAST_DAY else ""
    else:
        shown = _number(abs(value), section.tokens)
        shown = sign + shown.strip() if _NONZERO_DIGIT.search(shown) else shown
    return " ".join(shown.split()) or plain_number(value)


def plain_number(value: float) -> str:
    text = f"{value:.15g}"
    return f"{Decimal(text):f}" if 1e-10 < abs(value) < 1e21 else text.upper()


@lru_cache(maxsize=1024)
def _sections(code: str) -> list[_Section]:
    groups: list[list[str]] = [[]]
    for token in _TOKEN.findall(code[:_LONGEST_CODE]):
        if token == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    sections: list[_Section] = []
    for tokens in groups[:3]:
        test = next(filter(None, map(_CONDITION.fullmatch, tokens)), None)
        if "@" not in tokens or not sections:
            is_time = any(map(_TIME_FIELD.fullmatch, tokens))
            sections.append(_Section(tokens, (test[1], float(test[2])) if test else None, is_time))
    return sections


def _choose(sections: list[_Section], value: float) -> tuple[_Section, str]:
    """The section for `value`, and the sign to put before it."""
    if any(section.condition for section in sections):
        fits = (s for s in sections if not s.condition or _COMPARE[s.condition[0]](value, s.condition[1]))
        section = next(fits, sections[-1])
    elif value < 0 and len(sections) > 1:  # The sections are for positive, negative and zero.
        section = sections[1]
    elif value == 0 and len(sections) > 2:
        section = sections[2]
    else:
        section = sections[0]
    # Red ink alone would be lost in text, so a negative number always keeps some sign.
    has_own_sign = section is not sections[0] and _NEGATIVE_SIGN.search(
        "".join(map(_literal, section.tokens))
    )
    return section, "-" if value < 0 and not has_own_sign else ""


def _literal(token: str) -> str:
    if token[0] == "[":
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    return {'"': token[1:-1], "\\": token[1:], "_": "", "*": ""}.get(token[0], token)


def _number(value: float, tokens: list[str]) -> str:
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(plain_number(value) if t.lower() in ("general", "@") else _literal(t) for t in tokens)
    start, end = places[0], places[-1] + 1
    if start > 0 and tokens[start - 1] == ".":
        start -= 1
    if fraction := _FRACTION.search("".join(t if len(t) == 1 else " " for t in tokens)):
        whole_part = any(token not in _DIGITS for token in tokens[start : fraction.start()])
        body, end = _fraction(value, fraction[1], whole_part), fraction.end()
    else:
        number = Decimal(f"{value:.15g}").scaleb(2 * tokens.count("%"))
        while tokens[end : end + 1] == [","]:  # Each trailing comma shows the number in thousands.
            number, end = number.scaleb(-3), end + 1
        body = _digits(number, tokens[start : places[-1] + 1])
    return "".join([*map(_literal, tokens[:start]), body, *map(_literal, tokens[end:])])


def _fraction(value: float, denominator: str, whole_part: bool) -> str:
    if denominator.isdigit():
        below = int(denominator)
    else:
        below = Fraction(value).limit_denominator(10 ** len(denominator) - 1).denominator
    above = round(Fraction(value) * below)
    whole, rest = divmod(above, below) if whole_part else (0, above)
    return f"{whole or ''} {rest}/{below}" if rest else str(whole)


def _digits(number: Decimal, pattern: list[str]) -> str:
    marker = next((index for index, token in enumerate(pattern) if token.lower() in ("e+", "e-")), None)
    if marker is not None:
        step = max(len([t for t in pattern[: ([*pattern[:marker], "."]).index(".")] if t in _DIGITS]), 1)
        power = number.adjusted() // step * step if number else 0
        exponent = f"{abs(power):0{len(pattern) - marker - 1}}"
        return f"{_digits(number.scaleb(-power), pattern[:marker])}E{'-' if power < 0 else '+'}{exponent}"
    point = ([*pattern, "."]).index(".")
    before, after = pattern[:point], [token for token in pattern[point + 1 :] if token in _DIGITS]
    rounded = number.quantize(Decimal(1).scaleb(-len(after)), ROUND_HALF_UP, _WIDE)
    whole, _, decimals = f"{rounded:f}".partition(".")
    decimals = decimals.rstrip("0").ljust("".join(after).rfind("0") + 1, "0")
    whole = whole.lstrip("0").zfill(before.count("0"))
    whole = _THOUSANDS_GAP.sub(",", whole) if "," in before else _fill(whole, before)
    if decimals:
        return f"{whole}.{decimals}"
    return whole or ("" if "?" in before else "0")


def _fill(digits: str, pattern: list[str]) -> str:
    """Put digits into a pattern such as `000-00-0000`, from the right."""
    pieces = []
    for token in reversed(pattern):
        if token in _DIGITS:
            pieces.append(digits[-1:])
            digits = digits[:-1]
        else:
            pieces.append(_literal(token))
    return digits + "".join(reversed(pieces))


def _time(value: float, tokens: list[str], from_1904: bool) -> str:
    lowered = [token.lower() for token in tokens]
    if any(token in ("[$-f800]", "[$-x-sysdate]", "g", "e") for token in lowered):
        return _time(value, _TOKEN.findall(_ISO_DATE), from_1904)
    decimals = min(lowered.count("0"), 3)
    seconds = round(value * _SECONDS_PER_DAY, decimals)
    moment = _epoch(value, from_1904) + timedelta(seconds=seconds)
    fields = [token for token in lowered if _TIME_FIELD.fullmatch(token)]
    twelve_hours = "am/pm" in fields or "a/p" in fields
    pieces, seen, fraction = [], 0, iter(f"{moment.microsecond:06}")
    for token, name in zip(tokens, lowered, strict=True):
        if not _TIME_FIELD.fullmatch(name):
            pieces.append(next(fraction, "0") if name == "0" else _literal(token))
            continue
        before, after = "".join(fields[max(seen - 1, 0) : seen]), "".join(fields[seen + 1 : seen + 2])
        is_minute = name in ("m", "mm") and ("h" in before or "s" in after)
        pieces.append(_time_field("n" * len(name) if is_minute else name, moment, seconds, twelve_hours))
        seen += 1
    return "".join(pieces)


def _epoch(days: float, from_1904: bool) -> datetime:
    if from_1904:
        return datetime(1904, 1, 1)
    # Spreadsheets count a 29 February 1900, which never was.
    return datetime(1899, 12, 31 if days < _FALSE_LEAP_DAY else 30)


def _time_field(name: str, moment: datetime, seconds: float, twelve_hours: bool) -> str:
    letter, width = name.lstrip("[")[0], len(name.strip("[]"))
    if name[0] == "[":
        return f"{int(seconds // {'h': 3600, 'm': 60, 's': 1}[letter]):0{width}}"
    if letter == "a":
        return ("AM" if moment.hour < 12 else "PM")[: width // 2]
    if letter == "y":
        return str(moment.year)[0 if width > 2 else 2 :]
    if letter in "md" and width > 2:
        word = calendar.month_name[moment.month] if letter == "m" else calendar.day_name[moment.weekday()]
        return word[:3] if width == 3 else word
    hour = (moment.hour % 12 or 12) if twelve_hours else moment.hour
    number = {"m": moment.month, "d": moment.day, "h": hour, "n": moment.minute, "s": moment.second}[letter]
    return f"{number:0{min(width, 2)}}"
