#!/usr/bin/env python3
"""Run any Loccit command from a copy of the project: `python3 scripts/run.py --help`."""

# Python 2.7 must be able to parse this file, so that it can say what is wrong.
import os
import sys

_HANDED_OVER = "LOCCIT_HANDED_OVER"
# How run.ps1 passes its arguments.
_PACKED = "--packed="
_TOO_OLD = """\
Loccit needs Python 3.10 or later, and %s is %d.%d.
Install a newer Python. If you have one, set LOCCIT_PYTHON to its full path.
"""


def _newer_python(finder):  # type: (str) -> str
    import subprocess

    search = subprocess.Popen(["/bin/sh", finder], stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    return search.communicate()[0].decode("utf-8").strip()


def _chosen_python():  # type: () -> str
    """The interpreter that the user named, or that `loccit install` recorded, or one that is new enough."""
    scripts = os.path.dirname(os.path.realpath(__file__))
    record = os.path.join(scripts, ".python")
    if os.environ.get("LOCCIT_PYTHON"):
        if not os.path.isfile(os.environ["LOCCIT_PYTHON"]):
            sys.stderr.write("LOCCIT_PYTHON names no file. Set it to the full path of Python, or unset it.\n")
            sys.exit(2)
        return os.environ["LOCCIT_PYTHON"]
    if sys.version_info < (3, 10) and os.name != "nt":
        return _newer_python(os.path.join(scripts, "_python.sh"))
    if os.path.isfile(record):
        with open(record, "rb") as stream:
            return stream.read().decode("utf-8").strip()
    return ""


def require_python():  # type: () -> None
    """Return only in a Python that can run Loccit."""
    python = "" if os.environ.pop(_HANDED_OVER, "") else _chosen_python()
    if python != sys.executable and os.path.isfile(python):
        os.environ[_HANDED_OVER] = "1"
        if os.name == "nt":
            import subprocess

            sys.exit(subprocess.call([python] + sys.argv))
        os.execv(python, [python] + sys.argv)
    if sys.version_info < (3, 10):
        sys.stderr.write(_TOO_OLD % (sys.executable, sys.version_info[0], sys.version_info[1]))
        sys.exit(2)


def launch(*command):  # type: (*str) -> None
    """Run `loccit COMMAND` with this process's arguments."""
    require_python()
    from _environment import activate, remember_python

    python = sys.executable
    activate()
    remember_python(python)
    # Not through `loccit.cli`: after `cp -R` over an older copy, its `cli/` folder hides `cli.py`.
    from loccit._cli.root import main

    if len(sys.argv) == 2 and sys.argv[1].startswith(_PACKED):
        from base64 import b64decode

        sys.argv[1:] = b64decode(sys.argv[1][len(_PACKED) :]).decode("utf-8").split("\0")[:-1]
    sys.argv[1:1] = command
    main()


if __name__ == "__main__":
    launch()
