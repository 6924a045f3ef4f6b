"""Answering orders with several calls at once.

Only the waiting happens in other threads. Rendering and submitting read sources, and the PDF library may
be used from one thread only.
"""

import time
from collections import Counter, deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from loccit._work.order import Order
from loccit._work.progress import Progress
from loccit._work.render import prompt_of
from loccit._work.submit import Answer
from loccit._work.workers.calls import Busy, Call, Caller, Crash, Outcome
from loccit._work.workers.choice import RunStoppedError, WorkerChoice
from loccit._work.workers.clerk import CRASHES_TO_DECIDE, BackOff, Clerk
from loccit._work.workflow import Workflow

_TICK_SECONDS = 0.25


class _Call(NamedTuple):
    order: Order
    sent: int
    running: Call
    started: float


class Pool:
    def __init__(self, workflow: Workflow, worker: WorkerChoice, caller: Caller, progress: Progress) -> None:
        self._workflow, self._worker, self._caller, self._progress = workflow, worker, caller, progress
        self._clerk = Clerk(workflow, worker, progress)
        self._queue: deque[str] = deque()
        self._calls: dict[Future[Outcome], _Call] = {}
        self._stop: RunStoppedError | None = None
        self._back_off = BackOff(worker, progress)
        self._paused_at = self._resume_at = 0.0
        self._crashes: Counter[str] = Counter()
        self._first_crash: dict[str, float] = {}
        # When the latest call that brought a reply was started.
        self._last_reply_started = 0.0

    def answer(self, orders: list[Order]) -> None:
        """Return when each order is settled. A stop lets the calls under way finish, as they are paid for."""
        self._queue.extend(order.id for order in orders)
        with ThreadPoolExecutor(self._worker.jobs) as threads:
            try:
                while self._calls or (self._queue and not self._stop):
                    self._start_calls(threads)
                    self._collect()
                    self._progress.show()
            finally:
                for call in self._calls.values():
                    call.running.kill()
        if self._stop:
            raise self._stop

    def _start_calls(self, threads: ThreadPoolExecutor) -> None:
        # After a rate limit, one call finds out whether it is over.
        jobs = 1 if self._back_off.waited else self._worker.jobs
        while self._queue and len(self._calls) < jobs:
            if self._stop or time.monotonic() < self._resume_at:
                return
            order = self._workflow.run.load(self._queue.popleft())
            if order.state != "open":
                self._progress.step()
                continue
            prompt = prompt_of(self._workflow, order)
            size, budget = len(prompt.text), self._clerk.budget
            if not budget.allows(size + sum(call.sent for call in self._calls.values())):
                self._queue.appendleft(order.id)
                self._stop = None if self._calls else budget.stop(size)
                return
            running = self._caller.start(order, prompt)
            future = threads.submit(running.wait, self._worker.seconds_for(size))
            self._calls[future] = _Call(order, size, running, time.monotonic())

    def _collect(self) -> None:
        if not self._calls:
            time.sleep(min(_TICK_SECONDS, max(0, self._resume_at - time.monotonic())))
        for future in wait(self._calls, _TICK_SECONDS, FIRST_COMPLETED).done:
            try:
                self._settle(self._calls.pop(future), future.result())
            except RunStoppedError as stop:
                self._stop = self._stop or stop

    def _settle(self, call: _Call, outcome: Outcome) -> None:
        if isinstance(outcome, Busy):
            self._pause(call, outcome)
        elif isinstance(outcome, Crash):
            self._crashed(call, outcome.reason)
        else:
            self._last_reply_started = max(self._last_reply_started, call.started)
            if call.started > self._paused_at:
                self._back_off.waited = 0
            self._submit(call, outcome)

    def _submit(self, call: _Call, answer: Answer) -> None:
        if not self._clerk.settles(call.order.id, answer, call.sent):
            self._queue.append(call.order.id)

    def _pause(self, call: _Call, busy: Busy) -> None:
        self._queue.appendleft(call.order.id)
        if call.started >= self._paused_at:
            self._paused_at = time.monotonic()
            self._resume_at = self._paused_at + self._back_off.next_pause(busy)

    def _crashed(self, call: _Call, reason: str) -> None:
        order_id = call.order.id
        self._crashes[order_id] += 1
        self._first_crash.setdefault(order_id, time.monotonic())
        if self._crashes[order_id] < CRASHES_TO_DECIDE:
            self._queue.append(order_id)
        elif self._works_for_other_orders(order_id):
            self._submit(
                call, self._caller.failure(f"The worker failed on this order: {reason}", "unfinished")
            )
        else:
            raise RunStoppedError(f"The worker keeps failing, and no order was used up. Last time: {reason}")

    def _works_for_other_orders(self, order_id: str) -> bool:
        """Whether the order is to blame. If so it must be able to fail, or the run could never end."""
        if self._last_reply_started > self._first_crash[order_id]:
            return True
        failing = [other for other, when in self._first_crash.items() if when > self._last_reply_started]
        still_open = [other for other in failing if self._workflow.run.load(other).state == "open"]
        return self._last_reply_started > 0 and still_open == [order_id]
