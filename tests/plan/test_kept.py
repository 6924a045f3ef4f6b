"""The kept set, its gates, and correlation."""

import json

import pytest

from loccit._plan.context import kept
from support.plan_project import LOANS, td


def test_the_own_doc_comes_first_and_the_trace_is_shown_only_on_request(project):
    project.doc("loans", [3])
    project.doc("alerts", [3])
    project.doc("desk", [4])
    for slug, phases in (("zones", [3]), ("errors", [2, 3]), ("far", [13, 30])):
        project.ad_hoc(slug, phases)
    assert "Filter Trace" not in project.context("loans").out
    context = project.context("loans", "--trace")
    assert context.refs("Decisions Detail") == ["loans/TD-01", "errors/TD-01", "zones/TD-01"]
    assert "| errors/TD-01 | ad-hoc |" in context["Decisions Index"]
    assert (
        "## Filter Trace\n\nGlobbed T=6 candidates\n\n"
        "| File | scope_type | related_phases | Decision | Reason |" in context.out
    )
    assert f"| {LOANS} | phase | [3] | kept | own doc |" in context.out
    assert "alerts.md | phase | [3] | dropped | another slice of this phase |" in context.out
    assert "Trace" not in context.text


def test_a_doc_that_cannot_be_opened_leaves_both_traces_incomplete(project):
    project.doc("loans", [3])
    (project.root / "docs/decisions/technical-decisions-gone.md").symlink_to("nowhere.md")
    message = project.abort("3")
    for reader in ("decisions-reader", "decisions-detail-reader"):
        assert f"{reader} Filter Trace incomplete: 1 traced, 2 listed" in message
    assert "technical-decisions-gone.md" in message and "/plan-context loans" in message
    assert project.context("A task without a doc skips the gates", "--yes")["Decisions Index"] == "_No TDs._"


def test_a_doc_saved_between_the_readers_fails_every_gate(project, monkeypatch):
    project.doc("loans", [3])
    select = kept.select

    def select_then_save(*arguments):
        selection = select(*arguments)
        project.ad_hoc("late", [3])
        return selection

    monkeypatch.setattr(kept, "select", select_then_save)
    message = project.run("context", "3", expect=1).err
    assert "decisions-reader Filter Trace incomplete:" in message
    assert "disagree on which docs were kept: docs/decisions/technical-decisions-late.md" in message
    assert "decisions-detail-reader TD count mismatch: 2 details for 1 decided" in message
    assert not (project.root / "docs/phases").exists()


def test_a_repeated_number_is_a_count_mismatch(project):
    project.doc("loans", [3], td(1) + td(1))
    message = project.abort("3")
    assert (
        "TD count mismatch: 1 details for 2 decided minus 0 superseded; defined twice: loans/TD-01" in message
    )
    assert f"{LOANS}:16: loans/TD-01 is already defined on line 6" in message


def test_cosmetic_faults_only_warn(project):
    project.doc("loans", [3], td(marker="Here is my analysis.", Recommendation="Option A or B will do."))
    context = project.context("3")
    assert f"WARN [cosmetic]: {LOANS}:7: stray text" in context.err
    assert f"WARN [cosmetic]: {LOANS}:13: loans/TD-01 keeps a leftover `Option X` prefix." in context.err
    assert "Option A or B will do." in context.text and "analysis" not in context.text


def test_an_empty_pool_asks_nothing(project):
    project.doc("loans", [3])
    project.doc("desk", [4])
    project.ad_hoc("errors", [4])
    assert "_No candidates in pool._" in project.context("3").out


@pytest.fixture
def pooled(project):
    project.doc("loans", [3])
    project.ad_hoc(
        "b-mail", body=td(1) + td(2, Decision=None), scope_description="Daily overdue reminder mail"
    )
    project.ad_hoc("a-backups", scope_description="Nightly backups")
    project.ad_hoc("reminders")
    project.ad_hoc("c-jobs", scope_description="Daily jobs and their logs")
    return project


def test_the_pool_is_ranked_by_score_then_slug_with_high_preselected(pooled):
    (question,) = json.loads(pooled.abort("3", "--json"))["questions"]
    ranking = [(row["slug"], row["score"]) for row in question["candidates"]]
    assert ranking == [("b-mail", "high"), ("reminders", "high"), ("c-jobs", "medium"), ("a-backups", "low")]
    assert question["preselected"] == ["b-mail", "reminders"]
    assert "| File | Slug | Score | Rationale |" in pooled.abort("3")
    assert "QUESTION correlate" in pooled.run("context", "3", "--dry-run").out


def test_confirmed_docs_give_their_decided_tds(pooled):
    context = pooled.context("3", "--correlate", "b-mail, a-backups")
    assert context.refs() == ["a-backups/TD-01", "b-mail/TD-01"]
    assert "b-mail" not in context["Decisions Index"] and len(context.sources) == 4
    assert pooled.context("3", "--yes").refs() == ["b-mail/TD-01", "reminders/TD-01"]
    assert pooled.context("3", "--correlate", "none").sources == ["docs/project-plan.md", LOANS]
    assert "--correlate names loans, which" in pooled.abort("3", "--correlate", "loans", expect=2)


def test_a_tasks_pool_is_everything_but_its_own_doc(pooled):
    long = " ".join(f"word{letter}{letter}" for letter in "abcdefghijklmnopqrstuvwxyz")
    pooled.ad_hoc("long", [3], scope_description=long)
    (question,) = json.loads(pooled.abort("b-mail", "--scope", long, "--json"))["questions"]
    assert {row["slug"] for row in question["candidates"]} == {
        "a-backups",
        "c-jobs",
        "loans",
        "long",
        "reminders",
    }
    rationale = question["candidates"][0]["rationale"]
    assert len(rationale) <= 160 and rationale.endswith(" wordpp,…")
