"""The numbers in a table's cells, and the labels that name a total."""

import re
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from loccit._evidence.values.finder import Value
from loccit._evidence.values.keys import key_type
from loccit._evidence.values.units import currency_of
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
_SIGN_OR_CODE = re.compile(r"[A-Z]{0,2}[$€£¥₹]|\b[A-Z]{3}\b")
# Several countries use these signs, so they give no currency alone.
_SHARED_SIGNS = {"$", "¥"}
_NAMES = {
    "USD": re.compile(r"\bUSD\b|\bU\.?S\.? ?\$|(?i:\b(?:U\.?S\.?|United States) dollars)"),
    "JPY": re.compile(r"\bJPY\b|(?i:\byen\b)|円"),
}
_OTHER_DOLLARS = re.compile(r"\b(?:CAD|AUD|NZD|SGD|HKD|MXN)\b")


class Figure(NamedTuple):
    """`amount` is None where the source's spelling has two readings."""

    amount: Decimal | None
    unit: str | None
    span: Span

    @classmethod
    def of(cls, value: Value) -> "Figure":
        return cls(number_of(value), value.unit, value.span)

    def stated_unit(self, text: str) -> str | None:
        """Its currency, unless that is only the usual guess for a shared sign."""
        name = _NAMES.get(self.unit or "")
        if not name or name.search(text, *self.span):
            return self.unit
        return self.unit if name.search(text) and not _OTHER_DOLLARS.search(text) else None


def stated_currency(words: str) -> str | None:
    """The one currency that a cell or a heading names."""
    units = set(map(currency_of, _SIGN_OR_CODE.findall(words))) - {None, *_SHARED_SIGNS}
    return units.pop() if len(units) == 1 else None


def without_currency(words: str) -> str:
    return _SIGN_OR_CODE.sub(lambda sign: "" if currency_of(sign[0]) else sign[0], words).strip()


def figures_in(reading: Reading, statement: Statement) -> dict[int, Figure]:
    """A row's amounts and plain numbers by column, or a sentence's amounts by position."""
    if not statement.cells:
        stated = [Figure.of(value) for value in statement.of_kind("money")]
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
        # After a cell that says "Invoice", any number looks like an invoice's.
        heading = statement.heading_at(cell.start)
        is_other = any(v.unit and (v.kind != "key" or not heading or key_type(heading)) for v in values)
        if amounts:
            figures[column] = Figure.of(amounts[-1])
        elif (plain := _PLAIN.fullmatch(reading.text, *cell)) and not is_other:
            figures[column] = Figure(Decimal(plain[1] or f"-{plain[2]}"), None, cell)
    return figures
