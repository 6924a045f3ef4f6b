"""Filling the table that a question needs, and showing it as the answer."""

from typing import NamedTuple

from loccit._answers.check.records import Verdict
from loccit._answers.table.model.records import Row, Table
from loccit._answers.table.model.store import save_table, table_lock
from loccit._answers.table.output.counts import audit_entries, counts_of
from loccit._answers.table.plan import Plan
from loccit._answers.table.reading.audit import statement_of
from loccit._answers.table.workflow import filled_table
from loccit._pack.model.layout import CONTEXT, quoted
from loccit._pack.model.notes import Confidence, lowest
from loccit._pack.use.asking.answer import Shown, cite
from loccit._pack.use.asking.evidence import EvidenceFinder
from loccit._pack.use.asking.extent import whole_reading
from loccit._pack.use.asking.judging import Judge
from loccit._pack.use.asking.listing import Group, groups_of, lead_of, row_text
from loccit._pack.use.asking.records import Citation, TableWish
from loccit._pack.use.asking.tabling import with_corrections
from loccit._pack.use.rules import named, showable
from loccit._program import program
from loccit._store.files import Json
from loccit._store.markdown import escape
from loccit._work.run import Run

_MOST_JUDGED = 40
_LONGEST_LIST = 20_000


class Filled(NamedTuple):
    table: Table
    groups: list[Group]
    new_cells: int
    # By row, for the cells that this question sent to the checker.
    verdicts: dict[str, Verdict]


def fill_and_check(plan: Plan, run: Run, judge: Judge, wish: TableWish) -> Filled:
    """Beside the table's own samples, the cells that the answer names go to the checker. Raises `Waiting`."""
    day = plan.kin.day
    with table_lock(plan.root, plan.request.name):
        table, open_rows = filled_table(plan, run)
        column, subjects = table.columns[0], {subject.path: subject for subject in plan.subjects}
        wanted = [row for group in groups_of(table, wish, day) if group.is_wanted for row in group.rows]
        cells = [(subjects[row.path], row.cells[column.id]) for row in wanted]
        due = [(s, c) for s, c in cells if c.state == "answered" and c.upheld is None and not c.correction]
        due = due[:_MOST_JUDGED]
        verdicts = judge.check([statement_of(subject, column, cell) for subject, cell in due])
        for (_, cell), checked in zip(due, verdicts, strict=True):
            # Kept apart from `upheld`, which measures a random sample.
            if checked.verdict in ("contradicted", "unsupported"):
                cell.doubt(f"A checker calls it {checked.verdict}: {checked.reason}")
        save_table(plan.root, table)
    judged = {subject.path: checked.verdict for (subject, _), checked in zip(due, verdicts, strict=True)}
    table = with_corrections(plan.root, table)
    new_cells = sum(len(open_row.columns) for open_row in open_rows)
    return Filled(table, groups_of(table, wish, day), new_cells, judged)


def shown_table(finder: EvidenceFinder, filled: Filled) -> Shown:
    table, groups = filled.table, filled.groups
    lead = lead_of(table, groups)
    statements = [_statement(finder, filled, group, row) for group in groups for row in group.rows]
    lines, room = [escape(lead)], _LONGEST_LIST
    entries = iter(statements)
    for group in groups:
        shown = []
        for _, statement in zip(group.rows, entries, strict=False):
            line = _line(finder, statement, in_full=group.is_wanted or bool(statement["objections"]))
            room -= len(line)
            shown += [line] if room > 0 else []
        lines += ["", f"{escape(group.title)} ({len(group.rows):,}):", *shown]
        if len(shown) < len(group.rows):
            lines.append(f"- … and {len(group.rows) - len(shown):,} more, which --json lists.")
    limits = _limits(table, [statement for statement in statements if statement["wanted"]])
    cells = len(table.rows) * len(table.columns)
    command = f"{program()} table {quoted(finder.library.root)} --name {table.name} --workbook"
    closing = [
        f"{filled.new_cells:,} cells were read now, and {cells - filled.new_cells:,} reused.",
        f"To export them: {command}",
        *(f"{name}: {rate}." for name, rate in audit_entries(table)),
    ]
    files = [path for row in table.rows for path in (*row.files, *row.amended_by)]
    is_read = [
        row for row in table.rows if all(c.state not in ("unread", "unjudged") for c in row.cells.values())
    ]
    read = {path for row in is_read if not row.gaps for path in row.files}
    extent = whole_reading(len(read), len(set(files)))
    if aside := set(files) - {path for row in table.rows for path in row.files}:
        text = f"{extent.text}; left aside {len(aside):,} not in force on {table.as_of}"
        extent = extent._replace(text=text, complete=len(read) + len(aside) == extent.files)
    wanted = [statement["text"] for statement in statements if statement["wanted"]]
    fields = {
        "kind": "answer",
        "answer": " ".join([lead, *wanted]),
        "citations": [c for statement in statements if statement["wanted"] for c in statement["citations"]],
        "statements": statements,
        "table": {
            "name": table.name,
            "columns": [column.to_json() for column in table.columns],
            "counts": counts_of(table),
            "new_cells": filled.new_cells,
        },
    }
    confidence = lowest("HIGH", *limits.values())
    remembered = escape(" ".join([lead, *wanted]))
    return Shown(fields, lines, confidence, list(limits), extent, files, closing, remembered)


def _statement(finder: EvidenceFinder, filled: Filled, group: Group, row: Row) -> Json:
    first = row.cells[filled.table.columns[0].id]
    evidence = [e for cell in row.cells.values() if cell.state != "absent" for e in cell.evidence]
    citations: list[Citation] = [
        {"path": e.path, "citation": e.citation, "note_path": None, "quote": e.quote, "from": "source"}
        for e in evidence
    ]
    sampled = "supported" if first.upheld and first.state == "answered" else "unjudged"
    reasons = dict.fromkeys(cell.reason for cell in row.cells.values() if cell.reason)
    return {
        "text": row_text(filled.table, row),
        "path": row.path,
        "state": first.state,
        "value": first.value,
        "wanted": group.is_wanted,
        "corrected": bool(first.correction),
        "citations": citations,
        "verdict": filled.verdicts.get(row.path, sampled),
        "objections": [showable(finder.pack, reason) for reason in reasons],
        "computed": [],
        "working": "",
        "note_only": [],
    }


def _line(finder: EvidenceFinder, statement: Json, *, in_full: bool) -> str:
    """A row that the question does not ask for, and that nobody doubts, needs only its first citation."""
    citations = statement["citations"] if in_full else statement["citations"][:1]
    cites = dict.fromkeys(
        f"({escape(c['citation'])})"
        if c["path"] == statement["path"] and not finder.notes
        else cite(finder, c["path"], c["citation"], f"{CONTEXT}/")
        for c in citations
    )
    parts = [f"- {escape(statement['text'])}", "; ".join(cites)]
    if statement["corrected"]:
        parts.append("(a person's correction)")
    if statement["objections"]:
        parts.append(f"REVIEW: {escape(' '.join(statement['objections']))}")
    return " ".join(filter(None, parts))


def _limits(table: Table, wanted: list[Json]) -> dict[str, Confidence]:
    limits: dict[str, Confidence] = {}
    if marked := [row.path for row in table.rows if any(cell.review for cell in row.cells.values())]:
        limits[f"A person's look at the rows marked for review: {len(marked):,} of {len(table.rows):,}."] = (
            "MEDIUM"
        )
    if unread := [row.path for row in table.rows if row.gaps]:
        limits[f"A whole reading of {named(unread)}."] = "MEDIUM"
    answered = [s for s in wanted if s["state"] == "answered" and not s["corrected"]]
    if unjudged := [s for s in answered if s["verdict"] in ("unjudged", "no_claim")]:
        limits[f"A checker's verdict on {len(unjudged):,} of the rows that fit."] = "MEDIUM"
    return limits
