"""The headings and passages of a volume, worked out once."""

from bisect import bisect_right
from functools import cached_property
from weakref import WeakKeyDictionary

from loccit._evidence.passages import Passage, heading_indexes, passages_in
from loccit._sources.document import Document
from loccit._sources.folder.genre import Genre
from loccit._sources.folder.volume import Volume


class Contents:
    def __init__(self, document: Document, genre: Genre) -> None:
        self._document = document
        self._genre = genre

    @cached_property
    def headings(self) -> list[int]:
        """The indexes of the units that are headings."""
        return heading_indexes(self._document) if self._genre == "docs" else []

    def heading_above(self, index: int) -> str:
        position = bisect_right(self.headings, index)
        return self._document.units[self.headings[position - 1]].text.strip() if position else ""

    @cached_property
    def passages(self) -> list[Passage]:
        return passages_in(self._document.live, self._genre, self.headings)


_CONTENTS: WeakKeyDictionary[Volume, Contents] = WeakKeyDictionary()


def contents_of(volume: Volume) -> Contents:
    if volume not in _CONTENTS:
        _CONTENTS[volume] = Contents(volume.document, volume.genre)
    return _CONTENTS[volume]
