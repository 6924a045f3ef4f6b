"""The two ways a run stops early: something must be done first, or the user must decide."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from loccit._errors import RefusalError
from loccit._store.files import Json


class AbortError(RefusalError):
    """Something must be done first. `written` names the partial context, the one write an abort makes."""

    def __init__(self, message: str, written: str | None = None) -> None:
        super().__init__(message)
        self.written = written


class Option(NamedTuple):
    label: str
    flag: str


@dataclass(frozen=True)
class Question:
    """Something only the user can decide, with the flag that gives each answer."""

    id: Literal["slug", "collision", "ui", "correlate"]
    text: str
    options: list[Option]
    slug: str | None = None  # the one that is proposed, or already taken
    inventory: str | None = None  # the path of the one that is missing

    def as_json(self) -> Json:
        options = [option._asdict() for option in self.options]
        fields: Json = {"id": self.id, "text": self.text, "options": options}
        if self.slug is not None:
            fields["slug"] = self.slug
        if self.inventory is not None:
            fields["inventory"] = self.inventory
        return fields


class UnansweredError(RefusalError):
    def __init__(self, *questions: Question) -> None:
        super().__init__("An answer is needed. No files written.")
        self.questions = questions


def by_hand(path: str, template: str) -> str:
    """The way forward for people who lack the pipeline command that an abort names."""
    return f"Without that command, write {path} by hand: see `loccit plan template {template}`."
