"""The labelled sets on which checks and tables are measured, and which part of each is kept for measuring.

Loccit and the plain reading must see the same items and be scored alike, so both take them from here.
"""

import json
import random
import re
from typing import NamedTuple

CUAD_CATEGORIES = (
    "Governing Law",
    "Anti-Assignment",
    "Cap on Liability",
    "Change of Control",
    "Termination for Convenience",
    "Audit Rights",
    "Minimum Commitment",
    "Exclusivity",
)
MEASURED_NDAS = 24
MEASURED_TEXTS = 100
_SEED = 1


class Question(NamedTuple):
    id: str
    text: str
    # "text" for the governing law, "yes_no" for CUAD's others, "entailment" for ContractNLI.
    kind: str


class Grid(NamedTuple):
    files: list
    questions: list[Question]
    # The label of each (file name, question ID).
    labels: dict


def _labels(folder):
    return [json.loads(line) for line in (folder / "labels.jsonl").read_bytes().splitlines() if line]


def cuad_grid(data):
    """All 34 contracts are kept for measuring. Develop on `contracts/` and `retrieval/cuad/`."""
    folder = data / "answers" / "cuad-grid"
    questions, labels = {}, {}
    for label in _labels(folder):
        if label["category"] in CUAD_CATEGORIES:
            key = re.sub(r"\W+", "_", label["category"].lower())
            kind = "yes_no" if label["answer_format"] == "Yes/No" else "text"
            questions[key] = Question(key, " ".join(label["question"].split()), kind)
            labels[label["file"].removeprefix("docs/"), key] = label
    return Grid(sorted((folder / "docs").iterdir()), list(questions.values()), labels)


def contractnli(data, *, measured=True):
    folder = data / "answers" / "contractnli"
    files = sorted((folder / "docs").iterdir())
    random.Random(_SEED).shuffle(files)
    files = sorted(files[:MEASURED_NDAS] if measured else files[MEASURED_NDAS:])
    names = {file.name for file in files}
    questions, labels = {}, {}
    for label in _labels(folder):
        name, key = label["file"].removeprefix("docs/"), label["question_id"].replace("-", "_")
        if name in names:
            questions[key] = Question(key, label["hypothesis"], "entailment")
            labels[name, key] = label
    return Grid(files, list(questions.values()), labels)


def is_right(question, label, answer):
    """`answer` is "Yes" or "No", one of ContractNLI's three words, or a place (None where there is none)."""
    if question.kind != "text":
        return answer == label["answer"]
    if not answer or not label["present"]:
        return not answer and not label["present"]
    # The labels name places in their own way, and one clause that is present has no typed answer.
    places = re.split(r"[,;] ", (label["answer"] or "").replace("People's Republic of ", ""))
    said = re.sub(r"\bPRC\b", "China", answer).replace("English", "England").lower()
    return any(place.lower() in said for place in places)


def wikicontradict(data, *, measured=True):
    """The labelled conflicts. The first third is for developing on."""
    labels = _labels(data / "answers" / "wikicontradict")
    return labels[len(labels) // 3 :] if measured else labels[: len(labels) // 3]


def ragtruth(data, *, measured=True):
    """Texts, half of them faulty. The measured ones share no source with the others."""
    texts = _labels(data / "answers" / "ragtruth")
    chance = random.Random(_SEED)
    sources = sorted({text["file"] for text in texts})
    chance.shuffle(sources)
    kept = set(sources[: len(sources) // 2])
    texts = [text for text in texts if (text["file"] in kept) == measured]
    chance.shuffle(texts)
    sound = [text for text in texts if text["supported"]][: MEASURED_TEXTS // 2]
    faulty = [text for text in texts if not text["supported"]][: MEASURED_TEXTS // 2]
    chosen = sound + faulty
    chance.shuffle(chosen)
    return chosen
