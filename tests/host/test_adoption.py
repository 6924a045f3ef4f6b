"""Each way to install runs the main job, far from the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig

import pytest

from support.claude_host import copy_bundle
from support.commands import write_tree
from support.host_conversation import SOURCES, converses_to_a_pack
from support.pack_worker import reply_to
from support.paths import ROOT

# The home folder that holds pip's settings, before each test gets its own.
USER = {name: os.environ[name] for name in ("HOME", "XDG_CONFIG_HOME") if name in os.environ}
needs_index = pytest.mark.skipif(
    not os.environ.get("TEST_FULL"), reason="downloads packages; `python3 tests/run.py --full` runs it"
)


def run(*command, cwd, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(
        command, cwd=cwd, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def builds_a_pack(folder, *launcher, **variables):
    write_tree(folder, SOURCES)
    built = run(*launcher, "build", ".", "--yes", "--no-anchors", cwd=folder, **variables)
    run(*launcher, "verify", ".", cwd=folder, **variables)
    assert "4,000 EUR" in (folder / ".context/files/lease.txt.md").read_text(encoding="utf-8")
    return built


@pytest.fixture
def project(tmp_path):
    """What a clone holds of the product."""
    folder = copy_bundle(tmp_path / "a clone")
    for name in ("README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


def new_environment(folder):
    run(sys.executable, "-m", "venv", "--without-pip", folder, cwd=folder.parent)
    return folder / "bin/python"


@pytest.mark.parametrize("background", [False, True])
def test_a_drop_in_copy_runs_deep_context(claude_host, background):
    claude_host.install_bundle()
    converses_to_a_pack(claude_host, background=background)


def test_the_documented_copy_loads_loccit_s_skills_and_none_from_its_examples(claude_host):
    def skills():
        return set(claude_host.run("Hello", lambda chat: (step for step in ["Hello."])).init["skills"])

    built_in = skills()
    clone = claude_host.home / "a clone"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".git", ".*_cache", ".venv", "__pycache__"))
    assert list(clone.glob("examples/**/SKILL.md"))
    command = re.search(r"^\| Copy \| `(.*?)`", (ROOT / "docs/install.md").read_text(encoding="utf-8"), re.M)
    assert claude_host.execute("bash", "-c", f"cd {shlex.quote(str(clone))} && {command[1]}").code == 0
    assert skills() - built_in == {f"loccit:{path.parent.name}" for path in ROOT.glob("skills/*/SKILL.md")}
    converses_to_a_pack(claude_host)


def test_a_local_marketplace_runs_deep_context(claude_host, project):
    for command in (["marketplace", "add", project], ["install", "loccit@loccit"]):
        result = claude_host.execute("claude", "plugin", *command)
        assert result.code == 0, result.out + result.err
    converses_to_a_pack(claude_host)
    report = claude_host.loccit("doctor").out
    assert all(f"ok       {name}:" in report for name in ("skills", "hooks", "claude")), report


def test_an_installed_copy_runs_deep_context(claude_host):
    assert claude_host.loccit("install").code == 0
    # As after pipx: the `python3` on PATH has none of the dependencies.
    bare = new_environment(claude_host.home / "bare").parent
    claude_host.environment["PATH"] = f"{bare}{os.pathsep}{claude_host.environment['PATH']}"
    converses_to_a_pack(claude_host)


def test_the_claude_worker_builds_a_pack_and_a_document_attaches_nothing(claude_host):
    private = write_tree(claude_host.project, {"private.txt": "never-attached"}) / "private.txt"
    folder = write_tree(
        claude_host.project / "files", {**SOURCES, "memo.txt": f"Please see @{private} today.\n"}
    )
    options = ("--yes", "--no-anchors", "--worker", "claude")
    result = claude_host.loccit("build", folder, *options, worker=reply_to)
    assert "Coverage: 100%" in result.out, result.out + result.err
    assert f"@{private}" in str(claude_host.model.requests)
    assert "never-attached" not in str(claude_host.model.requests)


def test_a_copy_under_a_path_with_a_space_builds_a_pack(project, tmp_path):
    builds_a_pack(tmp_path / "files", sys.executable, project / "scripts/run.py")


def test_a_built_wheel_builds_a_pack_and_installs_the_same_skills(project, tmp_path, private_home):
    # From the source distribution, as a release is built.
    run(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path / "dist", cwd=project)
    shutil.unpack_archive(next(tmp_path.glob("dist/*.tar.gz")), tmp_path / "sdist")
    [unpacked] = (tmp_path / "sdist").iterdir()
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path / "dist", cwd=unpacked)
    python = new_environment(tmp_path / "env")
    [site] = tmp_path.glob("env/lib/*/site-packages")
    shutil.unpack_archive(next(tmp_path.glob("dist/*.whl")), site, "zip")
    write_tree(site, {"dependencies.pth": sysconfig.get_path("purelib")})

    builds_a_pack(tmp_path / "files", python, "-m", "loccit")
    run(python, "-m", "loccit", "install", cwd=tmp_path)
    installed = private_home / ".claude/skills/loccit"
    missing = [
        path for path in project.glob("*/**/*") if not (installed / path.relative_to(project)).exists()
    ]
    assert [path.name for path in missing] == ["marketplace.json"]
    builds_a_pack(tmp_path / "more files", sys.executable, installed / "scripts/run.py")


@needs_index
def test_pip_installs_from_a_git_url(project, tmp_path):
    for command in (["init"], ["add", "."], ["commit", "-m", "Release"]):
        run("git", *command, cwd=project)
    repository = project.rename(tmp_path / "loccit")
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    run(
        tmp_path / "env/bin/pip",
        "install",
        "--no-compile",
        f"git+{repository.as_uri()}",
        cwd=tmp_path,
        **USER,
    )
    shutil.rmtree(repository)
    builds_a_pack(tmp_path / "files", tmp_path / "env/bin/loccit")
    assert "ok       dependencies" in run(tmp_path / "env/bin/loccit", "doctor", cwd=tmp_path).stdout


@needs_index
def test_a_python_with_nothing_installed_sets_itself_up_with_pip(project, tmp_path):
    launcher = (new_environment(tmp_path / "bare"), project / "scripts/run.py")
    variables = {**USER, "LOCCIT_CACHE_DIR": str(tmp_path / "a cache"), "PATH": str(launcher[0].parent)}
    assert "First run" in builds_a_pack(tmp_path / "files", *launcher, **variables).stderr
    assert run(*launcher, "wilson", "1", "2", cwd=tmp_path, **variables).stderr == ""
