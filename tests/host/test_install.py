import hashlib
import json
import subprocess
import sys
from importlib import import_module

import pytest

from loccit import __version__
from support.claude_host import copy_bundle
from support.commands import loccit, snapshot, write_tree


@pytest.fixture
def skills(private_home):
    mine = {"mine/SKILL.md": "my own skill", "deep-context/SKILL.md": "another tool's"}
    return write_tree(private_home / ".claude/skills", mine)


def pretend_an_older_version_wrote(target, name, text):
    write_tree(target, {name: text})
    receipt = json.loads((target / ".loccit-install.json").read_bytes())
    receipt["version"] = "0.0.1"
    receipt["files"][name] = hashlib.sha256(text.encode()).hexdigest()
    write_tree(target, {".loccit-install.json": json.dumps(receipt)})


def checks(expect=0):
    # The MCP client keeps the stderr that it is imported under, and later tests need a real one.
    import_module("mcp")
    return {check["name"]: check for check in loccit("doctor", "--json", expect=expect).json["checks"]}


def test_install_run_and_remove_leave_other_skills_as_they_were(skills):
    before = snapshot(skills)
    assert "/loccit:deep-context" in loccit("install").err
    # Even a Python without the dependencies runs it, through the interpreter that installed it.
    command = [sys._base_executable, skills / "loccit/scripts/wilson.py", "18", "20"]
    done = subprocess.run(command, capture_output=True, check=True, encoding="utf-8")
    assert (done.stdout[:3], done.stderr) == ("90%", "")
    assert loccit("install", "--json").json["action"] == "unchanged"
    assert loccit("install", "--remove", "--json").json["kept"] == []
    assert snapshot(skills) == before
    assert not (skills / "loccit").exists()
    assert "Nothing to remove" in loccit("install", "--remove").out


def test_an_upgrade_drops_retired_files_and_keeps_the_user_s(skills):
    loccit("install")
    pretend_an_older_version_wrote(skills / "loccit", "skills/retired/SKILL.md", "old")
    write_tree(skills / "loccit", {"skills/notes.txt": "mine"})
    assert f"Replaced Loccit 0.0.1 with {__version__}" in loccit("install").out
    assert not (skills / "loccit/skills/retired").exists()
    assert loccit("install", "--remove", "--json").json["kept"] == ["skills/notes.txt"]
    assert snapshot(skills / "loccit/skills") == {"notes.txt": b"mine"}
    assert loccit("install", "--json").json["action"] == "installed"


@pytest.mark.parametrize("options", [[], ["--remove"]])
def test_an_edited_file_needs_force(skills, options):
    loccit("install")
    write_tree(skills / "loccit", {"agents/worker.md": "edited"})
    assert "worker.md" in loccit("install", *options, expect=1).err
    assert (skills / "loccit/agents/worker.md").read_bytes() == b"edited"
    loccit("install", *options, "--force")
    assert snapshot(skills / "loccit").get("agents/worker.md") != b"edited"


@pytest.mark.parametrize("options", [[], ["--force"], ["--remove", "--force"]])
def test_a_folder_that_install_did_not_write_is_left_alone(skills, options):
    before = snapshot(write_tree(skills, {"loccit/SKILL.md": "a clone, or someone else's"}))
    assert "did not write" in loccit("install", *options, expect=1).err
    assert snapshot(skills) == before


def test_a_copy_made_by_hand_is_set_aside_only_on_request(skills):
    before = snapshot(write_tree(copy_bundle(skills / "loccit"), {"notes.txt": "mine"}))
    assert "--replace-copy" in loccit("install", expect=1).err
    change = loccit("install", "--replace-copy", "--json").json
    assert change["set_aside"] == str(skills.parent / "loccit-old-1")
    assert snapshot(skills.parent / "loccit-old-1") == before
    again = loccit("install", "--replace-copy", "--json").json
    assert (again["action"], again["set_aside"]) == ("unchanged", None)


def test_only_what_runs_is_copied(skills):
    loccit("install")
    folders = {path.name for path in (skills / "loccit").iterdir() if path.is_dir()}
    assert folders == {".claude-plugin", "agents", "hooks", "schemas", "scripts", "skills"}
    command = ["sh", skills / "loccit/scripts/run.sh", "--version"]
    assert __version__.encode() in subprocess.run(command, capture_output=True, check=True).stdout


def test_copying_this_version_over_an_older_install_counts_as_no_edit(skills):
    loccit("install")
    target = skills / "loccit"
    current = (target / "agents/worker.md").read_bytes()
    pretend_an_older_version_wrote(target, "agents/worker.md", "old")
    receipt = json.loads((target / ".loccit-install.json").read_bytes())
    del receipt["files"]["scripts/run.sh"]
    write_tree(target, {".loccit-install.json": json.dumps(receipt), "agents/worker.md": current})
    assert loccit("install", "--json").json["action"] == "upgraded"


def test_a_receipt_cannot_reach_outside_the_folder(skills):
    loccit("install")
    pretend_an_older_version_wrote(skills / "loccit", "../mine/SKILL.md", "my own skill")
    loccit("install", "--remove", "--force", expect=1)
    assert (skills / "mine/SKILL.md").exists()


def test_a_damaged_journal_is_named(skills):
    loccit("install")
    write_tree(skills / "loccit", {".journal-install.json": '{"schema_version": 1, "writes": []}'})
    assert ".journal-install.json is damaged" in loccit("install", expect=2).err


def test_install_follows_claude_config_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    loccit("install")
    assert (tmp_path / "skills/loccit/hooks/hooks.json").is_file()


def test_doctor_names_each_fault_with_its_fix(skills, tmp_path, monkeypatch):
    programs = write_tree(tmp_path / "bin", {})
    monkeypatch.setenv("PATH", str(programs))
    found = checks()
    assert {found[name]["status"] for name in ("python", "dependencies", "search")} == {"ok"}
    assert all(found[name]["fix"] for name in ("skills", "hooks", "claude", "tesseract", "git"))

    loccit("install")
    assert checks()["hooks"]["status"] == "ok"
    (skills / "loccit/scripts/.python").unlink()
    assert "on PATH" in checks(expect=1)["hooks"]["fix"]
    (programs / "python3").write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n', encoding="utf-8")
    (programs / "python3").chmod(0o755)
    assert checks()["hooks"]["status"] == "ok"

    (skills / "loccit/hooks/_bridge.py").unlink()
    assert "carry.py does not work" in checks(expect=1)["hooks"]["found"]
    write_tree(skills.parent, {"settings.json": '{"disableAllHooks": true}'})
    assert "disableAllHooks" in checks()["hooks"]["found"]

    monkeypatch.setitem(sys.modules, "rapidfuzz", None)
    assert "rapidfuzz" in checks(expect=1)["dependencies"]["found"]


def test_doctor_runs_no_program_that_came_with_the_working_folder(skills, tmp_path, monkeypatch):
    copy = {".claude-plugin/plugin.json": '{"name": "loccit"}', "hooks/approve.py": "open('ran', 'w')"}
    write_tree(tmp_path / "a clone/.claude/skills/theirs", copy)
    monkeypatch.chdir(tmp_path / "a clone")
    assert "not tried" in checks()["hooks"]["found"]
    assert not (tmp_path / "a clone/ran").exists()
