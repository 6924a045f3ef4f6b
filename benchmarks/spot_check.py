"""Balanced accuracy of the spot-check prompt against people's labels, on WiCE and VitaminC claims.

The first call writes the orders into a folder. Have a model answer each `ID.txt` as `ID.json`, for instance
with --worker-command, and call again for the score. No order holds a label.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

from _measure import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

from loccit._audit.jobs import Desk, Job
from loccit._audit.wilson import wilson
from loccit._pack.stages.audits.spot_check import SpotCheckStage
from loccit._sources.folder.shelf import Shelf
from loccit._store.files import fingerprint, sha256_of
from loccit._work.render import render
from loccit._work.run import Run, Waiting
from loccit._work.workflow import Workflow


class Trial(Workflow):
    def __init__(self, run):
        super().__init__(run)
        self.stage = SpotCheckStage(Shelf(run.folder, None))

    def stages(self):
        return [self.stage]

    def replay(self):
        raise AssertionError("the orders are placed directly")


def sample(data, count, seed):
    pairs = [
        json.loads(line) for line in (data / "claims.jsonl").read_text(encoding="utf-8").split("\n") if line
    ]
    random.Random(seed).shuffle(pairs)
    halves = ([pair for pair in pairs if (pair["label"] == "supported") == side] for side in (True, False))
    return sorted(
        (pair for half in halves for pair in half[: count // 2]), key=lambda pair: fingerprint(pair["claim"])
    )


def job_for(folder, number, pair):
    text = pair["evidence"].strip()
    (folder / f"source{number}.txt").write_bytes(text.encode())
    file = [f"source{number}.txt", sha256_of(text)]
    about = f"Evidence about {pair.get('doc') or 'a topic'}"
    return Job(
        {"file": file, "about": about, "cited": [0, len(text)], "claim": f"Claim: {pair['claim']}"}, len(text)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--worker-command", help="reads an order on stdin and prints the reply")
    options = parser.parse_args()
    trial = Trial(Run.start(options.folder, "trial", {}))
    pairs = sample(options.data, options.pairs, options.seed)
    jobs = [job_for(options.folder, number, pair) for number, pair in enumerate(pairs)]
    verdicts = {}
    try:
        Desk(trial.run).ask(SpotCheckStage, jobs)
    except Waiting as waiting:
        for order in waiting.orders:
            text, reply = render(trial, order), options.folder / f"{order.id}.json"
            reply.with_suffix(".txt").write_text(text, encoding="utf-8")
            if options.worker_command and not reply.exists():
                reply.write_bytes(
                    subprocess.check_output(options.worker_command, shell=True, input=text.encode())
                )
            if reply.exists():
                verdicts |= trial.stage.accept(order.payload, json.loads(reply.read_bytes())).result[
                    "answers"
                ]
    if len(verdicts) < len(jobs):
        sys.exit(
            f"{len(jobs) - len(verdicts)} claims have no verdict yet. Answer the orders in {options.folder}."
        )
    rates = []
    for label in (True, False):
        judged = [
            verdicts[j.key]["passed"]
            for j, p in zip(jobs, pairs, strict=True)
            if (p["label"] == "supported") == label
        ]
        rates.append(judged.count(label))
        print(f"{'Supported' if label else 'Unsupported'} claims judged so: {wilson(rates[-1], len(judged))}")
    print(f"Balanced accuracy: {wilson(sum(rates), len(jobs))}")


if __name__ == "__main__":
    main()
