"""Totals that a sentence breaks down, or that follow their parts in running text."""

import re
from collections.abc import Iterator
from decimal import Decimal

from loccit._pack.cues.entries import (
    DEDUCTED,
    NO_PART,
    Entry,
    Part,
    amount_of,
    mismatch,
    run_from,
    tolerance_of,
    without_subtotals,
)
from loccit._pack.cues.statements import Candidate, Reading
from loccit._sources.document import Span

_WHOLE_BEFORE = re.compile(
    r"\b(?:total\w*|altogether|aggregate|together|combined|overall|in all|adds? up to|sums? to|insgesamt"
    r"|gesamt\w*|zusammen|totaal\w*)\b"
)
_WHOLE_AFTER = re.compile(r"\W{0,3}(?:in total|in all|altogether|overall|insgesamt|in totaal|au total)")
_BREAKDOWN = re.compile(
    r"\b(?:consist\w*|compris\w*|composed|ma[dk]es? up|as follows|namely|being|split|divided|allocated"
    r"|br(?:oken|eaks) down|itemi[sz]ed|stages|parts|instal+ments|tranches|bestehend|bestaande|soit)\b|[:—–]"
)
_INSTALMENTS = re.compile(
    r"(?:equal |monthly |quarterly |annual )*(?:instal+ments|payments|raten) (?:of|zu) $"
)


def prose_candidates(reading: Reading, entries: list[Entry], index: int) -> Iterator[Candidate]:
    entry = entries[index]
    statement, figures = entry.statement, list(entry.figures.values())
    edges = [statement.span.start, *(edge for figure in figures for edge in figure.span), statement.span.end]
    gaps = [reading.words(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    named = [
        n for n in range(len(figures)) if _WHOLE_BEFORE.search(gaps[n]) or _WHOLE_AFTER.match(gaps[n + 1])
    ]
    is_broken_down = bool(_BREAKDOWN.search(gaps[1]) or "(" in gaps[1][:15])
    if len(named) > 1 or not (named or is_broken_down):
        return
    total = Part(entry, figures[named[0] if named else 0])
    parts = [Part(entry, figure) for figure in figures if figure != total.figure]
    if len(parts) == 1:
        yield from _in_instalments(reading, total, parts[0])
        return
    if parts and not (is_broken_down or (named and named[0] == len(parts)) or " and " in f" {gaps[-2]} "):
        return
    if not parts and (gaps[1].endswith(":") or "follow" in gaps[1]):
        parts = _listed_below(entries, index)
    elif not parts and named and not entry.is_total:
        parts = _said_before(entries, index)
    if not parts and index + 1 < len(entries) and len((after := entries[index + 1]).figures) > 1:
        opening = reading.words(after.statement.span.start, after.figures[min(after.figures)].span.start)
        if re.match(r"(?:it|this|that)\b", opening) and _BREAKDOWN.search(opening):
            parts = [Part(after, figure) for figure in after.figures.values()]
    said = {reading.words(*part.entry.statement.span) for part in (total, *parts)}
    amounts = [part.figure.amount for part in (total, *parts)]
    units = {part.figure.unit for part in (total, *parts)}
    if len(parts) < 2 or None in amounts or len(units) > 1 or any(map(NO_PART.search, said)):
        return
    stated, added = amount_of([total]), amount_of(parts)
    deducted = {added - 2 * amount_of([part]) for part in parts if any(map(DEDUCTED.search, said))}
    is_a_part_the_whole = any(2 * amount_of([part]) == added + stated for part in parts)
    tolerance = tolerance_of([part.figure for part in (total, *parts)])
    sums = {added, without_subtotals([amount_of([part]) for part in parts]), *deducted}
    if not is_a_part_the_whole and all(abs(amount - stated) > tolerance for amount in sums):
        first, last = parts[0], parts[-1]
        span = Span(first.entry.statement.span.start, last.entry.statement.span.end)
        span = Span(first.figure.span.start, last.figure.span.end) if first.entry is entry else span
        yield mismatch(reading, total, span, len(parts), added)


def _listed_below(entries: list[Entry], index: int) -> list[Part]:
    parts: list[Part] = []
    for entry in run_from(entries, index, 1):
        if entry.is_total:
            return []  # The list has a total of its own, which is checked there.
        if parts and (not entry.figures or _is_new_paragraph(parts, entry)):
            break
        parts += [Part(entry, entry.last)] if entry.figures else []
    return parts


def _is_new_paragraph(parts: list[Part], entry: Entry) -> bool:
    paragraphs = {part.entry.statement.paragraph for part in parts}
    return len(parts) > len(paragraphs) and entry.statement.paragraph not in paragraphs


def _said_before(entries: list[Entry], index: int) -> list[Part]:
    parts: list[Part] = []
    for entry in reversed(entries[max(0, index - 12) : index]):
        if not entry.figures or entry.statement.paragraph != entries[index].statement.paragraph:
            break
        if entry.statement.cells or _WHOLE_BEFORE.search(entry.label):
            return []
        parts[:0] = [Part(entry, figure) for figure in entry.figures.values()]
    return parts


def _in_instalments(reading: Reading, total: Part, each: Part) -> Iterator[Candidate]:
    """A total of 900, say, in three instalments of 300."""
    start = each.figure.span.start
    counts = [v for v in each.entry.statement.of_kind("count") if 0 < start - v.span.end < 40 and v.value]
    if not counts or total.figure.amount is None or each.figure.amount is None:
        return
    count, rest = int(Decimal(counts[-1].value or 0)), reading.words(start, each.entry.statement.span.end)
    is_plain = _INSTALMENTS.search(reading.words(counts[-1].span.start, start) + " ")
    if (
        is_plain
        and total.figure.unit == each.figure.unit
        and not re.search("final|balance|remain|interest|plus", rest)
    ):
        added = count * each.figure.amount
        if abs(added - total.figure.amount) > Decimal(count) / 100:
            yield mismatch(reading, total, Span(counts[-1].span.start, each.figure.span.end), count, added)
