"""Extracted text, kept by the hash of its source and of everything else that shapes it."""

from collections.abc import Collection
from contextlib import suppress
from functools import cache
from pathlib import Path

from loccit import __version__
from loccit._bundle import PACKAGE
from loccit._errors import RefusalError
from loccit._sources.reading.ocr import Tesseract
from loccit._sources.reading.signatures import suffix_of
from loccit._store.files import confined, fingerprint, sha256_of, write_atomic

_FOLDER = "text"
_LIBRARIES = ("pypdfium2", "pillow", "chardet", "xlrd", "olefile", "compressed-rtf")


def cache_entry(cache: Path, sha256: str, name: str, tesseract: Tesseract | None) -> Path | None:
    """Where a file's text is kept, or None if a symlink would lead that place out of the cache."""
    variant = fingerprint([_readers_version(), suffix_of(name), tesseract and tesseract[1:]])
    try:
        return confined(cache, f"{_FOLDER}/{sha256}-{variant}.json")
    except RefusalError:
        return None


def store(entry: Path, data: bytes) -> None:
    with suppress(OSError):  # A full or read-only cache costs time, not results.
        write_atomic(entry, data, durable=False)


def prune_cache(cache: Path, keep: Collection[str]) -> None:
    """Delete the text of every source whose hash is not in `keep`, so that it does not outlive the source."""
    for entry in confined(cache, _FOLDER).glob(f"{'[0-9a-f]' * 64}-*.json"):
        if entry.name[:64] not in keep:
            entry.unlink(missing_ok=True)


@cache
def _readers_version() -> str:
    """Changes with the readers' own code, so that no fix, least of all to masking, meets stale text."""
    from importlib.metadata import PackageNotFoundError, version

    parts = [
        __version__,
        *(sha256_of(path.read_bytes()) for path in sorted((PACKAGE / "_sources").rglob("*.py"))),
    ]
    for library in _LIBRARIES:
        with suppress(PackageNotFoundError):
            parts.append(version(library))
    return fingerprint(parts)
