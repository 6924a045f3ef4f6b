"""scripts/run.py on a Python that lacks the dependencies. A stand-in for uv keeps these tests offline."""

import ast
import json
import re
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from loccit._extras import VERSIONS
from support.claude_host import copy_bundle
from support.commands import write_tree
from support.paths import ROOT, SCRIPTS

PIN_FILES = [*SCRIPTS.glob("requirements*.txt"), ROOT / "tests" / "requirements.txt"]
# Called as `uv pip install --quiet --python PYTHON …`, it lends the new environment this one's packages.
UV = f"""#!/bin/sh
echo call >> "$HOME/calls"
while [ -e "$HOME/hold" ]; do /bin/sleep 0.05; done
for site in "${{5%/bin/python}}"/lib/*/site-packages; do
    /bin/rmdir "$site" && /bin/ln -s '{sysconfig.get_path("purelib")}' "$site"
done
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    bundle = copy_bundle(tmp_path / "a copy")
    (write_tree(tmp_path / "bin", {"uv": UV}) / "uv").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("PYTHONPATH", raising=False)

    def process(script="scripts/wilson.py", arguments=("18", "20"), python=(sys.executable, "-S")):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            [*python, bundle / script, *arguments], cwd=tmp_path, encoding="utf-8", **pipes
        )

    return process


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_first_runs_at_once_build_one_environment_and_later_runs_are_silent(start, private_home):
    for out, _ in [process.communicate() for process in [start(), start(), start()]]:
        assert out.startswith("90%")
    assert (private_home / "calls").read_bytes() == b"call\n"
    assert start().communicate() == ("90% (95% CI: 70%–97%, n=20)\n", "")


@pytest.mark.parametrize("activation", ["activate()", "activate_extra('mcp')"])
def test_a_private_environment_s_pth_files_are_followed(start, tmp_path, activation):
    installer = '#!/bin/sh\ncd "${5%/bin/python}"/lib/*/site-packages && echo "$HOME" > home.pth\n'
    write_tree(tmp_path / "bin", {"uv": installer})
    program = (
        f"import os, sys; sys.path.insert(0, {str(tmp_path / 'a copy/scripts')!r})\n"
        f"import _environment; _environment.{activation}; print(os.environ['HOME'] in sys.path)"
    )
    out, err = start(python=[sys.executable, "-S", "-c", program]).communicate()
    assert out == "True\n", err


def test_a_killed_set_up_is_done_again(start, private_home):
    (private_home / "hold").touch()
    killed = start()
    wait_for(private_home / "calls")
    killed.kill()
    (private_home / "hold").unlink()
    assert "First run" in killed.communicate()[1]
    out, err = start().communicate()
    assert out.startswith("90%")
    assert str(private_home / ".cache/loccit") in err
    assert (private_home / "calls").read_bytes() == b"call\ncall\n"


def test_a_python_that_has_the_dependencies_builds_nothing(start, private_home):
    assert start(python=[sys.executable]).communicate()[1] == ""
    assert list(private_home.iterdir()) == []


def test_a_cache_that_cannot_be_written_is_named(start, private_home):
    (private_home / ".cache").touch()
    process = start()
    assert "LOCCIT_CACHE_DIR" in process.communicate()[1]
    assert process.returncode == 2


def test_hooks_never_build_the_environment(start, private_home):
    process = start("hooks/_bridge.py", [])
    assert "not installed yet" in process.communicate(json.dumps({}))[1]
    assert list(private_home.iterdir()) == []


def test_an_old_python_gets_a_message_and_can_hand_over(start, monkeypatch):
    pretend = (
        "import os, runpy, sys; sys.version_info = (3, 6, 15); del sys.argv[0]; sys.executable = 'old';"
        "sys.path.insert(0, os.path.dirname(sys.argv[0])); runpy.run_path(sys.argv[0], run_name='__main__')"
    )
    process = start(python=[sys.executable, "-c", pretend])
    assert "needs Python 3.10 or later, and old is 3.6" in process.communicate()[1]
    assert process.returncode == 2
    monkeypatch.setenv("LOCCIT_PYTHON", sys.executable)
    assert start(python=[sys.executable, "-c", pretend]).communicate()[0].startswith("90%")
    monkeypatch.delenv("LOCCIT_PYTHON")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    assert start(python=[sys.executable, "-c", pretend]).communicate()[0].startswith("90%")


@pytest.mark.parametrize("script", sorted(SCRIPTS.glob("[a-z]*.py")), ids=lambda path: path.name)
def test_entry_scripts_use_nothing_that_python_2_cannot_parse(script):
    tree = ast.parse(script.read_text(encoding="ascii"))
    modern = (ast.JoinedStr, ast.AnnAssign, ast.NamedExpr, ast.Starred)
    for node in ast.walk(tree):
        assert not isinstance(node, modern)
        assert not (getattr(node, "annotation", None) or getattr(node, "returns", None))


@pytest.mark.parametrize(
    ("script", "command"),
    [
        ("hash_files", "scan"),
        ("audit_links", "audit-links"),
        ("validate", "validate"),
        ("check_quotes", "check-quotes"),
        ("wilson", "wilson"),
    ],
)
def test_a_direct_script_is_its_command(script, command):
    done = subprocess.run(
        [sys.executable, SCRIPTS / f"{script}.py", "--help"], capture_output=True, check=True
    )
    assert done.stdout.startswith(f"Usage: loccit {command} ".encode())


@pytest.mark.parametrize("python", ["3.10", "3.11", "3.12", "3.13"])
def test_every_dependency_has_one_pin_that_satisfies_it(python):
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    lists = re.findall(
        r"^(?:dependencies|anthropic|grammars|mcp|openai|test|lint) = (\[.*?\])$", project, re.M | re.S
    )
    files = [path.read_text(encoding="utf-8") for path in PIN_FILES]
    pins = [Requirement(line) for text in files for line in text.splitlines()]
    pins = [
        pin for pin in pins if not pin.marker or pin.marker.evaluate({"python_full_version": f"{python}.0"})
    ]
    assert len(lists) == 7
    for needed in (Requirement(line) for listed in lists for line in ast.literal_eval(listed)):
        if needed.marker and not needed.marker.evaluate():
            continue
        pinned = list({next(iter(pin.specifier)).version for pin in pins if pin.name == needed.name.lower()})
        assert len(pinned) == 1, f"{needed}: refresh the pins, as docs/install.md says"
        assert needed.specifier.contains(pinned[0]), needed


@pytest.mark.parametrize("extra", VERSIONS)
def test_an_extra_is_pinned_apart_and_its_versions_are_those_of_the_project(extra):
    (major, minor), below = VERSIONS[extra]
    assert f'"{extra}>={major}.{minor},<{below}"' in (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    assert f"\n{extra}==" in (SCRIPTS / f"requirements-{extra}.txt").read_text(encoding="utf-8")
    assert f"\n{extra}==" not in (SCRIPTS / "requirements.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("launched", [True, False])
def test_only_the_launcher_installs_a_missing_extra_and_only_once(start, private_home, tmp_path, launched):
    program = (
        f"import sys; sys.path.insert(0, {str(tmp_path / 'a copy/scripts')!r})\n"
        + ("import _environment\n" if launched else "")
        + "from loccit._extras import require_extra; print(require_extra('mcp', 'This')); import mcp_types"
    )
    first, second = (start(python=[sys.executable, "-S", "-c", program]).communicate() for _ in range(2))
    if launched:
        assert "installing the `mcp` library" in first[1]
        assert second == (first[0], "")
        assert first[0].startswith(str(private_home / ".cache/loccit/mcp-"))
    else:
        assert 'pip install ".[mcp]"' in first[1]
        assert list(private_home.iterdir()) == []
