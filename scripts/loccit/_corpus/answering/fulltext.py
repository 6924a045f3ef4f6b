"""Full-text search over the files that a mode may read, and candidate sources for a question."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from loccit._corpus.answering.routing import View, source_line
from loccit._corpus.library.catalogue import Catalogue, CorpusSource
from loccit._corpus.library.concepts import read_concepts
from loccit._corpus.library.corpus import Corpus
from loccit._corpus.library.lenses import lens_files, lens_path
from loccit._evidence.search.index import Hit, Passage, SearchIndex, passages_of
from loccit._sources.document import Document, Unit
from loccit._store.markdown import one_line, shorten

_PASSAGES_WEIGHED = 60
_ROWS_WEIGHED = 25
# A passage or row counts as evidence when it scores at least this share of the best one.
_RELEVANT_SHARE = 0.35
_ROWS_SHOWN = 4
_SLUG_JOINER = re.compile("[-_]")


class _IndexRow(NamedTuple):
    text: str
    source_ids: list[str]


@dataclass
class _Candidate:
    source: CorpusSource
    score: float = 0
    rows: list[str] = field(default_factory=list)
    passages: list[str] = field(default_factory=list)

    def credit(self, reasons: list[str], reason: str, share: float) -> None:
        """Add to `rows` or `passages`. Each further one counts less, so a long book cannot win by length."""
        self.score += share / 2 ** len(reasons)
        reasons.append(reason)


def as_document(text: str) -> Document:
    return Document("text", [Unit(f"L{n}", line) for n, line in enumerate(text.split("\n"), 1)], "corpus")


def _search(catalogue: Catalogue, query: str, top_k: int, only: CorpusSource | None) -> list[Hit]:
    corpus = catalogue.corpus
    paths = [path for source in catalogue.sources.values() for path in source.files.values()]
    paths += map(lens_path, lens_files(corpus))

    def load(changed: list[str]) -> Iterator[list[Passage]]:
        return (passages_of(as_document(corpus.text(path))) for path in changed)

    with SearchIndex(corpus.cache() / "search.sqlite") as index:
        index.sync({path: corpus.version(path) for path in paths}, load)
        places: list[str | None] = [*only.files.values()] if only else [None]
        hits = [hit for place in places for hit in index.search(query, top_k=top_k, path=place)]
    return sorted(hits, key=lambda hit: -hit.score)[:top_k]


def search_view(corpus: Corpus, query: str, top_k: int, source: str | None) -> View:
    catalogue = Catalogue(corpus)
    hits = _search(catalogue, query, top_k, catalogue.named(source) if source else None)
    rows = [{"path": hit.path, "citation": hit.citation, "excerpt": hit.excerpt} for hit in hits]
    lines = [f"{hit.path} {hit.citation}\n    {one_line(hit.excerpt)}" for hit in hits]
    return View("full-text search", {"hits": rows}, lines or ["No passage fits."])


def _index_rows(catalogue: Catalogue) -> dict[str, _IndexRow]:
    """For each row of the indexes, its searchable text and the IDs that it leads to."""
    index = read_concepts(catalogue.corpus)
    rows = {}
    for concept in index.concepts:
        text = " ".join([concept.name, *concept.synonyms, *concept.contexts.values()])
        rows[f"{concept.kind} {concept.name}"] = _IndexRow(text, concept.source_ids)
    for topic in index.topics:
        ids = [id_ for c in index.concepts if c.filed_under(topic.id) for id_ in c.source_ids]
        rows[f"topic {topic.id} {topic.name}"] = _IndexRow(
            " ".join([topic.name, *topic.synonyms, *topic.positions]),
            ids,
        )
    for source in catalogue.sources.values():
        about = [
            source.label,
            source.slug,
            source.entry.get("primary_topic"),
            source.entry.get("concept_tags"),
        ]
        rows[f"catalogue entry {source.slug}"] = _IndexRow(
            " ".join(map(str, filter(None, about))), [source.id or ""]
        )
    return rows


def _relevant(hits: list[Hit]) -> Iterator[tuple[Hit, float]]:
    for hit in hits:
        share = hit.score / hits[0].score if hits[0].score > 0 else 1
        if share >= _RELEVANT_SHARE:
            yield hit, share


def match_view(corpus: Corpus, question: str, top_k: int) -> View:
    """Sources that share words with a question, each with the rows and the passage that say so."""
    catalogue = Catalogue(corpus)
    rows = _index_rows(catalogue)
    found: dict[str, _Candidate] = {}
    with SearchIndex() as index:
        spaced = {name: _SLUG_JOINER.sub(" ", one_line(row.text)) for name, row in rows.items()}
        index.sync(
            dict.fromkeys(rows, ""), lambda names: (passages_of(as_document(spaced[n])) for n in names)
        )
        for hit, share in _relevant(index.search(question, top_k=_ROWS_WEIGHED)):
            for id_ in filter(None, dict.fromkeys(rows[hit.path].source_ids)):
                source = catalogue.by_id(id_)
                candidate = found.setdefault(source.slug, _Candidate(source))
                candidate.credit(candidate.rows, hit.path, share)
    for hit, share in _relevant(_search(catalogue, question, _PASSAGES_WEIGHED, None)):
        if owner := catalogue.owner(hit.path):
            candidate = found.setdefault(owner.slug, _Candidate(owner))
            reason = f"{hit.path} {hit.citation}: {shorten(hit.excerpt, 300)}"
            candidate.credit(candidate.passages, reason, share)
    ranked = sorted(found.values(), key=lambda candidate: -candidate.score)
    present = [c for c in ranked if c.source.files]
    absent = [c for c in ranked if not c.source.files]
    candidates, lines = [], []
    for candidate in present[:top_k] + absent[:top_k]:
        reasons = [*candidate.rows[:_ROWS_SHOWN], *candidate.passages[:1]]
        candidates.append({**candidate.source.to_json(), "reasons": reasons})
        lines += [source_line(candidate.source), *(f"    {one_line(reason)}" for reason in reasons)]
    left_out = len(ranked) - len(candidates)
    if left_out:
        lines.append(f"{left_out} weaker candidates left out; raise --top-k to see them.")
    value = {"candidates": candidates, "left_out": left_out}
    return View("match", value, lines or ["No source shares a significant word with this question."])
