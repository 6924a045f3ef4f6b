"""Changes to a statement about code: the mistakes that a describer of code makes, and harmless rewordings.

As in `changes.py`, a plant uses only names and numbers that the evidence has.
"""

import re
from collections.abc import Iterator, Sequence

from loccit._audit.changes import DENIAL, REWORDED, Change, Replacement, falsified
from loccit._store.files import fingerprint

_OTHER_NAME = "name"
_PAIRS = (
    ("before", "after"),
    ("first", "last"),
    ("True", "False"),
    ("true", "false"),
    ("always", "never"),
    ("accepts", "rejects"),
    ("accepted", "rejected"),
    ("required", "optional"),
    ("includes", "excludes"),
    ("inclusive", "exclusive"),
    ("ascending", "descending"),
    ("minimum", "maximum"),
    ("lowercase", "uppercase"),
    ("leading", "trailing"),
    ("opening", "closing"),
    ("mutable", "immutable"),
    ("case-sensitive", "case-insensitive"),
)
_OPPOSITES = dict(_PAIRS) | {second: first for first, second in _PAIRS}
_REWORDINGS = {
    "returns": "gives back",
    "raises": "throws",
    "throws": "raises",
    "calls": "invokes",
    "contains": "holds",
    "creates": "makes",
    "uses": "makes use of",
    "otherwise": "if not",
    "via": "through",
    "each": "every",
    "every": "each",
    "when": "if",
    "gives": "produces",
    "give": "produce",
    "raise": "throw",
    "holds": "contains",
    "only": "solely",
    "because": "since",
}
# "The calls" is a noun, whose rewording would not be English.
_AFTER_ARTICLE = re.compile(r"(?i)\b(?:the|a|of) $")
_WORD = re.compile(r"(?<![\w.-])[A-Za-z]+(?:-[a-z]+)*(?![\w-])")
_NUMBER = re.compile(r"(?<![\w.,+-])\d{1,9}(?![\w-]|[.,]\d)")
_EXCEPTION = re.compile(r"\b[A-Z]\w+(?:Error|Exception)\b")
_NAME = re.compile(r"`([A-Za-z_]\w{2,})(?:\(\))?`")
# A code span of one word or number reads as prose. In a longer one, a change might be just another example.
_LITERAL = re.compile(r'`[^`]*`|"[^"]*"|“[^”]*”')
_ONE_WORD = re.compile(r"`\w+`")
# Under a denial, or among examples, another name or number may be just as true.
_LOOSE = re.compile(r"(?i)\b(?:no|not|never|cannot|without|such as|for example|like|any)\b|n['’]t\b|e\.g\.")


def misdescribed(statement: str, evidence: str, others: Sequence[str], salt: object) -> Change | None:
    """One change that makes a true `statement` false. `others` are statements about the same code."""
    changes = [*_opposites(statement)]
    if not _LOOSE.search(statement):
        changes += [*_numbers(statement, evidence), *_exceptions(statement, evidence)]
        changes += _names(statement, evidence, others)
    if general := falsified(statement, evidence, salt, names=False):
        changes.append(general)

    def luck(change: Change) -> tuple[bool, str, str]:
        return is_last_resort(change), fingerprint([salt, change.kind]), fingerprint([salt, change])

    return min(changes, key=luck, default=None)


def is_last_resort(change: Change) -> bool:
    """An added "not" is easy to see, and a sibling function may behave alike."""
    return change.kind in (DENIAL, _OTHER_NAME)


def rephrased(statement: str) -> Change | None:
    """Other words for the same thing."""
    found = []
    for match in _in_prose(_WORD, statement):
        new = _REWORDINGS.get(match[0].lower())
        is_code = statement.startswith("`", match.end())
        if new and not is_code and not _AFTER_ARTICLE.search(statement, 0, match.start()):
            found.append(Replacement(*match.span(), new.capitalize() if match[0][0].isupper() else new))
    return Change(REWORDED, tuple(sorted(found))) if found else None


def _in_prose(pattern: re.Pattern[str], statement: str) -> Iterator[re.Match[str]]:
    literals = [match.span() for match in _LITERAL.finditer(statement) if not _ONE_WORD.fullmatch(match[0])]
    for match in pattern.finditer(statement):
        if not any(start <= match.start() < end for start, end in literals):
            yield match


def _opposites(statement: str) -> Iterator[Change]:
    for match in _in_prose(_WORD, statement):
        if match[0] in _OPPOSITES:
            yield Change("opposite", (Replacement(*match.span(), _OPPOSITES[match[0]]),))


def _numbers(statement: str, evidence: str) -> Iterator[Change]:
    unused = {int(number) for number in _NUMBER.findall(evidence)} - set(map(int, _NUMBER.findall(statement)))
    for match in _in_prose(_NUMBER, statement):
        if unused:
            _, nearest = min((abs(number - int(match[0])), number) for number in unused)
            yield Change("number", (Replacement(*match.span(), str(nearest)),))


def _exceptions(statement: str, evidence: str) -> Iterator[Change]:
    for match in _in_prose(_EXCEPTION, statement):
        for other in sorted(set(_EXCEPTION.findall(evidence))):
            # One that shares a line with it may be its base class, or be caught with it.
            is_kin = re.search(rf"\b{match[0]}\b.*\b{other}\b|\b{other}\b.*\b{match[0]}\b", evidence)
            if other not in statement and not is_kin:
                yield Change("exception", (Replacement(*match.span(), other),))


def _style(name: str) -> tuple[bool, bool, bool]:
    """What tells a constant, a type and a function apart at a glance."""
    return name.isupper(), name.lstrip("_")[:1].isupper(), "_" in name


def _names(statement: str, evidence: str, others: Sequence[str]) -> Iterator[Change]:
    """The first name, which is mostly the subject, gives way to the subject of another statement."""
    if subject := _NAME.search(statement):
        for other in filter(None, map(_NAME.search, others)):
            if other[1] not in statement and other[1] in evidence and _style(other[1]) == _style(subject[1]):
                yield Change(_OTHER_NAME, (Replacement(*subject.span(1), other[1]),))
