"""How far the pack can be trusted: its coverage, its gaps and its audits."""

from loccit._audit.rates import decoy_rates, rate_of
from loccit._audit.record import DECOY_THRESHOLD, Audit
from loccit._audit.wilson import Interval
from loccit._pack.render.audit_reports import before_corrections, isolation_of, why_not_current
from loccit._pack.render.page import View, corrections_since
from loccit._pack.stages.audits.scores import THRESHOLDS, TITLES, current, described, shortfalls, strata
from loccit._pack.stored.open import Pack
from loccit._pack.stored.verify import finding_line, verify
from loccit._review.records import AuditResult, Gauge, ShownAudit, Standing
from loccit._sources.folder.survey import Survey

_STRATA = {"Type A": "Factual questions", "Type B": "Questions across files", "all": "Passed"}


def _plainly(text: str) -> str:
    """The page is read by people who have not met a statistician's words."""
    text = text.replace("a census judged by a model", "a model judged every one")
    return text.replace("every one; a small sample", "every one; they are few")


def standing_of(pack: Pack, survey: Survey) -> Standing:
    """A pack that claims full coverage has to earn it again, as under `loccit verify`."""
    drifted = pack.staleness(survey).drifted
    faults = [f"{file} is missing or was edited after the build." for file in pack.altered()]
    reason = str(pack.run.get("coverage_reason") or "")
    is_full = pack.coverage == "100" and not drifted and not faults
    if is_full and not pack.imported:
        faults = [finding_line(finding) for finding in verify(pack).findings]
        is_full = not faults
    if pack.coverage == "100" and not is_full:
        reason = (
            "the folder has changed since the build" if drifted else "the pack does not pass `loccit verify`"
        )
    return {
        "coverage": "100" if is_full else "partial",
        "reason": "" if is_full else reason,
        "gaps": [*faults, *map(_plainly, pack.gaps)],
        "binaries": len(pack.binaries),
        "excluded": len(pack.excluded),
    }


def audits_of(pack: Pack, view: View) -> list[ShownAudit]:
    return [{"key": name, "title": title, **_audit(pack, view, name)} for name, title in TITLES.items()]


def _audit(pack: Pack, view: View, name: str) -> AuditResult:
    if pack.imported:
        return {"rates": [], "auditors": [], "remark": _as_reported(pack, name)}
    ran = view.record.audits.get(name)
    audit = current(name, view.record.audits, view.basis) or before_corrections(view, name)
    auditors = _auditors(ran) if ran and (audit or ran.basis == view.basis) else []
    if not audit:
        return {"rates": [], "auditors": auditors, "remark": why_not_current(view, name)}
    rates = [
        _gauge(_STRATA[stratum], rate, THRESHOLDS[name])
        for stratum, items in strata(name, audit).items()
        if (rate := rate_of(items))
    ]
    drawn = described(name, audit).removeprefix(f"{rate_of(audit.items)}, ")
    remarks = [_plainly(drawn), *shortfalls(name, audit)]
    if change := corrections_since(view, audit.basis):
        remarks.append(f"it ran before {change}, and stands for all else")
    if audit.rounds and isolation_of(audit) == "prompt_only":
        remarks.append("the auditors' independence was not checked")
    return {"rates": rates, "auditors": auditors, "remark": "; ".join(remarks)}


def _auditors(audit: Audit) -> list[Gauge]:
    labels = ("Planted faults caught", "True controls passed")
    rates = zip(labels, decoy_rates(audit), strict=True)
    return [_gauge(label, rate, DECOY_THRESHOLD) for label, rate in rates if rate]


def _gauge(label: str, rate: Interval, threshold: int) -> Gauge:
    percent, _, detail = str(rate).partition(" ")
    return {
        "label": label,
        "rate": rate.rate,
        "low": rate.low,
        "high": rate.high,
        "n": rate.n,
        "percent": percent,
        "detail": detail.strip("()"),
        "threshold": threshold,
    }


def _as_reported(pack: Pack, name: str) -> str:
    metrics = pack.index.get("metrics")
    rate = metrics.get(f"{name}_pass_rate") if isinstance(metrics, dict) else None
    if isinstance(rate, int | float):
        return f"its producer reports a pass rate of {rate:g}; nothing here confirms it"
    return "its producer reports no rate"
