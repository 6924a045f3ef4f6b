"""Outside programs that some tests need. Standard library only, since `tests/run.py` installs one of them."""

import os
import subprocess
import sys
from pathlib import Path

CLAUDE_VERSION = "2.1.358"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
_CLAUDE_FOLDER = CACHE / "loccit" / f"claude-code-{CLAUDE_VERSION}"


def claude_executable():
    """The tests' own copy of Claude Code, or None. The user's own installation is never used."""
    if named := os.environ.get("TEST_CLAUDE_CLI"):
        return Path(named).absolute()
    return next(iter(sorted(_CLAUDE_FOLDER.glob("node_modules/@anthropic-ai/claude-code-*/claude"))), None)


def install_claude():
    if claude_executable():
        return
    print(f"Installing Claude Code {CLAUDE_VERSION} for the tests in {_CLAUDE_FOLDER}", file=sys.stderr)
    partial = _CLAUDE_FOLDER.with_name(f"{_CLAUDE_FOLDER.name}.partial")
    partial.mkdir(parents=True, exist_ok=True)
    package = f"@anthropic-ai/claude-code@{CLAUDE_VERSION}"
    subprocess.run(["npm", "install", "--ignore-scripts", "--prefix", str(partial), package], check=True)
    partial.replace(_CLAUDE_FOLDER)
