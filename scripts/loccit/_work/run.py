"""A run on disk: its settings and its orders."""

import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from loccit._errors import InputError, RefusalError
from loccit._store.clock import timestamp
from loccit._store.files import Json, confined, fingerprint, read_versioned, require_version, write_json
from loccit._store.lock import locked
from loccit._work.order import STATES, Attempt, Order

RUN_FILE = "run.json"
_SIZE_FILE = "size.json"
_ORDER_ID = re.compile(r"[a-z][a-z0-9-]*-[0-9a-f]{10}")


class Waiting(Exception):  # noqa: N818 - control flow, not an error
    """Raised through a workflow that cannot go on until these orders are answered."""

    def __init__(self, orders: list[Order]) -> None:
        super().__init__(f"{len(orders)} orders are open")
        self.orders = orders


class RunEndedError(RefusalError):
    """Another process published or abandoned the run, and its folder is gone."""


def wait_for(orders: Iterable[Order]) -> None:
    """Return only when each of `orders` is accepted or has failed for good."""
    still_open = {order.id: order for order in orders if order.state == "open"}
    if still_open:
        raise Waiting(list(still_open.values()))


class Run:
    """A folder with `run.json` and `orders/`. Settings hold no absolute path that a move would break."""

    def __init__(self, folder: Path) -> None:
        record = read_versioned(folder / RUN_FILE)
        if not {"workflow", "started_at", "settings"} <= record.keys():
            raise InputError(
                f"{folder / RUN_FILE} is not a Loccit run. Give the folder that a command printed."
            )
        self.folder = folder
        self.workflow: str = record["workflow"]
        self.started_at: str = record["started_at"]
        self.settings: Json = record["settings"]
        # Sees each order's record before it is written, and may refuse it.
        self.before_saving: Callable[[str, Json], None] | None = None
        # An order never changes once it is settled, so it is read once.
        self._settled: dict[str, Order] = {}

    @classmethod
    def start(cls, folder: Path, workflow: str, settings: Json, started_at: str | None = None) -> "Run":
        """Create a run. One that is already there keeps its orders and takes the new settings."""
        if (folder / RUN_FILE).exists():
            started_at = cls(folder).started_at
        record = {"workflow": workflow, "started_at": started_at or timestamp(), "settings": settings}
        write_json(folder / RUN_FILE, {"schema_version": 1, **record})
        return cls(folder)

    @property
    def seed(self) -> str:
        """For drawing plants and controls: the same on every replay, and another in each run."""
        return fingerprint([self.started_at, self.folder.name])

    def end(self) -> None:
        (self.folder / RUN_FILE).unlink()

    def remove(self, *, empty_parents: int = 0) -> None:
        """End the run and delete its folder, and up to that many folders above it if they are then empty."""
        # The run file goes first, so that a kill leaves no run with half of its orders.
        self.end()
        shutil.rmtree(self.folder, ignore_errors=True)
        with suppress(OSError):
            for parent in self.folder.parents[:empty_parents]:
                parent.rmdir()

    @property
    def ended(self) -> bool:
        return not (self.folder / RUN_FILE).exists()

    def require_open(self) -> None:
        if self.ended:
            raise RunEndedError(
                f"Another Loccit command has just ended the run in {self.folder}. "
                "Run your first command again to see the result."
            )

    @property
    def order_characters(self) -> int | None:
        """How long an order should be at most, once a worker with a small context has taken part."""
        path = self.folder / _SIZE_FILE
        if not path.exists():
            return None
        characters = read_versioned(path).get("order_characters")
        if not isinstance(characters, int):
            raise InputError(f"{path} is damaged. Delete it, and run the command again.")
        return characters

    def limit_orders(self, characters: int) -> None:
        """Kept with the run, so that any worker resumes it with its files cut in the same places."""
        write_json(confined(self.folder, _SIZE_FILE), {"schema_version": 1, "order_characters": characters})

    @contextmanager
    def holding(self, name: str, wait: float = 60) -> Iterator[None]:
        """Hold one of the run's locks, without bringing back a run folder that was deleted."""
        self.require_open()
        path = self.folder / f".{name}.lock"
        try:
            with locked(path, wait=wait):
                self.require_open()
                yield
        except FileNotFoundError as error:
            if Path(error.filename or "").name == path.name:
                self.require_open()
            raise
        finally:
            if self.ended:
                with suppress(OSError):
                    path.unlink(missing_ok=True)
                    self.folder.rmdir()

    def order(self, stage: str, payload: Json) -> Order:
        """The order for exactly this job, placed now if it is new.

        Its ID is a hash of the job, so accepted work is never asked for twice. To ask again on purpose,
        put a round number in the payload.
        """
        order_id = f"{stage}-{fingerprint(payload, 10)}"
        if order_id not in self._settled and not self._path(order_id).exists():
            self.save(Order(order_id, stage, payload), durable=False)
        return self.load(order_id)

    def load(self, order_id: str) -> Order:
        if order_id in self._settled:
            return self._settled[order_id]
        if not _ORDER_ID.fullmatch(order_id) or not self._path(order_id).exists():
            self.require_open()
            raise InputError(f"{self.folder} has no order {order_id!r}. `order next` lists the open ones.")
        order = _order_in(self._path(order_id))
        if order is None:
            raise InputError(f"{self._path(order_id)} is damaged. Delete it, and that order is asked again.")
        if order.state != "open":
            self._settled[order_id] = order
        return order

    def save(self, order: Order, *, durable: bool = True) -> None:
        record = {"schema_version": 1, **vars(order), "attempts": list(map(asdict, order.attempts))}
        if self.before_saving:
            self.before_saving(f"orders/{order.id}.json", record)
        write_json(self._path(order.id), record, durable=durable)

    def orders(self) -> Iterator[Order]:
        for path in sorted(self.folder.glob("orders/[a-z]*.json")):
            yield self.load(path.stem)

    def forget(self) -> None:
        """Free the memory that the settled orders take. They are read again if they are needed."""
        self._settled.clear()

    def usage(self) -> dict[str, Json]:
        """For each stage: orders, characters sent and received, and what a service reported, if any did."""
        totals: dict[str, Json] = {}
        for order in self.orders():
            if order.attempts:
                total = totals.setdefault(order.stage, {"orders": 0, "sent": 0, "received": 0})
                total["orders"] += 1
                for attempt in order.attempts:
                    _add_to(total, attempt)
        return totals

    def _path(self, order_id: str) -> Path:
        return confined(self.folder, f"orders/{order_id}.json")


def _add_to(total: Json, attempt: Attempt) -> None:
    total["sent"] += attempt.sent
    total["received"] += attempt.received
    for kind, count in attempt.tokens.items():
        of_model = total.setdefault("tokens", {}).setdefault(attempt.model or "unknown", {})
        of_model[kind] = of_model.get(kind, 0) + count


def _order_in(path: Path) -> Order | None:
    """The stored order, or None if its file is damaged, as a power cut can leave one."""
    try:
        record = require_version(json.loads(path.read_bytes()), 1, path)
        attempts = [Attempt(**attempt) for attempt in record["attempts"]]
        stage, payload, state, result = (record[key] for key in ("stage", "payload", "state", "result"))
    except (KeyError, TypeError, ValueError, RecursionError):
        return None
    is_sound = stage == path.stem.rpartition("-")[0] and state in STATES
    if is_sound and isinstance(payload, dict) and isinstance(result, dict):
        return Order(path.stem, stage, payload, state, attempts, result)
    return None
