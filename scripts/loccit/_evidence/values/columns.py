"""What a table's headings say about the bare numbers below them."""

import re
from typing import Literal, NamedTuple

from loccit._evidence.values.keys import key_type
from loccit._evidence.values.units import named_currency

_ROW = re.compile(r"(?m)^[^\n|\t]*[|\t].*")
_CELL = re.compile(r"(?:^|(?<=[|\t]))[^|\t]*")
_LONE_NUMBER = re.compile(r"[ (-]*(\d[\d.,' ]*)[)-]? *")
_MONEY_HEADING = re.compile(
    r"amount|price|\bcost|balance|\bfees?\b|betrag|preis|bedrag|prijs|montant|prix|importe|precio|valor\b"
    r"|^(?:sub|grand |line )?tota+l\W*(?:[a-z]{3}\W*)?$"
)
_DIGIT = re.compile(r"\d")


class Cell(NamedTuple):
    kind: Literal["money", "key"]
    unit: str | None


def numeric_cells(text: str, folded: str) -> dict[int, Cell]:
    """The cells that hold one number under a heading for amounts or keys, by where their digits start."""
    found: dict[int, Cell] = {}
    columns: list[Cell | None] = []
    for row in _ROW.finditer(folded) if "|" in folded or "\t" in folded else ():
        line = text[row.start() : row.end()]
        cells = list(_CELL.finditer(row[0]))
        if not _DIGIT.search(row[0]):
            headings = [_column(cell[0].strip(" *"), line[cell.start() : cell.end()]) for cell in cells]
            # A rule or a row of units leaves the headings in force.
            is_same_table = len(headings) == len(columns) and not any(headings)
            columns = columns if is_same_table else headings
            continue
        for cell, column in zip(cells, columns, strict=False):
            if column and (number := _LONE_NUMBER.fullmatch(cell[0])):
                codes = [other[0].upper() for other in cells if len(other[0].strip()) == 3]
                unit = column.unit or named_currency("|".join([line, *codes]))
                found[row.start() + cell.start() + number.start(1)] = Cell(column.kind, unit)
    return found


def _column(folded: str, written: str) -> Cell | None:
    if _MONEY_HEADING.search(folded):
        return Cell("money", named_currency(written))
    name = key_type(folded)
    return Cell("key", name) if name else None
