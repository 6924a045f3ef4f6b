"""Saying how far code has come with a folder's files, once that takes long enough to wonder."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from time import monotonic
from typing import TypeVar

_QUIET_SECONDS = 3
_SECONDS_BETWEEN_LINES = 5
_Thing = TypeVar("_Thing")


@dataclass
class _Listener:
    say: Callable[[str], None]
    due: float


_LISTENER: ContextVar[_Listener | None] = ContextVar("listener", default=None)


@contextmanager
def reported_to(say: Callable[[str], None]) -> Iterator[None]:
    token = _LISTENER.set(_Listener(say, monotonic() + _QUIET_SECONDS))
    try:
        yield
    finally:
        _LISTENER.reset(token)


def counted(doing: str, things: Iterable[_Thing], total: int) -> Iterator[_Thing]:
    """`things`, reported by count only: a file's name may identify someone, and must not reach a log."""
    listener = _LISTENER.get()
    for done, thing in enumerate(things, 1):
        if listener and monotonic() >= listener.due:
            listener.say(f"{doing}: {done} of {total}")
            listener.due = monotonic() + _SECONDS_BETWEEN_LINES
        yield thing
