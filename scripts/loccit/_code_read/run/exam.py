"""One exam: extend the bank, admit, examine, grade, and settle disputes, within the retry limits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import cast

from loccit._code_read.records.questions import as_asked, with_key
from loccit._code_read.records.record import has_passed
from loccit._code_read.records.skill import words_of
from loccit._code_read.records.stored import (
    Answer,
    AnsweredQuestion,
    AskedQuestion,
    Dispute,
    ExamEvents,
    ExamLog,
    ExamMode,
    Grade,
    Hashes,
    Question,
    Suggestion,
)
from loccit._code_read.stages.context import BlockedError, RunContext, last_refusal
from loccit._store.files import Json
from loccit._work.order import Order

# More than three rounds can set, so only a bank carried over several commits is taken in batches.
_QUESTIONS_PER_ORDER = 40
# The fewest and the most new questions of an exam. After round 1 the bank needs only topping up.
_NEW_QUESTIONS = (5, 8)
_MORE_QUESTIONS = (3, 5)
_FEWEST_RECOMMENDED, _MOST_RECOMMENDED = 3, 5
_DISPUTE_OUTCOMES = {"admit": "upheld", "correct": "corrected", "reject": "rejected", "unsettled": "open"}


@dataclass
class Bank:
    """Every question of a module. An ID is given once and never changes."""

    next_number: int
    # From an earlier run, and still to be admitted at this commit.
    carried: list[Question]
    valid: dict[str, Question] = field(default_factory=dict)
    asked: dict[str, AskedQuestion] = field(default_factory=dict)
    recommended: list[Suggestion] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.asked |= {question["id"]: as_asked(question) for question in self.carried}

    def enter(self, sent: Json) -> Question:
        """Give an ID to a question as the examiner sent it."""
        numbered = cast(Question, {"id": f"q-{self.next_number:03d}", **sent})
        self.next_number += 1
        self.asked[numbered["id"]] = as_asked(numbered)
        return numbered

    @property
    def questions(self) -> list[Question]:
        return sorted(
            [*self.valid.values(), *self.carried], key=lambda question: int(question["id"].removeprefix("q-"))
        )


@dataclass
class Sitting:
    """What the exams of one round share."""

    context: RunContext
    module: str
    round: int
    skill: Hashes
    bank: Bank
    log: Callable[[Order], None]


class Exam:
    def __init__(self, sitting: Sitting, mode: ExamMode) -> None:
        self._sitting, self._bank, self._mode = sitting, sitting.bank, mode
        is_top_up = mode == "regression" and sitting.round > 1
        self._least, self._most = _MORE_QUESTIONS if is_top_up else _NEW_QUESTIONS
        self._own: list[str] = []
        self._answers: dict[str, Answer] = {}
        self._grades: dict[str, Grade] = {}
        self._orders = 0
        self._has_recommended = False
        self._events: ExamEvents = {"rejections": [], "corrections": [], "disputes": [], "voided": []}
        self._retries = dict.fromkeys(
            ("replacement", "candidate_ids", "examiner_contamination", "candidate_contamination"), 0
        )

    @property
    def questions(self) -> list[Question]:
        """The valid questions: the whole bank, or for a final exam its own."""
        whole_bank = self._mode == "regression"
        return [q for name, q in self._bank.valid.items() if whole_bank or name in self._own]

    def as_json(self) -> ExamLog:
        return {
            "questions": self.questions,
            **self._events,
            "retries": self._retries,
            "answers": list(self._answers.values()),
            "grades": list(self._grades.values()),
        }

    def sit(self, alongside: Callable[[list[Question]], None] = lambda questions: None) -> bool:
        """Whether every question passed. `alongside` is told the questions before they are answered."""
        self._extend(self._least, self._most)
        self._make_up_the_number()
        while ungraded := [q for q in self.questions if q["id"] not in self._grades]:
            alongside(self.questions)
            for batch in _batches([q for q in ungraded if q["id"] not in self._answers]):
                self._examine(batch)
            for batch in _batches(ungraded):
                self._grade(batch)
            self._settle_disputes()
        alongside(self.questions)
        return has_passed(self.as_json())

    def _dispatch(self, stage: str, **payload: object) -> Order:
        self._orders += 1
        place = {"module": self._sitting.module, "round": self._sitting.round, "mode": self._mode}
        return self._sitting.context.consult(
            stage, {**place, "n": self._orders, **payload}, self._sitting.log
        )

    def _isolated(self, stage: str, **payload: object) -> Order:
        """An order of the examiner or the candidate that was neither blocked nor contaminated."""
        while True:
            order = self._dispatch(stage, **payload)
            if order.result.get("blocked") == "source_unavailable":
                raise BlockedError(f"the {stage} reported source_unavailable in {order.id}")
            if not is_contaminated(order):
                return order
            self._use_retry(f"{stage}_contamination", f"the {stage}'s context was contaminated twice")

    def _judged(self, stage: str, **payload: object) -> Json:
        order = self._dispatch(stage, **payload)
        if not order.accepted:
            raise BlockedError(last_refusal(order))
        return order.result

    def _use_retry(self, kind: str, otherwise: str) -> None:
        if self._retries[kind]:
            raise BlockedError(otherwise)
        self._retries[kind] += 1

    def _extend(self, least: int, most: int) -> None:
        if self._mode == "holdout":
            recommended = [0, 0]
        elif self._has_recommended:
            recommended = [0, _MOST_RECOMMENDED]
        else:
            recommended = [_FEWEST_RECOMMENDED, _MOST_RECOMMENDED]
        order = self._isolated(
            "examiner",
            verification=[least, most],
            recommended=recommended,
            previous_questions=list(self._bank.asked.values()),
        )
        self._has_recommended |= order.accepted
        for suggestion in order.result.get("recommended", []):
            if suggestion not in self._bank.recommended:
                self._bank.recommended.append(suggestion)
        fresh: list[Question] = []
        for checked in order.result.get("checked", []):
            question = self._bank.enter(
                {**checked["question"], "round": self._sitting.round, "mode": self._mode}
            )
            self._own.append(question["id"])
            if problems := checked["problems"] or self._repeats(question, fresh):
                self._reject(question, "; ".join(problems), by="script")
                continue
            fresh.append(question)
            self._events["corrections"] += [
                {"id": question["id"], "by": "script", "reason": note} for note in checked["moved"]
            ]
        for batch in _batches([*self._bank.carried, *fresh]):
            self._admit(batch)

    def _repeats(self, question: Question, fresh: list[Question]) -> list[str]:
        """Repeats that are word for word. Admission judges the rewordings."""
        for other in [*self._bank.questions, *fresh]:
            if words_of(other["question"]) == words_of(question["question"]):
                return [f"it repeats {other['id']}"]
            if self._mode == "holdout" and _facts(other) & _facts(question):
                return [f"it repeats a fact that {other['id']} tests"]
        return []

    def _make_up_the_number(self, lost: int = 0) -> None:
        """Use the one replacement request if questions are short, or were `lost` in a dispute."""
        count = self._count_own()
        if (count < self._least or lost) and not self._retries["replacement"]:
            self._retries["replacement"] = 1
            least = max(self._least - count, min(lost, self._most))
            self._extend(least, max(least, self._most - count))
        if self._count_own() < self._least:
            raise BlockedError(
                f"the {self._mode} exam has {self._count_own()} valid new questions after its one "
                f"replacement request, and needs {self._least}"
            )

    def _count_own(self) -> int:
        return sum(name in self._bank.valid for name in self._own)

    def _admit(self, questions: list[Question], disputes: dict[str, str] | None = None) -> Json:
        names = {question["id"] for question in questions}
        tested = [
            {**as_asked(other), "facts": [fact["fact"] for fact in other["required_facts"]]}
            for other in self._bank.questions
            if other["id"] not in names
        ]
        shown = []
        for question in questions:
            entry: Json = {**with_key(question)}
            if disputes:
                entry["dispute"] = disputes[question["id"]]
            if question in self._bank.carried:
                entry["carried"] = True
            shown.append(entry)
        verdicts: Json = self._judged("admission", questions=shown, tested=tested)["verdicts"]
        self._bank.carried = [question for question in self._bank.carried if question["id"] not in names]
        for question in questions:
            verdict = verdicts[question["id"]]
            if verdict["verdict"] == "correct":
                self._correct(question, verdict)
            elif verdict["verdict"] == "admit":
                self._bank.valid[question["id"]] = question
            elif verdict["verdict"] == "reject" or not disputes:
                self._reject(question, verdict["reason"], by="admission")
        return verdicts

    def _correct(self, question: Question, verdict: Json) -> None:
        name, after = question["id"], verdict["corrected"]
        fields: Json = {**question}
        corrected = cast(Question, fields | after)
        before = {key: fields[key] for key in after}
        self._events["corrections"].append(
            {"id": name, "by": "admission", "reason": verdict["reason"], "before": before, "after": after}
        )
        self._bank.valid[name], self._bank.asked[name] = corrected, as_asked(corrected)
        self._void(name, "correction")

    def _reject(self, question: Question, reason: str, *, by: str) -> None:
        self._events["rejections"].append(
            {"id": question["id"], "by": by, "reason": reason, "question": question}
        )
        self._bank.valid.pop(question["id"], None)
        self._void(question["id"], "rejection")

    def _void(self, name: str, why: str) -> None:
        if name in self._answers:
            answer, grade = self._answers.pop(name), self._grades.pop(name)
            self._events["voided"].append({"id": name, "why": why, "answer": answer, "grade": grade})

    def _examine(self, questions: list[Question]) -> None:
        asked = list(map(as_asked, questions))
        while not (order := self._isolated("candidate", skill=self._sitting.skill, questions=asked)).accepted:
            self._use_retry("candidate_ids", "the candidate twice failed to answer each ID exactly once")
        self._answers |= {answer["id"]: answer for answer in order.result["answers"]}

    def _grade(self, questions: list[Question]) -> None:
        rulings = {dispute["id"]: dispute["ruling"] for dispute in self._events["disputes"]}
        shown = []
        for question in questions:
            entry: Json = {**with_answer(question, self._answers[question["id"]])}
            if question["id"] in rulings:
                entry["ruling"] = rulings[question["id"]]
            shown.append(entry)
        result = self._judged("grader", skill=self._sitting.skill, questions=shown)
        self._grades |= {grade["id"]: grade for grade in result["grades"]}

    def _settle_disputes(self) -> None:
        disputes = {name: g["dispute"] for name, g in self._grades.items() if g["grade"] == "DISPUTED"}
        again = disputes.keys() & {dispute["id"] for dispute in self._events["disputes"]}
        entries: list[Dispute] = [
            {"id": name, "dispute": text, "outcome": "open", "ruling": ""} for name, text in disputes.items()
        ]
        self._events["disputes"] += entries
        if disputes and not again:
            verdicts = self._admit([self._bank.valid[name] for name in disputes], disputes)
            for entry in entries:
                verdict = verdicts[entry["id"]]
                entry["outcome"], entry["ruling"] = _DISPUTE_OUTCOMES[verdict["verdict"]], verdict["reason"]
                if entry["outcome"] == "upheld":
                    del self._grades[entry["id"]]
        if still_open := [entry["id"] for entry in entries if entry["outcome"] == "open"]:
            raise BlockedError(f"the dispute over {', '.join(still_open)} was left open")
        self._make_up_the_number(lost=sum(entry["outcome"] == "rejected" for entry in entries))


def is_contaminated(order: Order) -> bool:
    """Reported by the worker, or seen in its log.

    A subagent falls to `prompt_only` when its transcript shows a tool call or a message from outside.
    """
    seen_in_log = order.attempts[-1].worker == "host" and order.isolation == "prompt_only"
    return seen_in_log or order.result.get("blocked") == "context_contamination"


def with_answer(question: Question, answer: Answer) -> AnsweredQuestion:
    candidate = answer.copy()
    del candidate["id"]
    return {**with_key(question), "candidate": candidate}


def _facts(question: Question) -> set[str]:
    return {words_of(fact["fact"]) for fact in question["required_facts"]}


def _batches(questions: list[Question]) -> Iterator[list[Question]]:
    for start in range(0, len(questions), _QUESTIONS_PER_ORDER):
        yield questions[start : start + _QUESTIONS_PER_ORDER]
