"""The concepts that a run hands to the filing stage."""

from loccit._corpus.ingest.records import (
    Reading,
)
from loccit._corpus.ingest.text_store import RunTexts
from loccit._corpus.library.concepts import ConceptIndex, Pointer, name_key
from loccit._corpus.library.filing import FiledConcept
from loccit._corpus.library.scopes import private, quotable
from loccit._corpus.quotes.verbatim import WordRuns
from loccit._store.markdown import one_line


def unfiled_concepts(index: ConceptIndex, private_ids: list[str | None]) -> list[FiledConcept]:
    return [
        {
            "name": concept.name,
            "kind": concept.kind,
            "synonyms": concept.synonyms,
            "sources": [{"id": id_} for id_ in concept.source_ids],
            "private": set(concept.source_ids) <= set(private_ids),
        }
        for concept in index.concepts
        if not concept.topics
    ]


def concepts_of(readings: list[Reading], texts: RunTexts) -> list[FiledConcept]:
    """One entry for each name that the readers noted, with every source that uses it."""
    concepts: dict[str, FiledConcept] = {}
    # Private sources come last, so that a shared concept takes no name or synonym from them.
    for reading in sorted(readings, key=lambda reading: private(reading.scope)):
        secret, contexts = private(reading.scope), _contexts(reading, texts)
        for noted in reading.concepts:
            key = name_key(noted["name"])
            concept = concepts.setdefault(
                key,
                {
                    "name": one_line(noted["name"]),
                    "kind": noted["kind"],
                    "private": secret,
                    "synonyms": [],
                    "sources": [],
                },
            )
            if concept["private"] or not secret:
                synonyms = [*concept["synonyms"], *map(one_line, noted.get("synonyms", []))]
                concept["synonyms"] = list(dict.fromkeys(synonyms))
            if all(source["slug"] != reading.slug for source in concept["sources"]):
                place = _first_mention(reading, noted["name"])
                concept["sources"].append(
                    {
                        "slug": reading.slug,
                        "context": contexts[key],
                        "section": place["section"],
                        "md_line": place["md_line"],
                    }
                )
    return list(concepts.values())


def _contexts(reading: Reading, texts: RunTexts) -> dict[str, str]:
    """How the source uses each concept. Contexts ship in apps, so none may repeat a restricted source."""
    contexts = {name_key(noted["name"]): one_line(noted.get("context", "")) for noted in reading.concepts}
    if not quotable(reading.scope):
        runs = WordRuns(contexts)
        copied = runs.passages(runs.shared_with(texts.text(reading.file["text"])))
        contexts |= {key: "" for key, _ in copied}
    return contexts


def _first_mention(reading: Reading, name: str) -> Pointer:
    for claim in reading.claims:
        if name.casefold() in f"{claim['text']} {claim['quote']}".casefold():
            return {"section": claim["section"], "md_line": claim["line"]}
    return {"section": "", "md_line": None}
