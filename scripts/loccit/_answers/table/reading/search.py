"""The passages of one row's files that best match a question."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing

from loccit._answers.table.model.records import Column
from loccit._answers.table.reading.subjects import Piece
from loccit._evidence.passages import cut_to
from loccit._evidence.search.passages import passages_of
from loccit._evidence.search.ranking import add_passages, create_tables, search_passages
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume

_LONGEST_PASSAGE = 1_200
_WORDS_TO_PLACE = 30


def best_passages(volumes: Sequence[Volume], columns: Sequence[Column], count: int) -> list[list[Piece]]:
    """For each column, up to `count` passages, the best first."""
    by_path = {volume.path: volume for volume in volumes}
    with closing(sqlite3.connect(":memory:")) as database:
        create_tables(database)
        for volume in volumes:
            add_passages(database, volume.path, passages_of(volume.document))
        hits = [search_passages(database, f"{c.title} {c.question} {c.notes}", count) for c in columns]
    return [[_piece(by_path[hit.path], hit.citation, hit.excerpt) for hit in found] for found in hits]


def _piece(volume: Volume, citation: str, excerpt: str) -> Piece:
    text = volume.document.text
    span = volume.document.locate(citation) or Span(0, len(text))
    if span.end - span.start > _LONGEST_PASSAGE:
        # The words that matched may stand late in a long paragraph.
        start = text.find(excerpt.strip("… ")[:_WORDS_TO_PLACE], *span)
        span = cut_to(text, Span(max(start, span.start), span.end), _LONGEST_PASSAGE)
    return Piece(volume.path, volume.sha256, span)
