"""Rows that a model judged."""

from loccit._audit.rates import decoy_rates
from loccit._audit.record import Audit
from loccit._pack.model.notes import Note
from loccit._pack.model.row import Problem, Row
from loccit._pack.render.audit_reports import (
    anchor_results,
    before_corrections,
    isolation_of,
    why_not_current,
)
from loccit._pack.render.page import View
from loccit._pack.stages.audits.scores import MINIMUM, TITLES, current, described, shortfalls, strata
from loccit._pack.stages.audits.spot_check import sample_of

_ROWS = {"spot_check": 5, "red_team": 10, "self_test": 11, "omission_probe": 14}
_FEWEST_FACTUAL = 20
ANCHOR_ROW = 12
_DECOY_ROW = 29


def audit_rows(view: View) -> list[Row]:
    return [*(_rate_row(view, name) for name in _ROWS), _anchor_row(view), _decoy_row(view)]


def _has_not_judged(view: View, name: str) -> bool:
    audit = view.record.audits.get(name)
    return not audit or audit.basis != view.basis


def _rate_row(view: View, name: str) -> Row:
    audit = current(name, view.record.audits, view.basis)
    if not audit:
        problem = Problem("", f"{TITLES[name]} {why_not_current(view, name)}")
        return Row(_ROWS[name], "", [problem], _has_not_judged(view, name))
    problems = [Problem("", text) for text in shortfalls(name, audit)]
    if problems and name == "omission_probe":
        spots = [item.spots[0] for item in audit.items if not item.passed]
        problems += [
            Problem(view.notes[s.note].path, f"its note omits ({s.place.loc}): {s.text}") for s in spots
        ]
    problems += _sample_problems(name, audit, view.record.notes)
    isolation = f"; isolation {isolation_of(audit)}" if audit.rounds else ""
    return Row(_ROWS[name], described(name, audit) + isolation, problems)


def _sample_problems(name: str, audit: Audit, notes: list[Note]) -> list[Problem]:
    """Whether the verdicts are those of the sample that had to be drawn."""
    keys, problems = [item.key for item in audit.items], []
    read = [note for note in notes if note.claims]
    unrepaired = sum(not note.repaired for note in read)
    floor = {"omission_probe": MINIMUM["omission_probe"], "self_test": _FEWEST_FACTUAL}.get(name, 0)
    for stratum, items in strata(name, audit).items():
        drawable = max(audit.population.get(stratum, 0), unrepaired - len(audit.trivial))
        least = min(floor, drawable) if stratum != "Type B" else 0
        if len(items) < (wanted := max(audit.required.get(stratum, 0), least)):
            problems.append(
                Problem("", f"{TITLES[name]}: {len(items)} items were judged where {wanted} were due")
            )
    if len(audit.items) < min(floor, len(audit.trivial)):
        problems.append(
            Problem("", f"{TITLES[name]}: most passages were called trivial, and too few are left")
        )
    if name == "spot_check":
        judged = {item.key for item in audit.trusted_items()}
        doubtful = [(n, c) for n in notes for c in n.key_claims if c.missing_values and c.id not in judged]
        problems += [
            Problem(note.path, f"the doubtful claim {claim.id} was not audited") for note, claim in doubtful
        ]
        if keys != sample_of(audit, notes):
            problems.append(Problem("", "Spot-check: the verdicts are not of the seed's sample"))
    elif name == "red_team":
        seen = {(item.key, item.detail["basis"]) for item in audit.items}
        problems += [
            Problem(n.path, "the red team has not read its note") for n in read if (n.id, n.basis) not in seen
        ]
    elif name == "omission_probe":
        probed = {item.spots[0].note for item in audit.items}
        unprobed = [note for note in read if note.confidence == "HIGH" and note.id not in probed]
        problems += [Problem(note.path, "its note is HIGH, but was not probed") for note in unprobed]
    return problems


def _anchor_row(view: View) -> Row:
    anchors = anchor_results(view)
    problems = [
        Problem("", f'the anchor "{anchor["question"]}" is not answered at HIGH from the pack')
        for anchor in anchors
        if not anchor["answered"] or anchor["confidence"] != "HIGH"
    ]
    return Row(ANCHOR_ROW, f"{len(anchors)} anchors", problems, _has_not_judged(view, "self_test"))


def _decoy_row(view: View) -> Row:
    if all(_has_not_judged(view, name) and not before_corrections(view, name) for name in TITLES):
        problem = Problem("", "No auditor of these notes has faced planted faults")
        return Row(_DECOY_ROW, "", [problem], needs_model=True)
    evidence, problems = [], []
    for name, title in TITLES.items():
        audit = view.record.audits.get(name)
        caught, cleared = decoy_rates(audit) if audit else (None, None)
        if audit and not audit.counts:
            tally = f"caught {caught or 'no plant'} and passed {cleared or 'no control'}"
            problems.append(
                Problem("", f"{title} does not count: its auditors {tally}, or left items unjudged")
            )
        elif caught:
            evidence.append(f"{title} caught {caught}")
    return Row(_DECOY_ROW, "; ".join(evidence) or "nothing to audit", problems)
