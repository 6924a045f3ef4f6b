"""What a correction does to the rest of a pack, and taking it back."""

import shutil

import pytest

from support import pack_worker
from support.commands import edit, loccit, snapshot
from support.pack_packs import audited, built, dossier, stored
from support.paths import EXAMPLES
from support.review_pages import data_of, reviewed


@pytest.fixture
def finished(tmp_path):
    folder = shutil.copytree(EXAMPLES / "dossier-with-pack", tmp_path / "dossier-with-pack")
    # Its reports are an earlier release's until something is published.
    claim = claim_with(folder, "36 months")
    for change in ("--strike", "--undo"):
        loccit("correct", folder, claim, change)
    return folder


def claim_with(folder, words):
    return next(c["id"] for c in stored(folder, "claims.jsonl") if words in c["text"] and c["role"] == "key")


def lists_of(folder):
    digest = data_of(reviewed(folder))["summary"]["digest"]
    return {entry["key"]: entry["bullets"] for entry in digest["lists"]}


def substance(folder):
    names = ("claims.jsonl", "notes.jsonl", "audits.json", "findings.json", "DIGEST.md", "CONFLICTS.md")
    return {name: stored(folder, name) for name in names}


def test_only_what_rests_on_the_claim_goes_stale(finished):
    before = lists_of(finished)
    event = next(bullet for bullet in before["timeline"] if len(bullet["cites"]) == 1)
    loccit("correct", finished, event["cites"][0]["claim"], "--text", "It happened on 9 September 2031.")
    built(finished)
    after = lists_of(finished)
    assert [after["timeline"][-1][field] for field in ("date", "stale")] == ["2031-09-09", True]
    assert after["timeline"][:-1] == [bullet for bullet in before["timeline"] if bullet != event]
    digest = stored(finished, "DIGEST.md")
    assert ("9 September 2031" in digest, event["text"] in digest) == (True, False)
    summary = data_of(reviewed(finished))["summary"]
    assert summary["coverage"] == "partial"
    assert all(audit["rates"] and "it ran before" in audit["remark"] for audit in summary["audits"])
    assert not any("void" in stored(finished, name) for name in ("INDEX.md", "RED_TEAM.md", "SELF_TEST.md"))


@pytest.mark.parametrize("change", [["--strike"], ["--text", "The rent is EUR 1."]])
def test_an_undo_gives_the_pack_back(finished, change):
    before = substance(finished)
    disputed = next(item for item in before["findings.json"]["conflicts"]["items"] if not item["rule"])
    claim = disputed["claims"][0]
    loccit("correct", finished, claim, *change)
    assert disputed not in stored(finished, "findings.json")["conflicts"]["items"]
    loccit("correct", finished, claim, "--undo")
    for _ in range(2):
        assert substance(finished) == before
        assert built(finished)["coverage"] == "100"
    loccit("verify", finished)
    loccit("validate", finished)
    assert "nothing to undo" in loccit("correct", finished, claim, "--undo", expect=2).err


def test_the_same_words_change_nothing(finished):
    claim = next(claim for claim in stored(finished, "claims.jsonl") if claim["role"] == "key")
    before = snapshot(finished)
    assert "nothing was changed" in loccit("correct", finished, claim["id"], "--text", claim["text"]).err
    assert snapshot(finished) == before


def test_corrections_are_taken_back_one_by_one_even_from_a_rewritten_note(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    claim = claim_with(folder, "a deposit of")
    for text in ("First.", "Second."):
        loccit("correct", folder, claim, "--text", text)
    edit(folder / "lease.md", "laws of Ireland", "laws of Malta")
    built(folder)
    for gone, back in (("Second.", "First."), ("First.", "a deposit of")):
        loccit("correct", folder, claim_with(folder, gone), "--undo")
        built(folder)
        texts = [c["text"] for c in stored(folder, "claims.jsonl")]
        assert (gone in texts, sum(back in text for text in texts)) == (False, 1)


@pytest.mark.parametrize("flags", [(), ("--split",)])
def test_code_s_timeline_follows_a_correction_and_a_strike(tmp_path, flags):
    folder = dossier(tmp_path)
    built(folder, *flags)
    first, second = [b for b in lists_of(folder)["timeline"] if b["cites"][0]["claim"]][:2]
    loccit("correct", folder, first["cites"][0]["claim"], "--text", "It is due on 9 September 2099.")
    loccit("correct", folder, second["cites"][0]["claim"], "--strike")
    built(folder)
    lists = lists_of(folder)
    assert lists["timeline"][-1]["date"] == "2099-09-09"
    assert any("9 September 2099" in bullet["text"] for bullet in lists["actions"])
    assert not {first["text"], second["text"]} & {b["text"] for bullets in lists.values() for b in bullets}


@pytest.mark.parametrize("flags", [(), ("--split",)])
def test_a_model_s_build_ends_the_staleness(tmp_path, flags):
    folder = dossier(tmp_path)
    audited(folder, *flags)
    claim = next(c for c in loccit("claims", folder, "--json").json if "a deposit of" in c["text"])
    loccit("correct", folder, claim["id"], "--text", claim["quote"], "--name", "Mine")
    assert all(audit["rates"] for audit in data_of(reviewed(folder))["summary"]["audits"])
    assert "A model wrote this before" in stored(folder, "DIGEST.md")
    audited(folder, digest=lambda item: {**pack_worker.digest(item), "tldr": "Written anew."})
    digest = stored(folder, "DIGEST.md")
    assert ("Written anew." in digest, "A model wrote this before" in digest) == (True, False)
