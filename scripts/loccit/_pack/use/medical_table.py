"""A table in a folder whose pack is medical: the pack's redactor guards all that the table stores."""

from pathlib import Path

from loccit._answers.table.plan import Plan, Request
from loccit._answers.table.workflow import TableWorkflow
from loccit._errors import InputError
from loccit._pack.build.medical import RunMemory, privacy_after
from loccit._pack.privacy.masking import Privacy
from loccit._pack.stored.open import open_pack
from loccit._work.run import Run


def _privacy_of(root: Path) -> Privacy:
    pack = open_pack(root)
    return privacy_after(pack, pack.settings)


def medical_plan(root: Path, request: Request, privacy: Privacy | None = None) -> Plan:
    """It has the pack's scope, since that decides the names that files go by."""
    privacy = privacy or _privacy_of(root)
    scope = privacy.settings.include, privacy.settings.exclude
    if (request.include or request.exclude) and (request.include, request.exclude) != scope:
        raise InputError("A table in a medical folder has its pack's scope. Set that with `loccit build`.")
    request.include, request.exclude = scope
    plan = Plan(root, request, privacy)
    privacy.study_names(source.entry.path for source in plan.survey.sources)
    asked = [(c.title, c.question, c.notes, *c.choices) for c in request.columns]
    files = (*request.outputs, *request.columns_files)
    for text in (request.name, *files, *(text for texts in asked for text in texts)):
        if privacy.mask(text) != text:
            raise InputError(
                f"{text!r} may identify someone. A table stores its questions, its name and the paths of "
                "its columns file and exports, so word them without names, numbers or dates."
            )
    return plan


class MedicalTableWorkflow(TableWorkflow):
    name = "medical-table"

    def __init__(self, run: Run) -> None:
        root = run.folder.resolve().parents[1]
        self._privacy = _privacy_of(root)
        self._memory = RunMemory(root, run, self._privacy)
        super().__init__(run, self._privacy)

    def plan(self) -> Plan:
        self._memory.recall()
        plan = medical_plan(self.root, self._request, self._privacy)
        self._memory.save()
        return plan
