"""Starting a run or resuming one, and planning each module from what an earlier run left."""

import secrets
from dataclasses import dataclass

from loccit._code_read.records.questions import check_question
from loccit._code_read.records.record import feedback_from, last_round, latest_record, objections_in
from loccit._code_read.records.skill import MAIN_FILE, words_of
from loccit._code_read.records.standing import changed_files, records_of, sources_of, standing
from loccit._code_read.records.stored import Inheritance, Objection, Plan, Settings
from loccit._code_read.repo.commit import short_sha
from loccit._code_read.repo.modules import Module, choose
from loccit._code_read.repo.project import Notify, Project
from loccit._code_read.repo.survey import Survey
from loccit._code_read.run.rounds import ModuleRun
from loccit._code_read.stages.context import ORDERS_FOLDER, WORKFLOW, RunContext, settings_of
from loccit._errors import InputError, RefusalError
from loccit._sources.text import decode_text
from loccit._store.clock import now
from loccit._store.files import confined, write_json
from loccit._work.run import RUN_FILE, Run

DEFAULT_ORDER_SIZE = 160_000


@dataclass
class ReadRequest:
    modules: list[str]
    redo: bool = False
    allow_unverified: bool = False
    control: bool | None = None
    guidance: str | None = None
    order_size: int | None = None


def latest_run(project: Project) -> Run | None:
    run_id = project.ledger["latest_run"]
    folder = confined(project.private, f"{run_id}/{ORDERS_FOLDER}")
    return Run(folder) if run_id and (folder / RUN_FILE).exists() else None


def is_unfinished(project: Project, run: Run) -> bool:
    records = records_of(project, only=settings_of(run)["modules"])
    return any(not standing(project, record)["finished"] for record in records)


def start_run(project: Project, survey: Survey, request: ReadRequest, notify: Notify) -> Run:
    """The run to go on with: the latest one if it is at this commit, otherwise a new one."""
    survey.include(request.modules)
    chosen = _readable(survey, choose(survey.modules, request.modules), notify)
    with project.lock():
        _require_same_repository(project, survey)
        for name in (None, *(module.name for module in chosen)):
            project.require_ours(name)
        earlier = latest_run(project)
        due = [module for module in chosen if request.redo or _is_due(project, survey, module)]
        resume = earlier is not None and _can_resume(project, earlier, survey, due) and not request.redo
        if earlier and not resume and is_unfinished(project, earlier):
            stopped_at = short_sha(settings_of(earlier)["commit"])
            notify(f"The unfinished run at {stopped_at} is stopped; a new one begins.")
        run_id = project.ledger["latest_run"]
        if not (resume and run_id):
            run_id = f"{now():%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"
        if without_grammars := survey.trace():
            notify(without_grammars)
        settings = _settings(survey, request, chosen, settings_of(earlier) if earlier else None)
        if earlier and resume:
            _keep_from(earlier, settings)
        run = Run.start(confined(project.private, f"{run_id}/{ORDERS_FOLDER}"), WORKFLOW, dict(settings))
        project.ledger["source"] = survey.source.shown if survey.source.is_url else None
        project.ledger["repository"] = project.relative(survey.repository.folder)
        project.ledger["tracked_branch"] = settings["tracked_branch"]
        project.ledger["folders"] = survey.folders
        project.ledger["parts"] |= _parts_to_keep(survey, chosen)
        project.save()
        context = RunContext(run)
        for module in due:
            if project.ledger["records"].get(module.name) != run_id:
                write_json(context.path(module.name, "plan.json"), _plan(context, survey, module))
                ModuleRun(context, module.name).advance()
        # Last, so that an interrupted start leaves the earlier records in force.
        project.ledger["records"] |= {module.name: run_id for module in due}
        project.ledger["latest_run"] = run_id
        project.save()
    return run


def _parts_to_keep(survey: Survey, chosen: list[Module]) -> dict[str, dict[str, list[str]]]:
    """A split is fixed once any of its parts is chosen."""
    folders = {module.path for module in chosen if module.part_of}
    return {f: {module.name: module.files for module in survey.modules if module.path == f} for f in folders}


def _readable(survey: Survey, modules: list[Module], notify: Notify) -> list[Module]:
    commit, readable = survey.commit, []
    for module in modules:
        if any("".join(commit.lines(path)).strip() for path in module.files):
            readable.append(module)
        else:
            notify(f"{module.name} is left out: none of its files holds text that can be read.")
    if not readable:
        raise InputError(
            f"{survey.source.shown} has no module with readable code at {survey.ref}. `code scan` shows what "
            "the commit holds, and --modules also takes any of its folders."
        )
    return readable


def _require_same_repository(project: Project, survey: Survey) -> None:
    commits = {record["commit"] for record in records_of(project)}
    same_place = project.ledger["repository"] == project.relative(survey.repository.folder)
    if commits and not same_place and not any(map(survey.repository.has_commit, commits)):
        raise RefusalError(
            f"The {project.name} skills in {project.output} came from another repository, "
            f"{project.ledger['source'] or project.repository_folder}. Give this one a name with --project."
        )


def _is_due(project: Project, survey: Survey, module: Module) -> bool:
    """Whether a module needs work. One that ended badly does not: a new cycle is the user's choice."""
    record = latest_record(project, module.name)
    if not record:
        return True
    state = standing(project, record)
    same_files = record["commit"] == survey.commit.sha and not state["rounds"]
    changed = not same_files and changed_files(record, survey.commit, module)
    return bool(changed or state["edited"] or not state["finished"])


def _can_resume(project: Project, run: Run, survey: Survey, due: list[Module]) -> bool:
    """A run holds one cycle for each module, so a module that needs a second one needs a new run."""
    if settings_of(run)["commit"] != survey.commit.sha:
        return False
    names = {module.name for module in due}
    here = [r for r in records_of(project) if r["run_id"] == project.ledger["latest_run"]]
    return not any(record["module"] in names and standing(project, record)["finished"] for record in here)


def _settings(
    survey: Survey, request: ReadRequest, chosen: list[Module], earlier: Settings | None
) -> Settings:
    repository = survey.repository
    settings: Settings = {
        "ref": survey.ref,
        "tracked_branch": survey.ref if survey.ref in repository.branches else repository.default_branch,
        "commit": survey.commit.sha,
        "modules": [module.name for module in chosen],
        "all_modules": "all" in request.modules,
        "graph": {module.name: module.depends_on for module in survey.modules},
        "untraced": [module.name for module in survey.modules if module.untraced],
        "allow_unverified": request.allow_unverified,
        "control": True,
        "guidance": None,
        "order_size": DEFAULT_ORDER_SIZE,
        "index_try": 0,
    }
    # An option that is not given stays as the last run had it.
    if earlier:
        settings["control"] = earlier["control"]
        settings["guidance"] = earlier["guidance"]
        settings["order_size"] = earlier["order_size"]
    if request.control is not None:
        settings["control"] = request.control
    if request.guidance is not None:
        settings["guidance"] = request.guidance
    if request.order_size:
        settings["order_size"] = request.order_size
    return settings


def _keep_from(resumed: Run, settings: Settings) -> None:
    """Give `settings` what cannot change within a run."""
    begun = settings_of(resumed)
    if settings["order_size"] != begun["order_size"]:
        raise InputError(
            f"This run began with --order-size {begun['order_size']}. Add --redo to change that."
        )
    settings["ref"], settings["tracked_branch"] = begun["ref"], begun["tracked_branch"]
    # An index whose replies were all refused is asked for afresh.
    settings["index_try"] = sum(
        order.stage == "index" and order.state == "failed" for order in resumed.orders()
    )


def _plan(context: RunContext, survey: Survey, module: Module) -> Plan:
    commit = survey.commit
    commit.load(module.files)
    return {
        "schema_version": 1,
        "module": module.name,
        "path": module.path,
        "commit": commit.sha,
        "sources": sources_of(commit, module),
        "lines": sum(len(commit.lines(path)) for path in module.files),
        "unread": [
            {"path": path, "reason": why} for path in module.files if (why := commit.why_unread(path))
        ],
        "related": module.related,
        "earlier": _inheritance(context, survey, module),
        "objections": _objections_left(context.project, module),
    }


def _objections_left(project: Project, module: Module) -> list[Objection]:
    """A new cycle must not pass by drawing another sample. What the user has since cut is settled."""
    record = latest_record(project, module.name)
    last = last_round(record) if record else None
    if not last:
        return []
    skill = words_of(" ".join(decode_text(data).text for data in project.read_skill(module.name).values()))
    return [each for each in objections_in(last) if f" {words_of(each['text'])} " in f" {skill} "]


def _inheritance(context: RunContext, survey: Survey, module: Module) -> Inheritance:
    """The skill that is there, the questions whose evidence still holds, and what there is to repair."""
    skill = context.freeze(module.name)
    record = latest_record(context.project, module.name)
    if not record:
        return {
            "run_id": None,
            "sources": {},
            "next_question": 1,
            "skill": skill,
            "changed": [],
            "failures": [],
            "bank": [],
            "dropped": [],
        }
    checked = [check_question(survey.commit, question, carried=True) for question in record["bank"]]
    changed = changed_files(record, survey.commit, module) if MAIN_FILE in skill else []
    # Failures describe the skill that was examined, and the code that it was examined against.
    last = last_round(record)
    failures = feedback_from(last) if last and last["files"] == skill and not changed else []
    return {
        "run_id": record["run_id"],
        "sources": record["sources"],
        "next_question": record["next_question"],
        "skill": skill,
        "changed": changed,
        "failures": failures,
        "bank": [each.question for each in checked if not each.problems],
        "dropped": [{"id": c.question["id"], "reason": "; ".join(c.problems)} for c in checked if c.problems],
    }
