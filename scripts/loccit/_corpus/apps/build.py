"""Building an app: chosen tasks of a corpus, with what it takes to answer and to check quotations."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Literal, TypedDict

from loccit import __version__
from loccit._bundle import BUNDLE_ROOT, SKILLS, package_files, with_bytecode
from loccit._corpus.apps.profiles import Profile
from loccit._corpus.apps.shipping import Shipment, exclusion
from loccit._corpus.library import paths
from loccit._corpus.library.catalogue import APP_SOURCES, Catalogue, number_of, record_of
from loccit._corpus.library.concepts import CONCEPT_INDEX, read_concepts, render_concepts
from loccit._corpus.library.corpus import SLUG
from loccit._corpus.library.indexes import slug_table
from loccit._corpus.library.judgements import standings
from loccit._corpus.library.lenses import (
    LENS_INDEX,
    lens_files,
    lens_path,
    regenerate_lenses,
    render_lenses,
    visibility_of,
)
from loccit._corpus.library.scopes import private, quotable, strictest
from loccit._corpus.library.tasks import (
    definition_path,
    derive_task_index,
    render_task_index,
    tables_of,
    task_definition,
)
from loccit._corpus.validate import stamp_findings
from loccit._errors import InputError, RefusalError
from loccit._program import runnable
from loccit._sources.text import read_text
from loccit._store.files import confined, dump_json, read_versioned, sha256_of
from loccit._store.journal import Journal
from loccit._store.markdown import escape

RECEIPT = ".loccit-app.json"
_ANSWERING_SKILLS = ("answer-from-corpus", "matching-references")
_RUNTIME = ("LICENSE", "pyproject.toml", "schemas/*/corpus-*", "scripts/requirements.txt")
_JUDGE = ("schemas/replies/check-judge.schema.json", "skills/check-draft/stages/judge.md")
_LAUNCHERS = (
    *("scripts/_environment.py", "scripts/_python.ps1", "scripts/_python.sh", "scripts/check_quotes.py"),
    *("scripts/run.ps1", "scripts/run.py", "scripts/run.sh"),
)
# A stray file in one of these would be answered from, without ever having passed the build's checks.
_CONTENT_FOLDERS = ("distillations", "lenses", "references", "sources")


class ShippedSource(TypedDict):
    slug: str
    scope: str | None
    licence: str


class Exclusion(TypedDict):
    kind: Literal["source", "lens"]
    slug: str
    reason: str


@dataclass
class BuildReport:
    profile: str
    output: str
    max_scope: str
    max_visibility: str
    ok: bool = False
    tasks: list[str] = field(default_factory=list)
    sources: list[ShippedSource] = field(default_factory=list)
    paraphrase_only: list[str] = field(default_factory=list)
    # Distillations that ship although no judge has passed their present wording.
    unjudged: list[str] = field(default_factory=list)
    lenses: list[str] = field(default_factory=list)
    excluded: list[Exclusion] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def lines(self) -> list[str]:
        counts = f"{len(self.sources)} sources, {len(self.lenses)} lenses, tasks: {', '.join(self.tasks)}"
        lines = [f"Built {self.profile} at {self.output} ({counts})."]
        if not self.ok:
            lines = [f"{self.profile} was not built.", *map(runnable, self.faults)]
            if Path(self.output, RECEIPT).exists():
                lines.append(
                    f"The earlier build at {self.output} is unchanged, and may hold what is now withheld."
                )
        lines.append(f"Ceiling: {self.max_scope} for sources, {self.max_visibility} for lenses.")
        if self.ok and self.paraphrase_only:
            lines.append(f"Paraphrase only, being above open-nc: {', '.join(self.paraphrase_only)}.")
            if len(self.paraphrase_only) == len(self.sources):
                lines.append("This app can quote no source.")
        if self.ok and self.unjudged:
            lines.append(f"Meaning was not judged in: {', '.join(self.unjudged)}.")
        return lines + [f"Left out: {e['kind']} {e['slug']} ({e['reason']})" for e in self.excluded]


def build_app(profile: Profile) -> BuildReport:
    corpus = profile.corpus
    corpus.require("project", "building an app")
    among_content = any(profile.output.is_relative_to(corpus.root / folder) for folder in _CONTENT_FOLDERS)
    if among_content or corpus.root.is_relative_to(profile.output):
        raise InputError(
            f"{profile.output} overlaps the corpus's own files. Give the app another output_dir."
        )
    build = BuildReport(profile.name, str(profile.output), profile.max_scope, profile.max_visibility)
    build.tasks = _chosen(profile.tasks, corpus.tasks(), "task")
    if not build.tasks:
        raise InputError(f"{profile.name} includes no task. List some under distillations.include.")
    with corpus.writing():
        catalogue = Catalogue(corpus)
        shipment = Shipment(catalogue, build.tasks, profile.max_scope)
        files = _sources(shipment, build) | _indexes(catalogue, shipment, build) | _lenses(profile, build)
        own_skills, bundled = _skills(profile)
        files |= {**own_skills, "CLAUDE.md": _instructions(profile, build)}
        shipment.inspect(files)
        build.faults += shipment.faults
        build.warnings += shipment.warnings
        build.ok = not build.faults
        if build.ok:
            _publish(profile, {**bundled, **_runtime(), **files})
    return build


def _chosen(patterns: list[str], available: Iterable[str], kind: str) -> list[str]:
    available = list(available)
    for pattern in patterns:
        if "*" not in pattern and pattern not in available:
            known = ", ".join(available) or "none"
            raise InputError(f"There is no {kind} {pattern!r} to include (there are: {known}).")
    return [name for name in available if any(fnmatchcase(name, pattern) for pattern in patterns)]


def _sources(shipment: Shipment, build: BuildReport) -> dict[str, str]:
    corpus, files, judged = shipment.corpus, {}, {}
    for slug in sorted(shipment.wanted - shipment.shipped.keys()):
        build.excluded.append({"kind": "source", "slug": slug, "reason": shipment.standings[slug].withheld})
    for slug, standing in shipment.shipped.items():
        record = record_of(corpus, slug)
        licence = str(record.get("licence") or record.get("license") or "unknown")
        build.sources.append({"slug": slug, "scope": standing.scope, "licence": licence})
        if not quotable(standing.scope):
            build.paraphrase_only.append(slug)
        if private(standing.scope):
            build.warnings.append(
                f"{slug} is confidential and ships, because max_scope says so. Keep the app private."
            )
        judgements = standings(corpus, slug)
        for path in filter(corpus.has, (paths.distillation_path(slug, task) for task in build.tasks)):
            files[path] = shipment.distillation(slug, path)
            if judgements[path] == "judged":
                judged[path] = sha256_of(files[path])
            elif judgements[path] == "faulty":
                build.faults.append(
                    f"{path}: its judge found faults. Mend them, and run `loccit corpus check {path} "
                    "--worker claude` again."
                )
            else:
                build.unjudged.append(path)
            build.warnings += [f"{f.path}: {f.message}" for f in stamp_findings(corpus, slug, path)]
    if not files:
        build.faults.append(
            "No distillation may ship. Ingest a source for these tasks, or review the scopes."
        )
    scope = strictest(source["scope"] for source in build.sources if source["scope"])
    manifest = {"schema_version": 1, "corpus": corpus.name, "most_restrictive_scope": scope}
    return {**files, APP_SOURCES: dump_json({**manifest, "sources": build.sources, "judged": judged})}


def _indexes(catalogue: Catalogue, shipment: Shipment, build: BuildReport) -> dict[str, str]:
    corpus = catalogue.corpus
    slugs = {id_: slug for id_, slug in catalogue.slugs.items() if slug in shipment.shipped}
    table = corpus.index(paths.slug_table_path(corpus))
    next_id = max((number_of(id_) + 1 for id_ in catalogue.slugs), default=0)
    origin = "app build, filtered to shipped sources"
    files = {
        "slug-table.json": slug_table(corpus.name, slugs, next_id, str(table.get("generated", "")) or None),
        CONCEPT_INDEX: render_concepts(read_concepts(corpus).limited_to(set(slugs)), corpus.name, origin),
    }
    for task in build.tasks:
        tables = tables_of(corpus, task, catalogue.slugs)
        index = derive_task_index(task, tables, slugs, partial(shipment.keeps_row, task))
        files |= render_task_index(index, corpus.name, origin)
        if corpus.has(definition_path(task)):
            files[definition_path(task)] = corpus.text(definition_path(task))
    return files


def _lenses(profile: Profile, build: BuildReport) -> dict[str, str]:
    corpus, files = profile.corpus, {}
    entries, present = regenerate_lenses(corpus), lens_files(corpus)
    for slug in _chosen(profile.lenses, entries, "lens"):
        text = corpus.text(lens_path(slug)) if slug in present else ""
        reason = "its specification is absent"
        if text:
            reason = exclusion(visibility_of(text), profile.max_visibility)
        if not reason:
            files[lens_path(slug)] = text
            build.lenses.append(slug)
        else:
            build.excluded.append({"kind": "lens", "slug": slug, "reason": reason})
    return {**files, LENS_INDEX: render_lenses({slug: entries[slug] for slug in build.lenses}, corpus.name)}


def _skills(profile: Profile) -> tuple[dict[str, str], dict[str, bytes]]:
    """The operator's own skills, as text to inspect, and Loccit's."""
    homes = [home for home in (profile.workspace, profile.corpus.root) if home]
    shelves = [confined(home, place) for home in homes for place in (".claude/skills", "skills")]
    folders = {
        path.parent.name: path.parent for shelf in shelves for path in sorted(shelf.glob("*/SKILL.md"))
    }
    folders |= {name: SKILLS / name for name in _ANSWERING_SKILLS}
    own, bundled = {}, {}
    for name in _chosen([*_ANSWERING_SKILLS, *profile.skills], filter(SLUG.fullmatch, folders), "skill"):
        for path in _files_below(folders[name]):
            relative = path.relative_to(folders[name].parent).as_posix()
            if name in _ANSWERING_SKILLS:
                bundled[f".claude/skills/{relative}"] = path.read_bytes()
            else:
                own[f".claude/skills/{relative}"] = read_text(confined(folders[name].parent, relative))
    return own, bundled


def _files_below(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.is_file())
    return sorted(
        p for p in found if not any(n[0] == "." or n == "__pycache__" for n in p.relative_to(folder).parts)
    )


def _runtime() -> dict[str, bytes]:
    """Loccit itself, laid out so that the skills find the launcher where they always do."""
    found = [path for pattern in (*_RUNTIME, *_JUDGE, *_LAUNCHERS) for path in BUNDLE_ROOT.glob(pattern)]
    files = {path.relative_to(BUNDLE_ROOT).as_posix(): path for path in found}
    files |= package_files()
    return {f".claude/{name}": path.read_bytes() for name, path in files.items()}


def _instructions(profile: Profile, build: BuildReport) -> str:
    if profile.template:
        return read_text(profile.template)
    tasks = [task_definition(profile.corpus, task) for task in build.tasks]
    lines = [
        f"# {escape(profile.name)}",
        "",
        f"This folder is an app built from the corpus {escape(profile.corpus.name)}. Answer questions on "
        "these tasks with the `answer-from-corpus` skill, from the distillations here and never from memory:",
        "",
        *(f"- {escape(task['title'])}: {escape(task['description'])}".rstrip(": ") for task in tasks),
        "",
        "Check a draft with `python3 .claude/scripts/run.py corpus check DRAFT --worker claude`.",
        f"`{APP_SOURCES}` gives each source's licence.",
    ]
    return "\n".join([*lines, ""])


def _publish(profile: Profile, files: dict[str, bytes | str]) -> None:
    output = profile.output
    output.mkdir(parents=True, exist_ok=True)
    journal = Journal(output, "app")
    journal.recover()
    ours = set(read_versioned(output / RECEIPT).get("files", [])) if (output / RECEIPT).exists() else set()
    content = [path for folder in _CONTENT_FOLDERS for path in _files_below(output / folder)]
    present = [name for name in files if os.path.lexists(output / name)]
    for name in (*present, *(path.relative_to(output).as_posix() for path in content)):
        if name not in ours:
            raise RefusalError(
                f"{output / name} was not written by a Loccit build. Move it, then build again."
            )
    receipt = {"schema_version": 1, "loccit": __version__, "profile": profile.name, "files": sorted(files)}
    journal.publish({**files, RECEIPT: dump_json(receipt)}, with_bytecode(output, ours - files.keys()))
