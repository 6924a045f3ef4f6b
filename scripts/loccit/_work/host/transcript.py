"""What Claude Code's transcript of a subagent shows: its prompt, its model, and how isolated it was."""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from loccit._bundle import BUNDLE_ROOT
from loccit._store.files import Json
from loccit._work.order import Isolation

HANDBACK = "SubagentHandback"
_SECONDS_TO_APPEAR = 3


def eventually(condition: Callable[[], object]) -> bool:
    """Transcripts are written a moment after the events that they record."""
    deadline = time.monotonic() + _SECONDS_TO_APPEAR
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


class Transcript:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries: list[Json] = []
        eventually(self._reread)

    @property
    def prompt(self) -> str:
        return _text(self._of_type("user")[0]) if self._of_type("user") else ""

    @property
    def model(self) -> str | None:
        return next((entry["message"].get("model") for entry in reversed(self._of_type("assistant"))), None)

    @property
    def api_error(self) -> str:
        """The error on which the subagent ended, if it did."""
        last = self._of_type("assistant")[-1:]
        return _text(last[0]) if last and last[0].get("isApiErrorMessage") else ""

    def isolation(self, reply: str) -> Isolation:
        """The level that the subagent had reached when it gave `reply`."""
        is_complete = eventually(lambda: self._reread() and self._ends_with(reply))
        if self._heard_from_outside():
            return "prompt_only"
        if self._had_no_tools():
            return "enforced"
        calls = [block for entry in self._of_type("assistant") for block in _blocks(entry, "tool_use")]
        used_a_tool = any(call.get("name") != HANDBACK for call in calls)
        return "observed" if is_complete and not used_a_tool else "prompt_only"

    def _reread(self) -> bool:
        self._entries = []
        # The file may be missing, or its last line half written.
        with suppress(OSError, ValueError), self._path.open("rb") as lines:
            for line in lines:
                self._entries.append(json.loads(line))
        return bool(self._of_type("user"))

    def _of_type(self, *kinds: str) -> list[Json]:
        return [entry for entry in self._entries if entry.get("type") in kinds]

    def _ends_with(self, reply: str) -> bool:
        last = self._of_type("user", "assistant")[-1]
        handed_back = [call["input"].get("message") for call in _blocks(last, "tool_use")]
        said = _text(last).strip()
        return last["type"] == "assistant" and (reply in handed_back or reply.strip().endswith(said or reply))

    def _had_no_tools(self) -> bool:
        limits = self._of_type("user")[0].get("toolLimits")
        if isinstance(limits, dict):
            return limits.get("tools") == []
        return "\ntools: []\n" in (BUNDLE_ROOT / "agents" / "worker.md").read_text(encoding="utf-8")

    def _heard_from_outside(self) -> bool:
        """Whether anyone but the host and our own hook spoke to it, such as a coordinator with hints."""
        later = self._of_type("user")[1:]
        return any(
            entry.get("origin") or (_text(entry) and not entry.get("isMeta")) for entry in later
        ) or any(entry["attachment"].get("type") == "queued_command" for entry in self._of_type("attachment"))


def subagents_folder(conversation: Path) -> Path:
    return conversation.with_suffix("") / "subagents"


def last_given(conversation: Path, order_id: str, prompt: str) -> Transcript | None:
    """The transcript of the conversation's latest subagent that had this prompt."""
    paths = subagents_folder(conversation).glob("agent-*.jsonl")
    for path in sorted(paths, key=lambda path: path.stat().st_mtime, reverse=True):
        if order_id.encode() in path.read_bytes() and (transcript := Transcript(path)).prompt == prompt:
            return transcript
    return None


def _blocks(entry: Json, kind: str) -> list[Json]:
    content = entry["message"]["content"]
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [block for block in blocks if block.get("type") == kind]


def _text(entry: Json) -> str:
    return "\n".join(block["text"] for block in _blocks(entry, "text"))
