"""From what the user asked for to the rows and cells that are open. Nothing is spent here."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from loccit._answers.families.register import Register
from loccit._answers.table.corrections import carry_corrections
from loccit._answers.table.model.records import Cell, Column, Row, Table
from loccit._answers.table.model.store import DEFAULT_NAME, load_table, table_names
from loccit._answers.table.reading.carrying import EarlierCells
from loccit._answers.table.reading.families import family_subjects, note_changes
from loccit._answers.table.reading.filling import OpenRow
from loccit._answers.table.reading.subjects import PassingShelf, Subject, documents_of, measured, varied
from loccit._errors import InputError, RefusalError
from loccit._sources.folder.inventory import take_inventory
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import take_survey
from loccit._sources.folder.volume import NO_REDACTION, Redactor
from loccit._store.clock import timestamp
from loccit._store.files import CONTEXT, Json, cache_folder, confined, known_fields

# Only a medical pack has this file.
_REDACTION_REPORT = "REDACTION.md"


@dataclass
class Request:
    """What a table is to be. Paths are relative to its folder."""

    columns: list[Column]
    name: str = DEFAULT_NAME
    trial: int | None = None
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    columns_files: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    # If set, a family shares a row, whose cells give the terms in force on this day.
    as_of: str | None = None

    def to_json(self) -> Json:
        return asdict(self)

    @classmethod
    def from_json(cls, record: Json) -> "Request":
        return cls(**{**known_fields(cls, record), "columns": list(map(Column.from_json, record["columns"]))})


def is_medical(root: Path) -> bool:
    return (root / CONTEXT / _REDACTION_REPORT).exists()


def shelf_of(root: Path, redactor: Redactor = NO_REDACTION) -> Shelf:
    if is_medical(root) and not redactor.redacts:
        raise RefusalError(
            f"The pack of {root} is medical, so its tables must be redacted. Run `table` again."
        )
    return PassingShelf(root, None if redactor.redacts else cache_folder(confined(root, CONTEXT)), redactor)


class Plan:
    """The folder as it is now, held against the tables that it has."""

    def __init__(self, root: Path, request: Request, redactor: Redactor = NO_REDACTION) -> None:
        self.root, self.request = root, request
        # If set, only the rows with these paths are filled.
        self.only: set[str] | None = None
        # Whether to look for families in every file first, or only once a change is known.
        self.studies_all = bool(request.as_of)
        self.earlier = load_table(root, request.name)
        self._tables = [*filter(None, [self.earlier]), *self._other_tables()]
        self.inventory = take_inventory(root, include=request.include, exclude=request.exclude)
        own = {*request.columns_files, *request.outputs, *self.own_files}
        self._own_here = [entry.path for entry in self.inventory.files if entry.path in own]
        files = [entry for entry in self.inventory.files if entry.path not in own]
        self.survey = take_survey(root, replace(self.inventory, files=files), redactor.naming)
        self.documents = documents_of(self.survey)
        if not self.documents:
            raise InputError(f"{root} holds no documents. `loccit scan` shows what is left out, and why.")
        self.shelf = shelf_of(root, redactor)
        self._files = list(measured(self.shelf, self.documents))
        self.register = Register(root, self.shelf, {f.path: f.sha256 or "" for f in self._files if f.pieces})
        self.arrange()

    def arrange(self) -> None:
        """Settle the rows, by what is known so far of the files that change others."""
        self.kin = self.register.kin(self.request.as_of or "")
        if self.request.as_of:
            self.subjects = family_subjects(self._files, self.kin)
        else:
            self.subjects = [Subject(file.path, [file]) for file in self._files]

    def keep_to_the_trial(self) -> None:
        """Exporting, correcting or signing off a trial does not turn it into a whole table."""
        if self.earlier and self.earlier.not_tried:
            self.only = {row.path for row in self.earlier.rows}

    def _other_tables(self) -> Iterator[Table]:
        keys = {column.key for column in self.request.columns}
        for name in table_names(self.root):
            try:
                table = load_table(self.root, name) if name != self.request.name else None
            except InputError:
                continue  # It is named when it is asked for itself.
            if table:
                shares_a_column = any(column.key in keys for column in table.columns)
                yield table if shares_a_column else replace(table, rows=[])

    @property
    def own_files(self) -> dict[str, str | None]:
        """What any of the folder's tables was made from or written to."""
        oldest_first = sorted(self._tables, key=lambda table: table.updated_at)
        return {path: sha256 for table in oldest_first for path, sha256 in table.own_files.items()}

    def draft(self) -> tuple[Table, list[OpenRow]]:
        """The new table with the cells that it can keep, and what is still to be filled in it."""
        request, earlier = self.request, self.earlier or Table(self.request.name, [])
        table = replace(earlier, columns=request.columns, rows=[], departed=[], not_tried=0)
        table.as_of, table.unstudied = request.as_of, len(self.kin.unstudied) if self.studies_all else 0
        table.include, table.exclude, table.left_out = request.include, request.exclude, self._left_out()
        table.own_files = dict.fromkeys(request.columns_files) | earlier.own_files
        known, before = EarlierCells(self.shelf, self._tables), {row.path: row for row in earlier.rows}
        tried = varied(self.subjects, request.trial) if request.trial else self.only
        open_rows = []
        for subject in self.subjects:
            row = _row_for(subject, before.get(subject.path), request.columns)
            row.cells = known.of(subject, request.columns)
            missing = [column for column in request.columns if column.id not in row.cells]
            if tried is not None and subject.path not in tried:
                if not row.cells and subject.path not in before:
                    table.not_tried += 1
                    continue
                row.cells |= {column.id: Cell("unjudged", note="Not in the trial.") for column in missing}
            elif missing:
                open_rows.append(OpenRow(subject, row, missing))
            table.rows.append(row)
        return table, open_rows

    def complete(self, table: Table) -> None:
        """Put people's corrections back into a filled table."""
        for row in table.rows:
            row.cells = {column.id: row.cells[column.id] for column in table.columns}
            note_changes(row, self.kin, as_family=bool(table.as_of))
        if self.shelf.redactor.redacts:
            # A later reply may have named someone whom an earlier cell does not yet hide.
            for _, _, cell in table.cells():
                cell.rewrite(self.shelf.redactor.mask)
        if self.earlier:
            subjects = {subject.path: subject for subject in self.subjects}
            carry_corrections(self.earlier, table, subjects, EarlierCells(self.shelf, []))
        is_same = self.earlier and (table.columns, table.rows) == (self.earlier.columns, self.earlier.rows)
        if not is_same:
            table.updated_at = timestamp()

    def _left_out(self) -> dict[str, str]:
        inventory = self.survey.inventory
        with_a_row = {source.path for source in self.documents}
        left_out = dict(inventory.excluded) | {link.path: link.reason for link in inventory.skipped_symlinks}
        left_out |= dict.fromkeys(inventory.prior_run_artifacts, "Loccit's own output")
        left_out |= {path: "not a document" for path in self.survey.binaries if path not in with_a_row}
        own = {f"{CONTEXT}/", *self._own_here, *self.own_files}
        return {path: reason for path, reason in left_out.items() if path not in own}


def _row_for(subject: Subject, before: Row | None, columns: Sequence[Column]) -> Row:
    row = Row(subject.path, subject.hashes, subject.basis, subject.text, gaps=subject.gaps)
    if not before:
        return row
    row.changed_at = before.changed_at if before.files == row.files else timestamp()
    keys, is_current = (
        {column.key for column in columns},
        (before.basis, before.text) == (row.basis, row.text),
    )
    for cell in (*before.set_aside.values(), *before.cells.values()) if is_current else ():
        if cell.reading.asked and cell.reading.asked not in keys:
            row.set_aside[cell.reading.asked] = cell.reading
    return row
