"""Finding a corpus, telling its mode, and keeping each mode to the files it may read."""

import os
import re
import tempfile
import unicodedata
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from loccit._errors import InputError, RefusalError
from loccit._store.files import Json, confined, fingerprint, parse_json, require_version
from loccit._store.journal import Journal
from loccit._store.lock import locked

Mode = Literal["project", "app"]

COMMONS, LOCAL = "corpus.commons", "corpus.local"
# Runs and locks. It ignores itself in git, because runs hold the text of their sources.
WORK_FOLDER = ".ingest"
SLUG = re.compile(r"[^\W_][\w.-]{0,119}")
_WORD = re.compile(r"[^\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_READABLE: dict[Mode, re.Pattern[str]] = {
    "project": re.compile(r"(references|lenses|sources/converted|sources/original)/[^/]+\.md"),
    "app": re.compile(r"(lenses|distillations/[^/]+)/[^/]+\.md"),
}
_READS = {
    "project": "A project answers from references/, sources/converted/ and lenses/, never from distillations",
    "app": "An app answers from distillations/ and lenses/",
}


class NoCorpusError(InputError):
    """Nothing around the working directory is a corpus."""


@dataclass
class Corpus:
    root: Path
    mode: Mode

    @cached_property
    def name(self) -> str:
        """A project is named by its folder; an app by the corpus it was built from."""
        if self.mode == "app":
            for index in ("slug-table.json", "lens-index.json"):
                if name := self.index(index).get("corpus"):
                    return str(name)
        return self.root.name

    @property
    def shareable(self) -> bool:
        return self.root.parent.name == COMMONS

    def path(self, relative: str) -> Path:
        return confined(self.root, relative)

    def has(self, relative: str) -> bool:
        return (self.root / relative).is_file()

    def text(self, relative: str) -> str:
        from loccit._sources.text import read_text

        return read_text(self.path(relative))

    def version(self, relative: str) -> str:
        """Changes whenever the file does, even if its size and date are put back."""
        status = self.path(relative).stat()
        return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}-{status.st_ino}"

    def names(self, folder: str, suffix: str = ".md") -> list[str]:
        """The files of a folder that end in `suffix`, without it."""
        paths = (self.root / folder).glob(f"*{suffix}")
        return sorted(path.name[: -len(suffix)] for path in paths if path.is_file() and path.name[0] != ".")

    def tasks(self) -> list[str]:
        folders = (self.root / "distillations").glob("*")
        return sorted(path.name for path in folders if path.is_dir() and SLUG.fullmatch(path.name))

    def apps(self) -> list["Corpus"]:
        """Those built under apps/, which `--corpus` finds by their folder's name."""
        found = (corpus_at(path) for path in sorted((self.root / "apps").glob("*")))
        return [app for app in found if app and app.mode == "app"]

    def index(self, relative: str, version: int = 1) -> Json:
        """A generated index, or nothing when the corpus has none."""
        if not self.has(relative):
            return {}
        place = self.root / relative
        return require_version(parse_json(self.text(relative), place), version, place)

    @contextmanager
    def reading(self, relative: str) -> Iterator[None]:
        """Turn a wrong shape inside an index into a message that names the file."""
        try:
            yield
        except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
            raise InputError(
                f"{self.root / relative}: not in the shape of its format ({type(error).__name__}: {error}). "
                "Restore the file from version control, or correct it."
            ) from None

    def readable(self, name: str) -> str:
        """`name` as a path from the root, if this mode may answer from it."""
        path = Path(os.path.realpath(self.root / name))
        relative = path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else ""
        if not _READABLE[self.mode].fullmatch(relative):
            raise RefusalError(
                f"{name} is not read in {self.mode} mode. {_READS[self.mode]}. "
                "`corpus sources` gives the paths."
            )
        if not path.is_file():
            raise InputError(f"{name} is absent from {self.root}. `corpus sources` gives the paths.")
        return relative

    def require(self, mode: Mode, action: str) -> None:
        if self.mode != mode:
            way = "Work in the corpus it was built from" if mode == "project" else "Use `corpus topics`"
            raise RefusalError(f"{self.root} is in {self.mode} mode; {action} needs {mode} mode. {way}.")

    def lock(self) -> AbstractContextManager[None]:
        folder = self.path(WORK_FOLDER)
        folder.mkdir(exist_ok=True)
        if not (folder / ".gitignore").exists():
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")
        return locked(folder / ".lock")

    @contextmanager
    def writing(self) -> Iterator[Journal]:
        """Hold the corpus for a change of several files, after finishing one that was interrupted."""
        with self.lock():
            journal = Journal(self.root, "corpus")
            journal.recover()
            yield journal

    def cache(self) -> Path:
        return user_cache(fingerprint(str(self.root)))


def user_cache(name: str) -> Path:
    """A private, disposable folder. It lies outside the corpus, so answering never changes one."""
    shared = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111 - never raises
    home = os.environ.get("LOCCIT_CACHE_DIR") or Path(shared, "loccit")
    user = os.getuid() if hasattr(os, "getuid") else None
    for base in (Path(home, "corpus"), Path(tempfile.gettempdir(), f"loccit-corpus-{user}")):
        with suppress(OSError):
            base.mkdir(mode=0o700, parents=True, exist_ok=True)
            if user in (None, base.lstat().st_uid) and os.access(base, os.W_OK):
                (base / name).mkdir(exist_ok=True)
                return base / name
    raise InputError(f"{home} cannot be written. Set LOCCIT_CACHE_DIR to a folder that can.")


def without_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def slugify(text: str, limit: int = 60) -> str:
    words = _WORD.findall(unicodedata.normalize("NFC", without_accents(text)).lower().replace("'", ""))
    return "-".join(words)[:limit].strip("-")


def require_slug(slug: str, what: str) -> str:
    if not slug or slugify(slug) != slug:
        raise InputError(
            f"{slug!r} cannot name a {what}: use lowercase letters, digits and hyphens, "
            f"such as {slugify(slug) or 'my-' + what!r}."
        )
    return slug


def corpus_at(folder: Path) -> Corpus | None:
    if (folder / "references").is_dir():
        if (folder / "reference-index.json").is_file():
            return Corpus(folder.resolve(), "project")
    elif (folder / "distillations").is_dir():
        return Corpus(folder.resolve(), "app")
    return None


def open_corpus(folder: Path) -> Corpus:
    """The corpus at `folder`, or the only one of the workspace there."""
    found = [corpus] if (corpus := corpus_at(folder)) else _shelved_in(folder)
    if not found:
        raise InputError(
            f"{folder} is not a corpus. A project has references/ and reference-index.json; "
            "an app has distillations/ and no references/."
        )
    return _only(found)


def corpora_around(start: Path) -> list[Corpus]:
    """Every corpus of the nearest workspace. An app is alone, wherever it lies."""
    around = None
    for folder in (start, *start.parents):
        if not around and (around := corpus_at(folder)) and around.mode == "app":
            return [around]
        if shelved := _shelved_in(folder):
            return shelved if not around or around in shelved else [around, *shelved]
    return [around] if around else []


def find_corpus(choice: str | None = None) -> Corpus:
    """The corpus or app named by a slug or a path; else the one around here, or the only one."""
    start = Path.cwd()
    corpora = corpora_around(start)
    if choice:
        if named := [corpus for corpus in corpora if choice in (corpus.name, corpus.root.name)]:
            return _only(named)
        if Path(choice).is_dir():
            return open_corpus(Path(choice))
        built = [app for corpus in corpora for app in corpus.apps()]
        if apps := [app for app in built if app.root.name == choice]:
            return _only(apps)
        known = ", ".join([*(c.name for c in corpora), *(app.root.name for app in built)]) or "none"
        raise InputError(f"There is no corpus {choice!r} here (found: {known}). Give a slug or a folder.")
    if not corpora:
        raise NoCorpusError(
            f"No corpus in or above {start}. Give one with --corpus, or create one: loccit corpus init SLUG"
        )
    return _only([corpus for corpus in corpora if start.is_relative_to(corpus.root)][:1] or corpora)


def _shelved_in(folder: Path) -> list[Corpus]:
    folders = [path for shelf in (COMMONS, LOCAL) for path in sorted((folder / shelf).glob("*"))]
    return [corpus for path in folders if (corpus := corpus_at(path))]


def _only(corpora: list[Corpus]) -> Corpus:
    if len(corpora) > 1:
        rows = "".join(f"\n  {corpus.name}  {corpus.root}" for corpus in corpora)
        raise InputError(f"Several corpora fit. Choose one with --corpus and its slug or folder:{rows}")
    return corpora[0]
