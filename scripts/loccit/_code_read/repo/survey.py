"""The first two phases: a repository's refs, and the modules of one commit."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from loccit._code_read.repo.commit import Commit, UnreadFile
from loccit._code_read.repo.modules import (
    Module,
    ModuleView,
    describe,
    find_modules,
    is_product_code,
    side_folders,
)
from loccit._code_read.repo.parts import divided
from loccit._code_read.repo.project import Ledger, Notify, Project
from loccit._code_read.repo.repository import Repository, RepositoryAddress, clone
from loccit._code_read.repo.tracing import Trace, trace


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
    without_grammars: str | None
    unread: list[UnreadFile]


class Survey:
    """`ledger` says what earlier runs made a module of."""

    def __init__(
        self,
        source: RepositoryAddress,
        repository: Repository,
        ledger: Ledger | None,
        ref: str,
        commit: str | None = None,
    ) -> None:
        self.source, self.repository, self.ref = source, repository, ref
        self.commit = Commit(repository.folder, commit or repository.resolve(ref))
        self._ledger = ledger
        self._trace: Trace | None = None
        self._is_described = False
        # Folders that are modules only because the user named them.
        self.folders = self._existing(ledger["folders"] if ledger else [])
        self.modules = self._find()

    def include(self, wanted: Sequence[str]) -> None:
        """Make a module of each folder that is `wanted` and is not one yet."""
        known = {key for module in self.modules for key in (module.name, module.path, module.part_of)}
        folders = self._existing({*self.folders, *(key for key in wanted if key not in {*known, "all"})})
        if folders != self.folders:
            self.folders, self._trace, self._is_described = folders, None, False
            self.modules = self._find()

    def _existing(self, folders: Iterable[str]) -> list[str]:
        prefixes = {folder: "" if folder == "." else f"{folder}/" for folder in sorted(folders)}
        return [f for f, prefix in prefixes.items() if any(p.startswith(prefix) for p in self.commit.files)]

    def _find(self) -> list[Module]:
        whole = find_modules(self.commit, self.folders)
        return divided(self.commit, whole, self._ledger, lambda: self._traced(whole).imports)

    def _traced(self, modules: list[Module]) -> Trace:
        if self._trace is None:
            code = [path for module in modules for path in module.files if is_product_code(path)]
            self._trace = trace(self.commit, self.source.name, code)
        return self._trace

    def trace(self) -> str | None:
        """Describe the modules, once. Returns why grammars that they need are missing, if they are."""
        found = self._traced(self.modules)
        if not self._is_described:
            describe(self.commit, self.modules, found)
            self._is_described = True
        return found.without_grammars

    def as_json(self) -> Scan:
        without_grammars = self.trace()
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
            "imports_not_traced": [path for module in self.modules for path in module.untraced],
            "without_grammars": without_grammars,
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
