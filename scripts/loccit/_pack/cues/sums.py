"""Totals that are not the sum of their items, in tables, invoices and lists."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import product

from loccit._pack.cues.entries import (
    DEDUCTED,
    NO_PART,
    Entry,
    Part,
    amount_of,
    entry_of,
    mismatch,
    run_above,
    tolerance_of,
    without_subtotals,
)
from loccit._pack.cues.figures import SUBTOTAL, TAX, Figure
from loccit._pack.cues.statements import Candidate, Reading, number_of
from loccit._sources.document import Span

_MOST_OPTIONAL_ITEMS = 6
_INCLUDED = re.compile(r"^\W*(?:incl|inkl|of which|thereof|davon|waarvan|dont)|\b(?:included|enthalten)")
_NOT_ADDITIVE = re.compile(
    r"\b(?:unit|rate|each|per|average|avg|year|no|nr|id|stuk|einzel\w*|balance|saldo)\b|%|#"
)


def sum_candidates(reading: Reading) -> Iterator[Candidate]:
    entries = [entry_of(reading, statement) for statement in reading.statements]
    for index, entry in enumerate(entries):
        if entry.is_total:
            yield from _under_items(reading, entries, index)


def _under_items(reading: Reading, entries: list[Entry], index: int) -> Iterator[Candidate]:
    total, run = entries[index], run_above(entries, index)
    if not run or NO_PART.search(total.label):
        return
    width = len(total.statement.cells)
    rows = [entry for entry in run if entry.figures]
    has_columns = len(total.figures) > 1 or "|" in reading.text[slice(*total.statement.span)]
    aligned = sum(len(entry.statement.cells) == width > 2 for entry in rows)
    if not has_columns or 2 * aligned <= len(rows):
        # Quantities and house numbers also end lines, so outside a grid only like figures count.
        is_bare = not any(entry.last.unit for entry in rows)
        parts = [Part(e, e.last) for e in rows if _is_money(e, e.last) or (is_bare and e.statement.cells)]
        if _is_money(total, total.last) or total.statement.cells:
            yield from _checked(reading, Part(total, total.last), parts, run) or ()
        return
    results = [
        _checked(reading, Part(total, figure), _column(rows, total, column), run)
        for column, figure in total.figures.items()
        if not _NOT_ADDITIVE.search(total.statement.heading_at(figure.span.start))
    ]
    checked = [result for result in results if result is not None]
    wrong = [result[0] for result in checked if result]
    # Where most columns of a wide table fail, its last row is something other than a plain sum.
    is_simple = len(checked) <= 3 and total.statement.headings and not any(e.is_total for e in rows)
    if is_simple or len(wrong) <= max(len(checked) // 2, 1):
        yield from wrong[:2]


def _column(rows: list[Entry], total: Entry, column: int) -> list[Part]:
    width = len(total.statement.cells)
    return [
        Part(entry, entry.figures[column])
        for entry in rows
        if column in entry.figures and (len(entry.statement.cells) == width or entry.statement.headings)
    ]


def _is_money(entry: Entry, figure: Figure) -> bool:
    return any(value.span == figure.span for value in entry.statement.of_kind("money"))


def _checked(reading: Reading, total: Part, parts: list[Part], run: list[Entry]) -> list[Candidate] | None:
    """A candidate if no reading of the items gives the total, none if one does; None if in doubt."""
    stated, units = total.figure.amount, {part.figure.unit for part in (total, *parts)} - {None}
    if stated is None or len(units) > 1 or any(part.figure.amount is None for part in parts):
        return None
    earlier = [position for position, part in enumerate(parts) if part.entry.is_total]
    items = parts[earlier[-1] + 1 :] if earlier else parts
    if any(NO_PART.search(part.entry.label) and not part.entry.statement.cells for part in items):
        return None
    carried = [parts[position] for position in earlier]
    is_chained = bool(carried) and bool(
        SUBTOTAL.search(carried[-1].entry.label) and not SUBTOTAL.search(total.entry.label)
    )
    if len(items) + is_chained * 2 < 2:
        return None
    tolerance = tolerance_of([part.figure for part in (total, *items)])
    # The items may stand alone, or on top of one subtotal, the last few, or all that those sum up.
    bases = {
        Decimal(0),
        amount_of(parts) - amount_of(carried) - amount_of(items),
        *(amount_of([part]) for part in carried),
    }
    bases |= {amount_of(carried[start:]) for start in range(len(carried))}
    sums = {base + option for base in bases for option in _readings(items, run)}
    if not any(TAX.search(part.entry.label) for part in items):
        # A rate of tax or discount may be given without a line for its amount.
        rates = {number_of(v) for e in (*run[-5:], total.entry) for v in e.statement.of_kind("percentage")}
        factors = [1 + sign * rate / 100 for rate in rates if rate for sign in (1, -1)]
        sums |= {amount * factor for amount in sums for factor in factors}
    if any(abs(amount - stated) <= tolerance for amount in sums):
        return []
    if is_chained:
        first = max((p + 1 for p in earlier if not SUBTOTAL.search(parts[p].entry.label)), default=0)
        items = [part for part in parts[first : earlier[-1] + 1] if part.entry.is_total] + items
    counted = [part for part in items if not _INCLUDED.search(part.entry.label)]
    added = sum((_signed(part) for part in counted), Decimal(0))
    is_far_off = not abs(added) / 2 <= abs(stated) <= abs(added) * 2
    if not counted or (is_far_off and (not units or (carried and not is_chained))):
        return None
    span = Span(counted[0].entry.statement.span.start, counted[-1].entry.statement.span.end)
    heading = (
        total.entry.statement.heading_at(total.figure.span.start) if len(total.entry.figures) > 1 else ""
    )
    return [mismatch(reading, total, span, len(counted), added, heading)]


def _signed(part: Part) -> Decimal:
    amount = amount_of([part])
    is_deduction = re.match(
        r"less|minus|discount|rabatt|korting|abzuglich|remise|descuento", part.entry.label
    )
    return -abs(amount) if is_deduction else amount


def _readings(items: list[Part], run: list[Entry]) -> set[Decimal]:
    """What the items may add up to: tax may be included already, and a discount may lack its sign."""
    choices: list[tuple[Decimal, ...]] = []
    fixed: list[Decimal] = []
    for part in items:
        amount, label = amount_of([part]), part.entry.label
        is_optional = _INCLUDED.search(label) or TAX.search(label) or DEDUCTED.search(label)
        if is_optional and len(choices) < _MOST_OPTIONAL_ITEMS:
            choices.append((amount, Decimal(0), -amount) if DEDUCTED.search(label) else (amount, Decimal(0)))
        else:
            fixed.append(amount)
    plain = {sum(fixed, Decimal(0)), without_subtotals(fixed), without_subtotals(fixed[::-1])}
    sums = {base + sum(chosen) for base in plain for chosen in product(*choices)}
    # A line without a figure may be the title of the list that the total belongs to.
    for title in [entry for entry in run if not entry.figures][-3:]:
        below = [part for part in items if part.figure.span.start > title.statement.span.start]
        sums |= _readings(below, []) if 0 < len(below) < len(items) else set()
    return sums
