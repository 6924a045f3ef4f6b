"""What one file may cost. docs/reading.md states each limit."""

import os
import stat
from pathlib import Path
from typing import BinaryIO

from loccit._sources.document import UnreadableError

MEGABYTE = 2**20
FILE_BYTES = 256 * MEGABYTE
TEXT_BYTES = 64 * MEGABYTE
UNPACKED_BYTES = 512 * MEGABYTE
ARCHIVE_ENTRIES = 50_000
CHARACTERS = 64_000_000
UNITS = 2_000_000
PAGES = 10_000
MARKUP_DEPTH = 200
ATTACHMENT_DEPTH = 5
MEMORY_BYTES = 2048 * MEGABYTE
# How long a reader may go without finishing a page, a picture or a file.
STALL_SECONDS = 120.0
FILE_SECONDS = 7200.0
_MOST_PROCESSES = 8


def process_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_PROCESSES)


def too_large(what: str, limit: int, unit: str) -> UnreadableError:
    return UnreadableError(f"{what} is over the limit of {limit:,} {unit}. Split the file, or exclude it.")


def read_stream(stream: BinaryIO, name: str) -> bytes:
    data = stream.read(FILE_BYTES + 1)
    if len(data) > FILE_BYTES:
        raise UnreadableError(too_large("its size", FILE_BYTES // MEGABYTE, "MB").reason, name)
    return data


def read_limited(path: Path, count: int = -1) -> bytes:
    """A regular file's first `count` bytes, or all. A pipe or a device is refused, since it may never end."""
    try:
        status = os.stat(path)  # noqa: PTH116 (callers also pass plain strings)
        if not stat.S_ISREG(status.st_mode):
            what = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe, socket or device"
            raise UnreadableError(f"is {what}, not a file. Name a regular file.", str(path))
        if status.st_size > FILE_BYTES:
            raise UnreadableError(too_large("its size", FILE_BYTES // MEGABYTE, "MB").reason, str(path))
        with open(path, "rb") as stream:  # noqa: PTH123
            return stream.read(count)
    except OSError as error:
        raise UnreadableError(f"{error.strerror}. Check the path and its permissions.", str(path)) from None
