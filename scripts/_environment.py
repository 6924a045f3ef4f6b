"""Finding Loccit's dependencies, and installing them privately on the first run. Standard library only."""

from __future__ import annotations

import os
import re
import site
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
PINNED = SCRIPTS / "requirements.txt"
# The exit status of a Python that cannot run Loccit.
UNUSABLE = 2
_WINDOWS = sys.platform == "win32"
_DIST_INFO = r"(.+?)-(\d[^-]*)\.dist-info"
# A dependency in pyproject.toml: its name, its lowest version and the version that it must stay below.
_REQUIREMENT = r'"([\w.-]+)(?:\[.*?\])?(?:>=([\d.]+))?(?:,<([\d.]+))?'


def activate(*, may_build: bool = True) -> bool:
    """Make the dependencies importable in this process. False if that needs a build and none may run."""
    environment = Environment("env", [PINNED])
    if not environment.ready and _dependencies_are_installed():
        return True
    if not environment.ready and not may_build:
        return False
    environment.build()
    # The environment belongs to this very interpreter, so no second process has to start.
    sys.path[:] = [entry for entry in sys.path if not entry.endswith(("site-packages", "dist-packages"))]
    site.addsitedir(str(environment.site_packages))  # This also follows `.pth` files.
    sys.executable = str(environment.python)
    return True


def remember_python(python: str) -> None:
    """Tell the hooks which Python the conversation's commands run on."""
    if "CLAUDE_CODE_SESSION_ID" in os.environ and remembered_python() != python:
        with suppress(OSError):  # The hooks then find one themselves.
            _cache_folder().mkdir(parents=True, exist_ok=True)
            (_cache_folder() / "python").write_bytes(os.fsencode(python) + b"\n")


def remembered_python() -> str | None:
    try:
        return os.fsdecode((_cache_folder() / "python").read_bytes().strip())
    except OSError:
        return None


def pins_of(extra: str) -> Path:
    """An extra's pinned versions. They include all that it needs, so its environment stands alone."""
    return SCRIPTS / f"requirements-{extra}.txt"


def activate_extra(extra: str) -> Path:
    """Make an extra importable, installing it on its first use. Returns a Python that has it."""
    environment = Environment(extra, [pins_of(extra)], f"the `{extra}` library")
    environment.build()
    # First, because the user's own Python may hold older versions of what the extra needs.
    sys.path.insert(0, str(environment.site_packages))
    site.addsitedir(str(environment.site_packages))
    return environment.python


def _dependencies_are_installed() -> bool:
    # Folder names are read directly, because importing `importlib.metadata` takes longer than a command.
    folders = [name for entry in map(Path, sys.path) if entry.is_dir() for name in os.listdir(entry)]  # noqa: PTH208
    matches = (re.fullmatch(_DIST_INFO, name) for name in reversed(folders))
    installed = {_canonical(match[1]): _numbers(match[2]) for match in matches if match}
    project = (SCRIPTS.parent / "pyproject.toml").read_text(encoding="utf-8")
    listed = project.partition("\ndependencies = [")[2].partition("\n]")[0]
    for name, lowest, below in re.findall(_REQUIREMENT, listed):
        version = installed.get(_canonical(name))
        if version is None or version < _numbers(lowest) or (below and version >= _numbers(below)):
            return False
    return True


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _cache_folder() -> Path:
    if named := os.environ.get("LOCCIT_CACHE_DIR"):
        return Path(named).expanduser().absolute()
    base = Path(os.environ.get("LOCALAPPDATA" if _WINDOWS else "XDG_CACHE_HOME", ""))
    return (base if base.is_absolute() else Path.home() / ".cache") / "loccit"


class Environment:
    """A virtual environment in the user's cache, one for each interpreter and set of pinned versions."""

    def __init__(self, name: str, requirements: Sequence[Path], what: str = "Loccit's dependencies") -> None:
        self._requirements, self._what = requirements, what
        identity = os.fsencode(sys.base_prefix + sys.version) + b"".join(map(Path.read_bytes, requirements))
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        self.folder = _cache_folder() / f"{name}-{version}-{zlib.crc32(identity):08x}"
        self.python = self.folder / ("Scripts/python.exe" if _WINDOWS else "bin/python")
        free_threaded = "t" if "t" in getattr(sys, "abiflags", "") else ""
        library = "Lib" if _WINDOWS else f"lib/python{version}{free_threaded}"
        self.site_packages = self.folder / library / "site-packages"

    @property
    def ready(self) -> bool:
        return (self.folder / "ready").exists()

    def build(self) -> None:
        """Install the pinned versions, unless that has been done. `ready` is written last."""
        if self.ready:
            return
        _say(f"First run: installing {self._what} in {self.folder}. This happens once.")
        try:
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with _locked(self.folder.with_name(f"{self.folder.name}.lock")) as lock:
                failure = None if self.ready else self._install(lock)
        except OSError as error:
            failure = f"{error}. Set LOCCIT_CACHE_DIR to a folder that you can write to."
        except KeyboardInterrupt:
            _say("Interrupted. The next run starts the set-up again.")
            sys.exit(130)
        if failure:
            _say(f"The set-up failed, and the next run tries it again.\n{failure}")
            sys.exit(UNUSABLE)
        _say("The set-up is complete.")

    def _install(self, lock: int) -> str | None:
        """Why the installation failed, or None."""
        import shutil
        import subprocess

        folder, python = str(self.folder), str(self.python)
        pins = ["--no-deps", *(part for path in self._requirements for part in ("-r", str(path)))]
        with_pip = [
            [sys.executable, "-I", "-m", "venv", folder],
            [python, "-I", "-m", "pip", "install", "--quiet", "--no-compile", *pins],
        ]
        # uv is faster. It does not read pip's settings, so pip gets its turn when uv fails.
        ways = [with_pip]
        if uv := shutil.which("uv"):
            create = [sys.executable, "-I", "-m", "venv", "--without-pip", folder]
            ways.insert(0, [create, [uv, "pip", "install", "--quiet", "--python", python, *pins]])
        for commands in ways:
            shutil.rmtree(folder, ignore_errors=True)
            for command in commands:
                # The installer shares the lock, so that it stays held if only this process is killed.
                done = subprocess.run(
                    command,
                    cwd=self.folder.parent,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    pass_fds=() if _WINDOWS else (lock,),
                    check=False,
                )
                if done.returncode:
                    break
            else:
                (self.folder / "ready").touch()
                return None
        said = (done.stdout + done.stderr).decode("utf-8", "replace").strip()[-1500:]
        by_hand = " ".join(f"-r {path}" for path in self._requirements)
        return (
            f"{said}\nIt needs a package index that pip can reach, and Python's venv module (on Debian and "
            f"Ubuntu, the package python3-venv). Or install them yourself: pip install {by_hand}"
        )


@contextmanager
def _locked(path: Path) -> Iterator[int]:
    with path.open("ab") as stream:
        if sys.platform == "win32":
            import msvcrt

            while True:
                try:
                    msvcrt.locking(stream.fileno(), msvcrt.LK_LOCK, 1)
                    break
                except OSError:
                    continue  # Each try waits ten seconds.
        else:
            import fcntl

            fcntl.flock(stream, fcntl.LOCK_EX)
        yield stream.fileno()


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
