"""Opening a run with the workflow that started it."""

from importlib import import_module
from pathlib import Path

from loccit._errors import InputError
from loccit._work.host.tickets import find_run
from loccit._work.workflow import Workflow

# A fixed table, because a run folder may come from someone else and must not choose the code to run.
WORKFLOWS = {
    "pack": ("loccit._pack.build.workflow", "PackWorkflow"),
    "pack-ask": ("loccit._pack.use.asking.workflow", "AskWorkflow"),
    "table": ("loccit._answers.table.workflow", "TableWorkflow"),
    "medical-table": ("loccit._pack.use.medical_table", "MedicalTableWorkflow"),
    "check": ("loccit._answers.check.drafts.workflow", "CheckWorkflow"),
    "kb-judge": ("loccit._kb.judge", "JudgeWorkflow"),
    "code-read": ("loccit._code_read.run.workflow", "CodeReadWorkflow"),
    "corpus-check": ("loccit._corpus.answering.workflow", "CorpusCheckWorkflow"),
    "corpus-ingest": ("loccit._corpus.ingest.workflow", "IngestWorkflow"),
}


def open_workflow(place: Path, order_id: str | None = None) -> Workflow:
    run = find_run(place.absolute(), order_id)
    if str(run.workflow) not in WORKFLOWS:
        raise InputError(f"{run.folder} is a run of {run.workflow!r}, which is unknown here. Upgrade Loccit.")
    module, name = WORKFLOWS[run.workflow]
    workflow: Workflow = getattr(import_module(module), name)(run)
    return workflow
