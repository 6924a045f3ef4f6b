"""What goes wrong once a project has a history: overruled advice, refreshed phases, and clones."""

import os
import re
import subprocess
import time

import pytest

from support.commands import loccit
from support.plan_project import td

FIRST = "docs/phases/phase-02-storage/context.md"
DECISIONS = "docs/decisions/technical-decisions-phase-02-storage.md"
MONGO = "Option A (MongoDB) — Use MongoDB."


def two_phases(project, **fields):
    project.doc("phase-02-storage", [2], td(**fields))
    project.doc("loans", [3])
    return project.context("2", "--ui", "defer")


@pytest.mark.parametrize(
    "decision", ["B (PostgreSQL) — We need it.", "**Option B** PostgreSQL", "B: PostgreSQL"]
)
def test_a_recommendation_that_was_not_taken_is_marked_and_the_decision_named(project, decision):
    two_phases(project, Recommendation=MONGO, Decision=decision)
    inherited = project.context("3")["Inherited Decisions Detail"]
    assert "**Recommendation:** _(not taken)_ Use MongoDB.\n**Decision:** " in inherited
    assert "PostgreSQL" in inherited


@pytest.mark.parametrize(
    ("recommendation", "decision", "is_named"),
    [
        (MONGO, "A (MongoDB)", False),
        ("Opção A (Um) — Use MongoDB.", "A", False),
        (MONGO, "A relational store", True),
        ("Use MongoDB.", "B", True),
    ],
)
def test_without_two_letters_nothing_is_called_not_taken(project, recommendation, decision, is_named):
    detail = two_phases(project, Recommendation=recommendation, Decision=decision)["Decisions Detail"]
    assert "**Recommendation:** Use MongoDB.\n" in detail
    assert (f"**Decision:** {decision}" in detail) is is_named


def test_an_older_context_does_not_hand_down_advice_that_was_overruled(project):
    two_phases(project, Recommendation=MONGO, Decision="B (PostgreSQL)")
    project.edit(FIRST, "_(not taken)_ Use MongoDB.\n**Decision:** B (PostgreSQL)", "Use MongoDB.")
    project.edit(FIRST, "names_decisions: true\n", "")
    assert "**Decision:** B (PostgreSQL)" in project.context("3")["Inherited Decisions Detail"]


def test_the_advised_refresh_runs_as_printed(project):
    two_phases(project)
    project.edit(DECISIONS, "Because.", "For speed.")
    slug = re.search(r"Run /plan-context (\S+) to refresh", project.context("3").err)[1]
    assert "For speed." in project.context(slug, "--ui", "defer").text


def test_refreshing_a_phase_keeps_what_later_ones_inherit(project):
    two_phases(project)
    rows = (
        "| Capability | Status | Rationale | TD refs |\n|-|-|-|-|\n| Fines \\| VAT | deferred | Later | — |"
    )
    added = f"{rows}\n\n## Conventions to Match\n\n- Dates are in UTC.\n\n## Testing"
    project.edit(FIRST, "_None._\n\n## Testing", added)
    before = project.context("3")
    refreshed = project.context("2", "--ui", "defer")
    assert "Discarded" not in refreshed.out
    assert project.context("2", "--ui", "defer").text == refreshed.text
    after = project.context("3")
    assert "Dates are in UTC." in after["Inherited Conventions"]
    assert "Fines" in after["Inherited Deferred Capabilities"]
    assert after.body == before.body


def git(folder, *arguments):
    an_hour_ago = f"{int(time.time()) - 3600} +0000"
    environment = {**os.environ, "GIT_COMMITTER_DATE": an_hour_ago}
    subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, env=environment)


def test_in_a_clone_a_context_without_hashes_is_stale_only_if_its_source_changed(project, tmp_path_factory):
    project.doc("phase-02-storage", [2])
    for source in project.root.rglob("*.md"):
        os.utime(source, (1e9, 1e9))
    text = project.context("2", "--ui", "defer").text
    project.write(FIRST, re.sub(r"sources_hash:\n(?:  .*\n)+", "", text))
    git(project.root, "init")
    git(project.root, "add", ".")
    git(project.root, "commit", "-m", "Plan")
    clone = tmp_path_factory.mktemp("clone")
    git(project.root, "clone", ".", clone)
    fresh = loccit("plan", "check", cwd=clone)
    assert "is current" in fresh.out
    assert "git has the same text" in fresh.err

    # Where the times are those of real edits, git is not believed over them.
    os.utime(project.root / DECISIONS, (1.1e9, 1.1e9))
    assert "is stale" in project.run("check", expect=1).out

    with (clone / DECISIONS).open("a", encoding="utf-8") as stream:
        stream.write("\n")
    assert "is stale" in loccit("plan", "check", cwd=clone, expect=1).out
    git(clone, "commit", "-am", "Decide again")
    assert "is stale" in loccit("plan", "check", cwd=clone, expect=1).out
