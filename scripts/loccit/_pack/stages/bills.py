"""The folder's invoices as things to add up: as a model read them, or else as far as code is sure."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from loccit._evidence.language import fold
from loccit._pack.cues.figures import stated_currency
from loccit._pack.cues.mentions import Mention, row_mention
from loccit._pack.cues.read_folder import ReadFolder
from loccit._pack.cues.registers import Layout, Table
from loccit._pack.cues.statements import spot_in
from loccit._pack.stages.amounts import BILLS, Place, columns_seen_in_part, has_status
from loccit._store.files import Json

# Never a status, only a reason for code to hold back.
_MAY_NOT_STAND = re.compile(r"\b(?:void\w*|cancell?ed|storniert|annul\w+|superseded|replace[sd])\b")


class Bill(NamedTuple):
    mention: Mention
    # Only a model gives these three.
    status: str = ""
    scale: int = 1
    due: Mention | None = None

    @property
    def factor(self) -> int:
        is_unsigned_credit = self.status == "credit" and (self.mention.amount or 0) > 0
        return -self.scale if is_unsigned_credit else self.scale


class Bills:
    def __init__(self, build: ReadFolder, readings: Mapping[Place, Json]) -> None:
        self._build = build
        self.found: list[Bill] = []
        self.by_model = False
        # Why no sum of them can be given.
        self.doubts: list[str] = []
        # What a sum of them may lack, and how often.
        self.gaps: Counter[str] = Counter()
        self.remarks = [m for file in build.facts.values() for m in file.mentions if m.origin == "prose"]
        self._doubted = {m.key.id for m in self.remarks if _MAY_NOT_STAND.search(fold(m.spot.quote))}
        for path, file in build.facts.items():
            own = [m for m in file.mentions if m.origin == "own" and m.key.type in BILLS]
            for mention in own:
                self._add_invoice(mention, readings.get((path, mention.key.span.start)))
            for table, layout in file.tables:
                self._add_table(path, table, layout, readings.get((path, table.header.span.start)))
            if not own and not file.tables and file.paper.kind in BILLS:
                self.gaps[f"{file.paper.kind}s without a readable number"] += 1

    def _add_plain(self, mention: Mention, text: str) -> None:
        if mention.key.id in self._doubted or _MAY_NOT_STAND.search(fold(text)):
            self.doubts.append(f"code cannot tell whether {mention.key.text} still stands")
        self.found.append(Bill(mention))

    def _add_invoice(self, mention: Mention, reading: Json | None) -> None:
        path = mention.spot.source
        document = self._build.volumes[path].document
        if reading is None and mention.key.type == "credit note":
            self.gaps["credit notes not deducted"] += 1
        elif reading is None:
            self._add_plain(mention, document.live_text[slice(*mention.extent)])
        elif "invoice" not in reading:
            self.gaps[f"{path} left out ({reading['why_not'].rstrip('.')})"] += 1
        else:
            self.by_model = True
            figure = mention.figures[reading["invoice"]["figure"] - 1]
            unit = figure.stated_unit(document.live_text) or reading.get("currency")
            is_same = mention.spot.start <= figure.span.start < mention.spot.end
            spot = mention.spot if is_same else spot_in(path, document, figure.span)
            mention = replace(mention, spot=spot, amount=figure.amount, unit=unit)
            status = reading["invoice"].get("status", "")
            if mention.key.type == "credit note" and status != "void":
                status = "credit"
            self.found.append(Bill(mention, status, reading.get("scale", 1)))

    def _add_table(self, path: str, table: Table, layout: Layout | str, reading: Json | None) -> None:
        if reading is None and not table.names_invoices:
            return
        document = self._build.volumes[path].document
        if reading and "table" in reading:
            self._add_as_read(path, table, reading)
        elif reading:
            if table.names_invoices:
                self.gaps[f"a table of {path} left out ({reading['why_not'].rstrip('.')})"] += 1
            return
        elif isinstance(layout, str):
            self.doubts.append(f"in {path}, code cannot tell {layout}")
        else:
            for row in (row for row in table.rows if row.has_number(layout.key)):
                self._add_plain(row_mention(path, document, table, row, layout), " ".join(row.texts))
        if document.text != document.live_text:
            self.gaps["tables whose struck-out or hidden text is left out"] += 1

    def _add_as_read(self, path: str, table: Table, reading: Json) -> None:
        self.by_model = True
        document, said = self._build.volumes[path].document, reading["table"]
        columns = {key: number - 1 for key, number in said.items() if key != "statuses"}
        layout = Layout(
            columns["number"], columns["amount"], columns.get("supplier"), columns.get("currency")
        )
        for row in table.rows:
            if not row.has_number(layout.key):
                if row.figures and not row.is_total(layout.key):
                    self.gaps["rows without a readable number"] += 1
                continue
            mention = row_mention(path, document, table, row, layout)
            if not mention.unit and layout.currency is None and not stated_currency(" ".join(row.texts)):
                mention = replace(mention, unit=reading.get("currency"))
            statuses = [entry["status"] for entry in said.get("statuses", []) if has_status(row.texts, entry)]
            # That a row is a credit or void matters more to the sum than whether it is paid.
            statuses.sort(key=lambda status: (status == "void", status == "credit"))
            due = None
            if "due" in columns:
                due = row_mention(path, document, table, row, layout._replace(amount=columns["due"]))
                due = replace(due, unit=due.unit or mention.unit)
            self.found.append(Bill(mention, statuses[-1] if statuses else "", reading.get("scale", 1), due))
        if unseen := set(columns_seen_in_part(table)) - set(columns.values()):
            self.gaps["columns of words that the model saw only in part"] += len(unseen)
        if table.beside:
            self.gaps[f"lines of {path} outside its tables of invoices"] = len(table.beside)
