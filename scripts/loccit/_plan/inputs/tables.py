"""Table rows, read by column name."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from loccit._plan.inputs.blocks import Block
from loccit._plan.inputs.words import fold
from loccit._store.markdown.table_scanner import CELL_BORDER, is_table_rule, split_row

# Pipes that people leave unescaped: inside code, quotes or brackets.
_ENCLOSED = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”|\[[^\]]*\]|\([^)]*\)')


class TableRow(NamedTuple):
    line: int
    text: str
    header: list[str]  # folded
    cells: list[str]  # as many as the header has
    overflows: bool  # there were more cells, now joined into the last

    def cell(self, *names: str) -> str:
        """The cell of the first column whose name starts with one of `names`."""
        for name, cell in zip(self.header, self.cells, strict=True):
            if name.startswith(names):
                return cell
        return ""


def read_rows(blocks: Iterable[Block]) -> Iterator[TableRow]:
    """The body rows of the tables in `blocks`. Rows after a blank line continue the table before."""
    header: list[str] = []
    for block in blocks:
        if block.kind != "table":
            continue
        rows = [row for row in block.rows if not is_table_rule(row.text)]
        has_own_header = len(block.rows) > 1 and is_table_rule(block.rows[1].text)
        if rows and (has_own_header or not header):
            header = [fold(cell) for cell in split_row(rows.pop(0).text)]
        width = len(header)
        for row in rows:
            cells = _cells(row.text, width)
            if any(cells):
                yield TableRow(
                    row.number, row.text, header, _fitted(cells, width), overflows=len(cells) > width
                )


def _fitted(cells: list[str], width: int) -> list[str]:
    if len(cells) > width:
        return [*cells[: width - 1], " | ".join(cells[width - 1 :])]
    return cells + [""] * (width - len(cells))


def _cells(text: str, width: int) -> list[str]:
    cells = split_row(text)
    if len(cells) > width:
        mended = split_row(_ENCLOSED.sub(lambda match: CELL_BORDER.sub(r"\\|", match[0]), text))
        if len(mended) >= width:
            cells = mended
    while len(cells) > width and not cells[-1]:
        cells.pop()
    return cells
