"""Having a worker judge claims, pages and answers."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from loccit._answers.check.checker import JudgeStage, Report, check_with_judge, orders_needed
from loccit._audit.jobs import Desk
from loccit._errors import RefusalError
from loccit._kb import ask
from loccit._kb.checking.checks import Checks
from loccit._kb.checking.results import Result, Sentence, meaning_line, tally
from loccit._kb.checking.verdicts import store_verdict, stored_verdicts
from loccit._kb.files.bands import overruled
from loccit._kb.files.checks import finding_json, finding_line
from loccit._kb.files.pages import load_pages
from loccit._kb.files.project import Project
from loccit._kb.files.shapes import EVIDENCE, id_ranges
from loccit._kb.ingest.finish import work_of
from loccit._kb.ingest.page_status import renew_meaning
from loccit._kb.ledger.pass_record import load_pass
from loccit._store.files import Json, confined, fingerprint
from loccit._work.run import Run
from loccit._work.workflow import Finished, Stage, Workflow

# Runs lie one level down, so that an open one is never taken for the folder's build.
_RUNS = ".tmp-kb"
_NAME_LENGTH = 10
_NOT_TRUSTED = "An order failed, or its judge missed the plants, so some statements stay unjudged."


class Docket(NamedTuple):
    """`due` are the sentences of `results` that can be judged and have no verdict."""

    checks: Checks
    results: list[Result]
    due: list[Sentence]

    def estimate(self) -> tuple[int, int]:
        """About how many orders, and how many characters."""
        if not self.due:
            return 0, 0
        examiner = self.checks.examiner
        return orders_needed(list(map(examiner.statement, self.due)), examiner.sources(self.due))


def docket_for(project: Project, settings: Json) -> Docket:
    """An answer; or some topics; or what the open pass touches; or else everything."""
    project.require_scope()
    checks = Checks(project)
    if "answer" in settings:
        results = checks.of_text(ask.answer_page(settings["answer"]))
    else:
        results = _stored_results(project, checks, settings["topics"])
    due = [result.sentence for result in results if result.key and result.verdict == "unjudged"]
    return Docket(checks, results, list(dict.fromkeys(due)))


def _stored_results(project: Project, checks: Checks, topics: list[str]) -> list[Result]:
    if unknown := [slug for slug in topics if not load_pages(project, slug)]:
        raise RefusalError(f"There is no topic {', '.join(unknown)}. `loccit kb reindex --json` lists them.")
    if topics:
        return checks.of_all([page for slug in topics for page in load_pages(project, slug)])
    if record := load_pass(project):
        return checks.of_all(*work_of(project, record))
    settled = overruled(project)
    return checks.of_all(load_pages(project), (row for row in checks.backing.rows if row not in settled))


def run_folder(project: Project, settings: Json) -> Path:
    return confined(project.root, f".context/{_RUNS}/{fingerprint(settings, _NAME_LENGTH)}")


def report_on(docket: Docket, results: list[Result], report: Report | None = None) -> Finished:
    counts, flags = tally(results), [result.finding() for result in results if result.is_flagged]
    lines = [meaning_line(counts), *map(finding_line, flags)]
    rows = dict.fromkeys(row for result in results for row in result.sentence.rows)
    if unquoted := [row for row in rows if not docket.checks.backing.stands(row)]:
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
        return [JudgeStage(self._docket.checks.examiner.shelf)]

    def replay(self) -> Finished:
        project, settings = Project(self._root), self.run.settings
        docket = self._docket = docket_for(project, settings)
        examiner, due = docket.checks.examiner, docket.due
        report, judged = None, {}
        if due:
            statements = list(map(examiner.statement, due))
            report = check_with_judge(statements, examiner.sources(due), Desk(self.run), self.run.seed)
            judged = {s: examiner.result(s, each) for s, each in zip(due, report.statements, strict=True)}
        results = [judged.get(result.sentence, result) for result in docket.results]
        if "answer" in settings:
            finished = self._answer(project, results)
            if report and report.judge_failed:
                finished = Finished(finished.summary, finished.report, 1, [_NOT_TRUSTED])
        else:
            _save(project, judged.values())
            finished = report_on(docket, results, report)
        self.run.remove(empty_parents=1)
        return finished

    def _answer(self, project: Project, results: list[Result]) -> Finished:
        settings = self.run.settings
        gap = settings["gap"] and ask.Gap(*settings["gap"])
        result, summary = ask.answer(project, settings["question"], settings["answer"], gap, results)
        return Finished(dict(result), "\n".join(summary), 1 if result["meaning"]["failed"] else 0)


def _save(project: Project, judged: Iterable[Result]) -> None:
    """Add the verdicts, and drop those that have lapsed."""
    with project.change():
        for result in (result for result in judged if result.verdict != "unjudged"):
            store_verdict(project, result, "judge")
        stored, checks, pages = stored_verdicts(project), Checks(project), load_pages(project)
        current = {result.key for result in checks.of_all(pages, project.table(EVIDENCE).by_key)}
        for key in stored.keys() - current:
            del stored[key]
        for page in pages:
            renew_meaning(project, checks, page)
