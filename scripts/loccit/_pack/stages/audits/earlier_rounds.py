"""Rounds that an interrupted run of the first release began, with the decoys of that release.

What its auditors have answered is not asked for again. Any round that is still to come gets today's decoys.
"""

from collections.abc import Callable, Sequence

from loccit._audit.jobs import Done, Job, JobStage
from loccit._audit.record import CONTROL, Audit, DecoyLabel
from loccit._audit.rounds import Decoy, Judged, judge, next_round_id, record_round
from loccit._pack.stages.context import BuildContext
from loccit._sources.document import Span
from loccit._store.files import Json, fingerprint

# In the payload of every job of today's rounds.
TODAYS_FORM = {"form": 2}
# For each stage, the fields that tell one real item from another.
_IDENTITY = {
    "spot-check": ("file", "cited", "claim"),
    "probe": ("file", "span", "lines"),
    "grade": ("question", "passages", "answer"),
}


def answered_earlier(build: BuildContext, stage: type[JobStage], salt: str) -> list[tuple[Json, Done]]:
    """The answered jobs of that release's round with this salt."""
    assert build.desk
    return [
        (job, done)
        for job, done in build.desk.done(stage.name)
        if not job.keys() >= TODAYS_FORM.keys() and salt in (job["salt"], job["salt"][0])
    ]


def earlier_label(
    job: Json, span: Sequence[int], edit: Sequence[str] | None, build: BuildContext
) -> DecoyLabel:
    path = job["file"][0]
    loc = build.volumes[path].document.cite(Span(*span))
    return DecoyLabel(kind=edit[0] if edit else CONTROL, source=path, loc=loc)


def judge_items(
    build: BuildContext,
    audit: Audit,
    stage: type[JobStage],
    jobs: Sequence[Job],
    decoys_for: Callable[[str], list[Decoy]],
) -> Judged:
    """As `judge`, unless an earlier round that counts has judged these very items."""
    if jobs and (judged := _adopted(build, audit, stage, jobs)):
        return judged

    def ask(asked_of: type[JobStage], asked: Sequence[Job]) -> list[Done | None]:
        return build.ask(asked_of, [Job(job.payload | TODAYS_FORM, job.size, job.text_key) for job in asked])

    return judge(ask, audit, stage, jobs, decoys_for)


def _adopted(build: BuildContext, audit: Audit, stage: type[JobStage], jobs: Sequence[Job]) -> Judged | None:
    def identity(payload: Json) -> str:
        return fingerprint(build.redactor.guard_data([payload.get(name) for name in _IDENTITY[stage.name]]))

    answered = answered_earlier(build, stage, audit.rank(next_round_id(audit)))
    answered.sort(key=lambda pair: pair[0]["salt"][1])
    real, decoys = answered[: len(jobs)], answered[len(jobs) :]
    is_same = [identity(job) for job, _ in real] == [identity(job.payload) for job in jobs] if real else False
    if not is_same or any(job["salt"][1] != number for number, (job, _) in enumerate(answered)):
        return None
    outcomes = [(_label_of(build, job), done.result["passed"]) for job, done in decoys]
    round_ = record_round(audit, outcomes, [done for _, done in real])
    return Judged(round_.id, [done.result for _, done in real]) if round_.counts else None


def _label_of(build: BuildContext, job: Json) -> DecoyLabel:
    if "decoy" in job:
        return earlier_label(job, job["decoy"]["span"], job["decoy"]["edit"], build)
    if "cited" in job:
        return earlier_label(job, job["cited"], ["number"], build)
    if "lines" in job:
        is_control = any(isinstance(line, dict) for _, line in job["lines"])
        return earlier_label(job, job["span"], None if is_control else ["removed fact"], build)
    ref, span = job["passages"][0]
    return earlier_label(
        {"file": ref}, span, None if job["answer"] == job["expected"] else ["changed"], build
    )
