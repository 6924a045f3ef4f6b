"""The standing of a knowledge base's claims and sentences: a stored verdict, or else what code finds."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from loccit._kb.checking.backing import Backing
from loccit._kb.checking.memo import Memo
from loccit._kb.checking.results import Result, Sentence, cap
from loccit._kb.checking.verdicts import stored_verdicts
from loccit._kb.files.pages import Page
from loccit._kb.files.project import Project
from loccit._kb.files.shapes import EVIDENCE
from loccit._kb.sources.freshness import RowFreshness

if TYPE_CHECKING:
    from loccit._kb.checking.examiner import Examiner

# A sentence that cites nothing is shown to the judge beside this many of its page's rows.
_ROWS_LENT = 4


class Checks:
    """It keeps what it has read, so make a new one after changing a row, a source or a verdict."""

    def __init__(self, project: Project, among: Sequence[str] | None = None) -> None:
        """`among` are all the rows that will be asked about, so that no other source is opened."""
        self.backing = Backing(project, among)
        self._project, self._is_whole = project, among is None
        self._verdicts = stored_verdicts(project)
        self._memo = Memo(project)
        self._claims: dict[str, Result] = {}
        self._pages: dict[Page, list[Result]] = {}

    @property
    def freshness(self) -> RowFreshness:
        return self.backing.freshness

    @cached_property
    def examiner(self) -> "Examiner":
        # Imported late, since it is slow, and seldom needed when little has changed.
        from loccit._kb.checking.examiner import Examiner

        return Examiner(self.backing)

    def of_rows(self, rows: Iterable[str]) -> list[Result]:
        """One for the claim of each row that exists."""
        known = [row for row in dict.fromkeys(rows) if row in self.backing.rows]
        if new := [row for row in known if row not in self._claims]:
            results = self._check_every_claim() if self._is_whole else self._check_claims(new)
            self._claims |= {result.sentence.rows[0]: result for result in self._with_verdicts(results)}
        return [self._claims[row] for row in known]

    def of_page(self, page: Page) -> list[Result]:
        if page not in self._pages:
            inputs = [
                page.text,
                *self.backing.sources_named_in(page.text),
                *map(self.backing.state, page.citations),
            ]
            results = self._memo.results(page.path, inputs, partial(self.of_text, page))
            self._pages[page] = self._with_verdicts(results)
        return self._pages[page]

    def of_text(self, page: Page) -> list[Result]:
        """By code alone, and keeping nothing."""
        from loccit._kb.checking.sentences import sentences_of

        lent = tuple([row for row in page.citations if self.backing.stands(row)][:_ROWS_LENT])
        sentences = sentences_of(page, self.backing.source_names)
        return self.examiner.by_code([each._replace(rows=each.rows or lent) for each in sentences])

    def of_all(self, pages: Sequence[Page], rows: Iterable[str] = ()) -> list[Result]:
        """The pages' sentences, and the claims of the rows that they cite and of `rows`."""
        cited = [row for page in pages for row in page.citations]
        return [*self.of_rows([*cited, *rows]), *(each for page in pages for each in self.of_page(page))]

    def cap(self, page: Page) -> str | None:
        return cap(self.of_all([page]))

    def ceiling(self, page: Page, open_questions: Container[str]) -> tuple[str, str]:
        """The highest band that the page may claim, and why."""
        band, why = page.ceiling(self._project, open_questions)
        if band != "speculative" and (cause := self.cap(page)):
            return "speculative", cause
        return band, why

    def _check_claims(self, names: list[str]) -> list[Result]:
        rows = self.backing.rows
        return self.examiner.by_code(
            [
                Sentence(EVIDENCE.path, rows[name].line, rows[name].text("Claim"), "claim", (name,))
                for name in names
            ]
        )

    def _check_every_claim(self) -> list[Result]:
        rows, results = self.backing.rows, []
        by_source: defaultdict[str, list[str]] = defaultdict(list)
        for name, row in rows.items():
            by_source[row.raw("Source")].append(name)
        for source, names in by_source.items():
            claims = "\n".join(f"{rows[name].line} {rows[name].raw('Claim')}" for name in names)
            inputs = [claims, *self.backing.sources_named_in(claims), *map(self.backing.state, names)]
            results += self._memo.results(f"claims of {source}", inputs, partial(self._check_claims, names))
        return results

    def _with_verdicts(self, results: list[Result]) -> list[Result]:
        """A verdict's objections include code's, less those that the judge's sums cleared."""
        return [
            Result(result.sentence, found["verdict"], found["objections"], result.key, found["by"])
            if (found := self._verdicts.get(result.key))
            else result
            for result in results
        ]
