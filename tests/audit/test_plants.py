"""A plant must be false, or an auditor who passes it is blamed for being right."""

import random

import pytest

from loccit._audit.plants import DUTIES, falsification, invented_limit


def planted(text, verbs):
    edits = (falsification(text, text, salt, verbs) for salt in range(20))
    return {edit.applied_to(text) for edit in edits if edit}


@pytest.mark.parametrize(
    ("verbs", "true", "false"),
    [
        (DUTIES, "The tenant shall repair the roof.", "The tenant shall not repair the roof."),
        (DUTIES, "The tenant may not sublet.", "The tenant may sublet."),
    ],
)
def test_a_meaning_is_turned_round(verbs, true, false):
    assert planted(true, verbs) == {false}


@pytest.mark.parametrize("text", ["No claim shall lie.", "Neither side is not bound."])
def test_no_negation_is_changed_that_could_leave_a_text_true(text):
    assert planted(text, DUTIES) == set()


def test_no_plant_is_something_that_the_source_also_says():
    text = "The fee shall rise."
    assert falsification(text, f"{text} The fee shall not rise.", 0, DUTIES) is None


def test_a_planted_number_stands_nowhere_in_the_source():
    draw = random.Random(1)
    for salt in range(200):
        numbers = [str(draw.randrange(120)) for _ in range(60)]
        text = f"Pay within {numbers[0]} days."
        source = " ".join([text, *numbers])
        for edit in (falsification(text, source, salt), invented_limit(text, source, salt)):
            [number] = filter(str.isdigit, edit.text.split())
            assert number not in numbers
