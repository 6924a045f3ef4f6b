"""Answering orders with several programs at once.

Only the waiting happens in other threads. Rendering and submitting read sources, and the PDF library may
be used from one thread only.
"""

import time
from collections import Counter, deque
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from loccit._store.markdown import shorten
from loccit._work.order import Order
from loccit._work.progress import Progress
from loccit._work.render import render
from loccit._work.submit import Answer, OrderSettledError, submit
from loccit._work.workers.choice import Budget, RunStoppedError, WorkerChoice
from loccit._work.workers.process import Child, Exit
from loccit._work.workers.programs import Busy, Crash, program_for
from loccit._work.workflow import Workflow

_TICK_SECONDS = 0.25
_FIRST_PAUSE, _LONGEST_PAUSE = 2.0, 60.0
_CRASHES_TO_DECIDE = 3


class _Call(NamedTuple):
    order: Order
    sent: int
    child: Child
    started: float


class Pool:
    def __init__(self, workflow: Workflow, worker: WorkerChoice, progress: Progress) -> None:
        self._workflow, self._worker, self._progress = workflow, worker, progress
        self._program = program_for(worker)
        self._budget = Budget(workflow.run, worker.max_tokens)
        self._queue: deque[str] = deque()
        self._calls: dict[Future[Exit], _Call] = {}
        self._stop: RunStoppedError | None = None
        # Back-off: when it began and ends, and how long it has lasted since the last reply.
        self._paused_at = self._resume_at = self._waited = 0.0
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
                    call.child.kill()
        if self._stop:
            raise self._stop

    def _start_calls(self, threads: ThreadPoolExecutor) -> None:
        # After a rate limit, one call finds out whether it is over.
        jobs = 1 if self._waited else self._worker.jobs
        while self._queue and len(self._calls) < jobs:
            if self._stop or time.monotonic() < self._resume_at:
                return
            order = self._workflow.run.load(self._queue.popleft())
            if order.state != "open":
                self._progress.step()
                continue
            text = render(self._workflow, order)
            if not self._budget.allows(len(text) + sum(call.sent for call in self._calls.values())):
                self._queue.appendleft(order.id)
                self._stop = None if self._calls else self._budget.stop(len(text))
                return
            child = self._program.start(order, self._workflow.stage_of(order))
            future = threads.submit(child.wait, text, self._worker.seconds_for(len(text)))
            self._calls[future] = _Call(order, len(text), child, time.monotonic())

    def _collect(self) -> None:
        if not self._calls:
            time.sleep(min(_TICK_SECONDS, max(0, self._resume_at - time.monotonic())))
        for future in wait(self._calls, _TICK_SECONDS, FIRST_COMPLETED).done:
            try:
                self._settle(self._calls.pop(future), future.result())
            except RunStoppedError as stop:
                self._stop = self._stop or stop

    def _settle(self, call: _Call, ended: Exit) -> None:
        outcome = self._program.failure(ended.cut_short) if ended.cut_short else self._program.outcome(ended)
        if isinstance(outcome, Busy):
            self._back_off(call, outcome.reason)
        elif isinstance(outcome, Crash):
            self._crashed(call, outcome.reason)
        else:
            self._last_reply_started = max(self._last_reply_started, call.started)
            if call.started > self._paused_at:
                self._waited = 0
            self._submit(call, outcome)

    def _submit(self, call: _Call, answer: Answer) -> None:
        self._budget.spend(call.sent + len(answer.text))
        try:
            order = submit(self._workflow, call.order.id, answer, call.sent).order
        except OrderSettledError:
            self._progress.step()
            return
        if order.state == "open":
            self._queue.append(order.id)
            return
        if not order.accepted:
            # A refusal quotes sources, and `claude` may be standing in for a conversation's own workers.
            shown = answer.failure or self._worker.name == "command"
            reason = shorten(" ".join(order.refusal), 300) if shown else "its replies were refused."
            self._progress.warn(f"Order {order.id} failed after {len(order.attempts)} attempts: {reason}")
        self._progress.step()

    def _back_off(self, call: _Call, reason: str) -> None:
        self._queue.appendleft(call.order.id)
        if call.started < self._paused_at:
            return
        left = self._worker.max_wait - self._waited
        if left <= 0:
            raise RunStoppedError(
                f"The model is rate-limited or out of reach, after {self._waited:g} seconds of waiting "
                f"({reason}). Try later, with fewer --jobs or a longer --max-wait."
            )
        pause = min(self._waited + _FIRST_PAUSE, _LONGEST_PAUSE, left)
        self._waited += pause
        self._paused_at = time.monotonic()
        self._resume_at = self._paused_at + pause
        self._progress.warn(f"The model is busy ({reason}). Trying again in {pause:g} seconds.")

    def _crashed(self, call: _Call, reason: str) -> None:
        order_id = call.order.id
        self._crashes[order_id] += 1
        self._first_crash.setdefault(order_id, time.monotonic())
        if self._crashes[order_id] < _CRASHES_TO_DECIDE:
            self._queue.append(order_id)
        elif self._works_for_other_orders(order_id):
            self._submit(call, self._program.failure(f"The worker failed on this order: {reason}"))
        else:
            raise RunStoppedError(f"The worker keeps failing, and no order was used up. Last time: {reason}")

    def _works_for_other_orders(self, order_id: str) -> bool:
        """Whether the order is to blame. If so it must be able to fail, or the run could never end."""
        if self._last_reply_started > self._first_crash[order_id]:
            return True
        failing = [other for other, when in self._first_crash.items() if when > self._last_reply_started]
        still_open = [other for other in failing if self._workflow.run.load(other).state == "open"]
        return self._last_reply_started > 0 and still_open == [order_id]
