"""Running a command as a fresh process and measuring it, and sample trees to run it on."""

import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
LOCCIT = [sys.executable, str(ROOT / "scripts" / "run.py")]
# Users' Pythons keep their bytecode. Without it, every run would measure the compiler.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Cost(NamedTuple):
    wall: float
    cpu: float
    # The largest of the process and its children.
    mebibytes: float


def measure(command, cwd=None, env=None, ok=(0,)):
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), cwd=cwd, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    errors = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in ok:
        sys.exit(f"{command} failed:\n{errors.decode(errors='replace')}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def median_cost(command, runs, before=lambda: None, **options):
    """The median of `runs` runs, after one that warms the disk cache."""
    costs = []
    for _ in range(runs + 1):
        before()
        costs.append(measure(command, **options))
    return Cost(*map(statistics.median, zip(*costs[1:], strict=True)))


def standard_library(folder, count):
    """Copy `count` Python files into `folder`, evenly spaced through this Python's library.

    Where it has too few, some are copied a second time under `again/`, with a line added.
    """
    library = Path(sysconfig.get_path("stdlib"))
    files = sorted(path for path in library.rglob("*.py") if "site-packages" not in path.parts)
    names = [(path, Path()) for path in files]
    missing = max(0, count - len(files))
    names += [(files[n * len(files) // missing], Path("again")) for n in range(missing)]
    for path, prefix in (names[n * len(names) // count] for n in range(count)):
        copy = folder / prefix / path.relative_to(library)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        if prefix.name:
            copy.write_bytes(copy.read_bytes() + b"\n# A second copy.\n")
    return folder
