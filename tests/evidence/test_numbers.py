import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._evidence.language import fold
from loccit._evidence.values.unstated import missing_values


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Notice is 30 days", "thirty days' notice"),
        ("Notice is thirty (30) days", "30 days"),
        ("The fee is 1000", "a fee of $1,000.00"),
        ("The cap is $5 million", "shall not exceed $5,000,000"),
        ("The cap is $2.5m", "two million five hundred thousand dollars"),
        ("The cap is 150,000 rupees", "Rs. 1,50,000"),
        ("The total is 1,250.50 EUR", "Der Betrag ist 1.250,50 €"),
        ("The term is 21 days", "Die Frist ist einundzwanzig Tage"),
        ("The term is 97 days", "le délai est de quatre-vingt-dix-sept jours"),
        ("It starts on 2025-03-01", "as of March 1, 2025"),
        ("It starts in March 2025", "this 1st day of March, 2025"),
        ("It starts on 1 March 2025", "from 1 March to 30 June 2025"),
        ("It starts on 1 March 2025", "held on March 1-3, 2025"),
        ("It closes at 5:00 pm", "by 5 pm"),
        ("It needs 3.11.2", "python>=3.11.2"),
        ("It ended in 2019", "the 2018–19 season"),
        ("上限は10万円", "上限は十万円"),
        ("上限は十万円", "上限は１０万円"),
        ("The cap is 120 million yen", "上限は1億2,000万円"),
        ("上限は1.2億円", "上限は一億二千万円"),
        ("The fine is 305,000 yuan", "罚款叁拾万零伍仟元"),
        ("The fine is 35,000 yuan", "罚款 3.5 万元"),
        ("It is worth 2 trillion", "两万亿"),
        ("The cap is 350 million won", "3억 5천만 원"),
        ("It began in 2025", "二〇二五年"),
        ("万一の場合、一般に三菱が十分に払う", "払う"),
        ("One of the parties may leave", "either party may leave"),
    ],
)
def test_another_spelling_is_the_same_value(claim, source):
    assert missing_values(claim, source) == []


@pytest.mark.parametrize(
    ("claim", "source", "missing"),
    [
        ("The fee is 90", "The fee is 40", "90"),
        ("The fee is ninety", "The fee is forty", "ninety"),
        ("The fee is 4,000", "The fee is 14,000", "4,000"),
        ("The fee is 4", "The fee is 4,000", "4"),
        ("The fee is 1.5", "The fee is 15", "1.5"),
        ("The cap is $5 million", "The cap is $5 billion", "5 million"),
        ("The cap is $5", "The cap is $5 million", "5"),
        ("Due 1 March 2025", "Due 1 April 2025, signed in March", "1 March 2025"),
        ("Due 2025-03-01", "Due March 1, 2024, paid in 2025", "2025-03-01"),
        ("It ends in June", "It ends in July", "June"),
        ("上限は10億円", "上限は10万円", "10億"),
        ("上限は二十万円", "上限は十万円", "二十万"),
        ("期限は五日", "期限は三日", "五"),
        ("The cap is 10 yen", "上限は10万円", "10"),
        ("It needs 3.11.2", "It needs 3.2.11", "3.11.2"),
    ],
)
def test_a_changed_value_is_named(claim, source, missing):
    assert missing_values(claim, source) == [missing]


@given(
    st.lists(st.sampled_from([*"0159.,-/: $²İ٣十万億二〇만", "May", "two", "million", "und", "2025", "in "]))
)
def test_a_text_supports_itself(pieces):
    text = "".join(pieces)
    assert missing_values(text, text) == []


@given(st.text())
def test_folding_keeps_offsets(text):
    assert len(fold(text)) == len(text)


def test_it_flags_fewer_true_public_claims_than_comparing_digits(shared_data):
    rows = [json.loads(line) for line in (shared_data / "claims.jsonl").read_bytes().splitlines()]
    pairs = [(row["claim"], row["evidence"]) for row in rows if row["label"] == "supported"]
    digits = re.compile(r"\d+(?:[.,]\d+)*")
    by_digits = sum(not set(digits.findall(claim)) <= set(digits.findall(text)) for claim, text in pairs)
    assert sum(bool(missing_values(claim, text)) for claim, text in pairs) < by_digits
