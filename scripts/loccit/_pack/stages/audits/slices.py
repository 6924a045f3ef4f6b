"""Passages of the sources in a random order that is blind to what the notes cite."""

from collections.abc import Callable
from typing import NamedTuple

from loccit._audit.record import Audit, Spot
from loccit._evidence.contents import contents_of
from loccit._evidence.passages import Passage
from loccit._evidence.pins import place_at
from loccit._pack.model.notes import Note
from loccit._pack.stages.context import BuildContext
from loccit._sources.folder.volume import Volume


class Slice(NamedTuple):
    key: str
    note: Note
    volume: Volume
    passage: Passage

    @property
    def words(self) -> str:
        return self.volume.words(self.passage.span)

    @property
    def was_repaired(self) -> bool:
        return self.key in self.note.repaired

    def spot(self, text: str = "") -> Spot:
        return Spot(self.note.id, place_at(self.volume, self.passage.span), f"tier {self.passage.tier}", text)


def slice_of(note: Note, volume: Volume, passage: Passage) -> Slice:
    return Slice(note.passage_key(volume.words(passage.span)), note, volume, passage)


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


def without(ranked: dict[str, list[Slice]], is_out: Callable[[Slice], bool]) -> dict[str, list[Slice]]:
    """The other slices, of the files that have any."""
    left = {path: [piece for piece in slices if not is_out(piece)] for path, slices in ranked.items()}
    return {path: slices for path, slices in left.items() if slices}


def unrepaired(ranked: dict[str, list[Slice]]) -> dict[str, list[Slice]]:
    """A passage that a repair has seen would test the repair. It is drawn only if there is no other."""
    return without(ranked, lambda piece: piece.was_repaired) or ranked
