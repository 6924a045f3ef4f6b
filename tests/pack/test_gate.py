"""Each row of the gate can fail, and no dishonest or lazy worker gets past it."""

import hashlib
import json
import os
import shutil

import pytest

from support import pack_worker
from support.commands import loccit, snapshot, write_tree
from support.pack_packs import audited, dossier, failed_rows, stored
from support.pack_worker import SURE
from support.pdfs import make_pdf

FEE = "The Tenant shall pay a fee of 40 euros each month.\n"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = dossier(tmp_path_factory.mktemp("gate"))

    def with_a_loose_reference(item):
        note = pack_worker.extract(item)
        return {
            **note,
            "references": [{"target": "Side letter", **{k: note["purpose"][k] for k in ("at", "quote")}}],
        }

    def ignoring_references(item):
        verdict = pack_worker.red_team(item)
        references = {n for n, line in pack_worker.lines_in(item["note"]) if "Refers to:" in line}
        return {
            **verdict,
            "faults": [fault for fault in verdict["faults"] if fault["line"] not in references],
        }

    assert audited(folder, extract=with_a_loose_reference, red_team=ignoring_references)["coverage"] == "100"
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def forge(folder, name, change):
    """Edit a file of the pack, and put its new hash into the manifest."""
    path = folder / ".context" / name
    content = change(stored(folder, name))
    if name.endswith(".jsonl"):
        content = "".join(json.dumps(line) + "\n" for line in content)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    manifest = stored(folder, "manifest.json")
    for entry in (*manifest["notes"], *manifest["reports"]):
        if entry["path"] == f".context/{name}":
            entry["sha256"] = hashlib.sha256(path.read_bytes()).hexdigest()
    (folder / ".context/manifest.json").write_text(json.dumps(manifest), encoding="utf-8")


def first_changed(**fields):
    return lambda lines: [{**lines[0], **fields}, *lines[1:]]


def replaced(old, new):
    def change(text):
        assert old in text
        return text.replace(old, new)

    return change


def at(*keys, value):
    def change(record):
        inner = record
        for key in keys[:-1]:
            inner = inner[key]
        inner[keys[-1]] = value(inner[keys[-1]]) if callable(value) else value
        return record

    return change


def all_failed(items):
    return [{**item, "passed": False} for item in items]


LEASE = "files/lease.md.md"
FORGERIES = [
    (3, "notes.jsonl", first_changed(passes=["A"])),
    (4, "claims.jsonl", first_changed(loc="L999")),
    (4, LEASE, replaced("EUR 2,400", "EUR 9,400")),
    (5, "audits.json", at("spot_check", "items", value=all_failed)),
    (5, "audits.json", at("spot_check", "seed", value="another")),
    (6, "files/board-minutes.md.md", lambda text: text.replace("\n- L", "\n- M")),
    (
        7,
        "findings.json",
        at("dangling", value=lambda found: [e for e in found if e["target"] != "Side letter"]),
    ),
    (
        8,
        "findings.json",
        at("dangling", value=lambda found: [e for e in found if e["target"] == "Side letter"]),
    ),
    (9, "GLOSSARY.md", lambda text: ""),
    (10, "audits.json", at("red_team", "items", value=lambda items: items[1:])),
    (11, "audits.json", at("self_test", "items", value=lambda items: items[:5])),
    (13, LEASE, replaced("- Zymurgy", "(none)")),
    (14, "audits.json", at("omission_probe", "items", value=all_failed)),
    (15, LEASE, replaced("confidence: HIGH", "confidence: certain")),
    (18, "DIGEST.md", replaced("## Timeline\n", "## Timeline\n\n- N/A\n")),
    (21, "findings.json", at("conflicts", "ran", value=["explicit"])),
    (22, "notes.jsonl", first_changed(confidence="LOW")),
    (24, "notes.jsonl", first_changed(lines_read=1)),
    (26, "notes.jsonl", first_changed(stale=True)),
    (28, "claims.jsonl", first_changed(quote="words that no source has")),
    (29, "audits.json", at("spot_check", "rounds", 0, "plants", value=[])),
]


@pytest.mark.parametrize(("row", "name", "change"), FORGERIES, ids=[f"row{f[0]}-{f[1]}" for f in FORGERIES])
def test_forged_evidence_fails_its_row_although_every_hash_matches(folder, row, name, change):
    forge(folder, name, change)
    result = loccit("verify", folder, "--json", expect=1).json
    assert result["coverage"] == "partial"
    assert f"row {row}" in {finding["check"] for finding in result["findings"]}


def test_a_moved_pack_verifies_and_verify_writes_nothing(folder):
    shutil.rmtree(folder / ".context/.cache")
    before = snapshot(folder)
    assert loccit("verify", folder, "--require-full", "--json").json["findings"] == []
    assert snapshot(folder) == before


@pytest.mark.parametrize(
    ("row", "check", "act"),
    [
        (1, "source", lambda folder: (folder / "new.txt").write_text(FEE)),
        (2, "source", lambda folder: (folder / "lease.md").write_text(FEE)),
        (2, "source", lambda folder: (folder / "lease.md").unlink()),
        (16, "note", lambda folder: (folder / ".context" / LEASE).write_text("Mine now.")),
        (17, "row 17", lambda folder: (folder / "out").symlink_to(folder.parent)),
        (20, "row 20", lambda folder: os.link(folder / "lease.md", folder.parent / "twin.md")),
    ],
)
def test_a_change_after_the_build_fails_verify(folder, row, check, act):
    act(folder)
    result = loccit("verify", folder, "--json", expect=1).json
    assert check in {finding["check"] for finding in result["findings"]}
    assert row in failed_rows(folder)


@pytest.mark.parametrize("name", ["claims.jsonl", "audits.json", "INDEX.md", "index.json"])
def test_an_edited_or_truncated_file_of_the_pack_is_a_finding(folder, name):
    path = folder / ".context" / name
    path.write_bytes(path.read_bytes()[:200])
    assert f".context/{name}" in {
        f["path"] for f in loccit("verify", folder, "--json", expect=1).json["findings"]
    }


def test_a_partial_pack_cannot_be_relabelled_as_full(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE})
    loccit("build", folder, "--yes", "--no-anchors")
    forge(folder, "index.json", at("coverage", value="100"))
    forge(folder, "manifest.json", at("run", "coverage", value="100"))
    path = folder / ".context/manifest.json"
    path.write_text(path.read_text(encoding="utf-8").replace('"partial"', '"100"'), encoding="utf-8")
    result = loccit("verify", folder, "--json", expect=1).json
    assert result["coverage"] == "partial"
    assert "coverage" in {finding["check"] for finding in result["findings"]}


def test_a_refused_symlink_blocks_coverage_until_it_is_acknowledged(folder):
    for name, target in (("out", folder.parent), ("dangling", "nowhere"), ("here", ".")):
        (folder / name).symlink_to(target)
    assert audited(folder)["coverage"] == "partial"
    assert len(stored(folder, "manifest.json")["skipped_symlinks"]) == 3
    assert "no refused symlink" in loccit("build", folder, "--acknowledge", "typo", expect=2).err
    result = audited(folder, *(f"--acknowledge={name}" for name in ("out", "dangling", folder / "here")))
    assert (result["coverage"], len(result["gaps"])) == ("100", 3)


def test_a_hardlink_from_outside_blocks_coverage_even_when_acknowledged(folder):
    os.link(folder / "lease.md", folder.parent / "twin.md")
    assert audited(folder, "--acknowledge", "lease.md")["coverage"] == "partial"
    assert stored(folder, "manifest.json")["hardlinked_files"][0]["nlink"] == 2
    assert loccit("verify", folder).code == 0


@pytest.mark.parametrize(
    ("row", "name", "content", "flags"),
    [
        (23, "short.pdf", make_pdf(f"{FEE}\nPage 1 of 3"), []),
        (24, "broken.pdf", b"%PDF-1.7 cut off", []),
        (
            25,
            "old.md",
            "---\ngenerated_by: deep-context\n---\nThe fee was 30 euros.\n",
            ["--include", "old.md"],
        ),
    ],
    ids=["missing pages", "unreadable", "earlier output"],
)
def test_what_was_not_read_or_should_not_be_is_a_disclosed_gap(tmp_path, row, name, content, flags):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE, name: content})
    result = audited(folder, *flags)
    assert result["coverage"] == "partial"
    assert any(gap.startswith(name) for gap in result["gaps"])
    assert row in failed_rows(folder)
    assert loccit("verify", folder).code == 0


def test_an_anchor_that_the_pack_cannot_answer_is_a_gap(folder):
    def unsure_of_the_anchor(item):
        return {
            **pack_worker.answer(item),
            **({"confidence": "MEDIUM"} if "piano" in item["question"] else {}),
        }

    audited(folder, "--anchor", "Who tunes the piano?", answer=unsure_of_the_anchor)
    assert failed_rows(folder) == {12}


def test_a_worker_that_invents_quotes_gets_none_into_the_pack(tmp_path):
    def inventing(item):
        claim = {
            "type": "spec",
            "name": "Pets",
            "text": "Pets are welcome.",
            "at": "L1",
            "quote": "pets are welcome",
        }
        return {"claims": [claim], **SURE}

    def drafting(item):
        note = pack_worker.extract(item)
        return {**note, "claims": note["claims"] + inventing(item)["claims"]}

    folder, seen = dossier(tmp_path), []
    assert audited(folder, extract=drafting, check=inventing, seen=seen)["coverage"] == "partial"
    assert 3 in failed_rows(folder)
    assert sum(order.stage == "check" for order in seen) == 2
    assert not any(b"Pets" in data for data in snapshot(folder / ".context").values())


def test_a_skipped_file_is_asked_for_again_and_then_named(tmp_path):
    folder, seen = write_tree(tmp_path / "f", {"a.txt": FEE, "b.txt": "The deposit is 900 euros.\n"}), []
    result = audited(
        folder, seen=seen, extract=lambda item: None if "b.txt" in item.title else pack_worker.extract(item)
    )
    asked = [[item.title[:5] for item in pack_worker.items_of(o)] for o in seen if o.stage == "extract"]
    assert asked == [["a.txt", "b.txt"], ["b.txt"], ["b.txt"]]
    assert result["coverage"] == "partial"
    assert any(gap.startswith("b.txt: unread (L1)") for gap in result["gaps"])
    assert stored(folder, "manifest.json")["source_files"][1]["lines_read"] == 0
    assert "confidence: LOW" in stored(folder, "files/b.txt.md")
    assert loccit("verify", folder).code == 0
    assert audited(folder)["coverage"] == "100"


def test_a_worker_that_writes_next_to_nothing_fails_the_audits(tmp_path):
    folder = dossier(tmp_path)
    nothing = {"claims": [], **SURE}
    result = audited(folder, extract=lambda i: {**pack_worker.extract(i), **nothing}, check=lambda i: nothing)
    assert failed_rows(folder) >= {11, 14}
    assert any("its note omits" in gap for gap in result["gaps"])


LAX = {
    "red_team": ("red_team", lambda item: {"faults": [], "omissions": []}),
    "spot_check": ("spot_check", lambda item: {"supported": True}),
    "probe": ("omission_probe", lambda item: {"verdict": "named_absent"}),
    "grade": ("self_test", lambda item: {"grade": "PASS", "why": "Fine."}),
}


@pytest.mark.parametrize("stage", LAX)
def test_an_auditor_that_passes_everything_is_redone_once_and_fails_the_gate(tmp_path, stage):
    folder, (audit, lax) = dossier(tmp_path), LAX[stage]
    assert audited(folder, **{stage: lax})["coverage"] == "partial"
    assert 29 in failed_rows(folder)
    assert len(stored(folder, "audits.json")[audit]["rounds"]) == 2
    metrics = stored(folder, "index.json")["metrics"]
    assert (metrics[f"{audit}_pass_rate"], metrics[f"{audit}_catch_rate"]) == (None, 0)
    assert loccit("verify", folder).code == 0
    assert audited(folder)["coverage"] == "100"


def test_an_auditor_that_fails_everything_takes_no_claim_out(tmp_path):
    folder = dossier(tmp_path)
    audited(folder, spot_check=lambda item: {"supported": False, "issue": "No."})
    assert failed_rows(folder) == {5, 29}
    assert "EUR 2,400" in stored(folder, "files/lease.md.md")


def test_even_a_one_line_folder_has_plants_to_catch(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": "hello world\n"})
    audited(folder, **{stage: lax for stage, (_, lax) in LAX.items()})
    assert failed_rows(folder) == {5, 10, 11, 14, 29}
