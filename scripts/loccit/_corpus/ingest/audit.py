"""Pass I: every claim judged against the source alone, by an auditor who is tested in turn."""

from collections.abc import Sequence

from loccit._audit.record import enough_right
from loccit._corpus.ingest.decoys import decoys_for
from loccit._corpus.ingest.reading import IngestStage
from loccit._corpus.ingest.reply_checks import prose_faults, refuse, value_faults
from loccit._store.files import Json, fingerprint
from loccit._work.workflow import Accepted, Section

ROUNDS = 2
_CONTEXT = 1_000


class Audit(IngestStage):
    name = "audit"
    prompt = "corpus-ingest/stages/audit.md"
    schema = "replies/corpus-audit"

    def _items(self, payload: Json) -> dict[str, Json]:
        """The claims mixed with plants and controls, in an order that this payload alone decides."""
        claims, salt = payload["claims"], payload["round"]
        items = [{**claim, "kind": "claim"} for claim in claims]
        items += decoys_for(claims, self.texts.chunk_words(payload), [salt, claims[0]])
        items.sort(key=lambda item: fingerprint(["order", salt, item]))
        # Numbers depend on the plants. Change the letter with them, so that a reply to the order as an
        # earlier release showed it is refused, and its verdicts do not land on other statements.
        return {f"t{number}": item for number, item in enumerate(items, 1)}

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

        judged = {item["id"]: verdicts[id_] for id_, item in items.items() if item["kind"] == "claim"}

        def supported(kind: str) -> list[bool]:
            return [
                verdicts[id_]["verdict"] == "supported"
                for id_, item in items.items()
                if item["kind"] == kind
                and ("twin_of" not in item or judged[item["twin_of"]]["verdict"] == "supported")
            ]

        plants, controls = supported("plant"), supported("control")
        tests = {
            "plants": len(plants),
            "caught": plants.count(False),
            "controls": len(controls),
            "passed": sum(controls),
        }
        counts = enough_right(tests["caught"], len(plants)) and enough_right(tests["passed"], len(controls))
        return Accepted({"verdicts": judged, "tests": tests, "counts": counts})
