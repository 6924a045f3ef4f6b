"""The lines of a Markdown text, with its code fences and headings."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n|\n|\r")
# Backticks that recur on the line are a code span, and open no fence.
_FENCE = re.compile(r"\s*(?P<marks>`{3,}(?=[^`]*$)|~{3,})(?P<info>.*)")
_HEADING = re.compile(r" {0,3}(?P<marks>#{1,6})[ \t]+(?P<title>.*)")
_CLOSING_MARKS = re.compile(r"\s#+$")


class Line(NamedTuple):
    number: int
    text: str
    fenced: bool


def scan_lines(text: str) -> Iterator[Line]:
    """Each line without its line end, and whether it belongs to a code fence."""
    open_fence = ""
    lines = _LINE_END.split(text) if "\r" in text else text.split("\n")
    for number, line in enumerate(lines, 1):
        fence = _FENCE.match(line)
        yield Line(number, line, bool(open_fence or fence))
        if fence and not open_fence:
            open_fence = fence["marks"]
        elif fence and fence["marks"].startswith(open_fence) and not fence["info"].strip():
            open_fence = ""


def heading(line: Line) -> tuple[int, str] | None:
    """The level and title of a `#` heading outside code fences."""
    match = _HEADING.match(line.text)
    if line.fenced or not match:
        return None
    return len(match["marks"]), _CLOSING_MARKS.sub("", match["title"].rstrip()).strip()
