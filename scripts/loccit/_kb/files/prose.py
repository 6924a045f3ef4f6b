"""Reading and editing the sections of a Markdown file without disturbing the rest of it."""

import re
from typing import NamedTuple

from loccit._store.markdown import Line, heading, scan_lines
from loccit._store.markdown.frontmatter_scanner import find_frontmatter

# Code is matched only to be stepped over: a comment's marks mean nothing inside it.
_FENCE_CODE_OR_COMMENT = re.compile(
    r"^[ \t]*(`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t]*\1|\Z)|`[^`\n]+`|\\<|(<!--.*?-->)", re.DOTALL | re.MULTILINE
)
_RULE = re.compile(r"\s*(?:-{3,}|\*{3,}|_{3,})\s*$")
_LIST_LINE = re.compile(r"[-*+] |  \S")
_LABEL_MARKS = re.compile(r"[-_*`:.]")


def label_key(text: str) -> str:
    """A heading, column or label without its case, padding, hyphens and emphasis."""
    return " ".join(_LABEL_MARKS.sub(" ", text).casefold().split())


def without_comments(text: str) -> str:
    """`text` with its HTML comments removed and its line numbers unchanged."""
    if "-->" not in text:
        return text
    end = text.rindex("-->") + 3
    kept = _FENCE_CODE_OR_COMMENT.sub(lambda m: "\n" * m[2].count("\n") if m[2] else m[0], text[:end])
    return kept + text[end:]


def prose_lines(text: str) -> list[Line]:
    """Every line, blank where it lies in a comment or a code fence."""
    return [
        Line(line.number, "", True) if line.fenced else line for line in scan_lines(without_comments(text))
    ]


class Section(NamedTuple):
    heading_line: int
    lines: list[Line]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines if not _RULE.match(line.text)).strip()


def find_section(lines: list[Line], title: str) -> Section | None:
    """The first section called `title`, up to the next heading of its level or above."""
    wanted, start, level = label_key(title), None, 0
    for index, line in enumerate(lines):
        found = heading(line) if "#" in line.text[:4] else None
        if found and start is not None and found[0] <= level:
            return Section(lines[start].number, lines[start + 1 : index])
        if found and start is None and found[0] > 1 and label_key(found[1]) == wanted:
            start, level = index, found[0]
    return None if start is None else Section(lines[start].number, lines[start + 1 :])


def add_bullet(text: str, title: str, bullet: str) -> str:
    """`text` with a list item at the end of the section `title`, which is created if need be."""
    section = find_section(prose_lines(text), title)
    if not section:
        return f"{text.rstrip()}\n\n## {title}\n\n- {bullet}\n".lstrip()
    lines = text.split("\n")
    filled = (line.number for line in section.lines if lines[line.number - 1].strip())
    last = max((n for n in filled if not _RULE.match(lines[n - 1])), default=section.heading_line)
    added = [f"- {bullet}"]
    if not _LIST_LINE.match(lines[last - 1]):
        added.insert(0, "")
    if last < len(lines) and lines[last].strip():
        added.append("")
    lines[last:last] = added
    return "\n".join(lines).rstrip("\n") + "\n"


class Field(NamedTuple):
    line: int
    value: str


class Block(NamedTuple):
    """A leading `---` block of `Key: value` lines. It need not be valid YAML."""

    fields: dict[str, Field]
    end: int
    """The number of its closing line."""


def leading_block(lines: list[Line]) -> Block | None:
    # People indent the markers of a Status block, too.
    block = find_frontmatter("\n".join(line.text.strip() for line in lines))
    if not block:
        return None
    fields: dict[str, Field] = {}
    for line in lines[block.first_line - 1 : block.closing_line - 1]:
        if heading(line):
            return None  # the markers are rules around a section
        key, colon, value = line.text.partition(":")
        if colon and not key[:1].isspace():
            value = value.strip()
            is_quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
            fields.setdefault(label_key(key), Field(line.number, value[1:-1] if is_quoted else value))
    return Block(fields, block.closing_line)
