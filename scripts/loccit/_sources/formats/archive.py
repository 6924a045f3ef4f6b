"""Zip archives. Members are read in memory and in order of name; nothing is unpacked to disk."""

import stat
import zipfile
import zlib
from contextlib import suppress
from io import BytesIO

from loccit._sources import limits
from loccit._sources.folder.recognise import is_key_file, opening_text
from loccit._sources.folder.scope import SECRET_FILE, reason_by_name
from loccit._sources.formats.flow import Flow, visible
from loccit._sources.reading.signatures import is_archive, is_picture
from loccit._sources.text import is_binary

_ENCRYPTED, _UTF8_NAME = 0x0001, 0x0800
_HEAD_BYTES = 8192
_LONGEST_NAME = 300


def read(data: bytes, flow: Flow) -> None:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        entries = archive.infolist()
        if len(entries) > limits.ARCHIVE_ENTRIES:
            raise limits.too_large("its number of files", limits.ARCHIVE_ENTRIES, "files")
        # Reading stops at the size that an entry declares, so a bomb is refused before it is unpacked.
        flow.job.unpack(sum(entry.file_size for entry in entries))
        members = [(_name_of(entry), entry) for entry in entries]
        for name, entry in sorted(members, key=lambda member: member[0]):
            if reason := reason_by_name(name):
                _note_skipped(name, reason, flow)
            elif not name.endswith("/"):
                _read_member(archive, entry, name, flow)


def _name_of(entry: zipfile.ZipInfo) -> str:
    name = entry.filename
    if not entry.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            name = name.encode("cp437").decode()
    return " ".join(visible(name).split()).replace("\\", "/")[-_LONGEST_NAME:]


def _note_skipped(name: str, reason: str, flow: Flow) -> None:
    if reason == SECRET_FILE:
        flow.remark(f"Not read: {name}, a {SECRET_FILE}.")
    elif not name.endswith("/"):
        flow.leave_out(reason)


def _read_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str, flow: Flow) -> None:
    if entry.flag_bits & _ENCRYPTED:
        _add_unread(name, "needs a password. Unpack the archive beside itself", flow)
    elif stat.S_ISLNK(entry.external_attr >> 16):
        _add_unread(name, "is a link. Put the file that it leads to in the folder", flow)
    elif entry.file_size > limits.FILE_BYTES:
        _add_unread(name, f"is over the limit of {limits.FILE_BYTES // limits.MEGABYTE} MB. Split it", flow)
    elif (data := _unpacked(archive, entry)) is None:
        _add_unread(name, "is damaged, or packed in an unusual way. Unpack the archive beside itself", flow)
    else:
        head = data[:_HEAD_BYTES]
        if is_binary(name, head) and not is_archive(name) and not is_picture(head):
            flow.leave_out("binary files")
        elif is_key_file(name, opening_text(head)):
            _note_skipped(name, SECRET_FILE, flow)
        else:
            flow.attachment(name, data, "File")


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes | None:
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, NotImplementedError, EOFError, OSError):
        return None


def _add_unread(name: str, problem: str, flow: Flow) -> None:
    flow.add(f"[File: {name}]", heading=True)
    flow.gap(f"{name} {problem}.")
