"""Every document here is fictional."""

import json
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.commands import loccit


def values(text, *options):
    return loccit("values", "-", "--json", *options, stdin=text).json["values"]


def summary(text, *options):
    return "; ".join(
        " ".join(filter(None, [value["kind"], value["value"] or "|".join(value["readings"]), value["unit"]]))
        for value in values(text, *options)
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("March 1st, 2025", "2025-03-01"),
        ("August 3 , 2014", "2014-08-03"),
        ("this 2nd day of May, 2021", "2021-05-02"),
        ("01-MAR-25", "2025-03-01"),
        ("15 Jul 19", "2019-07-15"),
        ("7. März 2014", "2014-03-07"),
        ("1er août 2024", "2024-08-01"),
        ("3 mrt. 2024", "2024-03-03"),
        ("5 de enero de 2024", "2024-01-05"),
        ("1º de março de 2024", "2024-03-01"),
        ("2025-03-01T10:00:00Z", "2025-03-01"),
        ("2025年3月1日", "2025-03-01"),
        ("31/12/2017", "2017-12-31"),
        ("in March 2025", "2025-03"),
        ("on June 3", "--06-03"),
        ("Date: _Dec. 8, 2005", "2005-12-08"),
        ("Date: ____8 December 2005___", "2005-12-08"),
        ("03/04/2025", "2025-04-03|2025-03-04"),
        ("The invoice is due on 03/04/2025", "2025-04-03|2025-03-04"),
        ("Die Rechnung ist vom 03.04.2025", "2025-04-03"),
        ("03/04/2025, 03/20/2025", "2025-03-04; date 2025-03-20"),
        ("03/04/2025, 03/20/2025, 20/03/2025", "2025-04-03|2025-03-04; date 2025-03-20; date 2025-03-20"),
    ],
)
def test_dates(text, expected):
    assert summary(text) == f"date {expected}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$1,250.50", "1250.50 USD"),
        ("$1,250", "1250 USD"),
        ("1.250,50 €", "1250.50 EUR"),
        ("1 250,50 €", "1250.50 EUR"),
        ("1\u202f250\u00a0€", "1250 EUR"),
        ("CHF 1’250.50", "1250.50 CHF"),
        ("R$ 1.250,50", "1250.50 BRL"),
        ("EUR1250", "1250 EUR"),
        ("50,- €", "50 EUR"),
        ("₹12,34,567.00", "1234567.00 INR"),
        ("Rs. 2.5 lakh", "250000 INR"),
        ("INR 3 crore", "30000000 INR"),
        ("$2.5 million", "2500000 USD"),
        ("£3bn", "3000000000 GBP"),
        ("1,5 Mio. €", "1500000 EUR"),
        ("2 millions d'euros", "2000000 EUR"),
        ("3 mil millones de euros", "3000000000 EUR"),
        ("$50 CAD", "50 CAD"),
        ("$50 (CAD)", "50 CAD"),
        ("AUD$40", "40 AUD"),
        ("All amounts are in CAD. Pay $50", "50 CAD"),
        ("Five Thousand Dollars ($5,000)", "5000 USD"),
        ("Five Thousand Dollars ($6,000)", "5000|6000 USD"),
        ("Five Thousand and 50/100 Dollars ($5,000.50)", "5000.50 USD"),
        ("Der Preis ist zweihundertfünfzig Euro", "250 EUR"),
        ("-$40.00", "-40.00 USD"),
        ("€ −9,32", "-9.32 EUR"),
        ("9,32- €", "-9.32 EUR"),
        ("$(1,200)", "-1200 USD"),
        ("Discount ($50.00)", "-50.00 USD"),
        ("(1.200,00 €)", "-1200.00 EUR"),
        ("a late fee ($50) applies", "50 USD"),
        ("$5-$10", "5 USD; money 10 USD"),
        ("Cable 1 € 399,00", "399.00 EUR"),
        ("€ 5,00 € 7,00", "5.00 EUR; money 7.00 EUR"),
        ("5,00 € 7,00 €", "5.00 EUR; money 7.00 EUR"),
        ("€1.250", "1.250|1250 EUR"),
        ("The fee is EUR 1.250", "1.250|1250 EUR"),
        ("Der Betrag ist 1.250 €", "1250 EUR"),
        ("$12345678901234567890123456789012.34", "12345678901234567890123456789012.34 USD"),
    ],
)
def test_money(text, expected):
    assert summary(text) == f"money {expected}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("thirty (30) days", "duration 30 day"),
        ("a 12-month term", "duration 12 month"),
        ("ten business days", "duration 10 business day"),
        ("Net 30", "duration 30 day"),
        ("le délai est de quatre-vingt-dix jours", "duration 90 day"),
        ("binnen veertien dagen", "duration 14 day"),
        ("el plazo es de treinta y cinco días", "duration 35 day"),
        ("o prazo é de vinte e um dias úteis", "duration 21 business day"),
        ("five percent (5%)", "percentage 5 %"),
        ("-2,5 %", "percentage -2.5 %"),
        ("3.125%", "percentage 3.125 %"),
        ("We have 1,200 employees and twelve trucks", "count 1200 employees; count 12 trucks"),
        ("end of the Agreement.\n\n## 3. Terms\n\n  10.11 Notices (1) promptly", ""),
        ("1.250", "number 1.250|1250"),
        ("Invoice No. 2025-017", "key 2025-017 invoice"),
        ("see INV-7", "key INV-7 invoice"),
        ("Case No. 1:24-cv-01234", "key 1:24-cv-01234 case"),
        ("Bestellnummer: 4711", "key 4711 order"),
        ("numéro de facture : F-12", "key F-12 invoice"),
        ("Section 12.10 of version 1.2.10, 30/02/2025, sha256 and H1N1", ""),
    ],
)
def test_other_kinds(text, expected):
    assert summary(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("30 days after 1 March 2025", ["2025-03-31"]),
        ("thirty (30) days prior to March 31, 2025", ["2025-03-01"]),
        ("one month after 31 January 2024", ["2024-02-29"]),
        ("zwei Wochen nach dem 1. März 2025", ["2025-03-15"]),
        ("30 días después del 1 de marzo de 2025", ["2025-03-31"]),
        ("Invoice date: 1 March 2025\nPay within 10 days of the invoice date", ["2025-03-11"]),
        ("1 day after 03/04/2025", [None]),
        ("5 business days after 1 March 2025", []),
        ("99999999999 years after 1 March 2025", []),
    ],
)
def test_relative_dates(text, expected):
    assert [value["value"] for value in values(text) if value["role"] == "relative"] == expected


@pytest.mark.parametrize(
    ("text", "number", "day", "total"),
    [
        ("Invoice Number: 5521\nTOTAL AMOUNT DUE ON May 3 , 2016 $7.15", "5521", "2016-05-03", "7.15"),
        (
            "Invoice No : # DEL_AB2016100\nDate: 21-10-2016\nGrand Total 419.00",
            "DEL_AB2016100",
            "2016-10-21",
            "419",
        ),
        ("Booking ID Mode\nQXZY3011 Cash\n30/12/2018\nGrand Total Rs 2140", "QXZY3011", "2018-12-30", "2140"),
        ("Facture n°7710 du 02 Juillet 2016\nTotal facture 20.00 4.00 24.00", "7710", "2016-07-02", "24"),
        ("Rechnungsnr. 4006 Kundennr. 477\n7. Mai 2015\nTotal EUR 31,73", "4006", "2015-05-07", "31.73"),
        (
            "Invoice INV/2024/03/0002\nDate:\n03/21/2024\nTotal $ 1,279.84",
            "INV/2024/03/0002",
            "2024-03-21",
            "1279.84",
        ),
        ("INVOICE\n# job_7\nJan 2, 2023\nBalance Due: $12.50", "job_7", "2023-01-02", "12.5"),
        ("Invoice\nNumber\nDate\n88120034\n2024-01-05\nTotal\n15.00", "88120034", "2024-01-05", "15"),
    ],
)
def test_invoice_layouts(text, number, day, total):
    found = {(value["kind"], value["value"]) for value in values(text)}
    assert {("key", number), ("date", day)} <= found
    assert Decimal(total) in [Decimal(value) for kind, value in found if kind == "money"]


@pytest.mark.parametrize(
    ("rows", "units"),
    [
        ("Item | Amount | Currency\nA | 100.00 | USD\nB | 200.00 | CAD", ["USD", "CAD"]),
        ("Item | Amount | Currency\nA | $100.00 | USD\nB | $200.00 | CAD", ["USD", "CAD"]),
        ("Item | Amount (CAD) | Fee USD\nA | 100.00 | 200.00", ["CAD", "USD"]),
        ("Item | Amount\nCAD drawings | 100.00\nPrints | EUR 5.00", ["EUR", "EUR"]),
    ],
)
def test_each_row_or_column_has_its_own_dollars(rows, units):
    assert [value["unit"] for value in values(rows) if value["kind"] == "money"] == units


def test_public_invoices(shared_data):
    for path in (shared_data / "documents" / "invoices").iterdir():
        (expected,) = json.loads((shared_data / "expected" / "invoices" / f"{path.stem}.json").read_bytes())
        found = {value["value"] for value in loccit("values", path, "--json").json["values"]}
        assert {expected["invoice_number"], expected["date"], f"{expected['amount']:.2f}"} <= found


@pytest.mark.parametrize(
    "table",
    [
        "Invoice No.,Amount,Currency\n1001,1250.50,EUR\n1002,-20,USD\n",
        "Invoice,Amount,Currency\n1001,1250.50,eur\n1002,20-,usd\n",
        "invoice_id;amount;currency\r\n1001;1 250,50;EUR\r\n1002;(20);USD\r\n",
    ],
)
def test_headings_explain_a_table(tmp_path, table):
    (tmp_path / "ledger.csv").write_bytes(table.encode())
    found = loccit("values", tmp_path / "ledger.csv", "--json").json["values"]
    assert [(value["value"], value["unit"]) for value in found] == [
        ("1001", "invoice"),
        ("1250.50", "EUR"),
        ("1002", "invoice"),
        ("-20", "USD"),
    ]


def test_labels_give_roles_and_lines_give_places():
    found = values("Subtotal: $10.00\nVAT (20%): $2.00\nTotal due: $12.00\nDue date: 2025-03-01")
    roles = [(value["loc"], value["role"]) for value in found if value["role"]]
    assert roles == [("L1", "subtotal"), ("L2", "tax"), ("L3", "total"), ("L4", "due")]


def test_a_locale_settles_what_is_ambiguous():
    text = "03/04/2025 and €1.250"
    result = loccit("values", "-", stdin=text)
    assert "ambiguous: 2025-04-03 or 2025-03-04" in result.out
    assert "--locale" in result.err
    assert summary(text, "--locale", "en_US") == "date 2025-03-04; money 1.250 EUR"
    assert summary(text, "--locale", "de") == "date 2025-04-03; money 1250 EUR"
    assert "en-GB" in loccit("values", "-", "--locale", "xx", stdin=text, expect=2).err


@given(st.dates(date(1900, 1, 1), date(2199, 1, 1)), st.sampled_from(["%d %B %Y", "%b %d, %Y", "%Y/%m/%d"]))
def test_a_written_date_reads_back(day, form):
    assert summary(f"on {day:{form}}.") == f"date {day}"


@given(st.decimals(-(10**12), 10**12, places=2).filter(bool), st.sampled_from([",.", ".,", " ,", "'."]))
def test_a_written_amount_reads_back(amount, marks):
    assert summary(f"{amount:,} €".translate(str.maketrans(",.", marks))) == f"money {amount} EUR"


@given(
    st.lists(st.sampled_from([*"0159.,-/() \n$€%#", "May", "two ", "days ", "after ", "2025", "Invoice "]))
)
def test_every_value_is_at_its_offsets(pieces):
    text = "".join(pieces)
    for value in values(text):
        assert text[value["start"] : value["end"]] == value["text"]
        assert value["ambiguous"] == (len(value["readings"]) > 1)


@pytest.mark.parametrize(
    "text",
    [
        *("interest of 1 1/2% a month", "33-1/3% of the shares", "within 1/2 day", "$2½ million"),
        *("1.2E+03 EUR", "$1.2e-3", "at 10:30 hours", "and 00/100 Dollars"),
    ],
)
def test_no_part_of_a_fraction_an_exponent_or_a_time_is_taken_for_the_whole(text):
    assert summary(text) == ""


def test_an_amount_before_a_date_is_no_mixed_fraction():
    assert summary("$25 3/3/2025") == "money 25 USD; date 2025-03-03"


@pytest.mark.parametrize(
    ("text", "expected"),
    [("¥10万", "100000"), ("1億2,000万円", "120000000"), ("1.5億円", "150000000"), ("3万5000円", "35000")],
)
def test_east_asian_units_scale_an_amount(text, expected):
    assert summary(text) == f"money {expected} JPY"


def test_the_last_heading_does_not_label_the_first_cell_below(tmp_path):
    (tmp_path / "a.csv").write_text("Amount,Invoice\n1250.50,INV-1001\n", encoding="utf-8")
    found = loccit("values", tmp_path / "a.csv", "--json").json["values"]
    assert [(value["kind"], value["value"]) for value in found] == [("money", "1250.50"), ("key", "INV-1001")]
