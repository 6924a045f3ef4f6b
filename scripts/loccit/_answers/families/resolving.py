"""Finding the document that a change names, by its title, parties and date."""

import re
from collections.abc import Mapping
from difflib import SequenceMatcher
from functools import cache

from loccit._answers.families.records import Card, Change, Identity, Link
from loccit._evidence.language import fold

# Documents misspell each other: "AB Wately" for "A.B. Watley", "Distribution" for "Distributor".
_ALIKE = 0.85
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"\d+")
_MASKED = re.compile(r"\[REDACTED[^\]]*\]")
_MOST_NAMED = 3


def links_among(cards: Mapping[str, Card]) -> list[Link]:
    return [_link(path, change, cards) for path, card in cards.items() for change in card.changes]


def _link(path: str, change: Change, cards: Mapping[str, Card]) -> Link:
    wanted = change.other._replace(parties=change.other.parties or cards[path].identity.parties)
    fits = {other: _fit(wanted, card) for other, card in cards.items() if other != path}
    best = max(filter(None, fits.values()), default=None)
    found = [other for other, fit in fits.items() if fit and fit == best]
    if not found:
        dated = f" of {wanted.date}" if wanted.date else ""
        return Link(path, change, None, f"No file here is that document{dated}.")
    if len(found) > 1:
        return Link(path, change, None, f"It could mean {' or '.join(found[:_MOST_NAMED])}.")
    return Link(path, change, found[0], change.doubt)


def _fit(wanted: Identity, card: Card) -> tuple[bool, bool, bool, bool] | None:
    """None unless two of title, parties and date agree, and neither parties nor date disagree."""
    own = card.identity
    same_date = bool(wanted.date) and wanted.date == own.date
    if wanted.date and own.date and not same_date:
        return None
    named, held = ([name for name in map(_words, side.parties) if name] for side in (wanted, own))
    shared = sum(any(_alike(name, other) for other in held) for name in named)
    # One party, the folder's owner, is in nearly every document.
    same_parties = shared > 0 and shared >= min(len(named), len(held), 2)
    if named and held and not same_parties:
        return None
    same_title = _alike(_words(wanted.title), _words(own.title))
    if sum([same_date, same_parties, same_title]) < 2:
        return None
    # "Second Amendment to the Lease" holds the lease's title too.
    return same_date, same_title, _words(wanted.title) == _words(own.title), not card.changes


@cache
def _words(name: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(_MASKED.sub("", name)).replace(".", "")))


def _alike(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    """Whether the longer name holds the shorter, as "Ingram Micro Inc." holds "Ingram Micro"."""
    short, long = sorted((first, second), key=len)
    name = "".join(short)
    stretches = ("".join(long[at : at + len(short)]) for at in range(len(long) - len(short) + 1))
    return bool(name) and any(
        _NUMBER.findall(name) == _NUMBER.findall(other)
        and SequenceMatcher(None, name, other).ratio() >= _ALIKE
        for other in (*stretches, "".join(long))
    )
