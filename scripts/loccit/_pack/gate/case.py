"""What the gate looks at. A build and `verify` fill it in the same way."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from loccit._errors import InputError
from loccit._pack.folder.cross_index import CrossIndex
from loccit._pack.model.notes import Note
from loccit._pack.render.note_text import ParsedNote, parse_note
from loccit._pack.render.page import View
from loccit._sources.folder.survey import Survey
from loccit._sources.folder.volume import Volume


@dataclass
class Case:
    view: View
    survey: Survey
    volumes: Mapping[str, Volume]
    cross: CrossIndex
    # A file of the pack by its path relative to the manifest, and the hashes that the manifest gives.
    read: Callable[[str], bytes | None]
    hashes: Mapping[str, str]
    # What the pack discloses under Gaps.
    gaps: list[str]

    @property
    def notes(self) -> list[Note]:
        return self.view.record.notes

    def text(self, file: str) -> str:
        return (self.read(file) or b"").decode("utf-8", "replace")

    @cached_property
    def unchanged(self) -> list[tuple[Note, Volume]]:
        """The notes whose source is as it was, each with that source."""
        pairs = [(note, self.volumes.get(note.path)) for note in self.notes]
        return [(note, volume) for note, volume in pairs if volume and volume.sha256 == note.sha256]

    @cached_property
    def written(self) -> dict[str, ParsedNote]:
        """Each note as a reader of its file sees it."""
        parsed = {}
        for note in self.notes:
            file = self.view.note_files.get(note.path)
            try:
                parsed[note.path] = parse_note(self.text(file) if file else "", file)
            except InputError:
                parsed[note.path] = ParsedNote({})
        return parsed
