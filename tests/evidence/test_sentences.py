"""Cutting text into sentences."""

import random

import pytest

from loccit._evidence.pinned_sentences import pinned_clauses_of, pinned_sentences_in
from loccit._evidence.sentences import first_sentence, sentence_around, sentences_in
from loccit._sources.document import Span

# Each is one sentence, wherever it stands among the others.
WHOLE = [
    "Dr. Okoro and Mrs. Lind signed on Jan. 5, 2024.",
    "Acme Inc. (the Seller) and Birch Co. Ltd. agree to the terms.",
    "J. R. Hale moved to St. Louis in the U.S. Midwest.",
    "Some costs, e.g. Freight, are extra, i.e. Buyer pays.",
    "See Art. 4, Fig. 2, pp. 10-12 and invoice no. INV-7 for details.",
    "The answer was no.",
    "The fee is $1,200.50 under Section 4.2.",
    "The prices are in Exhibit B.",
    "4.2. Payment is due in 30 days.",
    "**7.** Notices go by post.",
    "Section 9. Either party may leave.",
    "(a) The deposit is held in trust.",
    "IV. Rent rises yearly.",
    'She wrote "Stop. Do not pay." and left.',
    "He said, “We are done.”",
    '"Is it late?" asked the clerk.',
    "The rule (see Hale v. Birch. It is short) still holds.",
    "**The lease ends in May.**",
    "_Nobody objected._",
    "*Is that so?*",
    "Call `run(a. B)` as [the guide. Part 2](https://example.com/a.B) says.",
    "Sales rose by 4%.[^1]",
    "They sell nuts, bolts, etc. to builders.",
    "They sell nuts, bolts, etc.",
    "It isn't.",
    "Die Miete ist am 1. März fällig, z. B. Strom inkl. Steuer.",
    "Él pagó.",
    "¿Quién firmó?",
    "Срок аренды истёк.",
    "租金为每月1.5万元。",
    "他说：“不行。我不同意。”",
    "「はい。」と彼は言った。",
    "真的吗？！",
]


def cut(text, **options):
    return [text[start:end] for start, end in sentences_in(text, **options)]


@pytest.mark.parametrize("sentence", WHOLE)
def test_a_sentence_is_kept_whole_and_apart_from_its_neighbours(sentence):
    assert cut(f"Work began. {sentence} Work ended.") == ["Work began.", sentence, "Work ended."]


@pytest.mark.parametrize(
    "marked",
    [
        "It was sold to Acme Inc. ¦The price is secret.",
        "It was sold to Acme Inc. Payment is due.",
        "# Terms\n¦Rent is due\non Monday\n\n¦Costs:\n¦- heat\n¦- light\n¦1. First\n¦2. Second",
        "| a | b |\n¦| c | d |\n¦After the table.",
        "It is void under Section\n12. ¦The rest stands.",
        "Sold to Acme Inc.\n¦- Paid in full",
        "第一句。¦第二句！¦**第三句。** ¦第四句",
        "Wait... what now? ¦Nothing; it is over.",
        "vi. Courts decide; and\n¦vii. Costs follow.",
        "Introduction ........ 5",
        'A 5" pipe burst. ¦A 6" pipe held.',
    ],
)
def test_where_text_is_cut(marked):
    assert cut(marked.replace("¦", "")) == [part.strip() for part in marked.split("¦")]


@pytest.mark.parametrize("seed", range(5))
def test_sentences_in_any_order_come_apart_again(seed):
    chance = random.Random(seed)
    for _ in range(100):
        sentences = chance.choices(WHOLE, k=6)
        text = "".join(sentence + chance.choice([" ", "  ", "\n", "\r\n", "\n\n"]) for sentence in sentences)
        assert cut(text) == sentences


@pytest.mark.parametrize("seed", range(5))
def test_any_text_is_covered_once_and_in_order(seed):
    chance = random.Random(seed)
    pieces = [*'.!?;。"“”()[]*_`|#-\n\n   ', "Dr", "Inc", "4", "The", "word", "文"]
    for _ in range(300):
        text = "".join(chance.choices(pieces, k=chance.randrange(40)))
        sentences = cut(text)
        assert all(sentence and sentence == sentence.strip() for sentence in sentences)
        assert "".join("".join(sentences).split()) == "".join(text.split())
        assert "".join(pinned_clauses_of(text)) == text
        shifted = sentences_in(f"Dr{text}x", Span(2, 2 + len(text)))
        assert [Span(start - 2, end - 2) for start, end in shifted] == sentences_in(text)


def test_names_from_code_may_open_a_sentence():
    text = "Add the api, e.g. orders. web follows; docs do not."
    assert first_sentence(text) == text
    assert first_sentence(text, any_case=True) == "Add the api, e.g. orders."


def test_a_paragraph_may_cross_a_page_break():
    assert cut("She shall pay\n\na fee. He left.", one_paragraph=True) == [
        "She shall pay\n\na fee.",
        "He left.",
    ]


def test_the_sentence_around_some_words():
    text = "One ends. Dr. Lind paid the rent. Three begins."
    words = Span(text.index("paid"), text.index(" the rent"))
    assert text[slice(*sentence_around(text, words, 100))] == "Dr. Lind paid the rent."
    assert text[slice(*sentence_around(text, words, 5))] == "Lind paid the"


def test_the_ends_that_feed_order_ids_stay_as_released():
    text = "Prof. Lind of Acme Inc. The fee is due. 4.2. Pay “now.” (b) later\n- item。次"
    pinned = [text[start:end] for start, end in pinned_sentences_in(text, Span(0, len(text)))]
    assert pinned_clauses_of("Dr. A. Lind pays; fees rise.") == ["Dr. ", "A. Lind pays; ", "fees rise."]
    assert pinned == [
        "Prof.",
        "Lind of Acme Inc. The fee is due.",
        "4.2. Pay “now.” (b) later",
        "- item。",
        "次",
    ]
