"""Files as other tools and people write them."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._kb.files.shapes import EVIDENCE, id_ranges, ids_in, make_id
from loccit._kb.files.tables import EntryFile
from loccit._store.markdown import escape, one_line
from support.kb_project import RENT, SUBLET, Kb

OLD_INDEX = """# Évidence

| id     | claim          | source | locator | sha | confidence | tags | occurred | extracted  | mine |
|--------|----------------|--------|---------|-----|------------|------|----------|------------|------|
| EV-007 | Café a \\| b    | LEASE  | intro   |     | high       |      |          | 2020-01-01 | keep |

A remark of mine.
"""


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n", 4).encode(),
        lambda text: b"\xff\xfe" + text.encode("utf-16-le"),
        lambda text: text.encode("cp1252"),
    ],
)
def test_an_edit_changes_one_cell_and_keeps_every_other_byte(kb, encode):
    kb.write("kb/evidence-index.md", encode(OLD_INDEX))
    kb.open()
    assert kb.mint()["id"] == "EV-008"
    kb("evidence", "contradict", "EV-007", "EV-008", "--summary", "s", "--resolved-by", "r")
    row = f"| EV-008 | {RENT} | LEASE | L3 |  | medium |  |  | {kb.ledger()['Updated']} |  |\n"
    expected = OLD_INDEX.replace("high  ", "medium").replace("keep |\n", f"keep |\n{row}")
    saved = (kb.context / "kb/evidence-index.md").read_bytes()
    assert saved == encode(expected)


def test_entries_in_sections_are_read_and_extended_as_sections(kb):
    kb.write(
        "kb/glossary.md",
        "# Terms\n\n## shed\n\n**Definition.** A hut.\n\n**Confidence:** low\n\n"
        "**Evidence:** EV-001\n\n**Aliases:** hut\n\n**See also:** rent\n",
    )
    kb.write(
        "kb/contradictions.md",
        "## C-007: Old\n\n- **Evidence:** EV-001,\n  EV-003\n"
        "- **Summary.** Old.\n- **Resolution status:** open.\n",
    )
    kb.write(
        "kb/outstanding-questions.md",
        "## Q-004: Who pays?\n\n- **Opened:** 2020-01-01\n- **What evidence would resolve.** A bill.\n",
    )
    kb.write("kb/timeline.md", "## 2026-05-16: Signed\n\n- **Source EV:** EV-001\n")
    kb.open()
    for claim in ("One fact", "Another", "A further one"):
        kb.mint(SUBLET, claim=claim)
    assert "already defines" in kb.refused("add", "term", "Hut", "--definition", "d", "--evidence", "EV-001")
    assert "Q-004" in kb.refused("add", "question", "who pays", "--why", "w", "--resolved-by", "r")
    kb("add", "term", "rent", "--definition", "Money.", "--evidence", "EV-001", "--related", "shed")
    kb("add", "event", "2020-01-01", "Built", "--evidence", "EV-001")
    kb("evidence", "contradict", "EV-001", "EV-002", "--summary", "New", "--resolved-by", "r")
    kb("resolve", "C-007", "--how", "Settled", "--evidence", "EV-002")
    assert kb.read("kb/glossary.md").endswith(
        "\n\n## rent\n\n**Definition.** Money.\n\n**Confidence:** medium\n\n"
        "**Evidence:** EV-001\n\n**See also:** shed\n"
    )
    assert kb.read("kb/timeline.md").startswith("## 2020-01-01: Built\n\n- **Event:** Built\n")
    old, new = kb.read("kb/contradictions.md").split("\n## ")
    assert old.endswith("Settled\n- **Resolution status:** resolved\n")
    assert new.startswith("C-008: New\n")
    assert "\n## Q-005: " in kb.read("kb/outstanding-questions.md")
    assert kb.checks() == {"open-pass"}


def test_a_table_with_other_columns_is_never_doubled(kb):
    kb.write("kb/evidence-index.md", "| Number | Fact |\n|---|---|\n| EV-001 | x |\n")
    kb.open()
    assert "columns are not recognised" in kb.refused(
        "evidence", "add", "LEASE", "--claim", "c", "--quote", RENT
    )
    assert "table" in kb.checks()


@pytest.mark.parametrize(
    "path", ["kb/evidence-quotes.jsonl", "ingest/provenance.json", "ingest/open-pass.json"]
)
@pytest.mark.parametrize(
    "text", ["{oops", "[]", '{"schema_version": 9}', '{"sources": 3}', '{"sources": {"A": {"locator": 3}}}']
)
def test_a_damaged_file_is_named(kb, path, text):
    kb.open()
    kb.write(path, text)
    assert path in kb.refused("evidence", "add", "LEASE", "--claim", "c", "--quote", RENT, expect=2)
    assert f".context/{path}" in [finding["path"] for finding in kb.findings()]


@given(st.text(st.sampled_from("a |\\`*<>[]_-!é\n"), min_size=1), st.text(st.sampled_from("b|\\` ")))
def test_any_text_survives_a_table(claim, tags):
    table = EntryFile(EVIDENCE, None)
    table.append({"ID": "EV-001", "Claim": escape(claim), "Confidence": "low"})
    table.set(table.entries[0], "Tags", escape(tags))
    (row,) = EntryFile(EVIDENCE, table.text).entries
    assert (row.raw("Claim"), row.raw("Tags"), row.word("Confidence")) == (escape(claim), escape(tags), "low")
    assert "`" in claim or row.text("Claim") == one_line(claim)


@given(st.sets(st.integers(1, 1100)))
def test_ranges_read_back(numbers):
    rows = [make_id("EV", number) for number in sorted(numbers)]
    assert ids_in(id_ranges(rows)) == rows


def test_a_real_ctx_knowledge_base(shared_data, tmp_path):
    kb = Kb(shutil.copytree(shared_data / "kb", tmp_path / "ctx", copy_function=shutil.copyfile))
    before = kb.files()
    # Three sentences of its page cite nothing, and one quotes its row with a comma added.
    flags = [(15, "uncited"), (33, "uncited"), (36, "uncited"), (55, "failed-sentence")]
    assert [(finding["line"], finding["check"]) for finding in kb.findings()] == flags
    assert kb.files() == before
    assert kb("site", "build", "--json").json["pages"] == 1
    assert [each["slug"] for each in kb.open(topic="vllm-rent")["adjacent"]] == ["vllm"]
    assert kb.mint()["id"] == "EV-006"
    kb.page("Rent is due [EV-006].", topic="vllm-rent")
    assert kb.finish()["topic_page"] == "produced [vllm-rent]"
    after = kb.files()
    for path, data in before.items():
        assert set(data.splitlines(keepends=True)) <= set(after[path].splitlines(keepends=True)), path
    assert after[".context/kb/evidence-index.md"].startswith(before[".context/kb/evidence-index.md"])
    assert kb.read("ingest/SESSION_LOG.md").endswith("[vllm-rent]\n```\n")
    kb.open(topic="vllm")
    kb.page("Unlike a lease [EV-006].", topic="vllm")
    kb.edit("kb/topics/vllm/index.md", "you want X, follow", "you want X follow")
    assert kb.finish()["topic_page"] == "extended [vllm]"
    assert "Last verified: 2026-05-21" in kb.read("kb/topics/vllm/index.md")
    assert kb.checks() == {"uncited"}
