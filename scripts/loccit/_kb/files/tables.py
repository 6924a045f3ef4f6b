"""A file of entries, as table rows or as sections. An edit changes only its own cell or lines."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property

from loccit._errors import RefusalError
from loccit._kb.files.prose import label_key, prose_lines
from loccit._kb.files.shapes import TIMELINE, Shape, ids_in, make_id
from loccit._store.markdown import Line, heading, one_line, shorten, table, table_row, unescape
from loccit._store.markdown.table_scanner import (
    CELL_BORDER,
    is_empty_row,
    is_table_rule,
    scan_tables,
    split_row,
)

_OTHER_LABELS = {"opened": "opened at", "resolution status": "status", "see also": "related terms"}
_LABEL = re.compile(r"(\s*(?:[-*+] +)?)\*\*([^*]+?)(?:([:.])\*\*|\*\*([:.]))\s*")
_PADDED_ID = re.compile(r"([A-Z]+)-(?:0[0-9]{2}|[1-9][0-9]{2,8})")
_KEY_AND_TITLE = re.compile(r"(\S+?)(?:[:.]?\s+(?:[-–—]\s+)?(.*))?")
_LONGEST_TITLE = 80


@cache
def _column_key(label: str) -> str:
    key = label_key(label)
    return _OTHER_LABELS.get(key, key)


@dataclass(eq=False)
class Entry:
    """Cells hold Markdown. A table row has a `header`; a section has `labels`, with their line ranges."""

    line: int
    cells: dict[str, str]
    header: list[str] = field(default_factory=list)
    width: int = 0
    labels: dict[str, tuple[int, int]] = field(default_factory=dict)
    end: int = 0

    def raw(self, column: str) -> str:
        return self.cells.get(_column_key(column), "")

    def text(self, column: str) -> str:
        raw = self.raw(column)
        return unescape(raw) if "\\" in raw else raw

    def word(self, column: str) -> str:
        """A cell that holds one name or state, without its decoration."""
        return self.text(column).strip("`* ").removesuffix(".").strip("`* ")


class EntryFile:
    def __init__(self, shape: Shape, text: str | None) -> None:
        self.shape = shape
        self.changed = False
        self._lines = (text or "").split("\n")
        self._parse()

    @property
    def text(self) -> str:
        return "\n".join(self._lines)

    def key_of(self, entry: Entry) -> str:
        """What identifies an entry: its padded ID, or its first column without regard to case."""
        return self._key(entry.word(self.shape.columns[0]))

    def get(self, key: str) -> Entry | None:
        return self.by_key.get(self._key(key))

    @cached_property
    def by_key(self) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for entry in self.entries:
            found.setdefault(self.key_of(entry), entry)
        return found

    def highest_number(self) -> int:
        # Taken from the text, so that the ID of a damaged or commented-out row is never used again.
        pattern = rf"(?im)^[^\w\n]*{self.shape.prefix}-([0-9]{{1,9}})\b"
        return max(map(int, re.findall(pattern, self.text)), default=0)

    def next_id(self) -> str:
        return make_id(self.shape.prefix, self.highest_number() + 1)

    def append(self, cells: Mapping[str, str]) -> None:
        """Add an entry in the form that the file already has. Timeline entries go in date order."""
        if self.foreign_table:
            raise RefusalError(f"{self.shape.path}:{self.foreign_table}: {self.header_problem}")
        values = {_column_key(column): one_line(value) for column, value in cells.items()}
        later = self._first_later(values)
        model = later or (self.entries[-1] if self.entries else None)
        if model and not model.header:
            at = later.line - 1 if later else model.end
            section = self._section(cells, model)
            self._lines[at:at] = [*section, ""] if later else ["", *section]
        else:
            self._add_row(values, later)
            if not later:
                return
        self._edited()

    def set(self, entry: Entry, column: str, value: str) -> None:
        """Change one cell. Read the entry again afterwards if the file is in sections."""
        key, value = _column_key(column), one_line(value)
        if entry.cells.get(key, "") == value:
            return
        if entry.header:
            self._require_column(entry.header, key)
            self._set_cell(entry, entry.header.index(key), value)
            entry.cells[key] = value
            self.changed = True
            return
        if key in entry.labels:
            first, last = entry.labels[key]
            label = _LABEL.match(self._lines[first - 1])
            self._lines[first - 1 : last] = [f"{label[0].rstrip() if label else ''} {value}"]
        else:
            self._lines[entry.end : entry.end] = self._labelled(column, value, entry)
        self._edited()

    def recase(self, entry: Entry, column: str) -> None:
        """Put the first word of a cell in lower case, and leave the rest of it as it is."""
        self.set(entry, column, re.sub("[A-Za-z]+", lambda word: word[0].lower(), entry.raw(column), count=1))

    @property
    def header_problem(self) -> str:
        return f"this table's columns are not recognised. Name them {', '.join(self.shape.columns)}."

    def _key(self, text: str) -> str:
        if self.shape.prefix and (padded := _PADDED_ID.fullmatch(text)) and padded[1] == self.shape.prefix:
            return text
        if self.shape.prefix and (found := ids_in(text.upper(), self.shape.prefix)):
            return found[0]
        return text.casefold()

    def _edited(self) -> None:
        if self._lines[-1]:
            self._lines.append("")
        self.changed = True
        self._parse()

    def _parse(self) -> None:
        self.__dict__.pop("by_key", None)
        self.entries: list[Entry] = []
        self._header: list[str] = []
        self._table_end = 0
        self.foreign_table = 0
        lines = prose_lines(self.text)
        self._parse_rows(lines)
        if self.shape.titled_by:
            self._parse_sections(lines)
        if self._header or self.entries:
            self.foreign_table = 0

    def _parse_rows(self, lines: list[Line]) -> None:
        known = [_column_key(column) for column in self.shape.columns]
        header: list[str] = []
        for found in scan_tables(lines, split_at_rules=True):
            if found.header and not is_table_rule(found.header.text):
                header = [_column_key(cell) for cell in split_row(found.header.text)]
                if known[0] in header and len(set(known) & set(header)) > 1:
                    self._header, self._table_end = header, found.header.number + 1
                else:
                    header, self.foreign_table = [], found.header.number
            if not header:
                continue
            # Rows with no header of their own continue the table before them.
            for line in found.rows:
                if not is_table_rule(line.text):
                    self._table_end = line.number
                if not is_empty_row(line.text):
                    cells = split_row(line.text)
                    row = dict(zip(header, cells, strict=False))
                    self.entries.append(Entry(line.number, row, header, len(cells), end=line.number))

    def _parse_sections(self, lines: list[Line]) -> None:
        headings = [(index, found) for index, line in enumerate(lines) if (found := heading(line))]
        starts = [(index, level, title) for index, (level, title) in headings if level <= 2]
        ends = [*(index for index, _, _ in starts[1:]), len(lines)]
        for (index, level, title), end in zip(starts, ends, strict=False):
            if level == 2 and (entry := self._section_entry(title, lines[index:end])):
                self.entries.append(entry)
        self.entries.sort(key=lambda entry: entry.line)

    def _section_entry(self, title: str, lines: list[Line]) -> Entry | None:
        entry = Entry(lines[0].number, {})
        filled = [line for line in lines if self._lines[line.number - 1].strip() not in ("", "---")]
        entry.end = filled[-1].number
        key, free = "", []
        for line in lines[1:]:
            if label := _LABEL.match(line.text):
                key = _column_key(label[2])
                entry.cells[key], entry.labels[key] = line.text[label.end() :].strip(), (line.number,) * 2
            elif not line.text.strip() or line.text.strip() == "---":
                key = key if key and not entry.cells[key] else ""
            elif key:
                entry.cells[key] = f"{entry.cells[key]} {line.text.strip()}".strip()
                entry.labels[key] = (entry.labels[key][0], line.number)
            else:
                free.append(line.text.strip())
        name, rest = title, ""
        if self.shape.prefix or self.shape is TIMELINE:
            parts = _KEY_AND_TITLE.fullmatch(title)
            name, rest = (parts[1], parts[2] or "") if parts else ("", "")
            if not re.match(rf"(?i)\W*{self.shape.prefix}-\d" if self.shape.prefix else r"\W*\d{4}", name):
                return None
        elif not entry.labels and (self._header or not free):
            return None
        entry.cells[_column_key(self.shape.columns[0])] = name
        entry.cells.setdefault(_column_key(self.shape.titled_by or ""), " ".join(free) or rest)
        return entry

    def _first_later(self, values: dict[str, str]) -> Entry | None:
        if self.shape is not TIMELINE:
            return None
        return next((entry for entry in self.entries if entry.word("Date") > values["date"]), None)

    def _add_row(self, values: dict[str, str], before: Entry | None) -> None:
        if not self._header:
            opening = self.text.rstrip() or f"# {self.shape.title}\n\n{self.shape.purpose}"
            self._lines = [*opening.split("\n"), "", *table(self.shape.columns, [])]
            self._edited()
        header = before.header if before else self._header
        for key in (key for key, value in values.items() if value):
            self._require_column(header, key)
        at = before.line - 1 if before else self._table_end
        self._lines.insert(at, table_row(values.get(key, "") for key in header))
        if self._lines[-1]:
            self._lines.append("")
        # A batch of rows must not parse a long table once for each of them.
        self._table_end += 1
        entry = Entry(at + 1, values, header, len(header), end=at + 1)
        self.entries.append(entry)
        self.by_key.setdefault(self.key_of(entry), entry)
        self.changed = True

    def _require_column(self, header: list[str], key: str) -> None:
        if key not in header:
            raise RefusalError(f"{self.shape.path}: the table has no '{key}' column. Add it, then run again.")

    def _set_cell(self, entry: Entry, index: int, value: str) -> None:
        line = self._lines[entry.line - 1]
        parts = CELL_BORDER.split(line)
        if line.lstrip().startswith("|"):
            index += 1  # The first part is what stands before the opening border.
        before_closing = parts if parts[-1].strip() else parts[:-1]
        if index >= len(before_closing):  # A short row gains empty cells, and a closing border.
            parts = before_closing + [" "] * (index + 1 - len(before_closing)) + [""]
        parts[index] = (" " + value.replace("|", "\\|") + " ").ljust(len(parts[index]))
        self._lines[entry.line - 1] = "|".join(parts)

    def _section(self, cells: Mapping[str, str], model: Entry) -> list[str]:
        first, titled_by = self.shape.columns[0], self.shape.titled_by or ""
        lines = [f"## {one_line(cells[first])}"]
        if self.shape.prefix or self.shape is TIMELINE:
            lines[0] += f": {shorten(cells[titled_by], _LONGEST_TITLE)}"
        for column in self.shape.columns[1:]:
            if cells.get(column):
                lines += self._labelled(column, one_line(cells[column]), model)
        return lines if not lines[1] else [lines[0], "", *lines[1:]]

    def _labelled(self, column: str, value: str, model: Entry) -> list[str]:
        """A labelled value, spelled and bulleted as in the entry `model`."""
        same = model.labels.get(_column_key(column))
        sample = same or next(iter(model.labels.values()), None)
        label = _LABEL.match(self._lines[sample[0] - 1]) if sample else None
        bullet = label[1] if label else "- "
        opening = label[0].rstrip() if label and same else f"{bullet}**{column}:**"
        return [f"{opening} {value}"] if bullet.strip() else ["", f"{opening} {value}"]
