"""The first two phases: a repository's refs, and the modules of one commit."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from loccit._code_read.repo.commit import Commit, UnreadFile
from loccit._code_read.repo.modules import ModuleView, find_modules, side_folders, trace_imports
from loccit._code_read.repo.project import Notify, Project
from loccit._code_read.repo.repository import Repository, RepositoryAddress, clone


class Scan(TypedDict):
    """What `code scan --json` prints."""

    source: str
    tags: list[str]
    branches: list[str]
    recommended_ref: str
    ref: str
    commit: str
    modules: list[ModuleView]
    other_folders: list[str]
    imports_not_traced: list[str]
    unread: list[UnreadFile]


class Survey:
    def __init__(
        self, source: RepositoryAddress, repository: Repository, ref: str, commit: str | None = None
    ) -> None:
        self.source, self.repository, self.ref = source, repository, ref
        self.commit = Commit(repository.folder, commit or repository.resolve(ref))
        # Folders that are modules only because the user named them.
        self.folders: list[str] = []
        self.modules = find_modules(self.commit)
        self._untraced: list[str] | None = None

    def include(self, wanted: Sequence[str], earlier: Sequence[str] = ()) -> None:
        """Make a module of each folder that is `wanted`, or was so `earlier`, and is not one yet."""
        known = {key for module in self.modules for key in (module.name, module.path)}
        asked = {*self.folders, *earlier, *(key for key in wanted if key not in known and key != "all")}
        prefixes = {folder: "" if folder == "." else f"{folder}/" for folder in sorted(asked)}
        folders = [
            f for f, prefix in prefixes.items() if any(p.startswith(prefix) for p in self.commit.files)
        ]
        if folders != self.folders:
            self.folders, self.modules, self._untraced = folders, find_modules(self.commit, folders), None

    def trace(self) -> list[str]:
        """Trace the imports, once. Returns the code files whose language is not understood."""
        if self._untraced is None:
            self._untraced = trace_imports(self.commit, self.modules, self.source.name)
        return self._untraced

    def as_json(self) -> Scan:
        untraced = self.trace()
        skipped = ((path, self.commit.why_skipped(path)) for path in self.commit.files)
        unread: list[UnreadFile] = [{"path": path, "reason": reason} for path, reason in skipped if reason]
        unread += self.commit.unreadable(path for module in self.modules for path in module.files)
        return {
            "source": self.source.shown,
            "tags": self.repository.tags,
            "branches": self.repository.branches,
            "recommended_ref": self.repository.recommended_ref,
            "ref": self.ref,
            "commit": self.commit.sha,
            "modules": [module.as_json() for module in self.modules],
            "other_folders": side_folders(self.commit, self.modules),
            "imports_not_traced": untraced,
            "unread": unread,
        }


@contextmanager
def opened(source: RepositoryAddress, project: Project | None, notify: Notify) -> Iterator[Repository]:
    """The repository of `source`. With no output folder, a URL's clone lasts only for the block."""
    if project:
        yield project.open(source, notify)
    elif not source.is_url:
        yield Repository(Path(source.location))
    else:
        with tempfile.TemporaryDirectory(prefix="loccit-", ignore_cleanup_errors=True) as scratch:
            notify(f"Cloning {source.shown} into a temporary folder")
            clone(source, Path(scratch, "clone"))
            yield Repository(Path(scratch, "clone"), our_clone=True)
