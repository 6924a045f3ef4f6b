"""The text that a reference or a distillation presents as its source's own words."""

import re
from dataclasses import dataclass, field

from loccit._corpus.quotes.quotations import MARKER, Block, inline_quotations, quotations_in, quoted_spans
from loccit._store.markdown import scan_lines

# A marker in backticks only talks about markers, unless it follows a quotation.
_VERBATIM = re.compile(r"(?<![`\\])\\?\[V\\?\](?!`)|(?<=[\"”*_.] )`\[V\]`")
# A marker is a tag, outside its sentence's grammar. One that the sentence runs through is talked about.
_AFTER_QUOTATION = re.compile(r'(?:\S["”»」]|\))[\s*_.,]*\Z')
_BEFORE_QUOTATION = re.compile(r'[\s*_:]*["“„«「]')
_AS_OBJECT = re.compile(r"(?i)\b(?:no|an?|the|as|with|without|marked|tagged|markers?:?|tags?:?)[\s*]+\Z")
_AS_SUBJECT = re.compile(
    rf"[*_]*(?:\s*[=/]|-\w|[\s:(–—-]+verbatim\b| +[a-z]|(?:,| and| or) {MARKER.pattern})"
)
_REACH = 20
_PARENTHESES = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_LINE_LABEL = re.compile(r"^\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:<!--.*?-->\s*)?(?:\*\*[^*]+[.:]\*\*\s*)?")
_WORD_CHARACTER = re.compile(r"\w")
_CLOSING_CITATIONS = re.compile(rf"(?:\s*{_PARENTHESES.pattern}){{1,3}}[\s.]*$")


@dataclass
class Marked:
    line: int
    text: str
    # False for a quoted phrase that only shares its line with a `[V]` in another sentence.
    claimed: bool = True
    alternatives: list[str] = field(default_factory=list)


def has_verbatim_marker(text: str) -> bool:
    return any(not _is_mention(text, *marker.span()) for marker in _VERBATIM.finditer(text))


def _is_mention(text: str, start: int, end: int) -> bool:
    before = text[max(0, start - _REACH) : start].rpartition("\n")[2]
    if _AFTER_QUOTATION.search(before) or _BEFORE_QUOTATION.match(text, end):
        return False
    return bool(_AS_OBJECT.search(before) or _AS_SUBJECT.match(text, end))


def marked_in(text: str) -> list[Marked]:
    """Every blockquote, and each `[V]` line's quoted text, or the whole line if it has none."""
    marked = [Marked(q.line, q.text, True, q.alternatives) for q in quotations_in(text) if q.block]
    for line in scan_lines(text):
        if has_verbatim_marker(line.text) and not line.text.lstrip().startswith(">"):
            marked += _on_line(line.number, line.text)
    return sorted(marked, key=lambda passage: passage.line)


def _on_line(number: int, line: str) -> list[Marked]:
    spans = quoted_spans(line)
    blanked = list(line)
    for start, end in spans:
        blanked[start:end] = " " * (end - start)
    # What a citation quotes is the name of a section. A parenthesis with its own [V] is no citation.
    citations = [m.span() for m in _PARENTHESES.finditer("".join(blanked)) if not has_verbatim_marker(m[0])]
    quotations = [
        quotation
        for (start, _), quotation in zip(spans, inline_quotations(Block(number, line, False)), strict=True)
        if not any(first < start < last for first, last in citations)
    ]
    if not quotations:
        whole = _CLOSING_CITATIONS.sub("", MARKER.sub("", _LINE_LABEL.sub("", line)).rstrip()).strip()
        return [Marked(number, whole)] if _WORD_CHARACTER.search(whole) else []
    marked = [Marked(number, q.text, has_verbatim_marker(q.sentence)) for q in quotations]
    if any(passage.claimed for passage in marked):
        return marked
    # The marker stands in no quotation's sentence, so it may be meant for any of them.
    return [Marked(number, q.text) for q in quotations]
