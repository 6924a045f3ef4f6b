"""What a reader could not understand, and how it is shown."""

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
