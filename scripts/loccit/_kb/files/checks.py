"""The checks that both the site build and the review make, and how their findings are shown."""

from collections.abc import Iterator

from loccit._evidence.finding import Finding
from loccit._kb.files.pages import Page, topic_slugs
from loccit._kb.files.project import Project
from loccit._kb.files.shapes import EVIDENCE, LEDGER, SHAPES, SOURCE_MAP, id_ranges, ids_in


def finding_line(finding: Finding) -> str:
    return f".context/{finding.path}:{finding.line}: {finding.message}"


def finding_json(finding: Finding) -> dict[str, object]:
    return {"path": f".context/{finding.path}", **finding.json_fields("line", "check", "message")}


def unresolved(project: Project, path: str, line: int, cited: list[str]) -> Iterator[Finding]:
    rows = project.table(EVIDENCE).by_key
    if missing := [row for row in cited if row not in rows]:
        message = (
            f"{id_ranges(missing)} is not in the evidence index. Cite a row that exists, or mark it TBD-cite."
        )
        yield Finding(path, line, "unresolved-id", message)


def build_faults(project: Project, pages: list[Page]) -> Iterator[Finding]:
    """Malformed Status blocks, tables that cannot be read, and citations that lead nowhere."""
    slugs, rows = set(topic_slugs(project)), project.table(EVIDENCE).by_key
    for page in pages:
        for line, message in page.status_problems(required=page.is_index and page.slug in slugs):
            yield Finding(page.path, line, "status", message)
        by_line: dict[int, list[str]] = {}
        for row, line in page.citations.items():
            if row not in rows:
                by_line.setdefault(line, []).append(row)
        for line, cited in by_line.items():
            yield from unresolved(project, page.path, line, cited)
    for shape in SHAPES:
        table = project.table(shape)
        if table.foreign_table:
            yield Finding(shape.path, table.foreign_table, "table", table.header_problem)
        for entry in table.entries if shape not in (EVIDENCE, SOURCE_MAP, LEDGER) else ():
            yield from unresolved(project, shape.path, entry.line, ids_in(" ".join(entry.cells.values())))
