"""Stand-ins for other people's machines, from conda-forge. `python3 tests/run.py --machines` uses them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from support.tools import CACHE

FOLDER = CACHE / "loccit" / "machines"
# Taken on import, before each test gets a home folder of its own: installers need the user's settings.
USER_ENVIRONMENT = dict(os.environ)
# Wine 8 lacks CopyFile2, and WMI crashes it.
_SITE_CUSTOMIZE = "import _winapi\nvars(_winapi).pop('CopyFile2', None)\n"
# Later builds need bcryptprimitives.dll, which Wine 8 lacks too.
_RPDS_FOR_WINE = "rpds-py==0.18.0"


def conda_forge(name, *arguments):
    """The folder of an environment, created on first use."""
    folder = FOLDER / name
    if not (folder / "ready").exists():
        create = ["micromamba", "create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge"]
        subprocess.run([*create, *arguments], env=USER_ENVIRONMENT, check=True)
        (folder / "ready").touch()
    return folder


class Wine:
    """Windows' own build of CPython. Drive Z: is this machine's root."""

    def __init__(self):
        self.python = conda_forge("windows", "--platform", "win-64", "python=3.12") / "python.exe"
        (self.python.parent / "DLLs/_wmi.pyd").unlink(missing_ok=True)
        (self.python.parent / "Lib/sitecustomize.py").write_text(_SITE_CUSTOMIZE, encoding="utf-8")
        self._environment = {**USER_ENVIRONMENT, "WINEPREFIX": str(FOLDER / "wine"), "WINEDEBUG": "-all"}
        self._environment |= {"LANG": "C.UTF-8", "LC_ALL": "C.UTF-8"}
        self._environment.pop("PYTHONPATH", None)
        if not (FOLDER / "wine").exists():
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            subprocess.run(["wine", "winecfg", "-v", "win10"], env=self._environment, check=True, **quiet)

    def run(self, *arguments, cwd, python=None):
        # Python under Wine needs a pipe for each standard stream.
        command = ["wine", python or self.python, *arguments]
        options = {"input": "", "capture_output": True, "encoding": "utf-8", "errors": "replace"}
        return subprocess.run(command, cwd=cwd, env=self._environment, timeout=1200, check=False, **options)


def clone_for_wine(source, target):
    shutil.copytree(source, target, ignore=shutil.ignore_patterns(".git", ".*_cache", "__pycache__"))
    pins = Path(target, "scripts/requirements.txt")
    text = re.sub(r"rpds-py==\S+", _RPDS_FOR_WINE, pins.read_text(encoding="utf-8"))
    pins.write_text(text, encoding="utf-8")
    return target
