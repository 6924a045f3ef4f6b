"""What each row is about: its files, measured without keeping their text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from loccit._evidence.chunks import pack_chunks
from loccit._sources.document import Span
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import BINARY, Survey, SurveyedFile, pictures_and_archives
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json, fingerprint, sha256_of

ORDER_CHARACTERS = 80_000
_MOST_IN_MEMORY = 32


class PassingShelf(Shelf):
    """Forgets its volumes every so often, since a table may have thousands."""

    def get(self, ref: list[str]) -> Volume:
        if len(self.in_memory()) > _MOST_IN_MEMORY:
            self.clear()
        return super().get(ref)


class Piece(NamedTuple):
    """A stretch of one file's text."""

    path: str
    sha256: str
    span: Span

    @property
    def size(self) -> int:
        return self.span.end - self.span.start

    def to_json(self) -> Json:
        return {"file": [self.path, self.sha256], "span": list(self.span)}

    @classmethod
    def from_json(cls, record: Json) -> "Piece":
        path, sha256 = record["file"]
        return cls(path, sha256, Span(*record["span"]))


class MeasuredFile(NamedTuple):
    path: str
    sha256: str | None
    # A hash of the text that was read from it.
    text: str
    # All of that text.
    pieces: list[Piece]
    gaps: list[str]


@dataclass
class Subject:
    """The files of one row. `about` is what the reader is told of them, such as how they belong together."""

    path: str
    files: list[MeasuredFile]
    about: str = ""
    # The most characters of text in one order.
    room: int = ORDER_CHARACTERS

    @cached_property
    def basis(self) -> str:
        return fingerprint([[file.sha256 for file in self.files], self.about])

    @property
    def text(self) -> str:
        return fingerprint([file.text for file in self.files], 10)

    @property
    def hashes(self) -> dict[str, str | None]:
        return {file.path: file.sha256 for file in self.files}

    @property
    def pieces(self) -> list[Piece]:
        return [piece for file in self.files for piece in file.pieces]

    @property
    def refs(self) -> list[list[str]]:
        """The files that have text."""
        return [[file.path, file.sha256 or ""] for file in self.files if file.pieces]

    @property
    def size(self) -> int:
        return sum(piece.size for piece in self.pieces)

    @property
    def gaps(self) -> list[str]:
        if len(self.files) == 1:
            return self.files[0].gaps
        return [f"{file.path}: {gap}" for file in self.files for gap in file.gaps]

    def fit(self, shelf: Shelf, room: int) -> None:
        """Cut the files again, for a model with a small context."""
        self.room = min(room, ORDER_CHARACTERS)
        for index, file in enumerate(self.files):
            if any(piece.size > room for piece in file.pieces):
                volume = shelf.get([file.path, file.sha256 or ""])
                spans = pack_chunks(volume.document.text, room)
                self.files[index] = file._replace(
                    pieces=[Piece(volume.path, volume.sha256, s) for s in spans]
                )

    def sittings(self) -> list[list[Piece]]:
        """The pieces, in as few groups as fit an order each."""
        groups: list[list[Piece]] = []
        for piece in self.pieces:
            if not groups or sum(held.size for held in groups[-1]) + piece.size > self.room:
                groups.append([])
            groups[-1].append(piece)
        return groups


def documents_of(survey: Survey) -> list[SurveyedFile]:
    """The files that get a row. A photo or an archive may hold a document, so it gets one too."""
    pictures = set(pictures_and_archives(survey.sources))
    return [source for source in survey.sources if source.skipped != BINARY or source.path in pictures]


def measured(shelf: Shelf, sources: Iterable[SurveyedFile]) -> Iterator[MeasuredFile]:
    remaining = iter(sources)
    while batch := list(islice(remaining, _MOST_IN_MEMORY)):
        volumes = shelf.read(batch)
        shelf.clear()
        for source in batch:
            yield _measure(source, volumes.get(source.path))


def _measure(source: SurveyedFile, volume: Volume | None) -> MeasuredFile:
    if volume is None:
        is_binary = source.skipped == BINARY
        cause = "a picture or an archive; save what it holds as documents" if is_binary else source.skipped
        return MeasuredFile(source.path, source.sha256, "", [], [cause or "it cannot be read"])
    text = volume.document.text
    gaps = [f"{gap.loc}: {gap.reason}" for gap in volume.document.unread]
    if volume.empty:
        return MeasuredFile(source.path, source.sha256, "", [], gaps or ["it holds no text"])
    spans = [Span(0, len(text))] if len(text) <= ORDER_CHARACTERS else pack_chunks(text)
    pieces = [Piece(volume.path, volume.sha256, span) for span in spans]
    return MeasuredFile(source.path, source.sha256, sha256_of(text)[:10], pieces, gaps)


def varied(subjects: Sequence[Subject], count: int) -> set[str]:
    """The paths of `count` readable rows, spread over the folders, the formats and the sizes."""

    def kind_and_size(subject: Subject) -> tuple[str, str, int]:
        return subject.path.rpartition("/")[0], subject.path.rpartition(".")[2].lower(), subject.size

    ranked = sorted((subject for subject in subjects if subject.pieces), key=kind_and_size)
    count = min(count, len(ranked))
    return {ranked[(2 * step + 1) * len(ranked) // (2 * count)].path for step in range(count)}
