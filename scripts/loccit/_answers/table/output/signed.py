"""Who has signed off a table's cells."""

from collections import defaultdict
from functools import cached_property
from pathlib import Path

from loccit._answers.table.model.records import Column, Row, Table
from loccit._answers.table.model.store import table_file
from loccit._review.records import SignOff
from loccit._review.sign_offs import LEDGER, Item, followed, load_ledger, standing_of
from loccit._store.files import fingerprint

_BASIS_LENGTH = 10


def ledger_file(root: Path, name: str) -> Path:
    return table_file(root, name).with_name(LEDGER)


def key_of(row: Row, column: Column) -> str:
    return f"{column.id}/{row.path}"


def item_of(row: Row, column: Column) -> Item:
    """A tick is about these files, this question and this answer."""
    cell = row.cells[column.id]
    basis = fingerprint([row.basis, column.key, cell.state, cell.value], _BASIS_LENGTH)
    return Item(key_of(row, column), basis)


class Signed:
    def __init__(self, root: Path, table: Table) -> None:
        self._table = table
        stored = load_ledger(ledger_file(root, table.name))
        self.entries = followed(stored, self.bases) if stored else []
        self._by_key: dict[str, list[SignOff]] = defaultdict(list)
        for entry in self.entries:
            self._by_key[entry["item"]].append(entry)

    @cached_property
    def bases(self) -> dict[str, str]:
        return dict(item_of(row, column) for row, column, _ in self._table.cells())

    def standing(self, entry: SignOff) -> str:
        return standing_of(entry, self.bases)

    def signers(self, row: Row, column: Column) -> list[str]:
        """Those whose tick on the cell still holds."""
        entries = self._by_key.get(key_of(row, column), [])
        return [entry["by"] for entry in entries if entry["checked"] and self.standing(entry) != "lapsed"]

    def comments(self, row: Row, column: Column) -> list[str]:
        return [entry["comment"] for entry in self._by_key.get(key_of(row, column), [])]

    def account(self) -> str:
        ticked = sum(bool(self.signers(row, column)) for row, column, _ in self._table.cells())
        lapsed = sum(self.standing(entry) == "lapsed" for entry in self.entries)
        rest = f" Lapsed, since a cell or its source changed: {lapsed:,}." if lapsed else ""
        return f"Signed off: {ticked:,} of {len(self.bases):,} cells.{rest}"

    def listed(self) -> list[dict[str, str]]:
        """Every entry that says something, in the table's order. Those whose cells have gone come last."""
        order = {key: number for number, key in enumerate(self.bases)} if self.entries else {}
        return [
            {
                "path": entry["item"].partition("/")[2],
                "column": entry["item"].partition("/")[0],
                "standing": self.standing(entry),
                "by": entry["by"],
                "at": entry["at"],
                "comment": entry["comment"],
            }
            for entry in sorted(self.entries, key=lambda entry: order.get(entry["item"], len(order)))
            if self.standing(entry)
        ]
