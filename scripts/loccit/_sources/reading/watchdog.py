"""Ending a reader process that has stopped making progress, even inside native code, or lost its parent."""

import faulthandler
import os
import signal
import threading
import time

_stall_seconds = 0.0
_deadline = 0.0
_renewed = 0.0
_sink = -1


def start(stall_seconds: float, total_seconds: float) -> None:
    global _stall_seconds, _deadline, _renewed, _sink  # noqa: PLW0603 (there is one timer in a process)
    if _sink < 0:
        _sink = os.open(os.devnull, os.O_WRONLY)
    _stall_seconds, _deadline, _renewed = stall_seconds, time.monotonic() + total_seconds, 0.0
    made_progress()


def end_with_parent(lifeline: int) -> None:
    """Kill this process's group, Tesseract included, once the pipe `lifeline` closes.

    Only the parent holds its other end, which the system closes however the parent ends.
    """

    def wait() -> None:
        os.read(lifeline, 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()


def stop() -> None:
    faulthandler.cancel_dump_traceback_later()


def made_progress() -> None:
    """Readers call this after each page or picture. Outside a reader process it does nothing."""
    global _renewed  # noqa: PLW0603
    now = time.monotonic()
    if now < _deadline and now - _renewed > _stall_seconds / 100:
        _renewed = now
        faulthandler.dump_traceback_later(_stall_seconds, exit=True, file=_sink)
