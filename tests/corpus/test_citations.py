"""The address and the spelling that a quotation gets in a reference."""

import re

import pytest

from support.commands import loccit, write_tree
from support.corpus_library import Worker, check, new_corpus, run_orders

SAME = "Leave the gate shut until morning"
BETWEEN = "Sheep wander when the wind is high"
LAST = "Cattle keep to the lower field"


def ingest(folder, text, *parts, **changes):
    """Each part is a list of (section, quote). Returns the corpus, and each claim's quotation and locator."""
    write_tree(folder, {"books/farm.md": text})
    root = new_corpus(folder)
    claim = {"text": "Point 1 holds.", "marker": "AP", "role": "point"}
    noted = [
        {"title": f"Part {n}", "claims": [{**claim, "section": s, "quote": q} for s, q in part]}
        for n, part in enumerate(parts)
    ]
    worker = Worker(read=lambda reply, _: reply.update(parts=noted), **changes)
    assert run_orders(root, "ingest", folder / "books", "--scope", "open", worker=worker)["ok"]
    assert not loccit("corpus", "validate", "--json", cwd=root).json["findings"]
    return root, re.findall(r'"(.*)" \[V\] \((.*)\)', (root / "references/farm-papers-deep.md").read_text())


def rules(heading="## {}"):
    """SAME stands on lines 4 and 9, and both rules are mentioned before either."""
    first, second = heading.format("Rule D (fog)"), heading.format("Rule E (wind)")
    mention = "See Rule D (fog) and Rule E (wind)."
    return f"{mention}\n\n{first}\n{SAME}.\n\n{BETWEEN}.\n\n{second}\n{SAME}.\n{LAST}.\n"


@pytest.mark.parametrize("heading", ["## {}", "### 4.2 {}", "**{}**", "{}", "**{}.** In short:"])
def test_repeated_words_are_cited_under_the_heading_that_the_reader_named(tmp_path, heading):
    _, cited = ingest(tmp_path, rules(heading), [("Rule E (wind)", SAME), ("Rule D (fog)", SAME)])
    assert [locator for _, locator in cited] == ["Rule E wind, L9", "Rule D fog, L4"]


@pytest.mark.parametrize(
    ("parts", "locators"),
    [
        ([[("", BETWEEN), ("", SAME)]], ["L6", "L9"]),
        ([[("", SAME), ("", LAST)]], ["L9", "L10"]),
        ([[("", LAST)], [("", SAME), ("", BETWEEN)]], ["L10", "L4", "L6"]),
        ([[("", SAME)], [("", SAME)]], ["L4", "L9"]),
    ],
)
def test_without_a_heading_the_neighbouring_claims_decide(tmp_path, parts, locators):
    assert [locator for _, locator in ingest(tmp_path, rules(), *parts)[1]] == locators


def test_a_heading_that_does_not_hold_the_words_is_not_cited(tmp_path):
    text = f"## Preface\nNothing yet.\n{rules()}"
    _, cited = ingest(tmp_path, text, [("Preface", SAME), ("Rule E (wind)", BETWEEN), ("Invented", LAST)])
    assert [locator for _, locator in cited] == ["L6", "L8", "L12"]


def test_a_distillation_cites_the_occurrence_that_its_concept_rests_on(tmp_path):
    root, _ = ingest(
        tmp_path,
        rules(),
        [("Rule D (fog)", SAME), ("Rule E (wind)", SAME)],
        distil=lambda r, _: r["distillation"]["key_concepts"][0].update(locator="Rule E wind, L9"),
    )
    text = (root / "distillations/review/farm-papers-review.md").read_text()
    assert f'> "{SAME}" [V] (Rule E wind, L9)' in text


@pytest.mark.parametrize(
    ("text", "quote", "written"),
    [
        ("**2a.** Is it shut?\n\n**2b.** Is it _very_ dry?", "Is it shut? **2b.** Is it _very_ dry?",
         "Is it shut? 2b. Is it very dry?"),
        ("**The old gate** is never locked.", "old gate** is never locked", "old gate is never locked"),
        ("> The gate is\n> never locked.", "The gate is\n> never locked", "The gate is never locked"),
        ("Ask [the vet](a.html) about it.", "Ask [the vet](a.html) about it", "Ask the vet about it"),
        ("It is **always** 2 * 3 rails.", "It is **always** 2 * 3 rails", r"It is always 2 \* 3 rails"),
        ("Pass **kwargs to the gate.", "Pass **kwargs to the gate", r"Pass \*\*kwargs to the gate"),
        ("Call the __init__ of a gate.", "Call the __init__ of a gate", r"Call the \_\_init\_\_ of a gate"),
        ("Keep gate #4 at > 2 m high.", "Keep gate #4 at > 2 m high", "Keep gate #4 at > 2 m high"),
    ],
)  # fmt: skip
def test_a_quotation_loses_markdown_and_keeps_marks_that_are_text(tmp_path, text, quote, written):
    root, cited = ingest(tmp_path, f"{text}\n", [("", quote)])
    assert cited[0][0] == written
    assert check(f'Farmson: "{written}"', root)["results"][0]["status"] == "ok"
