"""Documents as people and models write them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._plan.inputs.decision import parse_decisions, without_option_prefix
from loccit._plan.inputs.decisions_docs import DecisionsDoc
from loccit._plan.inputs.findings import Findings
from loccit._plan.inputs.inventory import parse_inventory
from loccit._plan.inputs.phases import parse_plan
from loccit._plan.inputs.project import PlanningFile
from loccit._store.markdown.table_scanner import split_row
from support.commands import snapshot
from support.plan_project import LOANS, PLAN, inventory, td

PLAN_PATH = "docs/project-plan.md"


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n"), ("utf-8", "\r")]
)
def test_encodings_and_line_ends(project, encoding, newline):
    project.doc("desk", [4], td(Recommendation="**Option A (Sino)** — É a solução mais fácil de manter."))
    project.write("docs/inventories/screen-inventory-phase-04-desk.md", inventory())
    inputs, clean = snapshot(project.root), project.context("4").body
    for path, data in inputs.items():
        project.write(path, data.decode().replace("\n", newline).encode(encoding))
    assert project.context("4").body == clean


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("## Phase 03 — Loans", "### Fase 3 - Loans"),
        ("## Phase 03 — Loans", "## **PHASE 03: Loans** ##"),
        ("## Phase 03 — Loans", "## 3. Phase 03 – Loans"),
        ("**Deliverables:**", "Entregáveis:"),
        ("**Deliverables:** reminder e-mails", "**Deliverables**: **reminder e-mails**"),
        ("**Deliverables:** reminder e-mails", "**Deliverables: reminder e-mails**"),
        ("**Deliverables:** reminder e-mails", "**Deliverables:**\n\n- reminder e-mails"),
        ("**Deliverables:** reminder e-mails", "### Deliverables\n\nreminder\ne-mails"),
        ("\n**Deliverables:** reminder e-mails", "- **Entregáveis:**\n  - reminder e-mails"),
        ("\n**Out of scope:**", "Fora do escopo:"),
        ("- Check out", "**Capabilities:**\n1. Check out"),
        ("- Overdue reminders, sent daily", "* [x] Overdue reminders,\n  sent daily"),
        ("Lend tools.", "Lend.\n\n```\n## Phase 04 — Fake\n- Fake\n```\n<!--\n- Hidden\n-->"),
    ],
)
def test_spellings_of_the_plan(project, old, new):
    project.doc("loans", [3])
    clean = project.context("3").body
    project.edit(PLAN_PATH, old, new)
    context = project.context("3")
    assert (context.body, context.err) == (clean, "")


def test_a_portuguese_dependency_line_is_kept_as_written(project):
    project.doc("loans", [3])
    project.edit(PLAN_PATH, "> Depends on: Phase 01, Phase 02\n", "> **Depende de:** Fase 01")
    assert "**Sequencing notes:** Depende de: Fase 01\n" in project.context("3").text


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *(
            ("[3]", new)
            for new in ("[03]", '["03"]', "3", '"03"', "\n  - 3", "\n\t- '003'", "[Phase 03] # note")
        ),
        ('scope_type: "phase"', "Scope-Type: Phase\nscope_description: Loans: in and out"),
        ("## TD-01: Topic", "### **TD-1 — Topic**"),
        ("**Scope:** Backend", "Escopo: **backend**"),
        ("Backend\n\n**Capability:**", "Backend | **Capacidade**:"),
        ("\n\n**", "\n**"),
        ("\n\n**", "\n- **"),
        ("**", ""),
        ("**Recommendation:** Because.", "### Recomendação\n\nBecause."),
        ("**Decision:** A", "**Decisão:** **A**\n\n---\n\n## Summary\n\n| TD-01 | A |"),
        ("**Decision:** A", "**Decision:**\n\nA\n\n**Libraries:** -"),
        ("**Recommendation", "**Context:** We must make a\ndecision: soon.\nDecision: B\n\n**Recommendation"),
        ("**Recommendation", "**Context:**\n~~~\n## TD-02: Fake\n**Decision:** B\n~~~\n**Recommendation"),
        ("**Recommendation", "### Option A: One\n**Libraries:** leak\n- **Pros:** few\n\n**Recommendation"),
    ],
)
def test_spellings_of_a_decisions_doc(project, old, new):
    project.doc("loans", [3])
    clean = project.context("3").body
    project.edit(LOANS, old, new)
    context = project.context("3")
    assert (context.body, context.err) == (clean, "")


@pytest.mark.parametrize(("written", "number"), [("08", 8), ("010", 10)])
def test_leading_zeros_are_not_octal(written, number):
    text = f"---\nscope_type: phase\nrelated_phases: [{written}]\n---\n"
    assert DecisionsDoc("x", PlanningFile("x.md", text, 0)).phase == number


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Option A (Job) — Why.", "Why."),
        ("**Option A (Job)** — Why.", "Why."),
        ("**Option A (Job) —** **Why** so.", "**Why** so."),
        ("**Option B** (`run()` (v2)) - Why.", "Why."),
        ("**Option C: Job** – Why.", "Why."),
        ("**Option B (Job)**. Why.", "Why."),
        ("Option A — Why.", "Why."),
        ("**Option A — Job** because.", "**Job** because."),
        ("**Nightly job** — Why.", "**Nightly job** — Why."),
        ("Optional fields — Why.", "Optional fields — Why."),
        ("Option A (Job)", "Option A (Job)"),
    ],
)
def test_the_option_prefix(written, kept):
    assert without_option_prefix(written) == kept


@pytest.mark.parametrize(
    ("written", "status"),
    [
        (text, "pending")
        for text in ("_[pending]_", "**[Pending]**", "_[pendente]_ até março", "pending", "", None)
    ]
    + [(text, "decided") for text in ("**A**", "B (pending queue)", "No cache")],
)
def test_pending_or_decided(written, status):
    (decision,) = parse_decisions("x", td(Decision=written), Findings("x.md"))
    assert decision.status == status


def test_a_long_recommendation_is_kept_whole_on_one_line(project):
    text = "Use it.\n\n- Fast\n\n**Caveat:** slow start.\n\n```\n## not a heading\n```"
    project.doc("loans", [3], td(Recommendation=text, Libraries="\n- a\n- b"))
    assert project.context("3")["Decisions Detail"].split("\n")[2:] == [
        "**Recommendation:** Use it. - Fast **Caveat:** slow start. `## not a heading`",
        "**Decision:** A",
        "**Libraries:** a, b",
    ]


def test_a_missing_recommendation_is_marked(project):
    project.doc("loans", [3], td(Recommendation=None))
    context = project.context("3")
    assert "**Recommendation:** _[missing — decisions doc malformed]_" in context.text
    assert f"{LOANS}:6: loans/TD-01 has no Recommendation" in context.err


def test_pipes_stay_inside_their_cells(project):
    project.edit(PLAN_PATH, "- Check out", "- Check in | out")
    project.doc("loans", [3], td(topic="a | b", Capability="Check in | out", Decision=r"`x|y` or p\|q"))
    context = project.context("3")
    row = split_row(context["Decisions Index"].split("\n")[2])
    assert row[3:] == ["a | b", "decided", "`x|y` or p|q", "—"]
    assert r"| Check in \| out | loans/TD-01 |" in context["Capability Coverage"]


@pytest.mark.parametrize(
    ("path", "old", "new", "code", "line", "message"),
    [
        (LOANS, "[3]", "[three]", 2, 3, "related_phases must be a list of phase numbers"),
        (LOANS, "[3]", "[3", 2, 3, "related_phases"),
        (LOANS, "[3]", "[]", 2, 3, "related_phases must hold exactly one"),
        (LOANS, "[3]", "[3, 4]", 0, 3, "related_phases of a `phase` doc"),
        (LOANS, '"phase"', "epic", 2, 2, "scope_type must be"),
        (LOANS, "[3]\n---", "[3]\n", 2, 1, "no frontmatter"),
        (
            LOANS,
            "[3]",
            "[3]\ncovers_capabilities: [Overdue reminders, sent daily]",
            0,
            4,
            "'sent daily' is no",
        ),
        (LOANS, "Backend", "Mobile", 0, 8, "loans/TD-01 needs a Scope"),
        (LOANS, "## TD-01:", "## Decision one:", 0, 14, "this Decision is outside any TD"),
        (LOANS, ":** A", ":** A\n\n**Note:** more", 0, 16, "'**Note:** more' belongs to no field"),
        (LOANS, ":** A", ":** A\n\n**Decision:** B", 0, 16, "this field repeats line 14"),
        (LOANS, ":** A", ":** TBD", 0, 14, "'TBD' counts as decided"),
        (LOANS, ":** A", ":** A\n**Renders in:** paper", 0, 15, "Renders in should be"),
        (LOANS, ":** A", ":** A\n**Revisions:**\n- 01/02/2026 — x", 0, 16, "this revision has no date"),
        (LOANS, "Because.", "Because.\n```", 2, 13, "this code fence is never closed"),
        (PLAN_PATH, "## Phase 04", "## Phase 03", 2, 26, "phase 03 is already defined on line 13"),
        (PLAN_PATH, "## Phase 04 —", "## Phase 04.1 —", 0, 26, "not read as a phase"),
        (PLAN_PATH, "Lend tools.", "**Risks:** theft", 0, 17, "the label of"),
        (PLAN_PATH, "Lend tools.", "| a | b |", 0, 17, "this table is not copied"),
    ],
)
def test_what_is_not_understood_is_reported_with_its_line(project, path, old, new, code, line, message):
    project.doc("loans", [3])
    project.edit(path, old, new)
    assert f"{path}:{line}: {message}" in project.run("context", "3", expect=code).err
    assert f"{path}:{line}: {message}" in project.run("validate", expect=1).out


def test_a_doc_that_cannot_belong_here_only_warns(project):
    project.doc("loans", [3])
    project.doc("odd", [4], scope_type="epic")
    project.write("docs/decisions/technical-decisions-notes.md", "Just notes\n")
    project.write("docs/decisions/technical_decisions_x.md", "Just notes\n")
    warnings = project.context("3").err
    assert all(name in warnings for name in ("-odd.md:2:", "-notes.md:1:", "_x.md:1:"))


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"\x89PNG\r\n\x1a\n\0\0", "is not a text file"), (b"a" * (8 * 1024 * 1024 + 1), "limit of 8 MiB")],
    ids=["binary", "huge"],
)
def test_unusable_files(project, content, message):
    project.write(LOANS, content)
    assert message in project.abort("3", expect=2)


SENTENCE = st.lists(st.text("abcé,|;", min_size=1, max_size=8).map("w{}".format), min_size=1, max_size=20)


@given(SENTENCE, st.data())
def test_wrapping_never_changes_a_recommendation(words, data):
    wrapped = "".join(word + data.draw(st.sampled_from([" ", "\n", "\n  ", "  \n"])) for word in words)
    (decision,) = parse_decisions("x", td(Recommendation=wrapped), Findings("x.md"))
    assert decision.recommendation == " ".join(words)


LINES = (PLAN + td(Revisions="\n- 2026-01-02 — x") + inventory()).split("\n")
LINES += ["---", "```", "<!--", "-->", "|", "- ", ">", "**", "##", "\\", "related_phases: [", "a: b"]


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=8), max_size=40))
def test_any_jumble_is_parsed_or_reported_on_a_real_line(lines):
    source = PlanningFile("x.md", "\n".join(lines).replace("\r", ""), 0)
    doc, plan = DecisionsDoc("x", source), parse_plan(source)
    found = [*doc.decisions, *doc.body_findings, *doc.header_findings, *plan.findings, *plan.phases.values()]
    found += parse_inventory(source).findings
    assert all(1 <= item.line <= source.text.count("\n") + 1 for item in found)


def test_a_section_after_the_last_phase_is_not_part_of_it(project):
    project.doc("desk", [4])
    project.write(PLAN_PATH, f"{PLAN}\n## Out of scope\n\n- A shop\n")
    assert "shop" not in project.context("4", "--ui", "defer").text


def test_options_at_the_level_of_their_td():
    text = "#" + td(Recommendation=None, Options="\n### Option A: One\n### Recommendation\nThis.")
    (decision,) = parse_decisions("x", text, Findings("x.md"))
    assert (decision.recommendation, decision.status) == ("This.", "decided")


@pytest.mark.parametrize(
    "lines",
    [
        "**Out of scope:** for now:\n\n- A shop",
        "- Out of scope: for now\n  - A shop",
        "Non-goals: for now:\n- A shop",
    ],
)
def test_a_list_of_exclusions_is_no_list_of_capabilities(project, lines):
    project.doc("desk", [4])
    project.write(PLAN_PATH, f"{PLAN}\n{lines}\n")
    context = project.context("4", "--ui", "defer")
    assert "**Out of scope:** for now; A shop" in context["Scope"]
    assert "shop" not in context["Capability Coverage"]


@pytest.mark.parametrize(
    ("lead", "warns"),
    [
        ("### Risks", True),
        ("Not part of this phase:", True),
        ("**Notes**", True),
        ("### Release notes", False),
    ],
)
def test_bullets_that_may_be_no_capabilities_get_a_warning(project, lead, warns):
    project.doc("desk", [4])
    project.write(PLAN_PATH, f"{PLAN}\n{lead}\n\n- A shop\n")
    assert ("project-plan.md:33: the bullets below" in project.context("4", "--ui", "defer").err) == warns


@pytest.mark.parametrize("verdict", ["—", "?", "TBD (ask Ana)", "Not decided yet", "Open", "Em aberto"])
def test_a_decision_that_sounds_open_gets_a_warning(project, verdict):
    project.doc("loans", [3], td(1, Decision=verdict) + td(2, Decision="Open source maps"))
    assert project.context("3").err.count("counts as decided") == 1
