"""Packs that deep-context wrote, and other files in `.context/`."""

import hashlib

import pytest

from support.commands import loccit, snapshot, write_tree
from support.pack_packs import audited, built, dossier, stored
from support.pack_use import DIALECTS, SOURCES, asked, citing, foreign_pack, sha
from support.pdfs import make_pdf


def hire(folder):
    hit = loccit("search", folder, "daily hire", "--json").json[0]
    return hit["path"], hit["citation"], hit["excerpt"]


HIRE = ("charter.md", "L5", "daily hire: The hire is EUR 850 a day.")


@pytest.mark.parametrize("dialect", DIALECTS)
def test_both_dialects_are_verified_searched_and_asked(tmp_path, dialect):
    folder = foreign_pack(tmp_path / "f", dialect)
    result = loccit("verify", folder, "--json").json
    assert (result["coverage"], result["coverage_source"]) == ("100", "producer-reported")
    loccit("audit-links", folder)
    loccit("validate", folder)
    assert hire(folder) == HIRE
    assert loccit("search", folder, "skipper", "--json").json[0]["citation"] == "L1-L2"
    assert "quince" not in loccit("search", folder, "DB_PASSWORD").out
    seen = []
    for _ in range(2):
        answer = asked(folder, "What is the daily hire?", lambda order: citing(order, "EUR 850"), seen=seen)
    assert "producer-reported" in answer.report
    assert "days old" in answer.report
    assert answer.summary["confidence"] == "HIGH"
    assert "daily hire" in seen[1].section("earlier exchanges")


def _keyed_by_path(manifest):
    manifest["files"] = {entry.pop("path"): entry for entry in manifest["files"]}
    manifest["notes"] = {entry["path"]: entry["sha256"] for entry in manifest["notes"]}


def _dressed(manifest):
    for entry in (*manifest["files"], *manifest["notes"]):
        entry |= {"path": f"./{entry['path']}", "sha256": f"sha256:{entry['sha256'].upper()}", "extra": 1}


@pytest.mark.parametrize(
    "edit",
    [_keyed_by_path, _dressed, lambda m: m.pop("notes"), lambda m: m.update(m.pop("run"), gaps="none")],
    ids=["keyed by path", "dressed paths and hashes", "no notes listed", "flat"],
)
def test_a_manifest_as_a_model_may_have_written_it(tmp_path, edit):
    folder = foreign_pack(tmp_path / "f", "skill", edit=edit)
    assert loccit("verify", folder, "--json").json["gaps"] == []
    assert hire(folder) == HIRE


@pytest.mark.parametrize(
    "edit_note",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("size:", "about: hire: [daily\nsize:"),
        lambda text: text.replace("## Key content", "## Key Content (cited)").replace("\n- ", "\n* "),
    ],
    ids=["saved on Windows", "invalid YAML", "other headings and bullets"],
)
def test_a_note_as_a_model_may_have_written_it(tmp_path, edit_note):
    folder = foreign_pack(tmp_path / "f", "skill", edit_note=edit_note)
    loccit("verify", folder)
    assert hire(folder) == HIRE
    built(folder)
    assert hire(folder) == HIRE


def test_a_note_named_without_its_source_s_extension_is_found(tmp_path):
    folder = foreign_pack(
        tmp_path / "f", "skill", edit=lambda m: m["notes"][0].update(path="files/charter.md")
    )
    (folder / ".context/files/charter.md.md").rename(folder / ".context/files/charter.md")
    assert hire(folder) == HIRE


def test_gaps_and_alterations_are_surfaced(tmp_path):
    def edit(manifest):
        manifest["run"]["coverage"] = "partial"
        manifest["gaps"] = [{"file": "log.pdf", "reason": "unread"}]
        del manifest["notes"][0]

    folder = foreign_pack(tmp_path / "f", "skill", edit=edit)
    assert "log.pdf: unread" in loccit("ask", folder, "Hire?", expect=1).err
    assert "files/charter.md.md" in loccit("verify", folder, expect=1).out
    assert "Withheld" in loccit("search", folder, "hire").err


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda m: m.update(schema_version="2.0"), "version 2.0 is unknown"),
        (lambda m: m["notes"][0].update(path="../../outside.md"), "outside the folder"),
        (lambda m: m.update(source_files=7), "damaged"),
    ],
)
def test_an_unknown_version_or_an_escaping_path_is_refused(tmp_path, edit, words):
    folder = foreign_pack(tmp_path / "f", "schema", edit=edit)
    for command in (("verify",), ("search", "hire"), ("ask", "Hire?"), ("serve",)):
        assert words in loccit(command[0], folder, *command[1:], expect=2).err


@pytest.mark.parametrize("dialect", DIALECTS)
def test_an_upgrade_loses_no_note(tmp_path, dialect):
    folder = foreign_pack(tmp_path / "f", dialect)
    original = snapshot(folder / ".context")
    assert built(folder)["coverage"] == "partial"
    loccit("verify", folder)
    loccit("validate", folder)
    assert hire(folder) == HIRE
    assert all("written_by: imported" in stored(folder, f"files/{path}.md") for path in SOURCES)
    assert "quince" not in stored(folder, "files/conf.py.md") + str(stored(folder, "claims.jsonl"))
    [copy] = (folder / ".context/imported").iterdir()
    assert snapshot(copy) == {name: data for name, data in original.items() if data}
    audited(folder)
    loccit("verify", folder)
    assert "written_by: model" in stored(folder, "files/charter.md.md")


def test_a_model_rewrites_imported_notes_only_when_the_user_agrees(tmp_path):
    folder = foreign_pack(tmp_path / "f", "schema")
    before = snapshot(folder)
    assert "Pre-build estimate" in loccit("build", folder, "--worker", "host", expect=1).err
    assert snapshot(folder) == before


def test_a_knowledge_base_and_other_tools_files_survive_every_mode(tmp_path):
    folder, other = dossier(tmp_path), foreign_pack(tmp_path / "ferry", "skill")
    loccit("kb", "init", cwd=folder)
    theirs = {
        "TASKS.md": "- [ ] Call back\n",
        "files/mine.md": "Mine.\n",
        ".tmp-other/x": "x",
        "parts/y": "y",
    }
    before = snapshot(write_tree(folder / ".context", theirs))
    assert any(name.startswith("kb/") for name in before)
    steps = [
        lambda: audited(folder),
        lambda: loccit("search", folder, "rent"),
        lambda: loccit("search", folder, "rent", "--in", "sources"),
        lambda: asked(folder, "Rent?", lambda order: citing(order, "EUR 2,400"), "--reset-context"),
        lambda: loccit("link", folder, other),
        lambda: loccit("serve", folder),
        (folder / "lease.md").unlink,
        lambda: loccit("watch", folder, "--once", "--serve", "--partial-ok"),
        lambda: loccit("correct", folder, loccit("claims", folder, "--json").json[1]["id"], "--strike"),
        lambda: audited(folder, "--rebuild"),
        lambda: built(folder, "--split"),
        lambda: loccit("verify", folder),
    ]
    for step in steps:
        step()
        assert before.items() <= snapshot(folder / ".context").items()
    assert all((folder / ".context" / name).exists() for name in ("LINKS.md", "server.py", "ASK_CONTEXT.md"))


def test_a_pdf_s_paragraphs_as_another_tool_counted_them_are_checked_by_page(tmp_path):
    pdf = make_pdf("Mooring permit", "The mooring fee is EUR 310 a year.")
    note = (
        "## Purpose (p1)\nA permit.\n\n## Key content\n- (p2 ¶7) Fee: Mooring costs EUR 310.\n"
        "- Holder: The ferry company.\n\n## Confidence\nMEDIUM\n"
    )

    def edit(manifest):
        manifest["files"].append({"path": "permit.pdf", "sha256": hashlib.sha256(pdf).hexdigest()})
        manifest["notes"].append({"path": ".context/files/permit.pdf.md", "sha256": sha(note)})

    folder = foreign_pack(tmp_path / "f", "skill", edit=edit)
    write_tree(folder, {"permit.pdf": pdf, ".context/files/permit.pdf.md": note})
    for flags in ((), ("--partial-ok",)):
        loccit("verify", folder)
        answer = asked(
            folder, "What does mooring cost?", lambda order: citing(order, "costs EUR 310"), *flags
        )
        assert answer.summary["citations"][0]["citation"] == "p2 ¶7"
        assert answer.summary["statements"][0]["note_only"] == []
        assert "permit.pdf (uncited)" in loccit("search", folder, "holder").out
        built(folder)
