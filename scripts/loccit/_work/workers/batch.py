"""The `batch` worker: each round of orders goes out as Message Batches, at half the price.

Submitting a batch is not idempotent. So a `Parcel` is stored first, and if the service's answer is lost, to a
kill or to the network, the batch is looked for among the account's before anything is sent again.
"""

import secrets
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import anthropic
from anthropic.types.messages import MessageBatch, MessageBatchResult
from anthropic.types.messages.batch_create_params import Request

from loccit._work.order import Order
from loccit._work.progress import Progress
from loccit._work.render import Prompt, prompt_of
from loccit._work.submit import Answer
from loccit._work.workers.api import (
    REPLY_TOKENS,
    SERVICE_ERRORS,
    AnthropicCaller,
    messages_of,
    status_of,
    system_of,
)
from loccit._work.workers.calls import Busy, Crash, Outcome
from loccit._work.workers.choice import RunStoppedError, WorkerChoice
from loccit._work.workers.clerk import CRASHES_TO_DECIDE, BackOff, Clerk
from loccit._work.workers.parcel import Parcel, Sent, parcels_of
from loccit._work.workflow import Workflow

# The service takes 100,000 requests or 256 MB. A character is at most 12 bytes of JSON, and the SDK holds
# several copies of what it sends.
_MOST_REQUESTS = 10_000
_MOST_CHARACTERS = 12_000_000
_FIRST_POLL, _LONGEST_POLL = 1.0, 60.0
# A batch that was on its way at a kill may take this long to be listed.
_SECONDS_TO_APPEAR = 60.0
_ORDERS_IN_MEMORY = 50
_MOST_BARREN_ROUNDS = 3

_T = TypeVar("_T")


class Batcher:
    def __init__(self, workflow: Workflow, worker: WorkerChoice, progress: Progress) -> None:
        if workflow.is_medical:
            raise RunStoppedError(
                "The service keeps a batch's text for up to 29 days, so medical files are not sent with "
                "--worker batch. Use --worker api, claude or local."
            )
        self._workflow, self._run, self._progress = workflow, workflow.run, progress
        self._caller = AnthropicCaller(worker)
        self._batches = self._caller.client.messages.batches
        self._clerk, self._back_off = Clerk(workflow, worker, progress), BackOff(worker, progress)
        self._crashes: Counter[str] = Counter()
        # Of the current round: its number of orders, and the replies so far.
        self._orders = self._replies = 0
        self._last_trouble = "no result came"

    def answer(self, orders: list[Order]) -> None:
        """Return when each order is settled. No order is sent while a batch that holds it is under way."""
        waiting, barren_rounds = [order.id for order in orders], 0
        self._orders, self._replies = len(orders), 0
        while waiting:
            if barren_rounds > _MOST_BARREN_ROUNDS:
                raise RunStoppedError(
                    f"{barren_rounds} batches in a row brought no reply. Last time: {self._last_trouble}"
                )
            replies = self._replies
            parcels = [parcel for parcel in parcels_of(self._run) if self._is_under_way(parcel, waiting)]
            under_way = {order_id for parcel in parcels for order_id in parcel.orders}
            unsent = [order_id for order_id in waiting if order_id not in under_way]
            self._send(unsent, sum(sent.characters for p in parcels for sent in p.orders.values()))
            for parcel in parcels_of(self._run):
                self._take(parcel, set(waiting))
            left = [order_id for order_id in waiting if self._run.load(order_id).state == "open"]
            barren_rounds = barren_rounds + 1 if (replies, waiting) == (self._replies, left) else 0
            waiting = left

    def _is_under_way(self, parcel: Parcel, waiting: list[str]) -> bool:
        """Whether the service has this batch and its results are still wanted. If not, it is forgotten."""
        if parcel.orders.keys().isdisjoint(waiting):
            self._discard(parcel)
            return False
        return bool(parcel.batch_id) or self._finds(parcel)

    def _send(self, order_ids: list[str], under_way: int) -> None:
        """Submit as many orders as the budget allows beside the characters that are `under_way`."""
        prompts: list[Prompt] = []
        sent: dict[str, Sent] = {}
        characters = 0
        for number, order_id in enumerate(order_ids, 1):
            order = self._run.load(order_id)
            prompt = prompt_of(self._workflow, order)
            size = len(prompt.text)
            is_affordable = self._clerk.budget.allows(under_way + size)
            is_full = characters + size > _MOST_CHARACTERS or len(prompts) == _MOST_REQUESTS
            if prompts and (is_full or not is_affordable):
                self._submit(prompts, sent)
                prompts, sent, characters = [], {}, 0
            if not is_affordable:
                if under_way:
                    return
                raise self._clerk.budget.stop(size)
            prompts.append(prompt)
            sent[order_id] = Sent(len(order.attempts), size)
            characters += size
            under_way += size
            self._release_after(number)
        if prompts:
            self._submit(prompts, sent)

    def _submit(self, prompts: list[Prompt], sent: dict[str, Sent]) -> None:
        while True:
            latest = self._patiently(lambda: self._batches.list(limit=1).data)
            not_before = latest[0].created_at.timestamp() if latest else 0
            parcel = Parcel(secrets.token_hex(6), sent, not_before)
            parcel.save(self._run)
            try:
                parcel.batch_id = self._batches.create(
                    requests=[self._request(parcel, p) for p in prompts]
                ).id
            except SERVICE_ERRORS as error:
                if isinstance(error, anthropic.APIStatusError) and error.response.is_client_error:
                    parcel.path_in(self._run).unlink()
                elif self._finds(parcel):
                    return
                self._wait_out(error)
                continue
            parcel.save(self._run)
            self._back_off.waited = 0
            self._progress.warn(
                f"Submitted batch {parcel.batch_id} (orders: {len(sent)}). It may take up to 24 hours. "
                "If you stop this command, the same command takes the results later."
            )
            return

    def _request(self, parcel: Parcel, prompt: Prompt) -> Request:
        return {
            "custom_id": parcel.request_id(prompt.order_id),
            "params": {
                "model": self._caller.model,
                "max_tokens": REPLY_TOKENS,
                "system": system_of(prompt),
                "messages": messages_of(prompt),
            },
        }

    def _finds(self, parcel: Parcel) -> bool:
        """Look for a batch whose ID never reached us. The parcel is dropped only if there is none."""
        self._progress.warn(
            "Checking whether the last batch reached the service, so as not to send it twice."
        )
        strangers = {other.batch_id for other in parcels_of(self._run)}
        for seconds in (0, _SECONDS_TO_APPEAR):
            time.sleep(seconds)
            for batch_id in self._patiently(partial(self._lookalikes, parcel)):
                # Only its results tell what a batch holds, and they come when it has ended.
                if (
                    batch_id not in strangers
                    and self._ends(batch_id)
                    and self._patiently(partial(self._holds, batch_id, parcel))
                ):
                    parcel.batch_id = batch_id
                    parcel.save(self._run)
                    return True
                strangers.add(batch_id)
        parcel.path_in(self._run).unlink()
        return False

    def _lookalikes(self, parcel: Parcel) -> list[str]:
        found = []
        # The newest come first.
        for batch in self._batches.list(limit=100):
            if batch.created_at.timestamp() < parcel.not_before:
                break
            if _size_of(batch) == len(parcel.orders):
                found.append(batch.id)
        return found[::-1]

    def _holds(self, batch_id: str, parcel: Parcel) -> bool:
        if self._batches.retrieve(batch_id).archived_at:
            return False
        results = self._batches.results(batch_id)
        try:
            return parcel.order_id(next(results).custom_id) is not None
        finally:
            results.close()

    def _ends(self, batch_id: str) -> bool:
        """Wait until a batch has ended. False if the service has no such batch."""
        pause = _FIRST_POLL
        while batch := self._patiently(partial(self._retrieve, batch_id)):
            self._back_off.waited = 0
            if batch.processing_status == "ended":
                return not batch.archived_at
            self._progress.show()
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_POLL)
        return False

    def _retrieve(self, batch_id: str) -> MessageBatch | None:
        try:
            return self._batches.retrieve(batch_id)
        except anthropic.NotFoundError:
            return None

    def _take(self, parcel: Parcel, waiting: set[str]) -> None:
        if not parcel.batch_id or not self._ends(parcel.batch_id):
            raise RunStoppedError(
                f"The service has no results of batch {parcel.batch_id}: the key is of another workspace, or "
                "the batch was deleted or is over 29 days old. Use the key that submitted it. To pay for its "
                f"orders again, delete {parcel.path_in(self._run)}."
            )
        stops: list[RunStoppedError] = []
        # A download that breaks off starts again, and skips the orders that were taken.
        self._patiently(partial(self._read_results, parcel, waiting, stops))
        self._discard(parcel)
        if stops:
            raise stops[0]

    def _read_results(self, parcel: Parcel, waiting: set[str], stops: list[RunStoppedError]) -> None:
        """A reason to stop waits in `stops`, because the other results are paid for."""
        for number, entry in enumerate(self._batches.results(parcel.batch_id or ""), 1):
            order_id = parcel.order_id(entry.custom_id)
            if not order_id or order_id not in waiting:
                continue
            waiting.remove(order_id)
            sent = parcel.orders[order_id]
            if len(self._run.load(order_id).attempts) == sent.attempts:
                try:
                    self._settle(order_id, self._outcome_of(entry.result), sent.characters)
                except RunStoppedError as stop:
                    stops.append(stop)
            self._release_after(number)

    def _outcome_of(self, result: MessageBatchResult) -> Outcome:
        if result.type == "succeeded":
            self._replies += 1
            return self._caller.answer_in(result.message)
        if result.type == "expired":
            return Busy("the batch expired")
        if result.type == "canceled":
            raise RunStoppedError("Someone cancelled the batch, so its orders were not submitted again.")
        error = result.error.error
        if error.type == "api_error":
            return Crash(error.message)
        return self._caller.outcome_for(status_of(error.type), error.message)

    def _settle(self, order_id: str, outcome: Outcome, sent: int) -> None:
        if isinstance(outcome, Crash):
            self._crashes[order_id] += 1
            if self._crashes[order_id] >= CRASHES_TO_DECIDE and self._works_for_other_orders():
                outcome = self._caller.failure(
                    f"The service failed on this order: {outcome.reason}", "unfinished"
                )
                self._replies += 1
        if isinstance(outcome, Answer):
            self._clerk.settles(order_id, outcome, sent)
        else:
            self._last_trouble = outcome.reason

    def _works_for_other_orders(self) -> bool:
        """Whether a failing order is to blame. One that is alone must be able to fail too."""
        is_alone = self._orders == 1
        return self._replies > 0 or (is_alone and any(order.accepted for order in self._run.orders()))

    def _discard(self, parcel: Parcel) -> None:
        parcel.path_in(self._run).unlink()
        if parcel.batch_id:
            # The service would keep the documents' text for 29 days. Only an ended batch can be deleted.
            with suppress(*SERVICE_ERRORS):
                if self._batches.retrieve(parcel.batch_id).processing_status == "ended":
                    self._batches.delete(parcel.batch_id)
                else:
                    self._batches.cancel(parcel.batch_id)

    def _release_after(self, orders: int) -> None:
        if orders % _ORDERS_IN_MEMORY == 0:
            for stage in self._workflow.stages():
                stage.release()

    def _patiently(self, ask: Callable[[], _T]) -> _T:
        """For requests that may be repeated."""
        while True:
            try:
                return ask()
            except SERVICE_ERRORS as error:
                self._wait_out(error)

    def _wait_out(self, error: Exception) -> None:
        outcome = self._caller.outcome_of(error)
        if isinstance(outcome, Busy):
            time.sleep(self._back_off.next_pause(outcome))
        else:
            reason = outcome.reason if isinstance(outcome, Crash) else outcome.failure
            raise RunStoppedError(f"The service refused a request about a batch ({reason}).")


def _size_of(batch: MessageBatch) -> int:
    counts = batch.request_counts
    return counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired
