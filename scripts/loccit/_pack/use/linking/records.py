"""What two packs have in common, as `link --json` prints it."""

from typing import TypedDict


class LinkPlace(TypedDict):
    # 0 for the first pack, 1 for the second.
    pack: int
    # Empty for a glossary entry that links no note.
    path: str
    citation: str


class QuotedPlace(LinkPlace):
    # None under redaction.
    quote: str | None


class SharedEntity(TypedDict):
    name: str
    places: list[LinkPlace]


class CrossReference(TypedDict):
    # The words of the reference; empty under redaction.
    target: str
    # Where it stands, and where it leads.
    places: list[LinkPlace]


class CrossConflict(TypedDict):
    subject: str
    explanation: str
    places: list[QuotedPlace]


class Links(TypedDict):
    shared_entities: list[SharedEntity]
    cross_references: list[CrossReference]
    conflicts: list[CrossConflict]
