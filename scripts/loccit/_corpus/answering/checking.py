"""One check of an answer, or of a stored light reference or distillation: its quotations and statements."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from loccit._answers.check.checker import Report, Statement, check_by_code
from loccit._answers.check.drafts import wording
from loccit._answers.check.drafts.inputs import Draft, read_draft
from loccit._corpus.answering.grounds import Grounds
from loccit._corpus.answering.record import Answer, StatementCheck
from loccit._corpus.library import paths
from loccit._corpus.library.catalogue import Catalogue
from loccit._corpus.library.corpus import Corpus
from loccit._corpus.library.judgements import (
    Judgement,
    as_advice,
    audit_of,
    derived_paths,
    judgements_text,
    standings,
)
from loccit._corpus.quotes.check import check_draft
from loccit._corpus.quotes.quotations import MARKER
from loccit._corpus.quotes.report import QuoteReport
from loccit._corpus.quotes.source_document import name_of, source_document
from loccit._sources.document import Document
from loccit._sources.read import read_document
from loccit._store.files import fingerprint, write_atomic
from loccit._work.workflow import Finished

# In a stored file, these speak of the file itself, of other sources or of an invented case.
_HEADER = re.compile(r"\*\*(?:Source|Scope|Structure|Check against the source)\b|# ")
_NOT_OF_THE_SOURCE = re.compile(r"(?i)## (?:worked example|integration|connections to|citation and source)")
_CLOSING_CITATION = re.compile(r"\)\.?\s*$")
_LINE = re.compile(r"\d+")


@dataclass
class CorpusCheck:
    """`path` is the draft's place in the corpus, if it lies there."""

    corpus: Corpus
    name: str
    text: str
    inputs: list[Path]
    answer: Answer | None = None
    path: str | None = None

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self.corpus)

    @cached_property
    def _owner(self) -> str | None:
        """The source whose light reference or distillation this is."""
        if self.corpus.mode == "app" or not self.path:
            return None
        return next((s for s in self._catalogue.sources if self.path in derived_paths(self.corpus, s)), None)

    @cached_property
    def _lines(self) -> list[str]:
        """What is checked, each line in its place."""
        lines, is_apart = self.text.split("\n"), False
        for number, line in enumerate(lines if self._owner else []):
            if line.startswith("## "):
                is_apart = bool(_NOT_OF_THE_SOURCE.match(line))
            if is_apart or _HEADER.match(line):
                lines[number] = ""
        return lines

    @cached_property
    def _draft(self) -> Draft:
        # The suffix has it read as Markdown, whatever its name.
        name = self.name if self.name.endswith(".md") else f"{self.name}.md"
        return read_draft("\n".join(self._lines).encode(), name)._replace(name=self.name)

    @cached_property
    def grounds(self) -> Grounds:
        route = self.answer.record["route"] if self.answer else []
        read = [slug for slug in (self._owner, *(step["source"] for step in route)) if slug]
        inputs: dict[str, Document] = {}
        taken = set(map(name_of, self._catalogue.sources))
        for number, path in enumerate(self.inputs, 1):
            is_taken = path.name in taken or path.name in inputs
            inputs[f"input-{number}/{path.name}" if is_taken else path.name] = read_document(path)
        if not read:
            lenses = [step["name"] for step in route if step["name"].startswith("lenses/")]
            inputs |= {name: source_document(self.corpus.text(name)) for name in lenses}
        return Grounds(self._catalogue, "" if self._owner else self.text, read, inputs)

    @cached_property
    def statements(self) -> list[Statement]:
        return [self.grounds.bound(statement, self._owner) for statement in self._draft.statements]

    @cached_property
    def _quotes(self) -> QuoteReport:
        return check_draft("\n".join(self._lines), self.corpus, self.inputs, everything=True)

    def by_code(self) -> Finished:
        """It also makes this draft the one that the answer's trace speaks of."""
        report = check_by_code(self.statements, self.grounds.sources)
        if self.answer:
            self.answer.checked(self._quotes, self.text)
        return self.finished(report)

    def finished(self, report: Report) -> Finished:
        checked = self.grounds.with_locators_checked(report.statements)
        written = [replace(c, statement=s) for c, s in zip(checked, self._draft.statements, strict=True)]
        report = replace(
            report, statements=[as_advice(c) if self._is_advice(c.statement) else c for c in written]
        )
        tally, notices = self._tally(report), list(self._quotes.warnings)
        if self.answer:
            self.answer.statements_checked(fingerprint(self.text), tally)
        if self._owner and report.audit:
            self._record_judgement(self._owner, report, tally)
        lines = [wording.plain(self._draft, report), "", *self._quotes.lines()]
        if self.corpus.mode == "app":
            lines.append(
                "An app has no sources, so this was checked against distillations, of which "
                f"{tally['unjudged_distillations']} are themselves unjudged."
            )
        is_ok = report.ok and not self._quotes.failed
        summary = {
            **report.to_json(),
            "ok": is_ok,
            "mode": self.corpus.mode,
            "quotes": self._quotes.to_json(),
        }
        return Finished(summary, "\n".join(lines), 0 if is_ok else 1, notices)

    def _is_advice(self, statement: Statement) -> bool:
        """A distillation gives as the author's only what it marks or cites."""
        if not self._owner or self.path == paths.light_path(self._owner):
            return False
        numbers = list(map(int, _LINE.findall(statement.loc)))
        lines = self._lines[numbers[0] - 1 : numbers[-1]]
        return not any(MARKER.search(line) or _CLOSING_CITATION.search(line) for line in lines)

    def _tally(self, report: Report) -> StatementCheck:
        sound = [checked.verdict for checked in report.statements if not checked.is_faulty]
        shipped = self.grounds.chosen if self.corpus.mode == "app" else {}
        distillations = [standing for slug in shipped for standing in standings(self.corpus, slug).values()]
        return {
            "judged": report.audit is not None,
            "judge_failed": report.judge_failed,
            "supported": sound.count("supported"),
            "faulty": report.counts["faulty"],
            "unjudged": sound.count("unjudged"),
            "unjudged_distillations": len(distillations) - distillations.count("judged"),
        }

    def _record_judgement(self, slug: str, report: Report, tally: StatementCheck) -> None:
        converted = paths.converted_path(slug)
        # What the user's own files support, the source need not.
        if self.inputs or not self.path or not self.corpus.has(converted):
            return
        judgement = Judgement(
            supported=tally["supported"],
            unjudged=tally["unjudged"],
            faulty=max(tally["faulty"], len(self._quotes.failed)),
            removed=[],
            judge_failed=report.judge_failed,
            audit=audit_of(report),
        )
        with self.corpus.writing():
            judged = {self.path: (self.text, judgement)}
            text = judgements_text(self.corpus, slug, self.corpus.text(converted), judged)
            write_atomic(self.corpus.path(paths.judgements_path(slug)), text)
