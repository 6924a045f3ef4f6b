"""A statement to check, and what checking it gives."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from loccit._audit.rates import decoy_rates
from loccit._audit.record import Audit
from loccit._audit.wilson import Interval
from loccit._evidence.finding import Finding
from loccit._sources.document import Span
from loccit._store.files import Json

Verdict = Literal["supported", "contradicted", "unsupported", "no_claim", "unjudged"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Cited(NamedTuple):
    """What a statement rests on: a quote, an address, both, or with neither the whole file."""

    path: str
    loc: str = ""
    quote: str = ""


class Origin(NamedTuple):
    """Where a statement and its context stand in a volume, so that an order need not store their words."""

    ref: list[str]
    span: Span
    context: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Statement:
    """`context` helps to understand `text`, and is not checked. `loc` is the caller's own name for it.

    With `rests_on`, nothing is searched: the statement stands or falls by those places.
    """

    text: str
    context: str = ""
    rests_on: tuple[Cited, ...] = ()
    loc: str = ""
    is_heading: bool = False
    origin: Origin | None = None
    # Such as "Date: 1 March 2025" above a memo, which is about the memo and not its sources.
    is_letterhead: bool = False
    # Whether `rests_on` is only what the judge should look at, so that it may still claim nothing.
    cites_nothing: bool = False
    # How a draft lays it out: the number of its paragraph, item, row or heading, and which of those it is.
    block: int = 0
    form: str = "paragraph"


class Evidence(NamedTuple):
    path: str
    citation: str
    quote: str
    span: Span


@dataclass
class Checked:
    """A finding's `path` is the source that it concerns, if there is one."""

    statement: Statement
    verdict: Verdict = "unjudged"
    findings: list[Finding] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    # The judge's objection, or why there is no verdict.
    reason: str = ""
    # How far the reading went for this statement.
    read: str = ""

    @property
    def is_faulty(self) -> bool:
        return bool(self.findings) or self.verdict in ("contradicted", "unsupported")

    @property
    def passed(self) -> bool:
        return self.verdict == "supported" and not self.findings

    def objections(self) -> list[str]:
        """One line for each thing that is wrong."""
        lines = [f"{finding.check}: {finding.message}" for finding in self.findings]
        if self.verdict in ("contradicted", "unsupported"):
            lines.append(f"{self.verdict}: {self.reason}")
        return lines

    def to_json(self) -> Json:
        return {
            "text": self.statement.text,
            "loc": self.statement.loc,
            "verdict": self.verdict,
            "reason": self.reason,
            "read": self.read,
            "findings": [finding.json_fields("check", "message") for finding in self.findings],
            "evidence": [{"path": e.path, "citation": e.citation, "quote": e.quote} for e in self.evidence],
        }


@dataclass
class Reading:
    """How much of the sources a worker saw."""

    files: int
    # The reason for each file that could not be read, or not all of it.
    unreadable: dict[str, str]
    whole: list[str] = field(default_factory=list)
    in_part: list[str] = field(default_factory=list)


@dataclass
class Report:
    """`statements` are in the order given. `audit` is None where no worker was asked."""

    statements: list[Checked]
    read: Reading
    audit: Audit | None = None
    # Whether a statement is unjudged because an order failed or its audit was void.
    judge_failed: bool = False

    @property
    def ok(self) -> bool:
        """Nothing was found wrong. That is no pass for a statement that is unjudged."""
        return not self.judge_failed and not any(checked.is_faulty for checked in self.statements)

    @property
    def counts(self) -> dict[str, int]:
        verdicts = Counter(checked.verdict for checked in self.statements)
        return {
            "statements": len(self.statements),
            "faulty": sum(checked.is_faulty for checked in self.statements),
            "findings": sum(len(checked.findings) for checked in self.statements),
            **{verdict: verdicts[verdict] for verdict in VERDICTS},
        }

    @property
    def rates(self) -> tuple[Interval | None, Interval | None]:
        """The plants caught and the controls passed, in the rounds that the verdicts come from."""
        return decoy_rates(self.audit) if self.audit else (None, None)

    def audit_json(self) -> Json | None:
        if not self.audit:
            return None
        caught, cleared = (rate and rate._asdict() for rate in self.rates)
        rounds = [{**vars(round_), "counts": round_.counts} for round_ in self.audit.rounds]
        return {
            "void": not self.audit.counts,
            "plants_caught": caught,
            "controls_passed": cleared,
            "rounds": rounds,
        }

    def to_json(self) -> Json:
        return {
            "ok": self.ok,
            "counts": self.counts,
            "read": vars(self.read),
            "audit": self.audit_json(),
            "statements": [checked.to_json() for checked in self.statements],
        }
