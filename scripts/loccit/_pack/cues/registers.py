"""Tables that may list invoices. Code reads one alone only if it understands every cell of the file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from loccit._evidence.language import fold
from loccit._evidence.values.keys import key_type
from loccit._pack.cues.figures import TOTAL, Figure, figures_in, stated_currency, without_currency
from loccit._pack.cues.statements import Reading, Statement
from loccit._sources.document import Span
from loccit._store.markdown import shorten

# These are all that code claims to understand. Anything else goes to a model, or leaves the sum ungiven.
_AMOUNT = re.compile(r"(?:invoice )?(?:amount|total)|total amount|betrag|bedrag|montant|importe")
_ISSUER = re.compile(r"supplier|vendor|seller|lieferant")
_CUSTOMER = re.compile(r"customer|client|kunde")
_STANDING = frozenset({"", "paid", "unpaid", "open", "overdue"})
_NAME = re.compile(r"[\w .,&'’]*")
NUMBER = re.compile(r"#?[\w/.-]*\d[\w/.-]*")
_FIGURE = re.compile(r"[-−(]?[\d.,'’\s]+\)?")
_LONGEST_NAMED = 60


class Row(NamedTuple):
    span: Span
    cells: list[Span]
    texts: list[str]
    figures: dict[int, Figure]
    # The columns that hold a date and nothing else.
    dates: frozenset[int]

    def has_number(self, column: int) -> bool:
        return bool(NUMBER.fullmatch(self.texts[column]))

    def is_total(self, key: int) -> bool:
        return not self.has_number(key) and any(TOTAL.match(fold(text).strip("*_")) for text in self.texts)

    def figure(self, column: int) -> Figure | None:
        """The cell's figure, if it has one reading and the cell says nothing more, such as "CR" or "k"."""
        figure, bare = self.figures.get(column), without_currency(self.texts[column])
        if not figure or figure.amount is None or not _FIGURE.fullmatch(bare):
            return None
        return figure if (figure.amount < 0) == (bare[0] in "-−(") else None


@dataclass
class Table:
    header: Row
    rows: list[Row] = field(default_factory=list)
    # Whether a heading or a cell shows that it has invoice numbers.
    names_invoices: bool = False
    # The file's other text, which may give a scale or take a row out.
    beside: list[Span] = field(default_factory=list)


class Layout(NamedTuple):
    """What a table's columns mean, counted from 0."""

    key: int
    amount: int
    issuer: int | None = None
    currency: int | None = None
    due: int | None = None


def tables_in(reading: Reading) -> list[Table]:
    tables = [t for t in _tables(reading) if any(t.names_invoices or row.figures for row in t.rows)]
    if not reading.is_grid:
        # An invoice may print its own number under a heading.
        tables = [
            table for table in tables if table.names_invoices and sum(bool(r.figures) for r in table.rows) > 1
        ]
    inside = {row.span for table in tables if table.names_invoices for row in (table.header, *table.rows)}
    beside = [statement.span for statement in reading.statements if statement.span not in inside]
    for table in tables:
        own = set() if table.names_invoices else {row.span for row in (table.header, *table.rows)}
        table.beside = [span for span in beside if span not in own]
    return tables


def _tables(reading: Reading) -> Iterator[Table]:
    table = None
    for statement in reading.statements:
        row = _row(reading, statement)
        names_invoices = "invoice" in (key_type(fold(text).strip("*_")) for text in row.texts)
        is_header = statement.is_header or (names_invoices and not any(map(NUMBER.fullmatch, row.texts)))
        if table and row.cells and not is_header and len(row.cells) <= len(table.header.cells):
            # A sheet's row ends at its last filled cell.
            table.rows.append(
                row._replace(texts=row.texts + [""] * (len(table.header.cells) - len(row.cells)))
            )
            table.names_invoices |= any(key.unit == "invoice" for key in statement.of_kind("key"))
        else:
            yield from [table] if table else []
            table = Table(row, names_invoices=names_invoices) if is_header else None
    yield from [table] if table else []


def _row(reading: Reading, statement: Statement) -> Row:
    texts = [reading.text[start:end] for start, end in statement.cells]
    dated = {value.span for value in statement.of_kind("date")}
    dates = frozenset(column for column, cell in enumerate(statement.cells) if cell in dated)
    return Row(statement.span, statement.cells, texts, figures_in(reading, statement) if texts else {}, dates)


def plain_layout(table: Table, text: str) -> Layout | str:
    """The table's layout, or the first thing in its file that code does not understand."""
    headings = [fold(without_currency(heading)).strip("*_()[] ") for heading in table.header.texts]
    keys = [column for column, heading in enumerate(headings) if key_type(heading) == "invoice"]
    amounts = [column for column, heading in enumerate(headings) if _AMOUNT.fullmatch(heading)]
    if len(keys) != 1 or len(amounts) != 1:
        return "which columns hold the number and the amount, or in what scale"
    if table.beside:
        return f'whether "{shorten(text[slice(*table.beside[0])], _LONGEST_NAMED)}" bears on the amounts'
    layout = Layout(keys[0], amounts[0])
    rows = [row for row in table.rows if not row.is_total(layout.key)]
    for column, heading in enumerate(headings):
        cells = {row.texts[column] for row in rows if column not in row.dates}
        are_names = all(map(_NAME.fullmatch, cells))
        if column in (layout.key, layout.amount) or (_CUSTOMER.fullmatch(heading) and are_names):
            continue
        if _ISSUER.fullmatch(heading) and are_names:
            layout = layout._replace(issuer=column)
        elif all(stated_currency(cell) and not without_currency(cell) for cell in cells) and any(cells):
            layout = layout._replace(currency=column)
        elif not _STANDING.issuperset(map(fold, cells)):
            return f'what its column "{shorten(table.header.texts[column], _LONGEST_NAMED)}" does to the sum'
    for row in rows:
        if not row.has_number(layout.key) or not row.figure(layout.amount):
            return f'the number and the amount in "{shorten(text[slice(*row.span)], _LONGEST_NAMED)}"'
    return layout
