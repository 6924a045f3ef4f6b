"""A pack's four audits: how large each must be, and what it must reach."""

import math

from loccit._audit.rates import rate_of
from loccit._audit.record import Audit, Item

TITLES = {
    "spot_check": "Spot-check",
    "red_team": "Red team",
    "self_test": "Self-test",
    "omission_probe": "Omission probe",
}
THRESHOLDS = {"spot_check": 95, "red_team": 90, "self_test": 90, "omission_probe": 90}
SPOT_CHECK_LOWER_BOUND = 85
MINIMUM = {"spot_check": 60, "omission_probe": 20, "self_test": 30}
_CENSUS_BELOW = 200


def spot_check_size(population: int) -> int:
    return (
        population if population < _CENSUS_BELOW else max(MINIMUM["spot_check"], math.ceil(population / 10))
    )


def of_type(audit: Audit, question_type: str) -> list[Item]:
    return [item for item in audit.items if item.detail["type"] == question_type]


def strata(name: str, audit: Audit) -> dict[str, list[Item]]:
    if name == "self_test":
        return {f"Type {kind}": of_type(audit, kind) for kind in "AB"}
    return {"all": audit.items}


def shortfalls(name: str, audit: Audit) -> list[str]:
    """Where the audit's rates miss their thresholds."""
    problems = []
    for stratum, items in strata(name, audit).items():
        rate, label = rate_of(items), TITLES[name] + ("" if stratum == "all" else f", {stratum}")
        if rate and rate.rate < THRESHOLDS[name]:
            problems.append(f"{label}: {rate} is under {THRESHOLDS[name]}%")
        elif rate and name == "spot_check" and rate.n >= MINIMUM[name] and rate.low < SPOT_CHECK_LOWER_BOUND:
            problems.append(f"{label}: the lower bound of {rate} is under {SPOT_CHECK_LOWER_BOUND}%")
    return problems


def has_failed(name: str, audit: Audit) -> bool:
    """Whether auditors who can be trusted found the notes wanting."""
    return audit.counts and bool(shortfalls(name, audit))


def current(name: str, audits: dict[str, Audit], basis: str) -> Audit | None:
    """The audit, if its verdicts count and are about the notes as they are now."""
    audit = audits.get(name)
    return audit if audit and audit.basis == basis and audit.counts else None


def described(name: str, audit: Audit) -> str:
    """The rate in words, with how it was obtained."""
    rate = rate_of(audit.items)
    if not rate:
        return "not applicable: there was nothing to draw from"
    is_census = name != "self_test" and rate.n >= sum(audit.population.values())
    caveat = "; a small sample, so read the interval" if rate.n < MINIMUM.get(name, 10) else ""
    if repaired := sum(bool(item.detail.get("repaired")) for item in audit.items):
        caveat += f"; {repaired} on passages that a repair has seen, for want of others"
    if audit.trivial:
        caveat += f"; trivial passages set aside: {len(audit.trivial)}"
    return f"{rate}, {'a census' if is_census else 'a sample'} judged by a model{caveat}"
