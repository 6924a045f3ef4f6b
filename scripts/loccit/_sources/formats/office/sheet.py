"""What the spreadsheet readers share: one unit for each row of cells."""

import re
from bisect import bisect_right
from collections import defaultdict

from loccit._sources import limits
from loccit._sources.addresses import Area, format_area, join_cells, sheet_label
from loccit._sources.document import Unit
from loccit._sources.formats.flow import Flow, shared_cell, visible
from loccit._sources.marks import labelled, marked

# A row is cut at a wider gap than this, so that a stray cell far to the right costs nothing.
_WIDEST_GAP = 50
_PRINT_CODE = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[A-Z])')
_ONLY_PAGE_NUMBERING = re.compile(r"(?:Page|of|\W)*")


def printed_text(code: str) -> str:
    """The words of a printed header or footer; none if it only numbers the pages."""
    text = " ".join(_PRINT_CODE.sub(" ", code.replace("&&", "\0")).replace("\0", "&").split())
    return text if has_printed_words(text) else ""


def has_printed_words(margin: str) -> bool:
    return not _ONLY_PAGE_NUMBERING.fullmatch(margin)


class _Ranges:
    """Runs of rows or columns that do not overlap. One may be a million long."""

    def __init__(self, runs: list[range]) -> None:
        self._runs = sorted(runs, key=lambda run: run.start)
        self._starts = [run.start for run in self._runs]

    def __contains__(self, number: int) -> bool:
        after = bisect_right(self._starts, number)
        return after > 0 and number in self._runs[after - 1]


class Sheet:
    """Collects one sheet's cells. Rows and columns count from 1."""

    def __init__(self, flow: Flow, name: str, *, hidden: bool = False) -> None:
        self._flow = flow
        self._rows: dict[int, dict[int, str]] = defaultdict(dict)
        self._ocr_rows: set[int] = set()
        self._characters = 0
        self._is_hidden = hidden
        self.hidden_rows: list[range] = []
        self.hidden_columns: list[range] = []
        self.merged: list[Area] = []
        self._uncalculated: list[tuple[int, int]] = []
        self.label = sheet_label(name or "Sheet")
        while self.label in flow.sheet_labels:  # Only a damaged file names two sheets alike.
            self.label += "+"
        flow.sheet_labels.add(self.label)
        flow.document.kind = "sheet"
        if hidden:
            flow.remark(f"The sheet {self.label} is hidden; it was read.")

    @property
    def next_row(self) -> int:
        return max(self._rows, default=0) + 1

    def address(self, row: int, column: int) -> str:
        return format_area(self.label, Area(row, column, row, column))

    def put(self, row: int, column: int, text: str) -> None:
        """Set a cell, or add to what it holds."""
        if not (0 < row < 10**9 and 0 < column <= 18_278):
            raise ValueError("a cell lies outside the sheet")
        if text := visible(text).strip():
            self._characters += len(text) + 3
            if self._characters > limits.CHARACTERS:
                raise limits.too_large("its text", limits.CHARACTERS, "characters")
            if self._flow.took_ocr():
                self._ocr_rows.add(row)
            cells = self._rows[row]
            cells[column] = f"{cells[column]} {text}" if column in cells else text

    def put_uncalculated(self, row: int, column: int, formula: str) -> None:
        """Set a cell to its formula, since the file does not hold its result."""
        self._uncalculated.append((row, column))
        self.put(row, column, marked(f"={formula or '…'}", "placeholder"))

    def put_drawing(self, row: int, column: int, drawing: Flow) -> None:
        """Add the text of a picture, chart or text box to the cell under its corner."""
        text = self._flow.take_text(drawing, self.address(row, column))
        self.put(row, column, text if text.startswith("[") or not text else f"[Text box: {text}]")

    def put_below(self, text: str) -> None:
        """Add text that belongs to no cell, such as a printed footer, under the last row."""
        self.put(self.next_row, 1, text)

    def _share_merged_cells(self) -> None:
        """A cell that reaches down belongs to each row beside it that holds anything."""
        rows = sorted(self._rows)
        for top, left, bottom, _ in self.merged:
            if text := shared_cell(self._rows.get(top, {}).get(left, "")):
                for row in rows[bisect_right(rows, top) : bisect_right(rows, bottom)]:
                    self._put_shared(row, left, text)

    def _put_shared(self, row: int, column: int, text: str) -> None:
        covered = self._rows[row].pop(column, "")
        self.put(row, column, f"{text} {labelled(covered, 'hidden')}")

    def _mark_hidden_cells(self) -> None:
        rows, columns = _Ranges(self.hidden_rows), _Ranges(self.hidden_columns)
        for row, cells in self._rows.items() if self.hidden_columns else ():
            if row not in rows and not self._is_hidden:
                cells.update({at: marked(text, "hidden") for at, text in cells.items() if at in columns})

    def close(self) -> None:
        if self._uncalculated:
            reason = f"{len(self._uncalculated):,} formula(s) have no stored result."
            remedy = "Open the workbook, recalculate it and save it."
            self._flow.gap(f"{reason} {remedy}", self.address(*min(self._uncalculated)))
        self._share_merged_cells()
        self._mark_hidden_cells()
        hidden_rows = _Ranges(self.hidden_rows)
        leftmost = min(map(min, self._rows.values()), default=1)
        for row, cells in sorted(self._rows.items()):
            # Rows start at the same column, so that a reader can match cells with their headings.
            runs = [[leftmost, leftmost - 1]]
            for column in sorted(cells):
                if column - runs[-1][1] > _WIDEST_GAP:
                    runs.append([column, column])
                runs[-1][1] = column
            for left, right in runs:
                if left <= right:
                    text = join_cells([cells.get(column, "") for column in range(left, right + 1)])
                    if self._is_hidden or row in hidden_rows:
                        text = marked(text, "hidden")
                    loc = format_area(self.label, Area(row, left, row, right))
                    self._flow.add_unit(Unit(loc, text, ocr=row in self._ocr_rows))
