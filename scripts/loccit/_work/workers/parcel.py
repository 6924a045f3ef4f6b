"""The record of one Message Batch, from before it is submitted until its results are taken."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

from loccit._errors import InputError
from loccit._store.files import confined, read_versioned, write_json
from loccit._work.run import Run

_FOLDER = "batches"


class Sent(NamedTuple):
    # How many attempts the order had by then. Once it has more, this batch's result is out of date.
    attempts: int
    characters: int


@dataclass
class Parcel:
    # Random. It starts each request's ID, so a batch's results show whether it is this one.
    mark: str
    orders: dict[str, Sent]
    # By the service's clock, when the account's latest batch was created; this one is no older.
    not_before: float
    # None until the service is known to have it.
    batch_id: str | None = None

    def request_id(self, order_id: str) -> str:
        return f"{self.mark}_{order_id}"

    def order_id(self, request_id: str) -> str | None:
        mark, _, order_id = request_id.partition("_")
        return order_id if mark == self.mark and order_id in self.orders else None

    def path_in(self, run: Run) -> Path:
        return confined(run.folder, f"{_FOLDER}/{self.mark}.json")

    def save(self, run: Run) -> None:
        write_json(self.path_in(run), {"schema_version": 1, **asdict(self)})


def parcels_of(run: Run) -> list[Parcel]:
    parcels = []
    for path in sorted(confined(run.folder, _FOLDER).glob("[0-9a-f]*.json")):
        record = read_versioned(path)
        try:
            orders = {order_id: Sent(*sent) for order_id, sent in record["orders"].items()}
            parcels.append(Parcel(path.stem, orders, float(record["not_before"]), record["batch_id"]))
        except (KeyError, TypeError, ValueError, AttributeError):
            raise InputError(f"{path} is damaged. Delete it, and its orders are paid for again.") from None
    return parcels
