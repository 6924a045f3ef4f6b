"""Checks of the audit trail: closeouts, the log, and whether the ledger still agrees with them."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from loccit._evidence.finding import Finding
from loccit._kb.files.pages import Page, load_page
from loccit._kb.files.project import Project
from loccit._kb.files.prose import find_section
from loccit._kb.files.shapes import LEDGER
from loccit._kb.ledger import moves
from loccit._kb.ledger.adjacency import NONE_ADJACENT
from loccit._kb.ledger.closeout import CLOSEOUT_FOLDERS, FRONTMATTER, LOG, LOG_STATUSES, PHASES
from loccit._kb.ledger.pass_record import MODES, OPEN_PASS, load_pass
from loccit._store.clock import parse_timestamp
from loccit._store.markdown import one_line

_STATE = f"(?:{'|'.join((moves.ABSENT, *moves.STATES))})"
_CHAIN = re.compile(rf"(?:{_STATE}`? ?(?:→|->) ?`?)+{_STATE}")
_LOG_LINE = re.compile(
    r"\[(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d) sha=\S+ branch=\S+\] "
    rf"phase=(?:{'|'.join(PHASES)}) status=(?:{'|'.join(LOG_STATUSES)}) note=.*"
)
_RUBRIC_RESULT = re.compile(r"(?is)Cold-reader orientation.*Result\W+(?:pass|fail)")
# A line that opens with a slug: bare and followed by a state, or as a code span.
_LISTED_TOPIC = re.compile(rf"(?m)^\W*[a-z0-9][a-z0-9/-]*\W.*{_STATE}|^\W*`[a-z0-9/-]+`")
_NAME_IN_BULLET = re.compile(r"[-*] +[`*]*([^\s`*:]+)")


class _LastMove(NamedTuple):
    """Where a closeout last left a source."""

    path: str
    line: int
    name: str
    state: str


def _closeouts(project: Project) -> list[Page]:
    """Oldest first."""
    paths = (path for folder in CLOSEOUT_FOLDERS for path in project.files(folder))
    named = sorted((path for path in paths if path.endswith("-closeout.md")), key=posixpath.basename)
    return [load_page(project, path) for path in named]


def check_closeouts(project: Project, pages: list[Page]) -> Iterator[Finding]:
    for closeout in _closeouts(project):
        if missing := [name for name in FRONTMATTER if not closeout.field(name)]:
            yield Finding(
                closeout.path, 1, "closeout", f"the frontmatter lacks {', '.join(missing)}. Restore it."
            )
        elif not parse_timestamp(closeout.field("generated-at")):
            line = closeout.line_of("generated-at")
            yield Finding(
                closeout.path, line, "closeout", "generated-at is not an RFC 3339 time. Restore it."
            )
        if closeout.field("mode") == "ingest":
            for title, message in _ingest_faults(closeout):
                section = find_section(closeout.lines, title)
                yield Finding(closeout.path, section.heading_line if section else 1, "closeout", message)


def _ingest_faults(closeout: Page) -> Iterator[tuple[str, str]]:
    mode = closeout.field("pass-mode")
    declared = re.search("|".join(MODES), closeout.section("Pass-mode") or "")
    if mode and (not declared or declared[0] != mode):
        yield "Pass-mode", f"the Pass-mode section does not declare {mode}, as the frontmatter does."
    if mode != "topic-page":
        return
    changed = closeout.section("What changed")
    has_rubric = _RUBRIC_RESULT.search(changed or "")
    if changed != "" and not has_rubric:
        yield (
            "What changed",
            "a topic-page pass records the cold-reader rubric and its Result; this one has none.",
        )
    adjacency = closeout.section("Adjacency pre-flight") or ""
    is_listed = _LISTED_TOPIC.search(adjacency)
    if (
        NONE_ADJACENT not in one_line(adjacency).lower()
        and "none surfaced" not in adjacency
        and not is_listed
    ):
        yield "Adjacency pre-flight", f"adjacency is free prose. It lists slugs, or says '{NONE_ADJACENT}'."


def check_transitions(project: Project, pages: list[Page]) -> Iterator[Finding]:
    latest: dict[str, _LastMove] = {}
    for closeout in _closeouts(project):
        for line, name, states in _moves(closeout):
            latest[name.casefold()] = _LastMove(closeout.path, line, name, states[-1])
            for old, new in pairwise(states):
                if not moves.is_legal(old, new) and old != moves.ABSENT:
                    yield Finding(
                        closeout.path, line, "illegal-state", f"{name}: {old} → {new} is not a legal move."
                    )
    if record := load_pass(project):
        message = f"a pass has been open since {record.started_at}. Finish it, or run `loccit kb pass abort`."
        yield Finding(OPEN_PASS, 1, "open-pass", message)
        latest = {key: claim for key, claim in latest.items() if claim.name not in record.moves}
    ledger = project.table(LEDGER)
    held: dict[str, list[str]] = {}
    for row in ledger.entries:
        held.setdefault(ledger.key_of(row), []).append(moves.state_of(row))
    for key, (path, line, name, state) in latest.items():
        if state not in held.get(key, []):
            actual = ", ".join(held.get(key, ["no row"]))
            message = (
                f"leaves {name} at {state}, but the ledger has {actual}. Restore the row, or run a pass."
            )
            yield Finding(path, line, "closeout-ledger", message)


def _moves(closeout: Page) -> Iterator[tuple[int, str, list[str]]]:
    section = find_section(closeout.lines, "Source-coverage updates") or find_section(
        closeout.lines, "Ledger updates"
    )
    if not section:
        return
    numbers = range(section.heading_line, section.heading_line + len(section.lines) + 1)
    for paragraph in closeout.paragraphs():
        name = _NAME_IN_BULLET.match(paragraph.text)
        if paragraph.number in numbers and name and (chain := _CHAIN.search(paragraph.text)):
            yield paragraph.number, name[1], re.findall(_STATE, chain[0])


def check_log(project: Project, pages: list[Page]) -> Iterator[Finding]:
    has_begun = False
    for number, line in enumerate((project.read(LOG) or "").split("\n"), 1):
        text = line.strip()
        # A heading and a paragraph may introduce the log.
        has_begun = has_begun or text.startswith("[") or "phase=" in text
        if has_begun and text and not text.startswith(("```", "~~~", "#")):
            entry = _LOG_LINE.fullmatch(text)
            if not entry or not parse_timestamp(entry[1]):
                form = "[YYYY-MM-DD HH:MM:SS sha=… branch=…] phase=… status=… note=…"
                yield Finding(LOG, number, "log-line", f"malformed log line. The form is {form}.")
