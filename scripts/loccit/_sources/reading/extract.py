"""Choosing a file's reader by its content, and running it."""

import gc
from collections import deque
from importlib import import_module
from typing import Any

from loccit._sources.document import Document, UnreadableError
from loccit._sources.formats.flow import Flow, Job
from loccit._sources.formats.plain import read_plain
from loccit._sources.marks import after_replacing
from loccit._sources.reading.ocr import Tesseract
from loccit._sources.reading.signatures import suffix_of
from loccit._sources.reading.sniff import ReadAsTextError, format_of, format_of_compound
from loccit._sources.reading.versions import READERS
from loccit._sources.secrets.masking import MASK, mask_secrets, masked_at, secret_ranges

_OBJECTS_PER_COLLECTION = 50_000


def extract(data: bytes, name: str, tesseract: Tesseract | None) -> tuple[Document, bool]:
    """The masked document, and whether reading it again would give the same."""
    # Readers make many small objects and few cycles, so the collector's usual pace wastes time.
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    flow = Flow(Job(_read_into, tesseract, _read_markup))
    _read_into(data, name, flow)
    document = flow.finish()
    if document.kind != "text":
        _mask(document)
    if tesseract and any(unit.ocr for unit in document.units):
        document.extractor += f", {tesseract.version}"
    return document, flow.job.repeatable


def _read_into(data: bytes, name: str, flow: Flow) -> None:
    kind = format_of(name, data)
    if kind == "text":
        flow.document = read_plain(data, name)
        return
    try:
        if kind == "zip":
            from loccit._sources.formats.package import format_of_package

            kind = format_of_package(data, name)
        elif kind == "compound":
            kind = format_of_compound(suffix_of(name), data)
        module, version = READERS[kind]
        reader: Any = import_module(f"loccit._sources.formats.{module}")
        flow.document.extractor = f"{kind}/{version}{getattr(reader, 'LIBRARY', '')}"
        reader.read(data, flow)
    except ReadAsTextError:
        flow.document = read_plain(data, name)
    except (UnreadableError, MemoryError):
        raise
    except ImportError as error:
        flow.job.repeatable = False
        raise UnreadableError(f"its reader needs {error.name}, which is missing. Reinstall Loccit.") from None
    except Exception as error:
        # Parsers meet damage with whatever exception is nearest. Its message could quote the file.
        raise UnreadableError(
            f"the {kind} file is damaged or cut short ({type(error).__name__}). Save or download it again."
        ) from error


def _read_markup(text: str, flow: Flow) -> None:
    from loccit._sources.formats.html import read_markup

    read_markup(text, flow)


def _mask(document: Document) -> None:
    """Mask the whole text at once, since a private key runs over many paragraphs."""
    secrets = deque(secret_ranges("\n".join([unit.text for unit in document.units])))
    start = 0
    for index, unit in enumerate(document.units):
        own = []
        while secrets and secrets[0][0] < start + len(unit.text):
            first, last = secrets.popleft()
            own.append((first - start, last - start))
        if own:
            marks = after_replacing(unit.marks, own, len(MASK))
            document.units[index] = unit._replace(text=masked_at(unit.text, own), marks=marks)
        start += len(unit.text) + 1
    document.unread = [gap._replace(reason=mask_secrets(gap.reason)) for gap in document.unread]
    document.remarks = list(map(mask_secrets, document.remarks))
    document.end_marker = document.end_marker and mask_secrets(document.end_marker)
