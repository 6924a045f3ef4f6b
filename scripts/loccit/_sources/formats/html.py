"""Web pages: the text that a browser shows, a paragraph or a table row to a unit."""

import binascii
import re
from dataclasses import dataclass, field, replace
from html.parser import HTMLParser
from typing import NamedTuple, Protocol

from loccit._sources import limits
from loccit._sources.formats.clauses import Clauses
from loccit._sources.formats.flow import Flow, raised, row_text, shared_cell
from loccit._sources.formats.html_styles import Style, Styles
from loccit._sources.formats.office.list_numbers import STYLE_OF_SAMPLE, list_number
from loccit._sources.reading.sniff import ReadAsTextError

_HEADINGS = frozenset(["h1", "h2", "h3", "h4", "h5", "h6", "title"])
_BLOCK_NAMES = (
    "address article aside blockquote body button caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form header hr legend li main nav ol option p pre section summary text "
    "textarea ul"
)
_BLOCKS = _HEADINGS | frozenset(_BLOCK_NAMES.split())
_UNSEEN = frozenset(["script", "style", "rt", "rp", "ix:header", "xml", "metadata", "annotation"])
# The elements whose end tag is optional, and the tags that end each of them.
_ENDED_BY = {
    "p": _BLOCKS | {"table", "tr", "td", "th"},
    "li": frozenset(["li", "/ol", "/ul"]),
    "td": frozenset(["td", "th", "tr", "/tr", "/table"]),
    "th": frozenset(["td", "th", "tr", "/tr", "/table"]),
    "tr": frozenset(["tr", "/table"]),
}
_TEMPLATE_SYNTAX = re.compile(
    r"\{%-? ?\w+|<%[=@ ]|<\?php|\{\{[#/>]|\*ng(?:If|For)=|\sv-(?:if|for)=|\sth:\w+="
)
# A cell with more than this lays out the page, and its paragraphs stand by themselves.
_LONGEST_CELL = 1000
_WIDEST_CELL = 64
_PIXELS_PER_INCH = 96
# In characters: a short page that shows little and is mostly script is an application.
_FEWEST_SHOWN = 500
_LONGEST_APPLICATION = 200_000
_CONDITIONAL_SECTION = re.compile(r"<!\[(?!CDATA\[)[^<>]{0,200}(?<!--)>")
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_INTEGER = re.compile(r"-?[0-9]{1,6}")


class Pictures(Protocol):
    def __call__(self, source: str, /) -> bytes | None:
        """The image file that an address names, if it is inside the document."""


class _Paragraph(NamedTuple):
    text: str
    heading: bool
    ocr: bool


@dataclass
class _Table:
    #: The row being read, as each cell's paragraphs.
    cells: list[list[_Paragraph]] = field(default_factory=list)
    spare_columns: int = 0
    row: int = 0
    #: For each column, the last row that a cell above reaches down to.
    taken_until: dict[int, int] = field(default_factory=dict)
    #: The columns in which a cell of this row starts, and the latest cell to start in each column.
    started: set[int] = field(default_factory=set)
    above: dict[int, str] = field(default_factory=dict)

    def with_shared_cells(self, texts: list[str]) -> list[str]:
        """This row's cells, and those that reach down into it."""
        self.above |= {column: texts[column] for column in self.started}
        shared = [
            column
            for column, last in self.taken_until.items()
            if last >= self.row and column not in self.started and any(texts)
        ]
        row = texts + [""] * (max(shared, default=0) + 1 - len(texts))
        for column in shared:
            row[column] = shared_cell(self.above.get(column, ""))
        self.started.clear()
        return row

    def start_cell(self, attributes: dict[str, str]) -> None:
        """Spanned places stay as empty cells, so that each value keeps its column."""
        self.cells += [[] for _ in range(self.spare_columns)]
        while self.taken_until.get(len(self.cells), -1) >= self.row:
            self.cells.append([])
        self.spare_columns = min(max(_integer(attributes.get("colspan"), 1), 1), _WIDEST_CELL) - 1
        columns = range(len(self.cells), len(self.cells) + self.spare_columns + 1)
        self.taken_until |= dict.fromkeys(columns, self.row + _integer(attributes.get("rowspan"), 1) - 1)
        self.above |= dict.fromkeys(columns, "")
        self.started.add(len(self.cells))
        self.cells.append([])


@dataclass
class _Styled:
    """An open element that changes what its text means."""

    tag: str
    style: Style
    start: int
    #: How many lists, for an item, or else tables, were open around it.
    level: int
    #: How many elements of the same name are open inside it.
    inner: int = 0


def read(data: bytes, flow: Flow) -> None:
    text = flow.decode(data)
    # A template or an application is source code: its meaning is in what a browser would not show.
    if "<" not in text or _TEMPLATE_SYNTAX.search(text):
        raise ReadAsTextError
    page = flow.child()
    scripts = read_markup(text, page)
    shown = sum(len(unit.text) for unit in page.document.units)
    is_application = shown < _FEWEST_SHOWN and scripts > shown and len(text) < _LONGEST_APPLICATION
    if not shown or is_application:
        raise ReadAsTextError
    flow.extend(page)


def read_markup(text: str, flow: Flow, pictures: Pictures | None = None, *, is_mail: bool = False) -> int:
    """Add the text that `text` shows. Gives the number of characters in its scripts."""
    # Word writes conditional sections that some versions of the parser refuse.
    parser = _Parser(flow, pictures, Styles(is_mail=is_mail))
    parser.feed(_CONDITIONAL_SECTION.sub("", text).replace("<![CDATA[", "").replace("]]>", ""))
    parser.close()
    parser.finish()
    return parser.script_characters


class _Parser(HTMLParser):
    def __init__(self, flow: Flow, pictures: Pictures | None, styles: Styles) -> None:
        super().__init__()
        self._styles = styles
        self._flow, self._pictures = flow, pictures
        self._clauses = Clauses()
        self._pieces: list[str] = []
        self.script_characters = 0
        self._label = ""
        self._heading = self._preformatted = False
        self._unseen: str | None = None
        self._styled: list[_Styled] = []
        self._lists: list[tuple[str, int]] = []
        self._tables: list[_Table] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        if self._unseen in ("rt", "rp"):
            self._unseen = None  # Their end tags are optional.
        if self._unseen:
            return
        self._end_implied(tag)
        if tag in _UNSEEN:
            self._unseen = tag
            if tag == "script":
                self._flow.leave_out("scripts")
        elif tag in ("table", "tr", "td", "th"):
            self._start_table_part(tag, attributes)
        elif tag in _BLOCKS:
            self._start_block(tag, attributes)
        else:
            self._start_inline(tag, attributes)
        if style := self._styles.of(tag, attributes):
            if len(self._styled) >= limits.MARKUP_DEPTH:
                self._end_style(self._styled[-1])
            self._styled.append(_Styled(tag, style, len(self._pieces), self._level(tag)))
        elif same := self._innermost(tag):
            same.inner += 1

    def handle_endtag(self, tag: str) -> None:
        if self._unseen:
            if tag == self._unseen or (tag == "ruby" and self._unseen in ("rt", "rp")):
                self._unseen = None
            return
        if (same := self._innermost(tag)) and tag not in _ENDED_BY:
            same.inner -= 1
            if same.inner < 0:
                self._end_style(same)
        self._end_implied(f"/{tag}")
        if tag in ("tr", "table") and self._tables:
            self._end_row()
            if tag == "table":
                self._tables.pop()
        elif tag in ("thead", "tbody") and self._tables:
            self._tables[-1].taken_until.clear()  # A cell never reaches into the next group of rows.
        elif tag in _BLOCKS or tag in ("td", "th"):
            self._end_paragraph()
            self._heading = self._heading and tag not in _HEADINGS
            self._preformatted = self._preformatted and tag != "pre"
            if tag in ("ol", "ul") and self._lists:
                self._lists.pop()

    def handle_data(self, data: str) -> None:
        if self._unseen:
            if self._unseen == "script":
                self.script_characters += len(data)
            elif self._unseen == "style":
                self._styles.add_sheet(data)
            return
        first, *others = _BLANK_LINE.split(data) if self._preformatted else [data]
        self._pieces.append(first)
        for paragraph in others:
            self._end_paragraph()
            self._pieces.append(paragraph)

    def finish(self) -> None:
        self._end_paragraph()
        while self._tables:
            self._end_row()
            self._tables.pop()
        if self._unseen not in (None, "rt", "rp"):
            self._flow.gap(
                f"a <{self._unseen}> element is never closed and hides the rest. Save the page again."
            )

    def _start_block(self, tag: str, attributes: dict[str, str]) -> None:
        self._end_paragraph()
        self._heading = tag in _HEADINGS
        self._preformatted = self._preformatted or tag == "pre"
        if tag in ("ol", "ul"):
            style = STYLE_OF_SAMPLE.get(attributes.get("type", "1"), "decimal") if tag == "ol" else ""
            self._lists.append((style, _integer(attributes.get("start"), 1) - 1))
        elif tag == "li" and self._lists and self._lists[-1][0]:
            style, count = self._lists[-1]
            self._lists[-1] = style, _integer(attributes.get("value"), count + 1)
            self._label = f"{list_number(self._lists[-1][1], style)}. "
        elif tag == "option" and "selected" in attributes:
            self._pieces.append("[Selected] ")

    def _start_inline(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "br":
            if "".join(self._pieces[-2:]).rstrip(" \n\t").endswith("\v"):
                self._end_paragraph()
            self._pieces.append("\v")
        elif tag in ("img", "image"):
            self._picture(attributes)
        elif tag == "input" and attributes.get("type") in ("checkbox", "radio"):
            self._pieces.append(" ☒ " if "checked" in attributes else " ☐ ")
        elif tag == "input" and attributes.get("type") not in ("hidden", "password"):
            self._pieces.append(f" {attributes.get('value', '')} ")
        elif tag in ("iframe", "frame", "object", "embed"):
            self._flow.leave_out("frames and objects stored outside the file")

    def _picture(self, attributes: dict[str, str]) -> None:
        source = attributes.get("src") or attributes.get("xlink:href") or attributes.get("href") or ""
        description = attributes.get("alt", "").strip()
        data = self._pictures(source) if self._pictures else None
        if source.startswith("data:image/") and ";base64," in source:
            data = from_base64(source.partition(",")[2])
        if data is None or self._flow.depth > limits.ATTACHMENT_DEPTH:
            self._flow.leave_out("pictures stored outside the file")
            self._pieces.append(description and f" [Picture: {description}] ")
            return
        area = (
            _integer(attributes.get("width"), 0) * _integer(attributes.get("height"), 0) / _PIXELS_PER_INCH**2
        )
        inner = Flow(self._flow.job, self._flow.depth + 1)
        inner.picture(data, description, area or None)
        if (self._tables and self._tables[-1].cells) or len(inner.document.units) < 2:
            self._pieces.append(f" {self._flow.take_text(inner)} ")
        else:
            self._end_paragraph()
            self._flow.extend(inner)

    def _level(self, tag: str) -> int:
        return len(self._lists if tag == "li" else self._tables)

    def _end_implied(self, tag: str) -> None:
        """End the styled paragraph, item, cell or row that `tag` ends. An end tag has its slash."""
        for styled in self._styled:
            enders = _ENDED_BY.get(styled.tag)
            if not enders or styled.level != self._level(styled.tag):
                continue
            if tag == f"/{styled.tag}" or (tag.lstrip("/") if styled.tag == "p" else tag) in enders:
                self._end_style(styled)
                return

    def _innermost(self, tag: str) -> _Styled | None:
        return next((styled for styled in reversed(self._styled) if styled.tag == tag), None)

    def _end_style(self, outermost: _Styled) -> None:
        """End it, and whatever was left open inside it."""
        while True:
            styled = self._styled.pop()
            is_repeat = any(outer.style is styled.style for outer in self._styled)
            if (text := "".join(self._pieces[styled.start :])).strip() and not is_repeat:
                self._pieces[styled.start :] = [styled.style(text)]
            if styled is outermost:
                return

    def _start_table_part(self, tag: str, attributes: dict[str, str]) -> None:
        self._end_paragraph()
        self._heading = False
        if tag == "table" or not self._tables:
            if len(self._tables) >= limits.MARKUP_DEPTH:
                raise limits.too_large("the nesting of its tables", limits.MARKUP_DEPTH, "levels")
            self._tables.append(_Table())
        table = self._tables[-1]
        if tag == "tr":
            self._end_row()
            table.row += 1
        elif tag != "table":
            table.start_cell(attributes)

    def _end_row(self) -> None:
        self._end_paragraph()
        table = self._tables[-1]
        cells, table.cells, table.spare_columns = table.cells, [], 0
        texts = table.with_shared_cells([" ".join(paragraph.text for paragraph in cell) for cell in cells])
        paragraphs = [paragraph for cell in cells for paragraph in cell]
        if sum(map(bool, texts)) < 2 or max(map(len, texts)) > _LONGEST_CELL:
            for paragraph in paragraphs:
                self._emit(paragraph)
        else:
            self._emit(_Paragraph(row_text(texts), False, any(paragraph.ocr for paragraph in paragraphs)))

    def _end_paragraph(self) -> None:
        going_on = [replace(styled, start=0) for styled in self._styled if styled.style is not raised]
        if self._styled:
            self._end_style(self._styled[0])
        text = "".join(self._pieces)
        self._pieces, self._styled = [], going_on
        if text.strip():
            text = text.strip("\n").replace("\v", "\n") if self._preformatted else " ".join(text.split())
            self._emit(_Paragraph(self._label + text, self._heading, self._flow.took_ocr()))
            self._label = ""

    def _emit(self, paragraph: _Paragraph) -> None:
        if table := next((table for table in reversed(self._tables) if table.cells), None):
            table.cells[-1].append(paragraph)
        else:
            self._flow.section = self._clauses.section_of(paragraph.text, paragraph.heading)
            self._flow.add(paragraph.text, heading=paragraph.heading, ocr=paragraph.ocr)


def _integer(text: str | None, default: int) -> int:
    return int(text) if text and _INTEGER.fullmatch(text) else default


def from_base64(text: str) -> bytes:
    try:
        return binascii.a2b_base64(f"{text}==")
    except ValueError:
        return b""
