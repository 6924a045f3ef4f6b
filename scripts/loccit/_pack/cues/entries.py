"""The lines of a table or list as things to add up."""

import re
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from loccit._pack.cues.figures import TAX, TOTAL, Figure, figures_in
from loccit._pack.cues.statements import Candidate, Reading, Statement, written
from loccit._sources.document import Span
from loccit._store.markdown import shorten

_MOST_SUBTOTALS = 24
_LONGEST_ENTRY = 160
DEDUCTED = re.compile(
    r"\b(?:less|minus|discount|rebate|credit|paid|payments?|deposit|prepa\w+|advance|voucher|coupon|refund"
    r"|withh\w+|retention|rabatt|skonto|abzuglich|anzahlung|korting|remise|acompte|descuento|desconto)\b"
)
# A rate, a limit or an alternative is not a part of a sum.
NO_PART = re.compile(
    r"\b(?:per|each|every|a (?:day|week|month|year)|monthly|annual(?:ly)?|quarterly"
    r"|hourly|weekly|pro|je|up to"
    r"|exceed\w*|maximum|minimum|at least|(?:more|less|greater) than|excess|cap|limits?|between|or|if|about"
    r"|approximately|including|compared|increase\w*|decrease\w*|respectively|average)\b|/ ?(?:h|mo|y|day)"
)


class Entry(NamedTuple):
    statement: Statement
    figures: dict[int, Figure]
    label: str
    is_total: bool

    @property
    def last(self) -> Figure:
        return self.figures[max(self.figures)]


class Part(NamedTuple):
    entry: Entry
    figure: Figure


def entry_of(reading: Reading, statement: Statement) -> Entry:
    figures = {} if statement.is_header else figures_in(reading, statement)
    if not figures:
        return Entry(statement, {}, "", False)
    spans = [figure.span for figure in figures.values()]
    # "Net 593.36  Subtotal 717.97" has two labels, and the last one belongs to the last figure.
    gaps = [(statement.span.start, spans[0].start), *((a.end, b.start) for a, b in pairwise(spans))]
    labels = [words for gap in gaps if re.search(r"[a-z]{4}|tax|vat", words := reading.words(*gap))]
    label = (labels[-1] if labels else reading.words(*gaps[0])).strip(" |*_#:-")
    # Where no words stand before the figures, the label follows them.
    has_label = bool(re.search("[a-z]{4}", label))
    cells = [reading.words(*c) for c in statement.cells if c.end <= spans[-1].start or not has_label]
    name = next(filter(TOTAL.search, reversed(cells)), label)
    is_short = len(name.split()) <= 7 and (statement.cells or (statement.is_line and len(figures) == 1))
    is_tax = TAX.search(name) and not re.search(r"\b(?:in[ck]l|excl|with|before|after|ohne|mit)", name)
    is_total = (
        is_short and (TOTAL.search(name) or re.fullmatch(r"net(?:to)?(?: amount)?", name)) and not is_tax
    )
    return Entry(statement, figures, label, bool(is_total))


def run_above(entries: list[Entry], index: int) -> list[Entry]:
    """The entries above one, up to the edge of their table or list, in reading order."""
    found: list[Entry] = []
    blanks = totals = 0
    for position in reversed(range(index)):
        entry = entries[position]
        statement = entry.statement
        is_long = statement.span.end - statement.span.start > _LONGEST_ENTRY
        if statement.is_header or (not statement.cells and (is_long or not statement.is_line)):
            break
        blanks = 0 if entry.figures else blanks + 1
        if blanks > 2:
            break
        found.append(entry)
        totals += entry.is_total
        if totals > _MOST_SUBTOTALS:
            break
    return found[::-1]


def amount_of(parts: list[Part]) -> Decimal:
    return sum((part.figure.amount or Decimal(0) for part in parts), Decimal(0))


def without_subtotals(amounts: list[Decimal]) -> Decimal:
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


def tolerance_of(figures: list[Figure]) -> Decimal:
    """Each figure may be rounded in its last place, except whole amounts of money."""
    amounts = [figure.amount for figure in figures if figure.amount is not None]
    places = max(len(f"{amount:f}".partition(".")[2]) for amount in amounts)
    is_exact = not places and (
        any(figure.unit for figure in figures) or max(map(Decimal.copy_abs, amounts)) < 100
    )
    return Decimal(0) if is_exact else Decimal(10) ** -min(places, 2) * min(len(figures), 10) / 2


def mismatch(
    reading: Reading, total: Part, items: Span, count: int, added: Decimal, heading: str = ""
) -> Candidate:
    statement, figure = total.entry.statement, total.figure
    first = min(other.span.start for other in total.entry.figures.values())
    label = reading.text[statement.span.start : first].strip(" \t|*_#:.-") if total.entry.is_total else ""
    label = label if TOTAL.search(label.lower()) else "Total"
    subject = shorten(label.replace("|", " "), 60)
    if heading:
        subject += f" ({heading})"
    subject += " against its items"
    summed = "1 item is" if count == 1 else f"{count} items add up to"
    stated = written(amount_of([total]), figure.unit)
    explanation = f"It is stated as {stated}, but its {summed} {written(added, figure.unit)}."
    return Candidate(
        "total", subject, explanation, [reading.spot(statement.span, figure.span), reading.spot(items)]
    )
