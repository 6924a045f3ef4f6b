"""Commands for the user to run. They must work as printed, and only pip puts `loccit` on the PATH."""

import os
import re
import shlex
import sys
from pathlib import Path

# It lies beside scripts/run.py and the direct scripts, and nowhere in what pip installs as a command.
_LAUNCHER_MODULE = "_environment.py"
# In a message, a command stands in backticks or after a colon.
_SUGGESTED = re.compile(r"(?:(?<=`)|(?<=: ))loccit(?= [a-z])")


def program() -> str:
    """What starts Loccit as this process was started."""
    started_from = Path(os.path.realpath(sys.argv[0])).parent
    if started_from == Path(os.path.realpath(__file__)).parent:
        return shlex.join([sys.executable, "-m", "loccit"])
    if not (started_from / _LAUNCHER_MODULE).is_file():
        return "loccit"
    import shutil  # Every command loads this module, and few suggest another.

    python = "python3" if os.name == "posix" and shutil.which("python3") else sys.executable
    return shlex.join([python, str(started_from / "run.py")])


def command(*words: object) -> str:
    return f"{program()} {shlex.join(map(str, words))}"


def command_in(folder: Path, *words: object) -> str:
    """For the commands that work on the project around the current folder."""
    return command(*words) if folder.samefile(".") else f"cd {shlex.quote(str(folder))} && {command(*words)}"


def runnable(message: str) -> str:
    """`message`, with each `loccit …` that it suggests in the form that works here."""
    return _SUGGESTED.sub(lambda _: program(), message)
