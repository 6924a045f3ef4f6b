"""The `loccit corpus` commands that create, fill, check and build a corpus."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from loccit._cli.corpus.options import corpus_choice, with_corpus
from loccit._cli.inputs import read_input
from loccit._cli.output import finish, json_option, warn
from loccit._cli.workers import WorkerChoice, run_workflow, worker_options
from loccit._corpus.library.corpus import Corpus, corpora_around, find_corpus
from loccit._corpus.library.scopes import DEFAULT_CEILING, SCOPES
from loccit._errors import InputError
from loccit._program import runnable

if TYPE_CHECKING:
    from loccit._work.run import Run

_ERRORS_SHOWN = 20

_tasks_option = click.option(
    "--task", "tasks", multiple=True, help="Distil only for this task.  [default: all]"
)


@click.command("list")
@json_option
def list_corpora(as_json: bool) -> None:
    """List the corpora around the working directory, each with the apps built from it."""
    found, lines = [], []
    for corpus in corpora_around(Path.cwd()):
        apps = [{"app": app.root.name, "root": str(app.root)} for app in corpus.apps()]
        found.append({"corpus": corpus.name, "mode": corpus.mode, "root": str(corpus.root), "apps": apps})
        lines.append(f"{corpus.name}  {corpus.mode}  {corpus.root}")
        lines += [f"    {app['app']}  app built from {corpus.name}  {app['root']}" for app in apps]
    finish(as_json, {"corpora": found}, lines or "No corpus here. `loccit corpus init SLUG` creates one.")


@click.command()
@click.argument("slug")
@click.option(
    "--commons/--local", default=False, help="Shareable, or private and ignored by git.  [default: local]"
)
@json_option
def init(slug: str, commons: bool, as_json: bool) -> None:
    """Create an empty corpus."""
    from loccit._corpus.library.indexes import create_corpus

    corpus = create_corpus(slug, shareable=commons)
    finish(as_json, {"corpus": corpus.name, "root": str(corpus.root)}, f"Created {corpus.root}")


@click.command("add-task")
@click.argument("slug")
@click.option("--title", help="The task's name in headings.")
@click.option("--description", default="", help="Who does this task, and to what end.")
@click.option("--phase", "phases", multiple=True, help="A phase of the task. Repeat it, in order.")
@with_corpus
@json_option
def add_task(
    slug: str, title: str | None, description: str, phases: tuple[str, ...], corpus: Corpus, as_json: bool
) -> None:
    """Define a task that sources are distilled for, and apps are built for."""
    from loccit._corpus.library import indexes

    task = indexes.add_task(corpus, slug, title, description, phases)
    finish(
        as_json, task, f"Added {slug}. New sources are distilled for it; `corpus distil` does earlier ones."
    )


def _drive(run: "Run", worker: WorkerChoice, as_json: bool) -> None:
    from loccit._corpus.ingest.workflow import IngestWorkflow

    run_workflow(IngestWorkflow(run), worker, as_json)


@click.command()
@click.argument(
    "places", nargs=-1, required=True, metavar="FILE|FOLDER...", type=click.Path(exists=True, path_type=Path)
)
@click.option(
    "--scope",
    type=click.Choice(SCOPES),
    help="[default: what the text's own licence shows, else copyrighted]",
)
@click.option("--licence", "--license", help="The licence's name, if the text does not give it.")
@click.option("--slug", help="The source's name in the corpus (one file only).")
@click.option("--url", help="Where the source came from (one file only).")
@_tasks_option
@click.option(
    "--allow-partial", is_flag=True, help="Accept a source that cannot be read and audited in full."
)
@click.option("--replace", is_flag=True, help="Overwrite a source that is already in the corpus.")
@click.option(
    "--no-pack", is_flag=True, help="Read afresh, even where a folder's pack has claims to take over."
)
@with_corpus
@worker_options("claude")
@json_option
def ingest(
    places: tuple[Path, ...],
    tasks: tuple[str, ...],
    corpus: Corpus,
    worker: WorkerChoice,
    as_json: bool,
    **options: Any,
) -> None:
    """Convert, read, audit, distil and index sources. Run it again to resume."""
    from loccit._cli.handover import PackClaims
    from loccit._corpus.ingest.start import IngestOptions, start_ingest

    _drive(start_ingest(corpus, places, tasks, IngestOptions(**options), PackClaims().of), worker, as_json)


@click.command()
@click.argument("slugs", nargs=-1, metavar="[SLUG]...")
@_tasks_option
@click.option("--force", is_flag=True, help="Also overwrite files that are current, or carry no stamp.")
@with_corpus
@worker_options("claude")
@json_option
def distil(
    slugs: tuple[str, ...],
    tasks: tuple[str, ...],
    force: bool,
    corpus: Corpus,
    worker: WorkerChoice,
    as_json: bool,
) -> None:
    """Write the light references and distillations that are missing or stale."""
    from loccit._corpus.ingest.start import start_distilling

    _drive(start_distilling(corpus, slugs, tasks, force=force), worker, as_json)


@click.command("file-topics")
@with_corpus
@worker_options("claude")
@json_option
def file_topics(corpus: Corpus, worker: WorkerChoice, as_json: bool) -> None:
    """File the concepts that have no topic, which moves an older index to schema 3."""
    from loccit._corpus.ingest.start import start_filing

    _drive(start_filing(corpus), worker, as_json)


@click.command()
@click.option("--filing", metavar="FILE|-", help="JSON with catalogue fields, concept merges and topics.")
@with_corpus
@json_option
def index(filing: str | None, corpus: Corpus, as_json: bool) -> None:
    """Generate every index from the corpus's files."""
    from loccit._corpus.library.indexes import Supplied, regenerate
    from loccit._store.files import parse_json
    from loccit._store.schema import schema_errors

    given: Any = parse_json(read_input(filing), filing) if filing else {}
    if filing and (errors := schema_errors("stored/corpus-filing", given)):
        raise InputError("\n".join(f"{filing}: {error}" for error in errors[:_ERRORS_SHOWN]))
    result = regenerate(corpus, supplied=Supplied(given.get("catalogue", []), [given]))
    counts = f"{result['sources']} sources ({len(result['absent'])} absent), {result['concepts']} concepts"
    finish(
        as_json, result, [f"{counts}, {result['topics']} topics.", *(f"Wrote {p}" for p in result["written"])]
    )


@click.command("save-lens")
@click.argument("file", metavar="FILE|-")
@click.option("--replace", is_flag=True, help="Overwrite a lens with the same slug.")
@with_corpus
@json_option
def save_lens(file: str, replace: bool, corpus: Corpus, as_json: bool) -> None:
    """Check a lens's specification, save it and regenerate the lens index."""
    from loccit._corpus.library import lenses

    slug = lenses.save_lens(corpus, read_input(file), file, replace=replace)
    path = lenses.lens_path(slug)
    finish(as_json, {"slug": slug, "path": path}, f"Saved {corpus.root / path}")


@click.command()
@with_corpus
@json_option
def validate(corpus: Corpus, as_json: bool) -> None:
    """Check stamps, scopes, marked quotations and cross-references."""
    from loccit._corpus.validate import validate_corpus

    findings = validate_corpus(corpus)
    errors = sum(finding.level == "error" for finding in findings)
    lines = [f"{errors} errors, {len(findings) - errors} warnings in {corpus.root}"]
    lines += [f"{finding.level}: {finding.path}: {finding.message}" for finding in findings]
    lines.append("Meaning was not judged here. `loccit corpus status` says which files a judge has passed.")
    listed = [finding.json_fields("level", "check", "path", "message") for finding in findings]
    finish(as_json, {"ok": not errors, "findings": listed}, list(map(runnable, lines)), 1 if errors else 0)


@click.command()
@click.argument("names", nargs=-1, metavar="[PROFILE]...")
@click.option(
    "--config",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="[default: the nearest builds.yaml]",
)
@click.option("--task", "tasks", multiple=True, help="Build PROFILE for this task, without builds.yaml.")
@click.option("--lens", "lenses", multiple=True, help="With --task: include this lens.")
@click.option("--max-scope", type=click.Choice(SCOPES), help=f"With --task.  [default: {DEFAULT_CEILING}]")
@corpus_choice
@json_option
def build(
    names: tuple[str, ...],
    config: Path | None,
    tasks: tuple[str, ...],
    lenses: tuple[str, ...],
    max_scope: str | None,
    choice: str | None,
    as_json: bool,
) -> None:
    """Build apps: chosen tasks, without the references, under a licence ceiling."""
    from loccit._corpus.apps.build import build_app
    from loccit._corpus.apps.profiles import Profile, find_builds_file, read_profiles, require_profile_name

    if (tasks and (len(names) != 1 or config)) or (not tasks and (lenses or max_scope)):
        raise click.UsageError(
            "Give one PROFILE with --task; or leave tasks, lenses and ceilings to builds.yaml."
        )
    if tasks:
        corpus = find_corpus(choice)
        output = corpus.path(f"apps/{require_profile_name(names[0])}")
        profiles = [
            Profile(names[0], corpus, output, [*tasks], [*lenses], max_scope=max_scope or DEFAULT_CEILING)
        ]
    else:
        profiles = read_profiles(config or find_builds_file(choice), list(names), choice)
    builds = list(map(build_app, profiles))
    for warning in (warning for built in builds for warning in built.warnings):
        warn(warning)
    ok = all(built.ok for built in builds)
    lines = [line for built in builds for line in built.lines()]
    finish(as_json, {"ok": ok, "builds": list(map(asdict, builds))}, lines, 0 if ok else 1)


COMMANDS = [list_corpora, init, add_task, ingest, distil, file_topics, index, save_lens, validate, build]
