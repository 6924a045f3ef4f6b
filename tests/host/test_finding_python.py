"""The launchers and hooks on machines whose first `python3` is of no use."""

import json
import subprocess
import sys

import pytest

from support.claude_host import copy_bundle
from support.commands import write_tree
from support.paths import ROOT

GOOD = f'#!/bin/sh\nexec "{sys.executable}" "$@"\n'
STORE_STUB = "#!/bin/sh\necho 'Python was not found; run without arguments to install' >&2\nexit 49\n"
# It answers the probe as an old Python would.
OLD = f'#!/bin/sh\nexec "{sys.executable}" -c "import sys; sys.version_info = (3, 9, 6); $4"\n'
WORKER_START = {
    "hook_event_name": "PreToolUse",
    "cwd": "/",
    "tool_name": "Agent",
    "tool_input": {"subagent_type": "loccit:worker", "prompt": "no ticket"},
}


@pytest.fixture
def machine(tmp_path, private_home):
    def run(programs, *command, event=None, **variables):
        for path in write_tree(tmp_path, programs).glob("[ab] bin/*"):
            path.chmod(0o755)
        folders = f".:{tmp_path}/a bin:{tmp_path}/b bin"
        return subprocess.run(
            ["/bin/sh", *command],
            env={"PATH": folders, "HOME": str(private_home), **variables},
            cwd=tmp_path,
            input=json.dumps(event),
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    return run


@pytest.mark.parametrize(
    "programs",
    [
        {"a bin/python3": OLD, "b bin/python3": GOOD},
        {"a bin/python3": OLD, "b bin/python3.12": GOOD},
        {"a bin/python3": STORE_STUB, "a bin/python": STORE_STUB, "b bin/python": GOOD},
        {"a bin/python3": STORE_STUB, "b bin/py.exe": GOOD.replace("exec", "shift; exec")},
        {"a bin/python3": OLD, "b bin/uv": f"#!/bin/sh\necho '{sys.executable}'\n"},
    ],
)
def test_commands_and_hooks_get_past_a_useless_python(machine, programs):
    assert machine(programs, ROOT / "scripts/run.sh", "wilson", "18", "20").stdout.startswith("90%")
    assert '"deny"' in machine(programs, ROOT / "hooks/start", "carry", event=WORKER_START).stdout


def test_with_no_python_a_command_says_so_once_and_hooks_are_silent(machine, tmp_path):
    programs = {"a bin/python3": OLD, "b bin/python": STORE_STUB, "python3": GOOD}
    (write_tree(tmp_path, programs) / "python3").chmod(0o755)
    done = machine(programs, ROOT / "scripts/run.sh", "--version")
    [message] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert "needs Python 3.10 or later" in message
    for hook, event in [("carry", WORKER_START), ("approve", {"tool_input": {"command": "sh scripts/x"}})]:
        done = machine(programs, ROOT / "hooks/start", hook, event=event)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.parametrize("hook", ["approve", "carry"])
def test_other_projects_calls_start_no_python(machine, tmp_path, hook):
    machine({"a bin/python3": "#!/bin/sh\n: > ran\n"}, ROOT / "hooks/start", hook, event={"command": "ls"})
    assert not (tmp_path / "ran").exists()


def test_a_named_python_that_is_too_old_is_not_passed_over(machine, tmp_path):
    programs = {"a bin/python3": OLD, "b bin/python3": GOOD}
    done = machine(programs, ROOT / "scripts/run.sh", LOCCIT_PYTHON=str(tmp_path / "a bin/python3"))
    assert (done.returncode, done.stderr[:22]) == (2, "LOCCIT_PYTHON names no")


@pytest.mark.parametrize("hooks_have_a_python", [True, False])
def test_hooks_use_the_environment_that_only_the_shell_has_activated(machine, tmp_path, hooks_have_a_python):
    bundle = copy_bundle(tmp_path / "copy")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    programs = {"a bin/python3": GOOD.replace(sys.executable, str(tmp_path / "bare/bin/python"))}

    def hook_says():
        chosen = programs if hooks_have_a_python else {}
        return machine(chosen, bundle / "hooks/start", "carry", event=WORKER_START).stdout

    assert hook_says() == ""
    activated = {"PATH": str(tmp_path / "venv"), "CLAUDE_CODE_SESSION_ID": "1"}
    (write_tree(tmp_path, {"venv/python3": GOOD}) / "venv/python3").chmod(0o755)
    machine({}, bundle / "scripts/run.sh", "--version", **activated)
    assert '"deny"' in hook_says()
