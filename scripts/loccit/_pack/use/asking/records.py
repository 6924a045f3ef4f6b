"""The records of a question: those in its orders, and those that `ask --json` prints."""

from typing import Literal, NamedTuple, TypedDict

from loccit._pack.model.notes import Confidence
from loccit._store.files import Json

Origin = Literal["note", "source"]
# What must have been read whole before a statement may say that something is absent, or a list complete.
Needs = Literal["cited files", "all files"]


class Question(NamedTuple):
    """A run's settings. One that was begun by an earlier release has only the first four."""

    text: str
    history: list[list[str]]
    partial_ok: bool
    remember: bool
    from_sources: bool = False
    as_of: str | None = None
    accepts_estimate: bool = False
    # In a medical folder whose worker keeps a transcript: no order may show unmasked text.
    masked_only: bool = False

    @property
    def queries(self) -> list[str]:
        """A follow-up may name its subject only in the question before it."""
        return [self.text, *(f"{self.text} {asked}" for asked, _ in self.history[-1:])]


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


class _Judged(TypedDict, total=False):
    needs_whole: Needs
    # What the checker made of it.
    verdict: str
    objections: list[str]


class Statement(_Judged):
    text: str
    places: list[Support]
    # Values that no evidence states, and how the model says it arrived at them.
    computed: list[str]
    working: str
    # Values that a note states, but the place that it cites does not.
    note_only: list[str]


class Reading(TypedDict):
    """A file that the worker wants to see, from an address or else from its start."""

    file: str
    at: str


class TableWish(TypedDict):
    """The columns that answer a question, and which cells of the first one it asks for."""

    columns: list[Json]
    wanted: list[str]
    order: str


class _Wishes(TypedDict, total=False):
    read: list[Reading]
    table: TableWish


class Answer(_Wishes):
    """A reply that has passed the checks."""

    statements: list[Statement]
    confidence: Confidence
    # What the evidence lacks, and the words with which to look for it.
    missing: str
    search: list[str]
    # Whether no further round is needed.
    suffices: bool
