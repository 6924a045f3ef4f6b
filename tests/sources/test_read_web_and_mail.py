import json
from base64 import b64encode
from email.message import EmailMessage

import pytest

from loccit._sources.read import UnreadableError, document_from_bytes
from support.pdfs import make_pdf, needs_tesseract, picture_of
from support.sources_office import compound, epub, png, texts, xlsx, zipped


def message(body="See the terms."):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "Büro <office@example.invalid>", "Größe"
    mail.set_content(body, charset="cp1252", cte="quoted-printable")
    return mail


def test_html_as_a_browser_shows_it():
    page = (
        "<meta charset=koi8-r><style>p{}</style><script>let a='<p>no'</script><h1>Цена</h1>"
        "<p>10<sup>2</sup> m &amp; <s>30</s> 60<br>days<p>Next<ol start=3><li>Item</ol>"
        "<table><tr><th colspan=2>Fee<th>Due<tr><td>a<td><p>b<p>c<td>d</table>"
        "<pre>x\n y\n\nz</pre><![if !IE]>"
    )
    document = document_from_bytes(page.encode("koi8-r"), "a.html")
    assert [unit.text for unit in document.units] == [
        "Цена",
        "10² m & [struck out: 30] 60 days",
        "Next",
        "3. Item",
        "Fee |  | Due",
        "a | b c | d",
        "x\n y",
        "z",
    ]
    assert document.remarks == ["Not read: scripts (1)."]


@pytest.mark.parametrize(
    "source", ["<p>{% if late %}Pay{% endif %}</p>", "<div id=app></div><script>start()</script>"]
)
def test_templates_and_applications_are_source_code(source):
    assert [unit[:2] for unit in document_from_bytes(source.encode(), "a.html").units] == [("L1", source)]


def test_a_cell_that_spans_rows_keeps_the_cells_beside_it_in_their_columns():
    page = (
        "<table><thead><tr><th rowspan=9>Region<th>Town<th>Rent</thead>"
        "<tr><td rowspan=2>North<td>Leeds<td>400</tr><tr><td>York<td>500</tr>"
        "<tr><td>South<td rowspan=2>Bath<td>600<tr><td>West<td>700<tr><td>East<td>Ely<td>800</table>"
    )
    assert texts(page.encode(), "a.html")[1:] == [
        "North | Leeds | 400",
        "[Merged: North] | York | 500",
        "South | Bath | 600",
        "West | [Merged: Bath] | 700",
        "East | Ely | 800",
    ]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (
            '<span style="text-decoration: line-through"><span>4</span>0 €</span> 30 €',
            ["[struck out: 40 €] 30 €"],
        ),
        ('10<font style="VERTICAL-ALIGN:super">2</font> and 400<sup>2)</sup>', ["10² and 400²)"]),
        ("<div hidden><div>A</div><p>B</div>C", ["[Hidden text: A]", "[Hidden text: B]", "C"]),
        ('<del><span style="display:none">A</del> B</span>', ["[struck out: [Hidden text: A]] B"]),
        ("<select><option>No<option selected>Yes</select>", ["No", "[Selected] Yes"]),
    ],
)
def test_styles_that_change_the_meaning_are_shown(page, expected):
    assert texts(page.encode(), "a.html") == expected


@needs_tesseract
def test_a_scan_in_a_table_marks_its_own_row_as_ocr():
    source = b64encode(png(picture_of("The deposit is 900 euros."))).decode()
    page = f'<table><tr><td>Scan<td><img src="data:image/png;base64,{source}"><tr><td>Rent<td>400</table>'
    first, second = document_from_bytes(page.encode(), "a.html").units
    assert ("900 euros" in first.text, first.ocr, second.ocr) == (True, True, False)


def test_a_web_page_exported_under_an_excel_name():
    assert texts(b"<html><table><tr><td>Rent<td>900", "a.xls") == ["Rent | 900"]


def test_epub_follows_its_spine_and_names_what_is_missing():
    document = document_from_bytes(
        epub({"b": "<title/><p>First</p>", "a": "<p>Second</p>", "c": None}), "a.epub"
    )
    assert document.text == "First\nSecond"
    assert "text/c" in document.unread[0].reason
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="text/a"/></encryption>'}
    with pytest.raises(UnreadableError, match="DRM"):
        document_from_bytes(epub({"a": "x"}, **lock), "a.epub")


def test_mail_attachments_are_read_or_named():
    mail = message("The café fee is €40.")
    mail.add_alternative("<p>The café fee is <b>€40</b>.</p>", subtype="html")
    for name, data in (
        ("terms.pdf", make_pdf("Pay in 30 days.")),
        ("old.ppt", compound("PowerPoint Document", b"")),
        ("all.jar", zipped({"a": "b"})),
    ):
        mail.add_attachment(data, maintype="application", subtype="octet-stream", filename=name)
    mail.add_attachment(message("Forwarded words."))
    document = document_from_bytes(mail.as_bytes(), "a.eml")
    lines = document.text.split("\n")
    assert lines[:5] == [
        "From: Büro <office@example.invalid>",
        "Subject: Größe",
        "The café fee is €40.",
        "[Attachment: terms.pdf]",
        "Pay in 30 days.",
    ]
    assert lines[-1] == "Forwarded words."
    assert [(gap.loc, gap.reason[:7]) for gap in document.unread] == [("¶6", "old.ppt"), ("¶7", "all.jar")]


@pytest.mark.parametrize("plain", ["is 40.", "is not 90."])
def test_versions_of_a_message_that_differ_are_both_read(plain):
    mail = message(f"The monthly fee for the whole flat {plain}")
    mail.add_alternative("<p>The monthly fee for the whole flat is 90.</p>", subtype="html")
    text = document_from_bytes(mail.as_bytes(), "a.eml").text
    assert plain in text
    assert "is 90." in text


def test_a_body_cut_inside_its_encoding_is_read_as_far_as_it_goes():
    mail = b"Subject: Fee\nContent-Transfer-Encoding: base64\n\n" + b64encode(b"The fee is 40 a month")[:21]
    document = document_from_bytes(mail, "a.eml")
    assert document.units[-1].text == "The fee is 40 a"
    assert "cut short" in document.unread[0].reason


def test_an_attached_workbook_keeps_the_names_of_its_sheets():
    mail, book = message(), xlsx({"Old (2023)": [["Rent", 400]], "New": [["Rent", 500]]}, hidden=["New"])
    mail.add_attachment(book, maintype="application", subtype="octet-stream", filename="rent.xlsx")
    document = document_from_bytes(mail.as_bytes(), "a.eml")
    assert document.text.endswith("[Sheet: Old (2023)]\nRent | 400\n[Sheet: New]\nRent | 500")
    assert document.remarks == ["rent.xlsx: The sheet New is hidden; it was read."]


def test_a_mailbox_and_a_cut_message():
    box = b"".join(
        b"From a@example.invalid Mon Jan  1 10:00:00 2024\n" + message(body).as_bytes() + b"\n"
        for body in ("One", "Two")
    )
    assert texts(box, "a.mbox")[2::3] == ["One", "Two"]
    mail = message()
    mail.add_attachment("word " * 200, filename="a.txt")
    assert "cut short" in document_from_bytes(mail.as_bytes()[:-300], "a.eml").unread[0].reason


def test_nesting_of_messages_is_limited():
    mail = message("Innermost")
    for _ in range(6):
        mail, inner = message(), mail
        mail.add_attachment(inner)
    assert "limit of 5" in document_from_bytes(mail.as_bytes(), "a.eml").unread[0].reason


def test_notebook_cells_with_outputs():
    outputs = [
        {"text": ["40\n"]},
        {"ename": "KeyError", "traceback": ["\x1b[31mKeyError\x1b[0m"]},
        {"data": {"text/plain": "<HTML object>", "text/html": "<b>Done</b>"}},
    ]
    cells = [
        {"cell_type": "markdown", "source": "# Fees"},
        {"source": []},
        {"source": ["a = 1\n", "a"], "outputs": outputs},
    ]
    document = document_from_bytes(json.dumps({"cells": cells}).encode(), "a.ipynb")
    assert [unit[:2] for unit in document.units] == [
        ("cell 1", "# Fees"),
        ("cell 3", "a = 1\na\n[Output]\n40\nKeyError\nDone"),
    ]
