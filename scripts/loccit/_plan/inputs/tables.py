"""Table rows, read by column name."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from loccit._plan.inputs.blocks import Block
from loccit._plan.inputs.words import fold
from loccit._store.markdown.table_scanner import CELL_BORDER, is_table_rule, split_row

# Pipes that people leave unescaped: inside code, quotes or brackets.
_ENCLOSED = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”|\[[^\]]*\]|\([^)]*\)')


class Row(NamedTuple):
    line: int
    text: str
    header: list[str]  # folded
    cells: list[str]  # as many as the header has
    overflows: bool  # there were more cells, now joined into the last

    def cell(self, *names: str) -> str:
        """The cell of the first column whose name starts with one of `names`."""
        return next(
            (c for name, c in zip(self.header, self.cells, strict=True) if name.startswith(names)), ""
        )


def read_rows(blocks: Iterable[Block]) -> Iterator[Row]:
    """The body rows of the tables in `blocks`. Rows after a blank line continue the table before."""
    header: list[str] = []
    for block in blocks:
        if block.kind != "table":
            continue
        rows = [row for row in block.rows if not is_table_rule(row.text)]
        if rows and (not header or (len(block.rows) > 1 and is_table_rule(block.rows[1].text))):
            header = [fold(cell) for cell in split_row(rows.pop(0).text)]
        for row in rows:
            cells, width = _cells(row.text, len(header)), len(header)
            if not any(cells):
                continue
            fitted = [*cells[: width - 1], " | ".join(cells[width - 1 :])]
            yield Row(row.number, row.text, header, fitted + [""] * (width - len(fitted)), len(cells) > width)


def _cells(text: str, width: int) -> list[str]:
    cells = split_row(text)
    if len(cells) > width:
        mended = split_row(_ENCLOSED.sub(lambda match: CELL_BORDER.sub(r"\\|", match[0]), text))
        cells = mended if len(mended) >= width else cells
    while len(cells) > width and not cells[-1]:
        cells.pop()
    return cells
