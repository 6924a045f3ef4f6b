"""Documents that change one another, in `table`, `ask` and `check`. Every party here is invented."""

import json
from pathlib import Path

import pytest

from loccit._answers.families.records import Card, Change, Identity
from loccit._answers.families.resolving import links_among
from support import table_worker
from support.commands import loccit, write_tree
from support.orders import answer_orders, parse_order
from support.pack_use import asked, citing

PARTIES = "Parties: Marlow Ferries and Osier Tours\n"
FILES = {
    "charter.txt": f"Title: Ferry Charter\n{PARTIES}Date: 2023-01-10\nhire: 850 a day\nberth: North Quay\n",
    "a1.txt": f"Title: Amendment 1\n{PARTIES}Date: 2024-01-01\n"
    "Amends Ferry Charter of 2023-01-10 from 2024-01-01\nhire: 900 a day\n",
    "a2.txt": f"Title: Amendment 2\n{PARTIES}Date: 2024-05-01\n"
    "Amends Ferry Charter of 2023-01-10 from 2024-05-01 until 2024-09-30\nberth: Mill Steps\n",
    "other.txt": "Title: Ferry Charter\nParties: Marlow Ferries and Teal Weddings\n"
    "Date: 2023-01-10\nhire: 700 a day\n",
}
COLUMNS = ("--ask", "hire (text): What is the hire?", "--ask", "berth (text): Which berth?")


@pytest.fixture
def folder(tmp_path):
    return write_tree(tmp_path / "charters", FILES)


def tabled(folder, *flags, worker=table_worker.reply_to, seen=None):
    state = loccit("table", folder, *COLUMNS, "--worker", "host", "--yes", "--json", *flags).json
    summary = answer_orders(Path(state["run"]), worker, seen=seen).summary if "run" in state else state
    return {row["path"]: row for row in summary["rows"]}


@pytest.mark.parametrize(
    ("day", "hire", "berth"),
    [
        ("2023-12-31", ("850 a day", "charter.txt"), ("North Quay", "charter.txt")),
        ("2024-09-30", ("900 a day", "a1.txt"), ("Mill Steps", "a2.txt")),
        ("1 October 2024", ("900 a day", "a1.txt"), ("North Quay", "charter.txt")),
    ],
)
def test_a_family_shares_a_row_with_the_terms_of_the_day(folder, day, hire, berth):
    rows = tabled(folder, "--families", "--as-of", day)
    assert list(rows) == ["charter.txt", "other.txt"]
    cells = rows["charter.txt"]["cells"]
    assert [(cell["value"], cell["evidence"][-1]["path"]) for cell in cells.values()] == [hire, berth]
    assert rows["charter.txt"]["amended_by"] == ["a1.txt", "a2.txt"]


def test_a_table_keeps_its_day_and_another_day_costs_only_the_family(folder):
    tabled(folder, "--as-of", "2024-06-01")
    again = loccit("table", folder, "--json").json
    assert (again["as_of"], again["counts"]["unjudged"]) == ("2024-06-01", 0)
    seen = []
    tabled(folder, "--as-of", "2025-01-01", seen=seen)
    assert "families" not in [order.stage for order in seen]
    assert not any("Teal Weddings" in order.text or "Mill Steps" in order.text for order in seen)
    assert len(tabled(folder, "--no-families")) == 4


def test_without_the_flag_a_row_says_which_files_amend_it(folder):
    rows = tabled(folder)
    assert rows["charter.txt"]["cells"]["hire"]["value"] == "850 a day"
    assert [rows[path]["amended_by"] for path in ("charter.txt", "other.txt")] == [["a1.txt", "a2.txt"], []]
    assert "a1.txt (L4) amends charter.txt, with effect from 2024-01-01" in loccit("table", folder).out


def test_a_change_late_in_a_long_file_is_found_by_its_reader(folder):
    head, change = FILES["a1.txt"].split("Amends")
    write_tree(folder, {"a1.txt": head + "The deck is swabbed daily.\n" * 400 + f"Amends{change}"})
    assert tabled(folder, "--as-of", "2025-01-01")["charter.txt"]["cells"]["hire"]["value"] == "900 a day"


def test_an_amendment_of_a_missing_document_keeps_its_row_and_is_marked(folder):
    (folder / "charter.txt").unlink()
    rows = tabled(folder, "--families")
    assert list(rows) == ["a1.txt", "a2.txt", "other.txt"]
    assert "No file here is that document of 2023-01-10" in rows["a1.txt"]["cells"]["hire"]["reason"]


@pytest.mark.parametrize(
    ("fault", "outcome"),
    [({"quote": "The charter is void"}, "not live text"), ({"from": "2024-02-30"}, "is no date")],
)
def test_an_invented_change_is_refused(folder, fault, outcome):
    def worker(text):
        reply, order = table_worker.reply_to(text), parse_order(text)
        if order.stage == "families" and not order.refusal:
            reply["answers"][0]["changes"][0] |= fault
        return reply

    seen = []
    tabled(folder, "--families", worker=worker, seen=seen)
    assert outcome in seen[1].refusal


def test_a_date_that_the_file_lacks_marks_the_row(folder):
    def worker(text):
        return json.dumps(table_worker.reply_to(text)).replace(
            '"until": "2024-09-30"', '"until": "2024-08-31"'
        )

    cell = tabled(folder, "--families", worker=worker)["charter.txt"]["cells"]["berth"]
    assert "does not state 2024-08-31" in cell["reason"]


@pytest.mark.parametrize(
    ("named", "target"),
    [
        (Identity("Distribution Agreement", ["A.B. Watley, Inc.", "Osier"], None), "old"),
        (Identity("the Agreement", ["Osier Ltd", "AB Wately"], "2020-01-01"), "old"),
        (Identity("Distributor Agreement", ["Osier", "AB Wately"], "2019-01-01"), None),
        (Identity("Distributor Agreement", ["Osier", "Teal"], "2020-01-01"), None),
        (Identity("Order 7", ["Osier", "AB Wately"], None), "seven"),
        (Identity("Order", ["Osier", "AB Wately"], None), None),
        (Identity("Order 9", ["Osier", "AB Wately"], None), None),
    ],
)
def test_the_other_document_is_resolved_or_left_open(named, target):
    parties = ["Osier Ltd", "AB Wately, Inc."]
    cards = {
        "old": Card(Identity("DISTRIBUTOR AGREEMENT", parties, "2020-01-01")),
        "seven": Card(Identity("Order 7", parties, "2021-01-01")),
        "eight": Card(Identity("Order 8", parties, "2021-02-01")),
        "new": Card(Identity("Amendment", parties, "2022-01-01"), [Change("amends", named, "L1")]),
    }
    [link] = links_among(cards)
    assert (link.target, bool(link.doubt)) == (target, target is None)


def test_an_answer_from_a_lapsed_amendment_is_never_high(folder):
    def reply(order):
        return citing(order, "berth: Mill Steps", "Amendment 2 puts the berth at Mill Steps.")

    during = asked(folder, "Which berth?", reply, "--as-of", "2024-06-01")
    assert during.summary["confidence"] == "HIGH"
    after = asked(folder, "Which berth?", reply, "--as-of", "2025-01-01")
    assert after.summary["confidence"] == "LOW"
    assert "a2.txt is not in force on 2025-01-01" in after.report
    assert [change["standing"] for change in after.summary["changes"]] == ["in force", "lapsed"]


def test_the_writer_and_the_judge_see_the_later_file_in_a_large_folder(folder):
    write_tree(folder, {"log.txt": "The tide was slack.\n" * 5_000})
    orders = []
    asked(folder, "North Quay?", lambda order: citing(order, "North Quay"), every=orders)
    for stage in ("ask", "judge"):
        [order] = [order for order in orders if order.stage == stage]
        assert "hire: 900 a day" in order.text and ": lapsed." in order.text


def test_check_shows_its_judge_the_later_file(folder, tmp_path):
    draft = write_tree(tmp_path, {"memo.md": "The hire is 850 a day (charter.txt).\n"}) / "memo.md"
    run = loccit("check", draft, "--against", folder, "--worker", "host", "--yes", "--json").json["run"]
    seen = []
    answer_orders(Path(run), table_worker.reply_to, seen=seen)
    first = next(order for order in seen if order.stage == "judge")
    assert "hire: 900 a day" in first.text and "Teal Weddings" not in first.text
    assert "a1.txt (L4) amends charter.txt" in first.section("Files that change")
