#!/usr/bin/env python3
"""Run the tests in a private environment, which is built on first use.

python3 tests/run.py [PYTEST ARGUMENTS]   the tests; those that need a missing program are skipped
python3 tests/run.py --full [...]         also those that need Claude Code (installed with npm),
                                          Chromium, Tesseract or a package index; none may skip
python3 tests/run.py --machines [...]     tests/machines: Wine, PowerShell, Python 3.9 and wheels
python3 tests/run.py --lint               ruff, mypy and import-linter
python3 tests/run.py --bench NAME [...]   benchmarks/NAME.py, in the same environment
"""

import os
import shutil
import subprocess
import sys

TESTS = os.path.dirname(os.path.abspath(__file__))
LINTERS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def main(arguments):
    sys.path.insert(0, os.path.join(TESTS, os.pardir, "scripts"))
    from run import require_python

    require_python()
    from _environment import PINNED, SCRIPTS, Environment
    from support.tools import install_claude

    extras = sorted(SCRIPTS.glob("requirements-*.txt"))
    environment = Environment("test-env", [PINNED, SCRIPTS.parent / "tests" / "requirements.txt"] + extras)
    environment.build()
    programs = environment.python.parent
    os.environ.update(PATH=str(programs) + os.pathsep + os.environ.get("PATH", ""), PYTHONPATH=str(SCRIPTS))
    if arguments == ["--lint"]:
        return max(abs(subprocess.call(linter, cwd=SCRIPTS.parent)) for linter in LINTERS)
    if arguments[:1] == ["--bench"]:
        scripts = {path.stem: path for path in sorted(SCRIPTS.parent.glob("benchmarks/[!_]*.py"))}
        if len(arguments) < 2 or arguments[1] not in scripts:
            sys.exit("Name a benchmark after --bench: " + ", ".join(scripts))
        return subprocess.call([str(environment.python), str(scripts[arguments[1]])] + arguments[2:])
    if "--full" in arguments:
        arguments.remove("--full")
        install_claude()
        os.environ["TEST_FULL"] = "1"
    pytest = [str(environment.python), "-m", "pytest", "-q", "-n", "auto", "--dist", "worksteal"]
    if arguments[:1] == ["--machines"]:
        if not (shutil.which("wine") and shutil.which("micromamba")):
            sys.exit("--machines needs wine and micromamba on PATH.")
        install_claude()
        os.environ["TEST_MACHINES"] = "1"
        # One process, since the tests share what they install.
        arguments = ["-n", "0", "tests/machines"] + arguments[1:]
    return subprocess.call(pytest + arguments, cwd=SCRIPTS.parent)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
