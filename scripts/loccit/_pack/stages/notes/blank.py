"""The fields of a note that come from code, whoever writes the rest."""

from collections.abc import Iterator

from loccit._pack.folder.todos import todo_lines
from loccit._pack.model.notes import Depth, Note, Origin
from loccit._pack.stages.context import BuildContext
from loccit._sources.document import Document, Span
from loccit._sources.folder.volume import Volume
from loccit._sources.marks import KINDS, NOT_LIVE
from loccit._store.files import fingerprint
from loccit._store.wording import some_of

_PLACES_NAMED = 5
_SHALLOW_LINES = 30
_DEEP_LINES = 500
_DEEP_INBOUND = 5
# Some files hold a whole paragraph on each line.
_PRINTED_LINE = 100


def depth_of(build: BuildContext, volume: Volume) -> Depth:
    lines = max(len(volume.document.units), len(volume.document.text) // _PRINTED_LINE)
    if build.cross.inbound[volume.path] >= _DEEP_INBOUND or build.anchors_about(volume.path):
        return "deep"
    if lines <= _SHALLOW_LINES or volume.genre in ("config", "data"):
        return "shallow"
    return "deep" if lines > _DEEP_LINES else "standard"


def blank_note(build: BuildContext, volume: Volume, origin: Origin) -> Note:
    note = Note(
        id=fingerprint([volume.ref, origin, build.generation], 10),
        path=volume.path,
        sha256=volume.sha256,
        size=0,
        scanned_at=build.started_at,
        origin=origin,
        depth=depth_of(build, volume),
        recipe=build.settings.recipe,
    )
    describe_source(build, note, volume)
    if volume.empty:
        note.passes = ["A", "B"]
        note.does_not_cover = ["Anything: no text was found in the file."]
        note.written_confidence = "LOW" if note.unread else "HIGH"
        note.reason = "No text was found; text in the file would change that."
    return note


def describe_source(build: BuildContext, note: Note, volume: Volume) -> None:
    """Record `volume` as the note's source, wholly read apart from what its reader could not."""
    document = volume.document
    note.path, note.sha256 = volume.ref
    note.size = build.sizes[volume.path]
    note.genre, note.content, note.empty = volume.genre, volume.content, volume.empty
    note.extractor, note.end_marker = document.extractor, document.end_marker
    note.remarks = [*document.remarks, *_dead_text(document)]
    note.lines_total = note.lines_read = document.lines_total
    note.pages_total, note.pages_read = document.pages_total, document.pages_read
    note.unread = [[gap.loc, gap.reason] for gap in document.unread]
    whole = Span(0, len(document.text))
    note.todos = [
        [loc, volume.retold(line, document.locate(loc) or whole)] for loc, line in todo_lines(document)
    ]


def _dead_text(document: Document) -> Iterator[str]:
    """No claim rests on text that is not live, so the note says where that text is."""
    for kind in KINDS if document.marks else ():
        places = [u.loc for u in document.units if any(mark.kind == kind for mark in u.marks)]
        if places and kind in NOT_LIVE:
            yield f"Left out as {kind} text: {some_of(places, _PLACES_NAMED)}."


def mark_unread(note: Note, volume: Volume, spans: dict[Span, str]) -> None:
    """Take parts that no worker answered for, each with the reason, out of what counts as read."""
    document = volume.document
    indexes = {index for span in spans for index in document.units_in(span)}
    note.unread += [[document.cite(span), reason] for span, reason in spans.items()]
    if note.lines_total is not None:
        note.lines_read = note.lines_total - len(indexes)
    if note.pages_total is not None:
        pages = {document.units[index].page for index in indexes} | {gap.page for gap in document.unread}
        note.pages_read = note.pages_total - len(pages - {None})
