"""The circuit breaker, the Status block, and the ledger states that a pass earns."""

import pytest

from loccit._kb.ledger.moves import STATES
from support.commands import write_tree
from support.kb_project import LEASE, LEDGER_HEADER, RENT, RUBRIC, SUBLET

PAGE = "kb/topics/rent/index.md"
FORWARD = {
    "discovered": ["admitted", "skipped"],
    "admitted": ["highlights-extracted", "partially-ingested", "topic-page-drafted", "comprehensive"],
    "highlights-extracted": ["partially-ingested", "topic-page-drafted", "comprehensive"],
    "partially-ingested": ["topic-page-drafted", "comprehensive"],
    "topic-page-drafted": ["comprehensive"],
}
WITH_REASON = [("admitted", "skipped"), ("skipped", "admitted"), ("comprehensive", "admitted")]


@pytest.fixture
def drafting(kb):
    kb.open()
    kb.mint()
    return kb


@pytest.mark.parametrize("old", STATES)
def test_every_ledger_move(kb, old):
    kb.open()
    for new in STATES:
        kb.write("kb/source-coverage.md", f"{LEDGER_HEADER}| OLD | t | {old} | none | r | n | 2026-01-01 |\n")
        command = ("ledger", "move", "OLD", new)
        if old != new and ((old, new) in WITH_REASON or new == "superseded"):
            kb.refused(*command)
            kb(*command, "--reason", "Things changed", "--successor", "LEASE")
            assert "Things changed" in kb.ledger("OLD")["Residue"]
        elif old == new or (old == "discovered" and new in FORWARD[old]):
            kb(*command)
        else:
            # A forward move is legal, but only `pass finish` may make it.
            expected = "derives it" if new in FORWARD.get(old, []) else f"cannot move from {old} to {new}"
            assert expected in kb.refused(*command, "--reason", "Because", "--successor", "LEASE")
            continue
        assert kb.ledger("OLD")["State"] == new


def test_superseding_names_a_successor_and_is_final(kb):
    kb.ingest()
    write_tree(kb.root, {"new.txt": LEASE})
    kb.open("new.txt")
    assert "--successor" in kb.refused("ledger", "move", "LEASE", "superseded", "--reason", "r")
    kb("ledger", "move", "LEASE", "superseded", "--reason", "Renewed", "--successor", "NEW")
    kb("pass", "abort", "--reason", "Later")
    assert "topic-page-drafted → superseded (Superseded by NEW: Renewed)" in kb.closeout()
    assert kb.open()["sources"][0]["decision"] == "skipped"
    assert "cannot move from superseded" in kb.refused("source", "admit", "LEASE", "--why", "w")


def test_produced_then_extended(kb):
    assert kb.ingest()["topic_page"] == "produced [rent]"
    assert kb.ledger()["State"] == "topic-page-drafted"
    kb.open("LEASE")
    kb.page("One more thing [EV-002].")
    assert kb.finish("--complete", "LEASE")["topic_page"] == "extended [rent]"
    assert (kb.ledger()["State"], kb.ledger()["EV coverage"]) == ("comprehensive", "EV-001..EV-002")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Nothing is cited.", "no citation that resolves"),
        ("```\n[EV-001]\n```\n<!-- [EV-001] -->", "no citation that resolves"),
        ("Rent [EV-001], and more [EV-099].", "site build failed"),
        ("Rent [EV-001], and [more](nowhere.md).", "site build failed"),
    ],
)
def test_a_faulty_page_is_deferred(drafting, text, cause):
    drafting.page(text)
    assert cause in drafting.finish("--complete", "LEASE", expect=1)["topic_page"]
    assert drafting.ledger()["State"] == "topic-page-drafted"
    assert cause in drafting.section("Next pass hint")


def test_a_page_must_change_in_its_words(kb):
    kb.ingest()
    kb.open()
    kb.edit(PAGE, "Subject: rent", "Subject: other")
    kb.edit(PAGE, "is due", "is  due\n")
    assert "did not change" in kb.finish("--complete", "LEASE", expect=1)["topic_page"]
    assert kb.ledger()["State"] == "topic-page-drafted"


def test_a_closeout_never_stands_in_for_the_page(drafting):
    assert drafting.finish(expect=1)["topic_page"] == "deferred (rent has no page)"
    assert drafting.ledger()["State"] == "highlights-extracted"


def test_a_failed_rubric(drafting):
    drafting.page()
    result = drafting.finish("--boundaries", "no: it sprawls", "--complete", "LEASE", expect=1)
    assert result["validation"] == "deferred (cold-reader orientation failed)"
    assert "Boundaries clear?" in drafting.section("Next pass hint")
    assert drafting.section("What changed").endswith("Boundaries clear? no: it sprawls\n\nResult: fail")
    assert drafting.ledger()["State"] == "topic-page-drafted"


def test_the_rubric_must_be_recorded_and_cannot_pass_a_placeholder(drafting):
    drafting("topic", "new", "rent")
    drafting.edit(PAGE, "# rent\n", "# rent\n\nRent [EV-001].\n")
    assert "not recorded" in drafting.refused("pass", "finish", "--dry-run")
    assert "yes: why" in drafting.refused("pass", "finish", "--concept", "yes", expect=2)
    assert "orientation failed" in drafting.finish(expect=1)["validation"]
    assert (
        "Why this kb cares clear? no: 'Why This KB Cares' in rent is not written yet" in drafting.closeout()
    )


def test_a_dry_run_writes_nothing_and_doubts_numbers(drafting):
    drafting.page("Rent is 9,000 crowns [EV-001].")
    assert "9,000 crowns is not in lease.txt (L3)" in drafting.refused("pass", "finish", *RUBRIC, "--dry-run")


def test_pages_and_rows_made_by_hand_do_not_count(drafting):
    drafting.page("Rent [EV-001]; see [more](more.md).")
    drafting.write("kb/topics/rent/more.md", "Invented [EV-002].\n")
    row = "| EV-002 | Invented | LEASE | L1 | | high | | | 2026-01-01 |\n"
    drafting.write("kb/evidence-index.md", drafting.read("kb/evidence-index.md") + row)
    verdict = drafting.finish(expect=1)["topic_page"]
    assert "more.md was not created by `kb topic`" in verdict
    assert "EV-002 did not come from `kb evidence add`" in verdict
    assert "no-quote" in drafting.checks()


def test_a_sub_page_needs_a_yes_and_is_linked(kb):
    kb.ingest()
    kb.open()
    assert "user's yes" in kb.refused("topic", "page", "rent", "Late fees")
    kb("topic", "page", "rent", "Late fees", "--user-approved")
    assert "did not change" in kb.finish("--dry-run", expect=1)["topic_page"]
    kb.edit("kb/topics/rent/late-fees.md", "TBD: explain", "Rent [EV-001] is")
    assert kb.finish()["topic_page"] == "extended [rent]"
    assert "Author: agent-ingested" in kb.read(PAGE)
    assert not kb.findings()


def test_an_evidence_only_row_must_be_read_again_and_keeps_its_tag(kb):
    kb.open(mode="evidence-only")
    kb.mint()
    kb("pass", "finish")
    kb.open(read=False)
    kb.page()
    assert "without re-reading" in kb.finish("--dry-run", expect=1)["topic_page"]
    assert "shall not sublet" in kb("evidence", "show", "EV-001").out
    kb.finish()
    assert kb.rows("evidence-index")[0]["Tags"] == "evidence-only"


def test_unread_parts_are_named_and_a_later_pass_resumes_them(kb):
    write_tree(kb.root, {"lease.txt": LEASE + "word " * 9_000 + "the last fact\n"})
    kb.open()
    kb.mint()
    kb.page()
    kb.finish("--complete", "LEASE")
    assert (kb.ledger()["State"], kb.ledger()["Residue"]) == ("partially-ingested", "Unread: part 2, 3 of 3.")
    kb.open()
    assert "the last fact" in kb("source", "read", "LEASE").out
    kb.page("More [EV-001].")
    assert kb.finish("--complete", "LEASE")["coverage"] == {"LEASE": "comprehensive"}


def test_low_evidence_is_never_comprehensive(kb):
    kb.open(admit=())
    kb.mint()
    kb.page()
    result = kb.finish("--complete", "LEASE", "--residue", "LEASE=The annex")
    assert "Confidence: low" in kb.read(PAGE)
    assert kb.ledger()["Residue"] == "The annex. The page cites evidence below medium."
    assert result["coverage"] == {"LEASE": "topic-page-drafted"}
    assert any("site omits" in hint for hint in result["hints"])


def test_each_tbd_cite_gets_a_question_and_caps_the_page(drafting):
    drafting.page("Rent is due [EV-001]. The roof leaks TBD-cite. The door sticks (TBD-cite).")
    drafting.finish("--complete", "LEASE")
    asked = [row["Question"] for row in drafting.rows("outstanding-questions")]
    assert asked == ["What backs “The roof leaks”?", "What backs “The door sticks”?"]
    assert "Confidence: speculative" in drafting.read(PAGE)
    assert drafting.ledger()["State"] == "topic-page-drafted"
    drafting.open()
    drafting.page("More [EV-001].")
    assert drafting.finish()["counts"]["questions"] == 0
    assert drafting.read(PAGE).count("Q-001") == 1


def test_an_open_question_caps_a_high_page(kb):
    kb.ingest()
    kb.edit("kb/evidence-index.md", "medium", "high")
    kb.open()
    kb(
        "add",
        "question",
        "Is it indexed?",
        "--why",
        "Cost",
        "--resolved-by",
        "The annex",
        "--evidence",
        "EV-001",
    )
    kb.page("More [EV-001].")
    kb.finish()
    assert "Confidence: medium" in kb.read(PAGE)
    kb.open()
    kb("resolve", "Q-001", "--how", "It is not", "--evidence", "EV-001")
    kb.page("Still more [EV-001].")
    kb.finish()
    assert "Confidence: high" in kb.read(PAGE)
    assert kb.rows("outstanding-questions")[0]["Question"] == "Is it indexed?"


def test_a_persons_edit_is_kept_and_makes_the_author_mixed_even_after_an_abort(kb):
    kb.ingest()
    kb.edit(PAGE, "Subletting is barred", "My own words")
    kb.open()
    kb("pass", "abort", "--reason", "Later")
    kb.open()
    assert "80 characters" in kb.refused("pass", "finish", "--subject", "x" * 81)
    kb.page("More [EV-001].")
    kb.finish("--subject", "Rent: the terms")
    assert all(
        words in kb.read(PAGE) for words in ("My own words", "Author: mixed", "Subject: Rent: the terms")
    )


def test_a_changed_source_reopens_its_row_and_holds_back_last_verified(kb):
    kb.ingest("--complete", "LEASE")
    kb.edit(PAGE, f"Last verified: {kb.ledger()['Updated']}", "Last verified: 2020-01-01")
    write_tree(kb.root, {"lease.txt": "\n\n\n" + LEASE.replace("4,000", "5,000")})
    kb.open()
    assert kb.ledger()["State"] == "admitted"
    assert [row["Locator"] for row in kb.rows("evidence-index")] == ["L3", "L7"]
    assert kb.mint(SUBLET)["status"] == "reused"
    kb.page("More [EV-002].")
    assert kb.finish("--complete", "LEASE")["coverage"] == {"LEASE": "topic-page-drafted"}
    assert "comprehensive → admitted → topic-page-drafted (the source changed)" in kb.closeout()
    assert "Last verified: 2020-01-01" in kb.read(PAGE)
    assert "no longer holds the quote of EV-001" in kb.section("Next pass hint")
    assert kb.checks() == {"broken-quote"}


def test_a_source_has_one_row_for_each_topic(kb):
    kb.ingest("--complete", "LEASE")
    kb.open(topic="sheds")
    kb.mint(RENT)
    kb.page(topic="sheds")
    kb.finish()
    rows = [(row["Topic"], row["State"]) for row in kb.rows("source-coverage")]
    assert rows == [("rent", "comprehensive"), ("sheds", "topic-page-drafted")]
    assert not kb.findings()


def test_a_row_without_a_quote_holds_back_last_verified_until_its_source_is_read(kb):
    kb.ingest()
    (kb.context / "kb/evidence-quotes.jsonl").unlink()
    kb.open(read=False)
    kb.page("More [EV-002].")
    assert "did not check EV-001..EV-002" in kb("pass", "finish", "--dry-run", expect=1).out
    kb("source", "read", "LEASE")
    assert "did not check" not in kb("pass", "finish", "--dry-run", expect=1).out


def test_a_deferred_page_does_not_hide_a_source_that_gave_nothing(kb):
    kb.open()
    kb.page("Nothing is cited.")
    kb.finish(expect=1)
    assert "No evidence was taken" in kb.ledger()["Residue"]
