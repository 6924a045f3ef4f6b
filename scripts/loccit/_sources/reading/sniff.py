"""Telling a file's format. The content decides; the name only settles what the content leaves open."""

import re

from loccit._sources.document import UnreadableError
from loccit._sources.reading.signatures import (
    CONVERT_TO,
    DOCUMENT_SUFFIXES,
    OLE_MAGIC,
    is_pdf,
    is_picture,
    suffix_of,
)
from loccit._sources.text import decode_text, looks_like_text

_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.{0,2000}?-->\s*)?<(?:!doctype html|html|table)\b", re.I | re.S
)
_MAIL_HEADER = re.compile(
    r"^(from|to|subject|date|received|message-id|mime-version|return-path|content-type):", re.I | re.M
)
_MAIL_START = re.compile(r"\s*(?:From \S|[\w-]+:)")
# Names under which programs export a web page or a message, and names that say nothing.
_VAGUE_SUFFIXES = ("", ".doc", ".xls", ".msg")
# The less a name says, the more headers it takes to show that a file is mail.
_HEADERS_NEEDED = {"": 4, ".doc": 2, ".xls": 2, ".msg": 2}
_OLE_STREAMS = {"WordDocument": ".doc", "PowerPoint Document": ".ppt", "__substg1.0_": ".msg"}


class ReadAsTextError(Exception):
    """Raised by a reader that finds source code where it expected a document."""


def format_of(name: str, data: bytes) -> str:
    """`text`, `zip` or a reader's name. A file that no reader handles is refused, with the remedy."""
    suffix = suffix_of(name)
    if is_pdf(name, data[:1024]):
        return "pdf"
    if is_picture(data):
        return "picture"
    if data.startswith(b"PK\x03\x04"):
        return "zip"
    if data.startswith(OLE_MAGIC):
        return _format_of_compound(suffix, data)
    if data.startswith(b"{\\rtf"):
        raise no_reader(".rtf")
    is_text = looks_like_text(data)
    if suffix in DOCUMENT_SUFFIXES and not (is_text and data and suffix == ".xls"):
        raise _misnamed(suffix, data, is_text)
    if not is_text:
        raise no_reader(suffix)
    return _format_of_text(suffix, data)


def _misnamed(suffix: str, data: bytes, is_text: bool) -> UnreadableError:
    remedy = "Save or download it again"
    if not data:
        return UnreadableError(f"it is named {suffix} but is empty. {remedy}.")
    if is_text:
        return UnreadableError(
            f"it is named {suffix} but holds plain text. {remedy}, or rename it to .txt or .html."
        )
    return UnreadableError(f"it is named {suffix} but is damaged or encrypted. {remedy}.")


def no_reader(suffix: str) -> UnreadableError:
    if suffix in CONVERT_TO:
        return UnreadableError(f"{suffix} files are not read. Save a copy as {CONVERT_TO[suffix]}.")
    return UnreadableError(
        "binary content that no reader handles. If it holds text, export it as PDF or text."
    )


def _format_of_compound(suffix: str, data: bytes) -> str:
    def has(stream: str) -> bool:
        return stream.encode("utf-16-le") in data

    if has("EncryptedPackage"):
        raise UnreadableError("the file needs a password. Open it and save a copy without one.")
    inside = next((known for stream, known in _OLE_STREAMS.items() if has(stream)), None)
    if suffix in (".xls", ".xlt") and (has("Workbook") or not inside):
        return "xls"
    if not inside and (has("Workbook\0") or has("Book\0")):
        return "xls"
    raise no_reader(suffix if suffix in CONVERT_TO else inside or suffix)


def _format_of_text(suffix: str, data: bytes) -> str:
    if suffix in (".html", ".htm", ".xhtml"):
        return "html"
    if suffix == ".ipynb":
        return "ipynb"
    if suffix not in (*_VAGUE_SUFFIXES, ".eml", ".mht", ".mhtml", ".mbox"):
        return "text"
    head = decode_text(data[:4096]).text
    if suffix in _VAGUE_SUFFIXES and _HTML_START.match(head):
        return "html"
    headers = {header.lower() for header in _MAIL_HEADER.findall(head.lstrip().partition("\n\n")[0])}
    needed = _HEADERS_NEEDED.get(suffix, 1)
    return "eml" if _MAIL_START.match(head) and len(headers) >= needed else "text"
