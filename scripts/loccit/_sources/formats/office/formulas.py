"""Telling a formula's stored 0 from the 0 that a program writes because it cannot calculate."""

import re
from collections.abc import Iterable, Mapping

from loccit._sources.addresses import parse_area

Numbers = Mapping[tuple[int, int], float]

_REFERENCE = r"[A-Z]{1,3}\d+(?::[A-Z]{1,3}\d+)?"
_TERM = rf"(?:{_REFERENCE}|\d+(?:\.\d+)?%?)"
_SUM = re.compile(rf"(?:SUM|AVERAGE)\({_TERM}(?:[,;]{_TERM})*\)|{_TERM}(?:\+{_TERM})*")
_PRODUCT = re.compile(rf"{_TERM}(?:[*/]{_TERM})+")
_DIFFERENCE = re.compile(rf"({_TERM})-({_TERM})")
_MOST_TRIED = 50
_ROUNDING = 1e-6


def cannot_all_be_zero(formulas: Iterable[str], numbers: Numbers) -> bool:
    """Whether plain arithmetic on a sheet's `numbers`, by row and column, shows that one result is not 0."""
    tidied = (formula.upper().replace("$", "").replace(" ", "") for formula in formulas)
    plain = [f for f in tidied if _SUM.fullmatch(f) or _PRODUCT.fullmatch(f) or _DIFFERENCE.fullmatch(f)]
    return any(_is_not_zero(formula, numbers) for formula in plain[:_MOST_TRIED])


def _is_not_zero(formula: str, numbers: Numbers) -> bool:
    terms = [_total(term, numbers) for term in re.findall(_TERM, formula)]
    if _PRODUCT.fullmatch(formula):
        return all(terms)
    result = terms[0] - terms[1] if _DIFFERENCE.fullmatch(formula) else sum(terms)
    return abs(result) > _ROUNDING


def _total(term: str, numbers: Numbers) -> float:
    if term[0].isdigit():
        return float(term.rstrip("%")) / (100 if term.endswith("%") else 1)
    area = parse_area(term)
    if not area:
        return 0
    return sum(
        number
        for (row, column), number in numbers.items()
        if area.top <= row <= area.bottom and area.left <= column <= area.right
    )
