"""What a model scores when it simply reads the files, with no tool of ours: the figure to beat.

The first call writes prompts into FOLDER. Have a fresh model answer each `NAME.txt` as `NAME.json`, and call
again for the score. No prompt holds a label.
"""

import argparse
import json
import sys
from pathlib import Path

import _labelled
from _measure import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

from loccit._audit.wilson import wilson

PROMPT_CHARACTERS = 80_000
TEXTS_PER_PROMPT = 20
ANSWER_FORMS = {
    "text": "the place, or null if the contract names none",
    "yes_no": '"Yes" or "No"',
    "entailment": 'does the agreement say this? "Entailment", "Contradiction" or "NotMentioned"',
}


def grid_prompts(grid):
    questions = "\n".join(f"- {q.id}: {q.text} ({ANSWER_FORMS[q.kind]})" for q in grid.questions)
    opening = (
        f"Read each document below, and answer these questions about it.\n\n{questions}\n\n"
        'Reply with one JSON object: {"FILE NAME": {"QUESTION ID": ANSWER, ...}, ...}\n'
    )
    prompts = []
    for file in grid.files:
        text = f"\n===== {file.name} =====\n{file.read_text(encoding='utf-8')}\n"
        if not prompts or len(prompts[-1]) + len(text) > PROMPT_CHARACTERS:
            prompts.append(opening)
        prompts[-1] += text
    return prompts


def grid_score(grid, replies):
    right = [
        _labelled.is_right(question, grid.labels[file.name, question.id], replies[file.name][question.id])
        for file in grid.files
        for question in grid.questions
    ]
    print(f"Cells right: {wilson(sum(right), len(right))}")


def text_prompts(data, texts):
    opening = (
        "Check each text below against its source. A text is faulty if it says anything that the source "
        "contradicts or does not support.\n\n"
        'Reply with one JSON object: {"1": {"faulty": true or false, "why": "..."}, ...}\n'
    )
    items = []
    for number, text in enumerate(texts, 1):
        source = (data / "answers" / "ragtruth" / text["file"]).read_text(encoding="utf-8")
        items.append(f"\n===== Source {number} =====\n{source}\n===== Text {number} =====\n{text['text']}\n")
    starts = range(0, len(items), TEXTS_PER_PROMPT)
    return [opening + "".join(items[start : start + TEXTS_PER_PROMPT]) for start in starts]


def text_score(texts, replies):
    flagged = [(text["supported"], replies[str(n)]["faulty"]) for n, text in enumerate(texts, 1)]
    caught, cleared = flagged.count((False, True)), flagged.count((True, False))
    print(f"Faulty texts caught: {wilson(caught, len(texts) // 2)}")
    print(f"Sound texts passed: {wilson(cleared, len(texts) // 2)}")
    print(f"Balanced accuracy: {wilson(caught + cleared, len(texts))}")


def replies_to(prompts, folder):
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"prompt-{number:02}.json" for number in range(1, len(prompts) + 1)]
    for path, prompt in zip(paths, prompts, strict=True):
        path.with_suffix(".txt").write_text(prompt, encoding="utf-8")
    if missing := [path for path in paths if not path.exists()]:
        sys.exit(f"{len(missing)} prompts have no reply yet. Answer them in {folder}.")
    return {key: value for path in paths for key, value in json.loads(path.read_bytes()).items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=["cuad-grid", "contractnli", "ragtruth"])
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    if options.set == "ragtruth":
        texts = _labelled.ragtruth(options.data)
        text_score(texts, replies_to(text_prompts(options.data, texts), options.folder))
    else:
        load = _labelled.cuad_grid if options.set == "cuad-grid" else _labelled.contractnli
        grid = load(options.data)
        grid_score(grid, replies_to(grid_prompts(grid), options.folder))


if __name__ == "__main__":
    main()
