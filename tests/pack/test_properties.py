"""Laws that hold for any text."""

import tempfile
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from support.commands import loccit, write_tree
from support.pack_packs import built, failed_rows, stored

WORDS = st.sampled_from(
    [
        *("The Buyer shall pay", "14,000", "euros.", "not", "1 March 2025", "TODO", "# Title", "## Purpose"),
        *(
            "`",
            "``",
            "\\",
            "*",
            "_x_",
            "[a](b.md)",
            "<b>",
            "(",
            ")",
            "|",
            "- ",
            "1.",
            "→",
            "今天必须部署。",
            "ﬁ",
        ),
        *(
            "\n",
            "\n\n",
            "\t",
            "\x0c",
            "\u2028",
            "---",
            ":",
            "Total  5",
            "def f():",
            "x = 1",
            '"',
            "&amp;",
            "(none)",
        ),
    ]
)
TEXTS = st.lists(WORDS, max_size=30).map(" ".join)
NAMES = st.sampled_from(["a.md", "a.py", "a.csv", "a.toml"])


@settings(max_examples=40)
@given(NAMES, TEXTS)
def test_an_extractive_pack_of_any_text_passes_every_mechanical_row(name, text):
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_tree(Path(scratch), {name: f"Start\n{text}"})
        built(folder)
        assert failed_rows(folder) == {5, 10, 11, 14, 18, 21, 29}
        assert loccit("audit-links", folder).code == 0


@settings(max_examples=20)
@given(TEXTS, st.integers(1, 5))
def test_blank_lines_above_move_every_citation_and_nothing_else(text, count):
    with tempfile.TemporaryDirectory() as scratch:
        folder = write_tree(Path(scratch), {"a.txt": f"Start here\n{text}"})
        built(folder)
        before = stored(folder, "claims.jsonl")
        write_tree(folder, {"a.txt": "\n" * count + f"Start here\n{text}"})
        assert built(folder)["files_skipped_cached"] == 1
        after = stored(folder, "claims.jsonl")
        assert [(c["id"], c["start"] + count) for c in before] == [(c["id"], c["start"]) for c in after]
