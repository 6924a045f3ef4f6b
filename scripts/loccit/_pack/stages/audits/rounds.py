"""Running a round of an audit with decoys mixed in, and carrying verdicts from one build to the next."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from loccit._pack.model.audit import Audit, Item, Round
from loccit._pack.stages.audits.scores import has_failed
from loccit._pack.stages.context import Build
from loccit._pack.stages.jobs import Done, Job, JobStage
from loccit._store.files import Json, fingerprint
from loccit._work.order import weakest

# A round whose auditors fail their decoys is done again once.
TRIES = 2
NO_VERDICT = {"passed": False, "issue": "no auditor gave a usable verdict"}


class Decoy(NamedTuple):
    job: Job
    # `{kind, source, loc}`; the kind of a true one is "control".
    label: Json


class Judged(NamedTuple):
    round: str
    verdicts: list[Json]


def resume(build: Build, name: str, basis: str) -> tuple[Audit, dict[str, Item]]:
    """The audit to fill in, and the earlier verdicts that still stand, by key.

    A passed audit keeps its seed, so what did not change gets no second draw. A failed one is drawn
    afresh only after the notes have changed.
    """
    earlier = build.previous.audits.get(name)
    if not earlier:
        return Audit(fingerprint([name, basis]), basis), {}
    audit = Audit(earlier.seed, basis, rounds=list(earlier.rounds), attempts=list(earlier.attempts))
    if name != "red_team" and has_failed(name, earlier) and earlier.basis != basis:
        audit.seed = fingerprint([earlier.seed, basis])
        return audit, {}
    return audit, {item.key: item for item in earlier.trusted_items()}


def conclude(build: Build, name: str, audit: Audit) -> Audit:
    earlier = build.previous.audits.get(name)
    if not earlier or (earlier.items, earlier.rounds) != (audit.items, audit.rounds):
        passed = sum(item.passed for item in audit.items)
        audit.attempts.append(
            {"at": build.started_at, "n": len(audit.items), "passed": passed, "counted": audit.counts}
        )
    return audit


def next_round_id(audit: Audit) -> str:
    return f"r{len(audit.rounds) + 1}"


def record_round(
    audit: Audit, outcomes: Iterable[tuple[Json, bool | None]], answers: Sequence[Done | None]
) -> Round:
    """Add a round, given each decoy's label and whether the auditor passed it (None: no verdict)."""
    labels = [{**label, "right": passed is (label["kind"] == "control")} for label, passed in outcomes]
    round_ = Round(
        id=next_round_id(audit),
        plants=[label for label in labels if label["kind"] != "control"],
        controls=[label for label in labels if label["kind"] == "control"],
        complete=all(answers),
        isolation=weakest(done.isolation for done in answers if done),
    )
    audit.rounds.append(round_)
    return round_


def judge(
    build: Build,
    audit: Audit,
    stage: type[JobStage],
    jobs: Sequence[Job],
    decoys_for: Callable[[str], list[Decoy]],
) -> Judged:
    """A verdict with `passed` for each job. `decoys_for` gets a salt that differs from round to round."""
    if not jobs:
        return Judged("", [])
    for _ in range(TRIES):
        salt = audit.rank(next_round_id(audit))
        decoys = decoys_for(salt)
        mixed = [*jobs, *(decoy.job for decoy in decoys)]
        asked = [
            Job({**job.payload, "salt": [salt, n]}, job.size, job.text_key) for n, job in enumerate(mixed)
        ]
        # Items on one text go together, so that it is sent once. Their order says nothing else.
        shuffled = sorted(asked, key=lambda job: (_file_rank(salt, job), fingerprint(job.text_key), job.key))
        by_key = dict(zip((job.key for job in shuffled), build.ask(stage, shuffled), strict=True))
        answers = [by_key[job.key] for job in asked]
        verdicts = [done.result["passed"] if done else None for done in answers[len(jobs) :]]
        round_ = record_round(
            audit, zip((d.label for d in decoys), verdicts, strict=True), answers[: len(jobs)]
        )
        if round_.counts:
            break
    return Judged(round_.id, [done.result if done else NO_VERDICT for done in answers[: len(jobs)]])


def _file_rank(salt: str, job: Job) -> str:
    return fingerprint([salt, job.payload.get("file")])
