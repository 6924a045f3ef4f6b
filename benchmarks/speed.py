"""Loccit beside repomix, in one run, on 200 and 2,000 files of Python's standard library.

The tools do different work. repomix joins the files into one, counts tokens and scans for secrets; Loccit
writes and checks a cited note on each. repomix is the yardstick because it reads the same bytes.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from _measure import LOCCIT, median_cost, standard_library

BUILD = ["--yes", "--no-anchors"]


def repomix_program(scratch, version):
    subprocess.run(
        ["npm", "install", "--silent", "--ignore-scripts", "--prefix", scratch, f"repomix@{version}"],
        check=True,
    )
    return scratch / "node_modules" / ".bin" / "repomix"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--repomix", default="1.19.0", metavar="VERSION", help="installed from npm")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        repomix = repomix_program(scratch / "npm", options.repomix)
        print("repomix", subprocess.check_output([repomix, "--version"], text=True).strip())
        trees = {count: standard_library(scratch / str(count), count) for count in (200, 2000)}
        environment = {**os.environ, "REPOMIX_TOKEN_CACHE": "0"}
        yardstick = {}
        for count, tree in trees.items():
            size = sum(path.stat().st_size for path in tree.rglob("*.py")) / 1e6
            command = [repomix, tree, "--quiet", "--output", scratch / "packed.xml"]
            cost = yardstick[count] = median_cost(command, options.runs, env=environment)
            print(f"repomix, {count} files ({size:.1f} MB): {cost.wall:.2f} s, {cost.mebibytes:.0f} MiB")
        return report(trees, yardstick, options.runs)


def report(trees, yardstick, runs):
    def loccit(command, count, *flags, cold=False, runs=runs):
        def forget():
            shutil.rmtree(trees[count] / ".context", ignore_errors=True)

        return median_cost([*LOCCIT, command, trees[count], *flags], runs, forget if cold else lambda: None)

    small_scan, scan = loccit("scan", 200), loccit("scan", 2000)
    build = loccit("build", 200, *BUILD, cold=True)
    jobs = [
        ("scan", 2000, scan, 0.25),
        ("extractive build, cold", 200, build, 1.2),
        ("rebuild with no change", 200, loccit("build", 200, *BUILD), 0.25),
        ("search", 200, loccit("search", 200, "how is a socket timeout handled"), 0.15),
    ]
    met = []
    for job, count, cost, target in jobs:
        time, memory = cost.wall / yardstick[count].wall, cost.mebibytes / yardstick[count].mebibytes
        met.append(time <= target and memory < 0.5)
        print(
            f"{job}, {count} files: {cost.wall:.2f} s = {time:.2f} of repomix (target {target}); "
            f"{cost.mebibytes:.0f} MiB = {memory:.2f} (target 0.5)"
        )
    split = loccit("build", 2000, *BUILD, "--split", cold=True, runs=1)
    for job, small, large in (("scan", small_scan, scan), ("build --split", build, split)):
        met.append(large.wall <= 12 * small.wall and large.mebibytes < 300)
        print(
            f"{job}, 2000 against 200 files: {large.wall:.2f} s = "
            f"{large.wall / small.wall:.1f} times (target 12); "
            f"{large.mebibytes:.0f} MiB (target 300)"
        )
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
