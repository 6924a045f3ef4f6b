"""Claims and notes: what a pack says about each file."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from loccit._evidence.place import Place
from loccit._sources.folder.genre import Genre
from loccit._store.files import Json, fingerprint, known_fields
from loccit._work.order import Isolation

Confidence = Literal["HIGH", "MEDIUM", "LOW"]
Depth = Literal["shallow", "standard", "deep"]
Origin = Literal["model", "extractive", "user", "imported"]
Role = Literal["purpose", "key", "reference"]

CONFIDENCES: tuple[Confidence, ...] = ("LOW", "MEDIUM", "HIGH")
DEPTHS: tuple[Depth, ...] = ("shallow", "standard", "deep")
_CODE_TYPES = ("symbol", "module", "test", "config", "route", "schema")
CLAIM_TYPES: dict[Genre, tuple[str, ...]] = {
    "code": _CODE_TYPES,
    "config": ("config", *(kind for kind in _CODE_TYPES if kind != "config")),
    "docs": ("spec", "decision", "example", "reference", "requirement"),
    "data": ("claim", "entity", "concept", "reference", "example"),
}
CAVEATS = {
    "quoted": "[quoted from an earlier message]",
    "partly quoted": "[partly quoted from an earlier message]",
    "unticked": "[its box is not ticked]",
    "partly unticked": "[part of this follows a box that is not ticked]",
}
NOTHING_ABSENT = "No expected topic was found to be absent."


def lowest(*levels: Confidence) -> Confidence:
    return min(levels, key=CONFIDENCES.index)


@dataclass
class Claim:
    """One line of a note. A reference's `name` is its target.

    `quote` is None where only offsets are kept, and in an imported note, which has neither.
    """

    id: str
    role: Role
    type: str
    name: str
    text: str
    place: Place
    quote: str | None
    origin: Origin
    # Whether the writer counts it among the few that a decision would rest on.
    decisive: bool = False
    # For a reference: whether its target is known to lie outside any folder, as a statute does.
    external: bool = False
    # Whether code corrected the location that the writer gave.
    moved: bool = False
    missing_values: list[str] = field(default_factory=list)
    # The kinds of marked text that its quote touches, among those of `CAVEATS`.
    marked: list[str] = field(default_factory=list)

    @property
    def line(self) -> str:
        line = f"{self.name}: {self.text}" if self.name and self.text else self.name or self.text
        return line + self.caveat

    @property
    def caveat(self) -> str:
        """What must follow its words wherever they are shown, with a space before it; or nothing."""
        return "".join(f" {CAVEATS[kind]}" for kind in self.marked)

    @property
    def shown(self) -> str:
        """Its line in the note, where a user's words must not pass for the source's or a model's."""
        if self.origin != "user":
            return self.line
        lacking = f"; the cited text lacks {', '.join(self.missing_values)}" if self.missing_values else ""
        return f"{self.line} (corrected by the user{lacking})"

    def to_json(self) -> Json:
        fields = {key: value for key, value in vars(self).items() if key != "place"}
        if not self.marked:
            del fields["marked"]
        return {**fields, **self.place._asdict()}

    @classmethod
    def from_json(cls, record: Json) -> "Claim":
        place = Place(record["loc"], record["start"], record["end"], record["pin"])
        return cls(place=place, **known_fields(cls, record))


@dataclass
class Note:
    # Stays the same when the file is renamed or its text only moves, and changes when it is read anew.
    id: str
    path: str
    sha256: str
    size: int
    scanned_at: str
    origin: Origin
    genre: Genre = "docs"
    depth: Depth = "standard"
    claims: list[Claim] = field(default_factory=list)
    does_not_cover: list[str] = field(default_factory=list)
    open_questions: list[str] = field(default_factory=list)
    todos: list[list[str]] = field(default_factory=list)
    # The writer's own view. `confidence` is what the audits leave of it.
    written_confidence: Confidence = "LOW"
    reason: str = ""
    confidence: Confidence = "LOW"
    # Why the confidence was lowered, and the auditors' issues that no repair settled.
    demotion: str = ""
    disputes: list[str] = field(default_factory=list)
    passes: list[str] = field(default_factory=list)
    # Claims that the spot-check took out. They stay in its population, so its rate stays as measured.
    removed: list[str] = field(default_factory=list)
    # Claims that rested on an earlier reader's misreading, each by its ID with the sentence that says so.
    withdrawn: dict[str, str] = field(default_factory=dict)
    # The keys of the passages that a repair has seen. No rate is taken from them.
    repaired: list[str] = field(default_factory=list)
    # Its basis before the user's corrections that no model has seen yet.
    corrected_from: str = ""
    # Whether a file that it refers to has changed since it was written.
    stale: bool = False
    refers_to: list[str] = field(default_factory=list)
    lines_total: int | None = None
    lines_read: int | None = None
    pages_total: int | None = None
    pages_read: int | None = None
    unread: list[list[str]] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    end_marker: str | None = None
    extractor: str = ""
    # A hash of the source's lines, whatever their order and spacing.
    content: str = ""
    # The domain and redaction policy that it was written under.
    recipe: str = ""
    isolation: Isolation | None = None
    empty: bool = False

    def with_role(self, role: Role) -> list[Claim]:
        return [claim for claim in self.claims if claim.role == role]

    @property
    def key_claims(self) -> list[Claim]:
        return self.with_role("key")

    @property
    def purpose(self) -> Claim | None:
        return next((claim for claim in self.claims if claim.role == "purpose"), None)

    @property
    def about(self) -> str:
        if purpose := self.purpose:
            return purpose.text + purpose.caveat
        if self.withdrawn:
            return "What the note said of the file was withdrawn."
        return "The file holds no text." if self.empty else "Not read."

    @property
    def basis(self) -> str:
        """Identifies what an auditor saw. Locations, and what code took out afterwards, do not count."""
        ids = sorted([*(claim.id for claim in self.claims), *dict.fromkeys([*self.removed, *self.withdrawn])])
        return fingerprint([self.id, ids, self.does_not_cover])

    def passage_key(self, words: str) -> str:
        """Names a passage of its file, wherever that has moved."""
        return fingerprint([self.id, words.split()])

    def add(self, claims: Iterable[Claim]) -> None:
        by_id = {claim.id: claim for claim in (*self.claims, *claims)}
        self.claims = sorted(by_id.values(), key=lambda claim: claim.place.start)

    def drop(self, claim_ids: Iterable[str]) -> None:
        dropped = set(claim_ids)
        self.claims = [claim for claim in self.claims if claim.id not in dropped]

    def to_json(self) -> Json:
        fields = {key: value for key, value in vars(self).items() if key != "claims"}
        optional = ("withdrawn", "repaired", "corrected_from")
        return {key: value for key, value in fields.items() if value or key not in optional}

    @classmethod
    def from_json(cls, record: Json) -> "Note":
        return cls(**known_fields(cls, record))


def basis_of(notes: Iterable[Note]) -> str:
    return fingerprint(sorted(note.basis for note in notes))


def uncorrected_basis(notes: Iterable[Note]) -> str:
    """The basis of the notes as a model last saw them, if only the user's corrections have changed them."""
    return fingerprint(sorted(note.corrected_from or note.basis for note in notes))
