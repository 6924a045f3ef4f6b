"""Deciding which of the last build's notes still hold, and moving their citations with the text."""

from dataclasses import dataclass, field, replace

from loccit._evidence.pins import Follower, place_at
from loccit._evidence.place import Place
from loccit._evidence.quotes.finder import find_live_quote
from loccit._pack.model.notes import DEPTHS, Claim, Note
from loccit._pack.model.standing import stands, why_lost
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.blank import depth_of, describe_source
from loccit._pack.stages.notes.claims import absent_values, caveats_at
from loccit._sources.folder.volume import Volume
from loccit._store.markdown import shorten

_LONGEST_WITHDRAWN = 120
_LOST = Place("moved", 0, 0, "")


@dataclass
class Changes:
    """The difference between the last build and the folder. The notes named here are the old ones."""

    kept: list[Note] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    modified: list[Note] = field(default_factory=list)
    deleted: list[Note] = field(default_factory=list)
    renamed: list[tuple[str, str]] = field(default_factory=list)
    moved: list[str] = field(default_factory=list)
    # Notes on unchanged files that must be written again, each with the reason.
    invalidated: dict[str, str] = field(default_factory=dict)

    def absorb(self, part: "Changes") -> None:
        for name in ("kept", "added", "modified", "deleted", "renamed", "moved"):
            getattr(self, name).extend(getattr(part, name))
        self.invalidated |= part.invalidated


def carry_over(build: BuildContext) -> Changes:
    changes = Changes()
    earlier = {note.path: note for note in build.previous.notes}
    vanished = [note for path, note in earlier.items() if path not in build.volumes]
    for path, volume in build.volumes.items():
        note = earlier.get(path) or next((n for n in vanished if _same_text(n, volume)), None)
        old_path, old_hash = (note.path, note.sha256) if note else ("", "")
        if note and _same_text(note, volume) and _follow(build, note, volume):
            changes.kept.append(note)
            if old_path != path:
                vanished.remove(note)
                changes.renamed.append((old_path, path))
            elif old_hash != volume.sha256:
                changes.moved.append(path)
        elif note and old_path == path:
            changes.modified.append(note)
        else:
            changes.added.append(path)
    changes.deleted = vanished
    _invalidate(build, changes)
    return changes


def _same_text(note: Note, volume: Volume) -> bool:
    """The same bytes count too, though a mended reader may give other text for them."""
    return note.sha256 == volume.sha256 or (note.origin != "imported" and note.content == volume.content)


def _follow(build: BuildContext, note: Note, volume: Volume) -> bool:
    """Point the note at `volume`, if all the text that it cites is still there or was misread."""
    is_same_file = note.sha256 == volume.sha256
    is_same_reading = is_same_file and note.extractor == volume.document.extractor
    if note.origin == "imported":
        if not is_same_reading:
            describe_source(build, note, volume)
        note.path = volume.path
        return True
    if is_same_reading and note.content == volume.content and all(stands(volume, c) for c in note.claims):
        note.path = volume.path
        return True
    follower = Follower(volume)
    followed = [_followed(volume, follower, claim, by_quote=is_same_file) for claim in note.claims]
    if not note.passes or not (_outlasts_its_reader(note, volume) if is_same_file else all(followed)):
        return False
    for claim, found in zip(note.claims, followed, strict=True):
        if not found:
            _withdraw(note, claim, why_lost(volume, claim))
    note.claims = []
    note.add(filter(None, followed))
    for audit in build.previous.audits.values():
        for spot in (s for item in (*audit.items, *audit.aside) for s in item.spots if s.note == note.id):
            spot.place = follower.follow(spot.place) or _LOST
    describe_source(build, note, volume)
    return True


def _outlasts_its_reader(note: Note, volume: Volume) -> bool:
    """An extractive note costs nothing to write again. No writer saw what a closed gap held."""
    has_more_text = len(note.unread) > len(volume.document.unread) or (note.empty and not volume.empty)
    return note.origin != "extractive" and not has_more_text


def _followed(volume: Volume, follower: Follower, claim: Claim, *, by_quote: bool) -> Claim | None:
    """The claim at the place where its words stand now, if they do and still give its values."""
    place, quote = follower.follow(claim.place), claim.quote
    if quote is not None and (place or by_quote):
        match = find_live_quote(volume.document, quote, (place or claim.place).loc)
        if not match.span:
            return None
        if not place or match.moved:
            cited = None if match.moved else volume.document.locate(claim.place.loc)
            place = place_at(volume, match.span, cited)
        place, quote = (
            place._replace(start=match.span.start, end=match.span.end),
            volume.live_words(match.span),
        )
    if not place:
        return None
    found = replace(claim, place=place, quote=quote, marked=caveats_at(volume, place.span))
    is_checked = claim.role == "key" and claim.origin == "model"
    has_lost_values = is_checked and not set(absent_values(volume, found)) <= set(claim.missing_values)
    return found if stands(volume, found) and not has_lost_values else None


def _withdraw(note: Note, claim: Claim, reason: str) -> None:
    words = shorten(claim.line, _LONGEST_WITHDRAWN)
    note.withdrawn[claim.id] = (
        f'the claim {claim.id} at ({claim.place.loc}), "{words}", is withdrawn: {reason}'
    )
    if claim.role == "key":
        note.removed.append(claim.id)  # It stays among those that the spot-check drew from.


def _invalidate(build: BuildContext, changes: Changes) -> None:
    # A note that is written again for a mended reader's sake is on a file that has not changed.
    edited = [note for note in changes.modified if note.sha256 != build.volumes[note.path].sha256]
    changed = {note.path for note in (*edited, *changes.deleted)} | build.changed_elsewhere
    new_anchors = set(build.settings.anchors) - set(build.previous.findings.get("anchors", []))
    for note in changes.kept:
        # An extractive note holds only its own file's words, so no other file can outdate it.
        note.stale = note.stale or (note.origin != "extractive" and not changed.isdisjoint(note.refers_to))
        if reason := _reason_to_rewrite(build, note, new_anchors):
            changes.invalidated[note.path] = reason
    changes.kept = [note for note in changes.kept if note.path not in changes.invalidated]


def _reason_to_rewrite(build: BuildContext, note: Note, new_anchors: set[str]) -> str | None:
    if note.recipe != build.settings.recipe and (
        build.desk or note.origin == "extractive" or build.redactor.redacts
    ):
        return "the domain or the redaction policy has changed"
    volume = build.volumes[note.path]
    if note.origin == "extractive" and note.claims and build.redactor.withholds(volume):
        return "the redaction rules cannot vouch for its language"
    if not build.desk:
        return None
    is_promoted = DEPTHS.index(depth_of(build, volume)) > DEPTHS.index(note.depth) and not volume.empty
    reasons = {
        f"it was {note.origin}, not written by a model here": note.origin != "model",
        "a claim of it rested on a misreading": bool(note.withdrawn),
        "a file that it refers to has changed": note.stale,
        "its last reading was incomplete": note.passes != ["A", "B"],
        "a new anchor question is about it": not new_anchors.isdisjoint(build.anchors_about(note.path)),
        "more files refer to it now": is_promoted and not build.anchors_about(note.path),
    }
    return next((reason for reason, applies in reasons.items() if applies), None)
