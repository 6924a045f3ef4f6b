"""Where sentences end, in prose and in Markdown.

Where a full stop may or may not end one ("Acme Inc. Payment is due"), the text stays joined: two
sentences read as one are still true, and half of one may not be.
"""

import re
from collections.abc import Iterator

from loccit._evidence.pinned_sentences import spans_between
from loccit._sources.document import Span

# How far each side of a full stop the rules look.
_CONTEXT = 40

_CLOSERS = r"[\"'”“’»)\]*_]*"
_FOOTNOTES = r"(?:\[\^?\d{1,3}\]|[⁰¹²³⁴-⁹]){0,9}"
# Each match runs to the start of what may be the next sentence.
_POSSIBLE_END = re.compile(
    rf"(?<![.!?…])(?P<stop>[.!?…]+|[؟।])(?P<closers>(?:[ \u00a0\u202f]»)?{_CLOSERS}){_FOOTNOTES}\s+"
    rf"|(?P<wide_stop>[。！？｡]+)[”’」』）》)]*(?:\*+(?![\w*]))?{_FOOTNOTES}\s*"
    r"|\n\s*"
)
# A short quotation, aside, link or piece of code belongs whole to the sentence around it.
_ENCLOSED = re.compile(
    r"`[^`\n]{1,300}`|\([^()]{1,300}\)|\[[^\[\]]{1,300}\]|（[^（）]{1,300}）|「[^「」]{1,300}」"
    r"|“[^“”]{1,300}”|„[^„“”]{1,300}[“”]|«[^«»]{1,300}»|\"(?<![^\s(\[*_]\")(?=\S)[^\"]{1,300}\"(?!\w)"
)
_OPENS_BLOCK = re.compile(r"(?:[-*+•]|#{1,6})[ \t]|\||```|~~~")
_OPENS_NUMBERED_ITEM = re.compile(r"(?:\d{1,3}(?:\.\d{1,3})*[.)]|\(?[a-z]\)|\(?[ivx]{1,4}[.)])[ \t]")
_IS_ONE_LINE_BLOCK = re.compile(r"[ \t]*(?:#{1,6}[ \t]|\||```|~~~)")
_OPENERS = "\"'“„‘«¿¡([*_ "
_NO_SENTENCE_OPENS_WITH = tuple(".,;:)")
# The particles that tie a Japanese quotation to its verb: 「はい。」と言った。
_QUOTING_PARTICLES = ("と", "って")

# What stands before a full stop.
_PART = r"(?i:article|section|clause|chapter|paragraph|exhibit|schedule|annex|appendix|part|step|option|plan)"
_ENDS_IN_PART = re.compile(rf"\b{_PART}\s*\Z")
_LETTERED_PART = re.compile(rf"\b{_PART}\s[A-Z]\Z")
_CLAUSE_NUMBER = re.compile(
    rf"(?:\A|(?<![a-z,\s])(?:\s\s|\n))[-*_#>•(\s]*(?:{_PART}\s|§\s?)?"
    rf"(?:\d{{1,3}}(?:\.\d{{1,3}})*|[IVX]{{1,5}}|[ivx]{{1,4}}|[A-Za-z])\Z"
)
_WORD_START = r"(?<![^\W_])(?<!\w[.'’/-])"
_NEVER_LAST = re.compile(
    rf"{_WORD_START}(?:Mr|Mrs|Ms|Messrs|Dr|Dra|Prof|Gen|Gov|Hon|Rev|Sen|Sra|Mme|Hr|MRS?|DR|vs?"
    r"|(?i:e\.\s?g|i\.\s?e|cf|viz|in[ck]l|excl|approx|z\.\s?b|d\.\s?h|i\.h\.v|bzw|ggf|vgl|zzgl|p\.\s?e[xj]))\Z"
)
_BEFORE_A_NUMBER = re.compile(
    rf"{_WORD_START}(?i:nos?|nr|num|art|abs|secs?|ch|chap|cl|paras?|pp?|vol|figs?|eq|ref|inv|tel|ext|ca|ex|rs"
    r"|jan|feb|mar|apr|ju[nl]|aug|sept?|o[ck]t|nov|de[cz])\Z"
)
_SOMETIMES_LAST = re.compile(
    rf"{_WORD_START}(?:(?i:inc|ltd|corp|co|bros|dept|al|eds?|esq|jr|sr|st|ave|blvd|ph\.d)|ex"
    r"|(?:[^\W\d_]\.){1,5}[^\W\d_]|[A-ZÀ-ÖØ-ÞА-Я]|[cfu]|z|d)\Z"
)
_ET_CETERA = re.compile(r"\b(?:etc|usw)\Z")
_ONE_OR_TWO_DIGITS = re.compile(r"(?<![\w.,])\d\d?\Z")
_GERMAN_ORDINAL = re.compile(r"\b(?i:am|im|vom|zum|zur|beim|de[mnr]) \d\d?\Z")

# What stands after it.
_NUMBER = re.compile(r"[#§$€£(]?\s?(?:(?:[A-Z]+[A-Za-z/-]{0,8})?\d|[IVX]+\b(?! [a-z])|[B-H]\b)")
_GERMAN_MONTH = re.compile(
    r"(?:Januar|Februar|März|Mai|Ju[nl]i|Oktober|Dezember)\b"
    r"|(?:Jan|Feb|Mär|Apr|Aug|Sep|Okt|Nov|Dez)\w*\.? \d{4}"
)
# Words that have a capital only because they open a sentence.
_FIRST_WORD = re.compile(
    r"[*_]*(?:The|This|That|These|Those|There|It|Its|He|She|We|They|You|Our|Their|His|Her|An?|Each|Any|All"
    r"|Both|Neither|No|If|In|On|At|As|For|But|However|When|After|Before|Der|Die|Das),?\s"
)


def sentences_in(
    text: str, span: Span | None = None, *, any_case: bool = False, one_paragraph: bool = False
) -> list[Span]:
    """The sentences of `text`, or of its `span`. Only white space lies between them."""
    start, end = span or (0, len(text))
    starts = sentence_starts(text[start:end], any_case=any_case, one_paragraph=one_paragraph)
    return spans_between(text, [start, *(start + offset for offset in starts), end])


def first_sentence(text: str, *, any_case: bool = False) -> str:
    return text[: next(sentence_starts(text, any_case=any_case), len(text))].strip()


def sentence_around(text: str, span: Span, reach: int) -> Span:
    """The sentences that `span` touches, to at most `reach` characters either side of it."""
    first, last = max(0, span.start - reach), min(len(text), span.end + reach)
    touched = [s for s in sentences_in(text, Span(first, last)) if s.start < span.end and span.start < s.end]
    if not touched:
        return span
    return Span(min(span.start, touched[0].start), max(span.end, touched[-1].end))


def sentence_starts(text: str, *, any_case: bool = False, one_paragraph: bool = False) -> Iterator[int]:
    """Where each sentence but the first begins.

    With `any_case`, one may begin in lower case, as it does with a name from code.
    With `one_paragraph`, a blank line is a page break, which a sentence may cross.
    """
    enclosed = _ENCLOSED.finditer(text)
    enclosure = next(enclosed, None)
    start = line_start = 0
    for end in _POSSIBLE_END.finditer(text):
        if end.end() == len(text):
            return
        while enclosure and enclosure.end() <= end.end():
            enclosure = next(enclosed, None)
        is_enclosed = enclosure is not None and enclosure.start() < end.start()
        breaks_line = "\n" in end[0]
        ends_paragraph = end[0].count("\n") > 1 and not one_paragraph
        if ends_paragraph or (breaks_line and _ends_block(text, line_start, end)):
            is_end = True
        else:
            is_end = not is_enclosed and _ends_sentence(text, start, end, any_case=any_case)
        if breaks_line:
            line_start = end.end()
        if is_end:
            start = end.end()
            yield start


def _ends_block(text: str, line_start: int, end: re.Match[str]) -> bool:
    """Whether a line break ends a heading, row or list item, and does not merely wrap."""
    if _IS_ONE_LINE_BLOCK.match(text, line_start):
        return True
    if _OPENS_NUMBERED_ITEM.match(text, end.end()):
        # "as in Section\n12. The" is a wrapped reference.
        return not _ENDS_IN_PART.search(text, max(0, end.start() - _CONTEXT), end.start() + 1)
    return bool(_OPENS_BLOCK.match(text, end.end()))


def _ends_sentence(text: str, start: int, end: re.Match[str], *, any_case: bool) -> bool:
    """Whether the mark at `end` closes the sentence that began at `start`."""
    after = text[end.end() : end.end() + _CONTEXT]
    if end["wide_stop"]:
        return not (end[0].endswith(("」", "』")) and after.startswith(_QUOTING_PARTICLES))
    if not end["stop"] or after.startswith(_NO_SENTENCE_OPENS_WITH):
        return False
    goes_on = after.lstrip(_OPENERS)[:1].islower() and not _OPENS_NUMBERED_ITEM.match(after)
    if goes_on and (not any_case or end["stop"] != "."):
        return False
    if end["stop"] != ".":
        # A row of dots leads to a page number or a price.
        return not (end["stop"].startswith("....") and _NUMBER.match(after))
    before = text[max(start, end.start() - _CONTEXT) : end.start()]
    if _CLAUSE_NUMBER.search(before) or _NEVER_LAST.search(before):
        return False
    if _ET_CETERA.search(before) or _LETTERED_PART.search(before):
        return not goes_on
    if _BEFORE_A_NUMBER.search(before):
        return not (goes_on or _NUMBER.match(after))
    if _SOMETIMES_LAST.search(before):
        is_closed = bool(end["closers"].strip("*_"))
        return bool(_FIRST_WORD.match(after)) or (is_closed and after[0].isupper())
    is_day = _ONE_OR_TWO_DIGITS.search(before) and _GERMAN_MONTH.match(after)
    return not (is_day or _GERMAN_ORDINAL.search(before))
