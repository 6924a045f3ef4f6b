"""A scripted worker for tables. A column's answer is the line `ID: VALUE`, wherever a document has one.

The value `[***]` is unclear, and one that ends in `?` is borderline. Run as a program, it answers stdin.
"""

import json
import re
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import check_judges
from support.orders import parse_order
from support.pack_worker import items_of

_CHANGE = re.compile(r"(Amends|Replaces|Ends) (.+) of (\S+) from (\S+)(?: until (\S+))?")
_ADDRESSED = re.compile(r"^\[([^\]]+)\] (.*)$", re.MULTILINE)


def cell_for(column, lines):
    label = f"{column['id']}: "
    found = [(at, line[line.index(label) :]) for at, line in lines if label in line]
    if not found:
        return {"id": column["id"], "state": "absent"}
    cell = {"id": column["id"], "quotes": [{"at": at, "quote": line} for at, line in found]}
    values = [line.removeprefix(label) for _, line in found]
    if values[-1] == "[***]":
        return {**cell, "state": "unclear", "note": "It is redacted."}
    if values[-1].endswith("?"):
        cell["doubt"] = "It could be read the other way."
    return {
        **cell,
        "state": "answered",
        "value": values if column["type"] == "list" else values[-1].rstrip("?"),
    }


def cells_of(order, item):
    questions = order.section("Questions") or item["the question"]
    shown = "\n".join(text for title, text in item.sections if not title.startswith("the opening"))
    return {
        "changes_another": bool(_CHANGE.search(shown)),
        "cells": [cell_for(json.loads(line), _ADDRESSED.findall(shown)) for line in questions.split("\n")],
    }


def judge(statement, texts):
    """It upholds an answer whose words, or whose largest number, a labelled line holds."""
    answer = re.fullmatch(r"The answer is: (.*)\.", statement)
    if not answer:
        return check_judges.careful()(statement, texts)
    wanted = max(re.findall(r"\d+", answer[1]), key=int, default=answer[1].partition(";")[0])
    found = [
        line for line in check_judges.lines_of(texts) if wanted in line.partition(": ")[2].replace(",", "")
    ]
    if found and "not" not in answer[1].split():
        return {"verdict": "supported", "quotes": found[:1]}
    return {"verdict": "unsupported", "reason": "The text says otherwise."}


def card_of(text):
    """From the lines `Title:`, `Parties:`, `Date:` and `Amends TITLE of DATE from DATE [until DATE]`."""
    card = {name.lower(): value for name, value in re.findall(r"\] (Title|Date): (.*)", text)}
    card["parties"] = [
        name for names in re.findall(r"\] Parties: (.*)", text) for name in names.split(" and ")
    ]
    card["changes"] = [
        {"kind": m[1].lower(), "other": {"title": m[2], "date": m[3]}, "quote": m[0], "from": m[4]}
        | ({"until": m[5]} if m[5] else {})
        for m in _CHANGE.finditer(text)
    ]
    return card


def reply_to(order_text):
    order = parse_order(order_text)
    if order.stage == "families":
        return {
            "answers": [{"item": item.number, **card_of(item.sections[0][1])} for item in items_of(order)]
        }
    if order.stage == "judge":
        return check_judges.reply_to(order_text, judge)
    return {"answers": [{"item": item.number, **cells_of(order, item)} for item in items_of(order)]}


if __name__ == "__main__":
    print(json.dumps(reply_to(sys.stdin.buffer.read().decode("utf-8"))))
