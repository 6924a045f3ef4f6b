"""Decoys from a source's own sentences: plants that are false, and controls that are true.

Both are put in other words, so that comparing strings tells neither from the other.
"""

import re
from collections.abc import Iterable
from itertools import cycle, islice
from typing import TypedDict

from loccit._audit.changes import (
    DENIAL,
    REWORDED,
    Change,
    Replacement,
    falsified,
    invented,
    is_confirmed,
    replaced,
    reworded,
)
from loccit._audit.record import CONTROL, FEWEST_DECOYS, DecoyLabel
from loccit._evidence.contents import contents_of
from loccit._evidence.passages import cut_to, overlap
from loccit._evidence.pinned_sentences import pinned_sentences_in
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import fingerprint
from loccit._store.markdown import one_line

_ITEMS_PER_PLANT = 12
# The length of a sentence that makes a fair decoy.
_SHORTEST, _LONGEST = 40, 360
# How many are tried for each plant.
_PASSAGES_TRIED, _SENTENCES_TRIED = 12, 16
_KEYWORD = re.compile(r"[^\W\d]{4,20}")
_MARKER = re.compile(r"\[[A-Z]+:[^\]]*\]")
_ARTICLE_OR_QUOTATION = re.compile(r'"[^"]*"|“[^”]*”|`[^`]*`|(?<![\w-])(?P<article>[Tt]he )(?=\w)')


class SentenceDecoy(TypedDict):
    """It goes into an order's payload, which holds no source text. A control's `kind` is `CONTROL`."""

    span: Span
    kind: str
    changes: tuple[Replacement, ...]


def decoy_count(items: int) -> int:
    return max(FEWEST_DECOYS, items // _ITEMS_PER_PLANT)


def false_change(statement: str, volume: Volume, evidence: Iterable[Span], salt: object) -> Change | None:
    """A change to a true `statement` that the text at `evidence` shows to be false."""
    # What a change puts in is stored with its order, so it must not be an identifier.
    text = "\n".join(_as_noted(volume, span, one_line(volume.live_words(span))) for span in evidence)
    change = falsified(statement, text, salt, names=not volume.redactor.redacts)
    return change if change and is_confirmed(change, statement, text) else None


def disguised(change: Change, statement: str, path: str, *, is_prose: bool = True) -> Change:
    """`change`, and besides it other words and no articles, as in a note. Failing those, the file's name."""
    rewording = reworded(statement)
    articles = [
        Replacement(*match.span(), "")
        for match in _ARTICLE_OR_QUOTATION.finditer(statement)
        if match["article"]
    ]
    edits = list(change.replacements)
    others = [*(rewording.replacements if rewording else ()), *articles]
    for edit in others if is_prose else ():
        if all(edit.end <= other.start or other.end <= edit.start for other in edits):
            edits.append(edit)
    if len(edits) == len(change.replacements):
        end = len(statement.rstrip("."))
        edits.append(Replacement(end, end, f" (see {path})"))
    return Change(change.kind, tuple(edits))


def sentence_decoys(
    volume: Volume, within: Span, count: int, salt: object, avoid: Iterable[Span] = ()
) -> list[SentenceDecoy]:
    """`count` plants and then `count` controls from sentences of the source, as offsets and changes."""
    sentences = _sentences(volume, within, count, salt, list(avoid))
    words = {span: one_line(volume.words(span)) for span in sentences}
    changes = {span: _visible_change(volume, span, within, salt) for span in sentences}

    def plainness(span: Span) -> tuple[bool, bool]:
        change = changes[span]
        return change is None, change is not None and change.kind == DENIAL

    def decoy(span: Span, change: Change) -> SentenceDecoy:
        hidden = disguised(change, words[span], volume.path, is_prose=volume.genre == "docs")
        kind = CONTROL if change.kind == REWORDED else change.kind
        return SentenceDecoy(span=span, kind=kind, changes=hidden.replacements)

    planted = sorted(sentences, key=plainness)[:count]
    controls = islice(cycle([span for span in sentences if span not in planted] or planted), len(planted))
    return [
        *(decoy(span, changes[span] or invented(words[span], [salt, span])) for span in planted),
        *(decoy(span, Change(REWORDED, ())) for span in controls),
    ]


def _sentences(volume: Volume, within: Span, count: int, salt: object, avoid: list[Span]) -> list[Span]:
    passages = [
        p.span
        for p in contents_of(volume).passages
        if within.start <= p.span.start and p.span.end <= within.end
    ]
    passages.sort(key=lambda span: fingerprint([salt, span]))
    text = volume.document.live_text
    sentences = [
        cut_to(text, sentence, _LONGEST) if sentence.end - sentence.start > 3 * _LONGEST else sentence
        for span in passages[: _PASSAGES_TRIED * count] or [within]
        for sentence in pinned_sentences_in(text, span, by_line=volume.genre != "docs")
    ]

    def awkwardness(span: Span) -> tuple[bool, bool, str]:
        return not is_whole(span), any(overlap(span, other) for other in avoid), fingerprint([salt, span])

    # A sentence with dead words in it is neither plainly true nor plainly false.
    sentences = list(filter(volume.document.is_live, sentences)) or sentences
    sentences = list(filter(is_whole, sentences)) or sentences
    return sorted(sentences, key=awkwardness)[: _SENTENCES_TRIED * count]


def is_whole(sentence: Span) -> bool:
    """Whether it is neither a scrap nor much longer than a claim."""
    return _SHORTEST <= sentence.end - sentence.start <= _LONGEST


def _visible_change(volume: Volume, span: Span, within: Span, salt: object) -> Change | None:
    words = one_line(volume.words(span))
    change = false_change(words, volume, [within], salt)
    if not change or not is_confirmed(change, words, words):
        return None
    # A changed identifier is masked like the true one, and then no auditor could tell them apart.
    true, false = (_as_noted(volume, span, text) for text in (words, change.applied_to(words)))
    return change if true != false and _MARKER.findall(true) == _MARKER.findall(false) else None


def _as_noted(volume: Volume, span: Span, text: str) -> str:
    """A decoy has the markers that a claim would have, or its auditor would know it for one."""
    return volume.redactor.mask_at(text, volume, span)


def decoy_line(volume: Volume, decoy: SentenceDecoy) -> str:
    """A decoy as a line of a note. Its name is the same whether it is true or not."""
    span = Span(*decoy["span"])
    words = one_line(volume.words(span))
    keywords = _KEYWORD.findall(_MARKER.sub("", _as_noted(volume, span, words)))
    longest = sorted(dict.fromkeys(keywords), key=len, reverse=True)[:2]
    name = " ".join(sorted(longest, key=keywords.index)).capitalize() or "Statement"
    stated = replaced(words, [Replacement(*change) for change in decoy["changes"]])
    return f"{name}: {one_line(_as_noted(volume, span, stated))}"


def decoy_label(volume: Volume, decoy: SentenceDecoy) -> DecoyLabel:
    return {"kind": decoy["kind"], "source": volume.path, "loc": volume.document.cite(Span(*decoy["span"]))}
