"""Where a module stands now: its record, held against the skill's files and against a newer commit."""

from collections import Counter
from collections.abc import Container, Iterator
from contextlib import nullcontext
from typing import TypedDict

from loccit._code_read.records.questions import evidence_of, locate
from loccit._code_read.records.record import (
    FAULTY,
    MOST_ROUNDS,
    exams_of,
    failures_in,
    isolation_of,
    last_round,
    latest_record,
    objections_in,
    record_path,
    scores_of,
    status_of,
)
from loccit._code_read.records.stored import Hashes, Objection, Record, Round, Score, Suggestion
from loccit._code_read.repo.commit import Commit, UnreadFile
from loccit._code_read.repo.modules import Module
from loccit._code_read.repo.names import skill_name
from loccit._code_read.repo.project import Notify, Project
from loccit._code_read.repo.repository import Repository, RepositoryAddress
from loccit._code_read.repo.survey import Survey, opened
from loccit._work.order import Isolation

_EDITED = "the skill's files have changed since the exams"


class Gap(TypedDict):
    """A question that the last round failed."""

    id: str
    topic: str
    question: str
    faults: list[str]


class StatementCounts(TypedDict):
    total: int
    judged: int
    supported: int
    # Sampled, and left without a verdict.
    unjudged: int


class Standing(TypedDict):
    """All that may be shown of a record. It holds no key."""

    name: str
    path: str
    skill: str
    status: str
    reason: str | None
    finished: bool
    edited: bool
    ref: str
    commit: str
    run_id: str
    topics: list[str]
    unread: list[UnreadFile]
    recommended: list[Suggestion]
    record: str
    isolation: Isolation
    rounds: int
    files: Hashes
    scores: dict[str, Score | None]
    gaps: list[Gap]
    # None while no audit counts: the statements are unjudged.
    statements: StatementCounts | None
    objections: list[Objection]
    status_line_changed: bool
    rejected: list[str]
    disputed: list[str]
    drafts_not_applied: list[int]
    version_mismatch: str | None


class ComparedStanding(Standing):
    """A standing, held against a newer commit."""

    stale: bool
    changed: list[str]
    removed: bool


class ProjectStatus(TypedDict):
    """What `code status --json` prints of a project. Before any module is read, it has no source."""

    project: str
    new_clone: str | None
    source: str | None
    ref: str | None
    commit: str | None
    modules: list[ComparedStanding]
    unexamined: list[str]


def standing(project: Project, record: Record) -> Standing:
    module, last, status = record["module"], last_round(record), status_of(record)
    finished = status != "unverified"
    edited = bool(
        last and finished and project.skill_hashes(module) != (last["files_after"] or last["files"])
    )
    reason = _reason_for(status, record)
    if edited and status != "blocked":
        status, reason = "unverified", _EDITED
    exams = [exam for round_ in record["rounds"] for exam in exams_of(round_)]
    mismatches = (draft["version_mismatch"] for draft in record["drafts"])
    return {
        "name": module,
        "path": record["path"],
        "skill": skill_name(project.name, module),
        "status": status,
        "reason": reason,
        "finished": finished,
        "edited": edited,
        "ref": record["ref"],
        "commit": record["commit"],
        "run_id": record["run_id"],
        "topics": record["topics"],
        "unread": record["unread"],
        "recommended": record["recommended"],
        "record": project.relative(record_path(project, module)),
        "isolation": isolation_of(record),
        "rounds": len(record["rounds"]),
        "files": last["files"] if last else {},
        "scores": scores_of(last),
        "gaps": _gaps(last) if last else [],
        "statements": _statement_counts(last) if last else None,
        "objections": objections_in(last) if last else [],
        "status_line_changed": project.has_foreign_status_line(module),
        "rejected": [rejection["id"] for exam in exams for rejection in exam["rejections"]],
        "disputed": list(dict.fromkeys(dispute["id"] for exam in exams for dispute in exam["disputes"])),
        "drafts_not_applied": [draft["round"] for draft in record["drafts"] if not draft["applied"]],
        "version_mismatch": next(filter(None, mismatches), None),
    }


def _reason_for(status: str, record: Record) -> str | None:
    if status == "partial_validated":
        return "both exams passed, but the isolation of the examiner and the candidate could not be checked"
    if status == "needs_review" and record["rounds"][-1]["edited"]:
        return f"the skill was edited during round {MOST_ROUNDS}"
    if status == "needs_review" and objections_in(record["rounds"][-1]):
        return f"the source does not bear out all that the skill says in round {MOST_ROUNDS}"
    if status == "needs_review":
        return f"questions still fail in round {MOST_ROUNDS}"
    if status == "unverified":
        return "the run has not finished"
    return record["blocked"]


def _statement_counts(round_: Round) -> StatementCounts | None:
    audit = round_.get("audit")
    if not audit or audit["judge_failed"] or round_["edited"]:
        return None
    verdicts = Counter(each["verdict"] for each in audit["statements"])
    return {
        "total": audit["total"],
        "judged": sum(verdicts[verdict] for verdict in ("supported", *FAULTY)),
        "supported": verdicts["supported"],
        "unjudged": verdicts["unjudged"],
    }


def _gaps(round_: Round) -> list[Gap]:
    return [
        {
            "id": failed["id"],
            "topic": failed["topic"],
            "question": failed["question"],
            "faults": grade["faults"],
        }
        for failed, _, grade in failures_in(round_)
    ]


def sources_of(commit: Commit, module: Module | None) -> dict[str, str]:
    return {path: commit.files[path].blob for path in module.files} if module else {}


def changed_files(record: Record, commit: Commit, module: Module | None) -> list[str]:
    """Files of the module that differ at `commit`, and files outside it whose evidence is gone."""
    then, now = record["sources"], sources_of(commit, module)
    changed = {path for path in then.keys() | now.keys() if then.get(path) != now.get(path)}
    if record["commit"] != commit.sha:
        outside = [item for q in record["bank"] for item in evidence_of(q) if item["path"] not in then]
        commit.load(item["path"] for item in outside)
        changed |= {item["path"] for item in outside if isinstance(locate(commit, item, nearest=True), str)}
    return sorted(changed)


def records_of(project: Project, only: Container[str] | None = None) -> Iterator[Record]:
    names = (name for name in sorted(project.ledger["records"]) if only is None or name in only)
    return filter(None, (latest_record(project, name) for name in names))


def project_status(
    project: Project, source: RepositoryAddress | None, ref: str | None, notify: Notify, *, fetch: bool = True
) -> ProjectStatus:
    """Each module's standing, and whether the commit at `ref` has made it stale."""
    new_clone = project.new_clone
    status: ProjectStatus = {
        "project": project.name,
        "new_clone": str(new_clone) if new_clone else None,
        "source": None,
        "ref": None,
        "commit": None,
        "modules": [],
        "unexamined": [],
    }
    records, url = list(records_of(project)), project.ledger["source"]
    if not records:
        return status
    if fetch and not source and url and not project.repository_folder.is_dir():
        source = RepositoryAddress(url, is_url=True)
    opening = opened(source, None, notify) if source else nullcontext(project.reopen(notify, fetch=fetch))
    with opening as repository:
        status["source"] = source.shown if source else url or str(repository.folder)
        _compare(status, project, records, repository, ref)
    return status


def _compare(
    status: ProjectStatus, project: Project, records: list[Record], repository: Repository, ref: str | None
) -> None:
    """Fill `status` in from the commit at `ref`, by default that of the tracked branch."""
    tracked = project.ledger["tracked_branch"]
    if not ref:
        ref = tracked if tracked and tracked in repository.branches else repository.default_branch
    survey = Survey(RepositoryAddress(str(repository.folder), is_url=False), repository, project.ledger, ref)
    commit = survey.commit
    # By name, as `code read` pairs them: a new folder can change the name that an old one gets.
    modules = {module.name: module for module in survey.modules}
    for record in records:
        module = modules.pop(record["module"], None)
        if module is None and not project.read_skill(record["module"]):
            continue
        changed = changed_files(record, commit, module) if record["sources"] else []
        status["modules"].append(
            {
                **standing(project, record),
                "stale": bool(changed),
                "changed": changed,
                "removed": module is None,
            }
        )
    status["ref"], status["commit"], status["unexamined"] = ref, commit.sha, list(modules)
