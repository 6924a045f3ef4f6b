"""OpenDocument texts, spreadsheets and presentations. Their cells already hold the text as shown."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple
from xml.etree.ElementTree import Element

from loccit._sources.addresses import Area
from loccit._sources.formats.clauses import Clauses, closing_formula
from loccit._sources.formats.flow import Flow, hidden, lowered, raised, shared_cell, struck_out
from loccit._sources.formats.office.drawing import inches
from loccit._sources.formats.office.formulas import cannot_all_be_zero
from loccit._sources.formats.office.list_numbers import STYLE_OF_SAMPLE, list_number
from loccit._sources.formats.office.sheet import Sheet, has_printed_words
from loccit._sources.formats.office.slide_order import Box, in_reading_order
from loccit._sources.formats.package import Package, attribute, needs_password
from loccit._sources.formats.symbol_fonts import as_drawn
from loccit._sources.marks import labelled

_OWN_SHEET = re.compile(r"\[\.|(?<=:)\.|(?<=\d)\]")
_MOST_REPEATS = 1000
_SPACES = ("s", "tab", "line-break")
_SHAPES = ("frame", "custom-shape", "g", "rect", "ellipse", "circle", "line", "connector", "polygon", "path")
_PAGE_FIELDS = ("page-number", "page-count", "sheet-name")
_COMMENT_FIELDS = ("creator", "date", "creator-initials")
_NOT_CONTENT = ("tracked-changes", "forms", "ruby-text", "number", *_PAGE_FIELDS)
_WHITE = "#ffffff"
_TINY_PRINT = re.compile(r"(0?\.\d+|1(\.0*)?)pt")


class _Look(NamedTuple):
    """What a span takes over from those around it. A colour that is automatic or unknown is None."""

    font: str = ""
    size: str = ""
    colour: str | None = None
    ground: str | None = None

    @property
    def is_unseen(self) -> bool:
        return bool(_TINY_PRINT.fullmatch(self.size) or (self.colour and self.colour == self.ground))


def read(data: bytes, flow: Flow) -> None:
    package = Package(data, flow.job)
    if package.optional_xml("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise needs_password()
    _Reader(package, flow).read()


class _Reader:
    def __init__(self, package: Package, flow: Flow) -> None:
        self._package, self._flow = package, flow
        self._content, self._shared = package.xml("content.xml"), package.optional_xml("styles.xml")
        roots = (self._shared, self._content)
        self._styles = {item.get("name"): item for root in roots for item in root.iter("style")}
        self._lists = {item.get("name"): item for root in roots for item in root.iter("list-style")}
        self._families = {
            face.get("name"): face.get("font-family") for root in roots for face in root.iter("font-face")
        }
        self._changes = {item.get("id"): item for item in self._content.iter("changed-region")}
        self._outline_counts: dict[int, int] = {}
        self._counts_by_list: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._notes: list[tuple[str, Element]] = []
        self._comments = 0
        self._masters = {item.get("name"): item for item in self._shared.iter("master-page")}
        self._clauses = Clauses()
        # The paragraphs that are known to stand on white paper.
        self._paper: set[Element] = set()

    def read(self) -> None:
        flow = self._flow
        for table in self._content.iterfind("body/spreadsheet/table"):
            self._read_sheet(table)
        for number, page in enumerate(self._content.iterfind("body/*/page"), 1):
            flow.start_part(f"slide {number}")
            style = self._styles.get(page.get("style-name", ""))
            is_hidden = attribute(style, "drawing-page-properties", "visibility") == "hidden"
            with flow.marking("hidden" if is_hidden else None):
                self._blocks(_arranged(page), flow)
                self._write_notes()
            self._note_template(page)
            self._write_notes()
        for text in self._content.iterfind("body/text"):
            if self._has_plain_pages(text):
                self._paper = {item for item in text if item.tag in ("p", "h")}
            self._blocks(text, flow)
            flow.document.end_marker = closing_formula(flow.document.units)
            self._notes += _margins(self._masters.values())
            self._write_notes()

    def _has_plain_pages(self, text: Element) -> bool:
        """Whether nothing can lie behind the text: no shape, and no page with a colour or a picture."""
        layouts = self._shared.iter("page-layout-properties")
        return not (
            any(item.tag in _SHAPES for holder in (text, self._shared) for item in holder.iter())
            or any(_ground_of(layout) not in (None, _WHITE) for layout in layouts)
        )

    def _note_template(self, page: Element) -> None:
        """The fixed words of a master page, such as "Confidential", where they first show."""
        master, fixed = self._masters.pop(page.get("master-page-name", ""), ()), Element("template")
        fixed.extend(
            item for item in master if item.tag in _SHAPES and not item.get("class") and _has_words(item)
        )
        self._notes.append(("Slide template", fixed))

    def _write_notes(self) -> None:
        self._flow.section = None
        written = set()
        while self._notes:
            label, holder = self._notes.pop(0)
            if (text := self._inner_text(holder, self._flow)) and (label, text) not in written:
                written.add((label, text))
                self._flow.add(f"[{label}] {text}")

    def _inner_text(self, holder: Element, flow: Flow, loc: str | None = None) -> str:
        inner = flow.child()
        self._blocks(holder, inner)
        return flow.take_text(inner, loc)

    def _blocks(self, holder: Element | list[Element], flow: Flow, label: str = "") -> None:
        above: dict[int, tuple[str, int]] = {}
        for item in holder:
            if item.tag in ("p", "h"):
                self._paragraph(item, flow, label)
                label = ""
            elif item.tag == "list":
                self._list(item, flow, self._list_style(item), 1, self._list_counts(item))
            elif item.tag == "table-row":
                self._row(item, flow, above)
            elif item.tag == "section" and item.get("display") == "none":
                with flow.marking("hidden"):
                    self._blocks(item, flow)
            elif item.tag == "frame":
                self._frame(item, flow)
            elif item.tag in ("annotation", "notes"):
                self._notes.append((_comment_label(item) if item.tag == "annotation" else "Notes", item))
            elif item.tag not in _NOT_CONTENT + _COMMENT_FIELDS and not item.tag.endswith(
                ("-source", "-decls")
            ):
                self._blocks(item, flow)

    def _row(self, row: Element, flow: Flow, above: dict[int, tuple[str, int]]) -> None:
        """`above` holds, by column, a cell that reaches down and the number of rows left to it."""
        cells = [cell for cell in row for _ in range(min(_repeats(cell, "columns"), 64))]
        texts = [self._inner_text(cell, flow) for cell in cells]
        is_filled = any(texts)
        for column, cell in enumerate(cells):
            shared, left = above.get(column, ("", 0))
            if left and not texts[column]:
                texts[column], above[column] = shared_cell(shared), (shared, left - 1)
            else:
                above[column] = texts[column], _spans(cell, "rows") - 1
        if is_filled:
            flow.add_row(texts)

    def _paragraph(self, paragraph: Element, flow: Flow, label: str) -> None:
        notes: list[str] = []
        shapes: list[Element] = []
        grounds = map(_ground_of, self._properties(paragraph, "paragraph-properties"))
        look = _Look(ground=next(filter(None, grounds), _WHITE if paragraph in self._paper else None))
        text = " ".join(self._inline(paragraph, notes, shapes, look).split())
        heading = paragraph.tag == "h"
        if heading and not label and paragraph.get("is-list-header") != "true":
            depth = int(paragraph.get("outline-level", "1"))
            label = _label(self._shared.find("styles/outline-style"), depth, self._outline_counts, paragraph)
        text = f"{label} {text}".strip() if text else ""
        if flow is self._flow and text:
            flow.section = self._clauses.section_of(text, heading)
        flow.add(" ".join([text, *notes]).strip(), heading=heading)
        self._blocks(shapes, flow)

    def _inline(self, holder: Element, notes: list[str], shapes: list[Element], around: _Look) -> str:
        look = self._look_of(holder, around)
        pieces = [_shown(holder.text, look, notes)]
        for item in holder:
            if item.tag in _SPACES:
                pieces.append(" ")
            elif item.tag == "note":
                name = f"{item.get('note-class', 'footnote')} {item.findtext('note-citation')}"
                notes.append(f"[{name}]")
                self._notes += [(name.capitalize(), body) for body in item.iterfind("note-body")]
            elif item.tag == "annotation":
                self._comments += 1
                notes.append(f"[comment {self._comments}]")
                self._notes.append((_comment_label(item, f"Comment {self._comments}"), item))
            elif item.tag in _SHAPES:
                shapes.append(item)
            elif item.tag in ("change", "change-start"):
                notes += self._change_notes(item)
            elif item.tag not in _NOT_CONTENT:
                pieces.append(self._inline(item, notes, shapes, look))
            pieces.append(_shown(item.tail, look, notes))
        text = "".join(pieces)
        if self._text_property(holder, "display") == "none" or holder.get("is-hidden") == "true":
            notes += [hidden(text)] if text.strip() else []
            return ""
        if holder.tag == "placeholder" or holder.get("showing-place-holder") == "true":
            return labelled(text, "placeholder")
        if self._is_struck(holder):
            return struck_out(text)
        position = self._text_property(holder, "text-position") or "0"
        if position.startswith(("-", "sub")):
            return lowered(text)
        return text if position.startswith("0") else raised(text)

    def _look_of(self, holder: Element, around: _Look) -> _Look:
        font, colour, ground = around.font, around.colour, around.ground
        if name := self._text_property(holder, "font-name"):
            font = self._families.get(name) or name
        for properties in reversed(list(self._properties(holder, "text-properties"))):
            is_automatic = properties.get("use-window-font-color") == "true"
            colour = None if is_automatic else properties.get("color", colour)
            ground = _ground_of(properties) or ground
        size = self._text_property(holder, "font-size") or around.size
        return _Look(font, size, colour and colour.lower(), ground)

    def _text_property(self, holder: Element, name: str) -> str | None:
        values = (properties.get(name) for properties in self._properties(holder, "text-properties"))
        return next(filter(None, values), None)

    def _properties(self, holder: Element, kind: str) -> Iterator[Element]:
        """Those of its style, and then those of the styles that it is based on."""
        style = self._styles.get(holder.get("style-name", ""))
        for _ in range(20):  # Styles can be based on each other in a circle.
            if style is None:
                break
            yield from style.iterfind(kind)
            style = self._styles.get(style.get("parent-style-name", ""))

    def _is_struck(self, holder: Element) -> bool:
        return self._text_property(holder, "text-line-through-style") not in (None, "none")

    def _change_notes(self, mark: Element) -> Iterator[str]:
        for change in self._changes.get(mark.get("change-id"), ()):
            name = change.findtext("change-info/creator")
            if change.tag == "deletion":
                deleted = Element("deleted")
                deleted.extend(item for item in change if item.tag != "change-info")
                yield labelled(self._inner_text(deleted, self._flow), "deleted", name)
            elif change.tag == "insertion":
                yield f"[Has text inserted by {name}]" if name else "[Has text inserted]"

    def _list_style(self, items: Element) -> Element | None:
        name = items.get("style-name")
        if not name:
            first = self._styles.get(attribute(items, ".//p", "style-name") or "")
            name = None if first is None else first.get("list-style-name")
        return self._lists.get(name or "")

    def _list_counts(self, items: Element) -> dict[int, int]:
        """A list may count on from the one that it names, or from the last one of its style."""
        style = f"style {items.get('style-name')}"
        earlier = items.get("continue-list") or (style if items.get("continue-numbering") == "true" else None)
        counts = self._counts_by_list[earlier] if earlier else {}
        self._counts_by_list[style] = self._counts_by_list[items.get("id")] = counts
        return counts

    def _list(
        self, items: Element, flow: Flow, style: Element | None, depth: int, counts: dict[int, int]
    ) -> None:
        for item in items:
            numbered = item.tag == "list-item" and len(item) and item[0].tag != "list"
            label = _label(style, depth, counts, item) if numbered else ""
            for child in item:
                if child.tag == "list":
                    self._list(child, flow, style, depth + 1, counts)
                else:
                    self._blocks([child], flow, label)
                    label = ""

    def _frame(self, frame: Element, flow: Flow) -> None:
        """A frame's children are versions of one thing, the best first."""
        item = next(
            (item for item in frame if item.tag in ("text-box", "table", "object", "object-ole", "image")),
            None,
        )
        if item is None:
            return
        target = self._package.resolve("", item.get("href", ""))
        if item.tag == "object" and f"{target}/content.xml" in self._package:
            embedded = self._package.xml(f"{target}/content.xml")
            flow.add(
                "[Chart]"
                if embedded.find("body/chart") is not None
                else embedded.findtext(".//annotation") or ""
            )
            self._blocks(embedded.findall("body"), flow)
        elif item.tag == "image" and target in self._package:
            area = inches(frame.get("width")) * inches(frame.get("height")) or None
            flow.picture(
                self._package.read(target), frame.findtext("desc") or frame.findtext("title") or "", area
            )
        elif target in self._package:
            flow.attachment(posixpath.basename(target), self._package.read(target), "Embedded file")
        elif item.get("href"):
            flow.leave_out("pictures and objects stored outside the file")
        self._blocks(item, flow)

    def _read_sheet(self, table: Element) -> None:
        style = self._styles.get(table.get("style-name", ""), Element("style"))
        shown = attribute(style, "table-properties", "display")
        sheet = Sheet(self._flow, table.get("name", ""), hidden=shown == "false")
        sheet.hidden_columns += _hidden_lines(table.iter("table-column"), "columns")
        sheet.hidden_rows += _hidden_lines(_rows(table), "rows")
        number, uncalculated = 1, _uncalculated(table)
        for row in _rows(table):
            column, height = 1, _repeats(row, "rows")
            for cell in row:
                width = _repeats(cell, "columns")
                if cell in uncalculated:
                    sheet.put_uncalculated(number, column, _formula(cell))
                elif (
                    text := self._cell(cell, sheet.address(number, column))
                    if len(cell)
                    else _bare_value(cell)
                ):
                    for offset in range(width * height):
                        sheet.put(number + offset // width, column + offset % width, text)
                if (reach := _spans(cell, "rows")) > 1:
                    sheet.merged.append(Area(number, column, number + reach - 1, column))
                column += width
            number += height
        for shapes in table.iterfind("shapes"):
            sheet.put_below(self._cell(shapes, sheet.address(1, 1)))
        master = self._masters.get(style.get("master-page-name", ""), Element("master-page"))
        for label, margin in _margins([master]):
            if has_printed_words(text := self._inner_text(margin, self._flow, sheet.address(1, 1))):
                sheet.put_below(f"[{label}: {text}]")
        sheet.close()

    def _cell(self, cell: Element, loc: str) -> str:
        text = self._inner_text(cell, self._flow, loc) or _bare_value(cell)
        texts = [struck_out(text) if self._is_struck(cell) else text]
        while self._notes:
            label, note = self._notes.pop(0)
            texts.append(f"[{label}: {self._inner_text(note, self._flow, loc)}]")
        return " ".join(texts).strip()


def _rows(holder: Element) -> Iterator[Element]:
    for item in holder:
        if item.tag == "table-row":
            yield item
        elif item.tag in ("table-header-rows", "table-row-group", "table-rows"):
            yield from _rows(item)


def _has_words(shape: Element) -> bool:
    return any("".join(paragraph.itertext()).strip() for paragraph in shape.iter("p"))


def _repeats(item: Element, axis: str) -> int:
    return max(int(item.get(f"number-{axis}-repeated", "1")), 1)


def _formula(cell: Element) -> str:
    """As Excel would write it, if it is plain: `of:=SUM([.B2:.B3])` gives `SUM(B2:B3)`."""
    return _OWN_SHEET.sub("", cell.get("formula", "").partition("=")[2])


def _uncalculated(table: Element) -> set[Element]:
    formulas = [cell for row in _rows(table) for cell in row if cell.get("formula")]
    empty = {cell for cell in formulas if not len(cell) and not cell.get("value-type")}
    if not formulas or any(cell.get("value") != "0" for cell in formulas):
        return empty
    numbers, number = {}, 1
    for row in _rows(table):
        column = 1
        for cell in row:
            width, height = _repeats(cell, "columns"), _repeats(row, "rows")
            if value := cell.get("value"):
                if width * height > _MOST_REPEATS:
                    return empty
                places = product(range(number, number + height), range(column, column + width))
                numbers.update(dict.fromkeys(places, float(value)))
            column += width
        number += _repeats(row, "rows")
    return set(formulas) if cannot_all_be_zero(map(_formula, formulas), numbers) else empty


def _spans(cell: Element, axis: str) -> int:
    return max(int(cell.get(f"number-{axis}-spanned", "1")), 1)


def _shown(text: str | None, look: _Look, notes: list[str]) -> str:
    drawn = as_drawn(text or "", look.font)
    if look.is_unseen and drawn.strip():
        notes.append(hidden(drawn))
        return " "
    return drawn


def _ground_of(properties: Element) -> str | None:
    """The colour behind the letters, "other" for a picture or a gradient, or None if it shows through."""
    picture = properties.find("background-image")
    if properties.get("fill") in ("gradient", "hatch", "bitmap") or (picture is not None and picture.attrib):
        return "other"
    fill = properties.get("fill-color") if properties.get("fill") == "solid" else None
    colour = (fill or properties.get("background-color") or "transparent").lower()
    return None if colour == "transparent" else colour


def _hidden_lines(lines: Iterable[Element], axis: str) -> Iterator[range]:
    number = 1
    for line in lines:
        run = range(number, number + _repeats(line, axis))
        if line.get("visibility", "visible") != "visible":
            yield run
        number = run.stop


def _arranged(holder: Element) -> list[Element]:
    """A slide's shapes as they are seen, the title first."""
    shapes = [inner for shape in holder for inner in (_arranged(shape) if shape.tag == "g" else [shape])]
    order = in_reading_order([_box(shape) for shape in shapes])
    return sorted((shapes[index] for index in order), key=lambda shape: shape.get("class") != "title")


def _box(shape: Element) -> Box | None:
    if shape.get("y") is None:
        return None
    left, top, width, height = (inches(shape.get(name)) for name in ("x", "y", "width", "height"))
    return Box(left, top, width, height, len(shape.findall(".//p")) > 1)


def _bare_value(cell: Element) -> str:
    """Programs other than office suites may store a value without its text."""
    names = ("value", "date-value", "time-value", "boolean-value", "string-value")
    return next(filter(None, map(cell.get, names)), "")


def _comment_label(comment: Element, name: str = "Comment") -> str:
    return f"{name} by {author}" if (author := comment.findtext("creator")) else name


def _margins(masters: Iterable[Element]) -> list[tuple[str, Element]]:
    """The headers and footers that are printed, each with its label."""
    return [
        (item.tag[:6].title(), item)
        for master in masters
        for item in master
        if item.tag[:6] in ("header", "footer") and item.get("display") != "false"
    ]


def _label(style: Element | None, depth: int, counts: dict[int, int], item: Element) -> str:
    """Count one more item at `depth`, and give its number or bullet."""
    levels = {int(level.get("level", "1")): level for level in (() if style is None else style)}
    for deeper in [number for number in counts if number > depth]:
        del counts[deeper]
    level = levels.get(depth)
    if level is None:
        return ""
    counts[depth] = int(
        item.get("start-value") or counts.get(depth, int(level.get("start-value", "1")) - 1) + 1
    )
    if level.tag.endswith(("bullet", "image")):
        return "•"
    shown = range(max(depth - int(level.get("display-levels", "1")), 0) + 1, depth + 1)
    numbers = [
        list_number(
            counts.setdefault(n, int(levels[n].get("start-value", "1"))),
            STYLE_OF_SAMPLE.get(levels[n].get("num-format", ""), "decimal"),
        )
        for n in shown
        if n in levels
    ]
    return (
        f"{level.get('num-prefix', '')}{'.'.join(filter(None, numbers))}{level.get('num-suffix', '')}".strip()
    )
