"""A PDF's text is what its page shows, or the difference is marked."""

import random
import re
from io import BytesIO

import pypdf
import pypdfium2
import pytest
from pypdf.generic import ArrayObject, DictionaryObject, NameObject

from loccit._review.pdf_boxes import boxes_on
from loccit._sources.read import document_from_bytes
from support.commands import loccit
from support.pdfs import Page, make_pdf, needs_tesseract, picture_of

# At (72, 700), "not" runs from x = 155.1 to 170.4.
DOG = "The Tenant may not keep a dog."
PROSE = [
    "The franchise fee is EUR 25,000 and is due on signing.",
    "The agreement runs for seven years from the opening day.",
    "The owner must keep the shop open on every working day.",
]


def read(page):
    return document_from_bytes(make_pdf(page), "a.pdf")


def marks(page):
    document = read(page)
    return [(document.text[start:end], kind) for start, end, kind in document.marks]


def rows(page):
    return [unit.text.split("\t") for unit in read(page).units]


@pytest.mark.parametrize(
    "rule",
    [
        "155.1 703.2 15.3 .6 re f",
        "155.1 703.5 m 170.4 703.5 l S",
        "72 600 m 300 600 l 155.1 703.5 m 170.4 703.5 l S",
        "q 2 0 0 2 155.1 703.5 cm .3 w 0 0 m 7.65 0 l S Q",
    ],
)
@pytest.mark.parametrize("turn", ["", "0 1 -1 0 792 0 cm .7 0 0 .7 0 100 cm"])
def test_a_line_through_a_word_strikes_it_out(rule, turn):
    page = Page().draw(turn).text(72, 700, DOG).draw(rule)
    assert read(page).text == "The Tenant may [struck out: not] keep a dog."
    assert marks(page) == [("[struck out: not]", "struck")]


@pytest.mark.parametrize(
    "rule", ["155 698 15 .6 re f", "72 711 m 300 711 l S", "0 703 m 612 703 l S", "1 G 155 703 m 170 703 l S"]
)
def test_underlines_borders_and_grid_lines_strike_nothing(rule):
    assert read(Page().draw(rule).text(72, 700, DOG)).text == DOG


def test_a_struck_number_stays_apart_from_its_replacement():
    page = Page().text(72, 700, "Give 3060 days.").draw("97.7 703.2 12.2 .6 re f")
    assert read(page).text == "Give [struck out: 30]60 days."


def test_a_larger_word_in_a_line_is_struck_at_its_own_height():
    page = (
        Page().text(72, 700, "The price of the chair was").text(205, 700, "900", 24).draw("205 707 40 1 re f")
    )
    assert read(page).text == "The price of the chair was [struck out: 900]"


def test_a_struck_passage_has_one_label_and_its_quote_is_marked():
    page = Page().lines("The tenant shall pay a penalty\nof 500 euros for each day.", y=700)
    page.draw("72 703 148 .6 re f 72 690 128 .6 re f")
    assert read(page).text == "[struck out: The tenant shall pay a penalty of 500 euros for each day.]"
    assert loccit("quote", "-", "penalty of 500 euros", "--json", stdin=make_pdf(page)).json["marked"] == [
        "struck"
    ]


def test_a_reviewers_strike_marks_the_words_in_the_body():
    page = Page().text(72, 700, DOG)
    page.annotate("/Subtype /StrikeOut /QuadPoints [155 710 170.5 710 155 697 170.5 697]")
    assert read(page).units[0].text == "The Tenant may [struck out: not] keep a dog."


@pytest.mark.parametrize(
    ("before", "after", "crop"),
    [
        ("3 Tr", "", ""),
        ("1 g", "", ""),
        ("", "1 g 70 594 300 18 re f", ""),
        ("", "70 594 300 18 re f", ""),
        ("70 594 300 18 re f", "", ""),
        (".05 0 0 .05 70 570 cm", "", ""),
        ("", "", "/CropBox [0 650 612 792]"),
    ],
    ids=["unpainted", "white", "whited out", "blacked out", "black on black", "tiny", "cropped"],
)
def test_text_that_the_page_does_not_show_is_hidden(before, after, crop):
    page = Page(entries=crop).text(72, 700, "The amount due is EUR 4,200.")
    page.draw(f"q {before}").text(72, 600, "A discount applies.").draw(f"{after} Q")
    assert marks(page) == [("[Hidden text: A discount applies.]", "hidden")]


@pytest.mark.parametrize(("state", "expected"), [("OFF", ["hidden"]), ("ON", [])])
def test_a_layer_that_is_off_is_hidden(state, expected):
    page = Page().text(72, 700, DOG).draw("/OC /Draft BDC").text(72, 600, "A discount applies.").draw("EMC")
    writer, buffer = pypdf.PdfWriter(clone_from=BytesIO(make_pdf(page))), BytesIO()
    layer = writer._add_object(entries(Type=NameObject("/OCG")))
    writer.pages[0]["/Resources"].update(entries(Properties=entries(Draft=layer)))
    layers = entries(OCGs=ArrayObject([layer]), D=entries(**{state: ArrayObject([layer])}))
    writer.root_object.update(entries(OCProperties=layers))
    writer.write(buffer)
    assert [mark.kind for mark in document_from_bytes(buffer.getvalue(), "a.pdf").marks] == expected


def entries(**values):
    return DictionaryObject({NameObject(f"/{key}"): value for key, value in values.items()})


@pytest.mark.parametrize("seed", range(8))
def test_exactly_the_words_that_are_struck_or_covered_are_marked(seed):
    chance, page, expected = random.Random(seed), Page(), []
    size = chance.choice([7, 9, 11, 16])
    for row in range(6):
        for column in range(4):
            number = str(chance.randrange(10, 9999))
            x, y, width = 72.3 + column * size * 4, 700 - row * size * 1.3, len(number) * size * 0.556
            page.text(x, y, number, size)
            kind = chance.choice(["struck", "hidden", "underlined", "plain"])
            heights = {"struck": (0.3, 0.05), "underlined": (-0.12, 0.05), "hidden": (-0.1, 1)}
            if kind in heights:
                above, height = (share * size for share in heights[kind])
                page.draw(f"q {int(kind == 'hidden')} g {x - 0.5} {y + above} {width + 1} {height} re f Q")
            expected += [(number, kind)] if kind in ("struck", "hidden") else []
    assert sorted((word, kind) for text, kind in marks(page) for word in re.findall(r"\d+", text)) == sorted(
        expected
    )


def test_the_review_page_finds_words_beside_a_struck_one():
    data = make_pdf(Page().text(72, 700, DOG).draw("155.1 703.2 15.3 .6 re f"))
    text = document_from_bytes(data, "a.pdf").text
    [[box]] = boxes_on(pypdfium2.PdfDocument(data)[0], {0: text}, [[0, text.index("keep"), len(text)]])
    assert box[0] == pytest.approx(100 * 173.5 / 612, abs=0.2)


def test_a_patch_hides_only_what_it_covers():
    page = Page().text(72, 700, DOG).draw("1 g 154.5 696 17 14 re f")
    assert read(page).text == "The Tenant may [Hidden text: not] keep a dog."


def test_white_on_a_dark_ground_and_text_in_a_frame_are_seen():
    page = Page().draw("70 690 300 25 re f 1 g").text(72, 700, "Total due").draw("0 g").text(72, 600, DOG)
    assert marks(page.draw("60 590 300 30 re 62 592 296 26 re f*")) == []


@pytest.mark.parametrize("layer", ["unpainted", "under the scan"])
def test_the_ocr_layer_of_a_scan_is_not_hidden(layer):
    text, page = "\n".join(PROSE), Page()
    if layer == "unpainted":
        page.image(picture_of(text)).draw("3 Tr").lines(text)
    else:
        page.lines(text).image(picture_of(text))
    document = read(page)
    assert (document.text, document.unread) == (" ".join(PROSE), [])
    assert all(unit.ocr for unit in document.units)


@pytest.mark.parametrize(("spacing", "expected"), [(54, "South\t3\t0"), (7, "South\t3 0"), (1, "South\t30")])
def test_cells_parted_by_letter_spacing_do_not_run_together(spacing, expected):
    page = Page().text(72, 700, "South").draw(f"{spacing} Tc").text(200, 700, "30")
    assert read(page).text == expected


STATEMENT = [
    ["Date", "Details", "Paid out", "Paid in", "Balance"],
    ["2026-01-02", "Opening balance", "", "", "1,000.00"],
    ["2026-01-05", "Ada Brill", "250.00", "", "750.00"],
    ["2026-01-09", "Tom Oake", "", "250.00", "1,000.00"],
]


def table(cells, heading_shift=0):
    page = Page()
    for number, row in enumerate(cells):
        for x, text in zip((72, 160, 320, 420, 520), row, strict=True):
            shift = heading_shift if x > 300 and not number else 0
            page.text(x + shift, 700 - 20 * number, text)
    return page


@pytest.mark.parametrize(("cells", "shift"), [(STATEMENT, 0), (STATEMENT, -45), (STATEMENT[2:], 0)])
def test_empty_cells_keep_their_place(cells, shift):
    assert rows(table(cells, shift)) == cells


def test_a_row_stays_whole_when_a_cell_wraps():
    page = table(STATEMENT).text(72, 620, "2026-01-12").lines("Refund of the\nunused deposit", 160, 620)
    page.text(420, 620, "30.00").text(520, 620, "780.00")
    assert rows(page) == [*STATEMENT, ["2026-01-12", "Refund of the unused deposit", "", "30.00", "780.00"]]


@pytest.mark.parametrize("cells", [STATEMENT, STATEMENT[1:]])
def test_the_timeline_keeps_amounts_whole(cells, tmp_path):
    (tmp_path / "statement.pdf").write_bytes(make_pdf(table(cells)))
    loccit("build", tmp_path, "--worker", "extractive", "--yes", "--no-anchors")
    digest = "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob(".context/*.md"))
    entries = "\n".join(line for line in digest.splitlines() if "2026-01-02" in line)
    assert "Opening balance" in entries
    assert not re.search(r"balance\s+1(?!,000\.00)", entries)


@pytest.mark.parametrize(
    ("mark", "expected"), [("1)", "¹)"), ("3,4", "³,⁴"), ("12", "¹²"), ("2a", "²a"), ("m", "^m")]
)
def test_a_raised_mark_is_no_part_of_an_amount(mark, expected):
    page = Page().text(72, 700, "The fee is EUR 1,250").text(176, 704, mark, 7)
    page.text(180 + 4 * len(mark), 700, "for each building.")
    assert read(page).text == f"The fee is EUR 1,250{expected} for each building."
    assert loccit("quote", "-", "The fee is EUR 1,250", "--json", stdin=make_pdf(page)).json["found"]


def test_a_lowered_digit_does_not_lengthen_a_number():
    page = (
        Page().text(72, 700, "The code is 101").text(150, 697, "2", 7).text(158, 700, "in binary notation.")
    )
    assert read(page).text == "The code is 101₂ in binary notation."


def test_the_private_characters_of_the_symbol_font_are_read():
    page = Page(to_unicode="2 beginbfchar <6d> <f06d> <2d> <f02d> endbfchar").text(72, 700, "50 m, -20")
    data = make_pdf(page).replace(b"/Helvetica ", b"/SymbolMT  ")
    assert document_from_bytes(data, "a.pdf").text == "50 μ, −20"


def test_the_signs_of_tex_are_not_read_as_digits():
    page = Page().text(72, 700, "If x").text(92, 700, "6", bold=True).text(98.1, 700, "= 0 then stop.")
    data = make_pdf(page).replace(b"/Helvetica-Bold", b"/ABCDEFG+CMSY10")
    assert document_from_bytes(data, "a.pdf").text == "If x ≠ 0 then stop."


def test_a_footnote_that_opens_with_a_number_keeps_its_mark_apart():
    page = Page().text(72, 704, "1", 7).text(76, 700, "250 units were returned.")
    assert read(page).text == "¹250 units were returned."


def shifted(text):
    """`text` as a font gives it whose glyph numbers are taken for letters."""
    codes = "".join(f"{ord(letter) - 29:02x}" for letter in text.replace(" ", "="))
    return f"<{codes}> Tj"


def garbled_page():
    return Page().draw(f"BT /F2 11 Tf 14 TL 72 500 Td {' T* '.join(map(shifted, PROSE))} ET")


def test_a_page_in_an_undecodable_font_is_unread(monkeypatch):
    monkeypatch.setenv("PATH", "")
    document = read(garbled_page())
    assert not document.units
    assert "fonts do not say which letters" in document.unread[0].reason


@needs_tesseract
def test_a_page_in_an_undecodable_font_is_transcribed():
    table = " ".join(f"<{code:02x}> <{code - 29:04x}>" for code in range(33, 127))
    document = read(Page(to_unicode=f"94 beginbfchar {table} endbfchar").lines("\n".join(PROSE)))
    assert (document.text, document.units[0].ocr) == (" ".join(PROSE), True)


def test_one_undecodable_font_among_others_is_marked_and_is_a_gap():
    page = garbled_page().lines("\n".join(PROSE * 5))
    assert {kind for _, kind in marks(page)} == {"undecodable"}
    assert "wrong letters" in read(page).unread[0].reason


def test_a_drawn_minus_is_read():
    page = Page().text(72, 700, "Balance").draw("200 703 5.5 .7 re f").text(207, 700, "250.00")
    assert rows(page) == [["Balance", "−250.00"]]


def test_a_sign_that_its_font_does_not_name_makes_the_number_a_gap():
    document = read(Page().text(72, 700, "The balance is \x01250.00 today."))
    assert document.text == "The balance is �250.00 today."
    assert "a number has a sign" in document.unread[0].reason
