"""A git repository: where it is, its tags and branches, and the commit that a ref names."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from loccit._errors import InputError, RefusalError
from loccit._sources.folder.git import run_git
from loccit._store.markdown import shorten

_CLONE_SECONDS = 1800
_CLONE_MARK = ".git/cloned-by-loccit"
_URL = re.compile(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:", re.IGNORECASE)
_GITHUB_PAGE = re.compile(r"(?:https?://)?(?:www\.)?github\.com/([\w.-]+/[\w.-]+)(?:[/?#].*)?", re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=http://)[^/\s]*@|(?<=https://)[^/\s]*@", re.IGNORECASE)
# Its numbers, and what marks a pre-release. A build suffix is ignored.
_VERSION = re.compile(r"(?:[vV](?=\d)|(?=\d+\.\d))(\d{1,20}(?:\.\d{1,20})*)([^+]*)(?:\+.*)?")
_GIT_SUFFIX = re.compile(r"[/\\]?\.git$")
_URL_SEPARATOR = re.compile(r"[/\\:]")
_SCHEME_AND_USER = re.compile(r"^(?:\w+://)?(?:[^/]*@)?")
_NUMBER_OR_WORD = re.compile(r"([0-9]{1,20})|([A-Za-z]+)")
# Versions are padded to this many numbers, so that 1.2 equals 1.2.0.
_VERSION_NUMBERS = 4
_EXAMPLE_REFS = 5
_LONGEST_GIT_MESSAGE = 400
_FIRST_YEAR = 1970


class _Scheme(IntEnum):
    """A way of numbering versions. Of two that were last used at once, the higher goes first."""

    BUILD_NUMBER = 0
    CALENDAR = 1
    SEMANTIC = 2


@dataclass(frozen=True)
class RepositoryAddress:
    """What the user named: a URL, or the absolute path of a folder."""

    location: str
    is_url: bool

    @classmethod
    def parse(cls, text: str) -> "RepositoryAddress":
        if text.startswith("-"):
            raise InputError(f"{text!r} starts with '-', like an option. For a folder, write ./{text}.")
        path = Path(os.path.expanduser(text))  # noqa: PTH111 - Path.expanduser raises on an unknown user
        if text and os.path.lexists(path):
            return cls(str(path.resolve()), is_url=False)
        if page := _GITHUB_PAGE.fullmatch(text):
            return cls(f"https://github.com/{page[1]}", is_url=True)
        if _URL.match(text):
            return cls(text.rstrip("/"), is_url=True)
        raise InputError(
            f"{_CREDENTIALS.sub('', text)!r} does not exist. Give the folder of a git repository, "
            "or an https, ssh, git or file URL."
        )

    @property
    def shown(self) -> str:
        """The location without a password or token."""
        return _CREDENTIALS.sub("", self.location)

    @property
    def name(self) -> str:
        tail = _GIT_SUFFIX.sub("", self.shown)
        if not self.is_url:
            return Path(tail).name or "repository"
        return _URL_SEPARATOR.split(unquote(tail))[-1].lstrip(".-") or "repository"


class Repository:
    """A repository that is only read. In a clone of ours, the branches are those of the origin."""

    def __init__(self, folder: Path, *, our_clone: bool = False) -> None:
        self.folder = folder
        self._heads = "refs/remotes/origin/" if our_clone else "refs/heads/"
        self._head = "refs/remotes/origin/HEAD" if our_clone else "HEAD"
        _require_top_folder(folder)

    @cached_property
    def _refs(self) -> dict[str, int]:
        """Each ref that leads to a commit, with that commit's time."""
        layout = (
            "--format=%(refname) %(committerdate:unix)%(*committerdate:unix) %(objecttype) %(*objecttype)"
        )
        listing = run_git(self.folder, "for-each-ref", layout, "refs/tags", self._heads, check=True).stdout
        rows = [line.split(" ") for line in listing.split("\n") if line]
        return {
            name: int(time or 0) for name, time, *types in rows if "commit" in types or types[1:] == ["tag"]
        }

    @cached_property
    def tags(self) -> list[str]:
        """Highest version first, then the tags that are not versions.

        Versions of different schemes cannot be compared, so the scheme that was used last goes first.
        """
        prefix = "refs/tags/"
        times = {ref.removeprefix(prefix): time for ref, time in self._refs.items() if ref.startswith(prefix)}
        schemes = _schemes(times)
        last_used = {schemes[tag]: times[tag] for tag in sorted(schemes, key=times.__getitem__)}
        rank = {tag: (last_used[scheme], scheme) for tag, scheme in schemes.items()}
        return sorted(sorted(times), key=lambda tag: (rank.get(tag, ()), _version_order(tag)), reverse=True)

    @cached_property
    def branches(self) -> list[str]:
        names = (ref.removeprefix(self._heads) for ref in self._refs if ref.startswith(self._heads))
        return [name for name in names if name != "HEAD"]

    @cached_property
    def default_branch(self) -> str:
        current = run_git(self.folder, "symbolic-ref", "--quiet", self._head).stdout.strip()
        for name in ("main", "master", current.removeprefix(self._heads)):
            if name in self.branches:
                return name
        return self.branches[0] if self.branches and not self._commit_of(self._head) else "HEAD"

    @property
    def recommended_ref(self) -> str:
        stable = (tag for tag in self.tags if (version := _VERSION.fullmatch(tag)) and not version[2])
        return next(stable, None) or self.default_branch

    def resolve(self, ref: str) -> str:
        """The full hash of the commit that `ref` names."""
        if ref.startswith("-"):
            raise InputError(f"The ref {ref!r} starts with '-'. Give a tag, a branch or a commit hash.")
        for name in (f"refs/tags/{ref}", f"{self._heads}{ref}", ref, f"refs/remotes/origin/{ref}"):
            if ref.strip() and (commit := self._commit_of(name)):
                return commit
        if not self._refs and not self._commit_of("HEAD"):
            raise InputError(f"{self.folder} has no commits. Only committed files are read: commit first.")
        known = ", ".join([*self.tags[:_EXAMPLE_REFS], *self.branches[:_EXAMPLE_REFS]]) or "HEAD"
        raise InputError(f"{self.folder} has no tag, branch or commit {ref!r}. It has, for example: {known}.")

    def has_commit(self, commit: str) -> bool:
        return self._commit_of(commit) == commit

    def _commit_of(self, name: str) -> str | None:
        found = run_git(self.folder, "rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}")
        return found.stdout.strip() if found.ok and found.stdout.strip().isalnum() else None

    def came_from(self, source: RepositoryAddress) -> bool:
        origin = run_git(self.folder, "config", "--get", "remote.origin.url").stdout.strip()
        return _address(origin) == _address(source.location)

    def fetch(self) -> str | None:
        """Bring a clone of ours up to date. Returns the reason if that failed."""
        options = ("--quiet", "--prune", "--tags", "--force")
        result = run_git(self.folder, "fetch", *options, "origin", timeout=_CLONE_SECONDS)
        return None if result.ok else _git_message(result.stderr)


def clone(source: RepositoryAddress, folder: Path) -> None:
    """Clone without a checkout: files of a stranger's repository must not land among the user's skills."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=".clone-", dir=folder.parent))
    try:
        arguments = ("--quiet", "--no-checkout", "--origin=origin", "--", source.location, "clone")
        result = run_git(staging, "clone", *arguments, timeout=_CLONE_SECONDS)
        if not result.ok:
            raise InputError(
                f"{source.shown} could not be cloned: {_git_message(result.stderr)} Check the URL and your "
                "access, or clone it yourself and give the folder."
            )
        if not Repository(staging / "clone", our_clone=True).branches:
            raise InputError(f"{source.shown} has no commits, so there is nothing to read.")
        (staging / "clone" / _CLONE_MARK).touch()
        (staging / "clone").rename(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def is_our_clone(folder: Path) -> bool:
    return (folder / _CLONE_MARK).is_file()


def delete_clone(folder: Path) -> None:
    """Delete a clone of ours, unless someone has since worked in it."""
    own_commits = run_git(folder, "rev-list", "-1", "--branches", "--not", "--remotes", "--tags").stdout
    if folder.is_symlink() or own_commits.strip() or [path.name for path in folder.iterdir()] != [".git"]:
        raise RefusalError(f"{folder} holds files or commits that Loccit did not make. Delete it yourself.")
    for path in folder.rglob("*"):
        if not path.is_symlink():
            path.chmod(0o700)  # Windows does not delete git's read-only objects.
    shutil.rmtree(folder)


def _require_top_folder(folder: Path) -> None:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the top folder of a git repository.")
    found = run_git(folder, "rev-parse", "--is-inside-work-tree", "--absolute-git-dir", "--show-prefix")
    if not found.ok and "not a git repository" in found.stderr:
        raise InputError(f"{folder} is not a git repository. Run `git init` there and commit its files.")
    if not found.ok:
        raise InputError(f"git cannot open {folder}: {_git_message(found.stderr)}")
    in_work_tree, git_folder, prefix, *_ = [*found.stdout.split("\n"), ""]
    if prefix or (in_work_tree != "true" and not folder.samefile(git_folder)):
        top = folder.resolve().parents[prefix.count("/") - 1] if prefix else git_folder
        raise InputError(
            f"{folder} is not a git repository, only a folder inside {top}. Give that as the source, and "
            "choose the folder with --modules."
        )


def _schemes(tags: Iterable[str]) -> dict[str, _Scheme]:
    numbers = {tag: [*map(int, v[1].split("."))] for tag in tags if (v := _VERSION.fullmatch(tag))}
    schemes = dict.fromkeys(numbers, _Scheme.SEMANTIC)
    majors = [first for first, *rest in numbers.values() if rest and first < _FIRST_YEAR]
    for tag, (first, *rest) in numbers.items():
        if rest and first >= _FIRST_YEAR:
            schemes[tag] = _Scheme.CALENDAR
        # `v5` follows `v4.3.1`, and `v2234` does not.
        elif not rest and first > max(majors, default=0) + 1 and (majors or first >= _FIRST_YEAR):
            schemes[tag] = _Scheme.BUILD_NUMBER
    return schemes


def _version_order(tag: str) -> tuple[list[int], bool, list[tuple[bool, int, str]]]:
    version = _VERSION.fullmatch(tag)
    if not version:
        return [], False, []
    numbers = [int(number) for number in version[1].split(".")]
    # As in semantic versioning: a release follows its pre-releases, and rc.10 follows rc.9.
    parts = _NUMBER_OR_WORD.findall(version[2])
    pre_release = [(bool(word), int(number or 0), word) for number, word in parts]
    return numbers + [0] * (_VERSION_NUMBERS - len(numbers)), not version[2], pre_release


def _address(url: str) -> str:
    """A URL without the parts in which two spellings of one repository differ."""
    bare = _SCHEME_AND_USER.sub("", url.rstrip("/")).removesuffix(".git")
    return bare.replace(":", "/").rstrip("/").casefold()


def _git_message(stderr: str) -> str:
    return (
        shorten(_CREDENTIALS.sub("", stderr).replace("fatal: ", ""), _LONGEST_GIT_MESSAGE).rstrip(".") + "."
    )
