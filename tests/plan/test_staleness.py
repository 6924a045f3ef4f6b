"""`plan check`."""

import os

import pytest

from support.commands import snapshot
from support.plan_project import LOANS, td

CONTEXT = "docs/phases/phase-03-loans/context.md"
NOON = 1_772_452_800  # 2026-03-02T12:00:00Z


def set_time(project, path, seconds):
    os.utime(project.root / path, (seconds, seconds))


@pytest.fixture
def built(project):
    project.doc("loans", [3])
    set_time(project, LOANS, NOON + 0.5)
    assert project.context("3").header["sources_mtime"][LOANS] == "2026-03-02T12:00:00+00:00"
    return project


def test_an_edit_is_reported_and_nothing_is_regenerated(built):
    assert built.run("check", "3").out == f"{CONTEXT} is current.\n"
    built.doc("loans", [3], td(Decision="B"))
    set_time(built, LOANS, NOON + 60)
    before = snapshot(built.root)
    assert built.run("check", "3", expect=1).out == (
        f"{CONTEXT} is stale relative to {LOANS} (recorded: 2026-03-02T12:00:00+00:00, "
        "current: 2026-03-02T12:01:00+00:00).\nRun /plan-context 3 to regenerate it.\n"
    )
    assert snapshot(built.root) == before


def test_a_touch_or_a_checkout_with_other_line_ends_is_not_stale(built):
    for path, data in snapshot(built.root).items():
        built.write(path, data.replace(b"\n", b"\r\n"))
    assert built.run("check", "loans", "--json").json["ok"]


@pytest.mark.parametrize("offset", [0.5, -100])
def test_an_edit_that_keeps_or_lowers_its_timestamp_is_stale(built, offset):
    built.doc("loans", [3], td(Decision="B"))
    set_time(built, LOANS, NOON + offset)
    assert "with other content" in built.run("check", "3", expect=1).out


def test_a_later_stage_may_patch_the_timestamp(built):
    built.doc("loans", [3], td(Decision="B"))
    set_time(built, LOANS, NOON + 60)
    built.edit(CONTEXT, "2026-03-02T12:00:00+00:00", "2026-03-02T09:01:00-03:00")
    built.run("check", "3")
    set_time(built, LOANS, NOON + 61)
    built.run("check", "3", expect=1)


@pytest.mark.parametrize("argument", ["3", "loans"])
def test_a_missing_source(built, argument):
    (built.root / LOANS).unlink()
    assert "current: missing)." in built.run("check", argument, expect=1).out


def test_only_a_doc_that_joins_the_kept_set_counts(built):
    built.ad_hoc("other", [4])
    built.ad_hoc("loose")
    built.doc("sibling", [3])
    built.write("docs/phases/phase-03-loans/progress.md", "**Status:** completed")
    built.run("check", "loans")
    built.ad_hoc("other", [3, 4])
    (verdict,) = built.run("check", "loans", "--json", expect=1).json["contexts"]
    assert [(s["source"], s["recorded"]) for s in verdict["stale"]] == [
        (LOANS.replace("loans", "other"), "none")
    ]


def test_a_task_is_stale_once_it_gains_a_doc(project):
    project.context("Tidy the logs", "--yes")
    project.run("check", "Tidy the logs")
    project.ad_hoc("tidy-logs")
    assert "Run /plan-context tidy-logs" in project.run("check", "tidy-logs", expect=1).out


@pytest.mark.parametrize(
    ("recorded", "still_fresh", "stale"),
    [
        ('"2026-03-02T09:00:00-03:00"', 0.9, 1),
        ("2026-03-02T12:00:00Z", 0.9, 1),
        ('"2026-03-02T13:00+0100"', 59, 60),
        ('"2026-03-02 12:00:00.250000000 +0000"', 0.25, 0.5),
    ],
)
def test_an_older_file_is_compared_at_its_recorded_precision(project, recorded, still_fresh, stale):
    project.doc("loans", [3])
    project.write(
        CONTEXT, f"---\nphase: 3\nname: phase-03-loans\nsources_mtime:\n  {LOANS}: {recorded}\n---\n"
    )
    set_time(project, LOANS, NOON + still_fresh)
    assert project.run("check", "3", "--json").json["contexts"][0]["kind"] == "phase"
    set_time(project, LOANS, NOON + stale)
    project.run("check", "3", expect=1)
    assert project.context("3").header["kind"] == "phase"


def test_a_built_plan_counts_only_through_its_conventions(project):
    path = "docs/phases/phase-01-a/phase-01-a.md"
    project.doc("loans", [3])
    project.write(path, "- [ ] Step\n\n## Conventions to Match\n\n- One\n")
    assert path not in project.context("3").sources
    project.edit(path, "[ ]", "[x]")
    project.run("check", "3")
    project.edit(path, "One", "Two")
    assert f"stale relative to {path}" in project.run("check", "3", expect=1).out


@pytest.mark.parametrize(
    ("header", "code", "message"),
    [
        ("kind: phase", 1, "records no sources_mtime"),
        (f"sources_mtime:\n  {LOANS}: yesterday", 2, f"{CONTEXT}:2: sources_mtime cannot be read"),
        ("sources_mtime:\n  ../outside.md: 2026-03-02", 2, "paths inside the project"),
        ("sources_mtime: {}\nschema_version: 7", 2, "Upgrade Loccit"),
    ],
)
def test_a_context_that_cannot_be_checked_is_never_fresh(built, header, code, message):
    built.write(CONTEXT, f"---\n{header}\n---\n")
    result = built.run("check", "3", expect=code)
    assert message in result.out + result.err


def test_checking_everything_and_nothing(project):
    assert "No context.md" in project.run("check", expect=1).err
    assert "does not exist. Run /plan-context tidy." in project.run("check", "tidy", expect=1).out
    project.doc("loans", [3])
    project.context("3")
    project.context("Tidy up", "--yes")
    project.edit("docs/project-plan.md", "fines", "fees")
    verdicts = project.run("check", "--json", expect=1).json["contexts"]
    assert [verdict["status"] for verdict in verdicts] == ["stale", "fresh"]


def test_a_stale_validation_is_mentioned(built):
    recorded = f'---\nsources_mtime:\n  {CONTEXT}: "2020-01-01T00:00:00+00:00"\n---\n'
    built.write("docs/phases/phase-03-loans/validation.md", recorded)
    assert f"validation.md is stale relative to {CONTEXT}" in built.run("check", "3").err


def test_a_context_that_could_now_inherit_more_gets_a_warning(project):
    project.doc("members", [2])
    project.doc("core", [3], td(Decision=None))
    project.doc("loans", [3], depends_on_slices=["core"])
    project.context("core")
    project.context("loans")
    assert not project.run("check", "loans").err
    project.context("2")
    project.doc("core", [3])
    warnings = project.run("check", "loans").err
    for folder in ("phase-02-members", "phase-03-core"):
        assert f"{folder}/context.md:1: not inherited by phase-03-loans yet" in warnings
    project.context("core")
    project.context("loans")
    assert not project.run("check", "loans").err
