"""Repeating a sum or a conversion that someone shows for a figure."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from decimal import ROUND_HALF_UP, Decimal, DecimalException

from loccit._evidence.values.figures import Figure
from loccit._evidence.values.relative_dates import shifted
from loccit._evidence.values.unstated import missing_values

_OPERATIONS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
# What it takes to convert periods, percentages and scales. Any other number must come from the evidence.
_CONSTANTS = {1, 4, 7, 12, 24, 30, 52, 60, 100, 365, 1_000, 1_000_000}
_TERM = r"(?:[$€£]|[A-Z]{3} )?\d+(?:,\d{3})*(?:\.\d+)?%?(?: [a-z]{3,})?"
_SHOWN = re.compile(rf"{_TERM}(?: ?[+×*] ?{_TERM}| [-−x/÷] {_TERM})+")
_NOT_ARITHMETIC = re.compile(r"[$€£,]|[A-Za-z]{2,}")
_SIGNS = str.maketrans({"×": "*", "x": "*", "÷": "/", "−": "-"})
_DATE_SUM = re.compile(r"(\d{4}-\d\d-\d\d) ?([-+]) ?(\d{1,5}) (day|week|month|year)s?")
_LONGEST = 300


def workings_in(statement: str) -> Iterator[str]:
    """The sums that a statement shows itself, as in "EUR 120 (3 × EUR 40)"."""
    return (match[0] for match in _SHOWN.finditer(statement))


def gives(working: str, figure: Figure, evidence: str) -> bool:
    """Whether `working` starts from numbers of the evidence and comes to the figure."""
    working = working.partition("=")[0].strip()
    if figure.kind == "date":
        match = _DATE_SUM.fullmatch(working)
        if not match or missing_values(f"{match[1]}, {match[3]}", evidence):
            return False
        return shifted(match[1], int(match[2] + match[3]), match[4]) in figure.readings
    plain = _NOT_ARITHMETIC.sub("", working).translate(_SIGNS).replace("%", "/100").strip()
    if len(plain) > _LONGEST:
        return False
    try:
        tree = ast.parse(plain, mode="eval").body
        result = _value_of(tree)
        numbers = {_value_of(node) for node in ast.walk(tree) if isinstance(node, ast.Constant)}
        stated = {number for number in numbers if not missing_values(f"{number:f}", evidence)}
        claimed = [Decimal(reading) for reading in figure.readings]
        comes_to_it = any(result.quantize(number, ROUND_HALF_UP) == number for number in claimed)
    except (SyntaxError, ValueError, DecimalException):
        return False
    # Multiplying by one converts nothing, and would turn euros into dollars.
    changes_it = result not in stated or len(stated) > 1 or len(numbers - {Decimal(1)}) > 1
    return comes_to_it and changes_it and bool(stated) and numbers - stated <= _CONSTANTS


def _value_of(node: ast.AST) -> Decimal:
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        return Decimal(str(node.value))
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATIONS:
        return _OPERATIONS[type(node.op)](_value_of(node.left), _value_of(node.right))
    raise ValueError("only numbers and + - * / make a working")
