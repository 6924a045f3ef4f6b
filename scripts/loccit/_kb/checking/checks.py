"""Checking the sentences of one knowledge base, as its files and sources are now."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cached_property

from loccit._answers.check.checker import Checked, Cited, Sources, Statement, check_by_code
from loccit._kb.checking.results import Result, cap
from loccit._kb.checking.sentences import Sentence, sentences_of
from loccit._kb.checking.verdicts import stored_verdicts
from loccit._kb.files.pages import Page
from loccit._kb.files.project import Project
from loccit._kb.files.provenance import NamedSource, QuoteRecord, known_sources, load_quotes, stamps
from loccit._kb.files.shapes import EVIDENCE
from loccit._kb.sources.freshness import RowFreshness, row_freshness
from loccit._kb.sources.material import current_hash, from_bytes, read_file, recall
from loccit._sources.document import UnreadableError
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.volume import Volume
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.files import fingerprint

_KEY_LENGTH = 24
# A sentence that cites nothing is shown to the judge beside this many of its page's rows.
_ROWS_LENT = 4
_FILE_NAME = re.compile(r"(?<![`\w./-])[\w./-]+\.\w+")


class Checks:
    """It keeps what it has read, so make a new one after changing a row or a source."""

    def __init__(self, project: Project, among: Sequence[str] | None = None) -> None:
        """`among` are all the rows that will be asked about, so that no other source is opened."""
        self._project, self._among = project, among
        self._rows, self._quotes = project.table(EVIDENCE).by_key, load_quotes(project)
        self._sources = known_sources(project)
        self._source_names = {source.name for source in self._sources.values()}
        self.shelf = Shelf(project.root, None)
        self._volumes: dict[str, Volume] = {}
        self._places: dict[str, Cited] = {}
        self._versions: dict[str, str] = {}
        self._results: dict[Sentence, Result] = {}
        self._sentences: dict[Page, list[Sentence]] = {}

    def claims(self, rows: Iterable[str]) -> list[Sentence]:
        known = ((name, self._rows[name]) for name in dict.fromkeys(rows) if name in self._rows)
        return [Sentence(EVIDENCE.path, row.line, row.text("Claim"), "claim", (name,)) for name, row in known]

    def sentences(self, page: Page) -> list[Sentence]:
        if page not in self._sentences:
            lent = tuple([row for row in page.citations if self.stands(row)][:_ROWS_LENT])
            self._sentences[page] = [
                sentence._replace(rows=sentence.rows or lent)
                for sentence in sentences_of(page, self._source_names)
            ]
        return self._sentences[page]

    def everything_in(self, pages: Sequence[Page], rows: Iterable[str] = ()) -> list[Sentence]:
        """The pages' sentences, and the claims of the rows that they cite and of `rows`."""
        cited = [row for page in pages for row in page.citations]
        return [*self.claims([*cited, *rows]), *(each for page in pages for each in self.sentences(page))]

    def results(self, sentences: Sequence[Sentence]) -> list[Result]:
        """The stored verdict of each, if it still holds, and otherwise what code alone finds."""
        stored = stored_verdicts(self._project)
        by_files: defaultdict[frozenset[str], list[Sentence]] = defaultdict(list)
        for sentence in (each for each in dict.fromkeys(sentences) if each not in self._results):
            if stored and self.can_be_judged(sentence) and (found := stored.get(self.key(sentence))):
                self._results[sentence] = Result(sentence, found["verdict"], found["objections"], found["by"])
            elif sentence.form in ("claim", "cited") and self._is_lost(sentence):
                self._results[sentence] = Result(sentence)
            else:
                by_files[frozenset(self._files(sentence))].append(sentence)
        for group in by_files.values():
            report = check_by_code(list(map(self.statement, group)), self.sources(group))
            for sentence, checked in zip(group, report.statements, strict=True):
                self._results[sentence] = self.result(sentence, checked)
        return [self._results[sentence] for sentence in sentences]

    def result(self, sentence: Sentence, checked: Checked) -> Result:
        if sentence.form in ("claim", "cited"):
            objections = [*checked.objections(), *self._misattributed(sentence, checked)]
        elif checked.verdict in ("contradicted", "unsupported"):
            objections = [f"{checked.verdict}: {checked.reason}"]
        else:
            objections = []
        return Result(sentence, checked.verdict, list(map(mask_secrets, objections)))

    def cap(self, page: Page) -> str | None:
        return cap(self.results(self.everything_in([page])))

    def ceiling(self, page: Page, open_questions: Container[str]) -> tuple[str, str]:
        """The highest band that the page may claim, and why."""
        band, why = page.ceiling(self._project, open_questions)
        if band != "speculative" and (cause := self.cap(page)):
            return "speculative", cause
        return band, why

    def can_be_judged(self, sentence: Sentence) -> bool:
        return bool(sentence.rows) and all(map(self.stands, sentence.rows))

    def key(self, sentence: Sentence) -> str:
        """For one that can be judged. It changes with the sentence, its context, a quote or a source."""
        quotes = [self._quotes[row] for row in sentence.rows]
        backing = [[quote["quote"], quote["locator"], self._version(quote["source"])] for quote in quotes]
        return fingerprint([sentence.form, sentence.text, sentence.context, backing], _KEY_LENGTH)

    def statement(self, sentence: Sentence) -> Statement:
        return Statement(
            sentence.text,
            sentence.context,
            tuple(self._place(row) for row in sentence.rows if row in self._rows),
            is_heading=sentence.is_heading,
            cites_nothing=sentence.form in ("uncited", "aside"),
        )

    def sources(self, sentences: Iterable[Sentence]) -> Sources:
        paths = sorted({path for sentence in sentences for path in self._files(sentence)})
        return Sources(self.shelf, {path: self._volumes[path] for path in paths})

    def _files(self, sentence: Sentence) -> list[str]:
        return [self._place(row).path for row in sentence.rows if row in self._rows]

    def _is_lost(self, sentence: Sentence) -> bool:
        """A missing row and a quote that is gone have findings of their own."""
        return any(
            row not in self._rows or (row in self._quotes and not self.stands(row)) for row in sentence.rows
        )

    def stands(self, row: str) -> bool:
        """Whether the row has a quote, which its source still holds."""
        quote = self._quotes.get(row) if row in self._rows else None
        return bool(
            quote and quote["source"].casefold() in self._sources and row not in self.freshness.broken
        )

    @cached_property
    def freshness(self) -> RowFreshness:
        return row_freshness(self._project, self._quotes, self._among)

    def _version(self, name: str) -> str:
        if name not in self._versions:
            source = self._sources[name.casefold()]
            stamp = stamps(self._project).get(source.name, {})
            if source.is_file:
                self._versions[name] = current_hash(self._project, source.locator)
            else:
                self._versions[name] = stamp.get("sha256", "") + stamp.get("change", "")
        return self._versions[name]

    def _place(self, row: str) -> Cited:
        if row not in self._places:
            self._places[row] = self._find_place(row)
        return self._places[row]

    def _find_place(self, row: str) -> Cited:
        quote = self._quotes.get(row)
        if quote and self.stands(row):
            volume = self._volume(self._sources[quote["source"].casefold()], quote)
            if volume:
                # The quote may have moved, which is no fault of the sentence.
                loc = self.freshness.moved.get(row, quote["locator"])
                return Cited(volume.path, loc, quote["quote"])
        # Without the source's text, the quote stands for it; and without a quote, the claim.
        words = quote["quote"] if quote else self._rows[row].text("Claim")
        document = from_bytes(f"{words}\n".encode("utf-8-sig", "replace"), "row.txt", "inline").document
        source = self._sources.get(self._rows[row].word("Source").casefold())
        path = f"{row}/{posixpath.basename(source.locator) if source else ''}".rstrip("/")
        self._volumes[path] = self.shelf.hold(path, document)
        return Cited(path)

    def _volume(self, source: NamedSource, quote: QuoteRecord) -> Volume | None:
        if source.locator not in self._volumes:
            is_plain = quote["locator"].startswith("L")
            try:
                material = (
                    read_file(self._project, source.locator, cached=not is_plain)
                    if source.is_file
                    else recall(self._project, source.locator, quote["sha256"])
                )
            except UnreadableError:
                material = None
            if not material:
                return None
            self._volumes[source.locator] = self.shelf.hold(
                source.locator, material.document, material.sha256
            )
        return self._volumes[source.locator]

    def _misattributed(self, sentence: Sentence, checked: Checked) -> list[str]:
        """Beside other sentences the checker has more files, and would let this one name any of them."""
        if any(finding.check == "attribution" for finding in checked.findings):
            return []
        names = {posixpath.basename(name).casefold() for name in _FILE_NAME.findall(sentence.text)}
        files = self._files(sentence)
        return [
            f"attribution: it names {name}, and none of its rows is from there."
            for name in sorted(names & self._file_names - {posixpath.basename(f).casefold() for f in files})
            if not any(name in self._volumes[file].document.text.casefold() for file in files)
        ]

    @cached_property
    def _file_names(self) -> set[str]:
        return {posixpath.basename(source.locator).casefold() for source in self._sources.values()}
