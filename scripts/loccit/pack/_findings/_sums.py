"""Totals that are not the sum of their items, in tables, invoices, lists and sentences."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise, product
from typing import NamedTuple

from loccit.pack._findings._figures import SUBTOTAL, TAX, TOTAL, Figure, figures_in
from loccit.pack._findings._statements import Candidate, Reading, Statement, number_of, written
from loccit.sources._document import Span
from loccit.store._markdown import shorten

_MOST_OPTIONAL_ITEMS = 6
_LONGEST_ENTRY = 160
_INCLUDED = re.compile(r"^\W*(?:incl|inkl|of which|thereof|davon|waarvan|dont)|\b(?:included|enthalten)")
_DEDUCTED = re.compile(
    r"\b(?:less|minus|discount|rebate|credit|paid|payments?|deposit|prepa\w+|advance|voucher|coupon|refund"
    r"|withh\w+|retention|rabatt|skonto|abzuglich|anzahlung|korting|remise|acompte|descuento|desconto)\b"
)
# A rate, a limit or an alternative is not a part of a sum.
_NO_PART = re.compile(
    r"\b(?:per|each|every|a (?:day|week|month|year)|monthly|annual(?:ly)?|quarterly"
    r"|hourly|weekly|pro|je|up to"
    r"|exceed\w*|maximum|minimum|at least|(?:more|less|greater) than|excess|cap|limits?|between|or|if|about"
    r"|approximately|including|compared|increase\w*|decrease\w*|respectively|average)\b|/ ?(?:h|mo|y|day)"
)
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
_NOT_ADDITIVE = re.compile(
    r"\b(?:unit|rate|each|per|average|avg|year|no|nr|id|stuk|einzel\w*|balance|saldo)\b|%|#"
)


class _Entry(NamedTuple):
    statement: Statement
    figures: dict[int, Figure]
    label: str
    is_total: bool

    @property
    def last(self) -> Figure:
        return self.figures[max(self.figures)]


class _Part(NamedTuple):
    entry: _Entry
    figure: Figure


def sum_candidates(reading: Reading) -> Iterator[Candidate]:
    entries = [_entry(reading, statement) for statement in reading.statements]
    for index, entry in enumerate(entries):
        if entry.figures and not entry.statement.cells:
            yield from _in_prose(reading, entries, index)
        if entry.is_total:
            yield from _under_items(reading, entries, index)


def _entry(reading: Reading, statement: Statement) -> _Entry:
    figures = {} if statement.is_header else figures_in(reading, statement)
    if not figures:
        return _Entry(statement, {}, "", False)
    spans = [figure.span for figure in figures.values()]
    # "Net 593.36  Subtotal 717.97" has two labels, and the last one belongs to the last figure.
    gaps = [(statement.span.start, spans[0].start), *((a.end, b.start) for a, b in pairwise(spans))]
    labels = [words for gap in gaps if re.search(r"[a-z]{4}|tax|vat", words := reading.words(*gap))]
    label = (labels[-1] if labels else reading.words(*gaps[0])).strip(" |*_#:-")
    cell = reading.words(
        *max(
            (c for c in statement.cells if c.end <= spans[-1].start and TOTAL.search(reading.words(*c))),
            default=Span(0, 0),
        )
    )
    name = cell or label
    is_short = len(name.split()) <= 7 and (statement.cells or (statement.is_line and len(figures) == 1))
    is_tax = TAX.search(name) and not re.search(r"\b(?:in[ck]l|excl|with|before|after|ohne|mit)", name)
    is_total = (
        is_short and (TOTAL.search(name) or re.fullmatch(r"net(?:to)?(?: amount)?", name)) and not is_tax
    )
    return _Entry(statement, figures, label, bool(is_total))


def _run(entries: list[_Entry], index: int, step: int) -> list[_Entry]:
    """The entries above or below one, up to the edge of their table or list, in reading order."""
    found: list[_Entry] = []
    blanks = 0
    for position in range(index + step, -1 if step < 0 else len(entries), step):
        entry = entries[position]
        statement = entry.statement
        is_long = statement.span.end - statement.span.start > _LONGEST_ENTRY
        if statement.is_header and (found or step < 0):
            break
        if not statement.cells and (is_long or not statement.is_line):
            break
        blanks = 0 if entry.figures else blanks + 1
        if blanks > 2:
            break
        found.append(entry)
        if step < 0 and sum(other.is_total for other in found[-400:] if entry.is_total) > 12:
            break
    return found[::step]


def _under_items(reading: Reading, entries: list[_Entry], index: int) -> Iterator[Candidate]:
    total, run = entries[index], _run(entries, index, -1)
    if not run or _NO_PART.search(total.label):
        return
    width = len(total.statement.cells)
    rows = [entry for entry in run if entry.figures]
    is_grid = (len(total.figures) > 1 or "|" in reading.text[slice(*total.statement.span)]) and 2 * sum(
        len(entry.statement.cells) == width > 2 for entry in rows
    ) > len(rows)
    if not is_grid:
        # Quantities and house numbers also end lines, so outside a grid only like figures count.
        is_bare = not any(entry.last.unit for entry in rows)
        parts = [_Part(e, e.last) for e in rows if _is_money(e, e.last) or (is_bare and e.statement.cells)]
        if _is_money(total, total.last) or total.statement.cells:
            yield from _checked(reading, _Part(total, total.last), parts, run) or ()
        return
    results = [
        _checked(reading, _Part(total, figure), _column(rows, total, column), run)
        for column, figure in total.figures.items()
        if not _NOT_ADDITIVE.search(total.statement.heading_at(figure.span.start))
    ]
    checked = [result for result in results if result is not None]
    wrong = [result[0] for result in checked if result]
    # Where most columns of a wide table fail, its last row is something other than a plain sum.
    if len(wrong) <= max(len(checked) // 2, 1) or (
        len(checked) <= 3 and _has_one_total(entries, index, rows)
    ):
        yield from wrong[:2]


def _has_one_total(entries: list[_Entry], index: int, rows: list[_Entry]) -> bool:
    return not any(entry.is_total for entry in rows) and bool(entries[index].statement.headings)


def _column(rows: list[_Entry], total: _Entry, column: int) -> list[_Part]:
    width = len(total.statement.cells)
    return [
        _Part(entry, entry.figures[column])
        for entry in rows
        if column in entry.figures and (len(entry.statement.cells) == width or entry.statement.headings)
    ]


def _is_money(entry: _Entry, figure: Figure) -> bool:
    return any(value.span == figure.span for value in entry.statement.of_kind("money"))


def _checked(reading: Reading, total: _Part, parts: list[_Part], run: list[_Entry]) -> list[Candidate] | None:
    """A candidate if no reading of the items gives the total, none if one does; None if in doubt."""
    stated, units = total.figure.amount, {part.figure.unit for part in (total, *parts)} - {None}
    if stated is None or len(units) > 1 or any(part.figure.amount is None for part in parts):
        return None
    earlier = [position for position, part in enumerate(parts) if part.entry.is_total]
    items = parts[earlier[-1] + 1 :] if earlier else parts
    if any(_NO_PART.search(part.entry.label) and not part.entry.statement.cells for part in items):
        return None
    carried = [parts[position] for position in earlier]
    is_chained = bool(carried) and bool(
        SUBTOTAL.search(carried[-1].entry.label) and not SUBTOTAL.search(total.entry.label)
    )
    if len(items) + is_chained * 2 < 2:
        return None
    tolerance = _tolerance([part.figure for part in (total, *items)])
    bases = {Decimal(0), *(_sum(carried[start:]) for start in range(len(carried)))}
    bases |= (
        {_sum([part]) for part in carried} | {_sum([p for p in parts if p not in carried and p not in items])}
        if carried
        else set()
    )
    sums = {base + option for base in bases for option in _readings(items, run)}
    rates = {number_of(v) for entry in (*run, total.entry) for v in entry.statement.of_kind("percentage")}
    has_tax_line = any(TAX.search(part.entry.label) for part in items)
    if not has_tax_line:
        sums |= {
            amount * (1 + sign * rate / 100) for amount in sums for rate in rates if rate for sign in (1, -1)
        }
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
    heading = total.entry.statement.heading_at(total.figure.span.start) * (len(total.entry.figures) > 1)
    return [_candidate(reading, total, span, len(counted), added, heading)]


def _sum(parts: list[_Part]) -> Decimal:
    return sum((part.figure.amount or Decimal(0) for part in parts), Decimal(0))


def _signed(part: _Part) -> Decimal:
    amount = _sum([part])
    is_deduction = re.match(
        r"less|minus|discount|rabatt|korting|abzuglich|remise|descuento", part.entry.label
    )
    return -abs(amount) if is_deduction else amount


def _readings(items: list[_Part], run: list[_Entry]) -> set[Decimal]:
    """What the items may add up to: tax may be included already, and a discount may lack its sign."""
    choices: list[tuple[Decimal, ...]] = []
    fixed: list[Decimal] = []
    for part in items:
        amount, label = _sum([part]), part.entry.label
        is_optional = _INCLUDED.search(label) or TAX.search(label) or _DEDUCTED.search(label)
        if is_optional and len(choices) < _MOST_OPTIONAL_ITEMS:
            choices.append((amount, Decimal(0), *[-amount] * bool(_DEDUCTED.search(label))))
        else:
            fixed.append(amount)
    plain = {sum(fixed, Decimal(0)), _without_subtotals(fixed), _without_subtotals(fixed[::-1])}
    sums = {base + sum(chosen) for base in plain for chosen in product(*choices)}
    # A line without a figure may be the title of the list that the total belongs to.
    for title in [entry for entry in run if not entry.figures][-3:]:
        below = [part for part in items if part.figure.span.start > title.statement.span.start]
        sums |= _readings(below, []) if 0 < len(below) < len(items) else set()
    return sums


def _without_subtotals(amounts: list[Decimal]) -> Decimal:
    """The sum, where an amount that equals the run before it stands for that run."""
    kept: list[Decimal] = []
    for amount in amounts:
        running = Decimal(0)
        for count, earlier in enumerate(reversed(kept[-30:]), 1):
            running += earlier
            if count > 1 and running == amount:
                del kept[-count:]
                break
        kept.append(amount)
    return sum(kept, Decimal(0))


def _tolerance(figures: list[Figure]) -> Decimal:
    """Each figure may be rounded in its last place, except whole amounts of money."""
    places = max(
        len(f"{figure.amount:f}".partition(".")[2]) for figure in figures if figure.amount is not None
    )
    is_exact = not places and (any(f.unit for f in figures) or all(abs(f.amount or 0) < 100 for f in figures))
    return Decimal(0) if is_exact else Decimal(10) ** -min(places, 2) * min(len(figures), 10) / 2


def _in_prose(reading: Reading, entries: list[_Entry], index: int) -> Iterator[Candidate]:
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
    total = _Part(entry, figures[named[0] if named else 0])
    parts = [_Part(entry, figure) for figure in figures if figure != total.figure]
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
            parts = [_Part(after, figure) for figure in after.figures.values()]
    said = {reading.words(*part.entry.statement.span) for part in (total, *parts)}
    amounts = [part.figure.amount for part in (total, *parts)]
    units = {part.figure.unit for part in (total, *parts)}
    if len(parts) < 2 or None in amounts or len(units) > 1 or any(map(_NO_PART.search, said)):
        return
    stated, added = _sum([total]), _sum(parts)
    deducted = {added - 2 * _sum([part]) for part in parts if any(map(_DEDUCTED.search, said))}
    is_a_part_the_whole = any(2 * _sum([part]) == added + stated for part in parts)
    tolerance = _tolerance([part.figure for part in (total, *parts)])
    sums = {added, _without_subtotals([_sum([part]) for part in parts]), *deducted}
    if not is_a_part_the_whole and all(abs(amount - stated) > tolerance for amount in sums):
        first, last = parts[0], parts[-1]
        span = Span(first.entry.statement.span.start, last.entry.statement.span.end)
        span = Span(first.figure.span.start, last.figure.span.end) if first.entry is entry else span
        yield _candidate(reading, total, span, len(parts), added)


def _listed_below(entries: list[_Entry], index: int) -> list[_Part]:
    parts: list[_Part] = []
    for entry in _run(entries, index, 1):
        if entry.is_total:
            return []  # The list has a total of its own, which is checked there.
        if parts and (not entry.figures or _is_new_paragraph(parts, entry)):
            break
        parts += [_Part(entry, entry.last)] if entry.figures else []
    return parts


def _is_new_paragraph(parts: list[_Part], entry: _Entry) -> bool:
    paragraphs = {part.entry.statement.paragraph for part in parts}
    return len(parts) > len(paragraphs) and entry.statement.paragraph not in paragraphs


def _said_before(entries: list[_Entry], index: int) -> list[_Part]:
    parts: list[_Part] = []
    for entry in reversed(entries[max(0, index - 12) : index]):
        if not entry.figures or entry.statement.paragraph != entries[index].statement.paragraph:
            break
        if entry.statement.cells or _WHOLE_BEFORE.search(entry.label):
            return []
        parts[:0] = [_Part(entry, figure) for figure in entry.figures.values()]
    return parts


def _in_instalments(reading: Reading, total: _Part, each: _Part) -> Iterator[Candidate]:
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
            yield _candidate(reading, total, Span(counts[-1].span.start, each.figure.span.end), count, added)


def _candidate(
    reading: Reading, total: _Part, items: Span, count: int, added: Decimal, heading: str = ""
) -> Candidate:
    statement, figure = total.entry.statement, total.figure
    first = min(other.span.start for other in total.entry.figures.values())
    label = reading.text[statement.span.start : first].strip(" \t|*_#:.-") if total.entry.is_total else ""
    label = label if TOTAL.search(label.lower()) else "Total"
    subject = shorten(label.replace("|", " "), 60) + f" ({heading})" * bool(heading) + " against its items"
    summed = "1 item is" if count == 1 else f"{count} items add up to"
    stated = written(_sum([total]), figure.unit)
    explanation = f"It is stated as {stated}, but its {summed} {written(added, figure.unit)}."
    return Candidate(
        "total", subject, explanation, [reading.spot(statement.span, figure.span), reading.spot(items)]
    )
