"""A note as the page shows it. A mark says what was checked just now, not what the pack says of itself."""

from loccit._pack.model.history import History
from loccit._pack.model.notes import Claim
from loccit._pack.review.sources import NotedSource
from loccit._review.records import FileEntry, ShownClaim, ShownNote, Strip
from loccit._review.source import IMPORTANT, USEFUL
from loccit._review.strip import empty_strip, strip_of, strip_units, unread_strip
from loccit._store.files import fingerprint

_ROLES_IN_ORDER = ("purpose", "key", "reference")
_BASIS_LENGTH = 10


def basis_of_file(sha256: str | None) -> str:
    """A tick is about a claim's ID, which names its words and its quote, and about the file as it is."""
    return fingerprint(sha256, _BASIS_LENGTH)


def note_of(source: NotedSource, history: History, verdicts: dict[str, bool]) -> ShownNote:
    note = source.note
    if not note:
        return {"claims": []}
    claims = sorted(note.claims, key=lambda claim: _ROLES_IN_ORDER.index(claim.role))
    document, private = source.shown.document, source.shown.private
    unread = [document.units_in(span) for span in source.unread_spans] if document else []
    return {
        "claims": [_claim(source, claim, verdicts.get(claim.id), history) for claim in claims],
        "reason": " ".join(filter(None, [note.demotion, note.reason, *note.remarks])),
        "absent": note.does_not_cover,
        "questions": [*note.open_questions, *([] if private else note.disputes)],
        "todos": [] if private else note.todos,
        "unread": note.unread,
        "struck": [(key, e["was"]) for key, e in history.struck().items() if e["source"] == note.path],
        "holes": source.shown.holes,
        "unreadUnits": [[units[0], units[-1]] for units in unread],
        "stripUnits": strip_units(source.shown),
    }


def _claim(source: NotedSource, claim: Claim, supported: bool | None, history: History) -> ShownClaim:
    spans, private = source.spans[claim.id], source.shown.private
    weight = IMPORTANT if claim.decisive else USEFUL
    is_found = bool(spans) and claim.origin != "imported"
    has_moved = is_found and (source.state == "changed" or spans[0] != claim.place.span)
    return {
        "id": claim.id,
        "role": claim.role,
        "origin": claim.origin,
        "name": claim.name,
        "text": claim.text + claim.caveat,
        "loc": source.volume.document.cite(spans[0]) if has_moved and source.volume else claim.place.loc,
        "found": is_found,
        # A verdict was about the text as it stood.
        "supported": supported if is_found and source.state == "current" else None,
        "decisive": claim.decisive,
        "lacks": [] if private else claim.missing_values,
        "marks": [] if private else [source.shown.mark(span, weight) for span in spans],
        "cites": [] if private else list(map(source.shown.name_of, source.lines_cited_by(claim))),
        "lostQuote": None if is_found or private else claim.quote,
        "was": history.latest[claim.id]["was"] if claim.id in history.latest else None,
    }


def entry_of(source: NotedSource, body: ShownNote) -> FileEntry:
    claims, note = body["claims"], source.note
    return {
        "path": source.path,
        "state": source.state,
        "problem": source.problem,
        "origin": note.origin if note else None,
        "confidence": note.confidence if note else None,
        "stale": bool(note and note.stale),
        "basis": basis_of_file(source.sha256),
        "ids": " ".join(claim["id"] for claim in claims),
        "claims": len(claims),
        "found": sum(claim["found"] for claim in claims),
        "supported": sum(claim["supported"] is True for claim in claims),
        **_strip(source),
    }


def _strip(source: NotedSource) -> Strip:
    if source.state == "gone":
        return empty_strip()
    if not source.note:
        return unread_strip()
    cited = [span for spans in source.spans.values() for span in spans]
    cited += [span for claim in source.note.claims for span in source.lines_cited_by(claim)]
    return strip_of(source.shown, cited, source.unread_spans)
