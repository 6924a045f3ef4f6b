"""Cutting a draft into statements, so that every sentence, list item and table row is one."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from loccit._answers.check.records import Statement
from loccit._evidence.sentences import sentences_in
from loccit._sources.addresses import CELL_SEPARATOR
from loccit._sources.document import Document, Span
from loccit._store.markdown import one_line, shorten, without_bold

_HEADING = re.compile(r" {0,3}(#{1,6}) +|(?=\*\*[^*.]{1,80}\*\*:?\s*$)")
_ITEM = re.compile(
    r"\s*(?:> ?)*(?:[-*+•◦▪]|\d{1,3}(?:\.\d{1,3})*[.)]|\d{1,2}(?:\.\d{1,2})+(?= +[A-Z])|\(\w{1,4}\))\s+"
)
_FENCE = re.compile(r"\s*(?:```|~~~)")
_UNDERLINE = re.compile(r"(?:={3,}|-{3,})\s*")
_QUOTE_MARK = re.compile(r"(?m)^\s*> ?")
# It leaves code spans alone, as `table[key](x)` is no link.
_LINK = re.compile(r"`[^`\n]+`|\[([^\[\]]*)\]\(([^()\s]*)\)")
_WEB_ADDRESS = re.compile(r"https?://|#")
_LETTERHEAD = re.compile(r"(?i)\**(?:to|from|date|cc|author)\**(?::| \|)[^.]{0,80}\.?$")
_LETTERHEAD_BLOCKS = 12
_REFERS_BACK = re.compile(r"(?:It|Its|He|His|She|Her|They|Their|This|That|These|Those|The same)\b")
_CONTEXT = 300

Form = Literal["heading", "row", "item", "code", "paragraph"]


class Block(NamedTuple):
    form: Form
    span: Span
    # Of a heading: 1 is the highest.
    level: int = 0


def statements_in(document: Document) -> list[Statement]:
    """Text that the writer deleted or hid is no part of the draft."""
    text = document.live_text
    blocks = [block for block in _blocks(document) if any(map(str.isalnum, text[slice(*block.span)]))]
    statements: list[Statement] = []
    headings: dict[int, str] = {}
    lead_in = header = ""
    for position, block in enumerate(blocks):
        words = _plain(text[slice(*block.span)])
        opens_table = block.form == "row" and not header and _heads_table(blocks, position, words)
        if block.form == "heading":
            headings = {level: title for level, title in headings.items() if level < block.level}
        if block.form in ("heading", "paragraph") and not _is_plain_item(text, block, lead_in):
            lead_in = ""
        above = [*headings.values(), lead_in, header if block.form == "row" else ""]
        before = ""
        for span in _pieces(text, block):
            said = _plain(text[slice(*span)])
            if not before and statements and _REFERS_BACK.match(said):
                before = statements[-1].text
            statement = Statement(
                f"`{said.replace('`', ' ').strip()}`" if block.form == "code" else said,
                "\n".join(
                    filter(None, [*(shorten(line, _CONTEXT) for line in above), _within_reach(before)])
                ),
                loc=document.cite(span),
                is_heading=block.form == "heading" or opens_table,
                is_letterhead=position < _LETTERHEAD_BLOCKS and bool(_LETTERHEAD.match(said)),
                block=position,
                form=block.form,
            )
            statements.append(statement)
            before = f"{before} {said}".strip()
        if block.form == "heading":
            headings[block.level] = words
        elif block.form == "paragraph" and words.endswith(":"):
            lead_in = statements[-1].text
        if opens_table or block.form != "row":
            header = f"Columns: {words}" if opens_table else ""
    return statements


def _heads_table(blocks: list[Block], position: int, words: str) -> bool:
    is_first = position == 0 or blocks[position - 1].form != "row"
    has_more = [block.form for block in blocks[position + 1 : position + 2]] == ["row"]
    return is_first and has_more and not any(map(str.isdigit, words))


def _is_plain_item(text: str, block: Block, lead_in: str) -> bool:
    """A list may have no marks, and go on its lead-in's sentence in lower case."""
    return bool(lead_in) and text[slice(*block.span)].lstrip()[:1].islower()


def _within_reach(before: str) -> str:
    """The start of a paragraph often names its document, and its end says what "it" is."""
    half = _CONTEXT // 2
    if len(before) <= _CONTEXT + half:
        return before
    return f"{shorten(before, half)} {before[-_CONTEXT:].partition(' ')[2]}"


def _plain(markdown: str) -> str:
    def link(match: re.Match[str]) -> str:
        if match[1] is None:
            return match[0]
        is_citation = match[2] not in match[1] and not _WEB_ADDRESS.match(match[2])
        return f"{match[1]} ({match[2]})" if is_citation else match[1]

    return one_line(_LINK.sub(link, _QUOTE_MARK.sub("", without_bold(markdown)))).strip("| ")


def _pieces(text: str, block: Block) -> list[Span]:
    if block.form in ("heading", "row", "code"):
        return [block.span]
    pieces: list[Span] = []
    for span in sentences_in(text, block.span, one_paragraph=True):
        words = text[slice(*span)]
        # A citation after the full stop, or the rest of a long quotation, belongs to the sentence before.
        is_citation = words.startswith(("(", "[")) and words.rstrip(".").endswith((")", "]"))
        if pieces and (is_citation or _leaves_quote_open(text, pieces[-1], block.span.end)):
            pieces[-1] = Span(pieces[-1].start, span.end)
        else:
            pieces.append(span)
    return pieces


def _leaves_quote_open(text: str, span: Span, end: int) -> bool:
    words, rest = text[slice(*span)], text[span.end : end]
    is_open = words.count('"') % 2 == 1 and '"' in rest
    return is_open or (words.count("“") > words.count("”") and "”" in rest)


def _blocks(document: Document) -> Iterator[Block]:
    block: Block | None = None
    in_fence = False
    for index, unit in enumerate(document.units):
        span = document.span_of(index, index)
        line = document.live_text[slice(*span)]
        if unit.running:
            continue
        if document.kind == "text" and _FENCE.match(line):
            in_fence, line = not in_fence, ""
        if block and block.form == "paragraph" and document.kind == "text" and _UNDERLINE.fullmatch(line):
            is_title = len(document.units_in(block.span)) == 1
            block = Block("heading", block.span, 2) if is_title else block
        new = Block("code", span) if in_fence else _block_of(document, line, span, is_heading=unit.heading)
        if block and line.strip() and document.kind == "text" and _continues(block, new, line):
            block = block._replace(span=Span(block.span.start, span.end))
            continue
        if block:
            yield block
        block = new if line.strip() else None
    if block:
        yield block


def _continues(block: Block, new: Block, line: str) -> bool:
    if block.form == new.form == "code":
        return True
    return block.form in ("paragraph", "item") and new.form == "paragraph" and not _LETTERHEAD.match(line)


def _block_of(document: Document, line: str, span: Span, *, is_heading: bool) -> Block:
    heading = _HEADING.match(line)
    item = _ITEM.match(line, heading.end() if heading else 0)
    marks = item or heading
    words = Span(span.start + (marks.end() if marks else 0), span.end)
    if heading or is_heading:
        return Block("heading", words, len(heading[1] or "#######") if heading else 1)
    is_table = document.kind != "text" or bool(document.separator)
    if line.lstrip().startswith("|") or (is_table and CELL_SEPARATOR in line):
        return Block("row", span)
    return Block("item" if item else "paragraph", words)
