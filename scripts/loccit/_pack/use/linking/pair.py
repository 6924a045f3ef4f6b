"""What two packs share, and where they differ, in words that both may hold."""

import os
from dataclasses import dataclass
from pathlib import Path

from loccit._pack.cues.candidates import conflicts_between
from loccit._pack.privacy.names import file_names, is_generic
from loccit._pack.use.linking.records import (
    CrossConflict,
    CrossReference,
    LinkPlace,
    QuotedPlace,
    SharedEntity,
)
from loccit._pack.use.linking.side import Mention, Side
from loccit._pack.use.rules import PARTIAL, is_redacted, partial_warning, showable
from loccit._store.files import Json, sha256_of
from loccit._store.markdown import one_line, shorten

_STRICT = "The stricter redaction policy of the two packs applies to both copies, so nothing is quoted."
_LONGEST_TARGET = 200
_OPAQUE_LENGTH = 6


@dataclass
class Pair:
    """`strict` is a medical pack among the two, if there is one. Its policy then holds for both."""

    sides: tuple[Side, Side]

    def __post_init__(self) -> None:
        packs = [side.pack for side in self.sides]
        self.strict = next(filter(is_redacted, packs), None)
        # A medical folder is often named after its patient.
        names = [
            f"medical pack {opaque_name(p.root)}" if is_redacted(p) else self._shown(p.name) for p in packs
        ]
        # The other pack's names fall under the same policy.
        self._hidden = [
            file_names(p.source_hashes.items()) if self.strict and not p.settings.medical else {}
            for p in packs
        ]
        if self.strict:
            names = [
                n if is_redacted(p) or is_generic(p.name) else f"pack {opaque_name(p.root)}"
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

    def _place(self, at: int, mention: Mention) -> LinkPlace:
        path = self._hidden[at].get(mention.path, mention.path)
        # A sheet may be named after a patient too.
        sheet, _, cells = mention.loc.rpartition("!")
        loc = cells if self.strict and not is_generic(sheet) else mention.loc
        return {"pack": at, "path": self._shown(path), "citation": self._shown(loc)}

    def warnings(self) -> list[str]:
        warnings = [_STRICT] if self.strict else []
        for name, side in zip(self.names, self.sides, strict=True):
            warnings += [f"{name}: {self._shown(line)}" for line in self._warnings_on(side)]
        return warnings

    def _warnings_on(self, side: Side) -> list[str]:
        pack, lines = side.pack, []
        # Its gaps and its changes name its files, which the other pack's policy may forbid.
        hides_names = self.strict and not pack.settings.medical
        if pack.coverage != "100":
            warning = f"{PARTIAL}: this pack is incomplete." if hides_names else partial_warning(pack)
            lines.append(f"{warning} Confidence: LOW.")
        if pack.imported:
            lines.append("Coverage is producer-reported.")
        notices = [notice for notice in side.library.drift_notices() if str(pack.root) not in notice]
        if notices and hides_names:
            notices = ["Its folder has changed since it was built."]
        return lines + notices

    def shared_entities(self) -> list[SharedEntity]:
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

    def cross_references(self) -> list[CrossReference]:
        found: dict[tuple[int, Mention, Mention], CrossReference] = {}
        for at, (side, other) in enumerate((self.sides, self.sides[::-1])):
            entities = {} if self.strict else other.mentions(other.names)
            for origin, target in side.references():
                # A name that both folders have, such as README.md, means the folder's own file.
                if side.files_named(target) and f"{other.pack.root.name}/" not in target:
                    continue
                places = [Mention(path, "") for path in other.files_named(target)]
                if target in other.symbols and not self.strict:
                    places.append(other.symbols[target])
                for place in places or other.entities_named(target, entities)[:1]:
                    found[at, origin, place] = {
                        "target": "" if self.strict else shorten(self._shown(target), _LONGEST_TARGET),
                        "places": [self._place(at, origin), self._place(1 - at, place)],
                    }
        return list(found.values())

    def conflicts(self) -> list[CrossConflict]:
        """Under redaction only the places are kept, since the rest is made of the sources' words."""
        conflicts = []
        for item in conflicts_between(*(side.documents() for side in self.sides)):
            subject, explanation = "Differing values", "see the places cited."
            if not self.strict:
                subject, explanation = self._shown(item["subject"]), self._shown(item["explanation"])
            places = [self._quoted(side) for side in item["sides"]]
            conflicts.append(CrossConflict(subject=subject, explanation=explanation, places=places))
        return conflicts

    def _quoted(self, side: Json) -> QuotedPlace:
        place = self._place(side["pack"], Mention(side["source"], side["loc"]))
        return {**place, "quote": None if self.strict else self._shown(side["quote"])}


def opaque_name(root: Path) -> str:
    return sha256_of(str(root))[:_OPAQUE_LENGTH]
