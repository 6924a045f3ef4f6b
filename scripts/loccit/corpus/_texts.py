"""The texts that quotations are checked against, prepared once and cached."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from loccit._errors import InputError
from loccit.corpus._corpus import Corpus
from loccit.corpus._marked import marked_in
from loccit.evidence._quotations import CACHE_VERSION, QuotableText
from loccit.sources._document import Document
from loccit.store._files import fingerprint, write_atomic

# Conversion notes page numbers and running headers so, and a sentence may run across them.
_CONVERSION_NOTE = re.compile(r"^<!-- (?:page|running|unread)\b.* -->$", re.MULTILINE)
# Stands between marked passages, so that no unbroken quotation can run from one into the next.
BREAK = " ¤¤ "


def without_notes(converted: str) -> str:
    """The source's own words, at their offsets."""
    return _CONVERSION_NOTE.sub(lambda note: " " * len(note[0]), converted)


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
class Text:
    """A file that may hold a quotation. Nothing is loaded until it is searched."""

    path: str
    source: str | None
    load: Callable[[], QuotableText]
    # An input has addresses of its own, such as pages.
    document: Document | None = None

    @cached_property
    def quotable(self) -> QuotableText:
        return self.load()


def corpus_text(corpus: Corpus, path: str, source: str | None, view: Callable[[str], str]) -> Text:
    def load() -> QuotableText:
        if view is marked_only:
            return QuotableText.of(view(corpus.text(path)))
        version = f"{CACHE_VERSION} {corpus.version(path)}\n".encode()
        try:
            cached = corpus.cache() / f"quotable-{fingerprint(path)}"
        except InputError:
            return QuotableText.of(view(corpus.text(path)))
        with suppress(OSError), cached.open("rb", buffering=0) as stream:
            if stream.read(len(version)) == version and (text := QuotableText.from_bytes(stream.readall())):
                return text
        text = QuotableText.of(view(corpus.text(path)))
        with suppress(OSError):
            write_atomic(cached, version + text.to_bytes(), durable=False)
        return text

    return Text(path, source, load)
