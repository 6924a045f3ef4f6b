"""Finding the passages or claims that are most like some text, during a build."""

from collections.abc import Iterable, Mapping

from loccit._evidence.contents import contents_of
from loccit._evidence.passages import Passage
from loccit._evidence.search.index import Passage as IndexedText
from loccit._evidence.search.index import SearchIndex
from loccit._pack.model.notes import Claim, Note
from loccit._sources.folder.volume import Volume


def _index(texts: Mapping[str, list[str]]) -> SearchIndex:
    """An index in memory in which a hit's citation is its position in its file's list."""
    index = SearchIndex()
    index.sync(
        dict.fromkeys(texts, ""),
        lambda paths: ([IndexedText(str(n), text) for n, text in enumerate(texts[path])] for path in paths),
    )
    return index


class PassageFinder:
    def __init__(self, volumes: Mapping[str, Volume]) -> None:
        self._volumes = volumes
        self._index = _index(
            {path: [v.words(p.span) for p in contents_of(v).passages] for path, v in volumes.items()}
        )

    def find(self, text: str, count: int, path: str | None = None) -> list[tuple[Volume, Passage]]:
        hits = self._index.search(text, top_k=count, path=path)
        return [
            (self._volumes[hit.path], contents_of(self._volumes[hit.path]).passages[int(hit.citation)])
            for hit in hits
        ]


class ClaimFinder:
    def __init__(self, notes: Iterable[Note]) -> None:
        self._notes = {note.path: (note, note.key_claims) for note in notes}
        self._index = _index({path: [c.line for c in claims] for path, (_, claims) in self._notes.items()})

    def find(self, text: str, count: int, path: str | None = None) -> list[tuple[Note, Claim]]:
        found = [
            (self._notes[hit.path], int(hit.citation))
            for hit in self._index.search(text, top_k=count, path=path)
        ]
        return [(note, claims[position]) for (note, claims), position in found]
