"""PDF, through PDFium."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from loccit._sources import limits
from loccit._sources.document import Unread, UnreadableError
from loccit._sources.formats.clauses import Clauses, closing_formula
from loccit._sources.formats.flow import Flow
from loccit._sources.formats.pdf.extras import (
    SPARSE_LETTERS,
    PageExtras,
    read_annotations,
    read_pictures,
    read_whole_file,
    transcribe,
)
from loccit._sources.formats.pdf.layout import Block, paragraphs, take_margin_numbers
from loccit._sources.formats.pdf.lines import Line
from loccit._sources.formats.pdf.margins import Margins, PageCount, page_counts, split_margins
from loccit._sources.formats.pdf.page import text_layer_of, with_marks_labelled
from loccit._sources.marks import carrying
from loccit._sources.reading.watchdog import made_progress

LIBRARY = f", pdfium {pypdfium2.PDFIUM_INFO.build}"

_BROKEN_WORD = re.compile(r"-\n(\w+)")
_NO_LETTER = re.compile("[\ufffd\ue000-\uf8ff]")
_NO_LETTER_IN_NUMBER = re.compile(rf"(?:(?<![^\s(])|\d[.,]?){_NO_LETTER.pattern}+[.,]?\d")
_WORD_OF_A_HEADING = re.compile(r"[^\W\d]{3}|[\u2e80-\ud7a3]{2}")
_NOT_A_LETTER = re.compile(r"\W")
# A page with more glyphs that no font names, by both measures, is read as a picture.
_MOST_UNMAPPED_SHARE = 0.2
_FEW_UNMAPPED = 5
_ROW_HEIGHT = 4  # In points: baselines within this count as one printed row.
_FULL_LINE_LETTERS = 25
_MOST_HEADING_LINES = 2
_MOST_HEADING_LETTERS = 120
_HEADING_SIZE = 1.15  # Times the size of the body's text.
_LONGEST_WORD = 40


@dataclass
class _File:
    pdf: Any
    has_layers: bool
    #: A glance at each illustration that has been transcribed.
    illustrations: set[bytes] = field(default_factory=set)


def open_pdf(data: bytes) -> Any:
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        # PDFium keeps its last error code, so it may be that of an earlier file.
        cause = error.err_code if b"/Encrypt" in data else None
    if cause == pdfium.FPDF_ERR_PASSWORD:
        raise UnreadableError("the PDF needs a password. Open it and save a copy without one.")
    if cause == pdfium.FPDF_ERR_SECURITY:
        raise UnreadableError("the PDF is locked by a certificate or DRM. Ask for an unprotected copy.")
    raise UnreadableError("the PDF is damaged or cut short. Download or export it again.")


def count_pages(data: bytes) -> int:
    with closing(open_pdf(data)) as pdf:
        return len(pdf)


def read(data: bytes, flow: Flow) -> None:
    with closing(open_pdf(data)) as pdf:
        if len(pdf) > limits.PAGES:
            raise limits.too_large(f"its length, {len(pdf):,} pages,", limits.PAGES, "pages")
        flow.document.kind, flow.document.pages_total = "pdf", len(pdf)
        pdf.init_forms()
        file = _File(pdf, has_layers=b"/OCProperties" in data)
        pages = [_read_page(file, index, PageExtras(flow.job, flow.depth)) for index in range(len(pdf))]
        margins = split_margins([lines for lines, _ in pages])
        _write_pages(flow, margins, [extras for _, extras in pages])
        read_whole_file(pdf, flow)
    _check_ending(flow, margins)


def _read_page(file: _File, index: int, extras: PageExtras) -> tuple[list[Line], PageExtras]:
    """The lines of a page's text layer, and a flow with its pictures, fields and annotations."""
    made_progress()
    try:
        with closing(file.pdf[index]) as page:
            layer = text_layer_of(page, has_layers=file.has_layers)
            extras.is_ocr_layer = layer.is_ocr_layer
            letters = " ".join([line.text for line in layer.lines])
            is_legible = _check_fonts(letters, layer.garbled, extras)
            if not is_legible:
                transcribe(page, extras, "the page's fonts do not say which letters they show")
            read_annotations(file.pdf, page, extras)
            may_have_pictures = layer.has_pictures or len(letters) < SPARSE_LETTERS
            if may_have_pictures and is_legible and not layer.is_ocr_layer:
                read_pictures(page, extras, len(letters), file.illustrations)
            return layer.lines if is_legible else [], extras
    except pypdfium2.PdfiumError:
        extras.gap("the page is damaged. Download or export the PDF again.")
        return [], extras


def _check_fonts(letters: str, garbled: int, extras: PageExtras) -> bool:
    """Whether enough of a page's letters are known to use its text layer. If so, name those that are not."""
    unmapped = 0 if letters.isascii() else len(_NO_LETTER.findall(letters))
    if max(unmapped, garbled) > max(len(letters) * _MOST_UNMAPPED_SHARE, _FEW_UNMAPPED):
        return False
    remedy = "Check it against the page, or export the PDF again."
    if garbled:
        extras.gap(f"a font names the wrong letters, so the text marked undecodable is not read. {remedy}")
    elif unmapped and _NO_LETTER_IN_NUMBER.search(letters):
        extras.gap(f"a number has a sign or digit that its font does not name, shown as �. {remedy}")
    elif unmapped:
        extras.leave_out("symbols that a font does not name, shown as �; pages with any")
    return True


def _write_pages(flow: Flow, pages: list[Margins], extras: list[PageExtras]) -> None:
    sizes: Counter[int] = Counter()
    for margins in pages:
        for line in margins.body:
            sizes[round(line.size)] += len(line.text)
    body_size = sizes.most_common(1)[0][0] if sizes else 0
    mender = _WordMender(pages)
    clauses = Clauses()
    for number, (margins, extra) in enumerate(zip(pages, extras, strict=True), 1):
        made_progress()
        flow.start_part(f"p{number}", number)
        is_ocr = extra.is_ocr_layer
        body, margin_numbers = take_margin_numbers(margins.body)
        for text in [*_texts(margins.header), margin_numbers]:
            flow.add(text, running=True, ocr=is_ocr)
        for block in paragraphs(body):
            text = mender.mend(with_marks_labelled(block.text))
            heading = _is_heading(block, text, body_size)
            flow.section = clauses.section_of(text, heading)
            flow.add(text, heading=heading, ocr=is_ocr)
        for text in _texts(margins.footer):
            flow.add(text, running=True, ocr=is_ocr)
        for unit in extra.document.units:
            is_scan = unit.ocr and not body
            flow.section = clauses.section_of(unit.text, False) if is_scan else None
            flow.add(carrying(unit.text, unit.marks), ocr=unit.ocr)
        flow.take_gaps(extra)
        rows = {_row_of(line) for line in margins.header + margins.footer}
        flow.document.page_lines.append(len(rows) + _printed_lines(body) + extra.lines_transcribed)


def _row_of(line: Line) -> int:
    return round(line.y / _ROW_HEIGHT)


def _printed_lines(lines: list[Line]) -> int:
    """The cells of a row count once; the lines of two columns count apart."""
    long = sum(len(line.text) > _FULL_LINE_LETTERS for line in lines)
    return max(long, len({_row_of(line) for line in lines}))


def _texts(lines: list[Line]) -> Iterator[str]:
    ordered = sorted(lines, key=lambda line: (_row_of(line), line.left))
    return (with_marks_labelled(line.text) for line in ordered)


def _is_heading(block: Block, text: str, body_size: int) -> bool:
    if len(block.lines) > _MOST_HEADING_LINES or len(text) > _MOST_HEADING_LETTERS:
        return False
    if text[-1] in ",;" or text.count("\t") > 1:
        return False
    first = block.lines[0]
    is_large = first.size > body_size * _HEADING_SIZE and text[-1] != "."
    stands_out = first.bold or is_large or (text.isupper() and len(block.lines) == 1)
    return stands_out and bool(_WORD_OF_A_HEADING.search(text))


class _WordMender:
    """Joins a word broken at a line's end when the document spells it, whole, only one way."""

    def __init__(self, pages: list[Margins]) -> None:
        self._pages = pages
        self._words: set[str] = set()

    def mend(self, text: str) -> str:
        if "-\n" not in text:
            return text
        if not self._words:
            whole = " ".join([line.text for margins in self._pages for line in margins.body])
            self._words = {word.strip(".,;:()\"'“”") for word in set(whole.lower().split())}
        return _BROKEN_WORD.sub(lambda match: self._joined(text, match), text)

    def _joined(self, text: str, match: re.Match[str]) -> str:
        head = _NOT_A_LETTER.split(text[max(match.start() - _LONGEST_WORD, 0) : match.start()])[-1]
        closed, hyphenated = (f"{head}{link}{match[1]}".lower() in self._words for link in ("", "-"))
        if closed == hyphenated:
            return match[0]
        return match[1] if closed else f"-{match[1]}"


def _check_ending(flow: Flow, pages: list[Margins]) -> None:
    """Name pages that the footers promise and the file lacks, or record the sign that it is complete."""
    document = flow.document
    for index, margins in enumerate(pages):
        if not margins.body:  # A scan's footer is among its last transcribed paragraphs.
            texts = [unit.text for unit in document.units if unit.page == index + 1 and unit.ocr]
            margins.body.extend(Line(text, left=0, right=0, y=y, size=1) for y, text in enumerate(texts))
    counts = page_counts(pages)
    last = max(counts, default=None)
    longest = max(counts, key=lambda count: count.total, default=None)
    if longest and longest.total > len(pages):
        document.unread.append(_missing_pages(longest, counts, len(pages)))
    elif last and last.total - last.number > len(pages) - last.page:
        # The file is long enough, but its last part, which counts its own pages, is cut short.
        document.unread.append(_missing_pages(last, counts, len(pages)))
    elif last and last.number == last.total:
        document.end_marker = f"{last.text} (p{last.page})"
    else:
        document.end_marker = closing_formula(document.units)


def _missing_pages(promise: PageCount, counts: list[PageCount], length: int) -> Unread:
    """The gap after the last of a file's `length` pages, which `promise` says should go on."""
    series = [count for count in counts if count.total == promise.total]
    unnumbered_at_end = length - max(count.page for count in series)
    reached = max(count.number for count in series) + unnumbered_at_end
    missing = promise.total - min(reached, length)
    loc = f"p{length + 1}" if missing == 1 else f"p{length + 1}-p{length + missing}"
    return Unread(
        loc,
        f'page {promise.page} says "{promise.text}", but the file lacks {missing} of those pages. '
        "Get the complete document.",
    )
