"""How much text a worker would have to read, for the estimate that comes before a run."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from loccit._sources.document import Document, UnreadableError
from loccit._sources.limits import read_limited
from loccit._sources.read import count_pages, read_documents
from loccit._sources.reading.sniff import format_of

# A subagent is asked for a last word, which sends its order and its reply to the model a second time.
HOST_REPEATS = 2
_CHARACTERS_PER_PAGE = 3_000
_UNCOUNTED_PAGES = 10
_MOST_DOCUMENTS_READ = 200
_BYTES_TO_TELL_FORMAT = 8_192


class TextSize(NamedTuple):
    characters: int
    pdfs: int
    pages: int


def text_size(paths: Iterable[Path]) -> TextSize:
    """About how much text these files hold. Nothing is written, and no OCR runs on a PDF or a picture.

    A document's bytes say nothing of its text, since one photo outweighs a book. So documents are read, or
    an even sample of them if they are many.
    """
    characters = pdfs = pages = 0
    documents = []
    for path in paths:
        try:
            kind = format_of(path.name, read_limited(path, _BYTES_TO_TELL_FORMAT))
        except UnreadableError:
            # Its opening alone may mislead.
            kind = "document"
        if kind == "text":
            characters += path.stat().st_size
        elif kind == "picture":
            characters += _CHARACTERS_PER_PAGE
        elif kind == "pdf":
            pdfs += 1
            pages += count_pages(path) or _UNCOUNTED_PAGES
        else:
            documents.append(path)
    return TextSize(characters + pages * _CHARACTERS_PER_PAGE + _characters_in(documents), pdfs, pages)


def _characters_in(documents: list[Path]) -> int:
    count = min(len(documents), _MOST_DOCUMENTS_READ)
    if not count:
        return 0
    sample = [(documents[number * len(documents) // count], "") for number in range(count)]
    results = read_documents(sample, cache=None)
    return (
        sum(len(result.text) for result in results if isinstance(result, Document)) * len(documents) // count
    )
