"""Pass I: every claim judged against the source alone, by an auditor who is tested in turn."""

from collections.abc import Sequence

from loccit._audit.plants import STATEMENTS, falsification, invented_limit
from loccit._audit.record import FEWEST_DECOYS, enough_right
from loccit._corpus.ingest.reading import IngestStage
from loccit._corpus.ingest.reply_checks import prose_faults, refuse, value_faults
from loccit._store.files import Json, fingerprint
from loccit._work.workflow import Accepted, Section

ROUNDS = 2
_CONTEXT = 1_000


def _planted(quote: str, source: str, salt: object) -> str:
    edit = falsification(quote, source, salt, STATEMENTS) or invented_limit(quote, source, salt)
    return edit.applied_to(quote)


class Audit(IngestStage):
    name = "audit"
    prompt = "corpus-ingest/stages/audit.md"
    schema = "replies/corpus-audit"

    def _items(self, payload: Json) -> dict[str, Json]:
        """The claims mixed with plants and controls, in an order that this payload alone decides."""
        claims, source = payload["claims"], self.texts.chunk(payload)

        def drawn(items: list[Json], purpose: str) -> list[Json]:
            return sorted(items, key=lambda item: fingerprint([purpose, payload["round"], item]))

        # Long quotations stand as statements by themselves; fragments would make unfair tests.
        whole = sorted(claims, key=lambda claim: -len(claim["quote"]))[: 3 * FEWEST_DECOYS]
        items = [{**claim, "kind": "claim"} for claim in claims]
        for claim in drawn(whole, "control")[:FEWEST_DECOYS]:
            items.append({**claim, "kind": "control", "text": claim["quote"]})
        for claim in drawn(whole, "plant")[:FEWEST_DECOYS]:
            text = _planted(claim["quote"], source, [claim, payload["round"]])
            items.append({**claim, "kind": "plant", "text": text})
        # Numbers depend on the plants. Change the letter with them, so that a reply to the order as an
        # earlier release showed it is refused, and its verdicts do not land on other statements.
        return {f"s{number}": item for number, item in enumerate(drawn(items, "order"), 1)}

    def material(self, payload: Json) -> Sequence[Section]:
        items = self._items(payload).items()
        listing = "\n\n".join(
            f"{id_} [{i['marker']}] {i['text']}\nevidence: {i['quote']}" for id_, i in items
        )
        start = self.texts.text(payload["text"])[:_CONTEXT]
        context = [Section("Context only: the start of the work", start)] if payload["start"] else []
        return [
            *context,
            Section("Source passage", self.texts.chunk(payload)),
            Section("Statements", listing),
        ]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        items, source = self._items(payload), self.texts.quotable(payload["text"])
        verdicts = {verdict["id"]: verdict for verdict in reply["verdicts"]}
        faults = [f"{id_} has no verdict." for id_ in items if id_ not in verdicts]
        faults += [f"{id_} is no statement of this order." for id_ in verdicts if id_ not in items]
        if len(verdicts) < len(reply["verdicts"]):
            faults.append("A statement has two verdicts.")
        for id_, verdict in verdicts.items():
            if verdict["verdict"] == "corrected" and not verdict.get("text", "").strip():
                faults.append(f"{id_}: a correction needs `text`, the whole statement as it should read.")
            faults += prose_faults(source, id_, verdict.get("text", ""))
        corrections = {id_: v.get("text", "") for id_, v in verdicts.items() if v["verdict"] == "corrected"}
        shown = f"{self.texts.text(payload['text'])[:_CONTEXT]}\n\n{self.texts.chunk(payload)}"
        refuse(faults + value_faults(corrections, shown, "the source passage"))

        def supported(kind: str) -> list[bool]:
            return [verdicts[id_]["verdict"] == "supported" for id_, i in items.items() if i["kind"] == kind]

        plants, controls = supported("plant"), supported("control")
        tests = {
            "plants": len(plants),
            "caught": plants.count(False),
            "controls": len(controls),
            "passed": sum(controls),
        }
        counts = enough_right(tests["caught"], len(plants)) and enough_right(tests["passed"], len(controls))
        judged = {item["id"]: verdicts[id_] for id_, item in items.items() if item["kind"] == "claim"}
        return Accepted({"verdicts": judged, "tests": tests, "counts": counts})
