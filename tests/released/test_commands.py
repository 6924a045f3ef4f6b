"""Every command, flag, choice and direct script of a release is still there."""

import json
import re
import subprocess
import sys

import pytest

from support.commands import loccit
from support.paths import SCRIPTS

NO_SUCH_CHOICE = "no-such-choice"


@pytest.fixture
def listed(release, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return json.loads((release / "commands.json").read_bytes())


def lost_flags(command, entry):
    """With --help first, a command parses its flags and does nothing else."""
    # A command that takes free words accepts any flag, so only its help can show that one is there.
    takes_any = loccit(*command, "--help", "--no-such-flag", expect=None).code == 0
    named = re.findall(r"--[\w-]+", loccit(*command, "--help").out)
    for given in [*entry["switches"], *(f"{option}=1" for option in entry["options"])]:
        flag = given.partition("=")[0]
        if loccit(*command, "--help", given, expect=None).code or (takes_any and flag not in named):
            yield flag


def lost_choices(command, entry):
    """The refusal of a wrong choice lists the right ones."""
    places = [([option], choices) for option, choices in entry["options"].items()]
    places += [(["x"] * number, argument["choices"]) for number, argument in enumerate(entry["arguments"])]
    for before, choices in places:
        if choices:
            refusal = loccit(*command, *before, NO_SUCH_CHOICE, expect=2).err.casefold()
            yield from (choice for choice in choices if f"'{choice.casefold()}'" not in refusal)


def test_no_command_flag_or_choice_has_gone(listed):
    lost = []
    for name, entry in listed["commands"].items():
        command = name.split()
        if loccit(*command, "--help", expect=None).code:
            lost.append(name)
        else:
            lost += [
                f"{name}: {each}" for each in (*lost_flags(command, entry), *lost_choices(command, entry))
            ]
    assert lost == []


def usage_from(*arguments):
    command = [sys.executable, *arguments, "--help"]
    return subprocess.run(command, cwd=SCRIPTS, capture_output=True, encoding="utf-8", check=True).stdout


def test_each_direct_script_runs_its_command(listed):
    for script, command in listed["scripts"].items():
        assert usage_from(script).startswith(f"Usage: loccit {command}")


def test_the_package_can_be_run_and_called():
    assert usage_from("-m", "loccit").startswith("Usage: loccit ")
    assert usage_from("-c", "from loccit.cli import main; main(['wilson', '-h'])").startswith(
        "Usage: loccit wilson"
    )
