"""The one way to call git: it never prompts, and runs no program that a repository names."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from loccit._errors import InputError

_SAFE_SETTINGS = {
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "core.askPass": "",
    "core.alternateRefsCommand": "",
    "core.quotePath": "false",
    "color.ui": "false",
    "gc.auto": "0",
    "log.showSignature": "false",
    "maintenance.auto": "false",
    "protocol.ext.allow": "never",
    "submodule.recurse": "false",
    "diff.ignoreSubmodules": "dirty",
}
_SAFE_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_EDITOR": ":",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",  # Otherwise a repository could show other files under a commit's ID.
    "LC_ALL": "C",
}
# A git hook that calls Loccit passes these on, and they would point git at the wrong repository.
_INHERITED_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
# Programs whose settings hold a name of the repository's choosing, so they must be looked up first.
_PROGRAM_SETTINGS = (
    r"^(filter\..*\.(clean|smudge|process|required)|credential\.(.*\.)?helper|gpg\.(.*\.)?program"
    r"|core\.(sshcommand|gitproxy)|merge\..*\.driver)$"
)
_READS_ONLY_METADATA = {"check-ignore", "config", "for-each-ref", "init", "rev-parse", "symbolic-ref"}
_INDEX_OPTIONS = {"-z", "--cached", "--stage", "--others", "--ignored", "--exclude-standard", "--directory"}
_SHOWS_DIFFS = {"diff", "log", "show"}
_USES_REMOTES = {"clone", "fetch", "ls-remote"}


class GitError(InputError):
    """git is missing, ran out of time, or failed where `check` was set."""


class GitResult(NamedTuple):
    code: int
    data: bytes
    stderr: str

    @property
    def stdout(self) -> str:
        return os.fsdecode(self.data)

    @property
    def ok(self) -> bool:
        return self.code == 0

    @property
    def names(self) -> list[str]:
        """The entries of output that was asked for with `-z`."""
        return [name for name in self.stdout.split("\0") if name]


def run_git(folder: Path, *args: str, stdin: str = "", check: bool = False, timeout: float = 60) -> GitResult:
    """Run `git ARGS` in `folder`. Put `--` before any argument that comes from a user."""
    command, *rest = args
    settings = dict(_SAFE_SETTINGS)
    if command not in _READS_ONLY_METADATA and not _only_lists_index(args):
        settings |= dict.fromkeys(_repository_programs(folder, timeout), "")
    if command in _SHOWS_DIFFS:
        rest = ["--no-ext-diff", "--no-textconv", *rest]
    elif command == "status":
        rest = ["--ignore-submodules=dirty", *rest]
    elif command in _USES_REMOTES:
        rest = ["--upload-pack=git-upload-pack", *rest]
    result = _run(folder, [command, *rest], settings, stdin, timeout)
    if check and not result.ok:
        raise GitError(f"{folder}: git {command} failed: {result.stderr.strip() or f'exit {result.code}'}")
    return result


def _only_lists_index(args: tuple[str, ...]) -> bool:
    return args[0] == "ls-files" and set(args[1:]) <= _INDEX_OPTIONS


def _repository_programs(folder: Path, timeout: float) -> list[str]:
    """The settings in which the repository itself, and not the user, names a program."""
    query = ["config", "-z", "--show-scope", "--name-only", "--get-regexp", _PROGRAM_SETTINGS]
    fields = _run(folder, query, _SAFE_SETTINGS, "", timeout).names
    scoped = zip(fields[::2], fields[1::2], strict=False)
    return [name for scope, name in scoped if scope in ("local", "worktree")]


def _run(folder: Path, args: list[str], settings: Mapping[str, str], stdin: str, timeout: float) -> GitResult:
    try:
        done = subprocess.run(
            ["git", "--no-pager", "-C", os.fspath(folder), *args],
            input=os.fsencode(stdin),
            capture_output=True,
            env=_environment(settings, remote=args[0] in _USES_REMOTES),
            timeout=timeout,
            check=False,
            start_new_session=True,  # Without a terminal, ssh cannot ask for a passphrase.
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"{folder}: git {args[0]} took over {timeout:g} seconds. Try it by hand.") from None
    except OSError as error:
        raise GitError(
            f"git could not be started ({error.strerror}). Install it and put it on PATH."
        ) from None
    return GitResult(done.returncode, done.stdout, done.stderr.decode("utf-8", "replace"))


def _environment(settings: Mapping[str, str], *, remote: bool) -> dict[str, str]:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED_PLACES}
    environment |= _SAFE_ENVIRONMENT
    if not remote:
        environment["GIT_ALLOW_PROTOCOL"] = ""  # A partial clone would fetch what it lacks.
    # Unlike `-c`, these variables can carry a setting whose name holds "=".
    inherited = environment.get("GIT_CONFIG_COUNT", "")
    first = int(inherited) if inherited.isdecimal() else 0
    for number, (name, value) in enumerate(settings.items(), first):
        environment[f"GIT_CONFIG_KEY_{number}"] = name
        environment[f"GIT_CONFIG_VALUE_{number}"] = value
    environment["GIT_CONFIG_COUNT"] = str(first + len(settings))
    return environment
