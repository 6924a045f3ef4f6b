"""Readers run in processes of their own, so that a file that crashes, hangs or swells costs only itself.

Plain pipes stand in for `multiprocessing`, which would run the caller's main module again in each child.
"""

import atexit
import json
import os
import signal
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from loccit._bundle import PACKAGE
from loccit._sources.document import UnreadableError
from loccit._sources.limits import FILE_SECONDS, MEGABYTE, MEMORY_BYTES, STALL_SECONDS, too_large
from loccit._sources.reading import watchdog

_LENGTH = struct.Struct(">Q")
# The search path is replaced before any import, since Python puts the user's folder first on it.
_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve()"
_HAS_GROUPS = os.name == "posix"
# Native libraries keep some memory after each file; a fresh process gives it back.
_FILES_PER_PROCESS = 200
_LONGEST_PART = 2**32  # A greater length is noise from a dying process.


class _Process:
    def __init__(self) -> None:
        home = str(PACKAGE.parent)
        paths = [path for path in sys.path if Path(path).is_absolute()]
        options = ["-B"] if sys.dont_write_bytecode else []
        lifeline, held_end = os.pipe()
        self._lifeline = os.fdopen(held_end, "wb")
        try:
            self.popen = subprocess.Popen(
                [sys.executable, *options, "-c", _START, str(lifeline), *paths, home],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                pass_fds=[lifeline] if _HAS_GROUPS else [],
                start_new_session=True,  # In a group of its own, it can be ended together with its Tesseract.
            )
        finally:
            os.close(lifeline)
        self.owner = os.getpid()
        self.files = 0

    def ask(self, request: dict[str, Any], data: bytes) -> tuple[dict[str, Any], bytes] | None:
        """The reply, or None if the process died."""
        assert self.popen.stdin
        assert self.popen.stdout
        self.files += 1
        with suppress(OSError):
            _send(self.popen.stdin, request, data)
        return _receive(self.popen.stdout)

    def kill(self) -> None:
        if _HAS_GROUPS and self.popen.returncode is None:
            with suppress(OSError):
                os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.kill()

    def close(self) -> None:
        self.kill()
        for pipe in filter(None, (self.popen.stdin, self.popen.stdout, self._lifeline)):
            with suppress(OSError):
                pipe.close()
        self.popen.wait()


class Readers:
    """Lends a reader process to each calling thread, and keeps it for the next file."""

    def __init__(self) -> None:
        self._idle: list[_Process] = []
        self._busy: set[_Process] = set()

    def run(self, request: dict[str, Any], data: bytes) -> tuple[dict[str, Any], bytes]:
        process = self._borrow()
        limits = {
            "stall": STALL_SECONDS,
            "total": FILE_SECONDS,
            "memory": MEMORY_BYTES,
        }
        started, reply = time.monotonic(), None
        self._busy.add(process)
        try:
            reply = process.ask({**request, **limits}, data)
        finally:
            self._busy.discard(process)
            if reply and not reply[0].get("spent") and process.files < _FILES_PER_PROCESS:
                self._idle.append(process)
            else:
                process.close()
        if reply is None:
            raise UnreadableError(_cause_of_death(time.monotonic() - started))
        if "error" in reply[0]:
            raise UnreadableError(reply[0]["error"])
        return reply

    def _borrow(self) -> _Process:
        with suppress(IndexError):
            while True:
                process = self._idle.pop()
                if process.owner == os.getpid():  # A forked child must not share its parent's pipes.
                    if process.popen.poll() is None:
                        return process
                    process.close()
        return _Process()

    def close(self) -> None:
        """End every process. A thread that is waiting for one gets an error."""
        for process in list(self._busy):
            process.kill()
        while self._idle:
            if (process := self._idle.pop()).owner == os.getpid():
                process.close()


#: Serves single files, so that a command that reads many pays for one start.
SHARED = Readers()
atexit.register(SHARED.close)


def _cause_of_death(seconds: float) -> str:
    if seconds >= STALL_SECONDS:
        return (
            f"reading it passed the time limit ({STALL_SECONDS:g} seconds without progress). "
            "It may be damaged: save it again, split it, or exclude it."
        )
    return (
        f"its reader crashed, or passed the memory limit of {MEMORY_BYTES // MEGABYTE:,} MB. "
        "It may be damaged: save it again, split it, or exclude it."
    )


def _send(pipe: IO[bytes], message: dict[str, Any], data: bytes) -> None:
    for part in (json.dumps(message).encode(), data):
        pipe.write(_LENGTH.pack(len(part)))
        pipe.write(part)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> tuple[dict[str, Any], bytes] | None:
    parts = []
    for _ in range(2):
        header = pipe.read(_LENGTH.size)
        size = _LENGTH.unpack(header)[0] if len(header) == _LENGTH.size else -1
        if not 0 <= size < _LONGEST_PART or len(part := pipe.read(size)) < size:
            return None
        parts.append(part)
    return json.loads(parts[0]), parts[1]


def serve() -> None:
    """Answer requests until the parent closes the pipe or dies."""
    if _HAS_GROUPS:
        watchdog.end_with_parent(int(sys.argv[1]))
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library that prints must not write into the replies.
    while received := _receive(sys.stdin.buffer):
        request, data = received
        _cap_memory(request["memory"])
        watchdog.start(request["stall"], request["total"])
        try:
            reply = _answer(request, data)
        except UnreadableError as error:
            reply = {"error": error.reason}, b""
        except MemoryError:
            limit = too_large("the memory it needs", request["memory"] // MEGABYTE, "MB")
            reply = {"error": limit.reason, "spent": True}, b""
        watchdog.stop()
        _send(replies, *reply)


def _answer(request: dict[str, Any], data: bytes) -> tuple[dict[str, Any], bytes]:
    if request["task"] == "outline":
        from loccit._sources.code.symbols import outline

        return {}, json.dumps(outline(request["name"], data.decode("utf-8", "surrogatepass"))).encode()
    from loccit._sources.reading.document_json import dump_document
    from loccit._sources.reading.extract import extract
    from loccit._sources.reading.ocr import Tesseract

    if request["task"] == "count":
        from loccit._sources.formats.pdf.reader import count_pages

        return {"pages": count_pages(data)}, b""
    tesseract = Tesseract(*request["tesseract"]) if request["tesseract"] else None
    document, repeatable = extract(data, request["name"], tesseract)
    return {"repeatable": repeatable}, dump_document(document)


def _cap_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A crash must leave no file in the user's folder.
        with suppress(ValueError, OSError):  # A lower limit is already in force.
            resource.setrlimit(resource.RLIMIT_DATA, (size, resource.getrlimit(resource.RLIMIT_DATA)[1]))
