"""What a PDF holds beside its text layer: pictures, form fields, annotations and attached files."""

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from loccit._sources.formats.flow import Flow
from loccit._sources.formats.pdf.drawing import unchecked
from loccit._sources.formats.pdf.unseen import FAINTEST_INK, WHOLE_PAGE
from loccit._sources.marks import marked
from loccit._sources.reading.ocr import ILLUSTRATIONS_VARIABLE

#: A page with fewer letters may be a scan with no more than a stamp or a header as text.
SPARSE_LETTERS = 200

_PICTURE_BESIDE_TEXT = "a picture on the page may hold text"
_DOTS_PER_INCH = 300
_DOTS_PER_INCH_AT_A_GLANCE = 36
_POINTS_PER_INCH = 72
_MOST_PIXELS = 25_000_000
# A share of the page, which letterheads and logos stay under.
_FIGURE = 0.10
_PATHS_OF_OUTLINED_TEXT = 1500
_PATHS_OF_RULES_AND_FRAMES = 40
_PAGE_OBJECTS = pdfium.FPDFPage_CountObjects, unchecked(pdfium.FPDFPage_GetObject)
_GROUP_OBJECTS = pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject
_get_kind = unchecked(pdfium.FPDFPageObj_GetType)
_SILENT_ANNOTATIONS = (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP)
_ANNOTATION_NAMES = {
    pdfium.FPDF_ANNOT_FREETEXT: "Text box",
    pdfium.FPDF_ANNOT_STRIKEOUT: "Struck out",
    pdfium.FPDF_ANNOT_STAMP: "Stamp",
    pdfium.FPDF_ANNOT_REDACT: "Marked for redaction",
}


class PageExtras(Flow):
    """The text of one page that is not in its text layer."""

    #: Whether the text layer is itself another program's OCR of a scan.
    is_ocr_layer = False
    lines_transcribed = 0


def read_pictures(page: Any, flow: PageExtras, letters: int, illustrations: set[bytes]) -> None:
    """Transcribe or name whatever on the page may be text without being in the text layer.

    `illustrations` gathers a glance at each one of this file that has been transcribed.
    """
    width, height = page.get_size()
    pictures = _objects(page.raw, pdfium.FPDF_PAGEOBJ_IMAGE)
    shares = [_scale_of(item) * scale / max(width * height, 1) for item, scale in pictures]
    paths = _objects(page.raw, pdfium.FPDF_PAGEOBJ_PATH) if letters < SPARSE_LETTERS else ()
    segments = sum(pdfium.FPDFPath_CountSegments(item) for item, _ in paths)
    covered = sum(shares)
    if not letters:
        if (
            shares
            or segments > _PATHS_OF_RULES_AND_FRAMES
            or (not flow.document.units and not _is_blank(_glance(page)))
        ):
            transcribe(page, flow, "the page is a picture without a text layer")
        elif not flow.document.units:
            flow.leave_out("blank pages")
    elif covered >= _FIGURE or segments > _PATHS_OF_OUTLINED_TEXT:
        _hide_text(page)
        glance = _glance(page)
        if _is_blank(glance):
            return
        if covered >= WHOLE_PAGE and letters < SPARSE_LETTERS:
            transcribe(page, flow, _PICTURE_BESIDE_TEXT)
        else:
            _read_illustration(page, flow, glance, illustrations)
    elif shares:
        flow.leave_out("pictures the size of a logo")


def _read_illustration(page: Any, flow: PageExtras, glance: bytes, transcribed: set[bytes]) -> None:
    """OCR takes seconds a page, so a book's illustrations are rationed. A repeated letterhead counts once."""
    tesseract = flow.job.tesseract
    if tesseract and glance not in transcribed and len(transcribed) >= tesseract.illustrations:
        flow.gap(
            f"{_PICTURE_BESIDE_TEXT}, and only a file's first {tesseract.illustrations} illustrated pages "
            f"are transcribed. Set {ILLUSTRATIONS_VARIABLE} to a higher number, then run again."
        )
        return
    if tesseract:
        transcribed.add(glance)
    transcribe(page, flow, _PICTURE_BESIDE_TEXT, expect_text=False)


def transcribe(page: Any, flow: PageExtras, problem: str, *, expect_text: bool = True) -> None:
    picture = _render(page, _DOTS_PER_INCH) if flow.job.tesseract else b""
    flow.lines_transcribed += flow.transcribe(picture, problem, expect_text=expect_text)


def _objects(
    holder: Any, wanted: int, scale: float = 1.0, *, is_page: bool = True
) -> Iterator[tuple[Any, float]]:
    """Each drawn object of one kind, with the factor by which the groups around it scale its area."""
    count, get = _PAGE_OBJECTS if is_page else _GROUP_OBJECTS
    for index in range(count(holder)):
        item = get(holder, index)
        kind = _get_kind(item)
        if kind == wanted:
            yield item, scale
        elif kind == pdfium.FPDF_PAGEOBJ_FORM:
            yield from _objects(item, wanted, scale * _scale_of(item), is_page=False)


def _scale_of(item: Any) -> float:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(item, matrix)
    return float(abs(matrix.a * matrix.d - matrix.b * matrix.c))


def _hide_text(page: Any) -> None:
    """Leave only what the text layer lacks to be drawn. This changes the page in memory alone."""
    for item, _ in _objects(page.raw, pdfium.FPDF_PAGEOBJ_TEXT):
        pdfium.FPDFTextObj_SetTextRenderMode(item, pdfium.FPDF_TEXTRENDERMODE_INVISIBLE)


def _render(page: Any, dots_per_inch: int) -> bytes:
    """The page as a grey PGM file."""
    width, height = page.get_size()
    scale = min(dots_per_inch / _POINTS_PER_INCH, (_MOST_PIXELS / max(width * height, 1)) ** 0.5)
    bitmap = page.render(scale=scale, grayscale=True, draw_annots=False, may_draw_forms=False)
    pixels = bytes(bitmap.buffer)
    rows = [pixels[start : start + bitmap.width] for start in range(0, len(pixels), bitmap.stride)]
    header = b"P5\n%d %d\n255\n" % (bitmap.width, bitmap.height)
    bitmap.close()
    return b"".join([header, *rows])


def _glance(page: Any) -> bytes:
    """The shades of a small picture of the page."""
    return _render(page, _DOTS_PER_INCH_AT_A_GLANCE).split(b"\n", 3)[3]


def _is_blank(glance: bytes) -> bool:
    shades = set(glance)
    return max(shades) - min(shades) < FAINTEST_INK


def read_annotations(pdf: Any, page: Any, flow: Flow) -> None:
    fields: dict[str, None] = {}
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
        if not annotation:
            continue
        kind = pdfium.FPDFAnnot_GetSubtype(annotation)
        if kind == pdfium.FPDF_ANNOT_WIDGET:
            fields[_field(pdf, annotation)] = None  # The buttons of a radio group share one value.
        elif kind == pdfium.FPDF_ANNOT_FILEATTACHMENT:
            if attached := pdfium.FPDFAnnot_GetFileAttachment(annotation):
                _read_attachment(pypdfium2.PdfAttachment(attached, pdf), flow)
        elif kind not in _SILENT_ANNOTATIONS:
            _read_note(page, annotation, kind, flow)
        pdfium.FPDFPage_CloseAnnot(annotation)
    for text in fields:
        flow.add(text)


def _read_note(page: Any, annotation: Any, kind: int, flow: Flow) -> None:
    text, author = (_string(pdfium.FPDFAnnot_GetStringValue, annotation, key) for key in (b"Contents", b"T"))
    if kind in (pdfium.FPDF_ANNOT_STRIKEOUT, pdfium.FPDF_ANNOT_REDACT):
        box = pdfium.FS_RECTF()
        pdfium.FPDFAnnot_GetRect(annotation, box)
        covered = page.get_textpage().get_text_bounded(box.left, box.bottom, box.right, box.top)
        words = covered.split()
        if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            words = [marked(" ".join(words), "struck")] if words else []
        if text:
            words.append(f"({text})")
        text = " ".join(words)
    if text:
        label = _ANNOTATION_NAMES.get(kind, "Comment")
        flow.add(f"[{label} by {author}] {text}" if author else f"[{label}] {text}")
    elif kind in (pdfium.FPDF_ANNOT_INK, pdfium.FPDF_ANNOT_STAMP):
        flow.add("[Stamp]" if kind == pdfium.FPDF_ANNOT_STAMP else "[Pen mark]")
        flow.leave_out("stamps, signatures and pen marks")


def _field(pdf: Any, widget: Any) -> str:
    if pdf.formenv:
        form = pdf.formenv.raw
        kind = pdfium.FPDFAnnot_GetFormFieldType(form, widget)
        if kind == pdfium.FPDF_FORMFIELD_PUSHBUTTON:
            return ""
        name = _string(pdfium.FPDFAnnot_GetFormFieldAlternateName, form, widget)
        name = name or _string(pdfium.FPDFAnnot_GetFormFieldName, form, widget)
        value = _string(pdfium.FPDFAnnot_GetFormFieldValue, form, widget)
        if kind == pdfium.FPDF_FORMFIELD_SIGNATURE:
            value = "signed" if pdfium.FPDFAnnot_HasKey(widget, b"V") else ""
        elif kind in (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX):
            chosen = [
                _string(pdfium.FPDFAnnot_GetOptionLabel, form, widget, option)
                for option in range(pdfium.FPDFAnnot_GetOptionCount(form, widget))
                if pdfium.FPDFAnnot_IsOptionSelected(form, widget, option)
            ]
            value = ", ".join(chosen) or value
    else:
        name = value = ""
    name = name or _string(pdfium.FPDFAnnot_GetStringValue, widget, b"T")
    value = value or _string(pdfium.FPDFAnnot_GetStringValue, widget, b"V")
    return f"[Form field] {name}: {value or '(empty)'}" if name or value else ""


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer)[: max(size - 2, 0)].decode("utf-16-le", "replace").split())


def read_whole_file(pdf: Any, flow: Flow) -> None:
    """Add, after the last page's text, what belongs to no page."""
    if pdf.get_formtype() == pdfium.FORMTYPE_XFA_FULL:
        flow.gap("the form is drawn by XFA, which only Adobe Reader shows. Print it to a new PDF from there.")
    for index in range(pdf.count_attachments()):
        _read_attachment(pdf.get_attachment(index), flow)


def _read_attachment(attachment: Any, flow: Flow) -> None:
    name = attachment.get_name()
    try:
        data = bytes(attachment.get_data())
    except pypdfium2.PdfiumError:
        flow.gap(f"the attached file {name} is damaged. Export the PDF again.")
        return
    flow.job.unpack(len(data))
    flow.attachment(name, data)
