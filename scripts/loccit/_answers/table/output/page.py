"""The table as a review page: every cell beside its quotes in the source."""

from pathlib import Path

from loccit._answers.table.model.records import Cell, Column, Evidence, Row, Table
from loccit._answers.table.model.store import relative_to
from loccit._answers.table.model.values import FORMS, shown
from loccit._answers.table.output.counts import column_summary
from loccit._answers.table.output.method import MEANINGS, method_sections
from loccit._answers.table.output.signed import Signed, key_of
from loccit._answers.table.output.wording import LABELS, remark_on
from loccit._errors import LoccitError
from loccit._review.evidence import CitedSources
from loccit._review.page import frame_of, render_page
from loccit._review.records import CellDetail, Passage, ShownColumn, ShownRow, TableSummary
from loccit._review.source import IMPORTANT, USEFUL, ShownSource
from loccit._sources.document import Span
from loccit._sources.folder.shelf import Shelf


def page_of(root: Path, table: Table, target: Path, shelf: Shelf) -> bytes:
    medical, signed, sources = shelf.redactor.redacts, Signed(root, table), CitedSources()
    for row in table.rows:
        for path, sha256 in row.files.items():
            sources.add(path, _source(root, shelf, path, sha256))
    details = [[_detail(row, column, sources, signed) for column in table.columns] for row in table.rows]
    summary: TableSummary = {
        **frame_of(table.name, root, relative_to(target.parent, root), signed.entries, medical=medical),
        "kind": "table",
        "title": "Medical table" if medical else root.name,
        "builtAt": table.updated_at,
        "files": sources.entries(),
        "columns": [_column(column, table) for column in table.columns],
        "rows": [_row(row, table, signed) for row in table.rows],
        "meanings": MEANINGS,
        "method": method_sections(table),
    }
    bodies, images = sources.bodies_and_images()
    return render_page(summary, bodies, images, details)


def _source(root: Path, shelf: Shelf, path: str, sha256: str | None) -> ShownSource:
    if shelf.redactor.redacts or not sha256:
        return ShownSource(None)
    try:
        return ShownSource.of(shelf.get([path, sha256]), root / path)
    except LoccitError:
        return ShownSource(None)  # The row's gaps say why.


def _column(column: Column, table: Table) -> ShownColumn:
    return {
        "id": column.id,
        "title": column.title,
        "question": column.question,
        "notes": column.notes,
        "type": column.type,
        "choices": ["yes", "no"] if column.type == "yes_no" else list(column.choices),
        "form": "a list, with semicolons" if column.type == "list" else FORMS[column.type],
        "count": column_summary(column, table.rows),
    }


def _row(row: Row, table: Table, signed: Signed) -> ShownRow:
    remarks = [*(f"Not read: {gap}" for gap in row.gaps), *row.changes]
    if row.changed_at:
        remarks.append(f"Found changed on {row.changed_at[:10]}.")
    cells = ((row.cells[column.id], signed.bases[key_of(row, column)]) for column in table.columns)
    return {
        "path": row.path,
        "remarks": remarks,
        "cells": [(cell.state, shown(cell.value), _flags(cell), basis) for cell, basis in cells],
    }


def _flags(cell: Cell) -> str:
    return ("r" if cell.review else "") + ("c" if cell.correction else "")


def _detail(row: Row, column: Column, sources: CitedSources, signed: Signed) -> CellDetail:
    cell = row.cells[column.id]

    def passage(found: Evidence) -> Passage:
        weight = IMPORTANT if cell.review else USEFUL
        span = Span(found.start, found.end)
        return sources.passage(key_of(row, column), found.path, span, found.citation, found.quote, weight)

    remark = remark_on(cell)
    if cell.correction and cell.correction.reason in signed.comments(row, column):
        remark = remark.removesuffix(cell.correction.reason).strip()  # It is shown with its author.
    return {
        "passages": list(map(passage, cell.evidence or cell.reading.evidence)),
        "label": LABELS.get(cell.state, "") if cell.evidence else "What the earlier reading rested on:",
        "reason": cell.reason or "",
        "remark": remark,
        "upheld": cell.upheld,
    }
