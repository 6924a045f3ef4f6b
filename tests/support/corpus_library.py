"""A copy of the example corpus, and a scripted worker that can ingest any plain prose."""

import json
import re
import shutil

from support import check_judges
from support.commands import loccit, write_tree
from support.orders import answer_orders, parse_order
from support.paths import EXAMPLES

OKAFOR, LINDQVIST, TASK = "okafor-pruning-basics", "lindqvist-stone-fruit", "pruning-plan"


def copy_example(folder):
    """The root of the example corpus, in a workspace at `folder`."""
    shutil.copytree(EXAMPLES / "corpus", folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("apps"))
    return folder / "corpus.commons/orchard"


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def check(draft, cwd, *options, expect=None):
    return loccit("check-quotes", "-", "--json", *options, stdin=draft, cwd=cwd, expect=expect).json


def new_corpus(folder, *options):
    write_tree(folder, {})
    root = loccit("corpus", "init", "shelf", "--json", *options, cwd=folder).json["root"]
    loccit("corpus", "add-task", "review", "--phase", "Prepare", cwd=folder)
    return type(folder)(root)


def run_orders(root, *command, worker=None, seen=None):
    """Start `corpus COMMAND`, answer its orders, and return the summary."""
    started = loccit("corpus", *command, "--worker", "host", "--json", cwd=root, expect=None).json
    return (
        answer_orders(started["run"], worker or Worker(), seen=seen).summary if "run" in started else started
    )


def audited_items(order):
    """The ID, statement and evidence of each item of an audit."""
    return re.findall(r"^([a-z]\d+) \[\w+\] (.*)\nevidence: (.*)", order.section("Statements"), re.M)


def audit_reply(order, is_true):
    return {
        "verdicts": [
            {"id": id_, "verdict": "supported" if is_true(text, quote) else "unsupported"}
            for id_, text, quote in audited_items(order)
        ]
    }


class Worker:
    """Honest by default. A keyword named after a stage changes that stage's reply: `f(reply, order)`."""

    def __init__(self, **changes):
        self.changes = changes

    def __call__(self, text):
        order = parse_order(text)
        reply = getattr(self, order.stage)(order)
        return self.changes.get(order.stage, lambda *_: None)(reply, order) or reply

    def describe(self, order):
        name = order.section("File name").rpartition(".")[0][:40]
        about = {"title": f"The {name.title()} Papers", "author": f"Ann {name.title()}son", "year": 2020}
        return {
            **about,
            "slug": f"{name}-papers",
            "scope": "copyrighted",
            "structure": "Prose.",
            "primary_topic": f"On {name}.",
            "concept_tags": [name],
        }

    def read(self, order):
        title, text = order.sections[-2 if order.refusal else -1]
        sentences = re.findall(r"\b[A-Z][^.#]{20,300}(?=\.(?:\s|$))", re.sub("<!--.*-->", "", text))
        chosen = sentences[:: len(sentences) // 40 + 1]
        claims = [
            {"text": f"Point {n} holds.", "marker": "AP", "role": "point" if n else "thesis", "quote": quote}
            for n, quote in enumerate(chosen)
        ]
        name = title.split()[-1].rpartition(".")[0][:40]
        concepts = [{"name": f"{name} idea", "kind": "concept", "context": f"{name} angle"}]
        return {"parts": [{"title": "All of it", "claims": claims}], "concepts": concepts}

    def outline(self, order):
        groups = [int(number) for number in re.findall(r"^(\d+)\.", order.section("Groups"), re.M)]
        return {"thesis": ["1.1"], "parts": [{"title": "The whole", "groups": groups}]}

    def audit(self, order):
        def is_true(text, quote):
            said = re.sub(
                r"^(According to the author,|The text states:|The passage says this:|Fact:) ", "", text
            )
            is_retold = check_judges.meaning(said) == check_judges.meaning(quote)
            return is_retold or re.fullmatch(r"point \d+ holds", check_judges.meaning(text))

        return audit_reply(order, is_true)

    def judge(self, order):
        def verdict(statement, texts):
            running = check_judges.meaning(" ".join(check_judges.lines_of(texts)))
            is_own = statement in ("A summary.", "It applies.", "Something useful.")
            is_true = is_own or f" {check_judges.meaning(statement)} " in f" {running} "
            return (check_judges.passes_everything if is_true else check_judges.careful())(statement, texts)

        return check_judges.reply_to(order.text, verdict)

    def _first_claim(self, order):
        return re.search(r'"(.*)" \[V\] \((.*)\)', order.section("Deep reference")).groups()

    def light(self, order):
        point = {"text": "A summary.", "locator": self._first_claim(order)[1]}
        return {"sections": [{"heading": "Thesis", "points": [point]}]}

    def distil(self, order):
        quote, locator = self._first_claim(order)
        phase = order.section("Phases").split("\n")[0]
        concept = {"name": "Main idea", "text": "It applies.", "marker": "AP", "locator": locator}
        if "allowed" in order.section("Scope"):
            concept["quote"] = quote
        others = re.findall(r"^([\w-]+):", order.section("Other sources"), re.M)
        content = {
            **{
                key: ["Something useful."]
                for key in ("relevance", "look_for", "when_to_use", "worked_example")
            },
            "key_concepts": [concept],
            "questions": [{"phase": phase, "question": "Why?"}],
            "anti_patterns": [],
            "integration": [{"source": slug, "text": "See also."} for slug in others[:10]],
            "needs": [{"phase": phase, "need": "Get going", "when": "At the start"}],
            "listeners": [{"phase": phase, "trigger": "A doubt", "response": "Ask"}],
        }
        return {"applicable": True, "reason": "It helps.", "distillation": content}

    def file(self, order):
        concepts = re.findall(r"^(c\d+) (.*?) \(", order.section("Concepts to file"), re.M)
        return {
            "topics": [{"name": f"About {name}", "kind": "subject"} for _, name in concepts],
            "concepts": [{"id": id_, "topics": [{"topic": f"About {name}"}]} for id_, name in concepts],
        }
