"""Taking over the claims of a folder's pack, in place of reading a passage again."""

import re
from collections.abc import Sequence

from loccit._corpus.ingest.reading import address_of, silences_in
from loccit._corpus.ingest.records import PackClaim
from loccit._corpus.ingest.reply_checks import find_exact, places_of, prose_faults
from loccit._corpus.ingest.text_store import RunTexts
from loccit._evidence.quotes.markdown_texts import QuotableText
from loccit._store.files import Json

_HEADING = re.compile(r"^#{1,6} +(.*)", re.MULTILINE)
_UNTITLED = "Key claims"


def taken_over(texts: RunTexts, chunks: Sequence[Json], claims: Sequence[PackClaim]) -> list[Json | None]:
    """For each passage what a reader would have given, or None where the pack's claims leave a gap in it."""
    if not claims:
        return [None for _ in chunks]
    found = [placed for claim in claims if (placed := _placed(texts, chunks[0]["text"], claim))]
    found.sort(key=lambda claim: claim["start"])
    readings: list[Json | None] = []
    for number, chunk in enumerate(chunks, 1):
        own = [claim for claim in found if chunk["start"] <= claim["start"] < chunk["end"]]
        numbered = [{**claim, "id": f"{number}.{n}"} for n, claim in enumerate(own, 1)]
        is_covered = own and not silences_in(chunk, QuotableText.of(texts.chunk_words(chunk)), own)
        readings.append({"claims": numbered} if is_covered else None)
    return readings


def _placed(texts: RunTexts, key: str, claim: PackClaim) -> Json | None:
    """The quotation is looked for again, since the converted text is the authority here."""
    source, converted = texts.quotable(key), texts.converted(key)
    exact = find_exact(source, claim["quote"])
    if not exact or prose_faults(source, "", claim["text"]):
        return None
    places = list(places_of(source, exact.wording))
    cited = [place for place in places if converted.cite(*place) == claim["loc"]]
    if not cited and len(places) > 1:
        return None
    place = (cited or places)[0]
    headings = _HEADING.findall(source.text, 0, source.text.rfind("\n", 0, place.start) + 1)
    address = address_of(converted, place, headings[-1] if headings else "")
    return {
        "text": claim["text"],
        "marker": "AP",
        "role": "point",
        "quote": exact.wording,
        "part": address["section"] or _UNTITLED,
        "standing": claim["standing"],
        **address,
    }
