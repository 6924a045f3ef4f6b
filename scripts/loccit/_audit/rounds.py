"""Running a round of an audit with decoys mixed in."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from loccit._audit.jobs import Done, Job, JobStage
from loccit._audit.record import CONTROL, Audit, DecoyLabel, JudgedDecoy, Round
from loccit._store.files import Json, fingerprint
from loccit._work.order import weakest

# A round whose auditors fail their decoys is done again once.
TRIES = 2
NO_VERDICT = {"passed": False, "issue": "no auditor gave a usable verdict"}
# Such as `Desk.ask`.
Ask = Callable[[type[JobStage], Sequence[Job]], list[Done | None]]


class Decoy(NamedTuple):
    job: Job
    label: DecoyLabel


class Judged(NamedTuple):
    round: str
    verdicts: list[Json]


def next_round_id(audit: Audit) -> str:
    return f"r{len(audit.rounds) + 1}"


def record_round(
    audit: Audit, outcomes: Iterable[tuple[DecoyLabel, bool | None]], answers: Sequence[Done | None]
) -> Round:
    """Add a round, given each decoy's label and whether the auditor passed it (None: no verdict)."""
    labels: list[JudgedDecoy] = [
        {**label, "right": passed is (label["kind"] == CONTROL)} for label, passed in outcomes
    ]
    round_ = Round(
        id=next_round_id(audit),
        plants=[label for label in labels if label["kind"] != CONTROL],
        controls=[label for label in labels if label["kind"] == CONTROL],
        complete=all(answers),
        isolation=weakest(done.isolation for done in answers if done),
    )
    audit.rounds.append(round_)
    return round_


def judge(
    ask: Ask,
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
        by_key = dict(zip((job.key for job in shuffled), ask(stage, shuffled), strict=True))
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
