"""The folder as it is now: which files count, their hashes, and the names that they go by."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import cached_property
from pathlib import Path

from loccit._sources.document import Document, UnreadableError
from loccit._sources.folder.hashing import hash_file
from loccit._sources.folder.inventory import Inventory, SourceFile, take_inventory
from loccit._store.files import sha256_of

BINARY = "binary"
Hasher = Callable[[SourceFile], str]
_PICTURE_OR_ARCHIVE = re.compile(r"\.(?:jpe?g|png|gif|webp|hei[cf]|avif|bmp|zip|7z|rar|tar|t?gz)$", re.I)


class Naming:
    """How a folder and its files are named in all that is stored or shown. This one hides nothing."""

    def hides(self, path: str) -> bool:
        """Whether `path` may stand for a file that has another name on disk."""
        return False

    def folder(self, name: str) -> str:
        return name

    def mentioned(self, written: str) -> str:
        """A file that a source names or links to, and that is not in the folder."""
        return written

    def modified(self, moment: datetime) -> datetime:
        return moment

    def survey(self, on_disk: "Survey") -> "Survey":
        return on_disk

    def document(self, document: Document) -> Document:
        """A reader's addresses and remarks may name sheets and attachments."""
        return document

    def error(self, error: UnreadableError, path: str) -> UnreadableError:
        return error


ON_DISK = Naming()


@dataclass
class SurveyedFile:
    """`path` is the name that it goes by; `entry.path` is the name on disk."""

    path: str
    sha256: str | None
    entry: SourceFile
    skipped: str | None
    naming: Naming = ON_DISK

    @property
    def modified(self) -> datetime:
        return self.naming.modified(datetime.fromtimestamp(max(self.entry.mtime, 0), timezone.utc))


@dataclass
class Survey:
    root: Path
    inventory: Inventory
    sources: list[SurveyedFile]
    naming: Naming = ON_DISK

    @property
    def name(self) -> str:
        return self.naming.folder(self.root.name)

    @cached_property
    def counted(self) -> dict[str, SurveyedFile]:
        """The files to answer for: all but the binaries."""
        return {source.path: source for source in self.sources if source.skipped != BINARY}

    @cached_property
    def hashes(self) -> dict[str, str | None]:
        return {path: source.sha256 for path, source in self.counted.items()}

    @property
    def binaries(self) -> list[str]:
        return [source.path for source in self.sources if source.skipped == BINARY]

    @property
    def linked_outside(self) -> list[SurveyedFile]:
        return [source for source in self.counted.values() if source.entry.linked_outside]

    def part(self, sources: list[SurveyedFile]) -> "Survey":
        """Some of its files, with nothing said of what was left out."""
        return Survey(self.root, Inventory(), sources, self.naming)

    @property
    def digest(self) -> str:
        return sha256_of("\n".join(f"{path} {sha}" for path, sha in sorted(self.hashes.items())))[:8]


def pictures_and_archives(sources: Iterable[SurveyedFile]) -> list[str]:
    """The binaries that may hold a document, as the photo of a receipt does."""
    return [s.path for s in sources if s.skipped == BINARY and _PICTURE_OR_ARCHIVE.search(s.entry.path)]


def take_survey(
    root: Path, inventory: Inventory | None = None, naming: Naming = ON_DISK, hasher: Hasher | None = None
) -> Survey:
    """Hash the files of `inventory`, which by default lists the whole folder."""
    inventory = inventory or take_inventory(root)
    return naming.survey(Survey(root, inventory, [_hashed(root, entry, hasher) for entry in inventory.files]))


def _hashed(root: Path, entry: SourceFile, hasher: Hasher | None) -> SurveyedFile:
    # A binary is never read, and may be a film.
    if entry.skipped:
        return SurveyedFile(entry.path, None, entry, entry.skipped)
    try:
        sha256 = hasher(entry) if hasher else hash_file(f"{root}/{entry.path}")
        return SurveyedFile(entry.path, sha256, entry, None)
    except OSError as error:
        return SurveyedFile(entry.path, None, entry, f"{error.strerror}; make it readable, or exclude it")
