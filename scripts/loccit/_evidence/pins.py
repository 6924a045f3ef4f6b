"""Citations that can follow their text when it moves.

A pin holds hashes and counts, never words, so it serves where no source text may be kept. It covers the
heading above the cited lines too: the same words under another heading may mean something else.
"""

import re
from collections import defaultdict
from functools import lru_cache
from zlib import crc32

from loccit._evidence.contents import contents_of
from loccit._evidence.place import Place
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import sha256_of, to_bytes

_INK = re.compile(r"\S")
_HASH_LENGTH = 10


# The symbols of a minified file all cite one long line, which would be hashed again for each.
@lru_cache(maxsize=1)
def place_at(volume: Volume, words: Span, cited: Span | None = None) -> Place:
    """The place of `words`, cited as the units around `cited`, or around themselves."""
    document = volume.document
    filled = [index for index in document.units_in(cited or words) if _is_filled(volume, index)]
    filled = filled or list(document.units_in(words))
    whole = document.span_of(filled[0], filled[-1])
    skip = _ink(document.text[whole.start : words.start])
    first = _line_hash(document.units[filled[0]].text)
    pin = f"{len(filled)}:{first}:{_lines_hash(volume, filled)}:{skip}:{_ink(volume.words(words))}"
    return Place(document.cite(whole), words.start, words.end, pin)


class Follower:
    """Finds places again in a later version of their source."""

    def __init__(self, volume: Volume) -> None:
        self._volume = volume
        units = volume.document.units
        self._filled = [index for index in range(len(units)) if _is_filled(volume, index)]
        self._positions: defaultdict[str, list[int]] = defaultdict(list)
        for position, index in enumerate(self._filled):
            self._positions[_line_hash(units[index].text)].append(position)

    def follow(self, place: Place) -> Place | None:
        """`place` in this version, or None unless all of its cited text is still there, unchanged."""
        if not place.pin:
            return None
        count, first, lines, skip, length = place.pin.split(":")
        document = self._volume.document
        runs = [self._filled[start : start + int(count)] for start in self._positions.get(first, [])]
        spans = [document.span_of(run[0], run[-1]) for run in runs if _lines_hash(self._volume, run) == lines]
        if not spans:
            return None
        whole = min(spans, key=lambda span: max(span.start - place.start, place.start - span.end, 0))
        ink = [match.start() for match in _INK.finditer(document.text, *whole)]
        words = ink[int(skip) : int(skip) + int(length)]
        return Place(document.cite(whole), words[0], words[-1] + 1, place.pin) if words else None


def _is_filled(volume: Volume, index: int) -> bool:
    text = volume.document.units[index].text
    return bool(text) and not text.isspace()


def _ink(text: str) -> int:
    return len("".join(text.split()))


def _line_hash(line: str) -> str:
    return f"{crc32(to_bytes(line.rstrip())) & 0xFFFF:x}"


def _lines_hash(volume: Volume, indexes: list[int]) -> str:
    units = volume.document.units
    lines = [
        contents_of(volume).heading_above(indexes[0]),
        *[units[index].text.rstrip() for index in indexes],
    ]
    return sha256_of("\n".join(lines))[:_HASH_LENGTH]
