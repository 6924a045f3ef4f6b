"""Reading a draft, and the files and folders that it is checked against."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from loccit._answers.check.drafts.cutting import statements_in
from loccit._answers.check.records import Statement
from loccit._answers.check.sources import Sources
from loccit._errors import InputError, LoccitError
from loccit._sources.document import Document, UnreadableError
from loccit._sources.folder.inventory import take_inventory
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import BINARY, pictures_and_archives, take_survey
from loccit._sources.limits import read_limited
from loccit._sources.read import document_from_bytes
from loccit._store.files import CONTEXT, cache_folder, sha256_of

MOST_DRAFT_CHARACTERS = 500_000
MOST_STATEMENTS = 3_000
LONGEST_STATEMENT = 10_000
# Every report says this, so that one is never taken for a source.
SIGNATURE = "Checked by Loccit against"
# Only a medical pack has this file.
_REDACTION_REPORT = "REDACTION.md"
_FILES_NAMED = 5


class Draft(NamedTuple):
    name: str
    data: bytes
    statements: list[Statement]
    # The parts of its file that could not be read.
    unread: list[str]


@dataclass
class Gathered:
    sources: Sources
    notices: list[str] = field(default_factory=list)
    # Where each source that could be read is on disk.
    files: dict[str, Path] = field(default_factory=dict)


class _File(NamedTuple):
    name: str
    path: Path
    sha256: str | None
    # The reason, where it could not be read.
    content: Document | str


def read_draft(data: bytes, name: str) -> Draft:
    document = document_from_bytes(data, name)
    if len(document.text) > MOST_DRAFT_CHARACTERS:
        raise InputError(
            f"{name} has {len(document.text):,} characters, and a check takes {MOST_DRAFT_CHARACTERS:,}. "
            "Check it in parts."
        )
    statements = statements_in(document)
    unread = [f"{gap.loc}: {gap.reason}" for gap in document.unread]
    if not statements:
        cause = f"cannot be read ({unread[0]})" if unread else "holds no text"
        raise InputError(f"{name} {cause}, so there is nothing to check. Name the file with the draft.")
    if len(statements) > MOST_STATEMENTS:
        raise InputError(
            f"{name} has {len(statements):,} statements, and a check takes {MOST_STATEMENTS:,}. "
            "Check it in parts."
        )
    if endless := next((s for s in statements if len(s.text) > LONGEST_STATEMENT), None):
        raise InputError(
            f"{name} ({endless.loc}): a statement has over {LONGEST_STATEMENT:,} characters. Break it up."
        )
    return Draft(name, data, statements, unread)


def medical_folder(paths: Sequence[Path]) -> Path | None:
    """A folder with a medical pack that holds one of `paths`, or that one of them holds."""
    real = [Path(os.path.realpath(path)) for path in paths]
    folders = [folder for path in real for folder in (path, *path.parents)]
    for path in filter(Path.is_dir, real):
        left_out = (path / entry.path for entry in take_inventory(path).excluded)
        folders += [entry.parent for entry in left_out if entry.name == CONTEXT]
    return next((folder for folder in folders if _is_medical(folder)), None)


def _is_medical(folder: Path) -> bool:
    return os.path.exists(folder / CONTEXT / _REDACTION_REPORT)  # noqa: PTH110 - also where access is denied


def gather(against: Sequence[Path], draft: Draft, *, caches: bool) -> Gathered:
    """A file goes by its path below the folder that was named, or by more of it where two would clash."""
    notices: list[str] = []
    found = {file.path: file for path in against for file in _files_at(path, notices, caches=caches)}
    files = []
    for file in found.values():
        is_report = isinstance(file.content, Document) and SIGNATURE in file.content.text
        if is_report or file.sha256 == sha256_of(draft.data):
            what = "the result of a check" if is_report else "the draft itself"
            notices.append(f"{file.name} is {what}, and is not used as a source.")
        else:
            files.append(file)
    uses = Counter(file.name for file in files)
    shelf, volumes, unreadable, on_disk = Shelf(Path(), None), {}, {}, {}
    for file in files:
        name = file.name
        if uses[name] > 1:
            shared = os.path.commonpath([other.path for other in files if other.name == name])
            name = file.path.relative_to(shared).as_posix()
        if isinstance(file.content, str):
            unreadable[name] = file.content
        else:
            volumes[name] = shelf.hold(name, file.content, file.sha256)
            on_disk[name] = file.path
    if all(volume.empty for volume in volumes.values()):
        causes = [*(f"{name}: {reason}" for name, reason in unreadable.items()), *notices][:_FILES_NAMED]
        raise InputError(
            "\n".join([*causes, "--against names no file with readable text. Name the draft's sources."])
        )
    return Gathered(Sources(shelf, volumes, unreadable), notices, on_disk)


def _files_at(given: Path, notices: list[str], *, caches: bool) -> Iterator[_File]:
    path = Path(os.path.realpath(given))
    if not path.exists():
        raise InputError(f"{given}: no such file or folder. Give --against the draft's sources.")
    if not path.is_dir():
        try:
            data = read_limited(path)
            yield _File(given.name, path, sha256_of(data), document_from_bytes(data, given.name))
        except UnreadableError as error:
            yield _File(given.name, path, None, error.reason)
        return
    survey = take_survey(path)
    cache = None
    # Only a PDF is slow enough to be worth a new folder among the sources.
    if caches and ((path / CONTEXT).is_dir() or any(s.path.lower().endswith(".pdf") for s in survey.sources)):
        with suppress(OSError, LoccitError):
            cache = cache_folder(path / CONTEXT)
    volumes = Shelf(path, cache).read(survey.sources)
    for source in survey.sources:
        if source.skipped != BINARY:
            content = source.skipped or volumes[source.path].document
            yield _File(source.path, path / source.path, source.sha256, content)
    left_out = [e.path for e in survey.inventory.excluded if not e.path.startswith(".")]
    left_out += [link.path for link in survey.inventory.skipped_symlinks]
    if left_out := [*pictures_and_archives(survey.sources), *left_out]:
        more = f" and {len(left_out) - _FILES_NAMED} more" if len(left_out) > _FILES_NAMED else ""
        listed = ", ".join(left_out[:_FILES_NAMED])
        notices.append(f"Not used from {given}: {listed}{more}. To use a file, name it with --against.")
