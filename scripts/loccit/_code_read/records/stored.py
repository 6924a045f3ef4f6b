"""The records that a run keeps as JSON. `schemas/stored/code-*.json` checks them when they are read."""

from collections.abc import Mapping
from typing import Literal, TypedDict

from loccit._code_read.repo.commit import UnreadFile
from loccit._work.order import Isolation

# By path in a skill's folder: the hash of the file.
Hashes = dict[str, str]
# The regression exam asks the whole bank. The holdout, or final exam, asks questions that no repair saw.
ExamMode = Literal["regression", "holdout"]


class Excerpt(TypedDict):
    path: str
    start_line: int
    end_line: int
    excerpt: str


class Fact(TypedDict):
    fact: str
    evidence: list[Excerpt]


class AskedQuestion(TypedDict):
    """All that an examiner or a candidate may know of a question."""

    id: str
    question: str


class KeyedQuestion(AskedQuestion):
    answer_key: str
    required_facts: list[Fact]


class Question(KeyedQuestion):
    """A question of the bank. As the examiner sends it, it still lacks `id`, `round` and `mode`."""

    topic: str
    difficulty: str
    round: int
    mode: ExamMode


class Suggestion(TypedDict):
    """A question for the user to try on the skill."""

    question: str
    perspective: str


class SkillLines(TypedDict):
    path: str
    start_line: int
    end_line: int


class Answer(TypedDict, total=False):
    """The control's answers cite no sources, and a grader is shown no `id`."""

    id: str
    answer: str
    confidence: str
    sources: list[SkillLines]


class AnsweredQuestion(KeyedQuestion):
    candidate: Answer


class FactGrade(TypedDict, total=False):
    reason: str
    status: str
    skill_quote: str


class Grading(TypedDict):
    faults: list[str]
    facts: list[FactGrade]
    false_claims: list[str]
    unbacked_claims: list[str]


class Grade(Grading, total=False):
    id: str
    grade: Literal["PASS", "FAIL", "DISPUTED"]
    dispute: str


class Failure(AnsweredQuestion):
    """What the author may see of a failed question."""

    grading: Grading


class Rejection(TypedDict):
    id: str
    by: str
    reason: str
    question: Question


class Correction(TypedDict, total=False):
    """Only admission rewords a question, so only its corrections have `before` and `after`."""

    id: str
    by: str
    reason: str
    before: Mapping[str, object]
    after: Mapping[str, object]


class Dispute(TypedDict):
    id: str
    dispute: str
    outcome: str
    ruling: str


class Voided(TypedDict, total=False):
    """A result that no longer counts, because its question or the skill changed."""

    id: str
    why: str
    answer: Answer
    grade: Grade


class ExamEvents(TypedDict):
    rejections: list[Rejection]
    corrections: list[Correction]
    disputes: list[Dispute]
    voided: list[Voided]


class ExamLog(ExamEvents):
    questions: list[Question]
    retries: dict[str, int]
    answers: list[Answer]
    grades: list[Grade]


class ControlLog(TypedDict):
    questions: list[AskedQuestion]
    answers: list[Answer]
    grades: list[Grade]


class Score(TypedDict):
    passed: int
    total: int


class Objection(TypedDict):
    """Something in a skill's own text that the commit does not bear out."""

    kind: Literal["name", "statement"]
    file: str
    text: str
    reason: str


class JudgedStatement(TypedDict):
    file: str
    text: str
    verdict: str
    reason: str
    evidence: list[str]


class AuditLog(TypedDict):
    """`total` counts the skill's statements, and `statements` is the sample."""

    missing: list[Objection]
    total: int
    statements: list[JudgedStatement]
    judge_failed: bool
    decoys: Mapping[str, object] | None


class _Audited(TypedDict, total=False):
    # None until it is done. A round of a cycle that began before there were audits lacks the key.
    audit: AuditLog | None


class Round(_Audited):
    round: int
    # The skill when the exams began, and when they ended; None until then.
    files: Hashes
    files_after: Hashes | None
    edited: bool
    regression: ExamLog | None
    holdout: ExamLog | None
    control: ControlLog | None
    scores: dict[str, Score | None]


class Draft(TypedDict):
    round: int
    stage: str
    applied: bool
    version_mismatch: str | None


class Dispatch(TypedDict):
    """One settled order: who answered it, how isolated they were, and what came of it."""

    order: str
    stage: str
    round: int | None
    mode: str | None
    worker: str
    model: str | None
    isolation: Isolation
    outcome: str
    detail: str | list[str] | None
    refused: list[str]
    replies: list[str]


class Proceedings(TypedDict):
    """The part of a record from which its status follows."""

    blocked: str | None
    rounds: list[Round]
    dispatches: list[Dispatch]


class DroppedQuestion(TypedDict):
    id: str
    reason: str


class Record(Proceedings):
    """A module's `record.json`. Its `status` and `isolation` are for people: code derives them anew."""

    schema_version: int
    project: str
    module: str
    path: str
    commit: str
    ref: str
    run_id: str
    earlier_run: str | None
    status: str
    isolation: Isolation
    topics: list[str]
    # By path: the blob that the skill was written from.
    sources: dict[str, str]
    unread: list[UnreadFile]
    drafts: list[Draft]
    bank: list[Question]
    dropped: list[DroppedQuestion]
    next_question: int
    recommended: list[Suggestion]


class Inheritance(TypedDict):
    """What a module takes over from an earlier run."""

    run_id: str | None
    sources: dict[str, str]
    next_question: int
    skill: Hashes
    changed: list[str]
    failures: list[Failure]
    bank: list[Question]
    dropped: list[DroppedQuestion]


class _AuditPlan(TypedDict, total=False):
    # Those that the earlier run left. A plan without the key is replayed as it began, with no audit.
    objections: list[Objection]


class Plan(_AuditPlan):
    """A module's `plan.json`."""

    schema_version: int
    module: str
    path: str
    commit: str
    sources: dict[str, str]
    lines: int
    unread: list[UnreadFile]
    related: list[str]
    earlier: Inheritance


class Settings(TypedDict):
    """A run's settings."""

    ref: str
    tracked_branch: str
    commit: str
    modules: list[str]
    all_modules: bool
    # By module: those that it imports.
    graph: dict[str, list[str]]
    # The modules with code whose imports are not known. A run of an earlier release lacks the key.
    untraced: list[str]
    allow_unverified: bool
    control: bool
    guidance: str | None
    order_size: int
    # How many index orders have failed. It enters the order's ID, so that the index is asked for afresh.
    index_try: int
