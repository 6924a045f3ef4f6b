"""Terms, acronyms and entities that three or more files use, each with one line of a source."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from loccit._evidence.passages import cut_to
from loccit._evidence.sentences import sentence_around
from loccit._pack.model.findings import GlossaryEntry
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.markdown import one_line, shorten

_FEWEST_FILES = 3
_DEFINITION, _SIGNATURE, _MERE_USE, _OUTSIDE_PROSE = range(4)
_LONGEST_LINE = 240
_NEIGHBOURS, _NEIGHBOURHOOD = 4, 80
_DEFINED = re.compile(r"[\"“]\*{0,2}([A-Z][\w-]+(?: [A-Z][\w-]+){0,4})\*{0,2}[\"”]")
_PHRASE = re.compile(r"\b[A-Z][a-zß-ÿ]+(?: [A-Z][a-zß-ÿ]+){1,4}\b")
# An acronym stands between ordinary words, which a heading or a clause in capitals does not.
_ACRONYM = re.compile(r"(?:(?<=[a-z] )|(?<=\())[A-Z]{2,6}\b(?![ ,]+[A-Z]{2}|[.-]\w|,? \d{5})")
_ROMAN_NUMERAL = re.compile(r"X{0,3}(?:IX|IV|V?I{0,3})")
_OPENER = re.compile(
    r"^(?:(?:The|This|These|That|Such|Each|Either|Neither|Any|All|An|If|In|On|At|By|For|To|No|Your?|Our|Its|And"
    r"|Upon|When|Unless|Except|Dear|Der|Die|Das|Les?|La|El) )+"
)
_IDENTIFIER = re.compile(r"[A-Za-z_]\w{4,}")
_DISTINCTIVE = re.compile(r"[a-zA-Z0-9]_[a-zA-Z]|[a-z][A-Z]|[A-Z]{2}[a-z]")
_MEANS = re.compile(r"[\"”*]* (?:shall )?(?:means?|refers? to|is an?)\b|[\"”*]*\)")


class _Entry(NamedTuple):
    """A lower rank is a better line: a definition comes before a mere use."""

    rank: int
    source: str
    loc: str
    line: str


class Glossary:
    """Takes volumes one at a time, so that a split folder need not be in memory at once."""

    def __init__(self) -> None:
        self._users: defaultdict[str, list[str]] = defaultdict(list)
        self._definitions: Counter[str] = Counter()
        self._entries: dict[str, _Entry] = {}
        self._identifiers: Counter[str] = Counter()

    def add(self, volumes: Iterable[Volume]) -> "Glossary":
        for volume in volumes:
            if volume.redactor.withholds(volume):
                continue
            if volume.genre == "docs":
                self._add_prose(volume)
            else:
                self._add_code(volume)
        return self

    def entries(self) -> list[GlossaryEntry]:
        found: list[GlossaryEntry] = []
        for term, entry in self._entries.items():
            files = len(self._users.get(term, []))
            if self._definitions[term] == 1:
                files += self._identifiers[term]
            if files >= _FEWEST_FILES and entry.rank != _OUTSIDE_PROSE:
                found.append(
                    {
                        "term": term,
                        "files": files,
                        "source": entry.source,
                        "loc": entry.loc,
                        "line": entry.line,
                    }
                )
        return sorted(found, key=lambda entry: (entry["term"].casefold(), entry["term"]))

    def _add_prose(self, volume: Volume) -> None:
        text = volume.document.live_text
        places: dict[str, tuple[int, int]] = {}
        for pattern in (_DEFINED, _PHRASE, _ACRONYM):
            for match in pattern.finditer(text):
                term = _OPENER.sub("", match[match.lastindex or 0])
                if (pattern is _PHRASE and " " not in term) or _ROMAN_NUMERAL.fullmatch(term):
                    continue
                rank = _DEFINITION if _MEANS.match(text, match.end(match.lastindex or 0)) else _MERE_USE
                if rank == _MERE_USE and not _is_in_prose(text, *match.span()):
                    rank = _OUTSIDE_PROSE
                place = (rank, match.start())
                places[term] = min(places.get(term, place), place)
        for term, (rank, offset) in places.items():
            if volume.redactor.redacts and "[" in volume.retold(term, _sentence_around(text, offset)):
                continue
            self._users[term].append(volume.path)
            if term not in self._entries or rank < self._entries[term].rank:
                span = _sentence_around(text, offset)
                loc = volume.document.cite(span)
                line = volume.retold(one_line(volume.words(span)), span)
                self._entries[term] = _Entry(rank, volume.path, loc, line)

    def _add_code(self, volume: Volume) -> None:
        self._identifiers.update(set(_IDENTIFIER.findall(volume.document.text)))
        for symbol in volume.outline.symbols if volume.outline else []:
            if symbol.public and not symbol.parent and _DISTINCTIVE.search(symbol.name):
                self._definitions[symbol.name] += 1
                line = volume.retold(shorten(symbol.signature, _LONGEST_LINE), Span(0, 0))
                self._entries[symbol.name] = _Entry(_SIGNATURE, volume.path, f"L{symbol.line}", line)


def _is_in_prose(text: str, start: int, end: int) -> bool:
    """Whether half the words around it are in lower case, as those of an address or a signature are not."""
    before = text[max(0, start - _NEIGHBOURHOOD) : start].rpartition("\n")[2].split()[-_NEIGHBOURS:]
    after = text[end : end + _NEIGHBOURHOOD].partition("\n")[0].lstrip(".,;:)").split()[:_NEIGHBOURS]
    words = [*before, *after]
    return bool(words) and 2 * sum(word[0].islower() for word in words) >= len(words)


def _sentence_around(text: str, offset: int) -> Span:
    """The sentence of the term at `offset`, from no earlier than its line, and cut to fit an entry."""
    start, end = sentence_around(text, Span(offset, offset + 1), 2 * _LONGEST_LINE)
    start = max(start, text.rfind("\n", start, offset) + 1)
    if start < (earliest := offset - _LONGEST_LINE // 2):
        start = text.find(" ", earliest, offset) + 1 or offset
    span = cut_to(text, Span(start, end), _LONGEST_LINE)
    return Span(span.start, span.start + len(text[span.start : span.end].rstrip()))
