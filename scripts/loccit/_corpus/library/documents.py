"""Reading the headers, stamps and tables of a corpus's Markdown files."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from loccit._errors import InputError
from loccit._store.files import Json, sha256_of
from loccit._store.markdown import scan_lines
from loccit._store.markdown.frontmatter_scanner import find_frontmatter, split_frontmatter
from loccit._store.markdown.table_scanner import scan_tables, split_row

STAMP = re.compile(r"<!--\s*derived-from-deep:\s*sha256:(\w*)\s*-->\n?")
_LEADING_COMMENTS = re.compile(r"\A(?:\s*<!--.*?-->)*\s*", re.DOTALL)
_LOOSE_FIELD = re.compile(r"^([A-Za-z_][\w -]*):[ \t]*(.*?)[ \t]*$", re.MULTILINE)


def stamp_of(deep_text: str) -> str:
    return f"<!-- derived-from-deep: sha256:{sha256_of(deep_text)} -->"


def line_count(text: str) -> int:
    return text.count("\n") + (bool(text) and not text.endswith("\n"))


def fields_of(text: str) -> Json:
    """Frontmatter with lowercase keys. It may follow a comment, and need not be valid YAML."""
    text = _LEADING_COMMENTS.sub("", text)
    try:
        fields = split_frontmatter(text, "")[0]
    except InputError:
        fields = {key: value.strip("\"'") for key, value in loose_fields(text)}
    return {str(key).lower(): value for key, value in fields.items()}


def loose_fields(text: str) -> list[tuple[str, str]]:
    """Every `key: value` line of the frontmatter, repeats included."""
    block = find_frontmatter(_LEADING_COMMENTS.sub("", text))
    return _LOOSE_FIELD.findall(block.text) if block else []


def bold_field(text: str, label: str) -> str:
    """The rest of the line after the first `**Label:**` or `**Label.**`."""
    match = re.search(rf"\*\*{label}(?:[:.]\*\*|\*\*:)[ \t]*(.*)", text, re.IGNORECASE)
    return match[1].strip() if match else ""


class Table(NamedTuple):
    heading: str
    header: list[str]
    rows: list[list[str]]
    last_line: int


def tables_in(text: str) -> Iterator[Table]:
    for found in scan_tables(scan_lines(text)):
        if found.header:
            rows = [split_row(row.text) for row in found.rows]
            yield Table(found.heading, split_row(found.header.text), rows, found.last_line)
