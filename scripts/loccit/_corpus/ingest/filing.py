"""Pass H, the part that needs judgment: merging concepts and filing them under topics."""

from collections.abc import Sequence

from loccit._corpus.ingest.reading import IngestStage
from loccit._corpus.ingest.reply_checks import refuse
from loccit._corpus.library.concepts import Concept, ConceptIndex, Topic, name_key
from loccit._corpus.library.filing import FiledConcept, FiledTopic, Filing, filing_faults, find_topic
from loccit._store.files import Json
from loccit._store.markdown import one_line
from loccit._work.workflow import Accepted, Section

BATCH = 150
_ALL_NAMES_UP_TO = 1_200
_NEAREST = 6


def index_from_json(stored: Json) -> ConceptIndex:
    """The inverse of `asdict`, without what filing does not look at."""
    topics = [Topic(**topic) for topic in stored["topics"]]
    concepts = [Concept(**{**c, "contexts": {}, "pointers": {}}) for c in stored["concepts"]]
    return ConceptIndex(stored["version"], topics, concepts)


class FileStage(IngestStage):
    name = "file"
    prompt = "corpus-ingest/stages/file.md"
    schema = "replies/corpus-file"

    def _index(self, payload: Json) -> ConceptIndex:
        return index_from_json(self.texts.get(payload["index"]))

    def _shareable(self, payload: Json, index: ConceptIndex) -> list[str]:
        """Names that an open source's concept may take: none that only a private source has used."""
        hidden = set(payload["private"])
        return [concept.name for concept in index.concepts if set(concept.source_ids) - hidden]

    def material(self, payload: Json) -> Sequence[Section]:
        index = self._index(payload)
        names = self._shareable(payload, index)
        if len(names) > _ALL_NAMES_UP_TO:
            from rapidfuzz import fuzz, process, utils

            near = [
                process.extract(
                    " ".join([new["name"], *new["synonyms"]]),
                    names,
                    scorer=fuzz.token_set_ratio,
                    processor=utils.default_process,
                    limit=_NEAREST,
                )
                for new in payload["concepts"]
            ]
            names = sorted({match[0] for matches in near for match in matches})
        listing = []
        for number, concept in enumerate(payload["concepts"], 1):
            uses = [
                f"{s.get('slug') or s['id']}: {s.get('context', '')}".rstrip(": ") for s in concept["sources"]
            ]
            parts = [
                f"c{number} {concept['name']} ({concept['kind']})",
                "; ".join(concept["synonyms"]),
                *uses,
            ]
            listing.append(one_line(" | ".join(filter(None, parts))))
        topics = "\n".join(line for topic in index.topics for line in topic.lines(counts=False))
        job = "Merge concepts and file them under topics." if payload["topics"] else "Only merge: no topics."
        return [
            Section("Job", job),
            Section("Existing topics", topics or "(none yet)"),
            Section("Existing concepts", "\n".join(names) or "(none yet)"),
            Section("Concepts to file", "\n".join(listing)),
        ]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        index = self._index(payload)
        new: dict[str, FiledConcept] = {
            f"c{number}": concept for number, concept in enumerate(payload["concepts"], 1)
        }
        answers = {answer["id"]: answer for answer in reply["concepts"]}
        faults = [f"{id_} is missing from `concepts`." for id_ in new if id_ not in answers]
        faults += [f"{id_} is not a concept of this order." for id_ in answers if id_ not in new]
        refuse(faults)
        # Nothing is merged into a name that only private sources use, or it would ship with the open one.
        secret = {name_key(c.name) for c in index.concepts} | {name_key(c["name"]) for c in new.values()}
        secret -= {name_key(c["name"]) for c in new.values() if not c.get("private")}
        secret -= set(map(name_key, self._shareable(payload, index)))
        concepts: list[FiledConcept] = []
        for id_, concept in new.items():
            target = answers[id_].get("merge_into", "")
            if target in new:
                target = new[target]["name"]
            if name_key(target) in secret:
                target = ""
            tags = answers[id_]["topics"] if payload["topics"] else []
            tags = [{**tag, "topic": _named(index, tag["topic"])} for tag in tags]
            concepts.append({**concept, "merge_into": target, "topics": tags})
        by_name = {name_key(concept["name"]): concept for concept in concepts}
        for id_, concept in zip(new, concepts, strict=True):
            if payload["topics"] and not _filed(concept, by_name):
                faults.append(f"{id_} has no topic, and gains none by merging. File it under one to three.")
        topics: list[FiledTopic] = [
            t | {"broader": _named(index, t.get("broader", ""))} for t in reply["topics"]
        ]
        filing: Filing = {"topics": topics if payload["topics"] else [], "concepts": concepts}
        refuse(faults + filing_faults(index, filing))
        return Accepted({**filing})


def _filed(concept: FiledConcept, batch: dict[str, FiledConcept]) -> bool:
    """Whether a concept has a topic, or its merges lead to one that has, or to a row outside the batch."""
    for _ in batch:
        if concept["topics"] or not concept["merge_into"]:
            break
        if name_key(concept["merge_into"]) not in batch:
            return True
        concept = batch[name_key(concept["merge_into"])]
    return bool(concept["topics"])


def _named(index: ConceptIndex, topic: str) -> str:
    """A topic by its name, since the IDs of this run's new topics are not final until it publishes."""
    found = find_topic(index, topic)
    return found.name if found else topic
