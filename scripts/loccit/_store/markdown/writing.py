"""Writing tables and frontmatter."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence

from loccit._store.markdown.inline import one_line

# A word that YAML reads as text without quotes.
_PLAIN_SCALAR = re.compile(
    r"(?!(?:true|false|yes|no|on|off|null|y|n)$)[a-z][\w./-]*", re.IGNORECASE | re.ASCII
)
# JSON leaves these as they are, and YAML refuses them or takes them for line ends.
_NOT_YAML_TEXT = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def table_row(cells: Iterable[str]) -> str:
    """One row from cells that are already Markdown."""
    return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> list[str]:
    return [table_row(header), "|" + "---|" * len(header), *map(table_row, rows)]


def yaml_scalar(value: object) -> str:
    """`value` in a form that YAML reads back unchanged. JSON is such a form."""
    if isinstance(value, str) and _PLAIN_SCALAR.fullmatch(value):
        return value
    return _NOT_YAML_TEXT.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def frontmatter(fields: Mapping[str, object]) -> str:
    lines = [f"{key}: {yaml_scalar(value)}" for key, value in fields.items()]
    return "\n".join(["---", *lines, "---", ""])
