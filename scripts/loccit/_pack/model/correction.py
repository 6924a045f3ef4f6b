"""A user's correction of a claim."""

from dataclasses import dataclass
from typing import TypedDict

from loccit._pack.model.notes import Role
from loccit._store.files import Json


@dataclass
class Change:
    """What the user asks for. Whatever is not given stays as the claim has it."""

    strike: bool = False
    undo: bool = False
    name: str | None = None
    text: str | None = None
    quote: str | None = None
    at: str | None = None
    reason: str | None = None


class _Standing(TypedDict, total=False):
    # Whether the last build still found the words that it is about.
    in_force: bool
    # The claim as it was, which an undo puts back, and the time of that undo.
    before: Json
    undone: str


class Correction(_Standing):
    """One line of the log. `place` is a `Place` as JSON, and `now` a `Claim`; None if it was struck."""

    at: str
    source: str
    note: str
    claim: str
    role: Role
    was: str
    place: Json
    reason: str
    now: Json | None
