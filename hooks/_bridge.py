"""Answer one hook event inside the package.

This is no `loccit` command on purpose: whoever calls it vouches for a worker's isolation, so it must not be
among the commands that are approved without asking.
"""

import sys
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "scripts"))
    from run import require_python

    require_python()
    from _environment import UNUSABLE, activate

    if not activate(may_build=False):
        problem = "Loccit's dependencies are not installed yet. Any `loccit` command installs them."
        print(problem, file=sys.stderr)
        sys.exit(UNUSABLE)
    from loccit._cli.hook import answer_event

    answer_event()


if __name__ == "__main__":
    main()
