"""Building the offline site."""

from dataclasses import dataclass, field

from loccit._errors import InputError, RefusalError
from loccit._evidence.finding import Finding
from loccit._kb.checking.results import Tally, tally
from loccit._kb.files.checks import build_faults, unresolved
from loccit._kb.files.pages import Page, load_pages
from loccit._kb.files.project import LANDING, Project
from loccit._kb.site.markdown import SITE
from loccit._kb.site.pages import SitePages
from loccit._kb.site.publication import Publication
from loccit._store.files import is_relative_inside

MANIFEST = f"{SITE}/.loccit-site.json"


@dataclass
class Site:
    faults: list[Finding]
    pages: int = 0
    evidence_rows: int = 0
    withheld: dict[str, str] = field(default_factory=dict)
    withheld_passages: int = 0
    broken: list[str] = field(default_factory=list)
    """The published rows whose quote is no longer in its source."""
    changed: list[str] = field(default_factory=list)
    """The other published rows whose source has changed."""
    meaning: Tally = field(default_factory=lambda: tally([]))


def build_site(project: Project, *, everything: bool = False) -> Site:
    project.require_setup()
    with project.change():
        return stage_site(project, everything=everything)


def stage_site(project: Project, *, everything: bool = False) -> Site:
    """Add the site to the current change. With any fault, the site stays as it was."""
    pages = load_pages(project)
    publication = Publication(project, everything=everything)
    withheld = {page.path: why for page in pages if (why := publication.objection_to(page))}
    shown = [page for page in pages if page.path not in withheld]
    builder = SitePages(project, publication, pages, shown)
    files = builder.render()
    faults = [*build_faults(project, pages), *builder.renderer.faults]
    for row, line in Page(LANDING, project.read(LANDING) or "").citations.items():
        faults += unresolved(project, LANDING, line, [row])
    if faults:
        return Site(sorted(faults))
    _replace_files(project, files)
    checks, rows = builder.checks, publication.rows
    return Site(
        [],
        len(shown),
        len(rows),
        withheld,
        builder.renderer.withheld_passages,
        broken=[row for row in rows if row in checks.freshness.broken],
        changed=[row for row in rows if row in checks.freshness.changed],
        meaning=tally(checks.of_all(shown, rows)),
    )


def _replace_files(project: Project, files: dict[str, str]) -> None:
    manifest = project.document(MANIFEST, {"files": []})
    ours = manifest["files"]
    if not isinstance(ours, list) or not all(
        isinstance(name, str) and is_relative_inside(name) for name in ours
    ):
        raise InputError(f".context/{MANIFEST} is damaged. Delete .context/{SITE}/, then build again.")
    for name in files.keys() - set(ours):
        if project.read_bytes(f"{SITE}/{name}") is not None:
            raise RefusalError(
                f".context/{SITE}/{name} was not written by Loccit. Move it, then build again."
            )
    for name in set(ours) - files.keys():
        project.delete(f"{SITE}/{name}")
    for name, text in files.items():
        project.write(f"{SITE}/{name}", text)
    manifest["files"] = sorted(files)
