"""One run, from a plan to the stored table."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from loccit._answers.check.checker import JudgeStage
from loccit._answers.families.stage import FamilyStage
from loccit._answers.table.model.records import Table
from loccit._answers.table.model.store import run_folder, save_table, table_lock
from loccit._answers.table.output.exports import check_outputs, export
from loccit._answers.table.output.report import finished
from loccit._answers.table.plan import Plan, Request, shelf_of
from loccit._answers.table.reading.audit import audit
from loccit._answers.table.reading.filling import OpenRow, changing_files, fill, fill_with_passages
from loccit._answers.table.reading.stages import LookStage, ReadStage
from loccit._audit.jobs import Desk, JobStage
from loccit._review.records import HOLDS_SOURCES
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.volume import NO_REDACTION, Redactor
from loccit._store.files import Json
from loccit._work.run import Run
from loccit._work.workflow import Finished, Workflow


def table_stages(shelf: Shelf) -> list[JobStage]:
    """What a workflow must list to call `filled_table`."""
    return [ReadStage(shelf), LookStage(shelf), JudgeStage(shelf), FamilyStage(shelf)]


def filled_table(plan: Plan, run: Run) -> tuple[Table, list[OpenRow]]:
    """The table, filled and audited by the orders of `run`, and the rows that they read. Raises `Waiting`.

    Any workflow may call it from its `replay`, under `table_lock`, and then `save_table`.
    """
    desk = Desk(run, plan.shelf.redactor)
    if plan.studies_all or plan.register.knows_changes:
        plan.register.study(desk)
        plan.arrange()
    table, open_rows = plan.draft()
    fill(run, desk, plan.shelf, open_rows)
    if suspects := changing_files(run):
        plan.register.study(desk, suspects)
        plan.arrange()
        table, open_rows = plan.draft()
        fill(run, desk, plan.shelf, open_rows)
    audit(desk, plan.shelf, table, open_rows)
    plan.complete(table)
    return table, open_rows


def table_without_model(plan: Plan) -> Table:
    table, open_rows = plan.draft()
    fill_with_passages(plan.shelf, open_rows)
    plan.complete(table)
    return table


def cost_of(run: Run | None, open_rows: Sequence[OpenRow] = ()) -> Json:
    """In characters. `source` is the text of the files that had open cells."""
    stages = run.usage() if run else {}
    totals = {key: sum(stage[key] for stage in stages.values()) for key in ("orders", "sent", "received")}
    return {
        **totals,
        "source": sum(open_row.subject.size for open_row in open_rows),
        "cells": sum(len(open_row.columns) for open_row in open_rows),
        "stages": stages,
    }


def publish(plan: Plan, table: Table, cost: Json) -> Finished:
    """Store the table first: an export that fails must not lose it."""
    root, request = plan.root, plan.request
    save_table(root, table)
    check_outputs(root, request.outputs, plan.own_files)
    outputs = []
    for relative in request.outputs:
        outputs.append(export(root, table, relative, plan.shelf))
        save_table(root, table)
    result = finished(root, table, cost, is_trial=bool(request.trial), outputs=outputs)
    result.notices = list(plan.survey.inventory.warnings)
    if any(path.suffix.lower() == ".html" for path in outputs) and not plan.shelf.redactor.redacts:
        result.notices.append(HOLDS_SOURCES)
    return result


class TableWorkflow(Workflow):
    """Its run folder is `.context/.tmp-table-NAME/`."""

    name = "table"

    def __init__(self, run: Run, redactor: Redactor = NO_REDACTION) -> None:
        super().__init__(run)
        self.root: Path = run.folder.resolve().parents[1]
        self._request = Request.from_json(run.settings)
        self._redactor = redactor
        self._stages = table_stages(shelf_of(self.root, redactor))

    @classmethod
    def start(cls, root: Path, request: Request) -> "TableWorkflow":
        """Begin a run, or take up the one that was interrupted."""
        with table_lock(root, request.name):
            return cls(Run.start(run_folder(root, request.name), cls.name, request.to_json()))

    def stages(self) -> list[JobStage]:
        return self._stages

    def lock(self) -> AbstractContextManager[None]:
        return table_lock(self.root, self._request.name)

    def storable(self, refusal: str) -> str:
        return self._redactor.retell(refusal, self._stages[0].shelf.in_memory())

    def plan(self) -> Plan:
        return Plan(self.root, self._request, self._redactor)

    def replay(self) -> Finished:
        plan = self.plan()
        table, open_rows = filled_table(plan, self.run)
        cost = cost_of(self.run, open_rows)
        self.run.forget()
        result = publish(plan, table, cost)
        self.run.remove()
        return result
