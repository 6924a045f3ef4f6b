"""What a rerun keeps of the context that it replaces: whatever later phases inherit from there alone."""

from typing import NamedTuple

from loccit._plan.context.conventions import TO_MATCH
from loccit._plan.inputs.artifacts import NON_UI, Artifact, is_placeholder
from loccit._plan.inputs.tables import TableRow, read_rows
from loccit._plan.inputs.words import fold


class DeferredRow(NamedTuple):
    capability: str
    status: str
    rationale: str
    refs: str


class Carried(NamedTuple):
    # The body of `## Conventions to Match`, verbatim.
    conventions: str
    deferred: list[DeferredRow]
    # The rest of what later stages wrote under the deferred rows' heading.
    discarded: list[str]


NOTHING_CARRIED = Carried("", [], [])


def deferred_row(row: TableRow) -> DeferredRow | None:
    capability = row.cell("capab", "capac")
    if not capability or not fold(row.cell("status")).startswith(("deferred", "adiad")):
        return None
    rationale = row.cell("rationale", "justific", "motivo")
    return DeferredRow(capability, "deferred", rationale or "—", row.cell("td", "ref") or "—")


def carried_from(previous: Artifact) -> Carried:
    blocks = previous.blocks(NON_UI)
    deferred, discarded = [], []
    for row in read_rows(blocks):
        if kept := deferred_row(row):
            deferred.append(kept)
        elif not all(map(is_placeholder, row.cells)):
            discarded.append(row.text)
    discarded += [block.text for block in blocks if block.kind != "table" and not is_placeholder(block.text)]
    conventions = previous.section(*TO_MATCH)
    return Carried(conventions.body.strip() if conventions else "", deferred, discarded)
