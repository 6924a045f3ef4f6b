"""Telling which sources a stretch of text names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from loccit._corpus.library.catalogue import CorpusSource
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

_Name = tuple[str, ...]


def _tokens(text: str) -> list[str]:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not "\u0300" <= c <= "\u036f")
    return _TOKEN.findall(plain)


def _name(text: str) -> _Name:
    return tuple(token.casefold() for token in _tokens(text))


def _certain_names(source: CorpusSource) -> Iterable[_Name]:
    """Surnames, acronyms and titles."""
    for author in _BETWEEN_AUTHORS.split(source.author):
        words = [word for word in author.split() if not _GENERIC.fullmatch(word.lower().strip("."))]
        yield from (_name(word) for word in words[-1:] if len(word.strip(".")) > 1 and "." not in word[:-1])
        yield from (_name(word) for word in words if re.fullmatch("[A-Z]{3,}", word))
    for title in (source.title, *_IN_TITLE.split(source.title)[:2]):
        name = _name(title)
        yield name[1:] if name[:1] in (("a",), ("an",), ("the",)) else name


def _likely_names(source: CorpusSource) -> Iterable[_Name]:
    """What a filename suggests: `smith-pruning-basics` may be named as Smith or as Pruning Basics."""
    first, _, rest = source.slug.partition("-")
    yield from (_name(first), _name(source.slug))
    if len(words := _name(re.sub(r"-\d{4}$", "", rest))) > 1:
        yield from (words, words[:2])


class SourceNames:
    """A name counts only where it starts with a capital, so `smith` and `warfighting` name nothing."""

    def __init__(self, sources: Iterable[CorpusSource]) -> None:
        self._by_first: dict[str, list[tuple[_Name, str, bool]]] = defaultdict(list)
        for source in sources:
            names = [(name, True) for name in _certain_names(source)]
            names += [(name, not source.author) for name in _likely_names(source)]
            for name, certain in names:
                if name and not (len(name) == 1 and (len(name[0]) < 2 or _GENERIC.fullmatch(name[0]))):
                    self._by_first[name[0]].append((name, source.slug, certain))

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
        citation = _OPENING_CITATION.match(quotation.follow_on)
        earlier_citation = (
            _OPENING_CITATION.match(quotation.lead_in) if quotation.opening != quotation.lead_in else None
        )
        lead_in = quotation.lead_in[earlier_citation.end() if earlier_citation else 0 :]
        whole = f"{quotation.before} {quotation.after}"
        if whole == f"{quotation.lead_in} {quotation.follow_on}" and quotation.before == quotation.opening:
            clauses = [whole]
        elif self.named_in(quotation.opening, certainly=True):
            # Names come first here: Smith says "A", while Jones says "B".
            clauses = [citation[0] if citation else "", lead_in, whole]
        else:
            clauses = [citation[0] if citation else "", quotation.follow_on, whole]
        return next((self.named_in(c) for c in clauses if self.named_in(c, certainly=True)), [])
