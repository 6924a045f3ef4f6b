"""A table as a file to hand on."""

import csv
import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from loccit._answers.table.model.records import Cell, Table
from loccit._answers.table.model.values import quantity_of, shown
from loccit._answers.table.output.counts import column_summary
from loccit._answers.table.output.method import method_sections
from loccit._answers.table.output.report import cell_text
from loccit._answers.table.output.wording import cited_quotes, remark_on
from loccit._errors import InputError
from loccit._sources.folder.hashing import hash_file
from loccit._sources.folder.shelf import Shelf
from loccit._store import markdown
from loccit._store.files import sha256_of, to_bytes, write_atomic

# A spreadsheet takes a cell that begins with one of these for a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def _workbook(root: Path, table: Table, target: Path, shelf: Shelf) -> bytes:
    from loccit._answers.table.output.workbook import workbook_of

    return workbook_of(root, table, target)


def _page(root: Path, table: Table, target: Path, shelf: Shelf) -> bytes:
    from loccit._answers.table.output.page import page_of

    return page_of(root, table, target, shelf)


def _csv(root: Path, table: Table, target: Path, shelf: Shelf) -> bytes:
    stream = io.StringIO()
    writer = csv.writer(stream)
    parts = ("", " state", " review", " evidence")
    writer.writerow(["path", *(column.id + part for column in table.columns for part in parts)])
    for row in table.rows:
        texts = [row.path]
        for cell in row.cells.values():
            state = f"{cell.state} (corrected)" if cell.correction else cell.state
            texts += [shown(cell.value), state, cell.reason or "", "\n".join(cited_quotes(row, cell))]
        writer.writerow(map(_never_a_formula, texts))
    # Without the byte-order mark, Excel does not read UTF-8.
    return to_bytes("\ufeff" + stream.getvalue())


def _never_a_formula(text: str) -> str:
    return f"'{text}" if text.startswith(_FORMULA_STARTS) and not quantity_of(text) else text


def _markdown(root: Path, table: Table, target: Path, shelf: Shelf) -> bytes:
    escape = markdown.escape
    header = ["Document", *(escape(column.title) for column in table.columns)]
    grid = ([escape(row.path), *map(_markdown_cell, row.cells.values())] for row in table.rows)
    lines = [f"# Table: {escape(table.name)}", "", *markdown.table(header, grid), "", "## Questions", ""]
    for column in table.columns:
        summary = column_summary(column, table.rows)
        asked = f"{column.question} {column.notes}".strip()
        lines.append(f"- **{escape(column.title)}.** {escape(asked)} {escape(summary)}.")
    lines += ["", "## Evidence", *_markdown_evidence(table)]
    for title, entries in method_sections(table):
        lines += ["", f"## {title}", "", *(f"- **{escape(name)}:** {escape(text)}" for name, text in entries)]
    return to_bytes("\n".join([*lines, ""]))


def _markdown_cell(cell: Cell) -> str:
    text = markdown.escape(cell_text(cell)) if cell.state == "answered" else f"*{cell.state}*"
    return text + (" (corrected)" if cell.correction else "") + (" **⚑ review**" if cell.review else "")


def _markdown_evidence(table: Table) -> Iterator[str]:
    for row in table.rows:
        yield from ("", f"### {markdown.escape(row.path)}", "")
        for column in table.columns:
            cell = row.cells[column.id]
            remarks = markdown.escape(" ".join(filter(None, [remark_on(cell), cell.reason])))
            yield f"- **{markdown.escape(column.title)}:** {_markdown_cell(cell)}. {remarks}".rstrip()
            yield from (f"  - {markdown.escape(quote)}" for quote in cited_quotes(row, cell))


# By the suffix of the file. Each is given the folder, the table, where the file will be, and the sources.
WRITERS: dict[str, Callable[[Path, Table, Path, Shelf], bytes]] = {
    ".xlsx": _workbook,
    ".html": _page,
    ".csv": _csv,
    ".md": _markdown,
}


def check_outputs(root: Path, outputs: Iterable[str], own_files: Mapping[str, str | None]) -> None:
    """Only an export that no one has edited may be replaced: it may hold sign-offs, or be a source."""
    for relative in outputs:
        path = Path(os.path.normpath(root / relative))
        if path.suffix.lower() not in WRITERS:
            raise InputError(f"{path}: a table cannot be written as that. Use {', '.join(WRITERS)}.")
        folder = next(parent for parent in path.parents if parent.exists())
        if not folder.is_dir() or not os.access(folder, os.W_OK) or path.is_dir():
            raise InputError(f"{path} cannot be written. Name a file in a folder that you can write to.")
        if path.exists() and path.stat().st_size and hash_file(path) != own_files.get(relative):
            cause = (
                "was edited after Loccit wrote it"
                if own_files.get(relative)
                else "is not this folder's export"
            )
            raise InputError(f"{path} {cause}, so it is left alone. Move it, or name another --output.")


def export(root: Path, table: Table, relative: str, shelf: Shelf) -> Path:
    """Write the file, and record it in the table, so that it never becomes a row."""
    path = Path(os.path.normpath(root / relative))
    data = WRITERS[path.suffix.lower()](root, table, path, shelf)
    write_atomic(path, data)
    table.own_files[relative] = sha256_of(data)
    return path
