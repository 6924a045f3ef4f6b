"""Opening an ingest pass, and settling its topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from loccit._errors import RefusalError
from loccit._kb.files.pages import load_pages, topic_slugs
from loccit._kb.files.project import Project, require_text
from loccit._kb.files.provenance import known_sources
from loccit._kb.files.shapes import EVIDENCE
from loccit._kb.ingest.admission import enrol
from loccit._kb.ingest.finish import abort_within
from loccit._kb.ledger.adjacency import unfinished_topics
from loccit._kb.ledger.pass_record import Pass, continuing, load_pass, save_pass
from loccit._kb.ledger.topics import resolve_topic
from loccit._kb.sources.candidates import expand, unused_name
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.clock import timestamp

NO_SOURCES = "no sources provided; pass a folder, a URL, an MCP resource, or describe the materials inline."
_INLINE_NAME_WORDS = 3
# Sources that span more topics than this are triaged first.
_MOST_SPLIT_TOPICS = 2


@dataclass
class PassRequest:
    sources: Sequence[str]
    inline: Sequence[str]
    topic: str | None
    mode: str
    reason: str | None
    discover: bool


def start(project: Project, request: PassRequest, base: Path) -> None:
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
        taken = {
            *known_sources(project),
            *(path.removeprefix(f"{folder}/").removesuffix(".md").casefold() for path in kept),
        }
        path = f"{folder}/{unused_name(' '.join(['inline', *text.split()[:_INLINE_NAME_WORDS]]), taken)}.md"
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
        if is_split and len(slugs) > _MOST_SPLIT_TOPICS and record.mode == "topic-page":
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
