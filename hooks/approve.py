"""Approve Loccit's own plain commands. Everything else is left to Claude Code's normal permission prompt.

A skill's `allowed-tools` cannot do this: it lapses while workers run, and its patterns cannot leave out
`--worker-command`.
"""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import Any

_SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"
DIRECT_SCRIPTS = {
    "run.py": [],
    "run.ps1": [],
    "run.sh": [],
    "audit_links.py": ["audit-links"],
    "check_quotes.py": ["check-quotes"],
    "hash_files.py": ["scan"],
    "validate.py": ["validate"],
    "wilson.py": ["wilson"],
}
_STARTERS = {".py": "python3", ".ps1": "&", ".sh": "sh"}
# A test fails until each new command is put in one of these two.
APPROVED = {
    *("ask", "audit-links", "build", "check", "check-quotes", "claims", "code", "corpus", "doctor"),
    *("kb", "link", "order", "plan", "quote", "read", "redact", "review", "scan", "search", "serve"),
    *("status", "table", "validate", "values", "verify", "watch", "wilson", "--help", "--version"),
}
# A correction or a sign-off is recorded as the user's own.
ALWAYS_ASKED = {"correct", "sign-off", "install"}
ASKED_OPTIONS = {
    # These run a program, or write to a place of the caller's choosing.
    *("--worker-command", "--open", "--output", "--out", "-o"),
    # These record the user's own review or consent, which a model must not give.
    *("--acknowledge", "--allow-transcript", "--human-revised", "--user-approved"),
    *("--correct", "--uncorrect"),
    # This sends documents to an address of the caller's choosing.
    "--base-url",
}
# Any other worker bills an API key, or sends the documents somewhere else.
APPROVED_WORKERS = {"host", "claude", "extractive"}


def approves(event: dict[str, Any]) -> bool:
    from _scope import Scope

    words = _words_of(event)
    if len(words) < 2 or event.get("permission_mode") == "plan":
        return False
    # Even looking up a network path would call its server.
    if Path(words[1]).drive.startswith("\\") and Path(words[1]).drive != _SCRIPTS.drive:
        return False
    script = Path(event["cwd"], words[1]).resolve()
    if script.parent != _SCRIPTS or script.name not in DIRECT_SCRIPTS or words[1].startswith("-"):
        return False
    if words[0] != _STARTERS[script.suffix]:
        return False
    arguments = DIRECT_SCRIPTS[script.name] + words[2:]
    if not arguments or arguments[0] not in APPROVED or event["tool_input"].get("dangerouslyDisableSandbox"):
        return False
    if not APPROVED_WORKERS.issuperset(_workers_in(arguments)):
        return False
    scope = Scope(event)
    return all(not _is_asked(word) and scope.holds(word) for word in arguments[1:])


def _words_of(event: dict[str, Any]) -> list[str]:
    import _powershell
    import _shell

    shell = _powershell if event.get("tool_name") == "PowerShell" else _shell
    return shell.plain_words(event["tool_input"]["command"]) or []


def _workers_in(arguments: list[str]) -> list[str]:
    joined = [word.partition("=")[2] for word in arguments if word.startswith("--worker=")]
    return joined + [word for index, word in enumerate(arguments[1:]) if arguments[index] == "--worker"]


def _is_asked(word: str) -> bool:
    if word.startswith("--"):
        return word.partition("=")[0] in ASKED_OPTIONS
    # A short option can carry its value, or other options, in the same word.
    return word in ASKED_OPTIONS or (word.startswith("-") and len(word) > 2 and word[1].isalpha())


def main() -> None:
    data = sys.stdin.buffer.read()
    if not any(name.encode() in data for name in DIRECT_SCRIPTS):
        return
    try:
        approved = approves(json.loads(data))
    except (OSError, ValueError, KeyError, RuntimeError):
        return
    if approved:
        decision = {"permissionDecision": "allow", "permissionDecisionReason": "A plain Loccit command."}
        print(json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **decision}}))


if __name__ == "__main__":
    main()
