"""How many highlighted clauses the matcher finds in their PDFs, and how many falsified ones it accepts."""

import argparse
import json
import re
import time
from collections import Counter
from pathlib import Path

from loccit.evidence._quotes import find_quote
from loccit.sources._read import document_from_bytes, read_document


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
    started = time.process_time()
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
    each = (time.process_time() - started) / (len(rows) + tried.total())
    print(f"found: {found} of {len(rows)} ({found / len(rows):.1%})")
    for change, count in tried.items():
        print(f"accepted with {change}: {accepted[change]} of {count}")
    print(f"CPU time a search, with the nearest text for each refusal: {each * 1000:.2f} ms")
    return found >= 0.99 * len(rows) and not accepted


def measure_cited_checks(count=10_000):
    lines = [
        f"Clause {number}: the tenant pays {number * 7} euros by day {number % 28}" for number in range(count)
    ]
    document = document_from_bytes("\n".join(lines).encode(), "lease.txt")
    started = time.process_time()
    found = sum(find_quote(document, line[7:], f"L{number}").found for number, line in enumerate(lines, 1))
    print(
        f"verbatim at the cited line: {found} of {count} in {time.process_time() - started:.2f} s of CPU time"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with contract-pdfs/ and expected/")
    parser.add_argument("--verbose", action="store_true", help="print each miss beside the nearest text")
    arguments = parser.parse_args()
    passed = measure_clauses(arguments.data, arguments.verbose)
    measure_cited_checks()
    raise SystemExit(0 if passed else 1)


if __name__ == "__main__":
    main()
