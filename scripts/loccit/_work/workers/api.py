"""The `api` worker: Anthropic's Messages API. `batch` shares its requests and its reading of replies."""

import os
import threading
from functools import partial

import anthropic
import httpx2
from anthropic.types import Message, MessageParam, TextBlockParam

from loccit._store.markdown import shorten
from loccit._work.order import Order, Setback
from loccit._work.render import Prompt
from loccit._work.submit import Answer
from loccit._work.workers.billing import KEY_VARIABLE, credential_variable
from loccit._work.workers.calls import (
    ROLE,
    SETBACKS,
    Busy,
    Call,
    Caller,
    Crash,
    Outcome,
    Request,
    is_out_of_funds,
    seconds_in,
    setback_in,
)
from loccit._work.workers.choice import DEFAULT_MODEL, RunStoppedError, WorkerChoice

# Thinking counts towards it. Every current model allows this many.
REPLY_TOKENS = 32_000
# The SDK does not wrap what goes wrong in the middle of a stream.
SERVICE_ERRORS = (anthropic.APIError, httpx2.HTTPError)
_STOPS: dict[str | None, Setback] = {
    "refusal": "declined",
    "max_tokens": "unfinished",
    "model_context_window_exceeded": "too_long",
}
# An error inside a stream or a batch has a type and no status.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class AnthropicCaller(Caller):
    def __init__(self, worker: WorkerChoice) -> None:
        self._name = worker.name
        self.model = worker.model or DEFAULT_MODEL
        self._variable = credential_variable()
        self._secret = os.environ[self._variable].strip()
        key, token = (self._secret, None) if self._variable == KEY_VARIABLE else (None, self._secret)
        # The SDK's own retries would be silent, and could submit a batch twice.
        self.client = anthropic.Anthropic(api_key=key, auth_token=token, max_retries=0)

    def start(self, order: Order, prompt: Prompt) -> Call:
        return Request(self, partial(self._send, prompt))

    def failure(self, reason: str, setback: Setback | None = None) -> Answer:
        return Answer("", self._name, "enforced", self.model, reason, setback)

    def _send(self, prompt: Prompt, seconds: float, over: threading.Event) -> Outcome:
        is_whole = False
        try:
            with self.client.messages.stream(
                model=self.model,
                max_tokens=REPLY_TOKENS,
                system=system_of(prompt),
                messages=messages_of(prompt),
                timeout=seconds,
            ) as stream:
                for event in stream:
                    if over.is_set():
                        break
                    is_whole = event.type == "message_stop"
                return (
                    self.answer_in(stream.current_message_snapshot)
                    if is_whole
                    else Busy("the reply broke off")
                )
        except SERVICE_ERRORS as error:
            return self.outcome_of(error)

    def answer_in(self, message: Message) -> Answer:
        text = "".join(block.text for block in message.content if block.type == "text")
        tokens = {
            "input": message.usage.input_tokens,
            "output": message.usage.output_tokens,
            "cache_read": message.usage.cache_read_input_tokens or 0,
            "cache_write": message.usage.cache_creation_input_tokens or 0,
        }
        setback = _STOPS.get(message.stop_reason)
        failure = SETBACKS[setback] if setback else None
        return Answer(text, self._name, "enforced", message.model, failure, setback, tokens)

    def outcome_of(self, error: Exception) -> Outcome:
        if not isinstance(error, anthropic.APIStatusError):
            return Busy(f"no connection: {type(error.__cause__ or error).__name__}")
        status = status_of(error.type) if error.response.is_success else error.status_code
        outcome = self.outcome_for(status, error.api_message or error.message)
        if isinstance(outcome, Busy):
            outcome.seconds = seconds_in(error.response.headers.get("retry-after"))
        return outcome

    def outcome_for(self, status: int, message: str) -> Outcome:
        said = f"{status}: {shorten(message.replace(self._secret, '[key]'), 300)}"
        if status in (401, 403):
            raise RunStoppedError(f"The service did not accept {self._variable} ({said}). Check that key.")
        if status == 402 or is_out_of_funds(message):
            raise RunStoppedError(f"The account cannot pay ({said}). Check its credit and spending limits.")
        if status == 404:
            raise RunStoppedError(f"The service does not know {self.model} ({said}). Give --model a full ID.")
        if status in (408, 409, 429) or status >= 500:
            return Busy(said)
        setback = "too_long" if status == 413 else setback_in(message)
        # A limit on output that the model does not allow is ours to mend, and no fault of the material.
        if setback and setback != "unfinished":
            return self.failure(SETBACKS[setback], setback)
        return Crash(said)


def status_of(error_type: str | None) -> int:
    return _STATUS_OF_TYPE.get(error_type or "", 500)


def system_of(prompt: Prompt) -> list[TextBlockParam]:
    return [{"type": "text", "text": f"{ROLE}.\n\n{prompt.standing}", "cache_control": {"type": "ephemeral"}}]


def messages_of(prompt: Prompt) -> list[MessageParam]:
    return [{"role": "user", "content": prompt.particular}]
