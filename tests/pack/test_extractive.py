"""Notes that code writes: what they pick, what they call it, and what they leave alone."""

import itertools

from loccit._evidence import pins
from support.commands import loccit, write_tree
from support.pack_packs import built, stored
from support.pdfs import Page, make_pdf

OPENING = "This Supply Agreement is made on 3 March 2025 between Alder Mills Ltd and Birch Bakers Ltd."
FOOTER = "Filed by Alder Mills, 5/9/2025"


def claims_of(tmp_path, files, role="key"):
    folder = write_tree(tmp_path / "f", files)
    built(folder)
    loccit("verify", folder)
    return [(c["name"], c["text"]) for c in stored(folder, "claims.jsonl") if c["role"] == role]


def filler(topic):
    return f"The flour for {topic} comes from wheat that is grown in the valley and milled slowly. " * 9


def test_a_footer_in_paged_text_is_no_claim_and_does_not_cut_a_sentence(tmp_path):
    pages = [
        f"{OPENING}\n\n{filler('bread')}The Buyer shall pay",
        f"a fee of EUR 40 a sack. {filler('buns')}",
    ]
    claims = claims_of(tmp_path, {"a.txt": "".join(f"{page}\n\n{FOOTER}\n\n" for page in pages)})
    assert ("Payment", "The Buyer shall pay a fee of EUR 40 a sack.") in claims
    assert "Filed by" not in str(claims)


def test_the_date_in_a_pdfs_footer_is_no_event(tmp_path):
    bodies = [f"{OPENING}\n\nThe Buyer shall give notice", "of any defect promptly.", "Signed for both."]
    pages = [Page().lines(body).text(72, 30, FOOTER.replace("5/9", "5/19")) for body in bodies]
    assert "Filed by" not in str(claims_of(tmp_path, {"a.pdf": make_pdf(*pages)}))
    assert "2025-05-19" not in stored(tmp_path / "f", "DIGEST.md")


def test_an_invoice_is_summed_up_and_its_bold_address_names_nothing(tmp_path):
    lines = ["INVOICE", "Mill Street 32 1025 RX Delft", "Invoice number: A-17", "Rye flour EUR 900.00"]
    page = Page()
    for row, line in enumerate([*lines, "Total EUR 900.00"]):
        page.text(72, 720 - 40 * row, line, bold=row in (0, 1, 4))
    claims = claims_of(tmp_path, {"a.pdf": make_pdf(page)})
    assert ("Invoice number", "A-17") in claims and "Total EUR 900.00" in [text for _, text in claims]
    assert not any("Mill Street" in name for name, _ in claims)
    assert "Invoice A-17, for 900.00 EUR." in stored(tmp_path / "f", "files/a.pdf.md")


def test_a_clause_is_named_by_its_own_title_and_not_by_an_earlier_one(tmp_path):
    clauses = [
        "8. TERM",
        "The term of this Agreement shall be two years.",
        "15. Force Majeure. A party shall give notice of a flood within 7 days.",
        "16. Each notice shall be delivered within 3 days.",
        "17. A court of competent jurisdiction shall strike out a void clause within 9 days.",
    ]
    names = [name for name, _ in claims_of(tmp_path, {"a.txt": "\n\n".join([OPENING, *clauses])})]
    assert names == ["Parties", "Term", "Force Majeure", "Obligation", "Obligation"]


def test_references_are_other_documents_and_those_that_are_absent_dangle(tmp_path):
    text = f"""{OPENING}

The Supply Agreement replaces the Storage and Haulage Agreement (the "Haulage Agreement"), and follows the
Quality Agreement, the Food Safety Act 1990, prices.csv and https://example.org/terms. Sacks are as in
Exhibit A and pallets as in Exhibit B.

EXHIBIT A

Sacks hold 25 kg.
"""
    files = {"a.txt": text, "quality-agreement.txt": "Flour is tested daily.", "prices.csv": "rye,40\n"}
    assert {name for name, _ in claims_of(tmp_path, files, "reference")} == {
        *("Storage and Haulage Agreement", "Quality Agreement", "Food Safety Act 1990", "prices.csv"),
        *("https://example.org/terms", "Exhibit B"),
    }
    dangling = {entry["target"] for entry in stored(tmp_path / "f", "findings.json")["dangling"]}
    assert dangling == {"Storage and Haulage Agreement", "Exhibit B"}


def test_a_purpose_passes_over_authors_and_follows_a_list_of_parties(tmp_path):
    files = {
        "a.md": "# Rye Yields\n\nAnn Alder, Bo Birch\n\nValley College\n\nWe saw how rye grows on wet soil.",
        "b.txt": "This Lease is made on 1 May 2025 between\n\nAlder Mills Ltd, of Delft, and\n\nBirch Ltd.",
    }
    assert [text for _, text in claims_of(tmp_path, files, "purpose")] == [
        "Rye Yields. We saw how rye grows on wet soil.",
        "This Lease is made on 1 May 2025 between Alder Mills Ltd, of Delft, and Birch Ltd.",
    ]


def test_markup_goes_and_words_in_angle_brackets_stay(tmp_path):
    text = 'The <span class="x">Buyer</span> shall write to <ann@example.org> and name the <product>.'
    [(_, claim)] = claims_of(tmp_path, {"a.md": text})
    assert claim == "The Buyer shall write to <ann@example.org> and name the <product>."


def test_a_roman_numeral_is_no_open_action(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": "Plate XXX\n\nTODO: caption the plates.\n"})
    built(folder)
    actions = stored(folder, "findings.json")["digest"]["actions"]
    assert [action["text"] for action in actions] == ["TODO: caption the plates."]


def test_the_line_of_a_minified_file_is_not_hashed_again_for_each_function(tmp_path, monkeypatch):
    hashed, lines_hash = [], pins._lines_hash
    monkeypatch.setattr(pins, "_lines_hash", lambda *args: hashed.append(1) or lines_hash(*args))
    script = ";".join(f"export function f{n}(a){{return a+{n}}}" for n in range(3_000))
    folder = write_tree(tmp_path / "f", {"app.js": script})
    built(folder)
    assert "f0" in stored(folder, "files/app.js.md")
    assert 0 < len(hashed) < 10


def test_only_long_work_reports_its_progress(tmp_path, monkeypatch):
    files = {"a.txt": OPENING, "b.txt": filler("bread")}
    monkeypatch.setattr("loccit._sources.folder.activity.monotonic", lambda: 0)
    assert " of 2" not in loccit("build", write_tree(tmp_path / "quick", files), "--yes", "--no-anchors").err
    monkeypatch.setattr("loccit._sources.folder.activity.monotonic", itertools.count(step=10).__next__)
    result = loccit("build", write_tree(tmp_path / "slow", files), "--yes", "--no-anchors", "--json")
    assert "Writing notes: 2 of 2" in result.err and result.json["files_scanned"] == 2
