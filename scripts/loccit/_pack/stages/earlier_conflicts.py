"""What a model found under the first set of rules, which computed more kinds of candidate, is kept."""

from collections.abc import Collection

from loccit._audit.jobs import Desk
from loccit._pack.cues.sides import claim_at
from loccit._pack.model.findings import Conflict, Conflicts
from loccit._pack.model.notes import Note
from loccit._store.files import Json

# Counts the sets of rules. A pack that names none is of the first.
RULES = 2


def under_todays_rules(earlier: Conflicts, computed: list[Conflict]) -> Conflicts:
    """What a model confirmed for an earlier rule becomes its own finding, or is named as lapsed."""
    if not earlier or earlier.get("rules") == RULES:
        return earlier

    def identity(item: Conflict) -> tuple[object, ...]:
        return item["rule"], *sorted((side["source"], side["start"]) for side in item["sides"])

    ids = {identity(item): item["id"] for item in computed}
    items, lapsed = [], list(earlier.get("lapsed", []))
    for item in (*earlier.get("items", []), *earlier.get("rejected", [])):
        if not item["rule"] or item["id"] in ids.values():
            items.append(item)
        elif identity(item) in ids:
            items.append({**item, "id": ids[identity(item)]})
        elif item["status"] == "confirmed" and all(side["claim"] for side in item["sides"]):
            items.append({**item, "rule": None})
        elif item["status"] == "confirmed":
            lapsed.append(item["subject"])
    return {**earlier, "items": items, "rejected": [], "lapsed": lapsed}


def answered_in_two_orders(
    desk: Desk, notes: list[Note], claims: set[str], todays: Collection[str]
) -> list[Json]:
    """The answers of an interrupted run that asked for pass 3 apart, if they cover all these claims.

    `todays` are the IDs of the candidates that code still computes.
    """
    values, meanings = desk.answered("conflicts"), desk.answered("semantic")
    if not values or not meanings or claims - {claim for job, _ in meanings for claim, _ in job["lines"]}:
        return []
    by_path = {note.path: note for note in notes}
    confirmed = []
    for job, result in values:
        for candidate in job["candidates"]:
            if candidate["id"] in todays or result["verdicts"][candidate["id"]]["status"] != "confirmed":
                continue
            sides = [claim_at(by_path.get(ref[0]), start, end) for _, ref, start, end in candidate["sides"]]
            if not all(sides):
                return []
            subject, _, explanation = candidate["says"].partition(": ")
            cited = list(dict.fromkeys(claim.id for claim in sides if claim))
            confirmed.append(
                {"kind": "implicit", "subject": subject, "explanation": explanation, "claims": cited}
            )
    return [*(result for _, result in (*values, *meanings)), {"conflicts": confirmed, "verdicts": {}}]
