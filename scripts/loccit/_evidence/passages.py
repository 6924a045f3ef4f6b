"""Cutting a document into passages, and ranking passages by what is at stake in them."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from loccit._evidence.pinned_sentences import pinned_sentences_in
from loccit._sources.document import Document, Span

_LONGEST_PASSAGE = 900
_SHORTEST_PASSAGE = 40
_LONGEST_HEADING = 90
_LONGEST_LEAD_IN = 130

_MONTH = r"(?:jan|feb|fév|m[aä]r|a[pvb]r|ma[yi]|ju[nli]|a[uo][gû]|sep|o[ckum]t|nov|d[eéi][czs])\w{0,7}\.?"
# These only rank passages, so they may be loose. `evidence` has the exact readers of values.
VALUE = re.compile(
    r"[$€£¥₹] ?\d|\d ?(?:[%€£]|percent|(?:usd|eur|gbp|chf|dollars|euros?|million)\b)|\b(?:usd|eur|gbp"
    r"|chf) ?\d"
    rf"|\b\d{{4}}-\d\d-\d\d|\b\d\d?[./]\d\d?[./]\d\d|\b{_MONTH} \d\d?\b|\b{_MONTH},? \d{{4}}\b|\d[年月日]"
    r"|(?:\d\)?|\b(?:one|two|three|four|five|six|ten|twelve|\w+teen|\w+ty))[ -]+(?:\w+ )?"
    r"(?:hours?|days?|weeks?|months?|years?|tage?n?|monate?n?|jahre?n?|jours?|mois|ans|d[ií]as|meses)\b",
    re.IGNORECASE,
)
OBLIGATION = re.compile(
    r"\b(?:shall|must|agrees? (?:not )?to|(?:may|will) not|required to|responsible for|prohibited|hereby"
    r"|deadline|due (?:on|by)|decided|decision|resolved|approved|rejected|muss|müssen|verpflichtet|doit"
    r"|doivent"
    r"|deberá|deverá|moet)\b|必须|应当|不得",
    re.IGNORECASE,
)
NAME = re.compile(
    r"\b[A-Z][\w&.-]*,? (?:Inc|INC|LLC|L\.L\.C|LLP|Ltd|LTD|Limited|Corp|CORP|Corporation|CORPORATION|GmbH"
    r"|AG|plc"
    r"|PLC|B\.V|N\.V|S\.A|L\.P)\b|\b(?:Mr|Mrs|Ms|Dr|Prof)\.? [A-Z]"
)
_ERROR_OR_ASSERTION = re.compile(r"\b(?:raise|throw|panic!?|assert\w*|expect|errors\.New|Errorf)[ (]")
_HEADING = re.compile(
    r"#{1,6} +\S.*|\*\*[^*]+\*\*:?"
    r"|(?:(?i:article|section|exhibit|schedule|appendix) +[\dIVXA-Z]+"
    r"|\d+(?:\.\d+)*)[.:)]?(?: +[A-Z][^.;,]*\.?)?"
    r"|[A-Z][A-Z&/' -]{3,}"
)
# Never after a digit, which would part a number from its unit.
_BETWEEN_WORDS = re.compile(r"(?<=[^\s\d])\s|(?<=[,，;；、。])(?!\d)")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_RECURRING = 3
_AT_STAKE, _OPENS_SECTION, _OTHER = 1, 2, 3  # The tiers.


class Passage(NamedTuple):
    """Tier 1 holds values, names, duties, decisions or errors; tier 2 opens a section; tier 3 is the rest."""

    span: Span
    tier: int


def overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end


def heading_indexes(document: Document) -> list[int]:
    return [
        index
        for index, unit in enumerate(document.units)
        if unit.heading or _looks_like_heading(document, index)
    ]


def _looks_like_heading(document: Document, index: int) -> bool:
    unit = document.units[index]
    line = unit.text.strip()
    if len(line) > _LONGEST_HEADING or unit.running or line.isdigit() or not _HEADING.fullmatch(line):
        return False
    if line.startswith("#"):
        return True
    if OBLIGATION.search(line) or VALUE.search(line):
        return False
    # In wrapped text, a line of a paragraph in capitals looks like a heading.
    return document.kind != "text" or index == 0 or not document.units[index - 1].text.strip()


def blocks_in(document: Document, headings: list[int]) -> Iterator[tuple[Span, bool]]:
    """Each paragraph, and whether a heading opens it. Headings and running heads are left out."""
    is_heading, first, opened = set(headings), None, True
    for index, unit in enumerate(document.units):
        is_body = bool(unit.text.strip()) and not unit.running and index not in is_heading
        if first is not None and (not is_body or document.kind != "text"):
            yield document.span_of(first, index - 1), opened
            first, opened = None, False
        if is_body and first is None:
            first = index
        opened = opened or index in is_heading
    if first is not None:
        yield document.span_of(first, len(document.units) - 1), opened


def cut_to(text: str, span: Span, limit: int) -> Span:
    """The opening of `span`, at most `limit` characters long, ending between words where there are any."""
    if span.end - span.start <= limit:
        return span
    window = text[span.start : span.start + limit + 1]
    breaks = [match.start() for match in _BETWEEN_WORDS.finditer(window)]
    return Span(span.start, span.start + (breaks[-1] if breaks and breaks[-1] > limit // 2 else limit))


def passages_in(document: Document, genre: str, headings: list[int]) -> list[Passage]:
    text, named = document.text, set[str]()
    found = [
        Passage(span, _tier(text[span.start : span.end], genre, opened and not position, named))
        for block, opened in blocks_in(document, headings)
        for position, span in enumerate(_pieces(text, block, by_line=genre != "docs"))
    ]
    # Text that recurs is a page footer or a separator, and a few words without a value state no fact.
    texts = [" ".join(text[passage.span.start : passage.span.end].split()) for passage in found]
    counts = Counter(texts)
    kept = [
        passage
        for passage, words in zip(found, texts, strict=True)
        if counts[words] < _RECURRING and (len(words.encode()) >= _SHORTEST_PASSAGE or VALUE.search(words))
    ]
    if kept:
        return kept
    # An audit needs something to sample, even in a file that holds only headings or scraps.
    for span in _pieces(text, Span(0, len(text)), by_line=True):
        if _LETTER_OR_DIGIT.search(text, span.start, span.end):
            return [Passage(span, _OTHER)]
    return []


def _tier(words: str, genre: str, opens_section: bool, named: set[str]) -> int:
    """`named` collects the names seen so far: only a name's first mention is news."""
    if genre == "docs":
        new_names = {name.casefold() for name in NAME.findall(words)} - named
        named |= new_names
        is_lead_in = len(words) < _LONGEST_LEAD_IN and words.endswith(":")
        if new_names or VALUE.search(words) or (OBLIGATION.search(words) and not is_lead_in):
            return _AT_STAKE
    if genre == "code" and _ERROR_OR_ASSERTION.search(words):
        return _AT_STAKE
    # The rows of a table are all values, and its note lists only the key ones.
    return _OPENS_SECTION if opens_section else _OTHER


def _pieces(text: str, block: Span, *, by_line: bool) -> Iterator[Span]:
    piece = None
    for sentence in pinned_sentences_in(text, block, by_line=by_line):
        if piece and sentence.end - piece.start <= _LONGEST_PASSAGE:
            piece = Span(piece.start, sentence.end)
            continue
        if piece:
            yield piece
        piece = sentence
        while piece.end - piece.start > 2 * _LONGEST_PASSAGE:
            opening = cut_to(text, piece, _LONGEST_PASSAGE)
            yield opening
            piece = Span(opening.end, piece.end)
    if piece:
        yield piece
