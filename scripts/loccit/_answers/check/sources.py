"""The documents that statements are checked against."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from loccit._answers.check.records import Evidence
from loccit._answers.families.kin import Kin
from loccit._sources.document import Document, Span
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import BINARY, SurveyedFile
from loccit._sources.folder.volume import Volume
from loccit._store.markdown import one_line


@dataclass
class Sources:
    """`shelf` must hold `volumes` whenever an order is shown or answered: give it to `JudgeStage`."""

    shelf: Shelf
    volumes: Mapping[str, Volume]
    # The reason for each file that could not be read at all.
    unreadable: Mapping[str, str] = field(default_factory=dict)
    # A judge of any of these sources also sees the ones that change it.
    kin: Kin = field(default_factory=Kin)

    @classmethod
    def of_files(cls, shelf: Shelf, files: Iterable[SurveyedFile]) -> "Sources":
        """Read the files of a survey."""
        counted = [file for file in files if file.skipped != BINARY]
        volumes = shelf.read(counted)
        return cls(shelf, volumes, {file.path: file.skipped for file in counted if file.skipped})

    @classmethod
    def of_documents(cls, documents: Mapping[str, Document], shelf: Shelf | None = None) -> "Sources":
        """Documents in memory, by the names that statements know them by."""
        shelf = shelf or Shelf(Path(), None)
        return cls(shelf, {path: shelf.hold(path, document) for path, document in documents.items()})

    def gaps(self) -> dict[str, str]:
        """Each file that could not be read, or not all of it, with the reason."""
        partly = {
            path: f"{unread[0].loc}: {unread[0].reason}"
            for path, volume in self.volumes.items()
            if (unread := volume.document.unread)
        }
        return {**self.unreadable, **partly}


def evidence_at(volume: Volume, span: Span) -> Evidence:
    return Evidence(volume.path, volume.document.cite(span), one_line(volume.words(span)), span)
