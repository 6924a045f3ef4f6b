"""Filling the open cells: every part of every file is read once, with all its open questions."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from loccit._answers.table.model.records import Cell, Column, Row
from loccit._answers.table.model.values import shown
from loccit._answers.table.reading.replies import Reading, around, evidence_at
from loccit._answers.table.reading.search import best_passages
from loccit._answers.table.reading.stages import CHANGING, LookStage, ReadStage, look_job, questions_section
from loccit._answers.table.reading.subjects import ORDER_CHARACTERS, Piece, Subject
from loccit._audit.jobs import Desk, Job, together, why_unanswered
from loccit._sources.document import Span
from loccit._sources.folder.shelf import Shelf
from loccit._store.files import Json
from loccit._work.order import Setback
from loccit._work.run import Run

# A cell counts as this much text, so that many small files with many questions do not need an endless reply.
_CHARACTERS_PER_CELL = 600
_PASSAGES_WITHOUT_A_LEAD = 4
_MOST_PIECES_IN_A_LOOK = 24
_GAPS_NAMED = 3
_ORDER_FAILED = "No usable reply came for some of this text. Run again to retry."


@dataclass
class OpenRow:
    """A row, and the columns that it has no cell for."""

    subject: Subject
    row: Row
    columns: list[Column]

    def jobs(self) -> list[Job]:
        return [
            Job(
                {"pieces": [piece.to_json() for piece in pieces], "about": self.subject.about},
                max(sum(piece.size for piece in pieces), _CHARACTERS_PER_CELL * len(self.columns)),
            )
            for pieces in self.subject.sittings()
        ]


class _Unsettled(NamedTuple):
    """A cell that needs a second look. Its row holds what stands if that fails."""

    open_row: OpenRow
    column: Column
    readings: list[Reading]
    # Why some of the text has no reading, or None.
    failure: str | None


def fill_with_passages(shelf: Shelf, open_rows: Sequence[OpenRow]) -> None:
    """With no model to judge, each cell gets the passage that a search ranks first."""
    for open_row in open_rows:
        volumes = {ref[0]: shelf.get(ref) for ref in open_row.subject.refs}
        found = best_passages(list(volumes.values()), open_row.columns, 1)
        for column, pieces in zip(open_row.columns, found, strict=True):
            evidence = [evidence_at(volumes[piece.path], piece.span) for piece in pieces]
            cell = Cell("unjudged", evidence=evidence) if volumes else _unread(open_row.subject, column)
            open_row.row.cells[column.id] = cell


def fill(run: Run, desk: Desk, shelf: Shelf, open_rows: Sequence[OpenRow]) -> None:
    """Give every open cell its state. Raises `Waiting`."""
    for open_row in open_rows if run.order_characters else ():
        room = desk.room(ReadStage, [questions_section(open_row.columns)])
        open_row.subject.fit(shelf, room or ORDER_CHARACTERS)
    accepted = accepted_readings(run)
    due = jobs_due(open_rows, accepted)
    together(*(partial(_read, desk, columns, jobs) for columns, jobs in due.items()))
    setbacks = {
        job.key: setback
        for columns, jobs in due.items()
        for job in jobs
        if (setback := desk.setback(ReadStage, job, [questions_section(columns)]))
    }
    unsettled = []
    for open_row in open_rows:
        sittings = [accepted.get(job.key, {}) for job in open_row.jobs()]
        for column in open_row.columns:
            readings = [Reading.from_json(cells[column.key]) for cells in sittings if column.key in cells]
            failure = None if len(readings) == len(sittings) else _why_unread(open_row, setbacks)
            cell, is_settled = _combined(column, readings)
            open_row.row.cells[column.id] = _earned(cell, open_row.subject, column, failure)
            if not is_settled:
                unsettled.append(_Unsettled(open_row, column, readings, failure))
    _look_again(desk, shelf, unsettled)


def accepted_readings(run: Run | None) -> dict[str, Json]:
    """By job and column key, whichever other questions they were asked with."""
    accepted: defaultdict[str, Json] = defaultdict(dict)
    for order in run.orders() if run else ():
        if order.stage == ReadStage.name:
            for key, cells in order.result.get("answers", {}).items():
                accepted[key].update(cells)
    return accepted


def changing_files(run: Run) -> set[str]:
    """The hashes of the files in which a reader saw a change to another document."""
    return {sha256 for found in accepted_readings(run).values() for sha256 in found.get(CHANGING, ())}


def jobs_due(open_rows: Sequence[OpenRow], accepted: dict[str, Json]) -> dict[tuple[Column, ...], list[Job]]:
    """The jobs that have the same questions open, which can share orders."""
    due = defaultdict(list)
    for open_row in open_rows:
        for job in open_row.jobs():
            if columns := tuple(c for c in open_row.columns if c.key not in accepted.get(job.key, ())):
                due[columns].append(job)
    return due


def _read(desk: Desk, columns: Sequence[Column], jobs: list[Job]) -> None:
    desk.ask(ReadStage, list(_tightly_packed(jobs)), [questions_section(columns)])


def _tightly_packed(jobs: list[Job]) -> Iterator[Job]:
    """Each order repeats the instructions, so the next job is always the largest that still fits."""
    left, room = sorted(jobs, key=lambda job: job.size), 0
    while left:
        fitting = bisect_right(left, room, key=lambda job: job.size)
        job = left.pop(fitting - 1)
        room = (room if fitting else ORDER_CHARACTERS) - job.size
        yield job


def _combined(column: Column, readings: list[Reading]) -> tuple[Cell, bool]:
    """One cell from what the sittings found, and whether it can stand without a second look."""
    cells = [reading.cell for reading in readings]
    found = [cell for cell in cells if cell.state != "absent"]
    quoted = [cell for cell in found if cell.evidence]
    used = quoted or found or cells or [Cell("absent")]
    cell = Cell(used[0].state, used[0].value, note=used[0].note, asked=column.key)
    for part in used:
        cell.evidence += [evidence for evidence in part.evidence if evidence not in cell.evidence]
    for part in found or cells:
        cell.dissent = max(cell.dissent or 0, part.dissent or 0) or None
        if part.reason:
            cell.doubt(part.reason)
    answers = list(dict.fromkeys(shown(part.value) or part.state for part in quoted))
    if len(answers) < 2:
        return cell, len(quoted) == len(found)
    if column.type == "list" and all(part.value for part in quoted):
        cell.value = list(dict.fromkeys(item for part in quoted for item in part.value or ()))
        cell.doubt("It was joined from several parts of the text, so an item may stand twice.")
    else:
        cell.state, cell.value = "unclear", None
        cell.doubt(f"Parts of the text give different answers: {' / '.join(answers)}.")
    return cell, False


def _why_unread(open_row: OpenRow, setbacks: dict[str, Setback]) -> str:
    for job, pieces in zip(open_row.jobs(), open_row.subject.sittings(), strict=True):
        if job.key in setbacks:
            files = ", ".join(dict.fromkeys(piece.path for piece in pieces))
            return f"Not read whole: {files}, because {why_unanswered(setbacks[job.key])}"
    return _ORDER_FAILED


def _earned(cell: Cell, subject: Subject, column: Column, failure: str | None) -> Cell:
    """Only a text that was read whole can show that something is absent."""
    if failure:
        cell.asked = None
        cell.doubt(failure)
    elif subject.gaps:
        cell.doubt(_unread(subject, column).reason or "")
    if cell.state == "absent" and (subject.gaps or failure):
        cell.state = "unread"
    elif cell.state == "unread":
        cell.asked = None
    return cell


def _unread(subject: Subject, column: Column) -> Cell:
    gaps = subject.gaps
    more = f", and {len(gaps) - _GAPS_NAMED} more" if len(gaps) > _GAPS_NAMED else ""
    named = "; ".join(gap.rstrip(".") for gap in gaps[:_GAPS_NAMED])
    return Cell("unread", reason=f"Not read: {named}{more}.", asked=column.key)


def _look_again(desk: Desk, shelf: Shelf, unsettled: list[_Unsettled]) -> None:
    jobs = {index: job for index, entry in enumerate(unsettled) if (job := _look_job(shelf, entry))}
    for index, done in zip(jobs, desk.ask(LookStage, list(jobs.values())), strict=True):
        open_row, column, readings, failure = unsettled[index]
        cell = Reading.from_json(done.result[column.key]).cell if done else None
        # A few passages cannot show that something is absent.
        if cell and cell.state in ("answered", "unclear"):
            if any(reading.cell.state == "unread" and not reading.leads for reading in readings):
                cell.doubt("The first reading gave no quote, so this answer rests on a search.")
            open_row.row.cells[column.id] = _earned(cell, open_row.subject, column, failure)


def _look_job(shelf: Shelf, entry: _Unsettled) -> Job | None:
    subject = entry.open_row.subject
    volumes = {ref[0]: shelf.get(ref) for ref in subject.refs}
    pieces: list[Piece] = []
    said = []
    for cell, leads in entry.readings:
        if cell.state == "absent":
            continue
        pieces += leads + [around(volumes[e.path], Span(e.start, e.end)) for e in cell.evidence]
        if not leads and not cell.evidence:
            pieces += best_passages(list(volumes.values()), [entry.column], _PASSAGES_WITHOUT_A_LEAD)[0]
        said.append(" ".join(filter(None, ["-", shown(cell.value), cell.note, cell.reason])))
    if not 0 < len(pieces) <= _MOST_PIECES_IN_A_LOOK:
        return None
    return look_job(entry.column, pieces, "\n".join([subject.about, "Earlier readings:", *said]).strip())
