"""The record of the open ingest pass. The closeout, the log and the summary are rendered from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

from loccit._errors import InputError, RefusalError
from loccit._kb.files.project import Project, cell
from loccit._kb.ledger.moves import MOST_SOURCES, check_move, find_row, state_of, topics_of, write_row
from loccit._store.files import dump_json, parse_json, require_version

OPEN_PASS = "ingest/open-pass.json"
_BOOTSTRAP_TOPICS = 5
MODES = {
    "topic-page": "the page changed, cites evidence, builds cleanly and passes the cold-reader rubric.",
    "triage": "every source is admitted with a proposed topic, or skipped.",
    "evidence-only": "the claims are recorded and each source is at highlights-extracted.",
}
# What a mode may write, besides the ledger.
_WRITES = {
    "triage": (),
    "evidence-only": ("evidence", "the source map", "the glossary", "contradictions"),
}


def life_stage(topic_count: int) -> str:
    return "bootstrap" if topic_count < _BOOTSTRAP_TOPICS else "maintenance"


@dataclass
class PassSource:
    name: str
    locator: str
    kind: str
    discovered: bool = False
    decision: str = "undecided"
    """Then admitted, skipped (out of scope), unusable or overflow."""
    reason: str = ""
    topic: str | None = None
    sha256: str = ""
    parts: int = 0
    parts_read: list[int] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)

    @property
    def unread_parts(self) -> list[int]:
        return [part for part in range(1, self.parts + 1) if part not in self.parts_read]


@dataclass
class Pass:
    mode: str
    reason: str
    sha: str
    branch: str
    started_at: str
    topic_count: int
    may_discover: bool
    pages_before: dict[str, str]
    """Each page's fingerprint when the pass began, or when the pass scaffolded it."""
    highest_evidence_before: int
    sources: list[PassSource] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    unwritten_topics: list[str] = field(default_factory=list)
    cited_before: list[str] = field(default_factory=list)
    linked_before: list[str] = field(default_factory=list)
    adjacent: list[str] = field(default_factory=list)
    minted: list[str] = field(default_factory=list)
    reread: list[str] = field(default_factory=list)
    added: dict[str, list[str]] = field(default_factory=dict)
    """By table: the key of each entry that the pass added."""
    changes: list[str] = field(default_factory=list)
    drift: list[str] = field(default_factory=list)
    moves: dict[str, list[str]] = field(default_factory=dict)
    """By source: each ledger state in turn, starting with the one that the pass found."""
    move_reasons: dict[str, list[str]] = field(default_factory=dict)
    logged: list[str] = field(default_factory=list)
    schema_version: int = 1

    @property
    def life_stage(self) -> str:
        return life_stage(self.topic_count)

    @property
    def declaration(self) -> list[tuple[str, str]]:
        return [("Pass-mode", self.mode), ("Reason", self.reason), ("Definition of done", MODES[self.mode])]

    def decided(self, *decisions: str) -> list[PassSource]:
        return [source for source in self.sources if source.decision in decisions]

    @property
    def is_full(self) -> bool:
        return len(self.decided("admitted")) >= MOST_SOURCES

    def source(self, name: str) -> PassSource:
        for source in self.sources:
            if name.casefold() == source.name.casefold() or name == source.locator:
                return source
        raise RefusalError(
            f"{name} is not a source of this pass. `kb pass status` lists them; `kb source add` adds one."
        )

    def topic_of(self, source: PassSource) -> str | None:
        return source.topic or next(iter(self.topics), None)

    def may_write(self, what: str) -> bool:
        return self.mode not in _WRITES or what in _WRITES[self.mode]

    def require_may_write(self, what: str) -> None:
        if not self.may_write(what):
            raise RefusalError(
                f"A pass in {self.mode} mode may not write {what}, and its mode cannot change. "
                "Finish it, or run `kb pass abort --recommend topic-page`."
            )

    def note_move(self, name: str, old: str, new: str, reason: str | None) -> None:
        states = self.moves.setdefault(name, [old])
        if states[-1] != new:
            states.append(new)
            if reason:
                self.move_reasons.setdefault(name, []).append(reason)

    def note_added(self, table: str, key: str) -> None:
        if key not in self.added.setdefault(table, []):
            self.added[table].append(key)


def load_pass(project: Project) -> Pass | None:
    text, place = project.read(OPEN_PASS), f".context/{OPEN_PASS}"
    if text is None:
        return None
    stored = require_version(parse_json(text, place), 1, place)
    try:
        return Pass(**{**stored, "sources": [PassSource(**source) for source in stored["sources"]]})
    except (TypeError, KeyError):
        raise InputError(f"{place}: not the record of a pass. Restore it, or delete it.") from None


def require_pass(project: Project) -> Pass:
    project.require_setup()
    record = load_pass(project)
    if not record:
        raise RefusalError("No ingest pass is open. Start one with `loccit kb pass start SOURCE…`.")
    return record


def save_pass(project: Project, record: Pass) -> None:
    project.write(OPEN_PASS, dump_json(asdict(record)))


@contextmanager
def continuing(project: Project, *, rehearse: bool = False) -> Iterator[Pass]:
    """One step of the open pass. Its record is saved together with whatever the step wrote."""
    require_pass(project)
    with project.change(rehearse=rehearse):
        record = require_pass(project)
        yield record
        if project.read_bytes(OPEN_PASS) is not None:
            save_pass(project, record)


def move(
    project: Project,
    record: Pass,
    name: str,
    topic: str | None,
    state: str,
    reason: str | None = None,
    cells: dict[str, str] | None = None,
) -> None:
    """Move a ledger row, or refuse to, and remember the move for the closeout."""
    row = find_row(project, name, topic)
    old = state_of(row)
    check_move(name, old, state, reason)
    routing = {}
    if topic and not (row and topic in topics_of(row)):
        routing["Topic"] = cell(topic)
    write_row(project, row, name, {**routing, "State": state, **(cells or {})})
    record.note_move(name, old, state, reason)
