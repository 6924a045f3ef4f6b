"""What a question is answered from. Every piece has a place in a source, and code has found that place."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

from loccit._errors import RefusalError
from loccit._evidence.search.index import Passage, SearchIndex
from loccit._pack.render.note_lines import linked_notes, report_entries, without_links
from loccit._pack.stored.open import Pack
from loccit._pack.use.asking.records import Located, Piece, Statement
from loccit._pack.use.library import Library, Scope, SearchHit
from loccit._pack.use.rules import showable
from loccit._sources.document import Document, Span
from loccit._store.markdown import shorten

_NOTE_LINES = 24
_FEWEST_LINES = 10
_SEARCHED_PASSAGES, _CITED_PASSAGES = 8, 6
_LONGEST_PASSAGE = 2_000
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


class EvidenceFinder:
    def __init__(self, library: Library, pack: Pack) -> None:
        self.library = library
        self.pack = pack
        # Lines of notes that were passed over, because their citation leads nowhere.
        self.unresolved: set[str] = set()

    def document(self, piece: Located) -> Document:
        volume = self.library.volume(piece["path"])
        if not volume or volume.sha256 != piece["sha256"]:
            raise RefusalError(f"{piece['path']} has changed since this order was placed. Ask again.")
        return volume.document

    def cited_text(self, piece: Located) -> str:
        return self.document(piece).live_text[piece["start"] : piece["end"]]

    def shown_text(self, piece: Piece) -> str:
        volume = None if piece["note"] else self.library.volume(piece["path"])
        span = Span(piece["start"], piece["end"])
        text = piece["note"] or self.document(piece).shown(span)
        if volume and volume.redactor.redacts:
            return volume.redactor.mask_at(text, volume, span)
        return showable(self.pack, text)

    def in_notes(self, queries: list[str]) -> list[Piece]:
        """The best lines, and the other side of every conflict that one of them is part of."""
        hits = self._search(queries, "notes", _NOTE_LINES)
        lines = [(hit["path"], hit["citation"], hit["excerpt"]) for hit in hits]
        # A question about the folder as a whole shares no word with the notes.
        for path in self.library.noted[: max(_FEWEST_LINES - len(lines), 0)]:
            lines.append((path, self.library.note(path).purpose.loc, self.library.note(path).purpose.text))
        pieces = self.located(lines)
        for path, loc in [side for conflict in self.conflicts_about(pieces) for side in conflict.places]:
            noted = [
                (path, loc, line.text) for line in self.library.note(path).key_content if line.loc == loc
            ]
            volume = self.library.volume(path)
            if noted:
                pieces += self.located(noted)
            elif volume and (span := self._span(path, volume.document, loc)):
                pieces.append(self._passage(path, volume.document, span))
        return _once(pieces)

    def in_sources(self, queries: list[str], noted: list[Piece], statements: list[Statement]) -> list[Piece]:
        """The passages that the best lines cite, and those that a search of the sources finds."""
        cited: list[Located] = [*(place for statement in statements for place in statement["places"]), *noted]
        pieces = [
            self._passage(piece["path"], self.document(piece), Span(piece["start"], piece["end"]))
            for piece in cited[:_CITED_PASSAGES]
        ]
        for hit in self._search(queries, "sources", _SEARCHED_PASSAGES):
            volume = self.library.volume(hit["path"])
            if volume and (span := volume.document.locate(hit["citation"])):
                at = volume.document.text.find(hit["excerpt"].strip("…")[:_EXCERPT_OPENING], *span)
                if span.end - span.start > _LONGEST_PASSAGE:
                    span = Span(max(span.start, at - _LONGEST_PASSAGE // 4), span.end)
                pieces.append(self._passage(hit["path"], volume.document, span))
        return _once(pieces)

    def background(self, queries: list[str]) -> list[str]:
        """The lines of INDEX, GLOSSARY and CONFLICTS that fit the question best."""
        passages = [Passage(entry.report, without_links(entry.markdown)) for entry in self._entries]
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

        conflicts = [entry for entry in self._entries if entry.report == "CONFLICTS.md"]
        touched = [entry for entry in conflicts if any(touches(*side) for side in entry.places)]
        return touched[:_MOST_CONFLICTS]

    def notices(self) -> list[str]:
        altered = [name for name in _REPORTS if not self.pack.is_intact(name)]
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
        sources = {file: path for path, file in self.pack.note_files.items()}
        withheld, entries = self.library.withheld, []
        for name in filter(self.pack.is_intact, _REPORTS):
            for title, text in report_entries(self.pack.text(name)):
                places = [(sources[file], loc) for file, loc in linked_notes(text) if file in sources]
                is_telling = name != "INDEX.md" or title.startswith(_TELLING_SECTIONS)
                is_outdated = any(path in withheld for path, _ in places) if places else bool(withheld)
                if is_telling and not is_outdated:
                    entries.append(ReportEntry(name, text, places))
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
        if document.kind == "pdf" and (self.pack.imported or self.library.note(path).carried_over):
            # Another tool counts a page's paragraphs its own way, so only the page can be relied on.
            pages = set(map(int, _PAGE.findall(loc)))
            units = [at for at, unit in enumerate(document.units) if unit.page in pages]
            return document.span_of(units[0], units[-1]) if units else None
        if span := document.locate(loc):
            return span
        spans = [document.locate(part.strip()) for part in _BETWEEN_CITATIONS.split(loc)]
        found = list(filter(None, spans))
        return Span(min(found).start, max(s.end for s in found)) if len(found) == len(spans) else None

    def _passage(self, path: str, document: Document, span: Span) -> Piece:
        units = document.units_in(span)
        whole = document.span_of(units[0], units[-1])
        if whole.end - whole.start > _LONGEST_PASSAGE:
            # Cut between words, so that half of a number never passes for a number.
            start = max(whole.start, document.text.rfind(" ", span.start - _LONGEST_WORD, span.start) + 1)
            if span.start - start > _LONGEST_WORD:
                start = span.start
            end = min(whole.end, start + _LONGEST_PASSAGE)
            space = document.text.rfind(" ", end - _LONGEST_WORD, end)
            whole = Span(start, space if space > start and end < whole.end else end)
        sha256 = self.library.sources[path].sha256
        assert sha256
        return _piece(path, sha256, document.cite(whole), whole, None)


def _piece(path: str, sha256: str, loc: str, span: Span, note: str | None) -> Piece:
    return {"path": path, "sha256": sha256, "loc": loc, "start": span.start, "end": span.end, "note": note}


def _once(pieces: list[Piece]) -> list[Piece]:
    return list({(p["path"], p["start"], p["end"], p["note"]): p for p in pieces}.values())
