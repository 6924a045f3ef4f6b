"""The frontmatter and table scanners, on seeded random documents."""

import random

import pytest
from markdown_it import MarkdownIt

from loccit._errors import InputError
from loccit._kb.files.shapes import EVIDENCE
from loccit._kb.files.tables import EntryFile
from loccit._store.markdown import frontmatter, one_line, scan_lines, table, table_row
from loccit._store.markdown.frontmatter_scanner import cut_frontmatter, find_frontmatter, split_frontmatter
from loccit._store.markdown.table_scanner import scan_tables, split_row

SEEDS = range(200)
AWKWARD = [
    "rent",
    "é",
    "-",
    "---",
    "...",
    ":",
    "|",
    "#",
    '"',
    "'",
    " ",
    "\n",
    "\n---\n",
    "no",
    "010",
    "\u2028",
]


def awkward_text(rng):
    return "".join(rng.choices(AWKWARD, k=rng.randrange(6)))


def tables_of(text, **options):
    return [
        (found.header and split_row(found.header.text), [split_row(row.text) for row in found.rows])
        for found in scan_tables(scan_lines(text), **options)
    ]


def test_written_frontmatter_reads_back_however_an_editor_saved_it():
    for seed in SEEDS:
        rng = random.Random(seed)
        fields = {f"key{n}": awkward_text(rng) for n in range(rng.randrange(4))}
        blank_lines, line_end = rng.randrange(3), rng.choice(["\n", "\r\n"])
        head = frontmatter(fields).replace("---\n", f"---{rng.choice(['', ' ', chr(9)])}\n")
        head = rng.choice(["", "\ufeff"]) + ("\n" * blank_lines + head).replace("\n", line_end)
        body = awkward_text(rng)
        assert split_frontmatter(head + body, "f.md") == (fields, body), seed
        block = find_frontmatter(head + body)
        assert (block.first_line, block.closing_line) == (blank_lines + 2, blank_lines + 2 + len(fields))


def test_a_block_runs_from_the_first_filled_line_to_the_next_marker():
    for seed in SEEDS:
        rng = random.Random(seed)
        lines = rng.choices(["---", "--- ", "----", "--- x", "...", "", "a: b"], [5, 2, 1, 1, 2, 2, 2], k=6)
        for closers in (["---"], ["---", "..."]):
            filled = [(number, line.strip()) for number, line in enumerate(lines, 1) if line]
            closing = [number for number, line in filled[1:] if line in closers]
            expected = closing[0] if closing and filled[0][1] == "---" else None
            block = find_frontmatter("\n".join(lines), dots_close="..." in closers)
            assert (block and block.closing_line) == expected, lines


def test_bad_yaml_is_named_by_its_line_and_can_still_be_cut_off():
    text = "\n\n---\ntitle: fine\nnote: a: b\n---\nBody"
    with pytest.raises(InputError, match=r"f\.md:5: the frontmatter is not valid YAML"):
        split_frontmatter(text, "f.md")
    assert cut_frontmatter(text) == ("title: fine\nnote: a: b\n", "Body")


def test_written_tables_read_back_and_are_those_that_markdown_it_finds():
    parser = MarkdownIt().enable("table")
    for seed in SEEDS:
        rng = random.Random(seed)
        parts, expected = [], []
        for _ in range(rng.randrange(1, 4)):
            header = [f"Column {n}" for n in range(rng.randrange(2, 5))]
            rows = [[one_line(awkward_text(rng)) for _ in header] for _ in range(rng.randrange(4))]
            lines = table(header, rows)
            if rng.random() < 0.5:
                lines[:2] = " | ".join(header), " | ".join(rng.choices([":--", "--:", ":-:"], k=len(header)))
            parts.append(rng.choice(["Either a | b.", "## A | B", "```\n| a | b |\n|---|---|\n```", "---"]))
            parts.append("\n".join(lines))
            expected.append((header, rows))
        text = "\n\n".join(parts).replace("\n", rng.choice(["\n", "\r\n"]))
        assert tables_of(text) == expected, seed
        spans = [tuple(token.map) for token in parser.parse(text) if token.type == "table_open"]
        assert [(t.header.number - 1, t.last_line) for t in scan_tables(scan_lines(text))] == spans, seed


@pytest.mark.parametrize("split_at_rules", [False, True])
def test_no_row_is_lost_or_read_twice(split_at_rules):
    kinds = [table_row(["a", "b"]), "| a", "|---|---|", "| - | |", "| | |", "a | b", "-|-", "", "# T", "```"]
    for seed in SEEDS:
        lines = list(scan_lines("\n".join(random.Random(seed).choices(kinds, k=12))))
        seen = []
        for found in scan_tables(lines, split_at_rules=split_at_rules):
            if found.header:
                seen += [found.header.number, found.header.number + 1]
            seen += [row.number for row in found.rows]
            assert seen[-1] == found.last_line
        assert seen == sorted(set(seen)), seed
        assert {line.number for line in lines if line.text.startswith("|") and not line.fenced} <= set(seen)
        assert not any(lines[number - 1].fenced for number in seen)


def test_a_second_rule_starts_a_table_only_when_asked():
    text = "| a | b |\n|---||\n| 1 | 2 |\n| - | |\n| c | d |\n|---|---|\n\n| 3 | 4 |"
    first_rows, cut_off = [["1", "2"], ["-", ""]], (None, [["3", "4"]])
    assert tables_of(text) == [(["a", "b"], [*first_rows, ["c", "d"], ["---", "---"]]), cut_off]
    assert tables_of(text, split_at_rules=True) == [(["a", "b"], first_rows), (["c", "d"], []), cut_off]


def test_lone_dashes_are_cells_in_a_header_and_in_a_row():
    text = "| - | - |\n|---|---|\n| 1 | 2 |\n| - | - |\n| 3 | 4 |"
    assert tables_of(text, split_at_rules=True) == [(["-", "-"], [["1", "2"], ["-", "-"], ["3", "4"]])]


def test_a_row_of_dashes_hides_no_evidence_rows():
    lines = table(EVIDENCE.columns, [["EV-001"], ["-"] * len(EVIDENCE.columns), ["EV-002"]])
    assert list(EntryFile(EVIDENCE, "\n".join(lines)).by_key) == ["EV-001", "EV-002"]
