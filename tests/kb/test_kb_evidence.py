"""Minting, reconciling, and the entries that rest on evidence."""

import json

import pytest

from loccit._store import journal
from support.commands import spawn, write_tree
from support.kb_project import LEASE, RENT, RUBRIC, SUBLET

DISPUTE = ("--summary", "The rents differ", "--resolved-by", "The signed deed")


@pytest.mark.parametrize(
    "quote", ["The tenant shall sublet the shed", "The monthly rent is 9,000 crowns", "rent"]
)
def test_a_quote_that_is_not_there_mints_nothing(kb, quote):
    kb.open()
    reply = kb.refused("evidence", "add", "LEASE", "--claim", "c", "--quote", quote)
    assert "source (L" in reply or quote == "rent"


def test_only_an_admitted_unchanged_source_gives_evidence(kb):
    write_tree(kb.root, {"other.txt": "Other words stand here."})
    kb.open()
    kb("source", "add", "other.txt")
    assert "Admit it first" in kb.mint("Other words stand", source="OTHER", expect=1)["notes"][0]
    kb.mint("Other words stand", expect=1)
    write_tree(kb.root, {"lease.txt": LEASE + "More."})
    assert "changed during the pass" in kb.mint(expect=1)["notes"][0]


def test_a_row_and_its_quote(kb):
    sha = kb.commit()
    write_tree(kb.root, {"loose.txt": LEASE + "Uncommitted."})
    kb.open("lease.txt", "loose.txt", admit=("--dated", "2021/3/4"))
    minted = kb.mint(RENT.lower(), "--at", "L1", claim="Rent | is <b>4,000</b>\ncrowns")
    assert minted["notes"] == ["the quote is at L3, not L1"]
    kb.mint(source="LOOSE")
    first, second = kb.rows("evidence-index")
    assert list(first.values())[:8] == [
        "EV-001",
        r"Rent | is \<b>4,000\</b> crowns",
        "LEASE",
        "L3",
        sha,
        "low",
        "",
        "2021-03-04",
    ]
    assert second["sha"] == ""
    assert kb.quotes()[0]["quote"] == RENT


def test_a_number_that_the_text_lacks_is_flagged_and_can_be_corrected(kb):
    kb.open()
    assert "lacks 9,000" in kb.mint(claim="Rent is 9,000")["notes"][0]
    assert kb.rows("evidence-index")[0]["Tags"] == "check-values"
    assert kb.mint(RENT, "--replace", "EV-001")["status"] == "replaced"
    assert kb.rows("evidence-index")[0]["Tags"] == ""
    kb("pass", "abort", "--reason", "Later")
    kb.open()
    assert "not minted in this pass" in kb.mint(SUBLET, "--replace", "EV-001", expect=1)["notes"][0]


def test_bands_cannot_be_claimed(kb):
    kb.open()
    assert "at most medium" in kb.mint(RENT, "--confidence", "high", expect=1)["notes"][0]
    kb.mint(RENT, "--tag", "reinforced-by:EV-009")
    assert kb.rows("evidence-index")[0]["Tags"] == ""
    spoken = ("source", "admit", "LEASE", "--why", "w", "--kind", "transcript")
    assert "spoken" in kb.refused(*spoken, "--authoritative")
    kb(*spoken)
    assert kb.mint(SUBLET)["confidence"] == "low"


def test_a_batch_keeps_its_good_lines_and_can_be_sent_again(kb):
    kb.open()
    claims = [{"claim": quote, "quote": quote} for quote in (RENT, "Words that are not there", SUBLET)]
    batch = "\n".join(map(json.dumps, claims))
    for stdin, expected in ((batch, "minted"), (json.dumps(claims, indent=1).encode("utf-16"), "reused")):
        rows = kb("evidence", "add", "LEASE", "--batch", "-", "--json", stdin=stdin, expect=1).json["rows"]
        assert [row["status"] for row in rows] == [expected, "refused", expected]
    assert len(kb.quotes()) == len(kb.rows("evidence-index")) == 2
    for bad in (batch + "\n{oops", '{"claim": 1}', "", "7"):
        kb.refused("evidence", "add", "LEASE", "--batch", "-", stdin=bad, expect=2)


def test_ids_follow_the_highest_and_are_never_used_again(kb):
    kb.open()
    kb.mint()
    row = kb.read("kb/evidence-index.md").splitlines()[-1] + "\n"
    kb.edit("kb/evidence-index.md", row, "")
    assert kb.mint(SUBLET)["id"] == "EV-002"
    kb.edit("kb/evidence-index.md", "| EV-002", "| EV-999")
    assert kb.mint(claim="Another")["id"] == "EV-1000"


def test_twenty_processes_mint_at_once(kb):
    kb.open()
    words = ("kb", "evidence", "add", "LEASE", "--quote", RENT, "--json", "--claim")
    processes = [spawn(*words, f"Claim {letter}", cwd=kb.root) for letter in "abcdefghijklmnopqrst"]
    told = {(row["id"], row["claim"]) for p in processes for row in json.loads(p.communicate()[0])["rows"]}
    rows = kb.rows("evidence-index")
    assert [row["ID"] for row in rows] == [f"EV-{n:03}" for n in range(1, 21)]
    assert {(row["ID"], row["Claim"]) for row in rows} == told
    assert len(kb.quotes()) == len(kb("pass", "status", "--json").json["minted"]) == 20


@pytest.mark.parametrize("moves", [0, 1, 2, 3, 9])
@pytest.mark.parametrize("step", ["mint", "finish"])
def test_a_kill_between_any_two_writes_loses_nothing(kb, monkeypatch, step, moves):
    kb.open()
    kb.mint()
    kb.page()
    replace, left = journal.Path.replace, [moves]

    def dying(path, target):
        left[0] -= 1
        if left[0] < 0:
            raise SystemExit(137)
        return replace(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(journal.Path, "replace", dying)
        if step == "mint":
            kb("evidence", "add", "LEASE", "--claim", SUBLET, "--quote", SUBLET, expect=None)
        else:
            kb("pass", "finish", *RUBRIC, expect=137)
    assert kb.checks() <= {"open-pass"}
    if step == "mint":
        assert kb.mint(SUBLET)["id"] == "EV-002"
    if "open-pass" in kb.checks():
        assert kb.finish()["minted"] == ("EV-001..EV-002" if step == "mint" else "EV-001")
    kb("reindex")
    assert len(list((kb.context / "ingest/closeouts").iterdir())) == 1
    assert not kb.findings()


def test_a_process_killed_while_it_holds_the_lock(kb, web):
    web.pages["/slow"] = ("slow", {}, "")
    kb.open()
    kb.mint()
    kb("source", "add", f"{web.url}/slow", "--supplied")
    process = spawn("kb", "source", "read", "SLOW", cwd=kb.root)
    while not web.requests and process.poll() is None:
        pass
    process.kill()
    process.communicate()
    assert kb.mint(SUBLET)["id"] == "EV-002"


@pytest.fixture
def mature(kb):
    """Five topics, one of them nested, and three sources that say the same."""
    for name in ("a", "b", "c", "d/e", "d/f"):
        kb("topic", "new", name)
    write_tree(kb.root, {"two.txt": LEASE + "Two.", "three.txt": LEASE + "Three.", "copy.txt": LEASE})
    return kb


def agreeing(kb, *admit):
    assert (
        kb.open("lease.txt", "two.txt", "three.txt", "copy.txt", admit=admit)["life_stage"] == "maintenance"
    )
    for source in ("LEASE", "TWO", "THREE", "COPY"):
        kb.mint(source=source)


def raised(kb, support, *options):
    return kb("evidence", "reinforce", "EV-001", support, *options, "--json").json["to"]


def test_reinforcement_raises_one_band_and_links_both_rows(mature):
    agreeing(mature)
    assert [raised(mature, row) for row in ("EV-004", "EV-002", "EV-003")] == ["low", "medium", "high"]
    first, second, *_ = mature.rows("evidence-index")
    assert ("reinforced-by:EV-002" in first["Tags"], second["Tags"]) == (True, "reinforces:EV-001")
    assert "already" in mature.refused("evidence", "reinforce", "EV-001", "EV-002")
    mature.page()
    mature.finish()
    assert "EV-001 low → medium: reinforced by EV-002" in mature.section("Confidence drift")
    assert "phase=reconcile status=done" in mature.read("ingest/SESSION_LOG.md")
    assert not mature.findings()


def test_reinforcement_stays_within_the_table(mature):
    agreeing(mature, "--authoritative")
    assert raised(mature, "EV-002", "--conclusion-only") == "medium"
    mature("evidence", "contradict", "EV-001", "EV-004", *DISPUTE)
    assert raised(mature, "EV-003") == "low"


def test_spoken_sources_stay_low(mature):
    agreeing(mature, "--kind", "transcript")
    assert raised(mature, "EV-002") == "low"


def test_bootstrap_is_counted_before_synthesis(kb):
    for name in "abcd":
        kb("topic", "new", name)
    kb.open()
    kb.mint()
    kb.mint(SUBLET)
    kb.page()
    assert "bootstrap" in kb.refused("evidence", "reinforce", "EV-001", "EV-002")
    assert kb.finish()["topic_count"] == 4


@pytest.mark.parametrize(
    ("occurred", "bands"),
    [((), ["low", "medium", "medium"]), (("--occurred", "1999"), ["medium", "medium", "low"])],
)
def test_a_contradiction_lowers_the_older_claim_and_its_pages(kb, occurred, bands):
    kb.ingest()
    kb.open(topic="other")
    kb.mint(RENT, *occurred, claim="Rent differs")
    kb("evidence", "contradict", "EV-003", "EV-001", *DISPUTE)
    assert kb.bands() == bands
    assert kb.rows("contradictions")[0]["Status"] == "open"
    assert all(row in kb.rows("outstanding-questions")[0]["Question"] for row in ("EV-001", "EV-003"))
    assert "already records" in kb.refused("evidence", "contradict", "EV-001", "EV-003", *DISPUTE)
    assert "two different" in kb.refused("evidence", "contradict", "EV-001", "EV-1", *DISPUTE)
    kb.page("Rent differs [EV-003].", topic="other")
    kb("resolve", "C-001", "--how", "The deed was found", "--evidence", "EV-003")
    kb.finish()
    assert f"Confidence: {bands[0]}" in kb.read("kb/topics/rent/index.md")
    assert f"Confidence: {bands[2]}" in kb.read("kb/topics/other/index.md")
    assert kb.rows("contradictions")[0]["Status"] == "resolved"
    assert not kb.findings()


@pytest.mark.parametrize(
    "command",
    [
        ("term", "Rent", "--definition", "Money"),
        ("event", "2020-01-02", "Signed"),
        ("decision", "Pay", "--context", "c", "--rationale", "r", "--consequence", "c"),
    ],
)
def test_entries_need_real_evidence_and_are_not_repeated(kb, command):
    kb.open()
    kb.mint()
    assert "at least one" in kb.refused("add", *command)
    assert "EV-002: not in" in kb.refused("add", *command, "--evidence", "EV-001..EV-002")
    kb("add", *command, "--evidence", "EV-001")
    assert "already" in kb.refused("add", *command, "--evidence", "EV-001")
    assert kb.checks() == {"open-pass"}


def test_timeline_order_dates_and_relationships(kb):
    kb.open()
    kb.mint()
    for date in ("2021", "2019-05-06", "2020-02"):
        kb("add", "event", date, "Something", "--evidence", "EV-001")
    assert [row["Date"] for row in kb.rows("timeline")] == ["2019-05-06", "2020-02", "2021"]
    assert "YYYY-MM-DD" in kb.refused("add", "event", "01/02/2024", "e", "--evidence", "EV-001", expect=2)
    assert "no topic" in kb.refused("add", "relationship", "EV-001", "refines", "nothing", "--summary", "s")
    assert "empty" in kb.refused("add", "question", "Why?", "--why", "w", "--resolved-by", " ")
    kb("add", "relationship", "EV-001", "depends-on", "lease", "--summary", "s")
    assert kb.rows("relationship-map") == [
        {"From": "EV-001", "To": "LEASE", "Kind": "depends-on", "Summary": "s"}
    ]
