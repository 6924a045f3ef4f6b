"""A real Python 3.9 first on PATH, as on macOS, and a first run on a recent Python."""

import os
import subprocess

import pytest

from support.commands import write_tree
from support.host_conversation import SOURCES, converses_to_a_pack
from support.machines import USER_ENVIRONMENT, conda_forge
from support.paths import SCRIPTS


@pytest.fixture(scope="module")
def old():
    return conda_forge("python-3.9", "python=3.9") / "bin"


def test_claude_code_completes_deep_context(claude_host, old):
    claude_host.install_bundle()
    claude_host.environment["PATH"] = f"{old}:{claude_host.environment['PATH']}"
    assert claude_host.execute("python3", "--version").out.startswith("Python 3.9")
    converses_to_a_pack(claude_host)


@pytest.mark.parametrize("script", [["run.py", "wilson"], ["wilson.py"]])
def test_a_script_hands_over_to_the_newer_python(old, script):
    command = [old / "python3", SCRIPTS / script[0], *script[1:], "18", "20"]
    variables = {**os.environ, "PATH": f"{old}:{os.environ['PATH']}"}
    assert subprocess.run(command, env=variables, capture_output=True, check=True).stdout.startswith(b"90%")


def test_alone_it_gives_one_message(old):
    command = [old / "python3", SCRIPTS / "run.py", "--version"]
    done = subprocess.run(command, env={**os.environ, "PATH": str(old)}, capture_output=True, check=False)
    assert (done.returncode, done.stderr.count(b"needs Python 3.10")) == (2, 1)


def test_the_pins_are_complete_on_a_recent_python(tmp_path):
    variables = {**USER_ENVIRONMENT, "LOCCIT_CACHE_DIR": str(tmp_path / "cache"), "PYTHONPATH": ""}
    start = [conda_forge("python-3.13", "python=3.13") / "bin/python", SCRIPTS / "run.py"]
    folder = write_tree(tmp_path / "files", SOURCES)
    subprocess.run([*start, "build", folder, "--yes", "--no-anchors"], env=variables, check=True)
    # Not the user's own Claude Code, which `doctor` would try.
    variables |= {"HOME": str(tmp_path), "CLAUDE_CONFIG_DIR": str(tmp_path), "PATH": str(tmp_path)}
    assert b"libraries load" in subprocess.check_output([*start, "doctor"], env=variables)
