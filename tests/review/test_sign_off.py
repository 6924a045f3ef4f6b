"""`loccit sign-off`, on saved files as the page writes them."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from loccit._store.schema import schema_errors
from support import pack_clinic
from support.commands import edit, loccit, snapshot, write_tree
from support.pack_packs import built, dossier, stored
from support.paths import SCRIPTS
from support.review_pages import data_of, reviewed, saved_file
from support.tables import cell_of, filled, folder_with_columns

LATER = "2031-01-01T00:00:00.000Z"


@pytest.fixture
def deals(tmp_path):
    folder, columns = folder_with_columns(tmp_path)
    filled(folder, *columns, "--output", tmp_path / "t.html")
    return folder


@pytest.fixture
def page(deals):
    return deals.parent / "t.html"


def standings(folder):
    entries = loccit("table", folder, "--json").json["sign_offs"]
    return [(entry["path"], entry["column"], entry["by"], entry["standing"]) for entry in entries]


def test_each_person_s_latest_word_is_kept(deals, page):
    first = saved_file(page, "A", {"fee/alder.txt": {}, "ends/alder.txt": {}})
    other = saved_file(page, "B", {"fee/alder.txt": {"checked": False, "comment": "Net?"}})
    later = saved_file(page, "A", {"ends/alder.txt": {"checked": False}}, LATER)
    for file in (first, other, later):
        loccit("sign-off", deals, file)
    assert loccit("sign-off", deals, first, "--json").json["known"] == 2
    assert standings(deals) == [("alder.txt", "fee", "A", "checked"), ("alder.txt", "fee", "B", "comment")]
    assert schema_errors("stored/review-sign-offs", stored(deals, "tables/main/sign-offs.json")) == []
    assert "Signed off: 1 of 9 cells." in loccit("table", deals).out


def test_a_tick_follows_a_renamed_file_and_lapses_with_its_answer(deals, page):
    loccit("sign-off", deals, saved_file(page, "A", {"fee/alder.txt": {}, "fee/birch.txt": {}}))
    (deals / "alder.txt").rename(deals / "ash.txt")
    loccit("table", deals, "--correct", "birch.txt", "fee", "1 EUR")
    assert standings(deals) == [("ash.txt", "fee", "A", "checked"), ("birch.txt", "fee", "A", "lapsed")]


def test_what_cannot_be_taken_in_is_named_and_the_rest_is_kept(deals, page):
    changes = {
        "fee/alder.txt": {"correction": {"value": "5 EUR"}},
        "ends/birch.txt": {"correction": {"value": "soon"}},
        "fee/birch.txt": {"correction": {"value": "5 EUR", "quote": "words that are not there"}},
        "fee/cedar.txt": {},
    }
    file = saved_file(page, "A", changes)
    edit(deals / "alder.txt", "Supply", "Sales")
    result = loccit("sign-off", deals, file, "--json", expect=1).json
    assert [result[kind] for kind in ("checked", "corrected", "lapsed", "refused")] == [1, 0, 1, 2]
    assert "'soon' does not fit ends" in result["problems"][1]
    table = loccit("table", deals, "--json").json
    assert table["counts"]["corrected"] == 0
    assert table["sign_offs"][0]["comment"] == "(Correction not made: 5 EUR)"


def test_work_goes_on_in_a_page_that_was_not_reloaded(deals, page):
    first = saved_file(page, "A", {"fee/alder.txt": {"correction": {"value": "5 EUR"}}})
    second = saved_file(page, "A", {"fee/alder.txt": {"correction": {"value": "6 EUR"}}}, LATER)
    for file in (first, second):
        loccit("sign-off", deals, file)
    assert cell_of(loccit("table", deals, "--json").json, "alder.txt", "fee")["value"] == "6 EUR"
    undo = {"fee/alder.txt": {"checked": False, "correction": {"undo": True}}}
    loccit("sign-off", deals, saved_file(page, "B", undo))
    assert cell_of(loccit("table", deals, "--json").json, "alder.txt", "fee")["value"] == "1200.50 EUR"


def test_a_wrong_file_or_folder_changes_nothing(deals, page, tmp_path):
    file = saved_file(page, "A", {"fee/alder.txt": {}})
    other, columns = folder_with_columns(tmp_path / "other", {"x.txt": "fee: EUR 1"})
    assert "has no table 'main'" in loccit("sign-off", other, file, expect=2).err
    filled(other, *columns)
    before = snapshot(other)
    assert "Name the folder" in loccit("sign-off", other, file, expect=2).err
    for text in ("{", "[]", json.dumps({"kind": "table"}), json.dumps({"schema_version": 2})):
        file.write_text(text)
        assert file.name in loccit("sign-off", other, file, expect=2).err
    assert snapshot(other) == before


def test_an_edited_export_is_left_alone(deals, page, tmp_path):
    loccit("table", deals, "--output", tmp_path / "t.csv")
    edit(tmp_path / "t.csv", "alder", "mine")
    result = loccit("sign-off", deals, saved_file(page, "A", {"fee/alder.txt": {}}))
    assert ("t.csv was edited" in result.err, f"Written: {page}" in result.out) == (True, True)
    assert "mine" in (tmp_path / "t.csv").read_text("utf-8")


def test_a_medical_pack_masks_what_people_typed(tmp_path):
    clinic = write_tree(tmp_path / "care", pack_clinic.FILES)
    built(clinic, "--domain", "legal")
    said = {"comment": "Ask Osric Page."}
    file = saved_file(reviewed(clinic), "A", {stored(clinic, "claims.jsonl")[0]["id"]: said})
    loccit("sign-off", clinic, file.rename(tmp_path / "first.json"))
    built(clinic, "--domain", "medical")
    assert not (clinic / ".context/sign-offs.json").exists()

    claim = next(claim["id"] for claim in stored(clinic, "claims.jsonl") if claim["role"] == "key")
    file = saved_file(reviewed(clinic), "A", {claim: said | {"correction": {"value": "Osric Page is well."}}})
    assert loccit("sign-off", clinic, file.rename(tmp_path / "second.json"), "--json").json["corrected"] == 1
    assert pack_clinic.leaks(clinic) == []
    summary = data_of(clinic / ".context/review.html")["summary"]
    [entry] = summary["signOffs"]
    assert entry["basis"] in [f["basis"] + key for f in summary["files"] for key in f["ids"].split()]
    loccit("correct", clinic, claim, "--undo")
    assert claim in [claim["id"] for claim in stored(clinic, "claims.jsonl")]


def test_the_page_s_command_starts_loccit_as_it_was_started(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n')
    (tmp_path / "bin/python3").chmod(0o755)
    environment = {**os.environ, "PATH": str(tmp_path / "bin")}
    subprocess.run([sys.executable, SCRIPTS / "run.py", "review", folder], env=environment, check=True)
    launcher = data_of(folder / ".context/review.html")["summary"]["launcher"]
    subprocess.run(f"{launcher} sign-off --help", shell=True, env=environment, check=True)
