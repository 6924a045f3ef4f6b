"""What every reader writes to: numbered paragraphs, gaps, pictures and attached files."""

import hashlib
import itertools
import re
import struct
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import unquote

from loccit._sources import limits
from loccit._sources.addresses import CELL_SEPARATOR, join_cells
from loccit._sources.document import Document, Unit, Unread, UnreadableError
from loccit._sources.marks import MarkKind, carrying, labelled, marked, split_marks, unmarked
from loccit._sources.reading.ocr import (
    INSTALL_REMEDY,
    LANGUAGES_VARIABLE,
    SURE,
    OcrError,
    Paragraph,
    Tesseract,
    can_transcribe,
    confidence,
    transcribe,
)
from loccit._sources.reading.watchdog import made_progress
from loccit._sources.text import decode_text, is_binary

#: A picture under this many square inches is taken for a logo or an icon.
LOGO_AREA = 4.0

_PIXELS_PER_INCH = 150
# The surrogates that are missing here carry marks.
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\ufeff\ud800-\udaff\udb20-\udfff]")
_RAISED = str.maketrans("0123456789+-−–‑", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁻")
LOWERED_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_LOWER, _END_LOWER = "\x03", "\x04"
_NUMBER_WITH_INDEX = re.compile(rf"(\d)((?:{_LOWER}\d+{_END_LOWER})+)")
_WORD = re.compile(r"\w{3,}")
_RAISED_MARK = re.compile(r"[\d\s,+−–‑-]+|[−–‑-]?\d\S{0,7}\s*")
# The endings of ordinals and titles are part of their word.
_RAISED_LETTERS = re.compile(r"(?!(?:st|nd|rd|th|er|re|me)\s*$)(?:[a-z]{1,2}|[A-Z])(?:, ?[a-z])*\)?\s*")
# Word's hyphen that never breaks, and a soft hyphen typed for a minus sign.
_HIDDEN_MINUS = re.compile(r"\x1e|(?<!\w)\xad(?=\d)")
_WORDS_OF_REAL_TEXT = 15
_MEDIA_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0", b"MM\0*", b"RIFF")
_JPEG_FRAME_MARKERS = (0xC0, 0xC1, 0xC2)


@dataclass
class Job:
    """What a file shares with the files inside it."""

    read: Callable[[bytes, str, "Flow"], None]
    tesseract: Tesseract | None
    #: Reads an SVG picture. Handed in, like `read`, because the readers import this module.
    read_markup: Callable[[str, "Flow"], object]
    unpacked_bytes: int = 0
    #: False once something failed that may work next time, so that the result is not cached.
    repeatable: bool = True
    transcripts: dict[bytes, list[Paragraph]] = field(default_factory=dict)

    def unpack(self, size: int) -> None:
        self.unpacked_bytes += size
        if self.unpacked_bytes > limits.UNPACKED_BYTES:
            raise limits.too_large("its unpacked size", limits.UNPACKED_BYTES // limits.MEGABYTE, "MB")


class Flow:
    """Builds one `Document`."""

    def __init__(self, job: Job, depth: int = 0) -> None:
        self.job = job
        self.depth = depth
        self.document = Document("document", [], "")
        self.section: str | None = None
        self.sheet_labels: set[str] = set()
        self._prefix = ""
        self._page: int | None = None
        self._count = self._characters = 0
        self._left_out: Counter[str] = Counter()
        self._took_ocr = False
        self._marking: list[MarkKind] = []

    def child(self) -> "Flow":
        """An empty flow whose text the caller will place."""
        return Flow(self.job, self.depth)

    @contextmanager
    def marking(self, kind: MarkKind | None) -> Iterator[None]:
        """Mark every paragraph that is added meanwhile, such as those of a hidden slide."""
        before = self._marking
        self._marking = [*before, kind] if kind else before
        try:
            yield
        finally:
            self._marking = before

    def start_part(self, name: str, page: int | None = None) -> None:
        """Number the next paragraphs from 1 within `name`, such as `slide 3`."""
        self._prefix, self._page, self._count = f"{name} ", page, 0

    def add(self, text: str, *, heading: bool = False, ocr: bool = False, running: bool = False) -> None:
        """Add a paragraph, unless it is blank. The marks that `text` carries become its spans."""
        text = visible(text).rstrip()
        if unmarked(text).strip(" |\xa0"):
            ocr |= self.took_ocr()
            self._count += 1
            section = None if running else self.section
            self.add_unit(
                Unit(f"{self._prefix}¶{self._count}", text, self._page, section, heading, ocr, running)
            )

    def add_row(self, cells: list[str]) -> None:
        self.add(row_text(cells))

    def extend(self, child: "Flow", source: str = "") -> None:
        """Add the paragraphs of `child`. Its gaps move with them; `source` names their file."""
        moved, sheet = {}, ""
        for unit in child.document.units:
            self.section = None if source else unit.section
            # A row's address is replaced here, and nothing else says which sheet it is on.
            if child.document.kind == "sheet" and sheet != unit.loc.rpartition("!")[0]:
                sheet = unit.loc.rpartition("!")[0]
                self.add(f"[Sheet: {unquote(sheet)}]", heading=True)
            self.add(carrying(unit.text, unit.marks), heading=unit.heading, ocr=unit.ocr)
            moved[unit.loc] = f"{self._prefix}¶{self._count}"
        for gap in child.document.unread:
            reason = f"{source} {gap.loc}: {gap.reason}" if source else gap.reason
            self.gap(reason, moved.get(gap.loc))
        for remark in child.document.remarks:
            self.remark(f"{source}: {remark}" if source else remark)
        self._left_out += child._left_out

    def add_unit(self, unit: Unit) -> None:
        """Add a unit whose address the reader chose. The marks that its text carries become its spans."""
        for kind in self._marking:
            unit = unit._replace(text=marked(unit.text, kind))
        if not unit.text.isascii():
            text, marks = split_marks(carrying(unit.text, unit.marks))
            unit = unit._replace(text=text, marks=marks)
        self._characters += len(unit.text)
        if self._characters > limits.CHARACTERS:
            raise limits.too_large("its text", limits.CHARACTERS, "characters")
        if len(self.document.units) >= limits.UNITS:
            raise limits.too_large("its length", limits.UNITS, "lines, paragraphs or rows")
        self.document.units.append(unit)

    def gap(self, reason: str, loc: str | None = None) -> None:
        """Name text that was not read: at `loc`, or else on this page or at the latest paragraph."""
        here = self._prefix.strip() if self._page or (self._prefix and not self._count) else None
        self.document.unread.append(
            Unread(loc or here or f"{self._prefix}¶{max(self._count, 1)}", unmarked(reason), self._page)
        )

    def remark(self, text: str) -> None:
        if text not in self.document.remarks:
            self.document.remarks.append(text)

    def decode(self, data: bytes, declared: str | None = None) -> str:
        """The text of `data`. An unsure guess at its encoding becomes a remark."""
        decoded = decode_text(data, declared)
        if decoded.unsure:
            self.remark(decoded.remark)
        return decoded.text

    def leave_out(self, what: str) -> None:
        """Count something that holds no text to read. `what` is a plural."""
        self._left_out[what] += 1

    def finish(self) -> Document:
        self.document.remarks += [f"Not read: {what} ({count})." for what, count in self._left_out.items()]
        self._left_out.clear()
        return self.document

    def take_gaps(self, child: "Flow", loc: str | None = None) -> None:
        """Make what `child` could not read, left out or assumed part of this flow."""
        for gap in child.document.unread:
            self.gap(gap.reason, loc)
        for remark in child.document.remarks:
            self.remark(remark)
        self._left_out += child._left_out

    def take_text(self, child: "Flow", loc: str | None = None) -> str:
        """The text of `child` on one line, for the next paragraph, which inherits its OCR mark and gaps."""
        self.take_gaps(child, loc)
        self._took_ocr |= any(unit.ocr for unit in child.document.units)
        *others, last = [carrying(unit.text, unit.marks) for unit in child.document.units] or [""]
        # Otherwise the last cell of an inner table's row would run into the first of the next.
        return " ".join([*(f"{text};" if CELL_SEPARATOR in text else text for text in others), last])

    def took_ocr(self) -> bool:
        """Whether text taken since the last paragraph came from OCR. Asking clears the mark."""
        took, self._took_ocr = self._took_ocr, False
        return took

    def picture(self, data: bytes, description: str = "", area: float | None = None) -> None:
        """Read an image file shown at `area` square inches, or name it if it may hold text."""
        description = " ".join(description.split())
        label = f"[Picture: {description}]" if description else "[Picture]"
        if area is None and (pixels := pixel_count(data)) is not None:
            area = pixels / _PIXELS_PER_INCH**2
        if area is not None and area < LOGO_AREA:
            self.add(label if description else "")
            self.leave_out("pictures the size of a logo")
            return
        self.add(label)
        if data.lstrip()[:1] == b"<" and b"<svg" in data[:2048]:
            self.job.read_markup(self.decode(data), self)
        elif not can_transcribe(data):
            self.gap(
                "a drawing that OCR cannot open may hold text. Export the document as PDF and read that."
            )
        else:
            self.transcribe(data, "a picture may hold text", expect_text=False)

    def transcribe(self, picture: bytes, problem: str, *, expect_text: bool) -> int:
        """Add a picture's text as OCR, or a gap that opens with `problem`. Gives the number of lines."""
        if not self.job.tesseract:
            self.gap(f"{problem}. {INSTALL_REMEDY}, then run again.")
            return 0
        key = hashlib.sha256(picture).digest()
        try:
            if key not in self.job.transcripts:
                self.job.transcripts[key] = transcribe(self.job.tesseract, picture)
        except OcrError as error:
            self.job.repeatable = False
            self.gap(f"{problem}, and OCR failed ({error}). Check Tesseract, or supply the text.")
            return 0
        paragraphs = self.job.transcripts[key]
        sure = confidence(paragraphs) >= SURE
        words = sum(len(_WORD.findall(line)) for paragraph in paragraphs for line in paragraph.lines)
        if not sure and (expect_text or words >= _WORDS_OF_REAL_TEXT):
            self.gap(
                f"{problem}, and OCR {'is unsure of its words' if paragraphs else 'found no words'}. "
                f"Scan it more sharply, name its language in {LANGUAGES_VARIABLE}, "
                "or supply the text."
            )
        elif not sure:
            # Leaves, faces and chart lines come out as a few doubtful letters.
            paragraphs = [paragraph for paragraph in paragraphs if paragraph.confidence >= SURE]
            self.leave_out("pictures in which OCR found little or no text")
        for paragraph in paragraphs:
            self.add(join_lines(paragraph.lines), ocr=True)
        return sum(len(paragraph.lines) for paragraph in paragraphs)

    def attachment(self, name: str, data: bytes, label: str = "Attachment") -> None:
        """Read a file inside this one, or name it."""
        made_progress()
        name = " ".join(name.split())
        self.section = None
        self.add(f"[{label}: {name}]", heading=True)
        if self.depth >= limits.ATTACHMENT_DEPTH:
            self.gap(
                f"{name} is nested over the limit of {limits.ATTACHMENT_DEPTH} files. Save it separately."
            )
        elif data.startswith(_MEDIA_STARTS):
            if can_transcribe(data):
                self.picture(data)
            else:
                self.leave_out("sound and video files")
        elif is_binary(name, data[:8192]) and not name.lower().endswith(".zip"):
            self.gap(
                f"{name} is a binary file or an archive. If it holds documents, save them beside this file."
            )
        else:
            self._read_inner(name, data)

    def _read_inner(self, name: str, data: bytes) -> None:
        inner = Flow(self.job, self.depth + 1)
        try:
            self.job.read(data, name, inner)
        except UnreadableError as error:
            self.gap(f"{name}: {error.reason}")
        else:
            self.extend(inner, name)


def visible(text: str) -> str:
    """`text` without control characters and soft hyphens."""
    if _LOWER in text:
        text = _NUMBER_WITH_INDEX.sub(lambda match: match[1] + match[2].translate(LOWERED_DIGITS), text)
    return _INVISIBLE.sub("", _HIDDEN_MINUS.sub("-", text)) if _INVISIBLE.search(text) else text


def row_text(cells: list[str]) -> str:
    while cells and not cells[-1].strip():
        cells = cells[:-1]
    return join_cells(cells)


def struck_out(text: str) -> str:
    """`text` in its label, with the spaces at its edges outside."""
    return labelled(text, "struck")


def hidden(text: str) -> str:
    return labelled(" ".join(text.split()), "hidden")


def shared_cell(text: str) -> str:
    """A merged cell, as each of its later rows shows it."""
    return labelled(text, "repeated")


def join_lines(lines: list[str]) -> str:
    """A paragraph from printed lines. A line break stays after a hyphen, which may be the word's own."""
    pieces = []
    for line, following in itertools.pairwise(lines):
        if line[-1] in "-‐" and line[-2:-1].isalpha():
            pieces.append(f"{line}\n")
        else:
            unspaced = "\u2e80" <= line[-1] < "\uac00" and "\u2e80" <= following[0] < "\uac00"
            pieces.append(line if unspaced else f"{line} ")
    return "".join([*pieces, lines[-1]])


def lowered(text: str) -> str:
    """Subscript text. `visible` keeps its digits low after a number, so that 101 in base 2 is not 1012."""
    return f"{_LOWER}{text}{_END_LOWER}" if text.isdecimal() else text


def raised(text: str) -> str:
    """Superscript text. Its digits stay raised, so that ten squared is not read as 102.

    A letter stands behind a caret, so that 5 with the footnote m is not five million.
    """
    if _RAISED_LETTERS.fullmatch(text):
        return f"^{text}"
    is_mark = _RAISED_MARK.fullmatch(text)  # Such as 2, 2a, 2) or 1/2.
    return text.translate(_RAISED) if is_mark else text


def pixel_count(image: bytes) -> int | None:
    """The area of a PNG, GIF or JPEG file, from its header."""
    try:
        if image.startswith(b"\x89PNG"):
            width, height = struct.unpack_from(">II", image, 16)
        elif image.startswith(b"GIF8"):
            width, height = struct.unpack_from("<HH", image, 6)
        elif image.startswith(b"\xff\xd8"):
            at = 2
            while image[at + 1] not in _JPEG_FRAME_MARKERS:
                at += 2 + struct.unpack_from(">H", image, at + 2)[0]
            height, width = struct.unpack_from(">HH", image, at + 5)
        else:
            return None
    except (struct.error, IndexError):
        return None
    return int(width * height)
