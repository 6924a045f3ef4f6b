"""Carrying an audit's verdicts from one build to the next."""

from loccit._audit.record import Audit, Item
from loccit._pack.stages.audits.scores import has_failed
from loccit._pack.stages.context import BuildContext
from loccit._store.files import fingerprint


def resume(build: BuildContext, name: str, basis: str) -> tuple[Audit, dict[str, Item]]:
    """The audit to fill in, and the earlier verdicts that still stand, by key.

    A passed audit keeps its seed, so what did not change gets no second draw. A failed one is drawn
    afresh only after the notes have changed.
    """
    earlier = build.previous.audits.get(name)
    if not earlier:
        return Audit(fingerprint([name, basis]), basis), {}
    audit = Audit(earlier.seed, basis, rounds=list(earlier.rounds), attempts=list(earlier.attempts))
    if name != "red_team" and has_failed(name, earlier) and earlier.basis != basis:
        audit.seed = fingerprint([earlier.seed, basis])
        return audit, {}
    audit.trivial = list(earlier.trivial)
    return audit, {item.key: item for item in earlier.trusted_items()}


def conclude(build: BuildContext, name: str, audit: Audit) -> Audit:
    earlier = build.previous.audits.get(name)
    if not earlier or (earlier.items, earlier.rounds) != (audit.items, audit.rounds):
        passed = sum(item.passed for item in audit.items)
        audit.attempts.append(
            {"at": build.started_at, "n": len(audit.items), "passed": passed, "counted": audit.counts}
        )
    return audit
