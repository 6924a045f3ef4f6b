"""Pass the events of Loccit's agents to the package, and leave at once on all others.

Hooks use only the standard library, since the dependencies may not be installed yet.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from pathlib import Path

_WORKER, _DISPATCHER = "loccit:worker", "loccit:dispatcher"


def _ask_package(data: bytes) -> subprocess.CompletedProcess[bytes]:
    """With the Python of the conversation's commands, whose virtual environment a hook does not inherit."""
    bridge = Path(__file__).resolve().with_name("_bridge.py")
    sys.path.insert(0, str(bridge.parents[1] / "scripts"))
    from _environment import UNUSABLE, remembered_python

    def ask(**chosen: str) -> subprocess.CompletedProcess[bytes]:
        # Claude Code names paths in UTF-8 under any locale.
        variables = {**os.environ, "PYTHONUTF8": "1", **chosen}
        command = [sys.executable, str(bridge)]
        return subprocess.run(command, input=data, env=variables, capture_output=True, check=False)

    python = remembered_python()
    if python and (done := ask(LOCCIT_PYTHON=python)).returncode != UNUSABLE:
        return done
    return ask()


def main() -> None:
    data = sys.stdin.buffer.read()
    if _WORKER.encode() not in data and _DISPATCHER.encode() not in data:
        return
    event = json.loads(data)
    starts_agent = event.get("tool_name") in ("Agent", "Task")
    caller = event.get("agent_type")
    if starts_agent:
        is_ours = caller == _DISPATCHER or event["tool_input"].get("subagent_type") in (_WORKER, _DISPATCHER)
    else:
        is_ours = caller == _WORKER
    if not is_ours:
        return
    done = _ask_package(data)
    if done.returncode == 0:
        sys.stdout.buffer.write(done.stdout)
        return
    said = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2][:300]
    print(f"Loccit's hook failed: {said} (`loccit doctor` checks the installation)", file=sys.stderr)
    # Exit 2 keeps a worker from starting without its order. On a stop it would keep the worker going.
    sys.exit(2 if starts_agent else 1)


if __name__ == "__main__":
    main()
