"""A folder as it is now: the notes that still hold, and search over them or over the sources."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict, get_args

from loccit import __version__
from loccit._errors import InputError
from loccit._evidence.search.index import Passage, SearchIndex, passages_of
from loccit._pack.model.layout import CONTEXT, quoted
from loccit._pack.model.settings import Settings
from loccit._pack.stored.open import Pack
from loccit._pack.use.memo import Memo, quick_survey, writable_cache
from loccit._pack.use.misread import LostClaim, lost_claims, named_claims
from loccit._pack.use.rules import is_redacted, named, showable
from loccit._program import program
from loccit._sources.folder.survey import Survey, SurveyedFile, pictures_and_archives
from loccit._store.files import sha256_of
from loccit._store.names import as_stored

if TYPE_CHECKING:
    from loccit._pack.render.note_lines import NoteLines
    from loccit._sources.folder.shelf import Shelf
    from loccit._sources.folder.volume import Volume

Scope = Literal["notes", "sources"]
_FILES_AT_ONCE = 50


class _InNote(TypedDict, total=False):
    note_path: str


class SearchHit(_InNote):
    """What `search --json` prints of a passage. Only one from the notes has `note_path`."""

    path: str
    citation: str
    excerpt: str
    score: float


class Library:
    """Without a pack it writes nothing unless `cached`. For a medical pack it keeps no text on disk."""

    def __init__(
        self, root: Path, pack: Pack | None, *, rehash: bool = False, cached: bool | None = None
    ) -> None:
        self.root = root
        self.pack = pack
        is_cached = bool(pack) if cached is None else cached
        cache = writable_cache(root) if is_cached else None
        self.survey: Survey = quick_survey(root, pack.settings if pack else Settings(), cache, rehash=rehash)
        self._cache = None if is_redacted(pack) else cache
        if cache and not self._cache:
            # An index may date from before the pack was made a medical one.
            for scope in get_args(Scope):
                (cache / f"{scope}.sqlite").unlink(missing_ok=True)
        self._indexes: dict[Scope, SearchIndex] = {}
        self._lines: dict[str, NoteLines] = {}
        self._unread = Memo(self._cache, "unread")

    def __enter__(self) -> "Library":
        return self

    def __exit__(self, *_: object) -> None:
        while self._indexes:
            self._indexes.popitem()[1].close()

    # Notes

    @cached_property
    def _checked(self) -> tuple[dict[str, tuple[str, bytes]], dict[str, str]]:
        assert self.pack
        sound, withheld, today, then = {}, {}, self.survey.hashes, self.pack.source_hashes
        for path, file in self.pack.note_files.items():
            data = self.pack.read(file)
            sha256 = sha256_of(data or b"")
            if data is None or self.pack.hashes.get(file) not in (None, "", sha256):
                withheld[path] = "altered"
            elif path not in today or today[path] != then.get(path):
                withheld[path] = "changed" if path in today else "deleted"
            else:
                sound[path] = (sha256, data)
        return sound, withheld

    @property
    def noted(self) -> list[str]:
        """The sources whose notes may be used."""
        return list(self._checked[0])

    @property
    def withheld(self) -> dict[str, str]:
        """Why each other note may not: it was `altered`, or its source `changed` or was `deleted`."""
        return self._checked[1]

    @cached_property
    def lost(self) -> dict[str, list[LostClaim]]:
        """The claims whose words today's readers do not give, or give as not live. They are withheld."""
        assert self.pack
        hashes = {path: sha256 for path, (sha256, _) in self._checked[0].items()}
        return lost_claims(self.pack, hashes, self.volumes, self._cache)

    def note(self, path: str) -> "NoteLines":
        from loccit._pack.render.note_lines import read_note

        if path not in self._lines:
            text = self._checked[0][path][1].decode("utf-8", "replace")
            # Another tool may have copied a secret into a note.
            self._lines[path] = read_note(showable(None, text) if self.pack and self.pack.imported else text)
            if lost := self.lost.get(path):
                self._lines[path] = self._lines[path].without([claim.line for claim in lost])
        return self._lines[path]

    def drift_notices(self) -> list[str]:
        assert self.pack
        staleness = self.pack.staleness(self.survey)
        causes = {
            "altered": "Withheld, because the note was altered or removed after the build",
            "changed": "Withheld, because the source has changed since the build",
            "deleted": "Withheld, because the source is gone or left out",
        }
        groups = {text: [p for p, why in self.withheld.items() if why == key] for key, text in causes.items()}
        groups["Added since the build, and without a note"] = staleness.added
        notices = [f"{text}: {named(paths)}." for text, paths in groups.items() if paths]
        if self.lost:
            notices.append(f"Withheld, because it rests on a misreading: {named_claims(self.lost)}.")
        if notices:
            notices.append(f"To bring the pack up to date: {program()} build {quoted(self.root)}")
        if staleness.warning:
            notices.append(staleness.warning)
        return notices

    # Sources

    @property
    def sources(self) -> dict[str, SurveyedFile]:
        return self.survey.counted

    @cached_property
    def shelf(self) -> "Shelf":
        from loccit._sources.folder.shelf import Shelf

        return (
            Shelf(self.root, self._cache, self.pack.redactor) if self.pack else Shelf(self.root, self._cache)
        )

    def volume(self, path: str) -> "Volume | None":
        return self.shelf.read([self.sources[path]]).get(path) if path in self.sources else None

    def volumes(self, paths: list[str]) -> Iterator["Volume | None"]:
        """One after another, so that a large folder is never in memory as a whole."""
        for start in range(0, len(paths), _FILES_AT_ONCE):
            share = paths[start : start + _FILES_AT_ONCE]
            yield from map(self.shelf.read([self.sources[path] for path in share]).get, share)
            self.shelf.clear()

    def unread_notices(self, within: str | None = None) -> list[str]:
        """What a search of the sources could not look at."""
        gaps = [
            f"{path} ({why})"
            for path, source in self.sources.items()
            if _is_within(path, within) and (why := source.skipped or self._unread.entries.get(_key(source)))
        ]
        closed = [path for path in pictures_and_archives(self.survey.sources) if _is_within(path, within)]
        notices = []
        if gaps:
            notices.append(f"Not searched, because it could not be read: {named(gaps, '; ')}.")
        if closed:
            notices.append(f"Not searched, because it is a picture or an archive: {named(closed)}.")
        return notices

    def _source_passages(self, paths: list[str]) -> Iterator[list[Passage]]:
        present = set(map(_key, self.sources.values())) - {_key(self.sources[path]) for path in paths}
        unread = {key: why for key, why in self._unread.entries.items() if key in present}
        for path, volume in zip(paths, self.volumes(paths), strict=True):
            source = self.sources[path]
            why = named([gap.loc for gap in volume.document.unread]) if volume else source.skipped
            if why:
                unread[_key(source)] = why
            yield passages_of(volume.document) if volume else []
        self._unread.keep(unread)

    # Search

    def place_of(self, given: str, scope: Scope) -> str | None:
        """The file or folder that `--path` names, as the pack names it; None for the whole folder."""
        known = [*self.sources, *(self.pack.note_files if self.pack and scope == "notes" else ())]
        on_disk = {source.entry.path: source.path for source in self.survey.sources}
        for written in (self.root / given, self.root / given.replace("\\", "/"), Path(given).resolve()):
            if written.absolute().drive.lower() != self.root.absolute().drive.lower():
                continue  # No relative path leads to another drive.
            path = as_stored(Path(os.path.relpath(written, self.root)).as_posix(), [*known, *on_disk])
            if path == ".":
                return None
            if any(_is_within(name, on_disk.get(path, path)) for name in known):
                return on_disk.get(path, path)
        raise InputError(
            f"--path {given}: {self.root} has no such source. Give a path that `loccit scan` lists."
        )

    def search(self, query: str, scope: Scope, top_k: int, within: str | None = None) -> list[SearchHit]:
        found = []
        for hit in self._index(scope).search(query, top_k=top_k, path=within):
            entry = SearchHit(path=hit.path, citation=hit.citation, excerpt=hit.excerpt, score=hit.score)
            if is_redacted(self.pack):
                entry["excerpt"] = self._masked_excerpt(entry, scope)
            if self.pack and scope == "notes":
                entry["note_path"] = f"{CONTEXT}/{self.pack.note_files[hit.path]}"
            found.append(entry)
        return found

    def _masked_excerpt(self, hit: SearchHit, scope: Scope) -> str:
        volume = self.volume(hit["path"]) if scope == "sources" else None
        if volume and (span := volume.document.locate(hit["citation"])):
            return volume.retold(hit["excerpt"], span)
        return showable(self.pack, hit["excerpt"])

    def _index(self, scope: Scope) -> SearchIndex:
        if scope not in self._indexes:
            index = self._indexes[scope] = SearchIndex(self._cache and self._cache / f"{scope}.sqlite")
            if scope == "notes":
                versions = {
                    path: f"{__version__} {sha} {len(self.lost.get(path, ()))}"
                    for path, (sha, _) in self._checked[0].items()
                }
                index.sync(versions, lambda paths: (self.note(path).passages(path) for path in paths))
            else:
                keys = {path: _key(source) for path, source in self.sources.items() if source.sha256}
                # What could not be read is tried again after each build: Tesseract may be there by then.
                build = self.pack.run_id if self.pack else ""
                versions = {
                    path: key + build if key in self._unread.entries else key for path, key in keys.items()
                }
                index.sync(versions, self._source_passages)
        return self._indexes[scope]


def _key(source: SurveyedFile) -> str:
    return f"{__version__} {source.sha256}"


def _is_within(path: str, place: str | None) -> bool:
    return place is None or f"{path}/".startswith(f"{place}/")
