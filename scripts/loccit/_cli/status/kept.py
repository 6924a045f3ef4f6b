"""One thing that Loccit keeps, and where it stands."""

from collections.abc import Callable
from typing import Literal, NamedTuple, get_args

from loccit._errors import LoccitError

# The most urgent comes first.
State = Literal["damaged", "unfinished", "stale", "unjudged", "partial", "current"]
BY_URGENCY: tuple[State, ...] = get_args(State)
WITH_A_MODEL = ("--worker", "claude")


class Verdict(NamedTuple):
    state: State
    detail: str
    # The command that mends it, if one can.
    next: str | None = None


class Kept(NamedTuple):
    kind: str
    # Where it is stored.
    path: str
    verdict: Verdict


def examined(kind: str, path: object, examine: Callable[[], Verdict], repair: str | None = None) -> Kept:
    """What cannot be opened is damaged, and does not hide the rest."""
    try:
        return Kept(kind, str(path), examine())
    except (LoccitError, OSError) as error:
        return Kept(kind, str(path), Verdict("damaged", str(error), repair))
