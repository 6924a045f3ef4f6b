"""A module's record, and the status that follows from it. No model, and no stored word, sets a status."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

from loccit._code_read.records.questions import with_key
from loccit._code_read.records.stored import (
    Answer,
    ControlLog,
    ExamLog,
    ExamMode,
    Failure,
    Grade,
    Objection,
    Proceedings,
    Question,
    Record,
    Round,
    Score,
)
from loccit._code_read.repo.project import Project, read_stored
from loccit._store.files import confined
from loccit._work.order import Isolation, weakest

MOST_ROUNDS = 3
RECORD_FILE = "record.json"
EXAMS: tuple[ExamMode, ...] = ("regression", "holdout")
FAULTY = ("contradicted", "unsupported")
ISOLATED_STAGES = ("examiner", "candidate")


def record_path(project: Project, module: str) -> Path:
    return confined(project.private, f"{project.ledger['records'][module]}/{module}/{RECORD_FILE}")


def latest_record(project: Project, module: str) -> Record | None:
    if module not in project.ledger["records"] or not record_path(project, module).exists():
        return None
    return cast(Record, read_stored(record_path(project, module), "record"))


def isolation_of(record: Proceedings) -> Isolation:
    return weakest(each["isolation"] for each in record["dispatches"] if each["stage"] in ISOLATED_STAGES)


def score_of(exam: ExamLog | ControlLog | None) -> Score | None:
    """Questions passed over valid questions, once every one of them has a grade."""
    if not exam:
        return None
    grades = {grade["id"]: grade["grade"] for grade in exam["grades"]}
    valid = [question["id"] for question in exam["questions"]]
    if not valid or any(grades.get(name) not in ("PASS", "FAIL") for name in valid):
        return None
    return {"passed": sum(grades[name] == "PASS" for name in valid), "total": len(valid)}


def scores_of(round_: Round | None) -> dict[str, Score | None]:
    if not round_:
        return dict.fromkeys((*EXAMS, "control"))
    return {
        "regression": score_of(round_["regression"]),
        "holdout": score_of(round_["holdout"]),
        "control": score_of(round_["control"]),
    }


def last_round(record: Proceedings) -> Round | None:
    return record["rounds"][-1] if record["rounds"] else None


def exams_of(round_: Round) -> list[ExamLog]:
    """The exams that count and that the round has begun."""
    return [exam for mode in EXAMS if (exam := round_[mode])]


def has_passed(exam: ExamLog | None) -> bool:
    score = score_of(exam)
    return score is not None and score["passed"] == score["total"]


def objections_in(round_: Round) -> list[Objection]:
    if not (audit := round_.get("audit")):
        return []
    objections = list(audit["missing"])
    for each in audit["statements"]:
        if each["verdict"] in FAULTY:
            reason = f"{each['verdict']}: {each['reason']}"
            objections.append(
                {"kind": "statement", "file": each["file"], "text": each["text"], "reason": reason}
            )
    return objections


def passed_audit(round_: Round) -> bool:
    """Exams that were sat before there were audits stand without one."""
    if "audit" not in round_:
        return True
    audit = round_["audit"]
    if not audit or audit["judge_failed"] or objections_in(round_):
        return False
    return any(each["verdict"] == "supported" for each in audit["statements"])


def status_of(record: Proceedings) -> str:
    if record["blocked"]:
        return "blocked"
    last = last_round(record)
    if not last or last["files_after"] is None:
        return "unverified"
    has_passed_all = passed_audit(last) and all(has_passed(last[mode]) for mode in EXAMS)
    if last["files_after"] == last["files"] and has_passed_all:
        return "partial_validated" if isolation_of(record) == "prompt_only" else "verified"
    return "needs_review" if len(record["rounds"]) >= MOST_ROUNDS else "unverified"


def failures_in(round_: Round) -> Iterator[tuple[Question, Answer, Grade]]:
    """Each failed question of a round, with the candidate's answer and the grade."""
    for exam in exams_of(round_):
        questions = {question["id"]: question for question in exam["questions"]}
        answers = {answer["id"]: answer for answer in exam["answers"]}
        for grade in exam["grades"]:
            if grade["grade"] == "FAIL":
                yield questions[grade["id"]], answers[grade["id"]], grade


def feedback_from(round_: Round) -> list[Failure]:
    """What the author may see of a graded round."""
    return [
        {
            **with_key(question),
            "candidate": answer,
            "grading": {
                "faults": grade["faults"],
                "facts": grade["facts"],
                "false_claims": grade["false_claims"],
                "unbacked_claims": grade["unbacked_claims"],
            },
        }
        for question, answer, grade in failures_in(round_)
    ]
