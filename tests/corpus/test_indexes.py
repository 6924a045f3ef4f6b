import json

import pytest

from loccit._store.schema import schema_errors
from support.commands import edit, loccit, snapshot, write_tree
from support.corpus_library import LINDQVIST, OKAFOR, TASK, append, load

TABLES = f"distillations/{TASK}/PRUNING-PLAN-DISTILLATION-INDEX.md"
TASK_INDEX = f"distillations/{TASK}/task-index.json"
FILE = f"{OKAFOR}-{TASK}.md"
DEEP = f"references/{OKAFOR}-deep.md"


def findings(root, expect):
    found = loccit("corpus", "validate", "--json", cwd=root, expect=expect).json["findings"]
    return {(finding["level"], finding["check"]) for finding in found}


def test_the_example_is_valid_and_current(project):
    assert not findings(project, 0)
    assert loccit("corpus", "index", "--json", cwd=project).json["written"] == []


def test_stored_files_fit_their_schemas(project, app):
    shared = {
        "concept-index": "concept-index.json",
        "lens-index": "lens-index.json",
        "task-index": TASK_INDEX,
    }
    files = [(name, root / path) for name, path in shared.items() for root in (project, app)]
    files += [
        ("concept-index", project / "concept-index-deep.json"),
        ("reference-index", project / "reference-index.json"),
        ("slug-table", project / "references/slug-table.json"),
        ("slug-table", app / "slug-table.json"),
        ("task", project / f"distillations/{TASK}/task.json"),
        ("app-sources", app / "distillation-sources.json"),
        ("app-receipt", app / ".loccit-app.json"),
    ]
    for name, path in files:
        assert not schema_errors(f"stored/corpus-{name}", load(path)), path


def test_a_stale_stamp_fails_and_a_missing_one_warns(project):
    (project / DEEP).write_bytes((project / DEEP).read_bytes().replace(b"\n", b"\r\n"))
    edit(project / f"references/{LINDQVIST}.md", "derived-from-deep", "made-from")
    assert findings(project, 0) == {("warning", "stamp")}
    edit(project / DEEP, "Three short", "Four short")
    assert ("error", "stamp") in findings(project, 1)


@pytest.mark.parametrize(
    ("path", "old", "new", "check"),
    [
        ("concept-index.json", '["001"]', '["0zz"]', "reference"),
        ("concept-index.json", "t002.2", "t002.3", "reference"),
        ("concept-index.json", '"topics": [', '\n"topics": [', "topic-lines"),
        (TASK_INDEX, '"001"', '"0zz"', "reference"),
        ("references/slug-table.json", '"next_id": 2', '"next_id": 1', "slug-table"),
        (f"sources/original/{OKAFOR}.source.md", "scope: open", "scope: free", "scope"),
        (f"distillations/{TASK}/{FILE}", '"Never remove', '"Always remove', "quote"),
        ("lenses/weekend-grower.md", "archetype", "persona", "lens"),
    ],
)
def test_validation_finds(project, path, old, new, check):
    edit(project / path, old, new)
    assert ("error", check) in findings(project, 1)


def test_ids_are_never_reused_and_win_over_slugs(project):
    edit(project / "references/slug-table.json", '"next_id": 2', '"next_id": 36')
    write_tree(
        project, {"references/new-deep.md": "# New\n\n**Source:** Li, A. (2001). *Roots*.\n**Scope:** open\n"}
    )
    entry = {"id": "010", "slug": OKAFOR, "primary_topic": "Roots.", "scope": "personal", "lines_deep": 99}
    loccit("corpus", "index", "--filing", "-", stdin=json.dumps({"catalogue": [entry]}), cwd=project)
    new = load(project / "reference-index.json")["refs"]["010"]
    keys = ("slug", "author", "year", "title", "primary_topic", "scope", "lines_deep")
    assert [new[key] for key in keys] == ["new", "Li, A.", 2001, "Roots", "Roots.", "open", 4]


def test_filing_merges_concepts_and_moves_from_schema_2_to_3(project):
    rows = [["a", "Buds", [], ["000"]], ["b", "Fruit buds", [], ["001"]]]
    (project / "concept-index.json").write_text(json.dumps({"schema_version": 2, "concepts": rows}))

    def file(filing, expect=0):
        loccit("corpus", "index", "--filing", "-", stdin=json.dumps(filing), cwd=project, expect=expect)
        return load(project / "concept-index.json")

    assert file({"concepts": [{"name": "Fruit buds", "merge_into": "Buds"}]})["concepts"] == [
        ["a", "Buds", ["Fruit buds"], ["000", "001"]]
    ]
    filed = {"concepts": [{"name": "Buds", "topics": [{"topic": "Growth"}]}]}
    assert file(filed, expect=2)["schema_version"] == 2
    index = file({**filed, "topics": [{"name": "Growth", "kind": "subject"}]})
    assert index["topics"] == [["t001", "Growth", [], "", "subject", "", 1, 2]]
    assert not findings(project, 0)


def test_tables_become_sections(project):
    (project / TABLES).write_text(
        f"## Format\n\n| a | b | c | d |\n|-|-|-|-|\n| x | x | {FILE} | x |\n\n"
        f"## Phase\n\n| Need | Reference | Distillation | when |\n|-|-|-|-|\n| a \\| b | r | "
        f"[x]({FILE}) | w |\n"
        "| lost | r | gone.md | w |\n\n"
        f"### Quick\n\n| S | R | D |\n|:-|-:|-|\n| s | r | {FILE}, `{LINDQVIST}-{TASK}.md` |\n\n"
        "## Terms\n\n| Term | Meaning |\n|-|-|\n| t | m |\n\n```\n| no | table |\n|-|-|\n| 1 | 2 |\n```\n"
    )
    loccit("corpus", "index", cwd=project)
    assert [(section["section"], section["rows"]) for section in load(project / TASK_INDEX)["sections"]] == [
        ("Phase", [["a | b", "001", "w"], ["lost", None, "w"]]),
        ("Quick", [["s", ["001", "000"]]]),
        ("Terms", [{"cells": ["t", "m"]}]),
    ]


def test_a_large_index_is_sharded_and_shrinks_again(project):
    small = (project / TABLES).read_text()
    append(project / TABLES, "".join(f"| cue {n} | {'long ' * 80} see D3 (`{FILE}`) |\n" for n in range(250)))
    append(
        project / TABLES, "\n## Disagreements\n\n| # | Question | Sides |\n|-|-|-|\n| D3 | When? | Many |\n"
    )
    loccit("corpus", "index", cwd=project)
    listeners, disagreements = load(project / TASK_INDEX)["sections"][-2:]
    assert (listeners["rows"][1], disagreements["rows"]) == (["cue 0", ["D3"]], [["D3", "When?"]])
    shard = project / "distillations" / TASK / listeners["shard"]
    assert not schema_errors("stored/corpus-task-shard", load(shard))
    assert not findings(project, 0)
    loccit("corpus", "build", "grower", cwd=project)
    assert "long long" not in loccit("corpus", "task", TASK, cwd=project / "apps/grower").out
    assert (
        "long long"
        in loccit("corpus", "task", TASK, "--section", "listeners", cwd=project / "apps/grower").out
    )
    (project / TABLES).write_text(small)
    loccit("corpus", "index", cwd=project)
    assert not shard.exists()


def test_saving_a_lens(project):
    text = (project / "lenses/weekend-grower.md").read_text()
    before = snapshot(project / "lenses")

    def save(specification, expect=0):
        return loccit("corpus", "save-lens", "-", stdin=specification, cwd=project, expect=expect).err

    assert "--replace" in save(text + "More.\n", 1)
    assert "lose trust" in save(text.replace("lose trust", "fail"), 2)
    assert "corpus.local" in save(text.replace("visibility: open", "visibility: personal"), 1)
    save(text.replace("slug: weekend-grower", "slug: ../x"), 2)
    assert snapshot(project / "lenses") == before
    save("<!-- a note -->\n" + text.replace("weekend-grower", "second").replace("name: ", "name: Role: "))
    assert (
        load(project / "lens-index.json")["lenses"]["second"]["salience"]["native_vocabulary"][1] == "loppers"
    )
