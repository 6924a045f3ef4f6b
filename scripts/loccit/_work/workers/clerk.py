"""What the pool and the batch worker share: recording answers, and waiting out a busy service."""

from loccit._store.markdown import shorten
from loccit._store.wording import counted
from loccit._work.order import Order
from loccit._work.progress import Progress
from loccit._work.submit import Answer, OrderSettledError, submit
from loccit._work.workers.calls import Busy
from loccit._work.workers.choice import Budget, RunStoppedError, WorkerChoice
from loccit._work.workflow import Workflow

CRASHES_TO_DECIDE = 3
_FIRST_PAUSE, _LONGEST_PAUSE = 2.0, 60.0


class Clerk:
    """Submits answers, counts them against the budget, and tells the user of each order that fails."""

    def __init__(self, workflow: Workflow, worker: WorkerChoice, progress: Progress) -> None:
        self._workflow, self._worker, self._progress = workflow, worker, progress
        self.budget = Budget(workflow.run, worker.max_tokens)

    def settles(self, order_id: str, answer: Answer, sent: int) -> bool:
        """Record an answer. False if the order must be sent again."""
        self.budget.spend(sent + len(answer.text))
        try:
            order = submit(self._workflow, order_id, answer, sent).order
        except OrderSettledError:
            self._progress.step()
            return True
        if order.state == "open":
            return False
        if not order.accepted:
            self._progress.warn(self._failure_of(order, answer))
        self._progress.step()
        return True

    def _failure_of(self, order: Order, answer: Answer) -> str:
        # A refusal quotes sources, and a worker may be standing in for a conversation's own.
        shown = answer.failure or self._worker.name == "command"
        reason = shorten(" ".join(order.refusal), 300) if shown else "its replies were refused."
        if order.setback and self._workflow.stage_of(order).can_divide(order.payload):
            return f"Order {order.id} is asked again in smaller orders: {reason}"
        return f"Order {order.id} failed after {counted(len(order.attempts), 'attempt')}: {reason}"


class BackOff:
    def __init__(self, worker: WorkerChoice, progress: Progress) -> None:
        self._max_wait, self._progress = worker.max_wait, progress
        # Seconds of pauses since the service last answered.
        self.waited = 0.0

    def next_pause(self, busy: Busy) -> float:
        """How long to wait now. Stops the run if that would pass --max-wait."""
        left = self._max_wait - self.waited
        if left <= 0 or busy.seconds > left:
            asked = f", and it asks for {busy.seconds:g} more" if busy.seconds else ""
            raise RunStoppedError(
                f"The model is rate-limited or out of reach, after {self.waited:g} seconds of waiting{asked} "
                f"({busy.reason}). Try later, with fewer --jobs or a longer --max-wait."
            )
        pause = max(busy.seconds, min(self.waited + _FIRST_PAUSE, _LONGEST_PAUSE, left))
        self.waited += pause
        self._progress.warn(f"The model is busy ({busy.reason}). Trying again in {pause:g} seconds.")
        return pause
