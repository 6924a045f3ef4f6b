"""The templates, the example project, and the skill in Claude Code."""

import re
import shlex
import shutil

import pytest

from loccit._store.schema import schema_errors
from support.claude_host import bash
from support.commands import loccit, snapshot
from support.paths import EXAMPLES
from support.plan_project import LOANS, inventory, td

EXAMPLE = EXAMPLES / "plan"


@pytest.fixture
def example(project):
    # Plain copies get new timestamps, as a fresh clone does.
    shutil.copytree(EXAMPLE, project.root, dirs_exist_ok=True, copy_function=shutil.copy)
    return project


def test_the_templates_work_together_as_printed(project):
    places = {
        "plan": "docs/project-plan.md",
        "decisions": "docs/decisions/technical-decisions-first.md",
        "inventory": "docs/inventories/screen-inventory-phase-01-first.md",
        "progress": "docs/phases/phase-01-first/progress.md",
        "testing-guide": ".claude/skills/testing-guide-backend/SKILL.md",
    }
    for kind, path in places.items():
        project.write(path, project.run("template", kind).out)
    assert project.run("validate").out == "4 file(s) checked: no finding(s).\n"
    context = project.context("1")
    assert "1 decided, 1 pending, 0 superseded" in context.out and "<!--" not in context.text


def test_validate_checks_documents_against_each_other(project):
    project.doc("loans", [3], td(Capability="Lending"), depends_on_slices=["nobody"])
    project.ad_hoc("far", [9], "")
    project.write("docs/inventories/screen-inventory-phase-03-loans.md", inventory())
    project.write("docs/inventories/screen-inventory-phase-03-lones.md", inventory())
    findings = project.run("validate", "--json", expect=1).json["findings"]
    messages = "\n".join(f"{f['path']}:{f['line']}: {f['message']}" for f in findings)
    for expected in (
        f"{LOANS}:7: the Capability of loans/TD-01 holds no bullet",
        f"{LOANS}:4: nobody is not another slice",
        f"{LOANS}:1: the frontmatter has no scope_description",
        "far.md:3: Phase 09 is not defined",
        "far.md:1: no decisions found",
        "03-loans.md:20: this Capability is no bullet",
        "lones.md:1: no phase doc matches",
    ):
        assert expected in messages


def test_validate_takes_a_file_from_anywhere(project, tmp_path):
    draft = tmp_path / "draft.md"
    draft.write_text(inventory(), encoding="utf-8")
    assert project.run("validate", draft, "--json").json["ok"]
    draft.write_text("Shopping list", encoding="utf-8")
    assert "is not a plan" in project.run("validate", draft, expect=2).err
    assert "no such file" in project.run("validate", "absent.md", expect=2).err
    assert "No planning documents" in loccit("plan", "validate", cwd=tmp_path, expect=2).err


def test_the_commands_of_the_example_run_cleanly(example):
    commands = re.findall(r"(?m)^loccit plan (.*)", (EXAMPLE / "README.md").read_text(encoding="utf-8"))
    assert len(commands) == 5
    for command in [*commands, "check"]:
        assert example.run(*shlex.split(command)).err == ""


def test_the_shipped_context_is_what_the_command_writes(example):
    shipped = (EXAMPLE / "docs/phases/phase-03-loans/context.md").read_text(encoding="utf-8")
    context = example.context("loans", "--correlate", "time-zones")
    assert shipped.endswith(context.body)
    assert schema_errors("stored/plan-context", context.header) == []


def test_claude_code_runs_the_skill_on_the_example(claude_host):
    claude_host.install_bundle()
    shutil.copytree(EXAMPLE, claude_host.project, dirs_exist_ok=True)
    before = snapshot(claude_host.project)

    def coordinator(chat):
        argument = re.search(r"The request: (\S+)", chat.text)[1]
        command = re.search(r"```sh\nloccit (.*)\n", chat.text)[1].replace("ARG", f"'{argument}'")
        asked = yield bash(f"{chat.launcher} {command}")
        assert "QUESTION correlate" in asked and snapshot(claude_host.project) == before
        best = re.search(r"\.md \| (\S+) \|", asked)[1]
        written = yield bash(f"{chat.launcher} {command} --correlate {best}")
        checked = yield bash(f"{chat.launcher} plan check '{argument}'")
        return f"{written}\n{checked}"

    session = claude_host.run("/plan-context loans-desk", coordinator)
    assert session.denials == []
    assert "Next: /plan-validate loans-desk" in session.result and "is current" in session.result
    after = snapshot(claude_host.project)
    context = after.pop("docs/phases/phase-03-loans-desk/context.md").decode()
    assert after == before
    assert "### UI ↔ Capability Join" in context and "_(from slice loans)_" in context
    assert "A USB scanner types" in context and "A USB scanner types" not in session.coordinator_saw
