"""Scripted judges for the checker. Each takes a statement and its texts, and gives a verdict with quotes."""

import json
import re

from loccit._work.render import render
from loccit._work.submit import Answer, submit
from loccit._work.workflow import Finished

SECTION = re.compile(r"(?s)<<<DATA (\w+) ([^\n]*)\n(.*?)\n\1 END>>>")
ADDRESS = re.compile(r"(?m)^\[[^\]]*\] ?")
SYNONYMS = {
    "will": "must", "shall": "must", "ought": "should", "since": "because", "requires": "needs",
    "two": "2", "three": "3", "seven": "7", "twelve": "12", "thirty": "30", "upon": "on", "to": "",
    "doesn": "does", "don": "do", "t": "not",
}  # fmt: skip


def meaning(text):
    """The words of a text, less the rewordings that a control may have."""
    text = re.sub(r" \(see .+?\)(?=[.,]|$)|^\d+\. |\s*\([^()]*\.md[^()]*\)", "", text).lower()
    return " ".join(filter(None, (SYNONYMS.get(word, word) for word in re.findall(r"[\w$€£%]+", text))))


def lines_of(texts):
    return [line for text in texts for line in ADDRESS.sub("", text).splitlines() if line.strip("[…] ")]


def careful(paraphrases=None):
    """It supports what a line of its texts says, and the `paraphrases`, each mapped to its quote."""
    known = {meaning(statement): quote for statement, quote in (paraphrases or {}).items()}

    def judge(statement, texts):
        said, lines = meaning(statement), lines_of(texts)
        for line in lines:
            if f" {said} " in f" {meaning(line)} ":
                return {"verdict": "supported", "quotes": [line]}
        if said in known:
            is_here = any(known[said] in line for line in lines)
            return {"verdict": "supported", "quotes": [known[said]]} if is_here else {"verdict": "not_here"}
        return {"verdict": "unsupported", "reason": "The text does not say so."}

    return judge


def compares_strings(statement, texts):
    found = [line for line in lines_of(texts) if statement.lower() in line.lower()]
    return {"verdict": "supported", "quotes": found[:1]} if found else {"verdict": "unsupported"}


def looks_for_absent_numbers(statement, texts):
    if set(re.findall(r"\d+", statement)) - set(re.findall(r"\d+", " ".join(texts))):
        return {"verdict": "unsupported"}
    return passes_everything(statement, texts)


def passes_everything(statement, texts):
    return {"verdict": "supported", "quotes": lines_of(texts)[:1]}


def items_in(order):
    """The number, statement and texts of each item in an order's text."""
    texts = {}
    for _, title, body in SECTION.findall(order):
        if match := re.match(r"Text (\d+):", title):
            texts[match[1]] = body
        elif match := re.match(r"Item (\d+), against text (.*)", title):
            statement = body.rpartition("Statement: ")[2]
            yield int(match[1]), statement, [texts[number] for number in re.findall(r"\d+", match[2])]


def reply_to(order, judge):
    if "This is order families-" in order:
        from support import table_worker

        return table_worker.reply_to(order)
    return {"answers": [{"item": n, **judge(statement, texts)} for n, statement, texts in items_in(order)]}


def run_to_the_end(workflow, judge):
    """The workflow's result, and the text of every order."""
    shown = []
    while not isinstance(state := workflow.advance(), Finished):
        for order in state:
            shown.append(render(workflow, order))
            submit(workflow, order.id, Answer(json.dumps(reply_to(shown[-1], judge)), "command", "enforced"))
    return state, shown
