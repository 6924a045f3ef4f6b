"""How much of a folder an answer rests on."""

from collections.abc import Sequence
from typing import NamedTuple

from loccit._pack.use.asking.evidence import EvidenceFinder
from loccit._pack.use.asking.records import Piece


class Extent(NamedTuple):
    """Only a `complete` reading can show that the folder lacks something, or that a list is whole."""

    text: str
    files: int
    read_whole: int
    complete: bool


def whole_reading(read: int, files: int) -> Extent:
    return Extent(f"read {read:,} of {files:,} files whole", files, read, read == files)


def extent_of(finder: EvidenceFinder, evidence: Sequence[Piece]) -> Extent:
    whole, files = finder.read_whole(evidence), finder.file_count
    reading = whole_reading(len(whole), files)
    rest = [piece for piece in evidence if piece["path"] not in whole]
    notes, passages = ([p for p in rest if bool(p["note"]) == is_note] for is_note in (True, False))
    gapped = [piece for piece in passages if finder.is_whole(piece)]
    passages = [piece for piece in passages if piece not in gapped]

    def among(pieces: list[Piece]) -> str:
        return f"{len({piece['path'] for piece in pieces}):,} of {files:,} files"

    parts = [reading.text] if whole else []
    if gapped:
        parts.append(f"read all that is readable in {among(gapped)}")
    if passages:
        parts.append(f"searched; read {len(passages):,} passages from {among(passages)}")
    if notes and finder.all_notes and all(piece in evidence for piece in finder.all_notes):
        parts.append(f"read the whole notes on {among(notes)}")
    elif notes:
        parts.append(f"searched; read {len(notes):,} lines of the notes on {among(notes)}")
    return reading._replace(text="; ".join(parts) or f"searched {files:,} files, and found no passage")
