"""RED_TEAM.md, SELF_TEST.md and OMISSIONS.md."""

from typing import TypedDict

from loccit._audit.rates import decoy_rates, rate_of
from loccit._audit.record import Audit, Item
from loccit._audit.wilson import wilson
from loccit._pack.render.note_text import bullets
from loccit._pack.render.page import Block, View, corrections_since, page
from loccit._pack.stages.audits.scores import current, described, of_type
from loccit._store.markdown import escape
from loccit._work.order import Isolation, weakest

_ISOLATION = {
    "enforced": "each was a separate worker with no tools",
    "observed": "each was a separate worker whose transcript shows no use of a tool",
    "prompt_only": "replies came by hand or from an unknown program, so their independence was not checked",
}


class AnchorResult(TypedDict):
    """An entry of `anchors` in index.json."""

    question: str
    answered: bool
    confidence: str


def before_corrections(view: View, name: str) -> Audit | None:
    """The audit, if it counts and only the user's corrections have changed the notes since."""
    audit = view.record.audits.get(name)
    return audit if audit and audit.counts and view.record.corrected_since(audit.basis) else None


def why_not_current(view: View, name: str) -> str:
    audit = view.record.audits.get(name)
    if not audit:
        return "not run: no model has audited these notes"
    if ran := before_corrections(view, name):
        return f"has not seen {corrections_since(view, ran.basis)}; before that: {described(name, ran)}"
    if audit.basis != view.basis:
        return "void: the notes have changed since it ran"
    return "void: its auditors missed planted faults, failed true controls or gave no verdict"


def isolation_of(audit: Audit) -> Isolation:
    return weakest(round_.isolation for round_ in audit.rounds)


def _about_the_auditors(audit: Audit | None) -> list[Block]:
    if not audit or not audit.rounds:
        return []
    caught, cleared = decoy_rates(audit)
    level = isolation_of(audit)
    attempts = [
        f"{attempt['at']}: {attempt['passed']} of {attempt['n']} "
        f"passed{'' if attempt['counted'] else ' (void)'}"
        for attempt in audit.attempts
    ]
    rounds = [
        f"{r.id}: caught {r.caught} of {len(r.plants)} plants, passed {r.cleared} of "
        f"{len(r.controls)} controls" + ("" if r.counts else " (does not count)")
        for r in audit.rounds
    ]
    facts = [
        f"Catch rate: {caught}",
        f"Control pass rate: {cleared}",
        f"Isolation: {level}; {_ISOLATION[level]}",
    ]
    return ["## Auditors", bullets([*facts, *rounds]), "## Attempts", bullets(attempts)]


def _headline(view: View, name: str) -> tuple[list[Item], str]:
    audit = current(name, view.record.audits, view.basis)
    if audit:
        return audit.items, described(name, audit)
    ran = before_corrections(view, name)
    return ran.items if ran else [], why_not_current(view, name)


def red_team_report(view: View) -> str:
    items, rate = _headline(view, "red_team")
    passed = sum(item.passed for item in items)
    summary = [
        f"Notes audited: {len(items)}",
        f"Pass: {passed}",
        f"Fail: {len(items) - passed}",
        f"Pass rate: {rate}",
    ]
    if items:
        first = wilson(sum(item.detail["first_passed"] for item in items), len(items))
        summary += [f"Before repairs: {first}", f"Repairs: {sum(item.detail['repairs'] for item in items)}"]
    spots = [spot for item in items for spot in item.spots]
    checked, check_rate = _headline(view, "spot_check")
    spot_check = view.record.audits.get("spot_check")
    doubtful = spot_check.aside if spot_check and checked else []
    taken_out = [item.spots[0] for item in (*checked, *doubtful) if not item.passed]
    return page(
        "Red Team Findings",
        "## Summary",
        bullets(summary),
        "## Failures",
        bullets(
            [
                f"{view.link_of(s)} — {escape(s.text)} — src ({s.place.loc})"
                for s in spots
                if s.kind != "omission"
            ]
        ),
        "## Omissions",
        bullets(
            [
                f"{view.link_of(s)} — missing: {escape(s.text)} ({s.place.loc})"
                for s in spots
                if s.kind == "omission"
            ]
        ),
        *_about_the_auditors(view.record.audits.get("red_team")),
        "## Spot-check",
        bullets(
            [
                f"Claims supported by their citation: {check_rate}",
                f"Judged outside the sample: {len(doubtful)}",
            ]
        ),
        "### Claims that failed",
        bullets([f"{view.link_of(s)} — {escape(s.text)} — src ({s.place.loc})" for s in taken_out]),
        *(f"#{block}" if isinstance(block, str) else block for block in _about_the_auditors(spot_check)),
    )


def self_test_report(view: View) -> str:
    items, rate = _headline(view, "self_test")
    audit = view.record.audits.get("self_test")
    summary = [f"Sample size: {len(items)}", f"Pass rate: {rate}"]
    results = [_result(view, item, "") for item in items]
    if audit and items:
        for kind, label in (("A", "Factual"), ("B", "Synthesis")):
            questions = of_type(audit, kind)
            summary.append(
                f"{label} (Type {kind}): Sample size: {len(questions)}; Pass rate: "
                f"{rate_of(questions) or 'not applicable'}"
            )
        results += [_result(view, item, "[superseded] ") for item in audit.aside]
    return page(
        "Self-Test Calibration",
        bullets(summary),
        "## Results",
        *(results or [["(none)"]]),
        *_about_the_auditors(audit),
    )


def _result(view: View, item: Item, mark: str) -> list[str]:
    sources = [f"src ({spot.place.loc}) of {view.link_of(spot)}" for spot in item.spots]
    used = [view.claims[claim_id] for claim_id in item.detail["claims"] if claim_id in view.claims]
    sources = sources or [f"src ({claim.place.loc}) of {view.link(note.path)}" for note, claim in used]
    anchor = " (anchor)" if item.detail.get("anchor") else ""
    return [
        f"- {mark}Q [Type {item.detail['type']}]: {escape(item.detail['question'])}{anchor}",
        f"  - A: {escape(item.detail['answer'])}",
        f"  - Grade: {'PASS' if item.passed else 'FAIL'} — {escape(item.issue)}",
        f"  - Source check: {'; '.join(sources) or 'none'}",
    ]


def omissions_report(view: View) -> str:
    items, rate = _headline(view, "omission_probe")
    failed = [item.spots[0] for item in items if not item.passed]
    soft = [item.spots[0] for item in items if item.detail["verdict"] == "named_absent"]
    return page(
        "Source-Derived Omission Probe",
        bullets([f"Sample size: {len(items)}", f"Pass rate: {rate}"]),
        "## Failures",
        bullets(
            [
                f"{escape(view.notes[s.note].path)} ({s.place.loc}) — missing: "
                f"{escape(s.text)} — belongs in {view.link_of(s)}"
                for s in failed
            ]
        ),
        "## Soft misses",
        bullets(
            [
                f"{view.link_of(s)} ({s.place.loc}) — named under Does NOT cover: {escape(s.text)}"
                for s in soft
            ]
        ),
        *_about_the_auditors(view.record.audits.get("omission_probe")),
    )


def anchors_report(view: View) -> str:
    lines = [
        f"{escape(anchor['question'])} — "
        f"{'answered' if anchor['answered'] else 'not answered'}, {anchor['confidence']}"
        for anchor in anchor_results(view)
    ]
    return page("Anchor questions", bullets(lines))


def anchor_results(view: View) -> list[AnchorResult]:
    items, _ = _headline(view, "self_test")
    asked = {item.detail["question"]: item for item in items if item.detail.get("anchor")}
    results = []
    for question in view.settings.anchors:
        item = asked.get(question)
        if item and item.passed:
            results.append(
                AnchorResult(question=question, answered=True, confidence=item.detail["confidence"])
            )
        else:
            results.append(AnchorResult(question=question, answered=False, confidence="LOW"))
    return results
