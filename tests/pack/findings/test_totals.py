import json

import pytest

from loccit._store.files import sha256_of
from support import pack_worker
from support.commands import loccit
from support.pack_findings import findings_of, folder_of, invoice
from support.pack_packs import audited, built, failed_rows, stored
from support.sources_office import xlsx

TWO = {"a.txt": invoice("A-17", "EUR 900.00"), "b.txt": invoice("A-18", "EUR 100.50")}


def totals_of(tmp_path, files):
    return [(t["label"], t["value"], t["complete"]) for t in findings_of(tmp_path, files)["digest"]["totals"]]


def test_an_invoice_in_three_documents_counts_once_and_currencies_stay_apart(tmp_path):
    others = {
        "c.txt": invoice("B-2", "USD 70.00"),
        "letter.txt": "Invoice A-17 for €900 is attached.",
        "ledger.csv": "Invoice,Amount,Currency\na17,900.00,EUR",
    }
    folder = folder_of(tmp_path, TWO | others)
    built(folder)
    euros, dollars = stored(folder, "index.json")["aggregates"]
    assert (euros["value"], dollars["value"]) == ("1000.50 EUR", "70.00 USD")
    assert euros["contributing_notes"] == ["files/a.txt.md", "files/b.txt.md"]
    assert euros["completeness"].startswith("complete: 2/2")
    assert "**1,000.50 EUR** (each invoice number counted once; complete: 2/2" in stored(folder, "DIGEST.md")
    assert 19 not in failed_rows(folder)
    assert loccit("validate", folder / ".context", "--json").json["ok"]


@pytest.mark.parametrize(
    ("text", "value", "gap"),
    [
        ("Invoices A-17 and A-19 are attached.", "1000.50 EUR", "mentioned but absent: A-19"),
        ("Invoice A-19 is for EUR 10.00.", "1000.50 EUR", "mentioned but absent: A-19"),
        (invoice("A-19", "55.00"), "1000.50 EUR", "(a bare $ names none): A-19"),
        (invoice("A-19", "$55.00"), "1000.50 EUR", "(a bare $ names none): A-19"),
        ("Credit note\n\nInvoice number: A-17\nTotal: EUR 10.00", "1000.50 EUR", "credit notes not deducted"),
        (
            invoice("A-19", "EUR 5.00") + "\n\nInvoice A-19 is for EUR 6.00.",
            "1000.50 EUR",
            "two amounts: A-19",
        ),
    ],
)
def test_what_a_total_lacks_is_said_beside_it(tmp_path, text, value, gap):
    [total] = findings_of(tmp_path, TWO | {"c.txt": text})["digest"]["totals"]
    assert (total["value"], total["complete"]) == (value, False)
    assert gap in total["completeness"]


def test_a_photo_may_be_an_invoice_so_it_is_named_and_no_total_is_complete(tmp_path):
    folder = folder_of(tmp_path, TWO)
    (folder / "lock.bin").write_bytes(bytes(200))
    built(folder)
    assert stored(folder, "index.json")["aggregates"][0]["complete"]
    (folder / "IMG_7.JPG").write_bytes(b"\xff\xd8\xff\xe0" + bytes(200))
    built(folder)
    assert "possibly incomplete: 2 counted; pictures and archives not read: 1" in stored(folder, "DIGEST.md")
    assert "IMG" in stored(folder, "INDEX.md").partition("### Binary files")[2]
    assert "an archive: IMG_7.JPG." in loccit("search", folder, "K-301", "--in", "sources").err
    assert not loccit("build", folder, "--json").json["changed"]


def test_one_key_with_two_amounts_gives_no_silent_total(tmp_path):
    digest = findings_of(tmp_path, TWO | {"c.txt": "Invoice A-17 is for EUR 950.00."})["digest"]
    assert not digest["totals"]
    assert "A-17" in digest["withheld_totals"][0]


def test_a_rejected_candidate_lets_the_invoice_count(tmp_path):
    folder = folder_of(tmp_path, TWO | {"c.txt": "We wired EUR 950.00 for invoice A-17 this morning."})
    audited(folder, conflicts=lambda item: {"conflicts": [], **pack_worker.verdicts_on(item, conflict=False)})
    assert [total["value"] for total in stored(folder, "index.json")["aggregates"]] == ["1000.50 EUR"]


def as_read(table=None, **fields):
    return lambda _: {"table": {"number": 1, **table}, **fields}


def statuses(column, **meanings):
    return [{"column": column, "value": value, "status": status} for value, status in meanings.items()]


# Each register, what code alone says of it, how a model reads it, and the totals then.
REGISTERS = {
    "paid and due": (
        "Invoice,Amount paid EUR,Amount due EUR,Invoice total EUR\nINV-1,400,600,1000\nINV-2,0,500,500",
        'column "Amount paid EUR"',
        as_read({"amount": 4, "due": 3}),
        ["1500 EUR", "1100 EUR"],
    ),
    "void rows": (
        "Invoice,Amount EUR,Status\nINV-1,100,paid\nINV-2,9000,dropped\nINV-3,200,open",
        'column "Status"',
        as_read({"amount": 2, "statuses": statuses(3, dropped="void", paid="paid", open="unpaid")}),
        ["300 EUR", "200 EUR"],
    ),
    "a credit note": (
        "Invoice,Type,Amount EUR\nINV-1,Invoice,1000.00\nINV-2,Invoice,500.00\nCN-3,Refund,300.00",
        'column "Type"',
        as_read({"amount": 3, "statuses": statuses(2, Refund="credit")}),
        ["1200.00 EUR"],
    ),
    "thousands": (
        "Invoice,Amount (EUR thousands)\nINV-1,12.5\nINV-2,40.0",
        "in what scale",
        as_read({"amount": 2}, scale=1000),
        ["52500.0 EUR"],
    ),
    "a title": (
        "In thousands\nInvoice,Amount EUR\nINV-1,12\nINV-2,40",
        'whether "In thousands" bears on',
        as_read({"amount": 2}, scale=1000),
        ["52000 EUR"],
    ),
    "bare dollars": (
        "Invoice,Amount\nINV-1,$12.00\nINV-2,$40.00",
        "a bare $ names none",
        as_read({"amount": 2}, currency="AUD"),
        ["52.00 AUD"],
    ),
    "a row without a number": (
        "Invoice,Amount EUR\n1001,10.00\n1002,20.00\nsee file,5.00\nTotal,35.00",
        '"see file',
        as_read({"amount": 2}),
        ["30.00 EUR"],
    ),
    "a marked amount": (
        "Invoice,Amount EUR\n1001,10.00\n1002,20.00\n1003,5.00 CR",
        "5.00 CR",
        as_read({"amount": 2}),
        ["30.00 EUR"],
    ),
}


@pytest.mark.parametrize("case", REGISTERS)
def test_code_says_what_it_cannot_tell_and_adds_up_what_a_model_read(tmp_path, case):
    rows, reason, reading, values = REGISTERS[case]
    digest, folder = findings_of(tmp_path, {"register.csv": rows})["digest"], tmp_path / "folder"
    assert not digest["totals"]
    assert reason in digest["withheld_totals"][0]
    audited(folder, amounts=reading)
    totals = stored(folder, "index.json")["aggregates"]
    assert [total["value"] for total in totals] == values
    assert totals[0]["complete"] == (case not in ("a title", "a row without a number", "a marked amount"))
    assert ("left out as void: INV-2" in totals[0]["completeness"]) == (case == "void rows")
    assert 19 not in failed_rows(folder)
    assert loccit("validate", folder).code == 0
    # The reading outlasts a rename, with no model.
    (folder / "register.csv").rename(folder / "moved.csv")
    built(folder)
    assert [total["value"] for total in stored(folder, "index.json")["aggregates"]] == values


@pytest.mark.parametrize(
    "table", [{"amount": 9}, {"amount": 3}, {"amount": 2, "statuses": statuses(3, cancelled="void")}]
)
def test_a_reading_that_the_table_does_not_bear_out_gives_no_total(tmp_path, table):
    folder = folder_of(tmp_path, {"register.csv": REGISTERS["void rows"][0]})
    audited(folder, amounts=as_read(table))
    assert not stored(folder, "index.json")["aggregates"]
    assert "No total of invoices" in stored(folder, "DIGEST.md")


@pytest.mark.parametrize(
    ("rows", "values"),
    [
        (
            "Invoice,Amount,Currency\nI-1,100,USD\nI-2,200,CAD\nI-3,400,CAD\nI-4,800,USD",
            ["600 CAD", "900 USD"],
        ),
        ("Invoice,Supplier,Amount EUR\n1001,Varnex,500\n1001,Quodora,500\n1002,Varnex,70", ["1070 EUR"]),
        ("Invoice,Amount EUR,Status\n,€,\nINV-1,12.50,open\nINV-2,-2.00,paid\nTotal,10.50,", ["10.50 EUR"]),
    ],
)
def test_a_register_that_code_understands_whole_is_added_without_a_model(tmp_path, rows, values):
    assert totals_of(tmp_path, {"register.csv": rows}) == [("Invoices", value, True) for value in values]
    assert 19 not in failed_rows(tmp_path / "folder")


def test_a_workbook_is_added_without_its_hidden_sheet(tmp_path):
    header = ["Invoice No", "Amount EUR", "Status"]
    sheets = {"Open": [header, [1001, 100.5], [1002, 2000, "paid"]], "Old": [header, [1003, 777, "paid"]]}
    folder = folder_of(tmp_path, {"note.txt": "The register is attached."})
    (folder / "register.xlsx").write_bytes(xlsx(sheets, hidden=["Old"]))
    built(folder)
    [total] = stored(folder, "index.json")["aggregates"]
    assert (total["value"], total["complete"]) == ("2100.5 EUR", False)
    assert "hidden text is left out" in total["completeness"]
    assert 19 not in failed_rows(folder)


def test_a_register_whose_amounts_code_cannot_read_says_so(tmp_path):
    digest = findings_of(tmp_path, {"a.csv": "Invoice,Amount EUR\nINV-1,1.25E+03\nINV-2,9.8E+02"})["digest"]
    assert "1.25E+03" in digest["withheld_totals"][0]


def test_a_struck_amount_is_not_added(tmp_path):
    struck = {"c.md": invoice("A-19", "EUR 4.00 ~~EUR 5,000.00~~")}
    assert totals_of(tmp_path, TWO | struck) == [("Invoices", "1004.50 EUR", True)]


def test_an_invoice_that_may_be_cancelled_waits_for_a_model(tmp_path):
    def reading(item):
        return {"invoice": {"figure": 1, "status": "void" if item.all("said elsewhere") else "unpaid"}}

    digest = findings_of(tmp_path, TWO | {"c.txt": "Invoice A-17 was cancelled."})["digest"]
    assert (digest["totals"], "A-17 still stands" in digest["withheld_totals"][0]) == ([], True)
    audited(tmp_path / "folder", amounts=reading)
    assert [total["value"] for total in stored(tmp_path / "folder", "index.json")["aggregates"]] == [
        "100.50 EUR"
    ]


def test_an_invoice_in_the_folder_is_not_called_absent(tmp_path):
    files = TWO | {"c.txt": invoice("A-19", "to follow"), "d.txt": "Invoice A-19 is attached."}
    [total] = findings_of(tmp_path, files)["digest"]["totals"]
    assert "want of a clear amount: A-19" in total["completeness"]
    assert "absent" not in total["completeness"]


def test_two_suppliers_may_use_one_number(tmp_path):
    folder = folder_of(tmp_path, TWO | {"c.txt": invoice("A-17", "EUR 1.00", issuer="Quill Estates Ltd")})
    built(folder)
    assert stored(folder, "index.json")["aggregates"][0]["value"] == "1001.50 EUR"
    assert 19 not in failed_rows(folder)


def test_a_batch_of_invoices_in_one_file(tmp_path):
    assert totals_of(tmp_path, {"all.txt": "\n\n".join(TWO.values())}) == [("Invoices", "1000.50 EUR", True)]


def test_the_real_invoices_add_up(tmp_path, shared_data):
    folder = tmp_path / "invoices"
    folder.mkdir()
    for path in (shared_data / "documents" / "invoices").iterdir():
        (folder / path.name).write_bytes(path.read_bytes())
    built(folder)
    expected = [
        json.loads(path.read_bytes())[0] for path in (shared_data / "expected" / "invoices").iterdir()
    ]
    items = stored(folder, "findings.json")["digest"]["totals"][0]["items"]
    assert {(item["key"], float(item["amount"])) for item in items} == {
        (entry["invoice_number"], entry["amount"]) for entry in expected
    }


ORDERS = {
    "a.txt": "Order PO-101 for flour came to EUR 40.00.",
    "b.txt": "Order PO-102 for sugar came to EUR 2.50.",
    "c.txt": "As noted, order PO-101 came to EUR 40.00.",
    "d.txt": "Order PO-103 for yeast came to USD 7.00.",
}


def proposing(*items):
    def reply(item):
        lines = pack_worker.lines_in(item["lines"])
        entries = [
            {"line": next(n for n, line in lines if word in line), "key": key, "amount": amount}
            for word, key, amount in items
        ]
        return {**pack_worker.digest(item), "totals": [{"label": "Supplies", "items": entries}]}

    return reply


def test_code_adds_up_what_a_model_proposes(tmp_path):
    folder = folder_of(tmp_path, ORDERS)
    items = [
        ("flour", "PO-101", "40"),
        ("sugar", "PO-102", "2.5"),
        ("noted", "PO-101", "40"),
        ("yeast", "PO-103", "7"),
    ]
    assert audited(folder, digest=proposing(*items))["coverage"] == "100"
    assert [total["value"] for total in stored(folder, "index.json")["aggregates"]] == [
        "42.50 EUR",
        "7.00 USD",
    ]
    (folder / "b.txt").rename(folder / "e.txt")
    built(folder)
    assert "files/e.txt.md" in stored(folder, "index.json")["aggregates"][0]["contributing_notes"]


@pytest.mark.parametrize(
    "item", [("sugar", "PO-102", "25"), ("sugar", "PO-10", "2.50"), ("noted", "noted", "40")]
)
def test_an_amount_or_key_that_the_source_lacks_is_refused(tmp_path, item):
    folder = folder_of(tmp_path, ORDERS)
    assert audited(folder, digest=proposing(("flour", "PO-101", "40"), item))["coverage"] == "partial"
    assert not stored(folder, "index.json")["aggregates"]


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"1000.50 EUR": "1000.60 EUR"}, "is not the sum of its items"),
        ({"1000.50": "1000.60", "1,000.50": "1,000.60", '"100.50"': '"100.60"'}, "does not state there"),
        ({"A-18": "A-17"}, "counts A-17 twice"),
    ],
)
def test_verify_works_totals_out_again(tmp_path, changes, fault):
    folder = folder_of(tmp_path, TWO)
    built(folder)
    manifest = stored(folder, "manifest.json")
    for report in manifest["reports"]:
        path = folder / report["path"]
        if path.name in ("findings.json", "index.json", "DIGEST.md"):
            text = path.read_text(encoding="utf-8")
            for old, new in changes.items():
                text = text.replace(old, new)
            path.write_bytes(text.encode())
            report["sha256"] = sha256_of(text)
    (folder / ".context" / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    findings = loccit("verify", folder, "--json", expect=1).json["findings"]
    assert any(finding["check"] == "row 19" and fault in finding["message"] for finding in findings)


def test_an_unknown_payment_status_is_not_passed_off_as_unpaid(tmp_path):
    def reading(item):
        return {"invoice": {"figure": 1, **({"status": "paid"} if item.all("said elsewhere") else {})}}

    folder = folder_of(tmp_path, TWO | {"c.txt": "Invoice A-17 was paid."})
    audited(folder, amounts=reading)
    _, owed = stored(folder, "index.json")["aggregates"]
    assert not owed["complete"]
    assert "payment status not stated: A-18" in owed["completeness"]
