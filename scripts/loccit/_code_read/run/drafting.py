"""Getting a skill written or repaired, and putting it into its folder."""

from collections.abc import Callable, Mapping

from loccit._code_read.records.skill import MAIN_FILE
from loccit._code_read.records.stored import Draft, Failure, Hashes, Objection
from loccit._code_read.stages.context import BlockedError, RunContext, last_refusal
from loccit._code_read.stages.material import split_into_parts
from loccit._store.files import Json, read_versioned
from loccit._work.order import Order
from loccit._work.run import wait_for


class Drafting:
    def __init__(self, context: RunContext, module: str, log: Callable[[Order], None]) -> None:
        self._context, self._module, self._log = context, module, log

    def draft(
        self,
        number: int,
        skill: Hashes,
        failures: list[Failure],
        objections: list[Objection],
        changed: list[str],
    ) -> Draft:
        """Have round `number`'s skill made from the files `skill`, and say what became of it."""
        sources = self._context.plan(self._module)["sources"]
        is_new = MAIN_FILE not in skill
        must_read = list(sources) if is_new else [path for path in changed if path in sources]
        payload = {"module": self._module, "round": number, "skill": skill, "must_read": must_read}
        payload |= {"failures": failures, "changed": changed, "notes": self._notes_on(must_read)}
        if objections:  # An empty list would change the ID of an order that an earlier release placed.
            payload["objections"] = objections
        order = self._context.consult("author" if is_new else "repair", payload, self._log)
        if not order.accepted:
            raise BlockedError(last_refusal(order))
        applied = self._put_in_place(number, skill, order.result["files"])
        return {
            "round": number,
            "stage": order.stage,
            "applied": applied,
            "version_mismatch": order.result["version_mismatch"],
        }

    def _put_in_place(self, number: int, skill: Hashes, files: Mapping[str, str | None]) -> bool:
        project = self._context.project
        mark = self._context.path(self._module, f"observed/draft-{number}.json")
        if not mark.exists():
            project.require_ours(self._module)
            # An edit made while the author worked would be lost, so it is examined in place of the draft.
            applied = project.skill_hashes(self._module) in (skill, {})
            note = {"schema_version": 1, "applied": applied}
            project.write_skill(self._module, files if applied else {}, {mark: note})
        return bool(read_versioned(mark)["applied"])

    def _notes_on(self, paths: list[str]) -> list[str]:
        """The orders that hold notes on `paths`; none if one order can hold the files themselves."""
        if not paths:
            return []
        context, limit = self._context, self._context.budget.module
        parts = context.observe(
            self._module, "parts", lambda: {"parts": split_into_parts(context.commit, paths, limit)}
        )["parts"]
        if len(parts) < 2:
            return []
        orders = self._read([{"pieces": pieces, "notes": []} for pieces in parts])
        while len(orders) > 1 and _size(orders) > limit:
            groups: list[list[Order]] = [[]]
            for order in orders:
                if len(groups[-1]) > 1 and _size([*groups[-1], order]) > limit:
                    groups.append([])
                groups[-1].append(order)
            orders = self._read([{"pieces": [], "notes": [order.id for order in group]} for group in groups])
        return [order.id for order in orders]

    def _read(self, jobs: list[Json]) -> list[Order]:
        orders = [self._context.run.order("reader", {"module": self._module, **job}) for job in jobs]
        wait_for(orders)
        for order in orders:
            self._log(order)
        if failed := [order for order in orders if not order.accepted]:
            raise BlockedError(f"a part of the module was not read: {last_refusal(failed[0])}")
        return orders


def _size(orders: list[Order]) -> int:
    return sum(len(order.result["notes"]) for order in orders)
