"""A converted source as the document that the checker reads."""

import re
from dataclasses import replace

from loccit._corpus.quotes.texts import without_notes
from loccit._sources.document import Document
from loccit._sources.read import document_from_bytes

_PAGE_NOTE = re.compile(r"<!-- page (\d{1,6})\b.* -->")


def name_of(slug: str) -> str:
    """What findings and orders call a source."""
    return f"{slug}.md"


def source_document(converted: str) -> Document:
    """Its live words on the same lines, each with its page where conversion noted pages."""
    document = document_from_bytes(without_notes(converted).encode(), "source.md")
    units, page = [], None
    for unit, line in zip(document.units, converted.split("\n"), strict=False):
        if note := _PAGE_NOTE.fullmatch(line):
            page = int(note[1])
        units.append(unit._replace(page=page) if page else unit)
    return replace(document, units=units, pages_total=page)
