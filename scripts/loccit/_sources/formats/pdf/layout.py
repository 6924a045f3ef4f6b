"""From the printed lines of a page to paragraphs in reading order.

The order in which a file draws its text is usually the order of reading, and it keeps table cells whole. So
it is kept, except where the places on the page contradict it.
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise, product

from loccit._sources.formats.flow import join_lines, raised
from loccit._sources.formats.pdf.columns import keep_empty_cells
from loccit._sources.formats.pdf.direction import RIGHT_TO_LEFT
from loccit._sources.formats.pdf.lines import WORD_SPACE, Line
from loccit._sources.marks import unmarked

_MARKER = r"(?:\d{1,3}(?:\.\d{1,3})+\.?|\d{1,3}[.)]|\(\w{1,4}\)|[A-Za-z][.)]|[IVX]{1,5}\.|[•◦▪■●‣*–-])"
_OPENS_ITEM = re.compile(rf"{_MARKER}\s|(?:Section|Article|Clause|SECTION|ARTICLE|§) ?[\dIVX]")
_ONLY_MARKER = re.compile(_MARKER)
_ENDS_CLAUSE = re.compile(r"(?:[.:;!?。！？؟][\"”’')\]]*|[;,] (?:and|or))$")
_LABEL = re.compile(r"[^\W\d][\w .#/-]{1,25}: ")
_FIGURE = re.compile(r"\W{0,4}(?:[A-Z]{3} )?-?\d[\d.,' ]*(?:[A-Z]{2,3})?\W{0,4}")
_AMOUNT = re.compile(r"\d[.,]\d\d")
_BULLETS = "•◦▪■●‣"
_FIRST_UNSPACED_LETTER = "\u2e80"  # From here on come the East Asian scripts.
_CLAUSE_END_LETTERS = 8
_LINES_SAMPLED_FOR_DIRECTION = 20
_LETTERS_PER_RIGHT_TO_LEFT = 3  # A page is mirrored if more than one letter in so many runs leftwards.

# Comparing every pair takes too long past these.
_MOST_BLOCKS_TO_ORDER = 500
_MOST_PROSE_BLOCKS = 50
_MOST_GUTTERS = 12

# Heights and gaps within a line, in font sizes.
_LETTER_HEIGHT = 0.6
_SAME_LINE = 0.6
_SAME_ROW = 0.4
_RAISED_BY = 0.2

# Numbers down a margin.
_FEWEST_MARGIN_NUMBERS = 20
_MARGIN_DRIFT = 1.5  # In font sizes.
_MOST_CELLS_OF_NUMBERED_LINE = 3
_MOST_TABLE_ROWS = 5
_LINES_PER_RUN_ON = 5  # In prose, at least one line in so many starts with a small letter.

# Columns of prose.
_FEWEST_COLUMN_LINES = 3
_COLUMN_DRIFT = 2  # In points.
_COLUMN_LETTERS = 15
_PROSE_LETTERS = 20
_UNSPACED_PROSE_LETTERS = 10
_RUN_ON_SHARE = 0.35

# Steps from one baseline to the next, in font sizes.
_LEAST_STEP = 0.5
_LEAST_STEP_OF_PROSE = 0.7
_USUAL_SPACING = 1.25
_WIDEST_SPACING = 2.7
_LEAST_BREAK_IN_SENTENCE = 2.5
# The steps that part paragraphs, as multiples of the page's own spacing.
_BREAK = 1.25
_BREAK_IN_SENTENCE = 1.6

# Other signs of a new paragraph, in font sizes.
_SIZE_CHANGE = 0.12
_INDENT = 0.8
_FAR_LEFT = 6
_LONGEST_WORD = 10
_ROOM_AFTER_CLAUSE = 1.5

_ROOM_IN_SENTENCE = 0.25  # A share of the line's width.
_FULL_LINE_LETTERS = 25
_SHORT_LINE_LETTERS = 16
_MOST_HEADING_LINES = 2
_MOST_LINES_OF_CELL = 5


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
        return cls(lines, left, right, lines[0].y - lines[0].size * _LETTER_HEIGHT, lines[-1].y)

    @property
    def text(self) -> str:
        return join_lines([line.text for line in self.lines])


def paragraphs(lines: list[Line]) -> list[Block]:
    if not lines:
        return []
    sample = "".join([line.text for line in lines[:_LINES_SAMPLED_FOR_DIRECTION]])
    if len(RIGHT_TO_LEFT.findall(sample)) * _LETTERS_PER_RIGHT_TO_LEFT > len(sample):
        for line in lines:  # Seen in a mirror, a right-to-left page follows the same rules.
            line.left, line.right, line.cells = -line.right, -line.left, None
    upright = _unweave_columns(_join_pieces([line for line in lines if not line.sideways]))
    blocks = _in_reading_order(_join_rows(_group(upright))) if upright else []
    # Stamps and axis labels that run up the page would otherwise land inside a sentence.
    sideways = [Line(line.text, left=0, right=0, y=0, size=1) for line in lines if line.sideways]
    return [*blocks, Block.around(sideways)] if sideways else blocks


def take_margin_numbers(lines: list[Line]) -> tuple[list[Line], str]:
    """The lines of a transcript or pleading without the numbers down its margin, and those numbers."""
    numbered: list[Line] = []
    for line in lines:
        first = line.text.partition(" ")[0]
        if first == str(len(numbered) + 1) and len(line.cells or ()) <= _MOST_CELLS_OF_NUMBERED_LINE:
            if not numbered or abs(line.left - numbered[0].left) < line.size * _MARGIN_DRIFT:
                numbered.append(line)
        elif first == "1" and len(numbered) < _FEWEST_MARGIN_NUMBERS:
            numbered = [line]
    if len(numbered) < _FEWEST_MARGIN_NUMBERS:
        return lines, ""
    rests = [line.text.partition(" ")[2] for line in numbered]
    if _numbers_a_table(lines, [rest for rest in rests if rest]):
        return lines, ""
    for line, rest in zip(numbered, rests, strict=True):
        if line.cells:
            line.left = line.cells[1].left
        line.text, line.cells = rest, None
    return [line for line in lines if line.text], " ".join(map(str, range(1, len(numbered) + 1)))


def _numbers_a_table(lines: list[Line], beside_numbers: list[str]) -> bool:
    """The first column of a table also counts up, but its rows are not running prose."""
    if beside_numbers:
        run_on = sum(text[0].islower() for text in beside_numbers)
        return run_on * _LINES_PER_RUN_ON < len(beside_numbers)
    return sum(len(line.cells or ()) > 2 for line in lines) > _MOST_TABLE_ROWS


def _join_pieces(lines: list[Line]) -> list[Line]:
    """Make one line of pieces that are drawn one after another at the same height."""
    joined: list[Line] = []
    for line in lines:
        before = joined[-1] if joined else None
        size = max(before.size, line.size) if before else 0
        if before and abs(before.y - line.y) < size * _SAME_LINE and line.left > before.right - size:
            joined[-1] = _extended(before, line, size)
        else:
            joined.append(line)
    for line in joined:
        # A clause number or bullet belongs to the text beside it, however wide the gap.
        cells = [cell.text for cell in line.cells or ()]
        if len(cells) == 2 and _ONLY_MARKER.fullmatch(cells[0]) and not _FIGURE.fullmatch(cells[1]):
            line.cells = None
    return joined


def _extended(before: Line, piece: Line, size: float) -> Line:
    gap = piece.left - before.right
    if gap > size:
        return _row([*(before.cells or [before]), *(piece.cells or [piece])], " ")
    first, second = before.text, piece.text
    if before.y - piece.y > size * _RAISED_BY and piece.size < before.size:
        second = raised(second)
    elif piece.y - before.y > size * _RAISED_BY and before.size < piece.size:
        first = raised(first)
    touches = gap < size * WORD_SPACE and not (first[-1].isdecimal() and second[0].isdecimal())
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
    starts = sorted(cell.left for cells in divided for cell in cells[1:] if len(cell.text) > _COLUMN_LETTERS)
    # Several cells that start at nearly the same place mark a column's edge. Its gutter lies just before.
    runs = zip(starts, starts[_FEWEST_COLUMN_LINES - 1 :], strict=False)
    gutters = {round(first) - _COLUMN_DRIFT for first, last in runs if last - first < _COLUMN_DRIFT}
    for gutter in sorted(gutters)[:_MOST_GUTTERS]:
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
    """The left column and then the right one, if both are prose. No cell of `band` crosses the gutter."""
    left: list[Line] = []
    right: list[Line] = []
    for line in band:
        cells = line.cells or [line]
        if on_left := [cell for cell in cells if cell.left < gutter]:
            left.append(_row(on_left, " "))
        if on_right := [cell for cell in cells if cell.left >= gutter]:
            right.append(_row(on_right, " "))
    on_both_sides = len(left) + len(right) - len(band)
    if on_both_sides >= _FEWEST_COLUMN_LINES and _is_prose(left) and _is_prose(right):
        return left + right
    return band


def _is_prose(lines: list[Line]) -> bool:
    """Whether sentences run on from line to line, which the cells of a table's column do not."""
    run_on = sum(
        len(line.text) > _PROSE_LETTERS and line.text.count(" ") >= 2 and after.text[0].islower()
        for line, after in pairwise(lines)
    )
    unspaced = sum(
        len(line.text) > _UNSPACED_PROSE_LETTERS and line.text[-1] >= _FIRST_UNSPACED_LETTER for line in lines
    )
    return max(run_on, unspaced / 2) >= (len(lines) - 1) * _RUN_ON_SHARE


def _row(cells: list[Line], separator: str) -> Line:
    first = cells[0]
    text = separator.join([cell.text for cell in cells])
    parts = cells if len(cells) > 1 else None
    return Line(text, first.left, cells[-1].right, first.y, first.size, all(c.bold for c in cells), parts)


def _line_spacing(lines: list[Line]) -> float:
    """The page's step between the lines of one paragraph, in font sizes."""
    steps = sorted(
        (after.y - line.y) / line.size
        for line, after in pairwise(lines)
        if after.y - line.y > line.size * _LEAST_STEP_OF_PROSE
        and len(line.text) > _FULL_LINE_LETTERS
        and line.text[-1] not in ".:"
    )
    # Below the median, since some of the steps are still between paragraphs.
    return min(steps[len(steps) // 3], _WIDEST_SPACING) if steps else _USUAL_SPACING


def _group(lines: list[Line]) -> list[Block]:
    spacing = _line_spacing(lines)
    plain = [line if line.text.isprintable() else replace(line, text=unmarked(line.text)) for line in lines]
    blocks, start = [], 0
    for index in range(1, len(lines)):
        if _breaks(plain, index, start, spacing):
            blocks.append(Block.around(lines[start:index]))
            start = index
    return [*blocks, Block.around(lines[start:])]


def _breaks(lines: list[Line], index: int, start: int, spacing: float) -> bool:
    """Whether a paragraph that began at line `start` ends before line `index`."""
    line, after = lines[index - 1], lines[index]
    size, step = max(line.size, after.size), after.y - line.y
    if step < size * _LEAST_STEP or after.left > line.right or after.right < line.left - size * _FAR_LEFT:
        return True  # The next line is not below this one.
    if after.text[0].islower() and line.text[-1] not in ".:;" and not _OPENS_ITEM.match(after.text):
        return step > size * max(spacing * _BREAK_IN_SENTENCE, _LEAST_BREAK_IN_SENTENCE)
    changes_size = abs(line.size - after.size) > size * _SIZE_CHANGE
    if step > size * spacing * _BREAK or changes_size or after.text[0] in _BULLETS:
        return True
    ends_heading = line.bold != after.bold and index - start <= _MOST_HEADING_LINES
    if ends_heading or len(line.text) < _SHORT_LINE_LETTERS or _is_record(line, after):
        return line.text[-1] != "-"
    ended = bool(_ENDS_CLAUSE.search(line.text[-_CLAUSE_END_LETTERS:]))
    is_indented = index - start > 1 and after.left - line.left > size * _INDENT
    if ended and (is_indented or _OPENS_ITEM.match(after.text)):
        return True
    # A line that leaves room for the next word was ended on purpose.
    edge = max(line.right, after.right, lines[max(index - 2, start)].right)
    next_word = len(after.text.partition(" ")[0]) * (after.right - after.left) / len(after.text)
    room = edge - line.right - min(next_word, size * _LONGEST_WORD)
    if ended:
        return room > size * _ROOM_AFTER_CLAUSE
    return room > (edge - line.left) * _ROOM_IN_SENTENCE


def _is_record(line: Line, after: Line) -> bool:
    """Whether the lines are rows of a table, or entries such as `Invoice date: 3 May`."""
    cells = [len(line.cells or ()), len(after.cells or ())]
    return min(cells) > 1 or max(cells) > 2 or bool(_LABEL.match(line.text) and _LABEL.match(after.text))


def _join_rows(blocks: list[Block]) -> list[Block]:
    """Make one row of single lines that stand side by side, such as a label and its amount."""
    _unwrap_cells(blocks)
    singles = sorted((block for block in blocks if len(block.lines) == 1), key=lambda block: block.bottom)
    if not singles:
        return blocks
    gutters = _gutters_between_prose(blocks)
    table_rows = []
    for row in _level_rows(singles):
        if len(row) == 1 and not row[0].lines[0].cells:
            continue
        if any(a.right < gutter < b.left for gutter in gutters for a in row for b in row):
            continue
        cells = [cell for block in row for cell in block.lines[0].cells or block.lines]
        merged = _row(sorted(cells, key=lambda cell: cell.left), "\t")
        for block in row[1:]:
            block.lines = []
        row[0].lines, row[0].left, row[0].right = [merged], merged.left, merged.right
        table_rows.append(merged)
    keep_empty_cells(table_rows)
    return [block for block in blocks if block.lines]


def _unwrap_cells(blocks: list[Block]) -> None:
    """Make one line of a cell that wraps, if a row of figures stands level with its first line."""
    lines = (block.lines[0] for block in blocks[:_MOST_BLOCKS_TO_ORDER] if len(block.lines) == 1)
    figures = [
        line
        for line in lines
        if _AMOUNT.search(line.text) and _FIGURE.fullmatch((line.cells or [line])[-1].text)
    ]
    for block in blocks if figures else ():
        first, *rest = block.lines
        *others, cell = first.cells or [first]
        if not 0 < len(rest) < _MOST_LINES_OF_CELL or any(line.cells for line in rest):
            continue
        is_one_cell = all(line.left > cell.left - line.size for line in rest)
        beside = (line for line in figures if abs(line.y - first.y) < first.size * _SAME_ROW)
        if is_one_cell and any(line.left > block.right for line in beside):
            text = join_lines([line.text for line in (cell, *rest)])
            block.lines = [_row([*others, replace(cell, text=text, right=block.right)], " ")]
            block.bottom = first.y


def _gutters_between_prose(blocks: list[Block]) -> set[int]:
    """The middles of the gaps between paragraphs that stand side by side. No row reaches across one."""
    prose = [block for block in blocks if len(block.lines) >= _FEWEST_COLUMN_LINES and _is_prose(block.lines)]
    return {
        round((a.right + b.left) / 2)
        for a, b in product(prose[:_MOST_PROSE_BLOCKS], repeat=2)
        if a.right < b.left and a.top < b.bottom and b.top < a.bottom
    }


def _level_rows(singles: list[Block]) -> list[list[Block]]:
    """Blocks of one line, given from the top down, grouped by their baseline."""
    rows = [[singles[0]]]
    for block in singles[1:]:
        first = rows[-1][0]
        if block.bottom - first.bottom < min(block.lines[0].size, first.lines[0].size) * _SAME_ROW:
            rows[-1].append(block)
        else:
            rows.append([block])
    return rows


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
