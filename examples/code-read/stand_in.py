"""A stand-in for a model, so that the example runs offline. An order comes on stdin; the reply is printed.

It understands one thing, `if CONDITION:` followed by one statement, which is all that `tariff` consists of.
Every reply is worked out from the order alone, so an answer fails if its rule is not in the skill.
"""

import json
import os
import re
import sys

ORDER = sys.stdin.buffer.read().decode("utf-8")
SECTIONS = dict(re.findall(r"^<<<DATA \w+ ([^\n]*)\n(.*?)\n\w+ END>>>$", ORDER, re.M | re.S))
HEADINGS = ("Module Purpose & Capabilities", "Core Design Logic", "Core Data Structures", "State Flow")


def data(title):
    return json.loads(SECTIONS[title])


def rules():
    """Each rule of the module: its function, condition and outcome, and the lines that show it."""
    title = next(title for title in SECTIONS if title.startswith("Module file"))
    path, lines = title.split()[2], [line.partition("| ")[2] for line in SECTIONS[title].split("\n")]
    for number, line in enumerate(lines, 1):
        if line.startswith("def "):
            function = line[4 : line.index("(")]
        elif line.startswith("    if "):
            outcome = lines[number].strip()
            place = {"path": path, "start_line": number, "end_line": number + 1}
            yield function, line[7:-1], outcome, {**place, "excerpt": f"{line} {outcome}"}


def author():
    flow = [
        f"- In `{name}`, if `{test}` is the first test to hold: `{then}`." for name, test, then, _ in rules()
    ]
    texts = (
        "Sizes, fees and refunds.",
        "The first test that holds decides.",
        "Plain values.",
        "\n".join(flow),
    )
    parts = [f"## {heading}\n\n{text}" for heading, text in zip(HEADINGS, texts, strict=True)]
    changes = [
        f"- Edit `{name}` to change its limits." for name in dict.fromkeys(rule[0] for rule in rules())
    ]
    body = "\n\n".join(["# tariff", *parts, "## Common Modification Scenarios", "\n".join(changes)])
    description = "Use when changing the tariff module of lockers, which sizes and prices parcels."
    return {"description": description, "files": [{"path": "SKILL.md", "content": body}]}


def examiner():
    questions = [
        {
            "question": f"What does `{name}` do if `{test}` is the first test to hold?",
            "answer_key": f"It stops at `{test}`. The result is `{then}`.",
            "topic": name,
            "difficulty": "detail",
            "required_facts": [
                {"fact": f"`{name}`: `{test}`: `{x}`", "evidence": [cited]} for x in (test, then)
            ],
        }
        for name, test, then, cited in rules()
    ]
    tries = [
        {"question": f"When is `{name}` used?", "perspective": "usage"}
        for name in ("size_for", "storage_fee", "refund")
    ]
    is_final = data("Job")["mode"] == "holdout"
    return {"verification": questions[is_final::2], "recommended": [] if is_final else tries}


def admission():
    facts = [{"supported": True, "reason": "The cited lines say so."}] * 2
    verdict = {"facts": facts, "verdict": "admit", "reason": "The key is the code."}
    return {"verdicts": [{"id": question["id"], **verdict} for question in data("Questions to check")]}


def candidate():
    answers = []
    for question in data("questions"):
        name, test = map(re.escape, re.findall("`(.*?)`", question["question"]))
        found = re.search(rf"^(\d+)\| - (In `{name}`, if `{test}`.*)", SECTIONS["Skill file: SKILL.md"], re.M)
        lines = (
            [{"path": "SKILL.md", "start_line": int(found[1]), "end_line": int(found[1])}] if found else []
        )
        text = found[2] if found else "CANNOT_ANSWER"
        answers.append({"id": question["id"], "answer": text, "confidence": "high", "sources": lines})
    return {"answers": answers}


def grader():
    grades = []
    for question in data("Questions to grade"):
        answer = question["candidate"]["answer"]
        said = [fact["fact"].split("`")[-2] in answer for fact in question["required_facts"]]
        facts = [
            {"status": "covered" if yes else "missing", "reason": "Compared.", "skill_quote": answer}
            for yes in said
        ]
        grades.append({"id": question["id"], "facts": facts, "false_claims": [], "unbacked_claims": []})
    return {"grades": grades}


def judge():
    """Only a statement of a rule counts as a claim. It is true if the code has that rule."""
    code = "\n".join(text for title, text in SECTIONS.items() if title.startswith("Text "))
    code = re.sub(r"(?m)^\[L\d+\] ", "", code)
    answers = []
    for title, text in SECTIONS.items():
        if item := re.match(r"Item (\d+)", title):
            answers.append({"item": int(item[1]), **verdict_on(text.rpartition("Statement: ")[2], code)})
    return {"answers": answers}


def verdict_on(statement, code):
    if not statement.startswith("In `"):
        return {"verdict": "no_claim"}
    name, test, then = map(re.escape, re.findall("`(.*?)`", statement))
    rule = re.search(rf"def {name}\((?:(?!\ndef ).)*?(if {test}:\s+{then})", code, re.S)
    if rule and "is the first test" in statement:
        return {"verdict": "supported", "quotes": [rule[1]]}
    return {"verdict": "unsupported", "reason": "The code has no such rule."}


def index():
    return {
        "modules": [{"name": "tariff", "purpose": "Sizes parcels, and prices their stay."}],
        "scenarios": [],
    }


stages = {stage.__name__: stage for stage in (author, examiner, admission, candidate, grader, judge, index)}
print(json.dumps(stages[os.environ["LOCCIT_STAGE"]]()))
