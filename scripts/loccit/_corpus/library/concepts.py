"""The concept index: reading its three schemas as one, and writing schemas 2 and 3."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypedDict

from loccit._corpus.library.corpus import Corpus, slugify
from loccit._store.files import Json, compact_json, dump_json
from loccit._store.markdown import one_line

CONCEPT_INDEX = "concept-index.json"
DEEP_INDEX = "concept-index-deep.json"
_ROW_FORMATS = {
    2: ["slug", "name", "aliases", "source_ids", "contexts?"],
    3: ["name", "kind", "synonyms", "source_ids", "topics", "contexts?"],
}
_TOPIC_FORMAT = ["id", "name", "synonyms", "boundary", "kind", "broader", "concepts", "sources", "positions?"]
WITHHELD_POSITION = "(not in this app)"
NEWEST_SCHEMA = 3
_LONGEST_KEY = 200
_COLUMN_NAME = re.compile(r"\w+")


def name_key(name: str) -> str:
    """What two spellings of one name have in common. `C`, `C#` and `C++` stay apart."""
    return slugify(name.replace("#", " sharp").replace("+", " plus"), _LONGEST_KEY) or name


class Pointer(TypedDict, total=False):
    """Where a source treats a concept: the section's name, and a line of the converted text."""

    section: str
    md_line: int | None


@dataclass
class Topic:
    id: str
    name: str
    synonyms: list[str] = field(default_factory=list)
    boundary: str = ""
    kind: str = "subject"
    broader: str = ""
    concepts: int = 0
    sources: int = 0
    positions: list[str] = field(default_factory=list)

    def lines(self, *, counts: bool = True) -> list[str]:
        """The topic as a model is shown it: one line, and one more for each side of a debate."""
        parts = [f"{self.id} {self.name}"]
        if self.kind == "debate":
            parts[0] += " (debate)"
        if self.synonyms:
            parts.append(f"also: {'; '.join(self.synonyms)}")
        if self.boundary:
            parts.append(f"boundary: {self.boundary}")
        if self.broader:
            parts.append(f"within {self.broader}")
        if counts:
            parts.append(f"{self.concepts} concepts, {self.sources} sources")
        sides = [f"    {self.id}.{number} {one_line(side)}" for number, side in enumerate(self.positions, 1)]
        return [one_line(" | ".join(parts)), *sides]


@dataclass
class Concept:
    name: str
    slug: str
    synonyms: list[str] = field(default_factory=list)
    source_ids: list[str] = field(default_factory=list)
    contexts: dict[str, str] = field(default_factory=dict)
    kind: str = "concept"
    # Topic IDs, with `.N` for a side of a debate.
    topics: list[str] = field(default_factory=list)
    # By source ID.
    pointers: dict[str, Pointer] = field(default_factory=dict)

    def filed_under(self, tag: str) -> bool:
        return any(tag in (own, own.partition(".")[0]) for own in self.topics)


@dataclass
class ConceptIndex:
    version: int = 2
    topics: list[Topic] = field(default_factory=list)
    concepts: list[Concept] = field(default_factory=list)

    def find(self, name: str) -> Concept | None:
        key = name_key(name)
        return next((c for c in self.concepts if key in (c.slug, name_key(c.name))), None)

    def drop_sources(self, ids: Iterable[str]) -> None:
        gone = set(ids)
        for concept in self.concepts:
            concept.source_ids = [id_ for id_ in concept.source_ids if id_ not in gone]
            concept.contexts = {id_: text for id_, text in concept.contexts.items() if id_ not in gone}
            concept.pointers = {id_: place for id_, place in concept.pointers.items() if id_ not in gone}

    def limited_to(self, ids: set[str]) -> "ConceptIndex":
        """The rows of these sources alone, with only the topics and debate sides that they use."""
        kept = ConceptIndex(self.version, [], [replace(concept) for concept in self.concepts])
        kept.drop_sources({id_ for concept in self.concepts for id_ in concept.source_ids} - ids)
        kept.concepts = [concept for concept in kept.concepts if concept.source_ids]
        tags = {tag for concept in kept.concepts for tag in concept.topics}
        used = {tag.partition(".")[0] for tag in tags}
        for topic in self.topics:
            if topic.id in used:
                sides = [
                    label if f"{topic.id}.{number}" in tags else WITHHELD_POSITION
                    for number, label in enumerate(topic.positions, 1)
                ]
                broader = topic.broader if topic.broader in used else ""
                kept.topics.append(replace(topic, positions=sides, broader=broader))
        return kept


def read_concepts(corpus: Corpus, path: str = CONCEPT_INDEX) -> ConceptIndex:
    data = corpus.index(path, NEWEST_SCHEMA)
    if not data:
        return ConceptIndex()
    with corpus.reading(path):
        version = int(str(data.get("schema_version", 1)).split(".")[0])
        if version == 1:
            return ConceptIndex(1, [], [_from_entry(*item) for item in data["concepts"].items()])
        topics = _rows(data.get("topics", []), data.get("topic_format", _TOPIC_FORMAT))
        rows = _rows(data["concepts"], data.get("row_format", _ROW_FORMATS[version]))
        return ConceptIndex(version, list(map(_topic_from_row, topics)), list(map(_from_row, rows)))


def _topic_from_row(row: Json) -> Topic:
    topic = Topic(**{key: value for key, value in row.items() if key in Topic.__dataclass_fields__ and value})
    words = (topic.id, topic.name, topic.boundary, topic.broader, *topic.synonyms, *topic.positions)
    if not all(isinstance(word, str) for word in words):
        raise TypeError(f"the topic {topic.id!r} has a cell that is not text")
    return topic


def _rows(rows: list[list[object]], columns: list[str] | str) -> list[Json]:
    names = _COLUMN_NAME.findall(columns) if isinstance(columns, str) else [c.rstrip("?") for c in columns]
    if not isinstance(rows, list) or not all(isinstance(row, list) for row in rows):
        raise TypeError("rows must be lists")
    return [dict(zip(names, row, strict=False)) for row in rows]


def _texts(values: object) -> list[str]:
    if not isinstance(values or [], list):
        raise TypeError(f"{values!r} is not a list")
    return [str(value) for value in values] if isinstance(values, list) else []


def _pointer(source: Json) -> Pointer:
    pointer: Pointer = {}
    if "section" in source:
        pointer["section"] = source["section"]
    if "md_line" in source:
        pointer["md_line"] = source["md_line"]
    return pointer


def _from_entry(slug: str, entry: Json) -> Concept:
    sources = entry.get("sources") or []
    places = {source["id"]: _pointer(source) for source in sources}
    return Concept(
        str(entry.get("name") or slug),
        slug,
        _texts(entry.get("aliases")),
        _texts(list(places)),
        {source["id"]: str(source["context"]) for source in sources if source.get("context")},
        pointers={id_: place for id_, place in places.items() if place},
    )


def _from_row(row: Json) -> Concept:
    return Concept(
        str(row["name"]),
        row.get("slug") or name_key(row["name"]),
        _texts(row.get("synonyms") or row.get("aliases")),
        _texts(row["source_ids"]),
        dict(row.get("contexts") or {}),
        row.get("kind") or "concept",
        _texts(row.get("topics")),
    )


def _row_lines(rows: list[list[object]]) -> list[str]:
    lines = list(map(compact_json, rows))
    return [f"{line}," for line in lines[:-1]] + lines[-1:]


def _header(fields: Mapping[str, object]) -> list[str]:
    return ["{", *(f'"{key}": {compact_json(value)},' for key, value in fields.items())]


def render_concepts(index: ConceptIndex, corpus_name: str, origin: str) -> str:
    """Schema 3 when topics have been filed, otherwise schema 2. Each row has a line to itself."""
    version = 3 if index.topics else 2
    concepts = sorted(
        (c for c in index.concepts if c.source_ids), key=lambda concept: concept.name.casefold()
    )
    fields: Json = {"schema_version": version, "corpus": corpus_name, "generated_from": origin}
    rows: list[list[object]] = []
    for c in concepts:
        row: list[object] = [c.slug, c.name, c.synonyms, c.source_ids]
        if version == 3:
            row = [c.name, c.kind, c.synonyms, c.source_ids, c.topics]
        rows.append([*row, c.contexts] if c.contexts else row)
    if version == 2:
        opening = _header({**fields, "row_format": _ROW_FORMATS[2]})
    else:
        fields |= {"topic_lines": None, "topic_format": _TOPIC_FORMAT, "row_format": _ROW_FORMATS[3]}
        # A reader can fetch the topics by these line numbers, without loading the concepts.
        first = len(_header(fields)) + 2
        fields["topic_lines"] = [first, first + len(index.topics) - 1]
        topics = [_topic_row(topic, concepts) for topic in index.topics]
        opening = [*_header(fields), '"topics": [', *_row_lines(topics), "],"]
    return "\n".join([*opening, '"concepts": [', *_row_lines(rows), "]}", ""])


def _topic_row(topic: Topic, concepts: list[Concept]) -> list[object]:
    filed = [concept for concept in concepts if concept.filed_under(topic.id)]
    sources = {id_ for concept in filed for id_ in concept.source_ids}
    row: list[object] = [topic.id, topic.name, topic.synonyms, topic.boundary, topic.kind, topic.broader]
    row += [len(filed), len(sources)]
    if topic.positions:
        row.append(topic.positions)
    return row


def render_deep_concepts(index: ConceptIndex, corpus_name: str, origin: str) -> str:
    def source(concept: Concept, id_: str) -> Json:
        context = {"context": concept.contexts[id_]} if id_ in concept.contexts else {}
        return {"id": id_, **context, **concept.pointers.get(id_, {})}

    concepts = {
        c.slug: {"name": c.name, "aliases": c.synonyms, "sources": [source(c, id_) for id_ in c.source_ids]}
        for c in sorted(index.concepts, key=lambda concept: concept.slug)
        if c.source_ids
    }
    fields = {"schema_version": 1, "corpus": corpus_name, "generated_from": origin, "variant": "deep"}
    return dump_json({**fields, "concepts": concepts})
