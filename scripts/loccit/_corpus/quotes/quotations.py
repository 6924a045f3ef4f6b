"""Finding the quotations in a draft, with the words around each that may name its source."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from loccit._evidence.sentences import sentence_starts
from loccit._store.markdown import scan_lines

MARKER = re.compile(r"`?\\?\[(?:V|AP|AR|AE|BT)\\?\]`?")
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_BLOCKQUOTE = re.compile(r"[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+)?(?:>[ \t]?)+")
_STARTS_BLOCK = re.compile(r"\s*(?:[-*+]\s|\d+[.)]\s|#{1,6}\s|\|)")
_QUOTE_MARK = re.compile('["“”„«»「」]')
_CLOSERS = {"“": '”"', "„": '“”"', "«": "»", "「": "」", '"': '"”'}
# Quotation marks in code, in an HTML tag or in a link's title quote nothing.
_NOT_PROSE = re.compile(
    r"`[^`\n]*\"[^`\n]*`|</?[a-zA-Z][^<>\n]*=[^<>\n]*>|(?<=\])\([^()\s]+\s+\"[^\"\n]*\"\)"
)
_ATTRIBUTION_LINE = re.compile(r"\s*[*_]*(?:[—–―]|--|\(.*\)[\s.*_]*$|Source:)")
# A citation holds a digit, a quoted section or a capital; an aside in the source's own words seldom does.
_CITATION = r"\((?=[^()]*[\dA-Z\"“])(?:[^()]|\([^()]*\))*\)"
_TRAILING_CITATION = re.compile(rf"(?:{_CITATION}|\[\^?\d+\])[\s.*_]*\Z")
_DASHED_NAME = re.compile(r"(?<=[.!?\"”*_])\s+(?:[—–―]|--)\s*[*_]*[A-Z][^\n]{0,120}\Z")
# A citation or a credit after a full stop still belongs to the sentence before it.
_OPENS_CREDIT = re.compile(r"[*_`\\]*[(\[—–-]")
_LIST_MARK = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s")
_CODE_SPAN = re.compile(r"`[^`\n]*`")
_LONGEST_TITLE_WORDS = 8
_FEWEST_TITLE_CAPITALS = 3
_SHORTEST_PASSAGE = 12
_FEWEST_PASSAGE_WORDS = 4
# How far from a blockquote's text its credit is sought.
_CREDIT_BLOCKS = 20
_CREDIT_CHARACTERS = 400
# More words than this around a blockquote's quoted spans are its text, and no credit.
_LONGEST_CREDIT_WORDS = 12
# An apostrophe inside a word neither opens nor closes a quotation.
_SINGLE_QUOTED = re.compile(
    r"(?<![^\s(\[*_:—])['‘]((?=[^\W\d])(?:[^'‘’\0]|(?<=\w)['’](?=\w)){1,2000}?)['’](?!\w)"
)
_REACH = 1_500


@dataclass
class DraftQuotation:
    line: int
    text: str
    # The sentence without its quoted passages, split at this one.
    before: str = ""
    after: str = ""
    # The words up to the neighbouring quotations, and all those before the sentence's first.
    lead_in: str = ""
    follow_on: str = ""
    opening: str = ""
    # Everything in the sentence, quoted passages included.
    sentence: str = ""
    block: bool = False
    # For a blockquote, longer readings of it, in case what looks like a citation is the source's own text.
    alternatives: list[str] = field(default_factory=list)


def quoted_spans(text: str) -> list[tuple[int, int]]:
    """The outermost quoted spans, marks included. A stray mark does not shift the pairs after it."""
    text = _NOT_PROSE.sub(lambda match: " " * len(match[0]), text)
    spans: list[tuple[int, int]] = []
    opened: list[int] = []
    for match in _QUOTE_MARK.finditer(text):
        at, mark = match.start(), match[0]
        # Emphasis may stand between a mark and the character before it.
        before = text[max(at - len("**") - 1, 0) : at].rstrip("*_")[-1:] or " "
        after = text[at + 1 : at + 2] or " "
        opens = mark == '"' and (before.isspace() or before in "([") and (after.isalnum() or after in "*_[")
        if opened and mark in _CLOSERS[text[opened[-1]]] and not opens:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, at + 1))
        elif mark in _CLOSERS and not (mark == '"' and before.isdigit()):
            opened.append(at)
    return spans


def word_count(text: str) -> int:
    """Scripts without spaces count two characters as a word."""
    spaced, unspaced = re.subn(f"[{UNSPACED}]", " ", text)
    return sum(any(map(str.isalnum, word)) for word in spaced.split()) + unspaced // 2


def is_title(text: str) -> bool:
    initials = [word.lstrip("*_('‘[")[:1] for word in text.split() if any(map(str.isalnum, word))]
    capitalised = sum(map(str.isupper, initials))
    lowercase = len(initials) - capitalised
    return len(initials) <= _LONGEST_TITLE_WORDS and capitalised >= _FEWEST_TITLE_CAPITALS and lowercase <= 1


def is_passage(text: str) -> bool:
    """Whether quoted text is long enough to be a quotation rather than a term, and is no title."""
    return len(text) >= _SHORTEST_PASSAGE and word_count(text) >= _FEWEST_PASSAGE_WORDS and not is_title(text)


@dataclass
class Block:
    line: int
    text: str
    quoted: bool


def blocks_in(text: str) -> list[Block]:
    """Paragraphs, list items and blockquote paragraphs. A fenced draft is prose like any other."""
    # Each block's first line number, its lines, and whether it is a blockquote.
    blocks: list[tuple[int, list[str], bool]] = []
    open_block = False
    for line in scan_lines(text):
        prefix = _BLOCKQUOTE.match(line.text)
        content = line.text[prefix.end() if prefix else 0 :]
        if not content.strip() or content.lstrip().startswith(("```", "~~~", "[!")):
            open_block = False
            continue
        # Markdown lets a blockquote run on without its `>`.
        if open_block and (blocks[-1][2] or not prefix) and not _STARTS_BLOCK.match(content):
            blocks[-1][1].append(content)
        else:
            blocks.append((line.number, [content], bool(prefix)))
        open_block = not content.startswith("#")
    return [Block(number, "\n".join(lines), quoted) for number, lines, quoted in blocks]


def quotations_in(text: str) -> Iterator[DraftQuotation]:
    blocks = blocks_in(text)
    introduction = ""
    for number, block in enumerate(blocks):
        if block.quoted:
            following = next(
                (b for b in blocks[number + 1 : number + _CREDIT_BLOCKS] if _ends_quote(b)), None
            )
            credit = following.text if following and _ATTRIBUTION_LINE.match(following.text) else ""
            yield from _from_blockquote(block, introduction, credit)
        else:
            # A list item may take its source from the line that introduces the list.
            listed = _STARTS_BLOCK.match(block.text) or block.text.lstrip("*_ ").startswith(('"', "“"))
            inherited = introduction if listed and introduction.rstrip("*_ ").endswith(":") else ""
            yield from inline_quotations(block, inherited)
            if not (inherited and listed):
                masked = _masked(block.text, quoted_spans(block.text))
                introduction = block.text[_sentence_around(masked, len(masked.rstrip()), len(masked))[0] :]


def single_quoted_in(text: str) -> Iterator[DraftQuotation]:
    """Spans in single marks outside any other quotation. Apostrophes make them too unsure to judge."""
    for block in (block for block in blocks_in(text) if not block.quoted):
        prose = _CODE_SPAN.sub("\0", _masked(block.text, quoted_spans(block.text)))
        for match in _SINGLE_QUOTED.finditer(prose):
            yield DraftQuotation(block.line + prose.count("\n", 0, match.start()), match[1])


def _ends_quote(block: Block) -> bool:
    return not block.quoted or bool(_ATTRIBUTION_LINE.match(block.text))


def _masked(text: str, spans: list[tuple[int, int]]) -> str:
    """`text` with each quoted span blanked. One that ends a sentence leaves \\x01 in its last place."""
    parts, position = [], 0
    for start, end in spans:
        last = "\x01" if text[start + 1 : end - 1].rstrip("*_").endswith((".", "!", "?")) else "\0"
        parts += [text[position:start], "\0" * (end - start - 1), last]
        position = end
    return "".join([*parts, text[position:]])


def _sentence_around(masked: str, start: int, end: int) -> tuple[int, int]:
    first, last = max(start - _REACH, 0), min(end + _REACH, len(masked))
    nearby = masked[first:last].replace("\x01", ".")
    for opening in [first + offset for offset in sentence_starts(nearby)]:
        if _OPENS_CREDIT.match(masked, opening):
            continue
        if opening <= start:
            first = opening
        elif opening >= end:
            return first, opening
    return first, last


def inline_quotations(block: Block, introduction: str = "") -> Iterator[DraftQuotation]:
    text = block.text
    spans = quoted_spans(text)
    masked = _masked(text, spans)
    # Short quoted spans stay legible: they may be the title that names the source.
    words = _masked(text, [(s, e) for s, e in spans if is_passage(text[s + 1 : e - 1])]).replace("\x01", "\0")
    for start, end in spans:
        first, last = _sentence_around(masked, start, end)
        before, after = f"{introduction} {words[first:start]}", words[end:last]
        yield DraftQuotation(
            block.line + text.count("\n", 0, start),
            text[start + 1 : end - 1],
            before=before.replace("\0", ""),
            after=after.replace("\0", ""),
            lead_in=before.rpartition("\0")[2],
            follow_on=after.partition("\0")[0],
            opening=before.partition("\0")[0],
            sentence=f"{introduction} {text[first:last]}",
        )


def _from_blockquote(block: Block, introduction: str, credit: str) -> Iterator[DraftQuotation]:
    lines = block.text.split("\n")
    cut = next((n for n, line in enumerate(lines) if _ATTRIBUTION_LINE.match(line)), len(lines))
    whole = _LIST_MARK.sub("", MARKER.sub("", "\n".join(lines[:cut]))).strip()
    body, credit = whole, " ".join([*lines[cut:], credit])
    for ending in (_DASHED_NAME, _TRAILING_CITATION, _TRAILING_CITATION):
        if tail := ending.search(body, max(len(body) - _CREDIT_CHARACTERS, 0)):
            body, credit = body[: tail.start()].rstrip(), f"{tail[0]} {credit}"
    spans = quoted_spans(body)
    outside = _masked(body, spans).replace("\0", "").replace("\x01", "")
    if spans and body.lstrip("*_ ")[0] in _CLOSERS and word_count(outside) <= _LONGEST_CREDIT_WORDS:
        texts, credit = [body[start + 1 : end - 1] for start, end in spans], f"{outside} {credit}"
    else:
        texts = [body]
    for text in filter(None, texts):
        yield DraftQuotation(
            block.line,
            text,
            before=introduction,
            after=credit,
            lead_in=introduction,
            follow_on=credit,
            opening=introduction,
            sentence=f"{introduction} {text} {credit}",
            block=True,
            alternatives=[] if whole == body else [whole],
        )
