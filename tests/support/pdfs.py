"""Tiny PDFs, written by hand so that tests need no sample files."""

import shutil
import zlib
from dataclasses import dataclass, field

import pytest

_FONTS = "/Font << /F1 3 0 R /F2 4 0 R >>"


@dataclass
class Page:
    """A letter-sized page. Coordinates are points from the bottom left."""

    content: bytes = b""
    images: list = field(default_factory=list)
    annotations: list = field(default_factory=list)
    rotate: int = 0
    #: More entries for the page's dictionary.
    entries: str = ""
    #: The body of a map from the regular font's codes to Unicode.
    to_unicode: str = ""

    def text(self, x, y, text, size=11, bold=False):
        literal = text.encode("cp1252").replace(b"\\", b"\\\\").replace(b"(", b"\\(").replace(b")", b"\\)")
        self.content += b"BT /F%d %g Tf %g %g Td (%s) Tj ET\n" % (1 + bold, size, x, y, literal)
        return self

    def draw(self, operators):
        self.content += operators.encode("latin-1") + b"\n"
        return self

    def lines(self, text, x=72, y=720):
        """One printed line for each line of `text`; an empty line parts two paragraphs."""
        for number, line in enumerate(text.split("\n")):
            if line:
                self.text(x, y - 13 * number, line)
        return self

    def image(self, picture, box=(0, 0, 612, 792)):
        """Draw `picture`, a (width, height, grey bytes) tuple, into the (x, y, width, height) of `box`."""
        x, y, width, height = box
        self.content += b"q %g 0 0 %g %g %g cm /I%d Do Q\n" % (width, height, x, y, len(self.images))
        self.images.append(picture)
        return self

    def annotate(self, entries):
        """Add an annotation or form field, given the entries of its dictionary."""
        self.annotations.append(entries)
        return self


def make_pdf(*pages):
    """A PDF's bytes. Each page is a `Page`, or a string as for `Page.lines`."""
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>"
    objects = [b"", b"", (font % "Helvetica").encode(), (font % "Helvetica-Bold").encode()]

    def add(entries, stream=None):
        if stream is None:
            objects.append(f"<< {entries} >>".encode("latin-1"))
        else:
            objects.append(
                f"<< {entries} /Length {len(stream)} >>\nstream\n".encode() + stream + b"\nendstream"
            )
        return f"{len(objects)} 0 R"

    kids, fields = [], []
    for given in pages:
        page = Page().lines(given) if isinstance(given, str) else given
        if page.to_unicode:
            mapping = add("", page.to_unicode.encode())
            objects[2] = objects[2].replace(b">>", f"/ToUnicode {mapping} >>".encode())
        grey = "/Subtype /Image /ColorSpace /DeviceGray /BitsPerComponent 8 /Filter /FlateDecode"
        images = " ".join(
            f"/I{number} " + add(f"{grey} /Width {width} /Height {height}", zlib.compress(pixels, 1))
            for number, (width, height, pixels) in enumerate(page.images)
        )
        notes = [add(f"/Type /Annot /Rect [72 72 272 92] {entries}") for entries in page.annotations]
        fields += [note for note, entries in zip(notes, page.annotations, strict=True) if "/FT" in entries]
        kids.append(
            add(
                f"/Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Rotate {page.rotate} {page.entries} "
                f"/Contents {add('', page.content)} /Annots [{' '.join(notes)}] "
                f"/Resources << {_FONTS} /XObject << {images} >> >>"
            )
        )
    form = f"/AcroForm << /Fields [{' '.join(fields)}] >>" if fields else ""
    objects[0] = f"<< /Type /Catalog /Pages 2 0 R {form} >>".encode()
    objects[1] = f"<< /Type /Pages /Kids [{' '.join(kids)}] /Count {len(kids)} >>".encode()
    body, table = b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(body))
    return body + table + trailer


def picture_of(page, scale=2):
    """`page` as the (width, height, grey bytes) that a scanner would give."""
    import pypdfium2

    bitmap = pypdfium2.PdfDocument(make_pdf(page))[0].render(scale=scale, grayscale=True)
    pixels = bytes(bitmap.buffer)
    rows = (pixels[start : start + bitmap.width] for start in range(0, len(pixels), bitmap.stride))
    return bitmap.width, bitmap.height, b"".join(rows)


def scanned(text):
    """A page that shows `text` only as an image."""
    return Page().image(picture_of(text))


needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not on PATH")
