"""Windows' CPython under Wine, from the first run's set-up onwards."""

import json
import re
import shlex

import pytest

from support.commands import loccit, write_tree
from support.machines import Wine, clone_for_wine
from support.paths import ROOT

DRAFT = "The monthly rent is EUR 2,400.\n\nThe deposit is EUR 91,234.\n"


@pytest.fixture(scope="module")
def wine():
    return Wine()


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    return clone_for_wine(ROOT, tmp_path_factory.mktemp("wine") / "Zoë's clone")


@pytest.fixture
def windows(wine, clone):
    def run(*arguments, expect=0):
        done = wine.run("scripts/run.py", *arguments, cwd=clone)
        assert done.returncode == expect, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_readme_s_first_command_gives_the_claims_that_it_gives_here(windows, clone):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    arguments = shlex.split(re.search(r"^python3 scripts/run\.py (.*)", readme, re.M)[1])
    windows(*arguments)
    there = json.loads(windows("claims", "examples/dossier", "--json"))
    loccit(*arguments, "--rebuild", cwd=clone)
    assert there == loccit("claims", "examples/dossier", "--json", cwd=clone).json != []


def test_a_check_finds_what_it_finds_here(windows, clone):
    write_tree(clone, {"draft.md": DRAFT})
    arguments = ["check", "draft.md", "--against", "examples/dossier"]
    there = windows(*arguments, expect=1)
    assert "91,234" in there
    assert there.splitlines()[:3] == loccit(*arguments, cwd=clone, expect=1).out.splitlines()[:3]


def test_a_table_is_written_without_a_worker(windows, clone):
    windows("table", "examples/dossier", "--preset", "contracts", "--workbook")
    assert list(clone.glob("examples/dossier/.context/**/*.xlsx"))


def test_quoted_text_is_not_expanded(windows, clone):
    write_tree(clone, {"notes/a.txt": "Write to the tenant.", "notes/b.txt": "Windows_NT is the system."})
    assert json.loads(windows("search", "notes", "%OS%", "--in", "sources", "--json")) == []
    assert json.loads(windows("search", "notes", "Windows_NT", "--in", "sources", "--json")) != []


def test_install_runs_twice(windows):
    install = ["install", "--skills-dir", "my skills", "--json"]
    assert [json.loads(windows(*install))["action"] for _ in range(2)] == ["installed", "unchanged"]


def test_the_approval_tests_and_the_cases_that_only_windows_has(wine, clone):
    tests = ["tests/host/test_approval.py", "tests/machines/windows_cases.py"]
    program = (
        "import subprocess, sys; sys.path.insert(0, 'scripts'); import _environment; _environment.activate();"
        "subprocess.run([sys.executable, '-m', 'pip', 'install', '-q', 'pytest', 'hypothesis'], check=True);"
        "sys.exit(subprocess.call([sys.executable, '-m', 'pytest', '-q', *sys.argv[1:]]))"
    )
    done = wine.run("-c", program, *tests, cwd=clone)
    print(done.stdout)
    assert done.returncode == 0, done.stderr
