"""The two workers that are programs: `claude -p`, and any command."""

import json
import os
import shlex
import shutil
import tempfile
from abc import abstractmethod
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from loccit._store.files import Json, compact_json
from loccit._store.markdown import shorten
from loccit._work.order import Order, Setback
from loccit._work.render import Prompt
from loccit._work.submit import Answer
from loccit._work.workers.billing import KEY_VARIABLE, key_was_declined
from loccit._work.workers.calls import (
    ROLE,
    SETBACKS,
    Busy,
    Call,
    Caller,
    Crash,
    Outcome,
    is_out_of_funds,
    setback_in,
)
from loccit._work.workers.choice import RunStoppedError
from loccit._work.workers.process import Child, Exit

# Our name for each count in the `modelUsage` of `claude`.
_TOKEN_COUNTS = {
    "input": "inputTokens",
    "output": "outputTokens",
    "cache_read": "cacheReadInputTokens",
    "cache_write": "cacheCreationInputTokens",
}


class Program(Caller):
    @abstractmethod
    def outcome(self, ended: Exit) -> Outcome:
        """What the program's end means. Raises `RunStoppedError` when no order could succeed."""


@dataclass
class _Running:
    program: Program
    child: Child
    text: str

    def wait(self, seconds: float) -> Outcome:
        ended = self.child.wait(self.text, seconds)
        return self.program.failure(ended.cut_short) if ended.cut_short else self.program.outcome(ended)

    def kill(self) -> None:
        self.child.kill()


class CommandProgram(Program):
    """A shell command line. Nothing is known of what else it can see."""

    _TRY_LATER = 75  # EX_TEMPFAIL
    _CANNOT_RUN = (126, 127, 9009)

    def __init__(self, command: str, model: str | None) -> None:
        is_one_path = os.name != "nt" and os.access(command, os.X_OK) and Path(command).is_absolute()
        self._command = shlex.quote(command) if is_one_path else command
        self._model = model

    def start(self, order: Order, prompt: Prompt) -> Call:
        names = {"LOCCIT_ORDER": order.id, "LOCCIT_STAGE": order.stage, "LOCCIT_MODEL": self._model or ""}
        return _Running(self, Child(self._command, {**os.environ, **names}), prompt.text)

    def outcome(self, ended: Exit) -> Outcome:
        if ended.code in self._CANNOT_RUN:
            raise RunStoppedError(
                f"The worker command cannot be run: {ended.last_words}\nCorrect --worker-command."
            )
        if ended.code == self._TRY_LATER:
            return Busy(ended.last_words)
        if ended.code:
            return Crash(f"exit status {ended.code}: {ended.last_words}")
        return Answer(ended.out, "command", "prompt_only", self._model)

    def failure(self, reason: str, setback: Setback | None = None) -> Answer:
        return Answer("", "command", "prompt_only", self._model, reason, setback)


class ClaudeProgram(Program):
    """One `claude -p` process for each order, with no tools, settings, memory or transcript."""

    _ISOLATED = (
        *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config"),
        *("--disable-slash-commands", "--no-session-persistence", "--output-format", "json"),
    )

    def __init__(self, model: str | None) -> None:
        path = shutil.which("claude")
        if not path:
            raise RunStoppedError(
                "--worker claude needs Claude Code, and there is no `claude` on PATH. "
                "Install it and sign in, or choose another --worker."
            )
        self._model = model
        self._command = [str(Path(path).absolute()), *self._ISOLATED]
        self._command += ["--system-prompt", f"{ROLE} as your structured output."]
        if model:
            self._command += ["--model", model]
        # Without the first, `@path` in a document attaches that file. Without the second, a rate limit
        # or a failed sign-in is retried in silence for minutes.
        switches = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
        self._environment = {**os.environ, **switches}
        if key_was_declined():
            # `claude -p` bills any key that it finds, in the environment or in the user's settings.
            del self._environment[KEY_VARIABLE]
            self._command += ["--settings", json.dumps({"env": {KEY_VARIABLE: ""}})]

    def start(self, order: Order, prompt: Prompt) -> Call:
        command = [*self._command, "--json-schema", prompt.schema]
        return _Running(self, Child(command, self._environment, cwd=tempfile.gettempdir()), prompt.text)

    def outcome(self, ended: Exit) -> Outcome:
        result = _result_in(ended.out)
        if result is None:
            return Crash(f"exit status {ended.code}: {ended.last_words} (`loccit doctor` checks `claude`)")
        if result.get("is_error"):
            return self._error(result)
        structured = result.get("structured_output")
        text = str(result.get("result") or "")
        if structured is not None:
            text = compact_json(structured)
        usage = result.get("modelUsage") or {}
        model = max(usage, key=lambda name: usage[name].get("outputTokens", 0), default=self._model)
        tokens: Counter[str] = Counter()
        for counts in usage.values():
            tokens.update({kind: counts.get(name, 0) for kind, name in _TOKEN_COUNTS.items()})
        return Answer(text, "claude", "enforced", model, tokens=dict(tokens))

    def failure(self, reason: str, setback: Setback | None = None) -> Answer:
        return Answer("", "claude", "enforced", self._model, reason, setback)

    def _error(self, result: Json) -> Outcome:
        status = int(result.get("api_error_status") or 0)
        said = shorten(str(result.get("result") or result.get("subtype") or "no message"), 300)
        lowered = said.lower()
        if result.get("subtype") == "error_max_structured_output_retries":
            return self.failure("The reply did not fit the schema. Follow the schema exactly.")
        if status in (401, 403) or "/login" in lowered or "not logged in" in lowered:
            raise RunStoppedError(f"`claude` is not signed in ({said}). Run `claude`, then /login.")
        if status in (402, 404) or is_out_of_funds(said):
            raise RunStoppedError(f"`claude` was refused ({said}). Check --model and your account.")
        if status in (408, 429) or status >= 500 or "connect" in lowered:
            return Busy(f"{status}: {said}" if status else said)
        if setback := setback_in(said):
            return self.failure(SETBACKS[setback], setback)
        return Crash(said)


def _result_in(output: str) -> Json | None:
    try:
        value = json.loads(output)
    except ValueError:
        return None
    # With `verbose` in the user's settings, every event is printed and the result comes last.
    last = value[-1] if isinstance(value, list) and value else value
    return last if isinstance(last, dict) else None
