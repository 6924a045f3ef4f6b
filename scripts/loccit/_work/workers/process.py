"""Running a worker's program, so that neither it nor its children outlive a time-out or an interrupt."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from loccit._sources.text import decode_text
from loccit._store.files import to_bytes
from loccit._work.submit import MAX_REPLY_CHARACTERS
from loccit._work.workers.calls import no_reply_within

# Enough for the longest reply that is accepted, in any script and inside a JSON envelope.
_MOST_BYTES = 8 * MAX_REPLY_CHARACTERS
_SECONDS_TO_DRAIN = 2


@dataclass
class Exit:
    code: int
    out: str
    err: str
    # Why the program was stopped, if it did not end by itself.
    cut_short: str | None = None

    @property
    def last_words(self) -> str:
        lines = (self.err.strip() or self.out.strip()).splitlines()
        return " ".join(lines[-3:])[-400:] or "no message"


class Child:
    """A program that is started at once. `wait` and `kill` may be called from different threads."""

    def __init__(
        self, command: str | Sequence[str], environment: Mapping[str, str], cwd: str | None = None
    ) -> None:
        self._process = subprocess.Popen(
            command,
            shell=isinstance(command, str),
            cwd=cwd,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._cut_short: str | None = None

    def wait(self, text: str, seconds: float) -> Exit:
        """Give the program `text`, and collect what it prints until it ends."""
        process, out, err = self._process, bytearray(), bytearray()
        pipes = [
            threading.Thread(target=_feed, args=(process.stdin, to_bytes(text)), daemon=True),
            threading.Thread(target=self._collect, args=(process.stdout, out), daemon=True),
            threading.Thread(target=self._collect, args=(process.stderr, err), daemon=True),
        ]
        for pipe in pipes:
            pipe.start()
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            self._cut_short = no_reply_within(seconds)
            self.kill()
            process.wait()
        for pipe in pipes:
            pipe.join(_SECONDS_TO_DRAIN)
        output, errors = decode_text(bytes(out)).text, decode_text(bytes(err)).text
        return Exit(process.returncode, output, errors, self._cut_short)

    def kill(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                subprocess.run(
                    ["taskkill", "/F", "/T", "/PID", str(self._process.pid)], capture_output=True, check=False
                )
            else:
                os.killpg(self._process.pid, signal.SIGKILL)

    def _collect(self, stream: IO[bytes], into: bytearray) -> None:
        with stream:
            while chunk := os.read(stream.fileno(), 1 << 16):
                into += chunk
                if len(into) > _MOST_BYTES:
                    self._cut_short = f"The worker printed over {_MOST_BYTES:,} bytes. Write less."
                    self.kill()
                    return


def _feed(stream: IO[bytes], data: bytes) -> None:
    # A program may end without reading its input.
    with suppress(OSError), stream:
        stream.write(data)
