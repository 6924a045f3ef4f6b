"""Unfinished topics next to the ones that a pass writes."""

import posixpath
from typing import NamedTuple, TypedDict, cast

from loccit._kb.files.pages import RELATED, TOPICS, Page, index_path, load_pages
from loccit._kb.files.project import Project
from loccit._kb.files.shapes import LEDGER, RELATIONSHIPS, ids_in
from loccit._kb.ledger import moves
from loccit._kb.ledger.pass_record import Pass
from loccit._store.markdown import code_span

NONE_ADJACENT = "no incomplete adjacent topics surfaced"


class NeighbourView(TypedDict):
    """A `Neighbour` as `--json` prints it."""

    slug: str
    state: str
    rows: int
    sources: list[str]
    why: str


class Neighbour(NamedTuple):
    slug: str
    state: str
    rows: int
    sources: list[str]
    why: str
    """Empty for an unfinished topic that code sees no tie to."""

    def as_json(self) -> NeighbourView:
        return cast(NeighbourView, self._asdict())

    def pointer(self, label: str | None = None) -> str:
        # No EV ID appears here: it would count as a citation, and could lower the page's band.
        rows = f"{self.rows} EV row(s) in `kb/evidence-index.md`"
        return f"{label or code_span(self.slug)}: `{self.state}`, {rows}"


def unfinished_topics(project: Project, record: Pass) -> list[Neighbour]:
    """Every other topic with an unsettled ledger row, at its least advanced state."""
    rows: dict[str, list[tuple[str, str]]] = {}
    evidence: dict[str, set[str]] = {}
    for row in project.table(LEDGER).entries:
        for slug in moves.topics_of(row):
            evidence.setdefault(slug, set()).update(ids_in(row.raw("EV coverage")))
            if slug not in record.topics and moves.state_of(row) not in moves.SETTLED:
                rows.setdefault(slug, []).append((moves.state_of(row), row.word("Source")))
    pages = load_pages(project) if rows else []
    found = []
    for slug, states in sorted(rows.items()):
        sources = [source for _, source in states]
        # A state that is not known counts as the most advanced.
        least = min((state for state, _ in states), key=lambda state: (*moves.STATES, state).index(state))
        why = _tie(project, record, slug, sources, pages)
        found.append(Neighbour(slug, least, len(evidence[slug]), sources, why))
    return found


def adjacent_topics(project: Project, record: Pass) -> list[Neighbour]:
    return [neighbour for neighbour in unfinished_topics(project, record) if neighbour.why]


def _tie(project: Project, record: Pass, slug: str, sources: list[str], pages: list[Page]) -> str:
    if any(_first_segment(slug) == _first_segment(topic) for topic in record.topics):
        return "same first slug segment"
    if slug in record.adjacent:
        return "same product or vendor"
    if {source.name for source in record.decided("admitted")} & set(sources):
        return "shares a source"
    related = [{row.word("From"), row.word("To")} for row in project.table(RELATIONSHIPS).entries]
    for topic in record.topics:
        other_of = {topic: slug, slug: topic}
        if {topic, slug} in related or any(
            refers_to(page, other_of[page.slug]) for page in pages if page.slug in other_of
        ):
            return "cross-referenced"
    return ""


def _first_segment(slug: str) -> str:
    return slug.replace("-", "/").partition("/")[0]


def refers_to(page: Page, slug: str) -> bool:
    folder = f"{TOPICS}/{slug}"
    linked = any(folder in (path, posixpath.dirname(path)) for path in page.links)
    return linked or f"`{slug}`" in (page.section(RELATED) or "")


def link_from(project: Project, page: Page, slug: str) -> str:
    if project.read_bytes(index_path(slug)) is None:
        return code_span(slug)
    return f"[{code_span(slug)}]({posixpath.relpath(slug, page.slug).replace(' ', '%20')}/)"
