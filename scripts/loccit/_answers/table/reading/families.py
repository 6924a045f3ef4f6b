"""Rows for documents that change one another."""

from collections.abc import Sequence

from loccit._answers.families.kin import Kin
from loccit._answers.table.model.records import Row
from loccit._answers.table.reading.subjects import MeasuredFile, Subject

_ABOUT = (
    "These files are one agreement and the documents that change it. Give each answer as it stands on "
    "{day}. A change in force overrides the earlier text, so quote the change, and say in `note` what it "
    "replaced. Wording that a change removes or only recalls is no answer, and neither is a term whose time "
    "has run out."
)


def family_subjects(files: Sequence[MeasuredFile], kin: Kin) -> list[Subject]:
    """One for each family. The reader never sees a file that does not count on the day."""
    by_path, subjects = {file.path: file for file in files}, []
    for file in files:
        head, *changes = kin.family(file.path)
        if head != file.path:
            continue
        members = [file, *(by_path[path] for path in changes if kin.counts(path))]
        lines = kin.lines_about([head])
        about = "\n".join([_ABOUT.format(day=kin.day), *lines]) if lines else ""
        subjects.append(Subject(head, members, about))
    return subjects


def note_changes(row: Row, kin: Kin, *, as_family: bool) -> None:
    links = kin.links_about([row.path])
    if not as_family:
        links = [link for link in links if row.path in (link.path, link.target)]
    row.amended_by = list(dict.fromkeys(link.path for link in links if link.path != row.path))
    row.changes = list(dict.fromkeys(link.describe(kin.day if as_family else None) for link in links))
    for link in links if as_family else ():
        for cell in row.cells.values() if link.doubt else ():
            cell.doubt(f"About the change in {link.path}: {link.doubt}")
