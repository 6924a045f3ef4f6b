"""A search index that follows a set of files, in memory or in a disposable cache file."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from loccit._errors import InputError
from loccit._evidence.search.passages import passages_of
from loccit._evidence.search.ranking import (
    EXCERPT_LENGTH,
    Hit,
    Passage,
    add_passages,
    create_tables,
    remove_passages,
    search_passages,
)

__all__ = ["EXCERPT_LENGTH", "Hit", "Loader", "Passage", "SearchIndex", "passages_of"]

Loader = Callable[[list[str]], Iterable[Iterable[Passage]]]
"""Gives the passages of each of these paths, in order; none for a file that cannot be read."""

_Result = TypeVar("_Result")
_FORMAT = 2  # Raise it when the tables, the tokenizer or the cutting of passages change.
_WAIT_SECONDS = 120


class SearchIndex:
    """Call `sync`, then `search` as often as needed.

    Several processes may share one cache file. Each search sees exactly the versions given to `sync`.
    A damaged cache is rebuilt, and one that cannot be written is replaced by memory.
    """

    def __init__(self, cache_file: Path | None = None) -> None:
        self._file = None if cache_file is None or cache_file.is_symlink() else cache_file
        self._database: sqlite3.Connection | None = None
        self._versions: dict[str, str] = {}
        self._paths: dict[str, str] = {}
        self._load: Loader = lambda paths: []
        self._seen: int | None = None

    def __enter__(self) -> "SearchIndex":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._database:
            self._database.close()
        self._database, self._seen = None, None

    def sync(self, versions: Mapping[str, str], load: Loader) -> None:
        """Hold exactly these files, each with a version such as its content hash.

        `load` is asked only for new and changed files, now or whenever the cache has to be rebuilt.
        """
        self._paths = {_key(path): path for path in versions}
        self._versions = {key: versions[path] for key, path in self._paths.items()}
        self._load, self._seen = load, None
        self._run(lambda database: None)

    def search(
        self,
        query: str,
        *,
        top_k: int = 3,
        path: str | None = None,
    ) -> list[Hit]:
        """The best passages, optionally only from the file or the folder `path`."""
        keys = None
        if path is not None:
            inside = _key(path).rstrip("/") + "/"
            keys = [key for key in self._paths if f"{key}/".startswith(inside)]
        hits = self._run(lambda database: search_passages(database, query, top_k, keys))
        return [hit._replace(path=self._paths[hit.path]) for hit in hits]

    def _run(self, action: Callable[[sqlite3.Connection], _Result]) -> _Result:
        rebuilt = False
        while True:
            try:
                return self._in_transaction(action)
            except sqlite3.DatabaseError as error:
                self.close()
                if self._file is None:
                    raise InputError(
                        f"Search failed in SQLite {sqlite3.sqlite_version}: {error}. "
                        "It needs a Python with SQLite 3.27 or later, built with FTS5."
                    ) from None
                if rebuilt or "locked" in str(error):
                    self._file = None
                else:
                    rebuilt = True
                    for suffix in ("-journal", ""):
                        with suppress(OSError):
                            Path(f"{self._file}{suffix}").unlink()

    def _in_transaction(self, action: Callable[[sqlite3.Connection], _Result]) -> _Result:
        if self._database is None:
            self._database = _connect(self._file)
        with self._database as database:
            database.execute("BEGIN")
            (changes,) = database.execute("PRAGMA data_version").fetchone()
            if changes != self._seen and _stored_versions(database) != self._versions:
                database.execute("ROLLBACK")
                database.execute("BEGIN IMMEDIATE")
                self._update(database)
            result = action(database)
        self._seen = changes
        return result

    def _update(self, database: sqlite3.Connection) -> None:
        stored = _stored_versions(database)
        if stored is None:
            create_tables(database)
            database.execute("CREATE TABLE files (path TEXT PRIMARY KEY, version TEXT)")
            database.execute(f"PRAGMA user_version = {_FORMAT}")
            stored = {}
        for key, _ in stored.items() - self._versions.items():
            remove_passages(database, key)
            database.execute("DELETE FROM files WHERE path = ?", (key,))
        changed = sorted(key for key, _ in self._versions.items() - stored.items())
        loaded = self._load([self._paths[key] for key in changed]) if changed else []
        for key, passages in zip(changed, loaded, strict=True):
            add_passages(database, key, passages)
            database.execute("INSERT INTO files VALUES (?, ?)", (key, self._versions[key]))


def _key(path: str) -> str:
    # SQLite cannot hold the lone surrogates of an undecodable file name.
    return path.encode("utf-8", "backslashreplace").decode("utf-8")


def _connect(file: Path | None) -> sqlite3.Connection:
    database = sqlite3.connect(os.fspath(file or ":memory:"), timeout=_WAIT_SECONDS, isolation_level=None)
    # The text of a deleted source must not linger in free pages or temporary files.
    database.execute("PRAGMA secure_delete = ON")
    database.execute("PRAGMA temp_store = MEMORY")
    return database


def _stored_versions(database: sqlite3.Connection) -> dict[str, str] | None:
    (stored_format,) = database.execute("PRAGMA user_version").fetchone()
    if stored_format == 0:
        return None
    if stored_format != _FORMAT:
        raise sqlite3.DatabaseError(f"index format {stored_format} is not {_FORMAT}")
    return dict(database.execute("SELECT path, version FROM files"))
