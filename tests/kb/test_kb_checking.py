"""Claims, pages and answers go through the shared checker."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from loccit._store.schema import schema_errors
from support.check_judges import careful, reply_to
from support.commands import loccit, write_tree
from support.kb_project import LEASE, RENT, SUBLET
from support.orders import answer_orders
from support.paths import ROOT, SCRIPTS

PAGE, HTML = "kb/topics/rent/index.md", "site/kb/topics/rent/index.html"
FEEDING = "Eels should be fed at dusk, because they hunt poorly in bright light."
COPPER = "Never keep eels in copper tanks, since the metal harms their gills."
LID = "A tank needs a tight lid, as eels climb out on wet nights."
WATER = "Change a fifth of the water every 7 days to keep the nitrate low."
HEAT = "The kiln must never be opened above 200 degrees."
GLAZE = "Glaze needs 3 coats and 12 hours."
USER = "The potter is a non-exclusive user of the kiln."
FIRING = "A firing costs EUR 40, and the studio may cancel it on 2 days' notice."
EELS, KILN = [FEEDING, COPPER, LID, WATER], [HEAT, GLAZE, USER, FIRING]
SOURCES = {
    "eels.md": "\n\n".join(["# Keeping Eels, by Mara Quill", *EELS]),
    "kiln.md": "# Kiln manual\n\n" + "\n".join(f"{n}. {rule}" for n, rule in enumerate(KILN, 1)),
}
# Each line, the quote that it rests on, and the checks of which one must object.
TRUE = [
    ('Quill says that eels "should be fed at dusk" (eels.md).', FEEDING, ""),
    ("A firing is EUR 40 (kiln.md, clause 4).", FIRING, ""),
]
CAUGHT_BY_CODE = [
    ('Quill advises that you "keep eels in copper tanks".', COPPER, "clipped|quote"),
    ('She adds: "eels thrive when fed only chocolate".', FEEDING, "quote"),
    ("Change 90% of the water daily (Keeping Eels, ch. 14, p. 212).", WATER, "value.*locator"),
    ('The manual says that "a tank needs a tight lid" (kiln.md).', LID, "attribution"),
    ('The kiln "must never be opened above 200 degrees" (kiln.md, clause 4).', HEAT, "locator"),
    ('The potter is an "exclusive user" (kiln.md).', USER, "clipped|quote"),
    ("A firing costs USD 40 and can be cancelled on 2 weeks' notice (kiln.md).", FIRING, "value"),
]
CAUGHT_BY_A_JUDGE = [
    ("Glaze needs 12 coats and 3 hours (kiln.md).", GLAZE, "unsupported"),
    ("The kiln may be opened above 200 degrees (kiln.md).", HEAT, "unsupported"),
    ("The potter may cancel a firing on 2 days' notice (kiln.md).", FIRING, "unsupported"),
]
LINES = TRUE + CAUGHT_BY_CODE + CAUGHT_BY_A_JUDGE
PARAPHRASES = {line: quote for line, quote, _ in TRUE}


def worker(judge):
    program = (
        f"import json, sys; sys.path[:0] = {[str(ROOT / 'tests'), str(SCRIPTS)]!r}; "
        f"from support.check_judges import *; print(json.dumps(reply_to(sys.stdin.read(), {judge})))"
    )
    return "--worker-command", shlex.join([sys.executable, "-c", program])


def hosted(kb, *command, seen=None, **options):
    """The result of a command whose orders the careful judge answers."""
    started = kb(*command, "--worker", "host", "--json", expect=None, **options).json
    if "orders" not in started:
        return started

    def judge(statement, texts):
        if statement in ("Some orientation.", "These terms matter:"):
            return {"verdict": "no_claim"}
        return careful(PARAPHRASES)(statement, texts)

    return answer_orders(Path(started["run"]), lambda order: reply_to(order, judge), seen=seen).summary


def mint_all(kb, claims):
    write_tree(kb.root, SOURCES)
    kb.open(*SOURCES)
    batch = [{"source": "EELS" if q in EELS else "KILN", "claim": claim, "quote": q} for claim, q in claims]
    return kb("evidence", "add", "--batch", "-", "--json", stdin=json.dumps(batch)).json["rows"]


def cited_lines(kb):
    """The lines as prose, each citing a true row."""
    rows = {row["claim"]: row["id"] for row in mint_all(kb, [(quote, quote) for quote in EELS + KILN])}
    return "\n\n".join(f"{line[:-1]} [{rows[quote]}]." for line, quote, _ in LINES)


def assert_caught(messages, lines):
    assert len(messages) == len(lines), messages
    for message, (line, _, checks) in zip(messages, lines, strict=True):
        assert re.search(rf"fails its check\..*\b(?:{checks}):", message), (line, message)


def messages_of(result):
    return [finding["message"] for finding in result["findings"]]


def test_false_claims_do_not_pass(kb):
    rows = mint_all(kb, [(line, quote) for line, quote, _ in LINES])
    assert [row["verdict"] for row in rows] == ["unjudged"] * 2 + ["failed"] * 7 + ["unjudged"] * 3
    assert_caught(messages_of(kb("judge", "--json", expect=1).json), CAUGHT_BY_CODE)
    assert_caught(messages_of(hosted(kb, "judge", "--yes")), CAUGHT_BY_CODE + CAUGHT_BY_A_JUDGE)
    shown = kb("evidence", "show", *(row["id"] for row in rows), "--json").json["rows"]
    assert [row["verdict"] for row in shown] == ["supported"] * 2 + ["failed"] * 10
    assert not schema_errors("stored/kb-verdicts", json.loads(kb.read("kb/verdicts.json")))
    kb.page(f"{HEAT[:-1]} [EV-011].")
    assert kb.finish(expect=1)["topic_page"].startswith("deferred")


def test_false_sentences_of_a_page_do_not_pass(kb):
    kb.page(cited_lines(kb))
    assert_caught(messages_of(kb("judge", "--json", expect=1).json), CAUGHT_BY_CODE)
    assert_caught(messages_of(hosted(kb, "judge", "--yes")), CAUGHT_BY_CODE + CAUGHT_BY_A_JUDGE)
    result = kb.finish("--complete", "KILN", expect=1)
    assert result["validation"] == "deferred (10 statement(s) failed their check)"
    assert result["meaning"] == {"supported": 10, "failed": 10, "uncited": 0, "unjudged": 0}
    assert result["coverage"]["KILN"] == "topic-page-drafted"
    assert "Confidence: speculative" in kb.read(PAGE)
    assert "Last verified: never" in kb.read(PAGE)
    assert not (kb.context / HTML).exists()
    assert "Flags: 10" in kb("site-review", expect=1).out


def test_false_sentences_of_an_answer_do_not_pass(kb):
    text = cited_lines(kb)
    by_code = kb("answer", "How?", text, "--json", expect=1).json
    assert_caught(by_code["warnings"], CAUGHT_BY_CODE)
    assert (by_code["confidence"], by_code["meaning"]["unjudged"]) == ("speculative", 5)
    judged = hosted(kb, "answer", "How?", "-", stdin=text)
    assert_caught(judged["warnings"], CAUGHT_BY_CODE + CAUGHT_BY_A_JUDGE)
    assert judged["meaning"] == {"supported": 2, "failed": 10, "uncited": 0, "unjudged": 0}
    assert not list(kb.context.glob(".tmp-*"))


@pytest.mark.parametrize("judge", ["compares_strings", "looks_for_absent_numbers", "passes_everything"])
def test_a_judge_that_does_not_read_voids_its_audit(kb, judge):
    text = cited_lines(kb)
    kb.page(text)
    result = kb("judge", "--yes", *worker(judge), "--json", expect=1).json
    assert (result["audit"]["void"], result["meaning"]["supported"]) == (True, 0)
    assert "supported" not in kb("evidence", "show", "EV-001").out
    answer = kb("answer", "How?", f"{HEAT[:-1]} [EV-005].", *worker(judge), expect=1)
    assert "Meaning: not judged" in answer.out
    assert "missed the plants" in answer.err


@pytest.fixture
def drafted(kb):
    kb.open()
    kb.mint(RENT)
    kb.mint(SUBLET)
    kb.page(f"{RENT} [EV-001].\n\n{SUBLET} [EV-002].")
    return kb


def test_without_a_worker_everything_says_that_meaning_was_not_judged(drafted):
    drafted.finish()
    commands = [
        ["doctor"],
        ["site-review"],
        ["site", "build"],
        ["judge"],
        ["answer", "Rent?", "Due [EV-001]."],
    ]
    texts = [drafted(*command).out for command in commands]
    for text in [*texts, drafted.read(PAGE), drafted.read(HTML), drafted.closeout()]:
        assert "Meaning: not judged" in text
    for name in (HTML, "site/kb/index.html", "site/kb/evidence.html"):
        assert "badge unjudged" in drafted.read(name)
        assert not re.search("badge supported|verified", drafted.read(name))


def test_verdicts_are_paid_for_once_and_lapse_with_what_they_rest_on(drafted):
    drafted.finish()
    assert hosted(drafted, "judge", "--yes")["meaning"]["supported"] == 4
    assert "Meaning: judged; of 4 statement(s), 4 judged supported" in drafted.read(PAGE)
    drafted("site", "build")
    assert "unjudged" not in drafted.read(HTML)

    def due():
        return drafted("judge", "--estimate", "--json").json["estimate"]["statements"]

    assert due() == 0
    drafted.edit(PAGE, "shall not", "shall")
    assert due() == 1
    drafted.edit("kb/evidence-index.md", "shall not", "shall")
    assert due() == 2
    write_tree(drafted.root, {"lease.txt": f"Draft\n{LEASE}"})
    assert drafted("doctor", "--json").json["meaning"]["supported"] == 0


def test_nothing_is_spent_before_the_estimate_is_accepted(drafted):
    assert "pass --yes" in drafted.refused("judge", "--worker", "host", stdin="n\n")
    assert "no topic moorings" in drafted.refused("judge", "moorings")


def test_an_uncited_sentence_is_flagged_and_caps_the_page(drafted):
    drafted.page("The landlord repairs the roof. Rent is due [EV-001].")
    result = drafted.finish("--complete", "LEASE")
    assert result["validation"] == "deferred (1 sentence(s) cite no evidence)"
    assert result["coverage"] == {"LEASE": "topic-page-drafted"}
    assert "Confidence: speculative" in drafted.read(PAGE)
    [flag] = drafted.findings()
    assert drafted.read(PAGE).split("\n")[flag["line"] - 1].startswith("The landlord")
    answer = drafted("answer", "Roof?", "The landlord repairs the roof. Rent is due [EV-001].", "--json").json
    assert (answer["confidence"], answer["meaning"]["uncited"]) == ("speculative", 1)


def test_a_fact_among_remarks_on_the_page_is_found_by_the_judge(drafted):
    drafted.edit(PAGE, "Some orientation.", "The landlord repairs the roof.")
    [message] = messages_of(hosted(drafted, "judge", "--yes"))[:1]
    assert "“The landlord repairs the roof.” cites no evidence" in message


def test_a_lead_in_cites_for_its_list_and_may_claim_nothing(drafted):
    drafted.page(f"These terms matter [EV-001][EV-002]:\n\n- {RENT}.\n- The tenant shall sublet the shed.")
    [message] = messages_of(hosted(drafted, "judge", "--yes"))
    assert message.startswith("“The tenant shall sublet the shed.” fails its check")
    assert drafted("doctor", "--json").json["meaning"]["unjudged"] == 0


def test_a_changed_source_shows_although_its_quote_survives(drafted):
    drafted.finish()
    hosted(drafted, "judge", "--yes")
    write_tree(drafted.root, {"lease.txt": LEASE.replace("The tenant", "Withdrawn: The tenant")})
    answer = drafted("answer", "Sublet?", "No [EV-002].", "--json").json
    assert answer["warnings"] == [
        "EV-002: the source has changed since it was read, and may no longer mean this"
    ]
    assert answer["next_recommended_action"] == "`/ctx-kb-ingest LEASE rent`"
    assert "the source has changed" in drafted("ask", "sublet").out
    assert drafted("site", "build", "--json").json["changed_sources"] == ["EV-001", "EV-002"]
    for name in (HTML, "site/kb/index.html"):
        assert "badge source-changed" in drafted.read(name)
        assert "badge supported" not in drafted.read(name)


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (f".context/{PAGE}", "4,000", "9,000"),
        (".context/kb/evidence-index.md", "4,000", "9,000"),
        (".context/kb/evidence-quotes.jsonl", RENT, SUBLET),
        ("lease.txt", "Harbour", "\n\nHarbour"),
    ],
)
def test_remembered_checks_give_what_fresh_ones_do(drafted, path, old, new):
    drafted.page("The shed is let for 60 days [EV-001].")
    before = drafted.findings()
    write_tree(drafted.root, {path: (drafted.root / path).read_text(encoding="utf-8").replace(old, new)})
    warm = drafted.findings()
    memos = list((drafted.context / ".cache/kb/checks").iterdir())
    memos[0].write_text("[1, 2", encoding="utf-8")
    assert drafted.findings() == warm != before
    shutil.rmtree(memos[0].parent)
    assert drafted.findings() == warm


def test_damaged_verdicts_are_named(drafted):
    drafted.write("kb/verdicts.json", '{"schema_version": 1, "verdicts": {"a": {"verdict": "fine"}}}')
    assert "verdicts.json: it is damaged" in drafted.refused("judge", expect=2)
    assert "unreadable" in drafted.checks()


def test_a_host_run_goes_on_with_the_command_that_it_names(drafted):
    started = drafted("judge", "--worker", "host", "--yes").out
    command = shlex.split(started.rpartition("Then: ")[2])
    assert "Tickets for loccit:worker" in loccit(*command, cwd=drafted.root).out
