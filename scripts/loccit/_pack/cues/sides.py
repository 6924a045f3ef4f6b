"""How a finding points at its sources."""

import re
from collections.abc import Mapping
from typing import Any

from loccit._pack.cues.read_folder import ReadFolder
from loccit._pack.model.findings import ConflictSide
from loccit._pack.model.notes import Claim, Note
from loccit._sources.document import Span


def side_of_claim(note: Note, claim: Claim) -> ConflictSide:
    loc, start, end, _ = claim.place
    return {
        "source": note.path,
        "loc": loc,
        "start": start,
        "end": end,
        "quote": claim.quote,
        "claim": claim.id,
    }


def claim_at(note: Note | None, start: int, end: int) -> Claim | None:
    """The claim whose quote shares most with these offsets."""

    def shared(claim: Claim) -> int:
        return min(end, claim.place.end) - max(start, claim.place.start)

    return (
        max((claim for claim in note.key_claims if shared(claim) > 0), key=shared, default=None)
        if note
        else None
    )


def storable(build: ReadFolder, text: str, place: Mapping[str, Any] | None = None) -> str:
    """Every text that a finding takes from a source passes through here before it is stored.

    `place` is where its words were copied from. What stands around them may show that they are identifiers.
    """
    if not build.redactor.redacts:
        # Looking up the volume would read a file of a split pack for nothing.
        return text
    if not place:
        return build.redactor.mask(text)
    volume, span = build.volumes[place["source"]], Span(place["start"], place["end"])
    retold = build.redactor.retell_at(text, volume, span, copied=False)
    # Code writes dates its own way, and then nothing shows that they are dates of birth.
    return (
        re.sub(r"\[DATE:\d+\]", "[REDACTED:dob]", retold)
        if build.redactor.hides_birth_date(volume, span)
        else retold
    )
