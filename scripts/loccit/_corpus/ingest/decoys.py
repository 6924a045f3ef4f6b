"""The plants and controls of an audit.

Most are twins: a real claim, in the reader's own words, with one change. A twin counts only if the auditor
supports its claim. An auditor who supports nothing would so go untested, and so a few are made from
quotations, whose truth is known.
"""

from loccit._audit.changes import DENIAL, Change, falsified, invented, is_confirmed, reworded
from loccit._audit.record import FEWEST_DECOYS
from loccit._store.files import Json, fingerprint

_CLAIMS_PER_PLANT = 8
_PLANTS_PER_TWIN_CONTROL = 2
_QUOTED_PLANTS = 2
_LEAD_INS = ("According to the author,", "The text states:", "The passage says this:")


def decoys_for(claims: list[Json], passage: str, salt: object) -> list[Json]:
    """Items like `claims`, each with its `kind`. A twin has the ID of its claim as `twin_of`."""
    drawn = sorted(claims, key=lambda claim: fingerprint([salt, claim]))
    wanted = max(FEWEST_DECOYS, len(claims) // _CLAIMS_PER_PLANT) + int(fingerprint(salt), 16) % 2
    plants = _plants(drawn, passage, salt, wanted)
    planted = {plant["id"] for plant in plants}
    controls = [
        {**claim, "kind": "control", "text": change.applied_to(claim["text"])}
        for claim in drawn
        if claim["id"] not in planted and (change := reworded(claim["text"]))
    ]
    twins = [*plants, *controls[: wanted // _PLANTS_PER_TWIN_CONTROL]]
    # Long quotations stand as statements by themselves; fragments would make unfair tests.
    whole = sorted(claims, key=lambda claim: -len(claim["quote"]))[: 3 * FEWEST_DECOYS]
    whole.sort(key=lambda claim: (reworded(claim["quote"]) is None, fingerprint([salt, "quoted", claim])))
    quoted = [{**claim, "kind": "control", "text": claim["quote"]} for claim in whole]
    known = [*quoted[:FEWEST_DECOYS], *_plants(quoted[::-1], passage, salt, _QUOTED_PLANTS)]
    return [
        *({**twin, "twin_of": twin["id"]} for twin in twins),
        *({**decoy, "text": _retold(decoy["text"], salt)} for decoy in known),
    ]


def _plants(claims: list[Json], passage: str, salt: object, wanted: int) -> list[Json]:
    def change_for(claim: Json) -> Change | None:
        change = falsified(claim["text"], passage, [salt, claim["id"]])
        return change if change and is_confirmed(change, claim["text"], claim["quote"]) else None

    changes = [(claim, change_for(claim)) for claim in claims]
    # An added "not" is easy to see, and an invented term is the last resort.
    changes.sort(key=lambda pair: (pair[1] is None, pair[1] is not None and pair[1].kind == DENIAL))
    return [
        {
            **claim,
            "kind": "plant",
            "text": (change or invented(claim["text"], [salt, claim])).applied_to(claim["text"]),
        }
        for claim, change in changes[:wanted]
    ]


def _retold(quote: str, salt: object) -> str:
    """The same statement, and no copy of its evidence."""
    if change := reworded(quote):
        return change.applied_to(quote)
    return f"{min(_LEAD_INS, key=lambda words: fingerprint([salt, quote, words]))} {quote}"
