"""Word documents, read from their XML: libraries miss text boxes and fail on strict OOXML."""

import posixpath
import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from loccit._sources.formats.clauses import Clauses, closing_formula
from loccit._sources.formats.flow import Flow, hidden, raised, struck_out
from loccit._sources.formats.office.docx_styles import Styles
from loccit._sources.formats.office.drawing import Part, children, math_text
from loccit._sources.formats.package import Package, attribute, is_on
from loccit._sources.marks import MarkKind, labelled

_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
# The signs that people pick from the Symbol and Wingdings fonts, by their codes there.
_SYMBOL_FONT = dict(
    zip("\xb3\xa3\xb1\xb4\xb8\xb0\xb9\xbb\xae\xb7-abgdmpsDSW", "≥≤±×÷°≠≈→•−αβγδμπσΔΣΩ", strict=True)
)
_WINGDINGS = dict(zip("\xfc\xfb\xfe\xfd\xa8o\xe0\xe8x", "✓✗☑☒☐☐→→☒", strict=True))
_REMOVALS: dict[str, MarkKind] = {"del": "deleted", "moveFrom": "moved"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote"}
_MOST_COLUMNS = 63  # Word's own limit.
# Struck-out runs are first set between \0 and \1, so that neighbours can share one label.
_STRUCK_RUN = re.compile("\0([^\1]*)\1")


@dataclass
class _Asides:
    """What follows a paragraph's own words, so that those can be quoted without a break."""

    paragraph_style: str | None
    notes: list[str] = field(default_factory=list)
    drawings: list[Element] = field(default_factory=list)
    #: The hidden text that the last note holds, while no visible word has come after it.
    hidden_so_far: str = ""

    def hide(self, text: str) -> None:
        if self.hidden_so_far and self.notes[-1] == hidden(self.hidden_so_far):
            text = self.hidden_so_far + text
            self.notes.pop()
        if text.strip():
            self.hidden_so_far = text
            self.notes.append(hidden(text))


def read(data: bytes, flow: Flow) -> None:
    _Reader(Package(data, flow.job)).read(flow)


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._main = package.main_part("word/document.xml")
        self._part = Part(package, self._main)
        self._styles = Styles(self._first("styles"), self._first("numbering"))
        self._numbers: dict[str, dict[str, int]] = {"footnote": {}, "endnote": {}, "comment": {}}

    def _first(self, kind: str) -> Element:
        return self._package.optional_xml(next(iter(self._package.related(self._main, kind)), None))

    def _number(self, kind: str, note: Element) -> int:
        return self._numbers[kind].setdefault(note.get("id", ""), len(self._numbers[kind]) + 1)

    def read(self, flow: Flow) -> None:
        """The body comes first, so that its paragraph numbers can be counted in the original."""
        self._blocks(self._package.xml(self._main), flow, Clauses())
        flow.document.end_marker = closing_formula(flow.document.units)
        flow.section = None
        for kind in self._numbers:
            for name in self._package.related(self._main, f"{kind}s"):
                notes = [note for note in self._open(name) if note.get("type", "normal") == "normal"]
                for note in sorted(notes, key=lambda note: self._number(kind, note)):
                    author = f" by {note.get('author')}" if note.get("author") else ""
                    flow.add(
                        f"[{kind.title()} {self._number(kind, note)}{author}] {self._inner_text(note, flow)}"
                    )
        seen = set()
        for kind in ("header", "footer"):
            for name in sorted(self._package.related(self._main, kind)):
                text = self._inner_text(self._open(name), flow)
                if text and text not in seen:
                    seen.add(text)
                    flow.add(f"[{kind.title()}] {text}")
                flow.took_ocr()  # A repeated header must not pass its mark to the next.

    def _open(self, name: str) -> Element:
        self._part = Part(self._package, name)
        return self._package.xml(name)

    def _inner_text(self, holder: Element, flow: Flow) -> str:
        inner = flow.child()
        self._blocks(holder, inner, None)
        return flow.take_text(inner)

    def _blocks(self, holder: Element, flow: Flow, clauses: Clauses | None) -> None:
        for item in children(holder):
            if item.tag == "p":
                self._paragraph(item, flow, clauses)
            elif item.tag == "tr":
                self._row(item, flow, clauses)
            elif item.tag == "altChunk" and (target := self._part.target(item.get("r:id"))):
                flow.attachment(posixpath.basename(target), self._package.read(target), "Inserted file")
            elif not item.tag.endswith("Pr"):
                self._blocks(item, flow, clauses)

    def _row(self, row: Element, flow: Flow, clauses: Clauses | None) -> None:
        cells = _outermost(row, "tc")
        if len(cells) == 1:  # A frame around text, not a table.
            self._blocks(cells[0], flow, clauses)
            return
        texts = [""] * min(int(attribute(row, "trPr/gridBefore") or 0), _MOST_COLUMNS)
        for cell in cells:
            texts.append(self._inner_text(cell, flow))
            spanned = int(attribute(cell, "tcPr/gridSpan") or 1) - 1
            texts += [""] * min(spanned, _MOST_COLUMNS)
        flow.add_row(texts)

    def _paragraph(self, paragraph: Element, flow: Flow, clauses: Clauses | None) -> None:
        asides = _Asides(attribute(paragraph, "pPr/pStyle"))
        text = self._inline(paragraph, asides).replace("\1\0", "")
        text = " ".join(_STRUCK_RUN.sub(lambda match: struck_out(match[1]), text).split())
        is_removed = not text and paragraph.find("pPr/rPr/del") is not None
        label = "" if is_removed else self._styles.next_label(paragraph)
        if label and (text or label != "•"):
            text = f"{label} {text}"
        heading = self._styles.is_heading(paragraph) and len(text) < 200
        if clauses and text:
            flow.section = clauses.section_of(text, heading)
        flow.add(" ".join([text, *asides.notes]).strip(), heading=heading)
        for drawing in asides.drawings:
            self._drawing(drawing, flow)

    def _drawing(self, drawing: Element, flow: Flow) -> None:
        embedded = drawing.find("OLEObject")
        if embedded is not None:  # Its picture only previews the file.
            self._part.read_embedded(embedded.get("r:id"), flow)
            return
        self._part.read_shapes(drawing, flow)
        for box in _outermost(drawing, "txbxContent"):
            self._blocks(box, flow, None)

    def _inline(self, holder: Element, asides: _Asides) -> str:
        pieces = []
        for item in children(holder):
            if item.tag == "r":
                pieces.append(self._run(item, asides))
            elif item.tag == "oMath":
                pieces.append(math_text(item))
            elif item.tag == "ins" or item.tag in _REMOVALS:
                text = self._inline(item, asides)
                words, author = " ".join(text.split()), item.get("author")
                if words and item.tag in _REMOVALS:
                    asides.notes.append(labelled(words, _REMOVALS[item.tag], author))
                elif words:
                    asides.notes.append(
                        f"[Inserted by {author}: {words}]" if author else f"[Inserted: {words}]"
                    )
                pieces.append(text if item.tag == "ins" else "")
            elif not item.tag.endswith("Pr"):
                pieces.append(self._inline(item, asides))
        return "".join(pieces)

    def _run(self, run: Element, asides: _Asides) -> str:
        text = "".join([self._run_item(item, asides) for item in children(run)])
        if not text:
            return text
        properties = self._styles.run_properties(run, asides.paragraph_style)
        if attribute(properties, "vertAlign") == "superscript":
            text = raised(text)
        if is_on(properties, "vanish"):
            asides.hide(text)
            return ""
        asides.hidden_so_far = ""
        # Word cuts a phrase into many runs; these marks let neighbours share one pair of brackets.
        return f"\0{text}\1" if is_on(properties, "strike") or is_on(properties, "dstrike") else text

    def _run_item(self, item: Element, asides: _Asides) -> str:
        if item.tag in ("t", "delText"):
            return item.text or ""
        if item.tag in _NOTES:
            asides.notes.append(f"[{_NOTES[item.tag]} {self._number(_NOTES[item.tag], item)}]")
        elif item.tag == "commentReference":
            asides.notes.append(f"[comment {self._number('comment', item)}]")
        elif item.tag in ("drawing", "pict", "object"):
            asides.drawings.append(item)
        elif item.tag == "sym":
            code = int(item.get("char", "FFFD"), 16)
            signs = {"Symbol": _SYMBOL_FONT, "Wingdings": _WINGDINGS}.get(item.get("font", ""), {})
            return signs.get(chr(code & 0xFF), "\ufffd" if signs or code >= 0xF000 else chr(code))
        elif item.tag == "ruby":
            return "".join(text.text or "" for text in item.iterfind("rubyBase//t"))
        elif item.tag == "fldChar":
            return _form_field(item)
        return _CHARACTERS.get(item.tag, "")


def _form_field(field_start: Element) -> str:
    """A check box or a drop-down list, whose state is not stored as text."""
    box, menu = field_start.find("ffData/checkBox"), field_start.find("ffData/ddList")
    if box is not None:
        state = "default" if box.find("checked") is None else "checked"
        return "☒" if is_on(box, state) else "☐"
    if menu is not None:
        chosen = int(attribute(menu, "result") or attribute(menu, "default") or 0)
        return "".join(entry.get("val", "") for entry in menu.findall("listEntry")[chosen : chosen + 1])
    return ""


def _outermost(holder: Element, tag: str) -> list[Element]:
    return [
        found for item in children(holder) for found in ([item] if item.tag == tag else _outermost(item, tag))
    ]
