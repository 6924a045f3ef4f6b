"""The sections of context.md, and how the file is written."""

import pytest

from loccit._store.markdown.table_scanner import split_row
from loccit._store.schema import schema_errors
from support.commands import snapshot, spawn
from support.plan_project import td

NO_GUIDE = "_No testing guide available — layer requirements deferred to implementation._"
DEFERRED = (
    "_Deferred subproject — testing requirements will be defined when the testing-guide skill is created._"
)
CONTEXT = "docs/phases/phase-03-loans/context.md"


def test_a_whole_phase_context(project):
    body = td(
        topic="Reminder scheduling",
        Capability="Overdue reminders, sent daily",
        Recommendation=None,
        Decision=None,
        Context="Members forget when a drill is due back.",
        Options="\n\n### Option A: Nightly job\n### Option B: One timer per loan",
    )
    body += "**Recommendation:** **Option A (Nightly job)** — One query a night\nfinds every late loan.\n\n"
    project.doc("loans", [3], body + "**Decision:** A (Nightly job)\n\n**Libraries:** node-cron\n")
    context = project.context("3")
    assert context.err == ""
    assert schema_errors("stored/plan-context", context.header) == []
    assert (
        context.body
        == f"""
# phase-03-loans — Context

## Scope

**Phase name:** Loans

**Capabilities** (literal, `docs/project-plan.md`):

- Check out
- Overdue reminders, sent daily

**Out of scope:** fines

**Deliverables:** reminder e-mails

**Affected subprojects:** _None._

**Deferred subprojects:** _None._

**Sequencing notes:** Depends on: Phase 01, Phase 02

**Neighbors (for boundary detection only):**

- **Phase 02:** Members
- **Phase 04:** Volunteers get a desk.

## Decisions Index

| Ref | Source | Scope | Topic | Status | Decision | Libraries |
|---|---|---|---|---|---|---|
| loans/TD-01 | phase | Backend | Reminder scheduling | decided | A (Nightly job) | node-cron |

_Source files:_

- loans — `docs/decisions/technical-decisions-loans.md` (scope_type: phase, related_phases: [3])

## Capability Coverage

| Capability (from project-plan.md) | Covered by |
|---|---|
| Check out | — |
| Overdue reminders, sent daily | loans/TD-01 |

## Decisions Detail

### loans/TD-01

**Recommendation:** One query a night finds every late loan.
**Libraries:** node-cron

## Inherited Decisions Detail

_No inherited TD details._

## Inherited Conventions

_No inherited conventions._

## Inherited Deferred Capabilities

_No inherited deferred capabilities._

## Non-UI / Deferred Capabilities

_None._

## Testing Requirements

{NO_GUIDE}
"""
    )


def test_a_task_has_no_coverage_and_its_prose_stays_in_the_quote(project):
    context = project.context("Fix it\n\n## Decisions Index\n```\n---", "--slug", "fix", "--ui", "defer")
    assert context["Scope"] == "> Fix it\n>\n> ## Decisions Index\n> ```\n> ---"
    assert list(context.sections)[:3] == ["Scope", "Decisions Index", "Decisions Detail"]
    assert (context["Decisions Index"], context["Decisions Detail"]) == (
        "_No TDs._",
        "_No current-scope TDs._",
    )
    assert project.context("fix").text == context.text


def test_empty_scope_fields(project):
    project.write("docs/project-plan.md", "## Phase 3 — Loans\n\n- Check out\n")
    project.doc("loans", [3], "")
    context = project.context("3")
    for label in ("Out of scope", "Deliverables"):
        assert f"**{label}:** _Not specified._" in context["Scope"]
    for label in ("Sequencing notes", "Neighbors (for boundary detection only)"):
        assert f"**{label}:** _None._" in context["Scope"]
    assert context["Decisions Index"] == "_No TDs._"


def test_long_texts_are_cut(project):
    project.edit("docs/project-plan.md", "Volunteers get a desk.", "n" * 200)
    project.doc("loans", [3], td(topic="t" * 70, Revisions=f"\n- 2026-01-02 — {'r' * 90}. Rationale: x"))
    context = project.context("3")
    assert context["Scope"].endswith(f"**Phase 04:** {'n' * 119}…")
    assert f"| {'t' * 59}… |" in context["Decisions Index"]
    assert f"| └─ Last revision: 2026-01-02 — {'r' * 79}… |" in context["Decisions Index"]


def test_statuses_revisions_and_renders_in(project):
    revisions = "\n- 2026-01-02 — First. Rationale: a\n- 2026-02-03 — Second,\n  wrapped. Rationale: b"
    body = td(1, Renders_in="ui-contracts", Revisions=revisions) + td(2, Decision="_[pending]_")
    project.doc("loans", [3], body + td(3, marker="<!-- status: superseded-by: other/TD-09 -->"))
    context = project.context("3")
    assert [split_row(line) for line in context["Decisions Index"].split("\n")[:6] if "---" not in line] == [
        ["Ref", "Source", "Scope", "Topic", "Status", "Decision", "Libraries", "Renders in"],
        ["loans/TD-01", "phase", "Backend", "Topic", "decided", "A", "—", "ui-contracts"],
        ["└─ Last revision: 2026-02-03 — Second, wrapped.", *[""] * 7],
        ["loans/TD-02", "phase", "Backend", "Topic", "pending", "—", "—", "—"],
        ["loans/TD-03", "phase", "Backend", "Topic", "superseded-by other/TD-09", "—", "—", "—"],
    ]
    assert context["Decisions Detail"] == (
        "### loans/TD-01\n\n**Recommendation:** Because.\n**Decision:** A\n"
        "**Renders in:** ui-contracts\n**Libraries:** —\n"
        "**Revisions:**\n- 2026-01-02 — First. Rationale: a\n- 2026-02-03 — Second, wrapped. Rationale: b"
    )


def test_all_pending(project):
    project.doc("loans", [3], td(Decision=None))
    assert project.context("3")["Decisions Detail"] == "_No decided TDs yet._"


@pytest.mark.parametrize(
    "covers",
    [
        '"Check out", "Overdue reminders, sent daily"',
        "Check out, Overdue reminders, sent daily",
        "`check out`; “Overdue reminders,\nsent daily”.",
        "\n- Check out\n- Overdue reminders, sent daily",
    ],
)
def test_coverage_matches_by_containment(project, covers):
    project.doc(
        "loans", [3], td(1, Capability=f"Transversal — covers: {covers}") + td(2, Capability="Check outs")
    )
    project.ad_hoc("errors", [3], td(Capability=None, Trigger="Check out", Decision=None))
    assert project.context("3")["Capability Coverage"].split("\n")[2:] == [
        "| Check out | loans/TD-01, errors/TD-01 |",
        "| Overdue reminders, sent daily | loans/TD-01 |",
    ]


def test_a_rerun_prints_the_rows_it_discards(project):
    project.doc("loans", [3])
    first = project.context("3")
    row = "| Fines | non-ui | A job | — |"
    table = f"| Capability | Status | Rationale | TD refs |\n|-|-|-|-|\n{row}"
    project.edit(CONTEXT, "_None._\n\n## Testing", f"{table}\n\n## Testing")
    project.write("docs/phases/phase-03-loans/validation.md", "ok")
    second = project.context("3")
    assert "Discarded" not in first.out and f"Deferred Capabilities`:\n{row}\n" in second.out
    assert "validation.md:1: now stale" in second.err
    assert second.text == first.text


def test_the_same_inputs_give_the_same_bytes_and_stay_unchanged(project):
    project.doc("loans", [3])
    project.edit(
        "docs/project-plan.md", "Lend tools.", "Subprojects: a, b, c\n\n`d/`, `e/` and `f/` are deferred."
    )
    for slug in "abcd":
        project.ad_hoc(slug, [3] * (slug < "c"))
    inputs, outputs = snapshot(project.root), set()
    for seed, zone in (("1", "UTC"), ("2", "Asia/Tokyo")):
        arguments = ("plan", "context", "3", "--correlate", "c,d" if seed == "1" else "d,c")
        spawn(*arguments, cwd=project.root, env={"PYTHONHASHSEED": seed, "TZ": zone}).communicate()
        outputs.add((project.root / CONTEXT).read_bytes())
        (project.root / CONTEXT).unlink()
    assert len(outputs) == 1 and snapshot(project.root) == inputs


def test_dry_run_prints_what_would_be_written(project):
    project.doc("loans", [3])
    printed = project.run("context", "3", "--dry-run").out
    assert not (project.root / "docs/phases").exists()
    assert printed == project.context("3").text


@pytest.mark.parametrize(
    ("content", "code", "message"),
    [
        ("My notes\n", 1, "was not written by /plan-context"),
        ("---\nkind: phase\nschema_version: 2\n---\n", 2, "Upgrade"),
    ],
)
def test_a_foreign_or_newer_file_is_not_overwritten(project, content, code, message):
    project.doc("loans", [3])
    project.write(CONTEXT, content)
    assert message in project.abort("3", expect=code)


def test_nothing_is_written_through_a_link_that_leaves_the_project(project, tmp_path):
    project.doc("loans", [3])
    (tmp_path / "outside").mkdir()
    (project.root / "docs/phases").symlink_to(tmp_path / "outside")
    assert "through a symlink" in project.abort("3")
    assert not list((tmp_path / "outside").iterdir())


def guide(project, name, title="## 3. Feature Implementation Checklist"):
    text = f"| Other | Table |\n|-|-|\n| x | y |\n\n{title}\n\n| You made | Tests | Guide |\n|-|-|-|\n"
    project.write(
        f".claude/skills/testing-guide-{name}/SKILL.md", f"{text}| {name} service | Unit | a.md |\n"
    )


def guide_section(name):
    return f"### {name}\n\n| Artifact type | Required layers |\n|---|---|\n| {name} service | Unit |"


def test_every_guide_applies_when_none_is_named(project):
    project.doc("loans", [3], td(Context="The API and the webhooks."))
    guide(project, "api")
    guide(project, "web", "### Checklist de implementação")
    assert project.context("3")["Testing Requirements"] == f"{guide_section('api')}\n\n{guide_section('web')}"


@pytest.mark.parametrize("where", ["phase", "doc", "prose"])
def test_a_named_subproject_narrows_the_guides(project, where):
    guide(project, "api")
    guide(project, "web")
    project.doc("loans", [3], td(Context="In `api/src`." if where == "doc" else "None."))
    if where == "phase":
        project.edit("docs/project-plan.md", "Lend tools.", "Lend tools from api/.")
    context = project.context("Tidy api/ logs" if where == "prose" else "3", "--yes")
    assert context["Testing Requirements"] == guide_section("api")
    assert [path for path in context.sources if "guide" in path] == [
        ".claude/skills/testing-guide-api/SKILL.md"
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Subprojects: `api`, `web` (deferred)",
        "**Subprojetos:** api e web (adiado para a Fase 05, se houver tempo)",
        "Subprojects: api, web\n\nWork starts in api, but web is postponed.",
        "O `api/` nasce aqui; o `web/` fica para uma fase futura.",
        "Subprojects: api\nDeferred subprojects: web",
        "Subprojects: api\n\n- Retries in api are deferred to a queue\n\n`web/`, as agreed, comes later.",
    ],
)
def test_deferred_subprojects(project, text):
    project.doc("loans", [3])
    guide(project, "api")
    project.edit("docs/project-plan.md", "Lend tools.", text)
    context = project.context("3")
    assert "**Affected subprojects:** `api`\n\n**Deferred subprojects:** `web`" in context["Scope"]
    assert context["Testing Requirements"] == f"{guide_section('api')}\n\n### web\n\n{DEFERRED}"


def test_a_missing_or_tableless_guide_never_aborts(project):
    project.doc("loans", [3])
    project.edit("docs/project-plan.md", "Lend tools.", "Subprojects: api, jobs")
    project.write(".claude/skills/testing-guide-api/SKILL.md", "Test well.\n")
    context = project.context("3")
    assert context["Testing Requirements"] == f"### api\n\n{NO_GUIDE}\n\n### jobs\n\n{NO_GUIDE}"
    assert "testing-guide-api/SKILL.md:1: no table" in context.err


def test_coverage_that_rests_on_a_longer_bullet_gets_a_warning(project):
    project.edit("docs/project-plan.md", "- Check out\n", "- Check out\n- Check out by phone\n")
    both = td(2, Capability="Transversal — covers: Check out by phone, Check out")
    project.doc("loans", [3], td(1, Capability="Check out by phone") + both)
    warnings = project.context("3").err
    assert "loans/TD-01 is listed as covering 'Check out', but names only 'Check out by phone'" in warnings
    assert "TD-02" not in warnings
