"""What is ignored and what is tracked: git's own answer, or the .gitignore files where git has none."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from loccit._sources.folder.git import GitError, run_git
from loccit._sources.text import decode_text
from loccit._store.names import composed


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    ignores: bool
    folders_only: bool

    def names(self, path: str) -> bool:
        """pathspec also matches what lies below a named folder (its group `ps_d`), which git does not."""
        match = self.regex.search(path.rstrip("/")) if path.endswith("/") or not self.folders_only else None
        return match is not None and not match.groupdict().get("ps_d")


@dataclass(frozen=True)
class IgnoreRules:
    """The rules in force in one folder. Paths are relative to the root, and a folder's ends in `/`."""

    tracked: frozenset[str] = frozenset()
    ignored_by_git: frozenset[str] | None = None
    ignore_files: tuple[tuple[str, list[_Pattern]], ...] = ()

    def tracks(self, path: str) -> bool:
        path = composed(path)
        return path in self.tracked or path.rstrip("/") in self.tracked

    def reason_to_ignore(self, path: str) -> str | None:
        path = composed(path)
        if self.ignored_by_git is not None:
            return "ignored by git" if path in self.ignored_by_git else None
        for folder, patterns in reversed(self.ignore_files):
            for pattern in reversed(patterns):
                if pattern.names(path.removeprefix(composed(folder))):
                    return f"ignored by {folder}.gitignore" if pattern.ignores else None
        return None


def rules_for(root: Path, folder: str, outer: IgnoreRules, warnings: list[str]) -> IgnoreRules:
    """The rules for `folder` ("" for the root), given those of its parent."""
    place = root / folder
    rules = outer
    is_top = os.path.lexists(place / ".git")
    if is_top or (not folder and any(os.path.lexists(parent / ".git") for parent in root.parents)):
        try:
            rules = _ask_git(place, folder, is_top=is_top)
        except GitError as error:
            rules = IgnoreRules()
            warnings.append(f"{str(error).splitlines()[0]} (only its .gitignore files were applied)")
    if rules.ignored_by_git is None and os.path.isfile(place / ".gitignore"):  # noqa: PTH113 - never raises
        try:
            patterns = _read_ignore_file(place / ".gitignore")
        except OSError as error:
            warnings.append(f"{folder}.gitignore was not applied: {error.strerror}. Check its permissions.")
        else:
            rules = replace(rules, ignore_files=(*rules.ignore_files, (folder, patterns)))
    return rules


def _ask_git(place: Path, folder: str, *, is_top: bool) -> IgnoreRules:
    files = run_git(place, "ls-files", "-z", "--cached", check=True).names
    tracked = frozenset(composed(folder + path) for path in _with_folders(files))
    # Someone who names a folder wants it read, even if the repository around it ignores all of it.
    if not is_top and run_git(place, "check-ignore", "--quiet", "--no-index", ".").ok:
        return IgnoreRules(tracked)
    query = ("--others", "--ignored", "--exclude-standard", "--directory")
    ignored = run_git(place, "ls-files", "-z", *query, check=True).names
    if "./" in ignored:
        return IgnoreRules(tracked)
    return IgnoreRules(tracked, frozenset(composed(folder + path) for path in ignored))


def _with_folders(files: Iterable[str]) -> set[str]:
    paths: set[str] = set()
    for file in files:
        paths.add(file)
        end = len(file)
        while (end := file.rfind("/", 0, end)) > 0 and file[: end + 1] not in paths:
            paths.add(file[: end + 1])
    return paths


def _read_ignore_file(path: Path) -> list[_Pattern]:
    from pathspec import GitIgnoreSpec

    patterns = []
    for line in composed(decode_text(path.read_bytes()).text).split("\n"):
        folders_only = line.rstrip().endswith("/")
        try:
            compiled = GitIgnoreSpec.from_lines([line.rstrip()[:-1] if folders_only else line]).patterns
        except (ValueError, re.error):
            continue  # For git, a malformed pattern matches nothing.
        patterns += [_Pattern(one.regex, bool(one.include), folders_only) for one in compiled if one.regex]
    return patterns
