"""Picking what a document is: its title, and the sentence that says most about it."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from loccit._evidence.passages import NAME
from loccit._pack.cues.facts import facts_of
from loccit._pack.cues.statements import written
from loccit._pack.stages.extractive.pick import Pick, marked_if_cut, quotable, quotable_lines
from loccit._pack.stages.extractive.prose import Prose, Sentence, plain
from loccit._sources.document import Span

_OPENING = 3_000
_FARTHEST_START = 12_000
_LONGEST_PURPOSE = 300
_SHORTEST_PURPOSE = 30
_FEWEST_WORDS = 7
# Of the words of running text, at least this share is in lower case.
_LOWER_CASE_SHARE = 0.4
_LONGEST_TITLE = 120
_HEADINGS_TRIED_AS_TITLE = 8
# A sentence that ends this soon after "between" leaves the parties to a list.
_LEAD_IN_TAIL = 30
_PARTIES = re.compile(r"\b(?:between|among)\b", re.IGNORECASE)
_ITSELF = re.compile(
    r"agreement|contract|lease|amendment|addendum|\bmade\b|entered into|by and", re.IGNORECASE
)
_RECITAL = re.compile(r"\W*(?:\w\W+)?whereas\b", re.IGNORECASE)
_KIND = re.compile(r"\b(?:agreement|contract|lease|amendment|addendum|terms|minutes|agenda)\b", re.IGNORECASE)
_NO_TITLE = re.compile(r"\W*(?:exhibit|page|confidential|execution|ex-|abstract|summary$)", re.IGNORECASE)
_DECLARED_TITLE = re.compile(r"^title: *[\"']?(\w.*?)[\"']? *$", re.MULTILINE)
_SELF_DESCRIPTION = re.compile(r"this (?:[\w-]+ ){0,5}(?:agreement|contract|lease) .{20}", re.IGNORECASE)
_GREETING = re.compile(r"(?:thank|welcome|dear|hello|hi)\b", re.IGNORECASE)


def parties_sentence(prose: Prose) -> Span | None:
    """The sentence in which an agreement names its parties, with those that it lists below."""
    sentences = _early(prose, _OPENING)
    for position, sentence in enumerate(sentences):
        words = sentence.words
        if _RECITAL.match(words):
            break
        if (match := _PARTIES.search(words)) and _ITSELF.search(words, 0, match.end()):
            listed = [s for s in sentences[position + 1 : position + 4] if NAME.search(s.words)][:2]
            is_lead_in = len(words) - match.end() < _LEAD_IN_TAIL and not words.endswith(".")
            return Span(sentence.span.start, listed[-1].span.end) if is_lead_in and listed else sentence.span
    return None


def pick_purpose(prose: Prose) -> Iterator[Pick]:
    volume = prose.volume
    if invoice := _invoice(prose):
        yield invoice
        return
    opening = parties_sentence(prose) or _first_statement(prose) or _first_words(prose)
    if opening and (words := quotable(volume, opening, _LONGEST_PURPOSE)):
        text, cited = marked_if_cut(prose.shown(words), words, opening), words
        if title := _title(prose, words):
            name = prose.shown(title).rstrip(".:")
            cited = Span(title.start, words.end)
            if name.casefold() not in text[:_LONGEST_TITLE].casefold():
                text = f"{name}. {text}"
        yield Pick("purpose", {"text": text}, words, cited)
        return
    for words, span in islice(quotable_lines(volume), 1):
        text = plain(volume.words(words)) or volume.words(words)
        yield Pick("purpose", {"text": marked_if_cut(text, words, span)}, words)


def _early(prose: Prose, reach: int) -> list[Sentence]:
    early = takewhile(lambda s: s.span.start < prose.frontmatter.end + reach, prose.sentences)
    return [sentence for sentence in early if sentence.words]


def _invoice(prose: Prose) -> Pick | None:
    """An invoice has no sentence about itself, so its number and total stand for one."""
    facts = facts_of(prose.volume)
    own = [mention for mention in facts.mentions if mention.origin == "own" and mention.amount is not None]
    if facts.paper.kind != "invoice" or len(own) != 1 or own[0].amount is None:
        return None
    key, spot = own[0].key, own[0].spot
    words = quotable(prose.volume, Span(spot.start, spot.end))
    text = f"Invoice {key.text}, for {written(own[0].amount, own[0].unit)}."
    cited = Span(min(key.span.start, spot.start), max(key.span.end, spot.end))
    return Pick("purpose", {"text": text}, words, cited) if words else None


def _first_statement(prose: Prose) -> Span | None:
    """Past the authors, addresses, menus and greetings."""
    for sentence in _early(prose, _FARTHEST_START):
        if _SELF_DESCRIPTION.match(sentence.words):
            return sentence.span
        words = sentence.words.split()
        in_prose = sum(word.isalpha() and not word[0].isupper() for word in words)
        is_long = len(words) >= _FEWEST_WORDS and in_prose >= _LOWER_CASE_SHARE * len(words)
        is_whole = sentence.words.endswith((".", "。")) or len(words) > 5 * _FEWEST_WORDS
        if is_whole and (is_long or sentence.words.endswith("。")) and not _GREETING.match(sentence.words):
            return sentence.span
    return None


def _first_words(prose: Prose) -> Span | None:
    """The first sentence, with the next ones for as long as it is too short to say anything."""
    opening = None
    for sentence in _early(prose, _FARTHEST_START):
        opening = Span((opening or sentence.span).start, sentence.span.end)
        if opening.end - opening.start > _SHORTEST_PURPOSE:
            break
    return opening


def _title(prose: Prose, opening: Span) -> Span | None:
    if declared := _DECLARED_TITLE.search(prose.volume.words(prose.frontmatter)):
        return Span(*declared.span(1))
    above = [
        heading
        for heading in prose.headings[:_HEADINGS_TRIED_AS_TITLE]
        if heading.span.end <= opening.start and not heading.number and not _NO_TITLE.match(heading.words)
    ]
    if not above:
        return None
    title = next((heading for heading in above if _KIND.search(heading.words)), above[0]).span
    if prose.volume.document.kind != "pdf" or _KIND.search(prose.shown(title)):
        return title
    # In print, a long title wraps into two headings.
    for heading in above:
        if heading.span.start == title.end + 1 and heading.span.end - title.start < _LONGEST_TITLE:
            return Span(title.start, heading.span.end)
    return title
