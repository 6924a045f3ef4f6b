"""What a table holds."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, get_args

from loccit._store.files import Json, fingerprint, known_fields

ColumnType = Literal["yes_no", "choice", "text", "list", "date", "duration", "money", "number"]
State = Literal["answered", "absent", "unclear", "unread", "unjudged"]
TYPES: tuple[ColumnType, ...] = get_args(ColumnType)
STATES: tuple[State, ...] = get_args(State)
# From this `dissent` on, a cell is marked for review.
BORDERLINE = 25
# A list, or one text in the form that `values.py` gives its type.
Value = str | list[str] | None


@dataclass(frozen=True)
class Column:
    id: str
    question: str
    type: ColumnType = "text"
    choices: tuple[str, ...] = ()
    notes: str = ""

    @cached_property
    def key(self) -> str:
        """Names what is asked. The ID is only a label, so a new one costs nothing."""
        return fingerprint([self.question, self.type, self.choices, self.notes], 10)

    @property
    def title(self) -> str:
        words = self.id.replace("_", " ")
        return words[:1].upper() + words[1:]

    def to_json(self) -> Json:
        return {name: value for name, value in asdict(self).items() if value}

    @classmethod
    def from_json(cls, record: Json) -> "Column":
        return cls(**{**known_fields(cls, record), "choices": tuple(record.get("choices", ()))})


class Evidence(NamedTuple):
    """A source's own words, their offsets, and a pin to find them again. A medical table keeps no `quote`."""

    path: str
    citation: str
    quote: str | None
    start: int
    end: int
    pin: str


@dataclass
class Correction:
    """A person overruled `reading`. `basis` names the sources and the question as they were then."""

    reason: str
    at: str
    basis: str
    reading: "Cell"


@dataclass(slots=True)
class Cell:
    state: State
    value: Value = None
    # In an absent cell, what came closest. In an unjudged one, a passage that no one has judged.
    evidence: list[Evidence] = field(default_factory=list)
    # Why a person should look at it.
    reason: str | None = None
    # The reader's few words on conditions and exceptions.
    note: str | None = None
    # How many of 100 experts would answer otherwise, in the reader's own opinion.
    dissent: int | None = None
    # The key of the column that it settles. Without one, the next run asks again.
    asked: str | None = None
    # Whether an auditor agreed, if the cell was in a sample.
    upheld: bool | None = None
    correction: Correction | None = None

    @property
    def review(self) -> bool:
        return self.reason is not None

    @property
    def borderline(self) -> bool:
        return (self.dissent or 0) >= BORDERLINE

    @property
    def reading(self) -> "Cell":
        """The cell as it would be without a person's correction."""
        return self.correction.reading if self.correction else self

    def doubt(self, reason: str) -> None:
        if reason not in (self.reason or ""):
            self.reason = f"{self.reason} {reason}" if self.reason else reason

    def rewrite(self, change: Callable[[str], str]) -> None:
        """Apply `change` to each text that may repeat a source."""
        if isinstance(self.value, list):
            self.value = list(map(change, self.value))
        elif self.value:
            self.value = change(self.value)
        self.note, self.reason = (text and change(text) for text in (self.note, self.reason))

    def to_json(self) -> Json:
        record: Json = {
            "state": self.state,
            "value": self.value,
            "evidence": [evidence._asdict() for evidence in self.evidence],
            "review": self.review,
            "reason": self.reason,
        }
        optional = {
            "note": self.note,
            "dissent": self.dissent,
            "asked": self.asked,
            "upheld": self.upheld,
        }
        record |= {name: value for name, value in optional.items() if value is not None}
        if self.correction:
            record["correction"] = {**vars(self.correction), "reading": self.reading.to_json()}
        return record

    @classmethod
    def from_json(cls, record: Json) -> "Cell":
        fields = known_fields(cls, record)
        fields["evidence"] = [Evidence(*map(entry.get, Evidence._fields)) for entry in record["evidence"]]
        if stored := record.get("correction"):
            reading = cls.from_json(stored["reading"])
            fields["correction"] = Correction(stored["reason"], stored["at"], stored["basis"], reading)
        return cls(**fields)


@dataclass
class Row:
    path: str
    # The hash of each file that the row answers for, or None if it could not be opened.
    files: dict[str, str | None]
    # Names the files' content and all else that the reader was told. Cells hold for as long as it does.
    basis: str
    # Names the text that was read from the files, which a later release may read better.
    text: str
    cells: dict[str, Cell] = field(default_factory=dict)
    # What could not be read.
    gaps: list[str] = field(default_factory=list)
    # When the table last found that a source had changed.
    changed_at: str | None = None
    # The cells of columns that were taken out, so that putting one back costs nothing.
    set_aside: dict[str, Cell] = field(default_factory=dict)
    # The files that amend, replace or end this one, and a line on each change to it or by it.
    amended_by: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)

    def to_json(self) -> Json:
        cells = {name: cell.to_json() for name, cell in self.cells.items()}
        set_aside = {name: cell.to_json() for name, cell in self.set_aside.items()}
        return {**vars(self), "cells": cells, "set_aside": set_aside}

    @classmethod
    def from_json(cls, record: Json) -> "Row":
        fields = known_fields(cls, record)
        for group in ("cells", "set_aside"):
            fields[group] = {name: Cell.from_json(cell) for name, cell in record.get(group, {}).items()}
        return cls(**fields)


@dataclass
class Table:
    name: str
    columns: list[Column]
    rows: list[Row] = field(default_factory=list)
    updated_at: str = ""
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    # Each file or folder that has no row, and why.
    left_out: dict[str, str] = field(default_factory=dict)
    # How many documents a trial gave no row.
    not_tried: int = 0
    # Of the planted faults among the audited answers: how many there were, and how many were caught.
    plants: int = 0
    plants_caught: int = 0
    # The columns files and exports, relative to the folder, which never get a row. An export has its hash.
    own_files: dict[str, str | None] = field(default_factory=dict)
    # Rows whose files have gone, kept for the corrections in them.
    departed: list[Row] = field(default_factory=list)
    # In a table of families: the day of its terms, and how many files no worker has placed in a family.
    as_of: str | None = None
    unstudied: int = 0

    def cells(self) -> Iterator[tuple[Row, Column, Cell]]:
        for row in self.rows:
            for column in self.columns:
                yield row, column, row.cells[column.id]

    def head(self) -> Json:
        """Everything but the rows."""
        record = {name: value for name, value in vars(self).items() if name != "rows"}
        record["columns"] = [column.to_json() for column in self.columns]
        record["departed"] = [row.to_json() for row in self.departed]
        return record

    @classmethod
    def from_json(cls, record: Json) -> "Table":
        fields = known_fields(cls, record)
        fields["columns"] = list(map(Column.from_json, record["columns"]))
        for group in ("rows", "departed"):
            fields[group] = list(map(Row.from_json, record.get(group, [])))
        return cls(**fields)
