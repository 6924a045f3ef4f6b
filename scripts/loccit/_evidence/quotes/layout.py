"""Whether two texts with the same letters and digits differ in layout alone.

What is left to compare is the gaps: the spaces and punctuation between those letters and digits.
"""

import re
from typing import NamedTuple

from loccit._evidence.quotes.folding import GAP, WORD, shape

_TYPED_DASH = re.compile("--+")


class Leniency(NamedTuple):
    """`marks` count for nothing. A `pdf` stores positions instead of spaces, and is quoted by mouse."""

    marks: str = "\"'`•"
    pdf: bool = False
    # What a quote may put where a table's row has " | ".
    cell_borders: tuple[str, ...] = ()


_LINE_END_HYPHEN = re.compile(r"- *\n\s*")
_RULE = re.compile(r"([-_=])\1{2,}|(\.)\.{3,}")
_SIGN = re.compile(r"[\s(\[=:,][-–.][$€£¥₹]?\Z")
_OPENING_MARK = re.compile(rf"(?<!{WORD})[\"']")
# Joined to the next word, these say something else: "not able", "a typical", "in direct".
_MEANINGFUL_ALONE = re.compile(rf"(?<!{WORD})(?:not|no|a|in)\Z")

_HIDDEN = "\u2060"
_STARS = re.compile(
    r"(?<![A-Za-z0-9*])(\*{1,3})(?=[^\s*])(?:[^\n]|\n(?!\n)){1,400}?(?<=[^\s*])(\1)(?![A-Za-z0-9*])"
)
# A name such as __init__ is told from bold text by the code around it.
_UNDERSCORES = re.compile(
    r"(?<![\w.])(_{1,3})(?=[^\s_])(?:[^\n_]|\n(?!\n)){1,400}(?<=\S)(\1)(?![\w(\[]|\.\w| ?=)"
)
_LEADERS = re.compile(r"^[ \t]*(?:/\*+|(>[> ]*|#+:?|//[/!]?|\*|--|;+)(?=\s|$))", re.MULTILINE)
_LINK = re.compile(r"(!?\[)[^\[\]]{1,500}(\]\((?:[^()\s]|\([^()\s]*\)){0,2000}(?: \"[^\"\n]*\")?\))")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
_LINE_BREAK_TAG = re.compile(r"<br ?/?>", re.IGNORECASE)


def same_layout(source: str, quote: str, leniency: Leniency) -> bool:
    """Both texts run from the first of their shared letters and digits to the last."""
    ours, theirs = shape(source).strip(), shape(quote).strip()
    if ours == theirs:
        return True
    letters = GAP.sub("", ours)
    our_gaps, their_gaps = _gaps(ours), _gaps(theirs)
    for offset in our_gaps.keys() | their_gaps.keys():
        one, other = our_gaps.get(offset, _NO_GAP), their_gaps.get(offset, _NO_GAP)
        if one.text == other.text:
            continue
        left, right = letters[max(0, offset - 1) : offset], letters[offset : offset + 1]
        if left.isdigit() and _unit_mark(one) != _unit_mark(other) and not (one.in_marks or other.in_marks):
            return False
        if not _same_gap(left, one, other, right, leniency):
            return False
    return True


def essence(gap: str, leniency: Leniency) -> str:
    """The punctuation in a folded gap that carries meaning."""
    return "".join("-" if mark in "–—" else mark for mark in gap if mark not in leniency.marks + " \n")


class _Gap(NamedTuple):
    text: str
    whole: str = ""
    start: int = 0

    @property
    def in_marks(self) -> bool:
        return bool(_OPENING_MARK.search(self.whole, 0, self.start))


_NO_GAP = _Gap("")


def _gaps(text: str) -> dict[int, _Gap]:
    """Each gap, by the number of letters and digits before it."""
    gaps, skipped = {}, 0
    for match in GAP.finditer(text):
        gaps[match.start() - skipped] = _Gap(match[0], text, match.start())
        skipped += len(match[0])
    return gaps


def _unit_mark(gap: _Gap) -> str:
    """After a digit, a lone quotation mark means feet or inches."""
    return gap.text[0] if gap.text.startswith(("'", '"')) else ""


def _same_gap(left: str, one: _Gap, other: _Gap, right: str, leniency: Leniency) -> bool:
    first, second = sorted((one.text, other.text), key=len)
    in_letters = left.isalpha() and right.isalpha()
    if in_letters and not first and _is_hyphenation(second, leniency):
        return True
    if not _same_punctuation(first, second, leniency):
        return _is_cell_border(one.text, other.text, leniency, in_digits=left.isdigit() and right.isdigit())
    if right.isdigit() and bool(_SIGN.search(first)) != bool(_SIGN.search(second)):
        return False
    punctuation = essence(first, leniency)
    same_spacing = _has_space(first) == _has_space(second)
    if left.isdigit() and right.isdigit():
        # 1 5 is not 15, and "1, 500" is not 1,500.
        return bool(first) and (same_spacing or punctuation not in ("", ".", ","))
    if punctuation or same_spacing or not in_letters or {left, right} & set("UNX"):
        return True
    spaced = one if _has_space(one.text) else other
    word_before = spaced.whole[max(0, spaced.start - 4) : spaced.start]
    return leniency.pdf and not _MEANINGFUL_ALONE.search(word_before)


def _is_cell_border(source: str, quote: str, leniency: Leniency, *, in_digits: bool) -> bool:
    # With a mere space, the cells 14 and 500 would read as one number.
    borders = [border for border in leniency.cell_borders if not (in_digits and border == " ")]
    return any(source.replace(" | ", border) == quote for border in borders)


def _is_hyphenation(gap: str, leniency: Leniency) -> bool:
    return bool(_LINE_END_HYPHEN.fullmatch(gap)) or (leniency.pdf and gap == "- ")


def _same_punctuation(first: str, second: str, leniency: Leniency) -> bool:
    if {"–", "—"} & set(first + second):  # Typed, a long dash is two or three hyphens.
        first, second = (_TYPED_DASH.sub("-", gap) for gap in (first, second))
    first, second = (_RULE.sub(r"\1\2" * 4, essence(gap, leniency)) for gap in (first, second))
    return first == second


def _has_space(gap: str) -> bool:
    return " " in gap or "\n" in gap or "•" in gap


def hide_markup(text: str) -> str:
    """`text`, at the same length, without emphasis and the marks that continue a comment or a block quote."""
    characters = list(text)
    for pattern in (_STARS, _UNDERSCORES, _STARS):  # The second round finds emphasis within emphasis.
        for match in pattern.finditer("".join(characters)):
            for start, end in (match.span(1), match.span(2)):
                characters[start:end] = _HIDDEN * (end - start)
    previous = None
    for match in _LEADERS.finditer(text):
        continues = previous and text.count("\n", previous.start(), match.start()) == 1
        if previous and continues and match[1] and match[1].strip() == (previous[1] or "*").strip():
            characters[match.start(1) : match.end(1)] = " " * len(match[1])
        previous = match
    return "".join(characters)


def hide_colours(text: str) -> str:
    """A terminal's log, at the same length, without its colour codes."""
    return _COLOUR_CODE.sub(lambda code: _HIDDEN * len(code[0]), text)


def hide_links(text: str) -> str:
    """Markdown `text`, at the same length, with each link reduced to its label and `<br>` to a space."""

    def label_only(link: re.Match[str]) -> str:
        return _HIDDEN * len(link[1]) + text[link.end(1) : link.start(2)] + _HIDDEN * len(link[2])

    linkless = _LINK.sub(label_only, text) if "](" in text else text
    return _LINE_BREAK_TAG.sub(lambda tag: " " * len(tag[0]), linkless)
