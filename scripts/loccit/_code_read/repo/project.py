"""One repository's place in the output folder: its skills, its clone, and the ledger of what we wrote."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypedDict, cast

from loccit._code_read.repo.commit import PRIVATE_FOLDER
from loccit._code_read.repo.names import project_name, skill_name
from loccit._code_read.repo.repository import Repository, RepositoryAddress, clone, delete_clone, is_our_clone
from loccit._errors import InputError, RefusalError
from loccit._store.files import Json, confined, dump_json, read_versioned, sha256_of, write_atomic
from loccit._store.journal import Journal
from loccit._store.lock import locked
from loccit._store.schema import schema_errors

Notify = Callable[[str], None]
_LEDGER = "project.json"
# File managers leave these behind when a folder is merely opened.
_LITTER = (".DS_Store", "Thumbs.db")
STATUS_MARK = "> **Loccit status:**"
_MAIN_FILE = "SKILL.md"
# The frontmatter, and the status line below it with the blank line between them.
_HEAD = re.compile(
    rb"((?:\xef\xbb\xbf)?---\r?\n.*?\n---(\r?\n))(?:\r?\n(%b[^\r\n]*)\r?\n)?"
    % re.escape(STATUS_MARK.encode()),
    re.DOTALL,
)


class Clone(TypedDict):
    folder: str
    # "new" until the user chooses to keep it.
    state: Literal["new", "kept"]


class Ledger(TypedDict):
    """`project.json`."""

    schema_version: int
    # The URL, if the source was one, and its folder relative to the output folder.
    source: str | None
    repository: str | None
    tracked_branch: str | None
    clone: Clone | None
    latest_run: str | None
    # Folders that are modules only because the user named them.
    folders: list[str]
    # By folder of a split module, and by part: its files.
    parts: dict[str, dict[str, list[str]]]
    # By module: the run that holds its record.
    records: dict[str, str]
    # By skill: the hash of each file as we wrote it.
    written: dict[str, dict[str, str]]
    # By module: a fingerprint of what the index claims of it.
    indexed: dict[str, str]
    # By module: the status line that we put into its skill.
    status_lines: dict[str, str]


def read_stored(path: Path, schema: str) -> Json:
    value = read_versioned(path)
    if errors := schema_errors(f"stored/code-{schema}", value):
        raise InputError(f"{path} is damaged ({errors[0]}). Restore the file.")
    return value


class Project:
    def __init__(self, output: Path, name: str) -> None:
        if output.exists() and not output.is_dir():
            raise InputError(f"{output} is a file. Give a folder for the skills, such as .claude/skills.")
        self.output = output.resolve()
        self.name = name
        self.private = confined(self.output, f"{PRIVATE_FOLDER}/{name}")
        self._journal = Journal(self.output, f"code-{name}")
        self.ledger = self._read_ledger()

    @classmethod
    def for_source(cls, source: RepositoryAddress, output: Path, name: str | None) -> "Project":
        return cls(output, project_name(name or source.name))

    @classmethod
    def all_in(cls, output: Path, name: str | None) -> list["Project"]:
        found = sorted(path.parent.name for path in output.glob(f"{PRIVATE_FOLDER}/*/{_LEDGER}"))
        chosen = [each for each in found if name is None or each == project_name(name)]
        if not chosen:
            hint = f"It has: {', '.join(found)}." if found else "Give the folder that `code read` wrote to."
            of_name = f" of {name}" if name else ""
            raise InputError(f"{output} holds no code-reading record{of_name}. {hint}")
        return [cls(output, each) for each in chosen]

    def _read_ledger(self) -> Ledger:
        if (self.private / _LEDGER).exists():
            return cast(
                Ledger, {"parts": {}, "status_lines": {}} | read_stored(self.private / _LEDGER, "project")
            )
        return {
            "schema_version": 1,
            "source": None,
            "repository": None,
            "tracked_branch": None,
            "clone": None,
            "latest_run": None,
            "folders": [],
            "parts": {},
            "records": {},
            "written": {},
            "indexed": {},
            "status_lines": {},
        }

    @contextmanager
    def lock(self) -> Iterator[None]:
        ignore = confined(self.output, f"{PRIVATE_FOLDER}/.gitignore")
        if not ignore.exists():
            write_atomic(ignore, "# Exam records hold answer keys.\n*\n")
        with locked(self.private / ".lock"):
            self._journal.recover()
            self.ledger = self._read_ledger()
            yield

    def save(self) -> None:
        write_atomic(self.private / _LEDGER, dump_json(self.ledger))

    def relative(self, path: Path) -> str:
        try:
            return Path(os.path.relpath(path, self.output)).as_posix()
        except ValueError:  # Another drive.
            return path.as_posix()

    def open(self, source: RepositoryAddress, notify: Notify) -> Repository:
        """The repository of `source`. A URL is cloned, or its folder reused; only our clone is updated."""
        if not source.is_url:
            return Repository(Path(source.location))
        folder = self.output / source.name
        if not os.path.lexists(folder):
            notify(f"Cloning {source.shown} into {folder}")
            clone(source, folder)
            with self.lock():
                self.ledger["clone"] = {"folder": source.name, "state": "new"}
                self.save()
            return Repository(folder, our_clone=True)
        if not (folder / ".git").exists() or not Repository(folder).came_from(source):
            raise RefusalError(
                f"{folder} is already there and is not a clone of {source.shown}. Move it, choose another "
                "output folder, or give that folder as the source."
            )
        if self._is_our_clone(folder):
            return self._updated(folder, notify)
        notify(f"Reusing {folder} as it is. Run `git fetch` there for newer commits.")
        return Repository(folder)

    def reopen(self, notify: Notify, *, fetch: bool = True) -> Repository:
        """The repository that the last run read."""
        folder = self.repository_folder
        if not folder.is_dir():
            raise InputError(f"The repository of {self.name} is no longer at {folder}. Give --source.")
        if not self._is_our_clone(folder):
            return Repository(folder)
        return self._updated(folder, notify) if fetch else Repository(folder, our_clone=True)

    @property
    def repository_folder(self) -> Path:
        return Path(os.path.normpath(self.output / (self.ledger["repository"] or "")))

    def _is_our_clone(self, folder: Path) -> bool:
        # The mark tells our clone from one that someone has since put in its place.
        return folder.parent == self.output and is_our_clone(folder)

    def _updated(self, folder: Path, notify: Notify) -> Repository:
        if failure := Repository(folder, our_clone=True).fetch():
            notify(f"{folder} could not be updated, so it is read as it is: {failure}")
        return Repository(folder, our_clone=True)

    @property
    def new_clone(self) -> Path | None:
        """The clone that we made and that the user has not yet chosen to keep."""
        made = self.ledger["clone"]
        if not made or made["state"] != "new":
            return None
        folder = confined(self.output, made["folder"])
        return folder if self._is_our_clone(folder) else None

    def settle_clone(self, *, delete: bool) -> None:
        if delete and self.new_clone:
            delete_clone(self.new_clone)
            self.ledger["clone"] = None
        elif self.ledger["clone"]:
            self.ledger["clone"]["state"] = "kept"
        self.save()

    def skill_folder(self, module: str | None) -> Path:
        return confined(self.output, skill_name(self.name, module))

    def written(self, module: str | None) -> dict[str, str]:
        """The files that we wrote into a skill's folder, with the hashes that they had then."""
        return dict(self.ledger["written"].get(skill_name(self.name, module), {}))

    def require_ours(self, module: str | None) -> None:
        folder = self.skill_folder(module)
        foreign = folder.is_dir() and not self.written(module) and any(folder.iterdir())
        if foreign or folder.is_file():
            raise RefusalError(
                f"{folder} is already there, and Loccit has no record of writing it. Move it, or choose "
                "another output folder or --project name."
            )

    def read_skill(self, module: str | None) -> dict[str, bytes]:
        """Every file in a skill's folder, less the status line, which is no part of what is examined."""
        files = self._files_of(module)
        if head := _HEAD.match(files.get(_MAIN_FILE, b"")):
            files[_MAIN_FILE] = head[1] + head.string[head.end() :]
        return files

    def has_foreign_status_line(self, module: str) -> bool:
        head = _HEAD.match(self._files_of(module).get(_MAIN_FILE, b""))
        return bool(head and head[3] and head[3] != self.ledger["status_lines"].get(module, "").encode())

    def write_status_line(self, module: str, line: str) -> None:
        """Put `line` below the frontmatter of a skill that we wrote, and change nothing else."""
        head = _HEAD.match(self._files_of(module).get(_MAIN_FILE, b""))
        if not head or _MAIN_FILE not in self.written(module):
            return
        if head[3] == line.encode() and self.ledger["status_lines"].get(module) == line:
            return
        self.ledger["status_lines"][module] = line
        data = head[1] + head[2] + line.encode() + head[2] + head.string[head.end() :]
        self._journal.publish(
            {
                f"{skill_name(self.name, module)}/{_MAIN_FILE}": data,
                self.relative(self.private / _LEDGER): dump_json(self.ledger),
            },
            staging=self._staging,
        )

    @property
    def _staging(self) -> str:
        return f"{PRIVATE_FOLDER}/{self.name}/.staging"

    def _files_of(self, module: str | None) -> dict[str, bytes]:
        """A link stands for itself and is never followed."""
        folder = self.skill_folder(module)
        return {
            path.relative_to(folder).as_posix(): (
                b"\0link to " + os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
            )
            for path in sorted(folder.rglob("*"))
            if (path.is_symlink() or path.is_file()) and path.name not in _LITTER
        }

    def skill_hashes(self, module: str | None) -> dict[str, str]:
        return {name: sha256_of(data) for name, data in self.read_skill(module).items()}

    def write_skill(
        self, module: str | None, files: Mapping[str, str | None], along: Mapping[Path, Json] | None = None
    ) -> None:
        """Write a skill's files (None deletes one), the ledger and the files `along`, as one step."""
        self.require_ours(module)
        name, ours = skill_name(self.name, module), self.written(module)
        texts = {path: text for path, text in files.items() if text is not None}
        if foreign := sorted(files.keys() & self.read_skill(module).keys() - ours.keys()):
            raise RefusalError(f"Loccit did not write {self.output / name / foreign[0]}. Move it away first.")
        kept = {path: digest for path, digest in ours.items() if path not in files}
        self.ledger["written"][name] = kept | {path: sha256_of(text) for path, text in texts.items()}
        records = {self.private / _LEDGER: self.ledger, **(along or {})}
        self._journal.publish(
            {f"{name}/{path}": text for path, text in texts.items()}
            | {self.relative(path): dump_json(value) for path, value in records.items()},
            [f"{name}/{path}" for path in files if path not in texts],
            staging=self._staging,
        )
