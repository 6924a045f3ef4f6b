"""Modes, sources, the cap, adjacency and the closeout."""

import json
import os
import re
import sys

import pytest

from loccit._store.markdown.frontmatter_scanner import split_frontmatter
from loccit._store.schema import schema_errors
from support.commands import write_tree
from support.kb_project import LEASE, LEDGER_HEADER, RENT, RUBRIC, SUBLET

SECTIONS = (
    "Inputs, Pass-mode, Topic(s) touched, What changed, New questions, New contradictions, Confidence drift, "
    "Source-coverage updates, Overflow, Adjacency pre-flight, Next pass hint"
)
TERM = ("add", "term", "Rent", "--definition", "Money.", "--evidence", "EV-001")
PAGE_MODE_ONLY = [
    ("topic", "new", "rent"),
    ("topic", "page", "rent", "more", "--user-approved"),
    ("add", "event", "2020", "Signed", "--evidence", "EV-001"),
    ("add", "question", "Why?", "--why", "w", "--resolved-by", "r"),
    ("add", "decision", "d", "--context", "c", "--rationale", "r", "--consequence", "c"),
    ("add", "relationship", "EV-001", "refines", "EV-001", "--summary", "s"),
    ("evidence", "reinforce", "EV-001", "EV-002"),
]


def test_the_declaration_comes_first_and_the_users_rules_follow(kb):
    kb.write("ingest/KB-RULES.md", kb.read("ingest/KB-RULES.md") + "\nName amounts in crowns.\n")
    out = kb("pass", "start", "lease.txt").out
    assert [line.split(":")[0] for line in out.splitlines()[:3]] == [
        "Pass-mode",
        "Reason",
        "Definition of done",
    ]
    assert "Name amounts in crowns." in out


@pytest.mark.parametrize("mode", ["triage", "evidence-only"])
def test_another_mode_needs_a_reason_and_cannot_change(kb, mode):
    assert "--reason" in kb.refused("pass", "start", "lease.txt", "--mode", mode)
    kb.open(mode=mode)
    assert "cannot change" in kb.refused("pass", "start", "lease.txt")
    for command in PAGE_MODE_ONLY:
        assert f"{mode} mode may not write" in kb.refused(*command)


def test_closeout_log_inbox_and_summary_agree(kb):
    sha = kb.commit()
    kb.open()
    kb.mint()
    kb.page()
    assert not schema_errors("stored/kb-pass", json.loads(kb.read("ingest/open-pass.json")))
    summary = kb("pass", "finish", *RUBRIC, "--complete", "LEASE").out
    (path,) = (kb.context / "ingest/closeouts").iterdir()
    assert re.fullmatch(r"\d{8}T\d{6}Z-ingest-closeout\.md", path.name)
    for line in (
        path.name,
        "Topic-page: produced [rent]",
        "Validation: passed (code's checks only, for 4 statement(s))",
        "Meaning: not judged; of 4 statement(s), 4 had only code's checks",
        "Coverage: LEASE comprehensive",
    ):
        assert line in summary.splitlines()
    assert summary in kb.read("ingest/INBOX.md")
    header, body = split_frontmatter(kb.closeout(), path)
    assert list(header.values())[:5] == [sha, "main", "ingest", "topic-page", "bootstrap"]
    assert ", ".join(re.findall("(?m)^## (.*)", body)) == SECTIONS
    assert kb.section("Source-coverage updates") == "- `LEASE`: absent → admitted → comprehensive"
    assert kb.section("Adjacency pre-flight") == "no incomplete adjacent topics surfaced"
    log = re.findall(rf"sha={sha} branch=main\] phase=(\S+) status=(\S+)", kb.read("ingest/SESSION_LOG.md"))
    assert log == [
        ("resolve", "done"),
        ("synthesise", "done"),
        ("reconcile", "skipped-bootstrap"),
        ("closeout", "done"),
    ]
    assert not schema_errors("stored/kb-provenance", json.loads(kb.read("ingest/provenance.json")))
    assert not schema_errors("stored/kb-quote", kb.quotes()[0])
    assert not schema_errors("stored/kb-site", json.loads(kb.read("site/kb/.loccit-site.json")))
    assert not kb.findings()
    assert "No ingest pass is open" in kb.refused("pass", "finish")


def test_closeouts_in_one_second_get_their_own_names_and_long_notes_are_cut(kb):
    for _ in range(3):
        kb("pass", "start", "lease.txt", "--topic", "rent")
        kb("pass", "abort", "--reason", "long " * 100)
    assert len(list((kb.context / "ingest/closeouts").iterdir())) == 3
    assert max(map(len, re.findall("note=(.*)", kb.read("ingest/SESSION_LOG.md")))) <= len("rent") + 80
    assert not kb.findings()


def test_triage_writes_only_the_ledger_and_the_candidates(kb):
    write_tree(kb.root, {"menu.txt": "Soup."})
    kb("pass", "start", "lease.txt", "menu.txt", "--mode", "triage", "--reason", "Unrelated")
    assert "proposed topic" in kb.refused("source", "admit", "LEASE", "--why", "A lease")
    kb("source", "admit", "LEASE", "--why", "A lease", "--topic", "Rent")
    assert "may not write" in kb.refused(*TERM)
    assert "MENU" in kb.refused("pass", "finish")
    kb("source", "skip", "MENU", "--why", "Food is out of scope")
    result = kb("pass", "finish", "--json").json
    assert (result["topic_page"], result["validation"]) == ("not-applicable", "not-attempted")
    assert result["coverage"] == {"LEASE": "admitted", "MENU": "skipped"}
    assert {path.name for path in (kb.context / "kb").glob("*.*")} == {"index.md", "source-coverage.md"}
    assert "topic `rent`" in kb.read("ingest/candidate-sources.md")
    assert "topic `rent`" in kb.section("Topic(s) touched")
    assert kb.open("LEASE")["sources"][0]["locator"] == "lease.txt"


def test_extracting_during_triage_aborts_it(kb):
    kb.open(mode="triage")
    assert "aborted" in kb("evidence", "add", "LEASE", "--claim", "c", "--quote", RENT, expect=1).err
    assert "Recommended mode: topic-page" in kb.section("Next pass hint")
    assert "phase=closeout status=partial" in kb.read("ingest/SESSION_LOG.md")
    assert not (kb.context / "kb/evidence-index.md").exists()
    assert not kb.findings()


def test_evidence_only(kb):
    kb.open(mode="evidence-only")
    kb.mint(RENT, "--tag", "rent")
    kb.mint(SUBLET)
    kb(*TERM)
    kb("evidence", "contradict", "EV-001", "EV-002", "--summary", "They differ", "--resolved-by", "The deed")
    summary = kb("pass", "finish").out
    assert "Review-required: true" in summary
    assert "Adjacent topics" not in summary
    assert kb.rows("evidence-index")[0]["Tags"] == "rent, evidence-only"
    assert kb.ledger()["State"] == "highlights-extracted"
    assert "C-001 needs a topic-page pass" in kb.section("Next pass hint")


def test_evidence_only_is_not_done_without_claims_or_with_a_changed_page(kb):
    kb.open(mode="evidence-only")
    kb.write("kb/topics/rent/index.md", "# Rent\n")
    hints = " ".join(kb("pass", "finish", "--json", expect=1).json["hints"])
    assert "writes no pages, but these changed: kb/topics/rent/index.md" in hints
    assert "No claims were recorded from LEASE" in hints
    assert kb.ledger()["State"] == "admitted"


def test_the_topic_comes_before_extraction_and_is_never_split_unasked(kb):
    kb("pass", "start", "lease.txt")
    assert "Settle the topic" in kb.refused("source", "admit", "LEASE", "--why", "w")
    assert "user's yes" in kb.refused("pass", "topic", "a", "b")
    assert "not a topic of the open pass" in kb.refused("topic", "new", "a")
    assert "aborted" in kb("pass", "topic", "a", "b", "c", expect=1).err
    assert "--mode triage" in kb.section("Next pass hint")
    assert kb.ledger()["State"] == "discovered"


def test_an_approved_split_judges_each_page(kb):
    kb.open()
    kb("pass", "topic", "sheds", "--user-approved")
    kb.mint()
    kb.page()
    assert kb.finish(expect=1)["topic_page"] == "produced [rent]; deferred (sheds has no page)"


def test_the_cap_of_fifty(kb):
    write_tree(kb.root / "many", {f"n{n:02}.txt": f"Shed number {n} is let." for n in range(53)})
    kb("pass", "start", "many", "--topic", "rent")
    names = [f"N{n:02}" for n in range(53)]
    assert "at most 50" in kb.refused("source", "admit", *names[:51], "--why", "w")
    kb("source", "admit", *names[3:], "--why", "w")
    kb("source", "add", "lease.txt")
    assert "at most 50" in kb.refused("source", "admit", "LEASE", "--why", "w")
    kb.finish(expect=1)
    listed = kb.read("ingest/candidate-sources.md").partition("## Pending (overflow from ingest of rent)")[2]
    assert re.findall("- `(.*?)`", listed) == [*names[:3], "LEASE"]
    assert kb.ledger("N00")["State"] == "discovered"
    assert "candidate-sources.md" in kb.ledger("N00")["Residue"]
    assert kb.section("Overflow").startswith("4 source(s)")


def test_discovery_needs_an_invitation_and_an_empty_one_is_noted(kb):
    kb.open()
    assert "invitation" in kb.refused("source", "add", "mcp:wiki/rent")
    kb("source", "add", "mcp:wiki/rent", "--supplied")
    kb("pass", "abort", "--reason", "Later")
    kb("pass", "start", "lease.txt", "--discover")
    kb("pass", "abort", "--reason", "Later")
    assert "Discovery was invited, and found nothing." in kb.section("Inputs")


def test_unusable_sources_are_named_everywhere(kb):
    write_tree(kb.root, {"blob.bin": bytes(range(256)) * 8, "empty.txt": ""})
    kb("pass", "start", "lease.txt", "missing.txt", "blob.bin", "empty.txt", "--topic", "rent")
    assert "EMPTY: skipped" in kb("source", "admit", "LEASE", "EMPTY", "--why", "w").out
    kb.mint()
    kb.page()
    kb.finish()
    for name, reason in {"MISSING": "not found", "BLOB": "binary", "EMPTY": "it holds no text"}.items():
        assert (kb.ledger(name)["State"], kb.ledger(name)["Residue"]) == (
            "skipped",
            f"Not ingested: {reason}",
        )
        assert f"`{name}` could not be used: {reason}" in kb.section("Next pass hint")
        assert f"`{name}` could not" in kb.read("kb/topics/rent/index.md").partition("## Open questions")[2]


def test_a_pass_that_skips_everything_still_closes_out(kb):
    kb("pass", "start", "lease.txt", "--topic", "rent")
    kb("source", "skip", "LEASE", "--why", "Another harbour")
    assert kb("pass", "finish", "--json", expect=1).json["topic_page"].startswith("deferred")
    assert kb.section("Topic(s) touched") == kb.section("What changed") == ""
    assert "(Another harbour). The scope: “Leases of the harbour" in kb.section("Next pass hint")
    assert not kb.findings()


def test_folders_are_recursive_and_our_output_is_never_a_source(kb):
    write_tree(
        kb.root, {"a/b/lease.txt": LEASE, "tool.py": "x = 1\n", "call.vtt": "WEBVTT\n", ".env": "A=b\n"}
    )
    assert "own output" in kb.refused("pass", "start", ".context/kb/index.md")
    brief = kb("pass", "start", ".", "--json").json
    kinds = {source["name"]: source["kind"] for source in brief["sources"]}
    assert kinds == {"LEASE": "doc", "LEASE-2": "doc", "TOOL": "code", "CALL": "transcript"}
    assert any(line.startswith(".env") for line in brief["left_out"])


def test_short_names_are_permanent(kb):
    kb.open(admit=("--name", "Harbour lease"), read=False)
    assert "permanent" in kb.refused("source", "admit", "HARBOUR-LEASE", "--why", "w", "--name", "OTHER")


def test_inline_and_handed_over_sources(kb):
    kb("pass", "start", "notion://pages/rent", "--inline", "The crane was sold in May.", "--topic", "rent")
    assert "kb source text" in kb.refused("source", "admit", "RENT", "--why", "w")
    assert "is a file" in kb.refused("source", "text", "INLINE-THE-CRANE-WAS", "-", stdin="Other words")
    kb("source", "text", "RENT", "-", stdin=LEASE + "password = 'hunter2hunter2X9'\n")
    kb("source", "admit", "RENT", "INLINE-THE-CRANE-WAS", "--why", "w")
    assert kb.mint(source="RENT")["origin"] == "handed-over"
    assert kb.mint("The crane was sold", source="INLINE-THE-CRANE-WAS")["origin"] == "inline"
    assert not any(b"hunter2" in path.read_bytes() for path in kb.context.rglob("*") if path.is_file())


def test_adjacent_topics_are_pointed_to_without_being_cited(kb):
    states = {"rent-review": "topic-page-drafted", "rent/old": "comprehensive", "linked": "admitted"}
    states |= {"vendor": "highlights-extracted", "far": "admitted", "rent-gone": "skipped"}
    rows = [
        f"| S{n} | {slug} | {state} | EV-001..EV-002 | r | n | 2026-01-01 |\n"
        for n, (slug, state) in enumerate(states.items())
    ]
    kb.write("kb/source-coverage.md", LEDGER_HEADER + "".join(rows))
    kb("topic", "new", "linked")
    assert [each["slug"] for each in kb.open()["adjacent"]] == ["rent-review"]
    kb("pass", "topic", "--adjacent", "vendor")
    kb.mint()
    kb.page("Rent is due [EV-001]; see [linked](../linked/).")
    result = kb.finish()
    assert [each["slug"] for each in result["adjacent"]] == ["linked", "rent-review", "vendor"]
    related = kb.read("kb/topics/rent/index.md").partition("## Related Concepts in This KB")[2]
    for text in (related, kb.section("Adjacency pre-flight")):
        assert "`rent-review`: `topic-page-drafted`, 2 EV row(s) in `kb/evidence-index.md`" in text
        assert "EV-0" not in text
    assert "`/ctx-kb-ingest S0 rent-review`" in result["next_recommended_action"]
    kb.open()
    kb.page("More [EV-001].")
    kb.finish()
    assert kb.read("kb/topics/rent/index.md").count("`rent-review`") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_is_left_out_with_its_reason(kb):
    write_tree(kb.root, {"docs/good.txt": "Some words."})
    (kb.root / os.fsdecode(b"docs/caf\xe9.txt")).write_text("Other words.")
    brief = kb("pass", "start", "docs", "--json").json
    assert [source["name"] for source in brief["sources"]] == ["GOOD"]
    assert "rename it" in brief["left_out"][0]
