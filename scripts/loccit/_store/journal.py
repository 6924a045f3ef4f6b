"""Changing several files as one step, so that a kill leaves the old state or the new one."""

import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loccit._errors import InputError, RefusalError
from loccit._store.files import confined, read_versioned, to_bytes, write_json
from loccit._store.held_files import delete_file, replace_or_rewrite

_VERSION = 1


class _Change(NamedTuple):
    """A committed change, as the journal file records it."""

    staging: str  # the folder that holds the new files until they are moved
    writes: list[str]
    deletes: list[str]


class Journal:
    """One product's multi-file writes below `root`. Writers hold that product's lock.

    Files are staged first. Writing the journal file commits the change; moving the staged files into
    place can then be repeated by whoever comes next.
    """

    def __init__(self, root: Path, name: str) -> None:
        self._root = root
        self._name = name
        self._path = root / f".journal-{name}.json"

    def publish(
        self, writes: Mapping[str, bytes | str], deletes: Iterable[str] = (), *, staging: str | None = None
    ) -> None:
        """Write files in the order given, after the deletions. All paths are relative to the root."""
        self.recover()
        staging = staging or f".staging-{self._name}"
        deletes = sorted(set(deletes) - set(writes))
        for relative in (*deletes, *writes):
            self._check_target(relative, deletes)
        folder = confined(self._root, staging)
        shutil.rmtree(folder, ignore_errors=True)
        for relative, data in writes.items():
            staged = folder / relative
            staged.parent.mkdir(parents=True, exist_ok=True)
            staged.write_bytes(to_bytes(data))
        change = _Change(staging, list(writes), deletes)
        write_json(self._path, {"schema_version": _VERSION, **change._asdict()})
        self._apply(change)

    @property
    def interrupted(self) -> bool:
        return self._path.is_file()

    def recover(self) -> bool:
        """Finish a change that was committed and then interrupted."""
        change = self._pending()
        if change is None:
            return False
        self._apply(change)
        return True

    def read(self, relative: str) -> bytes | None:
        """A file as of the last committed change, or None. Writes nothing."""
        places = [relative]
        if change := self._pending():
            if relative in change.deletes:
                return None
            places.insert(0, f"{change.staging}/{relative}")
        # A writer may move the staged file at any moment, so its final place is tried last.
        for place in places:
            path = confined(self._root, place)
            with suppress(FileNotFoundError):
                if path.is_file():
                    return path.read_bytes()
        return None

    def _pending(self) -> _Change | None:
        if not self.interrupted:
            return None
        entry = read_versioned(self._path, _VERSION)
        # Checked by hand: a reader comes here once for each file, and a journal may list thousands.
        staging, writes, deletes = entry.get("staging"), entry.get("writes"), entry.get("deletes")
        if not (isinstance(staging, str) and isinstance(writes, list) and isinstance(deletes, list)):
            raise InputError(f"{self._path} is damaged. Delete it, then run the interrupted command again.")
        return _Change(staging, writes, deletes)

    def _check_target(self, relative: str, deletes: list[str]) -> None:
        # Anything that would stop a move must be found before the commit, or no recovery could finish.
        target = confined(self._root, relative)
        blockers = [target] if target.is_dir() else []
        blockers += [
            self._root / parent
            for parent in Path(relative).parents
            if (self._root / parent).is_file() and parent.as_posix() not in deletes
        ]
        if blockers:
            raise RefusalError(f"{blockers[0]} is in the way of {relative}. Move it, then run again.")

    def _apply(self, change: _Change) -> None:
        folder = confined(self._root, change.staging)
        for relative in change.deletes:
            target = confined(self._root, relative)
            if target.is_file():
                delete_file(target)
            # Folders that this empties go too. The first that holds something ends the loop.
            with suppress(OSError):
                for parent in Path(relative).parents[:-1]:
                    (self._root / parent).rmdir()
        for relative in change.writes:
            staged, target = confined(folder, relative), confined(self._root, relative)
            if staged.exists():  # or else it was moved before the interruption
                target.parent.mkdir(parents=True, exist_ok=True)
                replace_or_rewrite(staged, target)
        delete_file(self._path)
        shutil.rmtree(folder, ignore_errors=True)
