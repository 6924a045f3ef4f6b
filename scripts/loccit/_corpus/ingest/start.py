"""Starting an ingest run: converting the files, and noting what the corpus holds at that moment."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from loccit import __version__
from loccit._corpus.ingest.conversion import convert
from loccit._corpus.ingest.records import (
    Derivation,
    IngestFile,
    IngestSettings,
    Neighbour,
    Outcome,
    PackClaim,
)
from loccit._corpus.ingest.text_store import RunTexts
from loccit._corpus.ingest.workflow import RESULT_FILE, WORKFLOW
from loccit._corpus.library import paths
from loccit._corpus.library.catalogue import Catalogue, CorpusSource, record_of, scope_from_files
from loccit._corpus.library.concepts import read_concepts
from loccit._corpus.library.corpus import WORK_FOLDER, Corpus, corpus_at, require_slug
from loccit._corpus.library.scopes import private
from loccit._corpus.library.tasks import TaskDefinition, task_definition
from loccit._corpus.validate import stamp_findings
from loccit._errors import InputError, RefusalError
from loccit._evidence.checked_claim import CheckedClaim
from loccit._sources.document import Document
from loccit._sources.folder.hashing import hash_file
from loccit._sources.folder.inventory import take_inventory
from loccit._sources.read import UnreadableError, read_documents
from loccit._store.files import Json, fingerprint
from loccit._work.run import RUN_FILE, Run

_NO_WORK: Json = {"files": [], "existing": [], "tasks": [], "outcomes": []}


@dataclass
class IngestOptions:
    scope: str | None = None
    licence: str | None = None
    slug: str | None = None
    url: str | None = None
    allow_partial: bool = False
    replace: bool = False
    no_pack: bool = False


def start_ingest(
    corpus: Corpus,
    places: Sequence[Path],
    tasks: Sequence[str],
    options: IngestOptions,
    pack_claims: Callable[[Path], list[CheckedClaim]],
) -> Run:
    corpus.require("project", "ingesting")
    definitions = _definitions(corpus, tasks)
    if corpus.shareable and options.scope and private(options.scope):
        raise RefusalError(
            f"A {options.scope} source does not belong in corpus.commons/, which is shared. "
            "Ingest it into a corpus under corpus.local/."
        )
    outcomes: list[Outcome] = []
    by_hash: dict[str, Path] = {}
    for path in dict.fromkeys(_files_in(places, outcomes)):
        if (first := by_hash.setdefault(hash_file(path), path)) != path:
            outcomes.append({"name": path.name, "status": "skipped", "reason": f"a copy of {first.name}"})
    if not by_hash:
        raise InputError(
            f"{', '.join(map(str, places))}: nothing to ingest. Give documents, or a folder of them."
        )
    if (options.slug or options.url) and len(by_hash) > 1:
        raise InputError("--slug and --url describe one file. Ingest these files one at a time.")
    catalogue = Catalogue(corpus)
    known = {
        record_of(corpus, slug).get("checksum_sha256"): slug
        for slug, s in catalogue.sources.items()
        if "deep" in s.files
    }
    if options.slug:
        _require_free(
            catalogue, require_slug(options.slug, "source"), known.get(next(iter(by_hash))), options
        )
    run = _open_run(corpus, sorted(by_hash), retry=not options.allow_partial)
    wanted = [(path, sha) for sha, path in by_hash.items() if options.replace or sha not in known]
    if not options.replace:
        reason = "already ingested; --replace does it again"
        outcomes += [
            {"name": by_hash[sha].name, "slug": known[sha], "status": "skipped", "reason": reason}
            for sha in by_hash.keys() & known.keys()
        ]
    files: list[IngestFile] = []
    for (path, sha), document in zip(wanted, read_documents(wanted, cache=None), strict=True):
        if isinstance(document, UnreadableError) or not any(map(str.isalnum, document.text)):
            outcomes.append({"name": path.name, "status": "held", "reason": _why_textless(document)})
            continue
        slug = options.slug or known.get(sha)
        files.append(
            {
                "scope": options.scope,
                "licence": options.licence,
                "slug": slug,
                "url": options.url,
                "allow_partial": options.allow_partial,
                "replace": options.replace,
                "name": path.name,
                "sha256": sha,
                # Ingesting again never loosens a scope by itself.
                "earlier_scope": scope_from_files(corpus, slug)[0] if slug else None,
                "format": path.suffix.lstrip(".").lower() or "text",
                "extractor": f"loccit {__version__} ({document.extractor})",
                "text": RunTexts(run).put(asdict(convert(document))),
                "unread": [f"{gap.loc}: {gap.reason}" for gap in document.unread],
                "pack_claims": [] if options.no_pack else _worth_taking(pack_claims(path)),
            }
        )
    return _start_run(run, catalogue, {"files": files, "tasks": definitions, "outcomes": outcomes})


def _worth_taking(claims: list[CheckedClaim]) -> list[PackClaim]:
    """Sentences that code picked, with no model, are no reading of a file."""
    return [
        {"text": claim.text, "quote": claim.quote, "loc": claim.loc, "standing": claim.standing}
        for claim in claims
        if not claim.is_extract
    ]


def _why_textless(document: Document | UnreadableError) -> str:
    if isinstance(document, UnreadableError):
        return document.reason
    return document.unread[0].reason if document.unread else "it holds no text"


def start_distilling(corpus: Corpus, slugs: Sequence[str], tasks: Sequence[str], *, force: bool) -> Run:
    """Passes F and G for sources that are already in: whatever is missing, or stamped with an older text."""
    corpus.require("project", "distilling")
    catalogue, definitions = Catalogue(corpus), _definitions(corpus, tasks)
    sources = list(map(catalogue.named, slugs)) or [s for s in catalogue.sources.values() if s.files]
    run = _open_run(corpus, ["distil", *sorted(source.slug for source in sources)])
    texts, index = RunTexts(run), read_concepts(corpus)
    existing: list[Derivation] = []
    outcomes: list[Outcome] = []

    def due(slug: str, path: str) -> bool:
        stale = corpus.has(path) and any(f.level == "error" for f in stamp_findings(corpus, slug, path))
        return force or stale or not corpus.has(path)

    for source in sources:
        slug = source.slug
        if not {"deep", "converted"} <= source.files.keys():
            reason = "its deep reference or its converted text is absent; ingest the original"
            outcomes.append({"name": slug, "slug": slug, "status": "held", "reason": reason})
            continue
        due_tasks = [t["slug"] for t in definitions if due(slug, paths.distillation_path(slug, t["slug"]))]
        light = due(slug, paths.light_path(slug))
        if not (light or due_tasks):
            outcomes.append({"name": slug, "slug": slug, "status": "skipped", "reason": "up to date"})
            continue
        existing.append(
            {
                "name": slug,
                "slug": slug,
                "author": source.author,
                "title": source.title or slug,
                "text": texts.put({"text": corpus.text(source.files["converted"])}),
                "deep": texts.put({"text": corpus.text(source.files["deep"])}),
                "scope": scope_from_files(corpus, slug)[0],
                "concepts": [concept.name for concept in index.concepts if source.id in concept.source_ids],
                "light": light,
                "tasks": due_tasks,
            }
        )
    return _start_run(run, catalogue, {"existing": existing, "tasks": definitions, "outcomes": outcomes})


def start_filing(corpus: Corpus) -> Run:
    """File every concept that has no topic yet."""
    corpus.require("project", "filing topics")
    return _start_run(_open_run(corpus, ["topics"]), Catalogue(corpus), {"file_topics": True})


def _definitions(corpus: Corpus, tasks: Sequence[str]) -> list[TaskDefinition]:
    return [task_definition(corpus, task) for task in dict.fromkeys(tasks or corpus.tasks())]


def _files_in(places: Sequence[Path], outcomes: list[Outcome]) -> Iterator[Path]:
    for place in places:
        if not place.is_dir():
            yield place.resolve()
            continue
        inventory = take_inventory(place)
        left_out = [(entry.path, entry.reason) for entry in inventory.excluded]
        left_out += [(entry.path, entry.reason) for entry in inventory.skipped_symlinks]
        for file in inventory.files:
            path = place.resolve() / file.path
            if file.skipped or _is_generated(path):
                left_out.append((file.path, file.skipped or "part of a corpus, and so no source"))
            else:
                yield path
        outcomes += [{"name": name, "status": "skipped", "reason": reason} for name, reason in left_out]


def _is_generated(path: Path) -> bool:
    """Whether a file belongs to a corpus or an app. Only originals are ever sources."""
    for folder in path.parents:
        if corpus_at(folder):
            parts = path.relative_to(folder).parts
            if parts[:2] == ("sources", "original"):
                return path.name.endswith(".source.md")
            own = ("references", "distillations", "lenses", "apps", WORK_FOLDER, ".claude")
            return len(parts) == 1 or parts[0] in own or parts[:2] == ("sources", "converted")
    return False


def _require_free(catalogue: Catalogue, slug: str, same_file: str | None, options: IngestOptions) -> None:
    if slug.endswith("-deep"):
        raise InputError(
            f"{slug!r} would be taken for a deep reference. Choose a slug that does not end in -deep."
        )
    held = catalogue.sources.get(slug, CorpusSource(slug)).files
    if held.keys() - {"converted"} and slug != same_file and not options.replace:
        raise RefusalError(f"The corpus already has {slug}. Choose another slug, or pass --replace.")


def _open_run(corpus: Corpus, job: list[str], *, retry: bool = True) -> Run:
    """The same job returns to the same folder, so accepted work is never asked for twice."""
    with corpus.writing():
        folder = corpus.path(f"{WORK_FOLDER}/run-{fingerprint(job, 8)}")
        run = Run(folder) if (folder / RUN_FILE).exists() else Run.start(folder, WORKFLOW, _NO_WORK)
        if retry:
            _forget_failures(run)
        (run.folder / "orders").mkdir(exist_ok=True)
    return run


def _forget_failures(run: Run) -> None:
    """Failed orders, and audits that failed their own tests, are placed again once their files are gone."""
    for order in list(run.orders()):
        if order.state == "failed" or order.result.get("counts") is False:
            (run.folder / f"orders/{order.id}.json").unlink()


def _start_run(run: Run, catalogue: Catalogue, settings: IngestSettings) -> Run:
    corpus, hidden = catalogue.corpus, []
    neighbours: list[Neighbour] = []
    for source in catalogue.sources.values():
        scope = scope_from_files(corpus, source.slug)[0] or source.entry.get("scope")
        if private(scope):
            hidden.append(source.id)
        elif "deep" in source.files:
            neighbours.append(
                {"slug": source.slug, "label": source.label, "about": source.entry.get("primary_topic", "")}
            )
    state: IngestSettings = {
        "taken": sorted(catalogue.sources),
        "neighbours": neighbours,
        "private": hidden,
        "index": RunTexts(run).put(asdict(read_concepts(corpus))),
    }
    if (run.folder / RESULT_FILE).exists():
        # A new run in the old folder gets its own start, so the old result is never taken for its own.
        (run.folder / RUN_FILE).unlink(missing_ok=True)
        (run.folder / RESULT_FILE).unlink(missing_ok=True)
    return Run.start(run.folder, WORKFLOW, {**_NO_WORK, **state, **settings})
