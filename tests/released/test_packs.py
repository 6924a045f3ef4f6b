"""Packs that a release wrote open whole."""

import shutil

import pytest

from support.commands import snapshot
from support.corpus_library import append
from support.pack_clinic import leaks
from support.pack_packs import audited
from support.pack_worker import items_of

# Case: its coverage, its number of files, and a query with the file, place and words that it must find.
DEPOSIT = ("deposit", "lease.md", "L17", "7,200")
PACKS = {
    "pack_audited": ("100", 6, DEPOSIT),
    "pack_by_a_model": ("100", 6, DEPOSIT),
    "pack_extractive": ("partial", 6, DEPOSIT),
    "pack_corrected": ("partial", 6, ("surety", "lease.md", "L17", "7,200")),
    "pack_split": ("100", 201, ("seller42", "seller/42.txt", "L1", "52 euros")),
    "pack_medical": ("100", 5, ("metformin", "file-6d24a5a94b.md", "L11", "500 mg")),
}


def assert_claims_are_kept(pack):
    """Every claim has the fields and values that the release gave it. Further fields may have come."""
    released = pack.record["claims"]
    assert [{key: claim[key] for key in released[0]} for claim in pack.json("claims", ".")] == released


@pytest.mark.parametrize("case", PACKS)
def test_a_pack_verifies_and_gives_its_claims(unpack, case):
    pack = unpack(case)
    coverage, files, (query, path, place, words) = PACKS[case]
    verified = pack.json("verify", ".")
    assert (verified["coverage"], verified["findings"]) == (coverage, [])
    pack("validate", ".")
    pack("audit-links", ".")
    assert_claims_are_kept(pack)
    for hits in (pack.json("search", ".", query), pack.json("ask", ".", query, "--partial-ok")["passages"]):
        assert (path, place) in [(hit["path"], hit["citation"]) for hit in hits if words in hit["excerpt"]]
    page, claims = pack.json("review", "."), len(pack.record["claims"])
    assert (page["files"], page["claims"], page["quotes_found"]) == (files, claims, claims)


@pytest.mark.parametrize("cache", ["kept", "deleted"])
@pytest.mark.parametrize("case", [case for case, (coverage, *_) in PACKS.items() if coverage == "100"])
def test_building_an_unchanged_audited_pack_places_no_order(unpack, case, cache):
    pack = unpack(case)
    if cache == "deleted":
        shutil.rmtree(pack.folder / ".context/.cache", ignore_errors=True)
    result = pack.json("build", ".", "--worker", "host", "--allow-transcript")
    assert not result.get("orders")
    assert (result["changed"], result["coverage"]) == (False, "100")
    assert_claims_are_kept(pack)


def test_after_one_file_changes_only_it_is_read_again(unpack):
    pack, seen = unpack("pack_audited"), []
    append(pack.folder / "board-minutes.md", "\nThe oven was delivered.\n")
    assert audited(pack.folder, seen=seen)["coverage"] == "100"
    [read] = [item.title for order in seen if order.stage == "extract" for item in items_of(order)]
    assert "board-minutes.md" in read
    assert "What is the deposit?" in (pack.folder / ".context/ANCHORS.md").read_text(encoding="utf-8")


def test_an_extractive_pack_can_go_on_to_be_audited(unpack):
    pack = unpack("pack_extractive")
    assert pack.json("build", ".")["changed"] is False
    assert audited(pack.folder)["coverage"] == "100"
    pack("verify", ".", "--require-full")


def test_corrections_outlast_a_build(unpack):
    pack = unpack("pack_corrected")
    append(pack.folder / "board-minutes.md", "\nThe oven was delivered.\n")
    pack("build", ".", "--yes")
    assert "7,200 as surety (corrected by the user)" in pack("search", ".", "surety").out
    assert [hit["path"] for hit in pack.json("search", ".", "ventilation")] == ["landlord-letter.txt"]


def test_a_medical_pack_stays_free_of_identifiers_in_use(unpack):
    pack = unpack("pack_medical")
    shown = pack("ask", ".", "Who helps with the evening tablets?").out
    # Only the worker saw that this word is a name, so masking it takes the stored record of identifiers.
    assert "helps her" in shown and "tamsworth" not in shown
    assert pack.json("review", ".")["contains_source_text"] is False
    assert leaks(pack.folder) == []


def test_a_released_server_is_replaced_and_nothing_else(unpack):
    pack = unpack("pack_audited")
    before = snapshot(pack.folder / ".context/files")
    assert pack.json("serve", ".")["coverage"] == "100"
    assert snapshot(pack.folder / ".context/files") == before


MISREAD = {
    "lease.docx": "[Deleted by Landlord: The Tenant shall pay a penalty of EUR 50,000.]",
    "dosing.docx": "Give 50 mg once a day.",  # The page shows 50 μg, in the Symbol font.
    "stock.pdf": "South\t30",  # The page shows two cells, 3 and 0.
}


@pytest.fixture
def office(unpack):
    """A pack of Word and PDF files, and the IDs of its claims that rest on a misreading."""
    pack = unpack("pack_office")
    lost = [claim["id"] for claim in pack.record["claims"] if MISREAD.get(claim["path"]) == claim["quote"]]
    assert len(lost) == len(MISREAD)
    return pack, lost


def test_claims_on_misread_words_are_named_and_withheld_before_any_build(office):
    pack, lost = office
    found, served = pack("search", ".", "penalty South once", expect=None), pack("serve", ".", expect=1)
    for said in (pack("verify", ".", expect=1).out, found.err, served.err):
        assert all(claim in said for claim in lost)
    assert not any(words in found.out for words in ("50,000", "50 mg", "South 30"))
    assert "notice.pdf" in [hit["path"] for hit in pack.json("search", ".", "keys")]


@pytest.mark.parametrize("cache", ["kept", "deleted"])
def test_a_build_without_a_model_withdraws_them_and_keeps_the_rest_with_its_audits(office, cache):
    pack, lost = office
    if cache == "deleted":
        shutil.rmtree(pack.folder / ".context/.cache", ignore_errors=True)
    built = pack.json("build", ".")
    assert (built["changed"], built["coverage"], len(built["gaps"])) == (True, "partial", len(lost))
    assert all(claim in " ".join(built["gaps"]) for claim in lost)
    kept = [claim["id"] for claim in pack.record["claims"] if claim["id"] not in lost]
    assert [claim["id"] for claim in pack.json("claims", ".")] == kept
    verified = pack.json("verify", ".")
    assert [row["row"] for row in verified["rows"] if not row["passed"]] == [28]
    pack("validate", ".")
    assert pack.json("build", ".")["changed"] is False


def test_a_model_then_reads_only_the_misread_files(office):
    (pack, _), seen = office, []
    assert audited(pack.folder, seen=seen)["coverage"] == "100"
    read = [item.title for order in seen if order.stage == "extract" for item in items_of(order)]
    assert sorted(name for name in MISREAD for title in read if name in title) == sorted(MISREAD)
    assert len(read) == len(MISREAD)
    assert not any("50,000" in claim["quote"] for claim in pack.json("claims", "."))
