"""Where a pack keeps its files, below `<folder>/.context/`."""

import os
import re
import shlex
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path, PurePosixPath

from loccit._errors import InputError, RefusalError
from loccit._store.files import CONTEXT as CONTEXT
from loccit._store.files import cache_folder, confined, sha256_of
from loccit._store.journal import Journal
from loccit._store.lock import locked

MANIFEST = "manifest.json"
INDEX_JSON = "index.json"
CLAIMS = "claims.jsonl"
NOTES = "notes.jsonl"
AUDITS = "audits.json"
FINDINGS = "findings.json"
CORRECTIONS = "corrections.jsonl"
IDENTIFIERS = "identifiers.json"
# Where a build without a model stages its files.
STAGING = ".tmp-pack"
EVIDENCE = (CLAIMS, NOTES, AUDITS, FINDINGS)
CHECK_REPORTS = ("CONFLICTS.md", "GLOSSARY.md", "RED_TEAM.md", "SELF_TEST.md", "OMISSIONS.md")
REPORTS = ("INDEX.md", "DIGEST.md", *CHECK_REPORTS)
GENERATED_BY = {"generated_by": "deep-context"}

_LONGEST_NAME_BYTES = 240
_RUN_FOLDER = re.compile(r"\.tmp-\d{4}-\d\d-\d\dT\d{6}Z\+[0-9a-f]{8}")


class ReadOnlyError(InputError):
    pass


def source_folder(folder: Path) -> Path:
    """The folder that a pack describes, given that folder or its `.context`."""
    root = Path(os.path.realpath(folder.expanduser()))
    if not root.is_dir():
        cause = "not a folder" if root.exists() else "no such folder"
        raise InputError(f"{folder}: {cause}. Name the folder that holds the sources.")
    return root.parent if root.name == CONTEXT else root


def context_of(root: Path) -> Path:
    context = confined(root, CONTEXT)
    if context.is_symlink() or context.is_file():
        raise RefusalError(f"{context} is not a plain folder, so no pack can be kept there. Move it away.")
    return context


def journal_of(root: Path) -> Journal:
    return Journal(context_of(root), "pack")


def require_writable(root: Path) -> None:
    place = context if (context := context_of(root)).is_dir() else root
    if not os.access(place, os.W_OK):
        raise ReadOnlyError(
            f"{place} is read-only, and this command writes there. Make it writable, or work on a copy. "
            "`loccit search` and `loccit verify` need not write."
        )


def pack_lock(root: Path) -> AbstractContextManager[None]:
    require_writable(root)
    return locked(cache_folder(context_of(root)) / "pack.lock")


def note_files(paths: Iterable[str]) -> dict[str, str]:
    """Each source's note, `files/<path>.md`, with a hash added where a file system could not hold that."""
    names = {path: f"{path}.md" for path in paths}
    taken = Counter(_folded(name) for name in names.values())
    taken.update({_folded(str(parent)) for name in names.values() for parent in PurePosixPath(name).parents})
    files = {}
    for path, name in names.items():
        safe = "/".join(map(_storable, name.split("/")))
        if taken[_folded(name)] > 1 or safe != name:
            safe = f"{safe.removesuffix('.md')}~{sha256_of(path)[:8]}.md"
        files[path] = f"files/{safe}"
    return files


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _storable(name: str) -> str:
    return name.encode("utf-8", "replace")[:_LONGEST_NAME_BYTES].decode("utf-8", "ignore")


def quoted(path: Path) -> str:
    """A path as it would be typed in a command that a message suggests."""
    return shlex.quote(str(path))


def run_folder_name(run_id: str) -> str:
    return f".tmp-{run_id.replace(':', '')}"


def _run_folders(root: Path) -> list[Path]:
    folders = context_of(root).glob(".tmp-*")
    return sorted(path for path in folders if _RUN_FOLDER.fullmatch(path.name) and not path.is_symlink())


def open_run(root: Path) -> Path | None:
    """The folder of a build that has not finished."""
    return next((folder for folder in _run_folders(root) if (folder / "run.json").is_file()), None)


def remove_abandoned_staging(root: Path) -> None:
    """Delete what a build left when it was killed between publishing and cleaning up."""
    for folder in _run_folders(root):
        if not (folder / "run.json").exists():
            shutil.rmtree(folder, ignore_errors=True)
