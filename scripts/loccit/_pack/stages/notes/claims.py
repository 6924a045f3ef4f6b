"""Making a claim, which takes a quote that code finds in the source."""

from typing import NamedTuple

from loccit._evidence.pins import place_at
from loccit._evidence.quotes.finder import find_live_quote
from loccit._evidence.values.figures import figures_in, states
from loccit._evidence.values.unstated import missing_values
from loccit._pack.model.notes import CAVEATS, CLAIM_TYPES, Claim, Origin, Role
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._sources.marks import without_labels
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.files import Json, sha256_of
from loccit._store.markdown import one_line, shorten

# A citation this long no longer points anywhere, so it is narrowed to its quote.
_LONGEST_CITATION = 6_000
_LONGEST_NEAREST = 300
_SHORTEST_QUOTE_BYTES = 8


class Refused(NamedTuple):
    reason: str
    # The cited place, or else the nearest real text.
    near: Span | None
    nearest: str | None = None

    def __str__(self) -> str:
        return self.reason + (
            f"; the nearest real text is: {shorten(self.nearest, _LONGEST_NEAREST)}" if self.nearest else ""
        )


def claim_from(
    volume: Volume,
    note_id: str,
    role: Role,
    fields: Json,
    words: Span,
    cited: Span | None = None,
    origin: Origin = "extractive",
) -> Claim:
    """A claim that rests on `words`. `fields` may hold `type`, `name`, `text`, `decisive` and `external`."""
    types = CLAIM_TYPES[volume.genre]
    kind = fields["type"] if fields.get("type") in types else types[0]
    name, text = one_line(fields.get("name", "")), one_line(fields.get("text", ""))
    quote = volume.live_words(words)
    claim = Claim(
        id="c" + sha256_of("\0".join([note_id, role, name, text, quote, origin]))[:10],
        role=role,
        type=kind if role == "key" else "",
        name=name,
        text=text,
        place=place_at(volume, words, cited),
        quote=None if volume.redactor.redacts else quote,
        origin=origin,
        decisive=fields.get("decisive", False),
        external=fields.get("external", False),
        marked=caveats_at(volume, words),
    )
    claim.name, claim.text = volume.redactor.retell_pair(
        name, text, volume, cited or words, copied=origin == "extractive"
    )
    return claim


def check_claim(
    volume: Volume, note_id: str, role: Role, draft: Json, origin: Origin = "model"
) -> Claim | Refused:
    """The claim in `draft`, if its `quote` stands at its `at` or at only one other place."""
    document = volume.document
    at = draft.get("at")
    cited = document.locate(at) if at else None
    match = find_live_quote(document, draft["quote"], at)
    if not match.span or not match.found:
        near = document.locate(match.nearest_citation) if match.nearest_citation else None
        return Refused(match.reason or "quote not found", near or cited, match.nearest)
    units = document.units_in(match.span)
    line = volume.live_words(document.span_of(units[0], units[-1])).strip()
    if len(volume.words(match.span).encode()) < min(_SHORTEST_QUOTE_BYTES, len(line) // 2):
        return Refused("the quote is too short to show anything; quote the phrase around it", match.span)
    if match.moved or not cited or cited.end - cited.start > _LONGEST_CITATION:
        cited = match.span
    cited = Span(min(cited.start, match.span.start), max(cited.end, match.span.end))
    fields = {**draft, "name": draft.get("target", draft.get("name", "")), "text": draft.get("text", "")}
    fields.update(name=mask_secrets(fields["name"]), text=mask_secrets(fields["text"]))
    if not document.is_live(cited):
        fields["text"] = without_labels(fields["text"])  # A writer may copy a sentence with its labels.
    claim = claim_from(volume, note_id, role, fields, match.span, cited, origin)
    claim.moved = match.moved
    if role == "key":
        claim.missing_values = unstated_values(volume, claim)
    return claim


def unstated_values(volume: Volume, claim: Claim) -> list[str]:
    """The values in a claim that the live text it cites lacks, or has with another unit, currency or sign."""
    stated, cited = _stated_and_cited(volume, claim)
    absent = missing_values(stated, cited)
    unlike = [figure.text for figure in figures_in(stated) if not states(cited, figure)]
    return absent + [text for text in dict.fromkeys(unlike) if not any(value in text for value in absent)]


def absent_values(volume: Volume, claim: Claim) -> list[str]:
    """Only those that it lacks altogether."""
    return missing_values(*_stated_and_cited(volume, claim))


def _stated_and_cited(volume: Volume, claim: Claim) -> tuple[str, str]:
    return volume.redactor.without_markers(claim.line), volume.live_words(cited_span(volume, claim))


def caveats_at(volume: Volume, words: Span) -> list[str]:
    live, caveats = volume.document.live, list[str]()
    for kind in (kind for kind in live.marked(words) if kind in CAVEATS):
        marks = [mark for mark in live.marks_in(words) if mark.kind == kind]
        between = zip(
            [words.start, *(m.end for m in marks)], [*(m.start for m in marks), words.end], strict=True
        )
        has_other_words = any(sign.isalnum() for start, end in between for sign in live.text[start:end])
        caveats.append(f"partly {kind}" if has_other_words else kind)
    return caveats


def cited_span(volume: Volume, claim: Claim) -> Span:
    """The text that a claim cites; of a very long line, the part around the quote."""
    return _within_reach(claim.place.span, volume.document.locate(claim.place.loc) or claim.place.span)


def _within_reach(words: Span, cited: Span) -> Span:
    if cited.end - cited.start <= _LONGEST_CITATION:
        return cited
    reach = _LONGEST_CITATION // 2
    return Span(max(cited.start, words.start - reach), min(cited.end, words.end + reach))
