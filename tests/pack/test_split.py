"""Folders above the cap: parts under one parent."""

import pytest

from support import pack_worker
from support.commands import loccit, snapshot, write_tree
from support.pack_packs import audited, built, failed_rows, stored


def clause(folder, number):
    return f"The {folder} of Copperwick Mills shall pay {number + 10} euros for item {folder}{number}.\n"


@pytest.fixture
def small(tmp_path, monkeypatch):
    """Parts of four files, so that audited builds stay quick."""
    monkeypatch.setattr("loccit._pack.build.split.MAX_FILES", 4)
    files = {f"{name}/{name}{n}.txt": clause(name, n) for name in ("buyer", "seller") for n in range(3)}
    files["seller/seller0.txt"] += "\nThe price list is in buyer1.txt.\n"
    return write_tree(tmp_path / "f", files)


def test_a_large_folder_is_split_along_its_directories(tmp_path):
    sizes = {"a": 150, "b/x": 120, "b/y": 110}
    files = {f"{name}/{n}.txt": clause(name[-1], n) for name, size in sizes.items() for n in range(size)}
    folder = write_tree(tmp_path / "f", files)
    result = built(folder, "--split")
    assert (result["files_scanned"], result["coverage"]) == (380, "partial")
    assert stored(folder, "manifest.json")["parts"] == ["a", "b-x", "b-y"]
    assert [path.parent for path in folder.rglob(".context")] == [folder]
    assert "**Copperwick Mills** (380 files)" in stored(folder, "GLOSSARY.md")
    for command in ("verify", "validate", "audit-links"):
        assert loccit(command, folder).code == 0
    before = snapshot(folder)
    assert built(folder)["changed"] is False
    assert snapshot(folder) == before


def test_a_parent_is_full_only_when_every_part_is(small):
    assert (
        audited(small, "--split", "--anchor", "What does the seller pay for item seller2?")["coverage"]
        == "100"
    )
    assert loccit("verify", small, "--require-full").code == 0
    assert stored(small, "index.json")["hot_files"] == [{"path": "buyer/buyer1.txt", "inbound_refs": 1}]
    assert stored(small, "index.json")["metrics"]["red_team_n"] == 6
    (small / "seller/broken.pdf").write_bytes(b"%PDF-1.7 cut off")
    assert audited(small)["coverage"] == "partial"
    assert stored(small, "parts/buyer/manifest.json")["run"]["coverage"] == "100"
    assert failed_rows(small) == {24}
    assert loccit("verify", small).code == 0


def test_a_diff_reads_only_the_changed_file_and_its_dependents_in_any_part(small):
    audited(small, "--split")
    (small / "buyer/buyer1.txt").write_text(clause("buyer", 77))
    assert loccit("verify", small, "--json", expect=1).json["findings"][0]["path"] == "buyer/buyer1.txt"
    seen = []
    assert audited(small, seen=seen)["coverage"] == "100"
    read = [
        item.title.split(",")[0] for o in seen if o.stage == "extract" for item in pack_worker.items_of(o)
    ]
    assert sorted(read) == ["buyer/buyer1.txt", "seller/seller0.txt"]


def test_moved_text_and_a_rename_across_directories_need_no_model(small):
    audited(small, "--split")
    (small / "buyer/buyer1.txt").write_text("\n\n" + clause("buyer", 1))
    (small / "buyer/buyer2.txt").rename(small / "seller/moved.txt")
    assert built(small)["coverage"] == "100"
    assert loccit("verify", small, "--require-full").code == 0


def test_splitting_an_existing_pack_keeps_its_notes(small):
    audited(small)
    assert built(small, "--split")["files_skipped_cached"] == 6
    assert not (small / ".context/files").exists()
    assert "written_by: model" in stored(small, "parts/buyer/files/buyer/buyer0.txt.md")


def test_a_claim_in_a_part_can_be_corrected_and_an_edited_part_is_found(small):
    built(small, "--split")
    claim = loccit("claims", small, "--path", "seller/seller1.txt", "--json").json[-1]
    loccit("correct", small, claim["id"], "--text", "Eleven euros are due.")
    note = small / ".context/parts/seller/files/seller/seller1.txt.md"
    assert "Eleven euros" in note.read_text(encoding="utf-8")
    assert loccit("verify", small).code == 0
    note.write_text("Edited.")
    assert loccit("verify", small, "--json", expect=1).json["findings"][0]["check"] == "note"
