"""Putting each cell of a table's row in its column, so that an empty cell keeps its place."""

import re
from dataclasses import dataclass
from itertools import pairwise

from loccit._sources.formats.pdf.lines import Line

_FIGURE = re.compile(r"\b(?!(?:19|20)\d\d\b)\d")
_FEWEST_COLUMNS = 3
_SHARE_IN_FULLEST_ROW = 0.7
_MOST_COLUMNS = 60
_WIDEST_STEP = 7  # From one row to the next, in font sizes: a cell may wrap over several lines.


@dataclass(eq=False)
class _Column:
    left: float
    right: float
    #: The indexes of the rows that have a cell here.
    rows: set[int]


def keep_empty_cells(rows: list[Line]) -> None:
    """Rewrite the text of `rows`, lines of two or more cells, with a tab for each cell that they lack."""
    tables: list[list[Line]] = []
    for row in sorted(rows, key=lambda row: row.y):
        if tables and _continues(tables[-1], row):
            tables[-1].append(row)
        else:
            tables.append([row])
    for table in tables:
        columns = _columns_of(table) if len(table) > 1 else []
        if _FEWEST_COLUMNS <= len(columns) <= _MOST_COLUMNS and _fills(table, columns):
            for row in table:
                _place(row, columns)


def _fills(table: list[Line], columns: list[_Column]) -> bool:
    """Whether some row has most of the columns, as none does among the scattered parts of a formula."""
    return max(len(row.cells or ()) for row in table) >= len(columns) * _SHARE_IN_FULLEST_ROW


def _continues(table: list[Line], row: Line) -> bool:
    """Whether a row is near the one above, and no cell of either reaches over two of the other."""
    above = table[-1]
    if row.y - above.y > max(row.size, above.size) * _WIDEST_STEP:
        return False
    return not _straddles(row, above) and not _straddles(above, row)


def _straddles(row: Line, other: Line) -> bool:
    gaps = [(before.right, after.left) for before, after in pairwise(other.cells or ())]
    return any(cell.left < left and right < cell.right for cell in row.cells or () for left, right in gaps)


def _under(cell: Line, columns: list[_Column]) -> list[_Column]:
    return [column for column in columns if column.left < cell.right and cell.left < column.right]


def _columns_of(table: list[Line]) -> list[_Column]:
    """From left to right. The fullest rows come first, since they show most of where the columns part."""
    columns: list[_Column] = []
    for index, row in sorted(enumerate(table), key=lambda entry: -len(entry[1].cells or ())):
        cells = row.cells or []
        if len(cells) < _FEWEST_COLUMNS or len(columns) > _MOST_COLUMNS:
            break
        for cell in cells:
            found = _under(cell, columns)
            if not found:
                columns.append(_Column(cell.left, cell.right, {index}))
            elif len(found) == 1 and index not in found[0].rows:
                column = found[0]
                column.left, column.right = min(column.left, cell.left), max(column.right, cell.right)
                column.rows.add(index)
    return _with_headings_joined(sorted(columns, key=lambda column: column.left), _heading_rows(table))


def _heading_rows(table: list[Line]) -> set[int]:
    """The rows above the first that holds a figure. A year may head a column."""
    with_figures = (index for index, row in enumerate(table) if _FIGURE.search(row.text))
    return set(range(next(with_figures, 1)))


def _with_headings_joined(columns: list[_Column], headings: set[int]) -> list[_Column]:
    """A heading may be set to the left of its column and the figures to the right, with no overlap."""
    joined = columns[:1]
    for column in columns[1:]:
        before = joined[-1]
        has_only_headings = before.rows <= headings or column.rows <= headings
        if has_only_headings and not before.rows & column.rows:
            joined[-1] = _Column(before.left, column.right, before.rows | column.rows)
        else:
            joined.append(column)
    return joined


def _place(row: Line, columns: list[_Column]) -> None:
    """A row whose cells do not each stand in a column of their own is left as it is."""
    texts = [""] * len(columns)
    for cell in row.cells or ():
        found = _under(cell, columns)
        if len(found) != 1 or texts[columns.index(found[0])]:
            return
        texts[columns.index(found[0])] = cell.text
    row.text = "\t".join(texts).rstrip("\t")
