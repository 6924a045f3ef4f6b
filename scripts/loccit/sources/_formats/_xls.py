"""Excel 97–2003 workbooks, through xlrd, which gives each cell's number format."""

import io
from typing import Any

import xlrd

from loccit.sources._formats._flow import Flow
from loccit.sources._formats._number_formats import BUILT_IN, show_number
from loccit.sources._formats._package import needs_password
from loccit.sources._formats._sheet import Sheet
from loccit.sources._watchdog import made_progress

LIBRARY = f", xlrd {xlrd.__VERSION__}"

# The built-in formats that follow the viewer's locale, for which xlrd supplies American codes.
_LOCAL_FORMATS = (14, 22, *range(27, 37), *range(50, 59))


def read(data: bytes, flow: Flow) -> None:
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise needs_password() from None
        raise
    for source in book.sheets():
        made_progress()
        sheet = Sheet(flow, source.name, hidden=bool(source.visibility))
        for row in range(source.nrows):
            for column, cell in enumerate(source.row(row), 1):
                sheet.put(row + 1, column, _shown(book, cell))
        for (row, column), note in source.cell_note_map.items():
            sheet.put(row + 1, column + 1, f"[Comment: {note.text}]")
        sheet.close()
    flow.remark(
        "In an .xls file only cells and comments are read. Save it as .xlsx for text boxes and charts."
    )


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
