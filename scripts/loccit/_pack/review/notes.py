"""A note as the page shows it. A mark says what was checked just now, not what the pack says of itself."""

from loccit._pack.model.notes import Claim
from loccit._pack.model.record import Record
from loccit._pack.review.source import Source
from loccit._pack.review.strip import strip_of, strip_units
from loccit._store.files import Json


def note_of(source: Source, record: Record, verdicts: dict[str, bool]) -> Json:
    note = source.note
    if not note:
        return {"claims": []}
    claims = sorted(note.claims, key=lambda claim: ("purpose", "key", "reference").index(claim.role))
    document = source.volume.document if source.volume else None
    return {
        "claims": [_claim(source, claim, verdicts.get(claim.id)) for claim in claims],
        "reason": " ".join(filter(None, [note.demotion, note.reason, *note.remarks])),
        "absent": note.does_not_cover,
        "questions": [*note.open_questions, *([] if source.private else note.disputes)],
        "todos": [] if source.private else note.todos,
        "unread": note.unread,
        "corrections": sum(entry["source"] == note.path for entry in record.corrections),
        "holes": source.holes,
        "unreadUnits": [[units[0], units[-1]] for units in map(document.units_in, source.unread_spans)]
        if document
        else [],
        "stripUnits": strip_units(source),
    }


def _claim(source: Source, claim: Claim, supported: bool | None) -> Json:
    spans = source.spans[claim.id]
    is_found = bool(spans) and claim.origin != "imported"
    has_moved = is_found and (source.state == "changed" or spans[0] != claim.place.span)
    return {
        "id": claim.id,
        "role": claim.role,
        "origin": claim.origin,
        "name": claim.name,
        "text": claim.text,
        "loc": source.volume.document.cite(spans[0]) if has_moved and source.volume else claim.place.loc,
        "found": is_found,
        # A verdict was about the text as it stood.
        "supported": supported if is_found and source.state == "current" else None,
        "decisive": claim.decisive,
        "lacks": [] if source.private else claim.missing_values,
        "marks": [] if source.private else [source.mark(span, 1 + claim.decisive) for span in spans],
        "lostQuote": None if is_found or source.private else claim.quote,
    }


def entry_of(source: Source, body: Json) -> Json:
    """What the overview needs of a file, so that it can appear before any text is unpacked."""
    claims, note = body["claims"], source.note
    return {
        "path": source.path,
        "state": source.state,
        "problem": source.problem,
        "origin": note.origin if note else None,
        "confidence": note.confidence if note else None,
        "stale": bool(note and note.stale),
        "ids": " ".join(claim["id"] for claim in claims),
        "claims": len(claims),
        "found": sum(claim["found"] for claim in claims),
        "supported": sum(claim["supported"] is True for claim in claims),
        **strip_of(source),
    }
