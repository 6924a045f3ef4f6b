"""LINKS.md, which has one part for each linked pack."""

import os
import re
from pathlib import Path
from urllib.parse import quote, unquote

from loccit._pack.model import layout
from loccit._pack.render.note_text import bullets
from loccit._pack.stored.open import Pack
from loccit._pack.use.linking.pair import Pair, opaque_name
from loccit._pack.use.linking.records import (
    CrossConflict,
    CrossReference,
    LinkPlace,
    Links,
)
from loccit._store.markdown import escape, frontmatter, link

LINKS = "LINKS.md"
TITLE = "# Cross-pack links: "
_PART = re.compile(rf"^(?={TITLE})", re.MULTILINE)
_PARTNER = re.compile(r"^<!-- linked: (\S+) -->$", re.MULTILINE)
_UNJUDGED = "Code compared only the amounts of numbered invoices and orders. No model has judged these."


def conflict_lines(pair: Pair, conflict: CrossConflict, home: int | None = None) -> list[str]:
    sides = [
        f"  - {_cite(pair, place, home)}" + (f": {escape(place['quote'])}" if place["quote"] else "")
        for place in conflict["places"]
    ]
    return [f"- {escape(conflict['subject'])}: {escape(conflict['explanation'])}", *sides]


def _cite(pair: Pair, place: LinkPlace, home: int | None) -> str:
    """A link from the copy in the pack `home`. Under redaction, none leads to the other folder."""
    pack, path = pair.sides[place["pack"]].pack, place["path"]
    file = pack.note_files.get(path) if path else "GLOSSARY.md"
    label = escape(path or "its glossary")
    if file and home is not None and (home == place["pack"] or not pair.strict):
        label = link(path or "its glossary", _way(pair.sides[home].pack.folder, pack.folder / file))
    cited = f" → src ({escape(place['citation'])})" if place["citation"] else ""
    return f"{escape(pair.names[place['pack']])}: {label}{cited}"


def _reference(pair: Pair, reference: CrossReference, home: int) -> str:
    origin, target = reference["places"]
    line = f"{_cite(pair, origin, home)} refers to {_cite(pair, target, home)}"
    return f"{line}, as {escape(reference['target'])}" if reference["target"] else line


def part_for(pair: Pair, home: int, found: Links, warnings: list[str]) -> str:
    """The part that goes into the file of the pack `home`, which is 0 or 1."""
    own, other = pair.sides[home].pack, pair.sides[1 - home].pack
    partner = f"#{opaque_name(other.root)}" if pair.strict else quote(os.fsencode(_way(own.root, other.root)))
    shared = [
        f"**{escape(entity['name'])}** — {'; '.join(_cite(pair, p, home) for p in entity['places'])}"
        for entity in found["shared_entities"]
    ]
    references = [_reference(pair, reference, home) for reference in found["cross_references"]]
    conflicts = [line for conflict in found["conflicts"] for line in conflict_lines(pair, conflict, home)]
    blocks = [
        [TITLE + " ↔ ".join(map(escape, pair.names))],
        [f"<!-- linked: {partner} -->"],
        *([escape(warning)] for warning in warnings),
        *(["## Shared entities"], bullets(shared)),
        *(["## Cross-references"], bullets(references)),
        *(["## Conflicts across packs"], [_UNJUDGED], conflicts or bullets([])),
    ]
    return "\n\n".join(map("\n".join, blocks))


def merged(pack: Pack, part: str) -> str:
    """The pack's LINKS.md with `part` in place of any earlier one about the same other pack."""

    def names(text: str) -> list[str]:
        return sorted(text.partition("\n")[0].removeprefix(TITLE).strip().split(" ↔ "))

    def partner(text: str) -> str:
        """Empty if the folder is unknown, or is no longer there."""
        way = unquote(marker[1]) if (marker := _PARTNER.search(text)) else ""
        if way.startswith("#") or not way:
            return way
        return f"#{opaque_name((pack.root / way).resolve())}" if (pack.root / way).is_dir() else ""

    def is_replaced(old: str) -> bool:
        return partner(old) == partner(part) if partner(old) else names(old) == names(part)

    parts = [part if is_replaced(old) else old.strip() for old in _PART.split(pack.text(LINKS))[1:]]
    return "\n".join([frontmatter(layout.GENERATED_BY), "\n\n".join(dict.fromkeys([*parts, part])), ""])


def _way(start: Path, target: Path) -> str:
    try:
        return Path(os.path.relpath(target, start)).as_posix()
    except ValueError:  # Another drive.
        return target.as_posix()
