"""Where the rules cannot vouch for a text, code stores none of its words. The letters are fictional."""

import re

import pytest

from loccit._evidence.redaction.reach import is_english
from support import pack_clinic
from support.commands import loccit, write_tree
from support.pack_packs import audited, built, stored
from support.pack_worker import SURE

LETTERS = {
    "brief.txt": "Patientin: Gundula Wehrhahn, geb. 02.11.1940\nwohnhaft Am Kreuzweg 3 in Oberrimsingen\n\n"
    "Wir berichten über Gundula, die sich mit Husten vorstellte. Ihr Sohn Detlef holt sie ab.\n"
    "TODO: Detlef anrufen\nRechnung Nr. QX-77120, Gesamtbetrag 120,00 EUR\n",
    "lettre.txt": "Nous avons revu Apolline Desrosiers le 3 avril 2025 pour une toux avec fièvre.\n",
    "informe.txt": "Doña Leocadia ingresó con una neumonía y su hijo Iñigo la acompaña desde Ondarroa.\n",
    "lettera.txt": "Abbiamo visitato Ottavio Bellincioni, che lamenta tosse secca da tre settimane.\n",
    "list.txt": "Больная Акулина Зарубина жалуется на кашель.\n",
    "mixed.txt": "The patient was seen today, and the wound is clean and dry.\n\n"
    "Die Tochter Hiltrud wird sie nach dem Verbandwechsel mit dem Auto abholen.\n",
}
ENGLISH = (
    "The wound was dressed, and the patient must keep it dry. She goes home with Thandeka on 5 May 2025.\n"
)
WORDS = {
    word
    for text in LETTERS.values()
    for word in re.findall(r"[^\W\d]{6,}|\d{5,}", text)
    if word.lower() not in ("patient", "revu")
}
MEDICAL = ("--domain", "medical", "--redaction", "default")


@pytest.fixture
def folder(tmp_path):
    return write_tree(tmp_path / "clinic", {**LETTERS, "visit.txt": ENGLISH})


def test_without_a_model_no_word_of_another_language_is_stored(folder):
    result = loccit("build", folder, "--yes", "--no-anchors", *MEDICAL)
    assert "6 of 7 notes are empty: the rules that find identifiers know only English" in result.err
    assert sum("not plainly English" in gap for gap in stored(folder, "index.json")["gaps"]) >= len(LETTERS)
    assert "keep it dry" in stored(folder, "files/visit.txt.md")
    loccit("ask", folder, "Wer kam wegen Fieber oder TODO ab?", "--partial-ok", expect=None)
    loccit("table", folder, "--ask", "Wer holt sie ab?", "--yes", expect=None)
    loccit("review", folder)
    assert pack_clinic.leaks(folder, WORDS) == []
    assert loccit("verify", folder).code == 0


def test_a_name_without_a_cue_is_not_copied(folder):
    built(folder, *MEDICAL)
    assert "home with" in stored(folder, "files/visit.txt.md")
    assert pack_clinic.leaks(folder, ["Thandeka"]) == []


def test_a_model_writes_those_notes_and_code_still_copies_nothing(tmp_path):
    folder = write_tree(tmp_path / "clinic", {"letter.txt": LETTERS["brief.txt"]})
    built(folder, *MEDICAL)

    def extract(item):
        place = {"at": "L4", "quote": "die sich mit Husten vorstellte"}
        claim = {"type": "spec", "name": "Complaint", "text": "The patient has a cough.", **place}
        note = {"purpose": {"text": "A letter.", **place}, "claims": [claim], "does_not_cover": ["Doses"]}
        return {**note, **SURE}

    def questions(item):
        return {"trivial": [1]}

    def nothing(item):
        return {"claims": [], **SURE}

    audited(folder, extract=extract, questions=questions, check=nothing, repair=nothing)
    assert "The patient has a cough." in stored(folder, "files/letter.txt.md")
    assert pack_clinic.leaks(folder, WORDS) == []


@pytest.mark.parametrize(
    "text",
    [
        "Na 140, K 4.1, Cl 100. Blood pressure is normal, and the dose stays at 5 µg.",
        "Seen by Dr. van der Berg for chest pain.",
        "Medications: metformin 500 mg bid, lisinopril 10 mg daily. Allergies: none. Plan: follow up.",
    ],
)
def test_clinical_shorthand_is_english(text):
    assert is_english(text)
