"""Writing Markdown in which users' text stays text, and reading its structure back."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote

from loccit._errors import InputError
from loccit._store.files import Json

_CODE_SPAN_OR_MARKUP = re.compile(r"(`[^`]+`(?!`))|[\\`*\[\]<]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|~(?=~)")
_BLOCK_START = re.compile(r"^(?:(\d+)(?=[.)](?: |$))|(?=[#>]|[-+=](?:[-= ]|$)))")
_CODE_SPAN_OR_ESCAPE = re.compile(r"(`[^`]+`(?!`))|\\([!-/:-@\[-`{-~])")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")
_FRONTMATTER = re.compile(r"\A\ufeff?---[ \t]*\r?\n(.*?)^---[ \t]*(?:\r?\n|\Z)", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})(.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_PLAIN_SCALAR = re.compile(
    r"(?!(?:true|false|yes|no|on|off|null|y|n)$)[a-z][\w./-]*", re.IGNORECASE | re.ASCII
)
_NOT_YAML_TEXT = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub("\ufffd", text).split())


def shorten(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters, ending in an ellipsis if it was cut."""
    text = one_line(text)
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def escape(text: str) -> str:
    """`text` on one line that opens no link, tag, emphasis or block. Code spans are kept."""
    inline = _CODE_SPAN_OR_MARKUP.sub(lambda match: match[1] or f"\\{match[0]}", one_line(text))
    return _BLOCK_START.sub(lambda match: f"{match[1] or ''}\\", inline)


def unescape(text: str) -> str:
    return _CODE_SPAN_OR_ESCAPE.sub(lambda match: match[1] or match[2], text)


def code_span(text: str) -> str:
    text = one_line(text)
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def link(label: str, target: str) -> str:
    """A link to the relative path `target`."""
    return f"[{escape(label)}]({quote(target, errors='backslashreplace')})"


def table_row(cells: Iterable[str]) -> str:
    """One row from cells that are already Markdown."""
    return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"


def table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> list[str]:
    return [table_row(header), "|" + "---|" * len(header), *map(table_row, rows)]


def split_row(line: str) -> list[str]:
    """The cells of a table row, with `\\|` read as a pipe."""
    cells = _CELL_BORDER.split(line.strip().removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.strip().replace("\\|", "|") for cell in cells]


def yaml_scalar(value: object) -> str:
    """`value` in a form that YAML reads back unchanged. JSON is such a form."""
    if isinstance(value, str) and _PLAIN_SCALAR.fullmatch(value):
        return value
    return _NOT_YAML_TEXT.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def frontmatter(fields: Mapping[str, object]) -> str:
    return "".join(["---\n", *(f"{key}: {yaml_scalar(value)}\n" for key, value in fields.items()), "---\n"])


def frontmatter_end(text: str) -> int:
    """The offset at which the body of `text` starts."""
    match = _FRONTMATTER.match(text)
    return match.end() if match else 0


def split_frontmatter(text: str, place: object) -> tuple[Json, str]:
    """The leading YAML block (empty if there is none) and the rest of `text`."""
    match = _FRONTMATTER.match(text)
    if not match:
        return {}, text
    import yaml

    try:
        fields = yaml.load(match[1], getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            f"{place}:{mark.line + 2 if mark else 1}: the frontmatter is not valid YAML "
            f"({getattr(error, 'problem', None) or error}). Put the value in double quotes."
        ) from None
    if fields is not None and not isinstance(fields, dict):
        raise InputError(f"{place}:2: the frontmatter is not a list of 'key: value' lines. Correct it.")
    return fields or {}, text[match.end() :]


class Line(NamedTuple):
    number: int
    text: str
    fenced: bool


def scan_lines(text: str) -> Iterator[Line]:
    """Each line without its line end, and whether it belongs to a code fence."""
    fence = ""
    for number, line in enumerate(re.split(r"\r\n|\n|\r", text), 1):
        marker = _FENCE.match(line)
        yield Line(number, line, bool(fence or marker))
        if marker and not fence:
            fence = marker[1]
        elif marker and marker[1].startswith(fence) and not marker[2].strip():
            fence = ""


def heading(line: Line) -> tuple[int, str] | None:
    """The level and title of a `#` heading outside code fences."""
    match = None if line.fenced else _HEADING.match(line.text)
    return (len(match[1]), re.sub(r"\s#+$", "", match[2].rstrip()).strip()) if match else None
