"""What people have ticked, corrected and said: the file that the page saves, and the ledger that keeps it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple, TypedDict, cast

from loccit._errors import InputError, LoccitError
from loccit._review.records import SignOff
from loccit._store.files import Json, read_versioned, write_json
from loccit._store.schema import schema_errors

LEDGER = "sign-offs.json"
_VERSION = 1


class Proposal(TypedDict, total=False):
    """A correction as the page saves it: a `value`, or else `strike` or `undo`."""

    value: str
    quote: str
    strike: bool
    undo: bool


class SavedEntry(TypedDict):
    item: str
    about: str
    basis: str
    at: str
    checked: bool
    comment: str
    correction: Proposal | None


class SavedFile(TypedDict):
    kind: Literal["pack", "table", "draft"]
    name: str
    by: str
    entries: list[SavedEntry]


class Item(NamedTuple):
    """A claim or a cell. Its `basis` changes with its words, and with the source under it."""

    key: str
    basis: str


def read_saved(path: Path) -> SavedFile:
    record = read_versioned(path, _VERSION)
    if errors := schema_errors("stored/review-saved", record):
        raise InputError(
            f"{path} is not a file that the review page saved ({errors[0]}). Save it again, under Sign-off."
        )
    return cast("SavedFile", record)


def load_ledger(path: Path) -> list[SignOff]:
    if not path.exists():
        return []
    entries = read_versioned(path, _VERSION).get("entries")
    if isinstance(entries, list) and all(
        isinstance(entry, dict) and entry.keys() >= SignOff.__required_keys__ for entry in entries
    ):
        return entries
    raise InputError(f"{path} is not a list of sign-offs that Loccit wrote. Restore it, or move it away.")


def save_ledger(path: Path, entries: list[SignOff]) -> None:
    write_json(path, {"schema_version": _VERSION, "generated_by": "loccit", "entries": entries})


def followed(entries: list[SignOff], bases: Mapping[str, str]) -> list[SignOff]:
    """`entries` under today's keys: a tick follows a file or a column that was only renamed."""
    keys = defaultdict(list)
    for key, basis in bases.items() if entries else ():
        keys[basis].append(key)
    return [
        {**entry, "item": keys[entry["basis"]][0]}
        if entry["item"] not in bases and len(keys[entry["basis"]]) == 1
        else entry
        for entry in entries
    ]


def standing_of(entry: SignOff, bases: Mapping[str, str]) -> str:
    """One word for an entry, as the page has it too. An entry that says nothing has none."""
    if not entry["checked"] and not entry["comment"]:
        return ""
    if bases.get(entry["item"]) != entry["basis"]:
        return "lapsed"
    if entry["checked"]:
        return "corrected" if entry["change"] == "corrected" else "checked"
    return "comment"


@dataclass
class Outcome:
    """What became of a saved file's entries."""

    by: str
    counts: Counter[str] = field(default_factory=Counter)
    # A line on each entry that does not count.
    problems: list[str] = field(default_factory=list)
    written: list[Path] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> Json:
        kinds = ("checked", "corrected", "struck", "restored", "comments", "lapsed", "refused", "known")
        counts = {kind: self.counts[kind] for kind in kinds}
        return {"by": self.by, **counts, "problems": self.problems, "written": list(map(str, self.written))}

    def lines(self) -> Iterator[str]:
        labels = {"comments": "with a comment", "known": "brought in before"}
        counted = [
            f"{count:,} {labels.get(kind, kind)}" for kind in self.to_json() if (count := self.counts[kind])
        ]
        yield f"Signed off by {self.by}: {', '.join(counted) or 'nothing is ticked'}."
        yield from (f"Written: {path}" for path in self.written)
        yield from self.problems


@dataclass
class Intake:
    """Brings a saved file into `ledger`. A product says what its items are, and makes the corrections."""

    ledger: list[SignOff]
    # Each item's basis today, by its key.
    bases: Mapping[str, str]
    # Makes a correction, and returns the item as it is then, or None if it was struck. It may refuse.
    correct: Callable[[str, Proposal, str], Item | None]
    mask: Callable[[str], str]
    # Today's key of an item that an earlier correction gave a new one.
    key_now: Callable[[str], str] = str

    def bring_in(self, saved: SavedFile) -> Outcome:
        """Each person has one entry on an item, and their later word replaces their earlier one."""
        outcome = Outcome(self.mask(saved["by"].strip()))
        kept = {(self.key_now(e["item"]), e["by"]): e for e in followed(self.ledger, self.bases)}
        items = {self.key_now(entry["item"]) for entry in saved["entries"]}
        if items and items.isdisjoint([*self.bases, *(item for item, _ in kept)]):
            raise InputError(
                f"Nothing that {outcome.by} signed off is in this {saved['kind']}. Name the folder that "
                "the page was made from. If it has been read anew since, review it again."
            )
        for entry in saved["entries"]:
            key = self.key_now(entry["item"])
            earlier = kept.get((key, outcome.by))
            if earlier and earlier["at"] >= entry["at"]:
                outcome.counts["known"] += 1
            elif signed := self._signed(key, entry, earlier, outcome):
                kept[key, outcome.by] = signed
        self.ledger = list(kept.values())
        return outcome

    def _signed(
        self, key: str, entry: SavedEntry, earlier: SignOff | None, outcome: Outcome
    ) -> SignOff | None:
        proposal, about = entry["correction"], self.mask(entry["about"])
        signed: SignOff = {
            "item": key,
            "about": about,
            "basis": entry["basis"],
            "seen": entry["basis"],
            "by": outcome.by,
            "at": entry["at"],
            "checked": entry["checked"],
            "comment": self.mask(entry["comment"].strip()),
            "change": None,
        }
        # Someone who goes on in a page that does not yet show their own correction has seen all there is.
        if earlier and proposal and earlier["seen"] == entry["basis"]:
            if earlier["change"] == "struck" and proposal.get("strike") and key not in self.bases:
                return {**earlier, "at": signed["at"], "comment": signed["comment"]}
            if earlier["basis"] == self.bases.get(key):
                signed["basis"] = earlier["basis"]
        if earlier and earlier["change"] == "corrected" and earlier["basis"] == signed["basis"]:
            signed["change"] = "corrected"
        if self.bases.get(key) != signed["basis"]:
            outcome.counts["lapsed"] += 1
            outcome.problems.append(f"Lapsed, since it or its source has changed: {about}")
            if proposal:
                wanted = self.mask(proposal.get("value", "")) or " ".join(proposal)
                signed["comment"] = f"{signed['comment']} (Correction not made: {wanted})".strip()
            return signed
        if proposal and not self._correct(signed, proposal, outcome):
            return None
        if signed["checked"] and not proposal:
            outcome.counts["checked"] += 1
        outcome.counts["comments"] += bool(signed["comment"])
        return signed

    def _correct(self, signed: SignOff, proposal: Proposal, outcome: Outcome) -> bool:
        """A refused entry is not kept, so the page still offers it to be mended."""
        try:
            now = self.correct(signed["item"], proposal, signed["comment"])
        except LoccitError as error:
            outcome.counts["refused"] += 1
            outcome.problems.append(f"Not corrected: {signed['about']}\n  {error}")
            return False
        if now:
            signed["item"], signed["basis"] = now
            signed["change"] = "restored" if proposal.get("undo") else "corrected"
        else:
            # If the claim is put back, that is not what they ticked.
            signed["change"], signed["checked"] = "struck", False
        outcome.counts[str(signed["change"])] += 1
        return True
