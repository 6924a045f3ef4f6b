"""Masking personal identifiers. Best effort: this is not certified de-identification."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple, Protocol

from loccit._evidence.language import shape_of
from loccit._evidence.redaction.known import TYPES, KnownIdentifiers
from loccit._evidence.redaction.names import named_identifiers
from loccit._evidence.redaction.patterns import Identifier, in_columns, patterned_identifiers

__all__ = [
    "MARKER",
    "TYPES",
    "WARNING",
    "Identifier",
    "KnownIdentifiers",
    "Redaction",
    "marker_for",
    "masked_snippet",
    "redact",
]

WARNING = (
    "Redaction is best-effort. It is not HIPAA de-identification: the details that remain can combine to "
    "identify someone. It cannot protect transcripts, logs or backups."
)
# Only these exact forms are passed over, so brackets cannot hide an identifier. Markdown may escape them.
MARKER = re.compile(
    rf"\\?\[(?:REDACTED(?::(?:{'|'.join(TYPES)}|secret))?|DATE:\d{{4}}|ZIP:\d{{3}}|AGE:90\+)\\?\]"
)
_UNMASKED = re.compile(r"[^\0]+")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TITLED = re.compile(r"\b(?:(?P<name>Mr|Mrs|Mx)|Dr|Prof)\.? (?:[A-Z]\. )*[A-Z][a-z][\w'-]*")
_SNIPPET_WIDTH = 40


class Finder(Protocol):
    def find(self, text: str) -> Iterator[Identifier]: ...


class Redaction(NamedTuple):
    text: str
    spans: list[Identifier]
    """In order and without overlap, as offsets into the input."""


def redact(
    text: str,
    known: Finder | None = None,
    *,
    exempt: re.Pattern[str] | None = None,
    certain_only: bool = False,
) -> Redaction:
    """`text` with a marker for each identifier. Redacting the result finds nothing, so this is the scrub too.

    Matches of `exempt`, such as generated timestamps, hashes and citations, are left alone.
    `certain_only` leaves out the rules that guess from capitals and columns, which would misread a report.
    """
    spans: list[Identifier] = []
    while True:
        redacted, positions, shifts = _with_markers(text, spans)
        found = _find(redacted, known, exempt, certain_only)
        if not found:
            return Redaction(redacted, spans)
        # A marker can uncover a neighbour, so look again until nothing is left.
        for span in found:
            shift = shifts[bisect_right(positions, span.start) - 1]
            spans.append(span._replace(start=span.start + shift, end=span.end + shift))
        spans.sort()


def masked_snippet(redaction: Redaction, width: int = _SNIPPET_WIDTH) -> str:
    """The surroundings of the first identifier, already masked, for an error message."""
    start = redaction.spans[0].start
    return " ".join(redaction.text[max(0, start - width) : start + 2 * width].split())


def marker_for(span: Identifier) -> str:
    return f"[{span.type.upper()}:{span.kept}]" if span.kept else f"[REDACTED:{span.type}]"


def _with_markers(text: str, spans: list[Identifier]) -> tuple[str, list[int], list[int]]:
    """The masked text, where each kept stretch starts in it, and what to add to get back to `text`."""
    pieces, positions, shifts, end = [], [0], [0], 0
    for span in spans:
        pieces += [text[end : span.start], marker_for(span)]
        positions.append(positions[-1] + len(pieces[-2]) + len(pieces[-1]))
        shifts.append(span.end - positions[-1])
        end = span.end
    return "".join([*pieces, text[end:]]), positions, shifts


def _find(
    text: str, known: Finder | None, exempt: re.Pattern[str] | None, certain_only: bool
) -> list[Identifier]:
    for pattern in filter(None, (MARKER, exempt)):
        text = pattern.sub(lambda match: "\0" * len(match[0]), text)
    shape = _COLOUR.sub(lambda match: " " * len(match[0]), shape_of(text))
    if certain_only:
        titled = (Identifier(*m.span(), "name" if m["name"] else "provider") for m in _TITLED.finditer(shape))
        found = [*patterned_identifiers(shape), *titled]
    else:
        found = [*in_columns(shape), *patterned_identifiers(shape), *named_identifiers(shape)]
    found += known.find(text) if known else ()
    return [
        span._replace(start=piece.start(), end=piece.end())
        for span in _merged(found)
        for piece in _UNMASKED.finditer(text, span.start, span.end)
        if any(map(str.isalnum, piece[0]))
    ]


def _merged(found: list[Identifier]) -> list[Identifier]:
    """Overlapping finds become one, of the longest one's type. A birth date keeps no year."""
    groups: list[list[Identifier]] = []
    end = 0
    for span in sorted(found, key=lambda span: span.start):
        if not groups or span.start >= end:
            groups.append([])
        groups[-1].append(span)
        end = max(end, span.end)
    merged = []
    for group in groups:
        longest = max(group, key=lambda span: (span.end - span.start, span.type == "dob"))
        merged.append(longest._replace(start=group[0].start, end=max(span.end for span in group)))
    return merged
