"""Whether a claim's words still stand where it says, as today's readers give its source."""

from loccit._evidence.pins import place_at
from loccit._evidence.quotes.finder import find_live_quote, find_quote
from loccit._pack.model.notes import Claim
from loccit._sources.folder.volume import Volume
from loccit._sources.marks import NOT_LIVE


def stands(volume: Volume, claim: Claim) -> bool:
    document = volume.document
    if claim.quote is not None:
        match = find_live_quote(document, claim.quote, claim.place.loc)
        return match.found and not match.moved
    # Only offsets were kept. The pin shows that they still hold the words that were checked.
    cited = document.locate(claim.place.loc)
    if not cited or not cited.start <= claim.place.start < claim.place.end <= cited.end:
        return False
    # A quote may skip what is not live, but never begins or ends there.
    edges = (claim.place.start, claim.place.end - 1)
    is_live = all(document.live_text[at] == document.text[at] for at in edges)
    return is_live and place_at(volume, claim.place.span, cited).pin == claim.place.pin


def why_lost(volume: Volume, claim: Claim) -> str:
    """For a claim that does not stand, on a file that has not changed."""
    document = volume.document
    marked = find_quote(document, claim.quote, claim.place.loc).marked if claim.quote else ()
    if dead := [kind for kind in marked if kind in NOT_LIVE]:
        return f"it rests on {' and '.join(dead)} text"
    return "the source, as it is read now, does not have its words there"
