"""How many labelled identifiers redaction covers, and how many clean texts it flags.

A span is covered when every letter and digit of it is masked, and touched when any is. The rules were
developed on every other text of each set; the rest is held out.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from loccit._evidence.redaction.redact import redact


def measure(rows):
    counts, by_type = Counter(), Counter()
    for row in rows:
        text = row["text"]
        masked = {at for span in redact(text).spans for at in range(span.start, span.end)}
        if not row["spans"]:
            counts.update(clean=1, flagged=int(bool(masked)))
        for span in row["spans"]:
            letters = {at for at in range(span["start"], span["end"]) if text[at].isalnum()}
            counts.update(spans=1, covered=int(letters <= masked), touched=int(bool(letters & masked)))
            by_type[span["type"], letters <= masked] += 1
    return counts, by_type


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds phi/")
    parser.add_argument("--by-type", action="store_true", help="add the share covered for each label")
    options = parser.parse_args()
    for path in sorted((options.data / "phi").glob("*.jsonl")):
        rows = [json.loads(line) for line in path.read_bytes().splitlines()]
        for part, chosen in (("development", rows[::2]), ("held out", rows[1::2]), ("all", rows)):
            counts, by_type = measure(chosen)
            print(
                f"{path.stem:16}{part:13}{counts['spans']:5} spans: "
                f"{counts['covered'] / counts['spans']:.1%} covered, "
                f"{counts['touched'] / counts['spans']:.1%} touched; "
                f"{counts['flagged']} of {counts['clean']} clean texts flagged"
            )
        for name in sorted({name for name, _ in by_type}) if options.by_type else ():
            print(f"    {name:32}{by_type[name, True]} of {by_type[name, True] + by_type[name, False]}")


if __name__ == "__main__":
    main()
