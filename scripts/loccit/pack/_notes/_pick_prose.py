"""Picking a document's title, parties, obligations, amounts, dates and headings."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from loccit.pack._notes._pick import Pick, line_span, quotable, quotable_lines, verbatim
from loccit.pack._passages import NAME, OBLIGATION, VALUE, blocks_in, sentences_in
from loccit.pack._shelf import Volume
from loccit.sources._document import Span
from loccit.store._markdown import one_line, shorten

# A note points to its source. Past a few sentences, it repeats no more than this share of it.
_SHARE_OF_TEXT = 0.25
_ALWAYS_ALLOWED = 1_500
_MOST_CHARACTERS = 24_000
_MOST_HEADINGS = 40
_OPENING = 2_500
_SHORTEST_PURPOSE = 30

# What readers of agreements, invoices and minutes look up first. The name labels the claim.
_TOPICS = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "Governing law": r"\b(?:governed|construed)\b.{0,120}\blaws?\b|\bexclusive jurisdiction|\barbitrat",
        "Term": r"(?<!during the )\bterm of this\b|\b(?:initial|renewal) term\b"
        r"|\bautomatically\b.{0,30}\b(?:renew|extend)"
        r"|\b(?:remain|continue) in (?:full )?(?:force|effect)\b|\bexpires? on\b",
        "Termination": r"\b(?:may|right to|shall|will)\b.{0,30}\bterminate\b|\b(?:upon|after) (?:the )?"
        r"(?:termination|expiration)",
        "Assignment": r"\b(?:not|neither|may)\b.{0,60}\b(?:assign|assigned|sublet)\b|\bchange (?:of"
        r"|in) control",
        "Liability": r"\b(?:not|no event|neither)\b.{0,80}\bliable\b|\bliability\b.{0,120}\b(?:exceed"
        r"|limited)"
        r"|\bliquidated damages",
        "Licence": r"\bgrants?\b.{0,120}\b(?:licen[sc]e|right)",
        "Exclusivity": r"(?<!non-)\bexclusiv(?:e (?:right|distrib|provid|suppl|basis)|ity)|\bcompet(?:e"
        r"|ing|itor)"
        r"|\bsolicit\b|\bfirst (?:refusal|offer)",
        "Payment": r"\b(?:shall|will|must|agrees? to) pay\b|\broyalt|\bpayable\b|\b(?:total|amount"
        r"|balance) due\b"
        r"|^\W*(?:grand )?total\b|\bminimum\b",
        "Ownership": r"\bright, title\b|\bhereby assigns?\b|\b(?:sole|exclusive) (?:property|owner)",
        "Insurance": r"\binsurance\b",
        "Audit": r"\baudit\b|\b(?:inspect|examine)\b.{0,60}\b(?:books|records|facilit)",
        "Indemnity": r"\b(?:shall|will|agrees? to)\b.{0,20}\bindemnify",
        "Warranty": r"\bwarrants that\b|\bwarranty period",
        "Decision": r"\b(?:decided|resolved|agreed) (?:to|that)\b|^\W*(?:decision|action)\b",
    }.items()
}
_PARTIES = re.compile(r"\b(?:between|among|entered into)\b", re.IGNORECASE)
_LABELLED = re.compile(r"\s*[^:.]{2,40}?(?:: |\s{2,}|\t)\s*\S.{0,80}$")
_NUMBERING = re.compile(r"^(?:[A-Z]|\d+(?:\.\d+)*)[.)]? +(?=\w\w)")
_TITLE_NOISE = re.compile(r"(?:exhibit|page|confidential|execution|ex-)|[\d\W]*$", re.IGNORECASE)
_LINK = re.compile(r"\]\((?!#)([^\s()]{2,200})\)|\b(https?://[^\s<>()\"]{4,200}[\w/])")
_MARKUP = re.compile(
    r"</?[a-z][^<>]*>|\*\*|^\*(?=\w)|(?<=\.)\*$|^[#>*\s-]+(?=\s)|\]\([^()\s]*\)|\[(?=[^\[\]]*\]\()"
)


class _Sentence(NamedTuple):
    span: Span
    score: float
    topic: str
    binding: bool


def pick_from_prose(volume: Volume) -> Iterator[Pick]:
    start = _body_start(volume)
    sentences = _scored(volume, start)
    yield from _purpose(volume, sentences, start)
    budget = min(max(len(volume.document.text) * _SHARE_OF_TEXT, _ALWAYS_ALLOWED), _MOST_CHARACTERS)
    chosen = []
    for sentence in _by_worth(sentences):
        if budget > 0 and (words := quotable(volume, sentence.span)):
            budget -= words.end - words.start
            chosen.append(_sentence_pick(volume, sentence, words))
    yield from chosen
    yield from islice(_bare_headings(volume, chosen), _MOST_HEADINGS)
    links = {match[1] or match[2]: match for match in _LINK.finditer(volume.document.text)}
    for target, match in islice(links.items(), _MOST_HEADINGS):
        if words := quotable(volume, Span(*match.span(match.lastindex or 0))):
            yield Pick("reference", {"name": target, "external": True}, words)


def _body_start(volume: Volume) -> int:
    """Where the text starts, after any frontmatter."""
    match = re.match(r"---\n.*?\n---\n", volume.document.text[:_OPENING], re.DOTALL)
    return match.end() if match else 0


def _scored(volume: Volume, start: int) -> list[_Sentence]:
    text, sentences, seen = volume.document.text, [], set()
    for block, opens_section in blocks_in(volume.document, volume.headings):
        for position, span in enumerate(sentences_in(text, block, by_line=_is_a_form(volume, block))):
            words = one_line(text[span.start : min(span.end, span.start + 1_500)])
            has_value = bool(VALUE.search(words))
            if span.start < start or words in seen or (len(words.encode()) < 25 and not has_value):
                continue
            seen.add(words)
            is_early = span.start < start + _OPENING
            topic = next((name for name, cue in _TOPICS.items() if cue.search(words)), "")
            if is_early and _PARTIES.search(words) and (NAME.search(words) or has_value):
                topic = "Parties"
            binding = bool(OBLIGATION.search(words))
            score = 3 * bool(topic) + 2 * has_value + binding + 3 * (topic == "Parties") + 0.1
            score += (
                (opens_section and not position)
                + (is_early and bool(NAME.search(words)))
                + 0.5 * (not position)
            )
            sentences.append(_Sentence(span, score, topic, binding))
    return sentences


def _is_a_form(volume: Volume, block: Span) -> bool:
    """Whether each line is a label and its value, as on an invoice, and not wrapped prose."""
    lines = volume.words(block).split("\n")
    return len(lines) > 1 and all(_LABELLED.match(line) for line in lines)


def _by_worth(sentences: list[_Sentence]) -> list[_Sentence]:
    """The best first, where each further sentence on one topic is worth less."""
    ranked, count = [], Counter[str]()
    for sentence in sorted(sentences, key=lambda sentence: -sentence.score):
        ranked.append(
            (sentence.score - min(2.5, 0.3 * count[sentence.topic]) * bool(sentence.topic), sentence)
        )
        count[sentence.topic] += 1
    ranked.sort(key=lambda entry: -entry[0])
    return [sentence for position, (worth, sentence) in enumerate(ranked) if worth > 0.5 or position < 8]


def _plain(text: str) -> str:
    return one_line(_MARKUP.sub("", text)) or one_line(text)


def _sentence_pick(volume: Volume, sentence: _Sentence, words: Span) -> Pick:
    heading = _plain(volume.heading_above(volume.document.units_in(words)[0])).rstrip(".:")
    fallback = (
        "Obligation" if sentence.binding else "Figure" if VALUE.search(volume.words(words)) else "Statement"
    )
    fields = {
        "type": "decision" if sentence.topic == "Decision" else "requirement" if sentence.binding else "spec",
        "name": sentence.topic or shorten(_NUMBERING.sub("", heading), 50) or fallback,
        "text": _plain(verbatim(volume, words, sentence.span)),
        "decisive": sentence.score >= 5,
    }
    return Pick("key", fields, words, sentence.span)


def _purpose(volume: Volume, sentences: list[_Sentence], start: int) -> Iterator[Pick]:
    """The title, with the sentence that names the parties or else the opening of the text."""
    opening = next((s.span for s in sentences if s.topic == "Parties"), None) or _opening(volume, start)
    words = quotable(volume, opening, 300) if opening else None
    titles = (line_span(volume, index) for index in volume.headings[:6])
    title = next(
        (
            span
            for span in titles
            if start <= span.start < _OPENING and not _TITLE_NOISE.match(volume.words(span))
        ),
        None,
    )
    if opening and words:
        text = _plain(verbatim(volume, words, opening))
        if title and title.end <= words.start:
            text = f"{_plain(volume.words(title)).rstrip('.:')}. {text}"
            yield Pick("purpose", {"text": text}, words, Span(title.start, words.end))
        else:
            yield Pick("purpose", {"text": text}, words)
        return
    for words, span in islice(quotable_lines(volume), 1):
        yield Pick("purpose", {"text": _plain(verbatim(volume, words, span))}, words)


def _opening(volume: Volume, start: int) -> Span | None:
    """The first sentence, with the next ones for as long as it is too short to say anything."""
    blocks = (block for block, _ in blocks_in(volume.document, volume.headings) if block.start >= start)
    opening = None
    for sentence in (span for block in blocks for span in sentences_in(volume.document.text, block)):
        opening = Span((opening or sentence).start, sentence.end)
        if opening.end - opening.start > _SHORTEST_PURPOSE:
            break
    return opening


def _bare_headings(volume: Volume, chosen: list[Pick]) -> Iterator[Pick]:
    """The headings of sections from which no sentence was picked, so that the note shows they exist."""
    document = volume.document
    named = {volume.heading_above(document.units_in(pick.words)[0]) for pick in chosen}
    for index, following in zip(volume.headings, [*volume.headings[1:], len(document.units)], strict=False):
        title, body = document.units[index].text.strip(), document.span_of(index, following - 1)
        is_bare = title not in named and body.end - body.start > len(title) + 80
        if is_bare and (words := quotable(volume, line_span(volume, index))):
            yield Pick("key", {"type": "reference", "name": "Section", "text": _plain(title)}, words)
