"""Where a module stands now: its record, held against the skill's files and against a newer commit."""

from collections.abc import Container, Iterator
from contextlib import nullcontext

from loccit._code_read.records.questions import evidence_of, locate
from loccit._code_read.records.record import (
    EXAMS,
    failures_in,
    isolation_of,
    latest_record,
    record_path,
    score_of,
    status_of,
)
from loccit._code_read.repo.commit import Commit
from loccit._code_read.repo.modules import Module, find_modules
from loccit._code_read.repo.names import skill_name
from loccit._code_read.repo.project import Notify, Project
from loccit._code_read.repo.repository import Repository, RepositoryAddress
from loccit._code_read.repo.survey import opened
from loccit._store.files import Json

_EDITED = "the skill's files have changed since the exams"


def standing(project: Project, record: Json) -> Json:
    """All that may be shown of a record. It holds no key."""
    module, rounds = record["module"], record["rounds"]
    last = rounds[-1] if rounds else None
    status, reason = status_of(record), record["blocked"]
    finished = status != "unverified"
    edited = bool(
        last and finished and project.skill_hashes(module) != (last["files_after"] or last["files"])
    )
    if edited and status != "blocked":
        status, reason = "unverified", _EDITED
    elif status == "partial_validated":
        reason = "both exams passed, but the isolation of the examiner and the candidate could not be checked"
    elif last and status == "needs_review":
        reason = (
            "the skill was edited during round 3" if last["edited"] else "questions still fail in round 3"
        )
    elif not finished:
        reason = "the run has not finished"
    exams = [round_[mode] for round_ in rounds for mode in EXAMS if round_[mode]]
    return {
        "name": module,
        "path": record["path"],
        "skill": skill_name(project.name, module),
        "status": status,
        "reason": reason,
        "finished": finished,
        "edited": edited,
        **{key: record[key] for key in ("ref", "commit", "run_id", "topics", "unread", "recommended")},
        "record": project.relative(record_path(project, module)),
        "isolation": isolation_of(record),
        "rounds": len(rounds),
        "files": last["files"] if last else {},
        "scores": {mode: score_of(last and last[mode]) for mode in (*EXAMS, "control")},
        "gaps": [
            {"id": q["id"], "topic": q["topic"], "question": q["question"], "faults": grade["faults"]}
            for q, _, grade in (failures_in(last) if last else ())
        ],
        "rejected": [rejection["id"] for exam in exams for rejection in exam["rejections"]],
        "disputed": list(dict.fromkeys(dispute["id"] for exam in exams for dispute in exam["disputes"])),
        "drafts_not_applied": [draft["round"] for draft in record["drafts"] if not draft["applied"]],
        "version_mismatch": next(
            filter(None, (draft["version_mismatch"] for draft in record["drafts"])), None
        ),
    }


def sources_of(commit: Commit, module: Module | None) -> dict[str, str]:
    return {path: commit.files[path].blob for path in module.files} if module else {}


def changed_files(record: Json, commit: Commit, module: Module | None) -> list[str]:
    """Files of the module that differ at `commit`, and files outside it whose evidence is gone."""
    then, now = record["sources"], sources_of(commit, module)
    changed = {path for path in then.keys() | now.keys() if then.get(path) != now.get(path)}
    if record["commit"] != commit.sha:
        outside = [item for q in record["bank"] for item in evidence_of(q) if item["path"] not in then]
        commit.load(item["path"] for item in outside)
        changed |= {item["path"] for item in outside if isinstance(locate(commit, item, nearest=True), str)}
    return sorted(changed)


def records_of(project: Project, only: Container[str] | None = None) -> Iterator[Json]:
    names = (name for name in sorted(project.ledger["records"]) if only is None or name in only)
    return filter(None, (latest_record(project, name) for name in names))


def project_status(
    project: Project, source: RepositoryAddress | None, ref: str | None, notify: Notify
) -> Json:
    """Each module's standing, and whether the commit at `ref` has made it stale."""
    summary: Json = {"project": project.name, "new_clone": project.new_clone and str(project.new_clone)}
    records, url = list(records_of(project)), project.ledger["source"]
    if not records:
        return {**summary, "source": None, "ref": None, "commit": None, "modules": [], "unexamined": []}
    if not source and url and not project.repository_folder.is_dir():
        source = RepositoryAddress(url, is_url=True)
    with opened(source, None, notify) if source else nullcontext(project.reopen(notify)) as repository:
        summary["source"] = source.shown if source else url or str(repository.folder)
        return summary | _compared(project, records, repository, ref)


def _compared(project: Project, records: list[Json], repository: Repository, ref: str | None) -> Json:
    tracked = project.ledger["tracked_branch"]
    ref = ref or (tracked if tracked in repository.branches else repository.default_branch)
    commit = Commit(repository.folder, repository.resolve(ref))
    # By name, as `code read` pairs them: a new folder can change the name that an old one gets.
    modules = {module.name: module for module in find_modules(commit, project.ledger["folders"])}
    rows = []
    for record in records:
        module = modules.pop(record["module"], None)
        if module is None and not project.read_skill(record["module"]):
            continue
        changed = changed_files(record, commit, module) if record["sources"] else []
        staleness = {"stale": bool(changed), "changed": changed, "removed": module is None}
        rows.append(standing(project, record) | staleness)
    return {"ref": ref, "commit": commit.sha, "modules": rows, "unexamined": list(modules)}
