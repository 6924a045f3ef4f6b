"""A copy of a Word draft, with a comment on each faulty sentence."""

import copy
import io
import re
from bisect import bisect_right
from itertools import accumulate
from typing import Any
from zipfile import BadZipFile

import docx
from docx.document import Document as WordDocument
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from docx.text.run import Run
from rapidfuzz.fuzz import partial_ratio_alignment

from loccit._answers.check.drafts.inputs import Draft
from loccit._answers.check.drafts.wording import left_unjudged, remarks, summary
from loccit._answers.check.records import Report
from loccit._errors import InputError
from loccit._sources.document import Span
from loccit._store.markdown import shorten

_AUTHOR = "Loccit"
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# The reader adds footnote marks and list numbers, so a sentence need not be in the file letter for letter.
_LEAST_LIKENESS = 85
_CLOSING = re.compile(r"[.!?:;\"”’)\]]*")
_OPENING_MARKS = '"“‘(['
_SHOWN = 120


def open_word(draft: Draft) -> WordDocument:
    try:
        return docx.Document(io.BytesIO(draft.data))
    except (BadZipFile, KeyError, OpcError, SyntaxError, ValueError):
        raise InputError(
            f"{draft.name} is not a plain Word document, so it cannot take comments. "
            "Save it from Word as .docx, or write the report as .md."
        ) from None


def commented(draft: Draft, report: Report) -> bytes:
    word = open_word(draft)
    body, overall = _Body(word), summary(draft, report)
    unjudged = {id(checked) for checked in left_unjudged(report)}
    comments: list[tuple[Span, list[str]]] = []
    for checked in report.statements:
        span = body.find(checked.statement.text)
        lines = [f"unjudged: {checked.reason}"] if id(checked) in unjudged else remarks(checked)
        if lines and span:
            comments.append((span, lines))
        elif lines:
            # Word allows no comment in a header, and this library none in a footnote.
            overall += [f'On "{shorten(checked.statement.text, _SHOWN)}":', *lines]
    opening = body.opening()
    for span, lines in [(opening, overall), *comments] if opening else []:
        runs = [Run(element, word._body) for element in body.runs_of(span)]
        word.add_comment(runs, _NOT_XML.sub(" ", "\n".join(lines)), author=_AUTHOR, initials=_AUTHOR[0])
    saved = io.BytesIO()
    word.save(saved)
    return saved.getvalue()


class _Body:
    """The text of a document's runs, in which a sentence is found by its letters and digits."""

    def __init__(self, word: WordDocument) -> None:
        self._element = word.element.body
        self._text = "".join(text.text or "" for text in self._texts())
        self._offsets = [offset for offset, character in enumerate(self._text) if character.isalnum()]
        self._letters = "".join(self._text[offset] for offset in self._offsets)
        self._reached = 0

    def _texts(self) -> list[Any]:
        return list(self._element.iter(qn("w:t")))

    def opening(self) -> Span | None:
        first = next((text.text for text in self._texts() if text.text), None)
        return Span(0, len(first)) if first else None

    def find(self, statement: str) -> Span | None:
        """Statements come in order, so that a sentence that is there twice is found twice."""
        wanted = "".join(filter(str.isalnum, statement))
        if not wanted:
            return None
        start = self._letters.find(wanted, self._reached)
        start = start if start >= 0 else self._letters.find(wanted)
        end = start + len(wanted)
        if start < 0:
            near = partial_ratio_alignment(wanted, self._letters, score_cutoff=_LEAST_LIKENESS)
            if not near:
                return None
            start, end = near.dest_start, near.dest_end
        self._reached = end
        first, last = self._offsets[start], self._offsets[end - 1] + 1
        if statement[0] in _OPENING_MARKS and self._text.endswith(statement[0], 0, first):
            first -= 1
        closing = _CLOSING.match(self._text, last)
        return Span(first, closing.end() if closing else last)

    def runs_of(self, span: Span) -> list[Any]:
        """The first and last run of `span`, which are split where they reach beyond it."""
        for edge in span:
            text, offset = self._at(edge)
            if 0 < offset < len(text.text or ""):
                _split(text, offset)
        return [self._at(offset)[0].getparent() for offset in (span.start, span.end - 1)]

    def _at(self, offset: int) -> tuple[Any, int]:
        texts = self._texts()
        starts = [0, *accumulate(len(text.text or "") for text in texts[:-1])]
        index = bisect_right(starts, offset) - 1
        return texts[index], offset - starts[index]


def _split(text: Any, offset: int) -> None:
    """Make two runs, formatted alike, of the one that holds `text`."""
    run = text.getparent()
    position, twin = run.index(text), copy.deepcopy(run)
    twin[position].text, text.text = text.text[offset:], text.text[:offset]
    for piece in (twin[position], text):
        piece.set(qn("xml:space"), "preserve")
    del run[position + 1 :]
    for child in twin[:position]:
        if child.tag != qn("w:rPr"):
            twin.remove(child)
    run.addnext(twin)
