"""A filled table as the answer to a question. Code does the choosing, sorting and counting."""

from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from loccit._answers.table.model.records import Cell, Column, Row, Table
from loccit._answers.table.model.values import quantity_of, shown
from loccit._answers.table.output.counts import column_summary
from loccit._pack.use.asking.records import TableWish

_OPEN = {
    "unclear": "The text leaves it open",
    "unread": "Not read whole, so not known",
    "unjudged": "Unjudged",
}
_ABSENT = "Read whole, and silent on it"


class Group(NamedTuple):
    """`is_wanted` if its rows are what the question asks for."""

    title: str
    rows: list[Row]
    is_wanted: bool


def groups_of(table: Table, wish: TableWish, day: str) -> list[Group]:
    """Every row, in exactly one group. The wanted groups come first, and the undecided ones next."""
    column = table.columns[0]
    rows: defaultdict[tuple[bool, bool, str], list[Row]] = defaultdict(list)
    for row in table.rows:
        cell = row.cells[column.id]
        rows[
            not _is_wanted(cell, wish, day), cell.state not in _OPEN, _title(column, cell, wish, day)
        ].append(row)
    groups = [
        Group(title, rows[unwanted, known, title], not unwanted) for unwanted, known, title in sorted(rows)
    ]
    for group in groups if wish["order"] else ():
        group.rows.sort(
            key=lambda row: _rank(column, row.cells[column.id]), reverse=wish["order"] == "descending"
        )
    return groups


def _is_past(cell: Cell, day: str) -> bool:
    """A date may be a month alone."""
    value = shown(cell.value)
    return value < day[: len(value)]


def _is_wanted(cell: Cell, wish: TableWish, day: str) -> bool:
    if wish["order"] == "next":
        return cell.state == "answered" and not _is_past(cell, day)
    wanted = wish["wanted"] or ["answered"]
    return cell.state in wanted or (cell.state == "answered" and cell.value in wanted)


def _title(column: Column, cell: Cell, wish: TableWish, day: str) -> str:
    if cell.state != "answered":
        return _OPEN.get(cell.state, _ABSENT)
    if wish["order"] == "next":
        return f"Before {day}" if _is_past(cell, day) else f"On or after {day}, the earliest first"
    if column.type in ("yes_no", "choice"):
        return f"The answer is {shown(cell.value)}"
    # Amounts in different units cannot be ranked against each other.
    quantity = quantity_of(cell.value) if wish["order"] and column.type != "date" else None
    if not quantity or not quantity.unit:
        return "Answered"
    return f"In {quantity.unit.removesuffix('s')}s" if column.type == "duration" else f"In {quantity.unit}"


def _rank(column: Column, cell: Cell) -> tuple[Decimal, str]:
    quantity = None if column.type == "date" else quantity_of(cell.value)
    return quantity.amount if quantity else Decimal(0), shown(cell.value)


def lead_of(table: Table, groups: list[Group]) -> str:
    column = table.columns[0]
    wanted = [
        f"{group.title[:1].lower()}{group.title[1:]}: {len(group.rows):,}"
        for group in groups
        if group.is_wanted
    ]
    count = sum(len(group.rows) for group in groups if group.is_wanted)
    detail = f" ({'; '.join(wanted)})" if wanted else ""
    undecided = sum(row.cells[column.id].state in _OPEN for row in table.rows)
    caveat = f"; undecided: {undecided:,}" if undecided else ""
    return (
        f"{count:,} of {len(table.rows):,} documents fit the question{detail}{caveat}. "
        f"Each was asked: {column.question} In all: {column_summary(column, table.rows)}."
    )


def row_text(table: Table, row: Row) -> str:
    cells = [(column, row.cells[column.id]) for column in table.columns]
    parts = [
        f"{column.title}: {shown(cell.value) or cell.state}"
        + (f" ({cell.note.rstrip('.')})" if cell.note else "")
        for column, cell in cells
    ]
    return f"{row.path}: {'; '.join(parts)}."
