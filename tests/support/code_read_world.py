"""A small repository, and a scripted model whose every reply a test can override.

Each kind of text carries a marker (`SOURCE`, `KEY`, `FACT`, `SKILLTEXT`, `ANSWER`, `GRADING`), so that a test
can tell what an order holds.
"""

import json
import re
import subprocess
from collections import Counter, defaultdict
from pathlib import Path

from loccit._code_read.records.skill import SECTIONS
from loccit._store.schema import schema_errors
from support import check_judges
from support.commands import loccit, write_tree
from support.orders import answer_orders, parse_order

CONTAMINATED = {"status": "blocked", "reason": "context_contamination", "detail": "I saw too much."}
NO_SOURCE = {"status": "blocked", "reason": "source_unavailable", "detail": "Nothing is here."}
SKILL_SENTENCE = "Every limit is three times its number"


def rules(count=60):
    return "".join(f"LIMIT_{n} = {n * 3}  # SOURCE\n" for n in range(1, count + 1))


FILES = {
    "README.md": "A fictional shop.\n",
    "src/shop/__init__.py": "",
    "src/shop/orders/__init__.py": '"""Takes orders."""\nfrom shop.stock import rules\n',
    "src/shop/orders/rules.py": rules(),
    "src/shop/stock/__init__.py": '"""Counts stock."""\n',
    "src/shop/stock/rules.py": rules(),
    "tests/test_stock.py": "from shop.stock import rules\n",
    "notes/far-away.txt": "FARAWAY one\nFARAWAY two\n",
}


def git(folder, *arguments):
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, check=True)
    return done.stdout.strip()


def commit(folder, files):
    write_tree(folder, files)
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "-m", "Change")
    return git(folder, "rev-parse", "HEAD")


def data(order, title):
    return json.loads(order.section(title))


def skill_body(extra=""):
    parts = [f"## {title}\n\nSKILLTEXT. {SKILL_SENTENCE}.\n" for title in SECTIONS]
    facts = "".join(f"Each use of `LIMIT_{n}` returns {n * 3}.\n" for n in range(11, 19))
    return "\n".join(["# A module\n", *parts, facts, "- One\n- Two\n- Three\n", extra])


def reads_the_code(statement, texts):
    """A judge that understands the two kinds of statement in `skill_body`, and that all else is filler."""
    lines = [line for line in check_judges.lines_of(texts) if line.startswith("LIMIT_")]
    if claim := re.search(r"`(LIMIT_\d+)` (?:returns|gives back) (\d+)", statement):
        quotes = [line for line in lines if line.startswith(f"{claim[1]} =")][:1]
        is_true = any(f"= {claim[2]} " in line for line in quotes)
    elif "three times" in statement:
        quotes, is_true = lines[:1], " not " not in statement
    else:
        return {"verdict": "no_claim"}
    if not quotes:
        return {"verdict": "not_here"}
    if is_true:
        return {"verdict": "supported", "quotes": quotes}
    return {"verdict": "contradicted", "quotes": quotes, "reason": "The code has another number."}


class Model:
    """Passes everything. `on(stage, a, b)` changes that stage's next replies: each change is a whole reply,
    None for the usual one, or a function that edits the usual reply in place."""

    def __init__(self):
        self.seen = []
        self._changes = defaultdict(list)
        self._set = Counter()
        self.judge_of_statements = reads_the_code

    def on(self, stage, *changes):
        self._changes[stage] += changes
        return self

    def orders(self, stage):
        return [order for order in self.seen if order.stage == stage]

    def __call__(self, text):
        order = parse_order(text)
        self.seen.append(order)
        reply = getattr(self, order.stage.replace("-", "_"))(order)
        change = self._changes[order.stage].pop(0) if self._changes[order.stage] else None
        if callable(change):
            change(reply)
            return reply
        return reply if change is None else change

    def reader(self, order):
        return {"notes": "NOTES on " + "; ".join(title for title, _ in order.sections[1:])}

    def author(self, order):
        job = data(order, "Job")
        description = f"Use when changing the {job['module']} module of {job['project']}, which sets limits."
        return {"description": description, "files": [{"path": "SKILL.md", "content": skill_body()}]}

    def repair(self, order):
        return {"files": [{"path": "SKILL.md", "content": skill_body(f"Mended for {order.id}.")}]}

    def judge(self, order):
        return check_judges.reply_to(order.text, self.judge_of_statements)

    def examiner(self, order):
        job = data(order, "Job")
        lines = [
            (re.search(r": (.*) \(lines", title)[1], int(number), line)
            for title, text in order.sections
            if title.startswith("Module file")
            for number, line in re.findall(r"^(\d+)\| (LIMIT_.*)$", text, re.M)
        ]
        questions = [self._question(job["module"], lines) for _ in range(job["verification"]["at_least"])]
        tries = [{"question": "How are limits used?", "perspective": "usage"}]
        return {"verification": questions, "recommended": tries * job["recommended"]["at_least"]}

    def _question(self, module, lines):
        self._set[module] += 1
        n = self._set[module]
        path, number, line = lines[(n - 1) % len(lines)]
        evidence = {"path": path, "start_line": number, "end_line": number, "excerpt": line}
        return {
            "question": f"What happens in case {n}?",
            "answer_key": f"KEY{n}: the limit applies. Nothing else does.",
            "topic": f"case {n}",
            "difficulty": "detail",
            "required_facts": [{"fact": f"FACT{n}{side}", "evidence": [dict(evidence)]} for side in "ab"],
        }

    def admission(self, order):
        verdicts = [
            {"id": q["id"], "verdict": "admit", "reason": "It holds."}
            | {"facts": [{"supported": True, "reason": "Shown."} for _ in q["required_facts"]]}
            for q in data(order, "Questions to check")
        ]
        return {"verdicts": verdicts}

    def candidate(self, order):
        answers = self.control(order)["answers"]
        source = {"path": "SKILL.md", "start_line": 1, "end_line": 9}
        return {
            "answers": [{**answer, "confidence": "high", "sources": [dict(source)]} for answer in answers]
        }

    def control(self, order):
        return {
            "answers": [{"id": q["id"], "answer": f"ANSWER to {q['id']}"} for q in data(order, "questions")]
        }

    def grader(self, order):
        fact = {"status": "covered", "skill_quote": SKILL_SENTENCE, "reason": "GRADING"}
        return {"grades": [{**grade, "unbacked_claims": []} for grade in self._grades(order, fact)]}

    def control_grader(self, order):
        grades = self._grades(order, {"status": "missing", "reason": "GRADING"})
        for fact in grades[0]["facts"]:
            fact["status"] = "covered"
        return {"grades": grades}

    def _grades(self, order, fact):
        return [
            {"id": q["id"], "facts": [dict(fact) for _ in q["required_facts"]], "false_claims": []}
            for q in data(order, "Questions to grade")
        ]

    def index(self, order):
        job = data(order, "Job")
        steps = [{"module": name, "action": "Checks a limit."} for name in job["depends_on"]]
        return {
            "modules": [{"name": name, "purpose": f"Sets the limits of {name}."} for name in job["describe"]],
            "scenarios": [{"title": "Placing an order", "steps": steps}] if len(steps) > 1 else [],
        }


def miss_first(reply):
    reply["grades"][0]["facts"][0]["status"] = "missing"


def dispute_first(reply):
    reply["grades"][0]["dispute"] = "The key is doubtful."


class World:
    def __init__(self, folder, files=FILES):
        self.repo, self.out, self.model = folder / "shop", folder / "my skills", Model()
        self.source, self.sha, self.run = self.repo, commit(self.repo, files), None

    def start(self, *flags, modules="stock", expect=0):
        chosen = ("--modules", modules) if modules else ()
        result = loccit(
            "code",
            "read",
            self.source,
            self.out,
            *chosen,
            "--worker",
            "host",
            "--json",
            *flags,
            expect=expect,
        )
        self.run = Path(result.json["run"]) if result.out else self.run
        return result

    def answer(self, **options):
        return answer_orders(self.run, self.model, **options)

    def finish(self, **options):
        """Answer the rest, and give the result as the command line prints it."""
        self.answer(**options)
        result = loccit("order", "next", self.run, "--json", expect=None)
        assert result.code == (0 if result.json["complete"] else 1)
        return result.json

    def read(self, *flags, modules="stock", **options):
        self.start(*flags, modules=modules, expect=None)
        return self.finish(**options)

    def record(self, module="stock"):
        record = json.loads((self.run.parent / module / "record.json").read_bytes())
        assert schema_errors("stored/code-record", record) == []
        return record

    def skill(self, module="stock"):
        return self.out / (f"shop-dr-{module}" if module else "shop-dr") / "SKILL.md"

    def edit_skill(self, text="A line by hand.\n", module="stock"):
        self.skill(module).write_bytes(self.skill(module).read_bytes() + text.encode())

    @property
    def stages(self):
        """In order, less those that run alongside the exams."""
        return [order.stage for order in self.model.seen if not order.stage.startswith(("control", "judge"))]
