"""A question about each, all, none, which or how many, as the columns of a table."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from loccit._answers.table.model.columns import Entry, columns_from
from loccit._answers.table.model.records import Column, Table
from loccit._answers.table.model.store import load_table, table_names
from loccit._answers.table.plan import Plan, Request
from loccit._errors import InputError
from loccit._pack.use.asking.evidence import EvidenceFinder
from loccit._pack.use.asking.records import TableWish
from loccit._pack.use.rules import is_redacted, showable
from loccit._store.files import Json, fingerprint
from loccit._work.workflow import ReplyRefusedError

_MOST_COLUMNS_OFFERED = 60
_SORTABLE = ("date", "money", "number", "duration")


def _tables(root: Path) -> Iterator[Table]:
    for name in table_names(root):
        # A damaged table is named when it is asked for itself.
        with suppress(InputError):
            yield from filter(None, [load_table(root, name)])


def _columns_by_key(root: Path) -> dict[str, Column]:
    newest_first = sorted(_tables(root), key=lambda table: table.updated_at, reverse=True)
    return {column.key: column for table in newest_first for column in table.columns}


def stored_columns(root: Path) -> list[str]:
    """The questions that the folder's tables already answer, one a line."""
    columns = list(_columns_by_key(root).values())[:_MOST_COLUMNS_OFFERED]
    return [json.dumps({"stored": column.key, **column.to_json()}, ensure_ascii=False) for column in columns]


def checked_wish(finder: EvidenceFinder, given: Json) -> TableWish:
    stored = _columns_by_key(finder.library.root)
    entries = []
    for fields in given["columns"]:
        if "stored" in fields and fields["stored"] not in stored:
            raise ReplyRefusedError(f"There is no stored column {fields['stored']}.")
        entries.append(Entry("`table`", stored[fields["stored"]].to_json() if "stored" in fields else fields))
    try:
        columns = columns_from(entries)
    except InputError as error:
        raise ReplyRefusedError(str(error)) from None
    texts = (
        text for column in columns for text in (column.title, column.question, column.notes, *column.choices)
    )
    if any(showable(finder.pack, text) != text for text in texts):
        raise ReplyRefusedError("A table stores its questions. Word them without names, numbers or dates.")
    first, wanted, order = columns[0], given.get("wanted", []), given.get("order", "")
    values = ("yes", "no") if first.type == "yes_no" else first.choices
    if not set(wanted) <= {*values, "answered", "absent"}:
        raise ReplyRefusedError(f"`wanted` can hold only: {', '.join([*values, 'answered', 'absent'])}.")
    if order and first.type not in (("date",) if order == "next" else _SORTABLE):
        raise ReplyRefusedError(f"A first column of type {first.type} cannot have the `order` {order}.")
    return {"columns": [column.to_json() for column in columns], "wanted": wanted, "order": order}


def plan_for(finder: EvidenceFinder, wish: TableWish, day: str) -> Plan:
    """The question's own table. It takes over the cells that any other table has for its columns."""
    root, pack = finder.library.root, finder.pack
    columns = list(map(Column.from_json, wish["columns"]))
    request = Request(columns, f"ask-{fingerprint([column.key for column in columns], 6)}")
    if pack:
        request.include, request.exclude = pack.settings.include, pack.settings.exclude
    if is_redacted(pack):
        from loccit._pack.privacy.masking import Privacy
        from loccit._pack.use.medical_table import medical_plan

        assert pack and isinstance(pack.redactor, Privacy)
        plan = medical_plan(root, request, pack.redactor)
    else:
        plan = Plan(root, request)
    # Reading every opening is worth it only where a change is known, or a reader comes across one.
    plan.request.as_of, plan.studies_all = day, False
    plan.arrange()
    return plan


def with_corrections(root: Path, table: Table) -> Table:
    """A person's correction, in whichever table it was made, stands above the reading."""
    corrected = {
        (row.path, row.basis, column.key): cell
        for other in _tables(root)
        for row, column, cell in other.cells()
        if cell.correction
    }
    rows = [
        replace(
            row,
            cells={c.id: corrected.get((row.path, row.basis, c.key), row.cells[c.id]) for c in table.columns},
        )
        for row in table.rows
    ]
    return replace(table, rows=rows)
