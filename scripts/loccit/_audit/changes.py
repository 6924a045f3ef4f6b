"""Small changes to a statement in anyone's words: ones that make it false, and ones that keep its meaning.

A plant made here uses only values and names of the evidence, so no search for strings gives it away. It is
known to be false only if the statement was true, so `is_confirmed` asks for the quotes that support that.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from loccit._store.files import fingerprint

REWORDED = "reworded"
DENIAL = "denial"
INVENTED = "invented"

_NEGATION = re.compile(r"(?i)\b(?:no|not|none|nothing|neither|nor|never|cannot|without)\b|n['’]t\b")
_DROPPABLE = re.compile(
    r"(?<=\w) (?:not(?! only| just| merely| later| less| more| limited)|never)(?= )|(?<=\bcan)not\b"
)
_DENIABLE = re.compile(r"\b(?:is|are|was|were|must|should|shall|will)(?= [a-z])")
_DUTY = re.compile(r"\b(?:must|shall)(?= (?!be\b|have\b|mean\b|include\b|remain\b|continue\b)[a-z])")
_PERMISSION = re.compile(r"\bmay(?= (?!be\b|have\b|or\b)[a-z])")
_BINDS = re.compile(r"(?i)\b(?:shall|must|will|agrees?|required|undertakes?)\b")
_PERMITS = re.compile(r"(?i)\b(?:may|can|right|entitled|option)\b")
_MUTUAL = re.compile(r"(?i)\b(?:either|each|neither|both|other|the) part(?:y|ies)\b|\bmutual|\beach other\b")
_ACTOR = re.compile(
    r"(?:\b(?P<name>[A-Z][\w&-]{2,})|\b[Tt]he (?P<role>[a-z]{4,})) "
    r"(?:shall|will|must|may|agrees|grants)(?! (?:not )?(?:be|mean|include|remain|apply|survive)\b)"
)
_NO_ACTOR = re.compile(
    r"(?i)agreement|part(?:y|ies)|section|this|that|they|you|there|which|each|either|term|date|notice|other"
)
_SIDE_BY_SIDE = re.compile(r",? ?(?:and|or|nor|with|to|&|/|-|–)? ?(?:the )?")
_FIGURE = re.compile(
    r"(?P<currency>[$€£]|\b(?:USD|EUR|GBP|CHF) )?(?<![\w.,:/#§(-])(?P<number>\d{1,3}(?:,\d{3})+|\d{1,6})"
    r"(?P<fraction>\.\d{1,2})?(?![\w:/]|[.,]\d)(?P<unit>%|[ -][a-z]{2,})?"
)
_FIGURE_IN_BRACKETS = re.compile(r"\((\d{1,6})\)(?= [a-z])")
# After these a figure is a name, or a bound that another figure might satisfy too.
_NOT_EXACT = re.compile(
    r"(?i)\b(?:section|clause|article|chapter|page|line|step|passage|amendment|no\.|ch\.|p\.|over|under|than"
    r"|least|most|about|around|nearly|almost|approximately|roughly|up to) $"
)
_NO_UNIT = re.compile(r"[ -](?:and|or|to|of|in|on|at|for|the|is|was|by|with|from|as|that|if)")
_OTHER_UNIT = {
    "minute": "hour",
    "hour": "day",
    "day": "week",
    "week": "month",
    "month": "week",
    "year": "month",
    "million": "billion",
    "billion": "million",
    "mg": "g",
    "kg": "g",
    "mile": "yard",
}
_UNIT = re.compile(
    r"(?P<number>\d[\d,.]*|\b(?:one|two|three|four|five|six|seven|ten|twelve|thirty|sixty|ninety))\)?[ -]"
    rf"(?P<unit>{'|'.join(_OTHER_UNIT)})s?\b"
)
_OTHER_CURRENCY = {"$": "€", "€": "$", "£": "$", "USD": "EUR", "EUR": "USD", "GBP": "EUR"}
_CURRENCY = re.compile(r"(?<![A-Z])(?:[$€£]|\b(?:USD|EUR|GBP))(?= ?\d)")
_QUOTED = re.compile(r'"[^"]*"|“[^”]*”|`[^`]*`')
_REWORDINGS = [
    (re.compile(rf"\b{old}\b"), new)
    for old, new in (
        ("shall", "will"),
        ("must", "shall"),
        ("should", "ought to"),
        ("[Ii]n the event that", "if"),
        ("prior to", "before"),
        ("pursuant to", "under"),
        ("in accordance with", "in line with"),
        ("upon(?= )", "on"),
        ("because(?! of)", "since"),
        ("said(?= that|\\.)", "stated"),
        ("approximately", "about"),
        ("does not", "doesn't"),
        ("do not", "don't"),
        ("did not", "didn't"),
        ("cannot", "can't"),
        ("needs(?= an? | \\d)", "requires"),
        ("requires(?= an? )", "calls for"),
        ("located", "situated"),
        ("began", "started"),
        ("2(?= [a-z]+s\\b)", "two"),
        ("3(?= [a-z]+s\\b)", "three"),
        ("7(?= [a-z]+s\\b)", "seven"),
        ("12(?= [a-z]+s\\b)", "twelve"),
        ("30(?= [a-z]+s\\b)", "thirty"),
    )
]
_INVENTED_TERMS = (
    ", subject to a notary's approval",
    ", except on public holidays",
    ", as an independent inspector has confirmed",
)


class Replacement(NamedTuple):
    start: int
    end: int
    text: str


class Change(NamedTuple):
    kind: str
    replacements: tuple[Replacement, ...]

    def applied_to(self, statement: str) -> str:
        return replaced(statement, self.replacements)


def replaced(text: str, replacements: Sequence[Replacement]) -> str:
    for start, end, new in sorted(replacements, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def falsified(statement: str, evidence: str, salt: object, *, names: bool = True) -> Change | None:
    """One plausible change that makes a true `statement` false. Without `names`, no name is moved."""
    makers: list[Callable[[str, str], Iterator[Change]]] = [_values, _modals, _negations, _units]
    if names:
        makers.append(_parties)
    quoted = [match.span() for match in _QUOTED.finditer(statement)]

    def is_usable(change: Change) -> bool:
        # Code would see a changed quotation, and so would anyone who compares strings.
        in_quotes = any(a < edit.start < b for a, b in quoted for edit in change.replacements)
        return not in_quotes and change.applied_to(statement) not in evidence

    changes = [change for make in makers for change in make(statement, evidence) if is_usable(change)]

    def luck(change: Change) -> tuple[bool, str, str]:
        # A "not" can be added almost anywhere, and is the easiest to see.
        return change.kind == DENIAL, fingerprint([salt, change.kind]), fingerprint([salt, change])

    return min(changes, key=luck, default=None)


def invented(statement: str, salt: object) -> Change:
    """The last resort, for a statement with nothing in it to change."""
    end = len(statement.rstrip(".;:。 "))
    term = min(_INVENTED_TERMS, key=lambda term: fingerprint([salt, term]))
    return Change(INVENTED, (Replacement(end, end, term),))


def reworded(statement: str) -> Change | None:
    """Other words for the same thing, so that a true decoy is no copy of its source."""
    unquoted = _QUOTED.sub(lambda match: "\0" * len(match[0]), statement)
    found = [
        Replacement(*match.span(), new.capitalize() if match[0][0].isupper() else new)
        for pattern, new in _REWORDINGS
        for match in pattern.finditer(unquoted)
        if not unquoted.endswith((",", ".", "-"), 0, match.start())
    ]
    return Change(REWORDED, tuple(sorted(found))) if found else None


def is_confirmed(change: Change, statement: str, quotes: str) -> bool:
    """Whether the `quotes` that support `statement` show that `change` is not harmless."""
    old = [statement[start:end] for start, end, _ in change.replacements]
    if change.kind == "modal":
        return bool((_PERMITS if old == ["may"] else _BINDS).search(quotes))
    if change.kind == "party":
        return not _MUTUAL.search(quotes) and any(name.lower() in quotes.lower() for name in old)
    if change.kind == "value":
        stated = set(re.findall(r"\d+(?:[,.]\d+)*", quotes))
        return stated.issuperset(old)
    return True


def _figures(text: str) -> Iterator[tuple[Replacement, str]]:
    """Each exact figure, and what it measures."""
    for match in _FIGURE.finditer(text):
        unit = "" if _NO_UNIT.fullmatch(match["unit"] or "") else (match["unit"] or "").strip(" -")
        measure = match["currency"] or unit
        if measure and not _NOT_EXACT.search(text, max(0, match.start() - 16), match.start()):
            number = match["number"] + (match["fraction"] or "")
            yield Replacement(match.start("number"), match.start("number") + len(number), number), measure


@lru_cache(maxsize=8)
def _figures_of(evidence: str) -> list[tuple[Replacement, str]]:
    return list(_figures(_FIGURE_IN_BRACKETS.sub(r"\1", evidence)))


def _values(statement: str, evidence: str) -> Iterator[Change]:
    figures = list(_figures(statement))
    for (one, measure), (other, other_measure) in combinations(figures, 2):
        if one.text != other.text and measure != other_measure:
            yield Change("value", (one._replace(text=other.text), other._replace(text=one.text)))
    for figure, measure in figures:
        for other, other_measure in _figures_of(evidence):
            if measure == other_measure and other.text.partition(".")[0] not in statement:
                yield Change("value", (figure._replace(text=other.text),))


@lru_cache(maxsize=8)
def _actors(evidence: str) -> list[str]:
    found = {match["name"] or match["role"] for match in _ACTOR.finditer(evidence)}
    return sorted(name for name in found if not _NO_ACTOR.fullmatch(name))


def _parties(statement: str, evidence: str) -> Iterator[Change]:
    places = [
        [Replacement(*match.span(), name) for match in re.finditer(rf"\b{re.escape(name)}\b", statement)]
        for name in _actors(evidence)
    ]
    # A name that comes twice may also be naming the document.
    once = sorted(found[0] for found in places if len(found) == 1)
    for one, other in combinations(once, 2):
        if not _SIDE_BY_SIDE.fullmatch(statement, one.end, other.start):
            yield Change("party", (one._replace(text=other.text), other._replace(text=one.text)))


def _modals(statement: str, evidence: str) -> Iterator[Change]:
    # "May not" and "must not" forbid alike, and "may only" binds.
    if not _NEGATION.search(statement) and "only" not in statement:
        for pattern, new in ((_DUTY, "may"), (_PERMISSION, "must")):
            if match := pattern.search(statement):
                yield Change("modal", (Replacement(*match.span(), new),))


def _negations(statement: str, evidence: str) -> Iterator[Change]:
    """Only where one negation decides the sense: beside another, the result might still be true."""
    negations = len(_NEGATION.findall(statement))
    if negations == 1 and (match := _DROPPABLE.search(statement)):
        yield Change("negation", (Replacement(*match.span(), ""),))
    elif negations == 0 and (match := _DENIABLE.search(statement)):
        yield Change(DENIAL, (Replacement(match.end(), match.end(), " not"),))


def _units(statement: str, evidence: str) -> Iterator[Change]:
    for match in _UNIT.finditer(statement):
        if not _NOT_EXACT.search(statement, max(0, match.start() - 16), match.start()):
            yield Change("unit", (Replacement(*match.span("unit"), _OTHER_UNIT[match["unit"]]),))
    for match in _CURRENCY.finditer(statement):
        yield Change("unit", (Replacement(*match.span(), _OTHER_CURRENCY[match[0]]),))
