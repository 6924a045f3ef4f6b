"""Bringing what a person did in the review page back into the pack."""

from pathlib import Path

from loccit._pack.build.correct import Corrector
from loccit._pack.model import layout
from loccit._pack.model.correction import Change
from loccit._pack.review.notes import basis_of_file
from loccit._pack.review.write import PAGE, write_review
from loccit._pack.stored.open import open_pack
from loccit._review.images import DEFAULT_BUDGET
from loccit._review.page import is_review_page
from loccit._review.sign_offs import (
    LEDGER,
    Intake,
    Item,
    Outcome,
    Proposal,
    SavedFile,
    load_ledger,
    save_ledger,
)
from loccit._store.files import confined


def sign_off_pack(folder: Path, saved: SavedFile) -> Outcome:
    root = open_pack(folder).root
    context = layout.context_of(root)
    with layout.pack_lock(root):
        corrector = Corrector(open_pack(root))
        pack, today = corrector.pack, corrector.pack.take_survey().hashes
        files = {note.path: basis_of_file(today.get(note.path)) for note in corrector.record.notes}
        paths = {claim_id: note.path for claim_id, (note, _) in corrector.claims.items()}

        def make(claim_id: str, proposal: Proposal, reason: str) -> Item | None:
            change = Change(
                strike=proposal.get("strike", False),
                undo=proposal.get("undo", False),
                text=proposal.get("value"),
                quote=proposal.get("quote", "").strip() or None,
                reason=reason,
            )
            now = corrector.change(claim_id, change)
            return Item(now, files[paths[claim_id]] + now) if now else None

        ledger = confined(context, LEDGER)
        bases = {claim_id: files[path] + claim_id for claim_id, path in paths.items()}
        intake = Intake(load_ledger(ledger), bases, make, pack.redactor.mask, corrector.history.id_now)
        outcome = intake.bring_in(saved)
        if corrector.has_changes:
            outcome.notices += corrector.publish().notices
        save_ledger(ledger, intake.ledger)
    if is_review_page(context / PAGE):
        outcome.written.append(Path(write_review(root, DEFAULT_BUDGET, None)["path"]))
    return outcome
