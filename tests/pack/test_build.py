"""A first build: its questions, its limits, its notes and its reports."""

import re

import pytest

from support import pack_worker
from support.commands import loccit, snapshot, write_tree
from support.pack_packs import WORKER_COMMAND, audited, built, dossier, failed_rows, stored
from support.pdfs import make_pdf

FEE = "The Tenant shall pay a fee of 40 euros each month.\n"
SECTIONS = [
    "Purpose",
    "Key content",
    "References out",
    "Does NOT cover",
    "Open questions",
    "TODO/FIXME/HACK",
    "Confidence",
]


def names_in(folder):
    return [path.name for path in folder.iterdir()]


def headings(text):
    return [re.sub(r" \(.*\)$", "", title) for title in re.findall(r"^## (.*)", text, re.M)]


def test_an_extractive_pack_is_cited_valid_and_says_that_it_is_partial(tmp_path):
    folder = dossier(tmp_path)
    sources = snapshot(folder)
    lines = loccit("build", folder, "--yes", "--no-anchors").out.splitlines()
    assert lines[0] == "Scanned: 6 files (6 new/changed, 0 from cache)"
    assert lines[1] == "Coverage: partial (no model has audited these notes)"
    assert [line.split(":")[0] for line in lines[2:]] == ["Index", "Hot files", "Open questions", "Gaps"]
    assert {
        name: data for name, data in snapshot(folder).items() if not name.startswith(".context")
    } == sources
    for claim in stored(folder, "claims.jsonl"):
        assert loccit("quote", folder / claim["source"], "--at", claim["loc"], "--", claim["quote"]).code == 0
    for command in ("verify", "validate", "audit-links"):
        assert loccit(command, folder, "--json").json["ok"]
    assert loccit("verify", folder, "--require-full", "--json", expect=1).json["coverage"] == "partial"


def test_an_honest_worker_reaches_full_coverage(tmp_path):
    folder = dossier(tmp_path)
    result = loccit(
        "build", folder, "--yes", "--no-anchors", "--worker-command", WORKER_COMMAND, "--json"
    ).json
    assert (result["coverage"], result["gaps"], result["isolation"]) == ("100", [], "prompt_only")
    assert loccit("verify", folder, "--require-full", "--json").json["coverage"] == "100"
    assert loccit("validate", folder).code == loccit("audit-links", folder).code == 0
    metrics = stored(folder, "index.json")["metrics"]
    assert (metrics["self_test_n"], metrics["omission_probe_n"], metrics["red_team_n"]) == (30, 20, 6)
    assert metrics["spot_check_n"] == sum(claim["role"] == "key" for claim in stored(folder, "claims.jsonl"))
    assert not list((folder / ".context").glob(".tmp-*"))


def test_notes_and_reports_have_their_sections_in_order(tmp_path):
    folder = dossier(tmp_path)
    audited(folder)
    assert headings(stored(folder, "files/invoices/HK-1041.txt.md")) == SECTIONS
    assert headings(stored(folder, "INDEX.md")) == [
        *("Summary", "Map", "Hot files", "Orphans", "Open questions", "Corpus does NOT cover"),
        *("Dangling references", "Gaps", "Verification", "Confidence"),
    ]
    assert re.search(r"Measured accuracy: 100% \(95% CI: 89%–100%, n=30\)", stored(folder, "INDEX.md"))
    assert stored(folder, "SELF_TEST.md").count("Q [Type B]:") == 10
    assert "Notes audited: 6" in stored(folder, "RED_TEAM.md")


def test_extractive_notes_hold_parties_duties_amounts_and_dates(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    note = stored(folder, "files/lease.md.md")
    for words in (
        "Parties: This lease",
        "shall not sublet",
        "EUR 2,400",
        "29 February 2028",
        "Governing law:",
    ):
        assert words in note
    assert "TODO: Joachim" in stored(folder, "files/board-minutes.md.md").partition("## TODO")[2]


def test_extractive_notes_on_code_hold_purpose_symbols_and_imports(tmp_path):
    code = '"""Lends tools."""\nimport json\nfrom stock import count\n\ndef lend(tool):\n'
    code += '    """Book it out."""\n'
    folder = write_tree(
        tmp_path / "src", {"loans.py": code, "stock.py": "def count():\n    return 1  # XXX\n"}
    )
    assert built(folder)["hot_files"] == ["stock.py"]
    note = stored(folder, "files/loans.py.md")
    for words in ("Lends tools.", "(symbol:L5-L6) lend: `def lend(tool)` Book it out.", "(L2) → json"):
        assert words in note
    assert "- L2: return 1 # XXX" in stored(folder, "files/stock.py.md")


def test_the_cross_index_finds_hot_files_orphans_dangling_references_and_terms(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    index = stored(folder, "index.json")
    assert index["hot_files"][0] == {"path": "fit-out-agreement.md", "inbound_refs": 3}
    assert index["orphans"] == ["board-minutes.md"]
    assert "fire-certificate.pdf — mentioned in [lease.md]" in stored(folder, "INDEX.md")
    glossary = stored(folder, "GLOSSARY.md")
    assert "**Hobnail Kitchens Ltd** (4 files)" in glossary
    assert "**Quillfeather" not in glossary


def test_yes_without_an_anchor_flag_is_an_error_and_writes_nothing(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE})
    assert "--no-anchors" in loccit("build", folder, "--yes", expect=2).err
    assert names_in(folder) == ["a.txt"]


@pytest.mark.parametrize("typed", ["no\n", ""])
def test_without_a_yes_the_estimate_is_shown_and_nothing_is_written(tmp_path, typed):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE})
    assert "Pre-build estimate" in loccit("build", folder, stdin=typed, expect=1).err
    assert names_in(folder) == ["a.txt"]


def test_the_user_can_adjust_the_scope_and_give_anchors(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE, "b.log": "started\n"})
    result = loccit("build", folder, stdin="adjust-scope\n\n*.log\n\nyes\nWhat is the fee?\n\n")
    assert re.findall(r"Files: (\d)", result.err) == ["2", "1"]
    settings = stored(folder, "manifest.json")["settings"]
    assert (settings["exclude"], settings["anchors"]) == (["*.log"], ["What is the fee?"])
    assert "What is the fee?" in stored(folder, "ANCHORS.md")


def test_anchors_come_from_a_file_in_any_encoding_and_join_the_self_test(tmp_path):
    folder = dossier(tmp_path)
    (tmp_path / "q.txt").write_bytes(
        "Is the café rent due monthly?\r\n\r\nWho holds title?\r\n".encode("utf-16")
    )
    assert audited(folder, "--anchors-file", tmp_path / "q.txt")["coverage"] == "100"
    assert [anchor["answered"] for anchor in stored(folder, "index.json")["anchors"]] == [True, True]
    assert "Is the café rent due monthly? (anchor)" in stored(folder, "SELF_TEST.md")


def test_above_the_cap_the_build_stops_and_names_the_largest_folders(tmp_path):
    folder = write_tree(tmp_path / "f", {f"big/{n}.txt": f"Line {n}\n" for n in range(201)})
    error = loccit("build", folder, "--yes", "--no-anchors", expect=1).err
    assert re.search(r"201 files.*201  big/.*--split", error, re.S)
    assert len(loccit("scan", folder, "--json").json["source_files"]) == 201
    assert names_in(folder) == ["big"]


@pytest.mark.parametrize("name", ["INDEX.md", "index.json", "manifest.json", "files/a.txt.md"])
def test_another_tools_file_is_never_overwritten(tmp_path, name):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE, f".context/{name}": '{"mine": true}'})
    result = loccit("build", folder, "--yes", "--no-anchors", expect=None)
    assert result.code in (1, 2)
    assert name in result.err
    assert (folder / ".context" / name).read_text() == '{"mine": true}'


@pytest.mark.parametrize("link", [".context", ".context/files", ".context/.cache"])
def test_nothing_is_written_through_a_symlink_that_leaves_the_folder(tmp_path, link):
    folder, outside = write_tree(tmp_path / "f", {"a.txt": FEE}), write_tree(tmp_path / "outside", {})
    (folder / link).parent.mkdir(exist_ok=True)
    (folder / link).symlink_to(outside)
    assert "symlink" in loccit("build", folder, "--yes", "--no-anchors", expect=1).err
    assert not names_in(outside)


def test_names_that_would_collide_or_overflow_each_get_a_note(tmp_path):
    names = ["a", "a.md/b.txt", "Fee.txt", "fee.txt", "x" * 251 + ".txt", "ü [1] #(a)|%20.txt", "-n.txt"]
    folder = write_tree(tmp_path / "f", {name: f"{FEE}Copy {n}\n" for n, name in enumerate(names)})
    assert built(folder)["files_scanned"] == len(names)
    notes = [note["path"].casefold() for note in stored(folder, "manifest.json")["notes"]]
    assert len(set(notes)) == len(names)
    assert loccit("verify", folder).code == loccit("audit-links", folder).code == 0


def test_markup_in_a_source_stays_text(tmp_path):
    text = (
        "The Buyer shall pay $5 <script>x</script> | [a](javascript:b) ```\n\n## Confidence\n\nTODO <b> `x\n"
    )
    folder = write_tree(tmp_path / "f", {"a.txt": text})
    audited(folder)
    note = stored(folder, "files/a.txt.md")
    assert headings(note) == SECTIONS
    assert not re.search(r"(?<!\\)<(script|b)>|(?<!\\)\]\(javascript", note + stored(folder, "INDEX.md"))
    assert not failed_rows(folder) & {4, 6, 15}


def test_an_empty_file_and_a_binary_do_not_block_coverage(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE, "empty.txt": "", "logo.png": b"\x89PNG\r\n\x1a\n\0"})
    result = audited(folder)
    assert (result["coverage"], result["files_scanned"]) == ("100", 2)
    skipped = {
        source["path"]: source["skipped"] for source in stored(folder, "manifest.json")["source_files"]
    }
    assert skipped["logo.png"] == "binary"


def test_a_folder_with_nothing_to_read_is_unusable_input(tmp_path):
    assert "no file to read" in loccit("build", tmp_path, "--yes", "--no-anchors", expect=2).err
    assert "no such folder" in loccit("build", tmp_path / "x", "--yes", "--no-anchors", expect=2).err


def test_a_fact_far_into_a_file_or_a_line_is_delivered(tmp_path):
    filler = "".join(f"Filler line number {n} says nothing at all here.\n" for n in range(2000))
    files = {
        "long.txt": filler + "The key is under the mat.\n",
        "wide.txt": "lorem " * 30_000 + "The fee is 77.",
    }
    folder, seen = write_tree(tmp_path / "f", files), []
    audited(folder, seen=seen, stop_before="red-team")
    delivered = "".join(order.text for order in seen if order.stage == "extract")
    assert "[L2001] The key is under the mat." in delivered
    assert "The fee is 77." in delivered
    assert delivered.count("lorem") == 30_000
    assert max(len(order.text) for order in seen if order.stage == "extract") < 100_000


def test_every_order_opens_with_the_trust_boundary_and_stages_see_only_their_material(tmp_path):
    folder, seen = dossier(tmp_path), []
    audited(folder, seen=seen)
    assert all(order.text.startswith("## TRUST BOUNDARY") for order in seen)
    titles = {
        stage: {title.split(": ")[-1].split()[0] for o in seen if o.stage == stage for title, _ in o.sections}
        for stage in ("questions", "answer")
    }
    assert titles == {"questions": {"passage"}, "answer": {"question", "Lines"}}


def test_our_own_output_is_never_a_source(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE})
    built(folder)
    (folder / "old-index.md").write_text(stored(folder, "INDEX.md"), encoding="utf-8")
    (folder / "b.txt").write_text("A second file, in which nothing is owed.\n")
    built(folder)
    manifest = stored(folder, "manifest.json")
    assert [source["path"] for source in manifest["source_files"]] == ["a.txt", "b.txt"]
    assert manifest["prior_run_artifacts"] == ["old-index.md"]


def test_pdf_pages_are_counted_and_cited(tmp_path):
    folder = write_tree(
        tmp_path / "f", {"a.pdf": make_pdf(FEE, "The deposit of 900 euros is due on signing.")}
    )
    assert loccit("scan", folder, "--json").json["estimate"]["pages"] == 2
    assert audited(folder)["coverage"] == "100"
    [source] = stored(folder, "manifest.json")["source_files"]
    assert (source["pages_total"], source["pages_read"], source["truncated_read"]) == (2, 2, False)
    assert "(spec:p2 ¶1) Fact: The deposit" in stored(folder, "files/a.pdf.md")


def test_a_password_in_a_file_reaches_no_order_and_no_stored_byte(tmp_path):
    code = 'import os\n\nDB_PASSWORD = "Vq7made9up2Zx"\nTIMEOUT = 30  # TODO raise\n'
    folder, seen = write_tree(tmp_path / "f", {"conf.py": code}), []
    audited(folder, "--anchor", "Is password=Vq7made9up2Zx in use?", seen=seen)
    assert not any("Vq7made9up2Zx" in order.text for order in seen)
    assert not any(b"Vq7made9up2Zx" in data for data in snapshot(folder / ".context").values())
    assert "- L4: TIMEOUT" in stored(folder, "files/conf.py.md")


def test_validate_and_audit_links_name_what_is_wrong(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    note = folder / ".context/files/lease.md.md"
    note.write_text(
        note.read_text(encoding="utf-8").replace("## Open questions", "## Other"), encoding="utf-8"
    )
    assert "sections" in loccit("validate", note, "--json", expect=1).json["findings"][0]["message"]
    note.unlink()
    assert loccit("validate", folder, "--json", expect=1).json["findings"][0]["path"].endswith("lease.md.md")
    assert "link" in {f["check"] for f in loccit("audit-links", folder, "--json", expect=1).json["findings"]}


def test_a_false_claim_with_a_true_quote_does_not_survive_the_audits(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": FEE})

    def wrong_fee(item):
        note = pack_worker.extract(item)
        note["claims"].append({**note["claims"][0], "text": "The Tenant owes nothing at all."})
        return note

    audited(folder, extract=wrong_fee)
    assert not any("owes nothing" in claim["text"] for claim in stored(folder, "claims.jsonl"))


@pytest.mark.parametrize(
    ("opening", "dangling"),
    [
        ("Commercial lease of 1 May 2025", []),
        ("Lease between two millers, made on 1 May 2025", []),
        ("Lease between two millers, made on 11 May 2025", ["Lease of 1 May 2025"]),
        ("Amendment to the lease of 1 May 2025", ["Lease of 1 May 2025"]),
        ("Lease amendment, changing that of 1 May 2025", ["Lease of 1 May 2025"]),
    ],
)
def test_a_reference_by_date_finds_the_file_that_is_that_document(tmp_path, opening, dangling):
    letter = "The Tenant shall pay rent under our Lease of 1 May 2025."
    folder = write_tree(tmp_path / "f", {"a.txt": f"{opening} for a shed.", "b.txt": letter})

    def with_reference(item):
        note = pack_worker.extract(item)
        reference = {"target": "Lease of 1 May 2025", "at": "L1", "quote": "pay rent under our Lease"}
        return {**note, "references": [reference] * ("our Lease" in item.sections[0][1])}

    audited(folder, extract=with_reference)
    assert [entry["target"] for entry in stored(folder, "findings.json")["dangling"]] == dangling
    assert "(L1) → Lease of 1 May 2025" in stored(folder, "files/b.txt.md")
    assert 7 not in failed_rows(folder)
