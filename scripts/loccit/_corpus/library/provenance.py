"""How each source came in, read back from its files: its scope, who chose that, its audit and its tasks."""

import re

from loccit._corpus.library import paths
from loccit._corpus.library.catalogue import APP_SOURCES, Catalogue, distilled, record_of, scope_from_files
from loccit._corpus.library.corpus import Corpus
from loccit._corpus.library.scopes import parse_scope
from loccit._store.files import Json
from loccit._store.markdown import one_line

# As a source's record words it.
SCOPE_BASES = {"operator": "The scope was set by the operator", "model": "The scope was proposed by a model"}
_CHOOSERS = {"operator": "set by the operator", "model": "proposed by a model: confirm it"}
_AUDIT = re.compile(r"^- Audit: (\d+) claims judged against the source, (\d+) corrected, (\d+) removed", re.M)
_COVERAGE = re.compile(r"^- Coverage: (complete|partial)", re.M)


def shipped_scopes(app: Corpus) -> dict[str, str | None]:
    with app.reading(APP_SOURCES):
        return {s["slug"]: parse_scope(s.get("scope")) for s in app.index(APP_SOURCES).get("sources", [])}


def provenance(corpus: Corpus) -> list[Json]:
    """An entry for each source that is present. What its files do not record is None."""
    shipped = shipped_scopes(corpus) if corpus.mode == "app" else {}
    tasks = {task: distilled(corpus, task) for task in corpus.tasks()}
    return [
        {
            "slug": slug,
            **({"scope": shipped.get(slug)} if corpus.mode == "app" else _ingested(corpus, slug)),
            "tasks": [task for task, slugs in tasks.items() if slug in slugs],
        }
        for slug, source in Catalogue(corpus).sources.items()
        if source.files
    ]


def _ingested(corpus: Corpus, slug: str) -> Json:
    record, deep = (
        corpus.text(path) if corpus.has(path) else ""
        for path in (paths.sidecar_path(slug), paths.deep_path(slug))
    )
    fields, audit, coverage = record_of(corpus, slug), _AUDIT.search(deep), _COVERAGE.search(deep)
    counts = map(int, audit.groups()) if audit else ()
    return {
        "scope": scope_from_files(corpus, slug)[0],
        "scope_from": next((who for who, words in SCOPE_BASES.items() if words in record), None),
        "licence": one_line(str(fields.get("licence") or fields.get("license") or "")) or None,
        "audit": dict(zip(("judged", "corrected", "removed"), counts, strict=False)) or None,
        "coverage": coverage[1] if coverage else None,
    }


def provenance_line(entry: Json) -> str:
    parts = [f"scope {entry['scope']}" if entry["scope"] else "no valid scope"]
    if "audit" in entry:
        parts[0] += f" ({_CHOOSERS.get(entry['scope_from'], 'who chose it is not recorded')})"
        parts.append(f"licence {entry['licence'] or 'unknown'}")
        counts = ", ".join(f"{count} {what}" for what, count in (entry["audit"] or {}).items())
        parts.append(f"audit of claims: {counts or 'no counts recorded'}")
        parts.append(f"coverage {entry['coverage'] or 'not recorded'}")
    parts.append(f"distilled for {', '.join(entry['tasks']) or 'no task'}")
    return f"Source {entry['slug']}: {'; '.join(parts)}"
