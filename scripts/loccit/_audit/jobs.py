"""Many small questions for a model, put into orders of a useful size, and their answers collected."""

import math
import re
from abc import abstractmethod
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.volume import NO_REDACTION, Redactor, Volume
from loccit._store.files import Json, fingerprint
from loccit._work.order import Isolation, Order, Setback
from loccit._work.render import frame_characters
from loccit._work.run import Run, Waiting, wait_for
from loccit._work.workflow import Accepted, ReplyRefusedError, Section, Stage

ORDER_CHARACTERS = 48_000
# The first request and two retries.
_MOST_REQUESTS = 3
# A failed order has used up its own attempts, so its jobs are not asked again.
_REQUESTS_SPENT = {"open": 0, "accepted": 1, "failed": _MOST_REQUESTS}
# An order that met a setback is asked again in this many pieces, so three rounds single out one job of 25.
_PIECES = 5
# For a small context. A job's title and line addresses come on top of its size, and its answer needs room.
_LEAST_MATERIAL = 2_000
_LEAST_PER_JOB = 400
# A text up to this long is cheaper to repeat than to refer to.
_LONGEST_REPEATED = 200
_WHY_UNANSWERED: dict[Setback | None, str] = {
    None: "no worker gave a usable reply. Build again.",
    "declined": "the model's service declined this text. Read it yourself, or use another model.",
    "too_long": "it does not fit the model's context. Use a model with a larger one.",
    "unfinished": "the model never finished its reply. Try again, or use another model.",
}
_SHA256 = re.compile(r"[0-9a-f]{64}")


@dataclass
class Job:
    """`payload` names source text by offsets; `size` is about how many characters it renders to."""

    payload: Json
    size: int
    # Names the text that `size` counts, where neighbouring jobs may show the same, which is sent once.
    text_key: object = None
    readings: Sequence[str] = ()

    @cached_property
    def key(self) -> str:
        return fingerprint([self.payload, self.readings] if self.readings else self.payload)


class Done(NamedTuple):
    result: Json
    isolation: Isolation


class JobStage(Stage):
    """A stage whose reply is `{"answers": [{"item": 1, …}, …]}`."""

    most_jobs: ClassVar[int] = 25
    most_characters: ClassVar[int] = ORDER_CHARACTERS
    # Whether its worker writes lines that are kept, or only judges them.
    writes: ClassVar[bool] = False

    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf

    @abstractmethod
    def show(self, job: Json) -> Sequence[Section]:
        """One job's material."""

    @abstractmethod
    def check(self, job: Json, answer: Json) -> Accepted:
        """What is kept of one job's answer. May raise `ReplyRefusedError`."""

    def instructions(self) -> str:
        added = self.shelf.redactor.instructions(for_writing=self.writes)
        return "\n\n".join([super().instructions(), *added])

    def can_divide(self, payload: Json) -> bool:
        return len(payload["jobs"]) > 1

    @property
    def redacts(self) -> bool:
        return self.shelf.redactor.redacts

    def release(self) -> None:
        self.shelf.clear()

    def material(self, payload: Json) -> list[Section]:
        sections = [Section(title, text) for title, text in payload["shared"]]
        first_shown: dict[str, int] = {}
        for number, job in enumerate(payload["jobs"], 1):
            for title, text in self.show(job):
                first = first_shown.setdefault(text, number) if len(text) > _LONGEST_REPEATED else number
                shown = text if first == number else f"(the same as in item {first})"
                sections.append(Section(f"Item {number}: {title}", shown))
        return sections

    def accept(self, payload: Json, reply: Json) -> Accepted:
        jobs, results, remarks, reasons = payload["jobs"], {}, [], []
        keys, redactor = payload["keys"], self.shelf.redactor
        # Finding the volumes means reading them, which is of no use unless something is hidden.
        volumes = list(dict.fromkeys(_volumes_in(jobs, self.shelf))) if redactor.redacts else []
        reported = (entry for answer in reply["answers"] for entry in answer.get("identifiers", []))
        redactor.take_report(reported, volumes)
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
            results[keys[number - 1]] = redactor.retell_data(accepted.result, volumes)
            remarks += [f"Item {number}: {remark}" for remark in accepted.remarks]
        if reasons:
            raise ReplyRefusedError(*reasons)
        if len(results) < len(jobs):
            remarks.append(
                f"{len(jobs) - len(results)} of {len(jobs)} items have no answer and are asked again."
            )
        return Accepted({"answers": results}, remarks)


def _volumes_in(value: Any, shelf: Shelf) -> Iterator[Volume]:
    """The sources that a payload names, each as its path and hash."""
    if _is_ref(value):
        yield shelf.get(value)
    elif isinstance(value, dict):
        yield from _volumes_in(list(value.values()), shelf)
    elif isinstance(value, list):
        for part in value:
            yield from _volumes_in(part, shelf)


def _is_ref(value: Any) -> bool:
    is_pair = isinstance(value, list) and [type(part) for part in value] == [str, str]
    return is_pair and bool(_SHA256.fullmatch(value[1]))


class _Ledger:
    """What became of the jobs of one stage that share a header, by job key."""

    def __init__(self) -> None:
        self.done: dict[str, Done] = {}
        self.requests: Counter[str] = Counter()
        # For the jobs of an order that met a setback: how many jobs an order with one of them may hold.
        self.company: dict[str, int] = {}
        # What each job met when it was asked alone.
        self.setbacks: dict[str, Setback] = {}
        self._open_by_first_job: defaultdict[str, list[Order]] = defaultdict(list)

    def add(self, order: Order) -> None:
        keys = order.payload["keys"]
        for key, result in order.result.get("answers", {}).items():
            self.done[key] = Done(result, order.isolation)
        if order.state == "failed" and order.setback:
            if len(keys) > 1:
                # Nobody knows yet which job is to blame, so none is charged for it.
                most = math.ceil(len(keys) / _PIECES)
                self.company |= {key: min(most, self.company.get(key, most)) for key in keys}
                return
            self.setbacks[keys[0]] = order.setback
        self.requests.update(dict.fromkeys(keys, _REQUESTS_SPENT[order.state]))
        if order.state == "open":
            self._open_by_first_job[keys[0]].append(order)

    def is_due(self, key: str) -> bool:
        return key not in self.done and self.requests[key] < _MOST_REQUESTS

    def open_orders(self, keys: Iterable[str]) -> list[Order]:
        """The open orders that begin with one of these jobs."""
        orders = (order for key in keys for order in self._open_by_first_job.get(key, []))
        return sorted(orders, key=lambda order: order.id)


class Desk:
    """The orders of a run, seen job by job.

    Answers are found by the job's content, not by its order. So when a source changes mid-run and the
    batches fall differently, nothing that was accepted is asked for again. Given a `shelf`, a job's
    content includes how its sources were read, since a mended reader makes old offsets point elsewhere.
    """

    def __init__(self, run: Run, redactor: Redactor = NO_REDACTION, shelf: Shelf | None = None) -> None:
        self._run = run
        self._shelf = shelf
        self._redactor = redactor
        self._order_characters = run.order_characters
        self._ledgers: defaultdict[Hashable, _Ledger] = defaultdict(_Ledger)
        for order in run.orders():
            # A run may hold orders of other kinds too.
            if order.payload.keys() >= {"shared", "keys"}:
                self._ledger(order.stage, order.payload["shared"]).add(order)

    def _ledger(self, stage: str, header: list[list[str]]) -> _Ledger:
        return self._ledgers[stage, tuple(map(tuple, header))]

    def room(self, stage: type[JobStage], shared: Sequence[Section] = ()) -> int | None:
        """How much material fits one order, if the worker's context is small. Cut long texts to this."""
        if self._order_characters is None:
            return None
        taken = frame_characters(stage) + sum(len(title) + len(text) for title, text in shared)
        return max(self._order_characters - taken, _LEAST_MATERIAL)

    def setback(self, stage: type[JobStage], job: Job, shared: Sequence[Section] = ()) -> Setback | None:
        """Why a job has no answer, if its own material is to blame."""
        return self._ledger(stage.name, self._header(shared)).setbacks.get(self._with_readings(job).key)

    def _header(self, shared: Sequence[Section]) -> list[list[str]]:
        header: list[list[str]] = self._redactor.guard_data([list(section) for section in shared])
        return header

    def _with_readings(self, job: Job) -> Job:
        volumes = _volumes_in(job.payload, self._shelf) if self._shelf else ()
        readings = sorted({volume.reading for volume in volumes} - {""})
        return replace(job, readings=readings) if readings else job

    def answered(self, stage: str) -> list[tuple[Json, Json]]:
        """Each job of a stage that this run has an answer to, with that answer."""
        return [(job, done.result) for job, done in self.done(stage)]

    def done(self, stage: str) -> list[tuple[Json, Done]]:
        return [
            (job, Done(order.result["answers"][key], order.isolation))
            for order in self._run.orders()
            if order.stage == stage and order.state == "accepted"
            for key, job in zip(order.payload["keys"], order.payload["jobs"], strict=True)
            if key in order.result["answers"]
        ]

    def ask(
        self, stage: type[JobStage], jobs: Sequence[Job], shared: Sequence[Section] = ()
    ) -> list[Done | None]:
        """Each job's answer, or None where a worker gave none in all its tries. Raises `Waiting`."""
        jobs = [self._with_readings(job) for job in jobs]
        header = self._header(shared)
        ledger = self._ledger(stage.name, header)
        due = {job.key: job for job in jobs if ledger.is_due(job.key)}
        waiting: list[Order] = []
        for order in ledger.open_orders(due):
            if all(key in due for key in order.payload["keys"]):
                waiting.append(order)
                for key in order.payload["keys"]:
                    del due[key]
        for batch in _batches(stage, list(due.values()), ledger.company, self.room(stage, shared)):
            payload = {
                "shared": header,
                "jobs": self._redactor.guard_data([job.payload for job in batch]),
                "keys": [job.key for job in batch],
                "requests": [ledger.requests[job.key] for job in batch],
            }
            waiting.append(self._run.order(stage.name, payload))
        wait_for(waiting)
        return [ledger.done.get(job.key) for job in jobs]


def _batches(
    stage: type[JobStage], jobs: list[Job], company: dict[str, int], room: int | None
) -> Iterator[list[Job]]:
    most_characters, most_jobs = stage.most_characters, stage.most_jobs
    if room:
        most_characters, most_jobs = min(most_characters, room), min(most_jobs, room // _LEAST_PER_JOB)
    batch: list[Job] = []
    size, places = 0, most_jobs
    for job in jobs:
        is_repeat = bool(batch) and job.text_key is not None and job.text_key == batch[-1].text_key
        added = 0 if is_repeat else job.size
        allowed = company.get(job.key, most_jobs)
        if batch and (size + added > most_characters or len(batch) >= min(places, allowed)):
            yield batch
            batch, size, added, places = [], 0, job.size, most_jobs
        batch.append(job)
        size += added
        places = min(places, allowed)
    if batch:
        yield batch


def together(*steps: Callable[[], object]) -> None:
    """Run independent steps, so that the orders of all of them are ready at once."""
    orders: list[Order] = []
    for step in steps:
        try:
            step()
        except Waiting as waiting:
            orders += waiting.orders
    if orders:
        raise Waiting(orders)


def why_unanswered(setback: Setback | None) -> str:
    """For a gap in a result: the cause and the fix."""
    return _WHY_UNANSWERED[setback]


def picked(numbers: Sequence[int], choices: Sequence[str], what: str) -> list[str]:
    """The `choices` that a reply names by their numbers, counted from 1."""
    if unknown := [number for number in numbers if not 1 <= number <= len(choices)]:
        raise ReplyRefusedError(f"There is no {what} {unknown[0]}; they run from 1 to {len(choices)}.")
    return list(dict.fromkeys(choices[int(number) - 1] for number in numbers))


def numbered(lines: Sequence[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1)) or "(none)"


def named_by_file(lines: Iterable[tuple[str, str]]) -> list[str]:
    """The text of each (path, text), behind its path where that differs from the one before."""
    named, previous = [], ""
    for path, text in lines:
        named.append(text if path == previous else f"(in {path}) {text}")
        previous = path
    return named
