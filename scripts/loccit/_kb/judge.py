"""Having a worker judge claims, pages and answers."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loccit._answers.check.checker import JudgeStage, Report, check_with_judge, orders_needed
from loccit._audit.jobs import Desk
from loccit._errors import RefusalError
from loccit._kb import ask
from loccit._kb.checking.checks import Checks
from loccit._kb.checking.results import Result, meaning_line, tally
from loccit._kb.checking.sentences import Sentence
from loccit._kb.checking.verdicts import stored_verdicts
from loccit._kb.files.checks import finding_json, finding_line
from loccit._kb.files.pages import load_pages
from loccit._kb.files.project import Project, today
from loccit._kb.files.shapes import EVIDENCE, id_ranges
from loccit._kb.ledger.pass_record import load_pass
from loccit._store.files import Json, confined, fingerprint
from loccit._work.run import RUN_FILE, Run
from loccit._work.workflow import Finished, Stage, Workflow

# Runs lie one level down, so that an open one is never taken for the folder's build.
_RUNS = ".tmp-kb"
_NAME_LENGTH = 10
_NOT_TRUSTED = "An order failed, or its judge missed the planted faults, so some statements stay unjudged."


class Docket(NamedTuple):
    """`due` are those of `sentences` that can be judged and have no verdict."""

    checks: Checks
    sentences: list[Sentence]
    due: list[Sentence]

    def estimate(self) -> tuple[int, int]:
        """About how many orders, and how many characters."""
        if not self.due:
            return 0, 0
        return orders_needed(list(map(self.checks.statement, self.due)), self.checks.sources(self.due))


def docket_for(project: Project, settings: Json) -> Docket:
    """An answer; or some topics; or what the open pass touches; or else everything."""
    project.require_scope()
    checks = Checks(project)
    if "answer" in settings:
        sentences = checks.sentences(ask.answer_page(settings["answer"]))
    else:
        sentences = _stored_sentences(project, checks, settings["topics"])
    unjudged = [each.sentence for each in checks.results(sentences) if each.verdict == "unjudged"]
    return Docket(checks, sentences, list(filter(checks.can_be_judged, unjudged)))


def _stored_sentences(project: Project, checks: Checks, topics: list[str]) -> list[Sentence]:
    if unknown := [slug for slug in topics if not load_pages(project, slug)]:
        raise RefusalError(f"There is no topic {', '.join(unknown)}. `loccit kb reindex --json` lists them.")
    rows: list[str] = []
    if not topics:
        record = load_pass(project)
        if not record:
            return checks.everything_in(load_pages(project), project.table(EVIDENCE).by_key)
        topics, rows = record.topics, record.minted
    return checks.everything_in([page for slug in topics for page in load_pages(project, slug)], rows)


def run_folder(project: Project, settings: Json) -> Path:
    return confined(project.root, f".context/{_RUNS}/{fingerprint(settings, _NAME_LENGTH)}")


def report_on(docket: Docket, results: list[Result], report: Report | None = None) -> Finished:
    counts, flags = tally(results), [result.finding() for result in results if result.is_flagged]
    lines = [meaning_line(counts), *map(finding_line, flags)]
    rows = (row for each in docket.sentences if each.form in ("claim", "cited") for row in each.rows)
    if unquoted := [row for row in dict.fromkeys(rows) if not docket.checks.stands(row)]:
        lines.append(f"{id_ranges(unquoted)}: no quote stands in the source, so nothing can be judged by it.")
    has_failed = bool(report and report.judge_failed)
    if has_failed:
        lines.append(_NOT_TRUSTED)
    summary = {
        "ok": not (flags or has_failed),
        "meaning": counts,
        "findings": list(map(finding_json, flags)),
        "audit": report and report.audit_json(),
    }
    return Finished(summary, "\n".join(lines), 0 if summary["ok"] else 1)


class JudgeWorkflow(Workflow):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        # The run lies in `.context/.tmp-kb/NAME/`.
        self._root = run.folder.resolve().parents[2]
        self._docket: Docket | None = None

    @classmethod
    def start(cls, project: Project, settings: Json) -> "JudgeWorkflow":
        return cls(Run.start(run_folder(project, settings), "kb-judge", settings))

    def stages(self) -> list[Stage]:
        self._docket = self._docket or docket_for(Project(self._root), self.run.settings)
        return [JudgeStage(self._docket.checks.shelf)]

    def replay(self) -> Finished:
        project, settings = Project(self._root), self.run.settings
        docket = self._docket = docket_for(project, settings)
        checks, due = docket.checks, docket.due
        report, judged = None, {}
        if due:
            seed = fingerprint([self.run.started_at, self.run.folder.name])
            statements = list(map(checks.statement, due))
            report = check_with_judge(statements, checks.sources(due), Desk(self.run), seed)
            judged = {s: checks.result(s, each) for s, each in zip(due, report.statements, strict=True)}
        results = [judged.get(result.sentence, result) for result in checks.results(docket.sentences)]
        if "answer" in settings:
            finished = self._answer(project, results)
            if report and report.judge_failed:
                finished.notices.append(_NOT_TRUSTED)
        else:
            _save(project, {checks.key(sentence): result for sentence, result in judged.items()})
            finished = report_on(docket, results, report)
        (self.run.folder / RUN_FILE).unlink()
        shutil.rmtree(self.run.folder, ignore_errors=True)
        with suppress(OSError):
            self.run.folder.parent.rmdir()
        return finished

    def _answer(self, project: Project, results: list[Result]) -> Finished:
        settings = self.run.settings
        gap = settings["gap"] and ask.Gap(*settings["gap"])
        result, summary = ask.answer(project, settings["question"], settings["answer"], gap, results)
        return Finished(dict(result), "\n".join(summary), 1 if result["meaning"]["failed"] else 0)


def _save(project: Project, judged: dict[str, Result]) -> None:
    """Add the verdicts, and drop those that have lapsed."""
    with project.change():
        stored, checks = stored_verdicts(project), Checks(project)
        for key, result in judged.items():
            if result.verdict != "unjudged":
                objections = list(result.objections)
                stored[key] = {
                    "verdict": result.verdict,
                    "objections": objections,
                    "by": "judge",
                    "on": today(),
                }
        sentences = checks.everything_in(load_pages(project), project.table(EVIDENCE).by_key)
        for key in stored.keys() - map(checks.key, filter(checks.can_be_judged, sentences)):
            del stored[key]
