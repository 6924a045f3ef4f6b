"""Columns as people save them, bad input, and exports."""

import csv
import io
import re
import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from loccit._answers.table.model.records import TYPES, Column
from loccit._answers.table.model.values import normalised
from support.commands import loccit, snapshot, write_tree
from support.tables import FILES, filled, folder_with_columns

QUESTIONS = ["What is the café's fee, in all?", 'Who is "the Buyer"?']
SHEET = [
    ["Review of the deals"],
    [],
    ["ID", "Question", "Type", "Choices"],
    ["fee", QUESTIONS[0], "Money", ""],
    ["", "", "", ""],
    ["buyer", QUESTIONS[1], "", "us; them"],
]


def as_csv(rows, separator=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows(rows)
    return stream.getvalue()


def as_workbook(rows):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return stream.getvalue()


def columns_in(tmp_path, name, content, expect=0):
    write_tree(tmp_path, {name: content, "deals/a.txt": "Words."})
    return loccit(
        "table", tmp_path / "deals", "--columns", tmp_path / name, "--estimate", "--json", expect=expect
    )


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", "\r\n\r\n".join(QUESTIONS).encode("utf-16")),
        ("c.txt", "\r\n".join(QUESTIONS).encode("utf-8-sig")),
        ("c.txt", f"# Mine\n1. {QUESTIONS[0]}\n2. {QUESTIONS[1]}\n"),
        ("c.csv", as_csv([["Question"], *([question] for question in QUESTIONS)])),
        ("c.csv", as_csv([question, ""] for question in QUESTIONS)),
        ("c.xlsx", as_workbook([[question] for question in QUESTIONS])),
        ("c.yaml.txt", f"columns:\r\n  - question: {QUESTIONS[0]}\r\n  - Question: {QUESTIONS[1]}\r\n"),
    ],
    ids=range(7),
)
def test_a_list_of_questions_is_read_however_it_was_saved(tmp_path, name, content):
    assert [column["question"] for column in columns_in(tmp_path, name, content).json["columns"]] == QUESTIONS


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", as_csv(SHEET).encode("utf-8-sig")),
        ("c.csv", as_csv(SHEET, ";").encode("cp1252")),
        ("c.txt", as_csv(SHEET, "\t").encode("utf-16")),
        ("c.xlsx", as_workbook(SHEET)),
    ],
    ids=range(4),
)
def test_a_sheet_of_columns_is_read_however_it_was_saved(tmp_path, name, content):
    assert columns_in(tmp_path, name, content).json["columns"] == [
        {"id": "fee", "question": QUESTIONS[0], "type": "money"},
        {"id": "buyer", "question": QUESTIONS[1], "type": "choice", "choices": ["us", "them"]},
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "c.yaml holds no columns"),
        ("- {id: a, question: A}\n- {id: A, question: B}", "c.yaml:2: the ID 'A' is used twice"),
        ("- question: A\n- question: B\n  type: colour", "c.yaml:2: the type 'colour' is unknown"),
        ("- id: a\n  question: Fee: how much?\n", "c.yaml:2: not valid YAML"),
        ("- id: a\n  type: text\n\tquestion: A\n", "c.yaml:3: not valid YAML"),
        ("- id: a\n  qestion: A\n", "c.yaml:2: a column has no field 'qestion'"),
        ("- question: A\n  question: B\n", "c.yaml:2: `question` is given twice"),
        ("- id: a\n", "c.yaml:1: this column has no question"),
        ("- {question: A, type: choice}", "c.yaml:1: a column of type choice needs"),
        ("".join(f"- Question {n}\n" for n in range(101)), "c.yaml:101: a table takes 100 columns"),
    ],
    ids=range(10),
)
def test_a_bad_columns_file_is_refused_by_its_line(tmp_path, content, message):
    assert message in columns_in(tmp_path, "c.yaml", content, expect=2).err
    assert not (tmp_path / "deals/.context").exists()


@pytest.mark.parametrize(
    ("files", "flags", "message"),
    [
        (FILES, [], "has no columns"),
        ({}, ["--ask", "Why?"], "holds no documents"),
        (FILES, ["--ask", " "], "has no question"),
        (FILES, ["--ask", "a (colour): Why?"], "the type 'colour' is unknown"),
        (FILES, ["--ask", "Why?", "--name", "../x"], "cannot name a table"),
        (FILES, ["--ask", "Why?", "--output", "t.pdf"], "cannot be written as that"),
        ({**FILES, "a.md": "A source."}, ["--ask", "Why?", "--output", "a.md"], "is left alone"),
    ],
)
def test_bad_input_is_refused_before_any_order(tmp_path, files, flags, message):
    folder = write_tree(tmp_path / "deals", files)
    assert message in loccit("table", ".", *flags, "--yes", "--worker", "host", cwd=folder, expect=2).err
    assert {name for name in snapshot(folder) if ".cache" not in name} == set(files)


@pytest.mark.parametrize("preset", ["contracts", "invoices", "papers"])
def test_a_preset_gives_typed_columns(tmp_path, preset):
    table = loccit("table", write_tree(tmp_path, FILES), "--preset", preset, "--json").json
    assert len({column["type"] for column in table["columns"]}) >= 3


@given(st.sampled_from(TYPES), st.text("0123456789 -.,%EURdays", max_size=14) | st.text(max_size=20))
def test_a_normalised_value_stays_as_it_is(kind, text):
    column = Column("a", "A?", kind, ("a", "b") if kind == "choice" else ())
    value = normalised(column, text)
    assert value is None or normalised(column, value) == value


def test_the_workbook_has_typed_cells_and_no_formula(tmp_path):
    folder, columns = folder_with_columns(tmp_path, {**FILES, "=1+1.txt": "law: =HYPERLINK(A1) | <b>x</b>\n"})
    outputs = [word for suffix in ("xlsx", "csv", "md") for word in ("--output", tmp_path / f"t.{suffix}")]
    filled(folder, *columns, "--ask", "law (text): Which law?", *outputs)
    with zipfile.ZipFile(tmp_path / "t.xlsx") as workbook:
        sheets = [workbook.read(f"xl/worksheets/sheet{number}.xml").decode() for number in range(1, 6)]
    assert not any("<f>" in sheet for sheet in sheets)
    assert all(
        part in sheets[0] for part in ("<v>1200.5</v>", "<v>46447</v>", 'state="frozen"', "<autoFilter")
    )
    # The link of Alder's fee leads to its quote.
    line = re.search(r'<hyperlink ref="C3" location="Evidence!A(\d+)', sheets[0])[1]
    text = loccit("read", tmp_path / "t.xlsx").out
    assert re.search(rf"Evidence!A{line}:.*alder.txt.*“fee: EUR 1,200.50”.*L3", text)
    assert all(
        words in text for words in ("⚑ No", "[absent]", "⚑ [unclear]", "=HYPERLINK(A1)", "Signed off by")
    )
    rows = list(csv.DictReader(io.StringIO((tmp_path / "t.csv").read_text(encoding="utf-8-sig"))))
    assert (rows[0]["path"], rows[0]["law"][:3], rows[1]["fee"]) == ("'=1+1.txt", "'=H", "1200.50 EUR")
    assert "<b>" not in (tmp_path / "t.md").read_text(encoding="utf-8").replace("\\<", "")


def test_an_export_gets_no_row_and_an_edited_one_is_not_replaced(tmp_path):
    folder, _ = folder_with_columns(tmp_path)
    write_tree(folder, {"questions.txt": "What is the fee?"})
    flags = ("--columns", folder / "questions.txt", "--output", folder / "t.csv")
    filled(folder, *flags)
    assert filled(folder, *flags)["counts"]["rows"] == filled(folder)["counts"]["rows"] == 3
    assert filled(folder, "--name", "other", "--ask", "Why?")["counts"]["rows"] == 3
    write_tree(folder, {"t.csv": "signed off"})
    assert "was edited after Loccit wrote it" in loccit("table", folder, *flags, expect=2).err
