import pytest

from loccit._evidence.quotes.markdown_texts import MAX_GAP, QuotableText, Quotation, longest_opening

MARKDOWN = """# Reviews

> The team met **every** week — without fail — to [review](https://example.test/a_(b)) its
> work.<br>Nobody’s plan was un-
> lawful, and it cost 14,000 dollars in the first year .
"""


@pytest.fixture(params=["fresh", "stored"])
def source(request):
    text = QuotableText.of(MARKDOWN)
    return text if request.param == "fresh" else QuotableText.from_bytes(text.to_bytes())


@pytest.mark.parametrize(
    ("quotation", "line"),
    [
        ("the team met every week-without fail-to review its work. Nobodys plan", 3),
        ("plan was unlawful, and it cost 14,000 dollars,", 4),
        ("The team met … to review its work", 3),
        ("[A] team met every week [. . .] in the first year.", 3),
        ("[t]he team met every week ... gladly ... its work", 3),
        ("to review its work … The team met", None),
        ("The team met … 4,000 dollars in the first year", None),
        ("lawful, and it cost 14,000", None),
        ("and it cost 14", None),
        ("and it cost … -14,000 dollars", None),
        ("[it] … team … [did] … fail", None),
    ],
)
def test_pieces_must_occur_whole_and_in_order(source, quotation, line):
    span = source.find(Quotation(quotation))
    assert (span and source.line_of(span.start)) == line


def test_pieces_must_be_near_each_other_but_any_occurrence_will_do():
    far = "first part " + "x " * MAX_GAP
    quotation = Quotation("first part … second part")
    assert not QuotableText.of(far + "second part").find(quotation)
    assert QuotableText.of(far + "first part, second part").find(quotation).start == len(far)


def test_the_longest_opening_has_at_least_three_words(source):
    sources = [QuotableText.of("The team met once."), source]
    opening = longest_opening(Quotation("The team met every month to talk"), sources)
    assert (opening.text, opening.source) == ("The team met every", 1)
    assert longest_opening(Quotation("The team left every month"), sources) is None


def test_a_damaged_or_older_cache_is_not_used():
    data = QuotableText.of(MARKDOWN).to_bytes()
    assert [QuotableText.from_bytes(bad) for bad in (b"", data[:-1], b"\xff" + data[1:])] == [None] * 3
