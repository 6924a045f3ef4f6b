"""Marked text: its spans, and their way through readers, masking and orders."""

import random

import pytest

from loccit._evidence.quotes.finder import find_live_quote
from loccit._evidence.values.finder import find_values
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._sources.marks import KINDS, Mark, carrying, merged, split_marks
from loccit._sources.read import document_from_bytes
from support.commands import loccit


def page(body, **options):
    return document_from_bytes(
        f"<!doctype html><html><body>{body}</body></html>".encode(), "a.html", **options
    )


def span_of(document, words):
    start = document.text.index(words)
    return Span(start, start + len(words))


def test_marks_survive_the_reader_process_masking_and_the_cache(tmp_path):
    body = f"<p>First.</p><p>Key ghp_{'a1' * 20} <s>old ghp_{'b2' * 30} words</s> stays.</p>"
    for _ in range(2):
        document = page(body, cache=tmp_path)
        [(start, end, kind)] = document.marks
        assert kind == "struck"
        assert document.text[start:end].startswith("[struck out: old ")
        assert document.text[end - 6 :] == "words] stays."
        assert "ghp_" not in document.text
        assert document.live_text.split()[-1] == "stays."
        assert "old" not in document.live_text


def test_a_sentence_that_is_cut_out_keeps_its_label():
    document = page("<p>Rent is due. <s>One is void. Two is void. Three is void.</s></p>")
    volume = Volume("a.html", "", document)
    assert volume.excerpt(span_of(document, "Two is void.")) == "[¶1] … [struck out: Two is void.]"
    assert volume.excerpt(document.span_of(0, 0)) == f"[¶1] {document.text}"
    assert document.marked(span_of(document, "Two")) == ("struck",)
    assert document.is_live(span_of(document, "Rent is due. "))


def test_any_marks_can_be_carried_in_a_string():
    chance = random.Random(1)
    for _ in range(500):
        spans = [sorted(chance.sample(range(21), 2)) for _ in range(chance.randrange(6))]
        marks = merged(Mark(start, end, chance.choice(KINDS[:3])) for start, end in spans)
        assert split_marks(carrying("é" * 20, marks)) == ("é" * 20, marks)


TERMS = """# Terms (fictional)

Give 5 mg/kg of Zelvarin daily. The plant delivers 5 MW over 40 m² at 8 Mb.
The licence is ~~not~~ transferable. The deposit is ~~EUR 5,000~~ EUR 7,000.
~~The Tenant may keep pets.
And birds.~~
<del>The Tenant may sublet the garage.</del> <span style="display: none">No rent is due.</span>
<!-- The Landlord waives all arrears.

And EUR 900. -->
Payment was made? Nobody knows. Write `~~so it stays~~` or `<!--` here.
- [ ] Consent was given by the owner
- [x] Consent was refused by the bank
☐ The buyer accepts the goods ☒ The buyer returns them

```
~~Code is shown~~ <!-- as it is written -->
```
The code is 1~~2~~5 EUR, or EUR 3\ufffd00.
"""


@pytest.fixture
def terms(tmp_path):
    (tmp_path / "terms.md").write_text(TERMS, encoding="utf-8")
    return tmp_path / "terms.md"


@pytest.mark.parametrize(
    ("quote", "kinds"),
    [
        ("may keep pets", ["struck"]),
        ("And birds", ["struck"]),
        ("sublet the garage", ["struck"]),
        ("No rent is due", ["hidden"]),
        ("waives all arrears", ["hidden"]),
        ("And EUR 900", ["hidden"]),
        ("Consent was given", ["unticked"]),
        ("accepts the goods", ["unticked"]),
        ("returns them", []),
        ("Consent was refused", []),
        ("The licence is transferable.", []),
        ("The deposit is EUR 7,000", []),
        ("so it stays", []),
        ("Code is shown", []),
        ("as it is written", []),
        ("give 5 MG/KG", []),
        ("Payment was made?", []),
    ],
)
def test_a_quote_names_the_marks_that_it_touches(terms, quote, kinds):
    assert loccit("quote", terms, quote, "--json").json["marked"] == kinds


@pytest.mark.parametrize(
    "quote", ["Give 5 mg", "kg of Zelvarin", "delivers 5 mW", "over 40 m", "at 8 MB", "Payment was made."]
)
def test_a_quote_that_changes_a_unit_or_a_question_is_refused(terms, quote):
    assert not loccit("quote", terms, quote, "--json", expect=1).json["found"]


def test_read_gives_marks_and_labels(terms):
    unit = loccit("read", terms, "--json").json["units"][3]
    assert [unit["text"][m["start"] : m["end"]] for m in unit["marks"]] == ["~~not~~", "~~EUR 5,000~~"]
    assert "[L6] [struck out: And birds.~~]" in loccit("read", terms).out


def test_only_live_and_whole_values_count():
    values = find_values(document_from_bytes(TERMS.encode(), "terms.md"))
    assert [value.value for value in values if value.kind == "money"] == ["7000"]


def test_a_claim_s_quote_is_live_with_or_without_the_labels_that_an_order_shows():
    document = document_from_bytes(TERMS.encode(), "terms.md")
    assert find_live_quote(document, "The deposit is [struck out: ~~EUR 5,000~~] EUR 7,000").found
    assert find_live_quote(document, "[Not ticked: [ ] Consent was given by the owner]").found
    for quote in ("may keep pets", "[struck out: ~~The Tenant may keep pets.]", "is ~~not~~ transferable"):
        assert not find_live_quote(document, quote).found
    assert "marks as struck out" in find_live_quote(document, "may keep pets").reason
