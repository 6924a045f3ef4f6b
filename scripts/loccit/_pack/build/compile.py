"""From a surveyed folder to a finished edition, as one pack or as parts under a parent."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

from loccit._audit.jobs import Desk, together
from loccit._errors import LoccitError
from loccit._pack.build.edition import Edition, Occasion
from loccit._pack.build.split import anchors_by_part, assign_parts
from loccit._pack.cues.facts import Facts
from loccit._pack.folder.cross_index import Dangling, Directory
from loccit._pack.folder.glossary import Glossary
from loccit._pack.gate.case import Case
from loccit._pack.gate.derive import derive_gate, derive_parent_gate
from loccit._pack.model import layout
from loccit._pack.model.correction import Correction
from loccit._pack.model.notes import Note
from loccit._pack.model.record import Record, parent_record
from loccit._pack.model.redactor import PackRedactor
from loccit._pack.model.row import Row
from loccit._pack.model.settings import Settings
from loccit._pack.model.status import Status
from loccit._pack.render.note_text import render_note
from loccit._pack.render.page import View
from loccit._pack.render.replacements import replacement_marks
from loccit._pack.stages.conflicts import find_conflicts
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.digest import write_digest
from loccit._pack.stages.notes.reuse import Changes
from loccit._pack.stages.pipeline import compile_record
from loccit._pack.stored.open import Pack
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import Survey, SurveyedFile
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json


@dataclass
class Compiler:
    survey: Survey
    settings: Settings
    occasion: Occasion
    shelf: Shelf
    redactor: PackRedactor
    # The pack whose notes may be reused, and the corrections to apply.
    earlier: Pack | None
    corrections: list[Correction]
    desk: Desk | None

    def compile(self) -> tuple[Edition, Status]:
        directory = Directory.of(self.survey)
        if self.settings.split:
            return _SplitPack(self, directory).compile()
        previous = reusable_record(self.earlier)
        previous.corrections = self.corrections
        build = self.context(self.survey, self.settings, directory, previous)
        edition, rows = edition_of(build, self.survey, self.survey.name)
        return edition, edition.close(rows, self.occasion)

    def context(
        self, survey: Survey, settings: Settings, directory: Directory, previous: Record
    ) -> BuildContext:
        volumes, started_at = self.shelf.read(survey.sources), self.occasion.started_at
        return BuildContext(
            settings,
            survey.sources,
            volumes,
            self.redactor,
            started_at,
            directory,
            previous,
            self.desk,
            self.shelf,
        )


def reusable_record(pack: Pack | None) -> Record:
    """What `pack` recorded; nothing if its evidence was altered, since none of it can be trusted then."""
    with suppress(LoccitError):
        return pack.load_record() if pack else Record()
    return Record()


def edition_of(build: BuildContext, survey: Survey, name: str) -> tuple[Edition, list[Row]]:
    record, changes = compile_record(build)
    view = View(
        name, record, build.settings, layout.note_files(note.path for note in record.notes), build.redactor
    )
    edition = Edition(view, survey, changes)
    marks = replacement_marks(view)
    for note in record.notes:
        on_disk = build.directory.on_disk.get(note.path, note.path)
        kept = build.redactor.kept_section(note, build.volumes[note.path], on_disk)
        edition.add(view.note_files[note.path], render_note(note, marks) + kept)
    for file, text in record.to_files().items():
        edition.add(file, text)
    case = Case(
        view, survey, build.volumes, build.cross, edition.files.get, edition.hashes, edition.disclosed
    )
    return edition, derive_gate(case)


class _OnDemand(Mapping[str, Volume]):
    """The volumes of a split folder, which is never read into memory as a whole."""

    def __init__(self, shelf: Shelf, notes: list[Note]) -> None:
        self._shelf = shelf
        self._hashes = {note.path: note.sha256 for note in notes}

    def __getitem__(self, path: str) -> Volume:
        return self._shelf.get([path, self._hashes[path]])

    def __iter__(self) -> Iterator[str]:
        return iter(self._hashes)

    def __len__(self) -> int:
        return len(self._hashes)


class _SplitPack:
    def __init__(self, compiler: Compiler, directory: Directory) -> None:
        self._compiler = compiler
        self._directory = directory
        self._glossary = Glossary()
        self._files: dict[str, bytes] = {}
        self._note_files: dict[str, str] = {}
        self._records: list[Record] = []
        self._facts: dict[str, Facts] = {}
        self._rows: list[list[Row]] = []
        self._states: dict[str, str] = {}
        self._changes = Changes()

    def compile(self) -> tuple[Edition, Status]:
        compiler = self._compiler
        parts = assign_parts(compiler.survey, compiler.earlier)
        anchors = anchors_by_part(parts, compiler.settings.anchors, compiler.shelf, compiler.earlier)
        together(
            *(
                partial(self._compile_part, name, compiler.survey.part(sources), anchors[name])
                for name, sources in parts.items()
            )
        )
        record = parent_record(self._records, Record(corrections=compiler.corrections))
        record.findings = compiler.redactor.guard_data(self._findings(record.notes))
        edition = Edition(
            View(compiler.survey.name, record, compiler.settings, self._note_files, compiler.redactor),
            compiler.survey,
            self._changes,
        )
        for file, data in self._files.items():
            edition.add(file, data)
        own = Record(findings=record.findings, corrections=record.corrections).to_files()
        for file in own.keys() & {layout.FINDINGS, layout.CORRECTIONS}:
            edition.add(file, own[file])
        rows = derive_parent_gate(
            self._rows, edition.view, compiler.survey, edition.files.get, edition.hashes
        )
        return edition, edition.close(rows, compiler.occasion, parts=self._states)

    def _compile_part(self, name: str, survey: Survey, anchors: list[str]) -> None:
        compiler, prefix = self._compiler, f"parts/{name}/"
        settings = replace(compiler.settings, anchors=anchors, split=False)
        build = compiler.context(survey, settings, self._directory, self._previous(prefix, survey))
        build.changed_elsewhere = self._changed - survey.hashes.keys()
        try:
            edition, rows = edition_of(build, survey, name)
        finally:
            compiler.shelf.clear()
        edition.files.pop(layout.CORRECTIONS, None)
        edition.hashes.pop(layout.CORRECTIONS, None)
        status = edition.close(rows, Occasion(compiler.occasion.started_at), prefix)
        self._files |= {prefix + file: data for file, data in edition.files.items()}
        self._note_files |= {path: prefix + file for path, file in edition.view.note_files.items()}
        self._glossary.add(build.volumes.values())
        self._facts |= build.facts
        self._rows.append(rows)
        self._states[name] = f"{status.files_scanned} files, coverage {status.coverage}"
        self._changes.absorb(edition.changes)
        self._records.append(edition.view.record)
        for note in edition.view.record.notes:
            _slim(note)

    def _previous(self, prefix: str, survey: Survey) -> Record:
        earlier = self._compiler.earlier
        if earlier and earlier.is_split:
            record = reusable_record(next((part for part in earlier.parts if part.prefix == prefix), None))
        else:
            record = Record([note for note in reusable_record(earlier).notes if note.path in survey.hashes])
        paths = {*survey.hashes, *(note.path for note in record.notes)}
        record.corrections = [entry for entry in self._compiler.corrections if entry["source"] in paths]
        return record

    @cached_property
    def _changed(self) -> set[str]:
        """The files whose text is no longer anywhere in the folder: a move or a rename is no change."""
        compiler = self._compiler
        then = compiler.earlier.sources if compiler.earlier else {}
        fresh = [
            s for s in compiler.survey.sources if s.path in then and s.sha256 != then[s.path].get("sha256")
        ]
        texts = {volume.content for source in fresh for volume in self._read_alone(source)}
        hashes = set(compiler.survey.hashes.values())
        return {
            p
            for p, old in then.items()
            if old.get("sha256") not in hashes and old.get("content") not in texts
        }

    def _read_alone(self, source: SurveyedFile) -> list[Volume]:
        volumes = list(self._compiler.shelf.read([source]).values())
        self._compiler.shelf.clear()
        return volumes

    def _findings(self, notes: list[Note]) -> Json:
        compiler, earlier = self._compiler, self._compiler.earlier
        previous = Record()
        with suppress(LoccitError):
            previous = earlier.load_own_record() if earlier and earlier.is_split else previous
        previous.corrections = compiler.corrections
        volumes = _OnDemand(compiler.shelf, notes)
        build = BuildContext(
            compiler.settings,
            compiler.survey.sources,
            volumes,
            compiler.redactor,
            compiler.occasion.started_at,
            self._directory,
            previous,
            compiler.desk,
            compiler.shelf,
        )
        build.facts = self._facts
        conflicts = find_conflicts(build, notes, self._records)
        dangling = [entry for record in self._records for entry in record.dangling]
        return {
            "conflicts": conflicts,
            "digest": write_digest(
                build, notes, conflicts, [Dangling(**d) for d in dangling], self._note_files
            ),
            "anchors": compiler.settings.anchors,
            "glossary": self._glossary.entries(),
            "dangling": dangling,
        }


def _slim(note: Note) -> None:
    """Keep of a source file's note only what a parent compares and sums up, without changing its basis."""
    if note.genre == "code":
        dropped = [claim.id for claim in note.claims if claim.role != "purpose" and not claim.decisive]
        note.drop(dropped)
        note.removed += dropped
