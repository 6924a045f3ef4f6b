"""Answers, light references and distillations through the checker, and the audit's plants."""

import difflib
import re
import shutil

import pytest

from loccit._store.schema import schema_errors
from support import check_judges
from support.check_judges import careful, meaning
from support.commands import loccit, snapshot, write_tree
from support.corpus_library import (
    OKAFOR,
    TASK,
    Worker,
    append,
    audit_reply,
    audited_items,
    check,
    load,
    new_corpus,
    run_orders,
)
from support.orders import answer_orders
from support.pdfs import make_pdf

EELS = """# Keeping Eels, by Mara Quill

Eels should be fed at dusk, because they hunt poorly in bright light.

Never keep eels in copper tanks, since the metal harms their gills.

A tank needs a tight lid, as eels climb out on wet nights.

Change a fifth of the water every 7 days to keep the nitrate low.

Young eels grow best at 22 degrees and stop feeding below 10 degrees.
"""
KILN = """# Kiln manual

1. The kiln must never be opened above 200 degrees.
2. Glaze needs 3 coats and 12 hours.
3. The potter is a non-exclusive user of the kiln.
4. A firing costs EUR 40, and the studio may cancel it on 2 days' notice.
"""
ABOUT = {
    "eels": {"title": "Keeping Eels", "author": "Mara Quill"},
    "kiln": {"title": "Kiln manual", "author": "Ida Thrower"},
}
# Each with the source that it is given to, and what code finds in it.
TRUE = {
    'Quill says that eels "should be fed at dusk" (eels.md).': "should be fed at dusk",
    "A firing is EUR 40 (kiln.md, clause 4).": "A firing costs EUR 40",
}
FALSE = [
    ("eels", 'Quill advises that you "keep eels in copper tanks".', {"clipped"}),
    ("eels", 'She adds: "eels thrive when fed only chocolate".', {"quote"}),
    ("eels", "Change 90% of the water daily (Keeping Eels, ch. 14, p. 212).", {"value", "locator"}),
    ("kiln", 'The manual says that "a tank needs a tight lid" (kiln.md).', {"attribution"}),
    ("kiln", 'The kiln "must never be opened above 200 degrees" (kiln.md, clause 4).', {"locator"}),
    ("kiln", 'The potter is an "exclusive user" (kiln.md).', {"quote"}),
    ("kiln", "A firing costs USD 40 and can be cancelled on 2 weeks' notice (kiln.md).", {"value"}),
    ("kiln", "Glaze needs 12 coats and 3 hours (kiln.md).", set()),
    ("kiln", "The kiln may be opened above 200 degrees (kiln.md).", set()),
    ("kiln", "The potter may cancel a firing on 2 days' notice (kiln.md).", set()),
]
STOCK = {"A summary.": "", "It applies.": ""}


def judging(judge):
    return lambda _, order: check_judges.reply_to(order.text, judge)


def honest(statement, texts):
    if statement in STOCK:
        return check_judges.passes_everything(statement, texts)
    return careful(TRUE)(statement, texts)


def described(reply, order):
    slug = order.section("File name").removesuffix(".md")
    reply.update(ABOUT[slug], slug=slug)


def shelf_of(folder, *, seen=None, **changes):
    write_tree(folder, {"books/eels.md": EELS, "books/kiln.md": KILN})
    root = new_corpus(folder)
    worker = Worker(**{"describe": described, "judge": judging(honest), **changes})
    return root, run_orders(root, "ingest", folder / "books", "--scope", "open", worker=worker, seen=seen)


@pytest.fixture(scope="module")
def ingested(tmp_path_factory):
    return shelf_of(tmp_path_factory.mktemp("shelf"))[0]


@pytest.fixture
def root(ingested, tmp_path):
    return shutil.copytree(ingested, tmp_path / "shelf")


def by_code(draft, root, *options):
    return loccit("corpus", "check", "-", "--json", *options, stdin=draft, cwd=root, expect=None).json


def judged(draft, root, *options, judge=honest, name="-"):
    arguments = ("corpus", "check", name, "--worker", "host", "--json", *options)
    run = loccit(*arguments, stdin=draft, cwd=root).json["run"]
    return answer_orders(run, lambda text: check_judges.reply_to(text, judge)).summary


def checks_in(statement):
    return {finding["check"] for finding in statement["findings"]}


def standings(root):
    entries = loccit("corpus", "status", "--json", cwd=root).json["provenance"]
    return {path: standing for entry in entries for path, standing in entry["derived"].items()}


def begin(root, *reads):
    answer = ("--answer", loccit("corpus", "begin", "N", "--json", cwd=root).json["answer"])
    for path in reads:
        loccit("corpus", "read", path, *answer, cwd=root)
    return answer


def test_no_false_line_passes_as_an_answer(root):
    draft = "\n\n".join([*TRUE, *(line for _, line, _ in FALSE)])
    before, code = snapshot(root), by_code(draft, root)
    assert list(map(checks_in, code["statements"])) == [set(), set(), *(found for *_, found in FALSE)]
    assert ({statement["verdict"] for statement in code["statements"]}, code["ok"]) == ({"unjudged"}, False)
    results = judged(draft, root)["statements"]
    passed = [s["verdict"] == "supported" and not s["findings"] for s in results]
    assert passed == [True] * 2 + [False] * len(FALSE)
    assert [s["verdict"] for s in results[-3:]] == ["unsupported"] * 3
    assert snapshot(root) == before
    assert not (root / ".context").exists()


@pytest.mark.parametrize("stage", ["light", "distil"])
def test_no_false_line_passes_as_a_light_reference_or_a_distillation(tmp_path, stage):
    def with_lines(reply, order):
        deep = order.section("Deep reference")
        slug = "eels" if "Quill" in deep else "kiln"
        lines = [line for line in TRUE if f"{slug}.md" in line] + [line for s, line, _ in FALSE if s == slug]
        # Code refuses some at once. The writer drops those, and keeps the rest.
        lines = [line for line in lines if not (order.refusal and re.search("chocolate|90%|lid|USD", line))]
        cited = {"locator": re.search(r"\[V\] \((.*)\)", deep)[1]}
        if stage == "light":
            reply["sections"][0]["points"] = [{"text": line, **cited} for line in lines]
        else:
            concepts = [{"name": "Idea", "text": line, "marker": "AP", **cited} for line in lines]
            reply["distillation"]["key_concepts"] = concepts

    root, result = shelf_of(tmp_path, **{stage: with_lines})
    assert result["ok"]
    place = "references/{0}.md" if stage == "light" else "distillations/review/{0}-review.md"
    written = [(root / place.format(slug)).read_text() for slug in ABOUT]
    kept = [line for text in written for line in text.splitlines() if re.search(r"\(.*L\d+\)$", line)]
    assert len(kept) == 2
    assert ("fed at dusk" in kept[0], "A firing is EUR 40" in kept[1]) == (True, True)
    record = load(root / "references/_audit/kiln.judged.json")
    assert not schema_errors("stored/corpus-judgements", record)
    removed = {
        fault["text"]: fault["objections"] for fault in record["files"][place.format("kiln")]["removed"]
    }
    assert removed.keys() >= {line for *_, line, found in FALSE if not found}
    assert removed[FALSE[5][1]][0].startswith("quote")
    assert set(standings(root).values()) == {"judged"}


def test_a_blockquote_that_drops_its_denial_is_left_out(tmp_path):
    def clip(reply, order):
        if "Quill" in order.section("Deep reference"):
            reply["distillation"]["key_concepts"][0]["quote"] = "keep eels in copper tanks"

    root, _ = shelf_of(tmp_path, distil=clip)
    assert "copper" not in (root / "distillations/review/eels-review.md").read_text()
    assert "\n> " in (root / "distillations/review/kiln-review.md").read_text()
    assert "clipped" in (root / "references/_audit/eels.judged.json").read_text()


def test_a_point_is_judged_by_the_place_that_it_cites(tmp_path):
    filler = "\n".join(f"Shelf number {n} holds green bowls and jugs." for n in range(100, 190))
    write_tree(
        tmp_path, {"farm.txt": f"Barley ripens in the August heat.\n{filler}\nOats like a damp spring.\n"}
    )
    root = new_corpus(tmp_path)

    def points(reply, _):
        texts = ["Barley ripens in the August heat.", "Oats like a damp spring."]
        reply["sections"][0]["points"] = [{"text": text, "locator": "L1"} for text in texts]

    (source,) = run_orders(root, "ingest", tmp_path / "farm.txt", worker=Worker(light=points))["sources"]
    (fault,) = source["judged"]["references/farm-papers.md"]["removed"]
    assert fault["text"] == "Oats like a damp spring."


def test_advice_may_go_beyond_its_source_but_not_against_it(tmp_path):
    def advise(reply, _):
        reply["distillation"]["relevance"] = ["The kiln may be opened hot."]
        reply["distillation"]["key_concepts"][0]["use"] = "Allow 45 minutes for this."

    def judge(statement, texts):
        if "opened hot" in statement:
            return {**check_judges.passes_everything(statement, texts), "verdict": "contradicted"}
        return honest(statement, texts)

    root, _ = shelf_of(tmp_path, distil=advise, judge=judging(judge))
    text = (root / "distillations/review/kiln-review.md").read_text()
    assert ("opened hot" in text, "*In the task:* Allow 45 minutes" in text) == (False, True)
    assert "1 supported, 1 left out as faulty, 3 unjudged" in text


@pytest.mark.parametrize(
    "judge",
    [check_judges.compares_strings, check_judges.looks_for_absent_numbers, check_judges.passes_everything],
)
def test_what_a_careless_judge_passed_is_unjudged_until_it_is_judged_again(tmp_path, judge):
    root, result = shelf_of(tmp_path, judge=judging(judge))
    assert (result["ok"], set(standings(root).values())) == (False, {"unjudged"})
    assert "meaning was not judged" in (root / "references/kiln.md").read_text()
    assert "corpus check references/kiln.md" in str(result["sources"])
    assert "Meaning was not judged in" in loccit("corpus", "build", "a", "--task", "review", cwd=root).out


def test_a_stored_file_is_unjudged_then_judged_then_stale_then_faulty(project):
    path = f"distillations/{TASK}/{OKAFOR}-{TASK}.md"
    (project / path).write_text(
        "# Okafor\n\n## Key Concepts\n\n- Every cut is a wound. [AR] (Why prune, L9)\n\nTake 25 minutes.\n\n"
        "## Worked Example\n\nA grower owns 77 trees (all old).\n"
    )

    def judge(statement, texts):
        return careful()(statement.replace(" (Why prune, L9)", ""), texts)

    assert standings(project)[path] == "unjudged"
    assert "Meaning was not judged" in loccit("corpus", "check", path, cwd=project).out
    assert judged("", project, name=path, judge=judge)["counts"]["supported"] == 1
    assert standings(project)[path] == "judged"
    loccit("corpus", "build", "grower", cwd=project)
    assert standings(project / "apps/grower")[path] == "judged"
    append(project / path, "\n## More\n\n- Wound paint is a cure. [AP] (Where to cut, L20)\n")
    assert standings(project)[path] == "stale"
    assert not judged("", project, name=path, judge=judge)["ok"]
    assert standings(project)[path] == "faulty"
    assert "found faults" in loccit("corpus", "build", "grower", cwd=project, expect=1).out


def test_a_changed_source_makes_its_judgements_stale(root):
    append(root / "sources/converted/kiln.md", "Withdrawn.\n")
    assert [path for path, standing in standings(root).items() if standing == "stale"] == [
        "references/kiln.md",
        "distillations/review/kiln-review.md",
    ]


def test_the_trace_says_what_was_judged_of_the_last_draft(root):
    answer = begin(root, "references/kiln-deep.md")
    draft = "A firing is EUR 40 (kiln.md, clause 4).\n\nGlaze needs 12 coats and 3 hours (kiln.md)."

    def ending():
        return loccit("corpus", "trace", *answer, cwd=root).out.partition("fixed: 0; ")[2].rstrip("*\n")

    assert by_code(draft, root, *answer)["ok"]
    assert ending() == "figures and locators checked: 0 faulty; meaning not judged"
    judged(draft, root, *answer, judge=check_judges.passes_everything)
    assert ending().endswith("0 supported, 0 faulty, 2 unjudged (the judge failed)")
    judged(draft, root, *answer)
    by_code(draft, root, *answer)
    assert ending() == "statements judged against sources: 1 supported, 1 faulty, 0 unjudged"
    record = loccit("corpus", "trace", *answer, "--json", cwd=root).json
    assert not schema_errors("stored/corpus-answer", record)
    check("Another draft altogether.", root, *answer)
    assert ending() == "meaning not judged"


@pytest.mark.parametrize(
    ("reads", "note"),
    [([], "no source was read"), (["references/kiln.md"], "only light references were read")],
)
def test_the_trace_says_when_coverage_was_thin(root, reads, note):
    answer = begin(root, *reads)
    loccit("corpus", "topics", *answer, cwd=root)
    assert f"thin coverage: {note}" in loccit("corpus", "trace", *answer, cwd=root).out


@pytest.mark.parametrize("mode", ["project", "app"])
@pytest.mark.parametrize(
    ("statement", "found"),
    [
        ("Okafor (2019) prunes pears while dormant [AP] (When to prune, L13).", set()),
        ("Pears are pruned while dormant (Okafor, 2019, L13).", set()),
        ("Okafor (2011) prunes pears while dormant.", {"value"}),
        ("Okafor prunes pears while dormant (When to prune, L400).", {"locator"}),
        ("Lindqvist saw silver leaf in 18 of 60 plum trees.", set()),
        ("Okafor saw silver leaf in 18 of 60 plum trees.", {"value"}),
    ],
)
def test_figures_and_locators_are_those_of_the_named_source(project, app, mode, statement, found):
    notes = write_tree(project.parent, {"notes.txt": "My garden is small."}) / "notes.txt"
    for options in ([], ["--input", notes]):
        (checked,) = by_code(statement, app if mode == "app" else project, *options)["statements"]
        assert checks_in(checked) == found


def test_a_page_of_a_pdf_must_hold_the_words(tmp_path):
    pages = ["Barley ripens in the August heat.", "Oats like a damp and early spring."]
    write_tree(tmp_path, {"farm.pdf": make_pdf(*pages)})
    root = new_corpus(tmp_path)
    assert run_orders(root, "ingest", tmp_path / "farm.pdf")["ok"]
    draft = 'Farmson says that "Oats like a damp and early spring" ({}).'
    found = [
        checks_in(by_code(draft.format(p), root)["statements"][0]) for p in ("p2 ¶1", "p. 2", "p. 1", "p. 9")
    ]
    assert found == [set(), set(), {"locator"}, {"locator"}]


def test_an_app_judges_with_its_own_copy_and_says_against_what(app):
    answer = begin(app, f"distillations/{TASK}/{OKAFOR}-{TASK}.md")
    assert judged("Cut just outside the branch collar.", app, *answer)["counts"]["supported"] == 1
    trace = loccit("corpus", "trace", *answer, cwd=app).out
    assert "judged against distillations (1 themselves unjudged): 1 supported" in trace
    for needed in ("skills/check-draft/stages/judge.md", "schemas/replies/check-judge.schema.json"):
        assert (app / ".claude" / needed).is_file()


def test_a_source_without_its_text_is_named_and_convicts_nothing(project):
    (project / f"sources/converted/{OKAFOR}.md").unlink()
    draft = "Okafor likes 77 ladders. Lindqvist is right."
    result = judged(draft, project)
    assert (result["statements"][0]["verdict"], list(result["read"]["unreadable"])) == (
        "unjudged",
        [f"{OKAFOR}.md"],
    )
    alone = loccit("corpus", "check", "-", stdin="Okafor likes ladders.", cwd=project, expect=2)
    assert "nothing to check against" in alone.err


def test_an_empty_or_missing_draft_is_an_error(project):
    assert "holds no text" in loccit("corpus", "check", "-", stdin=" \n", cwd=project, expect=2).err
    assert "gone.md" in loccit("corpus", "check", "gone.md", cwd=project, expect=2).err


PARAPHRASES = {
    "Nobody should open the kiln above 200 degrees.": "The kiln must never be opened above 200 degrees",
    "Glazing takes 3 coats and 12 hours.": "Glaze needs 3 coats and 12 hours",
    "The potter is not the only user.": "The potter is a non-exclusive user of the kiln",
    "Each firing is priced at EUR 40.": "A firing costs EUR 40",
    "On 2 days' notice the studio may call a firing off.": "the studio may cancel it on 2 days' notice",
}


def is_near_copy(text, quote):
    return text != quote and difflib.SequenceMatcher(None, text, quote).ratio() > 0.85


AUDITORS = {
    "passes only copies": lambda text, quote: text == quote,
    "passes what holds a copy": lambda text, quote: quote in text,
    "fails only near copies": lambda text, quote: not is_near_copy(text, quote),
    "looks for absent numbers": lambda text, _: (
        set(re.findall(r"\d+", text)) <= set(re.findall(r"\d+", KILN))
    ),
}


def audited_by(folder, is_true):
    claims = [{"text": t, "quote": q, "marker": "AP", "role": "point"} for t, q in PARAPHRASES.items()]
    worker = Worker(
        read=lambda reply, _: reply["parts"][0].update(claims=claims),
        audit=lambda _, order: audit_reply(order, is_true),
    )
    write_tree(folder, {"kiln.md": KILN})
    seen = []
    (source,) = run_orders(new_corpus(folder), "ingest", folder / "kiln.md", worker=worker, seen=seen)[
        "sources"
    ]
    return source, [order for order in seen if order.stage == "audit"]


@pytest.mark.parametrize("auditor", AUDITORS)
def test_an_auditor_who_reads_only_strings_or_numbers_voids_the_audit(tmp_path, auditor):
    source, _ = audited_by(tmp_path, AUDITORS[auditor])
    assert "the auditor failed its tests twice" in source["reason"]


def test_plants_are_the_reader_s_own_words_with_one_change(tmp_path):
    def is_true(text, quote):
        is_claim = meaning(text) in map(meaning, PARAPHRASES)
        return is_claim or meaning(
            text.rpartition(": ")[2].removeprefix("According to the author, ")
        ) == meaning(quote)

    source, (order,) = audited_by(tmp_path, is_true)
    assert (source["status"], source["claims"]) == ("ingested", len(PARAPHRASES))
    items = audited_items(order)
    plants = [text for _, text, quote in items if not is_true(text, quote)]
    assert "Glazing takes 12 coats and 3 hours." in plants or "Glazing takes 3 coats and 12 days." in plants
    assert all(AUDITORS["looks for absent numbers"](plant, "") for plant in plants)
    assert not [text for _, text, quote in items if text == quote]
