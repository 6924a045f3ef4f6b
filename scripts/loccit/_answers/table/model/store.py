"""Where tables are kept: `.context/tables/NAME/table.json`, beside whatever pack the folder has."""

import json
import os
import re
from contextlib import AbstractContextManager
from pathlib import Path

from loccit._answers.table.model.records import STATES, TYPES, Table
from loccit._errors import InputError
from loccit._store.files import CONTEXT, cache_folder, confined, read_versioned, to_bytes, write_atomic
from loccit._store.lock import locked

DEFAULT_NAME = "main"
_VERSION = 1
_NAME = re.compile(r"[^\W_][\w-]{0,59}")


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise InputError(f"{name!r} cannot name a table. Use up to 60 letters, digits, '-' and '_'.")
    return name


def table_file(root: Path, name: str) -> Path:
    return confined(root, f"{CONTEXT}/tables/{checked_name(name)}/table.json")


def run_folder(root: Path, name: str) -> Path:
    return confined(root, f"{CONTEXT}/.tmp-table-{checked_name(name)}")


def relative_to(root: Path, path: Path) -> str:
    return Path(os.path.relpath(os.path.realpath(path), root)).as_posix()


def table_names(root: Path) -> list[str]:
    names = (file.parent.name for file in root.glob(f"{CONTEXT}/tables/*/table.json"))
    return sorted(filter(_NAME.fullmatch, names))


def table_lock(root: Path, name: str) -> AbstractContextManager[None]:
    return locked(cache_folder(confined(root, CONTEXT)) / f"table-{checked_name(name)}.lock")


def load_table(root: Path, name: str) -> Table | None:
    file = table_file(root, name)
    if not file.exists():
        return None
    record = read_versioned(file, _VERSION)
    try:
        table = Table.from_json({**record, "name": name})
        if all(column.type in TYPES and cell.state in STATES for _, column, cell in table.cells()):
            return table
    except (AttributeError, KeyError, TypeError):
        pass
    raise InputError(f"{file} is not a table that Loccit wrote. Restore it, or move it away.")


def save_table(root: Path, table: Table) -> None:
    """One row a line, so that a change to a table under version control shows as the rows that changed."""
    head = json.dumps({"schema_version": _VERSION, **table.head()}, ensure_ascii=False)
    rows = (to_bytes(json.dumps(row.to_json(), ensure_ascii=False)) for row in table.rows)
    opening = to_bytes(head.removesuffix("}") + ', "rows": [\n')
    write_atomic(table_file(root, table.name), b"".join([opening, b",\n".join(rows), b"\n]}\n"]))
