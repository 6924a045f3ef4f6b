"""Topic pages: their Status block, their citations, and the band that they may claim."""

import posixpath
import re
from collections.abc import Container, Iterator, Mapping
from functools import cached_property
from urllib.parse import unquote

from loccit._kb.files.bands import BANDS, band_in, floor_of, lowest
from loccit._kb.files.project import Project
from loccit._kb.files.prose import find_section, label_key, leading_block, prose_lines
from loccit._kb.files.shapes import ids_in
from loccit._store.files import sha256_of
from loccit._store.markdown import Line, heading

TOPICS = "kb/topics"
STATUS_FIELDS = ("Subject", "Last verified", "Author", "Confidence", "sha", "branch")
LONGEST_SUBJECT = 80
RELATED = "Related Concepts in This KB"
OPEN_QUESTIONS = "Open questions"
UNBACKED = re.compile(r"(?i)\bTBD-cite\b")
PLACEHOLDER = re.compile(r"(?m)^\W*TBD:")
_LINK_TARGET = re.compile(r"(?:\]\(|^ {0,3}\[[^\]]+\]:)\s*(?:<([^>#]+)|([^\s)#]+))", re.MULTILINE)
_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]) |\s*\|")


def index_path(slug: str) -> str:
    return f"{TOPICS}/{slug}/index.md"


def topic_slugs(project: Project) -> list[str]:
    """The folders that have an index page and no topic beneath them."""
    indexes = [path for path in project.files(TOPICS) if path.endswith("/index.md")]
    folders = {posixpath.dirname(path)[len(TOPICS) + 1 :] for path in indexes} - {""}
    groups = {slug[:index] for slug in folders for index, letter in enumerate(slug) if letter == "/"}
    return sorted(folders - groups)


class Page:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.slug = posixpath.dirname(path)[len(TOPICS) + 1 :]
        self.is_index = posixpath.basename(path) == "index.md"
        lines = prose_lines(text)
        self.status = leading_block(lines)
        self.lines = lines[self.status.end :] if self.status else lines

    def field(self, name: str) -> str:
        found = self.status.fields.get(label_key(name)) if self.status else None
        return found.value if found else ""

    def line_of(self, name: str) -> int:
        found = self.status.fields.get(label_key(name)) if self.status else None
        return found.line if found else 1

    @cached_property
    def title(self) -> str:
        titles = (found[1] for line in self.lines if (found := heading(line)) and found[0] == 1)
        return next(titles, self.slug if self.is_index else posixpath.basename(self.path).removesuffix(".md"))

    @cached_property
    def prose(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the words below the Status block, and with nothing else."""
        body = self.text.split("\n")[self.status.end if self.status else 0 :]
        return sha256_of(" ".join(" ".join(body).split()))[:16]

    @cached_property
    def citations(self) -> dict[str, int]:
        """Each evidence row that the page names, with the line of its first mention."""
        found: dict[str, int] = {}
        for line in self.lines:
            for identifier in ids_in(line.text):
                found.setdefault(identifier, line.number)
        return found

    @property
    def has_unbacked_claims(self) -> bool:
        # The plain search is much faster, and rules out most pages.
        return "tbd-" in self.prose.lower() and bool(UNBACKED.search(self.prose))

    @cached_property
    def links(self) -> set[str]:
        """The paths that the page links to, relative to `.context/`."""
        targets = (unquote(match[1] or match[2]) for match in _LINK_TARGET.finditer(self.prose))
        return {posixpath.normpath(posixpath.join(posixpath.dirname(self.path), path)) for path in targets}

    def section(self, title: str) -> str | None:
        found = find_section(self.lines, title)
        return found.text if found else None

    def paragraphs(self) -> Iterator[Line]:
        """Each paragraph, list item and table row, joined into one line."""
        current: list[Line] = []
        for line in (*self.lines, Line(0, "", False)):
            ends = not line.text.strip() or heading(line)
            if current and (ends or _ITEM.match(line.text)):
                yield Line(current[0].number, " ".join(part.text.strip() for part in current), False)
                current = []
            if not ends:
                current.append(line)

    def ceiling(self, project: Project, open_questions: Container[str]) -> tuple[str, str]:
        """The highest band that the page may claim, and why."""
        if self.has_unbacked_claims:
            return "speculative", "it has a TBD-cite"
        band = floor_of(project, self.citations)
        if band == "high" and any(question in open_questions for question in ids_in(self.prose, "Q")):
            return "medium", "it lists an open question"
        if not self.citations:
            return band, "it cites no evidence"
        return band, f"its lowest cited band is {band}"

    def band(self, project: Project, open_questions: Container[str]) -> str:
        """What the page claims, lowered to what it may claim."""
        ceiling = self.ceiling(project, open_questions)[0]
        if not self.status:
            return ceiling
        return lowest([ceiling, band_in(self.field("Confidence")) or "speculative"])

    def status_problems(self, *, required: bool) -> Iterator[tuple[int, str]]:
        if not self.status:
            if required or self.prose.lstrip().startswith("---\nSubject"):
                fields = ", ".join(STATUS_FIELDS)
                yield 1, f"no Status block. Open the page with {fields} between two --- lines."
            return
        if missing := [name for name in STATUS_FIELDS if not self.field(name)]:
            yield 1, f"the Status block lacks {', '.join(missing)}. Fill it in."
        if len(self.field("Subject")) > LONGEST_SUBJECT:
            yield self.line_of("Subject"), f"Subject is over {LONGEST_SUBJECT} characters. Shorten it."
        claimed = self.field("Confidence")
        if claimed and not band_in(claimed) and not claimed.startswith("TBD"):
            yield self.line_of("Confidence"), f"unknown band {claimed!r}. Use one of {', '.join(BANDS)}."

    def with_status(self, values: Mapping[str, str]) -> str:
        """The page's text with these Status fields set. A page without the block gains one."""
        lines = self.text.split("\n")
        if not self.status:
            block = [f"{name}: {value}" for name, value in values.items()]
            return "\n".join(["---", *block, "---", "", *lines])
        added = []
        for name, value in values.items():
            found = self.status.fields.get(label_key(name))
            if not found:
                added.append(f"{name}: {value}")
            elif found.value != value:
                lines[found.line - 1] = f"{lines[found.line - 1].partition(':')[0]}: {value}"
        lines[self.status.end - 1 : self.status.end - 1] = added
        return "\n".join(lines)


def load_page(project: Project, path: str) -> Page:
    return Page(path, project.read(path) or "")


def load_pages(project: Project, slug: str | None = None) -> list[Page]:
    """Every page, or the index and sub-pages of one topic."""
    if slug is None:
        return [load_page(project, path) for path in project.files(TOPICS)]
    folder = f"{TOPICS}/{slug}"
    return [load_page(project, path) for path in project.files(folder) if posixpath.dirname(path) == folder]
