"""A page's text layer as the page shows it: with what is struck out, unseen or undecodable marked."""

import re
from typing import Any, NamedTuple

from loccit._sources.formats.pdf.drawing import Drawing
from loccit._sources.formats.pdf.garbled import garbled_glyphs
from loccit._sources.formats.pdf.lines import Line, upright_text
from loccit._sources.formats.pdf.strikes import apply_rules
from loccit._sources.formats.pdf.unseen import find_unseen
from loccit._sources.marks import Mark, MarkKind, labelled, split_marks

_BETWEEN_WORDS = re.compile("[ \n]*")


class TextLayer(NamedTuple):
    lines: list[Line]
    is_ocr_layer: bool = False
    #: How many characters are in fonts that name the wrong letters.
    garbled: int = 0
    has_pictures: bool = False


def text_layer_of(page: Any, *, has_layers: bool) -> TextLayer:
    text = upright_text(page)
    lines = text.lines()
    if not lines:
        return TextLayer([])
    drawing = Drawing(page, text.handle, text.text, text.turn)
    unseen = find_unseen(drawing, lines, has_layers=has_layers)
    struck, after_minus = apply_rules(drawing, text, lines)
    garbled = set() if unseen.is_ocr_layer else garbled_glyphs(text.text, text.font_at) - unseen.glyphs
    found: dict[MarkKind, set[int]] = {"undecodable": garbled, "struck": struck, "hidden": unseen.glyphs}
    text.marks = {index: kind for kind, indexes in found.items() for index in indexes}
    text.inserts |= dict.fromkeys(after_minus, "−")
    if text.marks or after_minus:
        lines = text.lines()
    has_pictures = any(shape.shade is None for shape in drawing.shapes)
    return TextLayer(lines, unseen.is_ocr_layer, len(garbled), has_pictures)


def with_marks_labelled(text: str) -> str:
    """A paragraph whose lines each carry their own marks, with one label around each marked passage."""
    if text.isprintable():  # What carries a mark is not.
        return text
    plain, marks = split_marks(text)
    passages: list[Mark] = []
    for mark in marks:
        last = passages[-1] if passages else None
        if last and mark.start < last.end:
            continue
        if last and last.kind == mark.kind and _BETWEEN_WORDS.fullmatch(plain, last.end, mark.start):
            passages[-1] = last._replace(end=mark.end)
        elif mark.kind != "undecodable" or plain[mark.start : mark.end].strip("\ufffd"):
            passages.append(mark)
    pieces, done = [], 0
    for start, end, kind in passages:
        pieces += [plain[done:start], labelled(plain[start:end], kind)]
        done = end
    return "".join([*pieces, plain[done:]])
