"""Which paths a command may name without asking: the project, and what the user typed."""

from __future__ import annotations

import json
import os
import re
import time
from functools import cached_property
from pathlib import Path
from typing import Any

# `code scan` clones github.com/OWNER/NAME although it has no scheme.
_REMOTE = re.compile(r"\S+://|ext::|[\w.-]+@[\w.-]+:|//|\\\\|(?:www\.)?github\.com/", re.IGNORECASE)
_COMMAND_ARGUMENTS = re.compile(r"<command-args>(.*)</command-args>", re.DOTALL)
# Other hidden names hold settings, hooks and keys: `.git`, `.claude`, `.env`, `.ssh`.
_OUR_HIDDEN_NAMES = (".context", ".deep-code-read", ".ingest")
_SECONDS_FOR_TRANSCRIPT = 2


class Scope:
    def __init__(self, event: dict[str, Any]) -> None:
        self._cwd = _real(event["cwd"])
        self._project = _real(os.environ.get("CLAUDE_PROJECT_DIR") or self._cwd)
        self._transcript = Path(event.get("transcript_path") or os.devnull)
        self._prompt_id = str(event.get("prompt_id", "")).encode()

    def holds(self, argument: str) -> bool:
        """Whether the argument is harmless as a path or URL. Free text is a path inside the project."""
        # Commands trim some arguments, and read others as NAME=FILE or --option=FILE.
        readings = {argument, *(argument[sign.end() :] for sign in re.finditer("=", argument))}
        return all(map(self._holds_reading, readings | {reading.strip() for reading in readings}))

    def _holds_reading(self, argument: str) -> bool:
        if _REMOTE.match(argument):
            return self._was_typed(argument)
        # Commands may expand `~` themselves, or take the argument as it stands.
        return all(map(self._holds_path, {argument, os.path.expanduser(argument)}))  # noqa: PTH111

    def _holds_path(self, argument: str) -> bool:
        path = _real(self._cwd / argument)
        if not os.path.lexists(path) and "/" not in argument and re.search(r"\s", argument):
            return True
        for folder in (path, *path.parents):
            if folder == self._project:
                return True
            if _is_hidden(folder):
                break
        return self._was_named(path, Path(os.path.normpath(self._cwd / argument)))

    def _was_named(self, real: Path, written: Path) -> bool:
        # A stray "/" or "~" in a sentence must not open the whole disk.
        too_wide = {_real(Path.home()), *_real(Path.home()).parents, *self._project.parents}
        for folder in dict.fromkeys((written, *written.parents, real, *real.parents)):
            target = _real(folder)
            if target in too_wide or target not in (real, *real.parents):
                continue
            below = [part for part in (real, *real.parents) if target in part.parents]
            if not any(map(_is_hidden, below)) and any(map(self._was_typed, self._spellings(folder))):
                return True
        return False

    def _spellings(self, folder: Path) -> list[str]:
        relative = os.path.relpath(folder, self._cwd)
        return [str(folder), relative, f"./{relative}", f"~/{os.path.relpath(folder, Path.home())}"]

    def _was_typed(self, text: str) -> bool:
        whole = rf"""(?<![^\s"'`=(@]){re.escape(text.rstrip("/"))}/?(?=[.,;:!?)]*(?:[\s"'`]|$))"""
        return re.search(whole, self._typed) is not None

    @cached_property
    def _typed(self) -> str:
        """All that the user typed in this conversation."""
        deadline = time.monotonic() + _SECONDS_FOR_TRANSCRIPT
        # The transcript is written a moment after the prompt that it records.
        while self._prompt_id not in (data := _bytes_in(self._transcript)) and time.monotonic() < deadline:
            time.sleep(0.05)
        typed = [
            _typed_in(line) for line in data.split(b"\n") if b'"user"' in line and b"tool_use_id" not in line
        ]
        return "\n".join(typed).replace("\\ ", " ")


def _bytes_in(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


def _typed_in(line: bytes) -> str:
    try:
        entry = json.loads(line)
    except ValueError:
        return ""
    by_machine = any(entry.get(key) for key in ("isMeta", "isSidechain", "isCompactSummary"))
    if (
        entry.get("type") != "user"
        or by_machine
        or (entry.get("origin") or {}).get("kind", "human") != "human"
    ):
        return ""
    content = entry["message"]["content"]
    text = content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)
    if text.startswith("<command-"):
        return "\n".join(_COMMAND_ARGUMENTS.findall(text))
    # The host wraps the output of commands and agents in tags.
    return "" if text.lstrip().startswith("<") else text


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _is_hidden(path: Path) -> bool:
    is_run = path.name.startswith(".tmp-") and path.parent.name == ".context"
    return path.name.startswith(".") and not (path.name in _OUR_HIDDEN_NAMES or is_run)
