"""Marked text: words that a file holds, but that its page does not show as plain, current words."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

MarkKind = Literal[
    "struck", "deleted", "moved", "hidden", "quoted", "placeholder", "undecodable", "unticked", "repeated"
]

#: What each kind is called in brackets, wherever text is shown without its spans.
LABELS: dict[MarkKind, str] = {
    "struck": "struck out",
    "deleted": "Deleted",
    "moved": "Moved away",
    "hidden": "Hidden text",
    "quoted": "Quoted",
    "placeholder": "Placeholder",
    "undecodable": "Undecodable",
    "unticked": "Not ticked",
    "repeated": "Merged",
}
KINDS = tuple(LABELS)
#: Text of these kinds is not what the document says. Text of the others is, with a caveat.
NOT_LIVE: frozenset[MarkKind] = frozenset({"struck", "deleted", "moved", "hidden", "placeholder"})
# The sign \ufffd speaks for itself, and whatever a reader repeats is in a label of its own.
_NEED_NO_LABEL = ("undecodable", "repeated")

# While a reader joins strings, a mark travels inside them as a pair of lone surrogates. No file can forge
# one, since decoded text holds none.
_FIRST_OPENER, _FIRST_CLOSER = 0xDB00, 0xDB10
_SIGN = re.compile(f"([{chr(_FIRST_OPENER)}-{chr(_FIRST_OPENER + len(KINDS) - 1)}"
                   f"{chr(_FIRST_CLOSER)}-{chr(_FIRST_CLOSER + len(KINDS) - 1)}])")  # fmt: skip
# Only where a line opens with a box is it sure that each box stands before its words, and not after.
_LINE_OF_BOXES = re.compile(r"^[ \t>*•-]*[☐☑☒].*", re.MULTILINE)
_EMPTY_BOX = re.compile(r"☐[^☐☑☒|]*[^☐☑☒|\s]")
_ADDED_LABEL = re.compile(
    rf"\[(?P<label>{'|'.join(LABELS.values())})(?: by [^:\[\]]*)?: (?P<words>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
)
_AFTER_LABEL = r"(?: by [^:\[\]]{1,100})?: "
_BRACKET = re.compile(rf"\[(?:(?:{'|'.join(LABELS.values())}){_AFTER_LABEL})?|\]")
_DEAD_LABEL = re.compile(rf"\[(?:{'|'.join(LABELS[kind] for kind in sorted(NOT_LIVE))}){_AFTER_LABEL}")
_NO_LINE_FEED = re.compile(r"[^\n]")
_UNDECODABLE = re.compile("\ufffd+")


class Mark(NamedTuple):
    """Offsets into a unit's text or, in `Document.marks`, the document's. `end` is exclusive."""

    start: int
    end: int
    kind: MarkKind


def marked(text: str, kind: MarkKind) -> str:
    """`text`, carrying a mark until a `Flow` takes it. The spaces at its edges stay outside."""
    words = text.strip()
    return text.replace(words, f"{_opener(kind)}{words}{_closer(kind)}", 1) if words else text


def labelled(text: str, kind: MarkKind, author: str | None = None) -> str:
    """`text` as `marked` gives it, and in a label that keeps it apart from the words around it."""
    words = text.strip()
    by = f" by {author}" if author else ""
    return text.replace(words, marked(f"[{LABELS[kind]}{by}: {words}]", kind), 1) if words else text


def unmarked(text: str) -> str:
    """`text` without the marks that it carries."""
    return _SIGN.sub("", text)


def split_marks(text: str) -> tuple[str, tuple[Mark, ...]]:
    """The plain text, and the marks that it carried. A mark that was cut in two reaches the text's edge."""
    if text.isascii():
        return text, ()
    first, *rest = _SIGN.split(text)
    pieces, length = [first], len(first)
    marks: list[Mark] = []
    opened: dict[MarkKind, list[int]] = {}
    for sign, piece in zip(rest[::2], rest[1::2], strict=True):
        if ord(sign) < _FIRST_CLOSER:
            opened.setdefault(KINDS[ord(sign) - _FIRST_OPENER], []).append(length)
        else:
            kind = KINDS[ord(sign) - _FIRST_CLOSER]
            marks.append(Mark(opened[kind].pop() if opened.get(kind) else 0, length, kind))
        pieces.append(piece)
        length += len(piece)
    marks += [Mark(start, length, kind) for kind, starts in opened.items() for start in starts]
    plain = "".join(pieces)
    return plain, merged([*marks, *evident_marks(plain)])


def carrying(text: str, marks: Iterable[Mark]) -> str:
    """The reverse of `split_marks`."""
    signs = [sign for start, end, kind in marks for sign in ((start, _opener(kind)), (end, _closer(kind)))]
    return _inserted(text, signs)


def evident_marks(text: str) -> list[Mark]:
    """The marks that the characters themselves show, in any format."""
    if text.isascii():
        return []
    marks = [Mark(*match.span(), "undecodable") for match in _UNDECODABLE.finditer(text)]
    for line in _LINE_OF_BOXES.finditer(text) if "☐" in text else ():
        marks += [Mark(*box.span(), "unticked") for box in _EMPTY_BOX.finditer(text, *line.span())]
    return marks


def merged(marks: Iterable[Mark]) -> tuple[Mark, ...]:
    """`marks` in order, without empty ones, and with those of one kind that overlap made one."""
    result: list[Mark] = []
    latest: dict[MarkKind, int] = {}
    for mark in sorted(marks):
        at = latest.get(mark.kind)
        if at is not None and mark.start < result[at].end:
            result[at] = result[at]._replace(end=max(mark.end, result[at].end))
        elif mark.start < mark.end:
            latest[mark.kind] = len(result)
            result.append(mark)
    return tuple(sorted(result))


def after_replacing(marks: Sequence[Mark], ranges: list[tuple[int, int]], length: int) -> tuple[Mark, ...]:
    """Where `marks` stand once each of `ranges` is replaced by a text of `length`, which none cuts."""
    starts, ends = [start for start, _ in ranges], [end for _, end in ranges]
    growth = [0, *accumulate(length - (end - start) for start, end in ranges)]
    result = []
    for start, end, kind in marks:
        before_start, before_end = bisect_right(ends, start), bisect_left(starts, end)
        first = min([start, *starts[before_start : before_start + 1]])
        last = max(end, ends[before_end - 1]) if before_end else end
        result.append(Mark(first + growth[before_start], last + growth[before_end], kind))
    return merged(result)


def with_labels(text: str, marks: Sequence[Mark], start: int, end: int) -> str:
    """`text[start:end]`, with each marked part in its label, even if the cut took the text's own away."""
    brackets = []
    for mark in marks:
        first, last = max(mark.start, start), min(mark.end, end)
        if first >= last or mark.kind in _NEED_NO_LABEL:
            continue
        label = f"[{LABELS[mark.kind]}"
        has_label = text.startswith(label, mark.start) and text[mark.end - 1] == "]"
        if first > mark.start or not has_label:
            brackets.append((first - start, f"{label}: "))
        if last < mark.end or not has_label:
            brackets.append((last - start, "]"))
    return _inserted(text[start:end], brackets)


def without_labels(shown: str) -> str:
    """The live words of a text that `with_labels` gave."""

    def live_words(match: re.Match[str]) -> str:
        kind = next(kind for kind in KINDS if LABELS[kind] == match["label"])
        if kind in NOT_LIVE:
            return " "
        return match[0] if kind in _NEED_NO_LABEL else _ADDED_LABEL.sub(live_words, match["words"])

    return _ADDED_LABEL.sub(live_words, shown)


def labels_open_after(shown: str) -> list[str]:
    """The labels, each as it opens, that a text cut off after `shown` would lose."""
    opened: list[str] = []
    for bracket in _BRACKET.findall(shown):
        if bracket == "]":
            del opened[-1:]
        else:
            opened.append(bracket)
    return [label for label in opened if label != "["]


def blank_labelled(shown: str) -> str:
    """`shown`, at the same length, with spaces for what its labels call not live."""
    marks: list[Mark] = []
    for label in _DEAD_LABEL.finditer(shown):
        if not marks or label.start() >= marks[-1].end:
            marks.append(Mark(label.start(), _end_of_label(shown, label.start()), "hidden"))
    return blank_dead(shown, marks)


def blank_dead(text: str, marks: Iterable[Mark]) -> str:
    """`text`, with the same length and lines, and spaces for what is not live. `marks` are in order."""
    pieces, done = [], 0
    for start, end, kind in marks:
        if kind in NOT_LIVE and end > done:
            first = max(start, done)
            pieces += [text[done:first], _NO_LINE_FEED.sub(" ", text[first:end])]
            done = end
    return "".join([*pieces, text[done:]])


def _end_of_label(shown: str, start: int) -> int:
    """A label whose words hold an unpaired bracket ends with its paragraph."""
    limit, depth = shown.find("\n\n", start), 0
    limit = len(shown) if limit < 0 else limit
    for bracket in _BRACKET.finditer(shown, start, limit):
        depth += -1 if bracket[0] == "]" else 1
        if not depth:
            return bracket.end()
    return limit


def by_line(text: str, marks: Iterable[Mark]) -> dict[int, tuple[Mark, ...]]:
    """Marks in `text` as marks in its lines, by the lines' indexes."""
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    lines: dict[int, list[Mark]] = {}
    for start, end, kind in merged(marks):
        for index in range(bisect_right(starts, start) - 1, bisect_left(starts, end)):
            first, last = max(start, starts[index]), min(end, starts[index + 1] - 1)
            lines.setdefault(index, []).append(Mark(first - starts[index], last - starts[index], kind))
    return {index: merged(marks) for index, marks in lines.items()}


def _inserted(text: str, insertions: list[tuple[int, str]]) -> str:
    pieces, done = [], 0
    for position, insertion in sorted(insertions, key=lambda entry: entry[0]):
        pieces += [text[done:position], insertion]
        done = position
    return "".join([*pieces, text[done:]])


def _opener(kind: MarkKind) -> str:
    return chr(_FIRST_OPENER + KINDS.index(kind))


def _closer(kind: MarkKind) -> str:
    return chr(_FIRST_CLOSER + KINDS.index(kind))
