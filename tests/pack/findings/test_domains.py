import pytest

from support.commands import loccit
from support.pack_findings import folder_of, invoice
from support.pack_packs import audited, built, dossier, stored

TEXTS = {
    "legal": "Settlement Agreement\n\nFiled in the District Court of Eastmere.\n\nCase No. 2:24-cv-01234\n\n"
    "The parties hereby agree that the defendant shall pay under 15 U.S.C. § 1125.",
    "finance": invoice("A-17", "EUR 900.00", "Due date: 2 April 2025", "VAT included") + "\n\nPaid in full.",
    "sales": "Deal review\n\nAccount: Bramble Bakery\nStage: Negotiation\nACV: $48,000\n"
    "Close date: 2025-06-30\nDecision maker: the finance director\nObjections: the price of onboarding",
    "research": "Abstract\n\nWe hypothesize that statins lower blood pressure in patients with "
    "a diagnosis of gout.\n\nMethods: a randomized trial (n = 240) of 20 mg daily.\n\n"
    "We found that pressure fell (p < 0.01).",
    "medical": "Patient: Odile Farthingale\nMRN: 4471902\nDiagnosis: asthma\n"
    "Medications: budesonide 200 mcg\nEncounter type: follow-up",
}
FIELDS = {
    "legal": {"Court", "Case number", "Statute"},
    "finance": {"Invoice number", "Parties", "Date", "Due date", "Amount", "Payment status"},
    "sales": {"Account", "Stage", "ACV", "Closing date", "Decision-makers", "Objections"},
    "research": {"Hypothesis", "Method", "Findings"},
    "medical": {"Diagnosis", "Medication", "Encounter type"},
}
PHARMA = (
    "Clinical Supply Agreement\n\nThe parties hereby agree that Supplier shall deliver 20 mg tablets for "
    "patients with a diagnosis of gout, and shall never disclose a patient name, MRN or date of birth. "
    "Either party may terminate."
)


def inferred(folder):
    return loccit("scan", folder, "--json").json["domain"]


@pytest.mark.parametrize(("domain", "text"), [*TEXTS.items(), ("legal", PHARMA), (None, "Buy milk.")])
def test_the_domain_is_inferred_and_nothing_is_written(tmp_path, domain, text):
    folder = folder_of(tmp_path, {"a.txt": text, "b.txt": text})
    assert inferred(folder) == domain
    assert sorted(path.name for path in folder.iterdir()) == ["a.txt", "b.txt"]


def test_code_is_inferred_despite_its_readme_and_configuration(tmp_path):
    files = {"a.py": "x = 1", "b.go": "package b", "README.md": "Hi", "a.toml": "a = 1", "b.json": "{}"}
    assert inferred(folder_of(tmp_path, files)) == "code"


def test_a_mixed_folder_has_no_domain(tmp_path):
    assert inferred(folder_of(tmp_path, {"a.txt": TEXTS["legal"], "b.txt": TEXTS["finance"]})) is None
    assert inferred(dossier(tmp_path)) is None


def test_only_a_first_build_infers_and_the_flag_wins(tmp_path):
    folder = folder_of(tmp_path, {"a.txt": TEXTS["finance"]})
    assert "Domain: finance (inferred" in loccit("build", folder, "--yes", "--no-anchors").err
    folder_of(tmp_path, dict.fromkeys(["b.txt", "c.txt", "d.txt"], TEXTS["legal"]))
    built(folder)
    assert stored(folder, "manifest.json")["settings"]["domain"] == inferred(folder) == "finance"
    built(folder, "--domain", "none")
    built(folder)
    assert stored(folder, "manifest.json")["settings"]["domain"] is None


@pytest.mark.parametrize("domain", FIELDS)
def test_extractive_notes_cite_the_fields(tmp_path, domain):
    folder = folder_of(tmp_path, {"a.txt": TEXTS[domain]})
    built(folder, "--domain", domain, *["--redaction", "default"] * (domain == "medical"))
    assert FIELDS[domain] <= {claim["name"] for claim in stored(folder, "claims.jsonl")}


def test_writers_are_told_the_fields(tmp_path):
    seen = []
    audited(folder_of(tmp_path, {"a.txt": TEXTS["sales"]}), seen=seen)
    assert "Fields of the sales domain" in str(seen[0])
