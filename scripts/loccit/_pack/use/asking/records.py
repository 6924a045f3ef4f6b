"""The records of a question: those in its orders, and those that `ask --json` prints."""

from typing import Literal, TypedDict

from loccit._pack.model.notes import Confidence

Origin = Literal["note", "source"]


class Located(TypedDict):
    """A place that code has found in exactly this text of a source."""

    path: str
    sha256: str
    loc: str
    start: int
    end: int


class Piece(Located):
    """A piece of evidence."""

    # A line of the source's note; or None for a passage of the source, which is read only when it is shown.
    note: str | None


# "from" is a keyword, so these two cannot be written as classes.
_Quoted = TypedDict("_Quoted", {"quote": str | None, "from": Origin})
Citation = TypedDict(
    "Citation", {"path": str, "citation": str, "note_path": str | None, "quote": str | None, "from": Origin}
)


class Support(Located, _Quoted):
    """What a statement rests on. It has a quote only if that is the source's own words."""


class Statement(TypedDict):
    text: str
    places: list[Support]
    # Values that no evidence states, and how the model says it arrived at them.
    computed: list[str]
    working: str
    # Values that a note states, but the place that it cites does not.
    note_only: list[str]


class Answer(TypedDict):
    """A reply that has passed the checks."""

    statements: list[Statement]
    confidence: Confidence
    # What the evidence lacks, and the words with which to look for it.
    missing: str
    search: list[str]
    # Whether no second round, with the sources, is needed.
    suffices: bool
