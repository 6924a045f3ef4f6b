"""Amounts that a name identifies, as in "the monthly rent is …"."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from loccit._pack.cues.papers import Paper
from loccit._pack.cues.statements import Candidate, Reading, Spot, written

_NAME = re.compile(
    r"\b(?:the|an?|its|our|your)((?: (?!the\b|of\b|an?\b)[a-z-]+){1,2}"
    r" (?:rent|fee|price|salary|deposit|premium|budget|retainer|payment))"
    r"(?: of| is| was| shall be| will be| amounts to| is set at|:)$"
)
# The next such amount is another one, and a unit price belongs to its product.
_ONE_OF_SEVERAL = re.compile(
    r"\b(?:additional|further|new|other|late|unit|list|minimum|maximum|next|one-time)\b"
)
_NARROWED = re.compile(
    r"\W{0,2}(?:for|per (?!month|year|annum)|from|until|during|in (?:the|year|\d)|if|plus)\b"
)


class NamedAmount(NamedTuple):
    name: str
    amount: Decimal
    unit: str
    spot: Spot


def named_amounts(reading: Reading) -> Iterator[NamedAmount]:
    for statement in reading.statements:
        for value in statement.of_kind("money") if not statement.cells else ():
            name = _NAME.search(
                reading.words(max(statement.span.start, value.span.start - 70), value.span.start)
            )
            is_narrowed = _NARROWED.match(reading.folded, value.span.end, statement.span.end)
            if (
                name
                and value.value
                and value.unit
                and not is_narrowed
                and not _ONE_OF_SEVERAL.search(name[1])
            ):
                spot = reading.spot(statement.span, value.span)
                yield NamedAmount(name[1].strip(), Decimal(value.value), value.unit, spot)


def named_conflicts(files: list[tuple[Paper, list[NamedAmount]]]) -> Iterator[Candidate]:
    """Two amounts under one name, in one document or in a document and a letter about it."""
    agreements = [paper for paper, _ in files if paper.kind == "agreement"]

    def is_about(letter: Paper, paper: Paper) -> bool:
        # A letter that names no company can mean only the folder's one agreement.
        is_implied = not letter.parties and agreements == [paper]
        return not letter.is_instrument and (is_implied or letter.is_related_to(paper))

    by_name: defaultdict[tuple[str, str], list[tuple[Paper, NamedAmount]]] = defaultdict(list)
    for paper, amounts in files:
        for named in amounts:
            by_name[named.name, named.unit].append((paper, named))
    for (name, unit), stated in sorted(by_name.items()):
        stated.sort(key=lambda pair: (not pair[0].is_instrument, pair[1].amount, pair[1].spot.quote))
        seen = set()
        for paper, named in stated[:50]:
            rivals = [
                other
                for its_paper, other in stated
                if other.spot.source == named.spot.source
                or is_about(its_paper, paper)
                or is_about(paper, its_paper)
            ]
            versions = frozenset(other.amount for other in rivals)
            # Three amounts are a schedule.
            if len(versions) == 2 and versions not in seen:
                seen.add(versions)
                other = next(other for other in rivals if other.amount != named.amount)
                explanation = (
                    f"It is given as {written(named.amount, unit)} and as {written(other.amount, unit)}."
                )
                if other.spot != named.spot:
                    yield Candidate("named_amount", name.capitalize(), explanation, [named.spot, other.spot])
