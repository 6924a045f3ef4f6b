"""The digest's totals. Code finds each amount in its source, counts each key once, and adds one currency."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from loccit._evidence.values.finder import find_values
from loccit._pack.cues.accounts import Account, accounts_in
from loccit._pack.cues.candidates import as_item
from loccit._pack.cues.facts import facts_of
from loccit._pack.cues.mentions import PRICED, Mention, key_id
from loccit._pack.cues.read_folder import ReadFolder
from loccit._pack.cues.sides import claim_at, storable
from loccit._pack.cues.statements import written
from loccit._pack.model.findings import Conflicts
from loccit._pack.model.notes import Note
from loccit._sources.document import Span
from loccit._sources.folder.survey import BINARY, pictures_and_archives
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json

_MOST_NAMED = 5


class Item(NamedTuple):
    key: str
    amount: Decimal
    unit: str
    source: str
    loc: str
    span: Span
    key_span: Span


def checked_item(volume: Volume, cited: Span, proposal: Json) -> Item | str:
    """The item that a model proposed, as the cited text states it; or why the text does not."""
    key, amount, document = proposal["key"].strip(), Decimal(proposal["amount"]), volume.document
    values = [v for v in find_values(document) if cited.start <= v.span.start < cited.end and v.value]
    stated = next((v for v in values if v.kind == "money" and Decimal(v.value or 0) == amount), None)
    if not stated or not stated.unit:
        return f"its source states no amount of {amount} with a currency there"
    mentions = [mention for mention in facts_of(volume).mentions if mention.key.id == key_id(key)]
    named = re.compile(rf"(?<![\w-]){re.escape(key)}(?![\w-])", re.IGNORECASE)
    if day := proposal.get("date"):
        match = named.search(document.text)
        if not match or not any(value.kind == "date" and value.value == day for value in values):
            return f"its source does not state both {key} and, there, the date {day}"
        key, key_span = f"{match[0]}, {day}, {amount.normalize():f}", Span(*match.span())
    elif not re.search(r"\d", key) or key_id(key) in key_id(stated.text):
        return f"{key} is no invoice, order or case number; for a counterparty, give the date too"
    elif own := next((mention for mention in mentions if mention.origin == "own"), None):
        key, key_span = own.key.text, own.key.span
    elif match := named.search(document.text, *cited):
        key, key_span = match[0], Span(*match.span())
    else:
        return f"its source does not state the key {key} there"
    return Item(key, Decimal(stated.value or 0), stated.unit, volume.path, stated.loc, stated.span, key_span)


class Totals:
    """`found` are the sums that meet every rule, and `withheld` says why others are not given."""

    def __init__(
        self, build: ReadFolder, notes: list[Note], conflicts: Conflicts, note_files: dict[str, str]
    ) -> None:
        self._build = build
        self._note_files = note_files
        self._notes = {note.path: note for note in notes}
        self._rejected = {item["id"] for item in conflicts["rejected"]}
        self._accounts = [a for a in accounts_in(build.facts.values()) if a.type in PRICED]
        self.invoices = [account for account in self._accounts if account.type == "invoice"]
        self.found: list[Json] = []
        self.withheld: list[str] = []
        self._add_invoices("Invoices", self.invoices)
        unsettled = [account for account in self.invoices if account.status != "paid"]
        if self.found and len(unsettled) < len(self.invoices):
            self._add_invoices("Invoices not shown as paid", unsettled, is_owed=True)

    def is_disputed(self, account: Account) -> bool:
        conflict = account.conflict
        return conflict is not None and as_item(conflict)["id"] not in self._rejected

    def _add_invoices(self, label: str, accounts: list[Account], *, is_owed: bool = False) -> None:
        by_unit: defaultdict[str | None, list[Account]] = defaultdict(list)
        for account in accounts:
            by_unit[next((mention.unit for mention in account.priced if mention.unit), None)].append(account)
        unpriced = by_unit.pop(None, [])
        counted = sum(not self.is_disputed(account) for group in by_unit.values() for account in group)
        for unit, group in sorted(by_unit.items()):
            disputed = [account for account in group if self.is_disputed(account)]
            clear = [account for account in group if not self.is_disputed(account)]
            gaps = [
                *self._naming("left out for having two amounts", disputed),
                *self._naming(
                    "mentioned but absent", [account for account in unpriced if not account.priced]
                ),
                *self._naming("left out for want of a currency", [a for a in unpriced if a.priced]),
                *self._naming(
                    "mentioned but absent, so counted as mentioned",
                    [a for a in clear if a.mentions[0].origin == "prose"],
                ),
                *self._naming(
                    "counted in full, though perhaps paid in part or whole",
                    [a for a in clear if is_owed and a.status in ("partly paid", "in doubt")],
                ),
                *self._naming("payment status not stated", [a for a in clear if is_owed and not a.status]),
                *self._folder_gaps(),
            ]
            if clear and (counted > 1 or is_owed):
                items = [_item(next(m for m in account.priced if m.unit), account.key) for account in clear]
                self.found.append(self._total(label, items, "invoice number", gaps, "computed"))
            elif disputed and len(accounts) > 1:
                self.withheld.append(
                    storable(self._build, f"No total of {label.lower()} in {unit} ({gaps[0]}).")
                )

    def add_proposed(self, proposal: Json) -> None:
        """A model chose these items. They are checked again, since their text may have moved or changed."""
        claims = {claim.id: (note, claim) for note in self._notes.values() for claim in note.claims}
        by_key: defaultdict[str, list[Item]] = defaultdict(list)
        label = proposal["label"]
        for entry in proposal["items"]:
            item: Item | str = "its claim has been taken out"
            if entry["claim"] in claims:
                note, claim = claims[entry["claim"]]
                volume = self._build.volumes[note.path]
                item = checked_item(
                    volume, volume.document.locate(claim.place.loc) or claim.place.span, entry
                )
            if isinstance(item, str):
                self.withheld.append(f"No total of {label}: for {entry['key']}, {item}.")
                return
            by_key[key_id(item.key)].append(item)
        accounts = {key_id(account.key): account for account in self._accounts}
        for key, items in by_key.items():
            amounts = {(item.amount, item.unit) for item in items}
            account = accounts.get(key)
            amounts |= (
                {(m.amount or Decimal(0), m.unit or items[0].unit) for m in account.priced[:1]}
                if account
                else set()
            )
            if len(amounts) > 1 or (account and self.is_disputed(account)):
                self.withheld.append(f"No total of {label}: {items[0].key} has two amounts.")
                return
        chosen = [items[0] for items in by_key.values()]
        dated = sum("date" in entry for entry in proposal["items"])
        dedup_key = "date, amount and counterparty" if dated == len(proposal["items"]) else "document number"
        known = [[(item["key"], item["amount"]) for item in total["items"]] for total in self.found]
        for unit in sorted({item.unit for item in chosen}):
            items = sorted((item for item in chosen if item.unit == unit), key=lambda item: key_id(item.key))
            if [(item.key, f"{item.amount:f}") for item in items] not in known:
                absent = [a for a in self.invoices if not a.priced and by_key.keys() & accounts.keys()]
                gaps = [
                    "a model chose the items",
                    *self._naming("mentioned but absent", absent),
                    *self._folder_gaps(),
                ]
                self.found.append(self._total(label, items, dedup_key, gaps, "model"))

    def _naming(self, what: str, accounts: list[Account]) -> list[str]:
        if not accounts:
            return []
        keys = ", ".join(account.key for account in accounts[:_MOST_NAMED])
        if len(accounts) > _MOST_NAMED:
            keys += f" and {len(accounts) - _MOST_NAMED} more"
        return [f"{what}: {len(accounts) if self._build.redactor.redacts else keys}"]

    def _folder_gaps(self) -> Iterator[str]:
        facts = self._build.facts
        counts = {
            "files not read in full": sum(
                source.skipped not in (None, BINARY) for source in self._build.sources
            )
            + sum(
                bool(self._notes[path].unread) or file.is_too_large
                for path, file in facts.items()
                if path in self._notes
            ),
            "pictures and archives not read": len(pictures_and_archives(self._build.sources)),
            "credit notes not deducted": sum(file.paper.kind == "credit note" for file in facts.values()),
            "invoices without a readable number": sum(file.unnumbered for file in facts.values()),
        }
        return (f"{what}: {count}" for what, count in counts.items() if count)

    def _total(self, label: str, items: list[Item], dedup_key: str, gaps: list[str], origin: str) -> Json:
        amount, count = sum((item.amount for item in items), Decimal(0)), len(items)
        sources = dict.fromkeys(item.source for item in items)
        return {
            "label": label,
            "value": f"{amount:f} {items[0].unit}",
            "unit": items[0].unit,
            "contributing_notes": [self._note_files[source] for source in sources],
            "dedup_key": dedup_key,
            "completeness": f"possibly incomplete: {count} counted; {'; '.join(gaps)}"
            if gaps
            else f"complete: {count}/{count} that the folder names in {items[0].unit}",
            "complete": not gaps,
            "origin": origin,
            "items": [self._stored(item, number) for number, item in enumerate(items, 1)],
        }

    def _stored(self, item: Item, number: int) -> Json:
        claim = claim_at(self._notes.get(item.source), *item.span)
        return {
            "key": f"item {number}" if self._build.redactor.redacts else item.key,
            "amount": f"{item.amount:f}",
            "source": item.source,
            "loc": item.loc,
            **item.span._asdict(),
            "key_span": list(item.key_span),
            "claim": claim and claim.id,
        }


def _item(mention: Mention, key: str) -> Item:
    spot = mention.spot
    amount, unit = mention.amount or Decimal(0), mention.unit or ""
    return Item(key, amount, unit, spot.source, spot.loc, Span(spot.start, spot.end), mention.key.span)


def shown_value(value: str, unit: str) -> str:
    return written(Decimal(value.split()[0]), unit)
