"""The stored verdicts. Each is filed under a hash of all that it rests on, so it lapses with any of that."""

from typing import Literal, TypedDict

from loccit._answers.check.records import VERDICTS, Verdict
from loccit._errors import InputError
from loccit._kb.checking.results import Result
from loccit._kb.files.project import Project, today

VERDICTS_FILE = "kb/verdicts.json"


class StoredVerdict(TypedDict):
    verdict: Verdict
    objections: list[str]
    by: Literal["judge", "pack"]
    on: str


def stored_verdicts(project: Project) -> dict[str, StoredVerdict]:
    """Changes to the result are saved with the project's other writes."""
    verdicts = _document(project)
    if not (isinstance(verdicts, dict) and all(map(_is_sound, verdicts.values()))):
        raise InputError(
            f".context/{VERDICTS_FILE}: it is damaged. Restore it, or delete it and judge again."
        )
    return verdicts


def store_verdict(project: Project, result: Result, by: Literal["judge", "pack"]) -> None:
    objections = list(result.objections)
    _document(project)[result.key] = {
        "verdict": result.verdict,
        "objections": objections,
        "by": by,
        "on": today(),
    }


def _document(project: Project) -> dict[str, StoredVerdict]:
    verdicts: dict[str, StoredVerdict] = project.document(VERDICTS_FILE, {"verdicts": {}})["verdicts"]
    return verdicts


def _is_sound(record: object) -> bool:
    if not (isinstance(record, dict) and record.keys() >= StoredVerdict.__required_keys__):
        return False
    return record["verdict"] in VERDICTS and isinstance(record["objections"], list)
