import json
import re
import shutil
from pathlib import Path

import pytest

from support.claude_host import bash, worker_loop
from support.commands import loccit, snapshot, write_tree
from support.orders import answer_orders
from support.pack_packs import audited, built, dossier, stored
from support.pack_use import NO_ANSWER, PASSWORD, SOURCES, answering, asked, citing, foreign_pack, place_of

RENT = "monthly rent of EUR 2,400"


@pytest.fixture
def pack(audited_dossier, tmp_path):
    return shutil.copytree(audited_dossier, tmp_path / "dossier")


@pytest.fixture
def ferry(tmp_path):
    return foreign_pack(tmp_path / "ferry", "schema")


def cited(folder, words):
    return f"[lease.md](.context/files/lease.md.md) → src ({place_of(folder, 'lease.md', words)[1]})"


def rent(order):
    return citing(order, RENT, "The rent is EUR 2,400 a month.")


def test_an_answer_cites_its_note_and_source_and_changes_no_note(pack):
    before, seen = snapshot(pack), []
    result = asked(pack, "What is the monthly rent?", rent, seen=seen)
    assert f"EUR 2,400 a month. — {cited(pack, RENT)}" in result.report
    assert (result.summary["confidence"], result.summary["citations"][0]["quote"]) == ("HIGH", RENT)
    assert len(seen) == 1
    changed = {name for name, data in snapshot(pack).items() if before.get(name) != data}
    assert {name for name in changed if ".cache" not in name} == {
        ".context/ASK_CONTEXT.md",
        ".context/families.json",
    }
    assert not list(pack.glob(".context/.tmp-*"))
    loccit("verify", pack, "--require-full")


def test_a_partial_pack_is_refused_with_the_ways_forward(tmp_path):
    folder = dossier(tmp_path)
    assert "loccit build" in loccit("ask", folder, "Rent?", "--from", "notes", expect=1).err
    built(folder)
    refusal = loccit("ask", folder, "Rent?", expect=1).err
    assert all(
        words in refusal
        for words in ("Spot-check not run", "--worker claude", "--partial-ok", "--from sources")
    )
    loccit("ask", folder, " ", expect=2)
    loccit("ask", folder, "rent " * 500, expect=2)


def test_partial_ok_warns_names_unread_files_and_is_logged(tmp_path):
    folder = write_tree(dossier(tmp_path), {"broken.pdf": b"%PDF-1.4 nothing more"})
    built(folder)
    result = asked(folder, "What is the monthly rent?", rent, "--partial-ok")
    assert result.report.startswith("⚠️ PARTIAL COVERAGE")
    assert "Unread files: broken.pdf" in result.report
    assert result.summary["confidence"] == "LOW"
    assert '[partial-ok override] "What is the monthly rent?"' in stored(folder, "ASK_LOG.md")


def test_without_a_model_passages_are_called_passages(pack):
    out = loccit("ask", pack, "-", stdin="May the tenant sublet?\n").out
    assert out.startswith("These are passages, not an answer")
    assert cited(pack, "not sublet") in out


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"text": "The hire is EUR 950."}, "it states EUR 950"),
        ({"text": "The hire is due on 3 May 2025."}, "it states 3 May 2025"),
        ({"text": 'It says "the daily hire is free".'}, "quotation marks"),
        ({"text": "It says “EUR 850 a day”."}, "A note's wording is no quotation"),
        ({"text": "The hire is EUR 850 (L5)."}, "holds a citation"),
        ({"support": [{"evidence": 99, "quote": "hire"}]}, "the evidence runs from 1"),
        ({"support": [{"evidence": 1, "quote": "EUR 85 a day"}]}, "its quote is not in evidence 1"),
        ({"support": []}, "support"),
    ],
)
def test_a_reply_that_fails_a_check_is_never_shown(ferry, fault, reason):
    def stubborn(order):
        reply = citing(order, "EUR 850")
        reply["statements"][0] |= fault
        return reply

    seen = []
    result = asked(ferry, "What is the daily hire?", stubborn, seen=seen)
    assert reason in seen[1].refusal
    assert (result.exit_code, result.summary["kind"], result.summary["answer"]) == (1, "passages", None)
    assert not (ferry / ".context/ASK_LOG.md").exists()


def test_a_refused_reply_can_be_mended_and_a_true_quotation_passes(ferry):
    def reply(order):
        return citing(order, "EUR 850", f'It says "The daily hire is EUR {850 if order.refusal else 950}".')

    assert asked(ferry, "What is the daily hire?", reply).summary["confidence"] == "HIGH"


def test_a_file_s_name_may_be_mentioned_and_supports_no_figure(pack):
    def reply(order):
        return citing(
            order, "Due date: 18 June 2025", "HK-1077 is due." if order.refusal else "EUR 1077 is due."
        )

    assert asked(pack, "What is the due date of HK-1077?", reply).summary["answer"] == "HK-1077 is due."


def test_a_computed_number_is_marked_and_lowers_the_confidence(ferry):
    def reply(order):
        return citing(order, "EUR 850", "A week costs EUR 5,950.", working="seven times 850")

    result = asked(ferry, "What does a week of hire cost?", reply)
    assert "Unchecked, from the model: EUR 5,950; seven times 850" in result.report
    assert result.summary["confidence"] == "MEDIUM"


def test_a_number_that_only_the_note_has_does_not_pass_as_checked(tmp_path):
    folder = foreign_pack(tmp_path / "f", "schema", edit_note=lambda text: text.replace("EUR 850", "EUR 580"))
    seen = []
    result = asked(folder, "What is the daily hire?", lambda order: citing(order, "EUR 580"), seen=seen)
    assert "The daily hire is EUR 850." in seen[1].text
    assert "EUR 580" not in seen[1].text
    assert result.summary["kind"] == "unanswerable"


def test_a_line_whose_citation_leads_nowhere_is_no_evidence(tmp_path):
    folder = foreign_pack(tmp_path / "f", "schema", edit_note=lambda text: text.replace("(L5)", "(L55)"))
    result = asked(folder, "What is the daily hire?", lambda order: citing(order, "850 a day"))
    assert result.summary["kind"] == "unanswerable"
    assert "no such place: charter.md (L55)" in result.report


def test_misses_are_logged_and_counted_by_the_next_diff(pack):
    write_tree(pack, {"bell.md": "The bell must be rung in fog.\n"})
    result = asked(pack, "When is the bell rung?", lambda order: citing(order, "rung in fog"))
    assert "rung in fog — bell.md → src (L1)" in result.report
    assert "without a note: bell.md" in result.report
    assert asked(pack, "Who owns the rent zebra?", lambda _: NO_ANSWER).summary["kind"] == "unanswerable"
    assert re.findall(r"^\[\S+Z\] (.*)", stored(pack, "ASK_LOG.md"), re.M) == [
        'MISS: "When is the bell rung?" → source fallback at bell.md (L1) — notes incomplete',
        'MISS: "Who owns the rent zebra?" → unanswerable — not in source',
    ]
    built(pack)
    assert "Ask-mode gaps discovered since last build: 2" in stored(pack, "CHANGES.md")


def test_the_worker_s_own_words_are_searched_for_in_the_sources(ferry):
    def reply(order):
        return (
            citing(order, "rung in fog")
            if order.section("evidence, last")
            else {**NO_ANSWER, "search": ["fog"]}
        )

    assert asked(ferry, "Was gilt bei Nebel?", reply).summary["citations"][0]["citation"] == "L8"


def test_a_changed_source_is_disclosed_and_its_old_words_reach_no_order(pack):
    lease = pack / "lease.md"
    lease.write_bytes(lease.read_bytes().replace(b"deposit of EUR 7,200", b"deposit of EUR 9,150"))
    seen = []
    result = asked(pack, "How large is the deposit?", lambda order: citing(order, "EUR 9,150"), seen=seen)
    assert "the source has changed since the build: lease.md" in result.report
    assert result.summary["citations"][0]["from"] == "source"
    assert not any("deposit of EUR 7,200" in order.text for order in seen)


def test_a_recorded_conflict_is_shown_even_if_the_answer_ignores_it(ferry):
    conflict = (
        "- [explicit] Hire\n  - [charter.md](files/charter.md.md) → src (L5): EUR 850\n"
        "  - [conf.py](files/conf.py.md) → src (L1): 8040\n"
    )
    write_tree(ferry, {".context/CONFLICTS.md": conflict})
    seen = []
    result = asked(ferry, "Daily hire?", lambda order: citing(order, "EUR 850"), seen=seen)
    assert "listens on 8040" in seen[0].section("evidence")
    assert "Recorded conflict:" in result.report
    assert "conf.py (L1)" in result.summary["conflicts"][0]


def test_history_keeps_five_exchanges_and_resolves_a_follow_up(pack):
    for number in range(6):
        loccit("ask", pack, f"Question {number}:\n---\nis subletting allowed?")
    history = stored(pack, "ASK_CONTEXT.md")
    assert re.findall(r"^\[\S+\] \[run_id: \S+\] Q: Question (\d)", history, re.M) == list("12345")
    seen = []
    asked(pack, "Whose?", lambda order: citing(order, "not sublet"), "--no-context", seen=seen)
    assert "Question 5" in seen[0].section("earlier exchanges")
    assert "not sublet" in seen[0].section("evidence")
    assert stored(pack, "ASK_CONTEXT.md") == history
    asked(pack, "Monthly rent?", rent, "--reset-context", seen=seen)
    assert seen[-1].section("earlier exchanges") is None
    assert stored(pack, "ASK_CONTEXT.md").count("] Q: ") == 1


def test_exchanges_from_before_a_diff_are_ignored_and_marked(pack):
    loccit("ask", pack, "Is subletting allowed?")
    audited(write_tree(pack, {"bell.md": "The bell must be rung in fog.\n"}))
    seen = []
    asked(pack, "Monthly rent?", rent, "--partial-ok", seen=seen)
    assert seen[0].section("earlier exchanges") is None
    history = stored(pack, "ASK_CONTEXT.md")
    assert history.count("[stale — pack rebuilt since this exchange]") == history.count("PACK UPDATED") == 1


@pytest.mark.parametrize(
    "question",
    [
        f"Is DB_PASSWORD={PASSWORD} right?",
        f"Which port goes with {PASSWORD}?",
        f"Port? My password is {PASSWORD}.",
    ],
)
def test_a_password_in_a_question_reaches_no_order_log_or_history(tmp_path, question):
    folder = write_tree(tmp_path / "f", SOURCES)
    built(folder)
    started = loccit("ask", folder, question, "--partial-ok", "--worker", "host", "--json").json
    while_open, seen = snapshot(folder / ".context"), []
    result = answer_orders(Path(started["run"]), answering(lambda _: NO_ANSWER), seen=seen)
    texts = [result.report, json.dumps(result.summary), *(order.text for order in seen)]
    texts += [
        data.decode("latin-1") for data in (*while_open.values(), *snapshot(folder / ".context").values())
    ]
    assert "REDACTED" in stored(folder, "ASK_LOG.md")
    assert not any("quince" in text for text in texts)


def test_a_redacted_pack_keeps_identifiers_and_source_text_off_the_disk(ferry):
    write_tree(ferry, {".context/REDACTION.md": "Default policy.\n"})
    result = asked(
        ferry, "Must Dr. Ines Pardoe ring the bell?", lambda o: citing(o, "rung in fog", "In mist.")
    )
    assert result.summary["citations"][0]["quote"] is None
    assert not any(b"Pardoe" in data or b"rung in" in data for data in snapshot(ferry / ".context").values())


def test_another_tool_s_log_is_left_alone(pack):
    write_tree(pack, {".context/ASK_LOG.md": "My own questions.\n"})
    assert "not written by a context pack" in loccit("ask", pack, "Zebra?", expect=1).err
    assert stored(pack, "ASK_LOG.md") == "My own questions.\n"


def test_an_open_question_does_not_disturb_a_build(pack):
    loccit("ask", pack, "Monthly rent?", "--worker", "host")
    write_tree(pack, {"bell.md": "The bell must be rung in fog.\n"})
    loccit("build", pack, "--worker", "host")
    assert loccit("order", "status", pack, "--json").json["workflow"] == "pack"


def test_the_skill_and_the_claude_worker_answer_in_the_real_cli(claude_host, audited_dossier):
    claude_host.install_bundle()
    folder = shutil.copytree(audited_dossier, claude_host.project / "dossier")

    def coordinator(chat):
        output = yield bash(f"{chat.launcher} ask '{folder}' 'What is the monthly rent?' --worker host")
        return (yield from worker_loop(chat, output))

    worker = answering(rent)
    session = claude_host.run("/deep-context-ask dossier What is the rent?", coordinator, worker=worker)
    assert session.denials == []
    assert cited(folder, RENT) in session.result
    result = claude_host.loccit(
        "ask", folder, "And the monthly rent?", "--worker", "claude", "--json", worker=worker
    )
    assert (result.json["answer"], result.json["isolation"]) == ("The rent is EUR 2,400 a month.", "enforced")
