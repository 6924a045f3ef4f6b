"""What was learned about a folder's files last time, kept in its disposable cache."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from loccit._errors import LoccitError
from loccit._pack.model import layout
from loccit._pack.model.settings import Settings
from loccit._pack.privacy.names import survey_for
from loccit._sources.folder.hashing import hash_file
from loccit._sources.folder.inventory import SourceFile
from loccit._sources.folder.survey import Survey
from loccit._store.files import cache_folder, sha256_of, write_json

# Some file systems keep times to two seconds, so a file written just now can change again unnoticed.
_SETTLED_SECONDS = 2


def writable_cache(root: Path) -> Path | None:
    """None for a folder that is read-only."""
    with suppress(OSError, LoccitError):
        return cache_folder(layout.context_of(root))
    return None


class Memo:
    """A small JSON object. One that is damaged counts as empty, and one that cannot be saved is dropped."""

    def __init__(self, cache: Path | None, name: str) -> None:
        self._file = cache / f"{name}.json" if cache else None
        self.entries: dict[str, Any] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads(self._file.read_bytes()) if self._file else {}
            self.entries = dict(stored["entries"]) if stored["schema_version"] == 1 else {}

    def keep(self, entries: dict[str, Any]) -> None:
        if self._file and entries != self.entries:
            with suppress(OSError):
                write_json(self._file, {"schema_version": 1, "entries": entries}, durable=False)
        self.entries = entries


def quick_survey(root: Path, settings: Settings, cache: Path | None, *, rehash: bool = False) -> Survey:
    """List every file, and hash those whose size, times or inode have changed; with `rehash`, all."""
    memo, settled, now = Memo(cache, "hashes"), {}, time.time()

    def hash_of(file: SourceFile) -> str:
        # The key is a hash, because the names of a medical folder's files are not to be stored.
        key = sha256_of(f"{file.path} {file.size} {file.mtime} {file.ctime} {file.inode}")[:24]
        sha256 = str((not rehash and memo.entries.get(key)) or hash_file(f"{root}/{file.path}"))
        if now - max(file.ctime, file.mtime) > _SETTLED_SECONDS:
            settled[key] = sha256
        return sha256

    survey = survey_for(root, settings, hasher=hash_of)
    memo.keep(settled)
    return survey
