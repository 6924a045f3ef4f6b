"""Picking what a document points to: links, files, other agreements, absent annexes and statutes."""

import re
from collections.abc import Iterator
from itertools import islice

from loccit._pack.cues.facts import facts_of
from loccit._pack.stages.extractive.pick import Pick, quotable
from loccit._pack.stages.extractive.prose import Prose
from loccit._sources.document import Span
from loccit._store.markdown import one_line

_MOST_OF_A_KIND = 15
_MOST_MATCHES = 2_000
_OPENING = 600
_LINK = re.compile(r"(?<=\]\()(?!#)[^\s()]{2,200}(?=\))|\bhttps?://[^\s<>()\[\]\"]{4,200}[\w/]")
_FILE = re.compile(r"(?<![\w/.:@(\\-])\w[\w./-]{0,120}\.(?:md|txt|pdf|docx?|xlsx?|pptx|csv|eml)\b")
_WORD = r"(?!(?:The|This|Each|Any|Such)\b)[A-Z][a-z][\w-]{0,20}\s"
_NAME = rf"{_WORD}(?:(?:and\s|of\s)?{_WORD}){{0,5}}"
_AGREEMENT = re.compile(rf"\b(?:[Tt]he|an?|certain)\s({_NAME}(?:Agreement|Addendum|Policy))\b(?!\s[A-Z])")
_ANNEX = re.compile(r"\b(?:Exhibit|Schedule|Annex|Appendix)\s(?:[A-Z]|\d\d?)\b(?![.-]\w)")
_STATUTE = re.compile(
    rf"\b[Tt]he\s((?:[A-Z.]{{2,4}}\s)?{_NAME}Act(?:,?\s(?:of\s)?(?:18|19|20)\d\d)?)\b"
    r"|\b\d+ (?:U\.?S\.?C|C\.?F\.?R)\b\.? ?(?:§+|[Pp]art|Section)? ?\d+(?:\.\d+)?"
    r"|\b(?:Regulation|Directive) (?:\(E[UC]\) )?(?:No\.? )?\d+/\d+"
    r"|§ ?\d+\w? (?:Abs\. \d+ )?(?:BGB|HGB|ZPO|StGB)\b"
)


def pick_references(prose: Prose) -> Iterator[Pick]:
    """An agreement or annex that the folder lacks is listed as dangling. The cross-index checks files."""
    volume, text = prose.volume, prose.volume.document.text
    folded = " ".join(text.split()).casefold()
    # A paper heads its appendices with a bare letter, so only an agreement can be seen to lack one.
    annexes = _found(_ANNEX, text) if facts_of(volume).paper.kind == "agreement" else {}
    kinds = [
        (_found(_LINK, text), True),
        # The name of a file may be that of a person.
        ({} if volume.redactor.redacts else _found(_FILE, text), True),
        (_in_full(_found(_STATUTE, text)), True),
        ({n: s for n, s in _in_full(_found(_AGREEMENT, text)).items() if not _is_itself(n, folded)}, False),
        ({n: s for n, s in annexes.items() if not _is_attached(n, text)}, False),
    ]
    for found, external in kinds:
        for name, span in islice(found.items(), _MOST_OF_A_KIND):
            if words := quotable(volume, span):
                yield Pick("reference", {"name": name, "external": external}, words)


def _found(pattern: re.Pattern[str], text: str) -> dict[str, Span]:
    """Each name with its first mention."""
    found: dict[str, Span] = {}
    for match in islice(pattern.finditer(text), _MOST_MATCHES):
        group = match.lastindex or 0
        found.setdefault(one_line(match[group]).partition("#")[0], Span(*match.span(group)))
    return found


def _in_full(found: dict[str, Span]) -> dict[str, Span]:
    """Without "the Exchange Act" where "the Securities Exchange Act of 1934" is named too."""
    words = {name: set(name.split()) for name in found}
    return {
        name: span for name, span in found.items() if not any(words[name] < other for other in words.values())
    }


def _is_itself(name: str, folded: str) -> bool:
    name = name.casefold()
    is_title = re.search(rf"(?<!the )(?<!\ba )(?<!\ban )\b{re.escape(name)}", folded[:_OPENING])
    return bool(is_title) or f"this {name}" in folded


def _is_attached(name: str, text: str) -> bool:
    kind, _, number = name.partition(" ")
    heading = rf"(?m)(?:^\W{{0,40}}(?i:{kind})|{kind.upper()}|\s\s{kind})\s+\W?{number}\b"
    return bool(re.search(heading, text))
