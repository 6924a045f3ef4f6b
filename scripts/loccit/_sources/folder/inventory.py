"""Choosing the files of a folder. Whatever is left out is named, with the reason."""

import errno
import os
import stat
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from loccit._errors import InputError
from loccit._sources.folder.archives import holds_papers
from loccit._sources.folder.pictures import is_code_repository, is_photo_or_scan
from loccit._sources.folder.recognise import is_earlier_output, is_key_file, opening_text
from loccit._sources.folder.scope import SECRET_FILE, Scope, Verdict, is_own_output
from loccit._sources.reading.signatures import is_archive, is_picture
from loccit._sources.reading.stand_ins import bundled_document, missing_document
from loccit._sources.text import is_binary

MAX_DEPTH = 100
# Links to folders that hold links to folders can multiply the paths without ever forming a cycle.
MAX_NESTED_LINKS = 500
_HEAD_BYTES = 8192
_BAD_NAME = "its name is not valid UTF-8; rename it"
_BAD_LOCALE = "its name cannot be spelled in this locale; set PYTHONUTF8=1"
_SPECIAL_FILES = {stat.S_IFIFO: "named pipe", stat.S_IFSOCK: "socket"}


@dataclass
class SourceFile:
    """`skipped` is "binary", or an error that makes this path a gap; only then may it name a folder."""

    path: str
    size: int = 0
    mtime: float = 0.0
    via_symlink: str | None = None
    nlink: int = 1
    linked_outside: bool = False
    skipped: str | None = None
    ctime: float = 0.0
    device: int = 0
    inode: int = 0


class Exclusion(NamedTuple):
    """A file, or a whole folder if `path` ends in `/`."""

    path: str
    reason: str


class SkippedSymlink(NamedTuple):
    path: str
    reason: str
    target_realpath: str


@dataclass
class Inventory:
    files: list[SourceFile] = field(default_factory=list)
    excluded: list[Exclusion] = field(default_factory=list)
    skipped_symlinks: list[SkippedSymlink] = field(default_factory=list)
    prior_run_artifacts: list[str] = field(default_factory=list)
    admitted_artifacts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def take_inventory(root: Path, *, include: Iterable[str] = (), exclude: Iterable[str] = ()) -> Inventory:
    """List `root` without hashing or writing anything."""
    real_root = Path(os.path.realpath(root))
    try:
        os.scandir(real_root).close()
    except OSError as error:
        raise InputError(f"{root}: {error.strerror}. Name a folder that you can read.") from None
    scope = Scope(real_root, include, exclude)
    walk = _Walk(real_root, scope)
    walk.list_folder(_Place("", "", None, ()))
    walk.admit_pictures_and_archives()
    found = walk.found
    found.files.sort(key=lambda file: file.path)
    for entries in (
        found.excluded,
        found.skipped_symlinks,
        found.prior_run_artifacts,
        found.admitted_artifacts,
    ):
        entries.sort()
    _mark_outside_links(real_root, found.files)
    unused = [f"{pattern} matched nothing. Check its spelling." for pattern in scope.unused_patterns()]
    found.warnings = scope.warnings + unused
    return found


class _Place(NamedTuple):
    """Paths are relative to the root, and a folder's ends in `/`."""

    path: str
    real: str
    link: str | None
    real_parents: tuple[str, ...]


class _Walk:
    def __init__(self, root: Path, scope: Scope) -> None:
        self.found = Inventory()
        self._root = os.path.join(root, "")  # noqa: PTH118 - strings are several times faster here
        self._scope = scope
        self._nested_links = 0
        self._pictures: list[SourceFile] = []
        self._archives: list[SourceFile] = []

    def admit_pictures_and_archives(self) -> None:
        """These count as binary until the whole listing shows what sort of folder they are in."""
        if not self._pictures and not self._archives:
            return
        among_code = is_code_repository([file.path for file in self.found.files if not file.skipped])
        for file in self._pictures:
            if is_photo_or_scan(self._root, file.path, among_code=among_code):
                file.skipped = None
        for file in self._archives:
            if holds_papers(self._root, file.path, among_code=among_code):
                file.skipped = None

    def list_folder(self, folder: _Place) -> None:
        if len(folder.real_parents) > MAX_DEPTH:
            self._add_gap(folder, f"folders are nested over {MAX_DEPTH} deep; move this one up")
            return
        try:
            with os.scandir(self._root + folder.real) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            self._add_gap(folder, f"unreadable folder ({error.strerror}); check its permissions")
            return
        if folder.path and (problem := bundled_document(folder.path, [entry.name for entry in entries])):
            self._add_gap(folder, problem)
            return
        parents = (*folder.real_parents, folder.real)
        for entry in entries:
            place = _Place(folder.path + entry.name, folder.real + entry.name, folder.link, parents)
            try:
                self._visit(entry, place)
            except OSError as error:
                self._add_gap(place, _unreadable(error))

    def _visit(self, entry: os.DirEntry[str], place: _Place) -> None:
        # Windows junctions lead elsewhere as links do, but are not reported as links.
        if entry.is_symlink() or (os.name == "nt" and _is_junction(entry)):
            self._visit_link(entry.path, place)
        elif entry.is_dir():
            self._visit_folder(place._replace(path=f"{place.path}/", real=f"{place.real}/"))
        else:
            self._visit_file(place)

    def _judge(self, place: _Place) -> Verdict:
        """A link gives no way around the rules: its target must be in scope as well."""
        verdict = self._scope.judge(place.path)
        if place.real == place.path or verdict.reason or (verdict.included and not is_own_output(place.real)):
            return verdict
        reason = self._scope.judge(place.real).reason
        return (
            Verdict(f"link to {_shown(place.real)}: {reason}", includes=verdict.includes)
            if reason
            else verdict
        )

    def _visit_folder(self, folder: _Place) -> None:
        verdict, found = self._judge(folder), self.found
        if verdict.reason and not any(glob.may_match_below(folder.path) for glob in verdict.includes):
            self._exclude(folder, verdict.reason)
            return
        exclusions, others = len(found.excluded), self._count_kept()
        self.list_folder(folder)
        if verdict.reason and self._count_kept() == others:
            del found.excluded[exclusions:]
            self._exclude(folder, verdict.reason)

    def _count_kept(self) -> int:
        return len(self.found.files) + len(self.found.skipped_symlinks) + len(self.found.prior_run_artifacts)

    def _visit_link(self, link: str, place: _Place) -> None:
        target = os.path.realpath(link)
        is_folder = os.path.isdir(target)  # noqa: PTH112 - never raises
        reason = self._scope.judge(place.path).reason
        if reason and not (is_folder and self._scope.judge(f"{place.path}/").includes):
            self._exclude(place, reason)
            return
        slash = "/" if is_folder else ""
        inside = (target + os.sep).startswith(self._root)
        real = (target + slash)[len(self._root) :].replace(os.sep, "/")
        refusal = self._refusal(link, real if inside else None, place, is_folder=is_folder)
        reason = self._scope.judge(place.path + slash).reason
        if refusal and reason:
            self._exclude(place, reason)
        elif refusal:
            self.found.skipped_symlinks.append(SkippedSymlink(_shown(place.path), refusal, _shown(target)))
        else:
            visit = self._visit_folder if is_folder else self._visit_file
            visit(_Place(place.path + slash, real, place.link or place.path, place.real_parents))

    def _refusal(self, link: str, real: str | None, place: _Place, *, is_folder: bool) -> str | None:
        try:
            Path(link).stat()
        except OSError as error:
            if error.errno == errno.ELOOP:
                return "cycle: the link leads back to itself"
            if error.errno in (errno.ENOENT, errno.ENOTDIR):
                return "dangling: its target does not exist"
        if real is None:
            return "escapes the folder: its target is outside"
        if is_folder and any(parent.startswith(real) for parent in place.real_parents):
            return "cycle: its target contains the link"
        if is_folder and place.link:
            self._nested_links += 1
            if self._nested_links > MAX_NESTED_LINKS:
                return f"over {MAX_NESTED_LINKS} links to folders lie inside linked folders"
        return None

    def _visit_file(self, place: _Place) -> None:
        verdict = self._judge(place)
        if verdict.reason:
            self._exclude(place, verdict.reason)
            return
        status = os.stat(self._root + place.real)  # noqa: PTH116
        file = SourceFile(
            _shown(place.path), status.st_size, status.st_mtime, place.link and _shown(place.link)
        )
        file.ctime, file.device, file.inode = status.st_ctime, status.st_dev, status.st_ino
        if not stat.S_ISREG(status.st_mode):
            kind = _SPECIAL_FILES.get(stat.S_IFMT(status.st_mode), "device")
            file.skipped = f"special file ({kind}); remove it or use --exclude"
        elif problem := missing_document(place.path):
            file.skipped = problem
        else:
            file.nlink = status.st_nlink
            try:
                if not self._admit_content(file, place, included=verdict.included):
                    return
            except OSError as error:
                file.skipped = _unreadable(error)
        if file.path != place.path and not file.skipped:
            file.skipped = _BAD_NAME if sys.getfilesystemencoding() == "utf-8" else _BAD_LOCALE
        self.found.files.append(file)

    def _admit_content(self, file: SourceFile, place: _Place, *, included: bool) -> bool:
        path, name = self._root + place.real, place.path.rpartition("/")[2]
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123
            head = stream.read(_HEAD_BYTES)
        if included and (is_picture(head) or is_archive(name)):
            return True
        if is_binary(name, head):
            file.skipped = "binary"
            if is_picture(head):
                self._pictures.append(file)
            elif is_archive(name):
                self._archives.append(file)
            return True
        opening = opening_text(head)
        if not included and is_key_file(name, opening):
            self._exclude(place, SECRET_FILE)
            return False
        if is_earlier_output(path, name, opening):
            (self.found.admitted_artifacts if included else self.found.prior_run_artifacts).append(file.path)
            return included
        return True

    def _exclude(self, place: _Place, reason: str) -> None:
        self.found.excluded.append(Exclusion(_shown(place.path), _shown(reason)))

    def _add_gap(self, place: _Place, error: str) -> None:
        if reason := self._judge(place).reason:
            self._exclude(place, reason)
        else:
            link = place.link and _shown(place.link)
            self.found.files.append(
                SourceFile(_shown(place.path.rstrip("/")), via_symlink=link, skipped=error)
            )


def _is_junction(entry: os.DirEntry[str]) -> bool:
    mount_point = 0xA0000003
    return getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == mount_point


def _unreadable(error: OSError) -> str:
    return f"unreadable ({error.strerror}); check the file and its permissions"


def _shown(name: str) -> str:
    """`name`, with any byte that is not UTF-8 spelled as an escape, so that it can be stored and printed."""
    return name if name.isascii() else os.fsencode(name).decode("utf-8", "backslashreplace")


def _mark_outside_links(root: Path, files: list[SourceFile]) -> None:
    """A link in a skipped folder is still inside the root, so this counts over the whole tree."""
    linked = [file for file in files if file.nlink > 1]
    if not linked:
        return
    inside: Counter[tuple[int, int]] = Counter()
    pending = [os.fspath(root)]
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
                    elif (status := os.lstat(entry.path)).st_nlink > 1:
                        inside[status.st_dev, status.st_ino] += 1
        except OSError:
            continue  # Links that cannot be seen count as outside.
    for file in linked:
        file.linked_outside = inside[file.device, file.inode] < file.nlink
