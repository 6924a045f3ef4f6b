"""The folder as it is now: which files count, and their hashes."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from functools import cached_property
from pathlib import Path, PurePosixPath

from loccit._errors import RefusalError
from loccit._pack.model.settings import MAX_FILES, Settings
from loccit._pack.privacy.names import discreet_inventory, file_names, folder_name, mentioned_name
from loccit._sources.folder.hashing import hash_file
from loccit._sources.folder.inventory import Inventory, SourceFile, take_inventory
from loccit._store.clock import timestamp
from loccit._store.files import Json, sha256_of

BINARY = "binary"
Hasher = Callable[[SourceFile], str]
_PICTURE_OR_ARCHIVE = re.compile(r"\.(?:jpe?g|png|gif|webp|hei[cf]|avif|bmp|zip|7z|rar|tar|t?gz)$", re.I)


@dataclass
class Source:
    """`path` is the name that the pack uses; `entry.path` is the name on disk."""

    path: str
    sha256: str | None
    entry: SourceFile
    skipped: str | None
    # Whether it belongs to a medical pack, which records nothing of it that may identify someone.
    discreet: bool = False


@dataclass
class Survey:
    root: Path
    inventory: Inventory
    sources: list[Source]
    discreet: bool = False

    @property
    def name(self) -> str:
        return folder_name(self.root.name) if self.discreet else self.root.name

    @cached_property
    def counted(self) -> dict[str, Source]:
        """The files that a pack answers for: all but the binaries."""
        return {source.path: source for source in self.sources if source.skipped != BINARY}

    @cached_property
    def hashes(self) -> dict[str, str | None]:
        return {path: source.sha256 for path, source in self.counted.items()}

    @property
    def binaries(self) -> list[str]:
        return [source.path for source in self.sources if source.skipped == BINARY]

    @property
    def linked_outside(self) -> list[Source]:
        return [source for source in self.counted.values() if source.entry.linked_outside]

    @property
    def digest(self) -> str:
        return sha256_of("\n".join(f"{path} {sha}" for path, sha in sorted(self.hashes.items())))[:8]


def pictures_and_archives(sources: Iterable[Source]) -> list[str]:
    """The binaries that may hold a document, as the photo of a receipt does."""
    return [s.path for s in sources if s.skipped == BINARY and _PICTURE_OR_ARCHIVE.search(s.entry.path)]


def list_files(root: Path, settings: Settings) -> Inventory:
    return take_inventory(root, include=settings.include, exclude=settings.exclude)


def take_survey(
    root: Path, settings: Settings, inventory: Inventory | None = None, hasher: Hasher | None = None
) -> Survey:
    inventory = inventory or list_files(root, settings)
    sources = [_hashed(root, entry, hasher) for entry in inventory.files]
    if not settings.medical:
        return Survey(root, inventory, sources)
    names = file_names((source.path, source.sha256) for source in sources)
    sources = [replace(source, path=names[source.path], discreet=True) for source in sources]
    # The order of the names on disk would give away their initials.
    sources.sort(key=lambda source: source.path)
    return Survey(root, discreet_inventory(inventory, names), sources, discreet=True)


def _hashed(root: Path, entry: SourceFile, hasher: Hasher | None) -> Source:
    # A binary is never read, and may be a film.
    if entry.skipped:
        return Source(entry.path, None, entry, entry.skipped)
    try:
        sha256 = hasher(entry) if hasher else hash_file(f"{root}/{entry.path}")
        return Source(entry.path, sha256, entry, None)
    except OSError as error:
        return Source(entry.path, None, entry, f"{error.strerror}; make it readable, or exclude it")


def require_within_cap(root: Path, inventory: Inventory) -> None:
    paths = [entry.path for entry in inventory.files if entry.skipped != BINARY]
    if len(paths) <= MAX_FILES:
        return
    folders = Counter(PurePosixPath(path).parts[0] + "/" if "/" in path else "./" for path in paths)
    largest = "\n".join(f"  {count:>6}  {folder}" for folder, count in folders.most_common(8))
    raise RefusalError(
        f"{root} holds {len(paths)} files, and a pack takes {MAX_FILES}. Most are in:\n{largest}\n"
        "Name a narrower folder, leave some out with --exclude, or build sub-packs with --split."
    )


def inventory_fields(survey: Survey) -> Json:
    """What was left out of a folder, and why."""
    inventory = survey.inventory
    return {
        "excluded": [entry._asdict() for entry in inventory.excluded],
        "skipped_symlinks": [entry._asdict() for entry in inventory.skipped_symlinks],
        "hardlinked_files": [
            {"path": source.path, "nlink": source.entry.nlink, "sha256": source.sha256}
            for source in survey.linked_outside
        ],
        "prior_run_artifacts": inventory.prior_run_artifacts,
        "admitted_artifacts": inventory.admitted_artifacts,
    }


def source_entry(source: Source) -> Json:
    entry = source.entry
    modified = datetime.fromtimestamp(max(entry.mtime, 0), timezone.utc)
    if source.discreet:
        # A record is often saved on the day of the visit.
        modified = datetime(modified.year, 1, 1, tzinfo=timezone.utc)
    return {
        "path": source.path,
        "sha256": source.sha256,
        "size": entry.size,
        "mtime": timestamp(modified),
        "via_symlink": entry.via_symlink and (mentioned_name if source.discreet else str)(entry.via_symlink),
        "skipped": source.skipped,
    }
