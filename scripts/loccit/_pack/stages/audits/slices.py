"""Passages of the sources in a random order that is blind to what the notes cite."""

from typing import NamedTuple

from loccit._audit.record import Audit, Spot
from loccit._evidence.contents import contents_of
from loccit._evidence.passages import Passage
from loccit._evidence.pins import place_at
from loccit._pack.model.notes import Note
from loccit._pack.stages.context import BuildContext
from loccit._sources.folder.volume import Volume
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


def ranked_slices(build: BuildContext, audit: Audit, notes: list[Note]) -> dict[str, list[Slice]]:
    """For each file that has text, its slices by tier and, within a tier, at random."""
    ranked = {}
    for note in notes:
        volume = build.volumes[note.path]
        slices = {
            (piece := slice_of(note, volume, passage)).key: piece for passage in contents_of(volume).passages
        }
        if slices:
            ranked[note.path] = sorted(slices.values(), key=lambda s: (s.passage.tier, audit.rank(s.key)))
    return ranked
