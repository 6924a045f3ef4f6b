"""Counts, sums and rates. They are code's work, and each says what it leaves out."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from loccit._answers.table.model.records import STATES, Column, Row, State, Table
from loccit._answers.table.model.values import quantity_of, shown
from loccit._audit.wilson import Interval, wilson
from loccit._store.files import Json
from loccit._store.wording import some_of

_ROWS_NAMED = 5


def counts_of(table: Table) -> Json:
    states = Counter(cell.state for _, _, cell in table.cells())
    return {
        "rows": len(table.rows),
        "cells": states.total(),
        **{state: states[state] for state in STATES},
        "review": sum(cell.review for _, _, cell in table.cells()),
        "corrected": sum(bool(cell.correction) for _, _, cell in table.cells()),
        "columns": {column.id: column_counts(column, table.rows) for column in table.columns},
    }


def column_counts(column: Column, rows: Sequence[Row]) -> Json:
    cells = [row.cells[column.id] for row in rows]
    states = Counter(cell.state for cell in cells)
    counts: Json = {state: states[state] for state in STATES}
    counts["review"] = sum(cell.review for cell in cells)
    if column.type in ("yes_no", "choice"):
        counts["values"] = dict(Counter(shown(cell.value) for cell in cells if cell.value).most_common())
    if column.type == "money":
        sums: dict[str, Decimal] = {}
        counts["left_out_of_sums"] = []
        for row, cell in zip(rows, cells, strict=True):
            if quantity := quantity_of(cell.value):
                sums[quantity.unit] = sums.get(quantity.unit, Decimal(0)) + quantity.amount
            else:
                counts["left_out_of_sums"].append(row.path)
        counts["sums"] = {currency: f"{amount:f}" for currency, amount in sorted(sums.items())}
    return counts


def column_summary(column: Column, rows: Sequence[Row]) -> str:
    """Such as "22 of 30 yes; 7 absent; 1 unclear"."""
    counts = column_counts(column, rows)
    groups = list((counts.get("values") or {"answered": counts["answered"]}).items())
    groups += [(state, counts[state]) for state in STATES[1:]]
    (label, count), *others = [(label, count) for label, count in groups if count] or [("answered", 0)]
    summary = "; ".join([f"{count} of {len(rows)} {label}", *(f"{count} {label}" for label, count in others)])
    if counts.get("sums"):
        sums = " + ".join(f"{Decimal(amount):,f} {currency}" for currency, amount in counts["sums"].items())
        left_out = counts["left_out_of_sums"]
        summary += f". Sum: {sums}" + (f", without {some_rows(left_out)}" if left_out else "")
    return summary


def some_rows(names: Sequence[str]) -> str:
    return some_of(names, _ROWS_NAMED)


def audit_rates(table: Table) -> dict[str, Interval | None]:
    """How often an auditor upheld each kind of cell, and caught a planted fault. None without a sample."""

    def rate(state: State) -> Interval | None:
        readings = (cell.reading for _, _, cell in table.cells())
        verdicts = [cell.upheld for cell in readings if cell.state == state and cell.upheld is not None]
        return wilson(sum(verdicts), len(verdicts)) if verdicts else None

    plants = wilson(table.plants_caught, table.plants) if table.plants else None
    return {"answered": rate("answered"), "absent": rate("absent"), "plants": plants}


def audit_entries(table: Table) -> list[tuple[str, str]]:
    rates = audit_rates(table)
    entries = [
        ("Sampled answers that a checker upheld", str(rates["answered"] or "not measured")),
        ("Sampled absences upheld when read again", str(rates["absent"] or "not measured")),
    ]
    if rates["plants"]:
        entries.append(("Planted faults that the checker caught", str(rates["plants"])))
    return entries
