"""The table as a workbook. Text is only ever written as a string, so no source can make a formula."""

import io
import textwrap
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

import xlsxwriter

from loccit._answers.table.model.records import Cell, Column, Row, Table
from loccit._answers.table.model.store import relative_to
from loccit._answers.table.model.values import quantity_of, shown
from loccit._answers.table.output.counts import column_summary
from loccit._answers.table.output.method import method_sections
from loccit._answers.table.output.signed import Signed
from loccit._answers.table.output.wording import citation_of, labelled_quote, remark_on
from loccit._store.clock import parse_timestamp
from loccit._store.files import to_bytes

_FLAG, _TICK = "⚑ ", "✓ "
_LEGEND = "⚑ to review\n✓ signed off\n[absent] read whole, not there\nClick a source for its quotes"
# Excel's own limits.
_LONGEST_TEXT, _TALLEST_ROW, _MOST_LINKS, _EXACT_DIGITS, _FIRST_YEAR = 32_767, 409, 65_000, 15, 1900
_LINE_HEIGHT, _ROW_PADDING = 13.5, 5
# A column's width is counted in digits, which are wider than most letters.
_LETTERS_PER_DIGIT = 1.1
# What a printed page holds at a size that can still be read.
_PAGE_WIDTH = 200
_PAGE_SCALE = 55
_SOURCE_WIDTH, _SIGNER_WIDTH = 11, 20
_INDENT = 1
_WIDTHS = {
    "yes_no": 14,
    "choice": 16,
    "date": 16,
    "duration": 15,
    "money": 19,
    "number": 14,
    "text": 26,
    "list": 34,
}
_A4 = 9
_LARGE_CELLS = 10_000
# A click on a link to a script would run it.
_OPENED_BY_A_CLICK = (".pdf", ".docx", ".odt", ".txt", ".md", ".xlsx", ".ods", ".pptx", ".eml", ".epub")

Style = tuple[tuple[str, Any], ...]
_HEADER: Style = (("bold", True), ("font_color", "#FFFFFF"), ("bg_color", "#1F3552"))
_QUIET: Style = (("italic", True), ("font_color", "#595959"))
_REVIEW: Style = (("bg_color", "#FFF2CC"),)
_UNREAD: Style = (("bg_color", "#F8D7DA"), ("bold", True))
_BOLD: Style = (("bold", True),)
_LINK: Style = (("font_color", "#1F4E9E"), ("underline", 1))


class _Entry(NamedTuple):
    """One cell of a sheet. `typed` is stored in place of `text`, which is how it will look."""

    text: str
    style: Style = ()
    link: str | None = None
    typed: float | datetime | None = None


class _Sheet:
    """A sheet that is written from the top down, so that it need not be held in memory."""

    def __init__(self, book: "_Book", name: str, widths: Sequence[float]) -> None:
        self._book, self._widths = book, widths
        self.sheet = book.workbook.add_worksheet(name)
        self.rows = self._links = 0
        for index, width in enumerate(widths):
            self.sheet.set_column(index, index, width)
        self.sheet.hide_gridlines(2)
        self.sheet.set_landscape()
        self.sheet.set_paper(_A4)
        self.sheet.set_margins(0.4, 0.4, 0.5, 0.7)
        if sum(widths) <= _PAGE_WIDTH:
            self.sheet.fit_to_pages(1, 0)
        self.sheet.set_footer("&L&A&RPage &P of &N")
        self.sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})

    def add_header(self, titles: Sequence[str], frozen_columns: int) -> None:
        # The filter's button takes up some of the width.
        self.add([_Entry(title, _HEADER) for title in titles], spare_letters=3)
        self.sheet.freeze_panes(self.rows, frozen_columns)
        self.sheet.repeat_rows(self.rows - 1)
        if frozen_columns:
            self.sheet.repeat_columns(0, frozen_columns - 1)

    def break_pages_between_pairs(self) -> None:
        """A wide sheet is printed on several pages, and an answer stays beside its source."""
        if sum(self._widths) <= _PAGE_WIDTH:
            return
        breaks, used = [], self._widths[0]
        for index in range(1, len(self._widths), 2):
            pair = sum(self._widths[index : index + 2])
            if used + pair > _PAGE_WIDTH:
                breaks.append(index)
                used = self._widths[0]
            used += pair
        self.sheet.set_print_scale(_PAGE_SCALE)
        self.sheet.set_v_pagebreaks(breaks)

    def add_filter(self) -> None:
        self.sheet.autofilter(0, 0, self.rows - 1, len(self._widths) - 1)

    def add(self, entries: Sequence[_Entry], spare_letters: int = 0) -> None:
        sizes = zip(entries, self._widths, strict=False)
        lines = max((_lines_in(entry.text, width - spare_letters) for entry, width in sizes), default=1)
        self.sheet.set_row(self.rows, min(lines * _LINE_HEIGHT + _ROW_PADDING, _TALLEST_ROW))
        for index, entry in enumerate(entries):
            self._write(index, entry)
        self.rows += 1

    def _write(self, index: int, entry: _Entry) -> None:
        style, text = self._book.format(entry.style), to_bytes(entry.text).decode()[:_LONGEST_TEXT]
        if entry.link and self._links < _MOST_LINKS:
            self._links += 1
            self.sheet.write_url(self.rows, index, entry.link, style, "")
        if isinstance(entry.typed, datetime):
            self.sheet.write_datetime(self.rows, index, entry.typed, style)
        elif entry.typed is not None:
            self.sheet.write_number(self.rows, index, entry.typed, style)
        elif text:
            # The library takes text in this form for its own markup.
            is_markup = text.startswith("<r>") and text.endswith("</r>")
            self.sheet.write_string(self.rows, index, f"{text} " if is_markup else text, style)
        else:
            self.sheet.write_blank(self.rows, index, None, style)


def _lines_in(text: str, width: float) -> int:
    room = int((width - _INDENT) * _LETTERS_PER_DIGIT)
    return sum(len(textwrap.wrap(line, room)) if len(line) > room else 1 for line in text.split("\n"))


class _Book:
    def __init__(self, stream: io.BytesIO, *, is_large: bool) -> None:
        # A large workbook goes through temporary files. Any other never leaves memory.
        self.workbook = xlsxwriter.Workbook(stream, {"constant_memory": is_large, "in_memory": not is_large})
        self.format = cache(self._new_format)

    def _new_format(self, style: Style) -> Any:
        base = {"font_name": "Arial", "font_size": 10, "text_wrap": True, "valign": "top", "align": "left"}
        return self.workbook.add_format(
            {**base, "indent": _INDENT, "border": 1, "border_color": "#D0D5DD", **dict(style)}
        )


def workbook_of(root: Path, table: Table, target: Path) -> bytes:
    stream = io.BytesIO()
    book = _Book(stream, is_large=len(table.rows) * len(table.columns) > _LARGE_CELLS)
    book.workbook.set_properties(
        {"title": f"Table: {table.name}", "created": parse_timestamp(table.updated_at)}
    )
    signed = Signed(root, table)
    _grid(book, table, signed)
    _to_review(book, table, signed)
    _sign_offs(book, table, signed)
    _evidence(book, table, root, relative_to(target.parent, root))
    _questions(book, table)
    _method(book, table)
    book.workbook.close()
    return stream.getvalue()


def _answer(column: Column, cell: Cell) -> _Entry:
    """The state is in words and the mark is a flag, so that colour is never the only sign."""
    flag, style = (_FLAG, _REVIEW) if cell.review else ("", ())
    if cell.state != "answered":
        style += _UNREAD if cell.state == "unread" else _QUIET
        return _Entry(f"{flag}[{cell.state}]", style)
    text = "\n".join(cell.value) if isinstance(cell.value, list) else shown(cell.value)
    text = text.capitalize() if column.type == "yes_no" else text
    typed, pattern = _typed(column, text)
    if typed is not None:
        side = "left" if column.type == "date" else "right"
        style += (("num_format", f'"{flag}"{pattern}' if flag else pattern), ("align", side))
    return _Entry(flag + text, style, typed=typed)


def _typed(column: Column, text: str) -> tuple[float | datetime | None, str]:
    """A value that sorts and adds up, and the pattern that shows it. Periods in mixed units would not."""
    day = parse_timestamp(text) if column.type == "date" else None
    if day and day.year > _FIRST_YEAR:
        return day.replace(tzinfo=None), "d mmm yyyy"
    quantity = quantity_of(text) if column.type in ("money", "number") else None
    if not quantity or len(quantity.amount.as_tuple().digits) > _EXACT_DIGITS:
        return None, ""
    places = "0" * len(f"{quantity.amount:f}".partition(".")[2])
    decimals = f".{places}" if places else ""
    if quantity.unit == "%":
        return float(quantity.amount / 100), f"0{decimals}%"
    if column.type == "number":
        return float(quantity.amount), f"0{decimals}"
    return float(quantity.amount), f'#,##0{decimals}" {quantity.unit}"'


def _evidence_links(table: Table) -> list[str]:
    """For each cell in turn, the link to its first line on the Evidence sheet."""
    links, line = [], 2
    for _, _, cell in table.cells():
        links.append(f"internal:Evidence!A{line}:G{line + max(len(cell.evidence), 1) - 1}")
        line += max(len(cell.evidence), 1)
    return links


def _name_width(table: Table) -> int:
    return min(max([18, *(len(row.path) + 2 for row in table.rows)]), 32)


def _grid(book: _Book, table: Table, signed: Signed) -> None:
    """A link has a cell of its own: LibreOffice does not wrap a link, and gives it a style of its own."""
    widths = [width for column in table.columns for width in (_WIDTHS[column.type], _SOURCE_WIDTH)]
    titles = [title for column in table.columns for title in (column.title, "Source")]
    sheet = _Sheet(book, "Table", [_name_width(table), *widths, 20, _SIGNER_WIDTH])
    sheet.add_header(["Document", *titles, "Remarks", "Signed off by"], 1)
    links = iter(_evidence_links(table))
    for row in table.rows:
        entries, ticks = [_Entry(row.path, _BOLD)], Counter[str]()
        for column in table.columns:
            source = _source(row.cells[column.id], next(links))
            if signers := signed.signers(row, column):
                ticks.update(signers)
                source = source._replace(text=(_TICK + source.text).strip())
            entries += [_answer(column, row.cells[column.id]), source]
        by = "\n".join(f"{name}: {count} of {len(table.columns)} cells" for name, count in ticks.items())
        sheet.add([*entries, _Entry(_remarks(table, row, signed), _QUIET), _Entry(by)])
    sheet.add_filter()
    sheet.break_pages_between_pairs()
    sheet.add([])
    sheet.add([_Entry(_LEGEND, (*_QUIET, ("border", 0)))])


def _source(cell: Cell, link: str) -> _Entry:
    """Where the first quote starts. A passage that is no answer is not cited as if it were one."""
    if cell.evidence and cell.state in ("answered", "unclear"):
        more = " +" if len(cell.evidence) > 1 else ""
        return _Entry(cell.evidence[0].citation.partition("-")[0] + more, _LINK, link)
    return _Entry("notes", _LINK, link) if cell.evidence or cell.review or remark_on(cell) else _Entry("")


def _remarks(table: Table, row: Row, signed: Signed) -> str:
    remarks = []
    if marked := sum(row.cells[c.id].review and not signed.signers(row, c) for c in table.columns):
        remarks.append(f"{marked} to review")
    if corrected := [column.title for column in table.columns if row.cells[column.id].correction]:
        remarks.append(f"Set by a person: {', '.join(corrected)}")
    if row.gaps:
        remarks.append("Not read whole")
    remarks += row.changes
    if row.changed_at:
        remarks.append(f"Found changed on {row.changed_at[:10]}")
    return "\n".join(remarks)


def _to_review(book: _Book, table: Table, signed: Signed) -> None:
    sheet = _Sheet(book, "To review", [_name_width(table), 16, 18, 42, 48, _SOURCE_WIDTH, _SIGNER_WIDTH])
    titles = [
        "Document",
        "Question",
        "Answer",
        "Why it is marked",
        "First quote",
        "Citation",
        "Signed off by",
    ]
    sheet.add_header(titles, 0)
    for (row, column, cell), link in zip(table.cells(), _evidence_links(table), strict=True):
        if cell.review:
            first = cell.evidence[0] if cell.evidence else None
            quoted = _Entry(labelled_quote(cell, first) if first else "")
            named = [_Entry(row.path, _BOLD), _Entry(column.title), _answer(column, cell)]
            by = _Entry(", ".join(signed.signers(row, column)))
            sheet.add([*named, _Entry(cell.reason or ""), quoted, _source(cell, link), by])
    sheet.add_filter()


def _sign_offs(book: _Book, table: Table, signed: Signed) -> None:
    if not (entries := signed.listed()):
        return
    sheet = _Sheet(book, "Sign-off", [_name_width(table), 17, 22, 13, _SIGNER_WIDTH, 14, 56])
    sheet.add_header(["Document", "Question", "Answer now", "Standing", "By", "On", "Comment"], 0)
    cells = {(row.path, column.id): (column, cell) for row, column, cell in table.cells()}
    for entry in entries:
        named = [_Entry(entry["column"]), _Entry("[no longer in the table]", _QUIET)]
        if place := cells.get((entry["path"], entry["column"])):
            named = [_Entry(place[0].title), _answer(*place)]
        standing = _Entry(entry["standing"].capitalize(), _UNREAD if entry["standing"] == "lapsed" else ())
        texts = [entry["by"], entry["at"][:10], entry["comment"]]
        sheet.add([_Entry(entry["path"], _BOLD), *named, standing, *map(_Entry, texts)])
    sheet.add_filter()


def _evidence(book: _Book, table: Table, root: Path, folder: str) -> None:
    """`folder` leads from the workbook to the documents."""
    sheet = _Sheet(book, "Evidence", [_name_width(table), 17, 22, 12, 56, 12, 36])
    sheet.add_header(["Document", "Question", "Answer", "State", "Quote", "Citation", "Notes"], 0)
    for row, column, cell in table.cells():
        named = [_Entry(row.path), _Entry(column.title), _answer(column, cell), _Entry(cell.state)]
        notes = _Entry("\n".join(filter(None, [remark_on(cell), cell.reason and _FLAG + cell.reason])))
        if not cell.evidence:
            sheet.add([*named, _Entry(""), _Entry(""), notes])
        for evidence in cell.evidence:
            citation = _Entry(citation_of(row, evidence))
            if Path(evidence.path).suffix.lower() in _OPENED_BY_A_CLICK and (root / evidence.path).exists():
                link = quote(to_bytes(f"{folder}/{evidence.path}"))
                citation = citation._replace(style=_LINK, link=f"external:{link}")
            sheet.add([*named, _Entry(labelled_quote(cell, evidence)), citation, notes])
            notes = _Entry("")
    sheet.add_filter()


def _questions(book: _Book, table: Table) -> None:
    sheet = _Sheet(book, "Questions", [20, 46, 16, 42, 36, 11])
    sheet.add_header(["Column", "Question", "Type", "How to read it", "Count", "To review"], 0)
    for column in table.columns:
        kind = " / ".join(column.choices) or column.type.replace("_", " or ")
        marked = sum(row.cells[column.id].review for row in table.rows)
        texts = [column.question, kind, column.notes, column_summary(column, table.rows)]
        sheet.add([_Entry(column.title, _BOLD), *map(_Entry, texts), _Entry(str(marked), typed=marked)])


def _method(book: _Book, table: Table) -> None:
    sheet = _Sheet(book, "Method and gaps", [42, 100])
    for title, entries in method_sections(table):
        sheet.add([_Entry(title, _HEADER), _Entry("", _HEADER)])
        for name, text in entries:
            sheet.add([_Entry(name, _BOLD), _Entry(text)])
        sheet.add([])
