"""Users' text as one line of Markdown that shows it as written."""

import re
from urllib.parse import quote

_CODE_SPAN = r"(?P<code>`[^`]+`(?!`))"
_CODE_SPAN_OR_MARKUP = re.compile(
    _CODE_SPAN + r"|[\\`*\[\]<]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore inside a word is no emphasis
    r"|&(?=#?\w+;)"  # an HTML entity
    r"|~(?=~)"  # strikethrough
)
_CODE_SPAN_OR_ESCAPE = re.compile(_CODE_SPAN + r"|\\(?P<punctuation>[!-/:-@\[-`{-~])")
# Where a backslash stops a line from opening a list, heading, quotation or rule.
_BLOCK_START = re.compile(r"^(?:(?P<number>\d+)(?=[.)](?: |$))|(?=[#>]|[-+=](?:[-= ]|$)))")
# Control characters, except those that count as white space.
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f]")


def one_line(text: str) -> str:
    return " ".join(_CONTROL.sub("\ufffd", text).split())


def shorten(text: str, limit: int) -> str:
    """`text` on one line of at most `limit` characters, ending in an ellipsis if it was cut.

    It is cut between words, and not just after a figure, which "000" or "million" may continue.
    """
    text = one_line(text)
    if len(text) <= limit:
        return text
    words = text[:limit].split(" ")[:-1]
    while words and words[-1][-1].isdigit():
        words.pop()
    kept = " ".join(words)
    if len(kept) < limit // 2:
        # A long address, a row of figures, or a script without spaces.
        kept = text[: limit - 1]
        if text[limit - 1] in "0123456789.,":
            kept = kept.rstrip("0123456789.,") or kept
    return kept.rstrip() + "…"


def escape(text: str) -> str:
    """`text` on one line that opens no link, tag, emphasis or block. Code spans are kept."""
    inline = _CODE_SPAN_OR_MARKUP.sub(lambda match: match["code"] or f"\\{match[0]}", one_line(text))
    return _BLOCK_START.sub(lambda match: f"{match['number'] or ''}\\", inline)


def unescape(text: str) -> str:
    return _CODE_SPAN_OR_ESCAPE.sub(lambda match: match["code"] or match["punctuation"], text)


def code_span(text: str) -> str:
    text = one_line(text)
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    ticks = "`" * (longest_run + 1)
    padding = " " if longest_run else ""
    return f"{ticks}{padding}{text}{padding}{ticks}"


def link(label: str, target: str) -> str:
    """A link to the relative path `target`."""
    return f"[{escape(label)}]({quote(target, errors='backslashreplace')})"


def without_bold(text: str) -> str:
    """Stars in a code span are no markup, nor are those for blanked words, as in `[**]` and `***`."""
    return re.sub(r"(`[^`\n]+`|\[[\s*]+\]|\*{3,})|\*\*", r"\1", text)
