"""Bringing what a person did in the review page back into the table."""

from collections.abc import Callable
from pathlib import Path

from loccit._answers.table.corrections import correct
from loccit._answers.table.model.records import Table
from loccit._answers.table.model.store import load_table, save_table, table_lock, table_names
from loccit._answers.table.output.exports import check_outputs, export
from loccit._answers.table.output.signed import Signed, item_of, key_of, ledger_file
from loccit._answers.table.plan import Plan, Request
from loccit._answers.table.workflow import table_without_model
from loccit._errors import InputError
from loccit._review.sign_offs import Intake, Item, Outcome, Proposal, SavedFile, save_ledger


def sign_off_table(root: Path, saved: SavedFile, plan_for: Callable[[Path, Request], Plan]) -> Outcome:
    name = saved["name"]
    if name not in table_names(root):
        raise InputError(f"{root} has no table {name!r}. Name the folder that the page was made from.")
    with table_lock(root, name):
        stored = load_table(root, name)
        assert stored
        request = Request(stored.columns, name, None, stored.include, stored.exclude, as_of=stored.as_of)
        plan = plan_for(root, request)
        plan.keep_to_the_trial()
        # The table is held against the folder first, so that nothing is ticked on a file that has changed.
        table = table_without_model(plan)
        places = {key_of(row, column): (row, column) for row, column, _ in table.cells()}

        def make(key: str, proposal: Proposal, reason: str) -> Item:
            row, column = places[key]
            if proposal.get("undo"):
                row.cells[column.id] = row.cells[column.id].reading
            else:
                correct(plan.shelf, row, column, proposal.get("value", ""), reason, proposal.get("quote", ""))
            return item_of(row, column)

        signed = Signed(root, table)
        intake = Intake(signed.entries, signed.bases, make, plan.shelf.redactor.mask)
        outcome = intake.bring_in(saved)
        save_table(root, table)
        save_ledger(ledger_file(root, name), intake.ledger)
        _export_again(plan, table, outcome)
    return outcome


def _export_again(plan: Plan, table: Table, outcome: Outcome) -> None:
    """Every export that is still where Loccit wrote it, and as it wrote it."""
    for relative, sha256 in list(table.own_files.items()):
        # Another table may have been written there since.
        if not sha256 or plan.own_files.get(relative) != sha256 or not (plan.root / relative).is_file():
            continue
        try:
            check_outputs(plan.root, [relative], table.own_files)
        except InputError as error:
            outcome.notices.append(str(error))
        else:
            outcome.written.append(export(plan.root, table, relative, plan.shelf))
            save_table(plan.root, table)
