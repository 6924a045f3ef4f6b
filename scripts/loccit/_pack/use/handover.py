"""A pack's claims, for another product to start from."""

from loccit._evidence.checked_claim import CheckedClaim
from loccit._pack.stored.open import Pack


def checked_claims(pack: Pack) -> dict[str, list[CheckedClaim]]:
    """The key claims of each file, less those that code or an auditor doubts.

    A medical pack keeps no quotes, and nobody has checked an imported one, so neither gives any.
    """
    if pack.is_medical or pack.imported:
        return {}
    record = pack.load_record()
    audited = record.audited_claims()
    return {
        note.path: [
            CheckedClaim(
                claim.line,
                claim.quote,
                claim.place.loc,
                note.sha256,
                "supported" if audited.get(claim.id) and claim.origin == "model" else "unjudged",
                claim.origin == "extractive",
            )
            for claim in note.key_claims
            if claim.quote and not claim.missing_values and audited.get(claim.id) is not False
        ]
        for note in record.notes
    }
