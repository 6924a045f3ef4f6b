"""Taking a run to its end with a worker that needs no conversation."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from loccit._errors import RefusalError
from loccit._work.order import Order
from loccit._work.progress import Progress
from loccit._work.run import Run
from loccit._work.submit import OrderSettledError, submit_without_model
from loccit._work.workers.choice import WorkerChoice
from loccit._work.workflow import Finished, Workflow

# Held by the one process that answers a run's orders, so that no order is paid for twice.
DRIVE_LOCK = "drive"


def drive(workflow: Workflow, worker: WorkerChoice, progress: Progress | None = None) -> Finished:
    """Answer orders until the workflow finishes. An interrupt or SIGTERM raises `KeyboardInterrupt`."""
    progress = progress or Progress()
    answer = None
    with signals_as_interrupts(), _only_driver(workflow.run, progress), workflow.driving():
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
    from loccit._work.workers.pool import Pool

    return Pool(workflow, worker, progress).answer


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
