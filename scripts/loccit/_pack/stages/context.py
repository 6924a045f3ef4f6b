"""What every step of one build needs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from loccit._audit.jobs import Desk, Done, Job, JobStage
from loccit._pack.cues.read_folder import ReadFolder
from loccit._pack.folder.cross_index import CrossIndex, Directory
from loccit._pack.folder.lookup import PassageFinder
from loccit._pack.model.notes import basis_of
from loccit._pack.model.record import Record
from loccit._sources.folder.shelf import Shelf
from loccit._work.workflow import Section

_PASSAGES_PER_ANCHOR = 4


@dataclass
class BuildContext(ReadFolder):
    started_at: str
    directory: Directory
    # What the folder's pack held before; empty for a first build.
    previous: Record
    # None when no model takes part.
    desk: Desk | None
    shelf: Shelf
    # For a part of a split pack: files of other parts that were modified or deleted.
    changed_elsewhere: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.generation = basis_of(self.previous.notes)
        # The claims of each earlier note, by its basis. The notes themselves are mended in place.
        self.claims_before = {n.basis: {c.id: c.place for c in n.claims} for n in self.previous.notes}
        self.sizes = {source.path: source.entry.size for source in self.sources}

    @property
    def today(self) -> str:
        """The day that the run began, so that a replay places the same orders."""
        return self.started_at.partition("T")[0]

    @cached_property
    def cross(self) -> CrossIndex:
        return CrossIndex(self.directory, self.volumes)

    @cached_property
    def finder(self) -> PassageFinder:
        return PassageFinder(self.volumes)

    def anchors_about(self, path: str) -> list[str]:
        return [anchor for anchor, paths in self._anchor_files.items() if path in paths]

    @cached_property
    def _anchor_files(self) -> dict[str, set[str]]:
        return {
            anchor: {volume.path for volume, _ in self.finder.find(anchor, _PASSAGES_PER_ANCHOR)}
            for anchor in self.settings.anchors
        }

    def room(self, stage: type[JobStage]) -> int | None:
        """How much material fits one order, if the worker's context is small."""
        return self.desk.room(stage) if self.desk else None

    def ask(
        self, stage: type[JobStage], jobs: Sequence[Job], shared: Sequence[Section] = ()
    ) -> list[Done | None]:
        assert self.desk, f"{stage.name} needs a model"
        return self.desk.ask(stage, jobs, shared)
