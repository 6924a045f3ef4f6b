"""Taking a run to its end with a worker that needs no conversation."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from loccit._errors import RefusalError
from loccit._extras import require_extra
from loccit._work.order import Order
from loccit._work.progress import Progress
from loccit._work.run import Run
from loccit._work.submit import OrderSettledError, submit_without_model
from loccit._work.workers.billing import credential_variable
from loccit._work.workers.choice import WorkerChoice
from loccit._work.workflow import Finished, Workflow

if TYPE_CHECKING:
    from loccit._work.workers.calls import Caller

# Held by the one process that answers a run's orders, so that no order is paid for twice.
DRIVE_LOCK = "drive"


def drive(workflow: Workflow, worker: WorkerChoice, progress: Progress | None = None) -> Finished:
    """Answer orders until the workflow finishes. An interrupt or SIGTERM raises `KeyboardInterrupt`."""
    progress = progress or Progress()
    with signals_as_interrupts(), _only_driver(workflow.run, progress), workflow.driving():
        # Orders are sized to a local model's context, so that must be known before the first is placed.
        answer = _answerer(workflow, worker, progress) if worker.name == "local" else None
        while not isinstance(ready := workflow.advance(), Finished):
            answer = answer or _answerer(workflow, worker, progress)
            progress.begin(ready)
            try:
                answer(ready)
            finally:
                progress.end()
    return ready


@contextmanager
def _only_driver(run: Run, progress: Progress) -> Iterator[None]:
    with ExitStack() as held:
        try:
            held.enter_context(run.holding(DRIVE_LOCK, wait=0))
        except RefusalError:
            run.require_open()
            progress.warn("Waiting for another Loccit command, which is answering this run's orders.")
            held.enter_context(run.holding(DRIVE_LOCK))
        yield


def _answerer(workflow: Workflow, worker: WorkerChoice, progress: Progress) -> Callable[[list[Order]], None]:
    if worker.name == "extractive":
        return partial(_answer_without_model, workflow, progress)
    prepare(worker)
    if worker.name == "batch":
        from loccit._work.workers.batch import Batcher

        return Batcher(workflow, worker, progress).answer
    from loccit._work.workers.parcel import parcels_of
    from loccit._work.workers.pool import Pool

    if parcels_of(workflow.run):
        progress.warn("A batch of this run is under way and paid for. Only --worker batch takes its results.")
    return Pool(workflow, worker, _caller(workflow.run, worker), progress).answer


def prepare(worker: WorkerChoice) -> None:
    """Fail if the worker lacks its key, and install its SDK if that is missing."""
    if worker.name in ("api", "batch"):
        credential_variable()
        require_extra("anthropic", f"--worker {worker.name}")
    elif worker.name == "local":
        require_extra("openai", "--worker local")


def _caller(run: Run, worker: WorkerChoice) -> "Caller":
    if worker.name == "api":
        from loccit._work.workers.api import AnthropicCaller

        return AnthropicCaller(worker)
    if worker.name == "local":
        from loccit._work.workers.local import LocalCaller

        local = LocalCaller(worker)
        run.limit_orders(local.order_characters)
        return local
    from loccit._work.workers.programs import ClaudeProgram, CommandProgram

    return CommandProgram(worker.command, worker.model) if worker.command else ClaudeProgram(worker.model)


def _answer_without_model(workflow: Workflow, progress: Progress, orders: list[Order]) -> None:
    with workflow.run.holding("submit"):
        for order in orders:
            with suppress(OrderSettledError):
                submit_without_model(workflow, order.id)
            progress.step()


@contextmanager
def signals_as_interrupts() -> Iterator[None]:
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # A signal that is ignored (under nohup) or handled already stays so.
    taken = [number for number in numbers if in_main_thread and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
