"""Excel 97–2003 workbooks, through xlrd, which gives each cell's number format."""

import io
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd
import xlrd.compdoc
from xlrd.formula import FMLA_TYPE_CELL, decompile_formula

from loccit._sources.addresses import Area
from loccit._sources.formats.flow import Flow, raised, struck_out
from loccit._sources.formats.office.formulas import Numbers, cannot_all_be_zero
from loccit._sources.formats.office.number_formats import BUILT_IN, show_number
from loccit._sources.formats.office.sheet import Sheet, printed_text
from loccit._sources.formats.package import needs_password
from loccit._sources.formats.symbol_fonts import as_drawn
from loccit._sources.reading.watchdog import made_progress

LIBRARY = f", xlrd {xlrd.__VERSION__}"

# The built-in formats that follow the viewer's locale, for which xlrd supplies American codes.
_LOCAL_FORMATS = (14, 22, *range(27, 37), *range(50, 59))
# Kinds of record, from Microsoft's description of the format, [MS-XLS].
_START, _CONTINUE, _TEXT_BOX, _CHART_TEXT, _PICTURE_STORE = 0x809, 0x3C, 0x1B6, 0x100D, 0xEB
_PRINTED = {0x14: "Header", 0x15: "Footer"}
_FORMULA = 0x06
_EMPTY_RESULT = re.compile(rb"\x03.{5}\xff\xff", re.DOTALL)
_ZERO_RESULT = bytes(8)
_SUPERSCRIPT = 1
_WORKSHEET = b"\x10\x00"
_PICTURE = re.compile(
    rb"[\x1d\x1e\x2a]\xf0(?P<size>.{4})(?:.{17}|.{33})(?P<start>\x89PNG|\xff\xd8\xff)", re.DOTALL
)


def read(data: bytes, flow: Flow) -> None:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise needs_password() from None
        raise
    uncalculated = _uncalculated(data, book)
    drawn = _drawn_text(data, book)
    for number, source in enumerate(book.sheets()):
        made_progress()
        sheet = Sheet(flow, source.name, hidden=bool(source.visibility))
        formulas = uncalculated.get(number, {})
        for row in range(source.nrows):
            for column, cell in enumerate(source.row(row), 1):
                if (row + 1, column) in formulas:
                    sheet.put_uncalculated(row + 1, column, formulas[row + 1, column])
                else:
                    runs = source.rich_text_runlist_map.get((row, column - 1), [])
                    sheet.put(row + 1, column, _styled(book, cell, runs))
        sheet.hidden_rows += [range(n + 1, n + 2) for n, line in source.rowinfo_map.items() if line.hidden]
        sheet.hidden_columns += [range(n + 1, n + 2) for n, line in source.colinfo_map.items() if line.hidden]
        sheet.merged += [Area(top + 1, left + 1, end, right) for top, end, left, right in source.merged_cells]
        for (row, column), note in source.cell_note_map.items():
            sheet.put(row + 1, column + 1, f"[Comment: {note.text}]")
        notes = {note.text for note in source.cell_note_map.values()}
        for label, text in dict.fromkeys(drawn.get(number, ())):
            if text.strip() and text not in notes:
                sheet.put_below(f"[{label}: {text}]")
        if not number:
            _read_pictures(data, sheet, flow)
        sheet.close()


def _records(data: bytes) -> Iterator[tuple[int, list[bytes]]]:
    """The kind of each record of the workbook, with its body and the bodies that continue it."""
    container = xlrd.compdoc.CompDoc(data, logfile=io.StringIO())
    stream = container.get_named_stream("Workbook") or b""
    at, kind, bodies = 0, 0, [b""]
    while at + 4 <= len(stream):
        following, size = struct.unpack_from("<HH", stream, at)
        if following != _CONTINUE:
            yield kind, bodies
            kind, bodies = following, []
        bodies.append(stream[at + 4 : at + 4 + size])
        at += 4 + size
    yield kind, bodies


def _drawn_text(data: bytes, book: Any) -> dict[int, list[tuple[str, str]]]:
    """Each worksheet's text boxes, chart titles, header and footer, which xlrd passes over."""
    found: dict[int, list[tuple[str, str]]] = defaultdict(list)
    number = -1
    for kind, (body, *more) in _records(data):
        entries = found[min(max(number, 0), book.nsheets - 1)]
        if kind == _START and body[2:4] == _WORKSHEET:
            number += 1
        elif kind == _TEXT_BOX:
            length, text = struct.unpack_from("<H", body, 10)[0], ""
            for piece in more:
                text += _string(piece)[: length - len(text)]
            entries.append(("Text box", text))
        elif kind == _CHART_TEXT:
            entries.append(("Chart", _string(body[3:])))
        elif kind in _PRINTED and body:
            entries.append((_PRINTED[kind], printed_text(_string(body[2:]))))
    return found


def _uncalculated(data: bytes, book: Any) -> dict[int, dict[tuple[int, int], str]]:
    """For each worksheet, by row and column, the formulas whose results were never calculated."""
    records: dict[int, list[bytes]] = defaultdict(list)
    number = -1
    for kind, (body, *_) in _records(data):
        if kind == _START and body[2:4] == _WORKSHEET:
            number += 1
        elif kind == _FORMULA and 0 <= number < book.nsheets:
            records[number].append(body)
    has_no_result = all(_EMPTY_RESULT.match(body, 6) for bodies in records.values() for body in bodies)
    found = {}
    for number, bodies in records.items():
        if has_no_result or all(body[6:14] == _ZERO_RESULT for body in bodies):
            formulas = dict(_formula(book, body) for body in bodies)
            if has_no_result or cannot_all_be_zero(formulas.values(), _numbers(book.sheet_by_index(number))):
                found[number] = formulas
    return found


def _formula(book: Any, record: bytes) -> tuple[tuple[int, int], str]:
    row, column, *_, size = struct.unpack_from("<HH16sH", record)
    try:
        text = decompile_formula(book, record[22:], size, FMLA_TYPE_CELL, row, column)
    except Exception:  # xlrd knows only some formulas, and fails on the others in many ways.
        text = None
    return (row + 1, column + 1), text or ""


def _numbers(source: Any) -> Numbers:
    return {
        (row + 1, column): cell.value
        for row in range(source.nrows)
        for column, cell in enumerate(source.row(row), 1)
        if cell.ctype == xlrd.XL_CELL_NUMBER
    }


def _styled(book: Any, cell: Any, runs: list[tuple[int, int]]) -> str:
    """`runs` give the offsets at which the font changes, each with the new font."""
    text, pieces = _shown(book, cell), []
    if not text:
        return text
    changes = [(0, book.xf_list[cell.xf_index].font_index), *runs, (len(text), 0)]
    for (start, index), (end, _) in pairwise(changes):
        piece = text[start:end]
        for font in book.font_list[index : index + 1]:
            piece = as_drawn(piece, font.name)
            piece = raised(piece) if runs and font.escapement == _SUPERSCRIPT else piece
            piece = struck_out(piece) if font.struck_out else piece
        pieces.append(piece)
    return "".join(pieces)


def _string(piece: bytes) -> str:
    return piece[1:].decode("utf-16-le" if piece[:1] == b"\x01" else "latin-1", "replace")


def _read_pictures(data: bytes, sheet: Sheet, flow: Flow) -> None:
    """The pictures of all sheets are stored together, so they are listed under the first."""
    store = b"".join(b"".join(bodies) for kind, bodies in _records(data) if kind == _PICTURE_STORE)
    inner = flow.child()
    for picture in _PICTURE.finditer(store):
        size = struct.unpack("<I", picture["size"])[0]
        inner.picture(store[picture.start("start") : picture.end("size") + size])
    if "MBD0".encode("utf-16-le") in data:
        inner.add("[Embedded file]")
        inner.gap("a file embedded in an .xls workbook is not read. Save the workbook as .xlsx.")
    sheet.put_drawing(sheet.next_row, 1, inner)


def _shown(book: Any, cell: Any) -> str:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        key = book.xf_list[cell.xf_index].format_key
        stored = book.format_map[key].format_str if key in book.format_map else None
        code = BUILT_IN[key] if key in _LOCAL_FORMATS else stored or "General"
        return show_number(cell.value, code, from_1904=bool(book.datemode))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#ERROR"))
    return str(cell.value)
