"""Picking a document's parties, obligations, decisions, amounts, dates and headings."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from loccit._evidence.passages import NAME, OBLIGATION, VALUE
from loccit._pack.cues.facts import facts_of
from loccit._pack.stages.extractive.pick import Pick, marked_if_cut, quotable
from loccit._pack.stages.extractive.prose import Prose, Sentence, names_a_topic, without_number
from loccit._pack.stages.extractive.purpose import parties_sentence, pick_purpose
from loccit._pack.stages.extractive.references import pick_references
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.markdown import shorten

# A note points to its source. Past a few sentences, it repeats no more than this share of it.
_SHARE_OF_TEXT = 0.25
_ALWAYS_ALLOWED = 1_500
_MOST_CHARACTERS = 24_000
_FEWEST = 8
_MOST_HEADINGS = 40
_OPENING = 2_500
_SHORTEST_SENTENCE_BYTES = 25
_SHORTEST_SECTION = 200
_LONGEST_NAME = 50
_LONGEST_TOTAL = 80
_LONGEST_LABELLED_LINE = 120
_LONGEST_LABEL_WORDS = 3

# What a sentence is worth, and what each feature adds to that.
_BASE_SCORE = 0.1
_PARTIES_SCORE = 10
_FOR_TOPIC = 3
_FOR_VALUE = 2
_FOR_OBLIGATION = 1
_FOR_EARLY_NAME = 1
_FOR_OPENING_SECTION = 1
_FOR_OPENING_PARAGRAPH = 0.5
# What each earlier sentence on the same topic takes away, and the most that they take together.
_REPEAT_PENALTY = 0.3
_MOST_PENALTY = 2.5
_WORTH_PICKING = 0.5
_DECISIVE_SCORE = 5

# What readers of agreements look up first.
_TOPICS = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "Governing law": r"\b(?:governed|construed)\b.{0,120}\blaws?\b|\blaws? of\b.{0,60}\bgovern",
        "Disputes": r"\bexclusive jurisdiction|\barbitrat",
        "Term": r"(?<!during the )(?<!any )\bterm of this\b.{0,80}\b(?:shall|will|is)\b"
        r"|\b(?:initial|renewal) term\b"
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
        r"|ing|itors?)\b"
        r"|\bsolicit\b|\bfirst (?:refusal|offer)",
        "Payment": r"\b(?:shall|will|must|agrees? to) pay\b|\broyalt|\bpayable\b|\b(?:total|amount"
        r"|balance) due\b"
        r"|^\W*(?:grand )?total\b|\bminimum\b.{0,60}(?:[$€£]|amount|order|purchas|quantit|fee|commit|sales)",
        "Ownership": r"\bright, title\b|\bhereby assigns?\b|\b(?:sole|exclusive) (?:property|owner)",
        "Insurance": r"\binsurance\b",
        "Audit": r"\baudit\b|\b(?:inspect|examine)\b.{0,60}\b(?:books|records|facilit)",
        "Indemnity": r"\b(?:shall|will|agrees? to)\b.{0,20}\bindemnify",
        "Warranty": r"\bwarrants that\b|\bwarranty period",
    }.items()
}
_DECISION = re.compile(
    r"(?<!be )\b(?:decided|resolved|agreed) (?:to|that)\b|^\W*(?:decision|action)\W*:", re.I
)
_TOTAL = re.compile(r"\W*(?:grand )?tota+l\b|.*\b(?:amount|balance) due\b", re.IGNORECASE)
_DEFINITION = re.compile(r"(?:\w+ )?[\"“]([^\"“”]{2,50})[\"”] (?:shall )?(?:means?|ha(?:s|ve) the meaning)\b")
_REFERENCE = re.compile(r"(?i:n[ou]m+b?er|numéro|\bn[or°]\b|#|\biban\b)\W{0,3}[A-Z/-]{0,6}\d{2}")
_MONEY = re.compile(r"[$€£¥₹]|usd|eur|gbp|chf|dollars", re.IGNORECASE)
_DATE = re.compile(r"\d[-./]\d+[-./]\d|^\D+ \d+$|\d[年月日]")
_SIGNATURE = re.compile(r"/s/|\bBy:.*\b(?:Name|Title)\b")
_LABEL = re.compile(r"([^\W\d][^:.|\t\[]{1,30}?)(?::(?: \|)?| \|) +(?=[^|]+$)")


class _Scored(NamedTuple):
    sentence: Sentence
    score: float
    topic: str
    binding: bool


def pick_from_prose(volume: Volume) -> Iterator[Pick]:
    prose = Prose(volume)
    yield from pick_purpose(prose)
    budget = min(max(len(volume.document.text) * _SHARE_OF_TEXT, _ALWAYS_ALLOWED), _MOST_CHARACTERS)
    chosen = []
    for scored in _by_worth(list(_scored(prose))):
        if budget > 0 and (words := quotable(volume, scored.sentence.span)):
            budget -= words.end - words.start
            chosen.append(_sentence_pick(prose, scored, words))
    yield from chosen
    yield from islice(_bare_headings(prose, chosen), _MOST_HEADINGS)
    yield from pick_references(prose)


def _scored(prose: Prose) -> Iterator[_Scored]:
    parties, seen = parties_sentence(prose), set()
    kind = facts_of(prose.volume).paper.kind
    is_agreement, is_form = kind == "agreement", kind in ("invoice", "order", "credit note")
    for found in prose.sentences:
        words, span = found.words, found.span
        has_value = bool(VALUE.search(words) or (is_form and _REFERENCE.search(words)))
        binding = bool(OBLIGATION.search(words))
        # What a form prints in bold is an addressee or a column's name, and no section.
        sentence = found._replace(section="", opens_section=False) if is_form else found
        if parties and span.start == parties.start:
            yield _Scored(sentence._replace(span=parties, title=""), _PARTIES_SCORE, "Parties", binding)
            continue
        is_lead_in = words.endswith(":") and len(words) < 4 * _SHORTEST_SENTENCE_BYTES
        is_empty = is_lead_in or (len(words.encode()) < _SHORTEST_SENTENCE_BYTES and not has_value)
        is_empty = is_empty or bool(_SIGNATURE.search(words) and not binding)
        if is_empty or words in seen or (parties and parties.start < span.start < parties.end):
            continue
        seen.add(words)
        points = _FOR_VALUE if has_value else 0
        if _DEFINITION.match(without_number(words)):
            yield _Scored(sentence, _BASE_SCORE + points, "", False)
            continue
        topic = _topic_of(words, is_agreement=is_agreement, binding=binding)
        if topic:
            points += _FOR_TOPIC
        if binding:
            points += _FOR_OBLIGATION
        score = _BASE_SCORE + points
        if span.start < _OPENING and NAME.search(words):
            score += _FOR_EARLY_NAME
        # Authors, addresses and menus open paragraphs too.
        if not is_form and _is_running_text(words):
            score += _points_for_place(sentence)
        yield _Scored(sentence, score, topic, binding)


def _points_for_place(sentence: Sentence) -> float:
    points = 0.0
    if sentence.opens_section:
        points += _FOR_OPENING_SECTION
    if sentence.opens_paragraph:
        points += _FOR_OPENING_PARAGRAPH
    return points


def _is_running_text(words: str) -> bool:
    parts = words.split()
    in_lower_case = sum(part.isalpha() and not part[0].isupper() for part in parts)
    return words.endswith((".", "。")) or in_lower_case >= max(3, len(parts) / 3)


def _topic_of(words: str, *, is_agreement: bool, binding: bool) -> str:
    """An article that mentions a competitor or an audit has no clause on either."""
    if not is_agreement and _DECISION.search(words):
        return "Decision"
    if is_agreement or binding:
        return next((name for name, cue in _TOPICS.items() if cue.search(words)), "")
    return "Total" if len(words) < _LONGEST_TOTAL and _TOTAL.match(words) else ""


def _by_worth(sentences: list[_Scored]) -> list[_Scored]:
    """The best first, where each further sentence on one topic is worth less."""
    ranked, count = [], Counter[str]()
    for sentence in sorted(sentences, key=lambda sentence: -sentence.score):
        penalty = min(_MOST_PENALTY, _REPEAT_PENALTY * count[sentence.topic]) if sentence.topic else 0
        ranked.append((sentence.score - penalty, sentence))
        count[sentence.topic] += 1
    ranked.sort(key=lambda entry: -entry[0])
    return [
        scored
        for position, (worth, scored) in enumerate(ranked)
        if worth > _WORTH_PICKING or position < _FEWEST
    ]


def _sentence_pick(prose: Prose, scored: _Scored, words: Span) -> Pick:
    """The document's own word for a sentence names it better than a guess at its topic."""
    sentence = scored.sentence
    text = marked_if_cut(prose.shown(words), words, sentence.span)
    name = sentence.title or scored.topic or sentence.section
    if sentence.title and without_number(text).startswith(f"{name}. "):
        text = without_number(text).removeprefix(f"{name}. ")
    label = _LABEL.match(text) if len(text) < _LONGEST_LABELLED_LINE else None
    if defined := _DEFINITION.match(without_number(text)):
        name = defined[1]
    elif label and _is_a_name(label[1]) and scored.topic != "Decision":
        name, text = label[1], text[label.end() :]
    fallback = "Obligation" if scored.binding else _kind_of(text)
    fields = {
        "type": _claim_type(scored),
        "name": shorten(name, _LONGEST_NAME) or fallback,
        "text": text,
        "decisive": scored.score >= _DECISIVE_SCORE,
    }
    return Pick("key", fields, words, sentence.span)


def _is_a_name(label: str) -> bool:
    return len(label.split()) <= _LONGEST_LABEL_WORDS and names_a_topic(label)


def _claim_type(scored: _Scored) -> str:
    if scored.topic == "Decision":
        return "decision"
    return "requirement" if scored.binding else "spec"


def _kind_of(text: str) -> str:
    values = [match[0] for match in VALUE.finditer(text)]
    if any(map(_MONEY.search, values)):
        return "Amount"
    if any(map(_DATE.search, values)):
        return "Date"
    return "Figure" if values else "Statement"


def _bare_headings(prose: Prose, chosen: list[Pick]) -> Iterator[Pick]:
    """The headings of sections from which no sentence was picked, so that the note shows they exist."""
    picked = sorted(pick.words.start for pick in chosen)
    ends = [*(heading.span.start for heading in prose.headings[1:]), len(prose.volume.document.text)]
    for heading, end in zip(prose.headings, ends, strict=False):
        is_bare = bisect_left(picked, heading.span.start) == bisect_left(picked, end)
        is_section = end - heading.span.end > _SHORTEST_SECTION and not NAME.search(heading.words)
        if is_bare and is_section and (words := quotable(prose.volume, heading.span)):
            yield Pick("key", {"type": "reference", "name": "Section", "text": heading.words}, words)
