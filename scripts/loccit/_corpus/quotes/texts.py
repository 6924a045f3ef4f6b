"""The texts that quotations are checked against, prepared once and cached."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from loccit._corpus.library.corpus import Corpus
from loccit._corpus.quotes.marked import marked_in
from loccit._corpus.quotes.sieve import Probe, is_intact, sieve_of
from loccit._errors import InputError
from loccit._evidence.quotes.markdown_texts import CACHE_VERSION, QuotableText
from loccit._sources.document import Document
from loccit._sources.formats.markdown import live_markdown
from loccit._sources.marks import blank_labelled
from loccit._store.files import fingerprint, write_atomic

# Conversion notes page numbers and running headers so, and a sentence may run across them.
_CONVERSION_NOTE = re.compile(r"^<!-- (?:page|running|unread)\b.* -->$", re.MULTILINE)
# Stands between marked passages, so that no unbroken quotation can run from one into the next.
BREAK = " ¤¤ "


def all_words(converted: str) -> str:
    """The source's own words, live or not, at their offsets."""
    return _CONVERSION_NOTE.sub(lambda note: " " * len(note[0]), converted)


def without_notes(converted: str) -> str:
    """The source's own live words, at their offsets."""
    return blank_labelled(live_markdown(all_words(converted)))


def running_text(document: Document) -> str:
    """`document.text`, at the same length, without the headers and footers that interrupt sentences."""
    return "\n".join(" " * len(unit.text) if unit.running else unit.text for unit in document.live.units)


def quotable_source(converted: str) -> QuotableText:
    return QuotableText.of(without_notes(converted))


def marked_only(text: str) -> str:
    """Only what a distillation marks as verbatim, on the lines where it stands."""
    lines = [""] * (text.count("\n") + 1)
    for passage in marked_in(text):
        for number, part in enumerate(f"{passage.text}{BREAK}".split("\n"), passage.line - 1):
            lines[min(number, len(lines) - 1)] += part
    return "\n".join(lines)


@dataclass
class SearchedText:
    """A file that may hold a quotation. Nothing is loaded until it is searched."""

    path: str
    source: str | None
    load: Callable[[], QuotableText]
    # An input has addresses of its own, such as pages.
    document: Document | None = None
    load_sieve: Callable[[], bytes] | None = None

    @cached_property
    def quotable(self) -> QuotableText:
        return self.load()

    @cached_property
    def _sieve(self) -> bytes | None:
        return self.load_sieve() if self.load_sieve else None

    def may_hold(self, probe: Probe) -> bool:
        return not self._sieve or probe.may_be_in(self._sieve)


def corpus_text(corpus: Corpus, path: str, source: str | None, view: Callable[[str], str]) -> SearchedText:
    def prepare() -> QuotableText:
        return QuotableText.of(view(corpus.text(path)))

    def load() -> QuotableText:
        entry = _CacheEntry(corpus, path, "quotable")
        if not (quotable := QuotableText.from_bytes(entry.read())):
            entry.write((quotable := prepare()).to_bytes())
        return quotable

    def load_sieve() -> bytes:
        entry = _CacheEntry(corpus, path, "sieve")
        if not is_intact(sieve := entry.read()):
            entry.write(sieve := sieve_of(load().letters))
        return sieve

    if view is marked_only:
        return SearchedText(path, source, prepare)
    return SearchedText(path, source, load, load_sieve=load_sieve)


class _CacheEntry:
    """What was derived from this version of a file. A cache that cannot be used is an empty one."""

    def __init__(self, corpus: Corpus, path: str, kind: str) -> None:
        self._corpus, self._name = corpus, f"{kind}-{fingerprint(path)}"
        self._version = f"{CACHE_VERSION} {corpus.version(path)}\n".encode()

    def read(self) -> bytes:
        with (
            suppress(OSError, InputError),
            (self._corpus.cache() / self._name).open("rb", buffering=0) as stream,
        ):
            if stream.read(len(self._version)) == self._version:
                return stream.readall()
        return b""

    def write(self, data: bytes) -> None:
        with suppress(OSError, InputError):
            write_atomic(self._corpus.cache() / self._name, self._version + data, durable=False)
