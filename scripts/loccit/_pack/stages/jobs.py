"""Every model stage of a pack is a list of jobs. This puts them into orders and collects the answers."""

import re
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from loccit._bundle import SKILLS
from loccit._pack.folder.shelf import Shelf, Volume
from loccit._store.files import Json, fingerprint
from loccit._work.order import Isolation, Order
from loccit._work.run import Run, Waiting, wait_for
from loccit._work.workflow import Accepted, ReplyRefusedError, Section, Stage

if TYPE_CHECKING:
    from loccit._pack.privacy.masking import Privacy

ORDER_CHARACTERS = 48_000
# The first request and two retries.
_MOST_REQUESTS = 3
_SHA256 = re.compile(r"[0-9a-f]{64}")


@dataclass
class Job:
    """`payload` names source text by offsets; `size` is about how many characters it renders to."""

    payload: Json
    size: int
    # Names the text that `size` counts, where neighbouring jobs may show the same, which is sent once.
    text_key: object = None

    @cached_property
    def key(self) -> str:
        return fingerprint(self.payload)


class Done(NamedTuple):
    result: Json
    isolation: Isolation


class JobStage(Stage):
    """A stage whose reply is `{"answers": [{"item": 1, …}, …]}`."""

    most_jobs: ClassVar[int] = 25
    most_characters: ClassVar[int] = ORDER_CHARACTERS
    # What follows the prompt in a medical pack.
    medical_prompt: ClassVar[str] = "deep-context/stages/medical-reading.md"

    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf

    @abstractmethod
    def show(self, job: Json) -> Sequence[Section]:
        """One job's material."""

    @abstractmethod
    def check(self, job: Json, answer: Json) -> Accepted:
        """What is kept of one job's answer. May raise `ReplyRefusedError`."""

    def instructions(self) -> str:
        added = (
            [(SKILLS / self.medical_prompt).read_text(encoding="utf-8").strip()] if self.shelf.privacy else []
        )
        return "\n\n".join([super().instructions(), *added])

    def material(self, payload: Json) -> list[Section]:
        sections = [Section(title, text) for title, text in payload["shared"]]
        first_shown: dict[str, int] = {}
        for number, job in enumerate(payload["jobs"], 1):
            for title, text in self.show(job):
                first = first_shown.setdefault(text, number) if len(text) > 200 else number
                shown = text if first == number else f"(the same as in item {first})"
                sections.append(Section(f"Item {number}: {title}", shown))
        return sections

    def accept(self, payload: Json, reply: Json) -> Accepted:
        jobs, results, remarks, reasons = payload["jobs"], {}, [], []
        keys, privacy = payload["keys"], self.shelf.privacy
        volumes = list(dict.fromkeys(self._volumes_in(jobs))) if privacy else []
        if privacy:
            privacy.take_report(
                (e for answer in reply["answers"] for e in answer.get("identifiers", [])), volumes
            )
        for answer in reply["answers"]:
            number = int(answer["item"])
            if not 1 <= number <= len(jobs) or keys[number - 1] in results:
                reasons.append(f"Item {number} is not in this order, or is answered twice.")
                continue
            try:
                accepted = self.check(jobs[number - 1], answer)
            except ReplyRefusedError as refusal:
                reasons += [f"Item {number}: {reason}" for reason in refusal.reasons]
                continue
            results[keys[number - 1]] = (
                privacy.retell_data(accepted.result, volumes) if privacy else accepted.result
            )
            remarks += [f"Item {number}: {remark}" for remark in accepted.remarks]
        if reasons:
            raise ReplyRefusedError(*reasons)
        if len(results) < len(jobs):
            remarks.append(
                f"{len(jobs) - len(results)} of {len(jobs)} items have no answer and are asked again."
            )
        return Accepted({"answers": results}, remarks)

    def _volumes_in(self, value: Any) -> Iterator[Volume]:
        """The sources that a payload names, each as its path and hash."""
        parts = list(value.values()) if isinstance(value, dict) else value if isinstance(value, list) else []
        if isinstance(value, list) and [type(p) for p in parts] == [str, str] and _SHA256.fullmatch(parts[1]):
            yield self.shelf.get(parts)
        for part in parts:
            yield from self._volumes_in(part)


class Desk:
    """The orders of a run, seen job by job.

    Answers are found by the job's content, not by its order. So when a source changes mid-run and the
    batches fall differently, nothing that was accepted is asked for again.
    """

    def __init__(self, run: Run, privacy: "Privacy | None" = None) -> None:
        self._run = run
        self._guarded = privacy.guard_data if privacy else lambda value: value
        self._orders = list(run.orders())

    def ask(
        self, stage: type[JobStage], jobs: Sequence[Job], shared: Sequence[Section] = ()
    ) -> list[Done | None]:
        """Each job's answer, or None where a worker gave none in all its tries. Raises `Waiting`."""
        header = self._guarded([list(section) for section in shared])
        orders = [o for o in self._orders if o.stage == stage.name and o.payload["shared"] == header]
        done = {
            key: Done(result, order.isolation)
            for order in orders
            for key, result in order.result.get("answers", {}).items()
        }
        requests: Counter[str] = Counter()
        for order in orders:
            cost = {"open": 0, "accepted": 1, "failed": _MOST_REQUESTS}[order.state]
            requests.update(dict.fromkeys(order.payload["keys"], cost))
        due = {job.key: job for job in jobs if job.key not in done and requests[job.key] < _MOST_REQUESTS}
        waiting: list[Order] = []
        for order in orders:
            if order.state == "open" and due.keys() >= set(order.payload["keys"]):
                waiting.append(order)
                for key in order.payload["keys"]:
                    del due[key]
        for batch in _batches(stage, list(due.values())):
            payload = {
                "shared": header,
                "jobs": self._guarded([job.payload for job in batch]),
                "keys": [job.key for job in batch],
                "requests": [requests[job.key] for job in batch],
            }
            waiting.append(self._run.order(stage.name, payload))
        wait_for(waiting)
        return [done.get(job.key) for job in jobs]


def _batches(stage: type[JobStage], jobs: list[Job]) -> Iterator[list[Job]]:
    batch: list[Job] = []
    size = 0
    for job in jobs:
        is_repeat = bool(batch) and job.text_key is not None and job.text_key == batch[-1].text_key
        added = 0 if is_repeat else job.size
        if batch and (size + added > stage.most_characters or len(batch) == stage.most_jobs):
            yield batch
            batch, size, added = [], 0, job.size
        batch.append(job)
        size += added
    if batch:
        yield batch


def together(*steps: Callable[[], None]) -> None:
    """Run independent steps, so that the orders of all of them are ready at once."""
    orders: list[Order] = []
    for step in steps:
        try:
            step()
        except Waiting as waiting:
            orders += waiting.orders
    if orders:
        raise Waiting(orders)


def picked(numbers: Sequence[int], choices: Sequence[str], what: str) -> list[str]:
    """The `choices` that a reply names by their numbers, counted from 1."""
    if unknown := [number for number in numbers if not 1 <= number <= len(choices)]:
        raise ReplyRefusedError(f"There is no {what} {unknown[0]}; they run from 1 to {len(choices)}.")
    return list(dict.fromkeys(choices[int(number) - 1] for number in numbers))


def numbered(lines: Sequence[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1)) or "(none)"
