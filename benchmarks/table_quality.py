"""How right a table is, against people's labels.

`prepare` copies a set's documents into FOLDER/docs and writes FOLDER/columns.yaml, in the labels' own words.
Fill the table with `loccit table FOLDER/docs --columns FOLDER/columns.yaml --json` and a real model, and give
that output to `score`.
"""

import argparse
import json
import shutil
import sys
from collections import Counter
from pathlib import Path

import yaml

import _labelled
from _measure import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

from loccit._audit.wilson import wilson

NOTES = Path(__file__).with_name("table_notes.yaml")
# A cell in the labels' words. One that is unclear or unread gives no answer, and counts as wrong.
ANSWERS = {
    "yes_no": {"yes": "Yes", "no": "No", "absent": "No"},
    "entailment": {"yes": "Entailment", "no": "Contradiction", "absent": "NotMentioned"},
}


def column_of(question):
    if question.kind == "entailment":
        wording = f"Does the agreement say this (yes), or contradict it (no)? {question.text}"
        return {"id": question.id, "question": wording, "type": "yes_no"}
    return {"id": question.id, "question": question.text, "type": question.kind}


def prepare(grid, folder, *, sharpened):
    (folder / "docs").mkdir(parents=True)
    for file in grid.files:
        shutil.copyfile(file, folder / "docs" / file.name)
    columns = list(map(column_of, grid.questions))
    notes = yaml.safe_load(NOTES.read_bytes()) if sharpened else {}
    for column in columns:
        if column["id"] in notes:
            column["notes"] = notes[column["id"]]
    (folder / "columns.yaml").write_bytes(yaml.safe_dump(columns, sort_keys=False, encoding="utf-8"))


def is_right(question, label, cell):
    if cell["state"] not in ("answered", "absent"):
        return False
    if question.kind == "text":
        return _labelled.is_right(question, label, cell["value"])
    return _labelled.is_right(question, label, ANSWERS[question.kind][cell["value"] or "absent"])


def score(grid, table):
    questions = {question.id: question for question in grid.questions}
    right, lenient, unmarked, missed, errors = [], [], [], [], Counter()
    for row in table["rows"]:
        for name, cell in row["cells"].items():
            label = grid.labels[row["path"], name]
            right.append(is_right(questions[name], label, cell))
            as_absent = {"state": "absent", "value": None} if cell["state"] == "unclear" else cell
            lenient.append(is_right(questions[name], label, as_absent))
            errors[name] += not right[-1]
            if not cell["review"]:
                unmarked.append(right[-1])
            if label.get("present", label["answer"] != "NotMentioned"):
                missed.append(cell["state"] == "absent" and not cell["review"])
    print(f"Rows: {len(table['rows'])} of {len(grid.files)}")
    for title, count, total in [
        ("Cells right", sum(right), len(right)),
        ("Cells right if `unclear` is taken for absent", sum(lenient), len(right)),
        ("Cells marked for review", len(right) - len(unmarked), len(right)),
        ("Unmarked cells right", sum(unmarked), len(unmarked)),
        ("Labelled clauses called absent, unmarked", sum(missed), len(missed)),
    ]:
        print(f"{title}: {count} of {total}, {count / total:.1%}; {wilson(count, total)}")
    cost = table["cost"]
    print(
        f"Characters sent for each of source: {cost['sent'] / cost['source']:.2f}, in {cost['orders']} orders"
    )
    print(
        "Errors by question:", ", ".join(f"{name} {count}" for name, count in errors.most_common() if count)
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["prepare", "score"])
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=["cuad-grid", "contractnli", "other-ndas"])
    parser.add_argument("place", type=Path, help="FOLDER for `prepare`; the table's JSON for `score`")
    parser.add_argument("--sharpened", action="store_true", help="add the notes from a trial on other files")
    options = parser.parse_args()
    if options.set == "cuad-grid":
        grid = _labelled.cuad_grid(options.data)
    else:
        grid = _labelled.contractnli(options.data, measured=options.set == "contractnli")
    if options.action == "prepare":
        prepare(grid, options.place, sharpened=options.sharpened)
    else:
        score(grid, json.loads(options.place.read_bytes()))


if __name__ == "__main__":
    main()
