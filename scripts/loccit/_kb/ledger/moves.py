"""The source-coverage ledger and the moves that it allows."""

import re
import shlex
from collections.abc import Iterable, Mapping

from loccit._errors import RefusalError
from loccit._kb.files.project import Project, today
from loccit._kb.files.shapes import EVIDENCE, LEDGER
from loccit._kb.files.tables import Entry
from loccit._store.markdown import code_span

PROGRESS = ("admitted", "highlights-extracted", "partially-ingested", "topic-page-drafted", "comprehensive")
# The states that say how much was done. A pass derives them, and nobody sets one by hand.
EARNED = PROGRESS[1:]
STATES = ("discovered", *PROGRESS, "skipped", "superseded")
SETTLED = ("comprehensive", "skipped", "superseded")
NO_TOPIC = "n/a"
ABSENT = "absent"
# What a ground pass adds to the end of Residue.
GROUNDING_NOTE = re.compile(r"\s*Grounded (\d{4}-\d\d-\d\d): .*")

_FREE_MOVES = {
    ABSENT: ("discovered", "admitted"),
    "discovered": ("admitted", "skipped"),
    **{state: PROGRESS[index + 1 :] for index, state in enumerate(PROGRESS)},
}
_MOVES_WITH_A_REASON = {
    ("admitted", "skipped"): "why the source cannot be read",
    ("skipped", "admitted"): "how the scope changed",
    ("comprehensive", "admitted"): "how the source changed",
    **{(state, "superseded"): "which source succeeds it" for state in STATES if state != "superseded"},
}
MOST_SOURCES = 50
_WORD_GAP = re.compile(r"[\s_]+")


def is_legal(old: str, new: str) -> bool:
    return old == new or new in _FREE_MOVES.get(old, ()) or (old, new) in _MOVES_WITH_A_REASON


def check_move(source: str, old: str, new: str, reason: str | None) -> None:
    if not is_legal(old, new):
        allowed = [state for state in STATES if state != old and is_legal(old, state)]
        way_on = f"From there it may become: {', '.join(allowed)}." if allowed else "It can move no further."
        raise RefusalError(f"{LEDGER.path}: {source} cannot move from {old} to {new}. {way_on}")
    if (old, new) in _MOVES_WITH_A_REASON and not (reason and reason.strip()):
        raise RefusalError(f"{source}: {old} → {new} needs a reason. Say {_MOVES_WITH_A_REASON[old, new]}.")


def state_of(row: Entry | None) -> str:
    return _WORD_GAP.sub("-", row.word("State").lower()) if row else ABSENT


def topics_of(row: Entry) -> list[str]:
    names = (name.strip("`* ") for name in row.text("Topic").split(","))
    return [name for name in names if name.lower() not in (NO_TOPIC, "none", "-", "")]


def rows_of(project: Project, source: str) -> list[Entry]:
    ledger = project.table(LEDGER)
    return [row for row in ledger.entries if ledger.key_of(row) == source.casefold()]


def find_row(project: Project, source: str, topic: str | None) -> Entry | None:
    """A source has one row for each topic that it feeds. A row not yet at work can change topic."""
    rows = rows_of(project, source)
    superseded = [row for row in rows if state_of(row) == "superseded"]
    on_topic = [row for row in rows if topic in topics_of(row)]
    idle = [
        row for row in rows if not topics_of(row) or state_of(row) in ("discovered", "admitted", "skipped")
    ]
    ranked = [*superseded, *on_topic, *idle]
    if topic is None:
        ranked += rows
    return next(iter(ranked), None)


def write_row(project: Project, row: Entry | None, source: str, cells: Mapping[str, str]) -> None:
    ledger = project.table(LEDGER)
    cells = {**cells, "Updated": today()}
    if not row:
        ledger.append({"Source": source, "Topic": NO_TOPIC, "EV coverage": "none", **cells})
        return
    for column, value in cells.items():
        ledger.set(row, column, value)


def evidence_by_source(project: Project) -> dict[str, list[str]]:
    """The IDs of each source's evidence rows, by its short name in lower case."""
    found: dict[str, list[str]] = {}
    for identifier, row in project.table(EVIDENCE).by_key.items():
        found.setdefault(row.word("Source").casefold(), []).append(identifier)
    return found


def ingest_invocation(sources: list[str], topic: str | None) -> str:
    words = ["/ctx-kb-ingest", *map(shlex.quote, sources)]
    if topic:
        words.append(topic)
    return code_span(" ".join(words))


def ingest_again(project: Project, sources: Iterable[str]) -> list[str]:
    """One invocation for each topic that these sources feed."""
    by_topic: dict[str | None, list[str]] = {}
    for name in dict.fromkeys(sources):
        topics = [topic for row in rows_of(project, name) for topic in topics_of(row)]
        for topic in dict.fromkeys(topics) or [None]:
            by_topic.setdefault(topic, []).append(name)
    return [ingest_invocation(names[:MOST_SOURCES], topic) for topic, names in by_topic.items()]
