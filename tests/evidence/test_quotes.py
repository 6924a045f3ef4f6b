import gc
import re
import weakref

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._evidence.quotes import text_search
from loccit._evidence.quotes.boundaries import whole_span
from loccit._evidence.quotes.finder import MAX_QUOTE_CHARACTERS, find_quote
from loccit._evidence.quotes.folding import skeleton
from loccit._sources.document import Document, Span, Unit
from loccit._sources.read import document_from_bytes
from support.commands import loccit, write_tree


def text_file(text):
    return Document("text", [Unit(f"L{n}", line) for n, line in enumerate(text.split("\n"), 1)], "test")


def pdf(*pages):
    units = [
        Unit(f"p{page} ¶{number}", paragraph, page)
        for page, text in enumerate(pages, 1)
        for number, paragraph in enumerate(text.split("\n\n"), 1)
    ]
    return Document("pdf", units, "test", pages_total=len(pages))


def words_at(document, match):
    return document.text[match.span.start : match.span.end]


# In each source, the braces mark what the span must cover.
LAYOUT = [
    ("the {veriﬁcation} step", "verification"),
    ("an {algo-\nrithm} that", "algorithm"),
    ("a {non-\n  exclusive right}", "non-exclusive right"),
    ("an {algo\u00adrithm}", "algorithm"),
    ("{shall\u00a0 not\n\tsublet}.", "SHALL NOT SUBLET"),
    ("{the “Tenant’s” flat}", 'the "Tenant\'s" flat'),
    ('{the "Term" ends}', "the Term ends"),
    ('{the "Phase 1" ends}', "the 'Phase 1' ends"),
    ("{pages 10–20}", "pages 10-20"),
    ("{rent — monthly}", "rent--monthly"),
    ("is {−5 °C}", "-5 °C"),
    ("{Section 6.1 (c) , below}", "Section 6.1(c), below"),
    ("{shall **not** sublet}", "shall not sublet"),
    ("{shall __not__ _ever_ `sublet}`", "shall not ever sublet"),
    ("{shall not sublet}", "shall *not* sublet"),
    ("**The {rent** is ***40*** euros}", "rent is 40 euros"),
    ("> {shall not\n> sublet}", "shall not sublet"),
    ("  # {retry three\n  # times}", "retry three times"),
    ("/* {retry three\n * times} */", "retry three times"),
    ("{see [the lease](docs/lease.md) first}", "see the lease first"),
    ("{cafe\u0301 STRASSE}", "café straße"),
    ("{zero\u200bwidth}", "zerowidth"),
    ("{if (a<=b)}", "if (a <= b)"),
    ("{10² metres}", "10^2 metres"),
    ("{1½ days}", "1 1/2 days"),
    ("the {lease}¹ ends", "lease"),
    ("costs ${4,000}, net", "4,000"),
    ("Page -2-\n{3.4 The flat}", "3.4 The flat"),
    ("\x1b[31m{ERROR\x1b[0m: disk full}", "ERROR: disk full"),
    ("- {5 flats}", "5 flats"),
    ("thirty ({30}) days", "30"),
    ("ten thousand dollars ({$10,000})", "$10,000"),
    ("{in phase one} two flats", "in phase one"),
    ("the {Tenant}'s flat", "Tenant"),
    ("12.1{The parties} agree", "The parties"),
    ("{rent is due}, unless", "rent is due."),
    ("the {rent is due} monthly", "… rent is due ..."),
    ("今天{讨论了部\n署方案}", "讨论了部署方案"),
    ("租金{为４０元，每月}支付", "为40元,每月"),
    ("{ｶﾞｲﾄﾞを読}む", "ガイドを読"),
    ("{계약}은 유효하다", "계약"),
    ("{किराया  देय} है", "किराया देय"),
]
MEANING = [
    ("The tenant shall not sublet.", "shall sublet"),
    ("a fee of 4,000 euros", "9,000"),
    ("a fee of 14,000 euros", "4,000"),
    ("a fee of 4,000.50 euros", "fee of 4,000"),
    ("a fee of 4,000.50 euros", "fee of 4,000."),
    ("a fee of 4,000 euros", "fee of 4"),
    ("a fee of 4,000 euros", "000 euros"),
    ("a fee of 4,000 euros", "4.000 euros"),
    ("a fee of 14 000 euros", "fee of 14"),
    ("a fee of 14\u202f000 euros", "000 euros"),
    ("a fee of **1**4 euros", "4 euros"),
    ("a fee of $5 million", "fee of $5"),
    ("a fee of $5\n  million", "fee of $5"),
    ("a fee of $5 M", "fee of $5"),
    ("una tasa de 5 millones", "tasa de 5"),
    ("uma taxa de 5 milhões", "taxa de 5"),
    ("a rate of 5 per cent", "rate of 5"),
    ("a fee of two thousand euros", "fee of two"),
    ("within Twenty Five days", "five days"),
    ("within one hundred twenty days", "twenty days"),
    ("Net result (4,000)", "4,000"),
    ("Balance 1.250,00- EUR", "Balance 1.250,00"),
    ("a weight ≥ 5 kg", "5 kg"),
    ("a fee of $5", "fee of €5"),
    ("a rate of 5%", "rate of 5"),
    ("a rate of .5", "rate of 5"),
    ("a dose of .5 mg", "5 mg"),
    ("pay 1 5 times", "pay 15 times"),
    ("pay 15 times", "pay 1 5 times"),
    ("pay 1\n5 times", "pay 15 times"),
    ("items 1, 500 each", "items 1,500 each"),
    ("about 10² units", "about 102 units"),
    ("about 10² units", "about 10"),
    ("about EUR 10⁶ a year", "about EUR 10"),
    ("about 10⁻² units", "about 10-2 units"),
    ("for 1½ days", "for 11/2 days"),
    ("for 1½ days", "for 1"),
    ("is 5' wide", 'is 5" wide'),
    ("fell to -5 degrees", "fell to 5 degrees"),
    ("fell to −5 degrees", "5 degrees"),
    ("a result of -$5", "$5"),
    ("a result of (500)", "result of 500"),
    ("- 5 degrees", "-5 degrees"),
    ("margin - 5 points", "margin -5 points"),
    ("within 10-20 days", "20 days"),
    ("within 10 – 20 days", "within 10"),
    ("within 10-\n20 days", "within 1020 days"),
    ("within 10\u00ad20 days", "within 1020 days"),
    ("within 10-\n20 days", "20 days"),
    ("due 2024-01-15", "due 2024-01"),
    ("it is unlawful", "lawful"),
    ("it is un-\nlawful", "lawful"),
    ("a non-exclusive right", "exclusive right"),
    ("it is harmless", "it is harm"),
    ("they can’t leave", "they can"),
    ("they re-sign today", "they resign today"),
    ("is now here", "is nowhere"),
    ("my résumé", "my resume"),
    ("the cafe\u0301", "the cafe"),
    ("may ~~not~~ sublet", "may not sublet"),
    ("may sublet only with consent", "may sublet."),
    ("shall not ever sublet", "shall … sublet"),
    ("if a != b:", "if a == b"),
    ("if a <= b:", "if a < b"),
    ("if a <= b:", "if a <"),
    ("if a != b:", "= b"),
    ("x = a * b * c", "x = a b c"),
    ("x = a**b", "x = a*b"),
    ("x = (a\n  > b)", "x = (a b)"),
    ("x = 1\n# y = 2", "x = 1 y = 2"),
    ("i++; j--", "i++; j-"),
    ("f(*args, **kwargs)", "f(args, kwargs)"),
    ("def __init__(self)", "def init(self)"),
    ("if (!ready) stop()", "ready) stop()"),
    ("call is_valid(x)", "valid(x)"),
    ("期限为三十五天", "期限为三十"),
    ("罚款5万元", "罚款5"),
    ("这是不合法的", "合法的"),
    ("ガイド", "カイト"),
    ("ガイド", "ガイト"),
]


@pytest.mark.parametrize(("marked", "quote"), LAYOUT)
def test_layout_is_forgiven(marked, quote):
    document = text_file(re.sub("[{}]", "", marked))
    match = find_quote(document, quote)
    assert match.found
    assert words_at(document, match) == marked[marked.index("{") + 1 : marked.index("}")]


@pytest.mark.parametrize("make", [text_file, pdf])
@pytest.mark.parametrize(("source", "quote"), MEANING)
def test_a_change_of_meaning_is_refused_with_the_nearest_text(make, source, quote):
    if make is pdf and quote == "is nowhere":
        source, quote = "is not able", "is notable"  # Other spaces between a PDF's letters are forgiven.
    match = find_quote(make(source), quote)
    assert not match.found
    assert match.span is None
    assert match.nearest in " ".join(source.split())


@pytest.mark.parametrize("quote", ["", "  \n", "...", "—", '" "', "_", "ʼ"])
def test_a_quote_without_words_is_not_found(quote):
    assert not find_quote(text_file('a ... — " " _ b'), quote).found


def test_empty_documents_and_overlong_quotes():
    assert not find_quote(Document("text", [], "test"), "rent", "L1").found
    assert "shorten it" in find_quote(text_file("rent"), "rent " * MAX_QUOTE_CHARACTERS).reason


LEASE = text_file("Rent is due.\nThe tenant shall\nnot sublet.\nRent is due.\nThe fee is 40.")


@pytest.mark.parametrize(
    ("quote", "at", "citation", "moved"),
    [
        ("Rent is due", "L4", "L4", False),
        ("rent  is due", "L2-L5", "L4", False),
        ("Rent is due", None, "L1", False),
        ("The fee is 40", "L1", "L5", True),
        ("The fee is 40", "L99", "L5", True),
        ("shall not sublet", "L2", "L2-L3", True),
    ],
)
def test_a_location_is_confirmed_or_corrected(quote, at, citation, moved):
    match = find_quote(LEASE, quote, at)
    assert (match.found, match.citation, match.moved) == (True, citation, moved)


@pytest.mark.parametrize(
    ("quote", "at", "reason", "nearest_at"),
    [
        ("Rent is due", "L5", "ambiguous: it is not at L5, and it occurs at L1, L4", "L1"),
        ("Rent is due", "L99", "no such location", "L1"),
        ("The fee is 90", "L99", "no such location", "L5"),
        ("Rent is late", "L4", "not in the file", "L4"),
        ("The fee is 4", "L5", "inside a word, number", "L5"),
    ],
)
def test_a_refusal_says_why(quote, at, reason, nearest_at):
    match = find_quote(LEASE, quote, at)
    assert not match.found
    assert reason in match.reason
    assert nearest_at in match.nearest_citation


def test_the_nearest_text_is_found_in_a_long_document():
    lines = [f"Clause {n} says that the tenant shall keep room {n} tidy." for n in range(3000)]
    lines[2500] = "The tenant shall not sublet for under 4,000 euros."
    match = find_quote(text_file("\n".join(lines)), "tenant shall sublet for under 4,000", "L3")
    assert match.nearest_citation == "L2501"
    assert "shall not sublet for under 4,000" in match.nearest


BODIES = ["Terms follow.\n\nThe tenant shall not sub-", "let the flat within", "30\n\ndays of notice."]
PAGED = pdf(*(f"Lease of 1 May\n\n{body}\n\nPage {n} of 3" for n, body in enumerate(BODIES, 1)))


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("shall not sublet the flat", True),
        ("shall not sublet the flat within 30 days", True),
        ("the flat within Page 2 of 3 30 days", True),
        ("the flat within Page 2 of 3 Lease of 1 May 30 days", True),
        ("shall sublet the flat", False),
        ("the flat within days of notice", False),
        ("let the flat within", False),
    ],
)
def test_a_page_break_hides_only_its_furniture(quote, found):
    assert find_quote(PAGED, quote).found == found


def test_a_number_at_a_page_edge_is_skipped_only_if_it_counts_the_pages():
    assert find_quote(pdf("pay within\n\n- 7 -", "ten days\n\n- 8 -"), "within ten days").found
    assert not find_quote(pdf("pay within\n\n30", "days\n\n45"), "within days").found
    assert not find_quote(pdf("pay 1\n\n1", "5 euros\n\n2"), "pay 15 euros").found
    assert find_quote(text_file("pay within\n1\n\ften days\n2"), "within ten days").found


def test_a_footer_that_the_reader_marked_is_skipped_though_it_never_recurs():
    document = pdf("pay within\n\nSchedule A", "ten days")
    assert not find_quote(document, "within ten days").found
    units = [unit._replace(running=unit.text == "Schedule A") for unit in document.units]
    assert find_quote(Document("pdf", units, "test"), "within ten days").found


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("Rent | 14 | 500", True),
        ("Rent;14;500", True),
        ("Rent 14", True),
        ("Rent 14 500", False),
        ("14,500", False),
    ],
)
def test_a_row_may_be_quoted_as_shown_or_as_saved(quote, found):
    document = document_from_bytes(b"Item;Flat;Euros\nRent;14;500\nHeat;14;80\n", "costs.csv")
    assert find_quote(document, quote).found == found


def test_spaces_inside_words_are_forgiven_only_in_a_pdf():
    assert find_quote(pdf("the Agree ment shallend"), "the Agreement shall end").found
    assert not find_quote(text_file("the Agree ment"), "the Agreement").found


MIDDLE = " shall keep the flat tidy and pay for each repair at its own "


@pytest.mark.parametrize(
    ("source", "quote", "found"),
    [
        ("Company~price", "ompany~pric", True),
        ("Company~price. Shipment", "Company~price. S", True),
        ("Neither~price", "either~price", False),
        ("Unlawful~price", "lawful~price", False),
        ("Company~harmless", "Company~harm", False),
        ("Company~2010", "Company~201", False),
        ("Company~article. XI", "Company~article. X", False),
    ],
)
def test_a_long_selection_in_a_pdf_may_slip_by_one_harmless_letter(source, quote, found):
    source, quote = source.replace("~", MIDDLE), quote.replace("~", MIDDLE)
    match = find_quote(pdf(source), quote)
    assert match.span == ((0, len(source)) if found else None)
    assert not find_quote(text_file(source), quote).found


def test_a_document_is_prepared_at_most_once_and_not_kept_alive(monkeypatch):
    sizes = []
    monkeypatch.setattr(text_search, "skeleton", lambda text: sizes.append(len(text)) or skeleton(text))
    document = text_file("\n".join(f"Clause {n} holds." for n in range(20_000)))
    assert find_quote(document, "Clause 7 holds", "L8").found
    assert not sizes
    assert all(find_quote(document, f"CLAUSE {n} HOLDS", f"L{n + 1}").found for n in range(5))
    assert sum(sizes) < 1.2 * len(document.text)
    alive = weakref.ref(document)
    del document
    gc.collect()
    assert alive() is None


VOCABULARY = [
    "rent",
    "office",
    "Tenant's",
    "shall",
    "(net)",
    "café",
    "due,",
    "Straße",
    "$40",
    "1,250.75",
    "7%",
]
passages = st.lists(st.sampled_from(VOCABULARY), min_size=2, max_size=40)


@given(passages, st.data())
def test_any_relaid_passage_is_found_where_it_stands(words, data):
    def relaid(word):
        changes = [
            word,
            word.upper(),
            word.replace("ffi", "ﬃ").replace("'", "’"),
            word.replace("en", "e-\nn"),
        ]
        return data.draw(st.sampled_from(changes)) + data.draw(st.sampled_from([" ", "\n", " \t", "\u00a0"]))

    before = "Preamble é. " * data.draw(st.integers(0, 60))
    passage = "".join(map(relaid, words))
    document = text_file(f"{before}Begin {passage}finish here")
    match = find_quote(document, f"begin {' '.join(words)} finish")
    assert words_at(document, match) == f"Begin {passage}finish"


@given(passages, passages, st.integers(0, 10**7), st.sampled_from([text_file, pdf]), st.data())
def test_no_edit_of_a_number_or_a_negation_is_accepted(left, right, number, make, data):
    amount = f"{number:,}"
    at = data.draw(st.sampled_from([digit.start() for digit in re.finditer(r"\d", amount)]))
    changed = amount[:at] + str((int(amount[at]) + 1) % 10) + amount[at + 1 :]
    frame = f"{' '.join(left)} may @ euros {' '.join(right)}"
    document = make(frame.replace("@", f"not pay {amount}"))
    assert find_quote(document, frame.replace("@", f"NOT pay {amount}")).found
    for edit in (changed, amount[:at] + amount[at + 1 :], f"-{amount}", f"{amount[:at]}.{amount[at:]}"):
        assert not find_quote(document, frame.replace("@", f"not pay {edit}")).found
    assert not find_quote(document, frame.replace("@", f"pay {amount}")).found
    assert at == 0 or not find_quote(document, f"not pay {amount[:at]}").found
    assert at == 0 or not find_quote(document, f"{amount[at:]} euros").found


awkward = st.text("ab1 \n-.,*_'ﬁ²½é\u0301\u00adİ不十\f[]()", max_size=30) | st.text(max_size=30)


@given(awkward, awkward, st.sampled_from([None, "L1", "L2", "nowhere"]))
def test_whatever_is_found_has_the_letters_of_the_quote(source, quote, at):
    document = text_file(source)
    for wanted in (quote, source[2:-2], source.upper()):
        match = find_quote(document, wanted, at)
        assert not match.found or skeleton(words_at(document, match)) == skeleton(wanted)


@given(awkward, st.integers(0, 30), st.integers(0, 30))
def test_a_span_widened_to_whole_words_is_always_found(source, start, length):
    start, end = whole_span(source, Span(min(start, len(source)), min(start + length, len(source))))
    quote = source[start:end]
    if quote == quote.strip() and any(map(str.isalnum, quote)):
        assert find_quote(text_file(source), quote).found


def test_the_quote_command_shows_the_real_words(tmp_path):
    lease = write_tree(
        tmp_path, {"lease.txt": "Tenant shall not sublet.\nThe algo-\nrithm needs veriﬁcation.\n"}
    )
    found = loccit("quote", lease / "lease.txt", "algorithm needs verification", "--json").json
    assert found["found"]
    assert "L2-L3" in found["citation"]
    refused = loccit("quote", lease / "lease.txt", "shall sublet", "--json", expect=1).json
    assert not refused["found"]
    assert "shall not sublet" in refused["nearest"]


def test_a_dash_that_leads_into_a_list_breaks_no_word():
    assert find_quote(
        text_file("The squad could quickly-\n\nEvaluate the drill."), "Evaluate the drill"
    ).found
    assert find_quote(text_file("Trainers should ask-\n\nWhat went wrong?"), "What went wrong").found
    assert not find_quote(text_file("The right is non-\n\nExclusive to you."), "Exclusive to you").found
