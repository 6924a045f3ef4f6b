"""Accepting or refusing a reply."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

from loccit._errors import RefusalError
from loccit._store.files import Json, confined, write_atomic
from loccit._store.schema import schema_errors
from loccit._work.order import Attempt, Isolation, Order, Setback
from loccit._work.render import render
from loccit._work.workflow import Accepted, ReplyRefusedError, Stage, Workflow

MAX_REPLY_CHARACTERS = 2_000_000
_MOST_REASONS = 20


class OrderSettledError(RefusalError):
    """The order was accepted, or failed for good, before this reply came."""


@dataclass
class Answer:
    """What came back from a worker. `failure` says why there is no reply, such as a time-out."""

    text: str
    worker: str
    isolation: Isolation
    model: str | None = None
    failure: str | None = None
    setback: Setback | None = None
    tokens: dict[str, int] = field(default_factory=dict)


@dataclass
class Verdict:
    order: Order
    # The reasons for a refusal, or the remarks on an accepted reply.
    messages: list[str]


def submit(workflow: Workflow, order_id: str, answer: Answer, sent: int | None = None) -> Verdict:
    """Record one attempt. An order fails for good when its attempts are used up, or another is of no use."""

    def check(stage: Stage, order: Order) -> tuple[Attempt, Accepted | list[str]]:
        size = len(render(workflow, order)) if sent is None else sent
        if workflow.keeps_replies and answer.text:
            name = f"replies/{order.id}.{len(order.attempts) + 1}.txt"
            write_atomic(confined(workflow.run.folder, name), answer.text)
        attempt = Attempt(answer.worker, answer.isolation, size, len(answer.text), answer.model)
        attempt.tokens, attempt.setback = answer.tokens, answer.setback
        try:
            return attempt, stage.accept(order.payload, _reply_in(answer, stage.schema))
        except ReplyRefusedError as refusal:
            return attempt, refusal.reasons

    return _record(workflow, order_id, check)


def submit_without_model(workflow: Workflow, order_id: str) -> Verdict:
    """Let the stage answer itself. Its reply passes the same checks of meaning as a model's."""

    def check(stage: Stage, order: Order) -> tuple[Attempt, Accepted | list[str]]:
        attempt = Attempt("extractive", "enforced", 0, 0)
        try:
            return attempt, stage.accept(order.payload, stage.answer_without_model(order.payload))
        except ReplyRefusedError as refusal:
            return attempt, refusal.reasons

    return _record(workflow, order_id, check)


def _record(
    workflow: Workflow, order_id: str, check: Callable[[Stage, Order], tuple[Attempt, Accepted | list[str]]]
) -> Verdict:
    run = workflow.run
    with run.holding("submit"):
        order = run.load(order_id)
        if order.state != "open":
            raise OrderSettledError(
                f"Order {order_id} is already {order.state}. `order next` lists the open ones."
            )
        stage = workflow.stage_of(order)
        attempt, outcome = check(stage, order)
        order.attempts.append(attempt)
        if isinstance(outcome, Accepted):
            order.state, order.result, messages = "accepted", outcome.result, outcome.remarks
        else:
            messages = outcome[:_MOST_REASONS]
            if len(outcome) > _MOST_REASONS:
                messages.append(f"… and {len(outcome) - _MOST_REASONS} more.")
            attempt.refused = [workflow.storable(reason) for reason in messages]
            if len(order.attempts) >= stage.attempts or _is_in_vain(stage, order):
                order.state = "failed"
        run.save(order, durable=attempt.sent > 0)
    return Verdict(order, messages)


def _is_in_vain(stage: Stage, order: Order) -> bool:
    if order.setback == "unfinished":
        # A worker that is told to write less may manage. Giving it less to do is surer.
        return stage.can_divide(order.payload)
    return order.setback is not None


def _reply_in(answer: Answer, schema: str) -> Json:
    if answer.failure:
        raise ReplyRefusedError(answer.failure)
    if len(answer.text) > MAX_REPLY_CHARACTERS:
        raise ReplyRefusedError(f"The reply is over {MAX_REPLY_CHARACTERS:,} characters. Write less.")
    # Models often wrap their JSON in a code fence or a sentence.
    start, end = answer.text.find("{"), answer.text.rfind("}")
    try:
        reply: Json = json.loads(answer.text[max(start, 0) : end + 1], strict=False)
    except (ValueError, RecursionError) as error:
        raise ReplyRefusedError(f"The reply is not one JSON object ({error}). Send only the JSON.") from None
    if errors := schema_errors(schema, reply):
        raise ReplyRefusedError(*errors)
    return reply
