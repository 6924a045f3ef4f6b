"""A folder can be read and audited with nothing but the core."""

import json

import pytest

from loccit._audit.decoys import decoy_label, decoy_line, sentence_decoys
from loccit._audit.jobs import Desk, Job, JobStage
from loccit._audit.rates import decoy_rates
from loccit._audit.record import Audit, Item
from loccit._audit.rounds import TRIES, Decoy, judge
from loccit._sources.document import Span
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import take_survey
from loccit._work.run import Run, Waiting
from loccit._work.workflow import Accepted, Section
from support.pack_worker import meaning

TERMS = [
    f"The tenant shall pay charge {chr(97 + n) * 4} within {n + 10} days of the notice." for n in range(20)
]


class Holds(JobStage):
    name = "holds"

    def show(self, job):
        return [Section("line", job.get("line") or decoy_line(self.shelf.get(job["file"]), job["decoy"]))]

    def check(self, job, answer):
        return Accepted({"passed": answer["passed"]})


def answer(run, stage, order, auditor):
    lines = [section.text for section in stage.material(order.payload)]
    answers = [{"item": number, "passed": auditor(line)} for number, line in enumerate(lines, 1)]
    order.state, order.result = "accepted", stage.accept(order.payload, {"answers": answers}).result
    run.save(order)


def audited(tmp_path, auditor):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "lease.txt").write_text("\n\n".join(TERMS), encoding="utf-8")
    shelf, run = Shelf(folder, None), Run.start(tmp_path / "run", "trial", {})
    [volume] = shelf.read(take_survey(folder).sources).values()
    jobs = [Job({"line": line}, len(line)) for line in (TERMS[0], "The landlord pays everything.")]

    def decoys(salt):
        return [
            Decoy(Job({"file": volume.ref, "decoy": decoy}, 1), decoy_label(volume, decoy))
            for decoy in sentence_decoys(volume, Span(0, len(volume.document.text)), 5, salt)
        ]

    while True:
        audit = Audit("seed", "basis")
        try:
            return audit, judge(Desk(run).ask, audit, Holds, jobs, decoys)
        except Waiting as waiting:
            for order in waiting.orders:
                answer(run, Holds(shelf), order, auditor)


def test_a_careful_auditor_counts(tmp_path):
    audit, judged = audited(
        tmp_path, lambda line: meaning(line).endswith(tuple(meaning(term) for term in TERMS))
    )
    assert [verdict["passed"] for verdict in judged.verdicts] == [True, False]
    audit.items = [Item("first", True, [judged.round])]
    assert audit.counts
    assert [(rate.rate, rate.n) for rate in decoy_rates(audit)] == [(100, 5), (100, 5)]
    assert Audit.from_json(json.loads(json.dumps(audit.to_json()))) == audit
    assert [path.name for path in (tmp_path / "folder").iterdir()] == ["lease.txt"]


def test_an_auditor_who_passes_everything_does_not(tmp_path):
    audit, _ = audited(tmp_path, lambda line: True)
    assert [round_.counts for round_ in audit.rounds] == [False] * TRIES


def test_jobs_keep_their_answers_and_open_orders_when_batches_shift(tmp_path):
    run, stage = Run.start(tmp_path, "trial", {}), Holds(Shelf(tmp_path, None))
    run.order("other", {"chunk": 1})
    jobs = [Job({"line": f"line {number}"}, 1) for number in range(51)]
    with pytest.raises(Waiting) as first:
        Desk(run).ask(Holds, jobs[1:])
    answered, still_open = first.value.orders
    answer(run, stage, answered, lambda line: True)
    with pytest.raises(Waiting) as second:
        Desk(run).ask(Holds, jobs)
    assert [order.payload["keys"] for order in second.value.orders] == [
        still_open.payload["keys"],
        [jobs[0].key],
    ]
