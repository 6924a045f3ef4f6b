"""The printed lines of a PDF page, with their places.

Asking PDFium about every character would cost more than parsing the page, so a line is measured at its ends
and middle. Only lines that seem to hold a wide gap are measured word by word.
"""

import ctypes
import math
import re
import sys
import unicodedata
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import pypdfium2.raw as pdfium

from loccit._sources.formats.flow import raised

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

# PDFium puts U+FFFE for a hyphen at the end of a line, and runs the next line on.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?|\ufffe")
_WORD = re.compile(r"\S+")
_DIGIT_AFTER_TEXT = re.compile(r"[0-9](?<=\S[0-9])(?![0-9])")
_FONT_CODE = re.compile(r"[\x02\x0b-\x0f\x1b-\x1f\ufffe](?<!\r(?=\n))")
_TEX_LIGATURES = dict(zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬂﬃﬄ" * 2, strict=True))
_ACCENTS = dict(
    zip("´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
# Stands for a character that was merged into another, so that PDFium's indexes still hold.
_REMOVED = "\ufeff"
_UNMAPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\uffff]")
_LIGATURE = re.compile("[ﬀ-ﬆ]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# Word draws bullets with these private characters of the Symbol and Wingdings fonts.
_READABLE = {**_LIGATURES, **dict.fromkeys([0xF0B7, 0xF0A7, 0xF0D8, 0xF076], "•"), 0xFFFE: "-", 0xAD: "-"}
_LEFT_TO_RIGHT_RUN = re.compile(r"L(?:[^R]*L)?(?:[^R]*N)?|[$]*N(?:[.]?N)*[$]*")
# From Unicode's bidirectional classes: Right, Left, Number, a number's sign ($), a separator (.).
_DIRECTIONS = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "ET": "$", "CS": ".", "ES": "."}
# Files differ on whether a mirrored bracket is stored by its shape or its meaning; its spaces tell.
_BACKWARD_BRACKET = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?=[\s.,:;،]|$)")
_MIRROR = str.maketrans("()[]", ")(][")
_TWO_SMALL_LETTERS = re.compile("[a-z]{2}")
_BOLD_FONT = re.compile(rb"(?i)bold|black|heavy|-medi|cmbx|sfbx")
_ARABIC_LIGATURE = re.compile("ل[اأإآ]|الله")
_LATIN_LETTER = re.compile("[A-Za-z]")
_ARABIC_LETTER = re.compile("[\u0621-\u064a]")
_RIGHT_TO_LEFT_RUN = re.compile("R(?:[^L]*R)?")

# Distances and widths, in font sizes.
WORD_SPACE = 0.15
_WIDE_GAP = 1.0  # A justified line's spaces stay below this.
_NEW_BASELINE = 0.8
_RAISED_BY = 0.25
_RAISED_SIZE = 0.9
_NARROW_LETTER = 0.42
_USUAL_LETTER = 0.5
_WIDEST_USUAL_LETTER = 0.62
_STRETCH_SLACK = 2
# In points.
_SMALLEST_FONT = 2
_ACCENT_HEIGHT = 4

_ACCENT_REACH = 40  # How many characters before an accent its letter may be drawn.
_STRETCH = 1.2  # How much justifying may widen a line.
_LONG_LINE_SHARE = 0.7  # Of the page's widest line.
_LINES_SAMPLED_FOR_TURN = 5
_PROSE_LETTERS = 30
_FEWEST_PROSE_LINES = 8  # With fewer, the usual width of a letter is unknown, and every line is measured.


def unchecked(function: Any) -> Any:
    """`function` without ctypes' conversion of arguments, which takes far longer than these calls do."""
    return ctypes.PYFUNCTYPE(function.restype)(ctypes.cast(function, ctypes.c_void_p).value or 0)


_get_box = unchecked(pdfium.FPDFText_GetLooseCharBox)
_get_origin = unchecked(pdfium.FPDFText_GetCharOrigin)
_get_matrix = unchecked(pdfium.FPDFText_GetMatrix)
_get_size = unchecked(pdfium.FPDFText_GetFontSize)
_get_font = unchecked(pdfium.FPDFText_GetFontInfo)


@dataclass(slots=True)
class Line:
    """`y` is the baseline and grows down the page. `cells` is set when wide gaps divide the line."""

    text: str
    left: float
    right: float
    y: float
    size: float
    bold: bool = False
    cells: "list[Line] | None" = None
    sideways: bool = False


# A line, and the indexes at which it starts and ends in the page's text.
_Measured = tuple[Line, int, int]


def lines_of(page: Any) -> list[Line]:
    text = _PageText(page.get_textpage())
    rotation = page.get_rotation()
    if text.turn * 90 != rotation:  # PDFium finds lines only in text that is shown upright.
        page.set_rotation(text.turn * 90)
        text = _PageText(page.get_textpage())
        page.set_rotation(rotation)
    return text.lines()


class _PageText:
    def __init__(self, textpage: Any) -> None:
        self._owner = textpage  # The handle is closed when its owner is collected.
        self._page = textpage.raw
        self._box = pdfium.FS_RECTF()
        self._matrix = pdfium.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._to_box, self._to_matrix, self._to_x, self._to_y = map(
            ctypes.byref, (self._box, self._matrix, self._x, self._y)
        )
        self._bold_fonts: dict[bytes, bool] = {}
        self._font = ctypes.create_string_buffer(128)
        self._font_room = ctypes.c_ulong(len(self._font))
        #: One character for each of PDFium's indexes.
        self.text = self._characters()
        self._spans = [match.span() for match in _LINE.finditer(self.text)]
        sample = self._spans[:: len(self._spans) // _LINES_SAMPLED_FOR_TURN + 1]
        turns = Counter(self._style(start)[0] for start, _ in sample)
        #: The quarter turns that bring most of the text upright.
        self.turn = turns.most_common(1)[0][0] if turns else 0

    def lines(self) -> list[Line]:
        """The lines in the order in which the file draws them."""
        if _ACCENT.search(self.text):
            self._place_accents()
        measured = [piece for start, end in self._spans for piece in self._measure(start, end)]
        prose = [line for line, _, _ in measured if len(line.text) > _PROSE_LETTERS]
        widths = sorted((line.right - line.left) / line.size / len(line.text) for line in prose)
        usual_width = min(widths[len(widths) // 2], _WIDEST_USUAL_LETTER) if widths else _USUAL_LETTER
        has_gaps = len(prose) < _FEWEST_PROSE_LINES or self._sample_has_gaps(measured)
        has_rtl = bool(RIGHT_TO_LEFT.search(self.text))
        for line, start, end in measured:
            if has_rtl and RIGHT_TO_LEFT.search(line.text):
                self._put_in_reading_order(line, start, end)
            elif has_gaps or _is_stretched(line, usual_width):
                self._divide(line, start, end)
        return [line for line, _, _ in measured if line.text]

    def _characters(self) -> str:
        count = max(pdfium.FPDFText_CountChars(self._page), 0)
        buffer = (ctypes.c_ushort * (count * 2 + 1))()
        written = pdfium.FPDFText_GetText(self._page, 0, count, buffer) - 1
        text = bytes(buffer)[: max(written, 0) * 2].decode("utf-16-le", "surrogatepass")
        if len(text) != count or written != count:
            codes = (pdfium.FPDFText_GetUnicode(self._page, index) for index in range(count))
            text = "".join(chr(min(code, sys.maxunicode)) for code in codes)
        return _FONT_CODE.sub(self._meaning_of_code, text)

    def _meaning_of_code(self, match: re.Match[str]) -> str:
        """For a glyph without a Unicode value, PDFium gives its code in the font."""
        at = match.start()
        if pdfium.FPDFText_IsHyphen(self._page, at):
            return "\ufffe"
        in_word = _TWO_SMALL_LETTERS.search(match.string[max(at - 2, 0) : at] + match.string[at + 1 : at + 3])
        return _TEX_LIGATURES.get(match[0], "\ufffd") if in_word else "\ufffd"

    def _place_accents(self) -> None:
        """TeX draws an accent as a sign of its own, over a letter drawn before or after it."""
        letters = list(self.text)
        for accent in _ACCENT.finditer(self.text):
            at = accent.start()
            centre, y = sum(self._extent(at)) / 2, self._baseline(at)
            for index in [at + 1, *range(at - 1, max(at - _ACCENT_REACH, -1), -1)]:
                is_letter = index < len(letters) and letters[index].isalpha()
                if is_letter and abs(self._baseline(index) - y) < _ACCENT_HEIGHT:
                    left, right = self._extent(index)
                    mark = _ACCENTS[accent[0]]
                    composed = unicodedata.normalize("NFC", letters[index].replace("ı", "i") + mark)
                    if left < centre < right and len(composed) == 1:
                        letters[index], letters[at] = composed, _REMOVED
                        break
        self.text = "".join(letters)

    def _words(self, start: int, end: int) -> str:
        text = " ".join(self.text[start:end].split())
        return text if text.isprintable() and not _LIGATURE.search(text) else _readable(text)

    def _style(self, index: int) -> tuple[int, float]:
        """A character's quarter turns, and the scale of its font."""
        matrix = self._matrix
        _get_matrix(self._page, index, self._to_matrix)
        scale = math.hypot(matrix.c, matrix.d)
        if abs(matrix.a) >= abs(matrix.b):
            return (0 if matrix.a >= 0 else 2), scale
        return (1 if matrix.b > 0 else 3), scale

    def _extent(self, index: int) -> tuple[float, float]:
        """Where a character starts and ends along the line."""
        box = self._box
        _get_box(self._page, index, self._to_box)
        if self.turn % 2:
            return (box.bottom, box.top) if self.turn == 1 else (-box.top, -box.bottom)
        return (-box.right, -box.left) if self.turn else (box.left, box.right)

    def _baseline(self, index: int) -> float:
        _get_origin(self._page, index, self._to_x, self._to_y)
        if not self.turn:
            return -self._y.value
        return (self._x.value, self._y.value, -self._x.value)[self.turn - 1]

    def _is_bold(self, index: int) -> bool:
        _get_font(self._page, index, self._font, self._font_room, None)
        name = self._font.value
        if name not in self._bold_fonts:
            self._bold_fonts[name] = bool(_BOLD_FONT.search(name))
        return self._bold_fonts[name]

    def _measure(self, start: int, end: int, *, may_split: bool = True) -> list[_Measured]:
        middle = (start + end) // 2
        while middle > start and self.text[middle].isspace():
            middle -= 1
        turn, scale = self._style(middle)
        size = abs(_get_size(self._page, middle)) * scale
        first, last = self._extent(start), self._extent(end - 1)
        if size < _SMALLEST_FONT:  # Type 3 fonts carry their scale in their glyphs.
            size = max(abs(self._box.top - self._box.bottom), 2 * (first[1] - first[0]), _SMALLEST_FONT)
        if (
            may_split
            and turn == self.turn
            and abs(self._baseline(start) - self._baseline(end - 1)) > size * _NEW_BASELINE
        ):
            return self._split_by_baseline(start, end, size)
        bold = self._is_bold(end - 1) and self._is_bold(start) and self._is_bold(middle)
        left, right = min(first[0], last[0]), max(first[1], last[1])
        y = self._baseline(middle)
        if turn == self.turn:
            self._raise_digits(start, end, y - size * _RAISED_BY, size)
        line = Line(self._words(start, end), left, right, y, size, bold, sideways=turn != self.turn)
        return [(line, start, end)]

    def _raise_digits(self, start: int, end: int, level: float, size: float) -> None:
        """Keep an exponent or a footnote mark apart from the number or word that it follows."""
        for match in _DIGIT_AFTER_TEXT.finditer(self.text, start, end):
            first = last = match.end()
            while (
                first > start and self.text[first - 1] in "0123456789-−" and self._baseline(first - 1) < level
            ):
                first -= 1
            if (
                not start < first < last
                or self._baseline(first - 1) < level
                or self.text[first - 1].isspace()
            ):
                continue
            if abs(_get_size(self._page, first)) * self._style(first)[1] < size * _RAISED_SIZE:
                self.text = self.text[:first] + raised(self.text[first:last]) + self.text[last:]

    def _split_by_baseline(self, start: int, end: int, size: float) -> list[_Measured]:
        """PDFium runs short lines together."""
        spans: list[list[int]] = []
        level = math.inf
        for word in _WORD.finditer(self.text, start, end):
            y = self._baseline(word.start())
            if abs(y - level) <= size * _NEW_BASELINE:
                spans[-1][1] = word.end()
            else:
                spans.append([*word.span()])
                level = y
        return [piece for first, last in spans for piece in self._measure(first, last, may_split=False)]

    def _cells(self, line: Line, start: int, end: int) -> list[Line]:
        """The parts of a line between its wide gaps; none if it has no such gap."""
        cells, cell_start, cell_left = [], start, line.left
        before_start, before_end, before_left = start, start, math.inf
        wide, narrow_letter = line.size * _WIDE_GAP, line.size * _NARROW_LETTER
        for word in _WORD.finditer(self.text, start, end):
            first, last = word.span()
            left = self._extent(first)[0]
            # The end of the word before is measured only if there is room for a gap.
            if left - before_left > wide + narrow_letter * (before_end - before_start):
                right = self._extent(before_end - 1)[1]
                if left - right >= wide:
                    cells.append((cell_start, before_end, cell_left, right))
                    cell_start, cell_left = first, left
            before_start, before_end, before_left = first, last, left
        if not cells:
            return []
        cells.append((cell_start, end, cell_left, line.right))
        lines = (Line(self._words(a, b), x, right, line.y, line.size, line.bold) for a, b, x, right in cells)
        return [cell for cell in lines if cell.text]

    def _sample_has_gaps(self, measured: list[_Measured]) -> bool:
        """Whether the longest lines seem to run across a gutter."""
        widest = max(line.right - line.left for line, _, _ in measured)
        wide = [entry for entry in measured if entry[0].right - entry[0].left > widest * _LONG_LINE_SHARE]
        return any(len(self._cells(*entry)) > 1 for entry in wide[len(wide) // 3 :: len(wide) // 3 + 1])

    def _divide(self, line: Line, start: int, end: int) -> None:
        if " " in line.text and not line.sideways and len(cells := self._cells(line, start, end)) > 1:
            line.cells = cells

    def _put_in_reading_order(self, line: Line, start: int, end: int) -> None:
        """Rebuild a line with right-to-left text from its glyphs' places.

        PDFium reverses the letters of a ligature, and misplaces the spaces and numbers between scripts.
        """
        indexes = [index for index in range(start, end) if not pdfium.FPDFText_IsGenerated(self._page, index)]
        glyphs: list[tuple[float, float, str]] = []
        marks = []
        for (left, right), group in groupby(indexes, self._extent):
            letters = "".join(self.text[index] for index in group)
            if RIGHT_TO_LEFT.match(letters) and not _ARABIC_LIGATURE.fullmatch(letters):
                letters = letters[::-1]
            if letters.strip() and all(map(unicodedata.combining, letters.strip())):
                marks.append(((left + right) / 2, letters.strip()))
            elif letters.strip():  # Spaces are taken from the gaps, since some only carry a vowel mark.
                glyphs.append((left, right, letters))
        if not glyphs:
            return
        glyphs.sort(key=lambda glyph: glyph[0] + glyph[1])
        for centre, mark in marks:
            distances = [abs((left + right) / 2 - centre) for left, right, _ in glyphs]
            nearest = distances.index(min(distances))
            glyphs[nearest] = (*glyphs[nearest][:2], glyphs[nearest][2] + mark)
        visual = [glyphs[0][2]]
        for before, glyph in pairwise(glyphs):
            visual += [" ", glyph[2]] if glyph[0] - before[1] > line.size * WORD_SPACE else [glyph[2]]
        line.left, line.right = glyphs[0][0], glyphs[-1][1]
        rtl_page = len(RIGHT_TO_LEFT.findall(self.text)) > len(_LATIN_LETTER.findall(self.text))
        line.text = _readable(" ".join(reading_order(visual, rtl_page).split()))


def _is_stretched(line: Line, letter_width: float) -> bool:
    """Whether a line is wider than its letters explain, and so may hold a wide gap."""
    return (line.right - line.left) / line.size > len(line.text) * letter_width * _STRETCH + _STRETCH_SLACK


def reading_order(visual: list[str], rtl_page: bool) -> str:
    """The text of glyphs that are given from left to right."""
    # One letter for each glyph, as in `_DIRECTIONS`, so that patterns can find the runs.
    kinds = "".join(
        " " if glyph.isspace() else _DIRECTIONS.get(unicodedata.bidirectional(glyph[0]), " ")
        for glyph in visual
    )
    if _ARABIC_LETTER.search("".join(visual)):
        kinds = kinds.replace("$", " ")  # Among Arabic letters, a percent sign does not cling to its number.
    glyphs = list(visual)
    if rtl_page or kinds.count("R") > kinds.count("L"):
        for run in _LEFT_TO_RIGHT_RUN.finditer(kinds):
            glyphs[run.start() : run.end()] = visual[run.start() : run.end()][::-1]
        return _BACKWARD_BRACKET.sub(lambda match: match[0].translate(_MIRROR), "".join(reversed(glyphs)))
    for run in _RIGHT_TO_LEFT_RUN.finditer(kinds):
        text = reading_order(visual[run.start() : run.end()], rtl_page=True)
        # Padded, so that the indexes of later runs still hold.
        glyphs[run.start() : run.end()] = [text] + [""] * (len(run[0]) - 1)
    return "".join(glyphs)


def _readable(text: str) -> str:
    # Characters beyond the first plane arrive as two halves.
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return " ".join(_UNMAPPED.sub("\ufffd", text.translate(_READABLE)).replace(_REMOVED, "").split())
