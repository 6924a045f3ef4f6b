"""What the reports of one pack share: its record, and links to its notes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from loccit._audit.record import Spot
from loccit._pack.model.layout import GENERATED_BY
from loccit._pack.model.notes import Claim, Note
from loccit._pack.model.record import Record
from loccit._pack.model.redactor import PLAIN, PackRedactor
from loccit._pack.model.settings import Settings
from loccit._store.markdown import escape, frontmatter, link

# A paragraph, a heading or a list of lines.
Block = str | list[str]


def page(title: str, *blocks: Block) -> str:
    """A report. Empty blocks are left out."""
    texts = [block if isinstance(block, str) else "\n".join(block) for block in blocks if any(block)]
    return "\n\n".join([f"{frontmatter(GENERATED_BY)}\n# {title}", *texts]) + "\n"


@dataclass
class View:
    name: str
    record: Record
    settings: Settings
    # Each source's note, relative to the reports.
    note_files: dict[str, str]
    redactor: PackRedactor = PLAIN

    @cached_property
    def basis(self) -> str:
        return self.record.basis

    @cached_property
    def claims(self) -> dict[str, tuple[Note, Claim]]:
        return self.record.claims_by_id()

    @cached_property
    def notes(self) -> dict[str, Note]:
        return {note.id: note for note in self.record.notes}

    def link(self, path: str) -> str:
        return link(path, self.note_files[path]) if path in self.note_files else escape(path)

    def cite(self, path: str, loc: str) -> str:
        return f"{self.link(path)} → src ({loc})"

    def cite_together(self, places: Iterable[tuple[str, str]]) -> str:
        """Each file of the (path, location) pairs once, with all its locations."""
        by_file: dict[str, list[str]] = {}
        for path, loc in dict.fromkeys(places):
            by_file.setdefault(path, []).append(loc)
        return "; ".join(self.cite(path, ", ".join(locs)) for path, locs in by_file.items())

    def link_of(self, spot: Spot) -> str:
        return self.link(self.notes[spot.note].path) if spot.note in self.notes else "a file that has changed"


def corrections_since(view: View, basis: str | None) -> str:
    """Names the corrections that alone have changed the notes since `basis`; nothing if there are none."""
    paths = view.record.corrected_since(basis)
    files = paths[0] if len(paths) == 1 else f"{len(paths)} files"
    return f"the user's change to the claims on {files}" if paths else ""
