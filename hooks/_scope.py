"""Which paths a command may name without asking: the project, and what the user typed."""

from __future__ import annotations

import json
import os
import re
import time
import unicodedata
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

# `code scan` clones github.com/OWNER/NAME although it has no scheme.
_REMOTE = re.compile(r"\S+://|ext::|[\w.-]+@[\w.-]+:|[/\\]{2}|(?:www\.)?github\.com/", re.IGNORECASE)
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
        if _REMOTE.match(argument) and not self._is_on_known_share(argument):
            return self._was_typed(argument)
        # Commands may expand `~` themselves, or take the argument as it stands.
        return all(map(self._holds_path, {argument, os.path.expanduser(argument)}))  # noqa: PTH111

    def _is_on_known_share(self, argument: str) -> bool:
        """On Windows, looking up a network path calls its server, so that must be one the user chose."""
        share = _comparable(Path(argument).drive)
        if not re.fullmatch(r"\\\\[\w-][^\\]*\\[^\\]+", share):
            return False
        return share == _comparable(self._project.drive) or f"{share}\\" in self._typed

    def _holds_path(self, argument: str) -> bool:
        path = _real(self._cwd / argument)
        is_one_name = Path(argument).name == argument
        if is_one_name and re.search(r"\s", path.name) and not os.path.lexists(path):
            return True
        for folder in (path, *path.parents):
            if folder == self._project:
                return True
            if _is_hidden(folder):
                break
        return self._was_named(path, Path(os.path.normpath(self._cwd / argument)))

    def _was_named(self, real: Path, written: Path) -> bool:
        # A stray "/", "~" or "D:" in a sentence must not open the whole disk.
        too_wide = {_real(Path.home()), *_real(Path.home()).parents, *self._project.parents}
        for folder in dict.fromkeys((written, *written.parents, real, *real.parents)):
            target = _real(folder)
            is_drive = target == target.parent and target.drive.endswith(":")
            if is_drive or target in too_wide or target not in (real, *real.parents):
                continue
            below = [part for part in (real, *real.parents) if target in part.parents]
            if not any(map(_is_hidden, below)) and any(map(self._was_typed, self._spellings(folder))):
                return True
        return False

    def _spellings(self, folder: Path) -> list[str]:
        spellings = [str(folder)]
        if folder.drive.endswith(":"):  # as Git Bash writes it
            spellings.append(f"/{folder.drive[0]}{str(folder)[2:]}")
        for prefix, start in (("", self._cwd), ("./", self._cwd), ("~/", Path.home())):
            with suppress(ValueError):  # No relative path leads to another drive.
                spellings.append(prefix + os.path.relpath(folder, start))
        return spellings

    def _was_typed(self, text: str) -> bool:
        name = re.escape(_comparable(text).rstrip(os.sep))
        whole = rf"""(?<![^\s"'`=(@]){name}{re.escape(os.sep)}?(?=[.,;:!?)]*(?:[\s"'`]|$))"""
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
        return _comparable("\n".join(typed).replace("\\ ", " "))


def _comparable(text: str) -> str:
    """Windows ignores case and takes either slash. macOS may store an accent apart from its letter."""
    return os.path.normcase(unicodedata.normalize("NFC", text))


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
