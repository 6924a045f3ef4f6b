"""Which files mention which. It comes from the sources alone, so it is known before any note is written."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from loccit._evidence.contents import contents_of
from loccit._evidence.values.unstated import missing_values
from loccit._pack.model.notes import Claim, Note
from loccit._sources.code.imports import ImportResolver
from loccit._sources.document import Span
from loccit._sources.folder.survey import ON_DISK, Survey
from loccit._sources.folder.volume import Volume, outline_together

_MOST_HOT_FILES = 10
_COMMON_EXTENSIONS = "md txt pdf docx doc xlsx xls pptx csv json yaml yml toml py js ts go rs java sh sql eml"
_PATH_BEFORE = re.compile(r"[\w%@~+./:\\-]+$")
_DATED_NAME = re.compile(r"(?:the )?(?P<kind>\D+?) (?:of|dated) (?P<date>.*\d{4}.*)", re.IGNORECASE)
_OPENING_CHARACTERS = 600
_DATED_WITHIN = 2_500
_TITLE_LINES = 12
_LONGEST_TITLE = 100
# What follows a document's name in a reference to it.
_AFTER_NAME = re.compile(r",? (?:(?:dated|effective|between|with)\b|of (?=\d)|\().*", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_URL = re.compile(r"[a-z][a-z0-9+.-]*://|www\.|mailto:", re.IGNORECASE)
_LOOKS_LIKE_A_FILE = re.compile(r"\w\w\.\w+$|/")
_NOT_IN_A_NAME = re.compile(r"[^\w.+-]")
_LONGEST_PATH = 200


class Dangling(NamedTuple):
    target: str
    source: str
    loc: str


def hot_files(inbound: Mapping[str, int]) -> list[str]:
    ranked = sorted(
        (path for path, count in inbound.items() if count), key=lambda path: (-inbound[path], path)
    )
    return ranked[:_MOST_HOT_FILES]


def inbound_counts(notes: Iterable[Note]) -> dict[str, int]:
    notes = list(notes)
    counts = Counter(target for note in notes for target in note.refers_to)
    return {note.path: counts[note.path] for note in notes}


class Directory:
    """Every path of a folder, by the names that a text may use for it."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self._root = root
        self.paths = set(paths)
        self.naming = ON_DISK
        # Where names are hidden: the pack's name for each of these paths, and the way back.
        self.in_pack: dict[str, str] = {}
        self.on_disk: dict[str, str] = {}
        # When verifying: the files and folders that the build left out, which a clone may lack.
        self.once_left_out: list[str] = []
        self.imports = ImportResolver(self.paths, root)
        self._by_last_word: defaultdict[str, list[str]] = defaultdict(list)
        self._by_phrase: defaultdict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
        for path in sorted(self.paths):
            name = PurePosixPath(path)
            self._by_last_word[_last_word(name.name)].append(path)
            # "master-services-agreement.pdf" is mentioned as "Master Services Agreement".
            words = _WORD.findall(name.stem.casefold())
            if len(words) > 1 and not all(word.isdigit() for word in words):
                self._by_phrase[words[0], words[1]].append((" ".join(words), path))
        extensions = {PurePosixPath(path).suffix[1:] for path in self.paths} | set(_COMMON_EXTENSIONS.split())
        choices = "|".join(sorted(name for name in extensions if name.isalnum() and not name.isdigit()))
        self.extension = re.compile(rf"\.(?i:{choices})(?![\w(]|\.\w)")

    @classmethod
    def of(cls, survey: Survey) -> "Directory":
        directory = cls(survey.root, (source.entry.path for source in survey.sources))
        directory.naming = survey.naming
        if survey.naming is not ON_DISK:
            directory.in_pack = {source.entry.path: source.path for source in survey.sources}
            directory.on_disk = {source.path: source.entry.path for source in survey.sources}
        return directory

    def files_ending(self, source: str, text: str, written: str) -> list[str]:
        """The files that `text` ends with the name of. `written` is its last path-like word."""
        written = unquote(written).replace("\\", "/")
        for exact in (posixpath.join(posixpath.dirname(source), written), written.lstrip("/")):
            if posixpath.normpath(exact) in self.paths:
                return [posixpath.normpath(exact)]
        candidates = self._by_last_word.get(_last_word(written), [])
        tail, text = "/" + written.lstrip("./").casefold(), text.casefold()
        spaced = [p for p in candidates if " " in p and text.endswith(PurePosixPath(p).name.casefold())]
        return spaced or [path for path in candidates if f"/{path.casefold()}".endswith(tail)]

    def files_named_in(self, text: str) -> set[str]:
        words = _WORD.findall(text.casefold())
        joined = f" {' '.join(words)} "
        pairs = self._by_phrase.keys() & set(pairwise(words))
        return {path for pair in pairs for phrase, path in self._by_phrase[pair] if f" {phrase} " in joined}

    def exists(self, source: str, written: str) -> bool:
        """Whether a path that the pack leaves out, such as an ignored file, is on disk."""
        places = (
            posixpath.normpath(posixpath.join(base, written)) for base in (posixpath.dirname(source), "")
        )
        return any(
            os.path.exists(self._root / place)  # noqa: PTH110 - Path.exists raises on too long a name
            or any(f"{place}/".startswith(f"{path}/") for path in self.once_left_out)
            for place in places
            if not place.startswith(("..", "/"))
        )


def _plain_title(title: str) -> str:
    return " ".join(_WORD.findall(title.casefold())).removeprefix("the ")


def _last_word(path: str) -> str:
    return _NOT_IN_A_NAME.split(path)[-1].casefold()


class CrossIndex:
    def __init__(self, directory: Directory, volumes: Mapping[str, Volume]) -> None:
        self._directory = directory
        self._volumes = volumes
        self._missing_files: list[Dangling] = []
        outline_together(volumes.values())
        self.refers_to = {
            path: sorted({directory.in_pack.get(target, target) for target in self._targets(volume)} - {path})
            for path, volume in volumes.items()
        }
        counts = Counter(target for targets in self.refers_to.values() for target in targets)
        self.inbound = {path: counts[path] for path in volumes}
        self.hot = hot_files(self.inbound)

    def missing_files(self) -> list[Dangling]:
        """Files that documentation names, and local imports, that are not there."""
        shown = self._directory.naming.mentioned
        return _once(entry._replace(target=shown(entry.target)) for entry in self._missing_files)

    def loose_references(self, notes: Collection[Note]) -> list[Dangling]:
        """References of notes that lead neither to a file here nor to a known external."""
        return _once(
            Dangling(claim.name, note.path, claim.place.loc)
            for note in notes
            for claim in note.with_role("reference")
            if not (claim.external or _URL.match(claim.name) or self._resolves(note, claim))
            and not any(self._is_dated_as(other, claim.name) for other in notes if other is not note)
        )

    def dangling(self, notes: Collection[Note]) -> list[Dangling]:
        return _once([*self.missing_files(), *self.loose_references(notes)])

    def _resolves(self, note: Note, claim: Claim) -> bool:
        target, directory = claim.name, self._directory
        volume = self._volumes.get(note.path)
        imports = volume.outline.imports if volume and volume.outline else []
        if volume and directory.in_pack:
            # The target may be masked, so the words that the claim rests on must tell.
            words = volume.words(claim.place.span).casefold()
            named = any(PurePosixPath(path).name.casefold() in words for path in directory.paths)
            if named or directory.files_named_in(words):
                return True
        return bool(
            directory.files_ending(note.path, target, target)
            or directory.files_named_in(target)
            or any(entry.module == target and not target.startswith(".") for entry in imports)
            or any(directory.imports.resolve(note.path, entry) for entry in imports if entry.module == target)
            or self._is_titled_as(note, target)
            or self._titles.get(" ".join(_WORD.findall(target.casefold())), note.path) != note.path
        )

    def _is_titled_as(self, note: Note, target: str) -> bool:
        """Whether another file opens with this title, and with any date that the reference gives."""
        name = _AFTER_NAME.sub("", target)
        return any(
            path != note.path
            and not missing_values(target[len(name) :], self._volumes[path].document.text[:_DATED_WITHIN])
            for path in self._opening_titles.get(_plain_title(name), [])
        )

    @cached_property
    def _opening_titles(self) -> dict[str, list[str]]:
        """The lines in capitals at the top of each document, which few formats mark as headings."""
        found: defaultdict[str, list[str]] = defaultdict(list)
        for path, volume in self._volumes.items():
            filled = (unit for unit in volume.document.units if unit.text.strip())
            for unit in islice(filled, _TITLE_LINES) if volume.genre == "docs" else ():
                title = _AFTER_NAME.sub("", " ".join(unit.text.split()))
                if len(title) <= _LONGEST_TITLE and (unit.heading or title.isupper() or title.istitle()):
                    found[_plain_title(title)].append(path)
        # One word, such as "Agreement", is the title of too many.
        return {title: paths for title, paths in found.items() if " " in title}

    def _is_dated_as(self, note: Note, target: str) -> bool:
        """Whether `note` is on the document that a name such as "Lease of 1 May 2025" means.

        Its purpose must open with that kind of document, so that an amendment to the lease is not taken
        for it, and its source must open with the date.
        """
        name, volume = _DATED_NAME.fullmatch(target), self._volumes.get(note.path)
        if not (name and volume and note.purpose):
            return False
        kind = rf"(?:\w+ )?{re.escape(name['kind'])}(?:[,.]| (?:of|dated|between|for|from|made|by|with) )"
        opening = " ".join(volume.document.text[:_OPENING_CHARACTERS].split())
        date = rf"\b{re.escape(name['date'])}\b"
        return bool(re.match(kind, note.purpose.text, re.I) and re.search(date, opening, re.I))

    @cached_property
    def _titles(self) -> dict[str, str]:
        return {
            " ".join(_WORD.findall(volume.document.units[index].text.casefold())): path
            for path, volume in self._volumes.items()
            for index in contents_of(volume).headings[:2]
        }

    def _targets(self, volume: Volume) -> Iterator[str]:
        for entry in volume.outline.imports if volume.outline else []:
            found = self._directory.imports.resolve(volume.path, entry)
            yield from found
            if (
                not found
                and entry.module.startswith(".")
                and not self._directory.exists(volume.path, entry.module)
            ):
                self._missing_files.append(Dangling(entry.module, volume.path, f"L{entry.line}"))
        yield from self._mentions(volume)
        if volume.genre in ("docs", "data"):
            yield from self._directory.files_named_in(volume.document.text)

    def _mentions(self, volume: Volume) -> Iterator[str]:
        text, source = volume.document.text, self._directory.on_disk.get(volume.path, volume.path)
        for match in self._directory.extension.finditer(text):
            before = text[max(0, match.start() - _LONGEST_PATH) : match.start()]
            stem = _PATH_BEFORE.search(before.rpartition(" ")[2])
            if not stem or _URL.search(stem[0]) or "@" in stem[0]:
                continue
            written = stem[0].rpartition(":")[2] + match[0]
            found = self._directory.files_ending(source, before + match[0], written)
            # A bare name that several files have is a mention of none in particular.
            yield from found if len(found) == 1 else []
            if not found and volume.genre == "docs" and self._is_missing(source, written):
                loc = volume.document.cite(Span(*match.span()))
                self._missing_files.append(Dangling(written, volume.path, loc))

    def _is_missing(self, source: str, written: str) -> bool:
        is_product_name = written.endswith(".js") and written[0].isupper() and "/" not in written
        is_name = bool(_LOOKS_LIKE_A_FILE.search(written))
        return is_name and not is_product_name and not self._directory.exists(source, written)


def _once(entries: Iterable[Dangling]) -> list[Dangling]:
    first: dict[tuple[str, str], Dangling] = {}
    for entry in entries:
        first.setdefault((entry.target, entry.source), entry)
    return sorted(first.values())
