"""RTF is rewritten as a Word document, so that the two read alike. Its rarer parts need LibreOffice."""

import re
import zipfile
from io import BytesIO
from xml.etree.ElementTree import Element, SubElement, tostring

from loccit._sources.formats.flow import LOGO_AREA, Flow
from loccit._sources.formats.office import docx
from loccit._sources.formats.office.libreoffice import INSTALL_REMEDY, as_docx, find_libreoffice
from loccit._sources.formats.rtf.syntax import HEADERS, Piece, Scanner, escaped

#: The control words of what only LibreOffice reads.
_RARER_PARTS = {
    **dict.fromkeys(["shp", "shpgrp", "do"], "text boxes or drawings"),
    "object": "embedded files",
    "mmath": "equations",
    "nestcell": "tables inside tables",
}
_COMPUTED_FIELD = re.compile(r"\s*(?:SYMBOL|EQ|FORMCHECKBOX|FORMDROPDOWN|MACROBUTTON|AUTONUM\w*|LISTNUM)\b")
_MOVED_AWAY = re.compile(rb"(?<!\\)\\mvf(?![a-z])")
_PRIVATE_SIGN = re.compile("[\uf000-\uf0ff]")
_RUN_PROPERTIES = {"strike": "strike", "striked": "dstrike", "v": "vanish"}
_CHANGES = {"deleted": "del", "mvf": "moveFrom", "revised": "ins", "mvt": "moveTo"}
_NOTES = {"footnote": "footnote", "annotation": "comment"}
_PICTURE_SIZES = ("picwgoal", "pichgoal", "picscalex", "picscaley")
_TWIPS_PER_INCH = 1440
_BODY_TEXT_LEVEL = 9
_SYMBOL_BASE = 0xF000
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read(data: bytes, flow: Flow) -> None:
    data = escaped(data[data.index(b"{") :])
    scanner, writer = Scanner(data), _Writer()
    for piece in scanner.pieces():
        writer.take(piece)
    package = writer.finish()
    if writer.missed and scanner.whole and find_libreoffice():
        # LibreOffice would read moved-away text as if it still stood there.
        docx.read(as_docx(_MOVED_AWAY.sub(rb"\\deleted", data), "Rich Text Format", flow), flow)
        return
    docx.read(package, flow)
    for _ in range(writer.logos):
        flow.leave_out("pictures the size of a logo")
    if not scanner.whole:
        flow.gap("the file is cut short or damaged. Save or download it again.")
    elif writer.missed:
        flow.job.repeatable = False
        flow.gap(f"its {' and '.join(writer.missed)} were not read. {INSTALL_REMEDY}.")


class _Story:
    """The body, a header or a note, as Word's XML."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.paragraph = Element("p")
        self.in_table = self.in_list = self.has_label = False
        self.level = _BODY_TEXT_LEVEL
        self._cell, self._row = Element("tc"), Element("tr")

    def add_run(self, switches: frozenset[str]) -> Element:
        change = next((tag for word, tag in _CHANGES.items() if word in switches), None)
        holder = self.paragraph
        if change:  # Neighbouring runs are one change.
            holder = holder[-1] if len(holder) and holder[-1].tag == change else SubElement(holder, change)
        run = SubElement(holder, "r")
        properties = SubElement(run, "rPr")
        properties.extend([Element(tag) for word, tag in _RUN_PROPERTIES.items() if word in switches])
        if "super" in switches:
            SubElement(properties, "vertAlign", val="superscript")
        return run

    def end_paragraph(self, *, removed: bool = False) -> None:
        properties = Element("pPr")
        if self.level < _BODY_TEXT_LEVEL:
            SubElement(properties, "outlineLvl", val=str(self.level))
        if removed:
            SubElement(SubElement(properties, "rPr"), "del")
        self.paragraph.insert(0, properties)
        if not self.in_table:
            self.end_row()
        (self._cell if self.in_table else self.root).append(self.paragraph)
        self.paragraph, self.has_label = Element("p"), False

    def end_cell(self) -> None:
        self.in_table = True
        self.end_paragraph()
        self._row.append(self._cell)
        self._cell = Element("tc")

    def end_row(self) -> None:
        if len(self._cell):
            self._row.append(self._cell)
        if len(self._row):
            if not len(self.root) or self.root[-1].tag != "tbl":
                SubElement(self.root, "tbl")
            self.root[-1].append(self._row)
        self._cell, self._row = Element("tc"), Element("tr")


class _Writer:
    def __init__(self) -> None:
        #: What the file holds and this writer cannot show, in the order found.
        self.missed: dict[str, None] = {}
        self.logos = 0
        self._parts = {"document": Element("document")}
        self._body = self._latest = _Story(SubElement(self._parts["document"], "body"))
        self._stories = {("body", 0): self._body}
        self._pictures: list[dict[str, int]] = []
        self._author = ""

    def take(self, piece: Piece) -> None:
        group = piece.format.group
        if piece.word in _RARER_PARTS:
            self.missed[_RARER_PARTS[piece.word]] = None
        elif piece.word == "pict":
            self._pictures.append({})
        elif piece.word in _PICTURE_SIZES and self._pictures:
            self._pictures[-1][piece.word] = piece.number or 0
        elif group == "fldinst" and _COMPUTED_FIELD.match(piece.text):
            self.missed["form fields or special signs"] = None
        elif group == "atnauthor":
            self._author = piece.text
        elif group in ("listtext", "pntext") and piece.text:
            self._add_label(piece)
        elif not group and piece.text:
            self._add_text(piece)
        elif not group:
            self._obey(piece)

    def _story(self, piece: Piece) -> _Story:
        if piece.format.story not in self._stories:
            name, number = piece.format.story
            if name in HEADERS:
                root = self._parts[f"{name[:6]}-{number:012}"] = Element("hdr")
            else:
                kind = _NOTES[name]
                notes = self._parts.setdefault(f"{kind}s", Element("notes"))
                root = SubElement(notes, kind, id=str(number), author=_NOT_IN_XML.sub("", self._author))
                SubElement(self._latest.add_run(piece.format.switches), f"{kind}Reference", id=str(number))
                self._author = ""
            self._stories[piece.format.story] = _Story(root)
        self._latest = self._stories[piece.format.story]
        return self._latest

    def _add_label(self, piece: Piece) -> None:
        """Writers store each automatic number as text too."""
        story = self._story(piece)
        story.has_label = True
        text = "• " if piece.symbol_font is not None and piece.text.strip() else piece.text
        SubElement(story.add_run(frozenset()), "t").text = _NOT_IN_XML.sub("", _PRIVATE_SIGN.sub("•", text))

    def _add_text(self, piece: Piece) -> None:
        run = self._story(piece).add_run(piece.format.switches)
        text = _NOT_IN_XML.sub("", piece.text)
        if piece.symbol_font is None:
            SubElement(run, "t").text = text
            return
        for character in text:
            if character != " " and (ord(character) <= 0xFF or ord(character) >> 8 == _SYMBOL_BASE >> 8):
                font = _NOT_IN_XML.sub("", piece.symbol_font)
                SubElement(run, "sym", font=font, char=f"{ord(character) | _SYMBOL_BASE:X}")
            else:
                SubElement(run, "t").text = character

    def _obey(self, piece: Piece) -> None:
        story = self._story(piece)
        if piece.word in ("par", "sect", "page", "cell"):
            removed = not piece.format.switches.isdisjoint(("deleted", "mvf"))
            # The stored numbers still count a removed clause.
            if story.in_list and len(story.paragraph) and (removed or not story.has_label):
                self.missed["automatic numbers"] = None
            if piece.word == "cell":
                story.end_cell()
            else:
                story.end_paragraph(removed=removed)
        elif piece.word == "row":
            story.end_row()
        elif piece.word == "pard":
            story.in_table, story.in_list, story.level = False, False, _BODY_TEXT_LEVEL
        elif piece.word == "intbl":
            story.in_table = True
        elif piece.word == "ls":
            story.in_list = bool(piece.number)
        elif piece.word == "outlinelevel":
            story.level = piece.number or 0

    def finish(self) -> bytes:
        for story in self._stories.values():
            story.end_paragraph()
            story.end_row()
        for sizes in self._pictures:
            scale = sizes.get("picscalex", 100) * sizes.get("picscaley", 100) / 100**2
            area = sizes.get("picwgoal", 0) * sizes.get("pichgoal", 0) * scale / _TWIPS_PER_INCH**2
            if 0 < area < LOGO_AREA:
                self.logos += 1
            else:
                self.missed["pictures"] = None
        links = Element("Relationships")
        for name in list(self._parts)[1:]:
            SubElement(links, "Relationship", Id=name, Type=name.partition("-")[0], Target=f"{name}.xml")
        package = BytesIO()
        with zipfile.ZipFile(package, "w") as archive:
            archive.writestr("word/_rels/document.xml.rels", tostring(links))
            for name, root in self._parts.items():
                archive.writestr(f"word/{name}.xml", tostring(root))
        return package.getvalue()
