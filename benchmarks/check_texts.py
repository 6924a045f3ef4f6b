"""How many faulty RAGTruth texts the checker catches, and how many sound ones it passes.

Each text is cut as `loccit check` cuts a draft, and checked against its source. Many texts share an order.
A call writes the open orders into FOLDER. Have a fresh model answer each `NAME.txt` as `NAME.json`, and call
again, until it prints the score. No order holds a label. `plain_reading.py` gives the figure to beat.
"""

import argparse
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import _labelled
from _measure import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

from loccit._answers.check.checker import Cited, JudgeStage, Sources, check_by_code, check_with_judge
from loccit._answers.check.drafts.inputs import read_draft
from loccit._audit.jobs import Desk
from loccit._audit.wilson import wilson
from loccit._sources.read import read_document
from loccit._work.render import render
from loccit._work.run import Run
from loccit._work.submit import Answer, submit
from loccit._work.workflow import Finished, Workflow


class Texts(Workflow):
    def __init__(self, run, data, texts):
        super().__init__(run)
        files = {text["file"]: read_document(data / "answers" / "ragtruth" / text["file"]) for text in texts}
        self.sources = Sources.of_documents(files)
        self.statements = [
            replace(statement, rests_on=(Cited(text["file"]),), loc=str(number))
            for number, text in enumerate(texts)
            for statement in read_draft(text["text"].encode(), "text.md").statements
        ]

    def stages(self):
        return [JudgeStage(self.sources.shelf)]

    def replay(self):
        self.report = check_with_judge(self.statements, self.sources, Desk(self.run))
        return Finished({}, "")


def answer_from(folder, workflow):
    """Submit the replies that are there, and stop where one is missing."""
    while not isinstance(orders := workflow.advance(), Finished):
        missing = 0
        for order in orders:
            reply = folder / f"{order.id}-{len(order.attempts) + 1}.json"
            if reply.exists():
                submit(workflow, order.id, Answer(reply.read_text(encoding="utf-8"), "host", "prompt_only"))
            else:
                reply.with_suffix(".txt").write_text(render(workflow, order), encoding="utf-8")
                missing += 1
        if missing:
            sys.exit(f"{missing} orders have no reply yet. Answer them in {folder}.")


def score(title, texts, report):
    flagged = {int(checked.statement.loc) for checked in report.statements if checked.is_faulty}
    faulty = [number in flagged for number, text in enumerate(texts) if not text["supported"]]
    sound = [number not in flagged for number, text in enumerate(texts) if text["supported"]]
    print(f"{title}\n  Faulty texts caught: {wilson(sum(faulty), len(faulty))}")
    print(f"  Sound texts passed: {wilson(sum(sound), len(sound))}")
    print(f"  Balanced accuracy: {50 * (sum(faulty) / len(faulty) + sum(sound) / len(sound)):.0f}%")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--develop", type=int, metavar="N", help="take N texts that are not for measuring")
    options = parser.parse_args()
    texts = _labelled.ragtruth(options.data, measured=not options.develop)[: options.develop]
    workflow = Texts(Run.start(options.folder / "run", "check", {}), options.data, texts)
    score("Code alone", texts, check_by_code(workflow.statements, workflow.sources))
    answer_from(options.folder, workflow)
    report = workflow.report
    score("Code and judge", texts, report)
    print(f"Statements: {dict(Counter(checked.verdict for checked in report.statements))}")
    print("Plants caught: {}; controls passed: {}".format(*report.rates))
    print(f"Cost: {workflow.run.usage()}")


if __name__ == "__main__":
    main()
