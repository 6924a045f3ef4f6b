"""The `host` worker: decisions for the hooks that stand between a conversation and its subagents.

The coordinator starts a subagent with a ticket. One hook swaps the ticket for the order, and another submits
the reply. The coordinator sees neither. A dispatcher, given its one command here, can stand in for it.
"""

from collections.abc import Callable
from pathlib import Path

from loccit._errors import LoccitError, RefusalError
from loccit._store.files import Json, confined, sha256_of, write_atomic
from loccit._work.host.dispatch import DISPATCHER, attempts_made, dispatch_command, read_assignment
from loccit._work.host.tickets import AGENT, RECEIPTS, find_run, read_ticket, recall_limits
from loccit._work.host.transcript import HANDBACK, Transcript, eventually, last_given, subagents_folder
from loccit._work.render import render
from loccit._work.run import Run
from loccit._work.submit import Answer, submit
from loccit._work.workers.calls import SETBACKS, setback_in
from loccit._work.workers.choice import Budget, RunStoppedError
from loccit._work.workers.drive import DRIVE_LOCK
from loccit._work.workflow import Workflow

OpenWorkflow = Callable[[Path, str], Workflow]

_TICKET_LINE = "\nTicket: "
_DONE, _NO_ORDER = "done", "no order"
_SECONDS_FOR_DRIVER = 5
_HANDINGS_WITHOUT_REPLY = 3


def decide(event: Json, open_workflow: OpenWorkflow) -> Json | None:
    """The hook's output for an event of our agents, or None to let it pass."""
    if event["hook_event_name"] == "SubagentStop":
        return _on_stop(event, open_workflow)
    if event["tool_name"] == HANDBACK:
        return _on_handback(event, open_workflow)
    try:
        return _before_tool("allow", updatedInput=_checked_call(event, open_workflow))
    except (LoccitError, OSError) as error:
        return _before_tool("deny", permissionDecisionReason=str(error))


def _before_tool(decision: str, **fields: object) -> Json:
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision, **fields}}


def _checked_call(event: Json, open_workflow: OpenWorkflow) -> Json:
    agent = event["tool_input"].get("subagent_type")
    if event.get("agent_type") != DISPATCHER:
        return _with_command(event) if agent == DISPATCHER else _with_order(event, open_workflow)
    if agent != AGENT:
        raise RefusalError(f"A dispatcher starts only {AGENT} subagents.")
    # In print mode, a subagent that waits for one in the background is never woken.
    return {**_with_order(event, open_workflow), "run_in_background": False}


def _with_command(event: Json) -> Json:
    call = event["tool_input"]
    place = Path(event["cwd"], read_assignment(call.get("prompt", "")))
    run = find_run(place)
    _require_transcript(event)
    attempts = attempts_made(run)
    receipt = _receipt(run, f"{DISPATCHER} after {attempts}")
    if receipt.exists() and receipt.stat().st_size:
        raise RefusalError(
            f"The last dispatcher got no order answered. Start the {AGENT} subagents yourself."
        )
    write_atomic(receipt, ".", durable=False)
    kept = {key: call[key] for key in ("subagent_type", "run_in_background") if key in call}
    return {**kept, "description": "orders", "prompt": f"Your command:\n{dispatch_command(place, attempts)}"}


def _require_transcript(event: Json) -> None:
    if not eventually(Path(event["transcript_path"]).exists):
        raise RefusalError(
            "This conversation keeps no transcript, so a worker's reply cannot be matched to its order. "
            "Finish with `order run RUN --worker claude`."
        )


def _with_order(event: Json, open_workflow: OpenWorkflow) -> Json:
    call = event["tool_input"]
    order_id, place = read_ticket(call.get("prompt", ""))
    workflow = open_workflow(Path(event["cwd"], place), order_id)
    _require_transcript(event)
    # Refused while another process answers this run's orders, which would pay for them twice.
    with workflow.run.holding(DRIVE_LOCK, _SECONDS_FOR_DRIVER):
        order = workflow.run.load(order_id)
    if order.state != "open":
        raise RefusalError(f"Order {order_id} is already {order.state}. `order next` lists the open ones.")
    text, limits = render(workflow, order), recall_limits(workflow.run)
    budget = Budget(workflow.run, limits.max_tokens)
    if not budget.allows(len(text)):
        raise budget.stop(len(text))
    prompt = f"{text}{_TICKET_LINE}{order_id} {workflow.run.folder}"
    receipt = _receipt(workflow.run, prompt)
    if receipt.exists():
        _refuse_after_setback(
            workflow, order_id, last_given(Path(event["transcript_path"]), order_id, prompt)
        )
    _count_handing(receipt)
    kept = {
        key: call[key] for key in ("subagent_type", "model", "effort", "run_in_background") if key in call
    }
    chosen = {"model": limits.model} if limits.model else {}
    return {**kept, **chosen, "description": order.stage, "prompt": prompt}


def _receipt(run: Run, prompt: str) -> Path:
    """A file that shows this exact prompt to be ours, and not one that the coordinator wrote."""
    return confined(run.folder, f"{RECEIPTS}/{sha256_of(prompt)[:32]}")


def _refuse_after_setback(workflow: Workflow, order_id: str, earlier: Transcript | None) -> None:
    """An API error ends a subagent without any hook, so it shows only when the order is handed out again."""
    if earlier and (setback := setback_in(earlier.api_error)):
        submit(workflow, order_id, Answer("", "host", "enforced", None, SETBACKS[setback], setback))
        raise RefusalError(
            f"Order {order_id} needs no worker now: its last one could not answer, and that is recorded. "
            "Go on: run the command that lists tickets again."
        )


def _count_handing(receipt: Path) -> None:
    count = receipt.stat().st_size if receipt.exists() else 0
    if count >= _HANDINGS_WITHOUT_REPLY:
        raise RunStoppedError(
            f"{count} workers in a row ended without a reply, as at a rate or usage limit. Start no more, "
            "and tell the user. Later, `order run RUN --worker host` continues."
        )
    write_atomic(receipt, "." * (count + 1), durable=False)


def _on_stop(event: Json, open_workflow: OpenWorkflow) -> Json | None:
    reply = event.get("last_assistant_message") or ""
    refusal, word = _take_reply(reply, Path(event["agent_transcript_path"]), open_workflow)
    if refusal:
        return {"decision": "block", "reason": refusal}
    if reply.strip("`*.!\"' \n").lower() in (_DONE, _NO_ORDER, ""):
        return None
    # A worker's last message reaches the coordinator, so it must not be the reply.
    return {"decision": "block", "reason": f"This order is settled. Answer with the single word: {word}"}


def _on_handback(event: Json, open_workflow: OpenWorkflow) -> Json:
    path = subagents_folder(Path(event["transcript_path"])) / f"agent-{event['agent_id']}.jsonl"
    refusal, word = _take_reply(str(event["tool_input"].get("message", "")), path, open_workflow)
    if refusal:
        return _before_tool("deny", permissionDecisionReason=refusal)
    return _before_tool("allow", updatedInput={**event["tool_input"], "message": word})


def _take_reply(reply: str, transcript_path: Path, open_workflow: OpenWorkflow) -> tuple[str | None, str]:
    """What to tell a worker that must try again, and otherwise the word with which it ends."""
    transcript = Transcript(transcript_path)
    try:
        order_id, place = read_ticket(transcript.prompt.rpartition(_TICKET_LINE)[2])
    except LoccitError:
        return None, _NO_ORDER
    try:
        workflow = open_workflow(place, order_id)
        if not _receipt(workflow.run, transcript.prompt).exists():
            return None, _NO_ORDER
        if workflow.run.load(order_id).state != "open":
            return None, _DONE
        isolation = transcript.isolation(reply)
        verdict = submit(workflow, order_id, Answer(reply, "host", isolation, transcript.model))
    except (LoccitError, OSError):
        # The order is settled, or the run has ended or cannot go on, and `order next` will say which.
        return None, _DONE
    if verdict.order.state != "open":
        return None, _DONE
    reasons = "\n".join(f"- {message}" for message in verdict.messages)
    return f"Your reply was refused:\n{reasons}\nSend the whole corrected JSON object.", _DONE
