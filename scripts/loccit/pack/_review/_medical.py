"""What the page may show of a medical pack."""

from typing import Any

from loccit.pack._stored import Pack
from loccit.store._files import Json

WITHHELD = "Withheld, because it repeats the source's words."
# Fields that code fills with IDs, times and fixed words, which a scrub could only damage.
_GENERATED = frozenset(
    {"id", "ids", "claim", "builtAt", "writtenAt", "strip", "state", "role", "origin", "confidence"}
)


def is_medical(pack: Pack) -> bool:
    """An imported pack has no settings, so the marks that its producer leaves must tell."""
    foreign_marks = pack.run.get("domain") == "medical" or pack.read("REDACTION.md") is not None
    return pack.settings.medical or (pack.imported and foreign_marks)


def shown(data: Json, medical: bool) -> Json:
    """`data` as it may stand on the page. Every text of the page passes through here."""
    if not medical:
        return data
    from loccit.evidence._redact import redact

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key in _GENERATED else clean(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [clean(item) for item in value]
        return redact(value).text if isinstance(value, str) else value

    cleaned: Json = clean(data)
    return cleaned
