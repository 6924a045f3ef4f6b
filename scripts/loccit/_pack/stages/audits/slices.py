"""Passages of the sources in a random order that is blind to what the notes cite."""

from typing import NamedTuple

from loccit._evidence.passages import Passage
from loccit._pack.folder.places import place_at
from loccit._pack.folder.shelf import Volume
from loccit._pack.model.audit import Audit, Spot
from loccit._pack.model.notes import Note
from loccit._pack.stages.context import Build
from loccit._store.files import fingerprint


class Slice(NamedTuple):
    key: str
    note: Note
    volume: Volume
    passage: Passage

    @property
    def words(self) -> str:
        return self.volume.words(self.passage.span)

    def spot(self, text: str = "") -> Spot:
        return Spot(self.note.id, place_at(self.volume, self.passage.span), f"tier {self.passage.tier}", text)


def slice_of(note: Note, volume: Volume, passage: Passage) -> Slice:
    return Slice(fingerprint([note.id, volume.words(passage.span).split()]), note, volume, passage)


def ranked_slices(build: Build, audit: Audit, notes: list[Note]) -> dict[str, list[Slice]]:
    """For each file that has text, its slices by tier and, within a tier, at random."""
    ranked = {}
    for note in notes:
        volume = build.volumes[note.path]
        slices = {(piece := slice_of(note, volume, passage)).key: piece for passage in volume.passages}
        if slices:
            ranked[note.path] = sorted(slices.values(), key=lambda s: (s.passage.tier, audit.rank(s.key)))
    return ranked
