"""Ruling out a book for a quotation without loading it.

A sieve is a bit for each block of a text's letters. A passage that is long enough covers whole blocks,
wherever it starts, so a text holds it only if for one starting point all those blocks have their bit.
"""

from zlib import crc32

from loccit._evidence.quotes.markdown_texts import Quotation

_BLOCK = 16
_CHECKSUM = 4


def sieve_of(letters: bytes) -> bytes:
    bits = bytearray(len(letters) // _BLOCK + 1)
    for code in _codes(letters, 0):
        # A code's lowest three bits choose the bit, and the others the byte.
        bits[(code >> 3) % len(bits)] |= 1 << (code & 7)
    return bytes(bits) + crc32(bits).to_bytes(_CHECKSUM, "big")


def is_intact(sieve: bytes) -> bool:
    return len(sieve) > _CHECKSUM and crc32(sieve[:-_CHECKSUM]) == int.from_bytes(sieve[-_CHECKSUM:], "big")


def _codes(letters: bytes, start: int) -> list[int]:
    return [crc32(letters[at : at + _BLOCK]) for at in range(start, len(letters) - _BLOCK + 1, _BLOCK)]


class Probe:
    """A quotation's longest piece, in blocks from each starting point."""

    def __init__(self, quotation: Quotation) -> None:
        letters = max((piece.letters for piece in quotation.pieces), key=len, default=b"")
        self._alignments = [_codes(letters, start) for start in range(_BLOCK)]

    def may_be_in(self, sieve: bytes) -> bool:
        size = len(sieve) - _CHECKSUM
        return any(
            all(sieve[(code >> 3) % size] >> (code & 7) & 1 for code in codes) for codes in self._alignments
        )
