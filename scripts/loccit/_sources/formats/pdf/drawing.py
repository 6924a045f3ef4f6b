"""What a PDF page draws, and where: its runs of text, filled shapes, pictures and level rules.

Places are those of the page turned so that its text stands upright, in points, with `y` growing upwards.
"""

import ctypes
import math
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

WHITE = 255

_COLOUR = struct.Struct("4I")
_TURNS = [PdfMatrix(), PdfMatrix(0, -1, 1, 0), PdfMatrix(-1, 0, 0, -1), PdfMatrix(0, 1, -1, 0)]
# In points.
_THICKEST_RULE = 4.5  # PDFium doubles the width of a stroke in its bounds.
_SHORTEST_RULE = 1.5
_SLOPE_OF_A_RULE = 1
_BAND = 16

_ENDS_OF_A_STROKE = 2
_MOST_SEGMENTS_OF_RULES = 400  # A longer path is a drawing.
_CORNERS_OF_A_BOX = 4


def unchecked(function: Any, result: Any = None) -> Any:
    """`function` without ctypes' conversion of arguments, which takes far longer than these calls do."""
    return ctypes.PYFUNCTYPE(result or function.restype)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_PAGE_OBJECTS = pdfium.FPDFPage_CountObjects, unchecked(pdfium.FPDFPage_GetObject)
_GROUP_OBJECTS = pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject
_get_kind = unchecked(pdfium.FPDFPageObj_GetType)
_get_mode = unchecked(pdfium.FPDFTextObj_GetTextRenderMode)
_get_fill = unchecked(pdfium.FPDFPageObj_GetFillColor)
_get_stroke = unchecked(pdfium.FPDFPageObj_GetStrokeColor)
_get_bounds = unchecked(pdfium.FPDFPageObj_GetBounds)
_get_draw_mode = unchecked(pdfium.FPDFPath_GetDrawMode)
_count_segments = unchecked(pdfium.FPDFPath_CountSegments)
_get_segment = unchecked(pdfium.FPDFPath_GetPathSegment)
_get_segment_kind = unchecked(pdfium.FPDFPathSegment_GetType)
_get_glyph_box = unchecked(pdfium.FPDFText_GetCharBox)
_get_run_address = unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)


class Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.bottom + self.top) / 2

    @property
    def area(self) -> float:
        return (self.right - self.left) * (self.top - self.bottom)

    def holds_middle_of(self, other: "Box") -> bool:
        return self.left <= other.x <= self.right and self.bottom <= other.y <= self.top


class Shape(NamedTuple):
    """A filled path or a picture. `order` counts them as they are drawn, from 1; a picture has no `shade`."""

    box: Box
    order: int
    shade: int | None


class Glyph(NamedTuple):
    """`at` is its index in the page's text."""

    at: int
    box: Box


# A text object, how many shapes came before it, the matrix of its groups, its render mode and its shade.
# A page may have one for each letter, and a plain tuple is the quickest to make.
Run = tuple[Any, int, PdfMatrix, int, int | None]


def address_of(item: Any) -> int:
    return ctypes.addressof(item.contents) if item else 0


class Drawing:
    def __init__(self, page: Any, textpage: Any, text: str, turn: int) -> None:
        self.page, self.turn = page, turn
        self._textpage, self.text = textpage, text
        self.upright = _TURNS[turn]
        #: The crop box: all that a viewer shows.
        self.shown = Box(*self.upright.on_rect(*page.get_bbox()))
        self.runs: list[Run] = []
        self.shapes: list[Shape] = []
        self.rules: list[Box] = []
        self._shades = _Shades()
        self._colour = ctypes.create_string_buffer(_COLOUR.size)
        self._to_colour = tuple(
            ctypes.byref(self._colour, n * ctypes.sizeof(ctypes.c_uint)) for n in range(4)
        )
        self._edges = [ctypes.c_float() for _ in range(4)]
        self._paints = [ctypes.c_int() for _ in range(2)]
        self._to_edges = tuple(map(ctypes.byref, self._edges))
        self._to_paints = tuple(map(ctypes.byref, self._paints))
        self._collect(page.raw, self.upright, is_page=True)

    def glyphs_at(self, indexes: Iterable[int]) -> list[Glyph]:
        """Those characters of the page's text, without the spaces."""
        left, right, bottom, top = edges = [ctypes.c_double() for _ in range(4)]
        to_edges = tuple(map(ctypes.byref, edges))
        return [
            Glyph(index, self._placed(self.upright, left.value, bottom.value, right.value, top.value))
            for index in indexes
            if not self.text[index].isspace() and _get_glyph_box(self._textpage, index, *to_edges)
        ]

    def drawn_by(self, runs: Iterable[Run]) -> set[int]:
        """The indexes of the characters of `runs`, without the spaces."""
        wanted = {address_of(run[0]) for run in runs}
        if not wanted:
            return set()
        return {
            index
            for index, run in enumerate(self._runs_of_text)
            if run in wanted and not self.text[index].isspace()
        }

    @cached_property
    def _runs_of_text(self) -> list[int]:
        return [_get_run_address(self._textpage, index) for index in range(len(self.text))]

    def box_of(self, item: Any, matrix: PdfMatrix) -> Box:
        left, bottom, right, top = self._edges
        _get_bounds(item, *self._to_edges)
        return self._placed(matrix, left.value, bottom.value, right.value, top.value)

    def shapes_across(self, box: Box) -> list[Shape]:
        """The shapes that the middle line of `box` runs through, in the order of drawing."""
        y = box.y
        if not self.shown.bottom <= y <= self.shown.top:
            return []
        return [
            shape
            for shape in self._bands.get(int(y // _BAND), ())
            if shape.box.left < box.right
            and box.left < shape.box.right
            and shape.box.bottom < y < shape.box.top
        ]

    @cached_property
    def _bands(self) -> dict[int, list[Shape]]:
        bands = defaultdict(list)
        for shape in self.shapes:
            bottom, top = max(shape.box.bottom, self.shown.bottom), min(shape.box.top, self.shown.top)
            for band in range(int(bottom // _BAND), int(top // _BAND) + 1):
                bands[band].append(shape)
        return bands

    @staticmethod
    def _placed(matrix: PdfMatrix, *edges: float) -> Box:
        return Box(*edges) if matrix is _TURNS[0] else Box(*matrix.on_rect(*edges))

    def _collect(self, holder: Any, matrix: PdfMatrix, *, is_page: bool) -> None:
        count, get = _PAGE_OBJECTS if is_page else _GROUP_OBJECTS
        # A page may have an object for each letter, so this loop looks nothing up that it can keep at hand.
        runs, colour, (red, green, blue, opacity) = self.runs, self._colour, self._to_colour
        not_text, shades = pdfium.FPDF_TEXTRENDERMODE_UNKNOWN, self._shades
        for index in range(count(holder)):
            item = get(holder, index)
            if (mode := _get_mode(item)) != not_text:
                shade = shades[colour.raw] if _get_fill(item, red, green, blue, opacity) else None
                runs.append((item, len(self.shapes), matrix, mode, shade))
                continue
            kind = _get_kind(item)
            if kind == pdfium.FPDF_PAGEOBJ_PATH:
                self._add_path(item, matrix)
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                self._add_shape(self.box_of(item, matrix), None)
            elif kind == pdfium.FPDF_PAGEOBJ_FORM:
                inner = _matrix_of(item)
                self._collect(item, matrix if inner == _TURNS[0] else inner.multiply(matrix), is_page=False)

    def _shade(self, get_colour: Any, item: Any) -> int | None:
        """From 0 for black to 255 for white; None for a colour that is transparent or unknown."""
        return self._shades[self._colour.raw] if get_colour(item, *self._to_colour) else None

    def _add_shape(self, box: Box, shade: int | None) -> None:
        is_paper = shade == WHITE and not self.runs and not self.shapes
        if math.isfinite(box.area) and not is_paper:
            self.shapes.append(Shape(box, len(self.shapes) + 1, shade))

    def _add_path(self, path: Any, matrix: PdfMatrix) -> None:
        """A plot has thousands of paths, so the cheapest questions come first."""
        _get_draw_mode(path, *self._to_paints)
        is_filled, segments = self._paints[0].value, _count_segments(path)
        # A figure is one box or one stroke; where a second begins, the path may hold several rules.
        corners = _CORNERS_OF_A_BOX if is_filled else _ENDS_OF_A_STROKE
        is_single = segments <= corners + 1
        has_several = not is_single and segments <= _MOST_SEGMENTS_OF_RULES and _starts_again(path, corners)
        if not (is_filled or is_single or has_several):
            return
        box = self.box_of(path, matrix)
        is_thin = box.top - box.bottom <= _THICKEST_RULE
        if box.right - box.left < _SHORTEST_RULE or not (is_filled or is_thin or has_several):
            return
        shade = self._shade(_get_fill if is_filled else _get_stroke, path)
        if shade is None:
            return
        if is_filled and not is_thin:
            self._add_shape(box, shade)
        if shade != WHITE and has_several:
            self.rules += _rules_in(path, segments, matrix)
        elif shade != WHITE and is_single and is_thin:
            self.rules.append(box)


class _Shades(dict[bytes, int | None]):
    """The shade of each colour, given as PDFium writes it."""

    def __missing__(self, colour: bytes) -> int | None:
        red, green, blue, opacity = _COLOUR.unpack(colour)
        self[colour] = (red + green + blue) // 3 if opacity else None
        return self[colour]


def _starts_again(path: Any, corners: int) -> bool:
    """Whether a new figure begins after the first one's corners, or after the point that closes it."""
    kinds = (_get_segment_kind(_get_segment(path, index)) for index in (corners, corners + 1))
    return pdfium.FPDF_SEGMENT_MOVETO in kinds


def _matrix_of(item: Any) -> PdfMatrix:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(item, matrix)
    return PdfMatrix.from_raw(matrix)


def _rules_in(path: Any, segments: int, matrix: PdfMatrix) -> Iterator[Box]:
    """One path may draw many rules, each as a stroke or as a thin box. A path with a curve draws none."""
    matrix = _matrix_of(path).multiply(matrix)
    figures: list[list[tuple[float, float]]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(segments):
        segment = _get_segment(path, index)
        kind = _get_segment_kind(segment)
        if kind == pdfium.FPDF_SEGMENT_BEZIERTO:
            return
        if kind == pdfium.FPDF_SEGMENT_MOVETO or not figures:
            figures.append([])
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        figures[-1].append(matrix.on_point(x.value, y.value))
    for points in figures:
        xs, ys = zip(*points, strict=True)
        height = _THICKEST_RULE if len(points) >= _CORNERS_OF_A_BOX else _SLOPE_OF_A_RULE
        if max(ys) - min(ys) <= height and max(xs) - min(xs) >= _SHORTEST_RULE:
            yield Box(min(xs), min(ys), max(xs), max(ys))
