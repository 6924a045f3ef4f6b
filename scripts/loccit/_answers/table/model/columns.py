"""Columns as people give them: on the command line, in YAML, in a sheet, or one question a line."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import yaml

from loccit._answers.table.model.records import TYPES, Column, ColumnType
from loccit._errors import InputError
from loccit._sources.addresses import CELL_SEPARATOR
from loccit._sources.read import read_document
from loccit._sources.text import read_text
from loccit._store.markdown import one_line

PRESETS = Path(__file__).parent / "presets"
MOST_COLUMNS = 100
_LONGEST_WORDING = 4_000
_LARGEST_FILE = 1_000_000
_ID_WORDS = 6
_FIELDS = ("id", "question", "type", "choices", "notes")
_WORKBOOKS = (".xlsx", ".xls", ".ods")
_ID = re.compile(r"[^\W_][\w .-]{0,79}")
_WORD = re.compile(r"[^\W_]{1,12}")
_TYPED_QUESTION = re.compile(rf"(?P<type>{'|'.join(TYPES)}): *(?P<question>.+)", re.DOTALL)
_NAMED_QUESTION = re.compile(r"(?P<id>\w+) \((?P<type>[^():]+)\): *(?P<question>.+)", re.DOTALL)
_LIST_MARK = re.compile(r"^(?:[-*•]|\d+[.)])\s+")
_YAML_FIELD = re.compile(r"^[\s\[{-]*\"?(?:id|question|columns)\"?:", re.MULTILINE | re.IGNORECASE)


class Entry(NamedTuple):
    """One column as it was written, and where."""

    place: str
    fields: dict[str, str | list[str]]


def preset_entries(name: str) -> list[Entry]:
    return file_entries(PRESETS / f"{name}.yaml")


def question_entry(text: str, place: str = "--ask") -> Entry:
    """A question, which may begin with `date:`, with `ends (date):`, or with `pays (buyer / seller):`."""
    match = _TYPED_QUESTION.fullmatch(text.strip()) or _NAMED_QUESTION.fullmatch(text.strip())
    if not match:
        return Entry(place, {"question": text})
    if " / " in match["type"]:
        return Entry(place, {**match.groupdict(), "type": "choice", "choices": match["type"].split(" / ")})
    return Entry(place, {**match.groupdict()})


def file_entries(path: Path) -> list[Entry]:
    if path.stat().st_size > _LARGEST_FILE:
        raise InputError(f"{path} is over {_LARGEST_FILE:,} bytes. Name a file that holds only the columns.")
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        units = [unit for unit in read_document(path).units if not unit.heading]
        entries = _sheet_entries([(f"{path}, {unit.loc}", unit.text.split(CELL_SEPARATOR)) for unit in units])
    else:
        text = read_text(path)
        if suffix in (".yaml", ".yml", ".json") or _YAML_FIELD.search(text):
            entries = list(_yaml_entries(text, path))
        else:
            entries = _sheet_entries(_rows_of(text, path))
    if not entries:
        raise InputError(f"{path} holds no columns. Write one question a line.")
    return entries


def _yaml_entries(text: str, path: Path) -> Iterator[Entry]:
    # Nodes know their lines, and keep `yes` and `007` as they were written.
    try:
        node = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", "unreadable")
        raise InputError(
            f"{path}:{mark.line + 1 if mark else 1}: not valid YAML ({problem}). "
            "Indent with spaces, and put quotation marks around a question that holds a colon."
        ) from None
    if isinstance(node, yaml.MappingNode):
        node = next((value for key, value in node.value if str(key.value).lower() == "columns"), node)
    if node is None:
        return
    for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        place = f"{path}:{item.start_mark.line + 1}"
        if isinstance(item, yaml.MappingNode):
            yield Entry(place, _yaml_fields(item, path))
        elif isinstance(item, yaml.ScalarNode) and item is not node:
            yield question_entry(item.value, place)
        else:
            raise InputError(f"{place}: expected a list of columns. Begin each with `- question:`.")


def _yaml_fields(node: yaml.MappingNode, path: Path) -> dict[str, str | list[str]]:
    fields: dict[str, str | list[str]] = {}
    for key, value in node.value:
        place = f"{path}:{key.start_mark.line + 1}"
        name = key.value.lower() if isinstance(key, yaml.ScalarNode) else ""
        if name not in _FIELDS:
            raise InputError(f"{place}: a column has no field {name!r}. Use {', '.join(_FIELDS)}.")
        if name in fields:
            raise InputError(f"{place}: `{name}` is given twice. Begin each column with a dash.")
        is_list = isinstance(value, yaml.SequenceNode) and name in ("choices", "notes")
        parts = value.value if is_list else [value]
        if not all(isinstance(part, yaml.ScalarNode) for part in parts):
            raise InputError(f"{place}: `{name}` must be text. Put quotation marks around it.")
        fields[name] = [part.value for part in parts] if is_list else value.value
    return fields


def _rows_of(text: str, path: Path) -> list[tuple[str, list[str]]]:
    """Cells, by the separator under which the file has a header. Without a header, each line is one cell."""
    for separator in ",;\t":
        rows = _split(text, separator, path)
        if any(len(cells) > 1 and _is_header(cells) for _, cells in rows):
            return rows
    lines = (_unquoted(line.strip().rstrip(",;\t")) for line in text.split("\n"))
    return [(f"{path}:{number}", [line]) for number, line in enumerate(lines, 1)]


def _split(text: str, separator: str, path: Path) -> list[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator)
    try:
        return [(f"{path}:{reader.line_num}", cells) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: {error}. Write one question a line.") from None


def _unquoted(line: str) -> str:
    """Excel puts quotation marks around a line that holds a comma, and doubles those inside."""
    inside = line[1:-1]
    is_quoted = line[:1] == line[-1:] == '"' and '"' not in inside.replace('""', "")
    return inside.replace('""', '"') if is_quoted else line


def _field_names(cells: list[str]) -> list[str]:
    names = [cell.strip().lower() for cell in cells]
    return ["question" if name == "questions" else name for name in names]


def _is_header(cells: list[str]) -> bool:
    return "question" in _field_names(cells)


def _sheet_entries(rows: list[tuple[str, list[str]]]) -> list[Entry]:
    rows = [(place, cells) for place, cells in rows if "".join(cells).strip()]
    header = next((index for index, (_, cells) in enumerate(rows) if _is_header(cells)), None)
    if header is None:
        return [_lone_question(place, cells) for place, cells in rows if not cells[0].startswith("#")]
    names = _field_names(rows[header][1])
    entries = []
    for place, cells in rows[header + 1 :]:
        if "".join(cells[len(names) :]).strip():
            raise InputError(f"{place}: more cells than headings. Put quotation marks around the question.")
        entries.append(Entry(place, dict(zip(names, cells, strict=False))))
    return entries


def _lone_question(place: str, cells: list[str]) -> Entry:
    filled = [cell for cell in cells if cell.strip()]
    if len(filled) > 1:
        raise InputError(f"{place}: several cells and no header. Add a row with: {', '.join(_FIELDS)}.")
    return question_entry(_LIST_MARK.sub("", filled[0].strip()), place)


def ignored_headings(entries: Iterable[Entry]) -> list[str]:
    """A sheet may hold more than the columns' fields, or misspell one."""
    return sorted({name for entry in entries for name in entry.fields if name and name not in _FIELDS})


def columns_from(entries: Iterable[Entry], kept: Iterable[Column] = ()) -> list[Column]:
    """The `kept` columns, and one for each entry. An entry with a kept column's ID replaces it."""
    columns = {column.id.casefold(): column for column in kept}
    places: dict[str, str] = {}
    for entry in entries:
        column = _column_of(entry)
        if not column.id:
            if any(other.key == column.key for other in columns.values()):
                continue
            column = replace(column, id=_free_id(column.question, columns))
        name = column.id.casefold()
        if name in places:
            first = f" (first at {places[name]})" if places[name] != entry.place else ""
            raise InputError(f"{entry.place}: the ID {column.id!r} is used twice{first}. Rename one.")
        columns[name], places[name] = column, entry.place
        if len(columns) > MOST_COLUMNS:
            raise InputError(f"{entry.place}: a table takes {MOST_COLUMNS} columns. Make two, with --name.")
    return list(columns.values())


def _column_of(entry: Entry) -> Column:
    def text(name: str) -> str:
        value = entry.fields.get(name, "")
        return _tidied(value if isinstance(value, str) else " ".join(value))

    question, choices = text("question"), _choices_of(entry.fields.get("choices", ""))
    if not _WORD.search(question):
        raise InputError(f"{entry.place}: this column has no question. Give it one.")
    if len(question + text("notes") + text("choices")) > _LONGEST_WORDING:
        raise InputError(f"{entry.place}: this column has over {_LONGEST_WORDING:,} characters. Shorten it.")
    if text("id") and not _ID.fullmatch(text("id")):
        raise InputError(
            f"{entry.place}: {text('id')!r} cannot be an ID. Use up to 80 letters, digits and '_'."
        )
    kind = _type_of(text("type") or ("choice" if choices else "text"), entry.place)
    if kind == "choice" and len(choices) < 2:
        raise InputError(f"{entry.place}: a column of type choice needs two or more `choices`. List them.")
    if kind != "choice" and choices:
        raise InputError(
            f"{entry.place}: only a column of type choice has `choices`. Change one or the other."
        )
    return Column(text("id"), question, kind, choices, text("notes"))


def _tidied(text: str) -> str:
    return unicodedata.normalize("NFC", one_line(text)).strip()


def _type_of(written: str, place: str) -> ColumnType:
    for kind in TYPES:
        if _WORD.findall(written.lower()) == kind.split("_"):
            return kind
    raise InputError(f"{place}: the type {written!r} is unknown. Use one of: {', '.join(TYPES)}.")


def _choices_of(written: str | list[str]) -> tuple[str, ...]:
    if isinstance(written, str):
        written = written.split(next((mark for mark in "\n;|" if mark in written), ","))
    return tuple(dict.fromkeys(filter(None, map(_tidied, written))))


def _free_id(question: str, taken: dict[str, Column]) -> str:
    stem = "_".join(re.findall(r"[^\W_]+", question.casefold())[:_ID_WORDS])[:60]
    names = (stem, *(f"{stem}_{number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)
