"""The ingest workflow. Four rounds of orders, then one change to the corpus.

1. describe (A, B) and read (C, D)
2. audit (I) and, for a long source, outline (E)
3. light (F), distil (G) and file (H), from the audited deep reference, so that none has to be redone
4. judge, on what light and distil wrote
"""

from collections.abc import Sequence
from dataclasses import asdict
from typing import cast

from loccit._answers.check.checker import JudgeStage
from loccit._corpus.ingest import rendering
from loccit._corpus.ingest.audit import Audit
from loccit._corpus.ingest.deriving import DistilStage, LightStage
from loccit._corpus.ingest.filing import BATCH, FileStage, index_from_json
from loccit._corpus.ingest.first_rounds import FirstRounds, failure
from loccit._corpus.ingest.judging import Judged, RunShelf, judge_derived
from loccit._corpus.ingest.new_concepts import concepts_of, unfiled_concepts
from loccit._corpus.ingest.reading import DescribeStage, OutlineStage, ReadStage
from loccit._corpus.ingest.records import (
    Derivation,
    IngestResult,
    IngestSettings,
    Neighbour,
    Outcome,
    Reading,
    label_of,
)
from loccit._corpus.ingest.summary import finished
from loccit._corpus.ingest.text_store import RunTexts
from loccit._corpus.library import paths
from loccit._corpus.library.catalogue import Catalogue
from loccit._corpus.library.concepts import name_key
from loccit._corpus.library.corpus import open_corpus
from loccit._corpus.library.documents import stamp_of
from loccit._corpus.library.filing import FiledConcept, Filing, apply_filing
from loccit._corpus.library.indexes import Supplied, SuppliedEntry, regenerate
from loccit._corpus.library.judgements import judgements_text
from loccit._corpus.library.scopes import private
from loccit._corpus.library.tasks import slugs_in, tables_of, tables_path, with_routes
from loccit._errors import RefusalError
from loccit._store.files import Json, read_versioned, write_json
from loccit._work.order import Order
from loccit._work.run import Run, wait_for
from loccit._work.workflow import Finished, Stage, Workflow

WORKFLOW = "corpus-ingest"
RESULT_FILE = "result.json"
_MOST_NEIGHBOURS = 60
# Neighbours are ranked by the words that they share with this much of a source's concept names.
_RANKING_CHARACTERS = 200


class IngestWorkflow(Workflow):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.corpus = open_corpus(run.folder.resolve().parents[1])
        self.texts = RunTexts(run)
        self.shelf = RunShelf(self.texts)

    @property
    def settings(self) -> IngestSettings:
        return cast(IngestSettings, self.run.settings)

    def stages(self) -> Sequence[Stage]:
        own = (DescribeStage, ReadStage, OutlineStage, Audit, LightStage, DistilStage, FileStage)
        return [*(stage(self.texts) for stage in own), JudgeStage(self.shelf)]

    def replay(self) -> Finished:
        # Once published, a run only repeats its result: the operator may have edited the files since.
        if (self.run.folder / RESULT_FILE).exists():
            earlier = finished(cast(IngestResult, read_versioned(self.run.folder / RESULT_FILE)))
            earlier.notices.append(
                "This run had already finished. This is its result, and nothing was changed."
            )
            return earlier
        readings, held = FirstRounds(self.run, self.corpus, self.texts).read_all()
        sources = [*map(self._as_source, readings), *self.settings["existing"]]
        derived = [self._derive(source, readings) for source in sources]
        filings, filing_orders = self._file(readings)
        wait_for([*filing_orders, *(order for orders in derived for order in orders)])
        judged = judge_derived(self.texts, self.shelf, list(zip(sources, derived, strict=True)))
        with self.corpus.writing():
            files: dict[str, str] = {}
            outcomes = [
                self._write(source, orders, judged, files)
                for source, orders in zip(sources, derived, strict=True)
            ]
            for reading, outcome, source in zip(readings, outcomes, sources, strict=False):
                outcome.update(self._write_reading(reading, self.texts.text(source["deep"]), files))
            self._require_unchanged(sources, readings, files)
            entries = [cast(SuppliedEntry, {**reading.about, "slug": reading.slug}) for reading in readings]
            indexed = regenerate(self.corpus, files, Supplied(entries, filings, [r.slug for r in readings]))
            result: IngestResult = {
                "schema_version": 1,
                "corpus": self.corpus.name,
                "sources": [*outcomes, *held, *self.settings["outcomes"]],
                "concepts": indexed["concepts"],
                "topics": indexed["topics"],
                "problems": [
                    f"{failure(o)}; run `loccit corpus file-topics`" for o in filing_orders if not o.accepted
                ],
            }
            write_json(self.run.folder / RESULT_FILE, result)
        return finished(result)

    def _as_source(self, reading: Reading) -> Derivation:
        """A new source, in the shape in which `corpus distil` describes one that is already in."""
        return {
            "name": reading.file["name"],
            "slug": reading.slug,
            "author": reading.about["author"],
            "title": reading.about["title"],
            "scope": reading.scope,
            "text": reading.file["text"],
            "deep": self.texts.put({"text": rendering.deep_text(reading)}),
            "concepts": [concept["name"] for concept in reading.concepts],
            "light": True,
            "tasks": [task["slug"] for task in self.settings["tasks"]],
        }

    def _derive(self, source: Derivation, readings: list[Reading]) -> list[Order]:
        material: Json = {"text": source["text"], "deep": source["deep"]}
        orders = [self.run.order("light", material)] if source["light"] else []
        peers = [r for r in readings if not private(r.scope)]
        known: list[Neighbour] = [
            {"slug": r.slug, "label": r.label, "about": r.about["primary_topic"]} for r in peers
        ]
        known += self.settings["neighbours"]
        others = list({other["slug"]: other for other in known if other["slug"] != source["slug"]}.values())
        words = set(name_key(" ".join(source["concepts"])[:_RANKING_CHARACTERS]).split("-"))
        others.sort(key=lambda other: -len(words & set(name_key(other["about"]).split("-"))))
        material |= {"scope": source["scope"], "citable": [source["title"], source["author"]]}
        material |= {"neighbours": others[:_MOST_NEIGHBOURS]}
        tasks = [task for task in self.settings["tasks"] if task["slug"] in source["tasks"]]
        return orders + [self.run.order("distil", {**material, "task": task}) for task in tasks]

    def _file(self, readings: list[Reading]) -> tuple[list[Filing], list[Order]]:
        """Batches follow one another, because each must see the topics that the last one made."""
        settings = self.settings
        if not (readings or settings.get("file_topics")):
            return [], []
        index = index_from_json(self.texts.get(settings["index"]))
        if settings.get("file_topics"):
            concepts = unfiled_concepts(index, settings["private"])
        else:
            concepts = concepts_of(readings, self.texts)
        # Topics for the new concepts alone would hide all the older ones from topic routing.
        job = {"topics": bool(index.topics or not index.concepts or settings.get("file_topics"))}
        hidden = [*settings["private"], *(reading.slug for reading in readings if private(reading.scope))]
        filings: list[Filing] = []
        orders: list[Order] = []
        for start in range(0, len(concepts), BATCH):
            batch = concepts[start : start + BATCH]
            payload = {**job, "index": self.texts.put(asdict(index)), "concepts": batch, "private": hidden}
            orders.append(order := self.run.order("file", payload))
            if order.state == "open":
                break
            # If the order failed, its concepts still go in, unmerged and without topics.
            filing = cast(Filing, order.result) or {"concepts": batch}
            filings.append(filing)
            apply_filing(index, {**filing, "concepts": list(map(_with_slugs_as_ids, filing["concepts"]))})
        return filings, orders

    def _write(
        self,
        source: Derivation,
        orders: list[Order],
        judged: dict[tuple[str, str], Judged],
        files: dict[str, str],
    ) -> Outcome:
        slug, deep = source["slug"], self.texts.text(source["deep"])
        outcome: Outcome = {
            "name": source["name"],
            "slug": slug,
            "status": "derived",
            "scope": source["scope"],
            "distillations": [],
            "not_applicable": {},
            "problems": [],
            "judged": {},
        }
        for order in orders:
            if not order.accepted:
                outcome["problems"].append(f"{failure(order)}; run `loccit corpus distil {slug}`")
            elif (slug, order.id) in judged:
                self._write_judged(source, order, judged[slug, order.id], outcome, files)
            else:
                task = order.payload["task"]["slug"]
                outcome["not_applicable"][task] = order.result["reason"]
                old = paths.distillation_path(slug, task)
                if self.corpus.has(old) and stamp_of(deep) not in self.corpus.text(old):
                    outcome["problems"].append(f"{old} is out of date and no longer applies; delete it")
        if written := {path: (files[path], j) for path, j in outcome["judged"].items() if path in files}:
            converted = self.texts.text(source["text"])
            files[paths.judgements_path(slug)] = judgements_text(self.corpus, slug, converted, written)
        return outcome

    def _write_judged(
        self, source: Derivation, order: Order, judged: Judged, outcome: Outcome, files: dict[str, str]
    ) -> None:
        slug, deep, task = source["slug"], self.texts.text(source["deep"]), order.payload.get("task")
        path = paths.distillation_path(slug, task["slug"]) if task else paths.light_path(slug)
        judgement = outcome["judged"][path] = judged.judgement
        if not judged.has_points:
            outcome["problems"].append(
                f"{path} was not written, since every point was faulty; run `loccit corpus distil {slug}`"
            )
            return
        if judgement["judge_failed"]:
            outcome["problems"].append(f"the judge failed; run `loccit corpus check {path} --worker claude`")
        if not task:
            files[path] = rendering.light_text(deep, label_of(source), judged.reply["sections"], judgement)
            outcome["light"] = True
            return
        content, neighbours = judged.reply["distillation"], order.payload["neighbours"]
        files[path] = rendering.distillation_text(deep, source, task, content, neighbours, judgement)
        outcome["distillations"].append(task["slug"])
        place = tables_path(task["slug"])
        tables = files.get(place) or tables_of(self.corpus, task["slug"], Catalogue(self.corpus).slugs)
        # Rows that already lead to this source may be the operator's own.
        if slug not in slugs_in([tables], task["slug"]):
            files[place] = with_routes(tables, path.rpartition("/")[2], label_of(source), content)

    def _write_reading(self, reading: Reading, deep: str, files: dict[str, str]) -> Outcome:
        slug = reading.slug
        files[paths.sidecar_path(slug)] = rendering.record_text(reading)
        files[paths.converted_path(slug)] = self.texts.text(reading.file["text"])
        files[paths.deep_path(slug)] = deep
        files[f"references/_audit/{slug}.md"] = rendering.audit_text(reading, deep)
        verdicts = [verdict["verdict"] for _, verdict in reading.changes]
        return {
            "status": "ingested",
            "scope_from": "operator" if reading.file["scope"] else "model",
            "claims": len(reading.claims),
            "dropped": reading.dropped,
            "corrected": verdicts.count("corrected"),
            "removed": verdicts.count("unsupported"),
            "from_pack": reading.from_pack,
            "supported_in_pack": reading.supported_in_pack,
            "isolation": reading.isolation,
            "coverage": "partial" if reading.gaps else "complete",
            "gaps": reading.gaps,
        }

    def _require_unchanged(
        self, sources: list[Derivation], readings: list[Reading], files: dict[str, str]
    ) -> None:
        """The corpus may have moved on while the orders were out."""
        corpus = self.corpus
        for reading in (reading for reading in readings if not reading.file["replace"]):
            own = [paths.sidecar_path, paths.converted_path, paths.deep_path, paths.light_path]
            distillations = [paths.distillation_path(reading.slug, task) for task in corpus.tasks()]
            for path in filter(corpus.has, [*(name(reading.slug) for name in own), *distillations]):
                if path in files and corpus.text(path) != files[path]:
                    raise RefusalError(
                        f"{corpus.root / path} is in the way. Run the ingest command again, with --slug for "
                        "another name or --replace to overwrite it; no accepted reading is lost."
                    )
        for source in sources[len(readings) :]:
            if corpus.text(paths.deep_path(source["slug"])) != self.texts.text(source["deep"]):
                raise RefusalError(
                    f"{paths.deep_path(source['slug'])} has changed again. Run `corpus distil` again."
                )


def _with_slugs_as_ids(concept: FiledConcept) -> FiledConcept:
    """A new source has no ID until the run publishes, so between batches its slug stands in."""
    return {
        **concept,
        "sources": [{"id": source.get("slug") or source["id"]} for source in concept["sources"]],
    }
