"""The numbers in a table's cells, and the labels that name a total."""

import re
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from loccit._pack.cues.statements import Reading, Statement, number_of
from loccit._sources.document import Span

_PLAIN = re.compile(r"[*_]*(?:(-?(?:[1-9]\d{0,11}|0)(?:\.\d\d?|\.\d{4,20})?)|\((\d{1,9})\))[*_]*")
_RESTATED = re.compile(r"\s*\([A-Z\s]{0,4}")
TOTAL = re.compile(
    r"\b(?:(?:sub|grand)[ -]?)?tota+l(?:e|s|bedrag)?\b|\b(?:gesamt\w*|\w*summe"
    r"|(?:rechnungs|end|brutto|netto)betrag"
    r"|factuurbedrag|sum\b(?! of)|(?:amount|balance) (?:due|payable)|invoice amount|te betalen|a pa[yg][ea]r)"
)
SUBTOTAL = re.compile(r"sub[ -]?tot|sous-tot|zwischen|\bnet(?:to\w*)?\b|\bexcl|\bht\b|before (?:tax|vat)")
TAX = re.compile(r"\b(?:vat|tax(?:es)?|[cis]?gst|hst|mwst|ust|\w*steuer|tva|btw|iva)\b")


class Figure(NamedTuple):
    """`amount` is None where the source's spelling has two readings."""

    amount: Decimal | None
    unit: str | None
    span: Span


def figures_in(reading: Reading, statement: Statement) -> dict[int, Figure]:
    """A row's amounts and plain numbers by column, or a sentence's amounts by position."""
    if not statement.cells:
        stated = [Figure(number_of(v), v.unit, v.span) for v in statement.of_kind("money")]
        # "Five hundred dollars ($500)" is one amount.
        restated = {
            figure
            for figure, after in pairwise(stated)
            if figure.amount == after.amount
            and _RESTATED.fullmatch(reading.text, figure.span.end, after.span.start)
        }
        return dict(enumerate(figure for figure in stated if figure not in restated))
    figures = {}
    for column, cell in enumerate(statement.cells):
        values = reading.values_in(cell)
        amounts = [
            value
            for value in values
            if value.kind == "money"
            or (value.kind == "number" and len(value.text) + 5 > cell.end - cell.start)
        ]
        if amounts:
            figures[column] = Figure(number_of(amounts[-1]), amounts[-1].unit, amounts[-1].span)
        elif (plain := _PLAIN.fullmatch(reading.text, *cell)) and not any(value.unit for value in values):
            figures[column] = Figure(Decimal(plain[1] or f"-{plain[2]}"), None, cell)
    return figures
