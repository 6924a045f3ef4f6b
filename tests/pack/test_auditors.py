"""Auditors who take a short cut void their audit, and a rate comes only from passages that can measure."""

import re
from difflib import SequenceMatcher

import pytest

from support import pack_worker
from support.commands import write_tree
from support.pack_packs import audited, dossier, failed_rows, stored
from support.pack_worker import SURE, items_of, lines_in, units_in


def text_of(excerpt):
    return " ".join(words for _, words in units_in(excerpt))


def is_a_copy(said, source):
    return said.casefold() in source.casefold()


def has_no_new_number(said, source):
    return set(re.findall(r"\d+", said)) <= set(re.findall(r"\d+", source))


def is_nearly_a_copy(said, source):
    blocks = SequenceMatcher(None, said.split(), source.split(), autojunk=False).get_matching_blocks()
    return 3 * sum(block.size for block in blocks) >= 2 * len(said.split())


def auditors_who(holds):
    """For each audit, its stage and an auditor who judges by `holds(statement, source)`."""

    def said(line):
        return line.partition(": ")[2]

    def red_team(item):
        cited = [(n, line) for n, line in lines_in(item["note"]) if line.startswith("[")]
        faults = [n for n, line in cited if not holds(said(line), text_of(item["source"]))]
        return {"faults": [{"line": n, "issue": "No."} for n in faults], "omissions": []}

    def spot_check(item):
        return {"supported": holds(said(item["claim"]), text_of(item["cited text"]))}

    def probe(item):
        lines = [n for n, line in lines_in(item["lines"]) if holds(said(line), text_of(item["slice"]))]
        return {"verdict": "covered", "lines": lines} if lines else {"verdict": "missing", "missing": "All."}

    def grade(item):
        known = " ".join([*item.all("expected"), *map(text_of, item.all("source"))])
        return {"grade": "PASS" if holds(item["answer to"], known) else "FAIL", "why": "Compared."}

    return {"red_team": red_team, "spot_check": spot_check, "probe": probe, "grade": grade}


@pytest.mark.parametrize("holds", [is_a_copy, has_no_new_number, is_nearly_a_copy])
@pytest.mark.parametrize(
    ("stage", "audit"),
    [("red_team",) * 2, ("spot_check",) * 2, ("probe", "omission_probe"), ("grade", "self_test")],
)
def test_an_auditor_who_takes_a_short_cut_voids_the_audit(tmp_path, holds, stage, audit):
    folder = dossier(tmp_path)
    assert audited(folder, **{stage: auditors_who(holds)[stage]})["coverage"] == "partial"
    assert 29 in failed_rows(folder)
    assert stored(folder, "index.json")["metrics"][f"{audit}_pass_rate"] is None


def test_plants_are_of_several_kinds_and_bring_no_new_number(tmp_path):
    folder, seen = dossier(tmp_path), []
    assert audited(folder, seen=seen)["coverage"] == "100"
    audits = stored(folder, "audits.json")
    kinds = {p["kind"] for name in ("red_team", "spot_check") for p in audits[name]["rounds"][0]["plants"]}
    assert len(kinds & {"value", "party", "modal", "negation", "unit"}) >= 3
    for item in (item for order in seen if order.stage == "spot-check" for item in items_of(order)):
        assert has_no_new_number(re.sub(r" \(see .*", "", item["claim"]), text_of(item["cited text"]))


def test_not_every_note_gets_a_plant(tmp_path):
    files = {
        f"f{n}.txt": f"Supplier {'abcdefghijklmnopqrst'[n] * 4} shall deliver within {n + 11} days.\n"
        for n in range(20)
    }
    folder = write_tree(tmp_path / "f", files)
    audited(folder)
    assert len(stored(folder, "audits.json")["red_team"]["rounds"][0]["plants"]) == 5


def word(number):
    return "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{number:03}")


def terms(tmp_path, count=90, formulas=0):
    duties = [
        f"The buyer shall pay the {word(n)} charge within {n + 40} days of notice." for n in range(count)
    ]
    recitals = [
        f"NOW, THEREFORE, the parties hereby agree as set out under {word(500 + n)}." for n in range(formulas)
    ]
    return write_tree(tmp_path / "f", {"terms.txt": "\n\n".join([*duties, *recitals]) + "\n"})


def writer_without(unwanted):
    def extract(item):
        reply = pack_worker.extract(item)
        return {**reply, "claims": [claim for claim in reply["claims"] if not unwanted(claim["text"])]}

    return {"extract": extract, "check": lambda item: {"claims": [], **SURE}}


def test_a_trivial_passage_is_replaced_and_never_repaired(tmp_path):
    folder, seen = terms(tmp_path, 40, formulas=15), []

    def questions(item):
        return {"trivial": [1]} if "THEREFORE" in item["passage"] else pack_worker.questions(item)

    def probe(item):
        verdict = pack_worker.probe(item)
        is_formula = "THEREFORE" in item["slice"] and "THEREFORE" not in item["lines"]
        return {"verdict": "trivial"} if is_formula else verdict

    writer = writer_without(lambda text: "THEREFORE" in text)
    assert audited(folder, seen=seen, questions=questions, probe=probe, **writer)["coverage"] == "100"
    for name in ("self_test", "omission_probe"):
        audit = stored(folder, "audits.json")[name]
        assert (len(audit["items"]), bool(audit["trivial"])) == (20, True)
    assert "THEREFORE" not in stored(folder, "SELF_TEST.md")
    assert "trivial passages set aside" in stored(folder, "SELF_TEST.md")
    assert "repair" not in {order.stage for order in seen}


def test_calling_everything_trivial_earns_nothing(tmp_path):
    folder = dossier(tmp_path)
    audited(folder, questions=lambda item: {"trivial": [1]}, probe=lambda item: {"verdict": "trivial"})
    assert failed_rows(folder) >= {11, 14, 29}


def asked_about(folder, name):
    return {
        spot["place"]["loc"]: item["passed"]
        for item in stored(folder, "audits.json")[name]["items"]
        for spot in item["spots"]
    }


def test_a_second_build_is_measured_on_passages_that_no_repair_has_seen(tmp_path):
    folder, seen = terms(tmp_path, 300), []
    audited(folder, **writer_without(lambda text: re.search(r"[05] days", text)))
    assert failed_rows(folder) & {11, 14}
    audited(folder, seen=seen)
    shown = {
        loc
        for order in seen
        if order.stage == "repair"
        for i in items_of(order)
        for loc, _ in units_in(i["source text"])
    }
    assert shown
    for name in ("self_test", "omission_probe"):
        assert len(asked_about(folder, name)) == 20
        assert shown.isdisjoint(asked_about(folder, name))


def test_a_mended_note_is_read_again_only_around_the_change(tmp_path):
    folder, seen = terms(tmp_path, 120), []

    def extract(item):
        reply = pack_worker.extract(item)
        reply["claims"][60]["text"] = reply["claims"][60]["text"].replace("shall", "shall not")
        return reply

    def repair(item):
        return {**pack_worker.revise(item), "remove": [1]}

    assert audited(folder, seen=seen, extract=extract, repair=repair)["coverage"] == "100"
    first, second = (order for order in seen if order.stage == "red-team")
    [excerpt] = [item["source"] for item in items_of(second)]
    assert word(60) in excerpt
    assert 5 * len(excerpt) < len(items_of(first)[0]["source"])
    assert f"shall pay the {word(60)}" in stored(folder, "files/terms.txt.md")


def test_the_spot_check_sees_the_sentences_of_a_page_that_bear_on_the_claim(tmp_path):
    filler = [
        f"The clerk shall file the {word(n)} form with the registry in the usual way." for n in range(40)
    ]
    page = " ".join(["Rent is payable monthly in advance.", *filler, "It amounts to EUR 2,400."])
    folder, seen = write_tree(tmp_path / "f", {"lease.txt": page + "\n"}), []
    claim = {
        "type": "spec",
        "name": "Rent",
        "text": "EUR 2,400 monthly",
        "at": "L1",
        "quote": "payable monthly in advance",
    }
    writer = {
        "extract": lambda i: {**pack_worker.extract(i), "claims": [claim]},
        "check": lambda i: {"claims": [], **SURE},
    }
    careful = {"red_team": lambda i: {"faults": [], "omissions": []}}
    audited(folder, seen=seen, **writer, **careful)
    shown = items_of(next(order for order in seen if order.stage == "spot-check"))[0]["cited text"]
    assert "payable monthly" in shown and "EUR 2,400" in shown
    assert word(20) not in shown
    # This auditor knows no paraphrase, so it fails the claim, and must then be shown all that it cites.
    again = [item for order in seen if order.stage == "spot-check" for item in items_of(order)]
    assert [word(20) in i["cited text"] for i in again if i["claim"] == "Rent: EUR 2,400 monthly"] == [
        False,
        True,
    ]
