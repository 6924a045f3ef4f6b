"""An order, and the record of every attempt to answer it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, get_args

from loccit._store.files import Json

# From the weakest to the strongest.
Isolation = Literal["prompt_only", "observed", "enforced"]
State = Literal["open", "accepted", "failed"]
# Why the material itself stood in the way: the service declined it, it does not fit the model's context, or
# the reply never came to an end. Less material at once may succeed.
Setback = Literal["declined", "too_long", "unfinished"]
STATES: tuple[State, ...] = get_args(State)


def weakest(levels: Iterable[Isolation]) -> Isolation:
    return min(levels, key=get_args(Isolation).index, default="prompt_only")


@dataclass
class Attempt:
    """Who answered, how many characters went each way, and why the reply was refused, if it was."""

    worker: str
    isolation: Isolation
    sent: int
    received: int
    model: str | None = None
    refused: list[str] = field(default_factory=list)
    # As the service counted them, if it did: `input`, `output`, `cache_read` and `cache_write`.
    tokens: dict[str, int] = field(default_factory=dict)
    setback: Setback | None = None


@dataclass
class Order:
    """One job for a worker. The payload names the material; the text is rendered on demand."""

    id: str
    stage: str
    payload: Json
    state: State = "open"
    attempts: list[Attempt] = field(default_factory=list)
    result: Json = field(default_factory=dict)

    @property
    def accepted(self) -> bool:
        return self.state == "accepted"

    @property
    def isolation(self) -> Isolation:
        return weakest(attempt.isolation for attempt in self.attempts[-1:])

    @property
    def setback(self) -> Setback | None:
        return self.attempts[-1].setback if self.attempts else None

    @property
    def refusal(self) -> list[str]:
        """Why the last attempt was refused."""
        return self.attempts[-1].refused if self.attempts else []
