"""The cited lines of a note or a report. Generated servers embed some of this: standard library only."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from loccit._evidence.search.ranking import Passage
from loccit._pack.render.note_text import Bullet, parse_body
from loccit._store.markdown import one_line, unescape, without_bold
from loccit._store.markdown.frontmatter_scanner import cut_frontmatter
from loccit._store.markdown.table_scanner import is_empty_row

_STATED_CONFIDENCE = re.compile(r"^confidence:(.*)", re.MULTILINE)
_ESCAPES = re.compile(r"[\\\s]")
_LEVEL = re.compile(r"\b(?:HIGH|MEDIUM|LOW)\b")
_CITATION = re.compile(r"\(((?:L\d|p\d|¶\d|[^()!]+![A-Z]+\d)[^()]*)\)")
_ENTRY_START = re.compile(r"(?:[-*+]|\d+\.) +|(?=\||\*\*)")
_NOTE_LINK = re.compile(
    r"(?<!\\)\[((?:[^\[\]\\]|\\.)*)\]\(<?([^()<>]+)>?\)(?: → src)?(?: \(((?:[^()]|\([^()]*\))+)\))?"
)
_DEFINED_TERM = re.compile(r"\|? *(?:\*\*(.+?):?\*\*|`(.+?)`|(.{1,80}?)(?::| [—–|-]) )")


class NoteLines(NamedTuple):
    confidence: str
    purpose: Bullet
    key_content: list[Bullet]
    references: list[Bullet]
    # Whether an upgrade carried it over from another tool's pack.
    carried_over: bool

    def passages(self, path: str) -> list[Passage]:
        # An extractive note on a short file repeats its purpose as key content.
        is_repeated = any(self.purpose.text in line.text for line in self.key_content)
        lines = self.key_content if is_repeated else [self.purpose, *self.key_content]
        return [Passage(line.loc, line.text, path) for line in lines if line.text]

    def without(self, claims: list[str]) -> "NoteLines":
        """These lines, less those that show one of `claims`."""
        gone = {_ESCAPES.sub("", claim) for claim in claims}

        def kept(lines: list[Bullet]) -> list[Bullet]:
            return [line for line in lines if _ESCAPES.sub("", line.text) not in gone]

        [purpose] = kept([self.purpose]) or [Bullet("", "", "")]
        return self._replace(
            purpose=purpose, key_content=kept(self.key_content), references=kept(self.references)
        )


def read_note(text: str) -> NoteLines:
    """Needs no valid YAML, which a note that another tool's model wrote may lack."""
    front, body = cut_frontmatter(text)
    note = parse_body({}, body)
    level = _LEVEL.search(" ".join([*_STATED_CONFIDENCE.findall(front), note.prose("Confidence")]).upper())
    purpose = one_line(note.prose("Purpose"))
    inline = _CITATION.search(purpose)
    return NoteLines(
        level[0] if level else "LOW",
        Bullet("", note.purpose_loc or (inline[1] if inline else ""), purpose),
        note.cited("Key content"),
        note.cited("References out"),
        "\nwritten_by: imported\n" in front,
    )


def report_entries(text: str) -> list[tuple[str, str]]:
    """Each bullet (with the lines below it), table row or paragraph of a report, and its heading."""
    entries: list[tuple[str, list[str]]] = []
    title, is_open = "", False
    for line in cut_frontmatter(text)[1].splitlines():
        start = _ENTRY_START.match(line)
        if line.startswith("#") or not line.strip() or is_empty_row(line):
            title, is_open = line.lstrip("# ") if line.startswith("#") else title, False
        elif start or not is_open:
            entries.append((title, [line[start.end() :] if start else line]))
            is_open = True
        else:
            entries[-1][1].append(line)
    return [(title, "\n".join(lines)) for title, lines in entries]


def glossary_term(entry: str) -> str:
    """The term that an entry defines: `**term** …`, `term: …`, `term — …` or a row's first cell."""
    term = _DEFINED_TERM.match(entry)
    return unescape(term[term.lastindex or 0]).strip("` ") if term else ""


def linked_notes(entry: str) -> list[tuple[str, str]]:
    """The file that each link of a report leads to, with the citation that follows it, if one does."""
    return [(unquote(target).removeprefix(".context/"), loc) for _, target, loc in _NOTE_LINK.findall(entry)]


def without_links(entry: str) -> str:
    plain = _NOTE_LINK.sub(lambda link: f"{link[1]} ({link[3]})" if link[3] else link[1], entry)
    return one_line(unescape(without_bold(plain)))
