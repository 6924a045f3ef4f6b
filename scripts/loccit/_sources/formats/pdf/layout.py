"""From the printed lines of a page to paragraphs in reading order.

The order in which a file draws its text is usually the order of reading, and it keeps table cells whole. So
it is kept, except where the places on the page contradict it.
"""

import re
from dataclasses import dataclass
from itertools import pairwise

from loccit._sources.formats.flow import join_lines, raised
from loccit._sources.formats.pdf.lines import RIGHT_TO_LEFT, Line

_MARKER = r"(?:\d{1,3}(?:\.\d{1,3})+\.?|\d{1,3}[.)]|\(\w{1,4}\)|[A-Za-z][.)]|[IVX]{1,5}\.|[•◦▪■●‣*–-])"
_OPENS_ITEM = re.compile(rf"{_MARKER}\s|(?:Section|Article|Clause|SECTION|ARTICLE|§) ?[\dIVX]")
_ONLY_MARKER = re.compile(_MARKER)
_ENDS_CLAUSE = re.compile(r"(?:[.:;!?。！？؟][\"”’')\]]*|[;,] (?:and|or))$")
_LABEL = re.compile(r"[^\W\d][\w .#/-]{1,25}: ")
_BULLETS = "•◦▪■●‣"
_MOST_BLOCKS_TO_ORDER = 500
_FEWEST_COLUMN_LINES = 3
_FEWEST_MARGIN_NUMBERS = 20


@dataclass(slots=True)
class Block:
    lines: list[Line]
    left: float
    right: float
    top: float
    bottom: float

    @classmethod
    def around(cls, lines: list[Line]) -> "Block":
        left, right = min([line.left for line in lines]), max([line.right for line in lines])
        return cls(lines, left, right, lines[0].y - lines[0].size * 0.6, lines[-1].y)

    @property
    def text(self) -> str:
        return join_lines([line.text for line in self.lines])


def paragraphs(lines: list[Line]) -> list[Block]:
    if not lines:
        return []
    sample = "".join([line.text for line in lines[:20]])
    if len(RIGHT_TO_LEFT.findall(sample)) * 3 > len(sample):
        for line in lines:  # Seen in a mirror, a right-to-left page follows the same rules.
            line.left, line.right, line.cells = -line.right, -line.left, None
    upright = _unweave_columns(_join_pieces([line for line in lines if not line.sideways]))
    blocks = _in_reading_order(_join_rows(_group(upright))) if upright else []
    # Stamps and axis labels that run up the page would otherwise land inside a sentence.
    sideways = [Line(line.text, 0, 0, 0, 1) for line in lines if line.sideways]
    return [*blocks, Block.around(sideways)] if sideways else blocks


def take_margin_numbers(lines: list[Line]) -> tuple[list[Line], str]:
    """The lines of a transcript or pleading without the numbers down its margin, and those numbers."""
    numbered: list[Line] = []
    for line in lines:
        first = line.text.partition(" ")[0]
        if first == str(len(numbered) + 1) and len(line.cells or ()) < 4:
            if not numbered or abs(line.left - numbered[0].left) < line.size * 1.5:
                numbered.append(line)
        elif first == "1" and len(numbered) < _FEWEST_MARGIN_NUMBERS:
            numbered = [line]
    if len(numbered) < _FEWEST_MARGIN_NUMBERS:
        return lines, ""
    rests = [line.text.partition(" ")[2] for line in numbered]
    # The first column of a table also counts up, but its rows are not running prose.
    beside = [rest for rest in rests if rest] or [line.text for line in lines if not line.text.isdigit()]
    if not any(rests) and sum(bool(line.cells and len(line.cells) > 2) for line in lines) > 5:
        return lines, ""
    if any(rests) and sum(text[0].islower() for text in beside) * 5 < len(beside):
        return lines, ""
    for line, rest in zip(numbered, rests, strict=True):
        line.text, line.left = rest, line.cells[1].left if line.cells else line.left
        line.cells = None
    return [line for line in lines if line.text], " ".join(map(str, range(1, len(numbered) + 1)))


def _join_pieces(lines: list[Line]) -> list[Line]:
    """Make one line of pieces that are drawn one after another at the same height."""
    joined: list[Line] = []
    for line in lines:
        before = joined[-1] if joined else None
        size = max(before.size, line.size) if before else 0
        if before and abs(before.y - line.y) < size * 0.6 and line.left > before.right - size:
            joined[-1] = _extended(before, line, size)
        else:
            joined.append(line)
    for line in joined:
        # A clause number or bullet belongs to the text beside it, however wide the gap.
        if line.cells and len(line.cells) == 2 and _ONLY_MARKER.fullmatch(line.cells[0].text):
            line.cells = None
    return joined


def _extended(before: Line, piece: Line, size: float) -> Line:
    gap = piece.left - before.right
    if gap > size:
        return _row([*(before.cells or [before]), *(piece.cells or [piece])], " ")
    first, second = before.text, piece.text
    if before.y - piece.y > size * 0.2 and piece.size < before.size:
        second = raised(second)
    elif piece.y - before.y > size * 0.2 and before.size < piece.size:
        first = raised(first)
    touches = gap < size * 0.15 and not (first[-1].isdecimal() and second[0].isdecimal())
    main = before if len(first) >= len(second) else piece
    text = first + second if touches else f"{first} {second}"
    return Line(
        text, before.left, max(before.right, piece.right), main.y, main.size, before.bold and piece.bold
    )


def _unweave_columns(lines: list[Line]) -> list[Line]:
    """Separate columns of prose that the file draws row by row, straight across the gutter."""
    divided = [line.cells for line in lines if line.cells]
    if len(divided) < _FEWEST_COLUMN_LINES:
        return lines
    starts = sorted(cell.left for cells in divided for cell in cells[1:] if len(cell.text) > 15)
    gutters = [a for a, b in zip(starts, starts[_FEWEST_COLUMN_LINES - 1 :], strict=False) if b - a < 2]
    for gutter in sorted({round(gutter) - 2 for gutter in gutters})[:12]:
        result: list[Line] = []
        band: list[Line] = []
        for line in lines:
            if any(cell.left < gutter < cell.right for cell in line.cells or [line]):
                result += [*_unweave_band(band, gutter), line]
                band = []
            else:
                band.append(line)
        lines = result + _unweave_band(band, gutter)
    return lines


def _unweave_band(band: list[Line], gutter: float) -> list[Line]:
    sides: tuple[list[Line], list[Line]] = ([], [])
    for line in band:
        cells = line.cells or [line]
        for side, on_right in zip(sides, (False, True), strict=True):
            if part := [cell for cell in cells if (cell.left >= gutter) == on_right]:
                side.append(_row(part, " "))
    is_woven = len(sides[0]) + len(sides[1]) - len(band) >= _FEWEST_COLUMN_LINES
    return sides[0] + sides[1] if is_woven and all(map(_is_prose, sides)) else band


def _is_prose(lines: list[Line]) -> bool:
    """Whether sentences run on from line to line, which the cells of a table's column do not."""
    run_on = sum(
        len(line.text) > 20 and line.text.count(" ") >= 2 and after.text[0].islower()
        for line, after in pairwise(lines)
    )
    unspaced = sum(len(line.text) > 10 and line.text[-1] >= "\u2e80" for line in lines)
    return max(run_on, unspaced / 2) >= (len(lines) - 1) * 0.35


def _row(cells: list[Line], separator: str) -> Line:
    first = cells[0]
    text = separator.join([cell.text for cell in cells])
    parts = cells if len(cells) > 1 else None
    return Line(text, first.left, cells[-1].right, first.y, first.size, all(c.bold for c in cells), parts)


def _group(lines: list[Line]) -> list[Block]:
    steps = sorted(
        (after.y - line.y) / line.size
        for line, after in pairwise(lines)
        if after.y - line.y > line.size * 0.7 and len(line.text) > 25 and line.text[-1] not in ".:"
    )
    spacing = min(steps[len(steps) // 3], 2.7) if steps else 1.25
    blocks, start = [], 0
    for index in range(1, len(lines)):
        if _breaks(lines, index, start, spacing):
            blocks.append(Block.around(lines[start:index]))
            start = index
    return [*blocks, Block.around(lines[start:])]


def _breaks(lines: list[Line], index: int, start: int, spacing: float) -> bool:
    """Whether a paragraph that began at line `start` ends before line `index`."""
    line, after = lines[index - 1], lines[index]
    size, step = max(line.size, after.size), after.y - line.y
    if step < size * 0.5 or after.left > line.right or after.right < line.left - size * 6:
        return True
    if after.text[0].islower() and line.text[-1] not in ".:;" and not _OPENS_ITEM.match(after.text):
        return step > size * max(spacing * 1.6, 2.5)
    if step > size * spacing * 1.25 or abs(line.size - after.size) > size * 0.12 or after.text[0] in _BULLETS:
        return True
    if _is_record(line, after) or len(line.text) < 16 or (line.bold != after.bold and index - start < 3):
        return line.text[-1] != "-"
    ended = bool(_ENDS_CLAUSE.search(line.text[-8:]))
    if ended and (
        _OPENS_ITEM.match(after.text) or (index - start > 1 and after.left - line.left > size * 0.8)
    ):
        return True
    # A line that leaves room for the next word was ended on purpose.
    edge = max(line.right, after.right, lines[max(index - 2, start)].right)
    word = len(after.text.partition(" ")[0]) * (after.right - after.left) / len(after.text)
    room = edge - line.right - min(word, size * 10)
    return room > size * 1.5 if ended else room > (edge - line.left) * 0.25


def _is_record(line: Line, after: Line) -> bool:
    """Whether the lines are rows of a table, or entries such as `Invoice date: 3 May`."""
    cells = [len(line.cells or ()), len(after.cells or ())]
    return min(cells) > 1 or max(cells) > 2 or bool(_LABEL.match(line.text) and _LABEL.match(after.text))


def _join_rows(blocks: list[Block]) -> list[Block]:
    """Make one row of single lines that stand side by side, such as a label and its amount."""
    singles = sorted((block for block in blocks if len(block.lines) == 1), key=lambda block: block.bottom)
    prose = [block for block in blocks if len(block.lines) >= 3 and _is_prose(block.lines)] if singles else []
    gutters = {
        round((a.right + b.left) / 2)
        for a in prose[:50]
        for b in prose[:50]
        if a.right < b.left and a.top < b.bottom and b.top < a.bottom
    }
    rows: list[list[Block]] = []
    for block in singles:
        if (
            rows
            and block.bottom - rows[-1][0].bottom < min(block.lines[0].size, rows[-1][0].lines[0].size) * 0.4
        ):
            rows[-1].append(block)
        else:
            rows.append([block])
    for row in rows:
        if len(row) == 1 and not row[0].lines[0].cells:
            continue
        if any(a.right < gutter < b.left for gutter in gutters for a in row for b in row):
            continue
        cells = [cell for block in row for cell in block.lines[0].cells or block.lines]
        merged = _row(sorted(cells, key=lambda cell: cell.left), "\t")
        for block in row[1:]:
            block.lines = []
        row[0].lines, row[0].left, row[0].right = [merged], merged.left, merged.right
    return [block for block in blocks if block.lines]


def _in_reading_order(blocks: list[Block]) -> list[Block]:
    """Move a block ahead of any earlier one that stands below it, or level with it and to its right."""
    if len(blocks) > _MOST_BLOCKS_TO_ORDER:
        return blocks
    ordered: list[Block] = []
    latest = 0
    for block in blocks:
        left, right, top, bottom = block.left, block.right, block.top, block.bottom
        position = len(ordered)
        if latest + 1 < position and right <= ordered[latest + 1].left and top > ordered[latest].top:
            position = latest + 1  # The rest of a column follows its first block.
        for index, other in enumerate(ordered[:position]):
            if bottom <= other.top:
                if left < other.right and other.left < right and not _column_before(ordered, index, block):
                    position = index
                    break
            elif right <= other.left and top < other.bottom:
                position = index
                break
        ordered.insert(position, block)
        latest = position
    return ordered


def _column_before(ordered: list[Block], index: int, block: Block) -> bool:
    """Whether a later block stands level with `block` and to its left, and so must be read first."""
    return any(
        other.right <= block.left and other.top < block.bottom and block.top < other.bottom
        for other in ordered[index + 1 :]
    )
