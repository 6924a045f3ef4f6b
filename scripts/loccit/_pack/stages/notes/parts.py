"""The parts in which orders show a long file."""

from loccit._evidence.chunks import pack_chunks
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume


def parts_of(volume: Volume, room: int | None) -> list[Span]:
    return pack_chunks(volume.document.text, room)


def part_title(volume: Volume, span: Span) -> str:
    if span == Span(0, len(volume.document.text)):
        return f"{volume.path}, whole"
    return f"{volume.path}, only the part {volume.document.cite(span)}"
