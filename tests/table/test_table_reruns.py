"""A rerun pays only for what is new, and loses neither a cell nor a correction."""

import json
import shlex
import sys

import pytest

from loccit._store.schema import schema_errors
from support import table_worker
from support.commands import edit, loccit, snapshot, write_tree
from support.orders import answer_orders
from support.pack_packs import built
from support.tables import FILES, cell_of, filled, folder_with_columns, grid_of

COMMAND = shlex.join([sys.executable, table_worker.__file__])


@pytest.fixture
def folder(tmp_path):
    folder, columns = folder_with_columns(tmp_path)
    filled(folder, *columns)
    return folder


def stored(folder):
    return json.loads((folder / ".context/tables/main/table.json").read_bytes())


def asked(folder, *flags):
    """Each file that a run sends whole, with the IDs of the questions that go with it."""
    seen = []
    filled(folder, *flags, seen=seen)
    return {
        title.partition(": ")[2]: [json.loads(line)["id"] for line in order.section("Questions").split("\n")]
        for order in seen
        if order.stage == "table-read"
        for title, _ in order.sections[1:]
    }


def test_an_unchanged_table_costs_nothing_and_stays_the_same(folder):
    before = snapshot(folder / ".context/tables")
    assert filled(folder)["cost"]["orders"] == 0
    loccit("table", folder)
    assert snapshot(folder / ".context/tables") == before
    assert schema_errors("stored/table", stored(folder)) == []


def test_a_changed_file_sends_only_its_own_cells_and_marks_its_row(folder):
    edit(folder / "birch.txt", "300", "400")
    assert cell_of(loccit("table", folder, "--json").json, "birch.txt", "fee")["state"] == "unjudged"
    assert asked(folder) == {"birch.txt": ["fee", "ends", "consent"]}
    assert [row["path"] for row in stored(folder)["rows"] if row["changed_at"]] == ["birch.txt"]


def test_a_new_or_reworded_column_sends_only_its_own_cells(folder):
    assert asked(folder, "--ask", "law (text): Which law?") == {name: ["law"] for name in FILES}
    assert asked(folder, "--ask", "fee (money): What is the yearly fee?") == {name: ["fee"] for name in FILES}
    assert [column["id"] for column in stored(folder)["columns"]] == ["fee", "ends", "consent", "law"]


def test_renaming_dropping_and_another_table_cost_nothing(folder):
    (folder / "alder.txt").rename(folder / "a.txt")
    assert cell_of(filled(folder), "a.txt", "fee")["evidence"][0]["path"] == "a.txt"
    assert asked(folder, "--name", "fees", "--ask", "money: What is the fee?") == {}
    assert len(filled(folder, "--drop", "ends")["columns"]) == 2
    assert asked(folder, "--columns", folder.parent / "columns.yaml") == {}


def test_a_trial_fills_a_few_rows_names_the_doubts_and_is_not_paid_twice(tmp_path):
    files = {f"{number:02}.txt": f"consent: no?\n{'More. ' * number}" for number in range(12)}
    folder, columns = folder_with_columns(tmp_path, files)
    table = filled(folder, *columns, "--trial", 3)
    assert list(grid_of(table)) == ["02.txt", "06.txt", "10.txt"]
    assert list(table["trial"]["read_in_several_ways"]) == ["consent"]
    assert "The trial leaves out 9 documents" in loccit("table", folder).out
    assert len(asked(folder)) == 9


def test_a_stopped_run_keeps_its_cells_even_if_a_column_is_added(tmp_path):
    files = {f"{n}.txt": f"fee: EUR {n}\n" + "Some more of the words.\n" * 2_000 for n in range(3)}
    folder, columns = folder_with_columns(tmp_path, files)
    budget = ("--worker-command", COMMAND, "--max-tokens", 25_000, "--yes")
    assert "Stopped at the budget" in loccit("table", folder, *columns, *budget, expect=1).err
    loccit("table", folder)
    questions = sorted(asked(folder, "--ask", "law (text): Which law?").values(), key=len)
    assert questions == [["law"], *[["fee", "ends", "consent", "law"]] * 2]


def test_nothing_is_spent_before_the_estimate_is_accepted(tmp_path):
    folder, columns = folder_with_columns(tmp_path)
    assert loccit("table", folder, *columns, "--estimate", "--json").json["estimate"]["cells"] == 9
    for answer in ("", "n\n"):
        result = loccit("table", folder, *columns, "--worker-command", COMMAND, stdin=answer, expect=1)
        assert "To fill: 9 cells in 3 documents" in result.err
    assert not list(folder.glob(".context/[!.]*")) + list(folder.glob(".context/.tmp*"))
    assert (
        "Cells: 7 answered, 1 absent, 1 unclear; 2 marked for review"
        in loccit("table", folder, *columns, "--worker-command", COMMAND, stdin="y\n").out
    )


def test_a_correction_outlasts_reruns_changes_and_absences(folder):
    loccit("table", folder, "--correct", "birch.txt", "consent", "Yes", "--reason", "See the side letter.")
    cell = cell_of(filled(folder), "birch.txt", "consent")
    assert (cell["value"], cell["review"], cell["correction"]["reading"]["value"]) == ("yes", False, "no")
    assert schema_errors("stored/table", stored(folder)) == []
    (folder / "birch.txt").unlink()
    filled(folder)
    write_tree(folder, {"birch.txt": "consent: no\n"})
    filled(folder)
    filled(folder, "--drop", "consent")
    cell = cell_of(filled(folder, "--columns", folder.parent / "columns.yaml"), "birch.txt", "consent")
    assert cell["value"] == "yes"
    assert cell["reason"] == "The file has changed since a person corrected this. The new reading is: no."
    undone = loccit("table", folder, "--uncorrect", "birch.txt", "consent", "--json").json
    assert cell_of(undone, "birch.txt", "consent")["value"] == "no"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["oak.txt", "fee", "5 EUR"], "0 rows"),
        (["alder.txt", "price", "5 EUR"], "no column 'price'"),
        (["alder.txt", "fee", "a lot"], "does not fit fee"),
        (["alder.txt", "fee", "5 EUR", "--quote", "fee: EUR 5"], "the quote is not in the file"),
    ],
)
def test_a_bad_correction_changes_nothing(folder, flags, message):
    before = stored(folder)
    assert message in loccit("table", folder, "--correct", *flags, expect=2).err
    assert stored(folder) == before


def test_citations_follow_a_mended_reader_without_a_model(folder):
    table = stored(folder)
    table["rows"][0]["text"] = "as an earlier release read it"
    table["rows"][0]["cells"]["fee"]["evidence"][0] |= {"citation": "L9", "start": 0, "end": 3}
    (folder / ".context/tables/main/table.json").write_text(json.dumps(table), encoding="utf-8")
    assert asked(folder) == {}
    assert cell_of(stored(folder), "alder.txt", "fee")["evidence"][0]["citation"] == "L3"


@pytest.mark.parametrize(
    ("content", "message"), [('{"schema_version": 2}', "Upgrade Loccit"), ('{"rows": 1}', "is not a table")]
)
def test_a_table_that_cannot_be_read_is_left_alone(folder, content, message):
    file = (
        write_tree(folder, {".context/tables/main/table.json": content}) / ".context/tables/main/table.json"
    )
    assert message in loccit("table", folder, "--ask", "Why?", expect=2).err
    assert file.read_text(encoding="utf-8") == content


def test_a_pack_and_a_table_share_a_folder(tmp_path):
    folder, columns = folder_with_columns(tmp_path)
    run = loccit("table", folder, *columns, "--yes", "--worker", "host", "--json").json["run"]
    built(folder)
    pack = {name: data for name, data in snapshot(folder).items() if "/." not in name}
    assert answer_orders(run, table_worker.reply_to).summary["counts"]["rows"] == 3
    assert pack.items() <= snapshot(folder).items()
    table = stored(folder)
    edit(folder / "alder.txt", "Supply", "Sales")
    built(folder)
    loccit("verify", folder)
    assert stored(folder) == table
