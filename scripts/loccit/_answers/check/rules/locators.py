"""The clauses, pages and lines that a statement cites, and where they are in a document."""

import re
from typing import NamedTuple

from loccit._sources.document import Document, Span

_LOCATOR = re.compile(
    r"(?:(?P<clause>§|\b(?i:section|clause|article|chapter)|\b(?i:ch|cl|sec|art)\.)"
    r"|(?P<page>\b(?i:page)|\bp\.)|(?P<line>\blines?|(?<=[(:, ])L(?=\d))|(?P<paragraph>¶))"
    r" ?(?P<number>\d{1,6}(?:\.\d{1,3})*)(?:\([a-z\d]{1,4}\))*(?!\w)"
    r"(?P<more>(?:,| and| or| to| through| ?[-–]) ?L?\d[\d.]*)?"
)
# "Section 365 of the Bankruptcy Code" is no place in the document.
_OF_A_LAW = re.compile(r"\)? of (?:the )?(?:[A-Z]\S* )*(?:Act|Code|Regulation|Directive|Rules|[A-Z]{3,})\b")
_CROSS_REFERENCE = re.compile(
    r"(?i)\b(?:(?:defined|described|listed|set forth|set out|provided) (?:in|under)|subject to"
    r"|notwithstanding|despite|except(?: for| under)?|breach(?:es)? of|obligations under) $"
)
_LABEL = re.compile(
    r"(?m)(?:^[ \t#*>]*|(?<=[.:;] )|(?<=  ))(?P<word>(?i:section|clause|article|chapter|§) ?)?"
    r"(?P<number>\d{1,3}(?:\.\d{1,3})*)(?P<stop>[.):]?)\**\s*(?=[A-Z\"“(*<\[])"
)
_ROMAN_LABEL = re.compile(r"(?m)^\W*(?:(?i:article|section|chapter) +(?:[IVX]+|[A-Za-z]{3,})\b|[IVX]+\. )")
_NESTED_ITEM = re.compile(r"(?m)^[ \t]+\d+\. ")


class Locator(NamedTuple):
    text: str
    kind: str
    number: str
    span: Span
    # Not so where further places follow ("clause 4 and 5"), or it is a cross-reference.
    must_hold_it: bool


class Located(NamedTuple):
    """`spans` is empty where the place may exist and code cannot say where it is."""

    exists: bool
    spans: tuple[Span, ...] = ()


def locators_in(text: str) -> list[Locator]:
    return [
        Locator(
            match[0],
            kind,
            match["number"],
            Span(*match.span()),
            not (match["more"] or _refers(text, match.start())),
        )
        for match in _LOCATOR.finditer(text)
        for kind in ("clause", "page", "line", "paragraph")
        if match[kind] and not _OF_A_LAW.match(text, match.end())
    ]


def _refers(text: str, start: int) -> bool:
    return bool(_CROSS_REFERENCE.search(text, 0, start))


def locate(document: Document, locator: Locator) -> Located:
    number = locator.number
    is_mentioned = bool(re.search(rf"(?<![\d,$]){re.escape(number)}(?!\d|,\d)", document.text))
    if locator.kind == "clause":
        return _clause(document, number, is_mentioned=is_mentioned)
    if locator.kind == "page":
        return _page(document, number, is_mentioned=is_mentioned)
    is_addressed = document.kind == {"line": "text", "paragraph": "document"}[locator.kind]
    if not is_addressed:
        return Located(True)
    span = document.locate(f"L{number}" if locator.kind == "line" else f"¶{number}")
    return Located(True, (span,)) if span else Located(False)


def _page(document: Document, number: str, *, is_mentioned: bool) -> Located:
    if document.pages_total is None:
        # A Word file has pages, which only Word can count.
        return Located(is_mentioned or document.kind != "text" or len(document.text) > 1_000 * _whole(number))
    pages = {_whole(number)}
    # The number that is printed on a page need not be its place in the file.
    pages |= {u.page for u in document.units if u.running and u.page and number in re.findall(r"\d+", u.text)}
    indexes = [[index for index, unit in enumerate(document.units) if unit.page == page] for page in pages]
    spans = tuple(sorted(document.span_of(found[0], found[-1]) for found in indexes if found))
    return Located(bool(spans) or is_mentioned or _whole(number) <= document.pages_total, spans)


def _whole(number: str) -> int:
    return int(number.partition(".")[0])


def _parts(number: str) -> tuple[int, ...]:
    parts = tuple(int(part) for part in number.split("."))
    return parts[:-1] if len(parts) > 1 and parts[-1] == 0 else parts


def _clause(document: Document, number: str, *, is_mentioned: bool) -> Located:
    wanted, text = _parts(number), document.text
    labels = [
        (match.start("number"), _parts(match["number"]))
        for match in _LABEL.finditer(text)
        if match["word"] or match["stop"] or "." in match["number"]
    ]
    spans = []
    for position, (start, parts) in enumerate(labels):
        if parts == wanted:
            # Only the clause that is next in number ends this one: a list inside it has numbers too.
            ends = (at for at, later in labels[position:] if _is_next(wanted, later))
            spans.append(Span(start, next(ends, len(text))))
    if _NESTED_ITEM.search(text) or _ROMAN_LABEL.search(text):
        # Its numbers may be written otherwise than people cite them.
        is_plain = bool(spans) and len(wanted) > 1
        return Located(True, tuple(spans) if is_plain else ())
    has_parent = any(parts == wanted[:-1] for _, parts in labels)
    has_siblings = any(len(parts) == len(wanted) for _, parts in labels)
    is_numbered = any(unit.section == number for unit in document.units)
    return Located(bool(spans) or is_mentioned or is_numbered or (has_parent and not has_siblings), (*spans,))


def _is_next(clause: tuple[int, ...], later: tuple[int, ...]) -> bool:
    return any(
        later[: depth + 1] == (*clause[:depth], clause[depth] + 1) and set(later[depth + 1 :]) <= {1}
        for depth in range(len(clause))
    )
