"""Listing a pack's claims, and correcting or striking one."""

from pathlib import Path
from typing import TypedDict

from loccit._errors import InputError, RefusalError
from loccit._pack.build.plan import Request, plan_build
from loccit._pack.build.workflow import build_without_model, shelf_for
from loccit._pack.model import layout
from loccit._pack.model.correction import Change
from loccit._pack.model.notes import Origin, Role
from loccit._pack.stages.notes.corrections import new_correction
from loccit._pack.stored.open import Pack, open_pack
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


def correct_claim(folder: Path, claim_id: str, change: Change) -> Finished:
    """Check the change, log it, and publish the pack with it."""
    root = open_pack(folder).root
    with layout.pack_lock(root):
        pack = open_pack(root)
        found = pack.load_record().claims_by_id().get(claim_id)
        if not found:
            raise InputError(f"The pack of {root} has no claim {claim_id}. `loccit claims` lists their IDs.")
        note, claim = found
        plan = plan_build(Request(root), with_model=False)
        if plan.staleness and plan.staleness.drifted:
            raise RefusalError(
                f"{plan.staleness.drifted[0]} has changed since the pack was built. Build "
                "first, then correct."
            )
        sources = [source for source in plan.survey.sources if source.path == note.path]
        volume = shelf_for(root, pack.settings).read(sources)[note.path]
        entry = new_correction(volume, note, claim, change, timestamp())
        finished = build_without_model(plan, [entry])
    now = entry["now"]
    finished.summary["correction"] = {"was": claim_id, "now": now and now["id"], "path": note.path}
    finished.notices.insert(
        0, f"Corrected {claim_id}, which is now {now['id']}." if now else f"Struck {claim_id}."
    )
    if now and now["missing_values"]:
        finished.notices.insert(
            1, f"The cited text lacks {', '.join(now['missing_values'])}; an auditor will judge that."
        )
    if pack.coverage == "100":
        finished.notices.append(
            "The audits and the digest were of the note as it was, so code has written a plain digest. "
            "A build with a model checks only what changed, and writes the digest again."
        )
    return finished
