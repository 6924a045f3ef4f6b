import os
import shutil
import subprocess
import sys

import pytest

from support.commands import edit, loccit, snapshot, write_tree
from support.corpus_library import LINDQVIST, OKAFOR, TASK, Worker, append, load, new_corpus, run_orders

RECORD = f"sources/original/{LINDQVIST}.source.md"
DISTILLATION = f"distillations/{TASK}/{OKAFOR}-{TASK}.md"
TEXTS = {
    "open": "Every meadow needs a gate that swings freely on its two iron hinges.",
    "copyrighted": "The zephyr turns each weathercock toward the sea before any sailor has woken up.",
    "confidential": "Our takeover of Quillon closes in March at nine times the earnings of last year.",
    "personal": "I have not told my sister about the diagnosis and do not intend to.",
}
NAMES = {"open": "meadow", "copyrighted": "zephyr", "confidential": "quillon", "personal": "diagnosis"}


def build(root, *options, expect=0):
    return loccit("corpus", "build", *options, "--json", cwd=root, expect=expect).json["builds"][0]


def content(app):
    """Every name and byte of an app, except Loccit's own code."""
    files = {name: data for name, data in snapshot(app).items() if not name.startswith(".claude/scripts/")}
    return (" ".join(files) + b" ".join(files.values()).decode()).lower()


@pytest.fixture(scope="module")
def ingested(tmp_path_factory):
    """One source of each scope, ingested into one corpus."""
    folder = tmp_path_factory.mktemp("mixed")
    root = new_corpus(folder)
    for scope in reversed(TEXTS):
        write_tree(folder, {f"{NAMES[scope]}.txt": TEXTS[scope]})
        assert run_orders(root, "ingest", folder / f"{NAMES[scope]}.txt", "--scope", scope, worker=Worker())[
            "ok"
        ]
    return root


@pytest.fixture
def mixed(ingested, tmp_path):
    return shutil.copytree(ingested, tmp_path / "shelf")


@pytest.mark.parametrize(("ceiling", "count"), [("open-nc", 1), ("copyrighted", 2), ("personal", 3)])
def test_no_trace_of_a_source_above_the_ceiling_ships(mixed, ceiling, count):
    built = build(mixed, "app", "--task", "review", "--max-scope", ceiling)
    scopes, shipped = list(TEXTS), content(mixed / "apps/app")
    assert sorted(source["scope"] for source in built["sources"]) == sorted(scopes[:count])
    assert load(mixed / "apps/app/distillation-sources.json")["most_restrictive_scope"] == scopes[count - 1]
    for scope in ("confidential", "personal"):
        assert (NAMES[scope] in shipped) == (scope in scopes[:count])
    assert [scope for scope, text in TEXTS.items() if text[5:35].lower() in shipped] == ["open"]
    loccit("corpus", "validate", cwd=mixed / "apps/app")


@pytest.mark.parametrize(
    ("name", "addition", "fault"),
    [
        ("zephyr", '"The zephyr turns each weathercock" [V]', "[V] or a blockquote"),
        ("zephyr", "> The zephyr turns each weathercock", "[V] or a blockquote"),
        ("zephyr", 'It has "before any sailor has woken".', "verbatim text"),
        ("zephyr", TEXTS["copyrighted"].upper().replace(" THE", ",\n*the*"), "verbatim text"),
        ("meadow", TEXTS["copyrighted"], "verbatim text"),
        ("meadow", f"<!-- {TEXTS['personal']} -->", "verbatim text"),
        ("meadow", "Compare The Quillon Papers.", "names the withheld source"),
        ("meadow", '"Every meadow needs a fence" [V]', "not in the converted source"),
        ("meadow", "> Every meadow needs a fence", "not in the converted source"),
    ],
)
def test_a_leak_stops_the_build(mixed, name, addition, fault):
    append(mixed / f"distillations/review/{name}-papers-review.md", f"\n{addition}\n")
    built = build(mixed, "app", "--task", "review", "--max-scope", "copyrighted", expect=1)
    assert fault in built["faults"][0]
    assert not (mixed / "apps/app").exists()


@pytest.mark.parametrize(
    ("path", "old"),
    [
        ("concept-index.json", "zephyr angle"),
        ("distillations/review/REVIEW-DISTILLATION-INDEX.md", "Get going"),
    ],
)
def test_verbatim_text_in_an_index_stops_the_build(mixed, path, old):
    edit(mixed / path, old, TEXTS["copyrighted"])
    assert (
        "verbatim"
        in build(mixed, "app", "--task", "review", "--max-scope", "copyrighted", expect=1)["faults"][0]
    )


def test_the_build_and_the_trace_say_that_a_scope_bars_quoting(mixed):
    command = ("corpus", "build", "app", "--task", "review")
    assert "Ceiling: open-nc for sources" in (out := loccit(*command, cwd=mixed).out)
    assert "Paraphrase only" not in out
    out = loccit(*command, "--max-scope", "copyrighted", cwd=mixed).out
    assert "Ceiling: copyrighted for sources" in out
    assert "Paraphrase only, being above open-nc: zephyr-papers.\n" in out
    assert "can quote no source" not in out
    (mixed / "distillations/review/meadow-papers-review.md").unlink()
    assert "can quote no source" in loccit(*command, "--max-scope", "copyrighted", cwd=mixed).out
    app = mixed / "apps/app"
    assert "zephyr-papers: scope copyrighted; distilled for review" in loccit("corpus", "status", cwd=app).out
    answer = ("--answer", loccit("corpus", "begin", "N", "--json", cwd=app).json["answer"])
    read = loccit("corpus", "read", "distillations/review/zephyr-papers-review.md", *answer)
    assert "The source is copyrighted" in read.err
    assert loccit("corpus", "trace", *answer).out.endswith(
        "; app: app; distillation carries paraphrased citations only; older Pass G schema "
        "or, as here, a scope that bars quoting*\n"
    )


def test_wording_that_cannot_be_checked_does_not_ship(mixed):
    (mixed / "sources/converted/zephyr-papers.md").unlink()
    assert (
        "absent"
        in build(mixed, "app", "--task", "review", "--max-scope", "copyrighted", expect=1)["faults"][0]
    )


@pytest.mark.parametrize(
    "stated",
    ["scope: confidential", "scope: Personal", "scope: public", "scope:", "scope: personal\nscope: open"],
)
def test_a_rebuild_drops_a_source_whose_scope_tightened_or_broke(project, app, stated):
    edit(project / RECORD, "scope: open-nc", stated)
    assert build(project, "grower")["excluded"][0]["slug"] == LINDQVIST
    assert not list(app.glob(f"distillations/*/{LINDQVIST}*"))
    assert not any(
        word in content(app) for word in ("varnby", "prune after harvest", "pick a month for plums")
    )
    assert "public" in stated or stated == "scope:" or "lindqvist" not in content(app)


def test_a_missing_scope_is_not_taken_from_the_catalogue(project):
    (project / RECORD).unlink()
    edit(project / f"references/{LINDQVIST}-deep.md", "**Scope:** open-nc\n", "")
    assert "gives a scope" in build(project, "grower")["excluded"][0]["reason"]


@pytest.mark.parametrize("stated", ["visibility: personal", "visibility: copyrighted", "visible: open"])
def test_a_lens_above_the_ceiling_stays_behind(project, stated):
    edit(project / "lenses/weekend-grower.md", "visibility: open", stated)
    assert build(project, "grower")["lenses"] == []
    assert "weekend" not in content(project / "apps/grower")


def test_a_distillers_phrase_cannot_borrow_a_marker(project):
    append(
        project / DISTILLATION, '\nShe says "every cut is a wound" [V]. So ask "is this cut really needed".\n'
    )
    build(project, "grower")
    draft = 'Okafor: "is this cut really needed"'
    assert "LAYER" in loccit("check-quotes", "-", stdin=draft, cwd=project / "apps/grower", expect=1).out


def test_profiles_set_the_ceiling_the_skills_and_the_instructions(project):
    workspace = project.parents[1]
    write_tree(workspace, {"skills/mine/SKILL.md": "Mine.", "intro.md": "Hello."})
    append(
        workspace / "builds.yaml",
        "    output_dir: out/n\n    skills: {include: [mine]}\n    claude_md: {template: intro.md}\n",
    )
    assert [source["slug"] for source in build(workspace, "nursery")["sources"]] == [OKAFOR]
    files = snapshot(workspace / "out/n")
    assert (files["CLAUDE.md"], files[".claude/skills/mine/SKILL.md"]) == (b"Hello.", b"Mine.")
    assert not [name for name in files if name.startswith(("references", "sources", "concept-index-deep"))]
    assert b"md_line" not in files["concept-index.json"]


@pytest.mark.parametrize(
    "line",
    [
        "max_scope: opne",
        "max-scope: open",
        "output_dir: ../../elsewhere",
        "output_dir: ./corpus.commons",
        "lenses: [none]",
    ],
)
def test_a_doubtful_profile_is_refused(project, line):
    edit(project.parents[1] / "builds.yaml", "max_scope: open", line)
    loccit("corpus", "build", "nursery", cwd=project, expect=2)


@pytest.mark.parametrize("name", ["CLAUDE.md", "distillations/old/secret-old.md"])
def test_a_file_that_no_build_wrote_is_left_alone(project, name):
    app = write_tree(project / "apps/grower", {name: "Mine."})
    assert name in loccit("corpus", "build", "grower", cwd=project, expect=1).err
    assert snapshot(app) == {name: b"Mine."}


def test_a_moved_app_checks_quotations_with_its_own_scripts(app, tmp_path):
    moved = shutil.move(app, tmp_path / "elsewhere")
    launcher = moved / ".claude/skills/answer-from-corpus/../../scripts/check_quotes.py"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    draft = 'Okafor: "cut just outside the branch collar" and "cut just inside the branch collar"'
    done = subprocess.run(
        [sys.executable, launcher, "-"],
        input=draft,
        cwd=moved,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert "checked: 2, failures: 1" in done.stdout


@pytest.mark.parametrize(("value", "lenses"), [("true", ["weekend-grower"]), ("False", [])])
def test_include_takes_true_for_all_and_false_for_none(project, value, lenses):
    append(project.parents[1] / "builds.yaml", f"    lenses:\n      include: {value}\n")
    assert build(project, "nursery")["lenses"] == lenses


@pytest.mark.parametrize("home", [".", "corpus.commons/orchard"])
def test_a_template_s_name_leads_to_build_profiles(project, home):
    workspace = project.parents[1]
    append(workspace / "builds.yaml", "    claude_md: {template: shop}\n")
    assert "build-profiles/shop.md" in loccit("corpus", "build", "nursery", cwd=project, expect=2).err
    write_tree(workspace, {f"{home}/build-profiles/shop.md": "Hello.", "shop/stock.txt": "Not this."})
    build(project, "nursery")
    assert (project / "apps/nursery/CLAUDE.md").read_text() == "Hello."


@pytest.mark.parametrize(
    "prose",
    [
        "Markers: [V] verbatim, [AP] paraphrase.",
        "**Markers:** `[V]` verbatim; `[AP]` paraphrase.",
        "Read with care. `[V]` marks the words of the author.",
        "Nothing in this part carries a [V] marker.",
        "Passages marked [V] were compared with the text.",
        "The key passages are [V] in the deep reference.",
        "- [V] = the author's own words",
        "This part has no [V].",
        "The tags are [V], [AP] and [BT].",
        'The section "Where to cut" has no [V] passages.',
    ],
)
def test_prose_that_mentions_the_marker_is_no_quotation(project, prose):
    append(project / DISTILLATION, f"\n{prose}\n")
    assert not loccit("corpus", "validate", "--json", cwd=project).json["findings"]
    assert build(project, "grower")["ok"]


@pytest.mark.parametrize(
    "line",
    [
        "Paint every wound twice [V] (Where to cut).",
        "[V] Paint every wound twice.",
        'She says "paint every wound twice" [V] and means it.',
        'She says "paint every wound twice" (L3) [V] and means it.',
        'Her rule is this, with [V] "paint every wound twice".',
    ],
)
def test_a_marker_that_tags_words_is_still_checked(project, line):
    append(project / DISTILLATION, f"\n{line}\n")
    assert "not in the converted source" in build(project, "grower", expect=1)["faults"][0]


@pytest.mark.parametrize("name", ["README", "Readme", "readme"])
@pytest.mark.parametrize("has_id", [False, True])
def test_a_readme_is_no_source(project, name, has_id):
    write_tree(project, {f"{folder}/{name}.md": "# About\n" for folder in ("references", "lenses")})
    if has_id:
        edit(project / "references/slug-table.json", '"slugs": {', f'"slugs": {{"002": "{name}",')
    loccit("corpus", "index", cwd=project)
    assert not loccit("corpus", "validate", "--json", cwd=project).json["findings"]
    status = loccit("corpus", "status", "--json", cwd=project).json
    assert (status["absent"], [entry["slug"] for entry in status["provenance"]]) == ([], [LINDQVIST, OKAFOR])
    assert build(project, "grower")["ok"]
