"""Generating every index from the corpus's files, and creating corpora and tasks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from loccit._corpus.library import paths
from loccit._corpus.library.catalogue import (
    CATALOGUE,
    Catalogue,
    id_for,
    number_of,
    record_of,
    scope_from_files,
)
from loccit._corpus.library.concepts import (
    CONCEPT_INDEX,
    DEEP_INDEX,
    ConceptIndex,
    read_concepts,
    render_concepts,
    render_deep_concepts,
)
from loccit._corpus.library.corpus import COMMONS, LOCAL, Corpus, corpora_around, require_slug
from loccit._corpus.library.documents import line_count
from loccit._corpus.library.filing import FiledConcept, FiledSource, Filing, SourceName, apply_filing
from loccit._corpus.library.lenses import LENS_INDEX, regenerate_lenses, render_lenses
from loccit._corpus.library.tasks import (
    TaskDefinition,
    definition_path,
    derive_task_index,
    new_tables,
    render_task_index,
    tables_path,
    task_index_path,
)
from loccit._errors import InputError, RefusalError
from loccit._store.clock import timestamp
from loccit._store.files import Json, dump_json, write_atomic
from loccit._store.markdown import one_line

_SUPPLIED_FIELDS = ("author", "year", "title", "primary_topic", "concept_tags")
_CONCEPT_TAG = re.compile(r"<!--\s*concept:\s*([\w-]+)\s*-->")


@dataclass
class Overlay(Corpus):
    """A corpus as it will be once `files` are written, so that they and the indexes go in as one change."""

    files: dict[str, str] = field(default_factory=dict)

    def has(self, relative: str) -> bool:
        return relative in self.files or super().has(relative)

    def text(self, relative: str) -> str:
        return self.files[relative] if relative in self.files else super().text(relative)

    def names(self, folder: str, suffix: str = ".md") -> list[str]:
        parts = [path.rpartition("/") for path in self.files if path.endswith(suffix)]
        new = {name[: -len(suffix)] for parent, _, name in parts if parent == folder}
        return sorted({*new, *super().names(folder, suffix)})


class SuppliedEntry(SourceName, total=False):
    author: str
    year: int | None
    title: str
    primary_topic: str
    concept_tags: list[str]


class IndexReport(TypedDict):
    corpus: str
    sources: int
    absent: list[str]
    concepts: int
    topics: int
    written: list[str]


@dataclass
class Supplied:
    """What only a model or the operator can supply."""

    catalogue: list[SuppliedEntry] = field(default_factory=list)
    filings: list[Filing] = field(default_factory=list)
    # Slugs whose earlier concept rows give way to the filings.
    replaced: list[str] = field(default_factory=list)


def regenerate(
    corpus: Corpus, files: Mapping[str, str] | None = None, supplied: Supplied | None = None
) -> IndexReport:
    """Write `files` and bring every index up to date, as one change."""
    corpus.require("project", "generating indexes")
    with corpus.writing() as journal:
        future = Overlay(corpus.root, corpus.mode, dict(files or {}))
        supplied = supplied or Supplied()
        _add_slug_table(future)
        catalogue = Catalogue(future)
        future.files[CATALOGUE] = _reference_index(catalogue, supplied.catalogue)
        index = _concepts(catalogue, supplied)
        future.files[CONCEPT_INDEX] = render_concepts(index, corpus.name, "ingest+filing")
        future.files[DEEP_INDEX] = render_deep_concepts(index, corpus.name, "ingest+filing")
        future.files[LENS_INDEX] = render_lenses(regenerate_lenses(future), corpus.name)
        stale = [path for task in _tasks(future) for path in _add_task_index(future, task, catalogue.slugs)]
        changed = {
            p: text for p, text in future.files.items() if not (corpus.has(p) and corpus.text(p) == text)
        }
        journal.publish(changed, stale)
    return {
        "corpus": corpus.name,
        "sources": len(catalogue.slugs),
        "absent": catalogue.absent(),
        "concepts": sum(bool(concept.source_ids) for concept in index.concepts),
        "topics": len(index.topics),
        "written": sorted(changed),
    }


def _tasks(future: Overlay) -> list[str]:
    new = {path.split("/")[1] for path in future.files if path.startswith("distillations/")}
    return sorted({*new, *future.tasks()})


def _add_slug_table(future: Overlay) -> None:
    catalogue, path = Catalogue(future), paths.slug_table_path(future)
    table, slugs = future.index(path), dict(catalogue.slugs)
    with future.reading(path):
        next_id = max([int(table.get("next_id", 0)), *(number_of(id_) + 1 for id_ in slugs)])
    for source in catalogue.sources.values():
        if not source.id and "deep" in source.files:
            slugs[id_for(next_id)] = source.slug
            next_id += 1
    if (table.get("slugs"), table.get("next_id")) != (slugs, next_id):
        future.files[path] = slug_table(future.name, slugs, next_id)


def slug_table(corpus_name: str, slugs: Mapping[str, str], next_id: int, day: str | None = None) -> str:
    fields = {"schema_version": 1, "corpus": corpus_name, "generated": day or timestamp()[:10]}
    return dump_json({**fields, "next_id": next_id, "slugs": dict(sorted(slugs.items()))})


def _id_of(catalogue: Catalogue, entry: SourceName) -> str:
    if source_id := catalogue.named(str(entry.get("id") or entry.get("slug"))).id:
        return source_id
    raise InputError(f"{entry.get('slug')} has no deep reference, and so no ID. Ingest it first.")


def _reference_index(catalogue: Catalogue, supplied: list[SuppliedEntry]) -> str:
    corpus = catalogue.corpus
    given = {_id_of(catalogue, entry): entry for entry in supplied}
    refs = {}
    for source_id, slug in sorted(catalogue.slugs.items()):
        if slug not in catalogue.sources:
            continue
        source, record = catalogue.sources[slug], record_of(corpus, slug)
        year = str(record.get("publish_year"))
        recorded = {key: str(record[key]) for key in ("author", "title") if record.get(key)}
        entry: Json = {
            "slug": slug,
            "author": "",
            "year": int(year) if year.isdecimal() else None,
            "title": "",
            "primary_topic": "",
            "concept_tags": [],
            "lines_light": 0,
            "lines_deep": 0,
            "scope": None,
        }
        # The source's record gives way to the earlier entry, and both to what is supplied now.
        entry |= {**recorded, **{key: value for key, value in source.entry.items() if value}, "slug": slug}
        entry |= {key: value for key, value in given.get(source_id, {}).items() if key in _SUPPLIED_FIELDS}
        for layer in {"light", "deep"} & source.files.keys():
            entry[f"lines_{layer}"] = line_count(corpus.text(source.files[layer]))
        if record or "deep" in source.files:
            entry["scope"] = scope_from_files(corpus, slug)[0]
        refs[source_id] = entry
    fields = {"schema_version": 1, "corpus": corpus.name, "generated_from": "frontmatter+slug-table"}
    return dump_json({**fields, "refs": refs})


def _concepts(catalogue: Catalogue, supplied: Supplied) -> ConceptIndex:
    corpus = catalogue.corpus
    index = read_concepts(corpus)
    pointers = {concept.name: concept.pointers for concept in read_concepts(corpus, DEEP_INDEX).concepts}
    for concept in index.concepts:
        concept.pointers = {**pointers.get(concept.name, {}), **concept.pointers}
    index.drop_sources(_id_of(catalogue, {"slug": slug}) for slug in supplied.replaced)
    for filing in supplied.filings:
        apply_filing(
            index, {**filing, "concepts": [_with_ids(catalogue, c) for c in filing.get("concepts", [])]}
        )
    # A source that nobody has filed is still found through the concept tags of its distillations.
    filed = {source_id for concept in index.concepts for source_id in concept.source_ids}
    for source_id, slug in catalogue.slugs.items():
        if source_id in filed:
            continue
        distillations = [paths.distillation_path(slug, task) for task in corpus.tasks()]
        for path in filter(corpus.has, distillations):
            names = [tag.replace("-", " ").capitalize() for tag in _CONCEPT_TAG.findall(corpus.text(path))]
            apply_filing(
                index, {"concepts": [{"name": name, "sources": [{"id": source_id}]} for name in names]}
            )
    return index


def _with_ids(catalogue: Catalogue, concept: FiledConcept) -> FiledConcept:
    sources: list[FiledSource] = [
        {**source, "id": _id_of(catalogue, source)} for source in concept.get("sources", [])
    ]
    return {**concept, "sources": sources}


def _add_task_index(future: Overlay, task: str, slugs: Mapping[str, str]) -> list[str]:
    """Returns the shards that the earlier index named, which the new one replaces."""
    has_tables = future.has(tables_path(task))
    if not has_tables and future.has(task_index_path(task)):
        return []
    with future.reading(task_index_path(task)):
        earlier = future.index(task_index_path(task), 2).get("sections", [])
        named = {section.get("shard") for section in earlier}
    index = derive_task_index(task, future.text(tables_path(task)) if has_tables else "", slugs)
    future.files |= render_task_index(index, future.name, "distillation-index-markdown")
    folder = f"distillations/{task}"
    shards = [
        f"{name}.json" for name in future.names(folder, ".json") if name.startswith("task-index.shard-")
    ]
    return [f"{folder}/{name}" for name in shards if name in named and f"{folder}/{name}" not in future.files]


def create_corpus(slug: str, *, shareable: bool) -> Corpus:
    """A new, empty corpus beside those that are already around the working directory."""
    shelves = [c.root.parent for c in corpora_around(Path.cwd()) if c.root.parent.name in (COMMONS, LOCAL)]
    shelf = (shelves[0].parent if shelves else Path.cwd()) / (COMMONS if shareable else LOCAL)
    root = shelf / require_slug(slug, "corpus")
    if root.exists() and any(root.iterdir()):
        raise RefusalError(f"{root} exists. Use it with --corpus {slug}, or choose another slug.")
    if not shareable and not (shelf / ".gitignore").exists():
        write_atomic(shelf / ".gitignore", "*\n")
    root.mkdir(parents=True, exist_ok=True)
    corpus = Corpus(root.resolve(), "project")
    regenerate(corpus)
    return corpus


def add_task(
    corpus: Corpus, slug: str, title: str | None, description: str, phases: Sequence[str]
) -> TaskDefinition:
    require_slug(slug, "task")
    definition: TaskDefinition = {
        "slug": slug,
        "title": one_line(title or "") or slug.replace("-", " ").title(),
        "description": one_line(description),
        "phases": list(dict.fromkeys(filter(None, map(one_line, phases)))) or ["General"],
    }
    if corpus.has(definition_path(slug)):
        raise RefusalError(
            f"The task {slug} exists. Edit {corpus.root / definition_path(slug)} to change it."
        )
    # The folder's name is the slug, so the file does not repeat it.
    stored = {key: value for key, value in definition.items() if key != "slug"}
    files = {definition_path(slug): dump_json({"schema_version": 1, **stored})}
    if not (corpus.has(tables_path(slug)) or corpus.has(task_index_path(slug))):
        files[tables_path(slug)] = new_tables(definition["title"], definition["phases"])
    regenerate(corpus, files)
    return definition
