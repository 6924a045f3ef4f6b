"""A `Document` as JSON, for the cache and for the way back from a reader process."""

import json
from dataclasses import fields
from typing import Any

from loccit._sources.document import Document, Unit, Unread
from loccit._sources.marks import Mark

SCHEMA_VERSION = 1


def dump_document(document: Document) -> bytes:
    values = {field.name: getattr(document, field.name) for field in fields(document)}
    return json.dumps({"schema_version": SCHEMA_VERSION, **values}, separators=(",", ":")).encode()


def load_unit(stored: list[Any]) -> Unit:
    """A unit from JSON, which keeps neither its tuples nor their names. Earlier releases stored no marks."""
    unit = Unit(*stored)
    return unit._replace(marks=tuple(Mark(*mark) for mark in unit.marks))


def load_document(data: bytes) -> Document | None:
    """The document, or None if `data` is not one that this release wrote."""
    try:
        values = json.loads(data)
        if values.pop("schema_version") != SCHEMA_VERSION:
            return None
        values["units"] = [load_unit(unit) for unit in values["units"]]
        values["unread"] = [Unread(*gap) for gap in values["unread"]]
        document = Document(**values)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    is_sound = all(isinstance(unit.loc, str) and isinstance(unit.text, str) for unit in document.units)
    return document if is_sound else None
