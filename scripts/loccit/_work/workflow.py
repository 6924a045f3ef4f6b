"""What a product implements to have a model judge for it: stages, and a workflow over them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

from loccit._bundle import SKILLS
from loccit._errors import RefusalError
from loccit._store.files import Json
from loccit._work.order import Order
from loccit._work.run import Run, Waiting


class Section(NamedTuple):
    """Material for a worker. It is always fenced as data, title included."""

    title: str
    text: str


class ReplyRefusedError(Exception):
    """A reply that fits the schema and breaks a rule. The worker sees the reasons on its next attempt."""

    def __init__(self, *reasons: str) -> None:
        super().__init__("; ".join(reasons))
        self.reasons = list(reasons)


@dataclass
class Accepted:
    """What is kept of a reply, and remarks that are shown to the submitter and not kept."""

    result: Json
    remarks: list[str] = field(default_factory=list)


class Stage(ABC):
    """One kind of order."""

    name: ClassVar[str]
    # Below `skills/`, such as `deep-context/stages/extract.md`.
    prompt: ClassVar[str]
    # Such as `replies/pack-extract`. It describes an object and refers to no other file.
    schema: ClassVar[str]
    attempts: ClassVar[int] = 3

    def instructions(self) -> str:
        return (SKILLS / self.prompt).read_text(encoding="utf-8").strip()

    @abstractmethod
    def material(self, payload: Json) -> Sequence[Section]:
        """Everything that the worker may see."""

    def accept(self, payload: Json, reply: Json) -> Accepted:
        """Check a reply that fits the schema, or raise `ReplyRefusedError`."""
        return Accepted(reply)

    def can_divide(self, payload: Json) -> bool:
        """Whether the workflow asks again in smaller orders when this one fails on a setback."""
        return False

    @property
    def redacts(self) -> bool:
        """Whether it works on medical files, whose text is kept nowhere."""
        return False

    def release(self) -> None:  # noqa: B027 - most stages keep nothing
        """Drop whatever `material` and `accept` keep in memory only to be quick."""

    def answer_without_model(self, payload: Json) -> Json:
        raise RefusalError(f"The {self.name} stage needs a model. Run again with --worker claude.")


@dataclass
class Finished:
    """The end of a run: `summary` for `--json`, `report` for stdout, `notices` for stderr."""

    summary: Json
    report: str
    exit_code: int = 0
    notices: list[str] = field(default_factory=list)


class Workflow(ABC):
    """A product's steps, written as ordinary code that is replayed from the top on every advance.

    `replay` places orders with `run.order` and calls `wait_for`. It must place the same orders each time
    for the same sources and accepted replies; that is all it takes to resume after a crash.
    """

    # Whether each raw reply is saved under `replies/`.
    keeps_replies: ClassVar[bool] = False

    def __init__(self, run: Run) -> None:
        self.run = run

    @abstractmethod
    def stages(self) -> Sequence[Stage]: ...

    @abstractmethod
    def replay(self) -> Finished: ...

    def lock(self) -> AbstractContextManager[None]:
        return self.run.holding("advance")

    def driving(self) -> AbstractContextManager[None]:
        """Entered for as long as this process answers the run's orders."""
        return nullcontext()

    @property
    def is_medical(self) -> bool:
        return any(stage.redacts for stage in self.stages())

    def published_by_another(self) -> Finished | None:
        """This run's result, if the process that ended the run is known to have published it."""
        return None

    def storable(self, refusal: str) -> str:
        """A refusal's reason as it may be kept on disk."""
        return refusal

    def stage_of(self, order: Order) -> Stage:
        return {stage.name: stage for stage in self.stages()}[order.stage]

    def advance(self) -> Finished | list[Order]:
        """Go as far as the accepted replies allow: the end, or the orders that are ready."""
        with self.lock():
            self.run.require_open()
            try:
                return self.replay()
            except Waiting as waiting:
                return waiting.orders
