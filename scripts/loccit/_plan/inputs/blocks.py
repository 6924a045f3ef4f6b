"""Planning documents as blocks: headings, labelled lines, bullets, paragraphs, tables and code.

Labels are lines rather than CommonMark paragraphs, and tables may be ragged, so a Markdown parser
would merge or discard just what these formats depend on.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from loccit._plan.inputs.findings import Findings
from loccit._plan.inputs.words import fold
from loccit._store.markdown import Line, code_span, one_line, scan_lines, shorten
from loccit._store.markdown.table_scanner import is_table_row

# Every folded spelling of a label, with the field it stands for.
Labels = Mapping[str, str]

# What a bold label that no format knows stands for.
UNKNOWN_LABEL = "?"

_NESTED_INDENT = 2
_TAB_WIDTH = 4
_LONGEST_EXCERPT = 40

# Fences and code spans are matched only so that a `<!--` inside them opens no comment.
_FENCE_SPAN_OR_COMMENT = re.compile(
    r"^[ \t]*(```+|~~~+)[^`\n]*\n.*?^[ \t]*\1|`[^`\n]+`|(<!--.*?-->)", re.DOTALL | re.MULTILINE
)
# The one comment that says something: it retires a decision.
_SUPERSEDED_MARKER = re.compile(r"<!--\s*(?:status\s*:\s*)?superseded", re.IGNORECASE)
_QUOTE = re.compile(r"(?:\s*>)+ ?")
# `##Title` is a heading with its space forgotten, but `#12` is not.
_HEADING = re.compile(r" {0,3}(#(?=\s)|#{2,6})(?!#)\s*(.*)")
_CLOSING_MARKS = re.compile(r"\s#+$")
_RULE = re.compile(r"\s*([-*_=])(?:\s*\1){2,}$")
_BULLET = re.compile(r"(\s*)(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?(.*)")
_BOLD_LABEL = re.compile(
    r"""(?P<marks>\*\*|__|\*|_)(?P<name>[^\W_][^*_:]{0,60})
    (?::\s*(?P=marks)        # **Label:** value
      |(?P=marks)\s*:        # **Label**: value
      |(?P=marks)$           # **Label**
      |:(?=.*(?P=marks)$)    # **Label: value**
    )\s*(?P<value>.*)""",
    re.VERBOSE,
)
_PLAIN_LABEL = re.compile(r"([^\W\d_][^:]{0,40}):\s*(.*)")
_NEXT_LABEL_ON_LINE = re.compile(r"\s[|·•]\s+(?=\*\*[^*]{1,40}(?::\*\*|\*\*:))")


@dataclass
class Block:
    kind: Literal["heading", "bullet", "text", "table", "code", "rule"]
    line: int
    text: str
    depth: int = 0  # a heading's level, or a bullet's indent
    label: str = ""  # the field that a known label stands for, or UNKNOWN_LABEL
    value: str = ""  # what follows the label
    bold: bool = False
    rows: list[Line] = field(default_factory=list)

    @property
    def is_nested_bullet(self) -> bool:
        return self.kind == "bullet" and self.depth >= _NESTED_INDENT

    @property
    def excerpt(self) -> str:
        """Enough of the text for a message to point at it."""
        return shorten(self.text, _LONGEST_EXCERPT)

    @property
    def texts(self) -> list[str]:
        """Each row of a table, or else the one text."""
        return [row.text for row in self.rows] if self.kind == "table" else [self.text]


class BlockSection(NamedTuple):
    title: re.Match[str]
    heading: Block
    content: list[Block]


def labels(**spellings: str) -> Labels:
    """From `field="Spelling | Other spelling"` to a table of folded spellings."""
    return {fold(spelling): name for name, listed in spellings.items() for spelling in listed.split("|")}


def read_blocks(text: str, known: Labels, findings: Findings, first_line: int = 1) -> list[Block]:
    """The blocks of `text`, with wrapped lines joined and comments left out."""
    # The extra line is fenced only if a fence was never closed.
    lines = list(scan_lines(_without_comments(text) + "\n"))
    reader = _BlockReader(known)
    for line, following in pairwise(lines):
        reader.feed(line.number + first_line - 1, line.text.rstrip(), line.fenced, following.text)
    for block in reader.blocks:
        if block.kind == "code":
            code = " ".join(
                row.text for row in block.rows if not row.text.lstrip().startswith(("```", "~~~"))
            )
            block.text = code_span(code) if code.strip() else ""
    if lines[-1].fenced:
        findings.add(
            reader.blocks[-1].line, "this code fence is never closed, and hides the rest. Close it.", "error"
        )
    return reader.blocks


def _without_comments(text: str) -> str:
    def blank(match: re.Match[str]) -> str:
        comment = match[2]
        if not comment:
            return match[0]
        kept = one_line(comment) if _SUPERSEDED_MARKER.match(comment) else ""
        return kept + "\n" * comment.count("\n")  # so that line numbers hold

    return _FENCE_SPAN_OR_COMMENT.sub(blank, text) if "<!--" in text else text


class _BlockReader:
    def __init__(self, known: Labels) -> None:
        self.known = known
        self.blocks: list[Block] = []
        self.open: Block | None = None  # the block that the next line may continue
        self.quoted = False

    def feed(self, number: int, text: str, fenced: bool, following: str) -> None:
        if fenced:
            self._add_row("code", Line(number, text, True))
            return
        quote = _QUOTE.match(text)
        text = text[quote.end() :] if quote else text
        if not text or bool(quote) != self.quoted:
            self.open, self.quoted = None, bool(quote)
        if not text:
            return
        if heading := _HEADING.match(text):
            title = _CLOSING_MARKS.sub("", heading[2]).strip()
            self._start(self._labelled(Block("heading", number, title, len(heading[1]))))
            self.open = None
        elif _RULE.match(text):
            self._start(Block("rule", number, ""))
            self.open = None
        elif is_table_row(text, following, in_table=self._in_table):
            self._add_row("table", Line(number, text.strip(), False))
        elif bullet := _BULLET.match(text):
            self._start(
                self._labelled(Block("bullet", number, bullet[2], len(bullet[1].expandtabs(_TAB_WIDTH))))
            )
        else:
            for part in _NEXT_LABEL_ON_LINE.split(text.strip().removesuffix("\\").removesuffix("<br>")):
                self._add_text(self._labelled(Block("text", number, part.strip())))

    @property
    def _in_table(self) -> bool:
        return self.open is not None and self.open.kind == "table"

    def _start(self, block: Block) -> Block:
        self.blocks.append(block)
        self.open = block
        return block

    def _add_row(self, kind: Literal["code", "table"], row: Line) -> None:
        block = self.open
        if block is None or block.kind != kind:
            block = self._start(Block(kind, row.number, ""))
        last = block.rows[-1] if block.rows else None
        # An editor that wraps long lines leaves a row without its last pipe, and the rest without a first.
        is_cut = kind == "table" and last and last.text.startswith("|") and not last.text.endswith("|")
        if last and is_cut and not row.text.startswith("|"):
            block.rows[-1] = last._replace(text=f"{last.text} {row.text}")
        else:
            block.rows.append(row)
            block.text = block.text or row.text

    def _add_text(self, block: Block) -> None:
        previous = self.open
        # A wrapped sentence may happen to put "decision:" at the start of a line.
        follows_lowercase_label = previous and previous.label and previous.text[:1].islower()
        is_field = block.label and (block.bold or not block.text[0].islower() or follows_lowercase_label)
        if previous is None or previous.kind not in ("text", "bullet") or is_field:
            self._start(block)
        else:
            previous.text = f"{previous.text} {block.text}"
            previous.value = f"{previous.value} {block.text}".lstrip()

    def _labelled(self, block: Block) -> Block:
        text = block.text
        if bold := _BOLD_LABEL.match(text):
            name, marks = self.known.get(fold(bold["name"])), bold["marks"]
            before_value = text[: bold.start("value")]
            if name or (":" in before_value and marks in ("**", "__")):
                block.label, block.bold, block.value = name or UNKNOWN_LABEL, True, bold["value"]
                if before_value.count(marks) == 1:  # **Label: value**
                    block.value = block.value.removesuffix(marks)
        elif (plain := _PLAIN_LABEL.match(text)) and fold(plain[1]) in self.known:
            block.label, block.value = self.known[fold(plain[1])], plain[2]
        elif block.kind == "heading":
            block.label = self.known.get(fold(text), "")
        return block


def sections(
    blocks: list[Block], title: re.Pattern[str], is_part: Callable[[Block], bool] | None = None
) -> Iterator[BlockSection]:
    """Each heading that matches `title`, with the blocks up to the next match or the end of its level.

    `is_part` names headings of the same level that still belong to the section.
    """
    matches = {
        index: match
        for index, block in enumerate(blocks)
        if block.kind == "heading" and (match := title.match(block.text.replace("**", "")))
    }
    for start, match in matches.items():
        end, level = start + 1, blocks[start].depth
        while end < len(blocks) and end not in matches:
            block = blocks[end]
            is_beside = block.depth == level and not (is_part and is_part(block))
            if block.kind == "heading" and (block.depth < level or is_beside):
                break
            end += 1
        yield BlockSection(match, blocks[start], blocks[start + 1 : end])
