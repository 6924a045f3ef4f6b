"""Gates, init, topics and notes."""

import re
import shutil

import pytest
from markdown_it import MarkdownIt

from support.commands import loccit, snapshot

GATED = [("pass", "start", "lease.txt"), ("ask", "Why?"), ("answer", "Why?"), ("ground",), ("site-review",)]


def refusal(kb, *command):
    """A gate leaves no residue, not even a lock."""
    before = (snapshot(kb.root), sorted(kb.root.rglob("*")))
    result = kb(*command, expect=1)
    assert (snapshot(kb.root), sorted(kb.root.rglob("*"))) == before
    assert not result.out
    return result.err


@pytest.mark.parametrize("sources", [(), ("",), ("--inline", " "), ("--topic", "rent")])
def test_no_sources(bare, sources):
    assert refusal(bare, "pass", "start", *sources) == (
        "no sources provided; pass a folder, a URL, an MCP resource, or describe the materials inline.\n"
    )


@pytest.mark.parametrize("command", [*GATED, ("note", "x"), ("topic", "new", "x"), ("doctor",)])
def test_setup_gates(bare, command):
    assert "`loccit kb init`" in refusal(bare, *command)
    for folder in ("kb", "ingest"):
        shutil.rmtree(bare.context, ignore_errors=True)
        (bare.context / folder).mkdir(parents=True)
        assert "init --upgrade" in refusal(bare, *command)


@pytest.mark.parametrize("command", GATED)
@pytest.mark.parametrize(
    "landing",
    [
        None,
        "# KB\n\nLeases.\n",
        "## Scope\n\n---\n\n## Topics\n\nLeases are here.\n",
        "## Scope\n<!-- Leases are in scope. -->\n",
        "## Scope\nLeases.\n<!-- TODO: declare what this\nkb covers -->\n",
        "## Scope\nTBD later\n",
        "```\n## Scope\nLeases.\n```\n",
    ],
)
def test_scope_gate(bare, command, landing):
    (bare.context / "kb").mkdir(parents=True)
    (bare.context / "ingest").mkdir()
    if landing:
        bare.write("kb/index.md", landing)
    first, second = refusal(bare, *command).splitlines()
    assert first == "kb scope is undeclared."
    assert ".context/kb/index.md" in second


def test_init_leaves_the_scope_undeclared_and_overwrites_nothing(bare):
    bare.write("manifest.json", "{}")
    bare("init")
    assert "kb scope is undeclared" in refusal(bare, "pass", "start", "lease.txt")
    bare.write("ingest/KB-RULES.md", "Mine.")
    shutil.rmtree(bare.context / "ingest/closeouts")
    before = bare.files()
    assert bare("init", "--upgrade", "--json").json["created"] == [".context/ingest/closeouts/"]
    assert bare.files() == before


def test_commands_find_the_project_from_a_folder_with_its_own_pack(kb):
    (kb.root / "deep/.context").mkdir(parents=True)
    (kb.root / "deep/a.txt").write_text("Words.", encoding="utf-8")
    brief = loccit("kb", "pass", "start", "a.txt", "--json", cwd=kb.root / "deep").json
    assert brief["sources"][0]["locator"] == "deep/a.txt"


@pytest.mark.parametrize(
    ("name", "slug"),
    [("Cursor Hooks", "cursor-hooks"), (" -A/B c!- ", "a/b-c"), ("../../up", "up"), ("Café {x}", "cafe-x")],
)
def test_topic_new(kb, name, slug):
    assert kb("topic", "new", name, "--json").json["slug"] == slug
    assert f"START -->\n- [`{slug}`](topics/{slug}/)\n<!--" in kb.read("kb/index.md")
    assert "already exists" in refusal(kb, "topic", "new", name)
    assert not kb.findings()


@pytest.mark.parametrize("name", ["", "!!!", "/", "部署"])
def test_empty_slug(kb, name):
    assert "empty slug" in refusal(kb, "topic", "new", name)


def test_reindex_lists_leaves_and_touches_only_its_block(kb):
    for folder in ("b", "a", "a/inner", "_template"):
        kb.write(f"kb/topics/{folder}/index.md", "# Page\n")
    kb.write("kb/topics/empty/other.md", "# Page\n")
    before = kb.read("kb/index.md").replace("\n", "\r\n").encode("utf-8-sig")
    kb.write("kb/index.md", before)
    kb("reindex")
    lines = b"START -->\r\n- [`a/inner`](topics/a/inner/)\r\n- [`b`](topics/b/)\r\n"
    assert (kb.context / "kb/index.md").read_bytes() == before.replace(b"START -->\r\n", lines)


def test_without_the_block_no_topic_is_half_made(kb):
    kb.edit("kb/index.md", "<!-- CTX:KB:TOPICS END -->", "")
    assert "no managed topics block" in kb.refused("topic", "new", "rent")


def test_nothing_is_written_through_a_link_that_leaves_the_project(kb, tmp_path):
    (tmp_path / "outside").mkdir()
    (kb.context / "kb/topics/out").symlink_to(tmp_path / "outside")
    assert "symlink" in kb("topic", "new", "out", expect=1).err
    assert not list((tmp_path / "outside").iterdir())


def test_a_note_keeps_markup_as_text(kb):
    note = r"<script>alert()</script> <!-- ![x](a.png) in C:\\_old"
    kb("note", note)
    assert not re.search("<script|<!--|<img", MarkdownIt().render(kb.read("ingest/findings.md")))
    assert [finding["text"] for finding in kb.open()["findings"]] == [note]


def test_notes_need_no_scope_and_reach_the_next_pass(bare):
    bare("init")
    assert "empty" in refusal(bare, "note", " ")
    bare.write("ingest/findings.md", "- [2026-01-02T03:04:05Z] an older form")
    bare("note", "-", stdin="see the annex\n- second line\npassword = 'hunter2hunter2X9'")
    text = bare.read("ingest/findings.md")
    assert re.search(
        r"form\n- \d{4}-\S+Z sha=none branch=none\n  \| see the annex\n  \| \\- second line\n", text
    )
    assert "hunter2" not in text
    assert not list((bare.context / "ingest/closeouts").iterdir())
    older, newer = bare.set_up()("pass", "start", "lease.txt", "--json").json["findings"]
    assert older == {"time": "2026-01-02T03:04:05Z", "text": "an older form"}
    assert newer["text"].startswith("see the annex - second line")


def test_revision_on_a_branch_and_detached(kb):
    sha = kb.commit()
    kb("note", "one")
    kb.git("checkout", "-q", "--detach")
    kb("note", "two")
    assert re.findall("sha=.*", kb.read("ingest/findings.md")) == [
        f"sha={sha} branch=main",
        f"sha={sha} branch=detached",
    ]
