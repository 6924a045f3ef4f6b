"""What the site may show: nothing speculative, and nothing low that no open question guards."""

from collections.abc import Iterable

from loccit._kb.files.bands import band_in, band_of, floor_of, lowest, open_questions
from loccit._kb.files.pages import UNBACKED, Page
from loccit._kb.files.project import Project
from loccit._kb.files.shapes import EVIDENCE, GLOSSARY, Shape, ids_in
from loccit._kb.files.tables import Entry


class Publication:
    def __init__(self, project: Project, *, everything: bool) -> None:
        self._project, self._everything = project, everything
        self._questions = open_questions(project)
        self._questioned = {
            row for each in self._questions.values() for row in ids_in(" ".join(each.cells.values()))
        }
        rows = project.table(EVIDENCE).by_key
        self.rows = {key: row for key, row in rows.items() if not self._objection(band_of(row), [key])}

    def _objection(self, band: str, cited: Iterable[str], text: str = "") -> str | None:
        if self._everything or band in ("medium", "high"):
            return None
        if band == "speculative":
            return "it is speculative"
        is_guarded = self._questioned.intersection(cited) or self._questions.keys() & ids_in(text, "Q")
        return None if is_guarded else "it is low, and no open question names its evidence"

    def objection_to(self, page: Page) -> str | None:
        """Why a whole page stays off the site. One without a Status block is judged passage by passage."""
        if not page.status:
            if page.citations or page.is_index:
                return None
            return self._objection("speculative", [])
        band = band_in(page.field("Confidence")) or "speculative"
        return self._objection(band if page.citations else "speculative", page.citations, page.prose)

    def shows(self, text: str) -> bool:
        """Whether a paragraph, list item or table row may appear."""
        return self._everything or (
            not UNBACKED.search(text) and all(row in self.rows for row in ids_in(text))
        )

    def shows_entry(self, shape: Shape, entry: Entry) -> bool:
        text = " ".join(entry.cells.values())
        if shape is GLOSSARY and self._objection(band_of(entry), ids_in(text), text):
            return False
        return self.shows(text) and (self._everything or bool(ids_in(text)))

    def band_shown(self, page: Page) -> str:
        """The band of what remains of a page."""
        if self._everything:
            return page.band(self._project, self._questions)
        limits = [floor_of(self._project, (row for row in page.citations if row in self.rows))]
        if self._questions.keys() & ids_in(page.prose, "Q"):
            limits.append("medium")
        return lowest([*limits, band_in(page.field("Confidence")) or "high"])
