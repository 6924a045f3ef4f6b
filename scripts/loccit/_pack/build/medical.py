"""The steps that only a medical build takes, before it compiles and before it publishes."""

from dataclasses import replace
from itertools import islice
from pathlib import Path

from loccit._errors import InputError
from loccit._pack.model import layout
from loccit._pack.model.correction import Correction
from loccit._pack.model.notes import Note
from loccit._pack.model.settings import MAX_FILES, Settings
from loccit._pack.privacy.masking import NOT_ENGLISH, Privacy
from loccit._pack.privacy.scrub import ScrubError
from loccit._pack.privacy.staging import discard
from loccit._pack.stored.open import Pack
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import Survey
from loccit._store.files import Json, dump_json, to_bytes, write_atomic
from loccit._work.run import Run


def privacy_after(earlier: Pack | None, settings: Settings) -> Privacy:
    """A writer that knows what the last build knew. Without that record, the sources are studied again."""
    is_kept = earlier and earlier.settings.medical and earlier.is_intact(layout.IDENTIFIERS)
    try:
        return Privacy(settings, earlier.read(layout.IDENTIFIERS) if earlier and is_kept else None)
    except InputError:
        return Privacy(settings)


def study_folder(privacy: Privacy, survey: Survey, shelf: Shelf) -> None:
    """Learn from every source before a word about any of them is stored."""
    privacy.study_names(source.entry.path for source in survey.sources)
    new = (source for source in survey.sources if not privacy.has_studied(source.sha256))
    while batch := list(islice(new, MAX_FILES)):
        for volume in shelf.read(batch).values():
            privacy.study(volume)
        if privacy.settings.split:
            shelf.clear()


def withheld_notice(notes: list[Note]) -> list[str]:
    paths = [note.path for note in notes if any(reason == NOT_ENGLISH for _, reason in note.unread)]
    return [f"{len(paths)} of {len(notes)} notes are empty: {NOT_ENGLISH}"] if paths else []


def with_masked_anchors(settings: Settings, privacy: Privacy) -> Settings:
    return replace(settings, anchors=list(dict.fromkeys(map(privacy.mask, settings.anchors))))


class RunMemory:
    """Keeps the identifiers in step between the processes of one run, and scrubs each staged order."""

    def __init__(self, root: Path, run: Run, privacy: Privacy) -> None:
        self._root, self._run, self._privacy = root, run, privacy
        self._file = run.folder / layout.IDENTIFIERS
        self._stored = b""
        self.recall()
        run.before_saving = self._scrub

    def recall(self) -> None:
        stored = self._file.read_bytes() if self._file.exists() else b""
        if stored and stored != self._stored:
            self._privacy.recall(stored, self._file)
        self._stored = stored

    def catch_up(self, survey: Survey, shelf: Shelf) -> None:
        """Sources may have changed since the run began."""
        self.recall()
        study_folder(self._privacy, survey, shelf)
        self.save()

    def save(self) -> None:
        with self._run.holding("identifiers"):
            self.recall()
            if to_bytes(self._privacy.remembered()) != self._stored:
                write_atomic(self._file, self._privacy.remembered())

    def _scrub(self, file: str, record: Json) -> None:
        if record["attempts"]:
            self.save()
            # The reply may have named someone whom the order's own lines did not yet hide.
            record["payload"] = self._privacy.guard_data(record["payload"])
            record["attempts"] = self._privacy.guard_data(record["attempts"])
        try:
            self._privacy.require_clean({file: to_bytes(dump_json(record))})
        except ScrubError:
            discard(self._root, self._run.folder)
            raise


def carried_corrections(corrections: list[Correction], survey: Survey, privacy: Privacy) -> list[Correction]:
    """The corrections of a pack that was not medical. Their pins find their words again without a quote."""
    names = {source.entry.path: source.path for source in survey.sources}
    for entry in corrections:
        entry.pop("before", None)
    return [
        {
            **entry,
            "source": names[entry["source"]],
            "was": "",
            "reason": privacy.mask(entry["reason"]),
            "now": privacy.retell_data(entry["now"]),
        }
        for entry in corrections
        if entry["source"] in names and not entry.get("undone")
    ]
