"""The rates of an audit, each with its interval."""

from collections.abc import Sequence

from loccit._audit.record import Audit, Item
from loccit._audit.wilson import Interval, wilson


def rate_of(items: Sequence[Item]) -> Interval | None:
    return wilson(sum(item.passed for item in items), len(items)) if items else None


def decoy_rates(audit: Audit) -> tuple[Interval | None, Interval | None]:
    """The catch rate and the control pass rate, pooled over the rounds that its verdicts come from."""
    used = {round_id for item in (*audit.items, *audit.aside) for round_id in item.rounds}
    rounds = [round_ for round_ in audit.rounds if round_.id in used]
    plants, controls = sum(len(r.plants) for r in rounds), sum(len(r.controls) for r in rounds)
    return (
        wilson(sum(r.caught for r in rounds), plants) if plants else None,
        wilson(sum(r.cleared for r in rounds), controls) if controls else None,
    )
