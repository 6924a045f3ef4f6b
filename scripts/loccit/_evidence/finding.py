"""Something that a check found wrong, and where."""

from typing import Literal, NamedTuple

Level = Literal["error", "warning", "cosmetic"]

NO_LINE = 0


class Finding(NamedTuple):
    """Findings sort by file, then line. Each command words its own lines and picks its own JSON fields."""

    path: str
    line: int
    check: str  # the name of the rule, for programs
    message: str  # the cause and the fix, for people
    source: str = ""  # the source to read again, if that mends it
    level: Level = "error"

    @classmethod
    def error(cls, check: str, path: str, message: str) -> "Finding":
        """An error with no line number of its own."""
        return cls(path, NO_LINE, check, message)

    @classmethod
    def warning(cls, check: str, path: str, message: str) -> "Finding":
        """A warning with no line number of its own."""
        return cls(path, NO_LINE, check, message, level="warning")

    def as_warning(self) -> "Finding":
        return self._replace(level="warning")

    def json_fields(self, *names: str) -> dict[str, object]:
        return {name: getattr(self, name) for name in names}
