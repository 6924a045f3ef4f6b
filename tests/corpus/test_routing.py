import json
import shutil

import pytest

from loccit._store.schema import schema_errors
from support.commands import edit, loccit, snapshot, write_tree
from support.corpus_library import LINDQVIST, OKAFOR, TASK, append, check, load

DEEP = f"references/{OKAFOR}-deep.md"
DISTILLATION = f"distillations/{TASK}/{OKAFOR}-{TASK}.md"


def corpus(*arguments, **options):
    return loccit("corpus", *arguments, **options)


def test_the_corpus_is_the_one_around_or_the_only_one(project, app):
    workspace = project.parents[1]
    assert corpus("status", "--json", cwd=workspace).json["mode"] == "project"
    corpus("init", "second", cwd=project)
    assert "second" in corpus("status", cwd=workspace, expect=2).err
    assert corpus("status", "--json", cwd=project / "references").json["corpus"] == "orchard"
    assert corpus("status", "--json", "--corpus", "second", cwd=project).json["sources"] == 0
    assert corpus("status", "--json", cwd=app / "distillations").json["mode"] == "app"
    assert len(corpus("list", "--json", cwd=app).json["corpora"]) == 1
    assert (workspace / "corpus.local/.gitignore").read_text() == "*\n"


@pytest.mark.parametrize(
    "path", [DISTILLATION, "concept-index-deep.json", f"references/../{DISTILLATION}", "../../draft.md"]
)
def test_a_project_reads_only_its_own_files(project, path):
    assert "not read in project mode" in corpus("read", path, cwd=project, expect=1).err


def test_each_mode_keeps_to_its_files(project, app):
    corpus("task", TASK, cwd=project, expect=1)
    corpus("read", f"../../{DEEP}", cwd=app, expect=1)
    assert not corpus("search", "overgrown", "--json", cwd=project).json["hits"]
    assert corpus("search", "overgrown", "--json", cwd=app).json["hits"][0]["path"] == DISTILLATION


def test_topics_lead_to_rows_and_rows_to_files(project):
    assert "t002.2 Prune after harvest" in corpus("topics", cwd=project).out
    side = corpus("concepts", "t002.1", "--json", cwd=project).json
    assert [row["name"] for row in side["concepts"]] == ["Dormant pruning"]
    assert side["sources"][0]["files"]["deep"] == DEEP
    assert len(corpus("concepts", "t002", "COLLAR", "--json", cwd=project).json["concepts"]) == 5
    assert "`corpus topics` lists them" in corpus("concepts", "t009", cwd=project, expect=2).err


@pytest.mark.parametrize(
    "index",
    [
        {"concepts": {"a": {"name": "Tip", "aliases": ["bud"], "sources": [{"id": "001", "context": "c"}]}}},
        {"schema_version": 2, "new": 1, "concepts": [["a", "Tip", ["bud"], ["001"], {"001": "c"}]]},
        {
            "schema_version": 3,
            "topics": [],
            "concepts": [["Tip", "concept", ["bud"], ["001"], [], {"001": "c"}]],
        },
    ],
)
def test_the_three_schemas_read_alike(project, index):
    (project / "concept-index.json").write_text(json.dumps(index), encoding="utf-8-sig")
    assert "Tip | also: bud | 001 (c)" in corpus("concepts", "bud", cwd=project).out
    assert DEEP in corpus("topics", cwd=project).out
    assert "This index has none" in corpus("concepts", "t001", cwd=project, expect=2).err


@pytest.mark.parametrize(
    "text",
    [
        '{"schema_version": 4}',
        '{"concepts": [1]}',
        "[]",
        "{",
        '{"schema_version":2,"concepts":[[1]]}',
        '{"schema_version":3,"concepts":[],"topics":[[7,"A"]]}',
    ],
)
def test_a_broken_index_is_named(project, text):
    (project / "concept-index.json").write_text(text)
    assert "concept-index.json" in corpus("topics", cwd=project, expect=2).err


def test_match_gives_reasons_and_admits_no_coverage(project):
    best = corpus("match", "silver leaf on plums", "--json", cwd=project).json["candidates"][0]
    assert best["slug"] == LINDQVIST
    assert "concept Silver leaf" in best["reasons"]
    assert not corpus("match", "quantum chromodynamics", "--json", cwd=project).json["candidates"]


def test_a_stub_routes_by_concepts(app):
    edit(app / f"distillations/{TASK}/task-index.json", '"generated_from": "', '"generated_from": "stub-')
    assert "concepts alone" in corpus("task", TASK, cwd=app).out


def test_images_are_searched_by_source_then_by_author(project):
    entries = f"""images:
- {{file: a.png, source_ref: {OKAFOR}, page: 2, description: A collar, tags: [cut]}}
- {{file: b.png, source_ref: Lindqvist 2021, description: A plum}}
"""
    write_tree(project / "sources/converted", {"IMAGE-INDEX.yaml": entries, "a.png": b"x"})
    (first,) = corpus("images", "--source", OKAFOR, "--json", cwd=project).json["images"]
    (second,) = corpus("images", "--source", LINDQVIST, "--json", cwd=project).json["images"]
    assert (first["path"], second["path"]) == (str(project / "sources/converted/a.png"), None)


def test_the_trace_tells_what_was_read_and_checked(project):
    append(project / DEEP, "More text.\n" * 3000)
    before = snapshot(project)
    answer = ("--answer", corpus("begin", "s", "--json", cwd=project).json["answer"])
    corpus("claims", *answer, "a", "b", "c", expect=1)
    corpus("trace", *answer, expect=1)
    corpus("claims", *answer, "a", "b", "c", "d", "e")
    corpus("topics", *answer)
    corpus("read", f"references/{LINDQVIST}.md", "--for", "1,2", *answer)
    assert "Page 1 of 2" in corpus("read", DEEP, "--for", "2", *answer).out
    check('Okafor: "every wound is a cut"', project, *answer, expect=1)
    assert "check failed" in corpus("trace", *answer, expect=1).err
    check('Okafor: "every cut is a wound"', project, *answer, expect=0)
    assert corpus("trace", *answer, "--lens", "weekend-grower", "--lens", "supplied:Sam (a letter)").out == (
        "*Trace [Synthesis, Depth-over-breadth, lens: weekend-grower+supplied:Sam (a letter), mode: project, "
        f"corpus: orchard]: lens-index → concept-index topics → {LINDQVIST} → {OKAFOR}-deep (partial read) → "
        "sub-claims: a (lindqvist); b (lindqvist, okafor); c (no source); d (no source); "
        "e (no source) → quotes checked: 1, fixed: 1; meaning not judged; "
        "thin coverage: 3 of 5 sub-claims without a source, 1 of 5 sub-claims on one source*\n"
    )
    corpus("read", DEEP, "--page", "2", *answer)
    record = corpus("trace", *answer, "--serves", "1=", "--json").json
    assert "partial" not in record["trace"]
    assert "a (no source)" in record["trace"]
    assert not schema_errors("stored/corpus-answer", record)
    corpus("trace", *answer, "--serves", "3=unread-book", expect=1)
    corpus("trace", *answer, "--lens", "invented", expect=2)
    assert snapshot(project) == before


def test_the_trace_of_an_app_notes_what_it_lacks(app):
    (app / DISTILLATION).write_text("# Okafor\n\nOnly paraphrase.\n")
    answer = ("--answer", corpus("begin", "N", "--with-images", "--json", cwd=app).json["answer"])
    corpus("read", DISTILLATION, *answer)
    assert corpus("trace", *answer).out.endswith(
        "; app: grower; image-axis: not bundled in app; "
        "distillation carries paraphrased citations only; older Pass G schema*\n"
    )
    assert (
        corpus("trace", *answer, "--bracket-only").out == "[Named, lens: none, mode: app, corpus: orchard]\n"
    )


def test_a_lens_as_the_sole_source_is_flagged(project):
    answer = ("--answer", corpus("begin", "N", "--json", cwd=project).json["answer"])
    corpus("read", "lenses/weekend-grower.md", *answer)
    assert "partial-matrix-coverage" in corpus("trace", *answer).out


def test_the_public_corpus_works_in_both_modes(shared_data, tmp_path):
    root = shared_data / "corpus/corpus.commons/demo"
    draft = (
        'MCDP-1 says "while authoritative, doctrine is not prescriptive".\n'
        'The Marine Corps wants "severity on errors of inaction, leniency on overbold errors".'
    )
    for place, expected in ((root, ["ok", "MISSING"]), (root / "apps/aar-mode", ["ok", "LAYER"])):
        assert [result["status"] for result in check(draft, place)["results"]] == expected
        assert len(corpus("status", "--json", cwd=place).json["absent"]) == 24
        assert "ABSENT" in corpus("concepts", "accounting", cwd=place).out
        corpus("validate", cwd=place)
    copy = shutil.copytree(root, tmp_path / "demo", copy_function=shutil.copyfile)
    corpus("index", cwd=copy)
    assert len(corpus("build", "mine", "--task", "aar", "--json", cwd=copy).json["builds"][0]["sources"]) == 3
    assert not corpus("validate", "--json", cwd=copy / "apps/mine").json["findings"]


def test_the_public_excerpts_are_read(shared_data, app):
    excerpts, folder = shared_data / "corpus-excerpts", app / "distillations" / TASK
    shutil.copyfile(excerpts / "concept-index.schema3.json", app / "concept-index.json")
    assert "AI Developer Slowdown" in corpus("concepts", "t059.2", cwd=app).out
    section = load(excerpts / "task-index.schema2-section.json")
    (folder / "task-index.json").write_text(json.dumps({"schema_version": 2, "sections": [section]}))
    shown = corpus("task", TASK, cwd=app)
    assert "release after release | D3" in shown.out
    assert "absent" in shown.err
    shutil.copyfile(next(excerpts.glob("task-index.shard-*")), folder / section["shard"])
    assert "Return it" in corpus("task", TASK, "--section", "1", cwd=app).out


def test_the_trace_counts_what_was_not_checked_and_ignores_an_empty_draft(project):
    answer = ("--answer", corpus("begin", "N", "--json", cwd=project).json["answer"])
    corpus("read", DEEP, *answer)
    check('Okafor: "every wound is a cut"', project, *answer, expect=1)
    check("\n", project, *answer, expect=0)
    corpus("trace", *answer, expect=1)
    check('Okafor is brief. She adds, "every wound is a cut".', project, *answer, expect=0)
    assert corpus("trace", *answer).out.endswith(
        "quotes checked: 0, fixed: 1; quoted but not checked: 1; meaning not judged*\n"
    )


def test_a_built_app_is_found_by_its_name(project, app):
    assert corpus("status", "--corpus", "grower", "--json", cwd=project).json["root"] == str(app)
    (listed,) = corpus("list", "--json", cwd=project).json["corpora"]
    assert listed["apps"] == [{"app": "grower", "root": str(app)}]
    assert "grower  app built from orchard" in corpus("list", cwd=project).out
    assert "orchard, grower" in corpus("status", "--corpus", "growr", cwd=project, expect=2).err


def test_the_trace_is_short_and_still_tells_sources_apart(project):
    write_tree(project, {"references/okafor-grafting-notes.md": "# Grafting\n"})
    answer = ("--answer", corpus("begin", "D", "--json", cwd=project).json["answer"])
    long = "Plums are best pruned in summer: so it is said"
    assert "label" in corpus("claims", *answer, "a", "b", long).err
    assert not corpus("claims", *answer, "timing: plums are best pruned in summer", "b", "c").err
    corpus("concepts", "t001", "t002", *answer)
    corpus("read", DEEP, "--for", "1", *answer)
    corpus("concepts", "collar", *answer)
    corpus("read", "references/okafor-grafting-notes.md", "--for", "2", *answer)
    assert corpus("trace", *answer).out.endswith(
        f"]: lens-index → concept rows → {OKAFOR}-deep → okafor-grafting-notes → "
        "sub-claims: timing (okafor-pruning); b (okafor-grafting); c (no source); meaning not judged; "
        "thin coverage: 1 of 3 sub-claims without a source*\n"
    )


def test_status_admits_what_a_sources_files_do_not_record(project):
    (project / f"sources/original/{OKAFOR}.source.md").unlink()
    (project / DEEP).write_text("# Okafor\n")
    assert (
        f"Source {OKAFOR}: no valid scope (who chose it is not recorded); licence unknown; "
        f"audit of claims: no counts recorded; coverage not recorded; distilled for {TASK}\n"
    ) in corpus("status", cwd=project).out
