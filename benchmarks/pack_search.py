"""The time of `loccit search` on a pack of 200 files, each run in a fresh process."""

import argparse
import itertools
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES, RUNS = 200, 15


def timed(*arguments):
    before, started = os.times(), time.perf_counter()
    subprocess.run([sys.executable, "-m", "loccit", *map(str, arguments)], check=True, capture_output=True)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - started, cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds retrieval/")
    documents = sorted(parser.parse_args().data.glob("retrieval/*/docs/*"))
    with tempfile.TemporaryDirectory() as folder:
        for number, path in zip(range(FILES), itertools.cycle(documents)):
            shutil.copy(path, Path(folder, f"{number}-{path.name}"))
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
        timed("build", folder, "--yes", "--no-anchors")
        print(f"{FILES} files, {size / 1e6:.1f} MB; seconds, warm as the median of {RUNS}")
        for scope in ("notes", "sources"):
            search = ("search", folder, "termination for convenience", "--in", scope)
            cold, *warm = [timed(*search) for _ in range(RUNS + 1)]
            wall, cpu = (statistics.median(column) for column in zip(*warm, strict=True))
            print(f"{scope:8} first {cold[0]:.2f}   warm {wall:.2f} (CPU {cpu:.2f})")


if __name__ == "__main__":
    main()
