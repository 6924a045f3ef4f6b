"""The order in which a worker judges statements against the texts that it is shown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loccit._answers.check.records import Origin, Statement
from loccit._answers.check.rules.quotations import places_of
from loccit._audit.changes import Replacement, replaced
from loccit._audit.jobs import Job, JobStage
from loccit._sources.document import Span
from loccit._sources.folder.shelf import Shelf
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

# Up to one answer in so many may fail and be asked again alone. With more, the worker is told why.
_ANSWERS_PER_FAILURE = 5


class Shown(NamedTuple):
    """A file, or passages of it."""

    path: str
    sha256: str
    spans: tuple[Span, ...]

    @property
    def size(self) -> int:
        return sum(end - start for start, end in self.spans)


def job_for(
    statement: Statement, shown: Sequence[Shown], salt: object, changes: Sequence[Replacement] = ()
) -> Job:
    """Real statements and decoys have the same form. The caller does the batching, so a job has no size."""
    words = statement.origin or {"text": statement.text, "context": statement.context}
    texts = [[[text.path, text.sha256], text.spans] for text in shown]
    return Job({"words": words, "changes": changes, "texts": texts, "salt": salt}, 0)


def statement_at(shelf: Shelf, origin: Origin) -> Statement:
    volume = shelf.get(origin.ref)
    context = "\n".join(one_line(volume.words(Span(*span))) for span in origin.context)
    return Statement(one_line(volume.words(Span(*origin.span))), context, origin=origin)


class JudgeStage(JobStage):
    """List it among the stages of any workflow that calls `check_with_judge`."""

    name = "judge"
    prompt = "check-draft/stages/judge.md"
    schema = "replies/check-judge"
    most_jobs = 200

    def material(self, payload: Json) -> list[Section]:
        sections = [Section(title, text) for title, text in payload["shared"]]
        numbers: dict[Shown, int] = {}
        for number, job in enumerate(payload["jobs"], 1):
            for shown in _shown_in(job):
                if shown not in numbers:
                    numbers[shown] = len(numbers) + 1
                    sections.append(self._text(shown, numbers[shown]))
            against = ", ".join(str(numbers[shown]) for shown in _shown_in(job)) or "(none was found)"
            [(_, text)] = self.show(job)
            sections.append(Section(f"Item {number}, against text {against}", text))
        return sections

    def _text(self, shown: Shown, number: int) -> Section:
        volume = self.shelf.get([shown.path, shown.sha256])
        extent = "whole" if shown.size >= len(volume.document.text) else "in part"
        text = "\n[…]\n".join(volume.excerpt(span) for span in shown.spans if span.start < span.end)
        return Section(f"Text {number}: {shown.path}, {extent}", text)

    def show(self, job: Json) -> list[Section]:
        words = job["words"]
        statement = (
            Statement(**words) if isinstance(words, dict) else statement_at(self.shelf, Origin(*words))
        )
        text = replaced(statement.text, [Replacement(*change) for change in job["changes"]])
        context = f"Context: {one_line(statement.context)}\n" if statement.context else ""
        return [Section("statement", f"{context}Statement: {one_line(text)}")]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        answers, jobs = reply["answers"], payload["jobs"]
        sound = [a for a in answers if not (1 <= a["item"] <= len(jobs) and self._fails(jobs, a))]
        is_mostly_sound = _ANSWERS_PER_FAILURE * (len(answers) - len(sound)) <= len(answers)
        return super().accept(payload, {"answers": sound} if is_mostly_sound else reply)

    def _fails(self, jobs: list[Json], answer: Json) -> bool:
        try:
            self.check(jobs[int(answer["item"]) - 1], answer)
        except ReplyRefusedError:
            return True
        return False

    def check(self, job: Json, answer: Json) -> Accepted:
        verdict, texts = answer["verdict"], _shown_in(job)
        evidence = []
        for quote in answer.get("quotes", []):
            if found := next(self._places(texts, quote), None):
                evidence.append(found)
            elif verdict in ("supported", "contradicted"):
                raise ReplyRefusedError(
                    f'"{shorten(one_line(quote), 80)}" is not in this item\'s texts. Copy their exact words.'
                )
        if verdict in ("supported", "contradicted") and not evidence:
            raise ReplyRefusedError(f"A verdict of {verdict} needs a quote.")
        kept = {
            "verdict": verdict,
            "reason": one_line(answer.get("reason", "")),
            "evidence": evidence,
            "files": answer.get("files", []),
            "working": answer.get("working", []),
        }
        return Accepted(kept)

    def _places(self, texts: list[Shown], quote: str) -> Iterator[list[int]]:
        """Where the quote is, as a text's index and offsets. Live text comes first."""
        dead = []
        for index, shown in enumerate(texts):
            document = self.shelf.get([shown.path, shown.sha256]).document
            for pieces in (p for span in shown.spans for p in places_of(document, quote, span)):
                found = Span(pieces[0].start, pieces[-1].end)
                if document.is_live(found):
                    yield [index, *found]
                dead.append([index, *found])
        yield from dead


def _shown_in(job: Json) -> list[Shown]:
    return [Shown(path, sha, tuple(Span(*span) for span in spans)) for (path, sha), spans in job["texts"]]
