"""Opening an ingest pass, settling its topic, and briefing whoever works in it."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from loccit._errors import RefusalError
from loccit._kb.files.notes import read_findings
from loccit._kb.files.pages import load_pages, topic_slugs
from loccit._kb.files.project import Project, require_text
from loccit._kb.files.provenance import known_sources
from loccit._kb.files.shapes import EVIDENCE, id_ranges
from loccit._kb.ingest.admission import enrol
from loccit._kb.ingest.finish import abort_within
from loccit._kb.ledger import moves
from loccit._kb.ledger.adjacency import NONE_ADJACENT, unfinished_topics
from loccit._kb.ledger.pass_record import Pass, PassSource, continuing, load_pass, require_pass, save_pass
from loccit._kb.ledger.topics import RULES, asset, resolve_topic
from loccit._kb.sources.candidates import expand, unused_name
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.clock import timestamp
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten

NO_SOURCES = "no sources provided; pass a folder, a URL, an MCP resource, or describe the materials inline."
_LISTED = 60


@dataclass
class Request:
    sources: Sequence[str]
    inline: Sequence[str]
    topic: str | None
    mode: str
    reason: str | None
    discover: bool


def start(project: Project, request: Request, base: Path) -> None:
    """Open a pass. A refusal leaves nothing behind, so every check comes before the lock."""
    descriptions = [mask_secrets(text).strip() for text in request.inline if text.strip()]
    if not (descriptions or any(map(str.strip, request.sources))):
        raise RefusalError(NO_SOURCES)
    project.require_scope()
    _require_no_pass(project)
    if request.mode != "topic-page" and not (request.reason or "").strip():
        raise RefusalError(
            f"The mode {request.mode} needs --reason: one sentence on who asked for it, or why."
        )
    reason = require_text(request.reason or "The default mode.", "The reason")
    topics = [resolve_topic(project, request.topic)] if request.topic else []
    left_out: list[str] = []
    locators = expand(project, request.sources, base, left_out)
    if not (locators or descriptions):
        raise RefusalError(NO_SOURCES)
    with project.change():
        _require_no_pass(project)
        pages = load_pages(project)
        record = Pass(
            request.mode,
            reason,
            *project.revision(),
            started_at=timestamp(),
            topic_count=len(topic_slugs(project)),
            may_discover=request.discover,
            pages_before={page.path: page.fingerprint for page in pages},
            highest_evidence_before=project.table(EVIDENCE).highest_number(),
            left_out=left_out,
        )
        _settle(project, record, topics)
        enrol(project, record, [*locators, *(_keep_inline(project, text) for text in descriptions)])
        save_pass(project, record)


def _require_no_pass(project: Project) -> None:
    if record := load_pass(project):
        raise RefusalError(
            f"A {record.mode} pass has been open since {record.started_at}, and its mode cannot change. "
            "Go on with it (`kb pass status`), or close it (`kb pass abort --reason …`)."
        )


def _keep_inline(project: Project, text: str) -> str:
    """A description has no other home, so it becomes a file that its quotes can be checked against."""
    folder = "ingest/inline"
    kept = {path: project.read(path) for path in project.files(folder)}
    path = next((path for path, words in kept.items() if words == text + "\n"), None)
    if not path:
        taken = {*known_sources(project), *(path[len(folder) + 1 : -3].casefold() for path in kept)}
        path = f"{folder}/{unused_name(' '.join(['inline', *text.split()[:3]]), taken)}.md"
        project.write(path, text + "\n")
    return f".context/{path}"


def _settle(project: Project, record: Pass, topics: list[str]) -> None:
    for slug in (slug for slug in topics if slug not in record.topics):
        record.topics.append(slug)
        pages = load_pages(project, slug)
        record.cited_before += [row for page in pages for row in page.citations]
        record.linked_before += sorted(target for page in pages for target in page.links)
        if not any(page.citations for page in pages):
            record.unwritten_topics.append(slug)


def set_topics(project: Project, names: Sequence[str], adjacent: Sequence[str], *, approved: bool) -> None:
    with continuing(project) as record:
        slugs = list(dict.fromkeys([*record.topics, *(resolve_topic(project, name) for name in names)]))
        is_split = len(slugs) > max(1, len(record.topics)) and not approved
        if is_split and len(slugs) > 2 and record.mode == "topic-page":
            reason = f"the sources span {len(slugs)} undecided topics ({', '.join(slugs)})"
            summary = abort_within(project, record, reason, "triage").summary
        elif is_split:
            raise RefusalError("A split needs the user's yes. Ask once, then add --user-approved.")
        else:
            _settle(project, record, slugs)
            unfinished = {neighbour.slug for neighbour in unfinished_topics(project, record)}
            if unknown := [slug for slug in adjacent if slug not in unfinished]:
                raise RefusalError(f"{unknown[0]} is not an unfinished topic. `kb pass status` lists them.")
            record.adjacent = sorted({*record.adjacent, *adjacent})
            return
    raise RefusalError("\n".join(["The pass is aborted.", *summary]))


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
