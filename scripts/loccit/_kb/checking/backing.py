"""What each evidence row rests on, as the files and sources are now."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property

from loccit._kb.checking.results import Sentence
from loccit._kb.files.project import Project
from loccit._kb.files.provenance import known_sources, load_quotes, stamps
from loccit._kb.files.shapes import EVIDENCE
from loccit._kb.sources.freshness import RowFreshness, row_freshness
from loccit._kb.sources.material import current_hash
from loccit._store.files import fingerprint
from loccit._store.markdown import unescape

CODE_SPAN = re.compile(r"`([^`]+)`")
_FILE_NAME = re.compile(r"(?<![`\w./-])[\w./-]+\.\w+")
_EXTENSION = re.compile(r"\.\w")
_KEY_LENGTH = 24


class Backing:
    def __init__(self, project: Project, among: Sequence[str] | None) -> None:
        self.project, self._among = project, among
        self.rows, self.quotes = project.table(EVIDENCE).by_key, load_quotes(project)
        self.sources = known_sources(project)
        self.source_names = {source.name for source in self.sources.values()}
        self._file_names = {posixpath.basename(source.locator).casefold() for source in self.sources.values()}
        self._versions: dict[str, str] = {}
        self._states: dict[str, str] = {}

    @cached_property
    def freshness(self) -> RowFreshness:
        return row_freshness(self.project, self.quotes, self._among)

    def stands(self, row: str) -> bool:
        """Whether the row has a quote, which its source still holds."""
        return row in self._standing

    @cached_property
    def _standing(self) -> set[str]:
        known = {row for row, quote in self.quotes.items() if quote["source"].casefold() in self.sources}
        return (known & self.rows.keys()) - self.freshness.broken

    def is_lost(self, row: str) -> bool:
        return row not in self.rows or (row in self.quotes and not self.stands(row))

    def key(self, sentence: Sentence) -> str:
        """It changes with the sentence, its context, a quote or a source. Empty if nothing can be judged."""
        if not (sentence.rows and all(map(self.stands, sentence.rows))):
            return ""
        quotes = [self.quotes[row] for row in sentence.rows]
        backing = [[quote["quote"], quote["locator"], self._version(quote["source"])] for quote in quotes]
        return fingerprint([sentence.form, sentence.text, sentence.context, backing], _KEY_LENGTH)

    def state(self, row: str) -> str:
        """All about a row that code's checks depend on."""
        if row not in self._states:
            if row in self._standing:
                quote = self.quotes[row]
                state = f"{quote['quote']}\n{quote['locator']}\n{self._edition(quote['source'])}"
            elif self.is_lost(row):
                state = "lost"
            else:
                state = f"{self.rows[row].raw('Claim')}\n{self.rows[row].raw('Source')}"
            self._states[row] = f"{row}\n{state}"
        return self._states[row]

    def sources_named_in(self, text: str) -> list[str]:
        """The only other sources that bear on code's checks of `text`."""
        spans = set(CODE_SPAN.findall(text)) & self.source_names
        return sorted(spans | self.files_named_in(text))

    def files_named_in(self, text: str) -> set[str]:
        # The plain search is much faster, and rules out most texts.
        names = _FILE_NAME.findall(unescape(text)) if _EXTENSION.search(text) else []
        return {posixpath.basename(name).casefold() for name in names} & self._file_names

    def _edition(self, name: str) -> str:
        return f"{self.sources[name.casefold()].locator}\n{self._version(name)}"

    def _version(self, name: str) -> str:
        if name not in self._versions:
            source = self.sources[name.casefold()]
            stamp = stamps(self.project).get(source.name, {})
            if source.is_file:
                self._versions[name] = current_hash(self.project, source.locator)
            else:
                self._versions[name] = stamp.get("sha256", "") + stamp.get("change", "")
        return self._versions[name]
