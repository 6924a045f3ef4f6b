"""How many planted errors `loccit check` finds in a memo, and what code's checks cost.

KEY has a line of JSON for each statement of the memo: `text`, `faulty` and the error's `kind`. For the
judge's share, give the saved output of `loccit check MEMO --against FOLDER --worker … --json`.
"""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path

from _measure import LOCCIT, median_cost

RUNS = 9
# A shorter piece of text could be part of any statement.
SHORTEST_MATCH = 12


def letters(text):
    return "".join(filter(str.isalnum, text)).lower()


def pieces_of(entry, statements):
    """The checker may cut one of the key's statements in several."""
    wanted = letters(entry["text"])
    said = [(letters(statement["text"]), statement) for statement in statements]
    return [s for text, s in said if len(text) >= SHORTEST_MATCH and (text in wanted or wanted in text)]


def is_flagged(statement):
    return bool(statement["findings"]) or statement["verdict"] in ("contradicted", "unsupported")


def score(title, key, result):
    found = [(entry, pieces_of(entry, result["statements"])) for entry in key]
    assert all(pieces for _, pieces in found), "a statement of the key is not in the result"
    flagged = [entry for entry, pieces in found if any(map(is_flagged, pieces))]
    kinds = Counter(entry["kind"] for entry in key if entry["faulty"])
    caught = Counter(entry["kind"] for entry in flagged if entry["faulty"])
    alarms = sum(not entry["faulty"] for entry in flagged)
    keyed = [piece for _, pieces in found for piece in pieces]
    others = [statement for statement in result["statements"] if statement not in keyed]
    print(f"{title}: caught {caught.total()} of {kinds.total()}", end="; ")
    print(f"false alarms {alarms} of {len(key) - kinds.total()}")
    print("  " + ", ".join(f"{kind} {caught[kind]}/{count}" for kind, count in sorted(kinds.items())))
    print(f"  Headings and other text flagged: {sum(map(is_flagged, others))} of {len(others)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memo", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("key", type=Path)
    parser.add_argument("--judged", type=Path, metavar="RESULT.json")
    options = parser.parse_args()
    key = [json.loads(line) for line in options.key.read_bytes().splitlines() if line.strip()]
    command = [*LOCCIT, "check", options.memo, "--against", options.folder]
    by_code = subprocess.run([*command, "--json"], capture_output=True, check=False).stdout
    score("Code alone", key, json.loads(by_code))
    if options.judged:
        result = json.loads(options.judged.read_bytes())
        score("Code and judge", key, result)
        print(f"  {result['counts']}")
        print(f"  Plants: {result['audit']['plants_caught']}; controls: {result['audit']['controls_passed']}")
    check, usage = median_cost(command, RUNS, ok=(0, 1)), median_cost([*LOCCIT, "--help"], RUNS)
    print(f"Code's checks, warm: {check.cpu:.2f} s of CPU, {check.cpu / usage.cpu:.1f} times `loccit --help`")


if __name__ == "__main__":
    main()
