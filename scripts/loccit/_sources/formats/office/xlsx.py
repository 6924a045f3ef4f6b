"""Excel workbooks, read from their XML, which also holds the number formats, comments and drawings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple
from xml.etree.ElementTree import Element

from loccit._sources.addresses import column_number, parse_area
from loccit._sources.formats.flow import Flow, raised, struck_out
from loccit._sources.formats.office.drawing import Part, children
from loccit._sources.formats.office.formulas import Numbers, cannot_all_be_zero
from loccit._sources.formats.office.number_formats import BUILT_IN, show_number
from loccit._sources.formats.office.sheet import Sheet, printed_text
from loccit._sources.formats.package import Package, attribute, is_on
from loccit._sources.formats.symbol_fonts import as_drawn, is_symbol_font
from loccit._sources.marks import marked, unmarked

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_CELL = re.compile(r"([A-Za-z]+)(\d+)")
_TRUE = ("1", "true")
_SHOWS_NOTHING = ";;;"


class _Blank(NamedTuple):
    """A formula whose stored result is 0 or empty."""

    row: int
    column: int
    formula: str
    text: str


def read(data: bytes, flow: Flow) -> None:
    _Workbook(Package(data, flow.job), flow).read()


class _Workbook:
    def __init__(self, package: Package, flow: Flow) -> None:
        self._package, self._flow = package, flow
        self._main = Part(package, package.main_part("xl/workbook.xml"))
        self._book = package.xml(self._main.name)
        self._from_1904 = attribute(self._book, "workbookPr", "date1904") in _TRUE
        self._strings = [
            _rich_text(item)
            for name in package.related(self._main.name, "sharedStrings")
            if name in package
            for item in package.stream(name, "si")
            if item.tag == "si"
        ]
        styles = package.optional_xml(next(iter(package.related(self._main.name, "styles")), None))
        codes = BUILT_IN | {
            int(f.get("numFmtId", "0")): f.get("formatCode", "") for f in styles.iterfind("numFmts/*")
        }
        self._formats = {
            str(index): codes.get(int(style.get("numFmtId", "0")), "General")
            for index, style in enumerate(styles.iterfind("cellXfs/xf"))
        }
        fonts = {
            str(index): font
            for index, font in enumerate(styles.iterfind("fonts/font"))
            if is_on(font, "strike") or is_symbol_font(attribute(font, "name"))
        }
        # Only the fonts that change what a cell says.
        self._fonts = {
            str(index): fonts[style.get("fontId", "")]
            for index, style in enumerate(styles.iterfind("cellXfs/xf"))
            if style.get("fontId") in fonts
        }

    def read(self) -> None:
        for entry in self._book.iterfind("sheets/sheet"):
            sheet = Sheet(
                self._flow, entry.get("name", ""), hidden=entry.get("state", "visible") != "visible"
            )
            if name := self._main.target(entry.get("r:id")):
                self._read_extras(Part(self._package, name), self._read_cells(name, sheet), sheet)
            else:
                self._flow.gap("the sheet is missing from the file. Save it again.", sheet.address(1, 1))
            sheet.close()

    def _read_cells(self, name: str, sheet: Sheet) -> Element:
        """Read every row, and give the rest of the sheet's XML."""
        blanks: list[_Blank] = []
        has_results = False
        for number, row in self._rows(name):
            if row.tag != "row":
                break
            if _is_hidden(row, "ht"):
                sheet.hidden_rows.append(range(number, number + 1))
            for column, cell in _cells(row):
                text = self._styled(cell, self._shown(cell)) if len(cell) else ""
                formula, stored = cell.findtext("f"), cell.findtext("v") or ""
                if formula is None or stored not in ("", "0") or cell.find("is") is not None:
                    has_results |= formula is not None
                    sheet.put(number, column, text)
                elif stored or cell.get("t") == "str":
                    blanks.append(_Blank(number, column, formula, text))
                else:
                    sheet.put_uncalculated(number, column, formula)
        self._put_blanks(name, blanks, sheet, has_results=has_results)
        for columns in row.iterfind("cols/col"):
            if _is_hidden(columns, "width"):
                sheet.hidden_columns.append(range(int(columns.get("min", 0)), int(columns.get("max", 0)) + 1))
        sheet.merged += filter(None, (parse_area(m.get("ref", "")) for m in row.iterfind("mergeCells/*")))
        return row

    def _rows(self, name: str) -> Iterator[tuple[int, Element]]:
        """Each row with its number, and last of all the rest of the sheet."""
        number = 0
        for row in self._package.stream(name, "row"):
            number = int(row.get("r", number + 1))
            yield number, row

    def _put_blanks(self, name: str, blanks: list[_Blank], sheet: Sheet, *, has_results: bool) -> None:
        """A program that cannot calculate stores 0 or nothing, and may ask Excel to calculate on opening."""
        is_uncalculated = attribute(self._book, "calcPr", "fullCalcOnLoad") in _TRUE
        if blanks and not is_uncalculated and not has_results:
            is_uncalculated = cannot_all_be_zero([blank.formula for blank in blanks], self._numbers(name))
        for blank in blanks:
            if is_uncalculated:
                sheet.put_uncalculated(blank.row, blank.column, blank.formula)
            else:
                sheet.put(blank.row, blank.column, blank.text)

    def _numbers(self, name: str) -> Numbers:
        numbers = {}
        for number, row in self._rows(name):
            for column, cell in _cells(row):
                if cell.get("t", "n") == "n":
                    with suppress(ValueError):
                        numbers[number, column] = float(cell.findtext("v") or "")
        return numbers

    def _styled(self, cell: Element, text: str) -> str:
        style = cell.get("s", "0")
        font = self._fonts.get(style)
        if font is not None and text == unmarked(text):
            text = as_drawn(text, attribute(font, "name"))
            text = struck_out(text) if is_on(font, "strike") else text
        return marked(text, "hidden") if self._formats.get(style) == _SHOWS_NOTHING else text

    def _shown(self, cell: Element) -> str:
        kind, value = cell.get("t", "n"), cell.findtext("v") or ""
        if kind == "inlineStr":
            return "".join(map(_rich_text, cell.iterfind("is"))) or value
        if not value or kind in ("str", "e"):
            return value
        if kind == "s":
            return self._strings[int(value)]
        if kind == "b":
            return "FALSE" if value in ("0", "false") else "TRUE"
        code = self._formats.get(cell.get("s", "0"), "General")
        try:
            if kind == "n":
                return show_number(float(value), code, from_1904=self._from_1904)
            days = (
                datetime.fromisoformat(value[:19].rstrip("Z")) - datetime(1899, 12, 30)
            ).total_seconds() / 86_400
        except ValueError:
            return value
        return value if code == "General" else show_number(days, code)

    def _read_extras(self, part: Part, rest: Element, sheet: Sheet) -> None:
        # Threaded comments are stored a second time as plain ones, for older versions of Excel.
        threads = self._package.related(part.name, "threadedComment")
        comments = [
            item for name in threads for item in self._package.optional_xml(name).iter("threadedComment")
        ]
        taken = {item.get("ref") for item in comments}
        for name in self._package.related(part.name, "comments"):
            comments += [
                item
                for item in self._package.optional_xml(name).iter("comment")
                if item.get("ref") not in taken
            ]
        for comment in comments:
            text = " ".join((item.text or "") + _rich_text(item) for item in comment.iterfind("text"))
            if cell := _CELL.match(comment.get("ref", "")):
                sheet.put(int(cell[2]), column_number(cell[1]), f"[Comment: {text.strip()}]")
        for name in self._package.related(part.name, "drawing"):
            self._read_drawings(Part(self._package, name), sheet)
        for link_id in dict.fromkeys(item.get("r:id") for item in rest.iter("oleObject")):
            inner = self._flow.child()
            part.read_embedded(link_id, inner)
            sheet.put_drawing(1, 1, inner)
        for item in rest.iterfind("headerFooter/*"):
            if text := printed_text(item.text or ""):
                sheet.put_below(f"[{'Header' if 'Header' in item.tag else 'Footer'}: {text}]")

    def _read_drawings(self, part: Part, sheet: Sheet) -> None:
        for anchor in children(self._package.optional_xml(part.name)):
            inner = self._flow.child()
            part.read_shapes(anchor, inner)
            row, column = (int(anchor.findtext(f"from/{axis}") or 0) + 1 for axis in ("row", "col"))
            sheet.put_drawing(row, column, inner)


def _cells(row: Element) -> Iterator[tuple[int, Element]]:
    column = 0
    for cell in row.iterfind("c"):
        reference = cell.get("r")
        column = column_number(reference.rstrip("0123456789")) if reference else column + 1
        yield column, cell


def _is_hidden(line: Element, size: str) -> bool:
    return line.get("hidden") in _TRUE or line.get(size) in ("0", "0.0")


def _unescaped(text: str | None) -> str:
    if not text or "_x" not in text:
        return text or ""
    return unmarked(_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text))


def _rich_text(item: Element) -> str:
    """The text of a string, without the phonetic guides stored beside it."""
    text = _unescaped(item.findtext("t"))
    for run in item.iterfind("r"):
        piece = as_drawn(_unescaped(run.findtext("t")), attribute(run, "rPr/rFont"))
        piece = raised(piece) if attribute(run, "rPr/vertAlign") == "superscript" else piece
        text += struck_out(piece) if is_on(run, "rPr/strike") else piece
    return text
