import json
import shutil

import pytest

from loccit._store.schema import schema_errors
from support.commands import loccit, snapshot, write_tree
from support.corpus_library import OKAFOR, TASK, Worker, append, check, load, new_corpus, run_orders
from support.orders import answer_orders

GATE = "Every meadow needs a gate that swings freely on its two iron hinges"
TEXT = (
    f"# Gates.\n\n{GATE}.\nA latch is not a lock, and 12 sheep know it.\nThis text is in the public domain.\n"
)
LONG_POINT = {"text": "So it is. " * 90, "locator": "L3"}
DEEP = "references/meadow-papers-deep.md"


@pytest.fixture
def root(tmp_path):
    write_tree(tmp_path, {"books/meadow.txt": TEXT})
    return new_corpus(tmp_path)


def ingest(root, *options, seen=None, **changes):
    return run_orders(
        root, "ingest", root.parents[1] / "books", *options, worker=Worker(**changes), seen=seen
    )


def once(change):
    """Spoil only the first attempt."""
    return lambda reply, order: None if order.refusal else change(reply)


def refusals(seen):
    return "\n".join(order.refusal for order in seen if order.refusal)


def test_from_nothing_to_a_checked_quotation_in_four_rounds(root):
    write_tree(
        root.parents[1], {"books/brook.html": "<h1>Brooks</h1><p>Water finds the lowest gap in any bank.</p>"}
    )
    seen = []
    result = ingest(root, "--scope", "open", seen=seen)
    assert [order.stage for order in seen] == ["describe", "read"] * 2 + ["audit"] * 2 + ["file"] + [
        "light",
        "distil",
    ] * 2 + ["judge"]
    assert result["ok"]
    assert not schema_errors("stored/corpus-ingest-result", result)
    for text in root.glob(".ingest/*/texts/*.json"):
        assert not schema_errors("stored/corpus-ingest-text", load(text))
    assert f'"{GATE}" [V] (L3)' in (root / DEEP).read_text()
    assert load(root / "concept-index.json")["schema_version"] == 3
    assert not loccit("corpus", "validate", "--json", cwd=root).json["findings"]
    loccit("corpus", "build", "app", "--task", "review", cwd=root)
    for place in (root, root / "apps/app"):
        assert check(f'Meadowson: "{GATE}"', place)["results"][0]["status"] == "ok"
    before = snapshot(root / "references")
    assert {source["status"] for source in ingest(root)["sources"]} == {"skipped"}
    assert snapshot(root / "references") == before


def first_claim(reply):
    return reply["parts"][0]["claims"][1]


def first_concept(reply):
    return reply["distillation"]["key_concepts"][0]


@pytest.mark.parametrize(
    ("scope", "stage", "change", "reason"),
    [
        ("open", "read", lambda r: first_claim(r).update(quote="A latch is a lock"), "A latch is not a lock"),
        ("open", "read", lambda r: first_claim(r).update(quote="A latch is … a lock"), "not in the source"),
        ("open", "read", lambda r: first_claim(r).update(text='So "all gates are open".'), "is quoted but"),
        ("open", "describe", lambda r: r.update(scope="open"), "licence_quote"),
        ("open", "audit", lambda r: r.update(verdicts=r["verdicts"][1:]), "no verdict"),
        ("open", "light", lambda r: r["sections"][0]["points"][0].update(locator="L99"), "not a citation"),
        (
            "open",
            "distil",
            lambda r: first_concept(r).update(quote="Every meadow needs a fence"),
            "not in the",
        ),
        ("open", "distil", lambda r: r["distillation"]["needs"][0].update(phase="Dance"), "not a phase"),
        ("open", "audit", lambda r: r["verdicts"][0].update(verdict="corrected", text="19 sheep."), "'19'"),
        ("open", "light", lambda r: r["sections"][0]["points"][0].update(text="12 sheep, 4 gates."), "'4'"),
        ("open", "distil", lambda r: first_concept(r).update(text="21 sheep know it."), "'21' is not in"),
        ("open", "file", lambda r: r.update(topics=[]), "is no topic"),
        ("open", "file", lambda r: r["concepts"][0].update(merge_into="c1", topics=[]), "gains none"),
        (
            "open",
            "light",
            lambda r: r.update(sections=[{"heading": "A", "points": [LONG_POINT] * 15}]),
            "13,500 characters",
        ),
        ("copyrighted", "distil", lambda r: first_concept(r).update(quote=GATE), "only paraphrased"),
        ("copyrighted", "distil", lambda r: first_concept(r).update(text=GATE), "own wording"),
    ],
)
def test_a_faulty_reply_is_refused_then_mended(root, scope, stage, change, reason):
    seen = []
    assert ingest(root, "--scope", scope, seen=seen, **{stage: once(change)})["ok"]
    assert reason in refusals(seen)


def test_a_workers_prose_cannot_pose_as_a_quotation(root):
    def forge(reply, _):
        forged = 'So\n\n> "gates are quite useless things" [[V]V] <!-- x -->'
        reply["distillation"].update(worked_example=[forged], look_for=["> gates are quite useless things"])

    assert ingest(root, "--scope", "open", distil=forge)["ok"]
    loccit("corpus", "build", "app", "--task", "review", cwd=root)
    assert (
        check('Meadowson: "gates are quite useless things"', root / "apps/app")["results"][0]["status"]
        == "LAYER"
    )


@pytest.mark.parametrize(
    ("statement", "evidence", "scope"),
    [
        ("It is not for sale. It is in the public domain.", "is in the public domain", "open"),
        ("", GATE, "copyrighted"),
        ("It is not in the public domain.", "in the public domain", "copyrighted"),
        ("Under Creative Commons Attribution-NonCommercial 4.0.", "Under Creative Commons", "open-nc"),
        ("Under Creative Commons BY 4.0. Non-commercial farms differ.", "Creative Commons BY 4.0.", "open"),
    ],
)
def test_only_a_licence_statement_opens_a_source(root, statement, evidence, scope):
    write_tree(root.parents[1], {"books/meadow.txt": f"{GATE}.\n{statement}\n"})
    (source,) = ingest(root, describe=lambda r, _: r.update(scope="open", licence_quote=evidence))["sources"]
    assert (source["scope"], source["scope_from"]) == (scope, "model")


def test_a_private_source_stays_out_of_the_commons(tmp_path):
    write_tree(tmp_path, {"books/meadow.txt": TEXT})
    root = new_corpus(tmp_path, "--commons")
    loccit(
        "corpus", "ingest", tmp_path / "books", "--scope", "personal", "--worker", "host", cwd=root, expect=1
    )
    assert (
        ingest(root, describe=lambda r, _: r.update(scope="confidential"))["sources"][0]["status"] == "held"
    )
    assert not (root / "sources").exists()


def test_the_audit_corrects_and_removes_before_anything_is_derived(root):
    def judge(reply, order):
        for block, verdict in zip(order.section("Statements").split("\n\n"), reply["verdicts"], strict=True):
            if "Point 1" in block:
                verdict.update(verdict="corrected", text="Latches only hold.", reason="Vague.")
            elif "Point 2" in block:
                verdict.update(verdict="unsupported")

    seen = []
    (source,) = ingest(root, audit=judge, seen=seen)["sources"]
    assert (source["claims"], source["corrected"], source["removed"]) == (2, 1, 1)
    for text in ((root / DEEP).read_text(), seen[-2].text):
        assert ("Latches only hold." in text, "Point 1" in text, "Point 2" in text) == (True, False, False)
    assert "Point 2" in (root / "references/_audit/meadow-papers.md").read_text()
    shutil.rmtree(root / ".ingest")
    assert (
        "Source meadow-papers: scope copyrighted (proposed by a model: confirm it); licence unknown; "
        "audit of claims: 3 judged, 1 corrected, 1 removed; coverage complete; distilled for review\n"
    ) in loccit("corpus", "status", cwd=root).out
    ingest(root, "--replace", "--scope", "open", "--licence", "CC0")
    (entry,) = loccit("corpus", "status", "--json", cwd=root).json["provenance"]
    assert (entry["scope"], entry["scope_from"], entry["licence"]) == ("open", "operator", "CC0")


def test_a_merged_concept_takes_the_topics_of_the_one_it_joins(root):
    write_tree(root.parents[1], {"books/brook.txt": "Water finds the lowest gap in any bank."})
    seen = []
    assert ingest(root, seen=seen, file=lambda r, _: r["concepts"][0].update(merge_into="c2", topics=[]))[
        "ok"
    ]
    (row,) = load(root / "concept-index.json")["concepts"]
    assert (refusals(seen), row[3], row[4]) == ("", ["000", "001"], ["t002"])


@pytest.mark.parametrize("verdict", ["supported", "unsupported"])
def test_an_auditor_who_does_not_read_is_caught(root, verdict):
    seen = []
    lazy = ingest(
        root, seen=seen, audit=lambda r, _: {"verdicts": [{**v, "verdict": verdict} for v in r["verdicts"]]}
    )
    assert "failed its tests twice" in lazy["sources"][0]["reason"]
    assert [order.stage for order in seen].count("audit") == 2
    assert not (root / DEEP).exists()
    seen.clear()
    assert ingest(root, seen=seen)["ok"]
    assert seen[0].stage == "audit"


def test_a_long_source_is_read_to_its_end_or_waits_for_the_operator(root):
    lines = [f"Sentence number {n} says something about the fields and the hedges." for n in range(1500)]
    write_tree(root.parents[1], {"books/meadow.txt": "\n".join(lines)})

    def stop_early(reply, order):
        if order.section("Passage 2"):
            del reply["parts"][0]["claims"][3:]

    seen = []
    held = ingest(root, read=stop_early, seen=seen)
    assert "No claim comes from" in refusals(seen)
    assert not held["ok"]
    assert "--allow-partial" in held["sources"][0]["reason"]
    assert all(any(line in order.text for order in seen) for line in lines[::50] + lines[-1:])
    assert ingest(root, "--allow-partial")["sources"][0]["coverage"] == "partial"
    assert "- Not covered: L" in (root / DEEP).read_text()
    assert "## Part 1: The whole" in (root / DEEP).read_text()


def test_a_few_stubborn_misquotes_cost_their_claims_only(root):
    write_tree(
        root.parents[1],
        {"books/meadow.txt": "".join(f"Gate number {n} is painted green.\n" for n in range(20))},
    )
    seen = []
    result = ingest(root, seen=seen, read=lambda r, _: first_claim(r).update(quote="Gate number 1 is red"))
    assert "is red" in refusals(seen)
    assert (result["sources"][0]["claims"], result["sources"][0]["dropped"]) == (19, 1)
    assert "is red" not in (root / DEEP).read_text()


def test_every_file_of_a_folder_is_accounted_for(root):
    write_tree(
        root.parents[1] / "books", {"same.txt": TEXT, "bad.pdf": b"%PDF-1.4 broken", "logo.bin": b"\0\1" * 99}
    )
    statuses = {source["name"]: source["status"] for source in ingest(root)["sources"]}
    assert statuses == {
        "meadow.txt": "ingested",
        "bad.pdf": "held",
        "same.txt": "skipped",
        "logo.bin": "skipped",
    }


def test_a_moved_run_resumes_without_its_originals(root, tmp_path):
    started = loccit("corpus", "ingest", tmp_path / "books", "--worker", "host", "--json", cwd=root).json
    answer_orders(started["run"], Worker(), stop_before="light")
    shutil.rmtree(tmp_path / "books")
    moved, seen = shutil.move(root, tmp_path / "moved"), []
    (run,) = moved.glob(".ingest/run-*")
    assert answer_orders(run, Worker(), seen=seen).exit_code == 0
    assert sorted(order.stage for order in seen) == ["distil", "file", "judge", "light"]
    append(moved / DEEP, "Edited.\n")
    answer_orders(run, Worker())
    assert (moved / DEEP).read_text().endswith("Edited.\n")


def test_an_existing_source_is_never_overwritten_unasked(project, tmp_path):
    book = write_tree(tmp_path, {"meadow.txt": TEXT}) / "meadow.txt"
    loccit("corpus", "ingest", book, "--slug", OKAFOR, "--worker", "host", cwd=project, expect=1)
    result = run_orders(project, "ingest", book, worker=Worker(describe=lambda r, _: r.update(slug=OKAFOR)))
    assert result["sources"][0]["slug"] == f"{OKAFOR}-2"


def test_distil_redoes_only_what_is_stale_or_new(project):
    append(project / f"references/{OKAFOR}-deep.md", "A correction.\n")
    loccit("corpus", "add-task", "cider", cwd=project)

    def decline(_, order):
        return {"applicable": False, "reason": "No cider."} if "Cider" in order.section("Task") else None

    seen = []
    result = run_orders(project, "distil", worker=Worker(distil=decline), seen=seen)
    assert sorted(order.stage for order in seen) == ["distil"] * 3 + ["judge", "light"]
    assert sorted(source["distillations"] for source in result["sources"]) == [[], [TASK]]
    assert not loccit("corpus", "validate", "--json", cwd=project).json["findings"]


def test_an_older_corpus_keeps_its_rows_and_gains_topics_on_request(project, tmp_path):
    (project / "concept-index.json").write_text(
        json.dumps({"schema_version": 2, "concepts": [["a", "Buds", [], ["000"]]]})
    )
    next(project.glob("distillations/*/*INDEX.md")).unlink()
    before = load(project / f"distillations/{TASK}/task-index.json")["sections"]
    run_orders(project, "ingest", write_tree(tmp_path, {"meadow.txt": TEXT}) / "meadow.txt")
    after = load(project / f"distillations/{TASK}/task-index.json")["sections"]
    assert all(
        new["rows"][: len(old["rows"])] == old["rows"] for old, new in zip(before, after, strict=False)
    )
    assert load(project / "concept-index.json")["schema_version"] == 2
    run_orders(project, "file-topics")
    index = load(project / "concept-index.json")
    assert index["schema_version"] == 3
    assert all(row[4] for row in index["concepts"])


def test_a_stale_distillation_that_no_longer_applies_is_named(project):
    append(project / f"references/{OKAFOR}-deep.md", "A correction.\n")
    worker = Worker(distil=lambda *_: {"applicable": False, "reason": "Not any more."})
    result = run_orders(project, "distil", OKAFOR, worker=worker)
    assert not result["ok"]
    assert f"{OKAFOR}-{TASK}.md is out of date" in result["sources"][0]["problems"][0]


def test_a_finished_run_says_so_and_its_result_never_stands_for_a_later_one(root):
    ingest(root, "--scope", "open")
    (run,) = root.glob(".ingest/run-*")
    again = loccit("order", "next", run, "--json")
    assert (again.json["orders"], "already finished" in again.err) == ([], True)
    (run / "run.json").write_text(
        json.dumps({**load(run / "run.json"), "started_at": "2020-01-01T00:00:00Z"})
    )
    loccit("order", "dispatch", run)
    books = root.parents[1] / "books"
    loccit("corpus", "ingest", books, "--replace", "--scope", "copyrighted", "--worker", "host", cwd=root)
    assert loccit("order", "next", run, "--json").json["orders"]


def test_a_skipped_stretch_does_not_reach_back_to_the_same_words_earlier(root):
    body = [f"Sentence number {n} says something about the fields and the hedges." for n in range(200)]
    lines = [GATE + ".", "See the index below", *body, "See the index below", "Zebra, page nine"]
    write_tree(root.parents[1], {"books/meadow.txt": "\n".join(lines)})

    def skip_the_index(reply):
        del reply["parts"][0]["claims"][1:]
        reply["skipped"] = [{"from": "See the index below", "to": "Zebra, page nine", "reason": "An index"}]

    seen = []
    assert ingest(root, read=once(skip_the_index), seen=seen)["ok"]
    assert "No claim comes from" in refusals(seen)
