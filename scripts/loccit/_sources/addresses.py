"""The grammar of addresses: `L3-L5`, `p3 ¶2`, `p3 §4.2`, `Sheet1!B2:D14`, `¶12`, `slide 3 ¶2`, `cell 4`."""

import re
from typing import NamedTuple
from urllib.parse import unquote

CELL_SEPARATOR = " | "

_DASHES = str.maketrans(dict.fromkeys("‐‑‒–—−", "-"))
_N = r"(\d{1,9})"
_LINES = re.compile(rf"(?:L|lines? ?){_N}(?: ?- ?L?{_N})?", re.IGNORECASE)
_PLACE = re.compile(
    rf"(?:(p|page|slide|cell)(?:p|s)?\.? ?{_N},? ?)?(?:¶¶? ?{_N}|§§? ?([^\s§¶]+))?|{_N}", re.IGNORECASE
)
_CELL = r"\$?([A-Z]{1,3})?\$?(\d{1,9})?"
_AREA = re.compile(rf"{_CELL}(?: ?[:-] ?{_CELL})?", re.IGNORECASE | re.ASCII)
# Whatever would end a citation, open Markdown or be lost when white space is tidied.
_UNSAFE_IN_NAME = re.compile(
    r"[()\[\]<>*`|\\~!\x00-\x1f\x7f-\x9f]|%(?=[0-9A-Fa-f]{2})|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"
    r"|[^\S ]|^[ '#]| $| (?= )"
)
_LAST = 10**10
_DASH = " ?- ?"
_CLAUSE_NUMBER = r"\d[\d.]*"


class Place(NamedTuple):
    """One end of an address in a paged or flowing document."""

    part: str | None
    number: int | None
    paragraph: int | None
    section: str | None


class Area(NamedTuple):
    """A rectangle of cells, one-based and inclusive."""

    top: int
    left: int
    bottom: int
    right: int


def tidy(loc: str) -> str:
    """`loc` without surrounding parentheses and spare white space."""
    loc = " ".join(loc.split())
    return loc[1:-1].strip() if loc.startswith("(") and loc.endswith(")") else loc


def parse_lines(loc: str) -> tuple[int, int] | None:
    match = _LINES.fullmatch(loc.translate(_DASHES))
    return (int(match[1]), int(match[2] or match[1])) if match else None


def parse_places(loc: str) -> list[tuple[Place, Place]]:
    """Each way to read `loc` as a first and a last place. A section's own number may hold a dash."""
    loc = loc.translate(_DASHES)
    cuts = [(loc, loc), *((loc[: dash.start()], loc[dash.end() :]) for dash in re.finditer(_DASH, loc))]
    readings = []
    for start, end in cuts:
        first = _place(start, None)
        last = first and _place(end, first)
        if first and last:
            readings.append((first, last))
    return readings


def _place(text: str, first: Place | None) -> Place | None:
    """The end of a range takes what it leaves out from `first`."""
    if first and first.section and re.fullmatch(_CLAUSE_NUMBER, text):
        return first._replace(section=text)
    match = _PLACE.fullmatch(text) if text else None
    if not match:
        return None
    part, number, paragraph, section, bare = match.groups()
    if bare:
        if not first:
            return None
        return (
            first._replace(number=int(bare))
            if first.paragraph is None
            else first._replace(paragraph=int(bare))
        )
    paragraph = None if paragraph is None else int(paragraph)
    if part:
        return Place(part.lower().replace("page", "p"), int(number), paragraph, section)
    return Place(first.part if first else None, first.number if first else None, paragraph, section)


def part_of(place: Place) -> str:
    """The page, slide or cell of `place`, as units spell it; empty in a flowing document."""
    if not place.part:
        return ""
    return f"p{place.number}" if place.part == "p" else f"{place.part} {place.number}"


def sheet_label(name: str) -> str:
    """A sheet's name as addresses spell it, with awkward characters percent-encoded."""
    return _UNSAFE_IN_NAME.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), name)


def sheet_keys(label: str) -> list[str]:
    """Loose spellings of a sheet's name, so that Excel's `'My sheet'` finds `My sheet`."""
    unquoted = label[1:-1].replace("''", "'") if label[:1] == "'" == label[-1:] else label
    return [" ".join(name.split()).casefold() for name in (unquote(label), label, unquoted)]


def column_letters(number: int) -> str:
    letters = ""
    while number:
        number, rest = divmod(number - 1, 26)
        letters = chr(65 + rest) + letters
    return letters


def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + ord(letter) - 64
    return number


def parse_area(text: str) -> Area | None:
    """`B2`, `B2:D14`, whole rows (`2:14`) or whole columns (`B:D`)."""
    match = _AREA.fullmatch(text.strip().translate(_DASHES))
    if not match:
        return None
    left, top, right, bottom = match.groups()
    if not (right or bottom):
        if not (left and top):
            return None
        right, bottom = left, top
    if bool(left) != bool(right) or bool(top) != bool(bottom):
        return None
    columns = (column_number(left), column_number(right)) if left else (1, _LAST)
    return Area(int(top or 1), columns[0], int(bottom or _LAST), columns[1])


def format_area(label: str, area: Area) -> str:
    first, last = f"{column_letters(area.left)}{area.top}", f"{column_letters(area.right)}{area.bottom}"
    return f"{label}!{first}" if first == last else f"{label}!{first}:{last}"


def join_cells(cells: list[str]) -> str:
    """A table row on one line. A cell's own bar takes a no-break space, so the row splits back exactly."""
    return CELL_SEPARATOR.join([" ".join(cell.split()).replace("|", "|\xa0") for cell in cells])
