"""Reading any file as a `Document`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from loccit.sources._detect import is_pdf
from loccit.sources._document import Document, Unit, Unread, UnreadableError
from loccit.sources._limits import read_limited
from loccit.sources._secrets import mask_secrets
from loccit.sources._text import decode_text, looks_like_text

__all__ = ["UnreadableError", "count_pages", "document_from_bytes", "read_document", "read_documents"]


def read_document(path: Path, *, cache: Path | None = None) -> Document:
    return document_from_bytes(read_limited(path), str(path))


def document_from_bytes(data: bytes, name: str) -> Document:
    if is_pdf(name, data[:1024]):
        import pypdfium2

        try:
            pdf = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError:
            raise UnreadableError("the PDF is damaged. Export it again.", name) from None
        document = Document("pdf", [], "pdf/0", pages_total=len(pdf))
        for number, page in enumerate(pdf, 1):
            text = mask_secrets(page.get_textpage().get_text_range().replace("\ufffe", "-\n"))
            lines = [line for line in text.splitlines() if line.strip()]
            document.units += [Unit(f"p{number} ¶{n}", line, number) for n, line in enumerate(lines, 1)]
            if not lines:
                document.unread.append(Unread(f"p{number}", "no text layer. Run OCR on it.", number))
        return document
    if not looks_like_text(data):
        raise UnreadableError("binary content. Convert it to text or PDF.", name)
    lines = mask_secrets(decode_text(data).text).split("\n")
    if not lines[-1]:
        lines.pop()
    return Document("text", [Unit(f"L{n}", line) for n, line in enumerate(lines, 1)], "text/1")


def read_documents(
    files: Sequence[tuple[Path, str]], *, cache: Path | None
) -> Iterator[Document | UnreadableError]:
    for path, _ in files:
        try:
            yield read_document(path, cache=cache)
        except UnreadableError as error:
            yield error


def count_pages(path: Path) -> int | None:
    try:
        return read_document(path).pages_total
    except UnreadableError:
        return None
