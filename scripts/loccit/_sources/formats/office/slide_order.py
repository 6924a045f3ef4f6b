"""The order in which a slide's boxes are seen, which is not the order in which they were drawn."""

from collections.abc import Sequence
from typing import NamedTuple


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float
    #: Whether it holds several paragraphs, as the body of a column does.
    is_body: bool = False


def in_reading_order(boxes: Sequence[Box | None]) -> list[int]:
    """The indexes of `boxes`: row by row, from the left. Those without a place come last."""
    placed = {index: box for index, box in enumerate(boxes) if box}
    rows = _rows(placed)
    order: list[int] = []
    while rows:
        row = rows.pop(0)
        if rows and _heads_columns([placed[index] for index in row], [placed[index] for index in rows[0]]):
            row = [index for pair in zip(row, rows.pop(0), strict=True) for index in pair]
        order += row
    return order + [index for index in range(len(boxes)) if index not in placed]


def _rows(boxes: dict[int, Box]) -> list[list[int]]:
    rows: list[list[int]] = []
    for index in sorted(boxes, key=lambda index: boxes[index].top):
        box, first = boxes[index], boxes[rows[-1][0] if rows else index]
        is_level = box.top - first.top <= min(box.height, first.height) / 2
        if rows and is_level:
            rows[-1].append(index)
        else:
            rows.append([index])
    return [sorted(row, key=lambda index: boxes[index].left) for row in rows]


def _heads_columns(upper: list[Box], lower: list[Box]) -> bool:
    """Whether each upper box is the heading of the body below it, so that the two are read together."""
    return len(upper) == len(lower) > 1 and all(
        not head.is_body
        and (body.is_body or body.height >= 2 * head.height)
        and body.left <= head.left + head.width / 2 <= body.left + body.width
        for head, body in zip(upper, lower, strict=True)
    )
