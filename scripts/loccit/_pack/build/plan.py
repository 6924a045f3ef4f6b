"""Deciding what a build is for, before anything is written."""

import os
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from loccit._errors import InputError
from loccit._pack.build.closing import closing
from loccit._pack.build.leftovers import pack_or_remains, set_aside, unfinished_run
from loccit._pack.build.publish import require_ours
from loccit._pack.folder.domain_inference import infer_domain
from loccit._pack.folder.listing import list_files, require_within_cap
from loccit._pack.model import layout
from loccit._pack.model.settings import MAX_ANCHORS, Settings
from loccit._pack.model.staleness import Staleness
from loccit._pack.privacy.names import link_name, survey_for
from loccit._pack.privacy.policy import REDACTION_REPORT, require_generic_scope
from loccit._pack.privacy.staging import discard_leftovers
from loccit._pack.stored.open import Pack
from loccit._sources.folder.inventory import Inventory
from loccit._sources.folder.survey import BINARY, Survey
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.markdown import one_line
from loccit._work.run import Run
from loccit._work.workflow import Finished

# A diff of fewer files than this needs no estimate.
_SMALL_DIFF = 10
_LONGEST_ANCHOR = 500


@dataclass
class Request:
    """What the user asked for this time. Whatever is not given stays as the pack recorded it."""

    folder: Path
    include: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    acknowledge: list[str] = field(default_factory=list)
    anchors: list[str] | None = None
    domain: str | None = None
    split: bool = False
    rebuild: bool = False
    reset_scope: bool = False
    # The overrides of the redaction policy; empty for the default.
    redaction: list[str] | None = None


@dataclass
class Plan:
    root: Path
    settings: Settings
    inventory: Inventory
    earlier: Pack | None
    rebuild: bool
    # Whether an interrupted build is waiting, which the user has already agreed to.
    resumes: bool
    # The files of a pack that has lost its manifest.
    remains: list[str] = field(default_factory=list)
    # For a build without a model: the run that waits, and its scope with this request's changes.
    waiting: tuple[Run, Settings] | None = None

    def settle_leftovers(self) -> list[str]:
        """The first step once the user has agreed. Returns notices."""
        notices = []
        if self.remains:
            shelf = set_aside(self.root, self.remains)
            # A first medical build deletes all saved copies.
            fate = "is deleted" if self.settings.medical else f"is kept in {shelf}"
            notices.append(f"The pack that had lost its manifest {fate}.")
        if self.waiting:
            run, scope = self.waiting
            settings = {**run.settings, "include": scope.include, "exclude": scope.exclude}
            with layout.pack_lock(self.root):
                # Or it would resume, and show a model what has since been excluded.
                if settings != run.settings and not run.ended:
                    Run.start(run.folder, run.workflow, settings)
            notices.append(
                f"A build with a model is unfinished. Give --worker to resume it, or delete {run.folder}."
            )
        return notices

    @cached_property
    def survey(self) -> Survey:
        return survey_for(self.root, self.settings, self.inventory)

    @cached_property
    def staleness(self) -> Staleness | None:
        return self.earlier.staleness(self.survey) if self.earlier else None

    @property
    def is_full(self) -> bool:
        return not self.resumes and (self.rebuild or not self.earlier)

    @property
    def needs_policy(self) -> bool:
        """Whether this is the first medical build here, so that nobody has chosen a policy yet."""
        return (
            self.settings.medical
            and not self.resumes
            and not (self.earlier and self.earlier.settings.medical)
        )

    def paths_to_estimate(self, *, with_model: bool) -> set[str] | None:
        """The files that the user must agree to have read; None if there is no need to ask."""
        paths = {entry.path for entry in self.inventory.files if not entry.skipped}
        if self.resumes or not self.earlier or self.rebuild or not self.staleness:
            return None if self.resumes else paths
        unwritten = self.earlier.imported or self.earlier.run.get("isolation") is None
        if self.needs_policy:
            return paths
        if with_model and (unwritten or self.settings.recipe != self.earlier.settings.recipe):
            return paths
        drifted = set(self.staleness.drifted)
        return (
            {s.entry.path for s in self.survey.sources if s.path in drifted}
            if len(drifted) >= _SMALL_DIFF
            else None
        )

    def nothing_to_do(self, *, with_model: bool) -> Finished | None:
        """The report for a pack that is up to date, found by hashes and readers' versions."""
        pack = self.earlier
        if not pack or pack.imported or self.rebuild or (self.staleness and self.staleness.drifted):
            return None
        if layout.journal_of(self.root).interrupted:
            return None
        if with_model and (self.resumes or pack.coverage != "100"):
            return None
        if pack.settings != self.settings or not self._left_out_the_same(pack) or pack.altered():
            return None
        if pack.is_read_otherwise(self.survey):
            return None
        return closing(pack, self.staleness, changed=False, notices=self.inventory.warnings)

    def _left_out_the_same(self, pack: Pack) -> bool:
        links = [
            [entry["path"] for entry in pack.manifest[key]]
            for key in ("skipped_symlinks", "hardlinked_files")
        ]
        today = [
            [link.path for link in self.survey.inventory.skipped_symlinks],
            [s.path for s in self.survey.linked_outside],
        ]
        # What could not be read may be readable now, say with Tesseract installed.
        unread = any(
            s.get("truncated_read") or s.get("skipped") not in (None, BINARY) for s in pack.sources.values()
        )
        return links == today and not unread and set(pack.binaries) == set(self.survey.binaries)


def plan_build(request: Request, *, with_model: bool) -> Plan:
    root = layout.source_folder(request.folder)
    earlier, remains = pack_or_remains(root, rebuild=request.rebuild)
    if not remains:
        require_ours(root, earlier)
    discard_leftovers(root)
    unfinished = unfinished_run(root, with_model=with_model)
    run = unfinished if with_model else None
    chosen = Settings.from_json(unfinished.settings) if unfinished else Settings()
    recorded = earlier.settings if earlier and not run else chosen
    settings = settings_for(request, root, recorded)
    inventory = list_files(root, settings)
    if all(entry.skipped == BINARY for entry in inventory.files):
        raise InputError(f"{root} holds no file to read. `loccit scan` names what was left out, and why.")
    if not settings.split:
        require_within_cap(root, inventory)
    _check_acknowledged(request, root, inventory)
    if request.domain is None and not earlier and not unfinished:
        settings.domain = "medical" if REDACTION_REPORT in remains else infer_domain(root, inventory)
    if request.domain is None and earlier and earlier.imported and earlier.is_medical:
        settings.domain = "medical"
    if settings.medical:
        _settle_medical(settings, root, inventory, earlier)
        run = run if recorded.medical else None
    elif request.redaction is not None:
        raise InputError("--redaction is for medical packs, and this one is not. Add --domain medical.")
    else:
        settings.redaction = []
    rebuild = request.rebuild or bool(run and run.settings["rebuild"])
    plan = Plan(root, settings, inventory, earlier, rebuild, resumes=run is not None, remains=remains)
    # A medical build discards a run that is not.
    if unfinished and not with_model and (chosen.medical or not settings.medical):
        plan.waiting = unfinished, settings_for(request, root, chosen)
    return plan


def _settle_medical(settings: Settings, root: Path, inventory: Inventory, earlier: Pack | None) -> None:
    """Put the settings into the form in which a medical pack records them."""
    require_generic_scope(settings)
    if settings.acknowledged:
        names = {link.path: link_name(link) for link in inventory.skipped_symlinks}
        names |= {s.entry.path: s.path for s in survey_for(root, settings, inventory).linked_outside}
        settings.acknowledged = sorted(
            {names.get(path, path) for path in settings.acknowledged} & {*names.values()}
        )
    if earlier and earlier.settings.medical and settings.anchors != earlier.settings.anchors:
        from loccit._pack.build.medical import privacy_after, with_masked_anchors

        settings.anchors = with_masked_anchors(settings, privacy_after(earlier, settings)).anchors


def settings_for(request: Request, root: Path, recorded: Settings) -> Settings:
    def joined(old: list[str], new: list[str], undone_by: list[str]) -> list[str]:
        kept = [] if request.reset_scope else [pattern for pattern in old if pattern not in undone_by]
        return list(dict.fromkeys([*kept, *new]))

    return replace(
        recorded,
        include=joined(recorded.include, request.include, request.exclude),
        exclude=joined(recorded.exclude, request.exclude, request.include),
        acknowledged=sorted(
            {*recorded.acknowledged, *(_relative(root, path) for path in request.acknowledge)}
        ),
        anchors=recorded.anchors if request.anchors is None else checked_anchors(request.anchors),
        domain=_chosen_domain(request.domain, recorded.domain),
        redaction=recorded.redaction if request.redaction is None else request.redaction,
        split=request.split or recorded.split,
    )


def _chosen_domain(requested: str | None, recorded: str | None) -> str | None:
    if requested == "none":
        return None
    return recorded if requested is None else requested


def checked_anchors(lines: list[str]) -> list[str]:
    anchors = list(dict.fromkeys(filter(None, (one_line(mask_secrets(line)) for line in lines))))
    if len(anchors) > MAX_ANCHORS or any(len(anchor) > _LONGEST_ANCHOR for anchor in anchors):
        raise InputError(
            f"{len(anchors)} anchor questions were given. Give at most {MAX_ANCHORS}, one a line, "
            f"of up to {_LONGEST_ANCHOR} characters each."
        )
    return anchors


def _relative(root: Path, path: str) -> str:
    given = Path(path)
    if given.is_absolute():
        given = Path(os.path.relpath(given.parent.resolve() / given.name, root))
    return given.as_posix()


def _check_acknowledged(request: Request, root: Path, inventory: Inventory) -> None:
    links = {link.path for link in inventory.skipped_symlinks} | {
        f.path for f in inventory.files if f.nlink > 1
    }
    for path in request.acknowledge:
        if _relative(root, path) not in links:
            raise InputError(
                f"--acknowledge {path}: no refused symlink or hardlink has that path in "
                f"{root}. `loccit scan` lists them."
            )
