"""Medical packs: nothing that identifies anyone is kept, whichever command wrote the file."""

import json
import os
import re
from email.message import EmailMessage

import pytest

from loccit._store.schema import schema_errors
from support import pack_clinic
from support.commands import loccit, snapshot, write_tree
from support.orders import answer_orders, parse_order
from support.pack_clinic import CLINICIAN, FILES, IDENTIFIERS, REPORTED, leaks, quotations, staged
from support.pack_packs import audited, built, failed_rows, stored
from support.sources_office import xlsx

EVERYTHING = [*IDENTIFIERS, *REPORTED]
UNATTENDED = ("--yes", "--no-anchors")


@pytest.fixture
def clinic(tmp_path):
    return write_tree(tmp_path / "Quillfeather care", FILES)


def notes_of(folder):
    return "\n".join(path.read_text("utf-8") for path in sorted(folder.glob(".context/**/files/**/*.md")))


def copying_answer(order_text):
    """Answers a question with the evidence's own words, and names the patient too."""
    evidence = parse_order(order_text).section("evidence").split("\n")
    number, line = next((n, line) for n, line in enumerate(evidence, 1) if "metformin" in line)
    text = (
        "Vashti Quillfeather must take metformin 500 mg twice daily with meals and must not take ibuprofen."
    )
    support = [{"evidence": number, "quote": re.search(r"metformin 500 mg", line)[0]}]
    return {"statements": [{"text": text, "support": support}], "confidence": "HIGH"}


def test_no_command_leaves_an_identifier_under_either_pack(clinic, tmp_path):
    billing = write_tree(
        tmp_path / "Osric Page billing",
        {
            "quillfeather invoice.txt": "Patient: Vashti Quillfeather\nMRN: 4471902\nThe visit costs $120.\n",
            "letter.md": "Patient: Osric Page\nThe Heart Failure service saw him on 7 March 2024.\n",
        },
    )
    first = audited(clinic, "--anchor", "What does Vashti Quillfeather take?", **CLINICIAN)
    assert (first["coverage"], first["gaps"]) == ("100", [])
    built(billing, "--domain", "medical")

    write_tree(
        clinic, {"Tamsworth call.txt": "On 12 April 2024 tamsworth said that the swelling has gone down.\n"}
    )
    (clinic / "Quillfeather_labs.csv").rename(clinic / "labs of Vashti.csv")
    with (clinic / "referral.md").open("a") as referral:
        referral.write("Osric also reports that he sleeps badly and wakes short of breath.\n")
    assert (
        audited(clinic, **pack_clinic.CLINICIAN | {"extract": pack_clinic.pack_worker.extract})["coverage"]
        == "100"
    )

    question = "Does quillfeather (MRN 4471902, born 14 February 1931) take metformin?"
    shown = [loccit("ask", clinic, question).out, loccit("ask", clinic, "Who is Ifeoma Okonkwo?").out]
    run = loccit("ask", clinic, question, "--worker", "host", "--json").json["run"]
    assert leaks(clinic, EVERYTHING) == []
    answer = answer_orders(run, copying_answer)
    assert "metformin 500 mg" in answer.report
    for scope in ("notes", "sources"):
        hits = loccit("search", clinic, "metformin HbA1c", "--in", scope).out
        assert "500 mg" in hits and "| 93 |" not in hits
        shown.append(hits)
    loccit("link", clinic, billing, "--partial-ok")
    for folder in (clinic, billing):
        loccit("serve", folder, "--partial-ok")
        loccit("review", folder)

    written = set(snapshot(clinic / ".context"))
    assert written >= {"CHANGES.md", "ASK_CONTEXT.md", "LINKS.md", "server.py", "review.html", "ANCHORS.md"}
    assert leaks(clinic, EVERYTHING) == leaks(billing) == []
    assert quotations(clinic) == []
    assert not [word for word in EVERYTHING if word.lower() in "\n".join([*shown, answer.report]).lower()]
    assert staged(clinic) == staged(billing) == []
    loccit("verify", clinic, "--require-full")
    loccit("validate", clinic)
    loccit("audit-links", clinic)


def test_an_ordinary_pack_would_fail_the_same_search(clinic):
    built(clinic, "--domain", "none")
    assert {word for _, word in leaks(clinic)} == set(IDENTIFIERS)
    assert quotations(clinic)


def test_notes_without_a_model_keep_the_facts_and_quote_nothing(clinic):
    built(clinic)
    notes = notes_of(clinic)
    assert "metformin 500 mg twice daily" in notes and "must not take ibuprofen" in notes
    assert r"\[AGE:90+\] | HbA1c | 8.1% | \[DATE:2024\]" in notes and "| 58 | Creatinine" in notes
    assert r"- L16: TODO: call \[REDACTED:name\] on \[REDACTED:phone\]" in notes
    assert "**Heart Failure** (3 files)" in stored(clinic, "GLOSSARY.md")
    assert {claim["quote"] for claim in stored(clinic, "claims.jsonl")} == {None}
    assert leaks(clinic) == quotations(clinic) == []
    assert failed_rows(clinic).isdisjoint({27, 28})
    assert not schema_errors("stored/evidence-identifiers", stored(clinic, "identifiers.json"))
    assert built(clinic)["changed"] is False


def test_only_generic_names_stay_and_scan_leads_back(clinic):
    result = built(clinic)
    names = {s["path"]: s["name_in_pack"] for s in loccit("scan", clinic, "--json").json["source_files"]}
    assert names["visits/visit-1.txt"] == "visits/visit-1.txt"
    assert re.fullmatch(r"file-[0-9a-f]{10}\.csv", names["Quillfeather_labs.csv"])
    assert {s["path"] for s in stored(clinic, "manifest.json")["source_files"]} == set(names.values())
    assert result["hot_files"] == [names["Quillfeather_labs.csv"]]
    assert "Source drift: 0/5" in loccit("scan", clinic).out


def test_staged_orders_are_redacted_and_workers_are_told_why(clinic):
    def misquoting(item):
        wrong = {
            "type": "spec",
            "name": "Osric",
            "text": "Vashti is 93.",
            "at": "L1",
            "quote": "Vashti Quillfeather rests",
        }
        drafted = pack_clinic.extract(item)
        return {**drafted, "claims": [*drafted["claims"], wrong], "open_questions": ["Who is tamsworth?"]}

    seen = []
    for stage in ("check", "spot-check", "grade"):
        assert audited(clinic, seen=seen, stop_before=stage, **CLINICIAN | {"extract": misquoting})
        assert staged(clinic) and leaks(clinic, EVERYTHING) == quotations(clinic) == []
    [order] = [o for o in loccit("order", "next", clinic, "--json").json["orders"] if o["stage"] == "grade"]
    reply = json.dumps({"answers": "Vashti Quillfeather, MRN 4471902"})
    loccit("order", "submit", clinic, order["id"], stdin=reply, expect=1)
    assert leaks(clinic, EVERYTHING) == []
    prompts = {order.stage: order.prompt for order in seen}
    assert "In `identifiers`" in prompts["extract"] and "None of that is a fault" in prompts["red-team"]


def test_a_name_reported_later_is_masked_in_older_notes_and_logs(clinic):
    audited(clinic, **CLINICIAN | {"extract": pack_clinic.pack_worker.extract})
    loccit("ask", clinic, "What does tamsworth do?")
    loccit("review", clinic)
    assert {file for file, _ in leaks(clinic, ["tamsworth"])} >= {"claims.jsonl", "ASK_CONTEXT.md"}
    write_tree(clinic, {"note-2.txt": "Her neighbour tamsworth brings the shopping on most days.\n"})
    assert audited(clinic, **CLINICIAN)["coverage"] == "100"
    assert leaks(clinic, ["tamsworth"]) == []


def test_names_that_the_reports_use_as_words_stop_no_build(tmp_path):
    people = ("Mark Low", "Ada High", "Jo Wilson", "Kim Read", "Al Pass", "Sam Index")
    files = {
        f"visit-{n}.txt": f"Patient: {name}\nMRN: 100{n}\nA low dose was given.\n"
        for n, name in enumerate(people)
    }
    folder = write_tree(tmp_path / "f", files)
    audited(folder, "--domain", "medical", **CLINICIAN)
    assert leaks(folder, people) == [] and "low dose" in notes_of(folder)
    loccit("verify", folder)


@pytest.mark.parametrize(
    ("policy", "has_names", "has_quotes"),
    [
        ("keep-identifiers", True, False),
        ("keep-excerpts", False, True),
        ("keep-excerpts,keep-identifiers", True, True),
    ],
)
def test_overrides_relax_only_the_notes(clinic, policy, has_names, has_quotes):
    built(clinic, f"--redaction={policy}")
    loccit("ask", clinic, "pneumonia", "--partial-ok")
    loccit("review", clinic)
    notes = notes_of(clinic)
    assert ("Vashti Quillfeather" in notes) == has_names
    assert ("The patient was treated with ceftriaxone and the fever settled" in notes) == has_quotes
    assert all(file.startswith("files/") for file, _ in leaks(clinic))
    assert all(re.fullmatch(r".+\.\w+\.md", file) for file, _ in quotations(clinic))
    assert all(name in stored(clinic, "REDACTION.md") for name in policy.split(","))
    loccit("verify", clinic)
    built(clinic, "--redaction=default")
    assert leaks(clinic) == quotations(clinic) == []


def test_the_policy_is_asked_once_and_shown_by_scan(clinic):
    assert "not HIPAA de-identification" in loccit("scan", clinic, "--estimate").out
    assert "Quillfeather" not in loccit("scan", clinic, "--estimate").out
    asked = loccit("build", clinic, "--no-anchors", stdin="yes\nkeep-all\nno-scrub\n")
    assert "keep-identifiers:" in asked.err and "'keep-all' is no redaction policy" in asked.err
    assert "Scrub: disabled by no-scrub" in stored(clinic, "REDACTION.md")
    write_tree(clinic, {"notes.md": "The wound has healed.\n"})
    assert "Redaction policy" not in loccit("build", clinic).err
    assert stored(clinic, "manifest.json")["settings"]["redaction"] == ["no-scrub"]


def test_an_unattended_build_says_that_it_takes_the_default(clinic):
    assert "policy: default, because --yes came without" in loccit("build", clinic, *UNATTENDED).err
    report = stored(clinic, "REDACTION.md")
    assert "- Overrides: none\n- Scrub: passed" in report and "transcripts, logs or backups" in report


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--redaction=default,no-scrub"], "Give default alone"),
        (["--redaction=default", "--domain=legal"], "Add --domain medical"),
        (["--exclude=Quillfeather*"], "may identify someone"),
    ],
)
def test_unusable_choices_write_nothing(clinic, flags, message):
    assert message in loccit("build", clinic, *UNATTENDED, "--domain=medical", *flags, expect=2).err
    assert not (clinic / ".context").exists()


def test_a_conversation_is_sent_to_the_claude_worker_where_there_is_one(clinic, tmp_path, monkeypatch):
    stand_in = write_tree(tmp_path / "bin", {"claude": "#!/bin/sh\nexit 1\n"}) / "claude"
    stand_in.chmod(0o755)
    monkeypatch.setenv("PATH", f"{stand_in.parent}{os.pathsep}{os.environ['PATH']}")
    hosted = ("build", clinic, *UNATTENDED, "--worker", "host")
    assert "Use --worker claude" in loccit(*hosted, expect=1).err
    assert staged(clinic) == []
    assert "transcript stores" in loccit(*hosted, "--allow-transcript").err


def test_what_is_left_out_is_not_named_either(clinic, tmp_path):
    outside = write_tree(tmp_path / "Osric", {"a.txt": "A file elsewhere.\n", "b.txt": "Another file.\n"})
    (clinic / "Vashti link").symlink_to(outside / "a.txt")
    (clinic / "Vashti copy.md").symlink_to("notes.md")
    os.link(outside / "b.txt", clinic / "Osric hard.txt")
    write_tree(
        clinic, {"Vashti/node_modules/a.js": "1", "Vashti broken.pdf": b"%PDF-1.4 no", "Osric.log": "x"}
    )
    built(clinic, "--domain=medical", "--exclude=*.log")
    assert 17 in failed_rows(clinic)
    built(clinic, "--acknowledge", "Vashti link", "--acknowledge", "Osric hard.txt")
    assert 17 not in failed_rows(clinic)
    assert "acknowledged" in stored(clinic, "INDEX.md")
    assert leaks(clinic) == []
    loccit("verify", clinic)


def test_sheets_and_attachments_lose_their_names(tmp_path):
    sheets = {"Tamsworth, V": [["Test", "Result"], ["HbA1c", "8.1%"]], "Brannock": [["Sodium", 140]]}
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Results", "osric.page@example.org"
    mail.set_content("The results are attached.")
    mail.add_attachment(b"%PDF-1.4 no", maintype="application", subtype="pdf", filename="Dunmarrow labs.pdf")
    folder = write_tree(
        tmp_path / "f", {"letter.eml": mail.as_bytes(), "labs.xlsx": xlsx(sheets, hidden=["Brannock"])}
    )
    built(folder, "--domain=medical")
    assert "Sheet1!A2:B2" in notes_of(folder)
    assert leaks(folder, EVERYTHING) == []
    loccit("verify", folder)
    loccit("audit-links", folder)


@pytest.mark.parametrize(
    "row",
    [
        '"Vashti Quillfeather\nsecond line",93,stable,none',
        'Vashti Quillfeather,93,"stable\nfor now",none',
        'Vashti Quillfeather,93,stable,"rest\nthen walk"',
        "\x1b[32mVashti Quillfeather\x1b[0m,93,stable,none",
    ],
)
def test_an_untidy_cell_does_not_end_the_masking_of_columns(tmp_path, row):
    table = f"Patient name,Age,State,Plan\n{row}\nOsric Tamsworth,94,weak,walk\n"
    folder = write_tree(tmp_path / "f", {"labs.csv": table})
    built(folder, "--domain=medical")
    assert leaks(folder, [*EVERYTHING, "| 93", "| 94"]) == []
    assert "| weak | walk" in notes_of(folder)


def test_no_finding_gives_the_year_of_a_birth(tmp_path):
    form = "Patient: Vashti Quillfeather\nMRN: 4471902\nDate of birth: 14 February {}\n"
    folder = write_tree(tmp_path / "f", {"intake.txt": form.format(1931), "form.txt": form.format(1932)})
    built(folder, "--domain=medical")
    assert leaks(folder, [*IDENTIFIERS, "1932"]) == []


def test_converting_a_pack_leaves_nothing_of_the_old_one(clinic, tmp_path):
    other = write_tree(tmp_path / "other", {"a.md": "Saint Brannock Hospital is in town.\n"})
    built(other)
    built(clinic, "--domain", "none")
    claim = next(c for c in stored(clinic, "claims.jsonl") if "metformin" in c["text"])
    loccit("correct", clinic, claim["id"], "--text", "Vashti takes metformin with food.")
    (clinic / ".context/INDEX.md").write_text("Vashti Quillfeather was here.")
    built(clinic)
    loccit("search", clinic, "metformin", "--in", "sources")
    loccit("ask", clinic, "Who is Vashti?", "--partial-ok")
    loccit("ask", clinic, "Who is Osric?", "--partial-ok", "--worker", "host")
    loccit("link", clinic, other, "--partial-ok")
    loccit("serve", clinic, "--partial-ok")
    loccit("review", clinic)
    audited(clinic, stop_before="red-team")
    write_tree(clinic, {".context/kb/page.md": "Not the pack's."})

    converted = loccit("build", clinic, *UNATTENDED, "--domain", "medical")
    assert "It is deleted, with its logs" in converted.err
    assert leaks(clinic) == quotations(clinic) == staged(clinic) == []
    left = set(snapshot(clinic / ".context"))
    assert left.isdisjoint({"server.py", "review.html", "LINKS.md"}) and "kb/page.md" in left
    assert r"\[REDACTED:name\] takes metformin with food." in notes_of(clinic)
    loccit("verify", clinic)


def test_linking_an_ordinary_pack_applies_the_policy_to_both_copies(clinic, tmp_path):
    other = write_tree(
        tmp_path / "Tamsworth",
        {"Tamsworth bill.md": "Vashti Quillfeather owes the Heart Failure service $5.\n"},
    )
    for folder in (clinic, other):
        built(folder)
    loccit("link", other, clinic, "--partial-ok")
    assert "**Heart Failure**" in stored(clinic, "LINKS.md")
    assert leaks(clinic, ["tamsworth", *IDENTIFIERS]) == []
    assert "LINKS.md" not in dict(leaks(other, ["tamsworth", *IDENTIFIERS]))


def test_corrections_and_edits_by_hand_are_masked(clinic):
    built(clinic)
    claim = next(c for c in stored(clinic, "claims.jsonl") if "metformin" in c["text"])
    loccit(
        "correct", clinic, claim["id"], "--text", "Vashti takes metformin.", "--reason", "Dr. Okonkwo said so"
    )
    with (clinic / ".context/files/notes.md.md").open("a") as note:
        note.write("Ask Vashti Quillfeather about the heel, on 216-555-0142.\n")
    findings = loccit("verify", clinic, "--json", expect=1).json["findings"]
    assert [f["path"] for f in findings if f["check"] == "row 27"] == ["files/notes.md.md"]
    assert "Vashti" not in json.dumps([f for f in findings if f["check"] == "row 27"])
    built(clinic)
    [copy] = clinic.glob(".context/edited/*/files/notes.md.md")
    assert "about the heel" in copy.read_text("utf-8")
    assert leaks(clinic) == []


def test_a_split_pack_is_redacted_in_every_part(clinic, monkeypatch):
    monkeypatch.setattr("loccit._pack.build.split.MAX_FILES", 3)
    result = audited(clinic, "--split", "--anchor", "What does Osric Page take?", **CLINICIAN)
    assert len(stored(clinic, "manifest.json")["parts"]) > 1 and result["coverage"] == "100"
    assert leaks(clinic, EVERYTHING) == quotations(clinic) == []
    loccit("verify", clinic, "--require-full")


def test_a_medical_self_test_does_not_ask_about_a_letterhead(clinic):
    seen = []
    assert audited(clinic, seen=seen, **CLINICIAN)["coverage"] == "100"
    asked = str([order for order in seen if order.stage == "questions"])
    assert "ceftriaxone" in asked and "Larkspur" not in asked
