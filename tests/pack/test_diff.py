"""Keeping a pack up to date, and correcting it."""

import os
import shutil
import subprocess

import pytest

from support import pack_worker
from support.commands import edit, loccit, snapshot, write_tree
from support.pack_packs import audited, built, failed_rows, stored


@pytest.fixture
def folder(audited_dossier, tmp_path):
    return shutil.copytree(audited_dossier, tmp_path / "dossier")


def files_in(seen, stage):
    titles = [item.title for order in seen if order.stage == stage for item in pack_worker.items_of(order)]
    return sorted(title.removeprefix("source, ").split(",")[0] for title in titles)


def claim_with(folder, words):
    return next(
        c for c in loccit("claims", folder, "--json").json if words in c["text"] and c["role"] == "key"
    )


@pytest.mark.parametrize("worker", ["extractive", "host"])
def test_a_copied_and_touched_folder_needs_no_work_and_nothing_is_written(folder, worker):
    os.utime(folder / "lease.md", (1, 1))
    before = snapshot(folder)
    lines = loccit("build", folder, "--worker", worker).out.splitlines()
    assert lines[0].startswith("Pack age: 0 days (built ")
    assert lines[1:2] == ["Source drift: 0/6 files changed since last build (0%)"]
    assert len(lines) == 3
    assert lines[2].startswith("no changes since 2")
    assert snapshot(folder) == before


def test_a_partial_pack_with_nothing_to_do_is_not_written_again(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": "The fee is 40 euros.\n", "b.pdf": b"%PDF-1.7 cut off"})
    built(folder)
    before = snapshot(folder)
    result = built(folder)
    assert (result["changed"], result["files_skipped_cached"]) == (False, 1)
    assert snapshot(folder) == before


def test_an_edited_file_stays_stale_however_often_it_is_scanned(folder):
    stamp = (folder / "lease.md").stat()
    edit(folder / "lease.md", "2,400", "2,500")
    os.utime(folder / "lease.md", ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    for _ in range(2):
        assert loccit("scan", folder, "--json").json["staleness"]["changed_files"] == ["lease.md"]
    assert loccit("verify", folder, expect=1).code == 1


@pytest.mark.parametrize("build", [built, audited])
def test_citations_follow_text_that_only_moved_with_no_model_call(tmp_path, build):
    folder, seen = write_tree(tmp_path / "f", {"a.txt": "Terms of hire\nThe fee is 40 euros a month.\n"}), []
    audited(folder)
    edit(folder / "a.txt", "hire\n", "hire\n\n\n\n")
    result = audited(folder, seen=seen) if build is audited else built(folder)
    assert (result["coverage"], result["files_skipped_cached"], seen) == ("100", 1, [])
    assert claim_with(folder, "The fee")["citation"] == "L5"
    assert loccit("verify", folder, "--require-full").code == 0


def test_other_line_ends_and_another_encoding_cost_nothing(folder):
    text = (folder / "lease.md").read_text(encoding="utf-8")
    (folder / "lease.md").write_bytes(text.replace("\n", "\r\n").encode("utf-16"))
    assert built(folder)["coverage"] == "100"


def test_a_line_that_moves_under_another_heading_is_read_again(tmp_path):
    folder = write_tree(
        tmp_path / "f", {"a.md": "# Ann\n\nThe fee is 40 euros.\n\n# Bo\n\nThe fee is 90 euros.\n"}
    )
    audited(folder)
    write_tree(folder, {"a.md": "# Ann\n\nThe fee is 90 euros.\n\n# Bo\n\nThe fee is 40 euros.\n"})
    assert built(folder)["files_skipped_cached"] == 0


def test_a_renamed_file_keeps_its_note_and_its_audits(folder):
    (folder / "lease.md").rename(folder / "invoices/tenancy.md")
    assert built(folder)["coverage"] == "100"
    assert "written_by: model" in stored(folder, "files/invoices/tenancy.md.md")
    assert not (folder / ".context/files/lease.md.md").exists()
    assert "lease.md — mentioned in" in stored(folder, "INDEX.md")
    assert "renamed from lease.md" in stored(folder, "CHANGES.md")
    assert loccit("verify", folder, "--require-full").code == loccit("audit-links", folder).code == 0


def test_an_edit_sends_only_that_file_and_its_dependents_to_writers_and_the_red_team(folder):
    before, seen = stored(folder, "audits.json"), []
    edit(folder / "lease.md", "2,400", "2,500")
    result = audited(folder, seen=seen)
    assert files_in(seen, "extract") == files_in(seen, "red-team")
    assert files_in(seen, "extract") == ["board-minutes.md", "fit-out-agreement.md", "lease.md"]
    assert (result["coverage"], result["files_skipped_cached"]) == ("100", 3)
    assert stored(folder, "audits.json")["spot_check"]["seed"] == before["spot_check"]["seed"]
    assert "[superseded] Q [Type A]" in stored(folder, "SELF_TEST.md")
    changes = stored(folder, "CHANGES.md")
    for words in ("## Added (0)", "## Modified (1)", "was: ", "now: ", "## Deleted (0)", "✓ Cross-index"):
        assert words in changes
    assert "Source drift: 1/6 files changed since last build (17%)" in stored(folder, "INDEX.md")
    assert loccit("verify", folder, "--require-full").code == loccit("validate", folder).code == 0


def test_a_build_without_a_model_keeps_model_notes_and_names_the_dependents(folder):
    edit(folder / "lease.md", "2,400", "2,500")
    result = built(folder)
    assert "dependent notes pending re-extraction: board-minutes.md, fit-out-agreement.md" in result["gaps"]
    origins = {note["path"]: note["origin"] for note in stored(folder, "notes.jsonl")}
    assert [path for path, origin in origins.items() if origin != "model"] == ["lease.md"]
    assert result["metrics"]["self_test_pass_rate"] is None
    assert loccit("verify", folder).code == 0
    seen = []
    assert audited(folder, seen=seen)["coverage"] == "100"
    assert len(files_in(seen, "extract")) == 3


def test_added_deleted_and_newly_ignored_files(folder):
    subprocess.run(["git", "init", "-q", folder], check=True)
    (folder / "board-minutes.md").unlink()
    write_tree(
        folder, {".git/info/exclude": "HK-1041.txt\n", "new.txt": "The oven must be cleaned every day.\n"}
    )
    result = loccit("build", folder)
    assert "Consider a full rebuild" in result.err
    assert "## Deleted (2)" in stored(folder, "CHANGES.md")
    assert "## Added (1)" in stored(folder, "CHANGES.md")
    assert not (folder / ".context/files/board-minutes.md.md").exists()
    assert audited(folder)["coverage"] == "100"


def test_only_a_note_that_more_references_promote_is_read_again(tmp_path):
    folder, seen = (
        write_tree(tmp_path / "f", {"hub.txt": "The fee is 40 euros.\n", "b.txt": "Nothing is owed.\n"}),
        [],
    )
    audited(folder)
    write_tree(folder, {f"n{n}.txt": f"Reader {n} must see hub.txt first.\n" for n in range(5)})
    audited(folder, seen=seen)
    assert files_in(seen, "extract") == ["hub.txt", *(f"n{n}.txt" for n in range(5))]
    assert "depth: deep" in stored(folder, "files/hub.txt.md")


def test_an_edited_note_is_restored_and_the_edit_is_kept(folder):
    note = folder / ".context/files/lease.md.md"
    written = note.read_bytes()
    note.write_text("My own thoughts.")
    assert "Kept a copy" in loccit("build", folder).err
    assert note.read_bytes() == written
    assert [path.read_text() for path in folder.glob(".context/edited/*/files/*")] == ["My own thoughts."]
    assert loccit("verify", folder, "--require-full").code == 0


def test_rebuild_has_every_note_written_again(folder):
    seen = []
    assert audited(folder, "--rebuild", seen=seen)["coverage"] == "100"
    assert len(files_in(seen, "extract")) == 6


def test_a_correction_is_checked_logged_and_survives_rebuilds(folder):
    old = claim_with(folder, "a deposit of")
    refused = loccit("correct", folder, old["id"], "--quote", "a deposit of EUR 9,200", expect=1)
    assert "7,200" in refused.err
    assert not (folder / ".context/corrections.jsonl").exists()
    loccit(
        "correct",
        folder,
        old["id"],
        "--text",
        "a deposit of EUR 7,200",
        "--name",
        "Mine",
        "--reason",
        "Shorter",
    )
    assert [(entry["claim"], entry["reason"]) for entry in stored(folder, "corrections.jsonl")] == [
        (old["id"], "Shorter")
    ]
    assert failed_rows(folder) >= {5, 10}
    assert loccit("verify", folder).code == loccit("validate", folder).code == 0
    for change in (
        lambda: None,
        lambda: edit(folder / "lease.md", "# Commercial Lease", "# Lease\n\nDraft two."),
    ):
        change()
        audited(folder)
        note = stored(folder, "files/lease.md.md")
        assert "Mine: a deposit of EUR 7,200 (corrected by the user)\n" in note
        assert "Fact: The Tenant shall pay a deposit" not in note
    assert loccit("verify", folder).code == 0


def test_a_correction_lapses_openly_when_its_words_change(folder):
    loccit("correct", folder, claim_with(folder, "a deposit of")["id"], "--text", "The deposit is EUR 7,200.")
    edit(folder / "lease.md", "7,200", "8,000")
    built(folder)
    note = stored(folder, "files/lease.md.md")
    assert "7,200" not in note
    assert "no longer applies" in note
    assert stored(folder, "corrections.jsonl")[0]["in_force"] is False


def test_a_struck_claim_stays_out_even_of_a_rewritten_note(folder):
    loccit("correct", folder, claim_with(folder, "laws of Ireland")["id"], "--strike")
    audited(folder, "--rebuild")
    assert "Ireland" not in stored(folder, "files/lease.md.md")


def test_correct_explains_what_it_cannot_do(folder):
    assert "loccit claims" in loccit("correct", folder, "c123", "--strike", expect=2).err
    claim = claim_with(folder, "laws of Ireland")["id"]
    assert "either --strike" in loccit("correct", folder, claim, expect=2).err
    edit(folder / "lease.md", "Ireland", "France")
    assert "Build first" in loccit("correct", folder, claim, "--strike", expect=1).err
