"""Everything that a folder says about one invoice or order, brought together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from loccit._pack.cues.facts import Facts
from loccit._pack.cues.figures import Figure
from loccit._pack.cues.mentions import PRICED, Mention
from loccit._pack.cues.statements import Candidate, Spot, written
from loccit._store.markdown import shorten

_ORIGINS = ("own", "row", "prose")
_MOST_AMOUNTS = 4


@dataclass
class Account:
    type: str | None
    # The document itself first, then registers, then remarks.
    mentions: list[Mention]

    @property
    def key(self) -> str:
        return self.mentions[0].key.text

    @cached_property
    def priced(self) -> list[Mention]:
        return [mention for mention in self.mentions if mention.amount is not None]

    @property
    def status(self) -> str:
        statuses = {mention.status for mention in self.mentions} - {""}
        if len(statuses) > 1:
            return "in doubt"
        return statuses.pop() if statuses else ""

    @cached_property
    def conflict(self) -> Candidate | None:
        versions: list[list[Mention]] = []
        for mention in self.priced:
            same = next((version for version in versions if not _disagree(version[0], mention)), None)
            if same:
                same.append(mention)
            else:
                versions.append([mention])
        if len(versions) < 2:
            return None
        shown = [version[0] for version in versions[:_MOST_AMOUNTS]]
        amounts = " and as ".join(written(mention.amount or Decimal(0), mention.unit) for mention in shown)
        subject = f"Amount of {self.type or 'reference'} {self.key}"
        return Candidate("keyed_amount", subject, f"It is given as {amounts}.", [m.spot for m in shown])


def joint_conflicts(accounts: list[Account]) -> Iterator[Candidate]:
    """A sum stated for several invoices, against their own amounts."""
    sentences: defaultdict[tuple[Spot, Figure], list[Account]] = defaultdict(list)
    for account in accounts:
        for mention in account.mentions:
            if mention.joint:
                sentences[mention.spot, mention.joint].append(account)
    for (spot, (stated, unit, _)), named in sentences.items():
        items = [account.priced[0] for account in named if account.priced and not account.conflict]
        if stated is None or len(items) < max(len(named), 2) or any(item.unit != unit for item in items):
            continue
        if (added := sum((item.amount or Decimal(0) for item in items), Decimal(0))) != stated:
            subject = shorten(f"Total of {', '.join(account.key for account in named)}", 80)
            explanation = (
                f"It is stated as {written(stated, unit)}, but they add up to {written(added, unit)}."
            )
            yield Candidate("total", subject, explanation, [spot, *(item.spot for item in items)])


def _disagree(one: Mention, other: Mention) -> bool:
    first, second = abs(one.amount or Decimal(0)), abs(other.amount or Decimal(0))
    if one.unit and other.unit and one.unit != other.unit:
        # Another amount in another currency may be a conversion, and a bare $ may be any dollar.
        return first == second and not ("$" in one.spot.quote and "$" in other.spot.quote)
    return first != second and first not in other.also and second not in one.also


def accounts_in(facts: Iterable[Facts]) -> Iterator[Account]:
    by_key: defaultdict[str, list[Mention]] = defaultdict(list)
    for file in facts:
        for mention in file.mentions:
            by_key[mention.key.id].append(mention)
    for _, mentions in sorted(by_key.items()):
        mentions.sort(key=lambda mention: (_ORIGINS.index(mention.origin), mention.spot.quote))
        # Invoice 1001 and order 1001 are two things. A bare code goes with the first that has its number.
        types = [*dict.fromkeys(mention.key.type for mention in mentions if mention.key.type in PRICED)]
        for kind in types:
            yield from _by_issuer(
                kind, [m for m in mentions if (m.key.type if m.key.type in PRICED else types[0]) == kind]
            )
        if not types:
            # In a table, a bare code is as likely to be an article as a bill.
            said = [m for m in mentions if m.origin == "prose" or m.key.type]
            for aspect in dict.fromkeys(mention.aspect for mention in said):
                yield Account(
                    next((m.key.type for m in said if m.key.type), None),
                    [m for m in said if m.aspect == aspect],
                )


def _by_issuer(kind: str | None, mentions: list[Mention]) -> list[Account]:
    """Two suppliers may both have an invoice 1001."""
    originals = {mention.issuer: mention for mention in reversed(mentions) if mention.issuer}
    if len(originals) < 2:
        return [Account(kind, mentions)]
    accounts = {issuer: Account(kind, []) for issuer in reversed(originals)}
    for mention in mentions:
        named = [issuer for issuer in accounts if issuer.split()[0] in mention.spot.quote.lower()]
        agreeing = [issuer for issuer in accounts if not _disagree(originals[issuer], mention)]
        accounts[mention.issuer or [*named, *agreeing, *accounts][0]].mentions.append(mention)
    return list(accounts.values())
