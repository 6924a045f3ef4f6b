"""Rows about the folder: what was read, and what its files refer to."""

from loccit._pack.folder.cross_index import Dangling
from loccit._pack.gate.case import Case
from loccit._pack.model.notes import Note
from loccit._pack.model.row import Problem, Row
from loccit._pack.model.settings import Settings
from loccit._sources.folder.survey import BINARY, Survey


def folder_rows(case: Case) -> list[Row]:
    listed = {(entry["target"], entry["source"]) for entry in case.view.record.dangling}

    def unlisted(entries: list[Dangling]) -> list[Problem]:
        return [
            Problem(
                entry.source,
                f"it names {entry.target} ({entry.loc}), which is neither here nor listed as dangling",
            )
            for entry in entries
            if (entry.target, entry.source) not in listed
        ]

    loose, missing = case.cross.loose_references(case.notes), case.cross.missing_files()
    pdfs = [note for note in case.notes if note.pages_total is not None]
    others = [note for note in case.notes if note.pages_total is None]
    unreadable = [
        Problem(s.path, f"unread: {s.skipped}")
        for s in case.survey.sources
        if s.skipped not in (None, BINARY)
    ]
    return [
        Row(7, f"{len(listed)} dangling", unlisted(loose)),
        Row(8, f"{len(missing)} flagged", unlisted(missing)),
        Row(23, f"{sum(note.pages_read or 0 for note in pdfs)} pages", _unread(case, pdfs)),
        Row(24, f"{sum(note.lines_read or 0 for note in others)} lines", unreadable + _unread(case, others)),
    ]


def inventory_rows(survey: Survey, settings: Settings) -> list[Row]:
    inventory = survey.inventory
    unreviewed = [
        Problem(
            link.path, f"symlink refused ({link.reason}). Review it, then pass --acknowledge for this path."
        )
        for link in inventory.skipped_symlinks
        if link.path not in settings.acknowledged
    ]
    hardlinks = []
    for source in survey.linked_outside:
        remark = ", acknowledged" if source.path in settings.acknowledged else ""
        hardlinks.append(
            Problem(source.path, f"hardlinked from outside the folder{remark}. Replace it with a copy.")
        )
    admitted = [
        Problem(path, "earlier output, admitted by --include") for path in inventory.admitted_artifacts
    ]
    return [
        Row(17, f"{len(inventory.skipped_symlinks)} refused and reviewed", unreviewed),
        Row(20, "none", hardlinks),
        Row(25, f"{len(inventory.prior_run_artifacts)} left out", admitted),
    ]


def _unread(case: Case, notes: list[Note]) -> list[Problem]:
    problems = []
    sources = {note.path: volume.document for note, volume in case.unchanged}
    for note in notes:
        document = sources.get(note.path)
        places = {entry[0]: entry[1] for entry in note.unread}
        whole = (note.lines_total, note.pages_total)
        if document:
            whole = (document.lines_total, document.pages_total)
            places |= {gap.loc: gap.reason for gap in document.unread if gap.loc not in places}
        problems += [Problem(note.path, f"unread ({loc}): {reason}") for loc, reason in places.items()]
        if not places and (note.lines_read, note.pages_read) != whole:
            problems.append(Problem(note.path, "its note does not record that all of it was read"))
    return problems
