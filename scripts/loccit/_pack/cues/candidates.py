"""Conflicts that code can compute from the sources' own values."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import cast

from loccit._pack.cues.facts import Facts, facts_in
from loccit._pack.cues.mentions import Mention
from loccit._pack.cues.statements import Candidate, written
from loccit._pack.model.findings import Conflict, ConflictSide
from loccit._sources.document import Document
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json, fingerprint

_ORIGINS = ("own", "row", "prose")
_MOST_AMOUNTS = 4


def find_candidates(facts: Mapping[str, Facts]) -> list[Candidate]:
    """One invoice or order with two amounts, and totals against their own items."""
    return [*_two_amounts(facts), *(candidate for file in facts.values() for candidate in file.candidates)]


def _two_amounts(facts: Mapping[str, Facts]) -> Iterator[Candidate]:
    by_key: defaultdict[tuple[str, str], list[Mention]] = defaultdict(list)
    for mention in (m for file in facts.values() for m in file.mentions if m.amount is not None):
        if mention.key.type in ("invoice", "order"):
            by_key[mention.key.id, mention.key.type].append(mention)
    for (_, kind), mentions in sorted(by_key.items()):
        mentions.sort(key=lambda mention: (_ORIGINS.index(mention.origin), mention.spot.quote))
        # Two suppliers may both have an invoice 1001, and two agreements an order 1.
        if len({mention.issuer for mention in mentions} - {""}) > 1:
            continue
        if all(m.origin == "prose" and facts[m.spot.source].paper.kind == "agreement" for m in mentions):
            mentions = [m for m in mentions if m.spot.source == mentions[0].spot.source]  # noqa: PLW2901
        versions: list[Mention] = []
        for mention in mentions:
            if len(versions) < _MOST_AMOUNTS and all(_disagree(other, mention) for other in versions):
                versions.append(mention)
        if len(versions) > 1:
            amounts = " and as ".join(written(m.amount or Decimal(0), m.unit) for m in versions)
            subject, spots = f"Amount of {kind} {mentions[0].key.text}", [m.spot for m in versions]
            yield Candidate("keyed_amount", subject, f"It is given as {amounts}.", spots)


def _disagree(one: Mention, other: Mention) -> bool:
    first, second = abs(one.amount or Decimal(0)), abs(other.amount or Decimal(0))
    if one.unit and other.unit and one.unit != other.unit:
        # Another amount in another currency may be a conversion.
        return first == second
    # A remark may give the invoice's net amount, or one of its lines.
    spot = other.spot
    stated = [
        f.amount
        for f in one.figures
        if one.spot.source != spot.source or not spot.start <= f.span.start < spot.end
    ]
    return first != second and not (other.origin == "prose" and other.amount in stated)


def conflicts_between(first: Mapping[str, Document], second: Mapping[str, Document]) -> list[Json]:
    """The computed conflicts that have a side in each of two folders, given as documents by path.

    They have the shape of the items in findings.json, and each side has `pack`: 0 or 1. Nothing is redacted.
    """
    volumes = {
        f"{pack}/{path}": Volume(f"{pack}/{path}", "", document)
        for pack, documents in enumerate((first, second))
        for path, document in documents.items()
    }
    items: list[Json] = [{**as_item(candidate)} for candidate in find_candidates(facts_in(volumes))]
    for side in (side for item in items for side in item["sides"]):
        side.update(pack=int(side["source"][0]), source=side["source"][2:])
    return [item for item in items if len({side["pack"] for side in item["sides"]}) == 2]


def as_item(candidate: Candidate) -> Conflict:
    # Neither paths nor offsets go into the ID, so that a verdict outlasts a rename or a move.
    quotes = sorted("".join(spot.quote.split()) for spot in candidate.spots)
    said = sorted(f"{candidate.subject} {candidate.explanation}".replace(".", " ").split())
    return {
        "id": "x" + fingerprint([candidate.rule, quotes, said], 10),
        "kind": "implicit",
        "status": "unconfirmed",
        "rule": candidate.rule,
        "subject": candidate.subject,
        "explanation": candidate.explanation,
        "claims": [],
        "sides": [cast("ConflictSide", {**spot._asdict(), "claim": None}) for spot in candidate.spots],
    }
