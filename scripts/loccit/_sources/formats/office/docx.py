"""Word documents, read from their XML: libraries miss text boxes and fail on strict OOXML."""

import posixpath
import re
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element

from loccit._sources.formats.clauses import Clauses, closing_formula
from loccit._sources.formats.flow import Flow, hidden, lowered, raised, shared_cell, struck_out
from loccit._sources.formats.office.docx_styles import Styles
from loccit._sources.formats.office.drawing import Part, children, math_text
from loccit._sources.formats.package import Package, attribute, is_on
from loccit._sources.formats.symbol_fonts import as_drawn, is_symbol_font
from loccit._sources.marks import MarkKind, labelled, marked

_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_REMOVALS: dict[str, MarkKind] = {"del": "deleted", "moveFrom": "moved"}
_NOTES = {"footnoteReference": "footnote", "endnoteReference": "endnote"}
_LEAST_RAISE = 4  # In half-points, as are font sizes.
_SMALL_PRINT = 16
_LARGEST_UNSEEN_SIZE = 2
_WHITE, _BLACK = "FFFFFF", "000000"
_HIGHLIGHTS = {"white": _WHITE, "black": _BLACK, "yellow": "FFFF00", "red": "FF0000"}
_MOST_COLUMNS = 63  # Word's own limit.
# Struck-out runs are first set between \0 and \1, so that neighbours can share one label.
_STRUCK_RUN = re.compile("\0([^\1]*)\1")


@dataclass
class _Asides:
    """What follows a paragraph's own words, so that those can be quoted without a break."""

    paragraph_style: str | None
    #: Whether the paragraph is known to stand on white paper, where white letters cannot be seen.
    is_on_paper: bool = False
    #: The paragraph's own shading.
    shade: str | None = None
    notes: list[str] = field(default_factory=list)
    drawings: list[Element] = field(default_factory=list)
    #: The drawings that a tracked change takes away.
    removed: dict[Element, MarkKind] = field(default_factory=dict)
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
        self._paper: set[Element] = set()

    def _first(self, kind: str) -> Element:
        return self._package.optional_xml(next(iter(self._package.related(self._main, kind)), None))

    def _number(self, kind: str, note: Element) -> int:
        return self._numbers[kind].setdefault(note.get("id", ""), len(self._numbers[kind]) + 1)

    def read(self, flow: Flow) -> None:
        """The body comes first, so that its paragraph numbers can be counted in the original."""
        root = self._package.xml(self._main)
        # Any floating shape may be the dark ground of a cover page.
        if all(root.find(path) is None for path in ("background", ".//anchor", ".//pict")):
            self._paper = set(root.iterfind("body/p"))
        self._blocks(root, flow, Clauses())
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
        joined: list[Element] = []
        above: dict[int, str] = {}
        for item in children(holder):
            if joined and item.tag in ("tbl", "sdt"):
                self._paragraph(joined, flow, clauses)
                joined = []
            if item.tag == "p":
                joined.append(item)
                if not (_has_removed_mark(item) and any(map(_has_live_text, joined))):
                    self._paragraph(joined, flow, clauses)
                    joined = []
            elif item.tag == "tr":
                with flow.marking("deleted" if item.find("trPr/del") is not None else None):
                    self._row(item, flow, clauses, above)
            elif item.tag == "altChunk" and (target := self._part.target(item.get("r:id"))):
                flow.attachment(posixpath.basename(target), self._package.read(target), "Inserted file")
            elif not item.tag.endswith("Pr"):
                with flow.marking("placeholder" if _shows_its_prompt(item) else None):
                    self._blocks(item, flow, clauses)
        if joined:
            self._paragraph(joined, flow, clauses)

    def _row(self, row: Element, flow: Flow, clauses: Clauses | None, above: dict[int, str]) -> None:
        """`above` holds, by column, the latest cell that later rows may share."""
        cells = _outermost(row, "tc")
        if len(cells) == 1:  # A frame around text, not a table.
            self._blocks(cells[0], flow, clauses)
            return
        prompts = {cell for control in row if _shows_its_prompt(control) for cell in control.iter("tc")}
        texts = [""] * min(int(attribute(row, "trPr/gridBefore") or 0), _MOST_COLUMNS)
        shared = {}
        for cell in cells:
            text = self._inner_text(cell, flow)
            text = labelled(text, "placeholder") if cell in prompts else text
            merge = cell.find("tcPr/vMerge")
            if merge is None or merge.get("val") == "restart":
                above[len(texts)] = text
            elif not text:
                shared[len(texts)] = shared_cell(above.get(len(texts), ""))
            spanned = int(attribute(cell, "tcPr/gridSpan") or 1) - 1
            texts += [text, *[""] * min(spanned, _MOST_COLUMNS)]
        if any(texts):
            flow.add_row([shared.get(column, text) for column, text in enumerate(texts)])

    def _paragraph(self, parts: list[Element], flow: Flow, clauses: Clauses | None) -> None:
        """`parts` are one paragraph once their removed marks are gone. The last one's mark numbers it."""
        paragraph = parts[-1]
        asides = _Asides(attribute(paragraph, "pPr/pStyle"))
        asides.is_on_paper = paragraph in self._paper and not self._styles.is_shaded(paragraph)
        asides.shade = _shade(paragraph.find("pPr/shd"))
        text = _finished("".join([self._inline(part, asides) for part in parts]))
        is_removed = not text and _has_removed_mark(paragraph)
        label = "" if is_removed else self._styles.next_label(paragraph)
        if label and (text or label != "•"):
            text = f"{label} {text}"
        heading = self._styles.is_heading(paragraph) and len(text) < 200 and not is_removed
        if clauses and text:
            flow.section = clauses.section_of(text, heading)
        flow.add(" ".join([text, *asides.notes]).strip(), heading=heading)
        for drawing in asides.drawings:
            with flow.marking(asides.removed.get(drawing)):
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
                pieces.append(self._change(item, asides))
            elif _shows_its_prompt(item):
                pieces.append(labelled(self._inline(item, asides), "placeholder"))
            elif not item.tag.endswith("Pr"):
                pieces.append(self._inline(item, asides))
        return "".join(pieces)

    def _change(self, change: Element, asides: _Asides) -> str:
        """What a tracked change leaves in its paragraph. The change itself is listed after it."""
        drawn_before = len(asides.drawings)
        text = self._inline(change, asides)
        words, author = _finished(text), change.get("author")
        if change.tag in _REMOVALS:
            asides.removed |= dict.fromkeys(asides.drawings[drawn_before:], _REMOVALS[change.tag])
            if words:
                asides.notes.append(labelled(words, _REMOVALS[change.tag], author))
            return ""
        if words:
            by = f" by {author}" if author else ""
            asides.notes.append(marked(f"[Inserted{by}: {words}]", "repeated"))
        return text

    def _run(self, run: Element, asides: _Asides) -> str:
        properties = self._styles.run_properties(run, asides.paragraph_style)
        text = "".join([self._run_item(item, asides, properties) for item in children(run)])
        if not text:
            return text
        if _is_raised(properties):
            text = raised(text)
        elif attribute(properties, "vertAlign") == "subscript":
            text = lowered(text)
        if _is_unseen(properties, asides):
            asides.hide(text)
            return ""
        asides.hidden_so_far = ""
        # Word cuts a phrase into many runs; these marks let neighbours share one pair of brackets.
        return f"\0{text}\1" if is_on(properties, "strike") or is_on(properties, "dstrike") else text

    def _run_item(self, item: Element, asides: _Asides, properties: Element) -> str:
        if item.tag in ("t", "delText"):
            return _in_its_font(item.text or "", properties)
        if item.tag in _NOTES:
            asides.notes.append(f"[{_NOTES[item.tag]} {self._number(_NOTES[item.tag], item)}]")
        elif item.tag == "commentReference":
            asides.notes.append(f"[comment {self._number('comment', item)}]")
        elif item.tag in ("drawing", "pict", "object"):
            asides.drawings.append(item)
        elif item.tag in ("sym", "symEx"):
            return as_drawn(chr(int(item.get("char", "FFFD"), 16)), item.get("font"))
        elif item.tag == "ruby":
            return "".join(text.text or "" for text in item.iterfind("rubyBase//t"))
        elif item.tag == "fldChar":
            return _form_field(item)
        return _CHARACTERS.get(item.tag, "")


def _finished(runs: str) -> str:
    return " ".join(_STRUCK_RUN.sub(lambda match: struck_out(match[1]), runs.replace("\1\0", "")).split())


def _has_removed_mark(paragraph: Element) -> bool:
    return any(paragraph.find(f"pPr/rPr/{tag}") is not None for tag in _REMOVALS)


def _has_live_text(holder: Element) -> bool:
    return any(
        bool((item.text or "").strip()) if item.tag == "t" else _has_live_text(item)
        for item in holder
        if item.tag not in _REMOVALS
    )


def _shows_its_prompt(control: Element) -> bool:
    """Whether it is a content control that nobody has filled in."""
    return control.tag == "sdt" and is_on(control, "sdtPr/showingPlcHdr")


def _half_points(properties: Element, name: str) -> int | None:
    value = attribute(properties, name) or ""
    return int(value) if value.isdecimal() else None


def _is_raised(properties: Element) -> bool:
    if attribute(properties, "vertAlign") == "superscript":
        return True
    # Converters shift whole lines, so a shift counts only in small print.
    is_small = (_half_points(properties, "sz") or _SMALL_PRINT + 1) <= _SMALL_PRINT
    return is_small and (_half_points(properties, "position") or 0) >= _LEAST_RAISE


def _is_unseen(properties: Element, asides: _Asides) -> bool:
    if is_on(properties, "vanish") or 0 < (_half_points(properties, "sz") or 0) <= _LARGEST_UNSEEN_SIZE:
        return True
    colour = (attribute(properties, "color") or "auto").upper()
    highlight = attribute(properties, "highlight")
    if highlight not in (None, "none"):
        # Automatic text turns white on dark shading, but stays black under a highlight.
        return _HIGHLIGHTS.get(highlight) == (_BLACK if colour == "AUTO" else colour)
    if shade := _shade(properties.find("shd")):
        return colour == shade
    return colour == (_WHITE if asides.is_on_paper else asides.shade)


def _shade(shading: Element | None) -> str | None:
    """The colour of a shading. A pattern has none that letters could vanish in."""
    if shading is None or shading.get("val") == "nil":
        return None
    if shading.get("val", "clear") != "clear":
        return "PATTERN"
    fill = shading.get("fill", "auto").upper()
    return None if fill == "AUTO" else fill


def _in_its_font(text: str, properties: Element) -> str:
    """A run names one font for ASCII and one for the characters above it."""
    fonts = properties.findall("rFonts")
    low, high = (
        next((f.get(name) for f in fonts if f.get(name) or f.get(f"{name}Theme")), None)
        for name in ("ascii", "hAnsi")
    )
    if not is_symbol_font(low) and not is_symbol_font(high):
        return as_drawn(text, None)
    return "".join([as_drawn(sign, low if sign.isascii() else high or low) for sign in text])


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
