"""The code reader's run: every chosen module through its rounds, then the index."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from loccit._code_read.records.skill import MAIN_FILE
from loccit._code_read.records.standing import Standing, records_of, standing
from loccit._code_read.records.status_line import status_line
from loccit._code_read.repo.commit import short_sha
from loccit._code_read.repo.names import skill_name
from loccit._code_read.repo.project import Notify
from loccit._code_read.run.report import RunSummary, run_report
from loccit._code_read.run.rounds import ModuleRun
from loccit._code_read.stages.context import RunContext
from loccit._code_read.stages.examining import Candidate, Control, Examiner
from loccit._code_read.stages.index import Index, withdraw_outdated_index, write_index
from loccit._code_read.stages.judge import Judge
from loccit._code_read.stages.judging import Admission, ControlGrader, Grader
from loccit._code_read.stages.writing import Author, Reader, Repair
from loccit._errors import RefusalError
from loccit._work.run import Run, wait_for
from loccit._work.workflow import Finished, Stage, Workflow

_STAGES = (Reader, Author, Repair, Examiner, Admission, Candidate, Grader, Control, ControlGrader, Index)


class CodeReadWorkflow(Workflow):
    keeps_replies = True

    def __init__(self, run: Run, notify: Notify | None = None) -> None:
        super().__init__(run)
        self._context = RunContext(run)
        self._notices: list[str] = []
        self._notify = notify or self._notices.append

    def stages(self) -> Sequence[Stage]:
        return [Judge(self._context), *(stage(self._context) for stage in _STAGES)]

    @contextmanager
    def lock(self) -> Iterator[None]:
        with super().lock(), self._context.project.lock():
            yield

    def replay(self) -> Finished:
        context, project, settings = self._context, self._context.project, self._context.settings
        if project.ledger["latest_run"] != context.run_id:
            raise RefusalError(
                f"Stopped: this run, at commit {short_sha(settings['commit'])}, was replaced by run "
                f"{project.ledger['latest_run']}. Run `code read` again to go on with that one."
            )
        own = [name for name in settings["modules"] if project.ledger["records"].get(name) == context.run_id]
        open_orders = [order for name in own for order in ModuleRun(context, name).advance()]
        if open_orders:
            context.commit.require_present()
        records = records_of(project, only={*own, *project.ledger["indexed"]} if open_orders else None)
        states = {record["module"]: standing(project, record) for record in records}
        for name, state in states.items():
            if state["rounds"]:  # Until then, the skill is not known to be about this commit.
                project.write_status_line(name, status_line(state))
                state["status_line_changed"] = project.has_foreign_status_line(name)
        withdraw_outdated_index(context, states, self._notify)
        wait_for(open_orders)
        chosen = [states[name] for name in settings["modules"] if name in states]
        complete = len(chosen) == len(settings["modules"]) and all(s["status"] == "verified" for s in chosen)
        listed = {
            name: state
            for name, state in states.items()
            if name in settings["graph"] and (project.skill_folder(name) / MAIN_FILE).is_file()
        }
        indexed = bool(listed) and (complete or settings["allow_unverified"])
        if indexed:
            write_index(context, listed, self._notify)
        summary = self._summary(chosen, complete=complete, indexed=indexed)
        return Finished(dict(summary), run_report(summary), 0 if complete else 1, self._notices)

    def _summary(self, chosen: list[Standing], *, complete: bool, indexed: bool) -> RunSummary:
        context, project = self._context, self._context.project
        return {
            "project": project.name,
            "output": str(project.output),
            "run": str(self.run.folder.absolute()),
            "ref": context.settings["ref"],
            "commit": context.settings["commit"],
            "complete": complete,
            "index": f"{skill_name(project.name)}/{MAIN_FILE}" if indexed else None,
            "modules": [{**state, "kept": state["run_id"] != context.run_id} for state in chosen],
            "unexamined": [
                name for name in context.settings["graph"] if name not in project.ledger["records"]
            ],
            "new_clone": str(project.new_clone) if project.new_clone else None,
            "usage": self.run.usage(),
        }
