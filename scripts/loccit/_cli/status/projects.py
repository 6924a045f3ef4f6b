"""The status of what is kept for a project: planning contexts, a knowledge base, skills and corpora."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from loccit._cli.output import warn
from loccit._cli.status.documents import unfinished_run
from loccit._cli.status.kept import WITH_A_MODEL, Kept, State, Verdict, examined
from loccit._code_read.records.standing import project_status
from loccit._code_read.repo.commit import PRIVATE_FOLDER
from loccit._code_read.repo.project import Project as CodeProject
from loccit._corpus.ingest.workflow import RESULT_FILE
from loccit._corpus.library.catalogue import Catalogue
from loccit._corpus.library.corpus import WORK_FOLDER, Corpus, corpus_at
from loccit._corpus.library.judgements import standings
from loccit._corpus.validate import validate_corpus
from loccit._kb.files.project import Project as KnowledgeBase
from loccit._kb.ledger.pass_record import load_pass
from loccit._kb.review.doctor import review
from loccit._plan.check import name_in_commands
from loccit._plan.context.staleness import check_context
from loccit._plan.inputs.decisions_docs import DecisionsLibrary
from loccit._plan.inputs.project import PlanningProject, WorkFolder
from loccit._program import command, command_in
from loccit._store.wording import counted, some_of
from loccit._work.run import RUN_FILE

_CORPUS_STANDINGS: dict[str, tuple[State, str]] = {
    "faulty": ("damaged", "failed the check"),
    "stale": ("stale", "changed since it was judged"),
    "unjudged": ("unjudged", "no model has judged"),
}


def plan_contexts(folder: Path) -> Iterator[Kept]:
    project = PlanningProject(folder.resolve())
    library = DecisionsLibrary(project)
    for work in project.phase_folders() + project.task_folders():
        if project.exists(work.context):
            yield examined(
                "planning context", folder / work.context, partial(_context, folder, library, work)
            )


def _context(folder: Path, library: DecisionsLibrary, work: WorkFolder) -> Verdict:
    name = name_in_commands(None, work, library.owner_of(work))
    freshness = check_context(library, work, name)
    if freshness.ok:
        return Verdict("current", "its sources are unchanged")
    if freshness.status == "partial":
        return Verdict("partial", "it awaits a screen inventory", command_in(folder, "plan", "check", name))
    changed = some_of([entry.source for entry in freshness.stale]) or "it records no sources"
    return Verdict("stale", f"changed: {changed}", command_in(folder, "plan", "context", name))


def knowledge_bases(folder: Path) -> Iterator[Kept]:
    if (place := folder / ".context" / "kb").is_dir():
        doctor = command_in(folder, "kb", "doctor")
        yield examined("knowledge base", place, partial(_knowledge_base, folder, doctor), doctor)


def _knowledge_base(folder: Path, doctor: str) -> Verdict:
    project = KnowledgeBase(folder)
    project.require_setup()
    findings, meaning = review(project)
    if unreadable := [finding.path for finding in findings if finding.check == "unreadable"]:
        return Verdict("damaged", f"cannot be read: {some_of(unreadable)}", doctor)
    if record := load_pass(project):
        step = command_in(folder, "kb", "pass", "status")
        return Verdict("unfinished", f"an ingest pass has been open since {record.started_at}", step)
    if changed := [finding for finding in findings if finding.check in ("stale-row", "broken-quote")]:
        return Verdict("stale", changed[0].message, doctor)
    if meaning["unjudged"]:
        detail = f"no model has judged {counted(meaning['unjudged'], 'statement')}"
        detail += f"; {counted(len(findings), 'finding')}"
        return Verdict("unjudged", detail, command_in(folder, "kb", "judge", *WITH_A_MODEL))
    if findings:
        return Verdict("partial", counted(len(findings), "finding"), doctor)
    return Verdict("current", f"{counted(meaning['supported'], 'statement')} judged supported")


def code_skills(folder: Path) -> Iterator[Kept]:
    for ledger in sorted(folder.glob(f"{PRIVATE_FOLDER}/*/project.json")):
        yield examined("code skills", ledger.parent, partial(_skills, folder, ledger.parent.name))


def _skills(folder: Path, name: str) -> Verdict:
    project = CodeProject(folder.resolve(), name)
    details = command("code", "status", folder, "--project", name)
    if not project.repository_folder.is_dir():
        return Verdict("partial", "their repository is not here, so nothing was compared", details)
    status = project_status(project, None, None, warn, fetch=False)
    modules = status["modules"]
    if not modules:
        return Verdict("unfinished", "no module has been read yet", details)
    names = ",".join(module["name"] for module in modules if not module["removed"])
    words = (status["source"], folder, "--project", name, "--ref", status["ref"], "--modules", names)
    read = command("code", "read", *words, *WITH_A_MODEL) if names else details
    if unfinished := [module["name"] for module in modules if not module["finished"]]:
        return Verdict("unfinished", f"not examined yet: {some_of(unfinished)}", read)
    if removed := [module["name"] for module in modules if module["removed"]]:
        return Verdict("stale", f"no longer a module: {some_of(removed)}", details)
    if stale := [module["name"] for module in modules if module["stale"] or module["edited"]]:
        return Verdict("stale", f"the code or the skill has changed: {some_of(stale)}", read)
    if unjudged := [module["name"] for module in modules if module["statements"] is None]:
        redo = command("code", "read", *words, "--redo", *WITH_A_MODEL)
        return Verdict("unjudged", f"no model has judged the statements of {some_of(unjudged)}", redo)
    if unverified := [module["name"] for module in modules if module["status"] != "verified"]:
        return Verdict("partial", f"not verified: {some_of(unverified)}", details)
    return Verdict("current", f"{counted(len(modules), 'module')} verified against {status['ref']}")


def corpora(folder: Path) -> Iterator[Kept]:
    corpus = corpus_at(folder)
    if not corpus:
        return
    for file in sorted(folder.glob(f"{WORK_FOLDER}/*/{RUN_FILE}")):
        if not file.with_name(RESULT_FILE).exists():
            yield examined("run", file.parent, partial(unfinished_run, file.parent))
    yield examined("corpus" if corpus.mode == "project" else "app", folder, partial(_corpus, folder, corpus))


def _corpus(folder: Path, corpus: Corpus) -> Verdict:
    here = ("--corpus", folder)
    findings = validate_corpus(corpus)
    errors = [finding.path for finding in findings if finding.level == "error"]
    outdated = [finding.path for finding in findings if (finding.level, finding.check) == ("error", "stamp")]
    if errors and errors == outdated:
        detail = f"derived from an older reference: {some_of(outdated)}"
        return Verdict("stale", detail, command("corpus", "distil", *here, *WITH_A_MODEL))
    if errors:
        detail = f"{counted(len(errors), 'error')}, in {some_of(list(dict.fromkeys(errors)))}"
        return Verdict("damaged", detail, command("corpus", "validate", *here))
    slugs = [slug for slug, source in Catalogue(corpus).sources.items() if source.files]
    files = {path: standing for slug in slugs for path, standing in standings(corpus, slug).items()}
    for standing, (state, words) in _CORPUS_STANDINGS.items():
        if paths := [path for path in files if files[path] == standing]:
            # An app is judged in its corpus, and built again.
            judge = command("corpus", "check", folder / paths[0], *here, *WITH_A_MODEL)
            return Verdict(state, f"{words}: {some_of(paths)}", judge if corpus.mode == "project" else None)
    if findings:
        return Verdict("partial", counted(len(findings), "warning"), command("corpus", "validate", *here))
    return Verdict("current", f"{counted(len(slugs), 'source')}, with {counted(len(files), 'file')} judged")
