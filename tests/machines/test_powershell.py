"""PowerShell 7 on this machine, as the shell of the skills, the dispatcher and the hooks."""

import json
import os
import random
import shutil
import subprocess
import sys
from base64 import b64decode
from importlib import import_module

import pytest

from support.commands import write_tree
from support.host_conversation import converses_to_a_pack
from support.machines import conda_forge
from support.paths import ROOT, SCRIPTS

PIECES = [
    *"a -='\"\\;$`*#(){}&|<>!é,:.~@’“",
    "'a b'",
    '"c"',
    " x",
    " 007",
    " 1kb",
    " 0x10",
    " --k",
    " ''",
    " 1e3",
]


@pytest.fixture(scope="module")
def pwsh():
    return conda_forge("powershell", "powershell") / "bin/pwsh"


@pytest.fixture
def run(pwsh, tmp_path):
    def script(text, **variables):
        path = write_tree(tmp_path, {"call.ps1": f"{text}\nexit $LASTEXITCODE\n"}) / "call.ps1"
        options = {"env": {**os.environ, **variables}, "cwd": tmp_path, "encoding": "utf-8", "input": ""}
        return subprocess.run([pwsh, "-NoProfile", path], capture_output=True, check=False, **options)

    return script


def test_claude_code_completes_deep_context(claude_host, pwsh):
    hooks = claude_host.install_bundle() / "hooks/hooks.json"
    # What Claude Code chooses by itself on Windows without Git.
    text = hooks.read_text(encoding="utf-8").replace('"type":', '"shell": "powershell", "type":')
    hooks.write_text(text, encoding="utf-8")
    (hooks.parent / "start").unlink()
    (hooks.parents[1] / "scripts/run.sh").unlink()
    claude_host.environment["PATH"] += f":{pwsh.parent}"
    claude_host.environment["CLAUDE_CODE_USE_POWERSHELL_TOOL"] = "1"
    converses_to_a_pack(claude_host)


def test_the_exit_status_and_a_here_string_get_through(run):
    done = run(f"@'\nZoë pays 5 €.\n'@ | & '{SCRIPTS}/run.ps1' values - --json")
    assert "5 €" in json.dumps(json.loads(done.stdout), ensure_ascii=False)
    assert run(f"& '{SCRIPTS}/run.ps1' wilson one two").returncode == 2


def test_an_accepted_command_arrives_as_the_words_that_the_hook_saw(run, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "hooks")
    shutil.copy(SCRIPTS / "run.ps1", tmp_path)
    echo = write_tree(tmp_path, {"_python.ps1": "'/bin/echo'"}) / "run.ps1"
    chance = random.Random(1)
    tries = {
        f"& '{echo}' first " + "".join(chance.choices(PIECES, k=chance.randint(1, 4))) for _ in range(9000)
    }
    accepted = {
        command: words for command in tries if (words := import_module("_powershell").plain_words(command))
    }
    assert len(accepted) > 200
    lines = run("\n".join(accepted)).stdout.splitlines()
    arrived = [b64decode(line.partition("--packed=")[2]).decode().split("\0")[:-1] for line in lines]
    assert arrived == [words[2:] for words in accepted.values()]


@pytest.mark.parametrize("name", ["python", "python3.12", "py", "uv", None])
def test_it_gets_past_the_store_s_stub(run, tmp_path, name):
    good = {
        "py": f'shift; exec "{sys.executable}" "$@"',
        "uv": f'echo "{sys.executable}"',
    }.get(name, f'exec "{sys.executable}" "$@"')
    programs = {"stub/python3": "echo 'not found' >&2; exit 49", f"later/{name}": good}
    write_tree(tmp_path, {path: f"#!/bin/sh\n{text}\n" for path, text in programs.items()})
    for path in programs:
        (tmp_path / path).chmod(0o755)
    done = run(f"$env:PATH = '{tmp_path}/stub:{tmp_path}/later'; & '{SCRIPTS}/run.ps1' wilson 18 20")
    if name:
        assert (done.stdout[:3], done.stderr) == ("90%", "")
    else:
        assert (done.returncode, done.stderr.count("needs Python 3.10")) == (2, 1)
