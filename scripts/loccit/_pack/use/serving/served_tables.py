"""The stored tables beside a pack, as a generated server gives them. It needs only the standard library."""

import json
from collections import Counter
from pathlib import Path

from loccit._store.files import Json

# A host passes on about 40,000 characters, and may show a reply twice.
_TABLE_PAGE_CHARACTERS = 18_000
_TABLE_VERSION = 1


def table_files(context: Path) -> dict[str, Path]:
    """By name. A link may lead anywhere, so it is no table."""
    files = sorted(context.glob("tables/*/table.json"))
    return {file.parent.name: file for file in files if file.resolve() == file}


def read_table(file: Path) -> Json:
    table: Json = json.loads(file.read_bytes())
    if table["schema_version"] != _TABLE_VERSION:
        raise ValueError("its format is of a later release; run `loccit serve` again")
    return table


def table_overview(name: str, table: Json) -> Json:
    """Its columns, each with counts over all the rows."""
    columns = []
    for column in table["columns"]:
        cells = [row["cells"][column["id"]] for row in table["rows"]]
        counts = {"states": Counter(c["state"] for c in cells), "review": sum(c["review"] for c in cells)}
        if column["type"] in ("yes_no", "choice"):
            counts["values"] = Counter(cell["value"] for cell in cells if cell["value"])
        columns.append({**column, **counts})
    return {
        "name": name,
        "updated_at": table["updated_at"],
        "rows": len(table["rows"]),
        "documents_left_out_of_a_trial": table["not_tried"],
        "columns": columns,
    }


def table_page(table: Json, column: str | None, path: str | None, state: str | None, offset: int) -> Json:
    """As many of the matching cells as fit a reply."""
    cells = [
        (row["path"], name, cell)
        for row in table["rows"]
        if path is None or path in row["files"]
        for name, cell in row["cells"].items()
        if column in (None, name)
        and (state in (None, cell["state"]) or (state == "review" and cell["review"]))
    ]
    page, size = list[Json](), 0
    for row_path, name, cell in cells[offset:]:
        entry = {"path": row_path, "column": name, **_served_cell(cell)}
        size += len(json.dumps(entry, ensure_ascii=False))
        if page and size > _TABLE_PAGE_CHARACTERS:
            break
        page.append(entry)
    end = offset + len(page)
    return {"matching": len(cells), "next_offset": end if end < len(cells) else None, "cells": page}


def _served_cell(cell: Json) -> Json:
    served = {key: cell[key] for key in ("state", "value", "note", "review", "reason") if cell.get(key)}
    served["evidence"] = [{key: e[key] for key in ("path", "citation", "quote")} for e in cell["evidence"]]
    if "correction" in cell:
        served["set_by_a_person"] = True
    return served
