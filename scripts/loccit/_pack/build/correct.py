"""Listing a pack's claims, correcting or striking them, and taking that back."""

from functools import cached_property
from pathlib import Path
from typing import TypedDict

from loccit._errors import InputError, RefusalError
from loccit._pack.build.closing import closing
from loccit._pack.build.plan import Plan, Request, plan_build
from loccit._pack.build.workflow import build_without_model, shelf_for
from loccit._pack.model import layout
from loccit._pack.model.correction import Change
from loccit._pack.model.history import History
from loccit._pack.model.notes import Claim, Origin, Role
from loccit._pack.stages.notes.corrections import new_correction
from loccit._pack.stored.open import Pack, open_pack
from loccit._sources.folder.shelf import Shelf
from loccit._store.clock import timestamp
from loccit._store.names import as_stored
from loccit._work.workflow import Finished


class ListedClaim(TypedDict):
    id: str
    path: str
    citation: str
    role: Role
    text: str
    quote: str | None
    origin: Origin
    # None unless the spot-check judged it.
    supported: bool | None


def list_claims(pack: Pack, path: str | None) -> list[ListedClaim]:
    if path is not None:
        path = as_stored(Path(path).as_posix(), pack.note_files)
    if path is not None and path not in pack.note_files:
        raise InputError(f"{path} has no note in this pack. Give a source's path as INDEX.md lists it.")
    record = pack.load_record()
    audited = record.audited_claims()
    return [
        {
            "id": claim.id,
            "path": note.path,
            "citation": claim.place.loc,
            "role": claim.role,
            "text": claim.line,
            "quote": claim.quote,
            "origin": claim.origin,
            "supported": audited.get(claim.id),
        }
        for note in record.notes
        if path in (None, note.path)
        for claim in note.claims
    ]


class Corrector:
    """Checks changes one by one, and publishes them together. Its caller holds the pack's lock."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.record = pack.load_record()
        self.claims = self.record.claims_by_id()
        self.history = History(self.record)
        self.has_changes = False
        self._notices: list[str] = []

    @cached_property
    def _plan(self) -> Plan:
        return plan_build(Request(self.pack.root), with_model=False)

    @cached_property
    def _shelf(self) -> Shelf:
        return shelf_for(self.pack.root, self.pack.settings)

    def path_of(self, claim_id: str) -> str:
        if claim_id in self.claims:
            return self.claims[claim_id][0].path
        if claim_id in self.history.latest:
            return self.history.latest[claim_id]["source"]
        raise InputError(
            f"The pack of {self.pack.root} has no claim {claim_id}. `loccit claims` lists their IDs."
        )

    def change(self, claim_id: str, change: Change) -> str | None:
        """Returns the ID that the claim will have, or None if it is struck."""
        path, staleness = self.path_of(claim_id), self._plan.staleness
        if staleness and staleness.drifted:
            raise RefusalError(
                f"{staleness.drifted[0]} has changed since the pack was built. Build first, then correct."
            )
        if change.undo:
            return self._undo(claim_id)
        if claim_id not in self.claims:
            raise InputError(f"{claim_id} is no longer in its note. --undo takes its correction back.")
        note, claim = self.claims[claim_id]
        volume = self._shelf.read([s for s in self._plan.survey.sources if s.path == path])[path]
        entry = new_correction(volume, note, claim, change, timestamp())
        now = entry["now"]
        if now and (now["name"], now["text"], Claim.from_json(now).place) == (
            claim.name,
            claim.text,
            claim.place,
        ):
            return claim_id
        self.record.corrections.append(entry)
        self.has_changes = True
        if now and now["missing_values"]:
            lacking = ", ".join(now["missing_values"])
            self._notices.append(
                f"The cited text of {now['id']} lacks {lacking}; an auditor will judge that."
            )
        return str(now["id"]) if now else None

    def _undo(self, claim_id: str) -> str:
        entry = self.history.latest.get(claim_id)
        if not entry:
            raise InputError(f"{claim_id} has not been corrected or struck, so there is nothing to undo.")
        if "before" not in entry:
            raise RefusalError(f"The log does not hold what {claim_id} was before. Correct it again instead.")
        entry.update({"undone": timestamp(), "in_force": True})
        self.has_changes = True
        return entry["claim"]

    def publish(self) -> Finished:
        if not self.has_changes:
            return closing(self.pack, None, changed=False, notices=[])
        finished = build_without_model(self._plan, self.record.corrections)
        if self.pack.coverage == "100" and open_pack(self.pack.root).coverage != "100":
            self._notices.append(
                "No model has seen the change, so coverage is partial, and what the digest rested on the "
                "claim is marked stale. All else stands. A build with a model checks only what changed."
            )
        finished.notices[:0] = self._notices
        return finished


def correct_claim(folder: Path, claim_id: str, change: Change) -> Finished:
    """Check the change, log it, and publish the pack with it. An ID that the claim once had will do."""
    root = open_pack(folder).root
    with layout.pack_lock(root):
        corrector = Corrector(open_pack(root))
        was = corrector.history.id_now(claim_id)
        now = corrector.change(was, change)
        finished = corrector.publish()
    finished.summary["correction"] = {"was": was, "now": now, "path": corrector.path_of(was)}
    if not corrector.has_changes:
        said = f"{was} says that already, so nothing was changed."
    elif change.undo:
        said = f"Took back the last correction of {was}. The claim is {now} again."
    else:
        done = f"Corrected {was}, which is now {now}." if now else f"Struck {was}."
        said = f"{done} The same ID with --undo takes that back."
    finished.notices.insert(0, said)
    return finished
