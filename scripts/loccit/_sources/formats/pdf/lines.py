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
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

import pypdfium2.raw as pdfium

from loccit._sources.formats.flow import LOWERED_DIGITS, raised
from loccit._sources.formats.pdf.direction import RIGHT_TO_LEFT, reading_order
from loccit._sources.formats.pdf.drawing import address_of, unchecked
from loccit._sources.formats.symbol_fonts import as_drawn
from loccit._sources.marks import MarkKind, marked

# PDFium puts U+FFFE for a hyphen at the end of a line, and runs the next line on.
_LINE = re.compile(r"[^\s\ufffe](?:[^\r\n\ufffe]*[^\s\ufffe])?\ufffe?|\ufffe")
_WORD = re.compile(r"\S+")
# The last digit of a run that follows other text, or the letter that follows a digit.
_MAY_BE_RAISED = re.compile(r"[0-9](?:[A-Za-z]|(?<=\S[0-9])(?![0-9]))")
_DIGIT = re.compile("[0-9]")
_TWO_DIGITS = re.compile(r"\d\d")
_FONT_CODE = re.compile(r"[\x02\x0b-\x0f\x1b-\x1f\ufffe](?<!\r(?=\n))")
_SYMBOL_CODE = re.compile("[\uf020-\uf0ff]")
_SYMBOL_FAMILY = re.compile(r"(?:^|\+|Open|Standard)(Symbol|Wingdings|Webdings)[ -]?([23])?")
_TEX_LIGATURES = dict(zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬂﬃﬄ" * 2, strict=True))
_ACCENTS = dict(
    zip("´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
# Stands for a character that was merged into another, so that PDFium's indexes still hold.
_REMOVED = "\ufeff"
_TEX_SIGN_FONT = re.compile(rb"CMB?SY|MathSymbols")
# One of the keys below, outside a longer number. A plain set at its start makes the scan quick.
_MAY_BE_TEX_SIGN = re.compile(r"[\x000467](?:(?<=\x00)|(?<=6)[=∈]|(?<![\d.,].)(?:(?<=0)0)?(?![.,]?\d))")
_TEX_SIGNS = {"\x00": "−", "6=": f"≠{_REMOVED}", "6∈": f"∉{_REMOVED}", "6": "¬", "7": _REMOVED}
_TEX_SIGNS |= {"0": "′", "00": "′′", "4": "△"}
_UNMAPPED = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\uffff]")
_LIGATURE = re.compile("[ﬀ-ﬆ]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
# Word draws bullets with these private characters of the Symbol and Wingdings fonts.
_READABLE = {**_LIGATURES, **dict.fromkeys([0xF0B7, 0xF0A7, 0xF0D8, 0xF076], "•"), 0xFFFE: "-", 0xAD: "-"}
_TWO_SMALL_LETTERS = re.compile("[a-z]{2}")
_BOLD_FONT = re.compile(rb"(?i)bold|black|heavy|-medi|cmbx|sfbx")
_ARABIC_LIGATURE = re.compile("ل[اأإآ]|الله")
_LATIN_LETTER = re.compile("[A-Za-z]")

# Distances and widths, in font sizes.
WORD_SPACE = 0.15
_WIDE_GAP = 1.0  # A justified line's spaces stay below this.
_NEW_BASELINE = 0.8
_RAISED_BY = 0.25
_LOWERED_BY = 0.05
_RAISED_SIZE = 0.9
_NARROW_LETTER = 0.42
_GAP_BETWEEN_NUMBERS = 0.45
_USUAL_LETTER = 0.5
_USUAL_CAPITAL = 0.7
_WIDEST_USUAL_LETTER = 0.62
_STRETCH_SLACK = 2
# In points.
SMALLEST_FONT = 2
_ACCENT_HEIGHT = 4

_ACCENT_REACH = 40  # How many characters before an accent its letter may be drawn.
_STRETCH = 1.2  # How much justifying may widen a line.
_LONG_LINE_SHARE = 0.7  # Of the page's widest line.
_LINES_SAMPLED_FOR_TURN = 5
_PROSE_LETTERS = 30
_FEWEST_PROSE_LINES = 8  # With fewer, the usual width of a letter is unknown, and every line is measured.


_get_box = unchecked(pdfium.FPDFText_GetLooseCharBox)
_get_origin = unchecked(pdfium.FPDFText_GetCharOrigin)
_get_matrix = unchecked(pdfium.FPDFText_GetMatrix)
_get_size = unchecked(pdfium.FPDFText_GetFontSize)
_get_run = unchecked(pdfium.FPDFText_GetTextObject)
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
    #: Its indexes in the page's text, until lines are joined.
    span: range = range(0)


# A line, and the indexes at which it starts and ends in the page's text.
_Measured = tuple[Line, int, int]


def upright_text(page: Any) -> "PageText":
    text = PageText(page.get_textpage())
    rotation = page.get_rotation()
    if text.turn * 90 != rotation:  # PDFium finds lines only in text that is shown upright.
        page.set_rotation(text.turn * 90)
        text = PageText(page.get_textpage())
        page.set_rotation(rotation)
    return text


class PageText:
    def __init__(self, textpage: Any) -> None:
        self._owner = textpage  # The handle is closed when its owner is collected.
        self.handle = textpage.raw
        self._box = pdfium.FS_RECTF()
        self._matrix = pdfium.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._to_box, self._to_matrix, self._to_x, self._to_y = map(
            ctypes.byref, (self._box, self._matrix, self._x, self._y)
        )
        self._bold_fonts: dict[bytes, bool] = {}
        self._font = ctypes.create_string_buffer(128)
        self._font_room = ctypes.c_ulong(len(self._font))
        #: By index: the mark of a character, and a space or sign before it that only the page shows.
        self.marks: dict[int, MarkKind] = {}
        self.inserts: dict[int, str] = {}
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

    def size_at(self, index: int) -> float:
        return float(abs(_get_size(self.handle, index)) * self._style(index)[1])

    def font_at(self, index: int) -> int:
        """A number that tells the fonts of the page apart."""
        return address_of(pdfium.FPDFTextObj_GetFont(_get_run(self.handle, index)))

    def _characters(self) -> str:
        count = max(pdfium.FPDFText_CountChars(self.handle), 0)
        buffer = (ctypes.c_ushort * (count * 2 + 1))()
        written = pdfium.FPDFText_GetText(self.handle, 0, count, buffer) - 1
        text = bytes(buffer)[: max(written, 0) * 2].decode("utf-16-le", "surrogatepass")
        if len(text) != count or written != count:
            codes = (pdfium.FPDFText_GetUnicode(self.handle, index) for index in range(count))
            text = "".join(chr(min(code, sys.maxunicode)) for code in codes)
        text = _MAY_BE_TEX_SIGN.sub(self._sign_of_tex, text)
        return _SYMBOL_CODE.sub(self._sign_in_symbol_font, _FONT_CODE.sub(self._meaning_of_code, text))

    def _font_name(self, index: int) -> bytes:
        _get_font(self.handle, index, self._font, self._font_room, None)
        return self._font.value

    def _sign_of_tex(self, match: re.Match[str]) -> str:
        """TeX's font of signs keeps some at the codes of digits: "x 6= 0" is shown as "x ≠ 0"."""
        return _TEX_SIGNS[match[0]] if _TEX_SIGN_FONT.search(self._font_name(match.start())) else match[0]

    def _sign_in_symbol_font(self, match: re.Match[str]) -> str:
        """Word and LibreOffice store the minus and the μ of the Symbol font as private characters."""
        if ord(match[0]) in _READABLE:
            return match[0]
        family = _SYMBOL_FAMILY.search(self._font_name(match.start()).decode("latin-1"))
        return as_drawn(match[0], " ".join(filter(None, family.groups())) if family else None)

    def _meaning_of_code(self, match: re.Match[str]) -> str:
        """For a glyph without a Unicode value, PDFium gives its code in the font."""
        at = match.start()
        if pdfium.FPDFText_IsHyphen(self.handle, at):
            return "\ufffe"
        in_word = _TWO_SMALL_LETTERS.search(match.string[max(at - 2, 0) : at] + match.string[at + 1 : at + 3])
        return _TEX_LIGATURES.get(match[0], "\ufffd") if in_word else "\ufffd"

    def _place_accents(self) -> None:
        """TeX draws an accent as a sign of its own, over a letter drawn before or after it."""
        letters = list(self.text)
        for accent in _ACCENT.finditer(self.text):
            at = accent.start()
            centre, y = sum(self._extent(at)) / 2, self.baseline(at)
            for index in [at + 1, *range(at - 1, max(at - _ACCENT_REACH, -1), -1)]:
                is_letter = index < len(letters) and letters[index].isalpha()
                if is_letter and abs(self.baseline(index) - y) < _ACCENT_HEIGHT:
                    left, right = self._extent(index)
                    mark = _ACCENTS[accent[0]]
                    composed = unicodedata.normalize("NFC", letters[index].replace("ı", "i") + mark)
                    if left < centre < right and len(composed) == 1:
                        letters[index], letters[at] = composed, _REMOVED
                        break
        self.text = "".join(letters)

    def _words(self, start: int, end: int) -> str:
        if self.marks or self.inserts:
            return " ".join("".join(self._pieces(start, end)).split())
        text = " ".join(self.text[start:end].split())
        return text if text.isprintable() and not _LIGATURE.search(text) else _readable(text)

    def _pieces(self, start: int, end: int) -> Iterator[str]:
        """The characters, with the spaces and signs that only their places show, and carrying their marks."""
        for kind, indexes in groupby(range(start, end), self.marks.get):
            piece = "".join([self.inserts.get(index, "") + self.text[index] for index in indexes])
            text = piece.replace(piece.strip(), _readable(piece), 1)
            yield marked(text, kind) if kind else text

    def _style(self, index: int) -> tuple[int, float]:
        """A character's quarter turns, and the scale of its font."""
        matrix = self._matrix
        _get_matrix(self.handle, index, self._to_matrix)
        scale = math.hypot(matrix.c, matrix.d)
        if abs(matrix.a) >= abs(matrix.b):
            return (0 if matrix.a >= 0 else 2), scale
        return (1 if matrix.b > 0 else 3), scale

    def _extent(self, index: int) -> tuple[float, float]:
        """Where a character starts and ends along the line."""
        box = self._box
        _get_box(self.handle, index, self._to_box)
        if self.turn % 2:
            return (box.bottom, box.top) if self.turn == 1 else (-box.top, -box.bottom)
        return (-box.right, -box.left) if self.turn else (box.left, box.right)

    def baseline(self, index: int) -> float:
        _get_origin(self.handle, index, self._to_x, self._to_y)
        if not self.turn:
            return -self._y.value
        return (self._x.value, self._y.value, -self._x.value)[self.turn - 1]

    def _is_bold(self, index: int) -> bool:
        name = self._font_name(index)
        if name not in self._bold_fonts:
            self._bold_fonts[name] = bool(_BOLD_FONT.search(name))
        return self._bold_fonts[name]

    def _measure(self, start: int, end: int, *, may_split: bool = True) -> list[_Measured]:
        middle = (start + end) // 2
        while middle > start and self.text[middle].isspace():
            middle -= 1
        y, y_of_start, y_of_end = self.baseline(middle), self.baseline(start), self.baseline(end - 1)
        if y != y_of_start and (y_of_start == y_of_end or self._is_index(middle, start)):
            middle, y = start, y_of_start  # A raised or lowered sign must not stand for the line.
        turn, scale = self._style(middle)
        size = abs(_get_size(self.handle, middle)) * scale
        first = self._extent(start)
        last = self._extent(end - 1) if end - start > 1 else first
        if size < SMALLEST_FONT:  # Type 3 fonts carry their scale in their glyphs.
            size = max(abs(self._box.top - self._box.bottom), 2 * (first[1] - first[0]), SMALLEST_FONT)
        if may_split and turn == self.turn and abs(y_of_start - y_of_end) > size * _NEW_BASELINE:
            return self._split_by_baseline(start, end, size)
        bold = self._is_bold(end - 1) and self._is_bold(start) and self._is_bold(middle)
        left, right = min(first[0], last[0]), max(first[1], last[1])
        if turn == self.turn and _DIGIT.search(self.text, start, end):
            self._keep_raised(start, end, y, size)
        line = Line(self._words(start, end), left, right, y, size, bold, sideways=turn != self.turn)
        line.span = range(start, end)
        return [(line, start, end)]

    def _is_index(self, at: int, other: int) -> bool:
        """Whether a character has the size of a raised or lowered sign beside `other`."""
        size = self.size_at(other)
        return size / 2 <= self.size_at(at) < size * _RAISED_SIZE

    def _keep_raised(self, start: int, end: int, y: float, size: float) -> None:
        """Keep an exponent, an index or a footnote mark apart from the number or word beside it."""
        level = y - size * _RAISED_BY

        def is_raised(index: int) -> bool:
            if not start <= index < end or self.text[index].isspace() or self.baseline(index) >= level:
                return False
            return self.size_at(index) < size * _RAISED_SIZE

        places = [match.end() - 1 for match in _MAY_BE_RAISED.finditer(self.text, start, end)]
        if _TWO_DIGITS.match(self.text, start, end):  # A footnote may open with its mark and then a number.
            places.insert(0, start)
        last = start
        for at in places:
            height = self.baseline(at)
            if height > y + size * _LOWERED_BY and self.size_at(at) < size * _RAISED_SIZE:
                self._keep_lowered(start, at, height)
            if at < last or height >= level or not is_raised(at):
                continue
            first, last = at, at + 1
            while is_raised(first - 1):
                first -= 1
            while is_raised(last):
                last += 1
            # PDFium's indexes must still hold, so a sign that opens the mark is kept beside the text.
            shown = raised(self.text[first:last])
            opening = len(shown) - (last - first)
            if opening:
                self.inserts[first] = shown[:opening]
            self.text = self.text[:first] + shown[opening:] + self.text[last:]

    def _keep_lowered(self, start: int, at: int, height: float) -> None:
        """Lower the digits that end at `at`, if they would otherwise lengthen a number."""
        first = at
        while first > start and self.baseline(first - 1) == height:
            first -= 1
        if first > start and self.text[first - 1].isdecimal():
            self.text = (
                self.text[:first] + self.text[first : at + 1].translate(LOWERED_DIGITS) + self.text[at + 1 :]
            )

    def _split_by_baseline(self, start: int, end: int, size: float) -> list[_Measured]:
        """PDFium runs short lines together."""
        spans: list[list[int]] = []
        level = math.inf
        for word in _WORD.finditer(self.text, start, end):
            y = self.baseline(word.start())
            if abs(y - level) <= size * _NEW_BASELINE:
                spans[-1][1] = word.end()
            else:
                spans.append([*word.span()])
                level = y
        return [piece for first, last in spans for piece in self._measure(first, last, may_split=False)]

    def _cells(self, line: Line, start: int, end: int) -> list[Line]:
        """The parts of a line between its wide gaps; none if it has no such gap."""
        spans = [word.span() for word in _WORD.finditer(self.text, start, end)]
        words = [(first, last, self._extent(first)[0]) for first, last in spans]
        cells, cell_start, cell_left = [], start, line.left
        for (first, last, left), (after, _, after_left) in pairwise([*words, (end, end, line.right)]):
            # The end of a word is measured only if there is room for a gap.
            room = (after_left - left) / line.size - _NARROW_LETTER * (last - first)
            if room < _WIDE_GAP and not (room > _GAP_BETWEEN_NUMBERS and self.text[first].isdecimal()):
                continue
            right = self._extent(last - 1)[1]
            gaps = [(last, right, after, after_left)]
            letter = _USUAL_LETTER if self.text[first].isdecimal() else _USUAL_CAPITAL
            if (right - left) / line.size > letter * (last - first) + _GAP_BETWEEN_NUMBERS:
                gaps[:0] = self._gaps_in_word(first, last, line.size)
            for cell_end, cell_right, next_start, next_left in gaps:
                if next_left - cell_right >= line.size * _WIDE_GAP:
                    cells.append((cell_start, cell_end, cell_left, cell_right))
                    cell_start, cell_left = next_start, next_left
        if not cells:
            return []
        cells.append((cell_start, end, cell_left, line.right))
        lines = (Line(self._words(a, b), x, right, line.y, line.size, line.bold) for a, b, x, right in cells)
        return [cell for cell in lines if cell.text]

    def _gaps_in_word(self, first: int, last: int, size: float) -> list[tuple[int, float, int, float]]:
        """Some programs reach the next cell by widening the space between two letters of one string."""
        gaps = []
        for index, ((_, right), (left, _)) in enumerate(
            pairwise(map(self._extent, range(first, last))), first + 1
        ):
            is_number = _TWO_DIGITS.match(self.text, index - 1)
            if left - right >= size * (_GAP_BETWEEN_NUMBERS if is_number else _WIDE_GAP):
                gaps.append((index, right, index, left))
        is_spaced_out = len(gaps) == last - first - 1 and all(
            left - right < size * _WIDE_GAP for _, right, _, left in gaps
        )
        if is_spaced_out and len(gaps) > 1:  # As a year or an account number is in the boxes of a form.
            return []
        self.inserts.update((index, " ") for index, *_ in gaps)
        return gaps

    def _sample_has_gaps(self, measured: list[_Measured]) -> bool:
        """Whether the longest lines seem to run across a gutter."""
        widest = max(line.right - line.left for line, _, _ in measured)
        wide = [entry for entry in measured if entry[0].right - entry[0].left > widest * _LONG_LINE_SHARE]
        return any(len(self._cells(*entry)) > 1 for entry in wide[len(wide) // 3 :: len(wide) // 3 + 1])

    def _divide(self, line: Line, start: int, end: int) -> None:
        if line.sideways or end - start == 1:
            return
        if len(cells := self._cells(line, start, end)) > 1:
            line.cells = cells
        if self.inserts:
            line.text = self._words(start, end)

    def _put_in_reading_order(self, line: Line, start: int, end: int) -> None:
        """Rebuild a line with right-to-left text from its glyphs' places.

        PDFium reverses the letters of a ligature, and misplaces the spaces and numbers between scripts.
        """
        indexes = [
            index for index in range(start, end) if not pdfium.FPDFText_IsGenerated(self.handle, index)
        ]
        glyphs: list[tuple[float, float, str]] = []
        marks = []
        for (left, right), group in groupby(indexes, self._extent):
            together = list(group)
            letters, kind = "".join(self.text[index] for index in together), self.marks.get(together[0])
            if RIGHT_TO_LEFT.match(letters) and not _ARABIC_LIGATURE.fullmatch(letters):
                letters = letters[::-1]
            if letters.strip() and all(map(unicodedata.combining, letters.strip())):
                marks.append(((left + right) / 2, letters.strip()))
            elif letters := _readable(letters):  # Spaces come from the gaps: some only carry a vowel mark.
                glyphs.append((left, right, marked(letters, kind) if kind else letters))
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
        line.text = " ".join(reading_order(visual, rtl_page).split())


def _is_stretched(line: Line, letter_width: float) -> bool:
    """Whether a line is wider than its letters explain, and so may hold a wide gap."""
    return (line.right - line.left) / line.size > len(line.text) * letter_width * _STRETCH + _STRETCH_SLACK


def _readable(text: str) -> str:
    # Characters beyond the first plane arrive as two halves.
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return " ".join(_UNMAPPED.sub("\ufffd", text.translate(_READABLE)).replace(_REMOVED, "").split())
