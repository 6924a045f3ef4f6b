"""The data that the page's script reads. A product fills these in, and the viewer shows them.

The keys are spelled as `assets/scripts/*.js` spells them.
"""

from typing import Literal, TypedDict

HOLDS_SOURCES = "The page contains the text of the sources. Share it only with people who may read them."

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
    # Whether each row is the cells of a spreadsheet.
    isGrid: bool
    pages: int | None
    noImage: dict[int, str]
    boxes: dict[Mark, list[list[float]]]


class Quoted(TypedDict):
    """The places in one file that a claim, a cell or a statement leads to."""

    id: str
    marks: list[Mark]


class ShownClaim(Quoted):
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
    # The lines that it cites, where they are more than its quote.
    cites: list[Mark]
    lostQuote: str | None
    # What it said before a person corrected it.
    was: str | None


class ShownNote(TypedDict, total=False):
    """Of a file without a note there is only `claims`, which is empty."""

    claims: list[ShownClaim]
    reason: str
    absent: list[str]
    questions: list[str]
    todos: list[list[str]]
    unread: list[list[str]]
    # The ID and the words of each claim that a person struck.
    struck: list[tuple[str, str]]
    holes: list[Hole]
    # The first and last unit of each stretch that no writer of the note saw.
    unreadUnits: list[list[int]]
    stripUnits: list[int]


class FileBody(ShownNote, SourceText):
    """All that the page unpacks when a pack's file is opened."""


class CitedBody(SourceText):
    """The same, of a table's or a draft's source."""

    quoted: list[Quoted]
    holes: list[Hole]
    unreadUnits: list[list[int]]


# Every page


class SignOff(TypedDict):
    """One person's word on one claim or cell. It holds for as long as that item has this `basis`."""

    item: str
    # The item in words, for when it has gone.
    about: str
    basis: str
    # The basis in the page that they worked in, which is another if they corrected it.
    seen: str
    by: str
    at: str
    checked: bool
    comment: str
    change: Literal["corrected", "struck", "restored"] | None


class Frame(TypedDict):
    name: str
    writtenAt: str
    # Whether the sources' words were kept off the page.
    medical: bool
    # What the browser keeps a person's work under. Without it, the page's address serves.
    identity: str | None
    # For the command that brings that work back: how Loccit starts, and the way from the page to the folder.
    launcher: str
    folder: str | None
    signOffs: list[SignOff]


class NamedFile(TypedDict):
    path: str


# A table and a draft


class Passage(TypedDict):
    file: str
    loc: str
    quote: str | None
    mark: Mark | None


class ShownColumn(TypedDict):
    id: str
    title: str
    question: str
    notes: str
    type: str
    choices: list[str]
    # How a value is to be written.
    form: str
    count: str


class ShownRow(TypedDict):
    path: str
    remarks: list[str]
    # For each column: the state, the value, flags ("r" to review, "c" corrected), and the basis.
    cells: list[tuple[str, str, str, str]]


class CellDetail(TypedDict):
    """What the grid does not need of a cell, and so is unpacked after it has been drawn."""

    passages: list[Passage]
    # What the passages are, where they are not the answer's evidence.
    label: str
    reason: str
    remark: str
    upheld: bool | None


class TableSummary(Frame):
    kind: Literal["table"]
    title: str
    builtAt: str
    files: list[NamedFile]
    columns: list[ShownColumn]
    rows: list[ShownRow]
    meanings: dict[str, str]
    method: list[tuple[str, list[tuple[str, str]]]]


class ShownStatement(TypedDict):
    id: str
    basis: str
    text: str
    loc: str
    # Statements of one paragraph, item or row share a number.
    block: int
    form: str
    verdict: str
    reason: str
    read: str
    # The check, its message, and the file that it concerns.
    findings: list[tuple[str, str, str]]
    passages: list[Passage]


class DraftSummary(Frame):
    kind: Literal["draft"]
    files: list[NamedFile]
    statements: list[ShownStatement]
    # What was found, how far it can be relied on, and what was skipped.
    account: list[str]


# A pack's overview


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
    # A claim's basis is this, followed by its ID.
    basis: str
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
    # Whether it rested on a claim that a person has changed since.
    stale: bool
    # Whether a model wrote it, and the judge gave no verdict on it.
    unjudged: bool
    cites: list[Citation]


class ShownList(TypedDict):
    key: str
    title: str
    bullets: list[ShownBullet]
    # Why it is short.
    why: str


class ShownDigest(TypedDict):
    tldr: str
    unjudged: bool
    # Says so, if it is older than a correction.
    caveat: str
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


class PackSummary(Frame, Standing, ShownFindings):
    """All that the page shows before a file is opened."""

    kind: Literal["pack"]
    builtAt: str
    imported: bool
    parts: int
    audits: list[ShownAudit]
    files: list[FileEntry]
    # Today's ID of each claim that a correction gave a new one, and the file of each that was struck.
    moved: dict[str, str]
    struck: dict[str, str]
