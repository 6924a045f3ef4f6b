"""Two rough rules for where sentences end, which must never change.

What they cut goes into a pack's orders, and so into the IDs by which an interrupted run finds its answers.
New code uses `sentences`, which is free to improve.
Generated servers embed `pinned_clauses_of`, so it uses only the standard library.
"""

import re
from itertools import pairwise

from loccit._sources.document import Span

_LINE_END = re.compile("\n")
_CLAUSE_END = re.compile(r"[.!?;](?<!\b\w\.)[\"'”’)\]]*\s+|[。！？；]|\n(?=\s*(?:[-*|]|\d+\.) )")
_CONTEXT = 12
_END = re.compile(r"[.!?][\"”’)*]*\s+(?=[\"“(*\[#-]*\s?[^\W_a-z])|[。！？]|\n(?=\s*(?:[-*•|#]|\d+[.)]) )")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Za-z]|Inc|INC|Ltd|LTD|Corp|Co|No|Nos|Nr|Mr|Mrs|Ms|Dr|St|Sec|Art|Fig|vs|al|Jr|Ave)"
    r"|(?:^|\s\s|\n)\(?\d+(?:\.\d+)*)\.$"
)


def pinned_sentences_in(text: str, span: Span, *, by_line: bool = False) -> list[Span]:
    """The sentences of which passages, plants and conflict candidates are made."""
    if by_line:
        return lines_in(text, span)
    edges = [span.start]
    for end in _END.finditer(text, span.start, span.end):
        before = text[max(edges[-1], end.start() - _CONTEXT) : end.start() + 1]
        if not _ABBREVIATION.search(before):
            edges.append(end.end())
    return spans_between(text, [*edges, span.end])


def pinned_clauses_of(text: str) -> list[str]:
    """The pieces within which search weighs words together. They join to give `text` back."""
    ends = [match.end() for match in _CLAUSE_END.finditer(text) if match.end() < len(text)]
    return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]


def lines_in(text: str, span: Span) -> list[Span]:
    """The filled lines of `span`, which stand for sentences in code, tables and forms."""
    return spans_between(
        text, [span.start, *(match.end() for match in _LINE_END.finditer(text, *span)), span.end]
    )


def spans_between(text: str, edges: list[int]) -> list[Span]:
    """The stretches between `edges`, without the white space around them."""
    spans = []
    for start, end in pairwise(edges):
        words = text[start:end]
        if words.strip():
            spans.append(Span(end - len(words.lstrip()), start + len(words.rstrip())))
    return spans
