"""Text that a PDF holds and its page does not show.

Colours and places only raise a suspicion. The page is then drawn with and without the suspects, and a glyph
that changes no pixel is unseen.
"""

import math
from typing import NamedTuple

import pypdfium2.raw as pdfium

from loccit._sources.formats.pdf.drawing import WHITE, Box, Drawing, Run
from loccit._sources.formats.pdf.lines import SMALLEST_FONT, Line

#: A picture that covers this share of a page is a scan or a background.
WHOLE_PAGE = 0.7
#: In shades of grey, of 256.
FAINTEST_INK = 12

_UNPAINTED = (pdfium.FPDF_TEXTRENDERMODE_INVISIBLE, pdfium.FPDF_TEXTRENDERMODE_CLIP)
_INK_OF_A_SCAN = 48
_UNPAINTED_SHARE_OF_A_SCAN = 0.9  # The rest is a stamp or a page number.
_PIXELS_PER_POINT = 2
_HEIGHT_OF_LETTERS = 0.6  # In font sizes.
_SPARE_PIXELS = 4
_MOST_PIXELS = 8_000_000
_SMALLEST_LEGIBLE = 0.75  # The height of a line's letters, in points.


class Unseen(NamedTuple):
    """`glyphs` are indexes in the page's text. An OCR layer is not among them: the scan shows it."""

    glyphs: set[int]
    is_ocr_layer: bool = False


def find_unseen(drawing: Drawing, lines: list[Line], *, has_layers: bool) -> Unseen:
    """`has_layers` says that the file has layers, any of which may be switched off."""
    unpainted = [run for run in drawing.runs if run[3] in _UNPAINTED]
    if unpainted and _is_plain_scan(drawing, unpainted):
        return Unseen(set(), is_ocr_layer=True)
    painted = [run for run in drawing.runs if run[3] not in _UNPAINTED] if unpainted else drawing.runs
    suspects = [run for run in _worth_a_look(drawing, painted, lines) if _is_suspect(drawing, run)]
    if has_layers:
        suspects += [run for run in painted if pdfium.FPDFPageObj_CountMarks(run[0]) > 0]
    unseen = drawing.drawn_by(unpainted) | _without_effect(drawing, suspects)
    is_ocr_layer = False
    if unseen and len(unseen) * 2 >= len("".join(drawing.text.split())):
        transcribed = _over_ink(drawing, unseen)
        is_ocr_layer = len(transcribed) * 2 >= len(unseen)
        if is_ocr_layer:
            unseen -= transcribed
    for line in lines:
        unseen |= _strays(drawing, line)
    return Unseen(unseen, is_ocr_layer)


def _is_plain_scan(drawing: Drawing, unpainted: list[Run]) -> bool:
    """Whether a page is so clearly a scan with an OCR layer that drawing it would waste time."""
    pictured = sum(shape.box.area for shape in drawing.shapes if shape.shade is None)
    is_unpainted = len(unpainted) >= len(drawing.runs) * _UNPAINTED_SHARE_OF_A_SCAN
    return is_unpainted and pictured >= drawing.shown.area * WHOLE_PAGE


def _worth_a_look(drawing: Drawing, runs: list[Run], lines: list[Line]) -> list[Run]:
    """Most runs are drawn after every shape that meets a line, in a shade that none of those has."""
    met = drawing.shapes
    if met and not any(line.sideways for line in lines):
        boxes = (
            Box(line.left, -line.y, line.right, line.size * _HEIGHT_OF_LETTERS - line.y) for line in lines
        )
        met = [shape for box in boxes for shape in drawing.shapes_across(box)]
    last = max((shape.order for shape in met), default=0)
    grounds = {WHITE, *(shape.shade for shape in met)}
    doubtful = {
        shade
        for shade in {run[4] for run in runs}
        if shade is None or any(_is_alike(shade, ground) for ground in grounds)
    }
    return [run for run in runs if run[1] < last or run[4] in doubtful]


def _is_suspect(drawing: Drawing, run: Run) -> bool:
    """Whether a run is transparent, under a later shape, or in the shade of what is behind it."""
    item, order, matrix, _, shade = run
    if shade is None:
        return True
    behind: int | None = WHITE
    if drawing.shapes:
        box = drawing.box_of(item, matrix)
        for shape in drawing.shapes_across(box):
            if shape.order > order or _is_alike(shade, shape.shade):
                return True
            if shape.box.left <= box.left and box.right <= shape.box.right:
                behind = shape.shade
    return _is_alike(shade, behind)


def _is_alike(shade: int, other: int | None) -> bool:
    return other is not None and abs(shade - other) < FAINTEST_INK


def _strays(drawing: Drawing, line: Line) -> set[int]:
    """The glyphs of a line that are outside the crop box, or all of them if it is too small to read."""
    shown = drawing.shown
    is_inside = shown.left <= line.left and line.right <= shown.right and shown.bottom <= -line.y <= shown.top
    if is_inside and line.size > SMALLEST_FONT and not line.sideways:
        return set()
    glyphs = drawing.glyphs_at(line.span)
    # A dash or a full stop is flat at any size, so only letters and digits are measured.
    boxes = [box for at, box in glyphs if drawing.text[at].isalnum()]
    is_tiny = 0 < max((max(b.top - b.bottom, b.right - b.left) for b in boxes), default=0) < _SMALLEST_LEGIBLE
    return {at for at, box in glyphs if is_tiny or not shown.holds_middle_of(box)}


def _without_effect(drawing: Drawing, suspects: list[Run]) -> set[int]:
    drawn = drawing.glyphs_at(drawing.drawn_by(suspects))
    glyphs = [glyph for glyph in drawn if glyph.box.area and drawing.shown.holds_middle_of(glyph.box)]
    if not glyphs:
        return set()
    lefts, bottoms, rights, tops = zip(*(glyph.box for glyph in glyphs), strict=True)
    part = Box(min(lefts), min(bottoms), max(rights), max(tops))
    shown, without = _Picture(drawing, part, []), _Picture(drawing, part, suspects)

    def changes_a_pixel(box: Box) -> bool:
        pairs = zip(shown.shades_in(box), without.shades_in(box), strict=True)
        return any(abs(one - other) >= FAINTEST_INK for one, other in pairs)

    return {glyph.at for glyph in glyphs if not changes_a_pixel(glyph.box)}


def _over_ink(drawing: Drawing, unseen: set[int]) -> set[int]:
    """The glyphs of those runs behind which a picture or a drawing shows something."""
    picture = _Picture(drawing, drawing.shown, drawing.runs)

    def has_ink(run: Run) -> bool:
        shades = picture.shades_in(drawing.box_of(run[0], run[2]))
        return bool(shades) and max(shades) - min(shades) >= _INK_OF_A_SCAN

    return unseen & drawing.drawn_by(filter(has_ink, drawing.runs))


class _Picture:
    """A part of the upright page in grey, drawn without some of its runs."""

    def __init__(self, drawing: Drawing, part: Box, left_out: list[Run]) -> None:
        whole, page = drawing.shown, drawing.page
        scale = min(_PIXELS_PER_POINT, math.sqrt(_MOST_PIXELS / max(whole.area, 1)))
        margins = (
            part.left - whole.left,
            part.bottom - whole.bottom,
            whole.right - part.right,
            whole.top - part.top,
        )
        crop = [max(margin - _SPARE_PIXELS / scale, 0) for margin in margins]
        self._scale = scale
        self._left = whole.left + math.ceil(crop[0] * scale) / scale
        self._top = whole.top - math.ceil(crop[3] * scale) / scale
        for item, *_ in left_out:
            pdfium.FPDFTextObj_SetTextRenderMode(item, pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)
        rotation = (drawing.turn * 90 - page.get_rotation()) % 360
        bitmap = page.render(scale, rotation, crop, grayscale=True, draw_annots=False, may_draw_forms=False)
        for item, _, _, mode, _ in left_out:
            pdfium.FPDFTextObj_SetTextRenderMode(item, mode)
        self._pixels = bytes(bitmap.buffer)
        self._width, self._height, self._stride = bitmap.width, bitmap.height, bitmap.stride
        bitmap.close()

    def shades_in(self, box: Box) -> bytes:
        columns = self._pixels_between(box.left - self._left, box.right - self._left, self._width)
        rows = self._pixels_between(self._top - box.top, self._top - box.bottom, self._height)
        starts = (row * self._stride for row in rows) if columns else ()
        return b"".join(self._pixels[start + columns.start : start + columns.stop] for start in starts)

    def _pixels_between(self, first: float, last: float, count: int) -> range:
        """With a pixel to spare around a thin glyph, which drawing may shift; none around any other."""
        start, stop = round(first * self._scale), round(last * self._scale)
        spare = 1 if stop - start <= _PIXELS_PER_POINT else 0
        return range(max(start - spare, 0), min(stop + spare, count))
