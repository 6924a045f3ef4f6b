"""What whoever works in the open pass is told about it."""

import re
from dataclasses import asdict
from typing import TypedDict, cast

from loccit._kb.files.notes import Note, read_findings
from loccit._kb.files.pages import load_pages, topic_slugs
from loccit._kb.files.project import Project, asset
from loccit._kb.files.shapes import id_ranges
from loccit._kb.ledger import moves
from loccit._kb.ledger.adjacency import NONE_ADJACENT, NeighbourView, unfinished_topics
from loccit._kb.ledger.pass_record import MODES, Pass, PassSource, require_pass
from loccit._kb.ledger.topics import RULES
from loccit._store.markdown import one_line, shorten

_LISTED = 60
_LONGEST_RESIDUE, _LONGEST_FINDING = 200, 300
_LONGEST_UNFINISHED_LIST, _LONGEST_TOPIC_LIST = 2_000, 3_000
_EMPTY_LINES = re.compile(r"\n{3,}")


class SourceView(TypedDict, total=False):
    """The fields of a `PassSource` as `--json` prints them. A briefing adds what the ledger says."""

    name: str
    locator: str
    kind: str
    discovered: bool
    decision: str
    reason: str
    topic: str | None
    sha256: str
    parts: int
    parts_read: list[int]
    unreadable: list[str]
    state: str
    residue: str


class Briefing(TypedDict):
    pass_mode: str
    reason: str
    definition_of_done: str
    life_stage: str
    topic_count: int
    topics: list[str]
    pages: list[str]
    existing_topics: list[str]
    adjacent: list[NeighbourView]
    other_unfinished: list[NeighbourView]
    sources: list[SourceView]
    left_out: list[str]
    minted: list[str]
    scope: str
    rules: str
    findings: list[Note]


def briefing(project: Project) -> Briefing:
    """Everything needed to work in the open pass, or to resume it."""
    record = require_pass(project)
    topics = topic_slugs(project)
    unfinished = unfinished_topics(project, record) if record.mode == "topic-page" else []
    return {
        "pass_mode": record.mode,
        "reason": record.reason,
        "definition_of_done": MODES[record.mode],
        "life_stage": record.life_stage,
        "topic_count": record.topic_count,
        "topics": record.topics,
        "pages": [f".context/{page.path}" for slug in record.topics for page in load_pages(project, slug)],
        "existing_topics": topics,
        "adjacent": [neighbour.as_json() for neighbour in unfinished if neighbour.why],
        "other_unfinished": [neighbour.as_json() for neighbour in unfinished if not neighbour.why],
        "sources": [_with_ledger(project, record, source) for source in record.sources],
        "left_out": record.left_out,
        "minted": record.minted,
        "scope": project.require_scope(),
        "rules": project.read(RULES) or asset("rules.md"),
        "findings": read_findings(project),
    }


def source_view(source: PassSource) -> SourceView:
    return cast(SourceView, asdict(source))


def _with_ledger(project: Project, record: Pass, source: PassSource) -> SourceView:
    row = moves.find_row(project, source.name, record.topic_of(source))
    return {
        **source_view(source),
        "state": moves.state_of(row),
        "residue": row.text("Residue") if row else "",
    }


def source_line(source: SourceView) -> str:
    line = f"  {source['name']} [{source['kind']}] {source['locator']}: {source['decision']}"
    if source["decision"] in ("skipped", "unusable"):
        line += f" ({source['reason']})"
    if source["parts"]:
        line += f"; {len(source['parts_read'])} of {source['parts']} part(s) read"
    if source["decision"] == "undecided" and source.get("state", moves.ABSENT) != moves.ABSENT:
        line += f"; ledger: {source['state']}, {shorten(source['residue'], _LONGEST_RESIDUE)}"
    return line


def _listed(lines: list[str]) -> list[str]:
    more = [f"  … and {len(lines) - _LISTED} more; --json lists them"] if len(lines) > _LISTED else []
    return [*lines[:_LISTED], *more]


def topic_lines(brief: Briefing) -> list[str]:
    lines = [f"Life-stage: {brief['life_stage']} ({brief['topic_count']} topics)"]
    lines += [f"Topic: {', '.join(brief['topics']) or 'not settled'}"]
    if brief["pass_mode"] == "topic-page" and brief["topics"]:
        lines += [f"Pages: {', '.join(brief['pages']) or 'none yet; `kb topic new` scaffolds one'}"]
        tied = [f"{each['slug']} ({each['state']}; {each['why']})" for each in brief["adjacent"]]
        lines += [f"Adjacent topics: {', '.join(tied) or NONE_ADJACENT}"]
        if others := [each["slug"] for each in brief["other_unfinished"]]:
            lines += [f"Other unfinished topics: {shorten(', '.join(others), _LONGEST_UNFINISHED_LIST)}"]
    return lines


def briefing_lines(brief: Briefing) -> list[str]:
    lines = [f"Pass-mode: {brief['pass_mode']}", f"Reason: {brief['reason']}"]
    lines += [f"Definition of done: {brief['definition_of_done']}", "", *topic_lines(brief)]
    lines += [
        f"Existing topics: {shorten(', '.join(brief['existing_topics']), _LONGEST_TOPIC_LIST) or 'none'}"
    ]
    if brief["minted"]:
        lines.append(f"Minted so far: {id_ranges(brief['minted'])}")
    lines += ["", f"Scope: {one_line(brief['scope'])}", ""]
    is_standard = one_line(brief["rules"]) == one_line(asset("rules.md"))
    rules = _EMPTY_LINES.sub("\n\n", brief["rules"].removeprefix(asset("rules.md"))).strip()
    lines += ["Rules: the standard ones." if is_standard else f"Rules (.context/{RULES}):\n{rules}", ""]
    lines += ["Sources:", *_listed([source_line(source) for source in brief["sources"]])]
    if brief["left_out"]:
        lines += ["Left out of the folders:", *_listed([f"  {line}" for line in brief["left_out"]])]
    if brief["findings"]:
        latest = [
            f"  {found['time']}: {shorten(found['text'], _LONGEST_FINDING)}"
            for found in brief["findings"][::-1]
        ]
        lines += ["Findings, latest first:", *_listed(latest)]
    return lines
