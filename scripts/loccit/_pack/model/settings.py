"""What the user chose for a pack. It is recorded, and holds until a later build changes it."""

from dataclasses import asdict, dataclass, field

from loccit._store.files import Json, known_fields

MAX_FILES = 200
MAX_ANCHORS = 5


@dataclass
class Settings:
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    acknowledged: list[str] = field(default_factory=list)
    anchors: list[str] = field(default_factory=list)
    domain: str | None = None
    # The overrides of a medical pack's policy; empty for the default.
    redaction: list[str] = field(default_factory=list)
    split: bool = False

    @property
    def medical(self) -> bool:
        return self.domain == "medical"

    @property
    def recipe(self) -> str:
        """A note is reused only under the recipe that it was written for. No redaction override alters it."""
        return self.domain or ""

    def to_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, record: Json) -> "Settings":
        return cls(**known_fields(cls, record))
