"""Answering the self-test as `ask` uses notes: all of them if they are few, else by the worker's searches.

Only a question's words come in here. Which passages and files it was set from is for the grader alone.
"""

from dataclasses import dataclass, field

from loccit._audit.jobs import Job, JobStage, named_by_file, numbered, picked
from loccit._pack.folder.lookup import ClaimFinder
from loccit._pack.model.notes import Claim, Note
from loccit._pack.stages.context import BuildContext
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

NO_ANSWER = "The notes do not say."
# The lines that one search adds, for the second round and for the third, which is the last.
_LINES_PER_SEARCH = (5, 10)
_LINES_PER_ANCHOR = 24
# About what searching costs, in characters. Notes that are shorter than that are shown whole.
_CHARACTERS_PER_QUESTION = 1_500
_MOST_FILES_DESCRIBED = 30


class AnswerStage(JobStage):
    """The lines found for all the questions of an order are shown once, together."""

    name = "answer"
    prompt = "deep-context/stages/answer.md"
    schema = "replies/pack-answer"
    most_jobs = 40
    most_characters = 100_000

    def material(self, payload: Json) -> list[Section]:
        lines = numbered(named_by_file((path, text) for _, path, text in _pooled(payload)))
        return [Section("Lines of the notes", lines), *super().material(payload)]

    def show(self, job: Json) -> list[Section]:
        return [Section("question", job["question"])]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        ids = [claim_id for claim_id, _, _ in _pooled(payload)]
        answers = [
            {**answer, "claims": picked(answer.get("lines", []), ids, "line")} for answer in reply["answers"]
        ]
        return super().accept(payload, {"answers": answers})

    def check(self, job: Json, answer: Json) -> Accepted:
        files = job.get("searchable", 0)
        searches = answer.get("search", []) if files else []
        if not searches and not answer.keys() >= {"answer", "lines", "confidence"}:
            raise ReplyRefusedError("give an `answer`, its `lines` and a `confidence`.")
        if not all(1 <= search.get("file", 1) <= files for search in searches):
            raise ReplyRefusedError(f"`file` is a number from the list of files, 1 to {files}.")
        return Accepted(
            {
                "answer": one_line(answer.get("answer", NO_ANSWER)),
                "claims": answer["claims"],
                "confidence": answer.get("confidence", "LOW"),
                "search": searches,
            }
        )


def _pooled(payload: Json) -> list[list[str]]:
    lines = {line[0]: line for job in payload["jobs"] for line in job["lines"]}
    return sorted(lines.values(), key=lambda line: line[1])


@dataclass
class _Enquiry:
    """A question, the claims to show with it next, those shown before, and its latest answer."""

    question: str
    shown: list[str] = field(default_factory=list)
    seen: set[str] = field(default_factory=set)
    result: Json = field(default_factory=lambda: {"answer": NO_ANSWER, "claims": [], "confidence": "LOW"})


class Answerer:
    def __init__(self, build: BuildContext, notes: list[Note]) -> None:
        self._build = build
        self._notes = [note for note in notes if note.claims]
        self._claims: dict[str, tuple[Note, Claim]] = {
            claim.id: (note, claim)
            for note in self._notes
            for claim in (*note.with_role("purpose"), *note.key_claims)
        }
        self._finder = ClaimFinder(self._notes)

    def answer(self, questions: list[str]) -> list[Json]:
        """For each question: `answer`, `claims` and `confidence`. Raises `Waiting`."""
        enquiries = [_Enquiry(question) for question in questions]
        due = [enquiry for enquiry in enquiries if not self._take_earlier_answer(enquiry)]
        if self._all_notes_fit(len(due)):
            for enquiry in due:
                enquiry.shown = list(self._claims)
        else:
            for enquiry in due:
                enquiry.shown = self._first_lines(enquiry.question)
            for count in _LINES_PER_SEARCH:
                due = self._ask(due, may_search=True)
                for enquiry in due:
                    self._search(enquiry, count)
        self._ask(due, may_search=False)
        return [{key: e.result[key] for key in ("answer", "claims", "confidence")} for e in enquiries]

    def _take_earlier_answer(self, enquiry: _Enquiry) -> bool:
        """An interrupted run of the first release may hold one."""
        assert self._build.desk
        for job, result in self._build.desk.answered(AnswerStage.name):
            is_same = "searchable" not in job and job["question"] == enquiry.question
            if is_same and self._claims.keys() >= {claim_id for claim_id, _, _ in job["lines"]}:
                enquiry.result = result
                return True
        return False

    def _all_notes_fit(self, questions: int) -> bool:
        size = sum(len(claim.line) for _, claim in self._claims.values())
        room = self._build.room(AnswerStage) or AnswerStage.most_characters
        return size <= min(questions * _CHARACTERS_PER_QUESTION, room // 2)

    def _first_lines(self, question: str) -> list[str]:
        """What each file is, so that the worker can say where to search. An anchor may span them all."""
        described = self._notes if len(self._notes) <= _MOST_FILES_DESCRIBED else []
        is_anchor = question in self._build.settings.anchors
        found = self._finder.find(question, _LINES_PER_ANCHOR) if is_anchor else []
        return [*_purposes(described), *(claim.id for _, claim in found)]

    def _search(self, enquiry: _Enquiry, count: int) -> None:
        """The lines that the answer rests on so far, and the best new ones of each search."""
        enquiry.seen.update(enquiry.shown)
        found = list(enquiry.result["claims"])
        for search in enquiry.result["search"]:
            path = self._notes[int(search["file"]) - 1].path if "file" in search else None
            hits = self._finder.find(search["words"], count + len(enquiry.seen), path)
            found += [claim.id for _, claim in hits if claim.id not in enquiry.seen][:count]
        enquiry.shown = [*_purposes([self._claims[claim_id][0] for claim_id in found]), *found]

    def _ask(self, enquiries: list[_Enquiry], *, may_search: bool) -> list[_Enquiry]:
        """Returns those for which the worker wants a search."""
        paths = [note.path for note in self._notes] if may_search else []
        files = [Section("Files whose notes you may search", numbered(paths))] if paths else []
        answers = self._build.ask(AnswerStage, [self._job(e, len(paths)) for e in enquiries], files)
        searching = []
        for enquiry, done in zip(enquiries, answers, strict=True):
            if done:
                enquiry.result = done.result
                searching += [enquiry] if done.result["search"] else []
        return searching

    def _job(self, enquiry: _Enquiry, searchable: int) -> Job:
        pairs = [self._claims[claim_id] for claim_id in dict.fromkeys(enquiry.shown)]
        pairs.sort(key=lambda pair: (pair[0].path, pair[1].place.start))
        lines = [[claim.id, note.path, claim.line] for note, claim in pairs]
        payload = {"question": enquiry.question, "lines": lines, "searchable": searchable}
        return Job(payload, sum(len(text) for _, _, text in lines), fingerprint(lines))


def _purposes(notes: list[Note]) -> list[str]:
    return [claim.id for note in notes for claim in note.with_role("purpose")]
