"""Finding pipe tables as people write them: ragged, and with or without the outer pipes."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from loccit._store.markdown.lines import Line, heading

CELL_BORDER = re.compile(r"(?<!\\)\|")

_ONLY_RULE_MARKS = re.compile(r"[\s|:-]+")
_RULE_CELL = re.compile(r":?-+:?")
_PAST_THE_END = Line(0, "", False)


class ScannedTable(NamedTuple):
    heading: str  # the title of the nearest heading above
    header: Line | None  # None for rows with no rule: a blank line may have cut them from their table
    rows: list[Line]  # what follows the header and its rule
    last_line: int


def split_row(line: str) -> list[str]:
    """The cells of a table row, with `\\|` read as a pipe."""
    line = line.strip().removeprefix("|")
    # The plain split is much faster, and few rows escape anything.
    cells = CELL_BORDER.split(line) if "\\" in line else line.split("|")
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.strip().replace("\\|", "|") for cell in cells]


def is_empty_row(line: str) -> bool:
    """Whether a row says nothing: it is a rule, or its cells are blank."""
    return "|" in line and bool(_ONLY_RULE_MARKS.fullmatch(line))


def is_table_rule(line: str) -> bool:
    """Whether `line` could be the rule below a header."""
    return "-" in line and is_empty_row(line)


def is_table_row(line: str, following: str, *, in_table: bool) -> bool:
    """A pipe in a sentence makes no table: the first row opens with one, or has a rule below it."""
    if "|" not in line:
        return False
    return in_table or line.lstrip().startswith("|") or is_table_rule(following)


def scan_tables(lines: Iterable[Line], *, split_at_rules: bool = False) -> Iterator[ScannedTable]:
    """The tables outside code fences.

    A second rule is one more row, as GitHub shows it. With `split_at_rules`, it makes the row above
    it the header of a new table.
    """
    title = ""
    run: list[Line] = []
    for line, following in pairwise([*lines, _PAST_THE_END, _PAST_THE_END]):
        found = heading(line)
        if not found and not line.fenced and is_table_row(line.text, following.text, in_table=bool(run)):
            run.append(line)
            continue
        if run:
            yield from _tables_in_run(title, run, split_at_rules)
            run = []
        if found:
            title = found[1]


def _tables_in_run(title: str, run: list[Line], split_at_rules: bool) -> Iterator[ScannedTable]:
    """`run` holds rows with no other line between them."""
    headers = [index for index in range(len(run) - 1) if _is_header(run, index)]
    if not split_at_rules:
        del headers[1:]
    # Inside a table, `| - | - |` is a row that someone has yet to fill in.
    headers[1:] = [index for index in headers[1:] if "--" in run[index + 1].text]
    edges = [*headers, len(run)]
    if loose_rows := run[: edges[0]]:
        yield ScannedTable(title, None, loose_rows, loose_rows[-1].number)
    for start, end in pairwise(edges):
        yield ScannedTable(title, run[start], run[start + 2 : end], run[end - 1].number)


def _is_header(run: list[Line], index: int) -> bool:
    below = run[index + 1].text
    if index == 0:
        return is_table_rule(below)
    # Further down, `| - | |` is a row with little in it, so a rule needs dashes in every cell.
    is_full_rule = is_table_rule(below) and all(map(_RULE_CELL.fullmatch, split_row(below)))
    return is_full_rule and not is_table_rule(run[index].text)
