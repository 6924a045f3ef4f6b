import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from loccit._sources.document import Document, Span, Unit
from loccit._sources.formats.flow import Flow, Job
from loccit._sources.formats.office.sheet import Sheet
from loccit._sources.read import document_from_bytes
from loccit._store.markdown import one_line

WORDS = st.text("ab |1", min_size=1, max_size=8).map(lambda text: f"x{text}")


def workbook(sheets):
    flow = Flow(Job(None, None, None))
    for name, cells in sheets.items():
        sheet = Sheet(flow, name)
        for (row, column), text in cells.items():
            sheet.put(row, column, text)
        sheet.close()
    return flow.document


def paged(prefix, pages):
    flow = Flow(Job(None, None, None))
    for number, paragraphs in enumerate(pages, 1):
        if prefix:
            flow.start_part(f"{prefix}{number}", number if prefix == "p" else None)
        for text, section, heading, running in paragraphs:
            flow.section = section
            flow.add(text, heading=heading, running=running)
    flow.document.kind = "pdf" if prefix == "p" else "document"
    return flow.document


PARAGRAPH = st.tuples(
    WORDS, st.sampled_from([None, "1", "1.1", "1.a", "1.10", "I", "i"]), st.booleans(), st.booleans()
)
CELLS = st.dictionaries(st.tuples(st.integers(1, 5), st.sampled_from([1, 2, 5, 90, 800])), WORDS, min_size=1)
NAMES = st.text(st.sampled_from("Aa1 -–!'()[]*_`|%2<>&;#\\:\t\xa0é"), max_size=8)
DOCUMENTS = st.one_of(
    st.lists(st.text("ab "), min_size=1).map(
        lambda lines: document_from_bytes("\n".join(lines).encode(), "a")
    ),
    st.builds(paged, st.sampled_from(["p", "p", "slide ", ""]), st.lists(st.lists(PARAGRAPH, max_size=5))),
    st.dictionaries(NAMES, CELLS, min_size=1, max_size=3).map(workbook),
    st.lists(WORDS).map(
        lambda cells: Document("document", [Unit(f"cell {2 * n + 1}", c) for n, c in enumerate(cells)], "")
    ),
).filter(lambda document: document.text)


@given(DOCUMENTS, st.data())
def test_every_citation_leads_back_to_its_span(document, data):
    for _ in range(10):
        start = data.draw(st.integers(0, len(document.text) - 1))
        span = Span(start, data.draw(st.integers(start + 1, len(document.text))))
        found = document.locate(f"({document.cite(span)})")
        assert found.start <= span.start
        assert span.end <= found.end


@given(DOCUMENTS)
def test_every_unit_has_its_own_address(document):
    for index, unit in enumerate(document.units):
        assert document.locate(unit.loc) == document.span_of(index, index)


@given(st.dictionaries(NAMES, CELLS, min_size=1, max_size=2).map(workbook))
def test_addresses_stay_text_in_markdown(document):
    for unit in document.units:
        tokens = MarkdownIt().parseInline(f"({unit.loc}) and ({unit.loc})")[0].children
        assert [token.content for token in tokens] == [f"({unit.loc}) and ({unit.loc})"]
        assert one_line(unit.loc) == unit.loc
        assert not set(unit.loc) & set("()|")


@given(DOCUMENTS, st.text("Lp¶§ 0129-–!A:.'(slidec"))
def test_any_address_resolves_or_is_refused(document, loc):
    span = document.locate(loc)
    assert span is None or 0 <= span.start <= span.end <= len(document.text)


def shown(document, loc):
    span = document.locate(loc)
    return span and document.text[span.start : span.end]


@pytest.mark.parametrize(
    ("loc", "text"),
    [
        *[(loc, "b\nc") for loc in ("L2-L3", "L2-3", "(L2–L3)", "l2 - l3")],
        *[(loc, None) for loc in ("L0", "L3-L2", "L2-L9", "2", "¶2", "")],
    ],
)
def test_lines(loc, text):
    assert shown(document_from_bytes(b"a\nb\nc\n", "a"), loc) == text


@pytest.mark.parametrize(
    ("loc", "text"),
    [
        ("p1 ¶2", "b"),
        ("p1 ¶2-¶3", "b\nc"),
        ("p. 1, ¶2–3", "b\nc"),
        ("p1 ¶4-p2 ¶1", "d\ne"),
        ("p1 §4", "Fees\nb\nc"),
        ("p1 §4.2", "b\nc"),
        ("p1 §4.2(a)", "c"),
        ("p1 §4.2-§5", "b\nc\nd"),
        ("p1", "Fees\nb\nc\nd"),
        *[(loc, None) for loc in ("p2", "p1-p2", "p1 ¶5", "p1 ¶0", "p3 ¶1", "p2 §4", "p1 §4.20", "L1", "¶1")],
    ],
)
def test_pages(loc, text):
    first = [
        ("Fees", "4", True, False),
        *((t, s, False, False) for t, s in zip("bcd", ["4.2", "4.2.a", "5"], strict=True)),
    ]
    document = paged("p", [first, [("e", "5", False, False)]])
    document.page_lines = [30, 31]
    assert shown(document, loc) == text
    citations = [document.cite(document.span_of(index, index)) for index in range(5)]
    assert citations == ["p1 ¶1", "p1 ¶2", "p1 §4.2.a", "p1 §5", "p2 ¶1"]


@pytest.mark.parametrize(
    ("loc", "text"),
    [
        ("Q1 %28draft%29!B2", "e"),
        ("'Q1 (draft)'!$B$1:$C$1", "b |\xa0 x | c"),
        ("q1 (draft)!C1:C2", "c\nd | e | f"),
        ("Q1 (draft)!2:2", "d | e | f"),
        *[(loc, None) for loc in ("Q1 (draft)!D1", "Q1 (draft)!A3", "Q1 (draft)!B2:A1", "Other!A1", "A1")],
    ],
)
def test_cells(loc, text):
    cells = {(1, 1): "a", (1, 2): "b | x", (1, 3): "c", (2, 1): "d", (2, 2): "e", (2, 3): "f"}
    assert shown(workbook({"Q1 (draft)": cells}), loc) == text
