"""Which paths below a root are in scope, judged by their names."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from loccit._sources.folder.globs import Glob
from loccit._sources.folder.ignores import IgnoreRules, rules_for
from loccit._sources.folder.recognise import is_secret_name

SECRET_FILE = "file of secrets"

_SKIPPED_FOLDERS = {
    ".context": "Loccit's output folder",
    ".git": "version control data",
    "node_modules": "installed dependencies",
    ".venv": "installed dependencies",
    "dist": "build output",
    "build": "build output",
}
_SKIPPED_FILES = {".DS_Store": "Finder metadata", ".git": "version control data"}
_SYSTEM_FILES = {
    "Windows folder metadata": re.compile(r"desktop\.ini|(?:eh)?thumbs\.db|.+:Zone\.Identifier", re.I),
    "Finder metadata": re.compile(r"\._.+|Icon\r|\.localized"),
    "sync metadata": re.compile(r"\.dropbox(?:\.attr)?"),
    "lock file of an open document": re.compile(r"~\$.*\.(?:do[ct]|xl[st]|ppt|rtf)\w?|\.~lock\..+#", re.I),
}
_SKIPPED_EVEN_IF_TRACKED = {".context", ".git"}
# `--include '*.md'` asks for the user's documents, not for those of a thousand dependencies.
_ENTERED_ONLY_BY_NAME = {".context", ".git", "node_modules", ".venv"}


class Verdict(NamedTuple):
    """Why a path is left out. A folder's verdict is the starting point for everything in it."""

    firm_reason: str | None = None
    reason_if_untracked: str | None = None
    tracked: bool = False
    included: bool = False
    includes: tuple[Glob, ...] = ()

    @property
    def reason(self) -> str | None:
        if self.included:
            return None
        return self.firm_reason or (None if self.tracked else self.reason_if_untracked)


def is_own_output(path: str) -> bool:
    return path.partition("/")[0] == ".context"


def reason_by_name(member: str) -> str | None:
    """Why a path inside an archive is left out. There, `dist` and `build` may be all that was sent."""
    *folders, name = member.split("/")
    skipped = next((folder for folder in folders if folder in _ENTERED_ONLY_BY_NAME), None)
    return _SKIPPED_FOLDERS[skipped] if skipped else _reason_for_file(member, name)


def _reason_for_file(path: str, name: str) -> str | None:
    for reason, pattern in _SYSTEM_FILES.items():
        if pattern.fullmatch(name):
            return reason
    return _SKIPPED_FILES.get(name) or (SECRET_FILE if is_secret_name(path) else None)


class Scope:
    """Paths are relative to the root. A folder's ends in `/`, and the root's is empty."""

    def __init__(self, root: Path, include: Iterable[str], exclude: Iterable[str]) -> None:
        self.warnings: list[str] = []
        self._root = root
        self._includes = tuple(Glob(pattern, root) for pattern in include)
        self._excludes = tuple(Glob(pattern, root) for pattern in exclude)
        self._folders = {"": Verdict(includes=self._includes)}
        self._rules: dict[str, IgnoreRules] = {}

    def judge(self, path: str) -> Verdict:
        if path in self._folders:
            return self._folders[path]
        verdict = self._judge(path)
        if path.endswith("/"):
            self._folders[path] = verdict
        return verdict

    def unused_patterns(self) -> list[str]:
        options = (("--include", self._includes), ("--exclude", self._excludes))
        return [f"{option} {glob.written!r}" for option, globs in options for glob in globs if not glob.used]

    def _judge(self, path: str) -> Verdict:
        if is_own_output(path):
            return Verdict(_SKIPPED_FOLDERS[".context"])
        folder, name = _split(path)
        outer, rules = self.judge(folder), self._rules_in(folder)
        excluded = [f"--exclude {glob.written}" for glob in self._excludes if glob.matches(path)]
        firm = outer.firm_reason or next(iter(excluded), None)
        weak, includes, included = outer.reason_if_untracked, outer.includes, outer.included
        if not path.endswith("/"):
            firm = firm or _reason_for_file(path, name)
        elif name in _SKIPPED_EVEN_IF_TRACKED:
            firm = firm or _SKIPPED_FOLDERS[name]
        else:
            weak = weak or _SKIPPED_FOLDERS.get(name)
        if name in _ENTERED_ONLY_BY_NAME:
            includes, included = tuple(glob for glob in includes if glob.names(name)), False
        included = any([glob.matches(path) for glob in includes]) or included  # noqa: C419 - marks each used
        tracked = rules.tracks(path)
        return Verdict(firm, weak or rules.reason_to_ignore(path), tracked, included, includes)

    def _rules_in(self, folder: str) -> IgnoreRules:
        if folder not in self._rules:
            outer = self._rules_in(_split(folder)[0]) if folder else IgnoreRules()
            self._rules[folder] = rules_for(self._root, folder, outer, self.warnings)
        return self._rules[folder]


def _split(path: str) -> tuple[str, str]:
    folder, slash, name = path.rstrip("/").rpartition("/")
    return folder + slash, name
