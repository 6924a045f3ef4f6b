"""Picking a source file's purpose, symbols and imports, and a data file's key lines."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import islice

from loccit._evidence.sentences import first_sentence
from loccit._pack.stages.extractive.pick import (
    LONGEST_QUOTED_LINE,
    Pick,
    line_span,
    quotable,
    quotable_lines,
    verbatim,
)
from loccit._sources.code.symbols import Outline, Symbol
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.markdown import one_line, shorten

_MOST_SETTINGS = 25
_MOST_ROWS = 5
_MOST_NAMED = 5
# A private symbol is still listed if it runs on for more lines than this.
_SHORT_SYMBOL_LINES = 5
_LONGEST_SIGNATURE = 140
_LONGEST_DOC = 240
_LONGEST_ROW = 300
_TEST_NAME = re.compile(r"[tT]est[_A-Z]")
_DECORATION = re.compile(r"\[(?:Picture|Header|Footer)\b[^\]]*\]")
_CELL = re.compile(r"\w[^|\t]*")
_SETTING = re.compile(
    r"""(?:export |def |function |CREATE \w+ )?["']?([\w./@-]+)["']? ?(?:[:=]\s*[^\s{\[]|\()"""
)


def pick_from_code(volume: Volume, outline: Outline) -> Iterator[Pick]:
    yield from _purpose(volume, outline)
    hidden = {symbol.name for symbol in outline.symbols if not symbol.public and not symbol.parent}

    @cache
    def opening_of(line: int) -> Span | None:
        return quotable(volume, line_span(volume, line - 1), LONGEST_QUOTED_LINE)

    for symbol in outline.symbols:
        is_wanted = symbol.public and symbol.parent not in hidden
        is_block = not symbol.parent and symbol.end_line - symbol.line > _SHORT_SYMBOL_LINES
        if not is_wanted and not is_block:
            continue
        if words := opening_of(symbol.line):
            last = min(max(symbol.line, symbol.end_line), len(volume.document.units))
            yield Pick(
                "key", _symbol_fields(symbol), words, volume.document.span_of(symbol.line - 1, last - 1)
            )
    lines = {entry.module: entry.line for entry in reversed(outline.imports)}
    for module, line in lines.items():
        if words := opening_of(line):
            yield Pick("reference", {"name": module, "external": True}, words)


def _purpose(volume: Volume, outline: Outline) -> Iterator[Pick]:
    names = [symbol.name for symbol in outline.symbols if symbol.public and not symbol.parent]
    if outline.doc and outline.doc_line:
        text, first = _first_sentence(outline.doc), outline.doc_line - 1
    elif names:
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        text, first = f"Defines {', '.join(names[:_MOST_NAMED])}{more}.", outline.symbols[0].line - 1
    else:
        text, first = "", 0
    for words, span in islice(quotable_lines(volume, first), 1):
        yield Pick("purpose", {"text": text or f"Opens with: {verbatim(volume, words, span)}"}, words)


def _symbol_fields(symbol: Symbol) -> dict[str, str]:
    signature = shorten(symbol.signature, _LONGEST_SIGNATURE).replace("`", "'")
    if signature.endswith(("=", "[", "(", "{", ",")):
        signature += " …"
    return {
        "type": "test" if _TEST_NAME.match(symbol.name) else "symbol",
        "name": f"{symbol.parent}.{symbol.name}" if symbol.parent else symbol.name,
        "text": f"`{signature}` {_first_sentence(symbol.doc or '')}",
    }


def _first_sentence(text: str) -> str:
    sentence = first_sentence(one_line(text.strip().split("\n\n")[0]), any_case=True)
    return shorten(sentence.replace("``", "`"), _LONGEST_DOC)


def pick_from_data(volume: Volume) -> Iterator[Pick]:
    """The opening line; then a table's first and last rows, or a file's settings."""
    units = volume.document.units
    filled = [index for index, unit in enumerate(units) if _DECORATION.sub("", unit.text).strip(" |\t")]
    # An export may put a title or a comment above the names of its columns.
    with_cells = (index for index in filled[:_MOST_ROWS] if len(_CELL.findall(units[index].text)) > 1)
    first = next(with_cells, None) if volume.genre == "data" else None
    for words, span in islice(quotable_lines(volume, first or next(iter(filled), 0)), 1):
        kind = "row" if volume.genre == "data" else "line"
        if len(filled) != 1:
            kind += "s"
        text = f"{len(filled)} {kind} with text, opening with: {verbatim(volume, words, span)}"
        yield Pick("purpose", {"text": text}, words)
    if volume.genre != "data":
        yield from islice(_settings(volume), _MOST_SETTINGS)
        return
    sheets: dict[str, list[int]] = {}
    for index in filled:
        sheets.setdefault(units[index].loc.rpartition("!")[0], []).append(index)
    for sheet, rows in sheets.items():
        for index in sorted({*rows[:_MOST_ROWS], rows[-1]}):
            name = {rows[-1]: "last row", rows[0]: "first row"}.get(index, "row")
            yield from _line_pick(volume, line_span(volume, index), f"{sheet} {name}")


def _settings(volume: Volume) -> Iterator[Pick]:
    for index, unit in enumerate(volume.document.units):
        if match := _SETTING.match(unit.text.lstrip()):
            yield from _line_pick(volume, line_span(volume, index), match[1])


def _line_pick(volume: Volume, span: Span, name: str) -> Iterator[Pick]:
    if words := quotable(volume, span, _LONGEST_ROW):
        yield Pick("key", {"name": name, "text": verbatim(volume, words, span)}, words)
