"""Finding where words of a `Document` are printed on a PDF's page."""

import ctypes
import re
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

import pypdfium2.raw as pdfium

from loccit._sources.marks import LABELS

# Boxes are measured on a page of this many units each way.
_GRID = 10_000
# The reader adds these; the page does not print them.
_LABEL = re.compile(rf"\[(?:{'|'.join(LABELS.values())}): ")
_LINE_OR_CELL_END = re.compile(r"[\t\n]")

# Left, bottom, right and top, in the PDF's own space.
Box = tuple[float, float, float, float]


@cache
def _folded(character: str) -> str:
    """Letters and digits only, since the reader mends hyphens, accents, ligatures and spaces."""
    return "".join(part for part in unicodedata.normalize("NFKD", character).casefold() if part.isalnum())


def _fold(text: str) -> str:
    return "".join(map(_folded, _LABEL.sub("", text)))


class _Layer:
    """The text of a page. `letters[n]` comes from PDFium's character number `indexes[n]`."""

    def __init__(self, page: Any, rotation: int) -> None:
        shown = page.get_rotation()
        page.set_rotation(rotation)
        self._text = page.get_textpage()
        page.set_rotation(shown)
        codes = (pdfium.FPDFText_GetUnicode(self._text, n) for n in range(self._text.count_chars()))
        self._printed = "".join(chr(code) if code <= sys.maxunicode else " " for code in codes)
        self._indexes = [n for n, character in enumerate(self._printed) for _ in _folded(character)]
        self.letters = _fold(self._printed)

    def boxes(self, first: int, last: int, words: str) -> list[Box]:
        """The boxes of `letters[first:last]`, and of any sign, such as "$", at the ends of `words`."""
        start, end = self._indexes[first], self._indexes[last - 1] + 1
        lettered = [n for n, character in enumerate(words) if _folded(character)]
        before, after = words[: lettered[0]], words[lettered[-1] + 1 :]
        if self._printed.endswith(before, 0, start):
            start -= len(before)
        if self._printed.startswith(after, end):
            end += len(after)
        return [self._text.get_charbox(n, loose=True) for n in range(start, end) if self._printed[n].strip()]


def boxes_on(page: Any, units: dict[int, str], pieces: list[list[int]]) -> Iterator[list[list[float]]]:
    """For each piece (unit, start, end), a box for each printed line, in percent of the page as drawn."""
    folded = {index: _fold(text) for index, text in units.items()}
    layer = _upright_layer(page, [folded[unit] for unit, _, _ in pieces])
    for unit, start, end in pieces:
        runs = _runs(layer.letters, folded, unit, units[unit][:start], units[unit][start:end])
        boxes = [box for run in runs for box in layer.boxes(*run)]
        placed = (_on_image(page, box) for box in _by_line(boxes))
        yield [box for box in placed if box[2] > 0 and box[3] > 0]


def _upright_layer(page: Any, wanted: list[str]) -> _Layer:
    """PDFium keeps lines in order only when the page is turned so that they stand upright."""
    scored = []
    for turn in (0, 90, 180, 270):
        layer = _Layer(page, (page.get_rotation() + turn) % 360)
        missing = sum(text not in layer.letters for text in wanted)
        if not missing:
            return layer
        scored.append((missing, layer))
    return min(scored, key=lambda pair: pair[0])[1]


def _runs(
    letters: str, units: dict[int, str], unit: int, lead: str, words: str
) -> list[tuple[int, int, str]]:
    """Where `words`, which follow `lead` in their unit, stand among `letters`. Doubt gives no box."""
    if not _fold(words):
        return []
    in_order = "".join(units.values())
    before = sum(len(other) for index, other in units.items() if index < unit)
    places, expected = _places(letters, units[unit]), _places(in_order, units[unit])
    if len(places) == len(expected):
        first = places[expected.index(before)] + len(_fold(lead))
        return [(first, first + len(_fold(words)), words)]
    # The file stores this paragraph in another order than it is read in. Its lines or cells may be whole.
    runs = []
    for part in filter(_fold, _LINE_OR_CELL_END.split(words)):
        places = _places(letters, _fold(part))
        if len(places) == len(_places(in_order, _fold(part))) == 1:
            runs.append((places[0], places[0] + len(_fold(part)), part))
    return runs


def _places(text: str, part: str) -> list[int]:
    places = [text.find(part)]
    while places[-1] >= 0:
        places.append(text.find(part, places[-1] + 1))
    return places[:-1]


def _by_line(boxes: list[Box]) -> list[Box]:
    lines: list[Box] = []
    for previous, box in zip([None, *boxes], boxes, strict=False):
        if previous and _follows(previous, box):
            left, bottom, right, top = zip(lines[-1], box, strict=True)
            lines[-1] = min(left), min(bottom), max(right), max(top)
        else:
            lines.append(box)
    return lines


def _follows(one: Box, other: Box) -> bool:
    """Whether two characters are neighbours on a line that runs across the page, or up or down it."""
    across = min(one[2], other[2]) - max(one[0], other[0])
    down = min(one[3], other[3]) - max(one[1], other[1])
    width, height = one[2] - one[0], one[3] - one[1]
    return (down > height / 2 and across > -3 * height) or (across > width * 0.9 and down > -width)


def _on_image(page: Any, box: Box) -> list[float]:
    """Left, top, width and height. PDFium applies the page's rotation and crop."""
    xs, ys = [], []
    for point in (box[:2], box[2:]):
        x, y = ctypes.c_int(), ctypes.c_int()
        pdfium.FPDF_PageToDevice(page, 0, 0, _GRID, _GRID, 0, *point, x, y)
        xs.append(min(max(x.value, 0), _GRID))
        ys.append(min(max(y.value, 0), _GRID))
    return [100 * value / _GRID for value in (min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))]
