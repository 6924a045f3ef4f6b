"""Putting sentences to the shared checker, and reading its reply."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence

from loccit._answers.check.checker import Checked, Cited, Sources, Statement, check_by_code
from loccit._kb.checking.backing import Backing
from loccit._kb.checking.results import Result, Sentence
from loccit._kb.files.provenance import NamedSource, QuoteRecord
from loccit._kb.sources.material import from_bytes, read_file, recall
from loccit._sources.document import UnreadableError
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.volume import Volume
from loccit._sources.secrets.masking import mask_secrets


class Examiner:
    def __init__(self, backing: Backing) -> None:
        self._backing = backing
        self.shelf = Shelf(backing.project.root, None)
        self._volumes: dict[str, Volume] = {}
        self._places: dict[str, Cited] = {}

    def by_code(self, sentences: Sequence[Sentence]) -> list[Result]:
        results = {}
        by_files: defaultdict[frozenset[str], list[Sentence]] = defaultdict(list)
        for sentence in sentences:
            # A missing row and a quote that is gone have findings of their own.
            if any(map(self._backing.is_lost, sentence.rows)):
                results[sentence] = Result(sentence)
            else:
                by_files[frozenset(self._files(sentence))].append(sentence)
        for group in by_files.values():
            report = check_by_code(list(map(self.statement, group)), self.sources(group))
            for sentence, checked in zip(group, report.statements, strict=True):
                results[sentence] = self.result(sentence, checked)
        return [results[sentence] for sentence in sentences]

    def result(self, sentence: Sentence, checked: Checked) -> Result:
        if sentence.form in ("claim", "cited"):
            objections = [*checked.objections(), *self._misattributed(sentence, checked)]
        elif checked.verdict in ("contradicted", "unsupported"):
            objections = [f"{checked.verdict}: {checked.reason}"]
        else:
            objections = []
        masked = list(map(mask_secrets, objections))
        return Result(sentence, checked.verdict, masked, self._backing.key(sentence))

    def statement(self, sentence: Sentence) -> Statement:
        # "Other terms [EV-001]:" may cite for its list, and claim nothing itself.
        is_lead_in = sentence.form == "cited" and sentence.text.endswith(":")
        return Statement(
            sentence.text,
            sentence.context,
            tuple(map(self._place, sentence.rows)),
            is_heading=sentence.is_heading,
            cites_nothing=is_lead_in or sentence.form in ("uncited", "aside"),
        )

    def sources(self, sentences: Iterable[Sentence]) -> Sources:
        paths = sorted({path for sentence in sentences for path in self._files(sentence)})
        return Sources(self.shelf, {path: self._volumes[path] for path in paths})

    def _files(self, sentence: Sentence) -> list[str]:
        return [self._place(row).path for row in sentence.rows]

    def _place(self, row: str) -> Cited:
        if row not in self._places:
            self._places[row] = self._find_place(row)
        return self._places[row]

    def _find_place(self, row: str) -> Cited:
        quote = self._backing.quotes.get(row)
        if quote and self._backing.stands(row):
            volume = self._volume(self._backing.sources[quote["source"].casefold()], quote)
            if volume:
                # The quote may have moved, which is no fault of the sentence.
                loc = self._backing.freshness.moved.get(row, quote["locator"])
                return Cited(volume.path, loc, quote["quote"])
        # Without the source's text, the quote stands for it; and without a quote, the claim.
        words = quote["quote"] if quote else self._backing.rows[row].text("Claim")
        document = from_bytes(f"{words}\n".encode("utf-8-sig", "replace"), "row.txt", "inline").document
        source = self._backing.sources.get(self._backing.rows[row].word("Source").casefold())
        path = f"{row}/{posixpath.basename(source.locator) if source else ''}".rstrip("/")
        self._volumes[path] = self.shelf.hold(path, document)
        return Cited(path)

    def _volume(self, source: NamedSource, quote: QuoteRecord) -> Volume | None:
        if source.locator not in self._volumes:
            is_plain = quote["locator"].startswith("L")
            try:
                material = (
                    read_file(self._backing.project, source.locator, cached=not is_plain)
                    if source.is_file
                    else recall(self._backing.project, source.locator, quote["sha256"])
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
        names = self._backing.files_named_in(sentence.text)
        files = self._files(sentence)
        return [
            f"attribution: it names {name}, and none of its rows is from there."
            for name in sorted(names - {posixpath.basename(f).casefold() for f in files})
            if not any(name in self._volumes[file].document.text.casefold() for file in files)
        ]
