"""A person's word on a cell, which outlasts every later run."""

from collections.abc import Mapping
from dataclasses import replace

from loccit._answers.table.model.records import Cell, Column, Correction, Evidence, Row, Table
from loccit._answers.table.model.values import FORMS, normalised, shown
from loccit._answers.table.reading.carrying import EarlierCells
from loccit._answers.table.reading.replies import evidence_at
from loccit._answers.table.reading.subjects import Subject
from loccit._errors import InputError
from loccit._evidence.quotes.finder import find_quote
from loccit._sources.folder.shelf import Shelf
from loccit._store.clock import timestamp

# Under this prefix, `Row.set_aside` keeps the corrected cell of a column that was taken out.
_CORRECTED = "corrected:"


def cell_place(table: Table, path: str, column_id: str) -> tuple[Row, Column]:
    """The row and column that a person names. The end of a path will do, if only one row has it."""
    path = path.replace("\\", "/").removeprefix("./")
    rows = [row for row in table.rows if path in row.files]
    rows = rows or [row for row in table.rows if row.path.casefold().endswith(f"/{path}".casefold())]
    if len(rows) != 1:
        raise InputError(
            f"{len(rows)} rows of {table.name} are named {path!r}. Give the path that the table shows."
        )
    for column in table.columns:
        if column_id.casefold() in (column.id.casefold(), column.title.casefold()):
            return rows[0], column
    known = ", ".join(column.id for column in table.columns)
    raise InputError(f"The table {table.name} has no column {column_id!r}. It has: {known}.")


def correct(shelf: Shelf, row: Row, column: Column, given: str, reason: str = "", quote: str = "") -> None:
    """`given` is a value of the column's type, or `absent` or `unclear`."""
    state, mask = given.strip().lower(), shelf.redactor.mask
    cell = Cell("absent" if state == "absent" else "unclear")
    if state not in ("absent", "unclear") or given in column.choices:
        given = mask(given) if column.type in ("text", "list") else given
        value = normalised(column, given.split(";") if column.type == "list" else given)
        if value is None:
            form = f"one of {', '.join(column.choices)}" if column.choices else FORMS[column.type]
            raise InputError(f"{given!r} does not fit {column.id}. Give {form}, or absent, or unclear.")
        cell = Cell("answered", mask(value) if isinstance(value, str) else value)
    reading = row.cells[column.id].reading
    if quote:
        cell.evidence = [_evidence_for(shelf, row, quote)]
    elif (cell.state, cell.value) == (reading.state, reading.value):
        cell.evidence, cell.note = reading.evidence, reading.note
    cell.correction = Correction(mask(reason), timestamp(), _basis(row, column), reading)
    row.cells[column.id] = cell


def _evidence_for(shelf: Shelf, row: Row, quote: str) -> Evidence:
    reason = None
    for path, sha256 in row.files.items():
        volume = shelf.get([path, sha256 or ""])
        match = find_quote(volume.document, quote)
        if match.span:
            return evidence_at(volume, match.span)
        reason = match.reason
    raise InputError(f"{row.path}: {reason}.")


def _basis(row: Row, column: Column) -> str:
    return f"{row.basis} {column.key}"


def _corrected_cells(row: Row) -> dict[str, Cell]:
    cells = {name.removeprefix(_CORRECTED): cell for name, cell in row.set_aside.items()} | row.cells
    return {name: cell for name, cell in cells.items() if cell.correction}


def carry_corrections(
    earlier: Table, table: Table, subjects: Mapping[str, Subject], cells: EarlierCells
) -> None:
    """A correction follows its file's name, or else its content. With neither, it waits for the file."""
    by_path = {row.path: row for row in table.rows}
    known = {row.path for row in earlier.rows}
    newcomers = {row.basis: row for row in table.rows if row.path not in known}
    for before in (*earlier.departed, *earlier.rows):
        if not (corrected := _corrected_cells(before)):
            continue
        row = by_path.get(before.path) or newcomers.get(before.basis)
        if not row:
            table.departed.append(before)
            continue
        for name, cell in corrected.items():
            followed = cells.followed(before, cell, subjects[row.path]) or replace(cell, evidence=[])
            if column := _column_for(name, cell, table):
                row.cells[column.id] = _laid_over(followed, row, column)
            else:
                row.set_aside[_CORRECTED + name] = followed


def _column_for(name: str, cell: Cell, table: Table) -> Column | None:
    same_question = [column for column in table.columns if column.key == cell.reading.asked]
    return next(iter([column for column in table.columns if column.id == name] or same_question), None)


def _laid_over(cell: Cell, row: Row, column: Column) -> Cell:
    assert cell.correction
    reading = row.cells[column.id].reading
    cell = replace(cell, reason=None, correction=replace(cell.correction, reading=reading))
    assert cell.correction
    if cell.correction.basis != _basis(row, column):
        changed = "question" if cell.correction.basis.startswith(row.basis) else "file"
        now = shown(reading.value) or reading.state
        cell.doubt(f"The {changed} has changed since a person corrected this. The new reading is: {now}.")
    return cell
