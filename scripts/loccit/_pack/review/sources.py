"""A pack's sources as they are today, with the places of its claims found in them again."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property

from loccit._evidence.pins import Follower
from loccit._evidence.quotes.finder import find_live_quote
from loccit._pack.model import layout
from loccit._pack.model.notes import Claim, Note
from loccit._pack.model.record import Record
from loccit._pack.stages.notes.claims import cited_span
from loccit._pack.stored.open import Pack
from loccit._review.records import State
from loccit._review.source import ShownSource
from loccit._sources.document import Document, Span
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import Survey
from loccit._sources.folder.volume import Volume
from loccit._store.files import cache_folder


@dataclass
class NotedSource:
    path: str
    state: State
    note: Note | None
    volume: Volume | None
    # Why there is no text or no note.
    problem: str
    shown: ShownSource
    # Of the file as it is today.
    sha256: str | None

    @cached_property
    def spans(self) -> dict[str, list[Span]]:
        """Where each claim's quote stands today; for an imported claim, the lines that it cites."""
        return {claim.id: self._spans_of(claim) for claim in (self.note.claims if self.note else [])}

    def _spans_of(self, claim: Claim) -> list[Span]:
        if not self.volume:
            return []
        if claim.origin == "imported":
            return self._cited_by(claim, self.volume.document)
        if self.state == "current" and claim.quote and self._is_at_its_place(claim):
            return [claim.place.span]
        place = self._follower.follow(claim.place)
        if claim.quote is None:
            return [place.span] if place else []
        match = find_live_quote(self.volume.document, claim.quote, (place or claim.place).loc)
        return [match.span] if match.found and match.span else []

    def lines_cited_by(self, claim: Claim) -> list[Span]:
        """All that a claim cites, if that is several lines: its quote may be from only one of them."""
        if not self.volume or self.state != "current" or self.spans[claim.id] != [claim.place.span]:
            return []
        span = cited_span(self.volume, claim)
        units_in = self.volume.document.units_in
        return [span] if len(units_in(span)) > len(units_in(claim.place.span)) else []

    def _is_at_its_place(self, claim: Claim) -> bool:
        assert self.volume
        return self.volume.live_words(claim.place.span) == claim.quote

    def _cited_by(self, claim: Claim, document: Document) -> list[Span]:
        """Another tool numbers a page's paragraphs its own way, so there the whole page stands in."""
        if self.state != "current" or not claim.place.loc:
            return []
        spans = []
        for loc in claim.place.loc.split(","):
            if document.kind == "pdf":
                spans.append(_whole_page(document, loc.strip().partition(" ")[0]))
            elif document.kind != "document":
                spans.append(document.locate(loc.strip()))
        return [span for span in spans if span]

    @cached_property
    def _follower(self) -> Follower:
        assert self.volume
        return Follower(self.volume)

    @cached_property
    def unread_spans(self) -> list[Span]:
        """Text that is there, and that no writer of the note saw."""
        if not self.volume or not self.note or self.state != "current":
            return []
        document, note = self.volume.document, self.note
        if note.origin == "imported":
            return _beyond_reach(document, note)
        holes = {(gap.loc, gap.reason) for gap in document.unread}
        locs = [loc for loc, reason in note.unread if (loc, reason) not in holes]
        # A page that was a hole at the build has text now if OCR has been installed since.
        return [span for loc in locs if (span := document.locate(loc) or _whole_page(document, loc))]


def _whole_page(document: Document, loc: str) -> Span | None:
    units = [index for index, unit in enumerate(document.units) if f"p{unit.page}" == loc]
    return document.span_of(units[0], units[-1]) if units else None


def _beyond_reach(document: Document, note: Note) -> list[Span]:
    """An imported note says only how much was read. Its producer reads from the start."""
    last = len(document.units) - 1
    first = last + 1
    if document.kind == "text" and (note.lines_read or 0) < (note.lines_total or 0):
        first = note.lines_read or 0
    elif note.pages_read is not None and note.pages_read < (note.pages_total or 0):
        first = bisect_left([unit.page or 0 for unit in document.units], note.pages_read + 1)
    return [document.span_of(first, last)] if first <= last else []


def open_sources(pack: Pack, record: Record, survey: Survey) -> dict[str, NotedSource]:
    """Every file that the pack answers for or that has appeared since, by path."""
    notes, medical = {note.path: note for note in record.notes}, pack.is_medical
    then = pack.source_hashes
    today = survey.counted
    shelf = Shelf(pack.root, None if medical else cache_folder(layout.context_of(pack.root)))
    volumes = shelf.read([source for path, source in today.items() if path in notes])
    sources = {}
    for path in sorted({*notes, *then, *today}):
        note, found = notes.get(path), today.get(path)
        state: State
        if not found:
            state, problem = "gone", "The file is gone, or is now left out."
        elif not note and path not in then:
            state, problem = "new", "The file was added after the build, so it has no note."
        elif found.sha256 != (note.sha256 if note else then[path]):
            state, problem = "changed", found.skipped or ""
        elif path not in volumes:
            recorded = pack.sources.get(path, {}).get("skipped")
            state, problem = "unreadable", str(found.skipped or recorded or "Its note is missing or edited.")
        else:
            state, problem = "current", ""
        volume = volumes.get(path)
        shown = ShownSource(None, private=medical)
        if found and volume:
            shown = ShownSource.of(volume, pack.root / found.entry.path, private=medical)
        sources[path] = NotedSource(
            path, state, note, volume, problem, shown, found.sha256 if found else None
        )
    return sources
