"""False conflicts among unrelated real contracts with no model; or, with --pack, a model's real finds.

For --pack, first build a copy of answers/wikicontradict/docs as one folder, with a worker.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from _labelled import wikicontradict
from loccit._audit.wilson import wilson

CONTRACTS = ("answers/cuad-grid", "retrieval/cuad")


def conflicts_in(folder):
    return json.loads((folder / ".context" / "findings.json").read_bytes())["conflicts"]["items"]


def count_false_conflicts(data):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for number, name in enumerate(CONTRACTS):
            for path in (data / name / "docs").iterdir():
                shutil.copyfile(path, folder / f"{number}-{path.name}")
        count = len(list(folder.iterdir()))
        command = [sys.executable, "-m", "loccit", "build", scratch, "--yes", "--no-anchors"]
        subprocess.run(command, capture_output=True, check=False)
        conflicts = conflicts_in(folder)
    print(f"{len(conflicts)} conflicts in {count} contracts, built as one folder")
    for conflict in conflicts:
        print(f"  {conflict['subject']}: {conflict['explanation']} {conflict['sides'][0]['source']}")


def files_of(label):
    return {Path(side["file"]).name for side in label["sides"]}


def score(data, folder):
    """A finding is real if it cites the files of a labelled conflict; that is all that is compared."""
    findings = [{side["source"] for side in item["sides"]} for item in conflicts_in(folder)]
    developed, measured = wikicontradict(data, measured=False), wikicontradict(data)
    every = developed + measured
    for title, labels in (("All", every), ("Developed on", developed), ("Held out", measured)):
        found = sum(any(files_of(label) <= cited for cited in findings) for label in labels)
        files = set().union(*map(files_of, labels))
        among = [cited for cited in findings if cited & files]
        real = sum(any(files_of(label) <= cited for label in every) for cited in among)
        if among:
            print(f"{title}: found {found}, {wilson(found, len(labels))}")
            print(f"  real findings: {real}, {wilson(real, len(among))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds answers/ and retrieval/")
    parser.add_argument("--pack", type=Path, help="the built copy of answers/wikicontradict/docs")
    options = parser.parse_args()
    if options.pack:
        score(options.data, options.pack)
    else:
        count_false_conflicts(options.data)


if __name__ == "__main__":
    main()
