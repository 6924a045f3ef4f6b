"""Outlines of many source files, spread over the reader processes when that pays."""

import json
from collections.abc import Sequence

from loccit._sources.code.outline import Import, Outline, Symbol
from loccit._sources.code.symbols import outline
from loccit._sources.document import UnreadableError
from loccit._sources.limits import process_count

# Below this, starting the processes takes longer than the parsing that they would share.
_CHARACTERS_WORTH_SPREADING = 1_000_000


def outlines(files: Sequence[tuple[str, str]]) -> list[Outline | None]:
    """What `outline` gives for each (name, text), in order."""
    processes = process_count()
    if processes < 2 or sum(len(text) for _, text in files) < _CHARACTERS_WORTH_SPREADING:
        return [outline(name, text) for name, text in files]
    from concurrent.futures import ThreadPoolExecutor

    from loccit._sources.reading.reader_process import SHARED

    def apart(name: str, text: str) -> Outline | None:
        try:
            _, reply = SHARED.run({"task": "outline", "name": name}, text.encode("utf-8", "surrogatepass"))
        except UnreadableError:
            return outline(name, text)  # A pack must not depend on where its files were parsed.
        return _loaded(reply)

    threads = ThreadPoolExecutor(processes)
    try:
        return list(threads.map(apart, *zip(*files, strict=True)))
    finally:
        threads.shutdown(cancel_futures=True)


def _loaded(reply: bytes) -> Outline | None:
    if not (fields := json.loads(reply)):
        return None
    language, symbols, imports, doc, doc_line = fields
    imported = [Import(module, tuple(names), line) for module, names, line in imports]
    return Outline(language, [Symbol(*symbol) for symbol in symbols], imported, doc, doc_line)
