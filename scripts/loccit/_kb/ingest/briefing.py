"""What whoever works in the open pass is told about it."""

import re
from dataclasses import asdict

from loccit._kb.files.notes import read_findings
from loccit._kb.files.pages import load_pages, topic_slugs
from loccit._kb.files.project import Project, asset
from loccit._kb.files.shapes import id_ranges
from loccit._kb.ledger import moves
from loccit._kb.ledger.adjacency import NONE_ADJACENT, unfinished_topics
from loccit._kb.ledger.pass_record import Pass, PassSource, require_pass
from loccit._kb.ledger.topics import RULES
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten

_LISTED = 60


def briefing(project: Project) -> Json:
    """Everything needed to work in the open pass, or to resume it."""
    record = require_pass(project)
    topics = topic_slugs(project)
    unfinished = unfinished_topics(project, record) if record.mode == "topic-page" else []
    return {
        **{name.lower().replace("-", "_").replace(" ", "_"): value for name, value in record.declaration},
        "life_stage": record.life_stage,
        "topic_count": record.topic_count,
        "topics": record.topics,
        "pages": [f".context/{page.path}" for slug in record.topics for page in load_pages(project, slug)],
        "existing_topics": topics,
        "adjacent": [neighbour._asdict() for neighbour in unfinished if neighbour.why],
        "other_unfinished": [neighbour._asdict() for neighbour in unfinished if not neighbour.why],
        "sources": [describe_source(project, record, source) for source in record.sources],
        "left_out": record.left_out,
        "minted": record.minted,
        "scope": project.require_scope(),
        "rules": project.read(RULES) or asset("rules.md"),
        "findings": read_findings(project),
    }


def describe_source(project: Project, record: Pass, source: PassSource) -> Json:
    row = moves.find_row(project, source.name, record.topic_of(source))
    return {**asdict(source), "state": moves.state_of(row), "residue": row.text("Residue") if row else ""}


def source_line(source: Json) -> str:
    reading = f"; {len(source['parts_read'])} of {source['parts']} part(s) read" if source["parts"] else ""
    reason = f" ({source['reason']})" if source["decision"] in ("skipped", "unusable") else ""
    has_past = source["decision"] == "undecided" and source.get("state", "absent") != "absent"
    past = f"; ledger: {source['state']}, {shorten(source['residue'], 200)}" if has_past else ""
    place = f"{source['name']} [{source['kind']}] {source['locator']}"
    return f"  {place}: {source['decision']}{reason}{reading}{past}"


def _listed(lines: list[str]) -> list[str]:
    more = [f"  … and {len(lines) - _LISTED} more; --json lists them"] if len(lines) > _LISTED else []
    return [*lines[:_LISTED], *more]


def briefing_lines(brief: Json, *, full: bool = True) -> list[str]:
    lines = [f"Pass-mode: {brief['pass_mode']}", f"Reason: {brief['reason']}"]
    lines += [f"Definition of done: {brief['definition_of_done']}", ""]
    lines += [f"Life-stage: {brief['life_stage']} ({brief['topic_count']} topics)"]
    lines += [f"Topic: {', '.join(brief['topics']) or 'not settled'}"]
    if brief["pass_mode"] == "topic-page" and brief["topics"]:
        lines += [f"Pages: {', '.join(brief['pages']) or 'none yet; `kb topic new` scaffolds one'}"]
        tied = [f"{each['slug']} ({each['state']}; {each['why']})" for each in brief["adjacent"]]
        lines += [f"Adjacent topics: {', '.join(tied) or NONE_ADJACENT}"]
        if others := [each["slug"] for each in brief["other_unfinished"]]:
            lines += [f"Other unfinished topics: {shorten(', '.join(others), 2000)}"]
    if not full:
        return lines[4:]
    lines += [f"Existing topics: {shorten(', '.join(brief['existing_topics']), 3000) or 'none'}"]
    lines += [f"Minted so far: {id_ranges(brief['minted'])}"] if brief["minted"] else []
    lines += ["", f"Scope: {one_line(brief['scope'])}", ""]
    is_standard = one_line(brief["rules"]) == one_line(asset("rules.md"))
    rules = re.sub(r"\n{3,}", "\n\n", brief["rules"].removeprefix(asset("rules.md"))).strip()
    lines += ["Rules: the standard ones." if is_standard else f"Rules (.context/{RULES}):\n{rules}", ""]
    lines += ["Sources:", *_listed([source_line(source) for source in brief["sources"]])]
    if brief["left_out"]:
        lines += ["Left out of the folders:", *_listed([f"  {line}" for line in brief["left_out"]])]
    if brief["findings"]:
        latest = [f"  {found['time']}: {shorten(found['text'], 300)}" for found in brief["findings"][::-1]]
        lines += ["Findings, latest first:", *_listed(latest)]
    return lines
