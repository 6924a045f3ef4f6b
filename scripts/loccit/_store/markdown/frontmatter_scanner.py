"""Finding the block between two `---` lines that opens a file.

Where the block lies is decided here alone. What its lines mean is up to each format, since people
write blocks that are not valid YAML.
"""

import re
from typing import NamedTuple

from loccit._errors import InputError
from loccit._store.files import Json

# Editors leave a byte order mark, blank lines and trailing spaces, which nobody sees.
_OPENING_LINE = re.compile(r"\ufeff?\s*---[ \t]*\r?\n")
_CLOSING_DASHES = re.compile(r"^---[ \t]*\r?(?:\n|\Z)", re.MULTILINE)
_CLOSING_DASHES_OR_DOTS = re.compile(r"^(?:---|\.\.\.)[ \t]*\r?(?:\n|\Z)", re.MULTILINE)


class FrontmatterBlock(NamedTuple):
    text: str  # the lines between the two markers
    first_line: int  # the number of the line below the opening marker
    closing_line: int
    end: int  # the offset at which the body starts


def find_frontmatter(text: str, *, dots_close: bool = False) -> FrontmatterBlock | None:
    """With `dots_close`, YAML's `...` ends the block too. Other formats may hold such a line as text."""
    opening = _OPENING_LINE.match(text)
    if not opening:
        return None
    closing_marker = _CLOSING_DASHES_OR_DOTS if dots_close else _CLOSING_DASHES
    closing = closing_marker.search(text, opening.end())
    if not closing:
        return None
    inside = text[opening.end() : closing.start()]
    first_line = opening[0].count("\n") + 1
    return FrontmatterBlock(inside, first_line, first_line + inside.count("\n"), closing.end())


def cut_frontmatter(text: str) -> tuple[str, str]:
    """The text of the block (empty if there is none), and the body."""
    block = find_frontmatter(text)
    return (block.text, text[block.end :]) if block else ("", text)


def split_frontmatter(text: str, place: object) -> tuple[Json, str]:
    """The block read as YAML (empty if there is none), and the body. `place` names the file in errors."""
    block = find_frontmatter(text)
    if not block:
        return {}, text
    import yaml

    try:
        fields = yaml.load(block.text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        line = block.first_line + mark.line if mark else 1
        cause = getattr(error, "problem", None) or error
        raise InputError(
            f"{place}:{line}: the frontmatter is not valid YAML ({cause}). Put the value in double quotes."
        ) from None
    if fields is not None and not isinstance(fields, dict):
        raise InputError(
            f"{place}:{block.first_line}: the frontmatter is not a list of 'key: value' lines. Correct it."
        )
    return fields or {}, text[block.end :]
