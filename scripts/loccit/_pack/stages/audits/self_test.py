"""The self-test: one worker answers from the notes alone, and another grades against the sources."""

from dataclasses import replace
from itertools import cycle, islice

from loccit._audit.changes import DENIAL, REWORDED, Change
from loccit._audit.decoys import decoy_count, disguised, false_change
from loccit._audit.jobs import Job, JobStage
from loccit._audit.record import CONTROL, Audit, DecoyLabel, Item, Spot
from loccit._audit.rounds import Decoy
from loccit._pack.model.notes import Claim, Note, basis_of
from loccit._pack.stages.audits.answers import NO_ANSWER, Answerer
from loccit._pack.stages.audits.carry_over import conclude, resume
from loccit._pack.stages.audits.earlier_rounds import judge_items
from loccit._pack.stages.audits.questions import set_questions
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.claims import cited_span
from loccit._sources.document import Span
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line
from loccit._work.workflow import Accepted, Section

_QUESTIONS_TRIED_PER_PLANT = 4


class GradeStage(JobStage):
    name = "grade"
    prompt = "deep-context/stages/grade.md"
    schema = "replies/pack-grade"
    most_jobs = 60
    most_characters = 100_000

    def material(self, payload: Json) -> list[Section]:
        """A question stands once with its source, however many answers to it there are."""
        sections: list[Section] = []
        first_asked: dict[tuple[Section, ...], int] = {}
        for number, job in enumerate(payload["jobs"], 1):
            *asked, answer = self.show(job)
            first = first_asked.setdefault(tuple(asked), number)
            again = Section(f"{answer.title}, with the question and source of item {first}", answer.text)
            shown = [*asked, answer] if first == number else [again]
            sections += [Section(f"Item {number}: {title}", text) for title, text in shown]
        return sections

    def show(self, job: Json) -> list[Section]:
        volumes = [(self.shelf.get(ref), Span(*span)) for ref, span in job["passages"]]
        expected = [Section("expected answer", job["expected"])] if job["expected"] else []
        return [
            Section("question", job["question"]),
            *(Section(f"source, {volume.path}", volume.excerpt(span)) for volume, span in volumes),
            *expected,
            Section("answer to grade", job["answer"]),
        ]

    def check(self, job: Json, answer: Json) -> Accepted:
        return Accepted({"passed": answer["grade"] == "PASS", "issue": one_line(answer["why"])})


class SelfTest:
    """Questions are set from the sources while the spot-check runs, and answered from what it leaves."""

    def __init__(self, build: BuildContext, notes: list[Note]) -> None:
        self._build = build
        self._notes = {note.id: note for note in notes}
        self._audit, self._earlier = resume(build, "self_test", basis_of(notes))

    def set_questions(self) -> None:
        before = self._build.previous.audits.get("self_test")
        same_draw = before if before and before.seed == self._audit.seed else Audit("", "")
        questions = [item for item in same_draw.items if item.spots]
        kept = [item for item in questions if all(s.note in self._notes and s.place.pin for s in item.spots)]
        if same_draw.basis != self._audit.basis:
            kept = [item for item in kept if not any(map(self._was_repaired, item.spots))]
        outdated = [item for item in questions if item not in kept and item.key in self._earlier]
        self._audit.aside = outdated if same_draw.basis != self._audit.basis else same_draw.aside
        anchors = [
            self._earlier.get(key)
            or Item(key, False, [], "", [], {"type": "A", "question": question, "anchor": True})
            for question in self._build.settings.anchors
            for key in [fingerprint(["anchor", question])]
        ]
        new = set_questions(self._build, self._audit, list(self._notes.values()), kept)
        self._audit.items = [*kept, *new, *anchors]
        self._unchanged = same_draw.basis == self._audit.basis

    def _was_repaired(self, spot: Spot) -> bool:
        note = self._notes[spot.note]
        return note.passage_key(self._build.volumes[note.path].words(spot.place.span)) in note.repaired

    def take(self) -> Audit:
        build, audit = self._build, self._audit
        claims = {claim.id: (note, claim) for note in self._notes.values() for claim in note.claims}
        due = [item for item in audit.items if not self._stands(item, claims)]
        questions = [item.detail["question"] for item in due]
        answers = Answerer(build, list(self._notes.values())).answer(questions) if due else []
        due = [replace(item, detail=item.detail | answer) for item, answer in zip(due, answers, strict=True)]
        jobs = [self._grade_job(item, item.detail["answer"], claims) for item in due]
        judged = judge_items(build, audit, GradeStage, jobs, lambda salt: self._decoys(len(jobs), salt))
        for item, verdict in zip(due, judged.verdicts, strict=True):
            # An answer that rests on no line of a note came from the worker's own knowledge.
            item.passed, item.rounds = verdict["passed"] and bool(item.detail["claims"]), [judged.round]
            item.issue = "it rests on no note" if verdict["passed"] and not item.passed else verdict["issue"]
        graded = {item.key: item for item in due}
        audit.items = [graded.get(item.key, item) for item in audit.items]
        return conclude(build, "self_test", audit)

    def _stands(self, item: Item, claims: dict[str, tuple[Note, Claim]]) -> bool:
        if item.key not in self._earlier or not item.rounds:
            return False
        is_sure = (
            item.passed and not item.detail.get("anchor") and claims.keys() >= set(item.detail["claims"])
        )
        return self._unchanged or is_sure

    def _grade_job(self, item: Item, answer: str, claims: dict[str, tuple[Note, Claim]]) -> Job:
        volumes = self._build.volumes
        places = [(volumes[self._notes[spot.note].path], spot.place.span) for spot in item.spots]
        if not places:
            cited = map(claims.__getitem__, item.detail["claims"])
            places = list(dict.fromkeys((volumes[n.path], cited_span(volumes[n.path], c)) for n, c in cited))
        payload = {
            "question": item.detail["question"],
            "passages": [[volume.ref, span] for volume, span in places],
            "expected": item.detail.get("expected", ""),
            "answer": answer,
        }
        size = sum(span.end - span.start for _, span in places) + 3 * len(answer)
        return Job(payload, size, payload["passages"])

    def _decoys(self, items: int, salt: str) -> list[Decoy]:
        """Each has the expected answer in other words, and a plant has it with one change besides."""
        count = decoy_count(items)
        pool = sorted(
            (i for i in self._audit.items if i.spots), key=lambda item: fingerprint([salt, item.key])
        )
        changes = {item.key: self._change(item, salt) for item in pool[: _QUESTIONS_TRIED_PER_PLANT * count]}

        def plainness(item: Item) -> tuple[bool, bool]:
            change = changes.get(item.key)
            return change is None, change is not None and change.kind == DENIAL

        decoys = []
        for turn, item in enumerate(islice(cycle(sorted(pool, key=plainness)), 2 * count)):
            expected, path = item.detail["expected"], self._notes[item.spots[0].note].path
            change = changes.get(item.key) if turn < count else Change(REWORDED, ())
            answer, kind = NO_ANSWER, "removed fact"
            if change:
                answer = disguised(change, expected, path).applied_to(expected)
                kind = change.kind if turn < count else CONTROL
            label = DecoyLabel(kind=kind, source=path, loc=item.spots[0].place.loc)
            decoys.append(Decoy(self._grade_job(item, answer, {}), label))
        return decoys

    def _change(self, item: Item, salt: str) -> Change | None:
        volume = self._build.volumes[self._notes[item.spots[0].note].path]
        return false_change(item.detail["expected"], volume, [item.spots[0].place.span], [salt, item.key])
