"""The text of a source: reading or capturing it, and finding old quotes in it."""

from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

from loccit._evidence.quotes.finder import find_live_quote
from loccit._kb.files.project import Project
from loccit._kb.files.provenance import QuoteRecord, has_scheme, is_url
from loccit._sources.document import Document, Unread, UnreadableError
from loccit._sources.folder.hashing import hash_file
from loccit._sources.reading.document_json import load_unit
from loccit._store.files import read_json, sha256_of, write_json


class Material(NamedTuple):
    document: Document
    sha256: str
    """Of a file's bytes; of the extracted text for anything else, since markup changes at every visit."""
    origin: str = "file"
    etag: str = ""
    last_modified: str = ""
    modified_on: str = ""


def file_path(project: Project, locator: str) -> Path:
    return project.root / locator


def current_hash(project: Project, locator: str) -> str:
    try:
        return hash_file(file_path(project, locator))
    except (OSError, ValueError) as error:
        missing = isinstance(error, FileNotFoundError | NotADirectoryError)
        reason = "not found" if missing else str(getattr(error, "strerror", error)).lower()
        raise UnreadableError(reason, locator) from None


def read_file(project: Project, locator: str, *, cached: bool = True) -> Material:
    from loccit._sources.read import read_document

    sha256 = current_hash(project, locator)
    cache = project.cache.parent if cached else None
    document = read_document(file_path(project, locator), cache=cache)
    return Material(document, sha256, "inline" if locator.startswith(".context/ingest/inline/") else "file")


def from_bytes(data: bytes, name: str, origin: str, *validators: str) -> Material:
    from loccit._sources.read import document_from_bytes

    document = document_from_bytes(data, name)
    return Material(document, sha256_of(document.text), origin, *validators)


def obtain(project: Project, locator: str, sha256: str = "") -> Material:
    """A file as it is now. Anything else as the pass captured it under `sha256`, or fetched afresh."""
    if not has_scheme(locator):
        material = read_file(project, locator)
    elif captured := recall(project, locator, sha256):
        material = captured
    elif is_url(locator):
        from loccit._kb.sources.fetch import fetch

        reply = fetch(locator)
        validators = (reply.etag, reply.last_modified, reply.modified_on)
        material = from_bytes(reply.body or b"", reply.file_name, "fetched", *validators)
        capture(project, locator, material)
    else:
        raise UnreadableError("its text has not been handed over. Use `kb source text`.", locator)
    if not material.document.text.strip():
        reasons = "; ".join(dict.fromkeys(gap.reason for gap in material.document.unread))
        raise UnreadableError(reasons or "it holds no text", locator)
    return material


def _capture_path(project: Project, locator: str, sha256: str) -> Path:
    return project.cache / f"{sha256_of(locator + sha256)[:32]}.json"


def capture(project: Project, locator: str, material: Material) -> None:
    document = {field.name: getattr(material.document, field.name) for field in fields(Document)}
    stored = {**material._asdict(), "document": document}
    write_json(_capture_path(project, locator, material.sha256), stored, durable=False)


def recall(project: Project, locator: str, sha256: str) -> Material | None:
    path = _capture_path(project, locator, sha256)
    if not path.is_file():
        return None
    stored = read_json(path)
    document = stored.pop("document")
    document["units"] = [load_unit(unit) for unit in document["units"]]
    document["unread"] = [Unread(*gap) for gap in document["unread"]]
    material = Material(Document(**document), **stored)
    return material if sha256_of(material.document.text) == sha256 else None


class QuoteChanges(NamedTuple):
    broken: list[str]
    moved: dict[str, str]
    """The new address of each quote that is still there, but elsewhere."""


def quotes_of(source: str, quotes: Mapping[str, QuoteRecord]) -> list[QuoteRecord]:
    return [record for record in quotes.values() if record["source"].casefold() == source.casefold()]


def recheck(material: Material, records: list[QuoteRecord]) -> QuoteChanges:
    """Look again for each quote that was taken from another version of the source."""
    changes = QuoteChanges([], {})
    for record in records:
        if record["sha256"] == material.sha256:
            continue
        match = find_live_quote(material.document, record["quote"], record["locator"])
        if not match.found:
            match = find_live_quote(material.document, record["quote"])
        if not match.found:
            changes.broken.append(record["id"])
        elif match.citation and match.citation != record["locator"]:
            changes.moved[record["id"]] = match.citation
    return changes
