"""What a judge is shown: whole files, parts of long ones, or passages with their lead-in and heading."""

import sqlite3
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing

from loccit._answers.check.judging.stage import Shown
from loccit._answers.families.kin import Kin
from loccit._evidence.contents import contents_of
from loccit._evidence.passages import cut_to
from loccit._evidence.search.passages import passages_of
from loccit._evidence.search.ranking import add_passages, create_tables, search_passages
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume

# The characters of source text in one order.
ORDER_TEXT = 80_000
# Parts overlap, so that no clause is seen only in halves.
_OVERLAP = 2_000
_BEFORE, _AFTER = 400, 300
_LEAD_IN_REACH = 3_000
_OPENING = 300
_HITS = 5
_LONGEST_HIT = 2_500
# About what the passages for one statement come to.
SEARCHED_TEXT = 8_000


def whole(volume: Volume) -> Shown:
    return Shown(volume.path, volume.sha256, (Span(0, len(volume.document.text)),))


def with_later(shown: tuple[Shown, ...], kin: Kin, volumes: Mapping[str, Volume]) -> tuple[Shown, ...]:
    """These texts, and the files that change them: whole, as far as half an order has room."""
    texts = {text.path: text for text in shown}
    later = dict.fromkeys(path for text in shown for path in kin.later_than(text.path) if path in volumes)
    for path in later:
        text = volumes[path].document.text
        spans = [cut_to(text, Span(0, len(text)), ORDER_TEXT // 2 // len(later))]
        spans += [span for other in shown if other.path == path for span in other.spans]
        texts[path] = Shown(path, volumes[path].sha256, _merged(spans))
    return tuple(sorted(texts.values())) if later else shown


def bundles(volumes: Iterable[Volume], room: int = ORDER_TEXT) -> list[tuple[Shown, ...]]:
    """All of the text, in as few orders as hold it."""
    packed: list[list[Shown]] = []
    for part in sorted(
        (part for volume in volumes for part in _parts(volume, room)), key=lambda part: -part.size
    ):
        roomy = (bundle for bundle in packed if sum(text.size for text in bundle) + part.size <= room)
        if (bundle := next(roomy, None)) is not None:
            bundle.append(part)
        else:
            packed.append([part])
    return [tuple(sorted(bundle)) for bundle in packed]


def _parts(volume: Volume, room: int) -> Iterator[Shown]:
    text, start = volume.document.text, 0
    while True:
        span = cut_to(text, Span(start, len(text)), room)
        yield Shown(volume.path, volume.sha256, (span,))
        if span.end == len(text):
            return
        start = span.end - min(_OVERLAP, room // 8)


def passages(places: Iterable[tuple[Volume, Span]]) -> tuple[Shown, ...]:
    """Each place with what a reader needs around it, and its file's opening, which says what the file is."""
    spans: defaultdict[Volume, list[Span]] = defaultdict(list)
    for volume, span in places:
        spans[volume] += _in_context(volume, span)
    return tuple(sorted(Shown(v.path, v.sha256, _merged(found)) for v, found in spans.items()))


def _in_context(volume: Volume, span: Span) -> Iterator[Span]:
    document = volume.document
    text = document.text
    yield cut_to(text, Span(0, len(text)), _OPENING)
    if not text:
        return
    start = max(text.rfind(edge, 0, max(0, span.start - _BEFORE)) for edge in " \n") + 1
    end = cut_to(text, Span(span.end, len(text)), _AFTER).end
    yield Span(max(start, span.start - 2 * _BEFORE), end)
    headings = contents_of(volume).headings
    if position := bisect_right(headings, document.units_in(span)[0]):
        yield document.span_of(headings[position - 1], headings[position - 1])
    # "The tenant shall not:" governs a list, however far up it stands.
    if (colon := text.rfind(":\n", max(0, span.start - _LEAD_IN_REACH), span.start)) >= 0:
        yield Span(max(text.rfind("\n", 0, colon) + 1, colon - _BEFORE), colon + 1)


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start <= merged[-1].end + 2:
            merged[-1] = Span(merged[-1].start, max(merged[-1].end, span.end))
        else:
            merged.append(span)
    return tuple(merged)


def searched(queries: Sequence[tuple[str, Sequence[Volume]]]) -> list[list[tuple[Volume, Span]]]:
    """The best passages for each query, among its volumes."""
    volumes = {volume.path: volume for _, among in queries for volume in among}
    results = []
    with closing(sqlite3.connect(":memory:")) as database:
        create_tables(database)
        for path, volume in volumes.items():
            add_passages(database, path, passages_of(volume.document))
        for query, among in queries:
            paths = [volume.path for volume in among] if len(among) < len(volumes) else None
            hits = search_passages(database, query, _HITS, paths)
            found = [
                (volumes[hit.path], _span_of(volumes[hit.path], hit.citation, hit.excerpt)) for hit in hits
            ]
            results.append(found)
    return results


def _span_of(volume: Volume, citation: str, excerpt: str) -> Span:
    text = volume.document.text
    start, end = volume.document.locate(citation) or Span(0, 0)
    if end - start > _LONGEST_HIT:
        start = max(start, text.find(" ".join(excerpt.split()[1:5]), start, end) - _LONGEST_HIT // 2)
    return cut_to(text, Span(start, end), _LONGEST_HIT)
