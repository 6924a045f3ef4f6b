import re
from io import BytesIO

import pypdf
import pytest

from loccit._sources.formats.pdf.direction import reading_order
from loccit._sources.read import count_pages, document_from_bytes
from support.commands import loccit
from support.pdfs import Page, make_pdf, needs_tesseract, picture_of, scanned
from support.sources_office import texts

LEFT = [
    "The tenant shall keep the premises",
    "in good repair and shall not make",
    "any change to them without first",
    "asking the landlord in writing.",
]
RIGHT = [
    "The landlord shall insure the whole",
    "building against fire and flood and",
    "shall show the policy to the tenant",
    "whenever the tenant asks for it.",
]


def read(*pages):
    return document_from_bytes(make_pdf(*pages), "a.pdf")


def rewritten(change):
    writer, buffer = pypdf.PdfWriter(clone_from=BytesIO(make_pdf("The fee is 40."))), BytesIO()
    change(writer)
    writer.write(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize("rotate", [0, 90])
def test_paragraphs_and_sections(rotate):
    page = Page(rotate=rotate).text(72, 740, "4. Repairs", 14, bold=True)
    document = read(page.lines("4.1 " + "\n".join(LEFT) + "\n\n(a) Paint yearly.\n\n4.2 " + "\n".join(RIGHT)))
    assert [(unit.loc, unit.section, unit.heading) for unit in document.units] == [
        ("p1 ¶1", "4", True),
        ("p1 ¶2", "4.1", False),
        ("p1 ¶3", "4.1.a", False),
        ("p1 ¶4", "4.2", False),
    ]
    assert document.units[3].text == "4.2 " + " ".join(RIGHT)
    assert document.cite(document.span_of(3, 3)) == "p1 §4.2"


@pytest.mark.parametrize("order", ["left first", "right first", "row by row"])
def test_columns_in_reading_order(order):
    left, right = (
        [(x, 700 - 13 * n, line) for n, line in enumerate(lines)] for x, lines in ((72, LEFT), (270, RIGHT))
    )
    woven = [piece for pair in zip(left, right, strict=True) for piece in pair]
    page = Page()
    for piece in {"left first": left + right, "right first": right + left, "row by row": woven}[order]:
        page.text(*piece)
    assert texts(make_pdf(page.text(72, 740, "Lease", 16)), "a.pdf") == [
        "Lease",
        " ".join(LEFT),
        " ".join(RIGHT),
    ]


def test_a_table_drawn_column_by_column_is_read_by_rows():
    page = Page().lines("Subtotal\nTax\nTotal").lines("100.00\n21.00\n121.00", x=400)
    assert texts(make_pdf(page), "a.pdf") == ["Subtotal\t100.00", "Tax\t21.00", "Total\t121.00"]


def test_a_footnote_mark_is_not_a_digit_of_the_amount():
    page = Page().text(72, 700, "The fee is $40").text(142, 704, "1", 7).text(149, 700, "a month.")
    assert texts(make_pdf(page), "a.pdf") == ["The fee is $40¹ a month."]


def test_a_number_in_a_centred_table_cell_is_not_raised():
    page = Page().text(72, 700, LEFT[0]).text(300, 705, "900")
    assert "900" in read(page).text


def test_broken_words_are_joined_only_on_the_documents_own_evidence():
    text = read(
        "Our algorithm is not the algo-\nrithm that was sold by a third-\nparty vendor in the spring."
    ).text
    assert text == "Our algorithm is not the algorithm that was sold by a third-\nparty vendor in the spring."


def test_a_quote_crosses_running_headers_and_footers():
    pages = [
        Page().text(72, 760, "Fictional Lease").lines(text).text(300, 40, f"Page {number} of 2")
        for number, text in enumerate(["\n".join(LEFT[:2]), "\n".join(LEFT[2:])], 1)
    ]
    document = read(*pages)
    assert [unit.running for unit in document.units] == [True, False, True] * 2
    assert (document.end_marker, document.unread) == ("Page 2 of 2 (p2)", [])
    found = loccit("quote", "-", "shall not make any change", "--json", stdin=make_pdf(*pages)).json
    assert found["citation"] == "p1 ¶2-p2 ¶2"


def test_totals_at_the_foot_of_pages_are_not_running_text():
    pages = [
        Page().lines(f"Part {name}").text(72, 40, f"Total {total}")
        for name, total in (("A", 120), ("B", 340))
    ]
    assert not any(unit.running for unit in read(*pages).units)


def test_line_numbers_of_a_transcript_are_set_apart():
    page = Page()
    for number in range(1, 26):
        page.text(40, 740 - 26 * number, str(number)).text(90, 740 - 26 * number, LEFT[number % 2 + 1])
    numbers, body = read(page).units
    assert numbers.running
    assert not any(map(str.isdigit, body.text))


@pytest.mark.parametrize(
    ("footers", "missing"),
    [
        (["Page 1 of 5", "Page 2 of 5"], "p3-p5"),
        (["1/3", "2/3"], "p3"),
        (["Seite 1 von 2"], "p2"),
        (["Page 1 of 3", "Page 3 of 3"], "p3"),
        (["", "Page 1 of 2"], "p3"),
        (["", "Page 1 of 1"], None),
        (["Page 1 of 1", "Page 1 of 1"], None),
        (["12/25"], None),
        (["Due 1/5/2024"], None),
        (["see page 2 of 9 in the manual"], None),
    ],
)
def test_promised_pages(footers, missing):
    document = read(*(Page().lines(LEFT[n]).text(300, 40, footer) for n, footer in enumerate(footers)))
    assert [gap.loc for gap in document.unread] == ([missing] if missing else [])


def test_a_signature_block_is_an_end_marker():
    assert read("Terms.\n\nIN WITNESS WHEREOF the parties sign.").end_marker.startswith("IN WITNESS")
    assert read("Terms.").end_marker is None


def test_a_bare_page_address_needs_a_short_page():
    document = read("\n".join(LEFT * 7), "\n".join(RIGHT * 8))
    assert document.locate("p1")
    assert not document.locate("p2")


def test_form_fields_and_annotations():
    page = Page().lines("Application").annotate("/Subtype /Widget /FT /Tx /T (Rent) /V (900 EUR)")
    page.annotate("/Subtype /Text /T (Reviewer) /Contents (Too high)").annotate("/Subtype /Link")
    assert texts(make_pdf(page), "a.pdf")[1:] == [
        "[Comment by Reviewer] Too high",
        "[Form field] Rent: 900 EUR",
    ]


def test_attached_files_are_read():
    data = rewritten(lambda writer: writer.add_attachment("terms.txt", b"Pay in 30 days."))
    assert texts(data, "a.pdf")[1:] == ["[Attachment: terms.txt]", "Pay in 30 days."]


def test_copy_protection_is_read_and_a_password_is_named(tmp_path):
    assert texts(rewritten(lambda w: w.encrypt("", "owner", permissions_flag=0)), "a.pdf") == [
        "The fee is 40."
    ]
    (tmp_path / "a.pdf").write_bytes(rewritten(lambda writer: writer.encrypt("open")))
    assert "needs a password" in loccit("read", tmp_path / "a.pdf", expect=2).err
    assert count_pages(tmp_path / "a.pdf") is None


def test_an_image_page_is_unread_without_tesseract(monkeypatch):
    monkeypatch.setenv("PATH", "")
    stamped = scanned("The deposit is 900 euros.").text(500, 20, "DOC-0001")
    data = make_pdf("The fee is 40.", scanned("The deposit is 900 euros."), Page(), stamped)
    result = loccit("read", "-", "--json", stdin=data).json
    assert [gap["loc"] for gap in result["unread"]] == ["p2", "p4"]
    assert "Install Tesseract" in result["unread"][0]["reason"]
    assert (result["pages_read"], result["pages_total"]) == (2, 4)
    assert result["remarks"] == ["Not read: blank pages (1)."]


@needs_tesseract
def test_an_image_page_is_transcribed_and_marked():
    data = make_pdf("The fee is 40.", scanned("The deposit is 900 euros."))
    result = loccit("read", "-", stdin=data)
    assert result.out == "[p1 ¶1] The fee is 40.\n[p2 ¶1, OCR] The deposit is 900 euros.\n"
    assert not result.err


@needs_tesseract
def test_an_ocr_failure_is_a_gap_and_is_not_cached(tmp_path, monkeypatch):
    monkeypatch.setenv("LOCCIT_OCR_LANGUAGES", "absent")
    document = document_from_bytes(make_pdf(scanned("The fee is 40.")), "a.pdf", cache=tmp_path)
    assert "OCR failed" in document.unread[0].reason
    assert not list(tmp_path.rglob("*.json"))


def test_a_logo_is_no_gap_but_a_figure_is(monkeypatch):
    monkeypatch.setenv("PATH", "")
    picture, text = picture_of("\n".join(RIGHT), 1), "\n".join(LEFT * 3)
    assert not read(Page().lines(text).image(picture, (500, 700, 60, 60))).unread
    assert read(Page().lines(text).image(picture, (72, 72, 400, 300))).pages_read == 0


@pytest.mark.parametrize(
    ("pieces", "right_to_left"),
    [
        (["מחיר ", "1,250.50", " שקלים"], True),
        (["חברת ", "Acme Ltd", " שילמה ", "15%"], True),
        (["المبلغ (مع الضريبة) ", "15", "%", " فقط"], True),
        (["He wrote ", "שלום עולם", " to us and left"], False),
    ],
)
def test_right_to_left_text_is_put_in_reading_order(pieces, right_to_left):
    drawn = [piece if piece.isascii() else piece[::-1] for piece in pieces]
    visual = "".join(reversed(drawn) if right_to_left else drawn)
    assert reading_order(list(visual), right_to_left) == "".join(pieces)


def test_arabic_agrees_with_pypdf(shared_data):
    path = shared_data / "documents/pdf/ar-text.pdf"
    theirs = re.findall("[ء-ي]{3,}", pypdf.PdfReader(path).pages[0].extract_text())
    ours = document_from_bytes(path.read_bytes(), path.name).text.replace(" ", "")
    assert len(theirs) > 100
    assert [word for word in theirs if word not in ours] == []
