"""What a large table costs in time and memory, and what a rerun sends. A script stands in for the model."""

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from _measure import LOCCIT, ROOT, measure

COLUMNS = {
    **dict.fromkeys(("fee", "deposit"), ("money", "EUR {n}")),
    **dict.fromkeys(("starts", "ends"), ("date", "{day} March 2027")),
    **dict.fromkeys(("consent", "renews", "audit"), ("yes_no", "yes")),
    "notice": ("duration", "{day} days"),
    "seats": ("number", "{n}"),
    "law": ("text", "the law of Examplia"),
}
FILLER = "the supplier buyer shall deliver goods within reasonable time and pay every sum that falls due"
WORKER = shlex.join([sys.executable, str(ROOT / "tests" / "support" / "table_worker.py")])


def contract(number, size):
    """Four answers in five are there."""
    chance = random.Random(number)
    lines = [f"{' '.join(chance.choices(FILLER.split(), k=18)).capitalize()}." for _ in range(size // 105)]
    for name, (_, form) in COLUMNS.items():
        if chance.random() < 0.8:
            answer = form.format(n=chance.randrange(100, 90_000), day=chance.randrange(2, 28))
            lines.insert(chance.randrange(len(lines)), f"{name}: {answer}")
    return "\n\n".join([f"Agreement {number}", *lines, ""])


def sent_by(command):
    cost = json.loads(subprocess.run([*command, "--json"], capture_output=True, check=True).stdout)["cost"]
    return f"{cost['cells']:,} cells, {cost['orders']:,} orders, {cost['sent']:,} characters sent"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, nargs="+", default=[500, 5_000])
    parser.add_argument("--size", type=int, default=5_000, help="characters in a file")
    options = parser.parse_args()
    for count in options.files:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for number in range(count):
                (folder / f"{number:05}.txt").write_text(contract(number, options.size), encoding="utf-8")
            table = [*LOCCIT, "table", scratch, "--yes", "--worker-command", WORKER]
            asked = [f"--ask={name} ({kind}): What is the {name}?" for name, (kind, _) in COLUMNS.items()]
            for title, flags in (("filled", asked), ("unchanged", [])):
                cost = measure([*table, *flags, "--workbook", "--json"])
                print(
                    f"{count:,} files, {title}: {cost.cpu:.1f} s of CPU, {cost.mebibytes:.0f} MiB", flush=True
                )
            (folder / "00000.txt").write_text(contract(count, options.size), encoding="utf-8")
            print("  one changed file:", sent_by(table), flush=True)
            print("  one new column:", sent_by([*table, "--ask", "court (text): Which court?"]), flush=True)


if __name__ == "__main__":
    main()
