"""Telling which sources a stretch of text names."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from loccit._corpus.library.catalogue import CorpusSource
from loccit._corpus.library.corpus import without_accents
from loccit._corpus.quotes.quotations import UNSPACED, DraftQuotation

_TOKEN = re.compile(rf"[{UNSPACED}]|\d+|[^\W\d_{UNSPACED}]+")
_BETWEEN_AUTHORS = re.compile(r"[;,&/()]|\b(?:and|with|et al)\b")
_IN_TITLE = re.compile(r"[:(]|\s[—–-]\s")
# Words that end a name or start a slug without naming anybody.
_GENERIC = re.compile(
    r"an?|the|of|on|in|to|for|and|how|why|what|it|we|new|open|eds?|editors?|jr|sr|inc|ltd|llc|phd|md|"
    r"unknown|anonymous|various|others|contributors|authors?|team|group|staff|project|headquarters|\d+"
)
_OPENING_CITATION = re.compile(r"[\s*_.,]*(?:\[[A-Z]+\]\s*)*\((?:[^()]|\([^()]*\))*\)")

_ACRONYM = re.compile("[A-Z]{3,}")
_CLOSING_YEAR = re.compile(r"-\d{4}$")
_ARTICLES = ("a", "an", "the")

_Name = tuple[str, ...]


class _KnownName(NamedTuple):
    name: _Name
    slug: str
    # False for a name that only the slug suggests, when the source's author is known.
    certain: bool


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(without_accents(text))


def _name(text: str) -> _Name:
    return tuple(token.casefold() for token in _tokens(text))


def _certain_names(source: CorpusSource) -> Iterable[_Name]:
    """Surnames, acronyms and titles."""
    for author in _BETWEEN_AUTHORS.split(source.author):
        words = [word for word in author.split() if not _GENERIC.fullmatch(word.lower().strip("."))]
        yield from (_name(word) for word in words[-1:] if len(word.strip(".")) > 1 and "." not in word[:-1])
        yield from (_name(word) for word in words if _ACRONYM.fullmatch(word))
    for title in (source.title, *_IN_TITLE.split(source.title)[:2]):
        name = _name(title)
        yield name[1:] if name and name[0] in _ARTICLES else name


def _likely_names(source: CorpusSource) -> Iterable[_Name]:
    """What a filename suggests: `smith-pruning-basics` may be named as Smith or as Pruning Basics."""
    first, _, rest = source.slug.partition("-")
    yield from (_name(first), _name(source.slug))
    if len(words := _name(_CLOSING_YEAR.sub("", rest))) > 1:
        yield from (words, words[:2])


def _is_distinctive(name: _Name) -> bool:
    if len(name) == 1:
        return len(name[0]) > 1 and not _GENERIC.fullmatch(name[0])
    return bool(name)


class SourceNames:
    """A name counts only where it starts with a capital, so `smith` and `warfighting` name nothing."""

    def __init__(self, sources: Iterable[CorpusSource]) -> None:
        self._by_first: dict[str, list[_KnownName]] = defaultdict(list)
        for source in sources:
            names = [(name, True) for name in _certain_names(source)]
            names += [(name, not source.author) for name in _likely_names(source)]
            for name, certain in names:
                if _is_distinctive(name):
                    self._by_first[name[0]].append(_KnownName(name, source.slug, certain))

    def named_in(self, text: str, *, certainly: bool = False) -> list[str]:
        tokens = _tokens(text)
        folded = tuple(token.casefold() for token in tokens)
        slugs = [
            slug
            for at, token in enumerate(tokens)
            if not token[0].islower()
            for name, slug, certain in self._by_first.get(folded[at], ())
            if folded[at : at + len(name)] == name and (certain or not certainly)
        ]
        return list(dict.fromkeys(slugs))

    def credited(self, quotation: DraftQuotation) -> list[str]:
        """The sources that may fairly be taken as this quotation's, when the draft clearly names any."""
        citation = _opening_citation(quotation.follow_on)
        lead_in = quotation.lead_in
        if quotation.opening != lead_in:
            # A citation straight after the quotation before this one belongs to that one.
            lead_in = lead_in.removeprefix(_opening_citation(lead_in))
        whole = f"{quotation.before} {quotation.after}"
        if whole == f"{quotation.lead_in} {quotation.follow_on}" and quotation.before == quotation.opening:
            # The sentence's only quotation.
            clauses = [whole]
        elif self.named_in(quotation.opening, certainly=True):
            # Names come first here: Smith says "A", while Jones says "B".
            clauses = [citation, lead_in, whole]
        else:
            clauses = [citation, quotation.follow_on, whole]
        return next((self.named_in(c) for c in clauses if self.named_in(c, certainly=True)), [])


def _opening_citation(text: str) -> str:
    match = _OPENING_CITATION.match(text)
    return match[0] if match else ""
