"""Turning bytes into text, whatever the encoding and line ends."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from loccit._sources.document import UnreadableError
from loccit._sources.limits import read_limited
from loccit._sources.reading.signatures import names_a_document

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
_BINARY_STARTS = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"PK\x03\x04", b"\x7fELF", b"\x1f\x8b")


class Decoded(NamedTuple):
    """`text` has LF line ends; the other fields say how the file stores it."""

    text: str
    encoding: str
    bom: bytes
    newline: str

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
    encoding = _MARKS.get(bom) or _wide_encoding(data[:_SAMPLE]) or "utf-8"
    if encoding != "utf-8":
        text = body.decode(encoding, "replace")
    else:
        try:
            text = body.decode("utf-8")
            if "\x1b" in text and ("\x1b$B" in text or "\x1b$@" in text):
                text, encoding = _as_jis(body) or (text, encoding)
        except UnicodeDecodeError:
            from loccit._sources.encodings import decode_legacy

            text, encoding = decode_legacy(body, declared)
    newline = "\n"
    if "\r" in text:
        if "\n" not in text[:-1] and "\r" in text.removesuffix("\r\n"):
            text, newline = text.replace("\r\n", "\r").replace("\r", "\n"), "\r"
        else:
            newline = "\r\n" if text.count("\r\n") * 2 >= text.count("\n") else "\n"
            text = text.replace("\r\n", "\n")
    return Decoded(text, encoding, bom, newline)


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
    return not looks_like_text(head) and not names_a_document(name, head)


def looks_like_text(head: bytes) -> bool:
    head = head[:_SAMPLE]
    if head.startswith(_BINARY_STARTS):
        return False
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return _is_clean(head[len(mark) :].decode(encoding, "ignore"), 0.05)
    controls = len(head) - len(head.translate(None, _CONTROL_BYTES))
    if not controls or _wide_encoding(head):
        return True
    # A log or a source file may hold a stray control character; compressed data has one byte in ten.
    if _is_utf8(head):
        return controls <= max(len(head) // 50, 1 if len(head) > 8 else 0)
    return controls <= len(head) // 200


def _is_utf8(head: bytes) -> bool:
    try:
        codecs.getincrementaldecoder("utf-8")().decode(head)
    except UnicodeDecodeError:
        return False
    return True


def _is_clean(text: str, tolerance: float) -> bool:
    return len(_NOT_TEXT.findall(text)) <= len(text) * tolerance


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32 without a mark, which read byte by byte is strewn with control characters."""
    if len(head.translate(None, _CONTROL_BYTES)) == len(head):
        return None
    best, best_share = None, 0.0
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be"):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(head)
        except UnicodeDecodeError:
            continue
        if len(text) < 2 or not _is_clean(text, 0.002):
            continue
        share = _share_in_one_script(text)
        if share > best_share:
            best, best_share = encoding, share
    is_narrow = _is_utf8(head) and head.count(0) * 10 < len(head) and b" " in head
    return best if best_share >= 0.9 and not (is_narrow and best_share < 1.5) else None


def _share_in_one_script(text: str) -> float:
    """Near 2 for an alphabet, near 1 for East Asian text, and lower for bytes that only happen to decode."""
    alphabetic = len(re.findall("[\t-\u06ff\u0900-\u0e7f\u1e00-\u1eff\u2010-\u20bf]", text))
    if alphabetic >= len(text) * 0.9:
        # A table of small numbers also decodes as letters, but has no spaces, and rare letters only.
        is_a_word = len(text) < 80 and re.search("[!-~]{2}|[α-ωа-яא-תء-ي]{2}", text)
        return 2 * alphabetic / len(text) if is_a_word or re.search(r"[ \n\r]", text) else 0
    east_asian = len(re.findall("[\u3000-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff00-\uffef]", text))
    has_breaks = re.search("[\n\r\u3001\u3002\u3041-\u3096]| .* ", text)
    return (alphabetic + east_asian) / len(text) if has_breaks else 0


def _as_jis(data: bytes) -> tuple[str, str] | None:
    try:
        return data.decode("iso2022_jp_ext"), "iso2022_jp_ext"
    except UnicodeDecodeError:
        return None
