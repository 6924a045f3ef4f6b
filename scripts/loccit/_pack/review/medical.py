"""What the page may show of a medical pack."""

from typing import Any, TypeVar

from loccit._pack.review.sources import NotedSource
from loccit._pack.stored.open import Pack

# Fields that code fills with IDs, times and fixed words, which a scrub could only damage.
_GENERATED = frozenset(
    {"id", "ids", "claim", "builtAt", "writtenAt", "strip", "state", "role", "origin", "confidence"}
    | {"kind", "launcher", "folder", "moved", "item", "basis", "seen", "at", "change"}
)
# Our own medical packs already name their files safely, and links need the names to stay distinct.
_FILE_NAMES = frozenset({"path", "file"})

_Data = TypeVar("_Data")


def masked(pack: Pack, data: _Data, sources: list[NotedSource]) -> _Data:
    """`data`, which may speak of `sources`, as it may stand on the page. Every text passes through here."""
    redactor = pack.redactor
    if not redactor.redacts:
        return data
    volumes = [source.volume for source in sources if source.volume]
    for volume in volumes:
        redactor.study(volume)
    kept = _GENERATED if pack.imported else _GENERATED | _FILE_NAMES

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key in kept else clean(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [clean(item) for item in value]
        return redactor.retell(value, volumes) if isinstance(value, str) else value

    cleaned: _Data = clean(data)
    return cleaned
