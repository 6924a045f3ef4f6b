"""The data that the page's script reads. A product fills these in, and the viewer shows them.

The keys are spelled as `assets/*.js` spells them.
"""

from typing import Literal, TypedDict

# How a file compares with the one that the claims were made about.
State = Literal["current", "changed", "gone", "new", "unreadable"]
# A span as the page names it; see `ShownSource.mark`.
Mark = str
# What is missing from a text: the unit that it would stand before, its address and the reason.
Hole = tuple[int, str, str]


# One file


class PageImage(TypedDict):
    width: int
    height: int
    # The blank paper on the left and on the right, in percent of the width.
    margins: list[int]
    # In base 64.
    png: str


class SourceText(TypedDict, total=False):
    """Of a source that has no text to show there is only `rows`, which is None."""

    # For each unit, its text; or its text, address, page and flags; or None if it was left out.
    rows: list[str | list[object] | None] | None
    kind: str
    fixedWidth: bool
    pages: int | None
    noImage: dict[int, str]
    boxes: dict[Mark, list[list[float]]]


class ShownClaim(TypedDict):
    id: str
    role: str
    origin: str
    name: str
    text: str
    loc: str
    found: bool
    # None if no auditor has judged it against the text as it is now.
    supported: bool | None
    decisive: bool
    # The values that it states and its quote does not.
    lacks: list[str]
    marks: list[Mark]
    lostQuote: str | None


class ShownNote(TypedDict, total=False):
    """Of a file without a note there is only `claims`, which is empty."""

    claims: list[ShownClaim]
    reason: str
    absent: list[str]
    questions: list[str]
    todos: list[list[str]]
    unread: list[list[str]]
    corrections: int
    holes: list[Hole]
    # The first and last unit of each stretch that no writer of the note saw.
    unreadUnits: list[list[int]]
    stripUnits: list[int]


class FileBody(ShownNote, SourceText):
    """All that the page unpacks when a file is opened."""


# The overview


class Strip(TypedDict):
    # A character for each cell: the cited share from 0 to 9, or "u" if any of it is unread.
    strip: str
    # In percent of the whole file.
    cited: int
    unread: int


class FileEntry(Strip):
    """What the overview needs of a file, so that it can appear before any text is unpacked."""

    path: str
    state: State
    problem: str
    origin: str | None
    confidence: str | None
    stale: bool
    # The IDs of its claims, with spaces between them.
    ids: str
    claims: int
    found: int
    supported: int


class Standing(TypedDict):
    coverage: str
    reason: str
    gaps: list[str]
    binaries: int
    excluded: int


class Gauge(TypedDict):
    label: str
    rate: float
    low: float
    high: float
    n: int
    percent: str
    detail: str
    threshold: int


class AuditResult(TypedDict):
    rates: list[Gauge]
    # How the auditors did on planted faults and true controls.
    auditors: list[Gauge]
    remark: str


class ShownAudit(AuditResult):
    key: str
    title: str


# Findings


class Excerpt(TypedDict, total=False):
    before: str
    quote: str | None
    after: str


class Citation(Excerpt, total=False):
    """A place in a source. Only a side of a conflict has an excerpt, or `says` where none may be shown."""

    file: str
    loc: str
    found: bool
    mark: Mark
    claim: str | None
    says: str | None


class ShownBullet(TypedDict):
    text: str
    date: str
    cites: list[Citation]


class ShownList(TypedDict):
    key: str
    title: str
    bullets: list[ShownBullet]
    # Why it is short.
    why: str


class ShownDigest(TypedDict):
    tldr: str
    lists: list[ShownList]


class ShownConflict(TypedDict):
    kind: str
    confirmed: bool
    subject: str
    explanation: str
    sides: list[Citation]


class ShownConflicts(TypedDict):
    items: list[ShownConflict]
    compared: bool
    remark: str
    # Another tool's conflicts, as plain text.
    reported: list[str]


class ShownAmount(TypedDict):
    label: str
    amount: str
    cite: Citation


class ShownTotal(TypedDict):
    label: str
    amount: str
    complete: bool
    remark: str
    items: list[ShownAmount]


class ShownFindings(TypedDict):
    digest: ShownDigest
    conflicts: ShownConflicts
    totals: list[ShownTotal]
    withheldTotals: list[str]


class Summary(Standing, ShownFindings):
    """All that the page shows before a file is opened."""

    name: str
    builtAt: str
    writtenAt: str
    # Whether the sources' words were kept off the page.
    medical: bool
    imported: bool
    parts: int
    audits: list[ShownAudit]
    files: list[FileEntry]
