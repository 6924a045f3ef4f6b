"""The two workers that are programs: `claude -p`, and any command."""

import json
import os
import shlex
import shutil
import tempfile
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from loccit._store.files import Json
from loccit._store.markdown import shorten
from loccit._work.order import Order
from loccit._work.render import reply_schema
from loccit._work.submit import Answer
from loccit._work.workers.choice import RunStoppedError, WorkerChoice
from loccit._work.workers.process import Child, Exit
from loccit._work.workflow import Stage


@dataclass
class Busy:
    """A rate limit or an outage: the order is sent again later, and uses no attempt."""

    reason: str


@dataclass
class Crash:
    """The program failed, and it is not yet known whether the order is to blame."""

    reason: str


Outcome = Answer | Busy | Crash


class Program(ABC):
    @abstractmethod
    def start(self, order: Order, stage: Stage) -> Child: ...

    @abstractmethod
    def outcome(self, ended: Exit) -> Outcome:
        """What the program's end means. Raises `RunStoppedError` when no order could succeed."""

    @abstractmethod
    def failure(self, reason: str) -> Answer: ...


class CommandProgram(Program):
    """A shell command line. Nothing is known of what else it can see."""

    _TRY_LATER = 75  # EX_TEMPFAIL
    _CANNOT_RUN = (126, 127, 9009)

    def __init__(self, command: str, model: str | None) -> None:
        is_one_path = os.name != "nt" and os.access(command, os.X_OK) and Path(command).is_absolute()
        self._command = shlex.quote(command) if is_one_path else command
        self._model = model

    def start(self, order: Order, stage: Stage) -> Child:
        names = {"LOCCIT_ORDER": order.id, "LOCCIT_STAGE": order.stage, "LOCCIT_MODEL": self._model or ""}
        return Child(self._command, names)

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

    def failure(self, reason: str) -> Answer:
        return Answer("", "command", "prompt_only", self._model, reason)


class ClaudeProgram(Program):
    """One `claude -p` process for each order, with no tools, settings, memory or transcript."""

    _ROLE = (
        "You answer one work order. It holds all your instructions and all your material. Read the whole "
        "of it, judge with care, and give the JSON object that it asks for as your structured output."
    )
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
        self._path = str(Path(path).absolute())
        self._model = model

    def start(self, order: Order, stage: Stage) -> Child:
        command = [self._path, *self._ISOLATED, "--system-prompt", self._ROLE]
        command += ["--json-schema", reply_schema(stage), *(["--model", self._model] if self._model else [])]
        # Without the first, `@path` in a document attaches that file. Without the second, a rate limit
        # or a failed sign-in is retried in silence for minutes.
        switches = {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_MAX_RETRIES": "1"}
        return Child(command, switches, cwd=tempfile.gettempdir())

    def outcome(self, ended: Exit) -> Outcome:
        result = _result_in(ended.out)
        if result is None:
            return Crash(f"exit status {ended.code}: {ended.last_words} (`loccit doctor` checks `claude`)")
        if result.get("is_error"):
            return self._error(result)
        structured = result.get("structured_output")
        text = str(result.get("result") or "")
        if structured is not None:
            text = json.dumps(structured, ensure_ascii=False, separators=(",", ":"))
        usage = result.get("modelUsage") or {}
        model = max(usage, key=lambda name: usage[name].get("outputTokens", 0), default=self._model)
        return Answer(text, "claude", "enforced", model)

    def failure(self, reason: str) -> Answer:
        return Answer("", "claude", "enforced", self._model, reason)

    def _error(self, result: Json) -> Outcome:
        status = int(result.get("api_error_status") or 0)
        said = shorten(str(result.get("result") or result.get("subtype") or "no message"), 300)
        lowered = said.lower()
        if result.get("subtype") == "error_max_structured_output_retries":
            return self.failure("The reply did not fit the schema. Follow the schema exactly.")
        if status in (401, 403) or "/login" in lowered or "not logged in" in lowered:
            raise RunStoppedError(f"`claude` is not signed in ({said}). Run `claude`, then /login.")
        if status in (402, 404) or "credit balance" in lowered:
            raise RunStoppedError(f"`claude` was refused ({said}). Check --model and your account.")
        if status in (408, 429) or status >= 500 or "connect" in lowered:
            return Busy(f"{status}: {said}" if status else said)
        if any(words in lowered for words in ("too long", "output token", "usage policy")):
            return self.failure(f"The model could not answer: {said}")
        return Crash(said)


def _result_in(output: str) -> Json | None:
    try:
        value = json.loads(output)
    except ValueError:
        return None
    # With `verbose` in the user's settings, every event is printed and the result comes last.
    last = value[-1] if isinstance(value, list) and value else value
    return last if isinstance(last, dict) else None


def program_for(worker: WorkerChoice) -> Program:
    return CommandProgram(worker.command, worker.model) if worker.command else ClaudeProgram(worker.model)
