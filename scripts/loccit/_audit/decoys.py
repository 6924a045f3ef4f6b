"""Planted faults that code can show to be false, and verbatim controls that are true."""

import re
from collections.abc import Iterable
from itertools import cycle, islice
from typing import NamedTuple

from loccit._audit.record import CONTROL, DecoyLabel
from loccit._evidence.contents import contents_of
from loccit._evidence.passages import cut_to, overlap
from loccit._evidence.sentences import pinned_sentences_in
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line

FEWEST_DECOYS = 5
_ITEMS_PER_PLANT = 12
_SHORTEST, _LONGEST = 40, 360
# A clause number is a label. Changing one makes no false statement that a reader could act on.
_FIGURE = re.compile(
    r"(?<![\w.#/-])(?<![A-Z]:)(?<!ection )(?<!ections )(?<!rticle )(?<!lause )\d{1,9}(?![\w/]|\.\d)"
)
_MARKER = re.compile(r"\[[A-Z]+:[^\]]*\]")
_DENIAL = re.compile(r"\b(?:shall|will|must|may|does|do|is|are)( not)\b")
_ASSERTION = re.compile(r"\b(?:shall|will|must)()(?= [a-z])")
_OTHER_NEGATION = re.compile(r"\b(?:no|not|none|nothing|neither|nor|never)\b", re.IGNORECASE)


class Edit(NamedTuple):
    kind: str
    start: int
    end: int
    text: str

    def applied_to(self, original: str) -> str:
        return original[: self.start] + self.text + original[self.end :]


def decoy_count(items: int) -> int:
    return max(FEWEST_DECOYS, items // _ITEMS_PER_PLANT)


def falsification(text: str, source: str, salt: object, *, prose: bool = True) -> Edit | None:
    """An edit that puts a number into `text` that `source` lacks, or turns its meaning round."""
    luck = int(fingerprint([salt, text]), 16)
    edits = []
    if figures := [match for match in _FIGURE.finditer(text) if match.start() > 3]:
        figure = figures[luck % len(figures)]
        edits.append(Edit("number", *figure.span(), absent_number(source, luck, figure[0])))
    negations = len(_OTHER_NEGATION.findall(text))
    flip = _DENIAL.search(text) if negations == 1 else _ASSERTION.search(text) if not negations else None
    if flip and prose:
        edits.append(Edit("negation", *flip.span(1), "" if flip[1] else " not"))
    edits = [edit for edit in edits if one_line(edit.applied_to(text)) not in source]
    return edits[luck // 7 % len(edits)] if edits else None


def absent_number(source: str, luck: int, like: str = "40") -> str:
    """A number of about the size of `like` that stands nowhere in `source`."""
    present, number, step = set(re.findall(r"\d+", source)), int(like), 2 + luck % 9
    while str(number) in present or number == int(like):
        number += step
    return str(number)


def sentence_decoys(
    volume: Volume, within: Span, count: int, salt: object, avoid: Iterable[Span] = ()
) -> list[Json]:
    """`count` plants and `count` controls from sentences of the source, as offsets and edits."""
    avoid = list(avoid)
    passages = [
        p.span
        for p in contents_of(volume).passages
        if within.start <= p.span.start and p.span.end <= within.end
    ]
    passages.sort(key=lambda span: fingerprint([salt, span]))
    text = volume.document.text
    sentences = [
        cut_to(text, sentence, _LONGEST) if sentence.end - sentence.start > 3 * _LONGEST else sentence
        for span in passages[: 12 * count] or [within]
        for sentence in pinned_sentences_in(text, span, by_line=volume.genre != "docs")
    ]

    def awkwardness(span: Span) -> tuple[bool, bool, str]:
        is_whole = _SHORTEST <= span.end - span.start <= _LONGEST
        return not is_whole, any(overlap(span, other) for other in avoid), fingerprint([salt, span])

    sentences = sorted(sentences, key=awkwardness)[: 16 * count]
    edits = {
        span: falsification(volume.words(span), text, salt, prose=volume.genre == "docs")
        for span in sentences
    }
    if volume.redactor.redacts:
        # A changed identifier is masked like the true one, and then no auditor could tell them apart.
        edits = {span: edit if edit and _shows(volume, span, edit) else None for span, edit in edits.items()}
    planted = sorted(sentences, key=lambda span: edits[span] is None)[:count]
    controls = [span for span in sentences if span not in planted] or planted
    return [
        *({"span": span, "edit": edits[span] or _invented_limit(volume, span, salt)} for span in planted),
        *({"span": span, "edit": None} for span in islice(cycle(controls), len(planted))),
    ]


def _as_noted(volume: Volume, span: Span, text: str) -> str:
    """A decoy has the markers that a claim would have, or its auditor would know it for one."""
    return volume.redactor.mask_at(text, volume, span)


def _shows(volume: Volume, span: Span, edit: Edit) -> bool:
    """Whether masking leaves the edit to be seen, and treats the rest as it would without the edit."""
    words = volume.words(span)
    true, false = (_as_noted(volume, span, text) for text in (words, edit.applied_to(words)))
    return true != false and _MARKER.findall(true) == _MARKER.findall(false)


def _invented_limit(volume: Volume, span: Span, salt: object) -> Edit:
    end = len(volume.words(span).rstrip(".;: "))
    number = absent_number(volume.document.text, int(fingerprint([salt, span]), 16))
    return Edit("number", end, end, f", up to {number} times")


def decoy_line(volume: Volume, decoy: Json) -> str:
    """A decoy as a line of a note. Its name is the same whether it is true or not."""
    span = Span(*decoy["span"])
    words = volume.words(span)
    keywords = re.findall(r"[^\W\d]{4,20}", _MARKER.sub("", _as_noted(volume, span, words)))
    longest = sorted(dict.fromkeys(keywords), key=len, reverse=True)[:2]
    name = " ".join(sorted(longest, key=keywords.index)).capitalize() or "Statement"
    stated = Edit(*decoy["edit"]).applied_to(words) if decoy["edit"] else words
    return f"{name}: {one_line(_as_noted(volume, span, stated))}"


def decoy_label(volume: Volume, decoy: Json) -> DecoyLabel:
    kind = decoy["edit"][0] if decoy["edit"] else CONTROL
    return {"kind": kind, "source": volume.path, "loc": volume.document.cite(Span(*decoy["span"]))}
