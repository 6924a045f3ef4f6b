"""The decoys that go into one order of the judge.

A *twin* is a real statement of that order with one change. Whether the statement is true is not known yet, so
the twin counts only if the judge supports the statement: then a falsified twin must fail, and a reworded one
must pass. A judge that supports nothing would so escape the test. Against that, a few decoys are made from
sentences of the sources, whose truth is known.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from loccit._answers.check.judging.stage import Shown, statement_at
from loccit._answers.check.records import Origin, Statement
from loccit._audit.changes import DENIAL, REWORDED, Change, Replacement, falsified, invented, reworded
from loccit._audit.record import CONTROL, DecoyLabel
from loccit._evidence.passages import cut_to
from loccit._evidence.pinned_sentences import lines_in
from loccit._evidence.sentences import sentences_in
from loccit._sources.document import Span
from loccit._sources.folder.shelf import Shelf
from loccit._store.files import fingerprint

_STATEMENTS_PER_PLANT = 8
_FEWEST_TWINS = 2
_TRIED_PER_PLANT = 6
_PLANTS_PER_CONTROL = 3
_WHOLE_SENTENCE = re.compile(r"(?s)[^\W\d_a-z][^|*_\[\]]{25,280}[.。]")
_LONGEST_SCRAP = 200
_SENTENCES_TRIED = 60
_CONTEXT = 200
_LIST_MARK = re.compile(r"\d+(?:\.\d+)*[.)] +|[-*] +")


class Question(NamedTuple):
    """One statement against some texts."""

    statement: Statement
    texts: tuple[Shown, ...]


class Decoy(NamedTuple):
    """`twin_of` is the index of the question that it was made from."""

    question: Question
    change: Change
    label: DecoyLabel
    twin_of: int | None = None


def twins(shelf: Shelf, questions: Sequence[Question], salt: object) -> list[Decoy]:
    """Their number differs from order to order, so that counting tells a judge nothing."""
    extra = int(fingerprint(salt), 16) % 2
    wanted = max(_FEWEST_TWINS, len(questions) // _STATEMENTS_PER_PLANT) + extra
    drawn = sorted(range(len(questions)), key=lambda index: fingerprint([salt, index]))
    drawn = [index for index in drawn if not questions[index].statement.is_heading]
    false = [
        (index, change)
        for index in drawn[: _TRIED_PER_PLANT * wanted]
        if (
            change := _falsified(
                shelf, questions[index].statement.text, questions[index].texts, [salt, index]
            )
        )
    ]
    plants = dict(sorted(false, key=lambda pair: pair[1].kind == DENIAL)[:wanted])
    true = [
        (i, change) for i in drawn if i not in plants and (change := reworded(questions[i].statement.text))
    ]
    return [
        Decoy(
            questions[index],
            change,
            label_of(change, questions[index], questions[index].statement.loc),
            index,
        )
        for index, change in (*plants.items(), *true[: wanted // _PLANTS_PER_CONTROL + extra])
    ]


def from_sources(shelf: Shelf, questions: Sequence[Question], pairs: int, salt: object) -> list[Decoy]:
    """So many plants and controls, from sentences of the texts that the order shows anyway."""
    candidates = list(islice(_sentences(shelf, questions, salt), _SENTENCES_TRIED))
    false = [
        (question, _falsified(shelf, question.statement.text, question.texts, [salt, turn]))
        for turn, question in enumerate(candidates)
    ]
    false.sort(key=lambda pair: (pair[1] is None, pair[1] is not None and pair[1].kind == DENIAL))
    plants = [
        (question, _disguised(change or invented(question.statement.text, [salt, turn]), question))
        for turn, (question, change) in enumerate(islice(cycle(false), pairs))
    ]
    planted = [question for question, _ in plants]
    candidates.sort(key=lambda question: (reworded(question.statement.text) is None, question in planted))
    controls = [(question, _disguised(Change(REWORDED, ()), question)) for question in candidates]
    return [
        Decoy(question, change, label_of(change, question, _place_of(shelf, question)))
        for question, change in (*plants, *islice(cycle(controls), pairs))
    ]


def evidence_in(shelf: Shelf, texts: Sequence[Shown]) -> str:
    return "\n".join(
        shelf.get([text.path, text.sha256]).document.live_text[start:end]
        for text in texts
        for start, end in text.spans
    )


def _falsified(shelf: Shelf, statement: str, texts: Sequence[Shown], salt: object) -> Change | None:
    # An order stores the words that a change puts in, and a name must not be stored.
    return falsified(statement, evidence_in(shelf, texts), salt, names=not shelf.redactor.redacts)


def _disguised(change: Change, question: Question) -> Change:
    """The change together with a rewording, or else a citation, so that no decoy is a copy of its source."""
    text = question.statement.text
    rewording, origin, end = reworded(text), question.statement.origin, len(text.rstrip("."))
    citation = Replacement(end, end, f" (see {origin.ref[0] if origin else 'above'})")
    extra = [
        one
        for one in (rewording.replacements if rewording else ())
        if all(one.end < other.start or other.end < one.start for other in change.replacements)
    ]
    return Change(change.kind, (*change.replacements, *(extra or [citation])))


def _sentences(shelf: Shelf, questions: Sequence[Question], salt: object) -> Iterator[Question]:
    """Whole sentences of the texts in random order; scraps only if there is none."""
    hosts = {text: question.texts for question in questions for text in question.texts}
    whole, scraps = [], []
    for shown in hosts:
        volume = shelf.get([shown.path, shown.sha256])
        text = volume.document.text
        for within in shown.spans:
            for span in sentences_in(text, within) if volume.genre == "docs" else lines_in(text, within):
                mark = _LIST_MARK.match(text, span.start, span.end)
                words = Span(mark.end() if mark else span.start, span.end)
                if volume.document.marked(words) or not any(map(str.isalpha, volume.words(words))):
                    continue
                # After a colon it may be an item of a list, and not true by itself.
                stands_alone = not text[max(0, span.start - 4) : span.start].rstrip().endswith((":", ";"))
                is_cut = within.start == span.start != 0
                if stands_alone and not is_cut and _WHOLE_SENTENCE.fullmatch(text, *words):
                    whole.append((shown, words))
                else:
                    scraps.append((shown, cut_to(text, words, _LONGEST_SCRAP)))
    for shown, span in sorted(
        whole or scraps, key=lambda found: fingerprint([salt, found[0].path, found[1]])
    ):
        ref = [shown.path, shown.sha256]
        start = shelf.get(ref).document.text.rfind(" ", 0, max(0, span.start - _CONTEXT)) + 1
        origin = Origin(ref, span, (Span(max(start, span.start - 2 * _CONTEXT), span.start),))
        yield Question(statement_at(shelf, origin), hosts[shown])


def _place_of(shelf: Shelf, question: Question) -> str:
    origin = question.statement.origin
    return shelf.get(origin.ref).document.cite(origin.span) if origin else ""


def label_of(change: Change, question: Question, loc: str) -> DecoyLabel:
    origin = question.statement.origin
    source = origin.ref[0] if origin else question.texts[0].path
    return {"kind": CONTROL if change.kind == REWORDED else change.kind, "source": source, "loc": loc}
