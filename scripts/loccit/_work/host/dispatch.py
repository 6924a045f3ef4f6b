"""A subagent that starts a run's workers in the conversation's place.

Claude Code adds some 600 tokens of notices for every subagent to whoever starts it. A dispatcher takes those
on itself. It never sees the run's result, which waits here for the conversation, so it cannot misreport it.
"""

import os
import re
import shlex
import tempfile
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from loccit._bundle import BUNDLE_ROOT
from loccit._errors import InputError, RefusalError
from loccit._store.files import read_versioned, sha256_of, write_json
from loccit._work.host.tickets import find_run
from loccit._work.run import Run
from loccit._work.workflow import Finished

DISPATCHER = "loccit:dispatcher"
# Each turn of a dispatcher sends all its earlier notices again, so a fresh one is cheaper than a long one.
_ATTEMPTS_PER_DISPATCHER = 100
_SECONDS_KEPT = 3600


def read_assignment(prompt: str) -> Path:
    """The place that a `Then: order next PLACE` line names."""
    with suppress(ValueError):
        words = shlex.split(prompt.strip().strip("`").removeprefix("Then:"))
        if len(words) == 3 and words[:2] == ["order", "next"] and "\0" not in prompt and len(prompt) < 1000:
            return Path(words[2])
    raise InputError("The prompt must be the output's `Then:` line, exactly as printed, and no more.")


def attempts_made(run: Run) -> int:
    return sum(len(order.attempts) for order in run.orders())


def dispatch_command(place: Path, attempts: int) -> str:
    until = str(attempts + _ATTEMPTS_PER_DISPATCHER)
    arguments = ["order", "dispatch", str(place), "--until", until]
    scripts = BUNDLE_ROOT / "scripts"
    if os.environ.get("LOCCIT_HOOK_SHELL") == "powershell":
        # PowerShell takes typographic apostrophes for quotation marks too.
        words = (re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) for word in (str(scripts / "run.ps1"), *arguments))
        return "& " + " ".join(f"'{word}'" for word in words)
    return shlex.join(["sh", (scripts / "run.sh").as_posix(), *arguments])


class HeldResult:
    """The result of the run that `place` named, kept outside the run's folder, which publishing deletes.

    It is not beside the sources either, where a folder from someone else could bring a forged one.
    """

    def __init__(self, place: Path) -> None:
        self._place = place.absolute()
        self._user = os.getuid() if hasattr(os, "getuid") else None
        self._folder = Path(tempfile.gettempdir(), f"loccit-results-{self._user}")
        self._path = self._folder / f"{sha256_of(os.path.realpath(place))[:32]}.json"

    def prepare(self) -> None:
        """Fail now, and not after the run has ended, if no result could be kept."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if not self._is_private():
            raise RefusalError(f"{self._folder} is open to other users. Delete it, or set TMPDIR.")

    def keep(self, run: Run, finished: Finished) -> None:
        record = {"schema_version": 1, "started_at": run.started_at, "result": asdict(finished)}
        write_json(self._path, record, durable=False)

    def take(self) -> Finished | None:
        """The result, once, unless it is old or a later run is open in the same place."""
        if not (self._is_private() and self._path.is_file()):
            return None
        try:
            record, age = read_versioned(self._path), time.time() - self._path.stat().st_mtime
        finally:
            self._path.unlink(missing_ok=True)
        with suppress(InputError):
            if find_run(self._place).started_at != record["started_at"]:
                return None
        return Finished(**record["result"]) if age < _SECONDS_KEPT else None

    def _is_private(self) -> bool:
        if self._folder.is_symlink() or not self._folder.is_dir():
            return False
        status = self._folder.stat()
        return self._user is None or (status.st_uid == self._user and not status.st_mode & 0o077)
