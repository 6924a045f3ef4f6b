"""The closeout, the log and the summary of an ingest pass, all rendered from one outcome."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from loccit._kb.checking.results import Tally, meaning_line
from loccit._kb.files.project import Project, cell
from loccit._kb.files.shapes import (
    CONTRADICTIONS,
    GLOSSARY,
    QUESTIONS,
    RELATIONSHIPS,
    SHAPES,
    SOURCE_MAP,
    Shape,
    id_ranges,
)
from loccit._kb.ingest.breaker import RUBRIC, Answer, Verdict, rubric_cause
from loccit._kb.ingest.coverage import CANDIDATES, overflow_title, routing
from loccit._kb.ledger import moves
from loccit._kb.ledger.adjacency import NONE_ADJACENT, Neighbour, NeighbourView
from loccit._kb.ledger.closeout import bullets, log, log_resolution, write_closeout, write_inbox
from loccit._kb.ledger.pass_record import OPEN_PASS, Pass, PassSource
from loccit._store.markdown import code_span

# Past this many sources, the summary counts them by state.
_MOST_NAMED_SOURCES = 10
_MOST_NEIGHBOUR_SOURCES = 5


@dataclass
class Outcome:
    record: Pass
    aborted: str | None = None
    recommended_mode: str | None = None
    verdicts: list[Verdict] = field(default_factory=list)
    rubric: dict[str, Answer] = field(default_factory=dict)
    validation: str = "not-attempted"
    meaning: Tally | None = None
    neighbours: list[Neighbour] = field(default_factory=list)
    unmet: list[str] = field(default_factory=list)
    """Why a triage or evidence-only pass is not done."""
    hints: list[str] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not self.record.decided("admitted")

    @property
    def is_done(self) -> bool:
        return not (self.aborted or self.unmet or (self.record.mode == "topic-page" and self.is_deferred))

    @property
    def is_deferred(self) -> bool:
        return not self.verdicts or any(verdict.causes for verdict in self.verdicts)

    @property
    def topic_page(self) -> str:
        if self.record.mode != "topic-page":
            return "not-applicable"
        if self.aborted:
            return f"deferred (aborted: {self.aborted})"
        return "; ".join(map(str, self.verdicts)) or "deferred (every source was skipped)"


class PassResult(TypedDict, total=False):
    """A closed pass as `--json` prints it. `closeout` is added last, and is None after a dry run."""

    pass_mode: str
    reason: str
    done: bool
    aborted: str | None
    topic_page: str
    validation: str
    meaning: Tally | None
    coverage: dict[str, str]
    minted: str
    counts: dict[str, int]
    life_stage: str
    topic_count: int
    adjacent: list[NeighbourView]
    hints: list[str]
    next_recommended_action: str
    review_required: bool
    closeout: str | None


class Closed(NamedTuple):
    result: PassResult
    summary: list[str]
    is_done: bool


def close(project: Project, outcome: Outcome) -> Closed:
    record = outcome.record
    result = _result(project, outcome)
    header = {"sha": record.sha, "branch": record.branch, "mode": "ingest", "pass-mode": record.mode}
    header["life-stage"] = record.life_stage
    closeout = write_closeout(project, header, _sections(project, outcome, result))
    result["closeout"] = closeout
    _log(project, outcome, result)
    summary = _summary(result, closeout)
    write_inbox(project, summary)
    project.delete(OPEN_PASS)
    return Closed(result, summary, outcome.is_done)


def _result(project: Project, outcome: Outcome) -> PassResult:
    record = outcome.record

    def count(*tables: str) -> int:
        return sum(len(record.added.get(table, [])) for table in tables)

    rows = {s.name: moves.find_row(project, s.name, record.topic_of(s)) for s in record.sources}
    coverage = {name: moves.state_of(row) for name, row in rows.items() if row}
    coverage |= {name: states[-1] for name, states in record.moves.items() if name not in coverage}
    return {
        "pass_mode": record.mode,
        "reason": record.reason,
        "done": outcome.is_done,
        "aborted": outcome.aborted,
        "topic_page": outcome.topic_page,
        "validation": outcome.validation,
        "meaning": outcome.meaning,
        "coverage": coverage,
        "minted": id_ranges(record.minted),
        "counts": {
            "glossary": count(GLOSSARY.name),
            "source-map": count(SOURCE_MAP.name),
            "cross-links": count(RELATIONSHIPS.name, "pointers", "links"),
            "contradictions": count(CONTRADICTIONS.name),
            "questions": count(QUESTIONS.name),
        },
        "life_stage": record.life_stage,
        "topic_count": record.topic_count,
        "adjacent": [neighbour.as_json() for neighbour in outcome.neighbours],
        "hints": [*outcome.unmet, *outcome.hints],
        "next_recommended_action": _next_action(outcome, coverage),
        "review_required": record.mode == "evidence-only",
    }


def _next_action(outcome: Outcome, coverage: dict[str, str]) -> str:
    record = outcome.record
    waiting = [s for s in record.sources if coverage.get(s.name) not in moves.SETTLED and s.name in coverage]
    waiting.sort(key=lambda source: source.decision != "admitted")
    if outcome.recommended_mode and waiting:
        topic = record.topic_of(waiting[0]) if outcome.recommended_mode != "triage" else None
        names = [source.name for source in waiting]
        action = moves.ingest_invocation(
            [*names[: moves.MOST_SOURCES], "--mode", outcome.recommended_mode], topic
        )
    elif waiting:
        topic = record.topic_of(waiting[0])
        names = [source.name for source in waiting if record.topic_of(source) == topic]
        action = moves.ingest_invocation(names[: moves.MOST_SOURCES], topic)
    elif outcome.is_empty:
        action = "`/ctx-kb-ingest SOURCE`, with a readable source that is within the scope"
    else:
        action = "`/ctx-kb-site-review`"
    later = [
        moves.ingest_invocation(each.sources[:_MOST_NEIGHBOUR_SOURCES], each.slug)
        for each in outcome.neighbours
    ]
    return "; then ".join([action, *later])


def _validation_lines(validation: str, meaning: Tally | None) -> list[str]:
    if not meaning:
        return [f"Validation: {validation}"]
    if validation == "passed" and meaning["unjudged"]:
        validation += f" (code's checks only, for {meaning['unjudged']} statement(s))"
    return [f"Validation: {validation}", meaning_line(meaning)]


def _summary(result: PassResult, closeout: str) -> list[str]:
    coverage = result["coverage"]
    if len(coverage) > _MOST_NAMED_SOURCES:
        states = ", ".join(f"{count} {state}" for state, count in Counter(coverage.values()).items())
    else:
        states = ", ".join(f"{name} {state}" for name, state in coverage.items())
    lines = [f"Pass-mode: {result['pass_mode']} ({result['reason'].rstrip('.')})"]
    if result["aborted"]:
        lines.append(f"Aborted: {result['aborted']}")
    lines += [
        f"Topic-page: {result['topic_page']}",
        *_validation_lines(result["validation"], result["meaning"]),
        f"Coverage: {states or 'none'}",
        f"EV range minted: {result['minted']}",
        f"Counts: {', '.join(f'{name} {count}' for name, count in result['counts'].items())}",
        f"Life-stage: {result['life_stage']} ({result['topic_count']} topics before this pass)",
        "Closeout:",
        closeout,
    ]
    if result["pass_mode"] == "topic-page":
        noted = ", ".join(
            f"{each['slug']} ({each['state']}, {each['rows']} EV rows)" for each in result["adjacent"]
        )
        lines.append(f"Adjacent topics noted: {noted or 'none surfaced'}")
    lines.append(f"Next-recommended-action: {result['next_recommended_action']}")
    if result["review_required"]:
        lines.append("Review-required: true")
    if result["hints"]:
        lines += ["Hints:", *bullets(result["hints"])]
    return lines


def _sections(project: Project, outcome: Outcome, result: PassResult) -> dict[str, list[str]]:
    record = outcome.record
    pending = len(record.decided("overflow"))
    overflow = f"{pending} source(s) are listed in `{CANDIDATES}` under “{overflow_title(record)}”."
    adjacency = bullets((f"{each.pointer()} ({each.why})" for each in outcome.neighbours), NONE_ADJACENT)
    is_blank = outcome.is_empty and not (record.minted or record.drift)
    return {
        "Inputs": _inputs(record),
        "Pass-mode": [f"- **{name}:** {cell(value)}" for name, value in record.declaration],
        "Topic(s) touched": [] if is_blank else _topics_touched(outcome),
        "What changed": [] if is_blank else _what_changed(outcome),
        "New questions": _added(project, record, QUESTIONS),
        "New contradictions": _added(project, record, CONTRADICTIONS),
        "Confidence drift": bullets(record.drift),
        "Source-coverage updates": bullets(_move_line(record, name) for name in record.moves),
        "Overflow": [overflow if pending else "None."],
        "Adjacency pre-flight": adjacency if record.mode == "topic-page" else ["not-applicable"],
        "Next pass hint": bullets([*result["hints"], f"Next: {result['next_recommended_action']}"]),
    }


def _inputs(record: Pass) -> list[str]:
    lines = [_input_line(source) for source in record.sources if source.decision != "overflow"]
    lines += [f"Left out: {cell(line)}" for line in record.left_out]
    if record.may_discover and not any(source.discovered for source in record.sources):
        lines.append("Discovery was invited, and found nothing.")
    return bullets(lines)


def _input_line(source: PassSource) -> str:
    discovered = ", discovered" if source.discovered else ""
    reason = f"; {cell(source.reason)}" if source.reason else ""
    return f"`{source.name}` ({code_span(source.locator)}{discovered}): {source.decision}{reason}"


def _topics_touched(outcome: Outcome) -> list[str]:
    record = outcome.record
    if record.mode == "triage":
        decided = record.decided("admitted")
        return ["None. Proposed routing:", "", *bullets(f"`{s.name}`: {routing(record, s)}" for s in decided)]
    return bullets(f"`{verdict.slug}`: {verdict}" for verdict in outcome.verdicts)


def _what_changed(outcome: Outcome) -> list[str]:
    record = outcome.record
    lines = [f"Life-stage: {record.life_stage} ({record.topic_count} topics before this pass)."]
    lines += [f"Evidence minted: {id_ranges(record.minted)}.", *record.changes]
    lines += [f"Wrote `{path}`." for verdict in outcome.verdicts for path in verdict.changed]
    for shape in SHAPES:
        if keys := record.added.get(shape.name):
            lines.append(f"Added to `{shape.path}`: {'; '.join(map(cell, keys))}.")
    lines = bullets(
        [*lines, *(f"{line}." for line in _validation_lines(outcome.validation, outcome.meaning))]
    )
    if record.mode != "topic-page":
        return lines
    answers = [outcome.rubric.get(item, Answer(False, "not recorded")) for item in RUBRIC]
    rubric = [
        f"{item} {'yes' if yes else 'no'}: {cell(note)}"
        for item, (yes, note) in zip(RUBRIC, answers, strict=True)
    ]
    verdict = "fail" if rubric_cause(outcome.rubric) else "pass"
    return [*lines, "", "Cold-reader orientation:", "", *bullets(rubric), "", f"Result: {verdict}"]


def _added(project: Project, record: Pass, shape: Shape) -> list[str]:
    entries = {key: project.table(shape).get(key) for key in record.added.get(shape.name, [])}
    return bullets(f"{key}: {entry.raw(shape.titled_by or '')}" for key, entry in entries.items() if entry)


def _move_line(record: Pass, name: str) -> str:
    states = record.moves[name]
    reasons = "; ".join(record.move_reasons.get(name, []))
    chain = " → ".join(states if len(states) > 1 else states * 2)  # A row that stayed reads "x → x".
    return f"`{name}`: {chain}" + (f" ({cell(reasons)})" if reasons else "")


def _log(project: Project, outcome: Outcome, result: PassResult) -> None:
    record = outcome.record
    status = "done" if outcome.is_done else "partial"
    log_resolution(project, record, closing=True)
    if record.mode != "triage":
        stopped = "blocked" if outcome.is_empty else status
        log(project, record, "synthesise", stopped, f"minted {result['minted']}")
        disputed = result["counts"]["contradictions"]
        is_skipped = record.life_stage == "bootstrap"
        note = f"{disputed} contradiction(s), {len(record.drift)} band note(s), {record.topic_count} topics"
        log(project, record, "reconcile", "skipped-bootstrap" if is_skipped else stopped, note)
    ending = f"aborted: {outcome.aborted}" if outcome.aborted else f"topic-page {outcome.topic_page}"
    log(project, record, "closeout", status, ending)
