"""Time to choose, mask and outline Python's standard library, and which lines get masked."""

import argparse
import sys
import sysconfig
import tempfile
from pathlib import Path

from _measure import LOCCIT, median_cost, standard_library

# Each step runs as a fresh process over a folder. The first is what the others have in common.
_EACH_FILE = """
import sys
from pathlib import Path
from loccit._sources.secrets.masking import mask_secrets
from loccit._sources.code.symbols import outline
from loccit._sources.text import read_text
for path in Path(sys.argv[1]).rglob("*.py"):
    text = read_text(path)
    {}
"""
STEPS = {
    "read": "pass",
    "read and mask": "mask_secrets(text)",
    "read and outline": "outline(path.name, text)",
}


def measure_costs(count, runs):
    with tempfile.TemporaryDirectory() as scratch:
        folder = standard_library(Path(scratch), count)
        megabytes = sum(path.stat().st_size for path in folder.rglob("*.py")) / 1e6
        print(f"{count} files, {megabytes:.1f} MB; median of {runs} runs")
        commands = {"loccit scan": [*LOCCIT, "scan", folder]}
        commands |= {name: [sys.executable, "-c", _EACH_FILE.format(s), folder] for name, s in STEPS.items()}
        for name, command in commands.items():
            cost = median_cost(command, runs)
            print(f"  {name:18} CPU {cost.cpu:5.2f} s  wall {cost.wall:5.2f} s  {cost.mebibytes:4.0f} MiB")


def show_masked(label, paths):
    from loccit._sources.secrets.masking import mask_secrets
    from loccit._sources.text import read_text

    texts = [read_text(path) for path in paths]
    before, after = ("\n".join(each).split("\n") for each in (texts, map(mask_secrets, texts)))
    changed = [old.strip()[:80] for old, new in zip(before, after, strict=True) if old != new]
    print(f"lines masked in {label}: {len(changed)} of {len(before)}", *changed, sep="\n  ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with contracts/")
    parser.add_argument("--files", type=int, default=2000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    measure_costs(options.files, options.runs)
    modules = sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py"))
    show_masked("the standard library", [p for p in modules if not {"site-packages", "test"} & set(p.parts)])
    show_masked("contracts", sorted((options.data / "contracts").iterdir()))


if __name__ == "__main__":
    main()
