"""How every export words a cell's evidence and remarks."""

from loccit._answers.table.model.records import Cell, Evidence, Row
from loccit._answers.table.model.values import shown

LABELS = {
    "absent": "Closest passage, not an answer: ",
    "unread": "Closest passage, not an answer: ",
    "unjudged": "Passage found by search, not judged: ",
}


def citation_of(row: Row, evidence: Evidence) -> str:
    return evidence.citation if len(row.files) == 1 else f"{evidence.path} {evidence.citation}"


def labelled_quote(cell: Cell, evidence: Evidence) -> str:
    quote = f"“{evidence.quote}”" if evidence.quote else "(the words are not kept)"
    return LABELS.get(cell.state, "") + quote


def cited_quotes(row: Row, cell: Cell) -> list[str]:
    return [f"{labelled_quote(cell, evidence)} ({citation_of(row, evidence)})" for evidence in cell.evidence]


def remark_on(cell: Cell) -> str:
    if not cell.correction:
        return "" if (cell.note or "") in (cell.reason or "") else cell.note or ""
    was = shown(cell.reading.value) or cell.reading.state
    day, reason = cell.correction.at[:10], cell.correction.reason
    return f"Set by a person on {day}; the reading was: {was}. {reason}".strip()
