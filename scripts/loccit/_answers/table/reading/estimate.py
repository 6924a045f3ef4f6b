"""What filling the open cells will cost, before anything is spent."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from loccit._answers.families.stage import OPENING, FamilyStage
from loccit._answers.table.reading.audit import LARGEST_SAMPLE, SAMPLE_SHARE
from loccit._answers.table.reading.filling import OpenRow, accepted_readings, jobs_due
from loccit._answers.table.reading.stages import questions_section
from loccit._answers.table.reading.subjects import ORDER_CHARACTERS, Piece
from loccit._work.render import CHARACTERS_PER_TOKEN
from loccit._work.run import Run

# In characters, from runs on real contracts.
_INSTRUCTIONS = 6_500
_SENT_PER_AUDITED_CELL = 2_500
_WRITTEN_PER_CELL = 400
_ADDRESS_SHARE = 0.05
_AUDIT_ORDERS = 2


class Estimate(NamedTuple):
    cells: int
    files: int
    orders: int
    tokens_read: int
    tokens_written: int

    def __str__(self) -> str:
        return (
            f"To fill: {self.cells:,} cells in {self.files:,} documents. About {self.orders:,} orders, "
            f"{self.tokens_read:,} tokens read and {self.tokens_written:,} written, audit included."
        )


def estimate(open_rows: Sequence[OpenRow], run: Run | None = None, unstudied: int = 0) -> Estimate | None:
    """None if nothing is left to read. What an interrupted `run` has accepted is not counted.

    `unstudied` files have their openings read first, to find their families.
    """
    orders, sent, cells = math.ceil(unstudied / FamilyStage.most_jobs), unstudied * OPENING, 0
    files = set()
    for columns, jobs in jobs_due(open_rows, accepted_readings(run)).items():
        pieces = [Piece.from_json(piece) for job in jobs for piece in job.payload["pieces"]]
        count = math.ceil(sum(job.size for job in jobs) / ORDER_CHARACTERS)
        orders += count
        sent += count * (_INSTRUCTIONS + len(questions_section(columns).text))
        sent += round(sum(piece.size for piece in pieces) * (1 + _ADDRESS_SHARE))
        first_sittings = [job for job in jobs if job.payload["pieces"][0]["span"][0] == 0]
        cells += len(columns) * (len(first_sittings) or 1)
        files |= {piece.path for piece in pieces}
    if not orders:
        return None
    audited = min(math.ceil(cells * SAMPLE_SHARE), 2 * LARGEST_SAMPLE)
    sent += _AUDIT_ORDERS * _INSTRUCTIONS + audited * _SENT_PER_AUDITED_CELL
    read, written = (
        math.ceil(size / CHARACTERS_PER_TOKEN / 100) * 100
        for size in (sent, (cells + audited) * _WRITTEN_PER_CELL)
    )
    return Estimate(cells, len(files), orders + _AUDIT_ORDERS, read, written)
