import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._corpus.quotes.quotations import quotations_in, quoted_spans
from loccit._corpus.quotes.sieve import Probe, sieve_of
from loccit._corpus.quotes.texts import quotable_source
from loccit._evidence.quotes.markdown_texts import QuotableText, Quotation
from support.commands import edit, loccit, write_tree
from support.corpus_library import LINDQVIST, OKAFOR, TASK, append, check
from support.paths import EXAMPLES

QUARTER = "never remove more than a quarter of the crown"
HARVEST = "prune stone fruit just after harvest"


def verdicts(report):
    return ["WRONG" if result.get("misattributed") else result["status"] for result in report["results"]]


def test_the_example_draft_gets_each_verdict(project):
    workspace = project.parents[1]
    report = loccit("check-quotes", "draft.md", "--json", cwd=workspace, expect=1).json
    assert verdicts(report) == ["ok", "ok", "MISSING", "WRONG", "LAYER"]
    assert (report["mode"], report["checked"], report["failures"]) == ("project", 5, 3)
    assert report["results"][2]["closest"] == "wound paint is"
    assert "is not a cure" in report["results"][2]["nearest"]
    assert "WRONG AUTHOR" in loccit("check-quotes", "draft.md", cwd=workspace, expect=1).out


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        (f"Okafor says “{QUARTER}”.", ["ok"]),
        (f'"{QUARTER.capitalize()}," says Okafor.', ["ok"]),
        (f'It is a rule: "{QUARTER}." (Okafor, p. 3)', ["ok"]),
        (f'*Pruning Basics* (ch. 2, by A. B.) has "{QUARTER}".', ["ok"]),
        ('Okafor says "never remove more than\na quarter of the crown".', ["ok"]),
        ('Okafor says "never remove more than\na third of the crown".', ["MISSING"]),
        ('Okafor: "[n]ever remove more than … of the *crown*".', ["ok"]),
        ('Okafor: "a reason for each … every cut is".', ["MISSING"]),
        ('Okafor: "always … cut … everything … down".', ["MISSING"]),
        ('Lindqvist found that "8 of 60 plum trees pruned in January" fell ill.', ["MISSING"]),
        (f'Okafor cuts 2" stubs, and says "{QUARTER}".', ["ok"]),
        (f'Okafor says "{QUARTER}", while Lindqvist says "{HARVEST}".', ["ok", "ok"]),
        (f'Lindqvist says "{QUARTER}", while Okafor says "{HARVEST}".', ["WRONG", "WRONG"]),
        (f'"{QUARTER}," says Okafor, and "{HARVEST}," says Lindqvist.', ["ok", "ok"]),
        (f'Both agree: "{QUARTER}" (Okafor) and "{HARVEST}" (Lindqvist).', ["ok", "ok"]),
        (f'Unlike Lindqvist, Okafor says "{QUARTER}".', ["ok"]),
        (f'Unlike Lindqvist, Okafor says "{QUARTER}" and "every cut is a wound".', ["ok", "ok"]),
        (f'Unlike Okafor, Lindqvist says "{HARVEST}", which Okafor never did.', ["ok"]),
        ("> Never remove more than a quarter\n> of the crown.\n> — Adaeze Okafor", ["ok"]),
        ("> Never remove more than a quarter\nof the trunk.\n\n— Okafor", ["MISSING"]),
        (f'> "{QUARTER}" [V] (Lindqvist, L3)', ["WRONG"]),
        ("Okafor writes:\n\n> Every cut is a wound.\n>\n> Every wound is a cut.", ["ok", "MISSING"]),
        ('Okafor lists:\n\n- "every cut is a wound"\n- "every wound is a cut"', ["ok", "MISSING"]),
        ('Okafor wrote "The Care of Old Apple Trees" and likes "light".', []),
    ],
)
def test_verdicts(project, draft, expected):
    assert verdicts(check(draft, project)) == expected


def test_what_is_not_checked_is_listed(project):
    draft = f'Okafor is brief. Someone said "all trees want a haircut".\n\nOkafor: "{"word " * 130}end"'
    report = check(draft, project, expect=0)
    assert (report["checked"], report["unattributed"], len(report["not_checked"])) == (0, 1, 2)
    assert verdicts(check(draft, project, "--all", expect=1)) == ["MISSING"]


@pytest.mark.parametrize(
    "quote",
    [
        "wound paint is … a cure: it traps",
        "prune stone fruit [not] just after harvest",
        "wound paint is … cure",
        "wound paint is [a real] cure",
        "paint … a cure: it traps",
    ],
)
def test_a_changed_negation_gets_a_caution(project, quote):
    (result,) = check(f'Okafor and Lindqvist: "{quote}"', project)["results"]
    assert "negation" in result["caution"]


@pytest.mark.parametrize(
    ("quote", "word"),
    [
        ("never remove more than a quarter … annually", "annually"),
        ("seldom … more than a quarter of the crown", "seldom"),
        ("never remove more … half … of the crown", "half"),
        ("never remove more than a quarter … crown.", None),
        ("[N]ever … more than a quarter of the crown", None),
        ("never remove more than a quarter of the [tree's] crown[s]", None),
    ],
)
def test_a_lone_word_leaves_the_verdict_but_is_looked_for(project, quote, word):
    (result,) = check(f'Okafor: "{quote}"', project, expect=0)["results"]
    assert f'"{word}" is not in the source' in result["caution"] if word else "caution" not in result


@pytest.mark.parametrize(
    ("draft", "listed"),
    [
        ("Okafor says 'every wound isn't a cut'.", ["every wound isn't a cut"]),
        ("Okafor says ‘every wound is a cut’.", ["every wound is a cut"]),
        ("Okafor's trees and the growers' tools don't date from the '90s or the growers' youth.", []),
        ("Okafor says \"every 'cut is a wound'\", in `echo 'one two three four'`.", []),
    ],
)
def test_single_quotation_marks_are_listed_as_not_checked(project, draft, listed):
    assert [entry["quote"] for entry in check(draft, project)["not_checked"]] == listed


def test_the_nearest_text_never_joins_two_marked_passages(app):
    append(
        app / f"distillations/{TASK}/{OKAFOR}-{TASK}.md", '\n"Saws go blunt" [V], "ladders fall over" [V]\n'
    )
    (result,) = check('Okafor: "saws go blunt and ladders fall over"', app, expect=1)["results"]
    assert "blunt … ladders" in result["nearest"]


def test_an_app_trusts_only_marked_text(app):
    append(
        app / f"distillations/{TASK}/{OKAFOR}-{TASK}.md",
        '\nShe says "the collar seals the wound" [V]. So ask "where is the collar now".\n'
        "\n- A whole line that is verbatim [V] (Ch 1)\n"
        '\nIt is `[V]` in the deep reference that "pruning is mostly about light".\n',
    )
    quotes = [
        QUARTER,
        "a whole line that is verbatim",
        "where is the collar now",
        "pruning is mostly about light",
        "the collar seals the wound where is the collar",
        "the pruner should be able to give a reason",
    ]
    report = check("\n\n".join(f'Okafor: "{quote}"' for quote in quotes), app, expect=1)
    assert verdicts(report) == ["ok", "ok", "ok", "LAYER", "MISSING", "MISSING"]
    assert ["caution" in result for result in report["results"][:3]] == [False, False, True]


def test_a_project_never_looks_in_distillations(project):
    assert verdicts(check('Okafor: "spreads the work over three winters"', project)) == ["MISSING"]


def test_the_cache_follows_the_source(project):
    assert verdicts(check(f'Okafor: "{QUARTER}"', project)) == ["ok"]
    edit(project / f"sources/converted/{OKAFOR}.md", "quarter", "portion")
    assert verdicts(check(f'Okafor: "{QUARTER}"', project)) == ["LAYER"]


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: data[:-20] + bytes(20)])
def test_a_damaged_sieve_hides_nothing(project, tmp_path, monkeypatch, damage):
    monkeypatch.setenv("LOCCIT_CACHE_DIR", str(tmp_path / "cache"))
    check(f'Okafor: "{QUARTER}"', project)
    (sieve,) = (tmp_path / "cache").rglob("sieve-*")
    sieve.write_bytes(damage(sieve.read_bytes()))
    assert verdicts(check(f'Okafor: "{QUARTER}"', project)) == ["ok"]


@given(*[st.lists(st.text("abcé樹", min_size=1, max_size=9), max_size=20).map(" ".join)] * 3)
def test_a_sieve_never_rules_out_a_passage_of_its_text(before, passage, after):
    text = QuotableText.of(f"{before} {passage} {after}")
    assert Probe(Quotation(passage)).may_be_in(sieve_of(text.letters))


def test_an_absent_source_is_named(project):
    (project / f"sources/converted/{LINDQVIST}.md").unlink()
    (result,) = check(f'Lindqvist: "{HARVEST}"', project, expect=1)["results"]
    assert result["status"] == "LAYER"
    assert "no converted text" in result["fix"]


def test_inputs_come_first(project, tmp_path):
    notes = (
        write_tree(tmp_path, {"notes.txt": "My café tree is sick again.\r\n".encode("utf-16")}) / "notes.txt"
    )
    assert verdicts(check('You wrote "my café tree is sick".', project, "--input", notes)) == ["input"]


def test_without_a_corpus_every_quotation_is_checked_against_the_inputs(tmp_path):
    write_tree(tmp_path, {"lease.html": "<p>The tenant shall <b>not</b> sublet the flat.</p>"})
    draft = 'It says "the tenant shall not sublet". It says "the tenant shall sublet the flat".'
    report = check(draft, tmp_path, "--input", "lease.html", expect=1)
    assert (report["mode"], verdicts(report)) == ("inputs", ["input", "MISSING"])
    assert "shall not sublet" in report["results"][1]["nearest"]
    assert "--input" in loccit("check-quotes", "-", stdin=draft, cwd=tmp_path, expect=2).err


def test_root_names_the_corpus(tmp_path):
    root = EXAMPLES / "corpus/corpus.commons/orchard"
    assert verdicts(check(f'Okafor: "{QUARTER}"', tmp_path, "--root", root)) == ["ok"]
    loccit("check-quotes", "-", "--root", tmp_path, stdin="", expect=2)


@given(st.text('ab .\n>"“”([*)]-—', max_size=60))
def test_any_draft_can_be_scanned(text):
    edges = [edge for span in quoted_spans(text) for edge in span]
    assert edges == sorted(edges)
    assert all(1 <= quotation.line <= text.count("\n") + 1 for quotation in quotations_in(text))


@pytest.mark.parametrize("dead", ["~~{}~~", "<!-- {} -->", "[Deleted by A: {}]"])
def test_text_that_is_not_live_bears_out_no_quotation(dead):
    source = quotable_source(f"Prune in winter. {dead.format('Always seal [each] wound.')} Then rest.")
    assert source.find(Quotation("Prune in winter")) and source.find(Quotation("Then rest"))
    assert not source.find(Quotation("Always seal"))
