"""The project around the working directory: where its files are, and one reading of each."""

import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from loccit._errors import InputError
from loccit._evidence.finding import Finding, Level
from loccit._plan.inputs.findings import finding_at, finding_line
from loccit._sources.text import decode_text, looks_like_text
from loccit._store.files import sha256_of

PLAN = "docs/project-plan.md"
DECISIONS = "docs/decisions"
PHASES = "docs/phases"
TASKS = "docs/tasks"
INVENTORIES = "docs/inventories"
GUIDES = ".claude/skills"

_MIB = 1024 * 1024
LARGEST_FILE = 8 * _MIB

_PHASE_FOLDER = re.compile(r"phase-([0-9]{1,6})(?:-(.+))?")


class PlanningFile(NamedTuple):
    """A file of the project, as it was when it was read."""

    path: str
    text: str
    mtime_ns: int

    @property
    def sha256(self) -> str:
        """Of the decoded text, so a checkout that converts line ends changes nothing."""
        return sha256_of(self.text)


class WorkFolder(NamedTuple):
    """The folder of one phase slice, or of one task (which has no number)."""

    name: str
    slug: str
    number: int | None = None

    @classmethod
    def of_phase(cls, number: int, slug: str) -> "WorkFolder":
        prefixed = _PHASE_FOLDER.fullmatch(slug)
        has_prefix = prefixed is not None and int(prefixed[1]) == number
        return cls(slug if has_prefix else f"phase-{number:02}-{slug}", slug, number)

    @classmethod
    def of_task(cls, slug: str) -> "WorkFolder":
        return cls(f"task-{slug}", slug)

    @property
    def kind(self) -> str:
        return "task" if self.number is None else "phase"

    def file(self, name: str) -> str:
        return f"{TASKS if self.number is None else PHASES}/{self.name}/{name}"

    @property
    def context(self) -> str:
        return self.file("context.md")

    @property
    def built_plan(self) -> str:
        return self.file(f"{self.name}.md")

    @property
    def inventory(self) -> str:
        if self.number is None:
            return self.file("inventory.md")
        return f"{INVENTORIES}/screen-inventory-{self.name}.md"


def find_root(start: Path) -> Path:
    """The nearest folder with planning documents or a repository's top; else `start`."""
    for folder in (start, *start.parents):
        if any((folder / marker).exists() for marker in (PLAN, DECISIONS, PHASES, TASKS, ".git")):
            return folder
    return start


class PlanningProject:
    """Each file is read once, so what is recorded about a source is what was consumed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._sources: dict[str, PlanningFile | None] = {}
        self._findings: dict[Finding, None] = {}  # a set that keeps its order

    @property
    def findings(self) -> list[Finding]:
        return list(self._findings)

    def warn(self, path: str, line: int, message: str, level: Level = "warning") -> None:
        self._findings[finding_at(path, line, message, level)] = None

    def report(self, findings: Iterable[Finding]) -> None:
        """Keep the warnings for the user, and stop at errors."""
        findings = list(findings)
        self._findings.update((finding, None) for finding in findings if finding.level != "error")
        if errors := [finding_line(finding) for finding in findings if finding.level == "error"]:
            raise InputError("\n".join([*errors, "Correct this, then run again. No files written."]))

    def exists(self, path: str) -> bool:
        return os.path.lexists(self.root / path)

    def names_in(self, folder: str) -> list[str]:
        try:
            return sorted(entry.name for entry in (self.root / folder).iterdir())
        except (FileNotFoundError, NotADirectoryError):
            return []

    def read(self, path: str) -> PlanningFile | None:
        """The file at `path`, or None if there is none."""
        if path not in self._sources:
            self._sources[path] = self._load(path)
        return self._sources[path]

    def _load(self, path: str) -> PlanningFile | None:
        file = self.root / path
        try:
            status = file.stat()
            if not stat.S_ISREG(status.st_mode):
                raise InputError(f"ERROR: {path} is not a regular file. Rename it, then run again.")
            if status.st_size > LARGEST_FILE:
                raise InputError(f"ERROR: {path} is over the limit of {LARGEST_FILE // _MIB} MiB. Split it.")
            data = file.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not looks_like_text(data):
            raise InputError(f"ERROR: {path} is not a text file. Save it as UTF-8 Markdown.")
        return PlanningFile(path, decode_text(data).text, status.st_mtime_ns)

    def phase_folders(self) -> list[WorkFolder]:
        """By number, then slug."""
        folders = []
        for name in self.names_in(PHASES):
            if name.startswith(".") or not (self.root / PHASES / name).is_dir():
                continue
            if match := _PHASE_FOLDER.fullmatch(name):
                folders.append(WorkFolder(name, match[2] or name, int(match[1])))
            else:
                self.warn(f"{PHASES}/{name}", 1, "not named phase-NN-{slug}, so it is not read. Rename it.")
        return sorted(folders, key=lambda folder: (folder.number, folder.slug))

    def task_folders(self) -> list[WorkFolder]:
        names = (name for name in self.names_in(TASKS) if (self.root / TASKS / name).is_dir())
        return [WorkFolder.of_task(name.removeprefix("task-")) for name in names if name.startswith("task-")]
