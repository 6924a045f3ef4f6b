"""Units in which a capital changes the amount: 5 mW is a billionth of 5 MW."""

import re

_UNIT = re.compile(r"(?<=\d)\s?([A-Za-zΩ]{2,4})\b")
_MILLI_OR_MEGA = re.compile(r"m(?:wh?|va?|j|hz|pa|ω|ev)")
# Written all in capitals, these are the same units as in lower case.
_USUALLY_SMALL = ("mg", "mm")
_BITS_OR_BYTES = re.compile(r"[kmgt]b(?:ps)?")


def changes_a_unit(source: str, quote: str) -> bool:
    """Whether two texts with the same letters give one of these units in cases that mean other things."""
    if source == quote:
        return False
    pairs = zip(_units(source), _units(quote), strict=False)
    return any(one.lower() == other.lower() and _differ(one, other) for one, other in pairs)


def _units(text: str) -> list[str]:
    units = ((unit, unit.lower()) for unit in _UNIT.findall(text))
    return [
        unit
        for unit, small in units
        if small in _USUALLY_SMALL or _MILLI_OR_MEGA.fullmatch(small) or _BITS_OR_BYTES.fullmatch(small)
    ]


def _differ(one: str, other: str) -> bool:
    if _MILLI_OR_MEGA.fullmatch(one.lower()):
        return one[0] != other[0]
    is_mixed = any(not unit.islower() and not unit.isupper() for unit in (one, other))
    if one.lower() in _USUALLY_SMALL:
        return is_mixed and one != other
    return is_mixed and one[1] != other[1]
