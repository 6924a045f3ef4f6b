"""Recall@3 of Loccit's search beside plain FTS5, on the public retrieval sets.

The baseline indexes paragraphs with the porter tokenizer, drops repeated query words, and reads Chinese
as character bigrams. A question is recalled when a hit's lines overlap a right range. The ranking's
weights were chosen on the development half (every other file); the rest is held out.
"""

import argparse
import json
import re
import sqlite3
import time
from itertools import groupby
from pathlib import Path

from loccit._evidence.search.index import SearchIndex, passages_of
from loccit._sources.read import read_document

TOP_K = 3


def bigrams(text):
    def split(run):
        return " " + " ".join(run[0][at : at + 2] for at in range(max(1, len(run[0]) - 1))) + " "

    return re.sub("[\u3400-\u9fff]+", split, text)


def plain_search(folder, names):
    database = sqlite3.connect(":memory:")
    database.execute(
        "CREATE VIRTUAL TABLE t USING fts5(body, path UNINDEXED, a UNINDEXED, b UNINDEXED, tokenize=porter)"
    )
    for name in names:
        lines = enumerate((folder / name).read_text(encoding="utf-8").split("\n"), 1)
        for has_text, group in groupby(lines, key=lambda line: bool(line[1].strip())):
            numbers, texts = zip(*group, strict=True)
            if has_text:
                row = (bigrams("\n".join(texts)), name, numbers[0], numbers[-1])
                database.execute("INSERT INTO t VALUES (?, ?, ?, ?)", row)

    def search(query, path):
        words = dict.fromkeys(re.findall(r"\w+", bigrams(query).lower()))
        return database.execute(
            "SELECT path, a, b FROM t WHERE t MATCH ? AND path = coalesce(?, path) ORDER BY rank LIMIT ?",
            (" OR ".join(f'"{word}"' for word in words), path, TOP_K),
        ).fetchall()

    return search


def loccit_search(folder, names):
    index = SearchIndex()
    index.sync(
        dict.fromkeys(names, ""), lambda paths: (passages_of(read_document(folder / path)) for path in paths)
    )

    def search(query, path):
        for hit in index.search(query, top_k=TOP_K, path=path):
            lines = re.findall(r"\d+", hit.citation)
            yield hit.path, int(lines[0]), int(lines[-1])

    return search


def is_recalled(search, question):
    gold = question.get("all_gold") or [(question["line_start"], question["line_end"])]
    hits = search(question["question"], question["file"] if question.get("scope") == "file" else None)
    return any(
        path == question["file"] and first <= end and start <= last
        for path, first, last in hits
        for start, end in gold
    )


def load(folder):
    names = sorted(path.relative_to(folder).as_posix() for path in (folder / "docs").iterdir())
    lines = (folder / "questions.jsonl").read_bytes().splitlines()
    return names, [json.loads(line) for line in lines]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds retrieval/")
    print(f"{'set':10}{'part':13}{'n':>5}{'FTS5':>8}{'Loccit':>8}{'points':>8}{'CPU ms/query':>14}")
    for folder in sorted((parser.parse_args().data / "retrieval").iterdir()):
        names, questions = load(folder)
        plain, ours = plain_search(folder, names), loccit_search(folder, names)
        baseline = [is_recalled(plain, question) for question in questions]
        started = time.process_time()
        recalled = [is_recalled(ours, question) for question in questions]
        cost = 1000 * (time.process_time() - started) / len(questions)
        for part, files in (("all", names), ("development", names[::2]), ("held out", names[1::2])):
            chosen = [at for at, question in enumerate(questions) if question["file"] in files]
            old, new = (sum(results[at] for at in chosen) / len(chosen) for results in (baseline, recalled))
            print(
                f"{folder.name:10}{part:13}{len(chosen):5}{old:8.3f}{new:8.3f}{100 * (new - old):+8.1f}"
                + (f"{cost:14.1f}" if part == "all" else "")
            )


if __name__ == "__main__":
    main()
