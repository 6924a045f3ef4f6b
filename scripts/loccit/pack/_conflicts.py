"""Contradictions between claims. A side of one is a claim, so its quote is already checked."""

import re
from collections.abc import Iterator
from functools import partial

from loccit.pack._build import Build
from loccit.pack._findings._sides import side_of_claim
from loccit.pack._jobs import Job, JobStage, numbered, picked, together
from loccit.pack._lookup import ClaimFinder
from loccit.pack._model import Claim, Note, basis_of
from loccit.store._files import Json, fingerprint
from loccit.store._markdown import one_line, shorten
from loccit.work._workflow import Accepted, ReplyRefusedError, Section

_LINE_CHARACTERS = 130_000
_SIMILAR_PER_CHANGED_CLAIM = 4
_AGREEMENT_OR_INVOICE = re.compile(
    r"\b(?:agreement|contract|invoice|terms of|lease|vertrag|rechnung|facture)", re.I
)


class ConflictStage(JobStage):
    """Passes 1 and 2, over the claims that state a value."""

    name = "conflicts"
    prompt = "deep-context/stages/conflicts.md"
    schema = "replies/pack-conflicts"
    most_jobs = 1

    def show(self, job: Json) -> list[Section]:
        files = "\n".join(f"F{number}: {about}" for number, about in enumerate(job["files"], 1))
        return [Section("files", files), Section("claims", numbered([line for _, line in job["lines"]]))]

    def check(self, job: Json, answer: Json) -> Accepted:
        ids, conflicts = [claim_id for claim_id, _ in job["lines"]], []
        for conflict in answer["conflicts"]:
            sides = picked(conflict["claims"], ids, "claim")
            if len(sides) < 2:
                raise ReplyRefusedError("a conflict needs at least two different claims.")
            texts = {key: one_line(conflict[key]) for key in ("subject", "explanation")}
            conflicts.append({"kind": conflict.get("kind", "semantic"), **texts, "claims": sides})
        return Accepted({"conflicts": conflicts})


class SemanticStage(ConflictStage):
    """Pass 3."""

    name = "semantic"
    prompt = "deep-context/stages/semantic.md"
    schema = "replies/pack-semantic"


CONFLICT_STAGES = (ConflictStage, SemanticStage)


def find_conflicts(build: Build, notes: list[Note]) -> Json:
    found = _compare_claims(build, notes)
    claims = {claim.id: (note, claim) for note in notes for claim in note.claims}
    for item in found["items"]:
        sides = [side_of_claim(*claims[claim_id]) for claim_id in item["claims"]]
        item.update(
            id="x" + fingerprint(sorted(item["claims"]), 10), status="confirmed", rule=None, sides=sides
        )
    return {**found, "rejected": [], "not_compared": []}


def _compare_claims(build: Build, notes: list[Note]) -> Json:
    """`{basis, notes, ran, semantic_skipped, items}`. Findings stand for as long as their claims do."""
    earlier = build.previous.findings.get("conflicts", {})
    alive = {claim.id for note in notes for claim in note.claims}
    items = [item for item in earlier.get("items", []) if alive.issuperset(item["claims"])]
    skipped = _why_no_semantic_pass(build, notes)
    passes = ["explicit", "implicit", *["semantic"] * (not skipped)]
    is_complete = earlier.get("ran") == passes
    if not build.desk or (is_complete and earlier["basis"] == basis_of(notes)):
        return {"basis": "", "notes": [], "ran": [], "semantic_skipped": skipped, **earlier, "items": items}
    claims = _claims_to_compare(notes, set(earlier["notes"]) if is_complete else set())
    with_values = [pair for pair in claims if pair[1].decisive or re.search(r"\d", pair[1].text)]
    ran: list[str] = []

    def run(stage: type[ConflictStage], pairs: list[tuple[Note, Claim]], names: list[str]) -> None:
        answers = build.ask(stage, list(_jobs(pairs)))
        items.extend(conflict for done in answers if done for conflict in done.result["conflicts"])
        ran.extend(names if all(answers) else [])

    semantic = [] if skipped else [partial(run, SemanticStage, claims, passes[2:])]
    together(partial(run, ConflictStage, with_values, passes[:2]), *semantic)
    distinct = {frozenset(item["claims"]): item for item in reversed(items)}
    return {
        "basis": basis_of(notes),
        "notes": sorted(note.basis for note in notes),
        "ran": ran,
        "semantic_skipped": skipped,
        "items": list(distinct.values())[::-1],
    }


def _why_no_semantic_pass(build: Build, notes: list[Note]) -> str | None:
    if build.settings.domain in ("legal", "finance", "medical"):
        return None
    if any(
        note.genre != "code" and _AGREEMENT_OR_INVOICE.search(f"{note.path} {note.about}") for note in notes
    ):
        return None
    return "the folder is not legal, financial or medical, and holds no agreement or invoice"


def _claims_to_compare(notes: list[Note], compared: set[str]) -> list[tuple[Note, Claim]]:
    """Every claim; or, after a small change, the new ones and those most like them."""
    every = [(note, claim) for note in notes for claim in note.key_claims]
    new = [(note, claim) for note, claim in every if note.basis not in compared]
    if len(new) * (_SIMILAR_PER_CHANGED_CLAIM + 1) >= len(every):
        return every
    finder = ClaimFinder(note for note in notes if note.basis in compared)
    similar = [pair for _, claim in new for pair in finder.find(claim.line, _SIMILAR_PER_CHANGED_CLAIM)]
    return list({claim.id: (note, claim) for note, claim in (*new, *similar)}.values())


def _jobs(pairs: list[tuple[Note, Claim]]) -> Iterator[Job]:
    """Where one order cannot hold all the claims, those with like names go together."""
    share: list[tuple[Note, Claim]] = []
    size = 0
    for note, claim in sorted(pairs, key=lambda pair: pair[1].name.casefold()):
        if size > _LINE_CHARACTERS:
            yield _job(share)
            share, size = [], 0
        share.append((note, claim))
        size += len(claim.line)
    if len(share) > 1:
        yield _job(share)


def _job(pairs: list[tuple[Note, Claim]]) -> Job:
    pairs = sorted(pairs, key=lambda pair: (pair[0].path, pair[1].place.start))
    files = {note.path: f"{note.path}: {shorten(note.about, 240)}" for note, _ in pairs}
    numbers = {path: number for number, path in enumerate(files, 1)}
    lines = [[claim.id, f"F{numbers[note.path]} {claim.line}"] for note, claim in pairs]
    return Job({"files": list(files.values()), "lines": lines}, sum(len(line) for _, line in lines))
