"""What is known of a folder's files, kept by content in `.context/families.json` and paid for once."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from loccit._answers.families.kin import Kin
from loccit._answers.families.records import Card
from loccit._answers.families.resolving import links_among
from loccit._answers.families.stage import FamilyStage, job_for
from loccit._audit.jobs import Desk
from loccit._errors import InputError
from loccit._sources.folder.shelf import Shelf
from loccit._store.files import CONTEXT, cache_folder, confined, read_versioned, write_json
from loccit._store.lock import locked

FILE = "families.json"
# `ask` and `check` study no more new files than this, since nobody has accepted an estimate for it.
MOST_UNASKED = 100


class Register:
    """`files` gives the hash of each file that has text. With no `root`, nothing is stored."""

    def __init__(self, root: Path | None, shelf: Shelf, files: Mapping[str, str]) -> None:
        self._shelf, self._files = shelf, files
        self._file = confined(root, f"{CONTEXT}/{FILE}") if root else None
        self._cards = self._stored()

    @property
    def knows_changes(self) -> bool:
        return any(self._cards[sha256].changes for sha256 in self._files.values() if sha256 in self._cards)

    def _stored(self) -> dict[str, Card]:
        if not self._file or not self._file.exists():
            return {}
        record = read_versioned(self._file)
        try:
            return {sha256: Card.from_json(card) for sha256, card in record["cards"].items()}
        except (AttributeError, KeyError, TypeError):
            raise InputError(f"{self._file} is damaged, or is not Loccit's. Move it away.") from None

    @property
    def unstudied(self) -> list[str]:
        """A lone file has no other to change."""
        paths = [path for path, sha256 in self._files.items() if sha256 not in self._cards]
        return paths if len(self._files) > 1 else []

    def kin(self, day: str) -> Kin:
        cards = {path: self._cards[sha256] for path, sha256 in self._files.items() if sha256 in self._cards}
        # A copy under another name must not make a change ambiguous.
        first = {self._files[path]: path for path in reversed(cards)}
        distinct = {
            path: card for path, card in cards.items() if card.changes or first[self._files[path]] == path
        }
        return Kin(links_among(distinct), day, self.unstudied)

    def study(self, desk: Desk, suspects: Collection[str] = ()) -> None:
        """Read each new file's opening, and read on in those that change another. Raises `Waiting`.

        `suspects` are the hashes of files in which another reader has seen such a change.
        """
        before = dict(self._cards)
        self._read(desk, {path: self._files[path] in suspects for path in self.unstudied})
        further = [
            path
            for path, sha256 in self._files.items()
            if (card := self._cards.get(sha256)) and not card.read_on and (card.changes or sha256 in suspects)
        ]
        self._read(desk, dict.fromkeys(further, True))
        if self._cards != before:
            self._save()

    def _read(self, desk: Desk, read_on: Mapping[str, bool]) -> None:
        jobs = [
            job_for(self._shelf.get([path, self._files[path]]), read_on=read_on[path]) for path in read_on
        ]
        for path, done in zip(read_on, desk.ask(FamilyStage, jobs), strict=True):
            if done:
                self._cards[self._files[path]] = Card.from_json(done.result)

    def _save(self) -> None:
        if self._file:
            # Where it cannot be kept, the run's own orders still hold it.
            with suppress(PermissionError), locked(cache_folder(self._file.parent) / "families.lock"):
                cards = {sha256: card.to_json() for sha256, card in (self._stored() | self._cards).items()}
                write_json(self._file, {"schema_version": 1, "cards": self._shelf.redactor.guard_data(cards)})
