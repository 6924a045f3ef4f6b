"""From sources to a record, step by step. With a model, each step may raise `Waiting`."""

from loccit._audit.jobs import JobStage, together
from loccit._audit.record import Audit
from loccit._pack.folder.glossary import Glossary
from loccit._pack.model.notes import Note, basis_of
from loccit._pack.model.record import Record
from loccit._pack.stages.amounts import AmountStage
from loccit._pack.stages.audits.answers import AnswerStage
from loccit._pack.stages.audits.probe import ProbeStage, omission_probe
from loccit._pack.stages.audits.questions import QuestionStage
from loccit._pack.stages.audits.red_team import RedTeamStage, red_team
from loccit._pack.stages.audits.scores import TITLES, current, has_failed
from loccit._pack.stages.audits.self_test import GradeStage, SelfTest
from loccit._pack.stages.audits.settle import repair_what_failed, settle_confidence
from loccit._pack.stages.audits.spot_check import SpotCheckStage, spot_check
from loccit._pack.stages.conflicts import CONFLICT_STAGES, find_conflicts
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.digest import DigestStage, write_digest
from loccit._pack.stages.extractive.note import extractive_note
from loccit._pack.stages.notes.corrections import apply_corrections
from loccit._pack.stages.notes.extract import ExtractStage, draft_notes
from loccit._pack.stages.notes.reuse import Changes, carry_over
from loccit._pack.stages.notes.revise import CheckStage, RepairStage, pass_b
from loccit._sources.folder.activity import counted

STAGES: tuple[type[JobStage], ...] = (
    ExtractStage,
    CheckStage,
    RedTeamStage,
    RepairStage,
    SpotCheckStage,
    ProbeStage,
    QuestionStage,
    AnswerStage,
    GradeStage,
    *CONFLICT_STAGES,
    AmountStage,
    DigestStage,
)


def all_stages() -> list[type[JobStage]]:
    """With the checker's, which a build without a model never loads."""
    from loccit._answers.check.checker import JudgeStage

    return [*STAGES, JudgeStage]


def compile_record(build: BuildContext) -> tuple[Record, Changes]:
    build.redactor.refresh(build.previous.notes)
    changes = carry_over(build)
    notes = sorted([*changes.kept, *_new_notes(build, changes)], key=lambda note: note.path)
    build.redactor.refresh(notes)
    for note in notes:
        note.refers_to = build.cross.refers_to[note.path]
    record = Record(notes, dict(build.previous.audits), {}, build.previous.corrections)
    apply_corrections(build, notes, record.corrections, dict(changes.renamed))

    def summarise() -> None:
        record.findings["conflicts"] = find_conflicts(build, notes)
        record.findings["digest"] = write_digest(build, notes, record.conflicts, build.cross.dangling(notes))

    if build.desk and not _audits_stand(build, notes):
        repair_what_failed(build, notes)
        record.audits["red_team"] = red_team(build, notes)
        # Repairs are over. From here on, samples are drawn once and their rates stand.
        audits, self_test = record.audits, SelfTest(build, notes)
        together(lambda: audits.update(spot_check=spot_check(build, notes)), self_test.set_questions)
        together(
            lambda: audits.update(omission_probe=omission_probe(build, notes)),
            lambda: audits.update(self_test=self_test.take()),
            summarise,
        )
    else:
        summarise()
    settle_confidence(notes, record.audits)
    record.findings["anchors"] = (
        build.settings.anchors if build.desk else build.previous.findings.get("anchors", [])
    )
    record.findings["glossary"] = Glossary().add(build.volumes.values()).entries()
    build.redactor.guard_record(record)
    record.findings["dangling"] = [entry._asdict() for entry in build.cross.dangling(notes)]
    return record, changes


def _new_notes(build: BuildContext, changes: Changes) -> list[Note]:
    kept = {note.path for note in changes.kept}
    volumes = [volume for path, volume in build.volumes.items() if path not in kept]
    if not build.desk:
        return [extractive_note(build, volume) for volume in counted("Writing notes", volumes, len(volumes))]
    drafts = draft_notes(build, volumes)
    pass_b(build, drafts)
    return [draft.note for draft in drafts]


def _audits_stand(build: BuildContext, notes: list[Note]) -> bool:
    """Whether all four audits have passed these very notes, with these anchors."""
    audits: dict[str, Audit | None] = {
        name: current(name, build.previous.audits, basis_of(notes)) for name in TITLES
    }
    is_whole = all(audit and len(audit.items) >= sum(audit.required.values()) for audit in audits.values())
    has_passed = not any(audit and has_failed(name, audit) for name, audit in audits.items())
    return is_whole and has_passed and build.settings.anchors == build.previous.findings.get("anchors")
