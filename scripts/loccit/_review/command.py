"""What the page needs to compose a command that runs as it is printed."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from loccit._bundle import BUNDLE_ROOT

_LAUNCHER = BUNDLE_ROOT / "scripts" / "run.py"


def launcher() -> str:
    """How this Loccit is started from a shell."""
    # Only scripts/run.py loads that module, and a `loccit` on PATH may then be another release.
    if "_environment" not in sys.modules and shutil.which("loccit"):
        return "loccit"
    if not _LAUNCHER.is_file():
        return f"{'& ' if os.name == 'nt' else ''}{_shell_word(Path(sys.executable))} -m loccit"
    return f"{'python' if os.name == 'nt' else 'python3'} {_shell_word(_LAUNCHER)}"


def _shell_word(path: Path) -> str:
    if os.name == "nt":
        return "'" + str(path).replace("'", "''") + "'"
    # The page is handed on, so it does not name the user's home.
    home = os.path.expanduser("~")  # noqa: PTH111 - also where there is no home
    if home != "/" and path.is_relative_to(home):
        return f"~/{shlex.quote(path.relative_to(home).as_posix())}"
    return shlex.quote(str(path))
