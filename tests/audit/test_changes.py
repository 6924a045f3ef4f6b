"""Plants made from a statement in anyone's words."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._audit.changes import falsified, is_confirmed, reworded

EVIDENCE = (
    "The Buyer shall pay the Seller $900 within thirty (30) days. The Seller may cancel on 10 days' notice. "
    "Glaze needs 3 coats and 12 hours."
)


def plants(statement, evidence=EVIDENCE, **options):
    changes = (falsified(statement, evidence, salt, **options) for salt in range(60))
    return {change.applied_to(statement) for change in changes if change}


@pytest.mark.parametrize(
    ("statement", "false"),
    [
        ("Use 3 coats, over a span of 12 hours.", "Use 12 coats, over a span of 3 hours."),
        ("Payment takes 30 days.", "Payment takes 10 days."),
        ("Payment takes 30 days.", "Payment takes 30 weeks."),
        ("The price is $900.", "The price is €900."),
        ("The Buyer owes money to the Seller.", "The Seller owes money to the Buyer."),
        ("The Buyer must settle up.", "The Buyer may settle up."),
        ("The Seller may back out.", "The Seller must back out."),
        ("Glaze is not optional.", "Glaze is optional."),
    ],
)
def test_each_kind_of_plant(statement, false):
    assert false in plants(statement)


@pytest.mark.parametrize(
    "statement",
    [
        "The Buyer and the Seller signed.",
        "Payment takes more than 10 days.",
        "See section 12 for details.",
        'It reads "The Buyer shall pay the Seller $900".',
        "Nobody doubts that it may not lapse without notice.",
    ],
)
def test_no_plant_is_made_where_it_might_be_harmless_or_plain_to_code(statement):
    assert plants(statement) == set()


def test_names_stay_where_they_must_not_be_stored():
    assert plants("The Buyer owes money to the Seller.", names=False) == set()


def test_a_plant_counts_only_if_the_quotes_show_that_it_matters():
    statement = "The Buyer warns the Seller."
    swap = falsified(statement, EVIDENCE, 0)
    assert is_confirmed(swap, statement, "The Buyer shall warn the Seller")
    assert not is_confirmed(swap, statement, "Each party, Buyer or Seller, shall warn the other")


def test_a_control_keeps_quotations_and_figures():
    statement = 'The Buyer shall pay 1,030 euros prior to "the day it shall ship".'
    assert reworded(statement).applied_to(statement) == statement.replace("shall pay", "will pay").replace(
        "prior to", "before"
    )


WORDS = ["The Buyer", "Seller", "must", "may", "not", "is", "30 days", "$900", "3 coats", "pay", "and", "."]


@given(st.lists(st.sampled_from(WORDS), max_size=12), st.integers())
def test_a_plant_differs_and_brings_no_new_number(words, salt):
    statement = " ".join(words)
    if change := falsified(statement, EVIDENCE, salt):
        plant = change.applied_to(statement)
        assert plant != statement
        assert set(re.findall(r"\d+", plant)) <= set(re.findall(r"\d+", EVIDENCE))
