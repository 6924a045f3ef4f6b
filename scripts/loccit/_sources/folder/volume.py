"""One source as text, and the seam through which that text reaches anything that is stored."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from loccit._sources.code.many_outlines import outlines
from loccit._sources.code.symbols import Outline, outline
from loccit._sources.document import Document, Span
from loccit._sources.folder.genre import Genre, genre_by_name
from loccit._sources.folder.survey import ON_DISK, Naming
from loccit._sources.secrets.masking import MASK
from loccit._store.files import Json, sha256_of

_PLAIN_EXTRACTORS = ("text/1", "csv/1")
_RUN_OF_SPACES = re.compile(r"[ \t\xa0]{2,}")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


class Redactor:
    """How text may be stored. This one changes nothing, so a caller need not ask which kind it has.

    There are three strengths. `retell` is for text that may repeat a source, `mask` for any other text from
    a person or a model, and `guard` for what code composes from such texts and its own words.
    """

    # If so, no quote, cached document or identifying key may be stored.
    redacts = False
    naming: Naming = ON_DISK

    def paths_by_hash(self, root: Path) -> dict[str | None, str]:
        """Where the files whose names `naming` hides are on disk."""
        return {}

    def instructions(self, *, for_writing: bool) -> list[str]:
        """What a worker must be told besides its stage's prompt."""
        return []

    def withholds(self, volume: "Volume") -> str:
        """Why code may copy none of this source's words, if it may not."""
        return ""

    def study(self, volume: "Volume") -> None:
        """Learn what to hide, before a word about this source is stored."""

    def take_report(self, identifiers: Iterable[Json], volumes: Sequence["Volume"]) -> None:
        """Learn what a worker says must be hidden."""

    def retell(self, text: str, volumes: Sequence["Volume"]) -> str:
        return text

    def retell_at(self, text: str, volume: "Volume", span: Span, *, copied: bool = True) -> str:
        """`text` is about `span`. `copied` says that code took it from there, and may have cut a name."""
        return text

    def retell_pair(
        self, name: str, text: str, volume: "Volume", span: Span, *, copied: bool
    ) -> tuple[str, str]:
        """The two halves of a line that reads "name: text"."""
        return name, text

    def retell_data(self, value: Any, volumes: Sequence["Volume"] = ()) -> Any:
        """What is kept of a model's reply."""
        return value

    def mask(self, text: str) -> str:
        return text

    def mask_at(self, text: str, volume: "Volume", span: Span) -> str:
        """Mask a text about `span`, with what only its surroundings show, such as the heading of a column."""
        return text

    def guard_data(self, value: Any) -> Any:
        return value

    def guard_lines(self, markdown: str) -> str:
        return markdown

    def without_markers(self, text: str) -> str:
        """`text` without what masking put into it, which no source holds."""
        return text

    def hides_birth_date(self, volume: "Volume", span: Span) -> bool:
        return False

    def hides_most_of(self, volume: "Volume", span: Span) -> bool:
        return False


NO_REDACTION = Redactor()


class Volume:
    """One source as text. Whatever is stored of that text goes through `redactor`."""

    def __init__(self, path: str, sha256: str, document: Document, redactor: Redactor = NO_REDACTION) -> None:
        self.redactor = redactor
        self.path = path
        self.sha256 = sha256
        self.document = document

    @property
    def ref(self) -> list[str]:
        """How an order names this exact text."""
        return [self.path, self.sha256]

    @cached_property
    def genre(self) -> Genre:
        if self.document.kind != "text":
            return "data" if self.document.kind == "sheet" else "docs"
        return "code" if self.document.text.startswith("#!") else genre_by_name(self.path)

    @cached_property
    def outline(self) -> Outline | None:
        return outline(self.path, self.document.text) if self.genre == "code" else None

    @cached_property
    def empty(self) -> bool:
        return not _LETTER_OR_DIGIT.search(self.document.live_text)

    @cached_property
    def content(self) -> str:
        """A hash of the lines, whatever their order and the blank lines between them."""
        lines = [line for unit in self.document.units if (line := unit.shown.rstrip())]
        return sha256_of("\n".join(sorted(lines)))[:16]

    def words(self, span: Span) -> str:
        return self.document.text[span.start : span.end]

    def live_words(self, span: Span) -> str:
        return self.document.live_words(span)

    @property
    def live(self) -> "Volume":
        """The same source, at the same offsets, without the text that is not live."""
        if self.document.live is self.document:
            return self
        return Volume(self.path, self.sha256, self.document.live, self.redactor)

    @cached_property
    def reading(self) -> str:
        """A hash of the text as it was read; empty for plain lines, which every release reads alike."""
        document = self.document
        if document.extractor in _PLAIN_EXTRACTORS and not document.marks and MASK not in document.text:
            return ""
        return sha256_of("\n".join([unit.shown for unit in document.units]))[:16]

    def retold(self, text: str, span: Span) -> str:
        """`text`, which code took from `span`, as it may be stored."""
        return self.redactor.retell_at(text, self, span)

    def excerpt(self, span: Span) -> str:
        """The text of `span` as a worker sees it: each unit behind its address, with its labels."""
        return "\n".join(self._addressed(span))

    def _addressed(self, span: Span) -> Iterator[str]:
        document = self.document
        for index in document.units_in(span):
            unit, (start, end) = document.units[index], document.span_of(index, index)
            text = document.shown(Span(max(start, span.start), min(end, span.end))).rstrip()
            if not text:
                continue
            if self.genre == "docs":
                text = _RUN_OF_SPACES.sub(" ", text).lstrip()
            ocr = " (OCR)" if unit.ocr else ""
            ellipsis = "… " if start < span.start else ""
            yield f"[{unit.loc}]{ocr} {ellipsis}{text}"


def outline_together(volumes: Iterable[Volume]) -> None:
    """Parse the code among `volumes` on every core, instead of each when it is first asked for."""
    code = [volume for volume in volumes if volume.genre == "code" and "outline" not in vars(volume)]
    for volume, found in zip(code, outlines([(v.path, v.document.text) for v in code]), strict=True):
        volume.outline = found
