"""Naming a run and its orders in few words, for a conversation that must not see the orders themselves."""

from dataclasses import dataclass
from pathlib import Path

from loccit._errors import InputError
from loccit._store.files import confined, read_versioned, write_atomic, write_json
from loccit._work.order import Order
from loccit._work.render import render
from loccit._work.run import RUN_FILE, Run
from loccit._work.workers.choice import MOST_JOBS, Budget, WorkerChoice
from loccit._work.workflow import Workflow

AGENT = "loccit:worker"
RECEIPTS = "handed"
_LIMITS_FILE = "host.json"


def find_run(place: Path, order_id: str | None = None) -> Run:
    """The run in `place`, or the one open run (that has this order) of the source folder `place`."""
    if (place / "orders").is_dir() and (place / RUN_FILE).is_file():
        return Run(place)
    folders = _open_runs(place)
    if order_id and len(folders) > 1:
        folders = [folder for folder in folders if (folder / f"orders/{order_id}.json").exists()] or folders
    if len(folders) > 1:
        listing = "".join(f"\n  {folder}" for folder in folders)
        raise InputError(f"{place} has {len(folders)} open runs. Name one of them:{listing}")
    if not folders and not (place / RUN_FILE).is_file():
        raise InputError(
            f"{place} holds no open run: it has finished, or was never started. "
            "Run the command that starts it, such as `build FOLDER`."
        )
    return Run(folders[0] if folders else place)


def _open_runs(source: Path) -> list[Path]:
    found = sorted(source.glob(f".context/.tmp-*/{RUN_FILE}"))
    return [confined(source, path.parent.relative_to(source).as_posix()) for path in found]


def short_name(run: Run) -> Path:
    """The shortest absolute path by which `find_run` finds this run."""
    folder = run.folder.absolute()
    source = folder.parent.parent
    return source if _open_runs(source) == [folder] else folder


def ticket(order: Order, place: Path) -> str:
    return f"{order.id} {place}"


def read_ticket(text: str) -> tuple[str, Path]:
    order_id, _, place = text.strip().strip("`").partition(" ")
    if not place or "\n" in place or "\0" in place or len(place) > 1000:
        raise InputError("The prompt must be one ticket, exactly as `order next` printed it, and no more.")
    return order_id, Path(place.strip())


def begin_hosting(run: Run, worker: WorkerChoice) -> None:
    """Keep the limits of a `host` run, which later commands and hooks continue without the options."""
    limits = {"jobs": worker.jobs, "model": worker.model, "max_tokens": worker.max_tokens}
    write_json(confined(run.folder, _LIMITS_FILE), {"schema_version": 1, **limits}, durable=False)
    # Workers that ended without a reply in an earlier sitting no longer count.
    for receipt in confined(run.folder, RECEIPTS).glob("[0-9a-f]*"):
        write_atomic(receipt, "", durable=False)


def recall_limits(run: Run) -> WorkerChoice:
    path = run.folder / _LIMITS_FILE
    limits = read_versioned(path) if path.exists() else {}
    jobs, model, max_tokens = limits.get("jobs", MOST_JOBS), limits.get("model"), limits.get("max_tokens")
    counts = [jobs] if max_tokens is None else [jobs, max_tokens]
    if not isinstance(model, str | None) or not all(isinstance(n, int) and n > 0 for n in counts):
        raise InputError(f"{path} is damaged. Delete it, and run the command that started the run again.")
    return WorkerChoice("host", jobs=jobs, model=model, max_tokens=max_tokens)


@dataclass
class Round:
    """The orders that the budget allows, and how many of them to start at once."""

    orders: list[Order]
    at_once: int


def ticket_lines(run: Run, allowed: Round, open_orders: int) -> list[str]:
    place, now = short_name(run), allowed.orders[: allowed.at_once]
    return [f"Tickets for {AGENT} ({len(now)} of {open_orders} open):", *(ticket(o, place) for o in now)]


def next_round(workflow: Workflow, ready: list[Order]) -> Round:
    limits = recall_limits(workflow.run)
    if limits.max_tokens is None:
        return Round(ready, limits.jobs)
    budget = Budget(workflow.run, limits.max_tokens)
    allowed: list[Order] = []
    for order in ready[: limits.jobs]:
        size = len(render(workflow, order))
        if not budget.allows(size):
            if not allowed:
                raise budget.stop(size)
            break
        budget.spend(size)
        allowed.append(order)
    return Round(allowed, limits.jobs)
