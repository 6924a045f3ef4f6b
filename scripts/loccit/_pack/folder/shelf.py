"""The documents of a folder, each read once, with what code can tell about them."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING

from loccit._errors import RefusalError
from loccit._evidence.passages import Passage, heading_indexes, passages_in
from loccit._pack.folder.activity import counted
from loccit._pack.folder.survey import Source, take_survey
from loccit._pack.model.notes import Genre
from loccit._pack.privacy.names import discreet_document, is_generic, without_file_names
from loccit._sources.code.many_outlines import outlines
from loccit._sources.code.symbols import Outline, language_of, outline
from loccit._sources.document import Document, Span, UnreadableError
from loccit._sources.folder.hashing import hash_file
from loccit._sources.read import read_documents
from loccit._sources.reading.cache import prune_cache
from loccit._store.files import confined, sha256_of

if TYPE_CHECKING:
    from loccit._pack.privacy.masking import Privacy

_CODE = re.compile(
    r"\.(?:sh|bash|zsh|ps1|bat|rb|php|pl|lua|r|swift|kt|kts|scala|cs|cc|cpp|cxx|hpp|m|sql|css|scss|vue|svelte"
    r"|dart|ex|exs|erl|hs|ml|clj|tf|proto|graphql|pyx)$|^(?:Makefile|Dockerfile)$",
    re.IGNORECASE,
)
_CONFIG = re.compile(r"\.(?:json|ya?ml|toml|ini|cfg|conf|lock|properties|mod|sum|plist)$|^\.[^.]+$", re.I)
_DATA = re.compile(r"\.(?:csv|tsv|jsonl|ndjson|xml|log|svg)$", re.IGNORECASE)
_RUN_OF_SPACES = re.compile(r"[ \t\xa0]{2,}")


class Volume:
    """One source as text. In a medical pack, what is stored of that text goes through `privacy`."""

    def __init__(self, path: str, sha256: str, document: Document, privacy: "Privacy | None" = None) -> None:
        self.privacy = privacy
        self.path = path
        self.sha256 = sha256
        self.document = document

    @property
    def ref(self) -> list[str]:
        """How an order names this exact text."""
        return [self.path, self.sha256]

    @cached_property
    def genre(self) -> Genre:
        name = PurePosixPath(self.path).name
        if self.document.kind != "text":
            return "data" if self.document.kind == "sheet" else "docs"
        if language_of(name) or _CODE.search(name) or self.document.text.startswith("#!"):
            return "code"
        return "config" if _CONFIG.search(name) else "data" if _DATA.search(name) else "docs"

    @cached_property
    def outline(self) -> Outline | None:
        return outline(self.path, self.document.text) if self.genre == "code" else None

    @cached_property
    def empty(self) -> bool:
        return not re.search(r"[^\W_]", self.document.text)

    @cached_property
    def content(self) -> str:
        """A hash of the lines, whatever their order and the blank lines between them."""
        lines = [line for unit in self.document.units if (line := unit.text.rstrip())]
        return sha256_of("\n".join(sorted(lines)))[:16]

    @cached_property
    def headings(self) -> list[int]:
        return heading_indexes(self.document) if self.genre == "docs" else []

    def heading_above(self, index: int) -> str:
        position = bisect_right(self.headings, index)
        return self.document.units[self.headings[position - 1]].text.strip() if position else ""

    @cached_property
    def passages(self) -> list[Passage]:
        return passages_in(self.document, self.genre, self.headings)

    def words(self, span: Span) -> str:
        return self.document.text[span.start : span.end]

    def retold(self, text: str, span: Span) -> str:
        """`text`, which code took from `span`, as the pack may keep it."""
        return self.privacy.retell_at(text, self, span) if self.privacy else text

    def excerpt(self, span: Span) -> str:
        """The text of `span` as a worker sees it: each unit behind its address."""
        return "\n".join(self._addressed(span))

    def _addressed(self, span: Span) -> Iterator[str]:
        document = self.document
        for index in document.units_in(span):
            unit, (start, end) = document.units[index], document.span_of(index, index)
            text = document.text[max(start, span.start) : min(end, span.end)].rstrip()
            if text:
                text = _RUN_OF_SPACES.sub(" ", text).lstrip() if self.genre == "docs" else text
                yield f"[{unit.loc}]{' (OCR)' * unit.ocr} {'… ' * (start < span.start)}{text}"


def outline_together(volumes: Iterable[Volume]) -> None:
    """Parse the code among `volumes` on every core, instead of each when it is first asked for."""
    code = [volume for volume in volumes if volume.genre == "code" and "outline" not in vars(volume)]
    for volume, found in zip(code, outlines([(v.path, v.document.text) for v in code]), strict=True):
        volume.outline = found


class Shelf:
    def __init__(self, root: Path, cache: Path | None, privacy: "Privacy | None" = None) -> None:
        self.privacy = privacy
        self._root = root
        self._cache = cache
        # Where the files with opaque names are, by content hash.
        self._on_disk: dict[str | None, str] = {}
        self._volumes: dict[tuple[str, str], Volume | UnreadableError] = {}

    def read(self, sources: list[Source]) -> dict[str, Volume]:
        """The volumes of the admitted `sources`. One that cannot be read is marked as skipped."""
        wanted = {(source.path, source.sha256 or ""): source for source in sources if not source.skipped}
        self._on_disk |= {source.sha256: source.entry.path for source in sources}
        new = [key for key in wanted if key not in self._volumes]
        files = [(self._root / wanted[key].entry.path, key[1]) for key in new]
        results = counted("Reading files", read_documents(files, cache=self._cache), len(files))
        for key, result in zip(new, results, strict=True):
            self._volumes[key] = self._volume(key, result, discreet=wanted[key].discreet)
        volumes = {}
        for key, source in wanted.items():
            volume = self._volumes[key]
            if isinstance(volume, UnreadableError):
                source.skipped = volume.reason
            else:
                volumes[source.path] = volume
        return volumes

    def get(self, ref: list[str]) -> Volume:
        """The text that an order was placed for."""
        path, sha256 = ref
        if (path, sha256) not in self._volumes:
            file = self._file_of(path, sha256)
            if not file.is_file() or hash_file(file) != sha256:
                raise RefusalError(f"{path} has changed since this order was placed. Run the build again.")
            [result] = read_documents([(file, sha256)], cache=self._cache)
            self._volumes[path, sha256] = self._volume((path, sha256), result, discreet=bool(self.privacy))
        volume = self._volumes[path, sha256]
        if isinstance(volume, UnreadableError):
            raise volume
        return volume

    def forget_all_but(self, hashes: Collection[str | None]) -> None:
        """Cached text must not outlive its source."""
        if self._cache:
            prune_cache(self._cache, set(filter(None, hashes)))

    def in_memory(self) -> list[Volume]:
        return [volume for volume in self._volumes.values() if isinstance(volume, Volume)]

    def clear(self) -> None:
        self._volumes.clear()

    def _volume(
        self, key: tuple[str, str], result: Document | UnreadableError, *, discreet: bool
    ) -> Volume | UnreadableError:
        if isinstance(result, UnreadableError):
            return UnreadableError(without_file_names(result.reason), key[0]) if discreet else result
        volume = Volume(*key, discreet_document(result) if discreet else result, self.privacy)
        if self.privacy:
            self.privacy.study(volume)
        return volume

    def _file_of(self, path: str, sha256: str) -> Path:
        if self.privacy and not is_generic(path):
            if sha256 not in self._on_disk:
                sources = take_survey(self._root, self.privacy.settings).sources
                self._on_disk = {source.sha256: source.entry.path for source in sources}
            path = self._on_disk.get(sha256, path)
        return confined(self._root, path)
