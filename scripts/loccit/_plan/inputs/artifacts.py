"""Reading back the files in a phase or task folder: contexts, built plans and progress."""

import re
from functools import cached_property
from typing import NamedTuple

from loccit._plan.inputs.blocks import Block, labels, read_blocks
from loccit._plan.inputs.findings import Findings
from loccit._plan.inputs.frontmatter import Frontmatter, read_frontmatter, split_body
from loccit._plan.inputs.project import PlanningFile, PlanningProject, WorkFolder
from loccit._plan.inputs.words import fold

PARTIAL = "partial-awaiting-inventory"
NON_UI = "Non-UI / Deferred Capabilities"

_FENCE = r" {0,3}(?P<fence>```+(?![^\n]*`)|~~~+)(?P<info>[^\n]*)"
_PLACEHOLDER = re.compile(r"[_*](?:No|None|Nenhum)[^\n]*[_*]\.?")
_CONTEXT_TITLE = re.compile(r"^# (?:phase|task)-.* Context$", re.MULTILINE)
_QUOTE_MARK = re.compile(r"^ {0,3}> ?", re.MULTILINE)
_STATUS = labels(status="Status | Estado | Situação")
_COMPLETED = ("completed", "complete", "concluido", "concluida", "completo", "completa")
_NEAR_THE_TOP = 30


class Section(NamedTuple):
    title: str
    line: int  # of the heading
    body: str


def split_sections(text: str, level: int, first_line: int = 1) -> list[Section]:
    """Verbatim sections at one heading level, after an untitled one for the text before them.

    A late phase's context repeats every earlier decision, so this skips from heading to heading.
    """
    text = f"\n{text}"
    found: list[Section] = []
    title, line, start, fence = "", first_line - 1, 0, ""
    for match in re.finditer(rf"\n(?:{'#' * level}[ \t]+(?P<title>[^\n]*)|{_FENCE})", text):
        if match["fence"] and not fence:
            fence = match["fence"]
        elif match["fence"] and match["fence"].startswith(fence) and not match["info"].strip():
            fence = ""
        elif not fence:
            found.append(Section(title, line, text[start + 1 : match.start()]))
            line += text.count("\n", start, match.start() + 1)
            title, start = match["title"].strip(), match.end()
    # A fence left open is closed, or it would swallow whatever follows a copy of this section.
    last_body = f"{text[start + 1 :].rstrip()}\n{fence}".rstrip()
    return [*found, Section(title, line, last_body)]


def is_placeholder(text: str) -> bool:
    return not text.strip() or bool(_PLACEHOLDER.fullmatch(text.strip()))


class Artifact:
    """A Markdown file made of `##` sections."""

    def __init__(self, project: PlanningProject, source: PlanningFile) -> None:
        self.project = project
        self.source = source
        self.path = source.path

    @classmethod
    def at(cls, project: PlanningProject, path: str) -> "Artifact | None":
        source = project.read(path)
        return cls(project, source) if source else None

    @cached_property
    def header(self) -> Frontmatter:
        findings = Findings(self.path)
        header = read_frontmatter(self.source.text, findings)
        self.project.report(findings)
        return header or Frontmatter({}, {})

    @cached_property
    def _sections(self) -> dict[str, Section]:
        body, first_line = split_body(self.source.text)
        sections = reversed(split_sections(body, level=2, first_line=first_line))  # so the first one counts
        return {fold(section.title).lstrip("0123456789 "): section for section in sections}

    def section(self, *titles: str) -> Section | None:
        return next((self._sections[fold(title)] for title in titles if fold(title) in self._sections), None)

    def blocks(self, *titles: str) -> list[Block]:
        section = self.section(*titles)
        if section is None:
            return []
        findings = Findings(self.path)
        blocks = read_blocks(section.body, {}, findings, section.line + 1)
        self.project.report(findings)
        return blocks

    @property
    def is_partial(self) -> bool:
        return self.header.text("state") == PARTIAL

    @property
    def is_context(self) -> bool:
        """Whether this command, or the pipeline it stands in for, wrote the file."""
        if self.header.fields.keys() & {"kind", "phase", "sources_mtime"}:
            return True
        return bool(_CONTEXT_TITLE.search(self.source.text))

    @property
    def task_scope(self) -> str:
        section = self.section("Scope")
        return _QUOTE_MARK.sub("", section.body).strip() if section else ""


def is_completed(project: PlanningProject, folder: WorkFolder) -> bool:
    source = project.read(folder.file("progress.md"))
    if source is None:
        return False
    top = "\n".join(source.text.split("\n", _NEAR_THE_TOP)[:_NEAR_THE_TOP])
    status = next((b for b in read_blocks(top, _STATUS, Findings(source.path)) if b.label == "status"), None)
    if status is None:
        message = f"no `**Status:**` line in the first {_NEAR_THE_TOP}, so the phase counts as not completed."
        project.warn(source.path, 1, message)
        return False
    return fold(status.value).partition(" ")[0] in _COMPLETED
