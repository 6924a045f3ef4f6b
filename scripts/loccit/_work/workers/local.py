"""The `local` worker: a server of the user's own that speaks OpenAI's chat API.

llama.cpp and vLLM refuse a prompt that is too long. Ollama drops part of it and answers as if nothing had
happened. So an order is measured before it is sent, and the server's own count is checked afterwards.
"""

import json
import os
import re
import threading
from functools import partial
from typing import Any

import httpx2
import openai
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletionMessageParam
from openai.types.shared_params import ResponseFormatJSONSchema

from loccit._store.markdown import shorten
from loccit._work.order import Order, Setback
from loccit._work.render import Prompt
from loccit._work.submit import MAX_REPLY_CHARACTERS, Answer
from loccit._work.workers.billing import host_of
from loccit._work.workers.calls import (
    ROLE,
    SETBACKS,
    Busy,
    Call,
    Caller,
    Crash,
    Outcome,
    Request,
    seconds_in,
    setback_in,
)
from loccit._work.workers.choice import RunStoppedError, WorkerChoice

# A variable of its own, so that a key for OpenAI's service never goes to another server.
_KEY_VARIABLE = "LOCCIT_LOCAL_API_KEY"
_LEAST_CONTEXT = 8_192
# Orders aim at about half of the context, and none that seems to take over three quarters is sent.
_CHARACTERS_PER_CONTEXT_TOKEN = 1.6
_MOST_SHARE = 0.75
_MOST_REPLY_TOKENS = 32_000
_SECONDS_TO_ASK, _SECONDS_TO_LOAD = 20, 600
# About one token: a short run of Latin letters, up to two marks, a line break, or any other character.
_TOKEN = re.compile(r"[A-Za-z]{1,6}|[!-/:-@\[-`{-~]{1,2}|\n+|\S")
_WORD = re.compile(r"\w\S*")
_STOPS: dict[str | None, Setback] = {"length": "unfinished", "content_filter": "declined"}
_ERRORS = (openai.APIError, httpx2.HTTPError)
_BROKE_OFF = Crash("the reply broke off")
_WIDEST_LIMIT = 1000
_HOW_TO_RAISE = (
    "Start the server with more: `llama-server -c 32768`, `OLLAMA_CONTEXT_LENGTH=32768 ollama serve`, "
    "or `vllm serve --max-model-len 32768`."
)


def _without_wide_limits(part: dict[str, Any]) -> dict[str, Any]:
    """llama.cpp silently drops a whole schema that allows 2,000 of anything. Code checks limits anyway."""
    return {
        key: value
        for key, value in part.items()
        if not (key in ("maxLength", "maxItems") and isinstance(value, int) and value > _WIDEST_LIMIT)
    }


class LocalCaller(Caller):
    def __init__(self, worker: WorkerChoice) -> None:
        self._root = (worker.base_url or "").rstrip("/").removesuffix("/v1")
        self._place = host_of(self._root)
        self._key = os.environ.get(_KEY_VARIABLE, "").strip()
        # A proxy in the environment, or a redirect, would take the documents somewhere else.
        self._http = httpx2.Client(trust_env=False, follow_redirects=False)
        self._client = openai.OpenAI(
            base_url=f"{self._root}/v1", api_key=self._key or "none", max_retries=0, http_client=self._http
        )
        # The schemas that this server cannot hold a model to.
        self._unsupported: set[str] = set()
        served = self._served_models()
        self.model = worker.model or self._only_one_of(served)
        self.context = self._context_within(worker.context_tokens, served.get(self.model))

    @property
    def order_characters(self) -> int:
        return int(self.context * _CHARACTERS_PER_CONTEXT_TOKEN)

    def start(self, order: Order, prompt: Prompt) -> Call:
        return Request(self, partial(self._send, prompt))

    def failure(self, reason: str, setback: Setback | None = None) -> Answer:
        return Answer("", "local", "enforced", self.model, reason, setback)

    def _served_models(self) -> dict[str, Any]:
        """Each model's name, with the length of its context if the server is vLLM."""
        try:
            page = self._client.models.list(timeout=_SECONDS_TO_ASK)
            return {model.id: getattr(model, "max_model_len", None) for model in page.data or []}
        except (*_ERRORS, AttributeError, ValueError) as error:
            raise RunStoppedError(
                f"No OpenAI-compatible server answers at {self._place} ({self._words_of(error)}). Start it "
                f"and let it load, or correct --base-url. If it wants a key, set {_KEY_VARIABLE}."
            ) from None

    def _only_one_of(self, served: dict[str, Any]) -> str:
        if len(served) != 1:
            names = shorten(", ".join(served), 300) or "none"
            raise RunStoppedError(f"Choose one of the models at {self._place} with --model. It has: {names}.")
        return next(iter(served))

    def _context_within(self, given: int | None, listed: object) -> int:
        reported = listed or self._context_of_llama_cpp() or self._context_of_ollama()
        known = [size for size in (given, reported) if isinstance(size, int)]
        if not known:
            raise RunStoppedError(
                f"The server at {self._place} does not say how many tokens the context of {self.model} "
                "holds. Check --model, and give the number with --context-tokens."
            )
        if min(known) < _LEAST_CONTEXT:
            raise RunStoppedError(
                f"A context of {min(known):,} tokens is too small: orders need {_LEAST_CONTEXT:,}. "
                f"{_HOW_TO_RAISE}"
            )
        return min(known)

    def _context_of_llama_cpp(self) -> object:
        return self._ask("GET", "/props").get("default_generation_settings", {}).get("n_ctx")

    def _context_of_ollama(self) -> object:
        if "models" not in self._ask("GET", "/api/ps"):
            return None
        # Ollama lists only a model that is loaded, which a request without a prompt brings about.
        self._ask("POST", "/api/generate", json={"model": self.model}, timeout=_SECONDS_TO_LOAD)
        loaded = self._ask("GET", "/api/ps").get("models") or []
        sizes = {model.get("name"): model.get("context_length") for model in loaded}
        return sizes.get(self.model) or sizes.get(f"{self.model}:latest")

    def _ask(self, method: str, path: str, timeout: float = _SECONDS_TO_ASK, **body: Any) -> dict[str, Any]:
        """The answer at a path that only one kind of server has; empty for any other."""
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            answer = self._http.request(
                method, self._root + path, headers=headers, timeout=timeout, **body
            ).json()
        except (httpx2.HTTPError, ValueError):
            return {}
        return answer if isinstance(answer, dict) else {}

    def _send(self, prompt: Prompt, seconds: float, over: threading.Event) -> Outcome:
        likely_tokens = len(_TOKEN.findall(prompt.text))
        if likely_tokens > self.context * _MOST_SHARE:
            return self.failure(SETBACKS["too_long"], "too_long")
        send = partial(self._stream, prompt, self.context - likely_tokens, seconds, over)
        if prompt.schema in self._unsupported:
            return send(with_schema=False)
        outcome = send(with_schema=True)
        if isinstance(outcome, Crash) and outcome is not _BROKE_OFF:
            # Each server supports its own part of JSON Schema. Code checks the reply in any case.
            outcome = send(with_schema=False)
            if isinstance(outcome, Answer):
                self._unsupported.add(prompt.schema)
        return outcome

    def _stream(
        self, prompt: Prompt, room: int, seconds: float, over: threading.Event, *, with_schema: bool
    ) -> Outcome:
        messages: list[ChatCompletionMessageParam] = [
            {"role": "system", "content": f"{ROLE}.\n\n{prompt.standing}"},
            {"role": "user", "content": prompt.particular},
        ]
        shape: ResponseFormatJSONSchema = {
            "type": "json_schema",
            "json_schema": {
                "name": "reply",
                "schema": json.loads(prompt.schema, object_hook=_without_wide_limits),
            },
        }
        text, model, stop, usage = "", self.model, None, None
        try:
            with self._client.chat.completions.create(
                model=self.model,
                messages=messages,
                # vLLM refuses a limit that does not fit beside the prompt, whose length is only estimated.
                max_tokens=min(room * 3 // 4, _MOST_REPLY_TOKENS),
                response_format=shape if with_schema else openai.omit,
                stream=True,
                stream_options={"include_usage": True},
                timeout=seconds,
            ) as chunks:
                for chunk in chunks:
                    model, usage = chunk.model or model, chunk.usage or usage
                    for choice in chunk.choices or []:
                        text += choice.delta.content or ""
                        stop = choice.finish_reason or stop
                    if over.is_set() or len(text) > MAX_REPLY_CHARACTERS:
                        stop = "length"
                        break
        except _ERRORS as error:
            return self._outcome_of(error)
        if not stop:
            return _BROKE_OFF
        if not usage and stop not in _STOPS:
            raise RunStoppedError(
                f"The server at {self._place} reports no token counts, so nothing shows that it read the "
                "whole order. Upgrade it."
            )
        setback = _STOPS.get(stop) or self._cut_by_server(prompt, usage)
        tokens = {"input": usage.prompt_tokens, "output": usage.completion_tokens} if usage else {}
        failure = SETBACKS[setback] if setback else None
        # A reasoning model may think aloud first, with braces of its own.
        return Answer(text.rpartition("</think>")[2], "local", "enforced", model, failure, setback, tokens)

    def _cut_by_server(self, prompt: Prompt, usage: CompletionUsage | None) -> Setback | None:
        """No text has fewer tokens than words, and a context that ran full has lost its beginning."""
        words = len(_WORD.findall(prompt.text))
        if usage and words <= usage.prompt_tokens < self.context - usage.completion_tokens:
            return None
        return "too_long"

    def _outcome_of(self, error: Exception) -> Outcome:
        said = self._words_of(error)
        if isinstance(error, openai.APIConnectionError | httpx2.HTTPError):
            return Busy(said)
        if isinstance(error, openai.APIStatusError):
            if error.status_code in (401, 403, 404):
                raise RunStoppedError(f"{self._place} refused ({said}). Check --model and {_KEY_VARIABLE}.")
            if error.status_code in (408, 429, 502, 503, 504):
                return Busy(said, seconds_in(error.response.headers.get("retry-after")))
        setback = setback_in(said)
        return self.failure(SETBACKS[setback], setback) if setback else Crash(said)

    def _words_of(self, error: Exception) -> str:
        return shorten(str(error).replace(self._key, "[key]") if self._key else str(error), 300)
