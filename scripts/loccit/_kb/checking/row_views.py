"""Adding to evidence rows, as commands print them, what their checks say."""

from collections.abc import Sequence

from loccit._kb.checking.checks import Checks
from loccit._kb.evidence.rows import RowView
from loccit._kb.files.project import Project

SOURCE_CHANGED = "the source has changed since it was read, and may no longer mean this"


def add_standing(project: Project, rows: Sequence[RowView]) -> None:
    names = [row["id"] for row in rows]
    checks = Checks(project, names)
    for row in rows:
        [result] = checks.of_rows([row["id"]])
        row["verdict"] = result.standing
        row["doubts"] += result.objections
        if row["id"] in checks.freshness.broken:
            row.setdefault("problem", "the quote is no longer in the source")
        elif row["id"] in checks.freshness.changed:
            row["doubts"].append(SOURCE_CHANGED)
