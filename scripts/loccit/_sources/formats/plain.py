"""Plain text, one unit a line, and CSV, whose cells are set apart alike whatever its separator."""

import csv
import re
from collections import Counter
from contextlib import suppress
from itertools import repeat

from loccit._sources import limits
from loccit._sources.addresses import CELL_SEPARATOR, join_cells
from loccit._sources.document import Document, Unit, Unread
from loccit._sources.formats import markdown
from loccit._sources.marks import by_line, evident_marks
from loccit._sources.reading.signatures import suffix_of
from loccit._sources.secrets.masking import mask_secrets
from loccit._sources.text import decode_text

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".psv", ".xls")
_SEPARATORS = "\t;|,"
_ROWS_SAMPLED = 200
_ROWS_PER_REGULAR_ROW = 5  # A file is a table if one row in so many has the usual number of cells.
_LINE_ADDRESSES = [f"L{number}" for number in range(1, 2001)]
_SEPARATOR_LINE = r"sep=([^\w\"])"
_NUMBER_OR_NOTHING = r"[-+]?[\d.]+(,\d+)?|"


def read_plain(data: bytes, name: str) -> Document:
    """The document, with its secrets masked."""
    if len(data) > limits.TEXT_BYTES:
        raise limits.too_large("its size as a text file", limits.TEXT_BYTES // limits.MEGABYTE, "MB")
    decoded = decode_text(data)
    if decoded.text.count("\n") > limits.UNITS:
        raise limits.too_large("its length", limits.UNITS, "lines")
    lines = mask_secrets(decoded.text).split("\n")
    if not lines[-1]:
        lines.pop()
    document = Document("text", [], "text/1")
    if not decoded.encoding.startswith("utf"):
        document.remarks.append(decoded.remark)
    if "\ufffd" in decoded.text:
        document.unread += _undecodable(data, decoded.encoding, lines)
    if suffix_of(name) in _TABLE_SUFFIXES and (separator := _separator(lines, suffix_of(name))):
        document.separator, document.extractor = separator, "csv/1"
        declaration = lines[:1] if lines[0] == f"sep={separator}" else []
        lines = declaration + split_rows(lines[len(declaration) :], separator)
    addresses = _LINE_ADDRESSES + [f"L{n}" for n in range(len(_LINE_ADDRESSES) + 1, len(lines) + 1)]
    # Built without a Python call for each line: source code is most of what a build reads.
    defaults = map(repeat, Unit._field_defaults.values())
    document.units = list(map(tuple.__new__, repeat(Unit), zip(addresses, lines, *defaults, strict=False)))
    _mark(document, "\n".join(lines), is_markdown=suffix_of(name) in markdown.SUFFIXES)
    return document


def _mark(document: Document, text: str, *, is_markdown: bool) -> None:
    marks = [*evident_marks(text), *(markdown.markdown_marks(text) if is_markdown else ())]
    if marks and is_markdown:
        document.extractor = "markdown/1"
    for index, own in by_line(text, marks).items() if marks else ():
        document.units[index] = document.units[index]._replace(marks=own)


def _undecodable(data: bytes, encoding: str, lines: list[str]) -> list[Unread]:
    written = "\ufffd".encode(encoding, "ignore")
    damaged = [number for number, line in enumerate(lines, 1) if "\ufffd" in line]
    if not damaged or (written and written in data):
        return []
    reason = (
        f"bytes on {len(damaged):,} line(s) are not valid {encoding} and show as �. Save the file as UTF-8."
    )
    return [Unread(f"L{damaged[0]}", reason)]


def _separator(lines: list[str], suffix: str) -> str | None:
    """The separator that gives most rows the same number of cells."""
    if lines and (declared := re.fullmatch(_SEPARATOR_LINE, lines[0])):
        return declared[1]

    def regularity(separator: str) -> int:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            widths.update(
                len(row) for row in csv.reader(lines[:_ROWS_SAMPLED], delimiter=separator) if len(row) > 1
            )
        return max(widths.values(), default=0)

    best = max(_SEPARATORS, key=regularity)
    rows = sum(bool(line.strip()) for line in lines[:_ROWS_SAMPLED])
    if suffix == ".tsv" and best != "\t":
        return "\t" if regularity("\t") else None
    # One column of decimal commas under its heading is not a table of two.
    numbers_only = all(re.fullmatch(_NUMBER_OR_NOTHING, line) for line in lines[1:_ROWS_SAMPLED])
    if best == "," and numbers_only and "," not in "".join(lines[:1]):
        return None
    return best if regularity(best) * _ROWS_PER_REGULAR_ROW >= max(rows, 1) else None


def split_rows(lines: list[str], separator: str) -> list[str]:
    """Each line with its cells set apart. A cell of several lines keeps them, so line numbers hold."""
    result: list[str] = []
    reader = csv.reader(
        (f"{line}\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True
    )
    while len(result) < len(lines):
        try:
            cells = next(reader)
        except csv.Error:
            result += lines[len(result) : reader.line_num]  # Broken quoting: the lines stay as they are.
            continue
        while cells and not cells[-1].strip():
            cells.pop()
        parts = ("\n".join(join_cells([part]) for part in cell.split("\n")) for cell in cells)
        row = CELL_SEPARATOR.join(parts).split("\n")
        result += row + [""] * (reader.line_num - len(result) - len(row))
    return result
