"""LINKS.md: what two packs share, and where they differ. It has one part for each linked pack."""

import os
import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from loccit._errors import InputError
from loccit._pack.cues.candidates import conflicts_between
from loccit._pack.model import layout
from loccit._pack.privacy.names import file_names, is_generic
from loccit._pack.render.note_text import bullets
from loccit._pack.stored.open import Pack
from loccit._pack.use.link_sides import Mention, Side
from loccit._pack.use.rules import PARTIAL, is_redacted, own_file, partial_warning, require_full, showable
from loccit._store.files import Json, sha256_of, write_atomic
from loccit._store.markdown import escape, frontmatter, link, one_line, shorten
from loccit._work.workflow import Finished

_LINKS = "LINKS.md"
_TITLE = "# Cross-pack links: "
_PART = re.compile(rf"^(?={_TITLE})", re.MULTILINE)
_PARTNER = re.compile(r"^<!-- linked: (\S+) -->$", re.MULTILINE)
_CONFLICTS_PRINTED = 10
_STRICT = "The stricter redaction policy of the two packs applies to both copies, so nothing is quoted."
_UNJUDGED = "Code found these by comparing the sources' values. No model has judged them."


def link_packs(first: Pack, second: Pack, *, partial_ok: bool) -> Finished:
    if first.root == second.root:
        raise InputError(f"Both folders are {first.root}. Name two different folders.")
    packs = (first, second)
    for pack in packs:
        require_full(pack, "link", partial_ok=partial_ok)
    paths = [own_file(pack, _LINKS, f"^{_TITLE}") for pack in packs]
    pair = _Pair((Side(first), Side(second)))
    found = {
        "shared_entities": pair.shared_entities(),
        "cross_references": pair.cross_references(),
        "conflicts": pair.conflicts(),
    }
    warnings = pair.warnings()
    with ExitStack() as held:
        # Always in the same order, so that `link A B` and `link B A` cannot wait for each other.
        for root in sorted(pack.root for pack in packs):
            held.enter_context(layout.pack_lock(root))
        for at, path in enumerate(paths):
            write_atomic(path, _merged(packs[at], pair.part(at, found, warnings)))
    conflicts = [
        line for conflict in found["conflicts"][:_CONFLICTS_PRINTED] for line in pair.conflict(conflict)
    ]
    lines = [
        *warnings,
        f"Shared entities: {len(found['shared_entities'])}",
        f"Cross-references: {len(found['cross_references'])}",
        f"Conflicts across packs: {len(found['conflicts'])}",
        *conflicts,
        *["… the files have the rest."] * (len(found["conflicts"]) > _CONFLICTS_PRINTED),
        *(f"Links: {path}" for path in paths),
    ]
    summary = {"packs": pair.names, "files": list(map(str, paths)), **found, "redacted": bool(pair.strict)}
    return Finished(summary | {"warnings": warnings}, "\n".join(lines))


@dataclass
class _Pair:
    """A place is `{pack, path, citation}`, where `pack` is 0 or 1."""

    sides: tuple[Side, Side]

    def __post_init__(self) -> None:
        packs = [side.pack for side in self.sides]
        self.strict = next(filter(is_redacted, packs), None)
        # A medical folder is often named after its patient.
        names = [f"medical pack {_opaque(p.root)}" if is_redacted(p) else self._shown(p.name) for p in packs]
        # The other pack's names fall under the same policy.
        self._hidden = [
            file_names(p.source_hashes.items()) if self.strict and not p.settings.medical else {}
            for p in packs
        ]
        if self.strict:
            names = [
                n if is_redacted(p) or is_generic(p.name) else f"pack {_opaque(p.root)}"
                for n, p in zip(names, packs, strict=True)
            ]
        if names[0] == names[1]:
            top = os.path.commonpath([pack.root for pack in packs])
            names = [self._shown(pack.root.relative_to(top).as_posix()) for pack in packs]
        self.names = names

    def _shown(self, text: str) -> str:
        for side in self.sides:
            text = showable(side.pack, text)
        return one_line(text)

    def _place(self, at: int, mention: Mention) -> Json:
        path, (sheet, _, cells) = (
            self._hidden[at].get(mention.path, mention.path),
            mention.loc.rpartition("!"),
        )
        loc = cells if self.strict and not is_generic(sheet) else mention.loc
        return {"pack": at, "path": self._shown(path), "citation": self._shown(loc)}

    def warnings(self) -> list[str]:
        warnings = [_STRICT] * bool(self.strict)
        for name, side in zip(self.names, self.sides, strict=True):
            pack, notices = side.pack, side.library.drift_notices()
            notices = [notice for notice in notices if str(pack.root) not in notice]
            lines = [f"{partial_warning(pack)} Confidence: LOW."] * (pack.coverage != "100")
            if self.strict and not pack.settings.medical:
                # Its gaps and its changes name its files.
                lines = [f"{PARTIAL}: this pack is incomplete. Confidence: LOW."] * len(lines)
                notices = ["Its folder has changed since it was built."] * bool(notices)
            lines += ["Coverage is producer-reported."] * pack.imported
            warnings += [f"{name}: {self._shown(line)}" for line in (*lines, *notices)]
        return warnings

    def shared_entities(self) -> list[Json]:
        a, b = self.sides
        names = a.names | b.names
        for side in self.sides:
            # A medical pack's notes may keep identifiers. Its glossary never does.
            if is_redacted(side.pack):
                names = {key: name for key, name in names.items() if key in side.glossary}
        here, there = a.mentions(names), b.mentions(names)
        keys = here.keys() & there.keys()
        # "Hobnail Kitchens" adds nothing beside "Hobnail Kitchens Ltd" at the same places.
        shared = {
            names[key]: (here[key], there[key])
            for key in keys
            if not any(key != k and key in k and (here[k], there[k]) == (here[key], there[key]) for k in keys)
        }
        if not self.strict:
            shared |= {
                name: (a.symbols[name], b.symbols[name]) for name in a.symbols.keys() & b.symbols.keys()
            }
        return [
            {"name": name, "places": [self._place(0, mentions[0]), self._place(1, mentions[1])]}
            for name, mentions in sorted(shared.items())
            if name and self._shown(name) == name and "REDACTED" not in name
        ]

    def cross_references(self) -> list[Json]:
        found = {}
        for at, (side, other) in enumerate((self.sides, self.sides[::-1])):
            entities = {} if self.strict else other.mentions(other.names)
            for origin, target in side.references():
                # A name that both folders have, such as README.md, means the folder's own file.
                if side.files_named(target) and f"{other.pack.root.name}/" not in target:
                    continue
                places = [Mention(path, "") for path in other.files_named(target)]
                places += [other.symbols[target]] if target in other.symbols and not self.strict else []
                for place in places or other.entities_named(target, entities)[:1]:
                    found[at, origin, place] = {
                        "target": "" if self.strict else shorten(self._shown(target), 200),
                        "places": [self._place(at, origin), self._place(1 - at, place)],
                    }
        return list(found.values())

    def conflicts(self) -> list[Json]:
        """Under redaction only the places are kept, since the rest is made of the sources' words."""
        return [
            {
                "subject": "Differing values" if self.strict else self._shown(item["subject"]),
                "explanation": "see the places cited." if self.strict else self._shown(item["explanation"]),
                "places": [
                    self._place(side["pack"], Mention(side["source"], side["loc"]))
                    | {"quote": None if self.strict else self._shown(side["quote"])}
                    for side in item["sides"]
                ],
            }
            for item in conflicts_between(*(side.documents() for side in self.sides))
        ]

    def conflict(self, conflict: Json, home: int | None = None) -> list[str]:
        sides = [
            f"  - {self._cite(place, home)}" + (f": {escape(place['quote'])}" if place["quote"] else "")
            for place in conflict["places"]
        ]
        return [f"- {escape(conflict['subject'])}: {escape(conflict['explanation'])}", *sides]

    def _cite(self, place: Json, home: int | None) -> str:
        """A link from the copy in the pack `home`. Under redaction, none leads to the other folder."""
        pack, path = self.sides[place["pack"]].pack, place["path"]
        file = pack.note_files.get(path) if path else "GLOSSARY.md"
        label = escape(path or "its glossary")
        if file and home is not None and (home == place["pack"] or not self.strict):
            label = link(path or "its glossary", _way(self.sides[home].pack.folder, pack.folder / file))
        cited = f" → src ({escape(place['citation'])})" * bool(place["citation"])
        return f"{escape(self.names[place['pack']])}: {label}{cited}"

    def part(self, home: int, found: Json, warnings: list[str]) -> str:
        own, other = self.sides[home].pack, self.sides[1 - home].pack
        partner = f"#{_opaque(other.root)}" if self.strict else quote(os.fsencode(_way(own.root, other.root)))
        shared = [
            f"**{escape(entity['name'])}** — {'; '.join(self._cite(p, home) for p in entity['places'])}"
            for entity in found["shared_entities"]
        ]
        references = [
            f"{self._cite(origin, home)} refers to {self._cite(target, home)}"
            + f", as {escape(reference['target'])}" * bool(reference["target"])
            for reference in found["cross_references"]
            for origin, target in [reference["places"]]
        ]
        conflicts = [line for conflict in found["conflicts"] for line in self.conflict(conflict, home)]
        blocks = [
            [_TITLE + " ↔ ".join(map(escape, self.names))],
            [f"<!-- linked: {partner} -->"],
            *([escape(warning)] for warning in warnings),
            *(["## Shared entities"], bullets(shared)),
            *(["## Cross-references"], bullets(references)),
            *(["## Conflicts across packs"], [_UNJUDGED], conflicts or bullets([])),
        ]
        return "\n\n".join(map("\n".join, blocks))


def _merged(pack: Pack, part: str) -> str:
    """The pack's LINKS.md with `part` in place of any earlier one about the same other pack."""

    def names(text: str) -> list[str]:
        return sorted(text.partition("\n")[0].removeprefix(_TITLE).strip().split(" ↔ "))

    def partner(text: str) -> str:
        """Empty if the folder is unknown, or is no longer there."""
        way = unquote(marker[1]) if (marker := _PARTNER.search(text)) else ""
        if way.startswith("#") or not way:
            return way
        return f"#{_opaque((pack.root / way).resolve())}" if (pack.root / way).is_dir() else ""

    def is_replaced(old: str) -> bool:
        return partner(old) == partner(part) if partner(old) else names(old) == names(part)

    parts = [part if is_replaced(old) else old.strip() for old in _PART.split(pack.text(_LINKS))[1:]]
    return "\n".join([frontmatter(layout.GENERATED_BY), "\n\n".join(dict.fromkeys([*parts, part])), ""])


def _opaque(root: Path) -> str:
    return sha256_of(str(root))[:6]


def _way(start: Path, target: Path) -> str:
    try:
        return Path(os.path.relpath(target, start)).as_posix()
    except ValueError:  # Another drive.
        return target.as_posix()
