"""Conflicts that code can compute from the sources' own values."""

from collections.abc import Mapping
from typing import cast

from loccit._pack.cues.accounts import accounts_in, joint_conflicts
from loccit._pack.cues.event_matcher import EventMatcher
from loccit._pack.cues.facts import Facts, facts_in
from loccit._pack.cues.named_amounts import named_conflicts
from loccit._pack.cues.statements import Candidate
from loccit._pack.model.findings import Conflict, ConflictSide
from loccit._sources.document import Document
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json, fingerprint


def find_candidates(facts: Mapping[str, Facts]) -> list[Candidate]:
    """One key with two amounts, one event with two dates, periods against dates, and totals against items."""
    accounts = list(accounts_in(facts.values()))
    keyed = [conflict for account in accounts if (conflict := account.conflict)]
    keyed += joint_conflicts(accounts)
    keyed += named_conflicts([(file.paper, file.named) for file in facts.values()])
    matcher = EventMatcher(facts)
    within = [candidate for file in facts.values() for candidate in file.candidates]
    reported = {(spot.source, spot.loc) for c in within if c.rule == "duration" for spot in c.spots}
    terms = [c for c in matcher.term_conflicts() if (c.spots[0].source, c.spots[0].loc) not in reported]
    distinct = {(c.rule, *c.spots): c for c in (*keyed, *matcher.date_conflicts(), *within, *terms)}
    return [candidate for candidate in distinct.values() if len(candidate.spots) > 1]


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
    if candidate.rule == "event_date":
        said = []
    return {
        "id": "x" + fingerprint([candidate.rule, quotes, said], 10),
        "kind": "explicit" if candidate.rule == "named_amount" else "implicit",
        "status": "unconfirmed",
        "rule": candidate.rule,
        "subject": candidate.subject,
        "explanation": candidate.explanation,
        "claims": [],
        "sides": [cast("ConflictSide", {**spot._asdict(), "claim": None}) for spot in candidate.spots],
    }
