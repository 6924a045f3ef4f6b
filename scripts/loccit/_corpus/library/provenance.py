"""How each source came in, read back from its files: its scope, who chose that, its audit and its tasks."""

import re
from typing import TypedDict

from loccit._corpus.library import paths
from loccit._corpus.library.catalogue import APP_SOURCES, Catalogue, distilled, record_of, scope_from_files
from loccit._corpus.library.corpus import Corpus
from loccit._corpus.library.judgements import Standing, standings
from loccit._corpus.library.scopes import parse_scope
from loccit._program import runnable
from loccit._store.markdown import one_line

# As a source's record words it.
SCOPE_BASES = {"operator": "The scope was set by the operator", "model": "The scope was proposed by a model"}
_CHOOSERS = {"operator": "set by the operator", "model": "proposed by a model: confirm it"}
_AUDIT = re.compile(
    r"^- Audit: (?P<judged>\d+) claims judged against the source, "
    r"(?P<corrected>\d+) corrected, (?P<removed>\d+) removed",
    re.M,
)
_COVERAGE = re.compile(r"^- Coverage: (complete|partial)", re.M)


class Provenance(TypedDict, total=False):
    """An app knows only a source's slug, scope, tasks and distillations."""

    slug: str
    scope: str | None
    scope_from: str | None
    licence: str | None
    # How many claims were judged, corrected and removed.
    audit: dict[str, int] | None
    coverage: str | None
    tasks: list[str]
    # The standing of its light reference and its distillations, by path.
    derived: dict[str, Standing]


def shipped_scopes(app: Corpus) -> dict[str, str | None]:
    with app.reading(APP_SOURCES):
        return {s["slug"]: parse_scope(s.get("scope")) for s in app.index(APP_SOURCES).get("sources", [])}


def provenance(corpus: Corpus) -> list[Provenance]:
    """An entry for each source that is present. What its files do not record is None."""
    shipped = shipped_scopes(corpus) if corpus.mode == "app" else {}
    distillations = {task: distilled(corpus, task) for task in corpus.tasks()}
    entries: list[Provenance] = []
    for slug, source in Catalogue(corpus).sources.items():
        if not source.files:
            continue
        tasks = [task for task, slugs in distillations.items() if slug in slugs]
        if corpus.mode == "app":
            entries.append({"slug": slug, "scope": shipped.get(slug), "tasks": tasks})
        else:
            entries.append(_ingested(corpus, slug, tasks))
        entries[-1]["derived"] = standings(corpus, slug)
    return entries


def _ingested(corpus: Corpus, slug: str, tasks: list[str]) -> Provenance:
    record = _text_if_any(corpus, paths.sidecar_path(slug))
    deep = _text_if_any(corpus, paths.deep_path(slug))
    fields, audit = record_of(corpus, slug), _AUDIT.search(deep)
    return {
        "slug": slug,
        "scope": scope_from_files(corpus, slug)[0],
        "scope_from": next((who for who, words in SCOPE_BASES.items() if words in record), None),
        "licence": one_line(str(fields.get("licence") or fields.get("license") or "")) or None,
        "audit": {what: int(count) for what, count in audit.groupdict().items()} if audit else None,
        "coverage": coverage_of(corpus, slug),
        "tasks": tasks,
    }


def coverage_of(corpus: Corpus, slug: str) -> str | None:
    stated = _COVERAGE.search(_text_if_any(corpus, paths.deep_path(slug)))
    return stated[1] if stated else None


def standing_lines(corpus: Corpus, entries: list[Provenance]) -> list[str]:
    """How many light references and distillations a judge has passed, and the others by name."""
    derived = {path: standing for entry in entries for path, standing in entry["derived"].items()}
    open_ = {path: standing for path, standing in derived.items() if standing != "judged"}
    lines = [f"Light references and distillations: {len(derived) - len(open_)} of {len(derived)} judged."]
    lines += [f"    {standing}: {path}" for path, standing in open_.items()]
    if open_ and corpus.mode == "project":
        lines.append(runnable("To have one judged: loccit corpus check PATH --worker claude"))
    return lines


def _text_if_any(corpus: Corpus, path: str) -> str:
    return corpus.text(path) if corpus.has(path) else ""


def provenance_line(entry: Provenance) -> str:
    parts = [f"scope {entry['scope']}" if entry["scope"] else "no valid scope"]
    if "audit" in entry:
        parts[0] += f" ({_CHOOSERS.get(entry['scope_from'] or '', 'who chose it is not recorded')})"
        parts.append(f"licence {entry['licence'] or 'unknown'}")
        counts = ", ".join(f"{count} {what}" for what, count in (entry["audit"] or {}).items())
        parts.append(f"audit of claims: {counts or 'no counts recorded'}")
        parts.append(f"coverage {entry['coverage'] or 'not recorded'}")
    parts.append(f"distilled for {', '.join(entry['tasks']) or 'no task'}")
    return f"Source {entry['slug']}: {'; '.join(parts)}"
