"""The documents of a folder, each read once."""

from collections.abc import Collection
from pathlib import Path

from loccit._errors import RefusalError
from loccit._sources.document import Document, UnreadableError
from loccit._sources.folder.activity import counted
from loccit._sources.folder.hashing import hash_file
from loccit._sources.folder.survey import Naming, SurveyedFile
from loccit._sources.folder.volume import NO_REDACTION, Redactor, Volume
from loccit._sources.read import read_documents
from loccit._sources.reading.cache import prune_cache
from loccit._store.files import confined, sha256_of


class Shelf:
    """Holds volumes in memory and, given a `cache` folder and no need to redact, their text on disk."""

    def __init__(self, root: Path, cache: Path | None, redactor: Redactor = NO_REDACTION) -> None:
        self.redactor = redactor
        self._root = root
        self._cache = None if redactor.redacts else cache
        # Where the files with opaque names are, by content hash.
        self._on_disk: dict[str | None, str] = {}
        self._volumes: dict[tuple[str, str], Volume | UnreadableError] = {}

    def read(self, sources: list[SurveyedFile]) -> dict[str, Volume]:
        """The volumes of the admitted `sources`. One that cannot be read is marked as skipped."""
        wanted = {(source.path, source.sha256 or ""): source for source in sources if not source.skipped}
        self._on_disk |= {source.sha256: source.entry.path for source in sources}
        new = [key for key in wanted if key not in self._volumes]
        files = [(self._root / wanted[key].entry.path, key[1]) for key in new]
        results = counted("Reading files", read_documents(files, cache=self._cache), len(files))
        for key, result in zip(new, results, strict=True):
            self._volumes[key] = self._volume(key, result, wanted[key].naming)
        volumes = {}
        for key, source in wanted.items():
            volume = self._volumes[key]
            if isinstance(volume, UnreadableError):
                source.skipped = volume.reason
            else:
                volumes[source.path] = volume
        return volumes

    def get(self, ref: list[str]) -> Volume:
        """The text that an order was placed for."""
        path, sha256 = ref
        if (path, sha256) not in self._volumes:
            file = self._file_of(path, sha256)
            if not file.is_file() or hash_file(file) != sha256:
                raise RefusalError(f"{path} has changed since this order was placed. Run the build again.")
            [result] = read_documents([(file, sha256)], cache=self._cache)
            self._volumes[path, sha256] = self._volume((path, sha256), result, self.redactor.naming)
        volume = self._volumes[path, sha256]
        if isinstance(volume, UnreadableError):
            raise volume
        return volume

    def hold(self, path: str, document: Document, sha256: str | None = None) -> Volume:
        """Shelve a document that was read elsewhere. Without a file's hash, that of its text names it."""
        volume = Volume(path, sha256 or sha256_of(document.text), document, self.redactor)
        self._volumes[path, volume.sha256] = volume
        self.redactor.study(volume)
        return volume

    def forget_all_but(self, hashes: Collection[str | None]) -> None:
        """Cached text must not outlive its source."""
        if self._cache:
            prune_cache(self._cache, set(filter(None, hashes)))

    def in_memory(self) -> list[Volume]:
        return [volume for volume in self._volumes.values() if isinstance(volume, Volume)]

    def clear(self) -> None:
        self._volumes.clear()

    def _volume(
        self, key: tuple[str, str], result: Document | UnreadableError, naming: Naming
    ) -> Volume | UnreadableError:
        path, sha256 = key
        if isinstance(result, UnreadableError):
            return naming.error(result, path)
        volume = Volume(path, sha256, naming.document(result), self.redactor)
        self.redactor.study(volume)
        return volume

    def _file_of(self, path: str, sha256: str) -> Path:
        if self.redactor.naming.hides(path):
            if sha256 not in self._on_disk:
                self._on_disk = self.redactor.paths_by_hash(self._root)
            path = self._on_disk.get(sha256, path)
        return confined(self._root, path)
