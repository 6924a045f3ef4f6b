"""The part of a long citation that bears on its claim. A line of a converted contract is often a page."""

import re

from loccit._evidence.passages import overlap
from loccit._evidence.sentences import sentences_in
from loccit._pack.model.notes import Claim
from loccit._pack.stages.notes.claims import cited_span
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume

_LONGEST_SHOWN_WHOLE = 900
_LONGEST_NEIGHBOUR = 400
_MOST_FURTHER_SENTENCES = 3
_STEM_LETTERS = 5
_WORD_OR_IDEOGRAPH = re.compile(r"\w{4,}|\d+|[^\x00-\u2e7f]")


def stems_of(text: str) -> set[str]:
    return {word[:_STEM_LETTERS] for word in _WORD_OR_IDEOGRAPH.findall(text.casefold())}


def text_behind(volume: Volume, claim: Claim) -> list[Span]:
    """The sentences of the quote, their neighbours, and those that hold the claim's other words."""
    cited = cited_span(volume, claim)
    if volume.genre != "docs" or cited.end - cited.start <= _LONGEST_SHOWN_WHOLE:
        return [cited]
    sentences = sentences_in(volume.document.text, cited)
    quoted = [number for number, span in enumerate(sentences) if overlap(span, claim.place.span)]
    if not quoted:
        return [cited]
    beside = sentences[max(0, quoted[0] - 1) : quoted[-1] + 2]
    chosen = [sentences[number] for number in quoted]
    chosen += [span for span in beside if span.end - span.start <= _LONGEST_NEIGHBOUR]
    further = _holding(volume, claim, stems_of(claim.text), chosen)
    return joined(volume, [*chosen, *further]) if len(further) <= _MOST_FURTHER_SENTENCES else [cited]


def sentences_stating(volume: Volume, claim: Claim, statement: str) -> list[Span]:
    """Where a claim's citation has what `statement` takes from the claim, and its quote lacks."""
    wanted = stems_of(statement) & stems_of(claim.line)
    return _holding(volume, claim, wanted, [claim.place.span])[:_MOST_FURTHER_SENTENCES]


def _holding(volume: Volume, claim: Claim, stems: set[str], shown: list[Span]) -> list[Span]:
    """Few sentences of the citation, and near the quote, that hold all it has of `stems` beyond `shown`."""
    sentences = sentences_in(volume.document.text, cited_span(volume, claim))
    sentences.sort(key=lambda span: abs(span.start - claim.place.start))
    wanted = stems.difference(*(stems_of(volume.live_words(span)) for span in shown))
    held = {span: stems_of(volume.live_words(span)) & wanted for span in sentences}
    found = []
    while any(held.values()):
        found.append(max(held, key=lambda span: len(held[span])))
        held = {span: words - held[found[-1]] for span, words in held.items()}
    return found


def joined(volume: Volume, spans: list[Span]) -> list[Span]:
    """In order, and as one where they overlap or only white space parts them."""
    found: list[Span] = []
    for span in sorted(spans):
        if found and not volume.document.text[found[-1].end : span.start].strip():
            found[-1] = Span(found[-1].start, max(found[-1].end, span.end))
        else:
            found.append(span)
    return found
