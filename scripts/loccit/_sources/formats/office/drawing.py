"""What Word, Excel and PowerPoint share: shapes, tables, charts, diagrams, pictures and embedded files."""

import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from loccit._sources.addresses import join_cells
from loccit._sources.formats.flow import Flow, hidden, lowered, raised, shared_cell, struck_out
from loccit._sources.formats.office.list_numbers import list_number
from loccit._sources.formats.office.number_formats import show_number
from loccit._sources.formats.package import Package, attribute
from loccit._sources.formats.symbol_fonts import as_drawn, private_signs

TITLES = ("title", "ctrTitle")

_TRUE = ("1", "true")
_EMU_PER_INCH = 914_400
_UNITS_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72, "pc": 6, "px": 96}
_AUTO_NUMBERS = {
    "alphaLc": "lowerLetter",
    "alphaUc": "upperLetter",
    "romanLc": "lowerRoman",
    "romanUc": "upperRoman",
}
_AUTO_MARKS = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}
_MATH_JOINS = {"f": "/", "sSup": "^", "sSub": "_"}
_LENGTH = re.compile(r"(\d+(?:\.\d+)?) ?(in|cm|mm|pt|pc|px)")
_SIZE_RULE = re.compile(r"(width|height):\s*([\w.]+)")
_NUMBER = r"-?[\d.]+(?:E[-+]?\d+)?"


class Part:
    """One XML part of a package, with the parts that it links to."""

    def __init__(self, package: Package, name: str) -> None:
        self.package = package
        self.name = name
        self.links = package.relationships(name)

    def target(self, link_id: str | None) -> str | None:
        link = self.links.get(link_id or "")
        return link.target if link and not link.external and link.target in self.package else None

    def read_shapes(
        self, holder: Element, flow: Flow, area: float | None = None, description: str = ""
    ) -> None:
        """Add the text of everything drawn inside `holder`."""
        for item in children(holder):
            if item.tag in ("txBody", "rich"):
                self._read_text(item, flow, heading=placeholder_of(holder) in TITLES)
            elif item.tag == "tbl":
                self._read_table(item, flow)
            elif item.tag in ("blip", "imagedata"):
                self._read_picture(item, flow, area, description)
            elif item.tag == "chart":
                self._read_chart(item.get("r:id"), flow)
            elif item.tag == "relIds":
                self._read_text(self.package.optional_xml(self.target(item.get("r:dm"))), flow)  # SmartArt
            elif item.tag == "oleObj":
                self.read_embedded(item.get("r:id"), flow)
            elif item.tag == "textpath":
                flow.add(item.get("string", ""))  # WordArt, such as a "DRAFT" watermark.
            elif item.tag in ("videoFile", "audioFile"):
                flow.leave_out("sound and video files")
            elif item.tag not in ("txbxContent", "extLst", "buBlip"):
                own = item.find("*/cNvPr") if item.find("docPr") is None else item.find("docPr")
                named = description if own is None else own.get("descr") or description
                is_hidden = own is not None and own.get("hidden") in _TRUE
                with flow.marking("hidden" if is_hidden else None):
                    self.read_shapes(item, flow, _area_of(item) or area, item.get("alt") or named)

    def _read_table(self, table: Element, flow: Flow) -> None:
        above: dict[int, str] = {}
        for row in table.iter("tr"):
            texts = []
            for column, cell in enumerate(row.iter("tc")):
                text = " ".join(self._paragraphs(cell))
                if cell.get("vMerge") in _TRUE:
                    text = shared_cell(above.get(column, ""))
                elif cell.get("hMerge") in _TRUE:
                    text, above[column] = hidden(text), ""
                else:
                    above[column] = text
                texts.append(text)
            flow.add_row(texts)

    def _paragraphs(self, body: Element) -> Iterator[str]:
        counts: dict[str, int] = {}
        for paragraph in body.iter("p"):
            text = " ".join("".join(map(_run, children(paragraph))).split())
            level = attribute(paragraph, "pPr", "lvl") or "0"
            numbering = paragraph.find("pPr/buAutoNum")
            counts = {key: count for key, count in counts.items() if key <= level or not text}
            if numbering is not None and text:
                counts[level] = counts.get(level, int(numbering.get("startAt", "1")) - 1) + 1
                style = numbering.get("type", "")
                mark = next((mark for end, mark in _AUTO_MARKS.items() if style.endswith(end)), "{}")
                text = f"{mark.format(list_number(counts[level], _AUTO_NUMBERS.get(style[:7], '')))} {text}"
            elif text:
                counts.pop(level, None)
            yield text

    def _read_picture(self, item: Element, flow: Flow, area: float | None, description: str) -> None:
        link_id = item.get("r:embed") or item.get("r:id") or item.get("r:link")
        if target := self.target(attribute(item, ".//svgBlip", "r:embed") or link_id):
            flow.picture(self.package.read(target), description, area)
        elif link_id:
            flow.add(description and f"[Picture: {description}]")
            self._name_absent(link_id, "picture", flow)

    def _read_chart(self, link_id: str | None, flow: Flow) -> None:
        if not (target := self.target(link_id)):
            flow.gap("a chart's data is missing from the file. Export the document as PDF and read that.")
            return
        chart = self.package.xml(target)
        titles = ["".join(_values(title, ("t", "v"))) for title in chart.iter("title")]
        flow.add(f"[Chart] {'; '.join(filter(None, titles))}")
        for series in chart.iter("ser"):
            labels, values = _points(series, "cat", "xVal"), _points(series, "val", "yVal")
            points = [f"{labels[key]}: {value}" if key in labels else value for key, value in values.items()]
            name = " ".join(value.text or "" for value in series.iterfind("tx//v"))
            flow.add(join_cells([name or "Series", *points]))
        for level in chart.iterfind("chartData//lvl"):  # Waterfall, funnel and other newer charts.
            flow.add(join_cells(_values(level, ("pt",))))

    def _read_text(self, body: Element, flow: Flow, *, heading: bool = False) -> None:
        for text in self._paragraphs(body):
            flow.add(text, heading=heading)

    def read_embedded(self, link_id: str | None, flow: Flow) -> None:
        if target := self.target(link_id):
            flow.attachment(posixpath.basename(target), self.package.read(target), "Embedded file")
        else:
            self._name_absent(link_id, "object", flow)

    def _name_absent(self, link_id: str | None, what: str, flow: Flow) -> None:
        link = self.links.get(link_id or "")
        # Word points a picture that it has dropped at a part called NULL.
        if link and not link.external and not link.target.endswith("NULL"):
            flow.gap(f"an embedded {what} is missing from the file. Save or download it again.")
        else:
            flow.leave_out(f"{what}s stored outside the file")


def placeholder_of(shape: Element) -> str | None:
    return attribute(shape, "nvSpPr/nvPr/ph", "type")


def children(element: Element) -> Iterator[Element]:
    """The children, with one version of whatever is stored twice for old and new programs."""
    for child in element:
        if child.tag == "AlternateContent":
            yield from (inner for choice in child[:1] for inner in children(choice))
        else:
            yield child


def _run(run: Element) -> str:
    if run.tag in ("br", "m"):
        return math_text(run) or " "
    text = run.findtext("t") or ""
    if sign_font := attribute(run, "rPr/sym", "typeface"):
        text = private_signs(text, sign_font)
    text = as_drawn(text, attribute(run, "rPr/latin", "typeface"))
    baseline = attribute(run, "rPr", "baseline") or "0"
    if baseline.startswith("-"):
        text = lowered(text)
    elif not baseline.startswith("0"):
        text = raised(text)
    if attribute(run, "rPr", "strike") in ("sngStrike", "dblStrike"):
        text = struck_out(text)
    return text


def math_text(element: Element) -> str:
    """An equation on one line."""
    if element.tag == "t":
        return element.text or ""
    parts = [text for child in element if (text := math_text(child))]
    if element.tag in _MATH_JOINS:
        return _MATH_JOINS[element.tag].join(part if part.isalnum() else f"({part})" for part in parts)
    if element.tag == "sSubSup" and len(parts) == 3:
        return "{}_({})^({})".format(*parts)
    if element.tag == "nary":
        return f"{attribute(element, 'naryPr/chr') or '∫'}({', '.join(parts)})"
    return {"rad": "√({})", "d": "({})"}.get(element.tag, "{}").format("".join(parts))


def inches(length: str | None) -> float:
    match = _LENGTH.fullmatch(length or "")
    return float(match[1]) / _UNITS_PER_INCH[match[2]] if match else 0.0


def _area_of(shape: Element) -> float | None:
    """In square inches."""
    for path in ("extent", "spPr/xfrm/ext", "xfrm/ext", "ext"):
        size = shape.find(path)
        if size is not None and size.get("cx", "").isdigit() and size.get("cy", "").isdigit():
            return int(size.attrib["cx"]) * int(size.attrib["cy"]) / _EMU_PER_INCH**2
    style = dict(_SIZE_RULE.findall(shape.get("style", "")))
    return inches(style.get("width")) * inches(style.get("height")) or None


def _values(element: Element, tags: tuple[str, ...]) -> list[str]:
    return [item.text or "" for item in element.iter() if item.tag in tags]


def _points(series: Element, *names: str) -> dict[str, str]:
    points: dict[str, str] = {}
    for source in (source for name in names for source in series.iterfind(name)):
        code = source.findtext(".//formatCode")
        for point in source.iter("pt"):
            value, key = point.findtext("v") or "", point.get("idx", "")
            if code and re.fullmatch(_NUMBER, value, re.IGNORECASE):
                value = show_number(float(value), code)
            points[key] = f"{value} {points[key]}" if key in points else value
    return points
