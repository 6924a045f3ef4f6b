"""Packs that were damaged, cloned or left half built."""

import json
import os
import shutil

import pytest

from support.commands import loccit, snapshot, write_tree
from support.pack_packs import audited, built, dossier, stored

FEE = "The Tenant shall pay a fee of 40 euros each month.\n"


def without(key):
    def damage(path):
        manifest = json.loads(path.read_bytes())
        del manifest[key]
        path.write_text(json.dumps(manifest), encoding="utf-8")

    return damage


@pytest.mark.parametrize("flags", [(), ("--split",)])
@pytest.mark.parametrize(
    "damage",
    [lambda path: path.unlink(), lambda path: path.write_text("{"), without("excluded"), without("reports")],
)
def test_a_pack_without_its_manifest_is_replaced_only_on_request_and_kept(tmp_path, damage, flags):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE, ".context/files/theirs.md": "Another tool's.\n"})
    built(folder, *flags)
    [note] = folder.glob(".context/**/a.txt.md")
    written = note.read_bytes()
    damage(folder / ".context/manifest.json")
    before = snapshot(folder)
    for command in ("verify", "review", "claims"):
        assert loccit(command, folder, expect=None).code
    assert "--rebuild" in loccit("build", folder, "--yes", "--no-anchors", expect=2).err
    loccit("build", folder, "--rebuild", stdin="no\n", expect=1)
    assert snapshot(folder) == before
    assert "is kept in" in loccit("build", folder, "--yes", "--no-anchors", "--rebuild").err
    assert [path.read_bytes() for path in folder.glob(".context/edited/**/a.txt.md")] == [written]
    assert stored(folder, "files/theirs.md") == "Another tool's.\n"
    loccit("verify", folder)


def test_a_medical_pack_stays_medical_without_its_manifest(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE})
    built(folder, "--domain", "medical")
    (folder / ".context/manifest.json").unlink()
    built(folder, "--rebuild")
    assert stored(folder, "manifest.json")["settings"]["domain"] == "medical"


def test_an_unfinished_run_takes_on_a_later_exclusion(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE, "private.txt": "The safe is behind the portrait.\n"})
    audited(folder, stop_before="extract")
    assert "unfinished" in loccit("build", folder, "--yes", "--no-anchors", "--exclude", "private.txt").err
    seen = []
    assert audited(folder, seen=seen)["files_scanned"] == 1
    assert seen and "portrait" not in str(seen)


def test_the_choices_of_an_unfinished_first_build_hold_without_a_model(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE, "notes.txt": "Left out.\n"})
    audited(folder, "--domain", "medical", "--exclude", "notes.txt", stop_before="extract")
    assert built(folder)["files_scanned"] == 1
    assert {claim["quote"] for claim in stored(folder, "claims.jsonl")} == {None}


def test_a_damaged_run_is_named_and_stops_only_a_model_build(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE})
    audited(folder, stop_before="extract")
    [run] = folder.glob(".context/.tmp-*/run.json")
    run.write_text("{")
    error = loccit("build", folder, "--worker", "host", expect=2).err
    assert str(run.parent) in error and "Delete that folder" in error
    assert built(folder)["files_scanned"] == 1


def test_a_checkout_that_converts_line_ends_costs_no_model_call(tmp_path):
    folder = dossier(tmp_path)
    audited(folder)
    shutil.rmtree(folder / ".context/.cache")
    write_tree(folder, {name: data.replace(b"\n", b"\r\n") for name, data in snapshot(folder).items()})
    findings = loccit("verify", folder, "--json", expect=1).json["findings"]
    assert not [finding for finding in findings if finding["check"] in ("note", "report", "evidence")]
    assert built(folder)["coverage"] == "100"
    assert not (folder / ".context/edited").exists()
    loccit("verify", folder, "--require-full")


def test_a_clone_without_the_files_that_were_left_out_still_verifies(tmp_path):
    files = {"a.md": f"{FEE}\nThe figures are in dist/report.txt.\n", "dist/report.txt": "Generated.\n"}
    folder = write_tree(tmp_path / "f", files)
    assert audited(folder)["coverage"] == "100"
    shutil.rmtree(folder / "dist")
    loccit("verify", folder, "--require-full")


def test_a_read_only_folder_is_refused_by_name_and_can_still_be_read(tmp_path, monkeypatch):
    folder, fresh = (write_tree(tmp_path / name, {"a.txt": FEE}) for name in ("f", "fresh"))
    built(folder)
    # File modes do not bind root, as whom tests may run.
    monkeypatch.setattr("os.access", lambda path, mode: mode != os.W_OK)
    error = loccit("build", fresh, "--yes", "--no-anchors", expect=2).err
    assert "read-only" in error and "estimate" not in error
    for command in (["review"], ["serve", "--partial-ok"], ["build", "--yes", "--no-anchors", "--rebuild"]):
        assert "read-only" in loccit(*command, folder, expect=2).err
    loccit("verify", folder)
    assert "40 euros" in loccit("ask", folder, "What is the fee?", "--partial-ok").out
    assert loccit("search", folder, "fee", "--json").json


def test_a_name_that_looks_like_a_link_breaks_none(tmp_path):
    folder = write_tree(tmp_path / "f", {"x](y).md": FEE})
    built(folder)
    assert loccit("audit-links", folder, "--json").json["findings"] == []
