"""Decoys from a source's own sentences: plants that are false, and verbatim controls that are true."""

import re
from collections.abc import Iterable
from itertools import cycle, islice
from typing import TypedDict

from loccit._audit.plants import DUTIES, Edit, falsification, invented_limit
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


class SentenceDecoy(TypedDict):
    """It goes into an order's payload, which holds no source text. A control has no edit."""

    span: Span
    edit: Edit | None


def decoy_count(items: int) -> int:
    return max(FEWEST_DECOYS, items // _ITEMS_PER_PLANT)


def sentence_decoys(
    volume: Volume, within: Span, count: int, salt: object, avoid: Iterable[Span] = ()
) -> list[SentenceDecoy]:
    """`count` plants and `count` controls from sentences of the source, as offsets and edits."""
    avoid = list(avoid)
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
        is_whole = _SHORTEST <= span.end - span.start <= _LONGEST
        return not is_whole, any(overlap(span, other) for other in avoid), fingerprint([salt, span])

    # A sentence with dead words in it is neither plainly true nor plainly false.
    sentences = list(filter(volume.document.is_live, sentences)) or sentences
    sentences = sorted(sentences, key=awkwardness)[: _SENTENCES_TRIED * count]
    edits = {
        span: falsification(volume.words(span), text, salt, DUTIES if volume.genre == "docs" else None)
        for span in sentences
    }
    if volume.redactor.redacts:
        # A changed identifier is masked like the true one, and then no auditor could tell them apart.
        edits = {span: edit if edit and _shows(volume, span, edit) else None for span, edit in edits.items()}
    planted = sorted(sentences, key=lambda span: edits[span] is None)[:count]
    controls = [span for span in sentences if span not in planted] or planted
    plants = [
        SentenceDecoy(span=span, edit=edits[span] or invented_limit(volume.words(span), text, [salt, span]))
        for span in planted
    ]
    return plants + [SentenceDecoy(span=span, edit=None) for span in islice(cycle(controls), len(planted))]


def _as_noted(volume: Volume, span: Span, text: str) -> str:
    """A decoy has the markers that a claim would have, or its auditor would know it for one."""
    return volume.redactor.mask_at(text, volume, span)


def _shows(volume: Volume, span: Span, edit: Edit) -> bool:
    """Whether masking leaves the edit to be seen, and treats the rest as it would without the edit."""
    words = volume.words(span)
    true, false = (_as_noted(volume, span, text) for text in (words, edit.applied_to(words)))
    return true != false and _MARKER.findall(true) == _MARKER.findall(false)


def decoy_line(volume: Volume, decoy: SentenceDecoy) -> str:
    """A decoy as a line of a note. Its name is the same whether it is true or not."""
    span = Span(*decoy["span"])
    words = volume.words(span)
    keywords = _KEYWORD.findall(_MARKER.sub("", _as_noted(volume, span, words)))
    longest = sorted(dict.fromkeys(keywords), key=len, reverse=True)[:2]
    name = " ".join(sorted(longest, key=keywords.index)).capitalize() or "Statement"
    stated = Edit(*decoy["edit"]).applied_to(words) if decoy["edit"] else words
    return f"{name}: {one_line(_as_noted(volume, span, stated))}"


def decoy_label(volume: Volume, decoy: SentenceDecoy) -> DecoyLabel:
    kind = decoy["edit"][0] if decoy["edit"] else CONTROL
    return {"kind": kind, "source": volume.path, "loc": volume.document.cite(Span(*decoy["span"]))}
