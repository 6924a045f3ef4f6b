"""What a document says of itself and of others, and the links that code makes of that."""

import re
from dataclasses import asdict, dataclass, field
from typing import Literal, NamedTuple

from loccit._store.files import Json, known_fields

Kind = Literal["amends", "replaces", "ends"]
Standing = Literal["in force", "not yet in force", "lapsed"]
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def day_or_none(text: str | None) -> str | None:
    """A date that was masked is no date."""
    return text if text and _DAY.fullmatch(text) else None


class Identity(NamedTuple):
    """How one document names itself, or another."""

    title: str
    parties: list[str]
    date: str | None

    @classmethod
    def from_json(cls, record: Json) -> "Identity":
        return cls(record.get("title") or "", record.get("parties") or [], day_or_none(record.get("date")))


@dataclass
class Change:
    """It holds from `start` to `end`, both days included. A medical folder keeps no `quote`."""

    kind: Kind
    other: Identity
    citation: str
    quote: str | None = None
    start: str | None = None
    end: str | None = None
    doubt: str | None = None

    def standing(self, day: str) -> Standing:
        if self.start and day < self.start:
            return "not yet in force"
        return "lapsed" if self.end and self.end < day else "in force"

    def to_json(self) -> Json:
        return asdict(self) | {"other": self.other._asdict()}

    @classmethod
    def from_json(cls, record: Json) -> "Change":
        fields: Json = known_fields(cls, record) | {
            name: day_or_none(record[name]) for name in ("start", "end")
        }
        fields["other"] = Identity.from_json(record["other"])
        return cls(**fields)


@dataclass
class Card:
    """What a worker made of one file. Unless `read_on`, it saw only the opening."""

    identity: Identity
    changes: list[Change] = field(default_factory=list)
    read_on: bool = False

    def to_json(self) -> Json:
        changes = [change.to_json() for change in self.changes]
        return {**self.identity._asdict(), "changes": changes, "read_on": self.read_on}

    @classmethod
    def from_json(cls, record: Json) -> "Card":
        changes = list(map(Change.from_json, record["changes"]))
        return cls(Identity.from_json(record), changes, record["read_on"])


class Link(NamedTuple):
    """The file at `path` changes the one at `target`. With no target, `doubt` says why none was found."""

    path: str
    change: Change
    target: str | None
    doubt: str | None

    def describe(self, day: str | None) -> str:
        change = self.change
        period = f", with effect from {change.start}" if change.start else ""
        period += f" until {change.end}" if change.end else ""
        other = self.target or change.other.title or "another document"
        standing = f". This change, as of {day}: {change.standing(day)}" if day else ""
        line = f"{self.path} ({change.citation}) {change.kind} {other}{period}{standing}."
        return f"{line} {self.doubt}" if self.doubt else line

    def to_json(self, day: str) -> Json:
        change = self.change
        return {
            "path": self.path,
            "kind": change.kind,
            "target": self.target,
            "citation": change.citation,
            "quote": change.quote,
            "from": change.start,
            "until": change.end,
            "standing": change.standing(day),
            "doubt": self.doubt,
        }
