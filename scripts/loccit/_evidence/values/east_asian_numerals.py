"""Numbers as Chinese and Japanese write them (十万, 10万, 1億2,000万), and Korean ones in digits (10만)."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from loccit._evidence.values.numerals import LONGEST_NUMERAL, scaled

_DIGIT_NAMES = "〇零 一壹壱 二两兩贰貳弐 三叁 四肆 五伍 六陆陸 七柒 八捌 九玖"
_DIGITS = {name: str(digit) for digit, names in enumerate(_DIGIT_NAMES.split()) for name in names}
_UNIT_NAMES = {1: "十拾", 2: "百佰백", 3: "千仟천", 4: "万萬만", 8: "億亿억", 12: "兆"}
_UNITS = {name: 10**power for power, names in _UNIT_NAMES.items() for name in names}
_HANGUL = "백천만억"
_MYRIAD = 10**4

_ARABIC = r"(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?"
_DIGIT, _UNIT = f"[{''.join(_DIGITS)}]", f"[{''.join(_UNITS)}]"
_HAN = f"[{''.join(name for name in (*_DIGITS, *_UNITS) if name not in _HANGUL)}]"
_ANY = re.compile(f"{_DIGIT}|{_UNIT}")
_NUMBER = re.compile(
    rf"(?<!\d)(?<!\d[.,])(?:{_ARABIC} ?{_UNIT}+(?:(?<=[억만]) (?=\d+{_UNIT}))?)+"
    rf"(?:\d{{1,4}}(?![.,]?\d))?|{_HAN}+"
)
_PIECE = re.compile(rf"{_ARABIC}|{_DIGIT}+|{_UNIT}")
_COUNTER = re.compile(r"[円圓圆元日天年月週周个個ヶか人名件回次倍歳岁株股台%]|時間|小时|美元|ドル|パーセント")


class EastAsianNumber(NamedTuple):
    start: int
    end: int
    value: Decimal
    is_figure: bool
    """False where the characters may be part of a word, as in 一般, 万一 and 三菱."""


def east_asian_numbers(folded: str) -> Iterator[EastAsianNumber]:
    if folded.isascii() or not _ANY.search(folded):
        return
    for match in _NUMBER.finditer(folded):
        written = match[0]
        if len(written) <= LONGEST_NUMERAL:
            value = _value(written)
            is_counted = _COUNTER.match(folded, match.end()) or folded.endswith("分之", 0, match.start())
            is_compound = len(written) > 1 and _UNITS.get(written[0], 10) == 10
            is_figure = written[0].isdecimal() or (value > 1 and bool(is_counted or is_compound))
            yield EastAsianNumber(*match.span(), value, is_figure)


def _value(written: str) -> Decimal:
    # A unit multiplies the digits before it; 万 and above also take in all smaller terms before them.
    terms: list[Decimal] = []
    digits = None
    for piece in _PIECE.findall(written):
        if piece not in _UNITS:
            digits = Decimal("".join(_DIGITS.get(sign, sign) for sign in piece if sign != ","))
            continue
        unit, parts = _UNITS[piece], [] if digits is None else [digits]
        while unit >= _MYRIAD and terms and terms[-1] < unit:
            parts.append(terms.pop())
        terms.append(scaled(sum(parts, Decimal(0)) if parts else Decimal(1), unit))
        digits = None
    return sum(terms, digits or Decimal(0))
