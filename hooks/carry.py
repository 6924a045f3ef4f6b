"""Pass the events of Loccit's worker to the package, and leave at once on all others.

Hooks use only the standard library and run on Python 3.8, since `python3` may be older than Loccit's own.
"""

import json
import sys


def main() -> None:
    data = sys.stdin.buffer.read()
    if b"loccit:worker" not in data:
        return
    event = json.loads(data)
    starts_agent = event.get("tool_name") in ("Agent", "Task")
    agent = event["tool_input"].get("subagent_type") if starts_agent else event.get("agent_type")
    if agent != "loccit:worker":
        return
    import subprocess
    from pathlib import Path

    bridge = Path(__file__).resolve().with_name("_bridge.py")
    done = subprocess.run([sys.executable, str(bridge)], input=data, capture_output=True, check=False)
    if done.returncode == 0:
        sys.stdout.buffer.write(done.stdout)
        return
    said = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2][:300]
    print(f"Loccit's hook failed: {said} (`loccit doctor` checks the installation)", file=sys.stderr)
    # Exit 2 keeps a worker from starting without its order. On a stop it would keep the worker going.
    sys.exit(2 if starts_agent else 1)


if __name__ == "__main__":
    main()
