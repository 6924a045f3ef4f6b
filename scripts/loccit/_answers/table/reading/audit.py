"""Samples of the new cells, judged by a second worker. A marked cell is left to the person."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from loccit._answers.check.checker import Cited, Sources, Statement, check_with_judge
from loccit._answers.table.model.records import Cell, Column, State, Table
from loccit._answers.table.model.values import shown
from loccit._answers.table.reading.filling import OpenRow
from loccit._answers.table.reading.replies import Reading
from loccit._answers.table.reading.search import best_passages
from loccit._answers.table.reading.stages import LookStage, look_job
from loccit._answers.table.reading.subjects import Subject
from loccit._audit.jobs import Desk, together
from loccit._sources.folder.shelf import Shelf
from loccit._store.files import fingerprint

SAMPLE_SHARE = 0.2
SMALLEST_SAMPLE, LARGEST_SAMPLE = 3, 20
_PASSAGES_READ_AGAIN = 4


class _Sampled(NamedTuple):
    subject: Subject
    column: Column
    cell: Cell


def audit(desk: Desk, shelf: Shelf, table: Table, open_rows: Sequence[OpenRow]) -> None:
    """Record on each sampled cell whether it was upheld. Raises `Waiting`."""
    answered, absent = _sample(open_rows, "answered"), _sample(open_rows, "absent")
    together(partial(_check, desk, shelf, table, answered), partial(_read_again, desk, shelf, absent))


def _sample(open_rows: Sequence[OpenRow], state: State) -> list[_Sampled]:
    cells = [_Sampled(o.subject, column, o.row.cells[column.id]) for o in open_rows for column in o.columns]
    unmarked = [entry for entry in cells if entry.cell.state == state and not entry.cell.review]
    size = min(max(math.ceil(len(unmarked) * SAMPLE_SHARE), SMALLEST_SAMPLE), LARGEST_SAMPLE)
    unmarked.sort(key=lambda entry: fingerprint([entry.subject.basis, entry.column.key]))
    return sorted(unmarked[:size], key=lambda entry: entry.subject.path)


def statement_of(subject: Subject, column: Column, cell: Cell) -> Statement:
    """An answered cell as a statement that stands or falls by its own quotes."""
    choices = f"The choices are: {' / '.join(column.choices)}." if column.choices else ""
    context = ["The question, about one document:", column.question, choices, column.notes, subject.about]
    text = f"The answer is: {shown(cell.value).rstrip('.')}. {cell.note or ''}".strip()
    places = tuple(Cited(evidence.path, evidence.citation) for evidence in cell.evidence)
    return Statement(text, " ".join(filter(None, context)), places, column.id)


def _check(desk: Desk, shelf: Shelf, table: Table, sample: list[_Sampled]) -> None:
    if not sample:
        return
    volumes = {ref[0]: shelf.get(ref) for entry in sample for ref in entry.subject.refs}
    statements = [statement_of(*entry) for entry in sample]
    seed = fingerprint([entry.subject.basis for entry in sample])
    report = check_with_judge(statements, Sources(shelf, volumes), desk, seed)
    for (_, _, cell), checked in zip(sample, report.statements, strict=True):
        # Its figures were compared when the cell was made, so only the verdict is news.
        if checked.verdict in ("supported", "contradicted", "unsupported"):
            cell.upheld = checked.verdict == "supported"
        if cell.upheld is False:
            cell.doubt(f"A checker calls it {checked.verdict}: {checked.reason}")
    if caught := report.rates[0]:
        table.plants += caught.n
        table.plants_caught += round(caught.n * caught.rate / 100)


def _read_again(desk: Desk, shelf: Shelf, sample: list[_Sampled]) -> None:
    jobs = []
    for subject, column, _ in sample:
        [pieces] = best_passages(list(map(shelf.get, subject.refs)), [column], _PASSAGES_READ_AGAIN)
        jobs.append(look_job(column, pieces, subject.about) if pieces else None)
    # Where the search finds nothing there is nothing to read, and so no verdict.
    searched = [entry for entry, job in zip(sample, jobs, strict=True) if job]
    for (_, column, cell), done in zip(searched, desk.ask(LookStage, list(filter(None, jobs))), strict=True):
        second = Reading.from_json(done.result[column.key]).cell if done else None
        if not second or second.state == "unread":
            continue
        cell.upheld = second.state == "absent"
        if not cell.upheld:
            cell.evidence = second.evidence
            view = "found an answer here" if second.state == "answered" else "calls it unclear"
            said = shown(second.value) or second.note or "see the quote"
            cell.doubt(f"A second reader {view}: {said.rstrip('.')}.")
