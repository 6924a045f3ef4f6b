"""The whole gate, and the gaps that it leaves."""

from collections.abc import Callable, Iterable, Mapping

from loccit._pack.gate.audit_rows import ANCHOR_ROW, audit_rows
from loccit._pack.gate.case import Case
from loccit._pack.gate.finding_rows import finding_rows
from loccit._pack.gate.folder_rows import folder_rows, inventory_rows
from loccit._pack.gate.note_rows import low_note_gap, note_rows
from loccit._pack.model.layout import MANIFEST
from loccit._pack.model.row import Problem, Row, merged
from loccit._pack.render.page import View
from loccit._sources.folder.survey import Survey
from loccit._sources.folder.volume import Volume

_SCRUB_ROW = 27


def derive_gate(case: Case) -> list[Row]:
    rows = [*note_rows(case), *folder_rows(case), *audit_rows(case.view)]
    rows += _rows_of_any_pack(case.view, case.survey, case.read, case.hashes, case.volumes)
    return sorted(rows, key=lambda row: row.number)


def derive_parent_gate(
    parts: list[list[Row]],
    view: View,
    survey: Survey,
    read: Callable[[str], bytes | None],
    files: Iterable[str],
) -> list[Row]:
    """A part is not asked the anchors that are about other parts, so the parent answers for them."""
    anchors = [row for row in audit_rows(view) if row.number == ANCHOR_ROW]
    return merged([*parts, anchors + _rows_of_any_pack(view, survey, read, files)])


def _rows_of_any_pack(
    view: View,
    survey: Survey,
    read: Callable[[str], bytes | None],
    files: Iterable[str],
    volumes: Mapping[str, Volume] | None = None,
) -> list[Row]:
    scrub = _scrub_row(view, read, files)
    return [*inventory_rows(survey, view.settings), *finding_rows(view, survey, read, volumes), scrub]


def _scrub_row(view: View, read: Callable[[str], bytes | None], files: Iterable[str]) -> Row:
    if not view.settings.medical:
        return Row(_SCRUB_ROW, "not a medical pack")
    if not view.redactor.redacts:
        return Row(_SCRUB_ROW, "", [Problem("", "no scrub has run")])
    hits = view.redactor.hits({file: read(file) or b"" for file in {*files, MANIFEST}})
    problems = [Problem(file, f"the scrub found PHI: {snippet}") for file, snippet in sorted(hits.items())]
    evidence = "disabled by no-scrub" if "no-scrub" in view.settings.redaction else "nothing found"
    return Row(_SCRUB_ROW, evidence, problems)


def disclosures(view: View, survey: Survey) -> list[str]:
    """What stands under Gaps even when every row passes."""
    reviewed = [link for link in survey.inventory.skipped_symlinks if link.path in view.settings.acknowledged]
    return [
        *(low_note_gap(note) for note in view.record.notes if note.confidence == "LOW"),
        *(f"{link.path}: symlink refused ({link.reason}), and reviewed" for link in reviewed),
    ]


def gaps_of(rows: list[Row], disclosed: list[str]) -> list[str]:
    """What is wrong with the files comes before what no model has judged."""
    ordered = sorted(rows, key=lambda row: (row.needs_model, row.judged))
    return list(dict.fromkeys([*(str(problem) for row in ordered for problem in row.problems), *disclosed]))
