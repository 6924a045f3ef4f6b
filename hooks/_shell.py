"""Reading a shell command, but only when it is one plain command that every shell reads the same way."""

from __future__ import annotations

import os
import re

_PIECE = re.compile(
    r"""'(?P<single>[^']*)'
      | "(?P<double>(?:[^"$`\\!]|\\[^"$`\\!\n])*)"
      | \\(?P<escaped>[ '"()&])
      | (?P<bare>[\w@%+=:,./-]+)""",
    re.VERBOSE,
)
_GAP = re.compile(r"[ \t]+(?:\\\n[ \t]*)*")
_ENDING = re.compile(r"(?:2>&1[ \t]*)?(?:<<[ ]?'(?P<end>\w+)'[ \t]*\n(?P<body>.*))?", re.DOTALL | re.ASCII)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def plain_words(command: str) -> list[str] | None:
    """The words of `command`, or None if the shell would expand, redirect or run anything else.

    It may end in `2>&1` and in a here-document whose delimiter is quoted.
    """
    command = command.strip(" \t\n")
    if _CONTROL.search(command):
        return None
    words, position = [], 0
    while not _is_ending(command, position):
        word, end = _word_at(command, position)
        gap = _GAP.match(command, end)
        if end == position or not (gap or end == len(command)):
            return None
        words.append(_as_received(word))
        position = gap.end() if gap else end
    return words


def _as_received(word: str) -> str:
    """Git Bash hands `/c/Users` to a Windows program as `c:/Users`."""
    return re.sub(r"^/([A-Za-z])/(?=[^';]*$)", r"\1:/", word) if os.name == "nt" else word


def _word_at(command: str, position: int) -> tuple[str, int]:
    if command.startswith("=", position):  # zsh expands `=name`.
        return "", position
    word = ""
    if command.startswith("~/", position):
        word, position = os.path.expanduser("~"), position + 1  # noqa: PTH111
    while piece := _PIECE.match(command, position):
        word, position = word + piece[piece.lastgroup or 0], piece.end()
    return word, position


def _is_ending(command: str, position: int) -> bool:
    ending = _ENDING.fullmatch(command, position)
    if not ending or not ending["end"]:
        return bool(ending)
    *text, last = ending["body"].split("\n")
    return last == ending["end"] and not any(line.strip() == ending["end"] for line in text)
