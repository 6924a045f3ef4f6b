"""What a new run keeps of earlier ones: every cell whose files and question are unchanged."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from loccit._answers.table.model.records import Cell, Column, Evidence, Row, Table
from loccit._answers.table.reading.replies import evidence_at
from loccit._answers.table.reading.subjects import Subject
from loccit._evidence.pins import Follower
from loccit._evidence.place import Place
from loccit._evidence.quotes.finder import find_quote
from loccit._sources.folder.shelf import Shelf


class EarlierCells:
    """The cells of a folder's tables, found by content: a renamed file or column costs nothing."""

    def __init__(self, shelf: Shelf, tables: Iterable[Table]) -> None:
        self._shelf = shelf
        self._rows: dict[str, list[Row]] = {}
        for table in tables:
            for row in (*table.rows, *table.departed):
                self._rows.setdefault(row.basis, []).append(row)

    def of(self, subject: Subject, columns: Sequence[Column]) -> dict[str, Cell]:
        """By column ID, without corrections."""
        by_key: dict[str | None, tuple[Row, Cell]] = {}
        rows = self._rows.get(subject.basis, []) if subject.pieces else []
        # Where files have the same content, each keeps its own cells.
        for row in sorted(rows, key=lambda row: row.path != subject.path):
            for cell in (*row.cells.values(), *row.set_aside.values()):
                by_key.setdefault(cell.reading.asked, (row, cell.reading))
        carried = {c.id: self.followed(*by_key[c.key], subject) for c in columns if c.key in by_key}
        return {name: cell for name, cell in carried.items() if cell}

    def followed(self, row: Row, cell: Cell, subject: Subject) -> Cell | None:
        """A copy of `cell` that cites today's text, or None if it has lost its ground."""
        paths = dict(zip(row.files, subject.hashes, strict=False))
        evidence = [entry._replace(path=paths.get(entry.path, entry.path)) for entry in cell.evidence]
        if row.text == subject.text:
            return replace(cell, evidence=evidence)
        moved = [found for entry in evidence if (found := self._found_again(entry, subject))]
        has_new_gaps = cell.state == "absent" and subject.gaps
        if cell.state == "unread" or has_new_gaps or len(moved) < len(evidence):
            return None
        return replace(cell, evidence=moved)

    def _found_again(self, entry: Evidence, subject: Subject) -> Evidence | None:
        ref = next((ref for ref in subject.refs if ref[0] == entry.path), None)
        if not ref:
            return None
        volume = self._shelf.get(ref)
        place = Follower(volume).follow(Place(entry.citation, entry.start, entry.end, entry.pin))
        span = place.span if place else find_quote(volume.document, entry.quote or "").span
        return evidence_at(volume, span) if span else None
