"""How many highlighted clauses the matcher finds in their PDFs, and how many falsified ones it accepts."""

import argparse
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

from _measure import LOCCIT, median_cost
from loccit._evidence.quotes.finder import find_quote
from loccit._sources.read import read_document


def falsified(quote):
    """Every copy of `quote` with one digit changed, or one inner "not" removed."""
    for digit in re.finditer("[0-9]", quote):
        yield "a digit changed", f"{quote[: digit.start()]}{(int(digit[0]) + 1) % 10}{quote[digit.end() :]}"
    for word in re.finditer(r"(?<=\s)not\s+(?=\w)", quote, re.IGNORECASE):
        yield 'a "not" removed', quote[: word.start()] + quote[word.end() :]


def measure_clauses(data, verbose):
    lines = (data / "expected" / "contract-pdf-quotes.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    documents = {name: read_document(data / "contract-pdfs" / name) for name in {row["file"] for row in rows}}
    found, tried, accepted = 0, Counter(), Counter()
    for row in rows:
        document = documents[row["file"]]
        match = find_quote(document, row["quote"])
        found += match.found
        if verbose and not match.found:
            print(f"missed in {row['file']}\n  quoted: {row['quote']}\n  source: {match.nearest}")
        for change, quote in falsified(row["quote"]):
            tried[change] += 1
            if (match := find_quote(document, quote)).found:
                accepted[change] += 1
                print(f"accepted in {row['file']} at {match.citation}: {quote}")
    print(f"found: {found} of {len(rows)} ({found / len(rows):.1%})")
    for change, count in tried.items():
        print(f"accepted with {change}: {accepted[change]} of {count}")
    return found >= 0.99 * len(rows) and not accepted


def measure_batches(count=1000):
    lines = [f"Clause {n}: the tenant pays {n * 7} euros by day {n % 28}" for n in range(count)]
    batches = {
        "verbatim": (lines, 0),
        "in another case": ([line.upper() for line in lines], 0),
        "refused, with the nearest text": ([line.replace("pays", "owes") for line in lines], 1),
    }
    with tempfile.TemporaryDirectory() as folder:
        source, batch = Path(folder, "lease.txt"), Path(folder, "quotes.jsonl")
        source.write_text("\n".join(lines), encoding="utf-8")
        for label, (quotes, status) in batches.items():
            batch.write_text("\n".join(map(json.dumps, quotes)), encoding="utf-8")
            cost = median_cost([*LOCCIT, "quote", source, "--batch", batch], 3, ok=(status,))
            print(f"loccit quote --batch, {count} quotes {label}: {cost.cpu:.2f} s of CPU time")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with contract-pdfs/ and expected/")
    parser.add_argument("--verbose", action="store_true", help="print each miss beside the nearest text")
    arguments = parser.parse_args()
    passed = measure_clauses(arguments.data, arguments.verbose)
    measure_batches()
    raise SystemExit(0 if passed else 1)


if __name__ == "__main__":
    main()
