"""The real Claude Code CLI, run against a scripted model on loopback. It proves wiring, not judgement.

    def test_my_skill(claude_host):                  # the fixture skips when the CLI is not installed
        claude_host.install_bundle()                 # a drop-in copy, under a path with a space

        def coordinator(chat):                       # a generator: yield tool calls, receive their results
            output = yield bash(f"{chat.launcher} build '{folder}' --yes --no-anchors --worker host")
            return (yield from dispatch_loop(chat, output))  # the return value is the closing message

        session = claude_host.run("/deep-context ...", coordinator, worker=reply_to)
        assert session.denials == []
        assert "secret" not in session.coordinator_saw

`worker(order_text)` gives a dict, raw text, a `ToolCall` or an `ApiError`. It also answers `--worker claude`,
which `claude_host.loccit(...)` runs. `python3 tests/run.py --full` installs the CLI.
"""

import ctypes
import json
import os
import re
import select
import shutil
import socket
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from support.commands import Result
from support.paths import ROOT, SCRIPTS
from support.scripted_model import ApiError, ScriptedModel, ToolCall
from support.tools import claude_executable

__all__ = [
    "ApiError",
    "ClaudeHost",
    "ToolCall",
    "bash",
    "copy_bundle",
    "dispatch_loop",
    "subagent",
    "worker_loop",
]

# Found on import, before each test gets a home folder of its own.
CLAUDE = claude_executable()
_BUNDLE = (".claude-plugin", "agents", "hooks", "schemas", "scripts", "skills", "pyproject.toml")
_TICKET = re.compile(r"^[a-z][a-z0-9-]*-[0-9a-f]{10} .+$", re.M)
_THEN = re.compile("^Then: (.*)$", re.M)
DISPATCHER = "loccit:dispatcher"


def bash(command):
    """A call of the shell that the command is written for."""
    return ToolCall("PowerShell" if command.startswith("& ") else "Bash", {"command": command})


def subagent(prompt, *, kind="loccit:worker", background=False):
    call = {"subagent_type": kind, "description": "order", "prompt": prompt, "run_in_background": background}
    return ToolCall("Agent", call)


def _start_all(chat, calls):
    """Start subagents and wait for them, wherever Claude Code chose to run them."""
    finished = chat.notifications
    results = yield calls
    while chat.notifications < finished + sum("Async agent launched" in result for result in results):
        yield "waiting"
    return results


def worker_loop(chat, output, *, background=False):
    """Start a worker for each ticket, round after round, and return the output that lists none."""
    for _ in range(60):
        tickets = _TICKET.findall(output)
        if not tickets:
            return output
        yield from _start_all(chat, [subagent(ticket, background=background) for ticket in tickets])
        output = yield bash(f"{chat.launcher} {_THEN.search(output)[1]}")
    raise AssertionError(f"The run never ends:\n{output}")


def dispatch_loop(chat, output, *, background=False):
    """Do what the skills say to do with tickets, and return the output that lists none."""
    while _TICKET.search(output):
        then = _THEN.search(output)
        [said] = yield from _start_all(chat, [subagent(then[0], kind=DISPATCHER, background=background)])
        if "subagents yourself" in said:
            return (yield from worker_loop(chat, output, background=background))
        output = yield bash(f"{chat.launcher} {then[1]}")
    return output


def obedient_dispatcher(chat):
    """Follow agents/dispatcher.md. Like a model, it leaves its workers to run in the background."""
    command = re.search("^(?:sh|&) .*$", chat.text, re.M)
    while command and (tickets := _TICKET.findall((yield bash(command[0])))):
        results = yield from _start_all(chat, [subagent(ticket, background=True) for ticket in tickets])
        if any("Start no more" in result for result in results):
            break
    word = "done" if command else "no order"
    if "SubagentHandback" in chat.tools:
        yield ToolCall("SubagentHandback", {"message": word})
    return word


def copy_bundle(target):
    target.mkdir(parents=True)
    for name in _BUNDLE:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, target / name)
    return target


@dataclass
class Session:
    events: list
    coordinator_saw: str
    # The result of each of the coordinator's tool calls, in order.
    tool_results: list

    @property
    def init(self):
        return next(event for event in self.events if event.get("subtype") == "init")

    @property
    def result(self):
        return [event for event in self.events if event["type"] == "result"][-1]["result"]

    @property
    def denials(self):
        """The calls that would have shown a permission prompt, or that a hook refused."""
        return [denial for event in self.events for denial in event.get("permission_denials", [])]


class ClaudeHost:
    def __init__(self, folder):
        self.home, self.project, self._bin = folder / "my home", folder / "project", folder / "bin"
        self.config = self.home / ".claude"
        for path in (self.config, self.project, self._bin, folder / "tmp"):
            path.mkdir(parents=True)
        (self._bin / "claude").symlink_to(CLAUDE)
        # A network namespace belongs to a thread: this one opens the model's port and starts every process.
        self._network = ThreadPoolExecutor(1, initializer=_leave_the_network)
        self.model = self._network.submit(ScriptedModel).result()
        self.environment = {
            "PATH": os.pathsep.join(map(str, [self._bin, Path(sys.executable).parent, "/usr/bin", "/bin"])),
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "HOME": str(self.home),
            "CLAUDE_CONFIG_DIR": str(self.config),
            "TMPDIR": str(folder / "tmp"),
            "CLAUDE_CODE_TMPDIR": str(folder / "tmp"),
            "ANTHROPIC_API_KEY": "dummy",
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_ERROR_REPORTING": "1",
        }

    def close(self):
        self.model.close()
        self._network.shutdown()

    def install_bundle(self):
        return copy_bundle(self.config / "skills" / "loccit")

    def write_settings(self, **settings):
        (self.config / "settings.json").write_text(json.dumps(settings), encoding="utf-8")

    def execute(self, *command, timeout=600, **variables):
        """Run any program in the scrubbed environment, from the project folder."""
        options = {"cwd": self.project, "env": {**self.environment, **variables}, "timeout": timeout}
        options |= {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8"}
        done = self._network.submit(subprocess.run, list(map(str, command)), **options).result()
        self.model.raise_script_errors()
        return Result(done.returncode, done.stdout, done.stderr)

    def loccit(self, *arguments, worker=None):
        self.model.worker = worker
        return self.execute(sys.executable, SCRIPTS / "run.py", *arguments)

    def run(
        self, prompt, coordinator, *, worker=None, mode="manual", options=(), dispatcher=obedient_dispatcher
    ):
        """One conversation in print mode, where a call that needs approval is denied."""
        self.model.begin(coordinator, worker, dispatcher)
        output = ("--output-format", "stream-json", "--verbose")
        done = self.execute(CLAUDE, "-p", prompt, "--permission-mode", mode, *output, *options)
        assert done.code == 0, done.out[-2000:] + done.err
        events = [json.loads(line) for line in done.out.split("\n") if line]
        return Session(events, self.model.chat.text, self.model.chat.tool_results)

    def run_in_terminal(self, prompt, coordinator, *, worker=None, timeout=600):
        """One interactive conversation, and its closing message. A permission prompt makes it fail."""
        import pty

        state = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": ["dummy"]}}
        state["projects"] = {str(self.project): {"hasTrustDialogAccepted": True}}
        (self.config / ".claude.json").write_text(json.dumps(state), encoding="utf-8")
        self.model.begin(coordinator, worker, obedient_dispatcher)
        screen, terminal = pty.openpty()
        options = {"cwd": self.project, "env": {**self.environment, "TERM": "xterm"}}
        options |= dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        command = [CLAUDE, prompt, "--permission-mode", "manual"]
        process = self._network.submit(subprocess.Popen, command, **options).result()
        shown, deadline = b"", time.monotonic() + timeout
        try:
            while not self.model.coordinator.ended.is_set():
                self.model.raise_script_errors()
                if select.select([screen], [], [], 0.1)[0]:
                    shown = (shown + os.read(screen, 65536))[-4000:]
                is_running = time.monotonic() < deadline and process.poll() is None
                assert is_running and b"proceed?" not in shown, shown.decode(errors="replace")
        finally:
            process.kill()
            process.wait()
            os.close(screen)
            os.close(terminal)
        return self.model.coordinator.closing


def _leave_the_network():
    """Give this thread a network with nothing but loopback, where the system allows that."""
    new_network, set_flags, up = 0x40000000, 0x8914, 0x1
    if sys.platform == "linux" and ctypes.CDLL(None).unshare(new_network) == 0:
        import fcntl

        with socket.socket() as control:
            fcntl.ioctl(control, set_flags, struct.pack("16sH22x", b"lo", up))
