"""Mail messages and mailboxes, with their attachments."""

import mimetypes
import quopri
import re
from email import message_from_bytes
from email.errors import HeaderParseError, InvalidBase64LengthDefect
from email.header import decode_header
from email.message import Message
from email.policy import compat32

from loccit._sources import limits
from loccit._sources.formats.flow import Flow
from loccit._sources.formats.html import from_base64
from loccit._sources.formats.mail_body import read_body

_HEADERS = ("From", "To", "Cc", "Bcc", "Reply-To", "Date", "Subject")
_MAILBOX_SEPARATOR = re.compile(rb"^From \S+ .*\d\d:\d\d.*\d{4}.*\n(?=[\w-]+:)", re.MULTILINE)
_PLAIN_VERSION_MARKS = re.compile(r"(?:https?|cid|mailto|tel):\S+|\[image:")
_SIGNATURES = ("pkcs7-signature", "x-pkcs7-signature", "pgp-signature")
_ENCRYPTED = ("encrypted", "pkcs7-mime", "x-pkcs7-mime")
_ENCODED_WORDS = re.compile(r"=\?\S+\?=(?: =\?\S+\?=)*")
_WORD = re.compile(r"[^\W_]+")
_QUOTED_PRINTABLE = re.compile(rb"quoted-printable", re.IGNORECASE)
# Servers may pad a line's end, and the library then takes its `=` for text.
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]+(?=\r?\n)")
_AS_WRITTEN = compat32.clone(max_line_length=None)
_NOT_BASE64 = re.compile(r"[^A-Za-z0-9+/]")


def read(data: bytes, flow: Flow) -> None:
    if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")) or b"\0" in data[:4]:
        data = flow.decode(data).encode()
    data = data.lstrip()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    if _QUOTED_PRINTABLE.search(data):
        data = _PADDED_SOFT_BREAK.sub(b"=", data)
    for message in filter(None, _MAILBOX_SEPARATOR.split(data)) if data.startswith(b"From ") else [data]:
        _read_message(message_from_bytes(message), flow, 0)


def _read_message(message: Message, flow: Flow, depth: int) -> None:
    flow.section = None
    for name in _HEADERS:
        for key, value in message.raw_items():
            if key.lower() == name.lower():
                flow.add(f"{name}: {_header_text(value, flow)}", heading=name == "Subject")
    _read_part(message, flow, depth)


def _header_text(value: str, flow: Flow) -> str:
    text = " ".join(flow.decode(value.encode("utf-8", "surrogateescape")).split())

    def decoded(words: re.Match[str]) -> str:
        try:
            pieces = decode_header(words[0])
        except HeaderParseError:
            return words[0]
        return "".join(
            part if isinstance(part, str) else flow.decode(part, charset) for part, charset in pieces
        )

    return " ".join(_ENCODED_WORDS.sub(decoded, text).split())


def _read_part(part: Message, flow: Flow, depth: int) -> None:
    kind = part.get_content_subtype()
    if any("Boundary" in type(defect).__name__ for defect in part.defects):
        flow.gap("the message is cut short, or its parts are damaged. Export it again.")
    if kind in _ENCRYPTED:
        flow.gap("the message is encrypted or sealed. Open it in a mail program and save its text.")
    elif kind in _SIGNATURES:
        flow.leave_out("digital signatures")
    elif not part.is_multipart():
        _read_leaf(part, flow)
    elif part.get_content_maintype() == "message":
        _read_enclosed(part, flow, depth)
    elif kind == "alternative":
        _read_alternatives(part, flow, depth)
    else:
        for inner in _parts(part):
            _read_part(inner, flow, depth)


def _parts(part: Message) -> list[Message]:
    return [inner for inner in part.get_payload() if isinstance(inner, Message)]


def _read_enclosed(part: Message, flow: Flow, depth: int) -> None:
    flow.add("[Attached message]", heading=True)
    if depth + flow.depth >= limits.ATTACHMENT_DEPTH:
        flow.gap(
            f"the message is nested over the limit of {limits.ATTACHMENT_DEPTH} files. Save it separately."
        )
        return
    for inner in _parts(part):
        _read_message(_decoded(inner, part.get("Content-Transfer-Encoding", "")), flow, depth + 1)


def _decoded(enclosed: Message, encoding: object) -> Message:
    """The standard forbids encoding an enclosed message, so the library does not undo it. Programs do it."""
    name, body = str(encoding).strip().lower(), enclosed.get_payload()
    if name == "base64" and isinstance(body, str) and not enclosed.keys():
        return message_from_bytes(from_base64(_NOT_BASE64.sub("", body)))
    if name == "quoted-printable":
        return message_from_bytes(quopri.decodestring(enclosed.as_bytes(policy=_AS_WRITTEN)))
    return enclosed


def _read_alternatives(part: Message, flow: Flow, depth: int) -> None:
    """Read the version that a mail program shows, and any other that says something more."""
    words: set[str] = set()
    best_first = _parts(part)[::-1]
    for inner in sorted(best_first, key=lambda inner: inner.get_content_type() == "text/calendar"):
        version = flow.child()
        _read_part(inner, version, depth)
        text = " ".join(unit.text for unit in version.document.units)
        own = set(_WORD.findall(_PLAIN_VERSION_MARKS.sub("", text).lower()))
        # One word can turn a message round. Single digits are a plain version's list and link numbers.
        if not words or any(len(word) > 1 for word in own - words):
            flow.add("[Another version of the message]" if words else "")
            flow.extend(version)
        else:
            flow.take_gaps(version)
        words |= own


def _read_leaf(part: Message, flow: Flow) -> None:
    payload = part.get_payload(decode=True)
    data = payload if isinstance(payload, bytes) else b""
    name, kind = part.get_filename(), part.get_content_type()
    if any(isinstance(defect, InvalidBase64LengthDefect) for defect in part.defects):
        # The library then gives the letters undecoded. All but the last few can be read.
        data = from_base64(_NOT_BASE64.sub("", data.decode("ascii", "ignore"))[:-1])
        flow.gap("a part of the message is cut short or damaged. Export it again.")
    if name or not kind.startswith(("text/", "multipart/")):
        flow.attachment(
            _header_text(name, flow) if name else f"unnamed{mimetypes.guess_extension(kind) or ''}", data
        )
        return
    text = flow.decode(data, part.get_content_charset())
    if kind in ("text/css", "text/javascript"):
        flow.leave_out("style sheets and scripts")
    else:
        read_body(text, flow, is_html=kind == "text/html")
