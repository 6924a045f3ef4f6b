"""The digest's totals. Code finds each amount in its source, counts each key once, and adds one currency."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal
from typing import NamedTuple

from loccit._evidence.values.finder import find_values
from loccit._pack.cues.facts import facts_of
from loccit._pack.cues.figures import Figure
from loccit._pack.cues.mentions import key_id
from loccit._pack.cues.read_folder import ReadFolder
from loccit._pack.cues.sides import claim_at, storable
from loccit._pack.cues.statements import written
from loccit._pack.model.findings import Conflicts
from loccit._pack.model.notes import Note
from loccit._pack.stages.amounts import Place
from loccit._pack.stages.bills import Bill, Bills
from loccit._sources.document import Span
from loccit._sources.folder.survey import BINARY, pictures_and_archives
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json

_MOST_NAMED = 5
_ASK_A_MODEL = "A build with a model reads it."


class Item(NamedTuple):
    key: str
    amount: Decimal
    unit: str
    source: str
    loc: str
    span: Span
    key_span: Span
    issuer: str = ""
    factor: int = 1


def checked_item(volume: Volume, cited: Span, proposal: Json) -> Item | str:
    """The item that a model proposed, as the cited text states it; or why the text does not."""
    key, amount, document = proposal["key"].strip(), Decimal(proposal["amount"]), volume.document
    values = [v for v in find_values(document) if cited.start <= v.span.start < cited.end and v.value]
    values = [value for value in values if document.is_live(value.span) and value.role != "relative"]
    stated = next((v for v in values if v.kind == "money" and Decimal(v.value or 0) == amount), None)
    if not stated or not stated.unit:
        return f"its source states no amount of {amount} with a currency there"
    unit = Figure.of(stated).stated_unit(document.text) or proposal.get("currency")
    if not unit:
        return f"{stated.text} does not say which country's currency it is"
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
    return Item(key, Decimal(stated.value or 0), unit, volume.path, stated.loc, stated.span, key_span)


class Totals:
    """`found` are the sums that meet every rule, and `withheld` says why others are not given."""

    def __init__(
        self,
        build: ReadFolder,
        notes: list[Note],
        conflicts: Conflicts,
        note_files: dict[str, str],
        readings: Mapping[Place, Json],
    ) -> None:
        self._build = build
        self._note_files = note_files
        self._notes = {note.path: note for note in notes}
        self._bills = Bills(build, readings)
        sides = {
            (side["source"], side["start"])
            for conflict in conflicts["items"]
            if conflict["rule"] == "keyed_amount"
            for side in conflict["sides"]
        }
        mentions = (mention for file in build.facts.values() for mention in file.mentions)
        self._disputed = {m.key.id for m in mentions if (m.spot.source, m.spot.start) in sides}
        self.found: list[Json] = []
        self.withheld: list[str] = []
        # The keys that a sum of the invoices leaves out, by the reason.
        self._left_out: defaultdict[str, list[str]] = defaultdict(list)
        self._void: list[str] = []
        self._add_invoices()

    def _add_invoices(self) -> None:
        bills = self._bills
        if bills.doubts:
            doubt = "code cannot tell what some of the amounts mean"
            if not self._build.redactor.redacts:
                doubt = f"{bills.doubts[0]}. {_ASK_A_MODEL}"
            self.withheld.append(f"No total of invoices: {doubt.rstrip('.')}.")
            return
        counted = list(self._each_once(bills.found))
        if len(counted) < 2 and not (counted and self._void):
            if len({bill.mention.key.id for bill in bills.found}) > 1:
                reasons = [*self._naming("left out as void", self._void), *self._gaps()]
                self.withheld.append(storable(self._build, f"No total of invoices ({'; '.join(reasons)})."))
            return
        gaps = self._gaps()
        self._add_by_unit("Invoices", counted, gaps)
        if all(bill.due and bill.due.amount is not None for bill in counted):
            dues = [bill._replace(mention=bill.due) for bill in counted if bill.due]
            self._add_by_unit("Invoices, still due", dues, gaps)
        elif any(bill.status == "paid" for bill in counted):
            unsettled = [bill for bill in counted if bill.status != "paid"]
            doubts = {"partly paid": "counted in full, though paid in part", "": "payment status not stated"}
            for status, what in doubts.items():
                gaps += self._naming(what, [b.mention.key.text for b in unsettled if b.status == status])
            self._add_by_unit("Invoices not shown as paid", unsettled, gaps)

    def _each_once(self, bills: list[Bill]) -> Iterator[Bill]:
        for versions in _by_invoice(bills):
            # The invoice itself is preferred to a register.
            versions.sort(key=lambda bill: (not bill.mention.unit, bill.mention.origin != "own"))
            key, statuses = versions[0].mention.key, {bill.status for bill in versions} - {""}
            priced = [bill for bill in versions if bill.mention.amount is not None]
            units = {bill.mention.unit for bill in priced} - {None}
            if statuses == {"void"}:
                self._void.append(key.text)
            elif "void" in statuses:
                self._left_out["left out as void in one place only"].append(key.text)
            elif not priced:
                self._left_out["left out for want of a clear amount"].append(key.text)
            elif key.id in self._disputed or len(set(map(_amount, priced))) > 1 or len(units) > 1:
                self._left_out["left out for having two amounts"].append(key.text)
            elif not units:
                self._left_out["left out for want of a currency (a bare $ names none)"].append(key.text)
            else:
                due = next((b.due for b in versions if b.due and b.scale == priced[0].scale), None)
                yield priced[0]._replace(status=statuses.pop() if len(statuses) == 1 else "", due=due)

    def _add_by_unit(self, label: str, bills: list[Bill], gaps: list[str]) -> None:
        origin = "model" if self._bills.by_model else "computed"
        remarks = ["as a model read them" if self._bills.by_model else "at face value"]
        remarks += self._naming("left out as void", self._void)
        for unit in sorted({bill.mention.unit or "" for bill in bills}):
            own = [bill for bill in bills if bill.mention.unit == unit]
            credits_ = self._naming("subtracted", [b.mention.key.text for b in own if b.status == "credit"])
            total = self._total(label, [_item(bill) for bill in own], "invoice number", gaps, origin)
            total["completeness"] = "; ".join([total["completeness"], *remarks, *credits_])
            self.found.append(total)

    def add_proposed(self, proposal: Json) -> None:
        """A model chose these items. They are checked again, since their text may have moved or changed."""
        claims = {claim.id: (note, claim) for note in self._notes.values() for claim in note.claims}
        by_key: defaultdict[str, list[Item]] = defaultdict(list)
        label = proposal["label"]
        for entry in proposal["items"]:
            item: Item | str = "its claim has been corrected or taken out"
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
        billed = {bill.mention.key.id: _amount(bill) for bill in self._bills.found if bill.mention.amount}
        for key, items in by_key.items():
            is_other = billed.get(key, items[0].amount) != items[0].amount
            if len({(item.amount, item.unit) for item in items}) > 1 or is_other or key in self._disputed:
                self.withheld.append(f"No total of {label}: {items[0].key} has two amounts.")
                return
        chosen = [items[0] for items in by_key.values()]
        dated = sum("date" in entry for entry in proposal["items"])
        dedup_key = "date, amount and counterparty" if dated == len(proposal["items"]) else "document number"
        known = [[(item["key"], item["amount"]) for item in total["items"]] for total in self.found]
        for unit in sorted({item.unit for item in chosen}):
            items = sorted((item for item in chosen if item.unit == unit), key=lambda item: key_id(item.key))
            if [(item.key, f"{item.amount:f}") for item in items] not in known:
                gaps = ["a model chose the items", *self._folder_gaps()]
                self.found.append(self._total(label, items, dedup_key, gaps, "model"))

    @property
    def absent(self) -> list[str]:
        """The invoices that a remark names, and that no document or table is known to hold."""
        files = self._build.facts.values()
        held = {m.key.id for file in files for m in file.mentions if m.origin != "prose"}
        tables = (table for file in files for table, _ in file.tables)
        held |= {key_id(text) for table in tables for row in table.rows for text in row.texts}
        # An invoice whose number code could not pick out may still state it.
        held |= {m.key.id for file in files if file.paper.kind == "invoice" for m in file.mentions[:1]}
        named = {m.key.id: m.key.text for m in self._bills.remarks if m.key.type == "invoice"}
        return [text for key, text in named.items() if key not in held]

    def _gaps(self) -> list[str]:
        reasons = {**self._left_out, "mentioned but absent": self.absent}
        gaps = [gap for what, keys in reasons.items() for gap in self._naming(what, keys)]
        gaps += [
            what if what.endswith(")") else f"{what}: {count}" for what, count in self._bills.gaps.items()
        ]
        return [*gaps, *self._folder_gaps()]

    def _naming(self, what: str, keys: list[str]) -> list[str]:
        if not keys:
            return []
        named = ", ".join(keys[:_MOST_NAMED])
        if len(keys) > _MOST_NAMED:
            named += f" and {len(keys) - _MOST_NAMED} more"
        return [f"{what}: {len(keys) if self._build.redactor.redacts else named}"]

    def _folder_gaps(self) -> Iterator[str]:
        counts = {
            "files not read in full": sum(
                source.skipped not in (None, BINARY) for source in self._build.sources
            )
            + sum(
                bool(self._notes[path].unread or file.skipped)
                for path, file in self._build.facts.items()
                if path in self._notes
            ),
            "pictures and archives not read": len(pictures_and_archives(self._build.sources)),
        }
        return (f"{what}: {count}" for what, count in counts.items() if count)

    def _total(self, label: str, items: list[Item], dedup_key: str, gaps: list[str], origin: str) -> Json:
        amount, count = sum((item.amount for item in items), Decimal(0)), len(items)
        sources = dict.fromkeys(item.source for item in items)
        issuers = {name: number for number, name in enumerate(dict.fromkeys(i.issuer for i in items))}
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
            "items": [self._stored(item, n, issuers[item.issuer]) for n, item in enumerate(items, 1)],
        }

    def _stored(self, item: Item, number: int, issuer: int) -> Json:
        claim = claim_at(self._notes.get(item.source), *item.span)
        return {
            "key": f"item {number}" if self._build.redactor.redacts else item.key,
            "amount": f"{item.amount:f}",
            "source": item.source,
            "loc": item.loc,
            **item.span._asdict(),
            "key_span": list(item.key_span),
            "claim": claim and claim.id,
            "issuer": issuer,
            "factor": item.factor,
        }


def _by_invoice(bills: Iterable[Bill]) -> Iterator[list[Bill]]:
    """The bills that are one invoice. Two suppliers may use one number, and a credit note its invoice's."""
    by_key: defaultdict[tuple[str, bool], list[Bill]] = defaultdict(list)
    for bill in bills:
        by_key[bill.mention.key.id, bill.status == "credit"].append(bill)
    for _, same in sorted(by_key.items()):
        issuers = sorted({bill.mention.issuer for bill in same})
        # Two files may spell one supplier in two ways, so across files the amounts must differ too.
        is_one_file = len({bill.mention.spot.source for bill in same}) == 1
        if all(issuers) and (is_one_file or len(set(map(_amount, same))) == len(issuers)):
            yield from ([bill for bill in same if bill.mention.issuer == issuer] for issuer in issuers)
        else:
            yield same


def _amount(bill: Bill) -> Decimal:
    return (bill.mention.amount or Decimal(0)) * bill.factor


def _item(bill: Bill) -> Item:
    mention, spot = bill.mention, bill.mention.spot
    place = spot.source, spot.loc, Span(spot.start, spot.end), mention.key.span
    return Item(mention.key.text, _amount(bill), mention.unit or "", *place, mention.issuer, bill.factor)


def shown_value(value: str, unit: str) -> str:
    return written(Decimal(value.split()[0]), unit)
