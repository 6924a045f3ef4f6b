"""A module's record, and the status that follows from it. No model, and no stored word, sets a status."""

from collections.abc import Iterator
from pathlib import Path

from loccit._code_read.repo.project import Project, read_stored
from loccit._store.files import Json, confined
from loccit._work.order import Isolation, weakest

MOST_ROUNDS = 3
RECORD_FILE = "record.json"
EXAMS = ("regression", "holdout")
ISOLATED_STAGES = ("examiner", "candidate")


def record_path(project: Project, module: str) -> Path:
    return confined(project.private, f"{project.ledger['records'][module]}/{module}/{RECORD_FILE}")


def latest_record(project: Project, module: str) -> Json | None:
    if module not in project.ledger["records"] or not record_path(project, module).exists():
        return None
    return read_stored(record_path(project, module), "record")


def isolation_of(record: Json) -> Isolation:
    return weakest(each["isolation"] for each in record["dispatches"] if each["stage"] in ISOLATED_STAGES)


def score_of(exam: Json | None) -> Json | None:
    """Questions passed over valid questions, once every one of them has a grade."""
    grades = {grade["id"]: grade["grade"] for grade in exam["grades"]} if exam else {}
    valid = [question["id"] for question in exam["questions"]] if exam else []
    if not valid or any(grades.get(name) not in ("PASS", "FAIL") for name in valid):
        return None
    return {"passed": sum(grades[name] == "PASS" for name in valid), "total": len(valid)}


def has_passed(exam: Json | None) -> bool:
    score = score_of(exam)
    return score is not None and score["passed"] == score["total"]


def status_of(record: Json) -> str:
    if record["blocked"]:
        return "blocked"
    last = record["rounds"][-1] if record["rounds"] else None
    if not last or last["files_after"] is None:
        return "unverified"
    if last["files_after"] == last["files"] and all(has_passed(last[mode]) for mode in EXAMS):
        return "partial_validated" if isolation_of(record) == "prompt_only" else "verified"
    return "needs_review" if len(record["rounds"]) >= MOST_ROUNDS else "unverified"


def failures_in(round_: Json) -> Iterator[tuple[Json, Json, Json]]:
    """Each failed question of a round, with the candidate's answer and the grade."""
    for exam in filter(None, (round_[mode] for mode in EXAMS)):
        questions, answers = ({item["id"]: item for item in exam[key]} for key in ("questions", "answers"))
        for grade in exam["grades"]:
            if grade["grade"] == "FAIL":
                yield questions[grade["id"]], answers[grade["id"]], grade


def feedback_from(round_: Json) -> list[Json]:
    """What the author may see of a graded round."""
    return [
        {
            **{key: question[key] for key in ("id", "question", "answer_key", "required_facts")},
            "candidate": answer,
            "grading": {key: grade[key] for key in ("faults", "facts", "false_claims", "unbacked_claims")},
        }
        for question, answer, grade in failures_in(round_)
    ]
