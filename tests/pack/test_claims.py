"""What happens to a writer's claims: on submission, in Pass B, and in the audits."""

import json

import pytest

from support import pack_worker
from support.commands import loccit, write_tree
from support.pack_packs import audited, dossier, failed_rows, stored
from support.pack_worker import SURE

FILES = {
    "v1.md": "The Tenant shall not sublet the flat.\n\nThe fee is 40 euros.\n\nThe cap is 14,000 euros.\n",
    "v2.md": "The Landlord keeps the spare key.\n",
}


def claim(quote, at="L1", text=None):
    return {"type": "spec", "name": "Fact", "text": text or quote, "at": at, "quote": quote}


def adding(*claims):
    def extract(item):
        note = pack_worker.extract(item)
        return {**note, "claims": [*note["claims"], *claims]} if "v1.md" in item.title else note

    return extract


def submit_by_hand(folder, reply_for, expect):
    [order] = audited(folder, stop_before="extract")
    reply = reply_for(loccit("order", "show", folder, order.id).out)
    result = loccit("order", "submit", folder, order.id, "-", stdin=json.dumps(reply), expect=expect)
    return result.out + result.err


@pytest.mark.parametrize(
    ("bad", "nearest"),
    [
        (claim("shall sublet the flat"), "shall not sublet"),
        (claim("The fee is 90 euros", "L3"), "The fee is 40"),
        (claim("4,000 euros", "L5"), "14,000"),
        (claim("The Landlord keeps the spare key"), "refused"),
        (claim("the"), "too short"),
    ],
)
def test_a_quote_that_is_not_in_its_file_is_refused_with_the_nearest_text(tmp_path, bad, nearest):
    folder = write_tree(tmp_path / "f", FILES)
    said = submit_by_hand(folder, lambda order: pack_worker.reply_to(order, extract=adding(bad)), 0)
    assert nearest in said
    seen = []
    audited(folder, seen=seen)
    assert f'quote "{bad["quote"]}"' in seen[0].section("Item 1: issues")
    assert bad["quote"] not in [c["quote"] for c in stored(folder, "claims.jsonl") if c["source"] == "v1.md"]


def test_a_reply_about_a_file_that_is_not_in_the_order_is_refused(tmp_path):
    def reply_for(order):
        return {"answers": [{**pack_worker.reply_to(order)["answers"][0], "item": 9}]}

    assert "Item 9 is not in this order" in submit_by_hand(write_tree(tmp_path / "f", FILES), reply_for, 1)


def test_a_wrong_location_is_corrected_when_the_quote_is_unique(tmp_path):
    folder = write_tree(tmp_path / "f", FILES)
    audited(folder, extract=adding(claim("cap is 14,000", at="L1")))
    [moved] = [c for c in stored(folder, "claims.jsonl") if c["moved"]]
    assert (moved["quote"], moved["loc"]) == ("cap is 14,000", "L5")


def blind_to(words):
    def red_team(item):
        verdict, lines = pack_worker.red_team(item), dict(pack_worker.lines_in(item["note"]))
        return {
            **verdict,
            "faults": [fault for fault in verdict["faults"] if words not in lines[fault["line"]]],
        }

    return red_team


def test_a_wrong_number_on_a_true_quote_goes_to_the_auditor_outside_the_sample(tmp_path):
    filler = "".join(
        f"\nClause {chr(97 + n // 26)}{chr(97 + n % 26)} binds nobody at all.\n" for n in range(400)
    )
    folder, seen = write_tree(tmp_path / "f", {"v1.md": FILES["v1.md"] + filler}), []
    wrong = [claim("The fee is 40", "L3", f"The fee is {n} exactly") for n in (90, 91, 92, 93, 94, 95)]
    audited(folder, extract=adding(*wrong), red_team=blind_to("exactly"), seen=seen)
    assert "the cited text lacks 90" in next(order.text for order in seen if order.stage == "check")
    shown = "".join(order.text for order in seen if order.stage == "spot-check")
    assert all(entry["text"] in shown for entry in wrong)
    audit = stored(folder, "audits.json")["spot_check"]
    assert len(audit["items"]) == 60
    assert sum(not item["passed"] for item in audit["items"] + audit["aside"]) == 6
    assert "exactly" not in stored(folder, "files/v1.md.md")
    assert loccit("verify", folder).code == 0


@pytest.mark.parametrize("wrong", ["30 weeks", "USD 500", "5 mg"])
def test_a_figure_with_another_unit_is_doubtful(tmp_path, wrong):
    source = "Within 30 days the buyer pays EUR 500 for each 5 kg."
    folder, seen = write_tree(tmp_path / "f", {"v1.md": source + "\n"}), []
    audited(folder, extract=adding(claim("the buyer pays", "L1", f"It is {wrong}")), seen=seen)
    assert f"the cited text lacks {wrong}." in next(order.text for order in seen if order.stage == "check")


def test_the_writer_is_told_which_passages_no_claim_covers(tmp_path):
    def forgetful(item):
        note = pack_worker.extract(item)
        return {**note, "claims": [c for c in note["claims"] if "deposit" not in c["text"]]}

    folder = dossier(tmp_path)
    assert audited(folder, extract=forgetful)["coverage"] == "100"
    assert "a deposit of EUR 7,200" in stored(folder, "files/lease.md.md")


def test_a_note_that_the_red_team_fails_is_repaired_and_the_first_rate_stays_visible(tmp_path):
    folder, seen = write_tree(tmp_path / "f", FILES), []
    false = claim("shall not sublet", text="The Tenant is free to sublet.")
    result = audited(
        folder, extract=adding(false), repair=lambda i: {"claims": [], "remove": [1], **SURE}, seen=seen
    )
    assert result["coverage"] == "100"
    assert [len(pack_worker.items_of(order)) for order in seen if order.stage == "red-team"] == [2, 1]
    assert "Before repairs: 50%" in stored(folder, "RED_TEAM.md")
    assert "free to sublet" not in stored(folder, "files/v1.md.md")


def test_a_note_that_outlasts_two_repairs_is_low_and_named(tmp_path):
    folder, seen = write_tree(tmp_path / "f", FILES), []

    def never_content(item):
        omission = {"topic": "The spare key", "at": "L1", "quote": "The fee is 40"}
        verdict = pack_worker.red_team(item)
        notes = pack_worker.lines_in(item["note"])
        purpose = next(number for number, line in notes if "Purpose" in line)
        faults = [*verdict["faults"], {"line": purpose, "issue": "Too vague."}]
        return {"faults": faults, "omissions": [omission]} if "v1.md" in item.title else verdict

    result = audited(folder, red_team=never_content, seen=seen)
    assert sum(order.stage == "repair" for order in seen) == 2
    assert failed_rows(folder) == {10}
    assert any(gap.startswith("v1.md: its note is LOW") for gap in result["gaps"])
    assert "Too vague." in stored(folder, "files/v1.md.md").partition("## Open questions")[2]


def test_a_failed_sample_stands_as_measured_and_a_later_build_repairs_and_draws_afresh(tmp_path):
    folder = write_tree(tmp_path / "f", FILES)
    false = claim("shall not sublet", text="The Tenant is free to sublet.")
    audited(folder, extract=adding(false), red_team=blind_to("free to sublet"))
    first = stored(folder, "audits.json")["spot_check"]
    assert stored(folder, "index.json")["metrics"]["spot_check_pass_rate"] == 80
    assert "free to sublet" not in stored(folder, "files/v1.md.md")
    assert audited(folder)["coverage"] == "100"
    second = stored(folder, "audits.json")["spot_check"]
    assert second["seed"] != first["seed"]
    assert [(attempt["passed"], attempt["n"]) for attempt in second["attempts"]] == [(4, 5), (4, 4)]


def test_notes_that_no_repair_changed_never_get_a_second_draw(tmp_path):
    folder, seen = dossier(tmp_path), []
    unable = {"answer": "The notes do not say.", "lines": [], "confidence": "LOW"}
    audited(folder, answer=lambda item: unable)
    result = audited(folder, repair=lambda item: {"claims": [], **SURE}, seen=seen)
    assert {order.stage for order in seen} == {"repair"}
    assert (result["coverage"], result["changed"]) == ("partial", False)


def test_plants_reach_neither_the_pack_nor_its_rates(tmp_path):
    folder, planted = dossier(tmp_path), []

    def noting(item):
        verdict = pack_worker.spot_check(item)
        planted.extend([item["claim"].partition(": ")[2]] * (not verdict["supported"]))
        return verdict

    metrics = audited(folder, spot_check=noting)["metrics"]
    assert (metrics["spot_check_pass_rate"], metrics["spot_check_catch_rate"]) == (100, 100)
    everything = "".join(
        path.read_text(encoding="utf-8") for path in (folder / ".context").glob("*.*") if path.is_file()
    )
    assert len(planted) >= 5
    assert not any(text in everything for text in planted)
