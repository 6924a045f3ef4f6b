"""What a reader could not understand, and the two ways a run stops early."""

from typing import Literal, NamedTuple

from loccit._errors import RefusalError
from loccit._evidence.finding import Finding, Level
from loccit._store.files import Json

_PREFIX = {"error": "ERROR", "warning": "WARN", "cosmetic": "WARN [cosmetic]"}


def finding_at(path: str, line: int, message: str, level: Level = "warning") -> Finding:
    return Finding(path, line, check="", message=message, level=level)


def finding_line(finding: Finding) -> str:
    return f"{_PREFIX[finding.level]}: {finding.path}:{finding.line}: {finding.message}"


def finding_json(finding: Finding) -> Json:
    return finding.json_fields("path", "line", "message", "level")


class Findings(list[Finding]):
    """The findings about one file."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path

    def add(self, line: int, message: str, level: Level = "warning") -> None:
        self.append(finding_at(self.path, line, message, level))


class AbortError(RefusalError):
    """Something must be done first. `written` names the partial context, the one write an abort makes."""

    def __init__(self, message: str, written: str | None = None) -> None:
        super().__init__(message)
        self.written = written


class Option(NamedTuple):
    label: str
    flag: str


class Question(NamedTuple):
    """Something only the user can decide, with the flag that gives each answer."""

    id: Literal["slug", "collision", "ui", "correlate"]
    text: str
    options: list[Option]
    details: Json

    def as_json(self) -> Json:
        options = [option._asdict() for option in self.options]
        return {"id": self.id, "text": self.text, "options": options, **self.details}


class UnansweredError(RefusalError):
    def __init__(self, *questions: Question) -> None:
        super().__init__("An answer is needed. No files written.")
        self.questions = questions


def by_hand(path: str, template: str) -> str:
    """The way forward for people who lack the pipeline command that an abort names."""
    return f"Without that command, write {path} by hand: see `loccit plan template {template}`."
