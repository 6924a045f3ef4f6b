"""Which state a cell may have, whatever the reader says."""

import pytest

from support import check_judges, table_worker
from support.commands import loccit
from support.orders import parse_order
from support.tables import FILES, cell_of, changing, filled, folder_with_columns, grid_of

FILLER = "The parties go on at length about matters of no concern here.\n" * 1_500


def test_every_cell_is_typed_cited_and_counted(tmp_path):
    folder, columns = folder_with_columns(tmp_path)
    table = filled(folder, *columns)
    assert grid_of(table) == {
        "alder.txt": ["1200.50 EUR", "2027-03-01", "yes"],
        "birch.txt": ["300 EUR", "absent", "no"],
        "cedar.txt": ["unclear", "2028-05-31", "yes"],
    }
    [evidence] = cell_of(table, "alder.txt", "ends")["evidence"]
    assert (evidence["path"], evidence["citation"], evidence["quote"]) == (
        "alder.txt",
        "L4",
        "ends: 1 March 2027",
    )
    marked = [(r["path"], name) for r in table["rows"] for name, cell in r["cells"].items() if cell["review"]]
    assert marked == [("birch.txt", "consent"), ("cedar.txt", "fee")]
    report = loccit("table", folder).out
    assert "fee: 2 of 3 answered; 1 unclear. Sum: 1,500.50 EUR, without cedar.txt" in report
    assert "consent: 2 of 3 yes; 1 no" in report


def test_without_a_worker_a_cell_holds_a_passage_and_no_answer(tmp_path):
    folder, columns = folder_with_columns(tmp_path)
    table = loccit("table", folder, *columns, "--json").json
    assert table["counts"]["unjudged"] == 9
    cell = cell_of(table, "alder.txt", "fee")
    assert cell["value"] is None
    assert "fee: EUR 1,200.50" in cell["evidence"][0]["quote"]
    assert filled(folder)["counts"]["unjudged"] == 0


def test_an_invented_quote_gives_no_answer_and_is_asked_again_next_time(tmp_path):
    folder, columns = folder_with_columns(tmp_path)
    invented = {"state": "answered", "value": "yes", "quotes": [{"at": "L1", "quote": "Consent is needed."}]}
    table = filled(folder, *columns, worker=changing("consent", **invented))
    assert [row[2] for row in grid_of(table).values()] == ["unread"] * 3
    assert filled(folder)["cost"]["cells"] == 3


def test_a_miscopied_quote_is_mended_from_its_passage_alone(tmp_path):
    folder, columns = folder_with_columns(tmp_path, {"long.txt": f"consent: yes\n{FILLER[:40_000]}"})
    seen = []
    worker = changing("consent", ["table-read"], quotes=[{"at": "L1", "quote": "consent is: yes"}])
    table = filled(folder, *columns, worker=worker, seen=seen)
    assert cell_of(table, "long.txt", "consent")["value"] == "yes"
    assert seen[1].stage == "table-look"
    assert len(seen[1].text) < 10_000


@pytest.mark.parametrize(
    ("line", "column", "value", "reason"),
    [
        ("fee: EUR 1,200.50", "fee", "1200.05 EUR", "does not state 1200.05"),
        ("fee: EUR 1,200.50", "fee", "1200.50 USD", "another unit"),
        ("fee: EUR 3 million", "fee", "3 EUR", "does not state 3"),
        ("fee: the sums paid", "fee", "the sums paid", "is not one amount"),
        ("ends: 1 March 2027", "ends", "2027-03-02", "does not state 2027-03-02"),
        ("ends: 03/04/2027", "ends", "2027-03-04", "can be read as"),
        ("From 25/12/2026. ends: 03/04/2027", "ends", "2027-03-04", "the date is 2027-04-03"),
        ("ends: 1 March 2027", "ends", "2027-02-30", "is not one date"),
    ],
)
def test_code_doubts_a_value_that_the_text_does_not_bear_out(tmp_path, line, column, value, reason):
    folder, columns = folder_with_columns(tmp_path, {"a.txt": line})
    cell = cell_of(filled(folder, *columns, worker=changing(column, value=value)), "a.txt", column)
    assert cell["review"]
    assert reason in cell["reason"]


def test_struck_words_support_no_cell(tmp_path):
    folder, columns = folder_with_columns(tmp_path, {"a.html": "<p>Terms</p><p><del>consent: yes</del></p>"})
    struck = {"state": "answered", "value": "yes", "quotes": [{"quote": "consent: yes"}]}
    cell = cell_of(filled(folder, *columns, worker=changing("consent", **struck)), "a.html", "consent")
    assert (cell["state"], cell["value"], cell["review"]) == ("unread", None, True)


def test_a_file_that_cannot_be_read_has_a_row_and_no_absence(tmp_path):
    broken = {"broken.pdf": b"%PDF-1.7 nothing", "empty.txt": "", "photo.png": b"\x89PNG\r\n\x1a\n\0\0"}
    folder, columns = folder_with_columns(tmp_path, FILES | broken)
    grid = grid_of(filled(folder, *columns))
    assert [grid[name] for name in broken] == [["unread"] * 3] * 3
    assert "Not read whole: broken.pdf, empty.txt, photo.png" in loccit("table", folder, expect=1).out


def test_a_long_file_is_sent_once_and_its_parts_are_reconciled(tmp_path):
    text = f"consent: no\n{FILLER}The last words.\nconsent: yes\nfee: EUR 5\n"
    folder, columns = folder_with_columns(tmp_path, {"long.txt": text})
    seen = []
    table = filled(folder, *columns, seen=seen)
    assert grid_of(table) == {"long.txt": ["5 EUR", "absent", "yes"]}
    assert len(cell_of(table, "long.txt", "consent")["evidence"]) == 2
    assert ["The last words." in order.text for order in seen if order.stage == "table-read"].count(True) == 1


def test_a_part_whose_order_failed_leaves_nothing_absent(tmp_path):
    folder, columns = folder_with_columns(tmp_path, {"long.txt": f"consent: no\n{FILLER}The last words.\n"})
    table = filled(folder, *columns, worker=lambda t: "?" if "last words" in t else table_worker.reply_to(t))
    assert grid_of(table) == {"long.txt": ["unread", "unread", "no"]}
    assert table["counts"]["review"] == 3
    assert grid_of(filled(folder)) == {"long.txt": ["absent", "absent", "no"]}


def test_a_reply_that_skips_a_column_is_refused(tmp_path):
    def worker(text):
        reply = table_worker.reply_to(text)
        if parse_order(text).stage == "table-read" and not parse_order(text).refusal:
            reply["answers"][0]["cells"].pop()
        return reply

    folder, columns = folder_with_columns(tmp_path)
    seen = []
    assert filled(folder, *columns, worker=worker, seen=seen)["counts"]["unread"] == 0
    assert "exactly one cell for each of: fee, ends, consent" in seen[1].refusal


def test_the_audit_finds_what_a_lazy_reader_called_absent(tmp_path):
    folder, columns = folder_with_columns(tmp_path, {"alder.txt": FILES["alder.txt"]})
    table = filled(folder, *columns, worker=changing("fee", ["table-read"], state="absent", quotes=[]))
    cell = cell_of(table, "alder.txt", "fee")
    assert (cell["state"], cell["reason"]) == ("absent", "A second reader found an answer here: 1200.50 EUR.")
    assert (table["audit"]["absent"]["rate"], table["audit"]["absent"]["n"]) == (0, 1)


def test_the_checker_marks_an_answer_that_its_quote_does_not_support(tmp_path):
    folder, columns = folder_with_columns(tmp_path, {"alder.txt": FILES["alder.txt"]})
    table = filled(folder, *columns, worker=changing("consent", value="no"))
    assert "A checker calls it unsupported" in cell_of(table, "alder.txt", "consent")["reason"]
    assert (round(table["audit"]["answered"]["rate"]), table["audit"]["answered"]["n"]) == (67, 3)
    assert table["audit"]["plants"]["rate"] == 100


def test_a_checker_that_passes_everything_earns_no_rate(tmp_path):
    def worker(text):
        if parse_order(text).stage == "judge":
            return check_judges.reply_to(text, check_judges.passes_everything)
        return table_worker.reply_to(text)

    folder, columns = folder_with_columns(tmp_path)
    assert filled(folder, *columns, worker=worker)["audit"]["answered"] is None
    assert "Sampled answers that a checker upheld: not measured" in loccit("table", folder).out


def test_a_list_keeps_the_items_of_every_part_if_no_second_look_comes(tmp_path):
    folder, _ = folder_with_columns(tmp_path, {"long.txt": f"party: Alder\n{FILLER}party: Birch\n"})

    def worker(text):
        return "?" if parse_order(text).stage == "table-look" else table_worker.reply_to(text)

    cell = cell_of(filled(folder, "--ask", "party (list): Who?", worker=worker), "long.txt", "party")
    assert (cell["value"], cell["review"]) == (["Alder", "Birch"], True)


def test_an_unread_attachment_leaves_nothing_absent(tmp_path):
    mail = (
        b"From: a@example.org\nSubject: Hi\nMIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\n"
        b"--b\n\nconsent: yes\n--b\nContent-Type: application/pdf\n"
        b"Content-Disposition: attachment; filename=terms.pdf\n\n%PDF-1.7 broken\n--b--\n"
    )
    folder, columns = folder_with_columns(tmp_path, {"mail.eml": mail})
    table = filled(folder, *columns)
    assert grid_of(table) == {"mail.eml": ["unread", "unread", "yes"]}
    assert "terms.pdf" in cell_of(table, "mail.eml", "consent")["reason"]
    assert filled(folder)["cost"]["orders"] == 0
