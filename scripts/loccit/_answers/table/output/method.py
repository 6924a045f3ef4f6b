"""What an export says of how its table was made, and of what it lacks."""

from loccit._answers.table.model.records import Table
from loccit._answers.table.output.counts import audit_entries, counts_of

MEANINGS = {
    "answered": "A model gave the value, and code found its quotes in the file.",
    "absent": "The whole file was read, and no part of it held an answer. A stated “no” is an answer.",
    "unclear": "The text bears on the question and leaves it open: a redaction, a blank, a clash or a "
    "missing document.",
    "unread": "Nothing was found, and some of the file was not read. It does not mean absent.",
    "unjudged": "No model has judged it. A passage that a search found is no answer.",
}
_REVIEW = "The reader called the cell borderline, a check by code doubts it, or an auditor disagreed."


def method_sections(table: Table) -> list[tuple[str, list[tuple[str, str]]]]:
    """Titles, each with its named entries."""
    counts = counts_of(table)
    whole = sum(not row.gaps for row in table.rows)
    made = [
        ("Made", f"By Loccit, on {table.updated_at[:10]}."),
        ("Documents", f"{len(table.rows):,} rows, of which {whole:,} could be read whole."),
        (
            "Method",
            "A model reads each document whole, with all the questions. Code finds every quote in the file, "
            "compares dates and amounts with the cited text, and does all counting. A true quote can "
            "still be misread, so a cell without a mark can be wrong too.",
        ),
    ]
    if table.as_of:
        made.append(("As of", f"{table.as_of}, for each agreement that shares a row with its amendments."))
    made += [("Change", line) for line in dict.fromkeys(line for row in table.rows for line in row.changes)]
    states = [(f"{state.capitalize()} ({counts[state]:,})", meaning) for state, meaning in MEANINGS.items()]
    states.append((f"⚑ Review ({counts['review']:,})", _REVIEW))
    if counts["corrected"]:
        states.append((f"Corrected ({counts['corrected']:,})", "A person set the value, and code kept it."))
    samples = "Drawn at random from the cells without a mark. They measure agreement between two readings."
    audit = [("Samples", samples), *audit_entries(table)]
    return [
        ("How it was made", made),
        ("What a cell means", states),
        ("Audit", audit),
        ("Gaps", _gaps(table)),
    ]


def _gaps(table: Table) -> list[tuple[str, str]]:
    gaps = [(row.path, f"Not read: {gap}") for row in table.rows for gap in row.gaps]
    gaps += [(path, f"Has no row: {why}") for path, why in table.left_out.items()]
    gaps += [(row.path, f"Found changed on {row.changed_at[:10]}.") for row in table.rows if row.changed_at]
    if table.unstudied:
        gaps.append(("Amendments", f"No model has looked for them in {table.unstudied:,} files."))
    if table.not_tried:
        gaps.append(("Trial", f"{table.not_tried:,} more documents have no row yet."))
    return gaps or [("None", "Every file has a row, and all of its text could be read.")]
