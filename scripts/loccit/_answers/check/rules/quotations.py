"""The quotations in a statement, where a document has them, and what their edges leave out."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import NamedTuple

from loccit._evidence.quotes.finder import occurrences
from loccit._sources.document import Document, Span

_QUOTATION = re.compile(
    r'“([^“”]+)”|„([^„“”]+)[“”]|«([^«»]+)»|(?<![\w"])"(?=\S)([^"]+)"(?!\w)'
    r"|(?<!\w)‘((?:[^‘’]|’(?=\w))+)’(?!\w)"
)
# The writer's own words: a term being defined, as in Acme Ltd (the "Supplier"), or the question asked.
_DEFINING = re.compile(r"\((?:the |together,? |each an? |hereinafter )*$|\bquestion[:,]? $")
_GAP = re.compile(r"\s*(?:\[?(?:\.\s?\.\s?\.|…)\]?|\w*\[[^\[\]]*\]\w*)\s*")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_INNER_MARK = re.compile(r"(?<!\w)['‘]|['’](?!\w)")
_OPEN_EDGE = " \t\n.,;:!"
_LONGEST_GAP = 1_500
_MOST_PLACES = 20
# So few words are a term or a title, which a writer may capitalise to taste.
_MOST_WORDS_IN_A_TERM = 5

_NEGATION = r"\b(?:not(?! only| limited)|never|no(?! later| less| more)|neither|nor|cannot)\b|n['’]t\b"
_EXCEPTION = r"\b(?:unless|except|save (?:for|that|as)|provided,? (?:that|however)|only if|other than)\b"
_DENIED_BEFORE = re.compile(rf"(?i)(?:\bnon[-‑ ]|(?:{_NEGATION})(?:\s+(?!and\b|but\b)[^\s.,;:]+){{0,3}}\s+)$")
_EXCEPTED_AFTER = re.compile(rf"(?i)[\s,;(]*(?:{_EXCEPTION})")
_LIMITING = re.compile(rf"(?i){_NEGATION}|{_EXCEPTION}|\bnon-")
# Where the writer's own words may carry what the quote leaves out, only a reader can tell.
_MAY_DENY = re.compile(
    rf"(?i){_NEGATION}|\b(?:non|without|nothing|none|forb[ia]d|prohibit|bar(?:s|red)?\b|ban(?:s|ned)?\b"
    r"|against|den[yi]|refus|exclu[ds]|prevent|restrict|preclud|disclaim|avoid|waive|rules? out|only)"
)
_MAY_EXCEPT = re.compile(
    rf"(?i){_EXCEPTION}|\b(?:except|subject to|if|but|only|apart|general|condition|provid|carve|until)"
)
_REACH = 80


class Quotation(NamedTuple):
    text: str
    span: Span


def quotations_in(statement: str) -> list[Quotation]:
    """One word between quotation marks is as often irony or a label, and is left to the judge."""
    return [
        Quotation(words, Span(*match.span()))
        for match in _QUOTATION.finditer(statement)
        if (words := match[match.lastindex or 0].strip())
        and (" " in words or not words.isascii())
        and not _DEFINING.search(statement, 0, match.start())
    ]


def places_of(document: Document, quote: str, within: Span | None = None) -> list[list[Span]]:
    """Each place that has the quote, as the spans of the pieces between its ellipses and brackets."""
    within = within or Span(0, len(document.text))
    if whole := list(islice(_spellings(document, quote, within), _MOST_PLACES)):
        return [[span] for span in whole]
    pieces = [piece for piece in _GAP.split(quote) if _LETTER_OR_DIGIT.search(piece)]
    if pieces in ([], [quote]):
        return []
    places = []
    for first in islice(_spellings(document, pieces[0], within), _MOST_PLACES * _MOST_PLACES):
        spans = [first]
        for piece in pieces[1:]:
            after = Span(spans[-1].end, min(within.end, spans[-1].end + _LONGEST_GAP + len(piece)))
            if not (following := next(_spellings(document, piece, after), None)):
                break
            spans.append(following)
        else:
            places.append(spans)
    return places


def _spellings(document: Document, words: str, within: Span) -> Iterator[Span]:
    """A writer fits a quote's first letter, last stop and inner quotation marks to the sentence."""
    bare = words.strip(_OPEN_EDGE)
    forms = [bare, bare[:1].swapcase() + bare[1:], _INNER_MARK.sub('"', bare)]
    if len(bare.split()) <= _MOST_WORDS_IN_A_TERM and not any(map(str.isdigit, bare)):
        forms += [bare.lower(), bare.title(), bare.upper()]
    for form in dict.fromkeys(forms):
        yield from occurrences(document, form, within)


def left_out(document: Document, pieces: list[Span], own_words: str) -> str | None:
    """The denial or exception that a quote's cut drops, unless the statement's `own_words` may give it."""
    text, start, end = document.text, pieces[0].start, pieces[-1].end
    for before, after in pairwise(pieces):
        if dropped := _LIMITING.search(text, before.end, after.start):
            is_denial = not re.match(_EXCEPTION, dropped[0].lower())
            if not (_MAY_DENY if is_denial else _MAY_EXCEPT).search(own_words):
                return dropped[0]
    if (denied := _DENIED_BEFORE.search(text, max(0, start - _REACH), start)) and not _MAY_DENY.search(
        own_words
    ):
        return denied[0].split()[0]
    if (excepted := _EXCEPTED_AFTER.match(text, end)) and not _MAY_EXCEPT.search(own_words):
        return excepted[0].strip(" \n,;(")
    return None
