import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loccit._pack.cues.candidates import conflicts_between, find_candidates
from loccit._pack.cues.facts import facts_in
from loccit._sources.folder.volume import Volume
from loccit._sources.read import document_from_bytes
from support import pack_worker
from support.commands import loccit
from support.pack_findings import findings_of, folder_of, invoice
from support.pack_packs import audited, built, dossier, failed_rows, stored

A17 = invoice("A-17", "EUR 900.00")
LEASE = "# Lease\n\nThis lease is between Quill Estates Ltd and Bramble Bakery Ltd.\n\n"
ITEMS = ("Ovens   EUR 600.00", "Hood   EUR 400.00")


def documents(texts):
    texts = [texts] if isinstance(texts, str) else texts
    named = texts if isinstance(texts, dict) else {f"file{n}.md": text for n, text in enumerate(texts)}
    return {name: document_from_bytes(text.encode(), name) for name, text in named.items()}


def rules(texts):
    volumes = {name: Volume(name, "", document) for name, document in documents(texts).items()}
    return [candidate.rule for candidate in find_candidates(facts_in(volumes))]


CONFLICTS = {
    "keyed_amount": [
        [A17, "Invoice A-17 for EUR 950.00 is unpaid."],
        [A17, "We paid invoice no. A-17 (€950) yesterday."],
        [A17, "Die Rechnung Nr. A-17 über 950,00 € ist offen."],
        [A17, "Invoice A-17 is for USD 900.00."],
        [A17, "Reminder: invoice A-17, total EUR 950.00"],
        [A17, invoice("A-17", "EUR 950.00")],
        [A17, "The outstanding amount on invoice A-17 is EUR 950.00."],
        {"a.txt": A17, "b.csv": "Invoice;Amount;Currency\nA-16;10,00;EUR\nA-17;950,00;EUR"},
        ["Purchase order PO-4471 totals $12,500.", "The value of PO-4471 is $13,500."],
    ],
    "total": [
        invoice("A-17", "EUR 1,100.00", *ITEMS),
        invoice("A-17", "EUR 1,290.00", *ITEMS, "Subtotal   EUR 1,000.00", "VAT 19%   EUR 190.00"),
        invoice("A-17", "EUR 1,309.00", *ITEMS, "Subtotal   EUR 1,100.00", "VAT 19%   EUR 209.00"),
        invoice("A-17", "EUR 950.00", *ITEMS, "Discount   EUR 100.00"),
        "Rechnung\n\nOfen\t1.200,00 €\nHaube\t300,00 €\nGesamtbetrag\t1.600,00 €",
        {"a.csv": "Team,Q1,Q2\nNorth,120,200\nSouth,130,300\nTotal,250,600"},
        {"a.csv": "Item,Qty,Unit price,Amount\nOven,2,10.00,20.00\nHood,1,5.00,5.00\nTotal,,,35.00"},
        {"a.csv": "amount,item\n900,rent\n300,food\n1300,total"},
        {"a.csv": "item,amount\nrent,900\nfood,300\ntotal,1300"},
        "Fees:\n\n- Setup: $500\n- Training: $700\n\nThe total fee is $1,300.",
    ],
}
HARMONIOUS = [
    # What a date or a named sum is about takes a model.
    [LEASE + "The monthly rent is EUR 900.", "To Bramble Bakery Ltd: the monthly rent is EUR 950."],
    'It is made as of December 13, 2024 ("Effective Date").\n\n'
    "Within sixty (60) days after the Effective Date, "
    "Varnex shall insure.\n\nWithin six (6) months after the Effective Date, Quodora shall pay.",
    [LEASE + "Order PO-1001 is for $500.", "# Supply Agreement\n\nOrder PO-1001 is for $700."],
    [A17, "Invoice A-17 is for ~~EUR 950.00~~ EUR 900.00."],
    {"a.csv": "Invoice,Supplier,Amount EUR\n1001,Varnex Ltd,500.00\n1001,Quodora GmbH,70.00"},
    [A17, "Invoice A-17 for €900 is unpaid."],
    [A17, "We made a part payment of EUR 300.00 towards invoice A-17."],
    [A17, "Invoice A-17 carries VAT of EUR 150.00."],
    [A17, "Order A-17 was for EUR 300.00."],
    [A17, invoice("A-17", "EUR 50.00", issuer="Quill Estates Ltd")],
    [A17, "Credit note\n\nInvoice number: A-17\nTotal: EUR 100.00"],
    [A17, "Invoice A-17 was paid on 20 March 2025."],
    [A17, invoice("A-18", "EUR 5.00").replace("3 March", "9 March")],
    # Ambiguous values are never compared.
    [A17, "Invoice A-17: EUR 1.250"],
    [A17, "Invoice A-17 is dated 04/05/2025."],
    "The term is 12 months, from 01/02/2025 to 03/04/2026.",
    ["The board met on 10 June 2025.", "The board met on 8 July 2025."],
    "The first inspection is on 1 May 2025. The second inspection is on 1 June 2025.",
    "The north wing inspection is on 1 May 2025. The south wing inspection is on 1 June 2025.",
    "Rent is due on 1 May 2025.\n\nRent is due on 1 June 2025.\n\nRent is due on 1 July 2025.",
    ["The works shall be completed by 30 April 2025.", "The works were completed on 16 May 2025."],
    [LEASE + "Effective Date: 1 May 2025", "# Supply Agreement\n\nEffective Date: 1 June 2024"],
    LEASE + "The lease ends on 30 April 2028. The Tenant may end the lease on 1 May 2027.",
    "The term runs from 1 January 2025 to 31 December 2025, with 3 months' notice, and renews for 2 years.",
    "The term is two years and six months, from 1 January 2025 to 30 June 2027.",
    invoice("A-17", "EUR 1,190.00", *ITEMS, "Subtotal   EUR 1,000.00", "VAT 19%   EUR 190.00"),
    invoice("A-17", "EUR 1,000.00", *ITEMS, "Including VAT   EUR 159.66"),
    invoice("A-17", "EUR 900.00", *ITEMS, "Discount   EUR 100.00")
    + "\nPaid   EUR 400.00\nBalance due   EUR 500.00",
    invoice("A-17", "EUR 1,000.00", "Ovens   EUR 600.00", "Hood   USD 450.00"),
    "Seats cost $10 each and storage $5 per month, up to a total of $900.",
    {"a.csv": "Part,Amount\nA,100\nB,200\nSubtotal,300\nC,50\nD,60\nSubtotal,110\nTotal,410"},
    {"a.csv": "Invoice,Item,Amount\n1001,Oven,10.00\n1001,Hood,5.00\n1002,Oven,10.00\n1002,Fan,2.00"},
    {"a.py": "# Invoice A-17 is for $5.\n# Invoice A-17 is for $6.\n"},
]


@pytest.mark.parametrize(
    ("rule", "texts"), [(rule, texts) for rule, cases in CONFLICTS.items() for texts in cases]
)
def test_a_conflict_is_computed(rule, texts):
    assert rules(texts) == [rule]


@pytest.mark.parametrize("texts", HARMONIOUS)
def test_what_can_all_be_true_gives_no_candidate(texts):
    assert rules(texts) == []


@given(st.lists(st.integers(1, 10**7), min_size=2, max_size=8), st.sampled_from([0, 100, 12_345]))
@settings(max_examples=40, derandomize=True, deadline=None)
def test_a_total_is_flagged_exactly_when_it_is_wrong(cents, error):
    rows = [f"| Part | ${amount / 100:,.2f} |" for amount in cents]
    table = "\n".join(
        ["| Item | Amount |", "|--|--|", *rows, f"| Total | ${(sum(cents) + error) / 100:,.2f} |"]
    )
    assert rules(table) == ["total"] * bool(error)


PIECES = [
    "Total",
    "Invoice A-17",
    " | ",
    "\t",
    "\n",
    "\n\n",
    "$5",
    "€0,00",
    "-3",
    "9999-12-31",
    "1 May 2025",
    " to ",
]
PIECES += [
    "12 months",
    "9999 years",
    " from ",
    ". ",
    ": ",
    "Subtotal",
    "VAT 19%",
    "1.250",
    "It ",
    "   ",
    "due",
    " ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@settings(max_examples=300, derandomize=True, deadline=None)
def test_any_text_gives_quotes_that_stand_at_their_offsets(text):
    [document] = documents(f"Note {text}").values()
    for candidate in find_candidates(facts_in({"a.md": Volume("a.md", "", document)})):
        assert all(
            spot.quote and document.text[spot.start : spot.end] == spot.quote for spot in candidate.spots
        )


def test_without_a_model_both_sides_are_quoted_and_labelled_unconfirmed(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    items = stored(folder, "findings.json")["conflicts"]["items"]
    assert {(item["subject"], item["status"]) for item in items} == {
        ("Amount of invoice HK-1077", "unconfirmed"),
    }
    for side in (side for item in items for side in item["sides"]):
        assert loccit("quote", folder / side["source"], side["quote"], "--at", side["loc"], "--json").json[
            "found"
        ]
    assert "- [implicit] (unconfirmed) Amount of invoice HK-1077" in stored(folder, "CONFLICTS.md")
    assert stored(folder, "index.json")["conflicts_count"] == 1


def test_verdicts_outlast_a_move_and_a_rename(tmp_path):
    def first_is_wrong(item):
        verdicts = pack_worker.verdicts_on(item)["verdicts"]
        verdicts[0].update(conflict=False, reason="A discount was agreed.")
        return {"conflicts": [], "verdicts": verdicts}

    folder = dossier(tmp_path)
    assert audited(folder, conflicts=first_is_wrong)["coverage"] == "100"
    minutes = folder / "board-minutes.md"
    (folder / "z-minutes.md").write_text("\n\n" + minutes.read_text(encoding="utf-8"), encoding="utf-8")
    minutes.unlink()
    seen = []
    assert audited(folder, seen=seen)["coverage"] == "100"
    assert not seen
    conflicts = stored(folder, "findings.json")["conflicts"]
    assert conflicts["items"] == []
    assert ("z-minutes.md", "L11") in [(s["source"], s["loc"]) for s in conflicts["rejected"][0]["sides"]]
    assert "Rejected: A discount was agreed." in stored(folder, "CONFLICTS.md")


def test_candidates_without_a_verdict_fail_the_gate(tmp_path):
    folder = dossier(tmp_path)
    assert audited(folder, conflicts=lambda _: {"conflicts": [], "verdicts": []})["coverage"] == "partial"
    assert failed_rows(folder) == {21}
    assert "(unconfirmed)" in stored(folder, "CONFLICTS.md")


def naming(*words):
    def reply(item):
        lines = pack_worker.lines_in(item["claims"])
        numbers = [number for word in words for number in [n for n, line in lines if word in line][:1]]
        conflict = {"subject": "Upkeep", "explanation": "Two parties must do it.", "claims": numbers}
        return {"conflicts": [conflict] * (len(numbers) > 1)}

    return reply


def test_a_model_adds_findings_with_checked_quotes(tmp_path):
    folder = dossier(tmp_path)
    audited(folder, conflicts=naming("maintain the roof", "responsible for maintaining"))
    [found] = [i for i in stored(folder, "findings.json")["conflicts"]["items"] if i["kind"] == "semantic"]
    assert found["status"] == "confirmed"
    for side in found["sides"]:
        assert (folder / side["source"]).read_text(encoding="utf-8")[side["start"] : side["end"]] == side[
            "quote"
        ]


def test_a_conflict_may_lie_within_one_claim_and_a_model_s_own_sum_is_marked(tmp_path):
    def within(item):
        [number] = [n for n, line in pack_worker.lines_in(item["claims"]) if "24 months" in line]
        return {"conflicts": [{"subject": "Term", "explanation": "24 months, or 12.", "claims": [number]}]}

    folder = folder_of(tmp_path, {"a.md": LEASE + "The term is 24 months, from May 2025 to April 2026."})
    assert audited(folder, conflicts=within)["coverage"] == "100"
    assert "or 12. (The model's own figure, unchecked: 12.)" in stored(folder, "CONFLICTS.md")
    assert loccit("validate", folder).code == loccit("verify", folder).code == 0


def test_a_split_pack_has_each_conflict_once_and_asks_once(tmp_path, monkeypatch):
    monkeypatch.setattr("loccit._pack.build.split.MAX_FILES", 3)
    files = {
        f"{part}/note{n}.txt": f"Shelf {n} of room {part} holds jars." for part in "ab" for n in range(2)
    }
    files |= {
        "a/invoice.txt": invoice("A-17", "EUR 1,100.00", *ITEMS),
        "b/memo.txt": "Invoice A-17 is for EUR 950.00.",
    }
    folder, asked = folder_of(tmp_path, files), []

    def judge(item):
        asked.extend(line for text in item.all("candidates") for _, line in pack_worker.lines_in(text))
        return {"conflicts": []}

    audited(folder, "--split", conflicts=judge)
    items = stored(folder, "findings.json")["conflicts"]["items"]
    assert sorted((item["rule"], item["status"]) for item in items) == [
        ("keyed_amount", "confirmed"),
        ("total", "confirmed"),
    ]
    assert len(asked) == 2
    assert not {19, 21} & failed_rows(folder)


def test_a_parent_keeps_a_models_findings_within_and_across_parts(tmp_path, monkeypatch):
    monkeypatch.setattr("loccit._pack.build.split.MAX_FILES", 2)
    files = {
        "a/lease.md": "Under this lease, Quill Estates shall mend the roof.\n\nPets are allowed in the yard.",
        "a/rules.md": "Pets are forbidden in the yard, says the lease.",
        "b/letter.md": "Under the lease, Quill Estates need not repair anything.",
    }

    def both(item):
        replies = [naming("mend the", "need not")(item), naming("are allowed", "are forbidden")(item)]
        return {"conflicts": [conflict for reply in replies for conflict in reply["conflicts"]]}

    folder = folder_of(tmp_path, files)
    audited(folder, "--split", conflicts=both)
    items = stored(folder, "findings.json")["conflicts"]["items"]
    assert [{side["source"] for side in item["sides"]} for item in items] == [
        {"a/lease.md", "a/rules.md"},
        {"a/lease.md", "b/letter.md"},
    ]


def test_conflicts_between_two_folders_leave_out_those_within_one():
    first = documents({"a.txt": invoice("A-17", "EUR 1,100.00", *ITEMS)})
    [found] = conflicts_between(first, documents({"a.txt": "Invoice A-17 is for EUR 950.00."}))
    assert [(side["pack"], side["source"]) for side in found["sides"]] == [(0, "a.txt"), (1, "a.txt")]


def test_a_model_compares_the_live_words_of_a_claim_that_has_struck_ones(tmp_path):
    files = {"a.md": "The notice period is ~~30~~ 60 days in all.", "b.md": "The notice period is 90 days."}
    seen = []
    audited(folder_of(tmp_path, files), seen=seen)
    [claims] = [order.section("Item 1: claims") for order in seen if order.stage == "conflicts"]
    assert "is 60 days" in claims and "is 90 days" in claims
    assert "30" not in claims


def test_a_file_too_large_to_compare_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("loccit._pack.cues.facts.MOST_CHARACTERS", 50)
    [reason] = findings_of(tmp_path, {"a.txt": A17})["conflicts"]["not_compared"]
    assert reason.startswith("a.txt: it has over")
    digest = stored(tmp_path / "folder", "DIGEST.md")
    assert "not in every file" in digest
    assert "- Not compared: a.txt: it has over" in digest


def test_a_long_table_that_is_passed_over_is_named(tmp_path):
    findings_of(tmp_path, {"ledger.csv": "Day,Takings\n" + "Monday,100.00\n" * 5000})
    assert "- Not compared: ledger.csv: it is a long table" in stored(tmp_path / "folder", "DIGEST.md")
