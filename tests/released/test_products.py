"""A release's knowledge base, corpus, app, code record and planning contexts open whole."""

import json
import re

from support import code_read_world, corpus_library
from support.commands import edit, snapshot
from support.kb_project import RUBRIC

ORCHARD = "corpus.commons/orchard"


def test_a_knowledge_base_keeps_its_evidence_and_entries(unpack):
    kb = unpack("kb")
    assert kb.json("kb", "doctor", "--strict")["findings"] == []
    ledger = {row["source"]: row["ev_coverage"] for row in kb.json("kb", "ledger", "show")["rows"]}
    assert ledger == {"LEASE": "EV-001..EV-004", "NOTICE": "EV-005..EV-006"}
    [rent] = kb.json("kb", "evidence", "show", "EV-002")["rows"]
    assert (rent["quote"], rent["locator"]) == ("The rent is 4,000 crowns a month", "L6")
    assert (rent["confidence"], rent["contradictions"]) == ("low", ["C-001"])
    assert "4,400 crowns" in kb("kb", "ask", "What is the rent?").out
    for entry in ("Who insures the shed?", "The leased building", "The lease is signed"):
        assert entry in kb("kb", "search", entry).out
    assert "2 unchanged" in kb("kb", "ground", "--all").out
    page = kb.folder / ".context/site/kb/topics/shed-lease/index.html"
    page.unlink()
    kb("kb", "site", "build")
    assert "Disputed in" in page.read_text(encoding="utf-8")


def test_a_knowledge_base_names_the_one_row_that_a_change_breaks(unpack):
    kb = unpack("kb")
    edit(kb.folder / "sources/lease.md", "90 days", "30 days")
    assert set(re.findall(r"EV-\d+", kb("kb", "doctor").out)) == {"EV-004"}


def test_an_open_pass_can_be_finished(unpack):
    kb = unpack("kb_open_pass")
    sources = kb.json("kb", "pass", "status")["sources"]
    assert [(s["name"], s["decision"], s["parts_read"]) for s in sources] == [
        ("LEASE", "admitted", [1]),
        ("NOTICE", "admitted", [1]),
    ]
    kb("kb", "evidence", "contradict", "EV-002", "EV-005", "--summary", "Which?", "--resolved-by", "The bank")
    kb("kb", "topic", "new", "Shed lease")
    (kb.folder / "page.md").replace(kb.folder / ".context/kb/topics/shed-lease/index.md")
    kb("kb", "pass", "finish", *RUBRIC)
    assert [row["state"] for row in kb.json("kb", "ledger", "show")["rows"]] == ["topic-page-drafted"] * 2
    assert kb.json("kb", "doctor")["ok"]


def test_a_corpus_routes_and_checks_quotations(unpack):
    corpus = unpack("corpus")
    assert "0 errors, 0 warnings" in corpus("corpus", "validate").out
    status = corpus.json("corpus", "status")
    assert (status["sources"], status["concepts"], status["topics"], status["absent"]) == (3, 7, 3, [])
    assert [source["audit"]["judged"] for source in status["provenance"]] == [4, 6, 2]
    assert corpus("corpus", "match", "When should plums be pruned?").out.startswith("000 lindqvist")
    assert "The hay is left to dry for three days" in corpus("corpus", "search", "hay").out
    failures = re.findall(r"(?m)^line (\d+): ([A-Z ]+) ", corpus("check-quotes", "draft.md", expect=1).out)
    assert failures == [("8", "MISSING"), ("9", "WRONG AUTHOR"), ("10", "LAYER")]


def test_a_corpus_takes_a_further_source(unpack):
    corpus = unpack("corpus")
    root = corpus.folder / ORCHARD
    before = snapshot(root / "references")
    corpus_library.run_orders(root, "ingest", corpus.folder / "books/hedge.txt")
    assert corpus.json("corpus", "status")["sources"] == 4
    after = snapshot(root / "references")
    assert [name for name in before if after[name] != before[name]] == ["slug-table.json"]
    corpus("corpus", "validate")


def test_an_app_answers_as_it_stands(unpack):
    app = unpack("corpus")
    app.folder = (app.folder / ORCHARD / "apps/grower").rename(app.folder.parent / "moved")
    status = app.json("corpus", "status")
    assert (status["mode"], status["sources"], status["lenses"]) == ("app", 2, ["weekend-grower"])
    assert "lindqvist-stone-fruit" in app("corpus", "match", "When should plums be pruned?").out
    draft = 'Lindqvist found that "{} of 60 plum trees pruned in January developed silver leaf".'
    app("check-quotes", "-", stdin=draft.format(18))
    app("check-quotes", "-", stdin=draft.format(28), expect=1)


def test_building_an_app_again_leaves_none_of_the_release_s_code(unpack):
    corpus = unpack("corpus")
    app = corpus.folder / ORCHARD / "apps/grower"
    corpus("corpus", "build", "grower")
    receipt = json.loads((app / ".loccit-app.json").read_bytes())
    assert set(snapshot(app)) - {".loccit-app.json"} == set(receipt["files"])
    # The archive holds the release's scripts as empty files.
    assert (app / ".claude/scripts/check_quotes.py").stat().st_size > 0


def modules_of(skills, **options):
    [project] = skills.json("code", "status", "skills", **options)["projects"]
    return {module["name"]: module for module in project["modules"]}


def test_a_code_record_keeps_its_verdicts_and_places_no_order(unpack):
    skills = unpack("code")
    modules = modules_of(skills)
    assert {name: (module["status"], module["rounds"]) for name, module in modules.items()} == {
        "orders": ("verified", 2),
        "stock": ("verified", 1),
    }
    assert modules["orders"]["scores"]["regression"] == {"passed": 8, "total": 8}
    again = skills.json("code", "read", "shop", "skills", "--modules", "all", "--worker", "host")
    assert again["complete"] and not again.get("orders")
    assert [module["statements"] for module in again["modules"]] == [None, None]
    assert "statements unjudged" in skills("code", "status", "skills").out
    skill = (skills.folder / "skills/shop-dr-stock/SKILL.md").read_text()
    assert "`verified` at commit" in skill and "Its statements are unjudged." in skill


def test_a_code_record_names_the_module_that_a_commit_changes(unpack):
    skills = unpack("code")
    code_read_world.commit(skills.folder / "shop", {"src/shop/stock/rules.py": code_read_world.rules(61)})
    modules = modules_of(skills, expect=1)
    assert [name for name, module in modules.items() if module["stale"]] == ["stock"]


def test_planning_contexts_are_fresh_until_a_source_changes(unpack):
    plan = unpack("plan")
    plan("plan", "validate")
    assert [context["status"] for context in plan.json("plan", "check")["contexts"]] == ["fresh"] * 5
    corpus_library.append(plan.folder / "docs/decisions/technical-decisions-loans-desk.md", "\nA remark.\n")
    contexts = plan.json("plan", "check", expect=1)["contexts"]
    stale = [context["path"] for context in contexts if context["status"] != "fresh"]
    assert stale == ["docs/phases/phase-03-loans-desk/context.md"]
    plan("plan", "context", "loans-desk", "--correlate", "time-zones")
    plan("plan", "check")
