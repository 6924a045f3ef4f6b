"""Every person and number here is fictional."""

import json
import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._errors import InputError
from loccit._evidence.redaction.redact import TYPES, KnownIdentifiers, masked_snippet, redact
from loccit._store.schema import load_schema, schema_errors
from support.commands import loccit

MASKED = [
    ("Patient: Quillfeather, Odalys", "Patient: [REDACTED:name]"),
    ("**Name:** ODALYS QUILLFEATHER", "**Name:** [REDACTED:name]"),
    ("Mrs. van der Zwaal fell. Zwaal is well.", "[REDACTED:name] fell. [REDACTED:name] is well."),
    ("Zofia Kowalczyk has asthma", "[REDACTED:name] has asthma"),
    ("We met José Muñoz today", "We met [REDACTED:name] today"),
    ("her daughter Ngozi called", "her daughter [REDACTED:name] called"),
    ("seen by Dr. Okonkwo", "seen by [REDACTED:provider]"),
    ("Imre Vash, MD", "[REDACTED:provider], MD"),
    ("admitted to Harrowgate General Hospital", "admitted to [REDACTED:provider]"),
    ("lives in Tarnwick", "lives in [REDACTED:place]"),
    ("12 Alder Street, Tarnwick, OH 44101-2210", "[REDACTED:address] [ZIP:441]"),
    ("MRN: 00-4471-B", "MRN: [REDACTED:mrn]"),
    ("DOB: 03/04/1961, seen 5 March 2024", "DOB: [REDACTED:dob], seen [DATE:2024]"),
    ("visit_2024-03-05.txt", "visit_[DATE:2024].txt"),
    ("seen on March 5", "seen on [REDACTED:date]"),
    ("a 93-year-old, aged 101", "a [AGE:90+]-year-old, aged [AGE:90+]"),
    ("ninety-two years old", "[AGE:90+] years old"),
    ("Date of Birth (DOB): May 2, 1940", "Date of Birth (DOB): [REDACTED:dob]"),
    ("She is 91 and frail", "She is [AGE:90+] and frail"),
    ('{"last_name": "vash"}', '{"last_name": "[REDACTED:name]"}'),
    ('name,mrn\n"imre\nvash",771', 'name,mrn\n"[REDACTED:name]",[REDACTED:mrn]'),
    ("RIVERBEND FAMILY MEDICINE", "[REDACTED:provider]"),
    ("078-05-1120", "[REDACTED:ssn]"),
    ("(216) 555-0142 or +44 20 7946 0958", "[REDACTED:phone] or [REDACTED:phone]"),
    ("o.q@example.org, https://example.org/oq.", "[REDACTED:email], [REDACTED:url]."),
    ("from 192.0.2.7", "from [REDACTED:ip]"),
    ("policy no. ZX-4410", "policy no. [REDACTED:account]"),
    ("driver's license D4471920", "driver's license [REDACTED:license]"),
    ("fingerprint ID FP-2291", "fingerprint ID [REDACTED:biometric]"),
    ("face photo: img_22.jpg", "face photo: [REDACTED:photo]"),
    (
        "name;mrn;age;drug\nvash;771;94;aspirin",
        "name;mrn;age;drug\n[REDACTED:name];[REDACTED:mrn];[AGE:90+];aspirin",
    ),
    ("[REDACTED:078-05-1120]", "[REDACTED:[REDACTED:ssn]]"),
]


@pytest.mark.parametrize(("text", "expected"), MASKED)
def test_identifiers_are_masked(text, expected):
    assert loccit("redact", "-", "--json", stdin=text).json["text"] == expected


@pytest.mark.parametrize(
    "text",
    [
        "An 89-year-old man with Parkinson's disease and Type 2 Diabetes, diagnosed in 2021.",
        "Glasgow Coma Scale 14, BP 120/80, pain 7/10, platelets 250000, New York Heart Association class II.",
        "Plan: 500 mg twice daily. Switched to Lisinopril. Transferred to ICU with Acute Kidney Injury.",
        "## Key content\n\n- Metformin 1000 mg (L12-L14)\n\n## Does NOT cover\n",
        "Name,Dose,Route\nAspirin,81 mg,oral",
        r"\[REDACTED:name\] was seen in [DATE:2024]",
    ],
)
def test_clinical_facts_stay(text):
    assert redact(text).spans == []


@given(st.lists(st.sampled_from([*(word for text, _ in MASKED for word in text.split()), *" \n,[]\0"])))
def test_a_redacted_text_passes_the_scrub_and_spans_fit_the_input(pieces):
    text = " ".join(pieces)
    result = redact(text)
    assert redact(result.text).spans == []
    edges = [0, *(edge for span in result.spans for edge in span[:2]), len(text)]
    assert edges == sorted(edges)
    kept = [re.escape(text[start:end]) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    assert re.fullmatch(r"\[[^\]]+\]".join(kept), result.text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_offsets_fit_the_file_as_it_was_saved(tmp_path, encoding):
    text = "Visite au café\r\npassword = 'x9!fj2Lq0zz71'\r\nPatient: Renée Vash\r\n"
    (tmp_path / "note.txt").write_bytes(text.encode(encoding))
    result = loccit("redact", tmp_path / "note.txt", "--json").json
    assert [text[span["start"] : span["end"]] for span in result["spans"]] == ["Renée Vash"]
    assert "x9!fj2" not in result["text"]


def test_output_is_whole_and_never_replaces_a_file(tmp_path):
    arguments = "redact", "-", "--also", "Imre Vash", "--output", tmp_path / "out.txt"
    assert "not HIPAA" in loccit(*arguments, stdin="ask vash\n" * 4000).err
    assert "a new name" in loccit(*arguments, stdin="other", expect=2).err
    assert (tmp_path / "out.txt").read_text(encoding="utf-8") == "ask [REDACTED:name]\n" * 4000


def test_generated_text_can_be_exempt_and_a_snippet_is_masked():
    text = "[2025-01-02T10:00:00Z] SSN 078-05-1120, 078-05-1121"
    result = redact(text, exempt=re.compile(r"\d{4}-\d\d-\d\dT[\d:]+Z"))
    assert masked_snippet(result) == "[2025-01-02T10:00:00Z] SSN [REDACTED:ssn], [REDACTED:ssn]"


@pytest.fixture
def stored():
    known = KnownIdentifiers()
    for identifier in ("Ms. Odalys McQuill-Muñoz", "Will O'Vash", "王小明"):
        known.add(identifier)
    known.add("77-41-B", "mrn")
    known.add("Harrowgate Clinic", "provider")
    return known.to_json()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("odalys's rash", "*'s rash"),
        ("MCQUILL_odalys2.pdf", "*_*2.pdf"),
        ("labsMunoz.txt", "labs*.txt"),
        (unicodedata.normalize("NFD", "x muñoz x"), "x * x"),
        ("odalysmcquillmunoz", "*"),
        ("ovash rests, and will", "* rests, and will"),
        ("scan 7741b", "scan *"),
        ("患者王小明来了", "患者*来了"),
        ("the clinic, ms, odalyst", "the clinic, ms, odalyst"),
    ],
)
def test_remembered_identifiers_are_found_in_any_spelling(stored, text, expected):
    masked = redact(text, KnownIdentifiers.from_json(stored, "memory")).text
    assert re.sub(r"\[REDACTED:\w+\]", "*", masked) == expected


def test_the_memory_holds_only_salted_hashes(stored):
    schema = "stored/evidence-identifiers"
    assert schema_errors(schema, stored) == []
    assert load_schema(schema)["properties"]["hashes"]["additionalProperties"]["enum"] == list(TYPES)
    assert not re.search("odalys|quill|vash|harrow", json.dumps(stored).lower())
    other = KnownIdentifiers()
    other.add("Odalys")
    assert not other.to_json()["hashes"].keys() & stored["hashes"].keys()
    with pytest.raises(InputError, match="memory"):
        KnownIdentifiers.from_json(stored | {"salt": "zz"}, "memory")


def test_public_queries(shared_data):
    covered, flagged = [], []
    for line in (shared_data / "phi" / "asq-phi.jsonl").read_bytes().splitlines():
        row = json.loads(line)
        masked = {at for span in redact(row["text"]).spans for at in range(span.start, span.end)}
        flagged += [] if row["spans"] else [bool(masked)]
        for span in row["spans"]:
            letters = {at for at in range(span["start"], span["end"]) if row["text"][at].isalnum()}
            covered.append(letters <= masked)
    assert sum(covered) >= 0.92 * len(covered)
    assert sum(flagged) <= 0.10 * len(flagged)
