"""Deciding which of the last build's notes still hold, and moving their citations with the text."""

from dataclasses import dataclass, field

from loccit._evidence.pins import Follower
from loccit._evidence.place import Place
from loccit._pack.model.notes import DEPTHS, Note
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.blank import depth_of, describe_source
from loccit._sources.folder.volume import Volume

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
    return note.sha256 == volume.sha256 if note.origin == "imported" else note.content == volume.content


def _follow(build: BuildContext, note: Note, volume: Volume) -> bool:
    """Point the note at `volume`, if all the text that it cites is still there."""
    is_same_reading = (note.sha256, note.extractor) == (volume.sha256, volume.document.extractor)
    if is_same_reading:
        note.path = volume.path
        return True
    if note.origin == "imported":
        describe_source(build, note, volume)
        return True
    follower = Follower(volume)
    places = [follower.follow(claim.place) for claim in note.claims]
    if not all(places) or not note.passes:
        return False
    for claim, place in zip(note.claims, filter(None, places), strict=True):
        claim.place = place
    note.add([])
    for audit in build.previous.audits.values():
        for spot in (s for item in (*audit.items, *audit.aside) for s in item.spots if s.note == note.id):
            spot.place = follower.follow(spot.place) or _LOST
    describe_source(build, note, volume)
    return True


def _invalidate(build: BuildContext, changes: Changes) -> None:
    changed = {note.path for note in (*changes.modified, *changes.deleted)} | build.changed_elsewhere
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
    if not build.desk:
        return None
    volume = build.volumes[note.path]
    is_promoted = DEPTHS.index(depth_of(build, volume)) > DEPTHS.index(note.depth) and not volume.empty
    reasons = {
        f"it was {note.origin}, not written by a model here": note.origin != "model",
        "a file that it refers to has changed": note.stale,
        "its last reading was incomplete": note.passes != ["A", "B"],
        "a new anchor question is about it": not new_anchors.isdisjoint(build.anchors_about(note.path)),
        "more files refer to it now": is_promoted and not build.anchors_about(note.path),
    }
    return next((reason for reason, applies in reasons.items() if applies), None)
