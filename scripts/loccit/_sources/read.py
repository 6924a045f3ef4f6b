"""Reading any file as a `Document`, with its secrets masked.

Plain text is read in place. Every other format is read in a separate process, and may be cached.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from loccit._sources.document import Document, UnreadableError
from loccit._sources.formats.plain import read_plain
from loccit._sources.limits import process_count, read_limited
from loccit._sources.reading.signatures import is_pdf
from loccit._sources.reading.sniff import format_of
from loccit._store.files import sha256_of

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

    from loccit._sources.reading.reader_process import Readers

__all__ = ["UnreadableError", "count_pages", "document_from_bytes", "read_document", "read_documents"]


def read_document(path: Path, *, cache: Path | None = None) -> Document:
    """Read one file. Without `cache`, nothing stored is trusted and nothing is written."""
    return document_from_bytes(read_limited(path), str(path), cache=cache)


def document_from_bytes(data: bytes, name: str, *, cache: Path | None = None) -> Document:
    """Read a file's content. `name` appears in errors, and its suffix settles what the content cannot."""
    try:
        if format_of(name, data) == "text":
            return read_plain(data, name)
        from loccit._sources.reading.reader_process import SHARED

        return _read_apart(data, name, cache, SHARED)
    except UnreadableError as error:
        raise UnreadableError(error.reason, name) from None


def read_documents(
    files: Sequence[tuple[Path, str]], *, cache: Path | None
) -> Iterator[Document | UnreadableError]:
    """Read each (path, SHA-256), in order. Only a few files are in memory at once, however many there are.

    A file that no longer has its hash is an error: its text would be recorded under the wrong one.
    """
    batch = _Batch(cache)
    ahead: deque[Document | UnreadableError | Future[Document | UnreadableError]] = deque()
    try:
        for path, sha256 in files:
            ahead.append(batch.start(path, sha256))
            while ahead and (len(ahead) > batch.processes * 3 or isinstance(ahead[0], Document)):
                yield _settled(ahead.popleft())
        while ahead:
            yield _settled(ahead.popleft())
    finally:
        batch.close()


def count_pages(path: Path) -> int | None:
    """A PDF's number of pages, without extracting them; None for other files and for damaged ones."""
    try:
        if not is_pdf(path.name, read_limited(path, 1024)):
            return None
        from loccit._sources.reading.reader_process import SHARED

        return int(SHARED.run({"task": "count"}, read_limited(path))[0]["pages"])
    except UnreadableError:
        return None


class _Batch:
    """Threads that each wait for one reader process. They start with the first file that needs them."""

    def __init__(self, cache: Path | None) -> None:
        self.processes = process_count()
        self._cache = cache
        self._pool: tuple[ThreadPoolExecutor, Readers] | None = None

    def start(
        self, path: Path, sha256: str
    ) -> "Document | UnreadableError | Future[Document | UnreadableError]":
        try:
            data = read_limited(path)
            if sha256 and sha256_of(data) != sha256:
                raise UnreadableError("it changed while the folder was being read. Run again.")
            if format_of(path.name, data) == "text":
                return read_plain(data, path.name)
        except UnreadableError as error:
            return UnreadableError(error.reason, str(path))
        if not self._pool:
            from concurrent.futures import ThreadPoolExecutor

            from loccit._sources.reading.reader_process import Readers

            self._pool = ThreadPoolExecutor(self.processes), Readers()
        threads, readers = self._pool
        return threads.submit(self._read, data, path, readers)

    def _read(self, data: bytes, path: Path, readers: "Readers") -> Document | UnreadableError:
        try:
            return _read_apart(data, path.name, self._cache, readers)
        except UnreadableError as error:
            return UnreadableError(error.reason, str(path))

    def close(self) -> None:
        if self._pool:
            threads, readers = self._pool
            threads.shutdown(wait=False, cancel_futures=True)
            readers.close()
            threads.shutdown()
            readers.close()


def _settled(
    outcome: "Document | UnreadableError | Future[Document | UnreadableError]",
) -> Document | UnreadableError:
    return outcome if isinstance(outcome, Document | UnreadableError) else outcome.result()


def _read_apart(data: bytes, name: str, cache: Path | None, readers: "Readers") -> Document:
    from loccit._sources.reading.cache import cache_entry, store
    from loccit._sources.reading.document_json import load_document
    from loccit._sources.reading.ocr import find_tesseract

    tesseract = find_tesseract()
    entry = cache and cache_entry(cache, sha256_of(data), name, tesseract)
    try:
        if entry and (cached := load_document(read_limited(entry))):
            return cached
    except UnreadableError:
        pass  # Not cached yet.
    reply, stored = readers.run({"task": "read", "name": name, "tesseract": tesseract}, data)
    if entry and reply["repeatable"]:
        store(entry, stored)
    document = load_document(stored)
    assert document
    return document
