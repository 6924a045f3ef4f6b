"""One build, from the folder as it is now to a published pack."""

import shutil
from contextlib import AbstractContextManager
from pathlib import Path

from loccit._errors import InputError
from loccit.pack import _layout
from loccit.pack._closing import closing
from loccit.pack._compile import Compiler
from loccit.pack._edition import Edition, Occasion
from loccit.pack._jobs import Desk, JobStage
from loccit.pack._notes._extract import ExtractStage
from loccit.pack._pipeline import STAGES
from loccit.pack._plan import Plan
from loccit.pack._publish import ask_misses_since, publish
from loccit.pack._record import parse_json_lines
from loccit.pack._reports._changes import Before
from loccit.pack._settings import Settings
from loccit.pack._shelf import Shelf
from loccit.pack._stored import Pack, find_pack, open_pack
from loccit.pack._survey import Survey, require_within_cap, take_survey
from loccit.store._clock import timestamp
from loccit.store._files import Json, cache_folder, parse_json
from loccit.work._run import Run
from loccit.work._workflow import Finished, Workflow

# What a build writes anew even when nothing else differs.
_DATED = ("INDEX.md", "CHANGES.md", _layout.INDEX_JSON, _layout.MANIFEST)


def shelf_for(root: Path, settings: Settings) -> Shelf:
    return Shelf(root, None if settings.medical else cache_folder(_layout.context_of(root)))


class PackWorkflow(Workflow):
    """A build in which a model takes part. Its run folder is `.context/.tmp-<run id>/`."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._root = run.folder.resolve().parents[1]
        self._settings = Settings.from_json(run.settings)
        self._shelf = shelf_for(self._root, self._settings)
        self._stages = [stage(self._shelf) for stage in STAGES]

    @classmethod
    def start(cls, plan: Plan) -> "PackWorkflow":
        """Begin a run, or take up the one that was interrupted."""
        with _layout.pack_lock(plan.root):
            started_at = timestamp()
            name = _layout.run_folder_name(f"{started_at}+{plan.survey.digest}")
            folder = _layout.open_run(plan.root) or _layout.context_of(plan.root) / name
            settings = {**plan.settings.to_json(), "rebuild": plan.rebuild}
            return cls(Run.start(folder, "pack", settings, started_at))

    def stages(self) -> list[JobStage]:
        return self._stages

    def lock(self) -> AbstractContextManager[None]:
        return _layout.pack_lock(self._root)

    def replay(self) -> Finished:
        survey = take_survey(self._root, self._settings)
        finished = _build(survey, self._settings, self._shelf, self.run, rebuild=self.run.settings["rebuild"])
        # The run file goes first, so that a kill leaves no run with half of its orders.
        (self.run.folder / "run.json").unlink()
        shutil.rmtree(self.run.folder, ignore_errors=True)
        return finished


def build_without_model(plan: Plan, corrections: list[Json] | None = None) -> Finished:
    with _layout.pack_lock(plan.root):
        shelf = shelf_for(plan.root, plan.settings)
        return _build(
            plan.survey, plan.settings, shelf, None, rebuild=plan.rebuild, new_corrections=corrections
        )


def _build(
    survey: Survey,
    settings: Settings,
    shelf: Shelf,
    run: Run | None,
    *,
    rebuild: bool,
    new_corrections: list[Json] | None = None,
) -> Finished:
    root = survey.root
    _layout.journal_of(root).recover()
    if not settings.split:
        require_within_cap(root, survey.inventory)
    earlier = find_pack(root)
    occasion = _occasion(survey, earlier, run)
    corrections = [*_corrections_of(earlier), *(new_corrections or [])]
    # Only a model may replace a model's notes.
    reusable = None if rebuild and run else earlier
    edition, status = Compiler(
        survey, settings, occasion, shelf, reusable, corrections, Desk(run) if run else None
    ).compile()
    notices = list(survey.inventory.warnings)
    if earlier and not rebuild and _is_the_same(edition, status.gaps, earlier):
        return closing(earlier, occasion.staleness, changed=False, notices=notices)
    staging = f"{run.folder.name}/pack" if run else ".tmp-pack"
    notices += publish(root, edition.files, earlier, status.run_id, staging)
    _layout.remove_abandoned_staging(root)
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
        index = earlier.index if earlier.is_intact(_layout.INDEX_JSON) else {}
        has_findings = _layout.FINDINGS in earlier.hashes and earlier.is_intact(_layout.FINDINGS)
        findings = parse_json(earlier.text(_layout.FINDINGS), _layout.FINDINGS) if has_findings else {}
        occasion.before = Before(earlier.built_at, index, findings, ask_misses_since(earlier))
    return occasion


def _corrections_of(earlier: Pack | None) -> list[Json]:
    if not earlier or _layout.CORRECTIONS not in earlier.hashes:
        return []
    place = earlier.folder / _layout.CORRECTIONS
    data = earlier.read(_layout.CORRECTIONS)
    if data is not None and not earlier.is_intact(_layout.CORRECTIONS):
        raise InputError(f"{place} was edited. Restore it, or delete it to give up the corrections in it.")
    return parse_json_lines(data or b"", str(place))


def _is_the_same(edition: Edition, gaps: list[str], earlier: Pack) -> bool:
    def lasting(hashes: dict[str, str]) -> dict[str, str]:
        return {file: sha256 for file, sha256 in hashes.items() if file.rpartition("/")[2] not in _DATED}

    return (
        lasting(edition.hashes) == lasting(earlier.hashes)
        and (gaps, edition.view.settings) == (earlier.gaps, earlier.settings)
        and edition.survey.hashes == earlier.source_hashes
        and not earlier.altered()
    )
