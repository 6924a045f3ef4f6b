"""Telling a file's format. The content decides; the name only settles what the content leaves open."""

import codecs
import re
import struct
from io import BytesIO

from loccit._sources.document import UnreadableError
from loccit._sources.reading.signatures import (
    CLOSED_ARCHIVES,
    CONVERT_TO,
    DOCUMENT_SUFFIXES,
    LOOSE_SUFFIXES,
    OLE_MAGIC,
    RTF_START,
    is_pdf,
    is_picture,
    suffix_of,
)
from loccit._sources.reading.stand_ins import missing_document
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
_OLE_STREAMS = {"worddocument": "doc", "workbook": "xls", "book": "xls", "__properties_version1.0": "msg"}


class ReadAsTextError(Exception):
    """Raised by a reader that finds source code where it expected a document."""


def format_of(name: str, data: bytes) -> str:
    """`text`, `zip`, `compound` or a reader's name. Any other file is refused, with the remedy."""
    suffix = suffix_of(name)
    if reason := missing_document(name):
        raise UnreadableError(f"{reason}.")
    if is_pdf(name, data[:1024]):
        return "pdf"
    if is_picture(data):
        return "picture"
    if data.startswith(b"PK\x03\x04"):
        return "zip"
    if data.startswith(OLE_MAGIC):
        return "compound"
    if data[:64].removeprefix(codecs.BOM_UTF8).lstrip().startswith(RTF_START):
        return "rtf"
    if name.lower().endswith(CLOSED_ARCHIVES):
        raise UnreadableError("only zip archives are opened. Unpack it beside itself, or exclude it.")
    is_text = looks_like_text(data)
    if suffix in DOCUMENT_SUFFIXES and not (is_text and data and suffix == ".xls"):
        raise _misnamed(suffix, data, is_text)
    if not (is_text and data) and suffix in (*LOOSE_SUFFIXES, ".zip"):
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


def format_of_compound(suffix: str, data: bytes) -> str:
    streams = _top_streams(data)
    if "encryptedpackage" in streams:
        raise UnreadableError("the file needs a password. Open it and save a copy without one.")
    if kind := next((kind for stream, kind in _OLE_STREAMS.items() if stream in streams), None):
        return kind
    if "powerpoint document" in streams:
        raise no_reader(".ppt")
    if not streams or suffix in (*DOCUMENT_SUFFIXES, *LOOSE_SUFFIXES):
        raise UnreadableError("the file is damaged or cut short. Save or download it again.")
    raise no_reader(suffix)


def _top_streams(data: bytes) -> set[str]:
    """Only the top level tells: a message holds its attachments' streams, and a document its objects'."""
    import olefile

    try:
        with olefile.OleFileIO(BytesIO(data)) as compound:
            return set(compound.root.kids_dict)
    except (OSError, ValueError, IndexError, struct.error, RecursionError):
        return set()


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
