"""Checking statements: by code alone, or with a worker as the judge of meaning."""

from collections import defaultdict
from collections.abc import Sequence

from loccit._answers.check.judging.inquiry import VOID, Case, Inquiry, judge_failed
from loccit._answers.check.judging.rounds import Bench
from loccit._answers.check.judging.stage import JudgeStage, Shown
from loccit._answers.check.records import Checked, Cited, Reading, Report, Statement
from loccit._answers.check.rules.findings import Findings, Rules, dead_text
from loccit._answers.check.sources import Sources, evidence_at
from loccit._audit.jobs import Desk
from loccit._audit.record import Audit, Item
from loccit._sources.document import Span
from loccit._store.files import fingerprint

__all__ = [
    "Checked",
    "Cited",
    "JudgeStage",
    "Report",
    "Sources",
    "Statement",
    "check_by_code",
    "check_with_judge",
    "orders_needed",
]

NO_WORKER = "no worker judged its meaning"
# A longer heading may be a sentence in disguise.
_MOST_HEADING_WORDS = 8


def check_by_code(statements: Sequence[Statement], sources: Sources) -> Report:
    """Findings only. Every statement that claims something stays `unjudged`."""
    rules = Rules(sources)
    checked = [_by_code(statement, rules.check(statement)) for statement in statements]
    return Report(checked, _reading(sources, set()))


def check_with_judge(
    statements: Sequence[Statement], sources: Sources, desk: Desk, seed: str = "", *, about_code: bool = False
) -> Report:
    """Findings and verdicts. Call it from a workflow's `replay`: it raises `Waiting` until all is answered.

    `seed` draws the decoys, and must be the same on every replay. With `about_code` they are all made from
    the statements, so give a dozen or more.
    """
    rules = Rules(sources)
    findings = [rules.check(statement) for statement in statements]
    cases = _cases(statements, findings, rules)
    audit = Audit(seed, fingerprint([statement.text for statement in statements]))
    inquiry = Inquiry(sources, list(cases.values()))
    inquiry.run(Bench(desk, sources.shelf, audit, about_code=about_code))
    checked = [
        _with_verdict(cases[index], findings[index], rules)
        if index in cases
        else _by_code(s, findings[index])
        for index, s in enumerate(statements)
    ]
    for index, case in cases.items():
        if case.rounds:
            # An item with no round is one that cannot be trusted.
            rounds = [] if case.reason == VOID else sorted(set(case.rounds))
            audit.items.append(Item(str(index), not checked[index].is_faulty, rounds))
    has_failed = any(judge_failed(case.reason) for case in cases.values())
    return Report(checked, _reading(sources, inquiry.shown), audit, has_failed)


def orders_needed(statements: Sequence[Statement], sources: Sources) -> tuple[int, int]:
    """About how many orders and characters the first reading takes. What it leaves open costs more."""
    rules = Rules(sources)
    cases = _cases(statements, [rules.check(statement) for statement in statements], rules)
    return Inquiry(sources, list(cases.values())).first_orders()


def _cases(statements: Sequence[Statement], findings: list[Findings], rules: Rules) -> dict[int, Case]:
    cases = {}
    for index, (statement, found) in enumerate(zip(statements, findings, strict=True)):
        if not _is_no_claim(statement, found):
            # The context is a good guess at the document, which the judge confirms or not.
            named = found.named if found.named.paths else rules.names.named_in(statement.context)
            named = named._replace(by_file=found.named.by_file)
            cases[index] = Case(statement, named, found.places)
    return cases


def _is_no_claim(statement: Statement, found: Findings) -> bool:
    text = statement.text.rstrip("*_ ")
    is_title = statement.is_heading and len(text.split()) <= _MOST_HEADING_WORDS
    is_wordless = not any(map(str.isalnum, text))
    return (
        is_title or is_wordless or statement.is_letterhead or text.endswith(("?", "？"))
    ) and not found.is_specific


def _by_code(statement: Statement, found: Findings) -> Checked:
    if _is_no_claim(statement, found):
        return Checked(statement, "no_claim", found.found)
    return Checked(statement, "unjudged", found.found, found.evidence, NO_WORKER)


def _with_verdict(case: Case, found: Findings, rules: Rules) -> Checked:
    verdict, reason = case.verdict or "unjudged", case.reason
    places = case.answer.places if case.answer else []
    if verdict == "no_claim" and found.is_specific:
        verdict, reason = "unjudged", "the judge saw no claim, but it has a figure, quotation or citation"
    if verdict == "supported" and case.answer:
        if found.found:
            found = rules.check(case.statement, [volume.path for volume, _ in places], case.answer.working)
        if not any(finding.check == "dead_text" for finding in found.found):
            found.found += [finding for volume, span in places for finding in dead_text(volume, span)][:1]
    evidence = [evidence_at(volume, span) for volume, span in places] or found.evidence
    return Checked(case.statement, verdict, found.found, evidence, reason, case.read)


def _reading(sources: Sources, shown: set[Shown]) -> Reading:
    reading = Reading(len(sources.volumes) + len(sources.unreadable), sources.gaps())
    spans: defaultdict[str, list[Span]] = defaultdict(list)
    for text in shown:
        spans[text.path] += text.spans
    for path, seen in sorted(spans.items()):
        reached = 0
        for start, end in sorted(seen):
            reached = max(reached, end) if start <= reached else reached
        is_whole = reached >= len(sources.volumes[path].document.text) and path not in reading.unreadable
        (reading.whole if is_whole else reading.in_part).append(path)
    return reading
