"""Applying concept merges and topic filing to the concept index.

A filing names its topics instead of numbering them, so it still applies after the index has grown.
"""

from typing import TypedDict

from loccit._corpus.library.concepts import Concept, ConceptIndex, Pointer, Topic, name_key
from loccit._errors import InputError, RefusalError

_LAST_TOPIC = 999
_FEWEST_SIDES = 2


class SourceName(TypedDict, total=False):
    """A source by its ID or its slug. Where both are given, the ID wins."""

    id: str
    slug: str


class FiledSource(SourceName, Pointer, total=False):
    context: str


class TopicTag(TypedDict, total=False):
    topic: str
    # One of a debate's positions, counted from 1.
    side: int


class FiledTopic(TypedDict, total=False):
    name: str
    kind: str
    synonyms: list[str]
    boundary: str
    broader: str
    positions: list[str]


class FiledConcept(TypedDict, total=False):
    name: str
    kind: str
    synonyms: list[str]
    sources: list[FiledSource]
    topics: list[TopicTag]
    merge_into: str
    # Known only from sources that may never ship.
    private: bool


class Filing(TypedDict, total=False):
    """As in schemas/stored/corpus-filing."""

    topics: list[FiledTopic]
    concepts: list[FiledConcept]


def find_topic(index: ConceptIndex, name: str) -> Topic | None:
    key = name_key(name)
    return next((topic for topic in index.topics if key in (topic.id, name_key(topic.name))), None)


def filing_faults(index: ConceptIndex, filing: Filing) -> list[str]:
    """Why `filing` cannot be applied to `index`."""
    faults = []
    sides = {key: len(topic.positions) for topic in index.topics for key in (topic.id, name_key(topic.name))}
    for topic in filing.get("topics", []):
        count = len(topic.get("positions", []))
        is_debate = topic.get("kind") == "debate"
        if (is_debate and count < _FEWEST_SIDES) or (not is_debate and count):
            faults.append(f"Topic {topic['name']!r}: a debate has two or more positions, a subject has none.")
        sides[name_key(topic["name"])] = max(count, sides.get(name_key(topic["name"]), 0))
    for topic in filing.get("topics", []):
        broader = name_key(topic.get("broader") or "")
        if broader and (broader not in sides or broader == name_key(topic["name"])):
            faults.append(f"Topic {topic['name']!r}: `broader` must name another topic, or be empty.")
    names = {name_key(concept["name"]) for concept in filing.get("concepts", [])}
    for concept in filing.get("concepts", []):
        target = concept.get("merge_into")
        if target and name_key(target) not in names and not index.find(target):
            faults.append(
                f"{concept['name']!r}: there is no concept {target!r} to merge into. Copy its name."
            )
        for tag in concept.get("topics", []):
            available = sides.get(name_key(tag["topic"]))
            if available is None:
                faults.append(f"{concept['name']!r}: {tag['topic']!r} is no topic. Add it under `topics`.")
            elif (tag.get("side") or 0) > available:
                faults.append(f"{concept['name']!r}: topic {tag['topic']!r} has no side {tag['side']}.")
    return faults


def apply_filing(index: ConceptIndex, filing: Filing) -> None:
    """Add topics and concepts, then merge. Every source must have its `id`."""
    if faults := filing_faults(index, filing):
        raise InputError("\n".join(faults))
    _add_topics(index, filing.get("topics", []))
    known = {key: concept for concept in index.concepts for key in (concept.slug, name_key(concept.name))}
    for filed in filing.get("concepts", []):
        key = name_key(filed["name"])
        if key not in known:
            known[key] = Concept(filed["name"], key, kind=filed.get("kind", "concept"))
            index.concepts.append(known[key])
        _absorb(known[key], _as_concept(index, filed))
    for filed in filing.get("concepts", []):
        concept = known[name_key(filed["name"])]
        target = known[name_key(filed.get("merge_into") or filed["name"])]
        if concept is not target:
            if filed.get("private"):
                # A shared row must not gain the wording of a source that may never ship.
                concept.name, concept.synonyms = target.name, []
            _absorb(target, concept)
            index.concepts = [other for other in index.concepts if other is not concept]
            known = {key: target if other is concept else other for key, other in known.items()}


def _add_topics(index: ConceptIndex, topics: list[FiledTopic]) -> None:
    for filed in topics:
        if not (topic := find_topic(index, filed["name"])):
            # Topics are never deleted from a project, so the highest number is never reused.
            number = max((int(topic.id[1:]) for topic in index.topics), default=0) + 1
            if number > _LAST_TOPIC:
                raise RefusalError(
                    f"The index has used all {_LAST_TOPIC} topic IDs. File under existing topics."
                )
            index.topics.append(topic := Topic(f"t{number:03}", filed["name"]))
        topic.synonyms = list(dict.fromkeys([*topic.synonyms, *filed.get("synonyms", [])]))
        topic.boundary = topic.boundary or filed.get("boundary", "")
        topic.positions = topic.positions + filed.get("positions", [])[len(topic.positions) :]
        if topic.positions:
            topic.kind = "debate"
    for filed in topics:
        topic = find_topic(index, filed["name"])
        broader = find_topic(index, filed.get("broader") or "")
        if topic and broader and not topic.broader:
            topic.broader = broader.id


def _as_concept(index: ConceptIndex, filed: FiledConcept) -> Concept:
    sources = filed.get("sources", [])
    tags = [(find_topic(index, tag["topic"]), tag.get("side")) for tag in filed.get("topics", [])]
    return Concept(
        filed["name"],
        "",
        [] if filed.get("private") else filed.get("synonyms", []),
        [source["id"] for source in sources],
        {source["id"]: source["context"] for source in sources if source.get("context")},
        topics=[f"{topic.id}.{side}" if side else topic.id for topic, side in tags if topic],
        pointers={source["id"]: _pointer(source) for source in sources},
    )


def _pointer(source: FiledSource) -> Pointer:
    pointer: Pointer = {}
    if source.get("section"):
        pointer["section"] = source["section"]
    if source.get("md_line"):
        pointer["md_line"] = source["md_line"]
    return pointer


def _absorb(target: Concept, other: Concept) -> None:
    names = {name_key(name): name for name in (*target.synonyms, other.name, *other.synonyms)}
    target.synonyms = [name for key, name in names.items() if key != name_key(target.name)]
    target.source_ids = sorted({*target.source_ids, *other.source_ids})
    target.topics = sorted({*target.topics, *other.topics})
    target.contexts |= other.contexts
    target.pointers |= other.pointers
