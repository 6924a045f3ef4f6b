"""Pass the events of Loccit's agents to the package, and leave at once on all others.

Hooks use only the standard library and run on Python 3.8, since `python3` may be older than Loccit's own.
"""

import json
import sys

_WORKER, _DISPATCHER = "loccit:worker", "loccit:dispatcher"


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
    import os
    import subprocess
    from pathlib import Path

    bridge = Path(__file__).resolve().with_name("_bridge.py")
    variables = {**os.environ, "PYTHONUTF8": "1"}  # Claude Code names paths in UTF-8 under any locale.
    done = subprocess.run(
        [sys.executable, str(bridge)], input=data, env=variables, capture_output=True, check=False
    )
    if done.returncode == 0:
        sys.stdout.buffer.write(done.stdout)
        return
    said = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2][:300]
    print(f"Loccit's hook failed: {said} (`loccit doctor` checks the installation)", file=sys.stderr)
    # Exit 2 keeps a worker from starting without its order. On a stop it would keep the worker going.
    sys.exit(2 if starts_agent else 1)


if __name__ == "__main__":
    main()
