"""Running headers and footers, and what their page numbers promise."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from loccit._sources.formats.pdf.lines import Line

_PAGE_WORD = (
    r"(?:page|pg\.?|p\.|seite|blatt|p[aá]gina|p[aá]g\.|blad|sida|side|sivu|strona|strana|стр\.|страница)"
)
_OF = r"(?:of|von|sur|de|van|di|av|af|z|из|/)"
_PAGE_NUMBER = re.compile(
    rf"[-–—\[( ]*(?:{_PAGE_WORD}:? ?)?(?:(?:[A-Z]-)?\d{{1,4}}|[ivx]{{1,5}})(?: ?{_OF} ?\d{{1,4}})?[-–—\]) ]*",
    re.IGNORECASE,
)
_N_OF_TOTAL = re.compile(
    rf"(?:\b({_PAGE_WORD}):? ?|(?<!\S)[(\[]?)(\d{{1,4}}) ?{_OF} ?(\d{{1,4}})(?![\w/]|[.,-]\d)", re.IGNORECASE
)
_NUMBER = re.compile(r"\d{1,9}")
_EDGE_ROWS = 4
_NEARBY_PAGES = 2
_MOST_NUMBERS_TRIED = 6
# Heights, in font sizes.
_SAME_ROW = 0.4
_DRIFT = 2  # How far a running line may move from page to page.
_MARGIN_GAP = 1.6
_GAP_OF_LONE_NUMBER = 2.5


class Margins(NamedTuple):
    header: list[Line]
    body: list[Line]
    footer: list[Line]


class PageCount(NamedTuple):
    """A footer such as `Page 3 of 5`, on the physical page `page`."""

    page: int
    number: int
    total: int
    text: str


def split_margins(pages: list[list[Line]]) -> list[Margins]:
    """Set apart the lines at each page's edge that recur on nearby pages, or only number the page."""
    edges = [_edges(lines) for lines in pages]
    seen: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for page, sides in enumerate(edges):
        for line in {id(line): line for side in sides for row in side[:_EDGE_ROWS] for line in row}.values():
            for key in _keys(line.text, page):
                seen[key].append((page, line.y))
    places = {key: dict(found) for key, found in seen.items() if len(found) > 1}

    def recurs(line: Line, page: int) -> bool:
        nearby = [other for other in range(page - _NEARBY_PAGES, page + _NEARBY_PAGES + 1) if other != page]
        return any(
            abs(places[key][other] - line.y) < line.size * _DRIFT
            for key in _keys(line.text, page)
            if key in places
            for other in nearby
            if other in places[key]
        )

    result = []
    for page, (lines, sides) in enumerate(zip(pages, edges, strict=True)):
        header, footer = (
            _margin(rows, [all(recurs(line, page) for line in row) for row in rows[:_EDGE_ROWS]])
            for rows in sides
        )
        if len(header) + len(footer) >= len(lines):  # Pages that are alike all over have no header.
            header, footer = (
                [line for line in side if _PAGE_NUMBER.fullmatch(line.text)] for side in (header, footer)
            )
        taken = {id(line) for line in header + footer}
        result.append(Margins(header, [line for line in lines if id(line) not in taken], footer))
    return result


def _edges(lines: list[Line]) -> tuple[list[list[Line]], list[list[Line]]]:
    """The rows of a page from the top, and from the bottom."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.y):
        if rows and line.y - rows[-1][0].y < line.size * _SAME_ROW:
            rows[-1].append(line)
        else:
            rows.append([line])
    return rows[: _EDGE_ROWS + 1], rows[::-1][: _EDGE_ROWS + 1]


def _keys(text: str, page: int) -> Iterator[str]:
    """Spellings under which a line recurs: as it is, or with one number that counts with the pages."""
    yield text
    for number in list(_NUMBER.finditer(text))[-_MOST_NUMBERS_TRIED:]:
        yield f"{text[: number.start()]}\0{int(number[0]) - page}\0{text[number.end() :]}"


def _margin(rows: list[list[Line]], recurring: list[bool]) -> list[Line]:
    """The outermost rows that are furniture, up to the last white space that parts them from the body."""
    count = 0
    for index, (row, recurs) in enumerate(zip(rows[:-1], recurring, strict=False)):
        line = row[0]
        gap = abs(rows[index + 1][0].y - line.y) / line.size
        is_number = len(row) == 1 and bool(_PAGE_NUMBER.fullmatch(line.text))
        # A lone number may be an amount, unless it counts with the pages or stands far from the text.
        far = _GAP_OF_LONE_NUMBER if line.text.isdigit() else _MARGIN_GAP
        if not (recurs or (is_number and gap > far)):
            break
        if gap > _MARGIN_GAP or is_number:
            count = index + 1
    return [line for row in rows[:count] for line in row]


def page_counts(pages: list[Margins]) -> list[PageCount]:
    """Each `Page 3 of 5` or `3/5` at the edge of a page."""
    counts: list[PageCount] = []
    for page, margins in enumerate(pages, 1):
        by_height = sorted(margins.body, key=lambda line: line.y)
        for line in [*margins.header, *margins.footer, *by_height[:2], *by_height[-2:]]:
            outermost = not any(line is inner for inner in by_height[1:-1])
            for part in line.cells or [line]:
                counts += _counts_in(part.text, page, len(pages), outermost=outermost)
    # Without the word "page", 12/25 may be a date: it must count along with the pages.
    offsets = [count.number - count.page for count in set(counts)]
    return [
        count
        for count in counts
        if count.text[0].isalpha()
        or count.number == count.page
        or offsets.count(count.number - count.page) > 1
    ]


def _counts_in(text: str, page: int, length: int, *, outermost: bool) -> Iterator[PageCount]:
    for match in _N_OF_TOTAL.finditer(text):
        page_word, number, total = match[1], int(match[2]), int(match[3])
        alone = bool(_PAGE_NUMBER.fullmatch(text))
        if page_word:
            # In a sentence, "see page 2 of 9" is about another document.
            is_count = alone or page_word[0].isupper()
        else:
            is_count = alone and outermost and (number <= page or length > 1)
        if is_count and 1 <= number <= total:
            yield PageCount(page, number, total, match[0].strip("([ "))
