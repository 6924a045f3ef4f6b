"""Starting a run or resuming one, and planning each module from what an earlier run left."""

import secrets
from dataclasses import dataclass

from loccit._code_read.records.questions import check_question
from loccit._code_read.records.record import feedback_from, latest_record
from loccit._code_read.records.skill import MAIN_FILE
from loccit._code_read.records.standing import changed_files, records_of, sources_of, standing
from loccit._code_read.repo.modules import Module, choose
from loccit._code_read.repo.project import Notify, Project
from loccit._code_read.repo.survey import Survey
from loccit._code_read.run.rounds import ModuleRun
from loccit._code_read.stages.context import ORDERS_FOLDER, WORKFLOW, RunContext
from loccit._errors import InputError, RefusalError
from loccit._store.clock import now
from loccit._store.files import Json, confined, write_json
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
    records = records_of(project, only=run.settings["modules"])
    return any(not standing(project, record)["finished"] for record in records)


def start_run(project: Project, survey: Survey, request: ReadRequest, notify: Notify) -> Run:
    """The run to go on with: the latest one if it is at this commit, otherwise a new one."""
    survey.include(request.modules, project.ledger["folders"])
    chosen = _readable(survey, choose(survey.modules, request.modules), notify)
    with project.lock():
        _require_same_repository(project, survey)
        for name in (None, *(module.name for module in chosen)):
            project.require_ours(name)
        earlier = latest_run(project)
        due = [module for module in chosen if request.redo or _is_due(project, survey, module)]
        resume = earlier is not None and _can_resume(project, earlier, survey, due) and not request.redo
        if earlier and not resume and is_unfinished(project, earlier):
            notify(f"The unfinished run at {earlier.settings['commit'][:12]} is stopped; a new one begins.")
        run_id = project.ledger["latest_run"] if resume else f"{now():%Y%m%dT%H%M%SZ}-{secrets.token_hex(3)}"
        survey.trace()
        settings = _settings(survey, request, chosen, earlier.settings if earlier else {}, resume=resume)
        # An index whose replies were all refused is asked for afresh.
        failed = [o for o in earlier.orders() if o.state == "failed"] if earlier and resume else []
        settings["index_try"] = sum(order.stage == "index" for order in failed)
        run = Run.start(confined(project.private, f"{run_id}/{ORDERS_FOLDER}"), WORKFLOW, settings)
        project.ledger |= {
            "source": survey.source.shown if survey.source.is_url else None,
            "repository": project.relative(survey.repository.folder),
            "tracked_branch": settings["tracked_branch"],
            "folders": survey.folders,
        }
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
    if run.settings["commit"] != survey.commit.sha:
        return False
    names = {module.name for module in due}
    here = [r for r in records_of(project) if r["run_id"] == project.ledger["latest_run"]]
    return not any(record["module"] in names and standing(project, record)["finished"] for record in here)


def _settings(
    survey: Survey, request: ReadRequest, chosen: list[Module], earlier: Json, *, resume: bool
) -> Json:
    repository = survey.repository
    tracked = survey.ref if survey.ref in repository.branches else repository.default_branch
    settings = {
        "ref": survey.ref,
        "tracked_branch": tracked,
        "commit": survey.commit.sha,
        "modules": [module.name for module in chosen],
        "all_modules": "all" in request.modules,
        "graph": {module.name: module.depends_on for module in survey.modules},
        "allow_unverified": request.allow_unverified,
        "control": earlier.get("control", True) if request.control is None else request.control,
        "guidance": earlier.get("guidance") if request.guidance is None else request.guidance,
        "order_size": request.order_size or earlier.get("order_size", DEFAULT_ORDER_SIZE),
    }
    if resume and settings["order_size"] != earlier["order_size"]:
        raise InputError(
            f"This run began with --order-size {earlier['order_size']}. Add --redo to change that."
        )
    return settings | ({key: earlier[key] for key in ("ref", "tracked_branch")} if resume else {})


def _plan(context: RunContext, survey: Survey, module: Module) -> Json:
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
    }


def _inheritance(context: RunContext, survey: Survey, module: Module) -> Json:
    """The skill that is there, the questions whose evidence still holds, and what there is to repair."""
    skill = context.freeze(module.name)
    record = latest_record(context.project, module.name)
    blank: Json = {"run_id": None, "sources": {}, "next_question": 1, "bank": [], "rounds": []}
    earlier = record or blank
    checked = [check_question(survey.commit, question, carried=True) for question in earlier["bank"]]
    bank = [each.question for each in checked if not each.problems]
    changed = changed_files(record, survey.commit, module) if record and MAIN_FILE in skill else []
    # Failures describe the skill that was examined, and the code that it was examined against.
    last = earlier["rounds"][-1] if earlier["rounds"] else None
    failures = feedback_from(last) if last and last["files"] == skill and not changed else []
    return {
        **{key: earlier[key] for key in ("run_id", "sources", "next_question")},
        "skill": skill,
        "changed": changed,
        "failures": failures,
        "bank": bank,
        "dropped": [{"id": c.question["id"], "reason": "; ".join(c.problems)} for c in checked if c.problems],
    }
