"""Resolving the argument, and the scope prose."""

import json
import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._plan.inputs.words import derive_slug
from support.commands import loccit, spawn


@pytest.mark.parametrize("argument", ["3", "03", '"03"', "loans", "phase-03-loans", "Fase 03"])
def test_a_number_or_slug_names_the_phase(project, argument):
    project.doc("loans", [3])
    context = project.context(argument)
    assert context.path == project.root / "docs/phases/phase-03-loans/context.md"
    assert (context.header["kind"], context.header["name"]) == ("phase", "phase-03-loans")


def test_a_number_without_a_doc_names_the_command_and_the_file(project):
    project.ad_hoc("errors", [3])
    message = project.abort("3")
    assert "No phase-scope decisions doc for phase 03. Run /research phase 03 first." in message
    assert "write docs/decisions/technical-decisions-{slug}.md" in message
    assert "loccit plan template decisions" in message


def test_a_number_with_several_slices_is_refused(project):
    project.doc("loans", [3])
    project.doc("alerts", [3])
    assert "Phase 03 has multiple slices: alerts, loans. Pass an explicit slice slug." in project.abort("3")


@pytest.mark.parametrize("has_doc", [True, False])
def test_a_phase_absent_from_the_plan(project, has_doc):
    if has_doc:
        project.doc("fines", [9])
    message = project.abort("9")
    assert "Phase 09 is not defined in docs/project-plan.md. Add its scope" in message
    assert "rerun /plan-context 09" in message


def test_a_missing_plan_stops_a_phase_but_not_a_task(project):
    project.doc("loans", [3])
    (project.root / "docs/project-plan.md").unlink()
    assert "ERROR: docs/project-plan.md not found" in project.abort("3", expect=2)
    assert project.context("Tidy the logs", "--yes").sources == []


def test_the_prefix_is_never_doubled(project):
    project.doc("phase-04-desk", [4])
    assert "docs/inventories/screen-inventory-phase-04-desk.md" in project.abort("4")
    assert project.context("4", "--ui", "defer").header["name"] == "phase-04-desk"


def test_two_docs_cannot_share_a_folder(project):
    project.doc("loans", [3])
    project.doc("phase-03-loans", [3])
    assert "would share the folder phase-03-loans" in project.abort("loans")


def test_an_ad_hoc_slug_is_a_task_that_never_reads_the_plan(project):
    project.ad_hoc("errors", [3], scope_description="One error shape")
    project.ad_hoc("logging", [3])
    context = project.context("errors", "--correlate", "none")
    assert (context.header["kind"], context.header["name"]) == ("task", "task-errors")
    assert context["Scope"] == "> One error shape"
    assert context.sources == ["docs/decisions/technical-decisions-errors.md"]


def test_scope_comes_from_prose_then_description_then_context(project):
    project.write("docs/tasks/task-errors/context.md", "---\nkind: task\n---\n## Scope\n\n> Kept\n> scope\n")
    assert project.context("errors")["Scope"] == "> Kept\n> scope"
    project.ad_hoc("errors", scope_description="Described")
    assert project.context("errors")["Scope"] == "> Described"
    assert project.context("errors", "--scope", "Typed")["Scope"] == "> Typed"


def test_a_task_without_scope_asks_for_prose(project):
    (project.root / "docs/tasks/task-tidy").mkdir(parents=True)
    for slug in ("tidy", "brand-new"):
        assert f"Task {slug} has no scope. Describe it in prose" in project.abort(slug, "--yes")


def test_a_new_slug_is_confirmed(project):
    assert "Create the new task docs/tasks/task-tidy/?" in project.abort("tidy", "--scope", "Tidy up")
    assert project.context("tidy", "--scope", "Tidy up", "--yes").header["name"] == "task-tidy"


def test_prose_derives_a_slug_that_is_confirmed_once(project):
    prose = "Add a retry to the e-mail queue"
    asked = json.loads(project.abort(prose, "--json"))
    assert asked["status"] == "needs-answer"
    assert [(q["id"], q["slug"]) for q in asked["questions"]] == [("slug", "add-retry-mail-queue")]
    first = project.context(prose, "--slug", "add-retry-mail-queue").text
    assert project.context(prose).text == project.context("add-retry-mail-queue").text == first


@pytest.mark.parametrize(
    ("prose", "slug"),
    [
        ("Corrigir a exportação de relatórios", "corrigir-exportacao-relatorios"),
        ("Replace the legacy notification dispatcher with workers", "replace-legacy-notification-dispatcher"),
        ("X" * 60, "x" * 40),
    ],
)
def test_derived_slugs(prose, slug):
    assert derive_slug(prose) == slug


@given(st.text())
def test_a_derived_slug_is_short_kebab_case(prose):
    slug = derive_slug(prose)
    assert len(slug) <= 40
    assert not slug or all(part.isascii() and part.isalnum() for part in slug.split("-"))


def test_a_slug_that_cannot_be_derived_or_used(project):
    assert "No slug can be derived" in project.abort("部署方案", "--yes")
    assert "is not a slug" in project.abort("Tidy up", "--slug", "../../x", expect=2)
    assert "Name a phase number" in project.abort(" ", expect=2)


def test_a_collision_asks_even_with_yes(project):
    project.context("Tidy logs", "--yes")
    message = project.abort("Tidy the logs", "--yes")
    assert "tidy-logs already belongs to docs/tasks/task-tidy-logs/" in message
    assert "--reuse" in message and "--slug SLUG" in message
    assert project.context("Tidy the logs", "--slug", "logs").header["name"] == "task-logs"
    assert project.context("Tidy the logs", "--reuse")["Scope"] == "> Tidy the logs"


def test_an_ad_hoc_doc_can_be_reused_and_a_phase_doc_cannot(project):
    project.doc("loans", [3])
    project.ad_hoc("errors", scope_description="Other")
    assert "Reuse" not in project.abort("The loans", "--reuse")
    assert "technical-decisions-errors.md" in project.abort("The errors", "--yes")
    context = project.context("The errors", "--reuse", "--correlate", "none")
    assert context.refs("Decisions Detail") == ["errors/TD-01"]


def test_task_flags_are_refused_for_a_phase(project):
    project.doc("loans", [3])
    assert "--scope cannot be used here" in project.abort("3", "--scope", "More", expect=2)


def test_the_project_is_found_from_a_folder_inside_it(project):
    project.doc("loans", [3])
    inner = project.write("api/src/x.ts", "").parent
    assert "Wrote docs/phases/phase-03-loans/context.md" in loccit("plan", "context", 3, cwd=inner).out


def test_an_abort_is_json_too(project):
    result = project.run("context", "3", "--json", expect=1).json
    assert (result["ok"], result["status"], result["path"]) == (False, "aborted", None)
    assert "/research" in result["message"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_asked_each_question(project):
    project.ad_hoc("theme", scope_description="Settings page colours")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"\nlogic-only\n\n")
    process = spawn("plan", "context", "Settings page", cwd=project.root, stdin=terminal, stdout=terminal)
    _, errors = process.communicate(timeout=60)
    os.close(keyboard)
    os.close(terminal)
    assert process.returncode == 0, errors
    text = (project.root / "docs/tasks/task-settings-page/context.md").read_text(encoding="utf-8")
    assert "_Frontend-runtime only" in text and "### theme/TD-01" in text
