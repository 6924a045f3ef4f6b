"""What earlier phases and sibling slices hand down."""

import pytest

from support.plan_project import td

TABLE = "## Non-UI / Deferred Capabilities\n\n| Status | Capability | TD refs | Rationale |\n|-|-|-|-|\n"


def earlier(project, name, *refs, tail="", status="completed"):
    details = "".join(f"### {ref}\n\n**Recommendation:** As in {name}.\n\n" for ref in refs)
    inherited = "## Inherited Decisions Detail\n\n### old/TD-01\n\nNever again.\n\n"
    text = f"---\nphase: 1\nname: {name}\n---\n## Decisions Detail\n\n{details}{inherited}{tail}"
    project.write(f"docs/phases/{name}/context.md", text)
    if status:
        project.write(f"docs/phases/{name}/progress.md", f"# Progress\n\n**Status:** {status}\n")


def test_a_phase_inherits_every_lower_phase_in_order(project):
    project.doc("loans", [3])
    project.ad_hoc("errors", [1, 3])
    project.ad_hoc("zones", body=td(1) + td(2))
    earlier(project, "phase-02-b", "b/TD-01", "zones/TD-01", status=None)
    earlier(project, "phase-02-a", "a/TD-01", "zones/TD-01")
    earlier(project, "phase-1-z", "z/TD-01", "errors/TD-01")
    earlier(project, "phase-03-other", "other/TD-01")
    earlier(project, "phase-10-later", "later/TD-01")
    context = project.context("loans", "--correlate", "zones")
    assert context.refs() == ["z/TD-01", "a/TD-01", "zones/TD-01", "b/TD-01", "zones/TD-02"]
    assert "### zones/TD-01\n\n**Recommendation:** As in phase-02-a." in context.text
    assert [path.split("/")[2] for path in context.sources if "phases" in path] == [
        "phase-1-z",
        "phase-02-a",
        "phase-02-b",
    ]


def test_details_are_verbatim_even_with_headings_in_a_fence(project):
    project.doc("loans", [3])
    detail = "### a/TD-01\n**Recommendation:**  Two\nlines\n\n```md\n## Scope\n### loans/TD-01\n```"
    project.write("docs/phases/phase-01-a/context.md", f"## Decisions Detail\n\n{detail}\n\n## Next\n")
    assert f"## Inherited Decisions Detail\n\n{detail}\n\n## Inherited Conv" in project.context("3").text


def test_a_task_inherits_only_the_latest_completed_phase(project):
    assert project.context("Tidy up", "--yes").refs() == []
    earlier(project, "phase-01-a", "a/TD-01")
    earlier(project, "phase-02-b", "b/TD-01", status="✅ **Completed**")
    earlier(project, "phase-02-c", "c/TD-01", status="concluída")
    earlier(project, "phase-03-d", "d/TD-01")
    earlier(project, "phase-03-e", "e/TD-01", status=None)
    earlier(project, "phase-04-f", "f/TD-01", status="not completed\n\n## Step 1\n\n**Status:** completed")
    context = project.context("tidy-up")
    assert context.refs() == ["b/TD-01", "c/TD-01"]
    assert context.sources == ["docs/phases/phase-02-b/context.md", "docs/phases/phase-02-c/context.md"]


def test_conventions_are_untagged_deduplicated_cut_and_tagged(project):
    project.doc("loans", [3])
    earlier(project, "phase-01-a", tail="## Conventions to Match\n\n- Loses a tie\n- To the built plan\n")
    project.write(
        "docs/phases/phase-01-a/phase-01-a.md",
        f"## Conventions to Match\n\n- Thin\n  routes\n* {'x' * 200}\n",
    )
    inherited = (
        f"- Thin routes. _(from phase 01)_\n- {'x' * 147}... _(from phase 01)_\n- Mail _(from slice z)_\n"
    )
    earlier(project, "phase-02-b", tail=f"## Inherited Conventions\n\n{inherited}")
    assert project.context("3")["Inherited Conventions"].split("\n") == [
        "- Thin routes _(from phase 01)_",
        f"- {'x' * 147}... _(from phase 01)_",
        "- Mail _(from phase 02)_",
    ]


def test_a_shorter_built_plan_gives_way_and_says_so(project):
    project.doc("loans", [3])
    earlier(project, "phase-01-a", tail="## Conventions to Match\n\n- One\n- Two\n")
    project.write("docs/phases/phase-01-a/phase-01-a.md", "## Conventions to Match\n\n- Own\n\nProse.\n")
    context = project.context("3")
    assert context["Inherited Conventions"] == "- One _(from phase 01)_\n- Two _(from phase 01)_"
    assert "phase-01-a.md:3: 1 convention(s) here are not inherited" in context.err
    assert "phase-01-a.md:5: 'Prose.' is not inherited" in context.err


def test_only_deferred_rows_are_inherited(project):
    project.doc("loans", [3])
    rows = "| **Deferred** | Photos, big \\| small | — | Later |\n"
    rows += "| non-ui | Jobs | — | x |\n| maybe | Fees | — | x |\n"
    earlier(project, "phase-01-a", tail=TABLE + rows)
    earlier(project, "phase-02-b", tail=TABLE + "| | _None._ | | |\n")
    context = project.context("3")
    assert context["Inherited Deferred Capabilities"] == (
        "| Capability | Status | Origin phase | Rationale |\n|---|---|---|---|\n"
        "| Photos, big \\| small | deferred | phase-01-a | Later |"
    )
    assert context.err.count("WARN") == 1 and "phase-01-a/context.md:19: not inherited" in context.err


def test_an_earlier_phase_that_is_missing_or_outdated_is_named(project):
    project.doc("loans", [3])
    project.doc("catalogue", [1])
    project.doc("members", [2])
    project.context("1")
    project.doc("catalogue", [1], td(Recommendation="Changed."))
    warnings = project.context("3").err
    assert "phase 02 has no context to inherit from. Run /plan-context members" in warnings
    assert "technical-decisions-catalogue.md has changed. Run /plan-context catalogue" in warnings


@pytest.fixture
def sliced(project):
    project.doc("loans", [3], depends_on_slices=["mail", "core"])
    for slug in ("core", "mail", "unrelated"):
        project.doc(slug, [3])
        project.context(slug)
    return project


def test_siblings_follow_in_listed_order_with_their_library_refs(sliced):
    earlier(sliced, "phase-01-a", "a/TD-01")
    refs = "docs/phases/phase-03-core/library-refs.md"
    sliced.write(refs, "---\nlibs: x\n---\n## cron\n\nUse a zone.\n\n```sh\n# open fence")
    sliced.write("docs/phases/phase-03-core/phase-03-core.md", "## Conventions to Match\n\n- Cron in UTC\n")
    context = sliced.context("loans")
    inherited = context["Inherited Decisions Detail"]
    assert context.refs() == ["a/TD-01", "mail/TD-01", "core/TD-01"]
    assert "**Libraries:** —\n\n_(from slice mail)_" in inherited
    assert inherited.endswith("##### cron\n\nUse a zone.\n\n```sh\n# open fence\n```")
    assert context["Inherited Conventions"] == "- Cron in UTC _(from slice core)_"
    assert refs in context.sources


def test_the_maturity_gate(sliced):
    sliced.doc("mail", [3], td(1) + td(2, Decision="_[pending]_"))
    context = sliced.context("loans")
    assert context.refs() == ["core/TD-01"] and not any("mail" in path for path in context.sources)
    assert "sibling slice mail is skipped" in context.err and "mail/TD-02" in context.err

    sliced.write("docs/phases/phase-03-mail/phase-03-mail.md", "# Built\n")
    message = sliced.abort("loans")
    assert "phase-03-mail/context.md is stale relative to" in message and "Run /plan-context mail" in message
    sliced.context("mail")
    assert sliced.context("loans").refs() == ["mail/TD-01", "core/TD-01"]


def test_a_sibling_without_a_context_or_a_doc_or_in_a_cycle(project):
    project.doc("loans", [3], depends_on_slices=["core"])
    assert "write docs/decisions/technical-decisions-core.md by hand" in project.abort("loans")
    project.doc("core", [3])
    assert "does not exist. Run /plan-context core." in project.abort("loans")
    project.doc("core", [3], depends_on_slices=["loans"])
    assert "depend on each other (loans → core → loans)" in project.abort("loans")
    project.doc("core", [4])
    assert "core is not another slice of phase 03" in project.context("loans").err
