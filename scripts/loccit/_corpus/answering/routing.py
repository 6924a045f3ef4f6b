"""From a question to the files worth reading: each view gives rows with their sources resolved."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field

from loccit._corpus.answering.record import CONCEPT_ROWS
from loccit._corpus.library.catalogue import Catalogue, CorpusSource
from loccit._corpus.library.concepts import Concept, ConceptIndex, name_key, read_concepts
from loccit._corpus.library.corpus import Corpus
from loccit._corpus.library.images import IMAGE_INDEX, find_images
from loccit._corpus.library.lenses import lens_files, lens_path, read_lenses
from loccit._corpus.library.tasks import TaskSection, ids_in, read_task_index, task_definition
from loccit._errors import InputError
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten

# Below the host's limit on a command's output, with room for a header and a footer.
PAGE_CHARACTERS = 26_000
_CODE_SPAN = re.compile(r"`([^`]+)`")
_LINE_RANGE = re.compile(r"L?(\d{1,9})(?:-L?(\d{1,9}))?")


@dataclass
class View:
    """A result as JSON and as lines, and the name under which it enters a trace."""

    name: str
    value: Json
    lines: list[str]
    warnings: list[str] = field(default_factory=list)
    # For a file: whose it is, and whether only a passage of it is shown.
    source: str | None = None
    passage: bool = False


def paginate(lines: Iterable[str]) -> list[str]:
    """Pages of whole lines. A line longer than a page runs on over several."""
    pages: list[list[str]] = [[]]
    room = PAGE_CHARACTERS
    for line in lines:
        for start in range(0, len(line) or 1, PAGE_CHARACTERS):
            piece = line[start : start + PAGE_CHARACTERS]
            if len(piece) > room:
                pages.append([])
                room = PAGE_CHARACTERS
            pages[-1].append(piece)
            room -= len(piece) + 1
    return ["\n".join(page) for page in pages]


def source_line(source: CorpusSource) -> str:
    files = ", ".join(source.files.values()) or "ABSENT: no file here, so it cannot be cited"
    label = f" | {shorten(source.label, 160)}" if source.label != source.slug else ""
    return f"{source.id or '---'} {source.slug}{label} | {files}"


def _resolved(catalogue: Catalogue, ids: Iterable[str]) -> tuple[list[Json], list[str]]:
    sources = sorted(map(catalogue.by_id, set(ids)), key=lambda source: (not source.files, source.id))
    lines = [source_line(source) for source in sources if source.files]
    if absent := [f"{source.id} {source.slug}" for source in sources if not source.files]:
        lines.append(f"ABSENT, so not to be cited: {', '.join(absent)}")
    if lines:
        lines = ["", "Sources:", *lines]
    return [source.to_json() for source in sources], lines


def status_view(corpus: Corpus) -> View:
    catalogue, index = Catalogue(corpus), read_concepts(corpus)
    absent = catalogue.absent()
    tasks = [task_definition(corpus, task) for task in corpus.tasks()]
    title = f"App {corpus.root.name} of corpus" if corpus.mode == "app" else "Corpus"
    value = {
        "corpus": corpus.name,
        "mode": corpus.mode,
        "root": str(corpus.root),
        "sources": len(catalogue.sources),
        "absent": absent,
        "concept_schema": index.version,
        "concepts": len(index.concepts),
        "topics": len(index.topics),
        "tasks": tasks,
        "lenses": sorted(read_lenses(corpus)),
        "images": corpus.has(IMAGE_INDEX),
    }
    lines = [
        f"{title} {corpus.name}, {corpus.mode} mode, at {corpus.root}",
        f"Sources: {len(catalogue.sources) - len(absent)} present, {len(absent)} absent. "
        f"Concepts: {len(index.concepts)}. Topics: {len(index.topics)}.",
        *(f"Task {task['slug']}: {one_line(task['description'] or task['title'])}" for task in tasks),
    ]
    if absent:
        lines.append(
            f"Named by the indexes but absent, so not to be cited: {shorten(', '.join(absent), 1500)}"
        )
    return View("", value, lines)


def sources_view(corpus: Corpus, words: Sequence[str]) -> View:
    sources = list(Catalogue(corpus).sources.values())
    if words:
        exact = [source for source in sources if {source.id, source.slug} & set(words)]
        rest = [word for word in words if not any(word in (source.id, source.slug) for source in exact)]
        sources = exact + [s for s in sources if s not in exact and _mentions(rest, [s.slug, s.label])]
    lines = []
    for source in sorted(sources, key=lambda source: not source.files):
        lines.append(source_line(source))
        if source.files and source.entry.get("primary_topic"):
            lines.append(f"    {one_line(str(source.entry['primary_topic']))}")
    name = "slug-table" if corpus.mode == "app" else "slug-table → reference-index"
    return View(name, {"sources": [s.to_json() for s in sources]}, lines or ["No source fits."])


def _mentions(words: Sequence[str], names: Iterable[str]) -> bool:
    keys = " ".join(map(name_key, names)) if words else ""
    return any(name_key(word) in keys for word in words)


def topics_view(corpus: Corpus) -> View:
    """The topics block; an index without topics is given whole."""
    index = read_concepts(corpus)
    if not index.topics:
        view = _concept_rows(corpus, index, index.concepts, "concept-index")
        view.lines.insert(0, f"This index has no topics, so here are all {len(index.concepts)} concepts.")
        view.value["topics"] = []
        return view
    return View(
        "concept-index topics",
        {"topics": list(map(asdict, index.topics))},
        [line for topic in index.topics for line in topic.lines()],
    )


def concepts_view(corpus: Corpus, tags: Sequence[str], words: Sequence[str]) -> View:
    index = read_concepts(corpus)
    known = {topic.id for topic in index.topics}
    if unknown := [tag for tag in tags if tag.partition(".")[0] not in known]:
        remedy = "`corpus topics` lists them." if known else "This index has none: give words from a name."
        raise InputError(f"There is no topic {unknown[0]!r}. {remedy}")
    if not (tags or words):
        return _concept_rows(corpus, index, index.concepts, "concept-index")
    chosen = [
        concept
        for concept in index.concepts
        if any(map(concept.filed_under, tags)) or _mentions(words, [concept.name, *concept.synonyms])
    ]
    return _concept_rows(corpus, index, chosen, f"{CONCEPT_ROWS} ({', '.join([*tags, *words])})")


def _concept_line(concept: Concept) -> str:
    parts = [f"{concept.name} (example)" if concept.kind == "example" else concept.name]
    if concept.synonyms:
        parts.append(f"also: {'; '.join(concept.synonyms)}")
    if concept.topics:
        parts.append(" ".join(concept.topics))
    cited = [f"{i} ({concept.contexts[i]})" if i in concept.contexts else i for i in concept.source_ids]
    return one_line(" | ".join([*parts, ", ".join(cited)]))


def _concept_rows(corpus: Corpus, index: ConceptIndex, concepts: list[Concept], name: str) -> View:
    lines = list(map(_concept_line, concepts))
    sources, legend = _resolved(Catalogue(corpus), (id_ for c in concepts for id_ in c.source_ids))
    value = {"concept_schema": index.version, "concepts": list(map(asdict, concepts)), "sources": sources}
    return View(name, value, [*lines, *legend] if lines else ["No concept fits. Try `corpus search`."])


def task_view(corpus: Corpus, task: str, wanted: Sequence[str]) -> View:
    """A task's whole index; or, by number or name, some sections with the full rows of their shards."""
    corpus.require("app", "reading a task index")
    task_definition(corpus, task)
    index = read_task_index(corpus, task)
    warnings = [f"{path} is absent; its section has only short rows." for path in index.missing_shards]
    if index.stub:
        lines = [f"The index of {task} has no routes. Route by concepts alone: `corpus topics`."]
        return View(f"task-index {task} (stub)", {"task": task, "stub": True, "sections": []}, lines)
    numbered = list(enumerate(index.sections, 1))
    if wanted:
        numbered = [(n, s.shard or s) for n, s in numbered if any(_is_section(w, n, s) for w in wanted)]
        if not numbered:
            raise InputError(
                f"No section of {task} fits {', '.join(wanted)}. `corpus task {task}` shows them."
            )
    catalogue, lines, ids = Catalogue(corpus), [], []
    by_slug = {slug: id_ for id_, slug in catalogue.slugs.items()}
    for number, section in numbered:
        more = f"; full rows: --section {number}" if section.shard else ""
        lines += ["", f"## {number}. {section.name} ({' | '.join(section.columns)}{more})"]
        for row in section.named_rows():
            lines.append(one_line("- " + " | ".join(map(_cell, row.values()))))
            named = [name.removesuffix(f"-{task}.md") for name in _CODE_SPAN.findall(lines[-1])]
            ids += ids_in(row) + [by_slug[slug] for slug in named if slug in by_slug]
    sources, legend = _resolved(catalogue, ids)
    sections = [{"section": s.name, "rows": s.named_rows(), "sharded": bool(s.shard)} for _, s in numbered]
    name = f"task-index {task}"
    if wanted:
        name += f" (sections {', '.join(str(number) for number, _ in numbered)})"
    value = {"task": task, "stub": False, "sections": sections, "sources": sources}
    return View(name, value, [*lines[1:], *legend], warnings)


def _is_section(wanted: str, number: int, section: TaskSection) -> bool:
    return int(wanted) == number if wanted.isdecimal() else wanted.casefold() in section.name.casefold()


def _cell(value: object) -> str:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return str(value or "-")


def lenses_view(corpus: Corpus) -> View:
    present, lenses, lines = lens_files(corpus), {}, []
    for slug, lens in read_lenses(corpus).items():
        lenses[slug] = {**lens, "present": slug in present}
        place = lens_path(slug) if slug in present else "specification absent"
        details: dict[str, object] = {
            "purpose": lens.get("purpose"),
            "reach for when": lens.get("reach_for_when"),
        }
        details |= {key.replace("_", " "): value for key, value in lens["salience"].items()}
        lines.append(f"Lens {slug} ({lens.get('kind')}; {place})")
        lines += [f"    {label}: {one_line(_cell(value))}" for label, value in details.items()]
    return View("lens-index", {"lenses": lenses}, lines or ["This corpus has no lenses."])


def file_view(corpus: Corpus, name: str, lines: str | None) -> View:
    path = corpus.readable(name)
    owner = Catalogue(corpus).owner(path)
    shown = corpus.text(path).removesuffix("\n").split("\n")
    first, last = 1, len(shown)
    if lines:
        ends = _LINE_RANGE.fullmatch(lines.strip())
        if not ends or not 1 <= int(ends[1]) <= min(last, int(ends[2] or last)):
            raise InputError(f"--lines {lines}: {path} has lines 1-{last}. Give a range such as 10-40.")
        first, last = int(ends[1]), min(last, int(ends[2] or ends[1]))
    passage = (first, last) != (1, len(shown))
    shown = shown[first - 1 : last]
    value = {"path": path, "first_line": first, "last_line": last, "text": "\n".join(shown)}
    if path.startswith("sources/converted/"):
        shown = [f"L{number} {line}" if line.strip() else "" for number, line in enumerate(shown, first)]
    return View(path, value, shown, source=owner.slug if owner else None, passage=passage)


def images_view(corpus: Corpus, source: CorpusSource | None, words: list[str]) -> View:
    if not corpus.has(IMAGE_INDEX):
        return View(
            "", {"bundled": False, "images": []}, ["There is no image index here; answer without images."]
        )
    images, lines = find_images(corpus, source, words), []
    for image in images:
        lines.append(image["path"] or f"{image['file']} (ABSENT: it cannot be viewed, so do not use it)")
        details = {key: value for key, value in image.items() if value and key not in ("file", "path")}
        lines += [f"    {key}: {one_line(_cell(value))}" for key, value in details.items()]
    return View("image-index", {"bundled": True, "images": images}, lines or ["No image fits."])
