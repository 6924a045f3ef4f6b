"""One build, from the folder as it is now to a published pack."""

import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, cast

from loccit._audit.jobs import Desk, JobStage
from loccit._errors import InputError
from loccit._pack.build.closing import closing
from loccit._pack.build.compile import Compiler
from loccit._pack.build.edition import Edition, Occasion
from loccit._pack.build.plan import Plan
from loccit._pack.build.publish import ask_misses_since, publish
from loccit._pack.folder.listing import require_within_cap
from loccit._pack.model import layout
from loccit._pack.model.correction import Correction
from loccit._pack.model.record import parse_json_lines
from loccit._pack.model.redactor import PLAIN
from loccit._pack.model.settings import Settings
from loccit._pack.privacy.names import survey_for
from loccit._pack.privacy.policy import REDACTION_REPORT
from loccit._pack.privacy.staging import discard, discarded_on_abort, marked_as_driven
from loccit._pack.render.changes import Before
from loccit._pack.stages.notes.extract import ExtractStage
from loccit._pack.stages.pipeline import all_stages
from loccit._pack.stored.open import Pack, find_pack, open_pack
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import Survey
from loccit._store.clock import timestamp
from loccit._store.files import cache_folder, parse_json, write_atomic
from loccit._work.order import Order
from loccit._work.run import Run
from loccit._work.workers.drive import signals_as_interrupts
from loccit._work.workflow import Finished, Workflow

if TYPE_CHECKING:
    from loccit._pack.build.medical import RunMemory
    from loccit._pack.privacy.masking import Privacy

# What a build writes anew even when nothing else differs.
_DATED = ("INDEX.md", "CHANGES.md", REDACTION_REPORT, layout.INDEX_JSON, layout.MANIFEST)


def _privacy_for(root: Path, settings: Settings) -> "Privacy | None":
    if not settings.medical:
        return None
    from loccit._pack.build.medical import privacy_after

    return privacy_after(find_pack(root), settings)


def _shelf_with(root: Path, privacy: "Privacy | None") -> Shelf:
    if privacy:
        return Shelf(root, None, privacy)
    return Shelf(root, cache_folder(layout.context_of(root)))


def shelf_for(root: Path, settings: Settings) -> Shelf:
    return _shelf_with(root, _privacy_for(root, settings))


class PackWorkflow(Workflow):
    """A build in which a model takes part. Its run folder is `.context/.tmp-<run id>/`."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._root = run.folder.resolve().parents[1]
        self._settings = Settings.from_json(run.settings)
        self._privacy = _privacy_for(self._root, self._settings)
        self._shelf = _shelf_with(self._root, self._privacy)
        self._stages = [stage(self._shelf) for stage in all_stages()]
        self._memory: RunMemory | None = None
        if self._privacy:
            from loccit._pack.build import medical

            self._memory = medical.RunMemory(self._root, run, self._privacy)

    @classmethod
    def start(cls, plan: Plan) -> "PackWorkflow":
        """Begin a run, or take up the one that was interrupted."""
        with layout.pack_lock(plan.root):
            started_at = timestamp()
            name = layout.run_folder_name(f"{started_at}+{plan.survey.digest}")
            _discard_unredacted_run(plan)
            folder = layout.open_run(plan.root) or layout.context_of(plan.root) / name
            if plan.settings.medical:
                plan.settings = _prepare_medical_run(plan, folder)
            settings = {**plan.settings.to_json(), "rebuild": plan.rebuild}
            return cls(Run.start(folder, "pack", settings, started_at))

    def stages(self) -> list[JobStage]:
        return self._stages

    def lock(self) -> AbstractContextManager[None]:
        return layout.pack_lock(self._root)

    def published_by_another(self) -> Finished | None:
        with self.lock():
            pack = find_pack(self._root)
            is_this_run = pack and pack.run_id.startswith(f"{self.run.started_at}+")
            if not pack or not is_this_run or pack.settings != self._settings:
                return None
            return closing(pack, None, changed=True, notices=["Another Loccit command finished this build."])

    def storable(self, refusal: str) -> str:
        return self._shelf.redactor.retell(refusal, self._shelf.in_memory())

    @contextmanager
    def driving(self) -> Iterator[None]:
        with ExitStack() as stack:
            if self._memory:
                stack.enter_context(marked_as_driven(self.run))
                stack.enter_context(discarded_on_abort(self._root, self.run.folder))
            yield

    def advance(self) -> Finished | list[Order]:
        if not self._memory:
            return super().advance()
        with signals_as_interrupts(), discarded_on_abort(self._root, self.run.folder):
            return super().advance()

    def replay(self) -> Finished:
        survey = survey_for(self._root, self._settings)
        if self._memory:
            self._memory.catch_up(survey, self._shelf)
        finished = _build(
            survey, self._settings, self._shelf, self._privacy, self.run, rebuild=self.run.settings["rebuild"]
        )
        # The run file goes first, so that a kill leaves no run with half of its orders.
        (self.run.folder / "run.json").unlink()
        shutil.rmtree(self.run.folder, ignore_errors=True)
        return finished


def _discard_unredacted_run(plan: Plan) -> None:
    """A run that began before the pack became medical holds quotes."""
    folder = layout.open_run(plan.root) if plan.settings.medical else None
    if folder and not Settings.from_json(Run(folder).settings).medical:
        discard(plan.root, folder)


def _prepare_medical_run(plan: Plan, folder: Path) -> Settings:
    """The settings as the run may store them. The run begins with what was learned on the way."""
    from loccit._pack.build.medical import privacy_after, study_folder, with_masked_anchors

    privacy, memory = privacy_after(plan.earlier, plan.settings), folder / layout.IDENTIFIERS
    if memory.exists():
        privacy.recall(memory.read_bytes(), memory)
    study_folder(privacy, plan.survey, Shelf(plan.root, None))
    write_atomic(memory, privacy.remembered())
    return with_masked_anchors(plan.settings, privacy)


def build_without_model(plan: Plan, corrections: list[Correction] | None = None) -> Finished:
    """`corrections`, if given, is the whole new log."""
    with layout.pack_lock(plan.root), ExitStack() as stack:
        if plan.settings.medical:
            _discard_unredacted_run(plan)
            stack.enter_context(signals_as_interrupts())
            stack.enter_context(discarded_on_abort(plan.root, None))
        privacy = _privacy_for(plan.root, plan.settings)
        shelf = _shelf_with(plan.root, privacy)
        return _build(
            plan.survey,
            plan.settings,
            shelf,
            privacy,
            None,
            rebuild=plan.rebuild,
            log=corrections,
        )


def _build(
    survey: Survey,
    settings: Settings,
    shelf: Shelf,
    privacy: "Privacy | None",
    run: Run | None,
    *,
    rebuild: bool,
    log: list[Correction] | None = None,
) -> Finished:
    root = survey.root
    layout.journal_of(root).recover()
    if not settings.split:
        require_within_cap(root, survey.inventory)
    earlier = find_pack(root)
    occasion = _occasion(survey, earlier, run)
    corrections = _corrections_of(earlier) if log is None else log
    # Only a model may replace a model's notes.
    reusable = None if rebuild and run else earlier
    redactor = privacy or PLAIN
    if privacy:
        from loccit._pack.build import medical

        medical.study_folder(privacy, survey, shelf)
        settings = medical.with_masked_anchors(settings, privacy)
        if earlier and not earlier.settings.medical:
            reusable, occasion.before = None, None
            corrections = medical.carried_corrections(corrections, survey, privacy)
    edition, status = Compiler(
        survey,
        settings,
        occasion,
        shelf,
        redactor,
        reusable,
        corrections,
        Desk(run, redactor, shelf) if run else None,
    ).compile()
    notices = list(survey.inventory.warnings)
    if privacy and not run:
        notices += medical.withheld_notice(edition.view.record.notes)
    if earlier and not rebuild and _is_the_same(edition, status.gaps, earlier):
        return closing(earlier, occasion.staleness, changed=False, notices=notices)
    staging = f"{run.folder.name}/pack" if run else layout.STAGING
    notices += publish(root, edition.files, earlier, status.run_id, staging, redactor)
    layout.remove_abandoned_staging(root)
    shelf.forget_all_but(survey.hashes.values())
    return closing(open_pack(root), occasion.staleness, changed=True, notices=notices)


def _occasion(survey: Survey, earlier: Pack | None, run: Run | None) -> Occasion:
    occasion = Occasion(run.started_at if run else timestamp())
    if run:
        batches = [order for order in run.orders() if order.stage == ExtractStage.name and order.attempts]
        retried = [o for o in batches if o.accepted and (len(o.attempts) > 1 or any(o.payload["requests"]))]
        occasion.usage, occasion.batches = run.usage(), (len(batches), len(retried))
    if earlier:
        occasion.staleness = earlier.staleness(survey)
        index = earlier.index if earlier.is_intact(layout.INDEX_JSON) else {}
        has_findings = layout.FINDINGS in earlier.hashes and earlier.is_intact(layout.FINDINGS)
        findings = parse_json(earlier.text(layout.FINDINGS), layout.FINDINGS) if has_findings else {}
        occasion.before = Before(earlier.built_at, index, findings, ask_misses_since(earlier))
    return occasion


def _corrections_of(earlier: Pack | None) -> list[Correction]:
    if not earlier or layout.CORRECTIONS not in earlier.hashes:
        return []
    place = earlier.folder / layout.CORRECTIONS
    data = earlier.read(layout.CORRECTIONS)
    if data is not None and not earlier.is_intact(layout.CORRECTIONS):
        raise InputError(f"{place} was edited. Restore it, or delete it to give up the corrections in it.")
    return cast("list[Correction]", parse_json_lines(data or b"", str(place)))


def _is_the_same(edition: Edition, gaps: list[str], earlier: Pack) -> bool:
    def lasting(hashes: dict[str, str]) -> dict[str, str]:
        return {file: sha256 for file, sha256 in hashes.items() if file.rpartition("/")[2] not in _DATED}

    return (
        lasting(edition.hashes) == lasting(earlier.hashes)
        and (gaps, edition.view.settings) == (earlier.gaps, earlier.settings)
        and edition.survey.hashes == earlier.source_hashes
        and not earlier.altered()
    )
