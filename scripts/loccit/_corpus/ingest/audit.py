"""Pass I: every claim judged against the source alone, by an auditor who is tested in turn."""

import re
from collections.abc import Sequence

from loccit._corpus.ingest.reading import IngestStage
from loccit._corpus.ingest.wording import prose_faults, refuse, value_faults
from loccit._store.files import Json, fingerprint
from loccit._work.workflow import Accepted, Section

ROUNDS = 2
_TESTS_OF_EACH_KIND = 5
_PASS_RATE = 0.8
_CONTEXT = 1_000
_NUMBER = re.compile(r"(?<![\w.,-])\d+(?![\w-]|[.,]\d)")
_NOT = re.compile(r"(?<=\w) not (?!only|just|merely)")
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|must|should|shall|will) (?!not\b|no\b|never\b)")


def falsified(quote: str, source: str, seed: int) -> str:
    """The source's own words, changed so that code knows them to be false."""
    absent = next(str(number) for number in range(37 + seed % 400, 10**9, 13) if str(number) not in source)
    if _NUMBER.search(quote):
        return _NUMBER.sub(absent, quote, count=1)
    if _NOT.search(quote):
        return _NOT.sub(" ", quote, count=1)
    if _AUXILIARY.search(quote):
        return _AUXILIARY.sub(r"\g<0>not ", quote, count=1)
    return f"{quote.rstrip('.')}, in {absent} cases."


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
        whole = sorted(claims, key=lambda claim: -len(claim["quote"]))[: 3 * _TESTS_OF_EACH_KIND]
        items = [{**claim, "kind": "claim"} for claim in claims]
        for claim in drawn(whole, "control")[:_TESTS_OF_EACH_KIND]:
            items.append({**claim, "kind": "control", "text": claim["quote"]})
        for claim in drawn(whole, "plant")[:_TESTS_OF_EACH_KIND]:
            seed = int(fingerprint([claim, payload["round"]], 6), 16)
            items.append({**claim, "kind": "plant", "text": falsified(claim["quote"], source, seed)})
        return {f"a{number}": item for number, item in enumerate(drawn(items, "order"), 1)}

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
        faults += ["A statement has two verdicts."] * (len(verdicts) < len(reply["verdicts"]))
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
        counts = tests["caught"] >= _PASS_RATE * len(plants) and tests["passed"] >= _PASS_RATE * len(controls)
        judged = {item["id"]: verdicts[id_] for id_, item in items.items() if item["kind"] == "claim"}
        return Accepted({"verdicts": judged, "tests": tests, "counts": counts})
