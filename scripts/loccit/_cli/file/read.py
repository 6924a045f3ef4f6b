"""`loccit read` and `loccit quote`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from loccit._cli.inputs import read_batch
from loccit._cli.output import finish, json_option, print_json, warn
from loccit._errors import InputError
from loccit._sources.document import Document, Unit
from loccit._sources.formats.plain import split_rows
from loccit._sources.limits import read_stream
from loccit._sources.marks import NOT_LIVE, MarkKind
from loccit._sources.read import document_from_bytes, read_document
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.markdown import shorten

_MOST_WARNINGS = 20

at_option = click.option("--at", metavar="LOC", help="An address, such as L3-L5, 'p3 ¶2' or 'Sheet1!B2:D14'.")


class _QuoteResult(NamedTuple):
    """The fields of `quote --json`."""

    found: bool
    citation: str | None
    moved: bool
    reason: str | None
    nearest: str | None
    nearest_citation: str | None
    ocr: bool
    marked: tuple[MarkKind, ...]


def open_document(file: str) -> Document:
    if file == "-":
        return document_from_bytes(read_stream(sys.stdin.buffer, "standard input"), "standard input")
    return read_document(Path(file))


@click.command()
@click.argument("file")
@at_option
@json_option
def read(file: str, at: str | None, as_json: bool) -> None:
    """Print FILE (- for standard input) as addressed units, and name what cannot be read."""
    document = open_document(file)
    units = document.units if at is None else _units_at(document, file, at)
    result = {
        "kind": document.kind,
        "extractor": document.extractor,
        "lines_total": document.lines_total,
        "pages_total": document.pages_total,
        "pages_read": document.pages_read,
        "end_marker": document.end_marker,
        "units": [_unit_json(unit) for unit in units] if as_json else [],
        "unread": [gap._asdict() for gap in document.unread],
        "remarks": document.remarks,
    }
    if not as_json:
        warn_of_gaps(document, file)
        for remark in document.remarks:
            warn(f"{file}: {remark}")
    finish(as_json, result, map(_unit_line, units))


def _unit_json(unit: Unit) -> dict[str, object]:
    return unit._asdict() | {"marks": [mark._asdict() for mark in unit.marks]}


def _unit_line(unit: Unit) -> str:
    label = f"{unit.loc}, OCR" if unit.ocr else unit.loc
    return f"[{label}] {unit.shown}"


def _units_at(document: Document, file: str, at: str) -> list[Unit]:
    if span := document.locate(at):
        return [document.units[index] for index in document.units_in(span)]
    # A whole page is too loose for a citation, but is a fair thing to ask to see.
    page = at.strip("() ").lower()
    units = [unit for unit in document.units if f"p{unit.page}" == page]
    if units or any(gap.loc == page for gap in document.unread):
        return units
    if not document.units:
        raise InputError(f"{file}: there is no {at}, since the file has no readable text. Leave out --at.")
    first, last = document.units[0].loc, document.units[-1].loc
    raise InputError(f"{file}: there is no {at}. Give an address from {first} to {last}.")


def warn_of_gaps(document: Document, file: str) -> None:
    for gap in document.unread[:_MOST_WARNINGS]:
        warn(f"{file}: unread at {gap.loc}: {gap.reason}")
    if len(document.unread) > _MOST_WARNINGS:
        warn(f"{file}: {len(document.unread) - _MOST_WARNINGS:,} more unread; `read --json` lists all.")


@click.command(context_settings={"ignore_unknown_options": True})  # A quote may start with a minus sign.
@click.argument("file")
@click.argument("text", required=False)
@at_option
@click.option("--batch", metavar="FILE", help="One JSON string a line (- for stdin); one JSON result a line.")
@json_option
def quote(file: str, text: str | None, at: str | None, batch: str | None, as_json: bool) -> None:
    """Find the quote TEXT in FILE (- for standard input). Exit 1 if it is not there."""
    if (text is None) == (batch is None):
        raise click.UsageError("Give either TEXT or --batch FILE.")
    if file == batch == "-":
        raise click.UsageError("Only one of FILE and --batch can be standard input.")
    quotes = [text or ""] if batch is None else read_batch(batch, "quote")
    document = open_document(file)
    results = [_find(document, wanted, at) for wanted in quotes]
    missed = not all(result.found for result in results)
    if missed:
        warn_of_gaps(document, file)
    if batch is None:
        finish(as_json, results[0]._asdict(), _report(file, quotes[0], at, results[0]), int(missed))
        return
    for result in results:
        print_json(result._asdict())
    raise click.exceptions.Exit(int(missed))


def _find(document: Document, text: str, at: str | None) -> _QuoteResult:
    from loccit._evidence.quotes.finder import find_quote

    match = find_quote(document, text, at)
    if not match.found and document.separator:
        as_row = find_quote(document, "\n".join(split_rows(text.splitlines(), document.separator)), at)
        match = as_row if as_row.found else match
    ocr = bool(match.span and any(document.units[index].ocr for index in document.units_in(match.span)))
    return _QuoteResult(
        match.found,
        match.citation,
        match.moved,
        match.reason,
        match.nearest,
        match.nearest_citation,
        ocr,
        match.marked,
    )


def _report(file: str, text: str, at: str | None, result: _QuoteResult) -> Iterator[str]:
    if result.found:
        moved = f", not at {at}" if result.moved else ""
        ocr = ", in text read by OCR" if result.ocr else ""
        yield f"{file}: found at ({result.citation}){moved}{ocr}"
        if result.marked:
            caveat = "" if NOT_LIVE.isdisjoint(result.marked) else " It is not what the document says."
            yield f"  marked: {', '.join(result.marked)}.{caveat}"
        return
    yield f"{file}: {result.reason}"
    yield f"  quoted: {shorten(mask_secrets(text), 600)}"
    if result.nearest:
        yield f"  source: {shorten(result.nearest, 600)} ({result.nearest_citation})"
    yield "Copy the source wording, then check again."
