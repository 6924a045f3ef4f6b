"""Putting one order to a model, and the ways in which that can end."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Protocol

from loccit._work.order import Order, Setback
from loccit._work.render import Prompt
from loccit._work.submit import Answer

ROLE = (
    "You answer one work order. It holds all your instructions and all your material. Read the whole "
    "of it, judge with care, and give the JSON object that it asks for"
)
SETBACKS: dict[Setback, str] = {
    "declined": "The service declined this material.",
    "too_long": "This material does not fit the model's context.",
    "unfinished": "The reply was cut off before its end. Write less.",
}
# The services give these errors no code of their own, so they are known by their messages.
_ERROR_MESSAGES: dict[Setback, re.Pattern[str]] = {
    "declined": re.compile("content filter|safeguards flagged|usage policy", re.I),
    "too_long": re.compile("too long|too large|context (?:size|length|window|limit)", re.I),
    "unfinished": re.compile("output token", re.I),
}
_OUT_OF_FUNDS = re.compile("credit balance|reached your specified", re.I)


@dataclass
class Busy:
    """A rate limit or an outage: the order is sent again later, and uses no attempt."""

    reason: str
    # How long the service asked us to wait.
    seconds: float = 0


@dataclass
class Crash:
    """The call failed, and it is not yet known whether the order is to blame."""

    reason: str


Outcome = Answer | Busy | Crash


class Call(Protocol):
    def wait(self, seconds: float) -> Outcome:
        """Runs in a thread of its own. Raises `RunStoppedError` when no order could succeed."""

    def kill(self) -> None: ...


class Caller(ABC):
    """A worker that takes one call for each order."""

    @abstractmethod
    def start(self, order: Order, prompt: Prompt) -> Call: ...

    @abstractmethod
    def failure(self, reason: str, setback: Setback | None = None) -> Answer: ...


class Request:
    """A call through a library. `send` reads a stream, and gives that up once its event is set."""

    def __init__(self, caller: Caller, send: Callable[[float, threading.Event], Outcome]) -> None:
        self._caller, self._send = caller, send
        self._over = threading.Event()

    def wait(self, seconds: float) -> Outcome:
        outcome: Future[Outcome] = Future()

        def send() -> None:
            try:
                # The library's own limit is the later one, so that a slow reply is never taken for an outage.
                outcome.set_result(self._send(2 * seconds, self._over))
            except Exception as error:
                outcome.set_exception(error)
            self._over.set()

        # A read from a socket cannot be interrupted, so nothing waits for this thread to end.
        threading.Thread(target=send, daemon=True).start()
        in_time = self._over.wait(seconds) and outcome.done()
        self._over.set()
        return outcome.result() if in_time else self._caller.failure(no_reply_within(seconds))

    def kill(self) -> None:
        self._over.set()


def no_reply_within(seconds: float) -> str:
    return f"No reply came within {seconds:g} seconds (--timeout sets the limit)."


def setback_in(error_message: str) -> Setback | None:
    return next((kind for kind, words in _ERROR_MESSAGES.items() if words.search(error_message)), None)


def is_out_of_funds(error_message: str) -> bool:
    """An empty balance or a spending limit comes as a 400, like a fault of the order."""
    return bool(_OUT_OF_FUNDS.search(error_message))


def seconds_in(retry_after: str | None) -> float:
    """The wait that a `Retry-After` header asks for."""
    return float(retry_after) if retry_after and re.fullmatch(r"[0-9]+(?:\.[0-9]+)?", retry_after) else 0
