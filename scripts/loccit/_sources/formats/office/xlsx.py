"""Excel workbooks, read from their XML, which also holds the number formats, comments and drawings."""

import re
from datetime import datetime
from xml.etree.ElementTree import Element

from loccit._sources.addresses import column_number
from loccit._sources.formats.flow import STRUCK_OUT, Flow, raised, struck_out
from loccit._sources.formats.office.drawing import Part, children
from loccit._sources.formats.office.number_formats import BUILT_IN, show_number
from loccit._sources.formats.office.sheet import Sheet, printed_text
from loccit._sources.formats.package import Package, attribute, is_on

_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_CELL = re.compile(r"([A-Za-z]+)(\d+)")


def read(data: bytes, flow: Flow) -> None:
    _Workbook(Package(data, flow.job), flow).read()


class _Workbook:
    def __init__(self, package: Package, flow: Flow) -> None:
        self._package, self._flow = package, flow
        self._main = Part(package, package.main_part("xl/workbook.xml"))
        self._book = package.xml(self._main.name)
        self._from_1904 = attribute(self._book, "workbookPr", "date1904") in ("1", "true")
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
            str(index) for index, font in enumerate(styles.iterfind("fonts/font")) if is_on(font, "strike")
        }
        self._struck = {
            str(index)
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
        number, uncalculated = 0, []
        for row in self._package.stream(name, "row"):
            if row.tag != "row":
                break
            number, column = int(row.get("r", number + 1)), 0
            for cell in row.iterfind("c"):
                reference = cell.get("r")
                column = column_number(reference.rstrip("0123456789")) if reference else column + 1
                text = self._shown(cell) if len(cell) else ""
                if not text and cell.find("f") is not None and cell.get("t") != "str":
                    text = f"={cell.findtext('f')}"
                    uncalculated.append(sheet.address(number, column))
                if text:
                    is_struck = cell.get("s") in self._struck and STRUCK_OUT not in text
                    sheet.put(number, column, struck_out(text) if is_struck else text)
        if uncalculated:
            reason = f"{len(uncalculated):,} formula(s) have no stored result. Open the workbook and save it."
            self._flow.gap(reason, uncalculated[0])
        return row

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


def _rich_text(item: Element) -> str:
    """The text of a string, without the phonetic guides stored beside it."""
    text = item.findtext("t") or ""
    for run in item.iterfind("r"):
        piece = run.findtext("t") or ""
        piece = raised(piece) if attribute(run, "rPr/vertAlign") == "superscript" else piece
        text += struck_out(piece) if is_on(run, "rPr/strike") else piece
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text
