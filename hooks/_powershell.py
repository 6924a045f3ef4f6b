"""Reading a PowerShell command, but only when it is one plain call of a script."""

from __future__ import annotations

import re

# PowerShell takes typographic quotation marks for plain ones.
_SINGLE, _DOUBLE = "'‘’‚‛", '"“”„'
# It splits a word that starts with one dash at a colon or a dot, and it swallows `--`.
_WORD = re.compile(
    rf"""[ \t]+(?: '(?P<single>(?:[^{_SINGLE}]|'')*)'
                 | "(?P<double>[^{_DOUBLE}$`]*)"
                 | (?P<bare>-[A-Za-z]? | (?:--[a-z]|[\w./\\~])[\w./\\~:=-]*)
               )(?=[ \t]|\Z)""",
    re.VERBOSE,
)
_CALL = re.compile(
    r"(?:@'\n(?P<input>.*?)\n'@[ \t]*\|[ \t]*)?&(?P<words>.*?)(?:[ \t]+2>&1)?", re.DOTALL | re.ASCII
)
_END_OF_INPUT = re.compile(rf"^\s*[{_SINGLE}]@", re.MULTILINE)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")


def plain_words(command: str) -> list[str] | None:
    """The words of `& SCRIPT ARGUMENTS`, or None if PowerShell would expand, redirect or run anything else.

    A literal here-string may be piped into it, and it may end in `2>&1`.
    """
    call = _CALL.fullmatch(command.strip(" \t\n"))
    if not call or _CONTROL.search(command) or _END_OF_INPUT.search(call["input"] or ""):
        return None
    words, position = ["&"], 0
    while position < len(call["words"]):
        word = _WORD.match(call["words"], position)
        if not word:
            return None
        text = word[word.lastgroup or 0]
        words.append(text.replace("''", "'") if word.lastgroup == "single" else text)
        position = word.end()
    return words
