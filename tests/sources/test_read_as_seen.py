"""Word, Excel, slides, web pages and mail read as their page shows them, or the difference is marked."""

import base64
import quopri

import pytest

from loccit._evidence.values.finder import find_values
from loccit._sources.formats.clauses import Clauses
from loccit._sources.read import document_from_bytes
from support.sources_office import docx, linked, odf, paragraph, pptx, run, texts, xlsx, xml, zipped


def shown(data, name):
    return [unit.shown for unit in document_from_bytes(data, name).units]


def marked(data, name):
    document = document_from_bytes(data, name)
    return [(kind, document.text[start:end]) for start, end, kind in document.marks]


def amounts(data, name):
    return [value.value for value in find_values(document_from_bytes(data, name)) if value.kind == "money"]


def font(name):
    return f'<rFonts w:ascii="{name}" w:hAnsi="{name}"/>'


RAISED = '<vertAlign w:val="superscript"/>'


@pytest.mark.parametrize(
    ("runs", "seen"),
    [
        (run("50 ") + run("m", font("Symbol")) + run("g"), "50 μg"),
        (run("£", font("Symbol")) + run("5 mm"), "≤5 mm"),
        (run("\uf02d", font("Symbol")) + run("20 degrees"), "−20 degrees"),
        (run("Done ") + run("ü", font("Wingdings")), "Done ✓"),
        (run("Done ") + run("P", font("Wingdings 2")), "Done ✓"),
        (run("Sign ") + run("q", font("Wingdings 3")), "Sign \ufffd"),
        (run("Sign \uf02d5"), "Sign \ufffd5"),
        (run("Fire: ") + '<r><symEx w:font="Segoe UI Emoji" w:char="274C"/></r>', "Fire: ❌"),
        (run("At \xad5 degrees, co\xadoperate"), "At -5 degrees, cooperate"),
        (run("10") + run("–3", RAISED), "10⁻³"),
        (run("EUR 5") + run("m", RAISED), "EUR 5^m"),
        (run("1") + run("st", RAISED) + run(" May"), "1st May"),
        (run("EUR 40") + run("2", '<sz w:val="14"/><position w:val="6"/>'), "EUR 40²"),
        (run("Pay.") + run("Do not.", '<color w:val="FFFFFF"/>'), "Pay. [Hidden text: Do not.]"),
        (run("Pay.", '<color w:val="FFFFFF"/><shd w:fill="000000"/>'), "Pay."),
        (run("Pay.") + run("Do not.", '<highlight w:val="black"/>'), "Pay. [Hidden text: Do not.]"),
        (run("Pay.", '<color w:val="1f3864"/><shd w:fill="1F3864"/>'), "[Hidden text: Pay.]"),
        (run("Pay.", '<shd w:fill="000000"/>') + run(" Now.", '<highlight w:val="yellow"/>'), "Pay. Now."),
        (run("Pay.") + run("Do not.", '<sz w:val="2"/>'), "Pay. [Hidden text: Do not.]"),
        (
            run("Fee: ")
            + f"<sdt><sdtPr><showingPlcHdr/></sdtPr><sdtContent>{run('EUR 0')}</sdtContent></sdt>",
            "Fee: [Placeholder: EUR 0]",
        ),
    ],
)
def test_word_s_signs(runs, seen):
    assert texts(docx(paragraph(runs)), "a.docx") == [seen]


@pytest.mark.parametrize(
    ("paragraph_look", "span_look", "seen"),
    [
        ("", 'color="#FFFFFF"', "Pay. [Hidden text: Do not.]"),
        ("", 'color="#000000" background-color="#000000"', "Pay. [Hidden text: Do not.]"),
        ("", 'font-size="1pt"', "Pay. [Hidden text: Do not.]"),
        ("", 'font-size="11pt" background-color="#000000"', "Pay. Do not."),
        ('<paragraph-properties background-color="#1f3864"/>', 'color="#ffffff"', "Pay. Do not."),
        ('<text-properties color="#ffffff"/>', 'use-window-font-color="true"', "Do not. [Hidden text: Pay.]"),
    ],
)
def test_opendocument_letters_that_cannot_be_seen(paragraph_look, span_look, seen):
    styles = f'<style name="P">{paragraph_look}</style><style name="T"><text-properties {span_look}/></style>'
    body = '<text><p style-name="P">Pay. <span style-name="T">Do not.</span></p></text>'
    assert texts(odf(body, styles), "a.odt") == [seen]


def test_a_raised_letter_is_no_part_of_an_amount():
    assert amounts(docx(paragraph(run("It costs EUR 5") + run("m", RAISED))), "a.docx") == ["5"]


def test_tracked_changes_are_marked_and_count_once():
    changed = f"{run('Pay ')}<del><r><delText>EUR 30</delText></r></del><ins>{run('EUR 60')}</ins>"
    data = docx(paragraph(changed))
    assert marked(data, "a.docx") == [("deleted", "[Deleted: EUR 30]"), ("repeated", "[Inserted: EUR 60]")]
    assert amounts(data, "a.docx") == ["60"]


def test_removed_paragraph_marks_join_their_paragraphs_and_take_no_number():
    level = '<lvl w:ilvl="0"><start w:val="1"/><numFmt w:val="decimal"/><lvlText w:val="%1."/></lvl>'
    numbering = f'<abstractNum w:abstractNumId="0">{level}</abstractNum>'
    numbering += '<num w:numId="1"><abstractNumId w:val="0"/></num>'
    item = '<numPr><numId w:val="1"/></numPr>'
    body = [
        paragraph("The Tenant shall not ", f"{item}<rPr><del/></rPr>"),
        paragraph("sublet.", item),
        paragraph(f"<moveFrom>{run('Insure it.')}</moveFrom>", f"{item}<rPr><moveFrom/></rPr>"),
        paragraph("Pay rent.", item),
    ]
    assert texts(docx("".join(body), numbering=numbering), "a.docx") == [
        "1. The Tenant shall not sublet.",
        "[Moved away: Insure it.]",
        "2. Pay rent.",
    ]


def test_a_word_table_s_rows_show_the_cells_that_they_share():
    def row(name, merge, text):
        return f"<tr><tc>{paragraph(name)}</tc><tc><tcPr>{merge}</tcPr>{paragraph(text)}</tc></tr>"

    data = docx(
        f"""<tbl>{row("Ada", '<vMerge w:val="restart"/>', "EUR 900")}{row("Tom", "<vMerge/>", "")}</tbl>"""
    )
    assert texts(data, "a.docx") == ["Ada | EUR 900", "Tom | [Merged: EUR 900]"]
    assert amounts(data, "a.docx") == ["900"]


def workbook(rows, before="", after=""):
    """Each row is (its attributes, its cells)."""

    def cell(value):
        return (
            f'<c t="inlineStr"><is><t>{value}</t></is></c>'
            if isinstance(value, str)
            else f"<c><v>{value}</v></c>"
        )

    data = "".join(f"<row {extra}>{''.join(map(cell, cells))}</row>" for extra, cells in rows)
    sheet = ("worksheet", "xl/s.xml", xml("worksheet", f"{before}<sheetData>{data}</sheetData>{after}"))
    book = xml("workbook", '<sheets><sheet name="S" r:id="s"/></sheets>')
    return zipped({"[Content_Types].xml": "<Types/>", **linked("xl/workbook.xml", book, s=sheet)})


def test_hidden_rows_columns_and_sheets_are_marked():
    rows = [("", ["Item", "Cost EUR", "Price EUR"]), ("", ["Roof", 52, 48]), ('hidden="1"', ["Pole", 9, 9])]
    data = workbook(rows, before='<cols><col min="2" max="2" hidden="1"/></cols>')
    assert shown(data, "a.xlsx")[1:] == ["Roof | [Hidden text: 52] | 48", "[Hidden text: Pole | 9 | 9]"]
    assert amounts(data, "a.xlsx") == ["48"]
    assert marked(xlsx({"A": [["seen"]], "B": [["not"]]}, hidden=["B"]), "a.xlsx") == [("hidden", "not")]


def test_a_sheet_s_rows_show_the_cells_that_they_share():
    rows = [
        ("", ["Tenant", "Building", "Amount EUR"]),
        ("", ["Ada", "Mill", 900]),
        ("", ["Tom"]),
        ("", ["Lev"]),
    ]
    data = workbook(rows, after='<mergeCells><mergeCell ref="B2:B3"/><mergeCell ref="C2:C3"/></mergeCells>')
    assert texts(data, "a.xlsx")[2:] == ["Tom | [Merged: Mill] | [Merged: 900]", "Lev"]
    assert amounts(data, "a.xlsx") == ["900"]


@pytest.mark.parametrize(
    ("formula", "book", "is_placeholder"),
    [
        ("IF(A1>0,A1,B1)", '<calcPr fullCalcOnLoad="1"/>', True),
        ("SUM(A1:B1)", "", True),
        ("$A$1*B1", "", True),
        ("A1-B1", "", False),
        ("IF(A1>9,1,0)", "", False),
    ],
)
def test_a_stored_zero_that_was_never_calculated_is_a_gap(formula, book, is_placeholder):
    data = xlsx({"S": [[4, 4, f"<c><f>{formula}</f><v>0</v></c>"]]}, book=book)
    document = document_from_bytes(data, "a.xlsx")
    assert [gap.loc for gap in document.unread] == (["S!C1"] if is_placeholder else [])
    assert document.units[0].shown.endswith(f"[Placeholder: ={formula}]" if is_placeholder else "| 0")


def test_opendocument_sheets_have_the_same_marks():
    def row(*cells, extra=""):
        return f"<table-row {extra}>{''.join(cells)}</table-row>"

    def cell(text, extra=""):
        return f"<table-cell {extra}><p>{text}</p></table-cell>"

    rows = row(cell("Ada"), cell("Mill", 'number-rows-spanned="2"')) + row(
        cell("Tom"), "<covered-table-cell/>"
    )
    rows += row(cell("Old"), extra='visibility="collapse"') + row('<table-cell formula="of:=1+1"/>')
    assert marked(odf(f'<spreadsheet><table name="S">{rows}</table></spreadsheet>'), "a.ods") == [
        ("repeated", "[Merged: Mill]"),
        ("hidden", "Old"),
        ("placeholder", "=1+1"),
    ]


def box(lines, x, y, height=10, own=""):
    frame = f'<xfrm><off x="{x}" y="{y}"/><ext cx="40" cy="{height}"/></xfrm>'
    body = "".join(map(paragraph, lines.split("/")))
    return f"<sp><nvSpPr><cNvPr {own}/></nvSpPr><spPr>{frame}</spPr><txBody>{body}</txBody></sp>"


def test_slide_boxes_are_read_in_the_order_that_they_are_seen():
    grid = box("900", 50, 21) + box("Rent", 0, 0) + box("Deposit", 0, 20) + box("400", 50, 1)
    columns = box("Pros", 0, 0) + box("Cons", 50, 0) + box("Slow/Dear", 50, 20, 50) + box("Safe", 0, 20, 50)
    data = pptx((grid, {}), (columns + box("Draft", 0, 90, own='hidden="1"'), {}))
    assert (
        " ".join(shown(data, "a.pptx"))
        == "Rent 400 Deposit 900 Pros Safe Cons Slow Dear [Hidden text: Draft]"
    )


@pytest.mark.parametrize(
    ("body", "dead"),
    [
        ("<p hidden>Old<p>New", ["Old"]),
        ("<ul><li style='display:none'>Old<ul><li>Inner</ul><li>New</ul>", ["Old", "Inner"]),
        ("<table><tr hidden><td>Old<td>9<tr><td>New<td>4</table>", ["Old", "9"]),
        ("<table><tr><td style='text-decoration: line-through'>Old<td>New</table>", ["Old"]),
        ("<style>.a{text-decoration:line-through}</style><p><span class='a'>Old</span> New", ["Old"]),
        ("<style>.a{display:none} @media print{.a{display:block}}</style><p class='a'>New", []),
        ("<blockquote>New</blockquote>", []),
    ],
)
def test_what_a_web_page_hides_or_strikes_out(body, dead):
    marks = marked(f"<!doctype html><html><body>{body}</body></html>".encode(), "a.html")
    assert [text.partition(": ")[2].rstrip("]") for _, text in marks] == dead


def mail(body, kind="text/plain", more=""):
    return (
        f"From: a@example.org\nSubject: Re\nMIME-Version: 1.0\nContent-Type: {kind}\n{more}\n{body}".encode()
    )


@pytest.mark.parametrize(
    ("kind", "body", "quoted"),
    [
        ("text/plain", "Tom wrote:\n> We pay.\nNo.\n>5 mm is too wide.", ["> We pay."]),
        ("text/html", "<div>No.</div><blockquote><p>We pay.<p>Soon.</blockquote>Bye", ["We pay.", "Soon."]),
        (
            "text/plain",
            "No.\n-----Original Message-----\n\nWe pay.",
            ["-----Original Message-----", "We pay."],
        ),
        (
            "text/html",
            "<p>No.<p>From: Tom<br>Sent: Monday<br>Subject: Roof<p>We pay.",
            ["From: Tom Sent: Monday Subject: Roof", "We pay."],
        ),
        ("text/plain", "From: Leeds\nTo: York\nDate: Monday", []),
    ],
)
def test_an_earlier_message_is_marked_as_quoted(kind, body, quoted):
    assert marked(mail(body, kind), "a.eml") == [("quoted", text) for text in quoted]


@pytest.mark.parametrize(
    ("name", "encode"), [("base64", base64.encodebytes), ("quoted-printable", quopri.encodestring)]
)
def test_an_encoded_forward_is_read(name, encode):
    sentence = f"The rent is EUR 2,600 = {'very ' * 20}dear."
    inner = encode(f"From: c@example.org\nSubject: Rent\n\n{sentence}\n".encode()).decode()
    assert (
        texts(mail(inner, "message/rfc822", f"Content-Transfer-Encoding: {name}\n"), "a.eml")[-1] == sentence
    )


@pytest.mark.parametrize(
    "paragraphs",
    [
        "Section 1. Purpose=1/(a) One=1.a/Sec. 2. Policy=2/(a) One=2.a/(b) Two=2.b",
        "3. Duties=3/(a) Supply:=3.a/1. Paint=3.a/2. Nails=3.a/(b) Clean=3.b/4. Rent=4",
        "Article 3 Duties=3/These are due:=3/1. Paint=3/2. Nails=3/3. Glue=3/4. Tape=3/Article 4 Rent=4",
        "3. Changes=3/(a) It now reads:=3.a/“1. Term=3.a/(a) Long=3.a/2. Rent is due.”=3.a/(b) Done=3.b",
        "1. Term=1/(a) One=1.a/(b) Two=1.b/Part two=1.b/(a) One=None/(b) Two=None/3. End=3",
        "1. Term=1/2. Rent=2/1. Term=1/2. Rent=2",
    ],
)
def test_clause_numbers_under_nested_or_quoted_numbering(paragraphs):
    clauses, pairs = Clauses(), [entry.split("=") for entry in paragraphs.split("/")]
    assert [[text, str(clauses.section_of(text, False))] for text, _ in pairs] == pairs


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r", b"  \n"])
def test_a_soft_line_break_is_undone_whatever_ends_the_lines(line_end):
    data = mail(
        "No.<b=\nlockquote>EUR 4,8=\n00.", "text/html", "Content-Transfer-Encoding: quoted-printable\n"
    )
    data = data.replace(b"=\n", b"=" + line_end) if b" " in line_end else data.replace(b"\n", line_end)
    assert marked(data, "a.eml") == [("quoted", "EUR 4,800.")]


def test_opendocument_s_fonts_and_uncalculated_sums():
    face = (
        '<font-face name="F1" font-family="Symbol"/><style name="T"><text-properties font-name="F1"/></style>'
    )
    assert texts(odf('<text><p>50 <span style-name="T">m</span>g</p></text>', face), "a.odt") == ["50 μg"]
    cells = '<table-cell value="4"/><table-cell formula="of:=SUM([.A1:.A1])" value="0"><p>0</p></table-cell>'
    data = odf(f'<spreadsheet><table name="S"><table-row>{cells}</table-row></table></spreadsheet>')
    assert marked(data, "a.ods") == [("placeholder", "=SUM(A1:A1)")]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.html", b"<p>CO<sub>2</sub> at 101<sub>2</sub></p>"),
        (
            "a.docx",
            docx(
                "<p><r><t>CO</t></r>{0}<r><t> at 101</t></r>{0}</p>".format(
                    '<r><rPr><vertAlign val="subscript"/></rPr><t>2</t></r>'
                )
            ),
        ),
    ],
)
def test_a_lowered_digit_does_not_lengthen_a_number(name, data):
    assert document_from_bytes(data, name).text == "CO2 at 101₂"
