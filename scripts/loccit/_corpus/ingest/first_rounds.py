"""The first two rounds of an ingest, for all files at once: describe and read, then audit and outline."""

from itertools import groupby
from typing import cast

from loccit._corpus.ingest.audit import ROUNDS
from loccit._corpus.ingest.from_pack import taken_over
from loccit._corpus.ingest.records import (
    AuditRound,
    Claim,
    Description,
    IngestFile,
    IngestSettings,
    Outcome,
    Outline,
    Reading,
    SkippedStretch,
    Verdict,
)
from loccit._corpus.ingest.text_store import RunTexts
from loccit._corpus.library.corpus import Corpus, slugify
from loccit._corpus.library.scopes import private, strictest
from loccit._evidence.chunks import corpus_chunks
from loccit._store.files import Json
from loccit._work.order import Order, weakest
from loccit._work.run import Run, Waiting, wait_for

_MOST_SKIPPED = 0.5
_THESIS_CANDIDATES = 300
_AS_IN_PACK = "as in the pack"
_APPROVAL = "Only the operator may accept that: run the same command with --allow-partial."


class HeldError(Exception):
    """A file that cannot go in as it is. The others carry on."""


def failure(order: Order) -> str:
    return f"the {order.stage} order failed ({'; '.join(order.refusal[:2])})"


class FirstRounds:
    def __init__(self, run: Run, corpus: Corpus, texts: RunTexts) -> None:
        self._run, self._corpus, self._texts = run, corpus, texts
        self._settings = cast(IngestSettings, run.settings)

    def read_all(self) -> tuple[list[Reading], list[Outcome]]:
        """The audited readings, and an outcome for each file that is held back."""
        readings, waiting = [], []
        held: list[Outcome] = []
        for file in self._settings["files"]:
            try:
                readings.append(self._read(file))
            except HeldError as error:
                held.append({"name": file["name"], "status": "held", "reason": str(error)})
            except Waiting as open_orders:
                waiting += open_orders.orders
        wait_for(waiting)
        taken = set(self._settings["taken"]) if readings else set()
        for reading in readings:
            reading.slug = reading.file["slug"] or _free_slug(reading.about["slug"], taken)
            taken.add(reading.slug)
        return readings, held

    def _read(self, file: IngestFile) -> Reading:
        if file["unread"] and not file["allow_partial"]:
            raise HeldError(
                f"{len(file['unread'])} places cannot be read, first {file['unread'][0]} {_APPROVAL}"
            )
        text = self._texts.text(file["text"])
        chunks: list[Json] = [
            {"text": file["text"], "start": start, "end": end} for start, end in corpus_chunks(text)
        ]
        describe = self._run.order("describe", {"text": file["text"], "name": file["name"]})
        taken = taken_over(self._texts, chunks, file.get("pack_claims", []))
        reads = {
            number: self._run.order(
                "read", {**chunk, "name": file["name"], "number": number, "of": len(chunks)}
            )
            for number, chunk in enumerate(chunks, 1)
            if not taken[number - 1]
        }
        wait_for([describe, *reads.values()])
        if not describe.accepted:
            raise HeldError(f"{failure(describe)}. Run the same command to try again.")
        about = cast(Description, describe.result)
        scope = file["scope"] or strictest(filter(None, [about["scope"], file["earlier_scope"]]))
        if self._corpus.shareable and private(scope):
            raise HeldError(
                f"it looks {scope}, and corpus.commons/ is shared. Use corpus.local/, or set --scope."
            )
        reading = Reading(file, about, "", scope, self._run.started_at[:10], gaps=list(file["unread"]))
        reading.gaps += [f"{self._place(o.payload)}: {failure(o)}" for o in reads.values() if not o.accepted]
        results = [result or reads[number].result for number, result in enumerate(taken, 1)]
        noted = self._gather(reading, chunks, results)
        if any(taken):
            # A pack notes no concepts, so the description's tags stand in for them.
            reading.concepts += [
                {"name": tag.replace("-", " "), "kind": "concept"} for tag in about["concept_tags"]
            ]
        self._require_coverage(reading)
        audits = [self._audit(chunk, claims) for chunk, claims in zip(chunks, noted, strict=True)]
        outline = self._outline(reading, noted) if len(chunks) > 1 and reads and reading.groups else []
        wait_for([*outline, *(order for rounds in audits for order in rounds)])
        # Without an outline the claims keep the source's order, which loses nothing.
        if outline:
            reading.outline = cast(Outline, outline[0].result)
        for rounds, claims in zip(audits, noted, strict=True):
            self._apply(reading, rounds, claims)
        self._require_coverage(reading)
        if not reading.claims:
            raise HeldError("no claim in it was noted and passed the audit, so there is nothing to ingest.")
        answered = [describe, *reads.values(), *(rounds[-1] for rounds in audits if rounds)]
        reading.models = sorted({order.attempts[-1].model or "" for order in answered} - {""})
        isolations = [rounds[-1].isolation for rounds in audits if rounds]
        reading.isolation = weakest(isolations) if isolations else _AS_IN_PACK
        return reading

    def _place(self, payload: Json) -> str:
        return self._texts.converted(payload["text"]).cite(payload["start"], payload["end"] - 1)

    def _gather(self, reading: Reading, chunks: list[Json], results: list[Json]) -> list[list[Claim]]:
        """Each passage's claims, numbered by the group that its reader put them in."""
        noted = []
        for chunk, result in zip(chunks, results, strict=True):
            claims: list[Claim] = []
            for title, group in groupby(result.get("claims", []), lambda claim: claim["part"]):
                reading.groups.append(title)
                claims += [claim | {"group": len(reading.groups)} for claim in group]
            noted.append(claims)
            reading.from_pack += sum("standing" in claim for claim in claims)
            reading.supported_in_pack += sum(map(_is_supported, claims))
            reading.dropped += result.get("dropped", 0)
            reading.concepts += result.get("concepts", [])
            for stretch in result.get("skipped", []):
                locator = self._place({**chunk, **stretch})
                reading.skipped.append(
                    SkippedStretch(stretch["end"] - stretch["start"], locator, stretch["reason"])
                )
        passed_over = sum(stretch.characters for stretch in reading.skipped)
        if passed_over > _MOST_SKIPPED * chunks[-1]["end"]:
            reading.gaps.append("over half of the text was passed over as holding nothing to note")
        return noted

    def _require_coverage(self, reading: Reading) -> None:
        if reading.gaps and not reading.file["allow_partial"]:
            raise HeldError(f"coverage would be partial: {reading.gaps[0]}. Run again to retry. {_APPROVAL}")

    def _audit(self, chunk: Json, claims: list[Claim]) -> list[Order]:
        """An audit that fails its own tests is done once more, with other plants."""
        claims = [claim for claim in claims if not _is_supported(claim)]
        shown = [{key: claim[key] for key in ("id", "text", "marker", "quote")} for claim in claims]
        rounds: list[Order] = []
        while claims and len(rounds) < ROUNDS and (not rounds or rounds[-1].result.get("counts") is False):
            rounds.append(self._run.order("audit", {**chunk, "claims": shown, "round": len(rounds) + 1}))
        return rounds

    def _outline(self, reading: Reading, noted: list[list[Claim]]) -> list[Order]:
        claims = [claim for claims in noted for claim in claims]
        groups = [
            [reading.groups[n - 1], next(found)["text"]] for n, found in groupby(claims, lambda c: c["group"])
        ]
        candidates = [claim for claim in claims if claim["role"] == "thesis"][:_THESIS_CANDIDATES]
        thesis = {claim["id"]: claim["text"] for claim in candidates}
        return [self._run.order("outline", {"label": reading.label, "groups": groups, "thesis": thesis})]

    def _apply(self, reading: Reading, rounds: list[Order], claims: list[Claim]) -> None:
        for order in filter(lambda order: order.accepted, rounds):
            place, result = self._place(order.payload), order.result
            reading.audits.append(
                AuditRound(place, order.payload["round"], result["tests"], result["counts"])
            )
        if rounds and not rounds[-1].result.get("counts"):
            # Claims that no trusted audit has seen never reach a reference.
            why = "the auditor failed its tests twice" if rounds[-1].accepted else failure(rounds[-1])
            reading.gaps.append(f"{self._place(rounds[-1].payload)}: {why}")
            claims = list(filter(_is_supported, claims))
        for claim in claims:
            verdict: Verdict = {"verdict": "supported"}
            if not _is_supported(claim):
                verdict = rounds[-1].result["verdicts"][claim["id"]]
            if verdict["verdict"] == "supported":
                reading.claims.append(claim)
                continue
            reading.changes.append((claim, verdict))
            if verdict["verdict"] == "corrected":
                reading.claims.append(
                    {**claim, "text": verdict["text"], "marker": verdict.get("marker", claim["marker"])}
                )


def _is_supported(claim: Claim) -> bool:
    """Whether a pack's audit has judged it already."""
    return claim.get("standing") == "supported"


def _free_slug(proposed: str, taken: set[str]) -> str:
    stem = slugify(proposed)
    candidates = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3)))
    return next(slug for slug in candidates if slug not in taken and not slug.endswith("-deep"))
