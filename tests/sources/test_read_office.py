import zipfile
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._sources.formats.office.number_formats import show_number
from loccit._sources.read import document_from_bytes
from support.pdfs import needs_tesseract, picture_of
from support.sources_office import (
    docx,
    odf,
    paragraph,
    png,
    pptx,
    run,
    shape,
    slide,
    texts,
    xls,
    xlsx,
    xml,
    zipped,
)


def picture(inches):
    size = inches * 914_400
    return paragraph(
        f'<r><drawing><inline><extent cx="{size}" cy="{size}"/><blip r:embed="i"/></inline></drawing></r>'
    )


@pytest.mark.parametrize("strict", [False, True])
def test_word_keeps_every_kind_of_text(strict):
    box = f"<txbxContent>{paragraph('Boxed')}</txbxContent>"
    body = [
        paragraph(
            run("Area 10")
            + run("2", '<vertAlign w:val="superscript"/>')
            + '<r><footnoteReference w:id="7"/></r>'
        ),
        paragraph(
            run("Pay in ")
            + '<del w:author="A"><r><delText>30</delText></r></del><ins>'
            + run("60")
            + "</ins>"
            + run(" days")
        ),
        paragraph(run("No ", "<strike/>") + run("pets", "<strike/>") + run("draft", "<vanish/>")),
        f"<tbl><tr><tc>{paragraph('Rent')}</tc><tc/><sdt><tc>{paragraph('900')}</tc></sdt></tr></tbl>",
        paragraph(
            f"<r><AlternateContent><Choice><drawing>{box}</drawing></Choice>"
            f"<Fallback><pict>{box}</pict></Fallback></AlternateContent></r>"
        ),
    ]
    data = docx(
        "".join(body),
        strict=strict,
        footnotes=f'<footnote w:type="separator" w:id="0"/><footnote w:id="7">{paragraph("Net.")}</footnote>',
        comments=f'<comment w:id="0" w:author="B">{paragraph("Check")}</comment>',
        header=paragraph("Confidential"),
    )
    assert texts(data, "no-suffix") == [
        "Area 10² [footnote 1]",
        "Pay in 60 days [Deleted by A: 30] [Inserted: 60]",
        "[struck out: No pets] [Hidden text: draft]",
        "Rent |  | 900",
        "Boxed",
        "[Footnote 1] Net.",
        "[Comment 1 by B] Check",
        "[Header] Confidential",
    ]


def test_word_clause_numbers():
    levels = "".join(
        f'<lvl w:ilvl="{n}"><start w:val="1"/><numFmt w:val="{style}"/><lvlText w:val="{text}"/></lvl>'
        for n, (style, text) in enumerate([("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")])
    )
    restart = '<lvlOverride w:ilvl="0"><startOverride w:val="1"/></lvlOverride>'
    numbering = f'<abstractNum w:abstractNumId="0">{levels}</abstractNum>' + "".join(
        f'<num w:numId="{n}"><abstractNumId w:val="0"/>{extra}</num>' for n, extra in ((1, ""), (2, restart))
    )
    styles = (
        '<style w:styleId="Top"><name w:val="heading 1"/><pPr><numPr><numId w:val="1"/></numPr></pPr></style>'
    )
    top = paragraph("T", '<pStyle w:val="Top"/>')
    second, third, again = (
        paragraph("T", f'<numPr><ilvl w:val="{level}"/><numId w:val="{n}"/></numPr>')
        for level, n in ((1, 1), (2, 1), (0, 2))
    )
    document = document_from_bytes(
        docx(top + second + third * 2 + top + second + again, numbering=numbering, styles=styles), "a.docx"
    )
    assert [unit.text[:-2] for unit in document.units] == ["1.", "1.1", "(a)", "(b)", "2.", "2.1", "1."]
    assert document.units[0].heading
    assert document.locate("§1.1(b)") == document.locate("¶4")


def test_a_logo_is_no_gap_but_a_large_picture_is(monkeypatch):
    monkeypatch.setenv("PATH", "")
    link = ("image", "word/media/a.png", png((1, 1, b"\0")))
    logo, figure = (
        document_from_bytes(docx(paragraph("Text") + picture(size), i=link), "a.docx") for size in (1, 5)
    )
    assert (logo.unread, logo.remarks) == ([], ["Not read: pictures the size of a logo (1)."])
    assert [gap.loc for gap in figure.unread] == ["¶2"]


@needs_tesseract
def test_a_scan_pasted_into_word_is_transcribed():
    link = ("image", "word/media/a.png", png(picture_of("The deposit is 900 euros.")))
    unit = document_from_bytes(docx(picture(6), i=link), "a.docx").units[-1]
    assert (unit.text, unit.ocr) == ("The deposit is 900 euros.", True)


@needs_tesseract
def test_a_scan_in_a_table_marks_its_own_row_as_ocr():
    link = ("image", "word/media/a.png", png(picture_of("The deposit is 900 euros.")))
    row = f"<tbl><tr><tc>{paragraph('Scan')}</tc><tc>{picture(6)}</tc></tr></tbl>"
    first, second = document_from_bytes(docx(row + paragraph("Typed"), i=link), "a.docx").units
    assert ("900 euros" in first.text, first.ocr, second.ocr) == (True, True, False)


def test_a_picture_that_the_package_has_lost_is_a_gap():
    document = document_from_bytes(docx(picture(6), i=("image", "word/media/a.png", {})), "a.docx")
    assert "picture is missing" in document.unread[0].reason


def test_embedded_files_are_read_or_named():
    body = paragraph('<r><object><OLEObject r:id="a"/></object><object><OLEObject r:id="b"/></object></r>')
    data = docx(
        body,
        a=("package", "word/a.xlsx", xlsx({"S": [["Rent", 900]]})),
        b=("oleObject", "word/b.bin", bytes(99)),
    )
    document = document_from_bytes(data, "a.docx")
    assert "Rent | 900" in document.text
    assert "b.bin" in document.unread[0].reason


def test_every_sheet_with_values_as_shown():
    sheets = {
        "Fees": [["Due", "", "Rate"], [(45366, 0), (1234.5, 1), (0.075, 2), 7]],
        "Old (2023)": [[], ["", "kept"]],
    }
    document = document_from_bytes(
        xlsx(sheets, ["d mmm yyyy", '"$"#,##0.00', "0.0%"], ["Old (2023)"]), "a.xlsx"
    )
    assert [unit[:2] for unit in document.units] == [
        ("Fees!A1:C1", "Due |  | Rate"),
        ("Fees!A2:D2", "15 Mar 2024 | $1,234.50 | 7.5% | 7"),
        ("Old %282023%29!B2", "kept"),
    ]
    assert "hidden" in document.remarks[0]


def test_workbook_comments_text_boxes_formulas_and_1904_dates():
    anchor = f"<twoCellAnchor><from><col>0</col><row>4</row></from>{shape('Unaudited')}</twoCellAnchor>"
    links = {
        "c": (
            "comments",
            "xl/c.xml",
            xml("comments", f'<comment ref="A1"><text>{run("Late")}</text></comment>'),
        ),
        "d": ("drawing", "xl/d.xml", xml("wsDr", anchor)),
    }
    data = xlsx(
        {"S": [[(1, 0), "<c><f>A1*2</f><v/></c>"]]},
        ["yyyy-mm-dd"],
        book='<workbookPr date1904="1"/>',
        sheet_links=links,
    )
    document = document_from_bytes(data, "a.xlsx")
    assert document.text == "1904-01-02 [Comment: Late] | =A1*2\n[Text box: Unaudited]"
    assert [gap.loc for gap in document.unread] == ["S!B1"]


def test_old_excel():
    document = document_from_bytes(xls(0.15, "0%", "Unaudited"), "a.xls")
    assert [unit[:2] for unit in document.units] == [
        ("Fees!A2:B2", " | 15%"),
        ("Fees!A3", "[Text box: Unaudited]"),
    ]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (4111111111111.0, "General", "4111111111111"),
        (2.675, "0.00", "2.68"),
        (-1234.5, "#,##0.00;(#,##0.00)", "(1,234.50)"),
        (-5, "0;[Red]0", "-5"),
        (-5, '"$"0', "-$5"),
        (-0.001, "0.0", "0.0"),
        (0, '_(* #,##0_);_(* (#,##0);_(* "-"??_);_(@_)', "-"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (1_250_000, '0.0,,"M"', "1.3M"),
        (501, "00000", "00501"),
        (5551234567, "[<=9999999]###-####;(###) ###-####", "(555) 123-4567"),
        (12345, "0.00E+00", "1.23E+04"),
        (2.5, "# ?/?", "2 1/2"),
        (42, ";;;", "42"),
        (45366.75, "dd/mm/yy h:mm AM/PM", "15/03/24 6:00 PM"),
        (45366, "dddd, mmmm d", "Friday, March 15"),
        (45366, "[$-F800]dddd\\,\\ mmmm\\ dd\\,\\ yyyy", "2024-03-15"),
        (1.5, "[h]:mm", "36:00"),
        (-1, "yyyy", "-1"),
    ],
)
def test_number_formats(value, code, shown):
    assert show_number(value, code) == shown


@given(st.floats(), st.text('0#?.,%/E+-;"[]$<=1hmsdy @\\_', max_size=12))
def test_any_format_shows_something(value, code):
    assert show_number(value, code)


def test_slides_in_order_with_groups_charts_and_notes():
    series = (
        "<tx><v>Sales</v></tx><cat><pt idx='0'><v>May</v></pt></cat><val><pt idx='0'><v>40</v></pt></val>"
    )
    first = (
        f"<grpSp>{shape('Grouped')}</grpSp>{shape('Title', 'title')}",
        {"n": ("notesSlide", "ppt/n.xml", slide(shape("Say this") + shape("1", "sldNum")))},
    )
    second = (
        '<graphicFrame><chart r:id="c"/></graphicFrame>',
        {"c": ("chart", "ppt/c.xml", xml("chartSpace", f"<ser>{series}</ser>"))},
    )
    assert [unit[:2] for unit in document_from_bytes(pptx(first, second), "a.pptx").units] == [
        ("slide 1 ¶1", "Title"),
        ("slide 1 ¶2", "Grouped"),
        ("slide 1 ¶3", "[Notes] Say this"),
        ("slide 2 ¶1", "[Chart]"),
        ("slide 2 ¶2", "Sales | May: 40"),
    ]


def test_the_fixed_words_of_a_slide_template_are_read_once():
    fixed = f"<sp><txBody>{paragraph('Confidential')}</txBody></sp>"
    links = {"l": ("slideLayout", "ppt/l.xml", slide(shape("Click to edit") + fixed))}
    data = pptx((shape("One"), links), (shape("Two"), links))
    assert texts(data, "a.pptx") == ["One", "[Slide template] Confidential", "Two"]


def test_open_document_text():
    styles = (
        '<list-style name="L"><n level="1" num-format="1" num-suffix="."/>'
        '<n level="2" num-format="a" display-levels="2"/></list-style>'
    )
    body = (
        "<text><tracked-changes><changed-region id='c'>"
        "<deletion><p>30</p></deletion></changed-region></tracked-changes>"
        "<list style-name='L'><list-item><p>Fees</p><list>"
        "<list-item><p>Late<s/>fee</p></list-item></list></list-item></list>"
        "<p>Pay in <change change-id='c'/>60<note><note-citation>1</note-citation>"
        "<note-body><p>Net.</p></note-body></note> days"
        "<annotation><creator>B</creator><p>Check</p>"
        "</annotation><frame><text-box><p>Boxed</p></text-box></frame></p>"
        "<table><table-row><table-cell><p>Rent</p></table-cell>"
        "<table-cell><p>900</p></table-cell></table-row></table></text>"
    )
    shared = "<master-styles><master-page><footer><p>Confidential</p></footer></master-page></master-styles>"
    assert texts(odf(body, styles, shared), "a.odt") == [
        "1. Fees",
        "1.a Late fee",
        "Pay in 60 days [Deleted: 30] [footnote 1] [comment 1]",
        "Boxed",
        "Rent | 900",
        "[Footnote 1] Net.",
        "[Comment 1 by B] Check",
        "[Footer] Confidential",
    ]


def test_open_document_sheet_with_repeats():
    blank = (
        '<table-row number-rows-repeated="1000000"><table-cell number-columns-repeated="16000"/></table-row>'
    )
    row = (
        '<table-row><table-cell/><table-cell value="0.15" number-columns-repeated="2">'
        "<p>15%</p></table-cell></table-row>"
    )
    document = document_from_bytes(
        odf(f'<spreadsheet><table name="S">{blank}{row}</table></spreadsheet>'), "a.ods"
    )
    assert [unit[:2] for unit in document.units] == [("S!B1000001:C1000001", "15% | 15%")]


def test_word_styles_can_raise_strike_out_and_hide():
    def style(name, properties, base=""):
        return f'<style w:styleId="{name}"><basedOn w:val="{base}"/><rPr>{properties}</rPr></style>'

    styles = style("Up", '<vertAlign w:val="superscript"/>') + style("Old", "<strike/>")
    styles += style("Unseen", "<vanish/>") + style("Note", "", base="Unseen")
    body = paragraph(run("Sum 400") + run("1", '<rStyle w:val="Up"/>') + run(" 90", '<rStyle w:val="Old"/>'))
    words = run("Ask") + run(" ") + run("Ann") + run("Shown", '<vanish w:val="0"/>')
    body += paragraph(words, '<pStyle w:val="Note"/>')
    assert texts(docx(body, styles=styles), "a.docx") == [
        "Sum 400¹ [struck out: 90]",
        "Shown [Hidden text: Ask Ann]",
    ]


def test_the_rows_of_an_inner_table_stay_apart():
    def table(*rows):
        cells = ("".join(f"<tc>{cell}</tc>" for cell in row) for row in rows)
        return f"<tbl>{''.join(f'<tr>{row}</tr>' for row in cells)}</tbl>"

    inner = table(map(paragraph, ["May", "14"]), map(paragraph, ["500", "days"]))
    assert "14; 500" in texts(docx(table([paragraph("Fees"), inner])), "a.docx")[0]


def test_open_document_fields_and_inherited_styles():
    shared = '<style name="Unseen"><text-properties display="none"/></style>'
    styles = '<style name="T1" parent-style-name="Unseen"/>'
    body = "<text><p>Signed <date>1 May 2026</date><span style-name='T1'>Ask Ann</span></p></text>"
    assert texts(odf(body, styles, shared), "a.odt") == ["Signed 1 May 2026 [Hidden text: Ask Ann]"]


def test_open_document_sheets_and_slides_keep_what_their_master_page_says():
    def master(inner):
        return f'<master-styles><master-page name="M">{inner}</master-page></master-styles>'

    styles = '<style name="T" master-page-name="M"/>'
    styles += '<style name="C"><text-properties text-line-through-style="solid"/></style>'
    row = '<table-row><table-cell style-name="C"><p>400</p></table-cell></table-row>'
    margins = "<header><p>Draft</p></header><footer><p>Page <page-number>1</page-number></p></footer>"
    book = odf(
        f'<spreadsheet><table name="S" style-name="T">{row}</table></spreadsheet>', styles, master(margins)
    )
    assert texts(book, "a.ods") == ["[struck out: 400]", "[Header: Draft]"]
    frames = '<frame class="title"><text-box><p>Click to edit</p></text-box></frame>'
    frames += "<frame><text-box><p>Confidential</p></text-box></frame>"
    pages = '<page master-page-name="M"/>' * 2
    slides = odf(f"<presentation>{pages}</presentation>", shared=master(frames))
    assert texts(slides, "a.odp") == ["[Slide template] Confidential"]


def test_a_struck_out_cell_is_labelled():
    book = zipfile.ZipFile(BytesIO(xlsx({"S": [['<c s="1"><v>400</v></c>', 300]]})))
    styles = '<fonts><font/><font><strike/></font></fonts><cellXfs><xf fontId="0"/><xf fontId="1"/></cellXfs>'
    parts = {name: book.read(name) for name in book.namelist()} | {"xl/styles.xml": xml("styleSheet", styles)}
    assert texts(zipped(parts), "a.xlsx") == ["[struck out: 400] | 300"]
