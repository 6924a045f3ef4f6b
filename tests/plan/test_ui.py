"""The UI question and the inventory digest."""

import pytest

from loccit._plan.inputs.project import PlanningProject
from loccit._store.schema import schema_errors
from support.plan_project import Context, inventory, td

INVENTORY = "docs/inventories/screen-inventory-phase-04-desk.md"


@pytest.fixture
def desk(project):
    project.doc("desk", [4])
    return project


def asks(project, *arguments):
    return "QUESTION ui" in project.run("context", *arguments, "--yes", "--dry-run").out


@pytest.mark.parametrize(
    "word", ["Tela", "telas", "Páginas", "ÁREA", "Login", "UI", "UIs", "screens", "_page_"]
)
def test_phase_signals(project, word):
    project.doc("loans", [3])
    project.edit("docs/project-plan.md", "- Check out", f"- Nova {word}")
    assert asks(project, "3")


@pytest.mark.parametrize(
    "word", ["arquivos", "build", "pagination", "screening", "page_size", "componente", "/x"]
)
def test_not_phase_signals(project, word):
    project.doc("loans", [3], td(Scope="Frontend"))
    project.edit("docs/project-plan.md", "- Check out", f"- Nova {word}")
    assert "UI Inventory" not in project.context("3").sections


@pytest.mark.parametrize(
    ("word", "signal"),
    [(word, True) for word in ("tela", "pages", "screen", "componentes", "ui", "/signup", "`/a/b`")]
    + [(word, False) for word in ("arquivos", "login", "and/or", "src/app", "https://example.invalid/a")],
)
def test_task_signals(project, word, signal):
    assert asks(project, f"Fix {word}") is signal


@pytest.mark.parametrize(
    ("scope", "signal"), [("Frontend", True), ("**cross-layer**", True), ("Repo-wide", False)]
)
def test_a_tasks_own_td_is_a_signal(project, scope, signal):
    project.ad_hoc("cache", body=td(Scope=scope), scope_description="Caching")
    assert asks(project, "cache") is signal


def test_a_slice_is_judged_by_its_own_capabilities(project):
    project.doc("desk", [4], covers_capabilities=["Desk reports"])
    project.write(INVENTORY, inventory())
    context = project.context("desk")
    assert "UI Inventory" not in context.sections and INVENTORY not in context.sources
    assert "not digested" in context.err


def test_the_question_is_always_asked_with_four_options(desk):
    desk.context("4", "--ui", "defer")
    desk.write("docs/inventories/screen-inventory-phase-04-desk-old.md", inventory())
    message = desk.abort("4", "--yes")
    assert all(f"--ui {answer}" in message for answer in ("inventory", "defer", "logic-only", "cancel"))


def test_inventory_first_for_a_phase_writes_nothing(desk):
    message = desk.abort("desk", "--ui", "inventory")
    assert "Run /screen-inventory 04 first" in message and f"write {INVENTORY} by hand" in message


def test_inventory_first_for_a_task_writes_the_partial_context(project):
    result = project.run("context", "Card page", "--yes", "--ui", "inventory", expect=1)
    assert "Run /screen-inventory card-page first" in result.err
    assert "write docs/tasks/task-card-page/inventory.md by hand" in result.err
    partial = Context(project.root / "docs/tasks/task-card-page/context.md", result)
    assert (partial.header["state"], partial.header["sources_mtime"]) == ("partial-awaiting-inventory", {})
    assert schema_errors("stored/plan-context", partial.header) == []
    assert partial.body == "\n# task-card-page — Context\n\n## Scope\n\n> Card page\n"
    verdict = project.run("check", "card-page", expect=1).out
    assert "Run /screen-inventory card-page" in verdict and "inventory.md by hand" in verdict

    project.write(
        "docs/tasks/task-card-page/inventory.md",
        inventory().replace("Capability (project-plan.md)", "Scope match"),
    )
    context = project.context("card-page")
    assert "state" not in context.header and context["Scope"] == "> Card page"
    assert "| Desk | /desk | Scan | Desk screen | Form |" in context["UI Inventory"]


def test_defer_logic_only_and_cancel(desk):
    assert desk.abort("4", "--ui", "cancel") == "Cancelled by user. No files written.\n"
    assert desk.context("04", "--ui", "defer")["UI Inventory"] == (
        "_No screen inventory — UI↔API sync deferred. Run /screen-inventory 04 and then rerun "
        "/plan-context 04 to activate UI checks._"
    )
    context = desk.context("desk", "--ui", "logic-only")
    assert context["UI Inventory"] == (
        "_Frontend-runtime only — no screen inventory needed for this phase.\n"
        "Run /screen-inventory desk if a UI surface is added in a future revision._"
    )
    assert list(context.sections)[-4:-1] == [
        "Inherited Deferred Capabilities",
        "UI Inventory",
        "Non-UI / Deferred Capabilities",
    ]
    desk.write(INVENTORY, inventory())
    assert "not in the context yet" in desk.run("check", "desk").err
    assert desk.context("desk", "--ui", "logic-only")["UI Inventory"].startswith("**Source:**")


def test_a_pending_inventory_aborts(desk):
    desk.write(INVENTORY, inventory(status="Pending"))
    message = desk.abort("desk", "--ui", "defer")
    assert f"ERROR: {INVENTORY}:3:" in message and f"finish {INVENTORY} by hand" in message
    assert "Run /screen-inventory desk to validate before running /plan-context desk." in message
    desk.write(INVENTORY, inventory(status="Not validated"))
    assert f"ERROR: {INVENTORY}:3: the preamble needs" in desk.abort("desk", expect=2)


def test_an_inventory_that_vanishes_counts_as_deferred(desk, monkeypatch):
    file, read = desk.write(INVENTORY, inventory()), PlanningProject.read

    def read_too_late(self, path):
        if path == INVENTORY:
            file.unlink()
        return read(self, path)

    monkeypatch.setattr(PlanningProject, "read", read_too_late)
    context = desk.context("4")
    assert context["UI Inventory"].startswith("_No screen inventory —") and INVENTORY not in context.sources


@pytest.mark.parametrize("title", ["Open questions", "Open questions for plan-phase", "Perguntas em aberto"])
def test_the_digest(desk, title):
    components = """| Form (1:2) | Server-connected | no | `web/form.tsx (new)` | a | b |
| `List` (I3:4;5:6, 7:8) | **Server-connected** | yes | web/list.tsx | `a|b` |
| Bell (9:1) | Server-connected | no | new |
| Toggle (9:2) | Local-interactive | no | new | |
| Logo (9:3) | Presentational | yes | web/logo.tsx | |
| Odd | Magic | no | new | |"""
    verbs = r"""| Scan, then lend | Form + List (3:4) | "Desk screen" |
| Pick `in|out` \| both | Form (1:2) | Desk
reports |
| Too few |
| Too | many | cells | here |"""
    desk.write(
        INVENTORY, inventory(components, verbs, tail=f"## {title}\n\n- Is **this**\n  right?\n  - Or not?\n")
    )
    context = desk.context("4")
    assert (
        context["UI Inventory"]
        == rf"""**Source:** `{INVENTORY}`
**Screens in scope:** 1

### UI ↔ Capability Join

| Screen | Route | Verb | Capability | Covering Component |
|---|---|---|---|---|
| Desk | /desk | Scan, then lend | "Desk screen" | Form + List |
| Desk | /desk | Pick `in\|out` \| both | Desk reports | Form |
| Desk | /desk | **Malformed row at line 28** |  |  |
| Desk | /desk | **Malformed row at line 29** |  |  |

### Server-connected Components

- `Form` (Desk) — `Reuse?: new`
- `List` (Desk) — `Reuse?: web/list.tsx`
- `Bell` (Desk) — `Reuse?: new`
- **Malformed row at line 19**

### Open Questions from Inventory

- Is **this** right?
  - Or not?"""
    )
    assert all(f"{INVENTORY}:{line}: malformed row" in context.err for line in (19, 28, 29))


def test_the_join_is_limited_to_the_slice(project):
    project.edit("docs/project-plan.md", "- Desk reports", "- Desk screen on phones")
    project.doc("desk", [4], covers_capabilities=["Desk screen"])
    verbs = '| Scan | Form | "Desk screen" |\n| Tap | Form | Desk screen on phones |\n| Ring | Form | Bell |'
    project.write(INVENTORY, inventory(verbs=verbs))
    context = project.context("4")
    digest = context["UI Inventory"]
    assert "| Scan |" in digest and "| Tap |" not in digest and "| Ring |" not in digest
    assert digest.endswith("### Open Questions from Inventory\n\n_No open questions._")
    assert context.err.count("left out of the join") == 1 and f"{INVENTORY}:22:" in context.err


def test_a_task_inherits_components_that_exist(project):
    def row(name, reuse):
        return f"| {name} (1:1) | Presentational | yes | {reuse} | |"

    slices = {
        "a": [row("Form", "`web/form.tsx`"), row("Plan", "web/plan.tsx (new)"), row("Text", "new")],
        "b": [row("Form", "web/other.tsx"), row("Logo", "web/new.tsx")],
        "c": [row("Soon", "new")],
    }
    project.write("docs/tasks/task-card/inventory.md", inventory())
    assert "Inherited UI" not in project.context("card", "--scope", "Card page").text
    for slug, rows in slices.items():
        project.write(f"docs/phases/phase-02-{slug}/progress.md", "**Status:** completed\n")
        project.write(f"docs/inventories/screen-inventory-phase-02-{slug}.md", inventory("\n".join(rows)))
    context = project.context("card")
    assert context["UI Inventory"].endswith(
        "### Inherited UI Components\n\n- `Form` — `Reuse?: web/form.tsx` (from phase-02-a)\n"
        "- `Logo` — `Reuse?: web/new.tsx` (from phase-02-b)"
    )
    assert [path[-4:] for path in context.sources] == ["y.md", "a.md", "b.md"]
    project.doc("desk", [4])
    project.write(INVENTORY, inventory())
    assert "Inherited UI" not in project.context("4").text
