"""How far `ask` reads, what it may then say, and the checker behind it. Every party here is invented."""

import json
import shutil
from pathlib import Path

import pytest

from loccit._pack.use.asking.records import Question
from loccit._pack.use.asking.workflow import ask
from support import pack_clinic, table_worker
from support.commands import loccit, snapshot, write_tree
from support.orders import answer_orders
from support.pack_packs import built, dossier
from support.pack_use import NO_ANSWER, SOURCES, answering, asked, citing, foreign_pack, sha
from support.pdfs import make_pdf

FILLER = "The tide was slack and the deck was swabbed.\n" * 1_000
DEALS = {
    "alder.txt": f"cap: yes\nends: 2031-05-01\n{FILLER}",
    "birch.txt": f"{FILLER}cap: no\nends: 2030-02-01\n",
    "cedar.txt": "ends: 2020-01-01\nThe bell must be rung in fog.\n",
    "damson.txt": "cap: [***]\n",
}
CAP = {"id": "cap", "question": "Is liability capped?", "type": "yes_no"}


@pytest.fixture
def deals(tmp_path):
    return write_tree(tmp_path / "deals", DEALS)


@pytest.fixture
def ferry(tmp_path):
    return write_tree(tmp_path / "ferry", SOURCES)


def as_table(column, **wish):
    return lambda _: {"statements": [], "confidence": "LOW", "table": {"columns": [column], **wish}}


def test_a_folder_without_a_pack_is_read_whole_and_can_be_built_later(ferry):
    before, seen = snapshot(ferry), []
    assert "charter.md → src (L" in loccit("ask", ferry, "Daily hire?").out
    assert snapshot(ferry) == before
    result = asked(ferry, "Daily hire?", lambda order: citing(order, "hire is EUR 850"), seen=seen)
    assert "charter.md → src (L5)" in result.report
    assert "Rests on: read 3 of 3 files whole.\nConfidence: HIGH" in result.report
    assert "crew/roster.txt" in seen[0].section("the folder's files") and seen[0].section("today's date")
    asked(ferry, "And in fog?", lambda order: citing(order, "rung in fog"), seen=seen)
    assert "Daily hire?" in seen[1].section("earlier exchanges")
    built(ferry)
    loccit("verify", ferry)


def test_an_empty_folder_is_an_error(tmp_path):
    assert "holds no documents" in loccit("ask", tmp_path, "Rent?", "--worker", "host", expect=2).err


def test_from_sources_leaves_a_partial_pack_aside(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    result = asked(folder, "Rent?", lambda order: citing(order, "EUR 2,400"), "--from", "sources")
    assert (result.summary["confidence"], result.summary["warnings"]) == ("HIGH", [])


def test_a_pdf_added_after_the_build_is_found_without_a_worker(audited_dossier, tmp_path):
    folder = shutil.copytree(audited_dossier, tmp_path / "dossier")
    write_tree(folder, {"bell.pdf": make_pdf("The bell must be rung in fog.")})
    assert "bell.pdf → src (p1" in loccit("ask", folder, "When is the bell rung?").out


def test_notes_go_whole_and_a_line_on_what_is_not_covered_keeps_its_heading(tmp_path):
    folder = foreign_pack(tmp_path / "f", "schema")
    write_tree(folder, {".context/INDEX.md": "# Pack\n\n## Corpus does NOT cover\n- Insurance\n"})
    seen = []
    result = asked(folder, "Insurance?", lambda order: citing(order, "8040"), seen=seen)
    assert 'under "Corpus does NOT cover": Insurance' in seen[0].section("background")
    assert result.summary["rests_on"]["text"] == "read the whole notes on 3 of 3 files"


def silent(order, extent):
    return citing(order, "rung in fog", "Nothing is said of insurance.", needs_whole=extent)


def test_only_a_whole_reading_may_say_that_something_is_absent(ferry, deals):
    assert asked(ferry, "Insurance?", lambda o: silent(o, "all files")).summary["confidence"] == "HIGH"
    write_tree(ferry, {"broken.pdf": b"%PDF-1.4 nothing more"})
    for folder in (ferry, deals):
        seen = []
        result = asked(folder, "Insurance for the bell?", lambda o: silent(o, "all files"), seen=seen)
        assert "which cannot show this" in seen[1].refusal
        assert result.summary["answer"] is None


def test_the_worker_may_search_and_read_within_a_budget(deals):
    wishes = iter([{"search": ["fog"]}, {"read": [{"file": "birch.txt"}]}, {"read": [{"file": "alder.txt"}]}])
    seen = []
    result = asked(deals, "Nebel?", lambda _: NO_ANSWER | next(wishes, {"search": ["cap"]}), seen=seen)
    assert len(seen) == 4 and seen[3].section("evidence, last round")
    assert "rung in fog" not in seen[0].text and "rung in fog" in seen[1].text
    assert "source birch.txt, whole" in seen[2].section("evidence")
    assert "That cannot show that the folder lacks something" in result.report


def test_a_statement_that_the_judge_rejects_is_mended_or_marked(ferry):
    wrong, right = "The bell may be rung in fog.", "In fog, ringing is a duty."

    def reply(order):
        return citing(order, "rung in fog", right if order.section("objections") else wrong)

    mended = asked(ferry, "Bell?", reply, rejected=[wrong]).summary
    assert (mended["answer"], mended["confidence"]) == (right, "HIGH")
    marked = asked(ferry, "Bell?", lambda order: citing(order, "rung in fog", wrong), rejected=[wrong])
    assert (marked.summary["answer"], marked.summary["confidence"]) == (f"FAILED THE CHECK: {wrong}", "LOW")
    assert "contradicted: The text says otherwise." in marked.report


def test_the_day_asked_about_needs_no_source(ferry):
    text = "On 3 May 2025 the hire is EUR 850."
    result = asked(ferry, "Hire on 3 May 2025?", lambda order: citing(order, "EUR 850", text))
    assert result.summary["confidence"] == "HIGH"


def test_a_question_for_every_file_gives_an_estimate_and_then_accounts_for_each(deals):
    reply, orders = as_table(CAP, wanted=["no", "absent"]), []
    first = asked(deals, "Which have no cap?", reply, every=orders)
    assert first.summary["estimate"]["cells"] == 4 and "--yes" in first.report
    assert "table-read" not in [order.stage for order in orders]
    seen = []
    result = asked(deals, "Which have no cap?", reply, "--yes", seen=seen)
    assert not seen
    assert result.report.startswith("2 of 4 documents fit the question")
    rows = {s["path"]: (s["state"], s["wanted"]) for s in result.summary["statements"]}
    assert rows == {
        "alder.txt": ("answered", False),
        "birch.txt": ("answered", True),
        "cedar.txt": ("absent", True),
        "damson.txt": ("unclear", False),
    }
    assert "Rests on: read 4 of 4 files whole." in result.report
    assert not list(deals.glob(".context/.tmp-*"))
    assert (
        loccit("table", deals, "--name", result.summary["table"]["name"], "--json").json["counts"]["absent"]
        == 1
    )


def test_stored_cells_and_corrections_are_reused(deals):
    run = loccit(
        "table", deals, "--ask", "cap (yes_no): Capped?", "--worker", "host", "--yes", "--json"
    ).json["run"]
    answer_orders(Path(run), table_worker.reply_to)
    loccit("table", deals, "--correct", "damson.txt", "cap", "no")

    def reply(order):
        return as_table({"stored": json.loads(order.section("stored columns"))["stored"]}, wanted=["no"])(
            order
        )

    orders = []
    result = asked(deals, "Which have no cap?", reply, every=orders)
    assert "table-read" not in [order.stage for order in orders]
    assert [s["path"] for s in result.summary["statements"] if s["wanted"]] == ["birch.txt", "damson.txt"]


def test_dates_are_sorted_by_code_and_an_unreadable_file_is_named(deals):
    write_tree(deals, {"broken.pdf": b"%PDF-1.4 nothing more"})
    reply = as_table({"id": "ends", "question": "When does it end?", "type": "date"}, order="next")
    result = asked(deals, "Which expire next?", reply, "--yes", "--as-of", "2026-01-01").summary
    assert [s["path"] for s in result["statements"]][:3] == ["birch.txt", "alder.txt", "broken.pdf"]
    assert result["rests_on"] == {
        "text": "read 4 of 5 files whole",
        "files": 5,
        "read_whole": 4,
        "complete": False,
    }
    assert result["confidence"] == "MEDIUM"


def test_a_run_of_the_first_release_finishes_without_asking_again(tmp_path):
    folder = foreign_pack(tmp_path / "f", "schema")
    run = folder / ".context/.tmp-ask/0123456789"
    start = SOURCES["charter.md"].index("The daily hire")
    sha256 = sha(SOURCES["charter.md"])
    piece = {"path": "charter.md", "sha256": sha256, "loc": "L5", "start": start, "end": start + 26}
    evidence = [{**piece, "note": "daily hire: The hire is EUR 850 a day."}]
    payload = {"question": "Hire?", "history": [], "background": [], "evidence": evidence, "final": False}
    settings = {"text": "Hire?", "history": [], "partial_ok": False, "remember": True}
    records = {
        "run.json": {"workflow": "pack-ask", "started_at": "2026-01-01T00:00:00Z", "settings": settings},
        "orders/ask-0123456789.json": {
            "stage": "ask",
            "payload": payload,
            "state": "open",
            "attempts": [],
            "result": {},
        },
    }
    write_tree(run, {name: json.dumps({"schema_version": 1, **record}) for name, record in records.items()})
    seen = []
    result = answer_orders(run, answering(lambda order: citing(order, "EUR 850")), seen=seen)
    assert [order.id for order in seen if order.stage == "ask"] == ["ask-0123456789"]
    assert (result.summary["answer"], result.summary["confidence"]) == ("EUR 850", "HIGH")


def test_a_figure_that_only_a_note_has_is_marked(tmp_path):
    folder = foreign_pack(tmp_path / "f", "schema", edit_note=lambda text: text.replace("EUR 850", "EUR 580"))
    write_tree(folder, DEALS)
    result = asked(
        folder, "What is the daily hire?", lambda o: citing(o, "EUR 580") | {"table": {"columns": [CAP]}}
    )
    assert "In the note, but not at the place cited: EUR 580" in result.report
    assert "A source that states EUR 580." in result.summary["missing"]


def test_an_estimate_is_accepted_after_a_hosted_run_has_printed_it(deals):
    command = ("ask", deals, "Which have no cap?", "--worker", "host", "--json")
    run = loccit(*command).json["run"]
    answer_orders(Path(run), answering(as_table(CAP)))
    assert loccit("order", "next", run, "--json").json["estimate"]["files"] == 4
    assert {order["stage"] for order in loccit(*command, "--yes").json["orders"]} == {"table-read"}


@pytest.mark.parametrize("as_a_table", [False, True])
def test_a_medical_folder_stores_nothing_unredacted_at_any_step(tmp_path, as_a_table):
    clinic = write_tree(tmp_path / "Quillfeather care", pack_clinic.FILES)
    built(clinic, "--domain", "medical")
    text = "Vashti Quillfeather takes metformin 500 mg."
    patient = {"id": "Patient", "question": "Who is treated?"}
    scripted = answering(as_table(patient) if as_a_table else lambda o: citing(o, "metformin 500 mg", text))
    question = Question("What does Vashti Quillfeather take?", [], False, True, from_sources=True)
    run, seen = ask(clinic, question, reset_context=False, with_model=True).run.folder, []

    def worker(order):
        assert pack_clinic.leaks(clinic) == pack_clinic.quotations(clinic) == []
        return scripted(order)

    result = answer_orders(run, worker, seen=seen)
    assert result.summary["kind"] == "answer" and "Quillfeather" not in json.dumps(result.summary)
    assert {"families", "judge"} <= {order.stage for order in seen}
    assert pack_clinic.leaks(clinic) == pack_clinic.quotations(clinic) == []
    seen = []
    asked(clinic, "Dose?", lambda o: citing(o, "metformin 500 mg", text), "--from", "sources", every=seen)
    assert not any("Quillfeather" in order.text for order in seen)
