"""doctor, site-review, the site and ask."""

import os
import re
from urllib.parse import unquote

import pytest

from support.commands import write_tree
from support.kb_project import LEASE, RENT

PAGE, INDEX, LEDGER = "kb/topics/rent/index.md", "kb/evidence-index.md", "kb/source-coverage.md"
HTML = "site/kb/topics/rent/index.html"


@pytest.fixture
def done(kb):
    kb.closeout_path = "ingest/closeouts/" + kb.ingest("--complete", "LEASE")["closeout"]
    return kb


def site_text(kb):
    return "".join(path.read_text(encoding="utf-8") for path in (kb.context / "site").rglob("*.html"))


@pytest.mark.parametrize(
    ("path", "old", "new", "check"),
    [
        (PAGE, "branch: none\n", "", "status"),
        (PAGE, "Subject: rent", "Subject: " + "x" * 81, "status"),
        (PAGE, "agent-ingested", "hand-authored", "author"),
        (PAGE, "medium", "certain", "status"),
        (PAGE, "medium", "high", "excessive-band"),
        (PAGE, "[EV-002]", "[EV-044]", "unresolved-id"),
        (PAGE, "[EV-002]", "[EV-2]", "unpadded-id"),
        (PAGE, "[EV-002]", "TBD-cite", "overclaimed"),
        (INDEX, "| EV-002", "| EV-001", "duplicate-id"),
        (INDEX, "| EV-002", "| EV-02", "unpadded-id"),
        (INDEX, "| EV-002", "| EV-003", "deleted-row"),
        (INDEX, "medium", "certain", "unknown-band"),
        (INDEX, "medium", "high", "excessive-band"),
        (INDEX, "| LEASE |", "| OTHER |", "unknown-source"),
        (INDEX, "monthly", "a | b", "long-row"),
        ("kb/source-map.md", "scope |  |", "scope | 2020-01-01 |", "no-occurred"),
        ("kb/source-map.md", "| doc |", "| book |", "unknown-value"),
        (LEDGER, "| rent |", "|", "short-row"),
        (LEDGER, "comprehensive", "done", "illegal-state"),
        (LEDGER, "comprehensive", "admitted", "closeout-ledger"),
        ("closeout", "life-stage: bootstrap\n", "", "closeout"),
        ("closeout", "pass-mode: topic-page", "pass-mode: triage", "closeout"),
        ("closeout", "Cold-reader orientation:", "", "closeout"),
        ("closeout", "no incomplete adjacent topics surfaced", "We looked around a bit.", "closeout"),
        ("closeout", "absent → admitted", "skipped", "illegal-state"),
        ("kb/index.md", "- [`rent`](topics/rent/)\n", "", "topics-block"),
        ("ingest/SESSION_LOG.md", "phase=resolve", "phase=think", "log-line"),
    ],
)
def test_each_flag(done, path, old, new, check):
    done.edit(done.closeout_path if path == "closeout" else path, old, new)
    before = done.files()
    assert check in done.checks()
    assert done.files() == before
    done("doctor", "--strict", expect=1)


def test_an_unlinked_sub_page_and_a_row_older_than_its_source(done):
    done.write("kb/topics/rent/more.md", "# More\n")
    assert done.checks() == {"unlinked-page"}
    done.edit(PAGE, "Subletting", "[More](./more.md)")
    os.utime(done.root / "lease.txt", (4e9, 4e9))
    assert not done.checks()
    (done.context / "ingest/provenance.json").unlink()
    assert done.checks() == {"stale-row"}


def test_doctor_names_exactly_the_rows_that_a_change_broke(done):
    write_tree(done.root, {"lease.txt": "\n" + LEASE.replace("shall not", "may")})
    broken, stale = done.findings()
    assert broken["message"].startswith(f"the quote of EV-002 is no longer in LEASE (cited in {PAGE})")
    assert done.read(INDEX).splitlines()[broken["line"] - 1].startswith("| EV-002")
    assert "EV-001 have moved" in stale["message"]
    done("site", "build")
    assert done.read(HTML).count("The source no longer holds this quote.") == 1


def test_site_review_fixes_only_the_case_of_bands(done):
    done.edit(PAGE, "agent-ingested", "hand-authored")
    before = done.files()
    done.edit(PAGE, "medium", "Medium")
    done.edit(INDEX, "medium", "MEDIUM")
    result = done("site-review", "--json", expect=1).json
    assert (len(result["fixed"]), [flag["line"] for flag in result["findings"]]) == (3, [4])
    changed = {path for path, data in done.files().items() if before.get(path) != data}
    assert changed == {".context/ingest/INBOX.md", f".context/ingest/closeouts/{result['closeout']}"}
    assert "pass-mode: mechanical" in done.closeout()
    assert re.findall("## (.*)", done.closeout()) == ["Inputs", "What changed", "Flags", "Next pass hint"]


def test_every_link_of_the_site_leads_somewhere_and_html_stays_text(done):
    done.open()
    done.mint(claim="<img src=x onerror=alert()> is the rent")
    done("add", "term", "<i>Rent</i>", "--definition", "See <script>x</script>", "--evidence", "EV-003")
    done("evidence", "contradict", "EV-001", "EV-003", "--summary", "<u>s</u>", "--resolved-by", "r")
    done.page(
        "Both [EV-001][EV-002], all [EV-001..EV-003], <script>alert()</script> [x](javascript:alert())\n\n"
        "[Rows](../../evidence-index.md#ev-002), [up](#what-it-is), [file](../../../../lease.txt), `LEASE`, "
        "![chart](http://127.0.0.1:9/chart.png) [EV-001]"
    )
    done.finish()
    assert not re.search(r"<(img|i|u)\b|<script>|href=\"javascript", site_text(done))
    assert "&lt;script&gt;alert()" in done.read(HTML)
    assert done.read(HTML).count('<a class="cite" href="#EV-002">') == 3
    assert f"<blockquote>{RENT}</blockquote>" in done.read(HTML)
    for page in (done.context / "site").rglob("*.html"):
        for path, fragment in re.findall(
            r'(?:href|src)="(?!http)([^"#]*)#?([^"]*)"', page.read_text(encoding="utf-8")
        ):
            target = (page.parent / unquote(path) if path else page).read_text(encoding="utf-8")
            assert not fragment or f'id="{fragment}"' in target, (page, path, fragment)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[EV-002]", "[EV-009]", "index.md:19: EV-009 is not in the evidence index"),
        ("[EV-002]", "[x](gone.md)", "index.md:19: the link to gone.md is broken"),
        ("[EV-002]", "[x](#nowhere)", "no such heading"),
        ("\n---\n\n# ", "\n\n# ", "no Status block"),
        ("Confidence: medium", "Confidence: sure", "unknown band"),
    ],
)
def test_a_faulty_build_leaves_the_old_site(done, old, new, message):
    done.edit(PAGE, old, new)
    assert message in done.refused("site", "build")


@pytest.mark.parametrize("band", ["speculative", "low"])
def test_weak_content_is_withheld(done, band):
    done.edit(INDEX, "L4 |  | medium", f"L4 |  | {band}")
    done.edit(PAGE, "Some orientation.", "A hunch TBD-cite.")
    done.page("| A | B |\n|---|---|\n| Secret cell | [EV-002] |\n\nIt has [EV-002]:\n\n- a secret item")
    done("site", "build")
    assert "Rent is due" in site_text(done)
    assert not re.search("(?i)sublet|hunch|secret", site_text(done))
    done.edit(PAGE, "Confidence: medium", f"Confidence: {band}")
    assert len(done("site", "build", "--json").json["withheld"]) == 1
    assert not (done.context / HTML).exists()
    done.write("kb/outstanding-questions.md", "## Q-001: Really?\n\n- **Related EV:** EV-002\n")
    done("site", "build")
    assert ("Subletting" in site_text(done)) == (band == "low")
    done("site", "build", "--include-withheld")
    assert "hunch" in site_text(done)


def test_the_site_replaces_only_its_own_files(kb):
    kb.write("site/kb/index.html", "Mine.")
    assert "not written by Loccit" in kb.refused("site", "build")
    (kb.context / "site/kb/index.html").rename(kb.context / "site/kb/mine.html")
    kb("site", "build")
    kb("site", "build")
    assert kb.read("site/kb/mine.html") == "Mine."


def test_ask_finds_rows_and_writes_nothing(done):
    assert "empty" in done.refused("ask", " ")
    assert done.refused("ask", 'May we "sublet" (OR not)?', expect=0).index("EV-002 (medium, unjudged)")
    assert done("ask", "zeppelins", "--json").json["evidence"] == []


@pytest.mark.parametrize(
    "text", ["", "No citation.", "Cited [EV-001].\n\nFrom memory.", "Invented [EV-050]."]
)
def test_an_unbacked_answer_is_refused(done, text):
    done.refused("answer", "What is the rent?", text)


def test_an_answer_carries_its_floor_its_disputes_and_one_question(done):
    done.open()
    done("evidence", "contradict", "EV-001", "EV-002", "--summary", "They differ", "--resolved-by", "r")
    done("pass", "abort", "--reason", "Later")
    before = done.files()
    gap = ("--resolved-by", "The annex", "--json", "--gap")
    result = done("answer", "Rent?", "It is 4,000 [EV-001].", *gap, "Is the rent indexed?").json
    assert (result["confidence"], result["contradictions"][0]["id"]) == ("low", "C-001")
    assert re.findall("## (.*)", done.closeout()) == [
        "Question",
        "Answer",
        "Citations",
        "Gaps",
        "Next pass hint",
    ]
    assert "pass-mode: read-only" in done.closeout()
    again = done("answer", "Rent?", *gap, "is rent indexed").json["gap"]
    assert (again["id"], again["new"]) == (result["gap"]["id"], False)
    changed = {path for path, data in before.items() if done.files()[path] != data}
    assert changed == {".context/ingest/INBOX.md", ".context/kb/outstanding-questions.md"}


def test_a_broken_quote_is_reported_everywhere_and_leads_to_ingest(done):
    write_tree(done.root, {"lease.txt": LEASE.replace("shall not", "may")})
    assert "no longer holds the quote of EV-002" in done("site", "build").out
    assert done("site", "build", "--json").json["broken_quotes"] == ["EV-002"]
    for command in (["ground", "--all"], ["site-review"], ["answer", "Sublet?", "No [EV-002]."]):
        result = done(*command, "--json", expect=None).json
        assert result["next_recommended_action"] == "`/ctx-kb-ingest LEASE rent`"
    done.open()
    done.page("More [EV-001].")
    assert any("no longer holds the quote of EV-002" in hint for hint in done.finish()["hints"])


def test_site_review_asks_for_grounding_only_once(done):
    for name in ("ingest/provenance.json", "kb/evidence-quotes.jsonl"):
        (done.context / name).unlink()
    done.edit(LEDGER, done.ledger()["Updated"], "2020-01-01")
    os.utime(done.root / "lease.txt", (1.7e9, 1.7e9))
    assert "`/ctx-kb-ground --all`" in done("site-review", expect=1).out
    done("ground", "--all", expect=1)
    assert "`/ctx-kb-ingest LEASE rent`" in done("site-review", expect=1).out


def test_a_moved_file_is_mended_in_the_source_map(done):
    (done.root / "lease.txt").rename(done.root / "moved.txt")
    assert "correct its Locator" in done("site-review", expect=1).out
    done.edit("kb/source-map.md", "lease.txt", "moved.txt")
    assert not done.findings()


def test_a_quote_edited_by_hand_is_looked_for_again(done):
    done.edit("kb/evidence-quotes.jsonl", RENT, "rent is 4,000 crowns")
    assert not done.findings()
    done.edit("kb/evidence-quotes.jsonl", "4,000", "9,000")
    assert done.checks() == {"broken-quote"}
    assert done("site", "build", "--json").json["broken_quotes"] == ["EV-001"]


def test_a_claim_reworded_by_hand_is_doubted_until_it_is_checked_again(done):
    done.edit(INDEX, RENT, "Rent is 4,000 crowns a month")
    assert done.checks() == {"reworded-claim"}
    done("site", "build")
    assert "reworded after its quote was checked" in done.read(HTML)
    assert "reworded" in done("answer", "Rent?", "Monthly [EV-001].", "--json").json["warnings"][0]
    done.open()
    assert done.mint(claim="Rent is 4,000 crowns a month")["id"] == "EV-001"
    assert done.checks() == {"open-pass"}


def test_a_new_quote_cannot_quietly_back_an_old_number(done):
    write_tree(done.root, {"lease.txt": LEASE.replace("4,000", "5,000")})
    done.open()
    row = done.mint(RENT.replace("4,000", "5,000"), claim=RENT)
    assert (row["status"], done.rows("evidence-index")[0]["Tags"]) == ("reused", "check-values")
    answer = done("answer", "Rent?", "4,000 [EV-001].", "--json", expect=1).json
    assert "number or date" in answer["warnings"][0]
    write_tree(done.root, {"lease.txt": LEASE})
    done("source", "read", "LEASE")
    done("source", "admit", "LEASE", "--why", "Restored")
    done.mint(RENT)
    assert done.rows("evidence-index")[0]["Tags"] == ""


def test_a_quotation_in_prose_must_be_in_a_cited_quote(done):
    text = 'It says "tenant shall not sublet", and “the tenant may sublet freely” [EV-002].'
    (warning,) = done("answer", "Sublet?", text, "--json", expect=1).json["warnings"]
    assert '"the tenant may sublet freely" is in no source' in warning
    done.open(topic="subletting")
    done.page(text, "subletting")
    assert sum("in no source" in hint for hint in done.finish("--dry-run", expect=1)["hints"]) == 1


def test_an_answer_may_hold_a_table_and_says_which_rows_have_no_quote(done):
    (done.context / "kb/evidence-quotes.jsonl").unlink()
    table = "| Term | Value |\n|---|---|\n| Rent | Monthly [EV-001] |"
    (warning,) = done("answer", "Terms?", table, "--json").json["warnings"]
    assert warning.startswith("EV-001: no quote is recorded")
    done.refused("answer", "Terms?", f"{table}\n| Deposit | None |")
