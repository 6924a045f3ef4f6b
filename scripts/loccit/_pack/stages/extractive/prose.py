"""A document as an extractive note reads it: whole sentences, each under the title that is really its own.

The headings and passages that audits draw from are looser, since there a wrong one costs nothing.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from loccit._evidence.contents import contents_of
from loccit._evidence.passages import NAME, VALUE, blocks_in
from loccit._evidence.pinned_sentences import lines_in
from loccit._evidence.sentences import sentences_in
from loccit._pack.stages.extractive.pick import line_span
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.markdown import one_line, without_bold
from loccit._store.markdown.frontmatter_scanner import find_frontmatter

_LONGEST_FOOTER = 130
_SHORTEST_PAGE = 600
_LONGEST_TITLE = 90
_LONGEST_RUN_IN_TITLE_WORDS = 8
# At least this share of a title's characters are letters.
_LETTER_SHARE = 0.45
_LONGEST_READ = 1_500
# Some files hold a page on each line, so a paragraph's end does not always end its title's reach.
_TITLE_REACH = 1_200

# Past this length, two rules enclose a part of the document itself.
_LONGEST_FRONTMATTER = 4_000

_MARKUP = re.compile(
    r"</?(?:span|div|a|p|b|i|u|em|strong|sup|sub|br|img|li|ul|ol|table|t[rdh])(?: [^<>]*=[^<>]*)? ?/?>"
    r"|<!--.{0,300}?-->|\A\*(?=\w)|(?<=\.)\*\Z|\]\([^()\s]*\)|\[(?=[^\[\]]*\]\()|\[![A-Z]+\]"
    r"|\A[#>*•|\s-]+(?=\s)|(?<=\n)>(?= \D)|\[Picture(?:: [^\]]{0,20})?\]|[-=]{6,}|(?<=___)_+|(?<= )\|\Z"
)
_NUMBERING = re.compile(
    r"(?:(?i:article|section|clause|chapter) +)?(?:(\d+)(?:\.\d+)*[.):]?|[IVX]+(?:[.):]| -)|[A-Z][.)]"
    r"|\(?[a-z]{1,3}\))(?: +[—–-]? *|$)|(?i:article) +[IVX]+ +"
)
_PLACE = re.compile(
    r"\b\d{4} ?[A-Z]{2}\b|\b\d{5}\b|\b(?:suite|floor|p\.?o\.? box|attn)\b|@|[0-9a-f]{8}-"
    r"|\d.*\b(?i:street|avenue|road|boulevard|drive|lane)\b|(?i:stra(?:ss|ß)e|straat|street|weg) \d"
)
_FORMULA = re.compile(
    r"(?:whereas|witnesseth|between|and|now,? therefore|by|name|title|date|signature|(?:table of )?contents"
    r"|execution (?:copy|version)|confidential|form)\W*",
    re.IGNORECASE,
)
_SMALL_WORDS = r"a|an|and|as|at|between|by|for|from|in|of|on|or|the|to|upon|with"
_TITLE_WORD = re.compile(rf"\W*(?:[A-ZÀ-Ý]\S*|{_SMALL_WORDS})?")
_UNFINISHED = re.compile(rf"(?:\b(?:{_SMALL_WORDS}|such|any|its|shall|be)|[a-z],)\Z")
_LABELLED = re.compile(r"\s*[^:.]{2,40}?(?:: |\s{2,}|\t)\s*\S.{0,80}$")
_PAGE_NUMBER = re.compile(r"(?i)(?<=page )\d+|^\W*\d{1,3}\W*$")
_AMOUNT = re.compile(r"[$€£%]|\d[.,]\d\d\b")
_LOWER_CASE_START = re.compile(r"\s*[a-z]+[ ,]")


class Sentence(NamedTuple):
    span: Span
    # Its opening, without markup or page footers.
    words: str
    # The title that runs into its paragraph, and the heading of its section; either may be "".
    title: str
    section: str
    opens_section: bool
    opens_paragraph: bool


class Heading(NamedTuple):
    span: Span
    words: str
    # The first figure of its number, as "4" of "4.2".
    number: str | None


def plain(text: str) -> str:
    return one_line(_MARKUP.sub("", without_bold(text)))


def words_in(volume: Volume, span: Span, footers: Container[int] = ()) -> str:
    """The words of `span`, without markup or the footer of a page that they straddle."""
    document = volume.document
    units = document.units_in(span)
    body = [index for index in units if index not in footers and not document.units[index].running]
    lines = (document.span_of(index, index) for index in body or units)
    return plain(
        "\n".join(document.text[max(start, span.start) : min(end, span.end)] for start, end in lines)
    )


def without_number(words: str) -> str:
    while match := _NUMBERING.match(words):
        words = words[match.end() :]
    return words


def _number_of(words: str) -> str | None:
    match = _NUMBERING.match(words)
    return match[1] if match else None


def names_a_topic(words: str) -> bool:
    """Bold or large print also marks addresses, totals, dates and signatures."""
    name = without_number(words)
    letters = sum(map(str.isalpha, name))
    return (
        len(name) <= _LONGEST_TITLE
        and letters >= max(2, len(name) * _LETTER_SHARE)
        and not (name[0].islower() or name.endswith(","))
        and not (VALUE.search(name) or _PLACE.search(name) or _FORMULA.fullmatch(name))
    )


def _is_run_in_title(words: str) -> bool:
    """Such as "15. Force Majeure.", which passes for a sentence."""
    parts = without_number(words).split()
    return (
        0 < len(parts) <= _LONGEST_RUN_IN_TITLE_WORDS
        and (words.endswith(".") or bool(_NUMBERING.match(words)))
        and all(map(_TITLE_WORD.fullmatch, parts))
        and names_a_topic(words)
        and not NAME.search(words)
        and ": " not in words
    )


def _frontmatter_span(text: str) -> Span:
    block = find_frontmatter(text)
    if block and len(block.text.removesuffix("\n")) <= _LONGEST_FRONTMATTER:
        return Span(0, block.end)
    return Span(0, 0)


class Prose:
    def __init__(self, volume: Volume) -> None:
        self.volume = volume
        self._document = volume.document
        self.frontmatter = _frontmatter_span(volume.document.text)

    def shown(self, span: Span) -> str:
        return words_in(self.volume, span, self._furniture)

    @cached_property
    def _furniture(self) -> set[int]:
        """Page headers and footers. In text that was once paged, they recur a page apart."""
        units, places = self._document.units, defaultdict[str, list[int]](list)
        for index, unit in enumerate(units):
            line = unit.text.strip()
            if 0 < len(line) <= _LONGEST_FOOTER and not line.endswith((".", ":", ";")) and line[0] != "#":
                places[_PAGE_NUMBER.sub("", line)].append(index)
        found = {index for index, unit in enumerate(units) if unit.running}
        for line, indexes in places.items():
            if len(indexes) > 1 and not _AMOUNT.search(line):
                starts = [self._document.span_of(index, index).start for index in indexes]
                if median(later - start for start, later in pairwise(starts)) >= _SHORTEST_PAGE:
                    found.update(filter(self._stands_alone, indexes))
        return found

    def _stands_alone(self, index: int) -> bool:
        around = self._document.units[max(0, index - 1) : index + 2]
        return self._document.kind != "text" or sum(bool(unit.text.strip()) for unit in around) == 1

    @cached_property
    def headings(self) -> list[Heading]:
        lines = ((span, plain(self.volume.words(span))) for span in self._heading_lines.values())
        return [Heading(span, words.rstrip(":."), _number_of(words)) for span, words in lines]

    @cached_property
    def _heading_lines(self) -> dict[int, Span]:
        lines = {index: line_span(self.volume, index) for index in contents_of(self.volume).headings}
        lines = {index: span for index, span in lines.items() if not self._document.units[index].running}
        return {
            index: span
            for index, span in lines.items()
            if span.start >= self.frontmatter.end
            and (self.volume.words(span).startswith("#") or names_a_topic(plain(self.volume.words(span))))
        }

    @cached_property
    def sentences(self) -> list[Sentence]:
        sentences, ahead = [], self.headings[::-1]
        section, number, opens_section = "", None, True
        for block in self._paragraphs():
            while ahead and ahead[-1].span.start < block.start:
                _, words, number = ahead.pop()
                # The document's own title says nothing about one of its sentences.
                is_title = len(ahead) + 1 == len(self.headings) and words == without_number(words)
                section, opens_section = "" if is_title or NAME.search(words) else without_number(words), True
            title, reach, opens_paragraph = "", 0, True
            for span in self._sentences_of(block):
                words = self.shown(Span(span.start, min(span.end, span.start + _LONGEST_READ)))
                own_number = _number_of(words)
                # Clause 15 is not part of the section that is headed 8.
                if number and own_number and own_number.isdigit() and int(own_number) > int(number):
                    section, number = "", None
                if _is_run_in_title(words) and (opens_paragraph or _NUMBERING.match(words)):
                    title, reach = without_number(words).rstrip(".:"), span.end + _TITLE_REACH
                    if span.end >= block.end and _NUMBERING.match(words):
                        section, opens_section = title, True
                    continue
                if own_number or span.start > reach:
                    title = ""
                # Markup can hide the full stop that ends a title.
                lead, stop, _ = without_number(words).partition(". ")
                if stop and _NUMBERING.match(words) and _is_run_in_title(f"{lead}."):
                    title, reach = lead, span.start + _TITLE_REACH
                sentences.append(Sentence(span, words, title, section, opens_section, opens_paragraph))
                opens_section = opens_paragraph = False
        return sentences

    def _paragraphs(self) -> Iterator[Span]:
        """A paragraph goes on past a page's end, or a stray break, if its sentence does."""
        text, held = self._document.text, None
        starts = {span.start for span in self._heading_lines.values()}
        for (start, end), _ in blocks_in(self._document, sorted({*self._heading_lines, *self._furniture})):
            block = Span(max(start, self.frontmatter.end), end)
            if block.start >= block.end:
                continue
            if held:
                before, after = text[max(held.start, held.end - 12) : held.end].rstrip(), text[slice(*block)]
                goes_on = _UNFINISHED.search(before) or (
                    _LOWER_CASE_START.match(after) and not before.endswith((".", ":", ";"))
                )
                is_near = block.start - held.end < 3 * _LONGEST_FOOTER and "|" not in before + after[:200]
                if goes_on and is_near and starts.isdisjoint(range(held.end, block.start)):
                    held = Span(held.start, block.end)
                    continue
                yield held
            held = block
        if held:
            yield held

    def _sentences_of(self, block: Span) -> list[Span]:
        text, lines = self._document.text, self.volume.words(block).split("\n")
        # On an invoice, each line is a label and its value, and not wrapped prose.
        is_a_form = len(lines) > 1 and all(_LABELLED.match(line) for line in lines)
        return lines_in(text, block) if is_a_form else sentences_in(text, block, one_paragraph=True)
