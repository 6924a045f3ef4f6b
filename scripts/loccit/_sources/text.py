"""Turning bytes into text, whatever the encoding and line ends."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from loccit._sources.document import UnreadableError
from loccit._sources.encodings import guessed_encoding, labelled_encoding
from loccit._sources.limits import read_limited
from loccit._sources.reading.signatures import is_picture, names_a_document

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_SAMPLE = 8192
_CONTROL_BYTES = bytes([*range(8), *range(14, 26), *range(28, 32)])
_NOT_TEXT = re.compile("[\x00-\x07\x0e-\x19\x1c-\x1f\x80-\x9f\ue000-\uf8ff\ufffd-\uffff]")
_WIDE_ENCODINGS = ("utf-16", "utf-32")
# ISO-2022-JP is valid UTF-8 too, and shows only by these switches to its Japanese characters.
_JIS_ESCAPES = (b"\x1b$B", b"\x1b$@")
# The share of unprintable characters that UTF-16 or UTF-32 text may have, with and without a byte-order mark.
_NOISE_WITH_MARK = 0.05
_NOISE_WITHOUT_MARK = 0.002
# A log or a source file may hold a stray control character; compressed data has one byte in ten.
_BYTES_PER_CONTROL_IN_UTF8 = 50
_BYTES_PER_CONTROL_OTHERWISE = 200
_SHORTEST_WITH_A_CONTROL = 9
_BINARY_STARTS = (b"PK\x03\x04", b"\x7fELF", b"\x1f\x8b")


class Decoded(NamedTuple):
    """`text` has LF line ends; the other fields say how the file stores it."""

    text: str
    encoding: str
    bom: bytes
    newline: str
    #: Whether the encoding rests on the statistics of the letters alone, which a few words can mislead.
    unsure: bool = False

    @property
    def remark(self) -> str:
        return f"Read as {self.encoding}. If letters look wrong, save the file as UTF-8."

    def encode(self, new_text: str) -> bytes:
        """`new_text` in the file's own form, or in UTF-8 if that encoding lacks one of its characters."""
        new_text = new_text.replace("\n", self.newline)
        try:
            return self.bom + new_text.encode(self.encoding)
        except UnicodeEncodeError:
            return new_text.encode("utf-8", "backslashreplace")


def decode_text(data: bytes, declared: str | None = None) -> Decoded:
    """Decode any bytes. `declared` is the encoding that the file's format or sender claims."""
    bom = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    body = data[len(bom) :]
    if bom:
        return _with_lf(body.decode(_MARKS[bom], "replace"), _MARKS[bom], bom)
    try:
        utf8 = data.decode("utf-8")
    except UnicodeDecodeError:
        if labelled := labelled_encoding(data, declared):
            return _with_lf(data.decode(labelled), labelled)
        encoding = guessed_encoding(data) or "cp1252"
    else:
        if not _may_only_look_like_utf8(data):
            return _with_lf(utf8, "utf-8")
        encoding = guessed_encoding(data) or "utf-8"
        if not encoding.startswith((*_WIDE_ENCODINGS, "iso2022")):
            return _with_lf(utf8, "utf-8")
    decoded = _with_lf(data.decode(encoding, "replace"), encoding)
    return decoded._replace(unsure=not encoding.startswith("utf"))


def _may_only_look_like_utf8(data: bytes) -> bool:
    """UTF-16 and UTF-32 without a mark, and ISO-2022-JP, can consist of ASCII bytes alone."""
    if b"\0" in data[:_SAMPLE]:
        return True
    return b"\x1b" in data and any(escape in data for escape in _JIS_ESCAPES)


def _with_lf(text: str, encoding: str, bom: bytes = b"") -> Decoded:
    if "\r" not in text:
        return Decoded(text, encoding, bom, "\n")
    if "\n" not in text[:-1] and "\r" in text.removesuffix("\r\n"):
        return Decoded(text.replace("\r\n", "\r").replace("\r", "\n"), encoding, bom, "\r")
    newline = "\r\n" if text.count("\r\n") * 2 >= text.count("\n") else "\n"
    return Decoded(text.replace("\r\n", "\n"), encoding, bom, newline)


def read_text(path: Path) -> str:
    """The text of a plain file with LF line ends. Secrets are not masked."""
    data = read_limited(path)
    if not looks_like_text(data[:_SAMPLE]):
        raise UnreadableError("not a text file. Save it as plain text.", str(path))
    return decode_text(data).text


def is_binary(name: str, head: bytes) -> bool:
    """Whether a file that starts with `head` holds nothing to read.

    A document is never binary, even a damaged one or one in a format without a reader: it must show as a gap.
    """
    return not names_a_document(name, head) and not looks_like_text(head)


def looks_like_text(head: bytes) -> bool:
    head = head[:_SAMPLE]
    if head.startswith(_BINARY_STARTS) or is_picture(head):
        return False
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return _is_clean(head[len(mark) :].decode(encoding, "ignore"), _NOISE_WITH_MARK)
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    return not controls or controls <= _stray_controls_allowed(head) or _is_wide_text(head)


def _stray_controls_allowed(head: bytes) -> int:
    if not _is_utf8(head):
        return len(head) // _BYTES_PER_CONTROL_OTHERWISE
    if len(head) < _SHORTEST_WITH_A_CONTROL:
        return 0
    return max(len(head) // _BYTES_PER_CONTROL_IN_UTF8, 1)


def _is_utf8(head: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return True


def _is_clean(text: str, tolerance: float) -> bool:
    return len(_NOT_TEXT.findall(text)) <= len(text) * tolerance


def _is_wide_text(head: bytes) -> bool:
    """UTF-16 or UTF-32 without a mark, which read byte by byte is strewn with control characters."""
    encoding = guessed_encoding(head)
    if not encoding or not encoding.startswith(_WIDE_ENCODINGS):
        return False
    text = head.decode(encoding, "ignore")
    # A table of small numbers decodes to letters too, but to no space, digit or line end.
    return any(map(str.isascii, text)) and _is_clean(text, _NOISE_WITHOUT_MARK)
