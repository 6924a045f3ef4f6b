"""What a question is answered from. Every piece has a place in a source, and code has found that place."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

from loccit._errors import RefusalError
from loccit._evidence.passages import cut_to
from loccit._evidence.search.index import Passage, SearchIndex
from loccit._pack.render.finding_reports import REJECTED
from loccit._pack.render.note_lines import linked_notes, report_entries, without_links
from loccit._pack.use.asking.records import Located, Piece
from loccit._pack.use.library import Library, Scope, SearchHit
from loccit._pack.use.rules import showable
from loccit._sources.document import Document, Span, Unit
from loccit._sources.folder.survey import pictures_and_archives
from loccit._sources.folder.volume import Volume
from loccit._store.markdown import shorten

# The characters of evidence in one order.
ORDER_TEXT = 80_000
_NOTE_LINES = 24
_FEWEST_LINES = 10
_SEARCHED_PASSAGES, _CITED_PASSAGES = 24, 6
LONGEST_PASSAGE = 2_000
_BACKGROUND_LINES = 8
_LONGEST_BACKGROUND_LINE = 700
_MOST_CONFLICTS = 5
_MOST_UNRESOLVED_NAMED = 5
# How much of a hit's excerpt is looked for in its source.
_EXCERPT_OPENING = 200
# How far back a cut looks for a space.
_LONGEST_WORD = 50
_PAGE = re.compile(r"\bp\.? ?(\d{1,6})")
_REPORTS = ("INDEX.md", "GLOSSARY.md", "CONFLICTS.md")
# The other sections of INDEX.md repeat the notes or describe the build.
_TELLING_SECTIONS = ("Summary", "Open questions", "Corpus does NOT cover", "Dangling references")
_BETWEEN_CITATIONS = re.compile("[,;]")


class ReportEntry(NamedTuple):
    """A line of a report, with the sources and citations that it links."""

    report: str
    markdown: str
    places: list[tuple[str, str]]
    heading: str

    @property
    def place(self) -> str:
        """Without its heading, a line of "Does NOT cover" would say the opposite."""
        return f'{self.report}, under "{self.heading}"' if self.heading else self.report


class EvidenceFinder:
    """`notes` is the pack, unless there is none or the question is to be answered from the sources."""

    def __init__(self, library: Library, *, from_sources: bool) -> None:
        self.library = library
        self.pack = library.pack
        self.notes = None if from_sources else library.pack
        # Lines of notes that were passed over, because their citation leads nowhere.
        self.unresolved: set[str] = set()

    def volume(self, piece: Located) -> Volume:
        volume = self.library.volume(piece["path"])
        if not volume or volume.sha256 != piece["sha256"]:
            raise RefusalError(f"{piece['path']} has changed since this order was placed. Ask again.")
        return volume

    def document(self, piece: Located) -> Document:
        return self.volume(piece).document

    def cited_text(self, piece: Located) -> str:
        return self.document(piece).live_text[piece["start"] : piece["end"]]

    def shown_text(self, piece: Piece) -> str:
        volume = None if piece["note"] else self.library.volume(piece["path"])
        span = Span(piece["start"], piece["end"])
        text = piece["note"] or self.document(piece).shown(span)
        if volume and volume.redactor.redacts:
            return volume.redactor.mask_at(text, volume, span)
        return showable(self.pack, text)

    def shown_lines(self, piece: Piece) -> list[Unit]:
        """A long piece of a source, unit by unit. In a medical folder each is masked."""
        document, units = self.document(piece), []
        for index in document.units_in(span_of(piece)):
            start, end = document.span_of(index, index)
            part = piece.copy()
            part["start"], part["end"] = max(start, piece["start"]), min(end, piece["end"])
            if text := self.shown_text(part).rstrip():
                units.append(Unit(document.units[index].loc, text))
        return units

    def is_whole(self, piece: Piece) -> bool:
        return not piece["note"] and span_of(piece) == (0, len(self.document(piece).text))

    def whole_files(self, evidence: Sequence[Piece]) -> list[str]:
        return list(dict.fromkeys(piece["path"] for piece in evidence if self.is_whole(piece)))

    def read_whole(self, evidence: Sequence[Piece]) -> list[str]:
        """The files that the evidence holds from end to end, with no gap in what could be read of them."""
        return self.whole_files([p for p in evidence if self.is_whole(p) and not self.document(p).unread])

    @property
    def file_count(self) -> int:
        """A picture or an archive that was not opened may hold a document, so it counts too."""
        return len({*self.library.sources, *pictures_and_archives(self.library.survey.sources)})

    def all_sources(self) -> list[Piece]:
        """Every file whole, if that fits an order."""
        pieces: list[Piece] = []
        size = 0
        for volume in filter(None, map(self.library.volume, self.library.sources)):
            size += len(volume.document.text) + len(volume.path)
            if size > ORDER_TEXT:
                return []
            pieces.append(self.stretch(volume, "", ORDER_TEXT))
        return pieces

    def stretch(self, volume: Volume, at: str, room: int) -> Piece:
        """As much of a file as there is room for, from an address or else from its start."""
        document = volume.document
        start = (document.locate(at) if at else None) or Span(0, 0)
        span = cut_to(document.text, Span(start.start, len(document.text)), room)
        return _piece(volume.path, volume.sha256, document.cite(span) if document.text else "", span, None)

    @cached_property
    def all_notes(self) -> list[Piece]:
        """Every line of every note, if that fits an order."""
        lines: list[tuple[str, str, str]] = []
        size = 0
        for path in self.library.noted:
            own = [(path, line.citation, line.text) for line in self.library.note(path).passages(path)]
            lines += own
            size += sum(len("".join(line)) for line in own)
            if size > ORDER_TEXT:
                return []
        return self.located(lines)

    def in_notes(self, queries: list[str]) -> list[Piece]:
        """The best lines, and the other side of every conflict that one of them is part of."""
        if not self.notes:
            return []
        hits = self._search(queries, "notes", _NOTE_LINES)
        lines = [(hit["path"], hit["citation"], hit["excerpt"]) for hit in hits]
        # A question about the folder as a whole shares no word with the notes.
        for path in self.library.noted[: max(_FEWEST_LINES - len(lines), 0)]:
            lines.append((path, self.library.note(path).purpose.loc, self.library.note(path).purpose.text))
        return self.with_other_sides(self.located(lines))

    def with_other_sides(self, noted_pieces: list[Piece]) -> list[Piece]:
        pieces = list(noted_pieces)
        for path, loc in [side for conflict in self.conflicts_about(pieces) for side in conflict.places]:
            noted = [
                (path, loc, line.text) for line in self.library.note(path).key_content if line.loc == loc
            ]
            volume = self.library.volume(path)
            if noted:
                pieces += self.located(noted)
            elif volume and (span := self._span(path, volume.document, loc)):
                pieces.append(self._passage(path, volume.document, span))
        return once(pieces)

    def passage_at(self, place: Located) -> Piece:
        return self._passage(place["path"], self.document(place), span_of(place))

    def in_sources(self, queries: list[str], noted: list[Piece]) -> list[Piece]:
        """The passages that the best lines cite, and those that a search of the sources finds."""
        pieces = list(map(self.passage_at, noted[:_CITED_PASSAGES]))
        for hit in self._search(queries, "sources", _SEARCHED_PASSAGES):
            volume = self.library.volume(hit["path"])
            if volume and (span := volume.document.locate(hit["citation"])):
                at = volume.document.text.find(hit["excerpt"].strip("…")[:_EXCERPT_OPENING], *span)
                if span.end - span.start > LONGEST_PASSAGE:
                    span = Span(max(span.start, at - LONGEST_PASSAGE // 4), span.end)
                pieces.append(self._passage(hit["path"], volume.document, span))
        return once(pieces)

    def background(self, queries: list[str]) -> list[str]:
        """The lines of INDEX, GLOSSARY and CONFLICTS that fit the question best."""
        passages = [Passage(entry.place, without_links(entry.markdown)) for entry in self._entries]
        with SearchIndex() as index:
            index.sync({"reports": ""}, lambda _: [passages])
            hits = index.search(" ".join(queries), top_k=_BACKGROUND_LINES)
        return [
            f"{hit.citation}: {shorten(showable(self.pack, hit.excerpt), _LONGEST_BACKGROUND_LINE)}"
            for hit in hits
        ]

    def conflicts_about(self, pieces: Sequence[Located]) -> list[ReportEntry]:
        def touches(path: str, loc: str) -> bool:
            near = [piece for piece in pieces if piece["path"] == path]
            span = self._span(path, self.document(near[0]), loc) if near else None
            return bool(span and any(span.start < p["end"] and p["start"] < span.end for p in near))

        conflicts = [
            entry for entry in self._entries if entry.report == "CONFLICTS.md" and entry.heading != REJECTED
        ]
        touched = [entry for entry in conflicts if any(touches(*side) for side in entry.places)]
        return touched[:_MOST_CONFLICTS]

    def notices(self) -> list[str]:
        if not self.notes:
            return []
        altered = [name for name in _REPORTS if not self.notes.is_intact(name)]
        return [
            *(f"Withheld, because it was altered or removed after the build: {name}." for name in altered),
            *self.library.drift_notices(),
            *(
                f"Passed over, because the source has no such place: {at}."
                for at in sorted(self.unresolved)[:_MOST_UNRESOLVED_NAMED]
            ),
        ]

    @cached_property
    def _entries(self) -> list[ReportEntry]:
        """An entry that draws on a withheld note is withheld with it."""
        if not self.notes:
            return []
        sources = {file: path for path, file in self.notes.note_files.items()}
        withheld, entries = self.library.withheld, []
        for name in filter(self.notes.is_intact, _REPORTS):
            for title, text in report_entries(self.notes.text(name)):
                places = [(sources[file], loc) for file, loc in linked_notes(text) if file in sources]
                is_telling = name != "INDEX.md" or title.startswith(_TELLING_SECTIONS)
                is_outdated = any(path in withheld for path, _ in places) if places else bool(withheld)
                if is_telling and not is_outdated:
                    entries.append(ReportEntry(name, text, places, title))
        return entries

    def _search(self, queries: list[str], scope: Scope, count: int) -> list[SearchHit]:
        """Each query's best hit, then each one's second, and so on."""
        ranks = zip_longest(*(self.library.search(query, scope, count) for query in queries))
        hits = {(hit["path"], hit["citation"], hit["excerpt"]): hit for hit in chain(*ranks) if hit}
        return list(hits.values())[:count]

    def located(self, lines: Iterable[tuple[str, str, str]]) -> list[Piece]:
        pieces = []
        for path, loc, text in lines:
            volume = self.library.volume(path) if loc else None
            if volume and (span := self._span(path, volume.document, loc)):
                pieces.append(_piece(path, volume.sha256, loc, span, showable(self.pack, text)))
            elif loc:
                self.unresolved.add(f"{path} ({loc})")
        return pieces

    def _span(self, path: str, document: Document, loc: str) -> Span | None:
        if document.kind == "pdf" and self._is_noted_by_another_tool(path):
            # Another tool counts a page's paragraphs its own way, so only the page can be relied on.
            pages = set(map(int, _PAGE.findall(loc)))
            units = [at for at, unit in enumerate(document.units) if unit.page in pages]
            return document.span_of(units[0], units[-1]) if units else None
        if span := document.locate(loc):
            return span
        spans = [document.locate(part.strip()) for part in _BETWEEN_CITATIONS.split(loc)]
        found = list(filter(None, spans))
        return Span(min(found).start, max(s.end for s in found)) if len(found) == len(spans) else None

    def _is_noted_by_another_tool(self, path: str) -> bool:
        if not self.notes or path not in self.library.noted:
            return False
        return self.notes.imported or self.library.note(path).carried_over

    def _passage(self, path: str, document: Document, span: Span) -> Piece:
        units = document.units_in(span)
        whole = document.span_of(units[0], units[-1])
        if whole.end - whole.start > LONGEST_PASSAGE:
            # Cut between words, so that half of a number never passes for a number.
            start = max(whole.start, document.text.rfind(" ", span.start - _LONGEST_WORD, span.start) + 1)
            if span.start - start > _LONGEST_WORD:
                start = span.start
            end = min(whole.end, start + LONGEST_PASSAGE)
            space = document.text.rfind(" ", end - _LONGEST_WORD, end)
            whole = Span(start, space if space > start and end < whole.end else end)
        sha256 = self.library.sources[path].sha256
        assert sha256
        return _piece(path, sha256, document.cite(whole), whole, None)


def span_of(piece: Located) -> Span:
    return Span(piece["start"], piece["end"])


def _piece(path: str, sha256: str, loc: str, span: Span, note: str | None) -> Piece:
    return {"path": path, "sha256": sha256, "loc": loc, "start": span.start, "end": span.end, "note": note}


def once(pieces: list[Piece]) -> list[Piece]:
    return list({(p["path"], p["start"], p["end"], p["note"]): p for p in pieces}.values())
