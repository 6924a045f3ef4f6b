"""What level rules do to the words that they meet: strike them out, or stand before a number as its minus."""

import ctypes
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import pypdfium2.raw as pdfium

from loccit._sources.formats.pdf.drawing import Box, Drawing, Glyph
from loccit._sources.formats.pdf.lines import SMALLEST_FONT, Line, PageText

# In font sizes. An underline is below the first height, and a table's rule above the second.
_LOWEST_STRIKE, _HIGHEST_STRIKE = 0.14, 0.5
_LOWEST_IN_LINE, _HIGHEST_IN_LINE = 0.05, 0.75  # A line may hold smaller and larger words.
_OVERHANG = 2
_SHORTEST_MINUS, _LONGEST_MINUS = 0.25, 0.9
_GAP_AFTER_MINUS = 0.35

_LARGEST_TEXT = 72  # In points.
_LEAST_SHARE_OF_RULE = 0.5


class Ruled(NamedTuple):
    """Indexes in the page's text."""

    struck: set[int]
    after_minus: set[int]


def apply_rules(drawing: Drawing, text: PageText, lines: list[Line]) -> Ruled:
    ruled = Ruled(set(), set())
    if boxes := list(_boxes_of_annotations(drawing)):
        glyphs = drawing.glyphs_at(range(len(text.text)))
        ruled.struck.update(at for at, place in glyphs if any(box.holds_middle_of(place) for box in boxes))
    measured: dict[range, list[Glyph]] = {}
    for rule, crossed in _crossings(drawing.rules, lines):
        for line in crossed:
            if line.span not in measured:
                measured[line.span] = drawing.glyphs_at(line.span)
        size = max(line.size for line in crossed)
        near = [glyph for line in crossed for glyph in measured[line.span]]
        level = [
            glyph
            for glyph in near
            if rule.left - size < glyph.box.x < rule.right + size
            and _is_at_strike_height(rule, text, glyph.at, size)
        ]
        under = [glyph for glyph in level if rule.left <= glyph.box.x <= rule.right]
        if under and _fits(rule, under, size):
            ruled.struck.update(glyph.at for glyph in under)
        elif not under and _SHORTEST_MINUS <= (rule.right - rule.left) / size <= _LONGEST_MINUS:
            after = (glyph for glyph in level if 0 <= glyph.box.left - rule.right < size * _GAP_AFTER_MINUS)
            ruled.after_minus.update(glyph.at for glyph in after if text.text[glyph.at].isdecimal())
    return ruled


def _is_at_strike_height(rule: Box, text: PageText, index: int, line_size: float) -> bool:
    size = text.size_at(index)
    if size < SMALLEST_FONT:  # A Type 3 font does not say.
        size = line_size
    return size * _LOWEST_STRIKE <= rule.y + text.baseline(index) <= size * _HIGHEST_STRIKE


def _crossings(rules: list[Box], lines: list[Line]) -> Iterator[tuple[Box, list[Line]]]:
    """Each rule that runs through the middle of lines or just before them, with those lines."""
    if not rules:
        return
    ordered = sorted(lines, key=lambda line: -line.y)
    baselines = [-line.y for line in ordered]
    reach = min(max((line.size for line in lines), default=0), _LARGEST_TEXT) * _HIGHEST_IN_LINE
    for rule in rules:
        near = ordered[bisect_left(baselines, rule.y - reach) : bisect_left(baselines, rule.y)]
        beside = (line for line in near if rule.left < line.right and line.left - line.size < rule.right)
        if crossed := [
            line for line in beside if _LOWEST_IN_LINE <= (rule.y + line.y) / line.size <= _HIGHEST_IN_LINE
        ]:
            yield rule, crossed


def _fits(rule: Box, glyphs: list[Glyph], size: float) -> bool:
    """Whether a rule was drawn for these glyphs. A chart's grid line runs far past its label."""
    if not any(glyph.box.bottom < rule.y < glyph.box.top for glyph in glyphs):
        return False  # The bar of a fraction passes just above the small letters of its denominator.
    length = rule.right - rule.left
    covered = max(glyph.box.right for glyph in glyphs) - min(glyph.box.left for glyph in glyphs)
    return length - covered <= 2 * _OVERHANG * size or covered >= length * _LEAST_SHARE_OF_RULE


def _boxes_of_annotations(drawing: Drawing) -> Iterator[Box]:
    """What a reviewer struck out in a PDF viewer: a box for each line."""
    page = drawing.page.raw
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        if annotation and pdfium.FPDFAnnot_GetSubtype(annotation) == pdfium.FPDF_ANNOT_STRIKEOUT:
            count = pdfium.FPDFAnnot_CountAttachmentPoints(annotation)
            quad, whole = pdfium.FS_QUADPOINTSF(), pdfium.FS_RECTF()
            for number in range(count):
                pdfium.FPDFAnnot_GetAttachmentPoints(annotation, number, ctypes.byref(quad))
                xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
                yield Box(*drawing.upright.on_rect(min(xs), min(ys), max(xs), max(ys)))
            if not count and pdfium.FPDFAnnot_GetRect(annotation, whole):
                yield Box(*drawing.upright.on_rect(whole.left, whole.bottom, whole.right, whole.top))
        pdfium.FPDFPage_CloseAnnot(annotation)
