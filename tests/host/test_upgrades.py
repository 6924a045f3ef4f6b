"""Upgrading from the layout in which `loccit/cli/` was a package: it would hide today's `loccit/cli.py`."""

import compileall
import hashlib
import json
import shutil
import subprocess
import sys

import pytest

from loccit import __version__
from loccit._bundle import BUNDLE_ROOT
from support.commands import loccit, write_tree

OLD_LAYOUT = {
    "scripts/loccit/cli/__init__.py": "def main():\n    print('the old code')\n",
    "scripts/loccit/pack/__init__.py": "",
    "scripts/loccit/pack/_gate/_rows.py": "",
}
OLD_FOLDERS = ["cli", "pack"]


def add_old_layout(bundle):
    """The old modules, with the bytecode that running them leaves."""
    write_tree(bundle, OLD_LAYOUT)
    for name in OLD_FOLDERS:
        assert compileall.compile_dir(bundle / "scripts/loccit" / name, quiet=1)


def old_folders(bundle):
    return [name for name in OLD_FOLDERS if (bundle / "scripts/loccit" / name).exists()]


def python(bundle, *arguments):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=bundle / "scripts", capture_output=True, check=True, encoding="utf-8")
    return done.stdout


@pytest.fixture
def copied_over(tmp_path):
    """Today's bundle, copied on top of an older one."""
    add_old_layout(tmp_path / "copy")
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(BUNDLE_ROOT / "scripts", tmp_path / "copy/scripts", ignore=skipped, dirs_exist_ok=True)
    shutil.copytree(BUNDLE_ROOT / "schemas", tmp_path / "copy/schemas")
    shutil.copy(BUNDLE_ROOT / "pyproject.toml", tmp_path / "copy")
    return tmp_path / "copy"


def test_install_over_the_old_layout_leaves_none_of_it(tmp_path):
    loccit("install", "--skills-dir", tmp_path)
    bundle = tmp_path / "loccit"
    add_old_layout(bundle)
    receipt = json.loads((bundle / ".loccit-install.json").read_bytes())
    receipt["files"] |= {name: hashlib.sha256(text.encode()).hexdigest() for name, text in OLD_LAYOUT.items()}
    write_tree(bundle, {".loccit-install.json": json.dumps(receipt)})
    loccit("install", "--skills-dir", tmp_path)
    assert old_folders(bundle) == []
    assert loccit("install", "--skills-dir", tmp_path, "--remove", "--json").json["kept"] == []


def test_building_over_an_app_of_the_old_layout_leaves_none_of_it(tmp_path):
    workspace = shutil.copytree(BUNDLE_ROOT / "examples/corpus", tmp_path / "workspace")
    loccit("corpus", "build", "grower", cwd=workspace)
    app = workspace / "corpus.commons/orchard/apps/grower"
    add_old_layout(app / ".claude")
    receipt = json.loads((app / ".loccit-app.json").read_bytes())
    receipt["files"] += [f".claude/{name}" for name in OLD_LAYOUT]
    write_tree(app, {".loccit-app.json": json.dumps(receipt)})
    loccit("corpus", "build", "grower", cwd=workspace)
    assert old_folders(app / ".claude") == []


@pytest.mark.parametrize("start", [["run.py"], ["-m", "loccit"]])
def test_a_copy_on_top_of_the_old_layout_runs_the_new_code(copied_over, start):
    assert __version__ in python(copied_over, *start, "--version")


def test_a_copy_on_top_of_the_old_layout_does_not_pass_it_on(copied_over, tmp_path):
    python(copied_over, "run.py", "install", "--skills-dir", tmp_path / "skills")
    assert (tmp_path / "skills/loccit/scripts/loccit/cli.py").is_file()
    assert old_folders(tmp_path / "skills/loccit") == []


def test_the_bytecode_that_git_pull_leaves_hides_nothing(copied_over):
    for name in OLD_LAYOUT:
        (copied_over / name).unlink()
    assert __version__ in python(copied_over, "-c", "from loccit.cli import main; main()", "--version")
