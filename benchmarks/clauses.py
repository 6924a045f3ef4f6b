"""The share of CUAD's labelled clauses that a pack's claims cite, beside the share of all text cited.

Without --pack, an extractive pack of the labelled contracts is built and measured. Two readings of "cite"
are given: the claim's quote, and the whole of the lines that it names. In these files one line is often a
paragraph or a page, so the second is generous with both figures.
"""

import argparse
import json
import shutil
import sys
import tempfile
from pathlib import Path

from _measure import LOCCIT, ROOT, measure

sys.path.insert(0, str(ROOT / "scripts"))

from loccit._audit.wilson import wilson
from loccit._evidence.quotes.finder import find_quote
from loccit._sources.read import read_document

# CUAD joins the separate passages of one label with this.
ELISION = "<omitted>"


def json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def ink(text, spans):
    return {offset for start, end in spans for offset in range(start, end) if not text[offset].isspace()}


def report(folder, labels):
    claims = json_lines(folder / ".context" / "claims.jsonl")
    tallies = {"quotes": [0, 0], "cited lines": [0, 0]}
    clauses = characters = unplaced = 0
    for entry in labels:
        document = read_document(folder / entry["file"])
        own = [claim for claim in claims if claim["source"] == entry["file"]]
        matches = [
            [find_quote(document, part) for quote in clause["quotes"] for part in quote.split(ELISION)]
            for clause in entry["clauses"].values()
        ]
        places = [ink(document.text, [match.span for match in found if match.found]) for found in matches]
        unplaced += places.count(set())
        clauses += len(places)
        characters += len("".join(document.text.split()))
        for reading, spans in (
            ("quotes", [(claim["start"], claim["end"]) for claim in own]),
            ("cited lines", [document.locate(claim["loc"]) for claim in own]),
        ):
            cited = ink(document.text, spans)
            tallies[reading][0] += sum(not cited.isdisjoint(place) for place in places)
            tallies[reading][1] += len(cited)
    print(
        f"{len(labels)} contracts, {len(claims)} claims; {unplaced} clauses not found in the "
        "text count as missed"
    )
    for reading, (hits, cited) in tallies.items():
        print(f"By {reading}: clauses {wilson(hits, clauses)}; text {cited / characters:.0%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--pack", type=Path, help="a folder of those contracts that already has a pack")
    options = parser.parse_args()
    labels = json_lines(options.data / "expected" / "cuad-labels.jsonl")
    if options.pack:
        return report(options.pack, [entry for entry in labels if (options.pack / entry["file"]).exists()])
    with tempfile.TemporaryDirectory() as name:
        for entry in labels:
            shutil.copyfile(options.data / "contracts" / entry["file"], Path(name) / entry["file"])
        measure([*LOCCIT, "build", name, "--yes", "--no-anchors"])
        return report(Path(name), labels)


if __name__ == "__main__":
    main()
