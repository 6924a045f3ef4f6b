"""Turning any readable file into the Markdown that is the authority for its quotations."""

import re
from dataclasses import dataclass, field

from loccit._sources.document import Document, Unit
from loccit._store.markdown import one_line

# PDFium's mark for a hyphen at the end of a line.
_LINE_END_HYPHEN = re.compile("[\ufffe\x02]\n?")


@dataclass
class Converted:
    text: str
    # The original's address of each line. A text file has none: its lines keep their numbers.
    addresses: list[str] = field(default_factory=list)

    def cite(self, start: int, end: int) -> str:
        first = self.text.count("\n", 0, start)
        lines = (first, first + self.text.count("\n", start, end))
        ends = [self.addresses[line] if self.addresses else f"L{line + 1}" for line in lines]
        return "-".join(dict.fromkeys(ends))


def convert(document: Document) -> Converted:
    if document.kind == "text":
        return Converted(f"{document.text}\n")
    lines: list[tuple[str, str]] = []
    page = None
    for unit in document.units:
        if unit.page != page and (page := unit.page):
            note = f"page {page}, read by OCR" if unit.ocr else f"page {page}"
            lines += [(_note(note), unit.loc), ("", unit.loc)]
        lines += [(line, unit.loc) for line in [*_markdown(unit).split("\n"), ""]]
    lines += [(_note(f"unread: {gap.loc}: {gap.reason}"), gap.loc) for gap in document.unread]
    return Converted("\n".join(line for line, _ in lines).rstrip("\n") + "\n", [loc for _, loc in lines])


def _markdown(unit: Unit) -> str:
    if unit.running:
        return _note(f"running: {unit.text}")
    text = _LINE_END_HYPHEN.sub("-\n", unit.shown)
    return f"## {one_line(text)}" if unit.heading else text


def _note(text: str) -> str:
    return f"<!-- {one_line(text).replace('-->', '- ->')} -->"
