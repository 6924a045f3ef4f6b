"""A table as a command's result. The plain report holds no quote, so it can go into a conversation."""

from collections.abc import Iterator
from pathlib import Path

from loccit._answers.table.model.records import STATES, Cell, Column, Table
from loccit._answers.table.model.store import table_file
from loccit._answers.table.model.values import shown
from loccit._answers.table.output.counts import (
    audit_entries,
    audit_rates,
    column_summary,
    counts_of,
    some_rows,
)
from loccit._answers.table.output.signed import Signed
from loccit._answers.table.output.wording import citation_of
from loccit._store.files import Json
from loccit._store.markdown import shorten
from loccit._work.workflow import Finished

_MOST_CELLS_SHOWN = 120
_DOUBTS_PER_COLUMN = 4
_MOST_REVIEWS_SHOWN = 15
_LONGEST_VALUE = 100


def cell_text(cell: Cell) -> str:
    """A cell in a few words. Brackets tell a state from a value."""
    return shown(cell.value) if cell.state == "answered" else f"[{cell.state}]"


def doubts_about(table: Table, column: Column) -> list[Json]:
    """Where the reader saw more than one way to answer a question."""
    cells = ((row.path, row.cells[column.id]) for row in table.rows)
    return [{"path": path, "reason": cell.reason} for path, cell in cells if cell.borderline]


def summary_of(table: Table) -> Json:
    rates = audit_rates(table)
    return {
        "name": table.name,
        "updated_at": table.updated_at,
        "as_of": table.as_of,
        "columns": [column.to_json() for column in table.columns],
        "rows": [
            {
                name: value
                for name, value in row.to_json().items()
                if name not in ("basis", "text", "set_aside")
            }
            for row in table.rows
        ],
        "counts": counts_of(table),
        "audit": {name: rate._asdict() if rate else None for name, rate in rates.items()},
        "left_out": table.left_out,
    }


def finished(root: Path, table: Table, cost: Json, *, is_trial: bool, outputs: list[Path]) -> Finished:
    summary: Json = summary_of(table) | {"cost": cost, "outputs": list(map(str, outputs))}
    signed = Signed(root, table)
    summary["sign_offs"] = signed.listed()
    counts = summary["counts"]
    states = ", ".join(f"{counts[state]:,} {state}" for state in STATES if counts[state])
    lines = [
        f"Table {table.name}: {counts['rows']:,} rows, {len(table.columns)} columns. "
        f"Cells: {states}; {counts['review']:,} marked for review.",
        *(f"Written: {path}" for path in outputs),
        f"Kept in {table_file(root, table.name)}",
        "",
        *(f"{column.id}: {column_summary(column, table.rows)}" for column in table.columns),
        "",
        *_gap_lines(table, counts),
        *([signed.account()] if summary["sign_offs"] else []),
        *(f"{title}: {rate}." for title, rate in audit_entries(table)),
    ]
    if cost["orders"]:
        lines.append(
            "This run: {orders:,} orders, {sent:,} characters sent, {received:,} back.".format(**cost)
        )
    if is_trial and counts["unjudged"] < counts["cells"]:
        doubts = {column.id: found for column in table.columns if (found := doubts_about(table, column))}
        summary["trial"] = {"not_tried": table.not_tried, "read_in_several_ways": doubts}
        lines += ["", *_trial_lines(table, doubts)]
    if counts["cells"] <= _MOST_CELLS_SHOWN:
        lines += _row_lines(table)
    elif not is_trial:
        lines += _review_lines(table)
    return Finished(summary, "\n".join(lines), 1 if counts["unread"] else 0)


def _gap_lines(table: Table, counts: Json) -> Iterator[str]:
    if counts["unjudged"]:
        yield f"No model has judged {counts['unjudged']:,} cells. --worker claude answers them."
    if table.as_of:
        yield f"An agreement and its amendments share a row, with the terms in force on {table.as_of}."
    elif amended := [row.path for row in table.rows if row.amended_by]:
        yield f"Changed by a later file, which --families takes into account: {some_rows(amended)}."
    if table.unstudied:
        yield f"No model has looked for amendments in {table.unstudied:,} files, so each stands alone."
    if table.not_tried:
        yield f"The trial leaves out {table.not_tried:,} documents. Run again without --trial to add them."
    if unread := [row.path for row in table.rows if row.gaps]:
        yield f"Not read whole: {some_rows(unread)}."
    if changed := [row.path for row in table.rows if row.changed_at]:
        yield f"Changed since the table first read them: {some_rows(changed)}."
    if table.left_out:
        yield f"Without a row: {some_rows([f'{path} ({why})' for path, why in table.left_out.items()])}."
    if table.departed:
        yield f"Gone, with their corrections kept: {some_rows([row.path for row in table.departed])}."


def _trial_lines(table: Table, doubts: dict[str, list[Json]]) -> Iterator[str]:
    if not doubts:
        yield "The reader marked no question as open to more than one reading."
        return
    yield "Read in more than one way. Settle each in its column's `notes` before you run the rest:"
    for name, found in sorted(doubts.items(), key=lambda entry: -len(entry[1])):
        yield f"{name}, in {len(found)} of {len(table.rows)} rows"
        yield from (f"  {doubt['path']}: {doubt['reason']}" for doubt in found[:_DOUBTS_PER_COLUMN])
        if len(found) > _DOUBTS_PER_COLUMN:
            yield f"  … and {len(found) - _DOUBTS_PER_COLUMN} more"


def _row_lines(table: Table) -> Iterator[str]:
    for row in table.rows:
        yield f"\n{row.path}"
        yield from (f"  ({line})" for line in row.changes)
        for name, cell in row.cells.items():
            cited = ", ".join(dict.fromkeys(citation_of(row, evidence) for evidence in cell.evidence))
            label = "" if cell.state in ("answered", "unclear") else "nearest passage: "
            line = f"  {name}: {shorten(cell_text(cell), _LONGEST_VALUE)}"
            line += f" ({label}{cited})" if cited else ""
            line += " (a person's correction)" if cell.correction else ""
            yield line + (f"  REVIEW: {cell.reason}" if cell.review else "")


def _review_lines(table: Table) -> Iterator[str]:
    marked = [(row, column, cell) for row, column, cell in table.cells() if cell.review]
    yield "\nTo review:" if marked else ""
    for row, column, cell in marked[:_MOST_REVIEWS_SHOWN]:
        yield f"  {row.path}, {column.id}: {shorten(cell_text(cell), _LONGEST_VALUE)}. {cell.reason}"
    if len(marked) > _MOST_REVIEWS_SHOWN:
        yield f"  … and {len(marked) - _MOST_REVIEWS_SHOWN:,} more."
    yield "--output FILE.xlsx or --json gives every cell with its quotes."
