"""Reading rendered orders and answering them, for scripted workers. Importing it needs no dependency."""

import json
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass
class ParsedOrder:
    id: str
    stage: str
    prompt: str
    # (title, text) of each fenced section, in order.
    sections: list
    schema: dict
    text: str

    def section(self, title_start):
        """The text of the first section whose title starts so, or None."""
        return next((text for title, text in self.sections if title.startswith(title_start)), None)

    @property
    def refusal(self):
        return self.section("An earlier reply to this order was refused")


def parse_order(text):
    fence = re.search(r"`<<<DATA ([0-9a-f]+)`", text)[1]
    sections = re.findall(rf"^<<<DATA {fence} ([^\n]*)\n(.*?)\n{fence} END>>>$", text, re.M | re.S)
    ending = text[text.rindex("\n## Reply\n") :]
    order_id = re.search(r"This is order (\S+)\. ", ending)[1]
    schema, _ = json.JSONDecoder().raw_decode(ending[ending.index("{") :])
    prompt = text.partition("nothing but this order.")[2].partition("\n## Material\n")[0].strip()
    return ParsedOrder(order_id, order_id.rpartition("-")[0], prompt, sections, schema, text)


def answer_orders(run_folder, reply_for, *, isolation="enforced", stop_before=None, seen=None):
    """Answer a run's orders in this process, and return its `Finished` result.

    `reply_for(order_text)` gives a dict, or raw text. With `stop_before`, a stage's name, return the ready
    orders as soon as one of them has that stage. Each `ParsedOrder` is appended to the list `seen`.
    """
    from loccit._cli.runs import open_workflow
    from loccit._work.render import render
    from loccit._work.submit import Answer, submit

    workflow = open_workflow(Path(run_folder))
    while isinstance(ready := workflow.advance(), list):
        if any(order.stage == stop_before for order in ready):
            break
        for order in ready:
            text = render(workflow, order)
            if seen is not None:
                seen.append(parse_order(text))
            reply = reply_for(text)
            reply = reply if isinstance(reply, str) else json.dumps(reply)
            submit(workflow, order.id, Answer(reply, "command", isolation, "scripted"), len(text))
    return ready
