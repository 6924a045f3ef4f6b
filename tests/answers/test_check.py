"""`loccit check`, through the command."""

import io
import json
import os
import shlex
import sys
import zipfile

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._answers.check.drafts.cutting import statements_in
from loccit._cli.runs import open_workflow
from loccit._sources.read import document_from_bytes
from support import check_judges as judges
from support.commands import loccit, snapshot, write_tree
from support.paths import ROOT, SCRIPTS

SOURCES = {
    "eels.md": "# Keeping Eels, by Mara Quill\n\nEels should be fed at dusk, because they hunt by night.\n\n"
    "Never keep eels in copper tanks, since the metal harms their gills.\n\n"
    "A tank needs a tight lid, as eels climb out on wet nights.\n\n"
    "Change a fifth of the water every 7 days unless the filter is new.\n",
    "kiln.md": "# Kiln manual\n\n1. The kiln must never be opened above 200 degrees.\n"
    "2. Glaze needs 3 coats and 12 hours.\n3. The potter is a non-exclusive user of the kiln.\n"
    "4. A firing costs EUR 40, and the studio may cancel it on 2 days' notice.\n"
    "5. The deposit is $5,000, due by 1 March 2025, and storage lasts twenty-one (21) days.\n",
}
CASES = {
    'Quill says that eels "should be fed at dusk" (eels.md).': [],
    "A firing is EUR 40 (kiln.md, clause 4).": [],
    'Quill advises that you "keep eels in copper tanks".': ["clipped"],
    'She adds: "eels thrive when fed only chocolate".': ["quote"],
    "Change 90% of the water daily (Keeping Eels, ch. 14, p. 212).": ["value", "locator", "locator"],
    'The manual says that "a tank needs a tight lid" (kiln.md).': ["attribution"],
    'The kiln "must never be opened above 200 degrees" (kiln.md, clause 4).': ["locator"],
    'The potter is an "exclusive user" (kiln.md).': ["quote"],
    "A firing costs USD 40 and can be cancelled on 2 weeks' notice (kiln.md).": ["value", "value"],
    "Glaze needs 12 coats and 3 hours (kiln.md).": [],
    "The kiln may be opened above 200 degrees (kiln.md).": [],
    "The potter may cancel a firing on 2 days' notice (kiln.md).": [],
}
MORE = {
    'The kiln "must … be opened above 200 degrees".': ["clipped"],
    'Quill says to "change a fifth of the water every 7 days".': ["clipped"],
    'Quill warns against those who "keep eels in copper tanks".': [],
    'As she puts it, "[a] tank needs a tight lid."': [],
    'The owner (the "Studio Owner") sets the rules.': [],
    'Quill holds that "glaze needs 3 coats".': ["attribution"],
    "The deposit is $50,000 (kiln.md).": ["value"],
    "The deposit is $5 million (kiln.md).": ["value"],
    "The deposit is -$5,000 (kiln.md).": ["value"],
    "The deposit is five thousand dollars, or about $5,200 with fees (kiln.md).": [],
    "The deposit is six thousand dollars (kiln.md).": ["value"],
    "The deposit is $5,000 (eels.md).": ["value", "attribution"],
    "The deposit is $5,000 (kiln.md, clause 2).": ["locator"],
    "The deposit is due on March 1, 2025 (kiln.md, line 7).": [],
    "The deposit is due on 1 March 2026 (kiln.md, line 70).": ["value", "locator"],
    "Storage lasts three weeks, despite Amendment 9 and section 365 of the Tax Code (kiln.md).": [],
    "Three firings cost EUR 120 (3 × EUR 40).": [],
    "Three firings cost EUR 130 (3 × EUR 40).": ["value"],
    "The deposit is over $4,000, and falls due before 1 June 2025 (kiln.md).": [],
    "The deposit is no less than $4,000 (kiln.md).": ["value"],
    "Subject to clause 2, the deposit is $5,000 (kiln.md).": [],
    "The lid is described in tanks.pdf.": ["attribution"],
}
PARAPHRASES = dict(zip(CASES, ["should be fed at dusk", "A firing costs EUR 40"], strict=False))


@pytest.fixture
def sources(tmp_path):
    return write_tree(tmp_path / "sources", SOURCES)


@pytest.fixture
def draft(tmp_path):
    return (
        write_tree(tmp_path, {"draft.md": "".join(f"{n}. {s}\n" for n, s in enumerate(CASES, 1))})
        / "draft.md"
    )


def checks_of(text, against):
    result = loccit("check", "-", "--against", against, "--json", stdin=text, expect=None)
    found = [finding["check"] for statement in result.json["statements"] for finding in statement["findings"]]
    assert result.code == (1 if found else 0)
    return found


def worker(name, *arguments):
    program = (
        f"import json, sys; sys.path[:0] = {[str(ROOT / 'tests'), str(SCRIPTS)]!r}; "
        f"from support.check_judges import *; print(json.dumps(reply_to(sys.stdin.read(), {name})))"
    )
    return "--worker-command", shlex.join([sys.executable, "-c", program]), "--yes", *arguments


def word_file(*paragraphs):
    document, data = docx.Document(), io.BytesIO()
    for runs in paragraphs:
        paragraph = document.add_paragraph()
        for run in runs:
            paragraph.add_run(run.strip("*~")).bold = run.startswith("*")
            paragraph.runs[-1].font.strike = run.startswith("~")
    document.save(data)
    return data.getvalue()


@pytest.mark.parametrize(("statement", "checks"), {**CASES, **MORE}.items())
def test_codes_findings(sources, statement, checks):
    assert checks_of(statement, sources) == checks


def test_without_a_worker_nothing_passes_and_nothing_is_written(tmp_path, draft, sources):
    before = snapshot(tmp_path)
    result = loccit("check", draft, "--against", sources, "--json", expect=1).json
    assert {statement["verdict"] for statement in result["statements"]} == {"unjudged"}
    assert (result["ok"], result["audit"], result["counts"]["faulty"]) == (False, None, 7)
    assert "Meaning was not judged" in loccit("check", draft, "--against", sources, expect=1).out
    assert snapshot(tmp_path) == before


def test_a_worker_judges_what_code_cannot_see(tmp_path, draft, sources):
    before = snapshot(tmp_path)
    result = loccit(
        "check", draft, "--against", sources, *worker(f"careful({PARAPHRASES})", "--json"), expect=1
    )
    verdicts = [statement["verdict"] for statement in result.json["statements"]]
    assert (verdicts[:2], verdicts[9:]) == (["supported"] * 2, ["unsupported"] * 3)
    assert result.json["statements"][1]["evidence"] == [
        {"path": "kiln.md", "citation": "L6", "quote": "A firing costs EUR 40"}
    ]
    assert result.json["read"]["whole"] == ["eels.md", "kiln.md"]
    assert snapshot(tmp_path) == before
    assert not (sources / ".context").exists()


def test_a_void_audit_fails_a_draft_with_no_finding(sources):
    text = "The kiln may be opened above 200 degrees."
    result = loccit(
        "check", "-", "--against", sources, *worker("looks_for_absent_numbers"), stdin=text, expect=1
    )
    assert "0 supported, 1 unjudged" in result.out
    assert "An audit is void" in result.out


def test_nothing_is_spent_before_the_estimate_is_accepted(draft, sources):
    result = loccit("check", draft, "--against", sources, "--worker", "host", expect=1)
    assert "Estimate: 12 statements" in result.err
    assert "--yes" in result.err
    assert not (sources / ".context").exists()


def test_a_run_resumes_after_its_folder_has_moved(tmp_path):
    home = write_tree(tmp_path / "before", {f"sources/{name}": text for name, text in SOURCES.items()})
    command = ("check", "-", "--against", "sources", "--worker", "host", "--json", "--output", "report.md")
    first = loccit(*command, "--yes", cwd=home, stdin=next(iter(CASES))).json
    assert loccit(*command, cwd=home, stdin=next(iter(CASES))).json == first
    home = home.rename(tmp_path / "after")
    [run] = home.glob("sources/.context/.tmp-check/*")
    finished, _ = judges.run_to_the_end(open_workflow(run), judges.careful(PARAPHRASES))
    assert (finished.exit_code, finished.summary["counts"]["supported"]) == (0, 1)
    assert "| supported |" in (home / "report.md").read_text(encoding="utf-8")


def test_sources_that_cannot_be_written_keep_no_run(tmp_path, draft, sources, monkeypatch):
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != sources and access(path, mode))
    run = loccit("check", draft, "--against", sources, "--worker", "host", "--yes", "--json").json["run"]
    assert run.startswith(str(tmp_path / ".context"))


def test_struck_text_supports_nothing(tmp_path):
    lease = word_file(["The tenant pays ", "~a penalty of EUR 900 and ~", "the rent."])
    folder = write_tree(tmp_path, {"lease.docx": lease})
    assert checks_of('The tenant pays "a penalty".', folder) == ["dead_text"]
    assert "dead_text" in checks_of("The penalty is EUR 900.", folder)


def test_symbols_are_looked_for_in_code(tmp_path):
    folder = write_tree(tmp_path, {"src/bank.py": "class Bank:\n    def open(self): ...\n"})
    assert checks_of("`Bank.open()` is in `src/bank.py`; run `pip install x`.", folder) == []
    assert checks_of("`Bank.close()` is in `src/vault.py`.", folder) == ["symbol", "symbol"]


def test_files_of_one_name_stay_apart_and_the_draft_is_no_source(tmp_path):
    files = {
        "a/fee.txt": "The fee is EUR 5.",
        "b/fee.txt": "The fee is EUR 7.",
        "a/draft.md": "It is EUR 7 (a/fee.txt).",
    }
    write_tree(tmp_path, files)
    command = ("check", "a/draft.md", "--against", "a", "--against", "b", "--output", "a/report.md")
    for _ in range(2):
        result = loccit(*command, cwd=tmp_path, expect=1)
        assert "EUR 7 is in b/fee.txt (L1), not in a/fee.txt" in result.out
    assert "draft.md is the draft itself" in result.err
    assert "report.md is the result of a check" in result.err


def test_a_word_draft_gets_a_comment_on_each_faulty_sentence(tmp_path, sources):
    original = word_file(["Glaze needs 3 coats. A firing ", "*costs*", " EUR 45. Eels like dusk."])
    write_tree(tmp_path, {"memo.docx": original})
    loccit("check", "memo.docx", "--against", sources, "--output", "copy.docx", cwd=tmp_path, expect=1)
    assert (tmp_path / "memo.docx").read_bytes() == original
    copy = docx.Document(tmp_path / "copy.docx")
    [paragraph] = copy.paragraphs
    assert paragraph.text == "Glaze needs 3 coats. A firing costs EUR 45. Eels like dusk."
    assert [run.text for run in paragraph.runs if run.bold] == ["costs"]
    overall, fault = copy.comments
    assert "Meaning was not judged" in overall.text
    assert fault.text.startswith("value: EUR 45 is not in any source")
    body = zipfile.ZipFile(tmp_path / "copy.docx").read("word/document.xml").decode()
    marked = body.split('<w:commentRangeStart w:id="1"/>')[1].split('<w:commentRangeEnd w:id="1"/>')[0]
    assert "".join(piece.rpartition(">")[2] for piece in marked.split("</w:t>")) == "A firing costs EUR 45."


def test_the_markdown_report_keeps_text_as_text(tmp_path, sources):
    text = "A firing is <script>EUR 45</script> ![x](http://example.invalid/x.png)."
    loccit("check", "-", "--against", sources, "--output", "r.md", cwd=tmp_path, stdin=text, expect=1)
    report = (tmp_path / "r.md").read_text(encoding="utf-8")
    assert "## Faults" in report
    assert " <script>" not in report


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"d.md": " \n"}, [], "holds no text"),
        ({"d.md": b"\x00\x01\x02" * 99}, [], "d.md"),
        ({}, [], "No such file"),
        ({"d.md": "word " * 100_001}, [], "a check takes 500,000"),
        ({"d.md": "- It is so.\n" * 3_001}, [], "a check takes 3,000"),
        ({"d.md": "word " * 2_001}, [], "Break it up"),
        ({"d.md": "It is so."}, ["--against", "gone"], "gone: no such file or folder"),
        ({"d.md": "It is so."}, ["--output", "d.md"], "is not a check's result"),
        ({"d.md": "It is so."}, ["--output", "sources/kiln.md"], "is not a check's result"),
        ({"d.md": "It is so."}, ["--output", "r.pdf"], "must end in"),
        ({"d.md": "It is so."}, ["--output", "r.docx"], "not a plain Word document"),
    ],
    ids=range(11),
)
def test_unusable_input_is_named(tmp_path, sources, files, arguments, message):
    before = snapshot(write_tree(tmp_path, files))
    assert message in loccit("check", "d.md", "--against", "sources", *arguments, cwd=tmp_path, expect=2).err
    assert snapshot(tmp_path) == before


def test_an_unreadable_source_is_named_and_blocks_unsupported(sources):
    write_tree(sources, {"scan.pdf": b"%PDF-1.4 broken"})
    result = loccit(
        "check", "-", "--against", sources, *worker("careful()"), stdin="Cats are banned.", expect=None
    )
    assert "0 faulty, 0 supported, 1 unjudged" in result.out
    assert "Could not read all of scan.pdf" in result.out
    assert (
        "no file with readable text"
        in loccit("check", "-", "--against", sources / "scan.pdf", stdin="So.", expect=2).err
    )


def test_in_a_medical_folder_nothing_identifying_is_stored(tmp_path):
    letter = "Patient: Ottilie Varga\nMRN: 48812934\n\nMrs Varga should take 5 mg of the drug every day.\n"
    folder = write_tree(tmp_path / "clinic", {"Ottilie Varga.txt": letter})
    loccit("build", folder, "--domain", "medical", "--redaction", "default", "--yes", "--no-anchors")
    assert (folder / ".context" / "REDACTION.md").exists()
    before, text = snapshot(folder), "Ottilie Varga takes 5 g a day."
    command = ("check", "-", "--against", folder)
    result = loccit(
        *command, *worker("careful()", "--json", "--output", "r.md"), cwd=tmp_path, stdin=text, expect=1
    )
    assert result.json["statements"][0]["verdict"] == "unsupported"
    assert "varga" not in (result.out + (tmp_path / "r.md").read_text(encoding="utf-8")).lower()
    assert snapshot(folder) == before
    assert "is medical" in loccit(*command[:3], tmp_path, "--worker", "host", stdin=text, expect=2).err
    assert "--worker claude" in loccit(*command, "--worker", "host", stdin=text, expect=2).err


def cut(text):
    return statements_in(document_from_bytes(text.encode(), "draft.md"))


def test_a_draft_is_cut_with_each_statement_s_context():
    text = (
        "Date: 1 May 2025\n\n# Lease\n\nThe tenant must not:\n\n"
        "- keep dogs;\n- smoke. It is\n  a rule. (lease.md)\n\n"
        "| Item | Cost |\n|---|---|\n| **Rent** | EUR 5 |\n"
    )
    statements = cut(text)
    assert statements[0].is_letterhead
    assert [(s.loc, s.text, s.context) for s in statements[3:]] == [
        ("L7", "keep dogs;", "Lease\nThe tenant must not:"),
        ("L8", "smoke.", "Lease\nThe tenant must not:"),
        ("L8-L9", "It is a rule. (lease.md)", "Lease\nThe tenant must not:\nsmoke."),
        ("L11", "Item | Cost", "Lease\nThe tenant must not:"),
        ("L13", "Rent | EUR 5", "Lease\nThe tenant must not:\nColumns: Item | Cost"),
    ]


PIECES = [
    "Word",
    "word",
    ". ",
    " ",
    "\n",
    "\n\n",
    "# ",
    "- ",
    "| ",
    '"',
    "(",
    ")",
    "```\n",
    "---\n",
    "**",
    "> ",
    ":",
]


@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_every_word_of_a_draft_is_in_one_statement(pieces):
    text = "".join(pieces)
    assert sum(s.text.lower().count("word") for s in cut(text)) == text.lower().count("word")


@given(st.text(alphabet='0123456789 .,-$%()"…[]§×+/pL', max_size=30))
def test_no_statement_breaks_the_rules(tmp_path_factory, text):
    folder = write_tree(tmp_path_factory.getbasetemp() / "kiln", SOURCES)
    result = loccit("check", "-", "--against", folder, "--json", stdin=f"It is {text} (kiln.md)", expect=None)
    assert json.loads(result.out)["statements"]
