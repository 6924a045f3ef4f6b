"""The records of findings.json. `schemas/stored/pack-findings.schema.json` has the same shapes."""

from typing import Literal, TypedDict

DigestList = Literal["key_numbers", "timeline", "actions", "risks", "next_steps"]


class Cited(TypedDict):
    source: str
    loc: str


class CitedWords(Cited):
    start: int
    end: int
    # The claim that quotes this place, if there is one.
    claim: str | None


class ConflictSide(CitedWords):
    # None in a medical or imported pack.
    quote: str | None


class _Judged(TypedDict, total=False):
    # A model's remark on a conflict that code computed.
    reason: str
    # In an amendment: those of its claims that the others replace, and whether only for a time.
    replaced: list[str]
    temporary: bool


class Conflict(_Judged):
    id: str
    kind: str
    status: Literal["confirmed", "unconfirmed", "rejected"]
    # The rule that computed it; None if a model found it.
    rule: str | None
    subject: str
    explanation: str
    claims: list[str]
    sides: list[ConflictSide]


class Conflicts(TypedDict, total=False):
    """Empty in an imported pack."""

    # The notes that the passes in `ran` compared: all together, and one by one.
    basis: str
    notes: list[str]
    ran: list[str]
    semantic_skipped: str | None
    items: list[Conflict]
    rejected: list[Conflict]
    # Where a later document openly changes an earlier one, which is no conflict.
    amendments: list[Conflict]
    # Which set of rules computed the candidates; absent for the first.
    rules: int
    # Which claims no model saw side by side. `not_compared` repeats these, after the files.
    apart: list[str]
    not_compared: list[str]
    # Subjects of a model's earlier findings whose claims have changed since.
    lapsed: list[str]
    # A model's findings as they were before a correction changed a claim of theirs, for an undo.
    dormant: list[Conflict]


class _Counted(TypedDict, total=False):
    # Tells apart the suppliers that use one number.
    issuer: int
    # What the source's figure is multiplied by: 1000 for thousands, -1 for a credit.
    factor: int


class TotalItem(CitedWords, _Counted):
    key: str
    amount: str
    # Where the source states the key.
    key_span: list[int]


class Aggregate(TypedDict):
    """A total as index.json gives it."""

    label: str
    # The sum and the unit, as in "1200.50 EUR".
    value: str
    unit: str
    contributing_notes: list[str]
    dedup_key: str
    completeness: str
    complete: bool


class Total(Aggregate):
    # Who chose the items. Code always adds them.
    origin: Literal["computed", "model"]
    items: list[TotalItem]


class _BulletExtras(TypedDict, total=False):
    date: str
    # The citations of a bullet that code wrote from the sources.
    places: list[Cited]
    # The IDs of the notes whose open questions it rests on.
    notes: list[str]
    # Never stored: it stands in for a bullet whose claim the user has changed.
    stale: bool
    # Whether code counted its date.
    computed: bool
    # Whether the checker's judge supported it. Absent where no model wrote it, or nothing checked it.
    judged: bool


class Withheld(TypedDict):
    text: str
    objections: list[str]


class DigestCheck(TypedDict):
    tldr_judged: bool
    withheld: list[Withheld]
    # Whether an order of the judge failed, or its audit was void.
    judge_failed: bool
    rounds: list[dict[str, object]]


class DigestBullet(_BulletExtras):
    text: str
    claims: list[str]


class Digest(TypedDict, total=False):
    """Empty in an imported pack."""

    basis: str
    origin: Literal["model", "extractive"]
    summary: str
    tldr: str
    tldr_claims: list[str]
    # Absent in code's own digest, and in one of the first release.
    check: DigestCheck
    key_numbers: list[DigestBullet]
    timeline: list[DigestBullet]
    actions: list[DigestBullet]
    risks: list[DigestBullet]
    next_steps: list[DigestBullet]
    # For a list with fewer than two bullets, the reason.
    why_few: dict[str, str]
    totals: list[Total]
    withheld_totals: list[str]
    # The day that it was written for.
    today: str
    # What the folder lacks or leaves open, as code counts it.
    caveats: list[DigestBullet]


class GlossaryEntry(Cited):
    term: str
    files: int
    line: str


class DanglingEntry(Cited):
    target: str
