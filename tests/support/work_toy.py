"""The smallest workflow that behaves like a product: quote each file, then publish and delete the run.

Run as a program, it is `loccit` with this workflow added.
"""

import json
import shutil
import threading
from pathlib import Path

from loccit._store.files import write_json
from loccit._work.run import Run, wait_for
from loccit._work.workflow import Accepted, Finished, ReplyRefusedError, Section, Stage, Workflow

ENTRY = (__name__, "ToyWorkflow")
_SCHEMA = {"type": "object", "required": ["quote"], "properties": {"quote": {"type": "string"}}}


def start_toy(folder, files):
    """Write the sources and open a run on them. Returns the source folder."""
    run = folder / ".context" / ".tmp-toy"
    write_json(run / "reply.schema.json", _SCHEMA)
    (run / "prompt.md").write_text("Quote the file's first line.", encoding="utf-8")
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    Run.start(run, "toy", {"files": sorted(files)})
    return folder


def toy_orders(folder):
    return list(Run(folder / ".context" / ".tmp-toy").orders())


def toy_result(folder):
    return json.loads((folder / ".context" / "result.json").read_bytes())


def honest(order_text):
    return {"quote": order_text.split("\n<<<DATA ")[1].split("\n")[1]}


class Quote(Stage):
    name = "quote"

    def __init__(self, run):
        self.sources = run.folder.parents[1]
        self.prompt, self.schema = str(run.folder / "prompt.md"), str(run.folder / "reply")

    def text(self, payload):
        assert threading.current_thread() is threading.main_thread()
        return (self.sources / payload["file"]).read_text(encoding="utf-8")

    def material(self, payload):
        return [Section(payload["file"], self.text(payload))]

    def accept(self, payload, reply):
        if reply["quote"] not in self.text(payload):
            raise ReplyRefusedError(f"Not in the file, which starts: {self.text(payload)[:40]}")
        return Accepted(reply)

    def answer_without_model(self, payload):
        return {"quote": self.text(payload).split("\n")[0]}


class ToyWorkflow(Workflow):
    def stages(self):
        return [Quote(self.run)]

    def replay(self):
        orders = {name: self.run.order("quote", {"file": name}) for name in self.run.settings["files"]}
        wait_for(orders.values())
        result = {
            name: {"state": order.state, "attempts": [vars(attempt) for attempt in order.attempts]}
            for name, order in orders.items()
        }
        write_json(Path(self.run.folder).parent / "result.json", result)
        shutil.rmtree(self.run.folder)
        accepted = sum(order.accepted for order in orders.values())
        return Finished({"accepted": accepted}, f"Quoted {accepted} files.")


if __name__ == "__main__":
    from loccit._cli.runs import WORKFLOWS
    from loccit.cli import main

    WORKFLOWS["toy"] = ENTRY
    main()


def levels(folder):
    return [attempt["isolation"] for result in toy_result(folder).values() for attempt in result["attempts"]]
