"""Checking a corpus's stamps, scopes, marked quotations and cross-references."""

from collections.abc import Iterator

from loccit._corpus.library import paths
from loccit._corpus.library.catalogue import (
    CATALOGUE,
    Catalogue,
    CorpusSource,
    distilled,
    number_of,
    scope_from_files,
)
from loccit._corpus.library.concepts import CONCEPT_INDEX, NEWEST_SCHEMA, read_concepts
from loccit._corpus.library.corpus import Corpus
from loccit._corpus.library.documents import STAMP, line_count
from loccit._corpus.library.lenses import LENS_INDEX, frontmatter_faults, lens_files, lens_path, read_lenses
from loccit._corpus.library.scopes import private, quotable
from loccit._corpus.library.tasks import (
    derive_task_index,
    ids_in,
    read_task_index,
    tables_path,
    task_index_path,
)
from loccit._corpus.quotes.marked import has_verbatim_marker, marked_in
from loccit._corpus.quotes.texts import quotable_source
from loccit._corpus.quotes.verbatim import unfounded
from loccit._evidence.finding import Finding
from loccit._store.files import sha256_of
from loccit._store.markdown import shorten

# Where the ID stands in a topic's row, which opens as in `["t001",`.
_TOPIC_ID = slice(2, 6)
_REINDEX = "Run `loccit corpus index`."


def validate_corpus(corpus: Corpus) -> list[Finding]:
    catalogue = Catalogue(corpus)
    findings = [*_slugs(catalogue), *_concepts(catalogue), *_task_indexes(catalogue), *_lenses(corpus)]
    if corpus.mode == "project":
        for source in catalogue.sources.values():
            if source.files:
                findings += _source(corpus, source)
    return sorted(findings, key=lambda finding: finding.level)


def _slugs(catalogue: Catalogue) -> Iterator[Finding]:
    corpus, table = catalogue.corpus, paths.slug_table_path(catalogue.corpus)
    if absent := catalogue.absent():
        message = f"{len(absent)} sources are named but absent: {', '.join(absent)}."
        yield Finding.warning("absent", table, message)
    if len(set(catalogue.slugs.values())) < len(catalogue.slugs):
        yield Finding.error("slug-table", table, "A slug has two IDs. Remove the newer one.")
    next_id = corpus.index(table).get("next_id")
    if not isinstance(next_id, int) or any(number_of(id_) >= next_id for id_ in catalogue.slugs):
        yield Finding.error("slug-table", table, f"`next_id` would reuse an ID. {_REINDEX}")
    for id_, entry in corpus.index(CATALOGUE).get("refs", {}).items():
        if entry.get("slug") != catalogue.slugs.get(id_):
            yield Finding.error("catalogue", CATALOGUE, f"{id_} differs from the slug table. {_REINDEX}")
    for task in corpus.tasks():
        for slug in distilled(corpus, task):
            if slug not in catalogue.slugs.values():
                message = f"{slug} has no ID. Give it a deep reference. {_REINDEX}"
                yield Finding.error("reference", paths.distillation_path(slug, task), message)


def _concepts(catalogue: Catalogue) -> Iterator[Finding]:
    corpus = catalogue.corpus
    index = read_concepts(corpus)
    tags = {topic.id for topic in index.topics}
    tags |= {f"{t.id}.{side}" for t in index.topics for side, _ in enumerate(t.positions, 1)}
    for concept in index.concepts:
        unknown = [id_ for id_ in concept.source_ids if id_ not in catalogue.slugs]
        if unknown := unknown + [tag for tag in concept.topics if tag not in tags]:
            message = f"{concept.name!r} names {', '.join(unknown)}, which no table holds. Correct the row."
            yield Finding.error("reference", CONCEPT_INDEX, message)
    for topic in index.topics:
        if topic.broader and topic.broader not in tags:
            message = f"{topic.id} lies within the unknown {topic.broader}. Correct the row."
            yield Finding.error("reference", CONCEPT_INDEX, message)
    if index.topics:
        with corpus.reading(CONCEPT_INDEX):
            first, last = corpus.index(CONCEPT_INDEX, NEWEST_SCHEMA)["topic_lines"]
            block = corpus.text(CONCEPT_INDEX).split("\n")[first - 1 : last]
        if [line.strip()[_TOPIC_ID] for line in block] != [topic.id for topic in index.topics]:
            yield Finding.error("topic-lines", CONCEPT_INDEX, f"`topic_lines` is wrong. {_REINDEX}")


def _task_indexes(catalogue: Catalogue) -> Iterator[Finding]:
    corpus = catalogue.corpus
    for task in corpus.tasks():
        index, path = read_task_index(corpus, task), task_index_path(task)
        for shard in index.missing_shards:
            yield Finding.error("reference", path, f"{shard} is absent. {_REINDEX}")
        named = {id_ for section in index.sections for row in section.named_rows() for id_ in ids_in(row)}
        if unknown := sorted(named - catalogue.slugs.keys()):
            yield Finding.error("reference", path, f"No source has the ID {', '.join(unknown)}. {_REINDEX}")
        if corpus.has(tables_path(task)):
            derived = derive_task_index(task, corpus.text(tables_path(task)), catalogue.slugs)
            if derived.sections != index.sections:
                yield Finding.warning("stale", path, f"It differs from {tables_path(task)}. {_REINDEX}")


def _lenses(corpus: Corpus) -> Iterator[Finding]:
    indexed, present = read_lenses(corpus), lens_files(corpus)
    if absent := sorted(indexed.keys() - set(present)):
        yield Finding.warning("absent", LENS_INDEX, f"No specification for: {', '.join(absent)}.")
    for slug in present:
        for fault in frontmatter_faults(corpus.text(lens_path(slug))):
            yield Finding.error("lens", lens_path(slug), f"{fault}.")
        if slug not in indexed:
            yield Finding.error("lens", lens_path(slug), f"It is not in the lens index. {_REINDEX}")


def _source(corpus: Corpus, source: CorpusSource) -> Iterator[Finding]:
    slug, deep = source.slug, paths.deep_path(source.slug)
    layers = {"light": paths.light_path(slug), "deep": deep, "converted": paths.converted_path(slug)}
    for layer in sorted(layers.keys() - source.files.keys()):
        yield Finding.warning("absent", layers[layer], f"The {layer} text of {slug} is absent.")
    if "deep" not in source.files:
        return
    scope, why = scope_from_files(corpus, slug)
    if not scope:
        yield Finding.error("scope", deep, f"{why}, so no app can ship it. State a valid scope.")
    elif corpus.shareable and private(scope):
        yield Finding.error("scope", deep, f"A {scope} source is shared here. Move it to corpus.local/.")
    if not source.id:
        yield Finding.error("reference", deep, f"{slug} has no ID. {_REINDEX}")
    elif source.entry.get("scope") != scope or source.entry.get("lines_deep") != line_count(
        corpus.text(deep)
    ):
        yield Finding.warning("stale", CATALOGUE, f"The entry of {slug} is stale. {_REINDEX}")
    distillations = list(filter(corpus.has, (paths.distillation_path(slug, t) for t in corpus.tasks())))
    derived = [*filter(corpus.has, [layers["light"]]), *distillations]
    for path in derived:
        yield from stamp_findings(corpus, slug, path)
    if not quotable(scope):
        yield from _forbidden_quotes(corpus, distillations)
    if "converted" in source.files:
        yield from _quotes(corpus, layers["converted"], [deep, *derived])


def _forbidden_quotes(corpus: Corpus, distillations: list[str]) -> Iterator[Finding]:
    for path in distillations:
        if has_verbatim_marker(text := corpus.text(path)) or marked_in(text):
            yield Finding.error("verbatim", path, "It quotes a source above open-nc. Paraphrase instead.")


def _quotes(corpus: Corpus, converted: str, documents: list[str]) -> Iterator[Finding]:
    """An app takes a distillation's marks on trust, so a wrong one is an error. A project never does."""
    source = quotable_source(corpus.text(converted))
    for path in documents:
        wrong = [passage for passage in unfounded(corpus.text(path), source) if passage.claimed]
        if path.startswith("distillations/"):
            for passage in wrong:
                message = f'Marked text is not in the converted source: "{shorten(passage.text, 120)}"'
                yield Finding.error("quote", f"{path}:{passage.line}", f"{message}. Correct it.")
        elif wrong:
            lines = ", ".join(map(str, dict.fromkeys(passage.line for passage in wrong)))
            message = f"{len(wrong)} passages marked as verbatim are not in the converted source"
            yield Finding.warning("quote", path, f"{message}, on lines {lines}. They cannot be quoted.")


def stamp_findings(corpus: Corpus, slug: str, path: str) -> Iterator[Finding]:
    deep, stamp = paths.deep_path(slug), STAMP.search(corpus.text(path))
    if not stamp:
        yield Finding.warning("stamp", path, "It has no derived-from-deep stamp, so it may be stale.")
    elif corpus.has(deep):
        # A change of line ends or encoding alone leaves the reference as it was.
        hashes = (sha256_of(corpus.text(deep)), sha256_of(corpus.path(deep).read_bytes()))
        if stamp[1].lower() not in hashes:
            message = f"{deep} has changed since this was derived. Run `loccit corpus distil {slug}`."
            yield Finding.error("stamp", path, message)
