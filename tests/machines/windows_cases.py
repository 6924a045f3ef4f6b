"""Tests that need Windows. test_wine.py runs them; on Windows itself, name this file to pytest."""

import json
import sys
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

import pytest

from support.commands import loccit, write_tree
from support.paths import ROOT, SCRIPTS

SHARE_READING, SHARE_WRITING = 1, 2


@pytest.fixture
def approves(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "hooks")
    project = write_tree(tmp_path / "project", {".env": "", "docs/a.txt": ""})

    def verdict(argument, typed):
        transcript = tmp_path / "transcript.jsonl"
        transcript.write_text(json.dumps({"type": "user", "message": {"content": typed}}), encoding="utf-8")
        place = {"cwd": str(project), "transcript_path": str(transcript)}
        starts = {"Bash": f'sh "{SCRIPTS}\\run.sh"', "PowerShell": f'& "{SCRIPTS}/run.ps1"'}
        calls = [
            {**place, "tool_name": tool, "tool_input": {"command": f"{start} scan '{argument}'"}}
            for tool, start in starts.items()
        ]
        [same_in_both] = {import_module("approve").approves(call) for call in calls}
        return same_in_both

    return verdict


@pytest.mark.parametrize(
    ("argument", "typed"),
    [
        (r"docs\a.txt", ""),
        ("Note: .NET and/or C#", ""),
        (r"C:\t\my deals\new", r'read "C:\t\my deals"'),
        (r"C:\t\deals\.context\.tmp-1", "read C:/t/deals/."),
        ("C:/t/deals", "read c:\\T\\Deals\\"),
        (r"C:\t\deals", "read /c/t/deals"),
        (r"E:\deals\a.txt", r"read E:\deals"),
        ("~/deals", "read ~/deals"),
        (r"~\deals\a.txt", r"read ~\deals"),
    ],
)
def test_the_project_and_typed_paths_are_approved(approves, argument, typed):
    assert approves(argument, typed)


@pytest.mark.parametrize(
    "argument",
    [
        *(r"C:\t\not typed\new", r"..\not typed", r"\not typed", "E:not typed", r"E:\other", r"C:\t\deals2"),
        *(
            r"C:\t\deals\..\other",
            r"C:\t\deals\.git\config",
            r".git\new file",
            ".env ",
            ".claude ",
            r"~\other",
        ),
    ],
)
def test_other_paths_are_left_to_the_user(approves, argument):
    assert not approves(argument, "read C:\\t\\deals on E:\\ or E: or ~ please")


@contextmanager
def held_open(path, sharing):
    """As a viewer holds a file: nobody may delete it or rename over it."""
    assert sys.platform == "win32"
    import _winapi

    handle = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, sharing, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        _winapi.CloseHandle(handle)


def build(folder, fee, expect=0):
    write_tree(folder, {"a.txt": f"The fee is {fee} EUR a month.\n", "b.txt": "The term is 3 years.\n"})
    return loccit("build", folder, "--yes", "--no-anchors", expect=expect)


def note(folder):
    return Path(folder, ".context/files/a.txt.md")


def test_a_build_goes_on_under_a_viewer_that_allows_writing(tmp_path):
    build(tmp_path, 500)
    with held_open(note(tmp_path), SHARE_READING | SHARE_WRITING):
        build(tmp_path, 700)
    assert b"700 EUR" in note(tmp_path).read_bytes()


def test_a_viewer_that_locks_a_file_is_named_and_nothing_is_lost(tmp_path):
    build(tmp_path, 500)
    with held_open(note(tmp_path), SHARE_READING):
        assert "a.txt.md is open in another program" in build(tmp_path, 700, expect=1).err
    build(tmp_path, 700)
    assert b"700 EUR" in note(tmp_path).read_bytes()


def test_a_locked_file_that_stays_the_same_stops_nothing(tmp_path):
    build(tmp_path, 500)
    with held_open(tmp_path / ".context/files/b.txt.md", SHARE_READING):
        build(tmp_path, 700)
