"""Outlook's saved messages (MS-OXMSG), which read as the same mail would in an .eml file."""

import struct
from datetime import datetime, timedelta, timezone
from email.parser import HeaderParser
from email.utils import format_datetime
from enum import IntEnum
from io import BytesIO

import compressed_rtf
import olefile

from loccit._sources import limits
from loccit._sources.formats import eml
from loccit._sources.formats.flow import Flow
from loccit._sources.formats.mail_body import mark_earlier_message
from loccit._sources.formats.rtf import reader as rtf
from loccit._sources.formats.rtf.syntax import codec_of, enclosed_html


class _Property(IntEnum):
    MESSAGE_CLASS = 0x001A
    SUBJECT = 0x0037
    SENT = 0x0039
    AUTHOR_NAME = 0x0042
    AUTHOR_ADDRESS = 0x0065
    TRANSPORT_HEADERS = 0x007D
    RECIPIENT_KIND = 0x0C15
    SENDER_NAME = 0x0C1A
    SENDER_ADDRESS = 0x0C1F
    DELIVERED = 0x0E06
    FLAGS = 0x0E07
    BODY = 0x1000
    RTF_BODY = 0x1009
    HTML_BODY = 0x1013
    NAME = 0x3001
    ADDRESS = 0x3003
    CONTENT = 0x3701
    SHORT_FILE_NAME = 0x3704
    FILE_NAME = 0x3707
    MEDIA_TYPE = 0x370E
    SMTP_ADDRESS = 0x39FE
    HTML_CODE_PAGE = 0x3FDE
    CODE_PAGE = 0x3FFD
    SENDER_SMTP_ADDRESS = 0x5D01
    AUTHOR_SMTP_ADDRESS = 0x5D02


# The table of fixed-size properties follows a header whose length depends on what it describes.
_TOP_HEADER, _ENCLOSED_HEADER, _OTHER_HEADER = 32, 24, 8
_ENTRY = struct.Struct("<HH4xQ")
_TIME_TYPE = 0x0040
_EPOCH = datetime(1601, 1, 1, tzinfo=timezone.utc)
_UNSENT = 0x08
_RECIPIENT_KINDS = {1: "To", 2: "Cc", 3: "Bcc"}
_MAIL_CLASSES = ("ipm.note", "ipm.post", "ipm.stickynote", "report.")


class _Object:
    """A message, recipient or attachment: one folder of the compound file."""

    def __init__(
        self, compound: olefile.OleFileIO, path: list[str], flow: Flow, header: int, codec: str | None = None
    ) -> None:
        self._compound, self._path, self._flow = compound, path, flow
        table = self._stream("__properties_version1.0")[header:]
        entries = _ENTRY.iter_unpack(table[: len(table) - len(table) % _ENTRY.size])
        self.numbers = {
            key: value if kind == _TIME_TYPE else value & 0xFFFFFFFF for kind, key, value in entries
        }
        page = self.numbers.get(_Property.CODE_PAGE) or self.numbers.get(_Property.HTML_CODE_PAGE)
        self._codec = codec_of(page) if page else codec

    def _stream(self, name: str) -> bytes:
        if self._compound.get_type([*self._path, name]) != olefile.STGTY_STREAM:
            return b""
        self._flow.job.unpack(self._compound.get_size([*self._path, name]))
        return bytes(self._compound.openstream([*self._path, name]).read())

    def binary(self, key: _Property) -> bytes:
        return self._stream(f"__substg1.0_{key:04X}0102")

    def text(self, *keys: _Property) -> str:
        """The first of these properties that is set."""
        for key in keys:
            wide = self._stream(f"__substg1.0_{key:04X}001F").decode("utf-16-le", "replace")
            narrow = self._stream(f"__substg1.0_{key:04X}001E").rstrip(b"\0")
            if text := wide.rstrip("\0") or self._flow.decode(narrow, self._codec):
                return text
        return ""

    def children(self, prefix: str) -> list["_Object"]:
        folder = self._compound.root
        for name in self._path:
            folder = folder.kids_dict[name.lower()]
        return [
            _Object(self._compound, [*self._path, name], self._flow, _OTHER_HEADER, self._codec)
            for name in sorted(folder.kids_dict)
            if name.startswith(prefix)
        ]

    def enclosed(self) -> "_Object | None":
        """The message that this attachment is, if it is one."""
        path = [*self._path, f"__substg1.0_{_Property.CONTENT:04X}000D"]
        if not self._compound.exists([*path, "__properties_version1.0"]):
            return None
        return _Object(self._compound, path, self._flow, _ENCLOSED_HEADER, self._codec)


def read(data: bytes, flow: Flow) -> None:
    with olefile.OleFileIO(BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as compound:
        _read_message(_Object(compound, [], flow, _TOP_HEADER), flow, 0)


def _read_message(message: _Object, flow: Flow, depth: int) -> None:
    flow.section = None
    if message.numbers.get(_Property.FLAGS, 0) & _UNSENT:
        flow.add("[Draft, not sent]")
    for name, value in _headers(message).items():
        if value:
            flow.add(f"{name}: {' '.join(value.split())}", heading=name == "Subject")
    _read_body(message, flow)
    kind = message.text(_Property.MESSAGE_CLASS).lower()
    if kind and not kind.startswith(_MAIL_CLASSES):
        flow.gap(
            "it is a meeting, contact or task, whose times, places and other fields were not read. "
            "Print it to PDF from Outlook."
        )
    for attachment in message.children("__attach_version1.0_"):
        _read_attachment(attachment, flow, depth)


def _headers(message: _Object) -> dict[str, str]:
    author = _person(message, _Property.AUTHOR_NAME, _Property.AUTHOR_SMTP_ADDRESS, _Property.AUTHOR_ADDRESS)
    sender = _person(message, _Property.SENDER_NAME, _Property.SENDER_SMTP_ADDRESS, _Property.SENDER_ADDRESS)
    recipients: dict[str, list[str]] = {name: [] for name in _RECIPIENT_KINDS.values()}
    for recipient in message.children("__recip_version1.0_"):
        kind = _RECIPIENT_KINDS.get(recipient.numbers.get(_Property.RECIPIENT_KIND, 0) & 0x0F, "To")
        recipients[kind].append(_person(recipient, _Property.NAME, _Property.SMTP_ADDRESS, _Property.ADDRESS))
    return {
        "From": author or sender,
        **{name: ", ".join(people) for name, people in recipients.items()},
        "Date": _date(message),
        "Subject": message.text(_Property.SUBJECT),
    }


def _person(holder: _Object, name_key: _Property, *address_keys: _Property) -> str:
    name, address = holder.text(name_key), holder.text(*address_keys)
    if "@" not in address:  # Exchange's own form of an address, which Outlook never shows.
        return name
    return f"{name} <{address}>" if name and name != address else address


def _date(message: _Object) -> str:
    """The sender's header keeps their time zone, and so their calendar day. Outlook's times are in UTC."""
    if written := HeaderParser().parsestr(message.text(_Property.TRANSPORT_HEADERS))["Date"]:
        return str(written)
    ticks = message.numbers.get(_Property.SENT) or message.numbers.get(_Property.DELIVERED)
    return format_datetime(_EPOCH + timedelta(microseconds=ticks // 10)) if ticks else ""


def _read_body(message: _Object, flow: Flow) -> None:
    """The formatted body is what Outlook shows. The plain one has lost what is struck out."""
    page = codec_of(message.numbers.get(_Property.HTML_CODE_PAGE, 0))
    html = flow.decode(message.binary(_Property.HTML_BODY), page) or message.text(_Property.HTML_BODY)
    packed = b"" if html else message.binary(_Property.RTF_BODY)
    rich = compressed_rtf.decompress(packed) if packed else b""
    plain = message.text(_Property.BODY)
    if html := html or enclosed_html(rich) or "":
        eml.read(f"Content-Type: text/html; charset=utf-8\n\n{html}".encode(), flow)
    elif rich and not (plain and b"\\fromtext" in rich[:256]):
        body = flow.child()
        rtf.read(rich, body)
        mark_earlier_message(body)
        flow.extend(body)
    else:
        eml.read(f"Content-Type: text/plain; charset=utf-8\n\n{plain}".encode(), flow)


def _read_attachment(attachment: _Object, flow: Flow, depth: int) -> None:
    name = attachment.text(_Property.FILE_NAME, _Property.SHORT_FILE_NAME, _Property.NAME) or "unnamed"
    data, media_type = attachment.binary(_Property.CONTENT), attachment.text(_Property.MEDIA_TYPE).lower()
    if enclosed := attachment.enclosed():
        flow.add("[Attached message]", heading=True)
        if depth + flow.depth < limits.ATTACHMENT_DEPTH:
            _read_message(enclosed, flow, depth + 1)
        else:
            flow.gap(f"it is nested over the limit of {limits.ATTACHMENT_DEPTH} files. Save it separately.")
    elif media_type == "multipart/signed":  # A signed message keeps its whole body here.
        eml.read(data, flow)
    elif media_type.endswith("pkcs7-mime") or name.lower().endswith((".p7m", ".rpmsg")):
        flow.gap("the message is encrypted or sealed. Open it in a mail program and save its text.")
    elif data:
        flow.attachment(name, data)
    else:
        flow.add(f"[Attachment: {' '.join(name.split())}]", heading=True)
        flow.gap(f"{name} is a link, an embedded object or empty. Save it from Outlook beside this file.")
